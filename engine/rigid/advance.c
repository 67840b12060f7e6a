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

// Adds to each body's motion what the solver leaves out, and lists those that need a sweep.
// Returns false if a body is no longer finite.
static bool complete_motions(rigid_system *rigid, const solver *work, const impact_stage *stage,
                             float dt_s, scratch *arena, keyed_list *fast)
{
    float sum = 0;
    for (uint32_t rank = 1; rank <= rigid->base.awake.count; rank++) {
        const uint32_t slot = work->slots[rank];
        rigid_body *body = &work->bodies[slot];
        motion_row *moved = &work->moved[rank];
        const motion_row *velocity = &work->velocity[rank];
        const impact_body *struck = struck_body(stage, rank);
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
        if (needs_sweep(rigid, slot, moved, dt_s, struck)) {
            keyed_push(fast, arena, 0, rank);
        }
        // Zero unless something is infinite or NaN.
        sum += 0 * (v3_length_squared(v3_add(moved->linear, moved->angular)) +
                    v3_length_squared(velocity->linear) + v3_length_squared(velocity->angular));
    }
    return sum == 0;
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
    if (!complete_motions(rigid, &work, &stage, dt_s, arena, &fast)) {
        return ORR_NOT_FINITE;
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
