// Moving the bodies through one slice of a step.
#include "rigid/continuous.h"
#include "rigid/forces.h"
#include "rigid/joints.h"
#include "rigid/locks.h"
#include "rigid/stages.h"
#include "rigid/tally.h"

// Returns the length that is left.
static float limit_length(vec3 *v, float limit)
{
    const float length = v3_length(*v);
    if (length > limit) {
        *v = v3_scale(*v, limit / length);
        return limit;
    }
    return length;
}

typedef enum motion_verdict {
    MOTION_PLAIN,
    MOTION_FAST, ///< It needs a sweep.
    MOTION_NOT_FINITE,
} motion_verdict;

typedef struct completion {
    const rigid_system *rigid;
    const solver *work;
    const impact_stage *stage;
    uint8_t *verdicts; ///< For each awake body.
} completion;

// Adds to a body's motion what the solver leaves out.
static motion_verdict complete_motion(const completion *job, uint32_t rank)
{
    const rigid_system *rigid = job->rigid;
    const solver *work = job->work;
    const float dt_s = work->dt_s;
    const uint32_t slot = work->slots[rank];
    rigid_body *body = &work->bodies[slot];
    motion_row *moved = &work->moved[rank];
    const motion_row *velocity = &work->velocity[rank];
    const impact_body *struck = struck_body(job->stage, rank);
    // Substeps move a body at each one's final velocity. For one in flight, the mean is exact.
    if (!body_is_held(rigid, slot) && !tie_of(&rigid->forces, rank)) {
        moved->linear =
            v3_sub_scaled(moved->linear, v3_sub(velocity->linear, body->velocity), work->h / 2);
        moved->angular = v3_sub_scaled(
            moved->angular, v3_sub(velocity->angular, body->angular_velocity), work->h / 2);
    } else if (struck) {
        const orr_vec3 shift =
            d3_sub_scaled(struck->shift, struck->acceleration, work->h * dt_s / 2);
        moved->linear = v3_add(moved->linear, v3_narrow(shift));
        moved->angular = v3_add(moved->angular, v3_narrow(struck->turn_shift));
    }
    body->travel =
        limit_length(&moved->linear, work->max_speed * dt_s) +
        limit_length(&moved->angular, (float)MAX_ANGULAR_SPEED * dt_s) * body->turning_radius;
    if (!isfinite(v3_length_squared(v3_add(moved->linear, moved->angular)) +
                  v3_length_squared(velocity->linear) + v3_length_squared(velocity->angular))) {
        return MOTION_NOT_FINITE;
    }
    return needs_sweep(rigid, slot, moved, dt_s, struck) ? MOTION_FAST : MOTION_PLAIN;
}

static void complete_some_motions(void *context, uint32_t task)
{
    const completion *job = context;
    const uint32_t end = task_end(task, job->rigid->base.awake.count, BODIES_PER_TASK);
    for (uint32_t i = task * BODIES_PER_TASK; i < end; i++) {
        job->verdicts[i] = (uint8_t)complete_motion(job, i + 1);
    }
}

// Also lists the bodies that need a sweep.
static orr_status complete_motions(const rigid_system *rigid, orr_workspace *workspace,
                                   const solver *work, const impact_stage *stage, keyed_list *fast)
{
    const uint32_t count = rigid->base.awake.count;
    completion job = {rigid, work, stage, scratch_take(&workspace->scratch, uint8_t, count)};
    if (!job.verdicts) {
        return ORR_OUT_OF_MEMORY;
    }
    workspace_run(workspace, complete_some_motions, &job, tasks_for(count, BODIES_PER_TASK));
    for (uint32_t i = 0; i < count; i++) {
        if (job.verdicts[i] == MOTION_NOT_FINITE) {
            return ORR_NOT_FINITE;
        }
        if (job.verdicts[i] == MOTION_FAST) {
            keyed_push(fast, &workspace->scratch, 0, i + 1);
        }
    }
    return ORR_OK;
}

orr_status advance_bodies(rigid_system *rigid, orr_workspace *workspace, float dt_s)
{
    scratch *arena = &workspace->scratch;
    impact_stage stage;
    solver work;
    keyed_list fast = {0};
    if (!sample_forces(&rigid->base, arena, dt_s, least_substeps(dt_s), &rigid->forces) ||
        !start_tally(rigid, arena, dt_s) || !resolve_impacts(rigid, workspace, dt_s, &stage)) {
        return ORR_OUT_OF_MEMORY;
    }
    tally_impacts(rigid, &stage);
    if (!solve_constraints(rigid, workspace, dt_s, &work)) {
        return ORR_OUT_OF_MEMORY;
    }
    finish_tally(rigid);
    const orr_status status = complete_motions(rigid, workspace, &work, &stage, &fast);
    if (status != ORR_OK) {
        return status;
    }
    if (!sweep_fast_bodies(rigid, workspace, &work, &stage, &fast)) {
        return ORR_OUT_OF_MEMORY;
    }
    lock_motions(rigid, &work);
    store_bodies(workspace, &work);
    store_tied_bodies(rigid, &work);
    rigid->base.queries.is_current = false;
    return settle_joints(rigid, &work) ? ORR_OK : ORR_OUT_OF_MEMORY;
}
