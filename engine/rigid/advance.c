// Moving the bodies through one slice of a step.
#include <string.h>

#include "rigid/continuous.h"
#include "rigid/forces.h"
#include "rigid/joints.h"
#include "rigid/locks.h"
#include "rigid/runaways.h"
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
    if (has_diverged(work, rank)) {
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

// Also halts the runaways, and lists the bodies that need a sweep. Returns false if scratch memory
// ran out.
static bool complete_motions(rigid_system *rigid, orr_workspace *workspace, const solver *work,
                             const impact_stage *stage, const runaway **runaways, keyed_list *fast)
{
    scratch *arena = &workspace->scratch;
    const uint32_t count = rigid->base.awake.count;
    completion job = {rigid, work, stage, scratch_take(arena, uint8_t, count)};
    if (!job.verdicts) {
        return false;
    }
    workspace_run(workspace, complete_some_motions, &job, tasks_for(count, BODIES_PER_TASK));
    if (memchr(job.verdicts, MOTION_NOT_FINITE, count)) {
        *runaways = halt_runaways(rigid, work, arena);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (job.verdicts[i] == MOTION_FAST && !is_halted(rigid, *runaways, work->slots[i + 1])) {
            keyed_push(fast, arena, 0, i + 1);
        }
    }
    return !arena->exhausted;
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
    const runaway *runaways = NULL;
    if (!complete_motions(rigid, workspace, &work, &stage, &runaways, &fast)) {
        return ORR_OUT_OF_MEMORY;
    }
    finish_tally(rigid, runaways);
    if (!sweep_fast_bodies(rigid, workspace, &work, &stage, &fast)) {
        return ORR_OUT_OF_MEMORY;
    }
    lock_motions(rigid, &work);
    store_bodies(workspace, &work);
    store_tied_bodies(rigid, &work);
    rigid->base.queries.is_current = false;
    const bool has_settled = settle_joints(rigid, &work);
    if (!restart_runaways(rigid, &work, runaways)) {
        return ORR_NOT_FINITE;
    }
    return has_settled ? ORR_OK : ORR_OUT_OF_MEMORY;
}
