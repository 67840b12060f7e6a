// Handing the sampled forces to the solver's rows.
#include "rigid/forces.h"

#include "core/locks.h"
#include "rigid/locks.h"

static motion_pair pair_of(const motion_row *row)
{
    return (motion_pair){row->linear, row->angular};
}

static void kick_by_springs(const force_sample *forces, const solver *work)
{
    pull_springs(forces);
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        const spring_tie *tie = &forces->ties[i];
        work->kick[tie->rank].linear = tie->kick.linear;
        work->kick[tie->rank].angular = tie->kick.angular;
    }
}

// What to add to the velocity that substeps work with, to have that of the present moment.
static vec3 velocity_lag(const rigid_system *rigid, const solver *work, const spring_tie *tie)
{
    const bool is_in_flight = !tie->is_taut && !body_is_held(rigid, work->slots[tie->rank]);
    return is_in_flight ? v3_scale(tie->other_kick.linear, 0.5F) : V3_ZERO;
}

// The kicks hold the system's gravity so far.
static void scale_gravity(const orr_system *system, const solver *work)
{
    for (uint32_t i = 0; i < system->options.count; i++) {
        const body_options *options = &system->options.items[i];
        const uint32_t rank = work->records[options->body].rank;
        if (options->gravity_scale != 1 && work->inertia[rank].inverse_mass > 0) {
            const vec3 fall = v3_scale(work->gravity, work->h);
            work->kick[rank].linear = v3_add_scaled(v3_sub(work->kick[rank].linear, fall), fall,
                                                    (float)options->gravity_scale);
        }
    }
}

void add_forces(const rigid_system *rigid, const solver *work)
{
    const force_sample *forces = &rigid->forces;
    scale_gravity(&rigid->base, work);
    for (uint32_t rank = 1; rank <= forces->push_count; rank++) {
        const body_push *push = &forces->pushes[rank];
        motion_row *kick = &work->kick[rank];
        inertia_row *inertia = &work->inertia[rank];
        kick->linear = v3_add_scaled(v3_scale(kick->linear, push->mobility),
                                     push->acceleration.linear, work->h);
        kick->angular = v3_add_scaled(v3_scale(kick->angular, push->turning_mobility),
                                      push->acceleration.angular, work->h);
        inertia->inverse_mass *= constraint_mobility(push->mobility);
        inertia->inverse_inertia =
            sym_scale(inertia->inverse_inertia, constraint_mobility(push->turning_mobility));
    }
    lock_rows(rigid, work);
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        spring_tie *tie = &forces->ties[i];
        motion_row *velocity = &work->velocity[tie->rank];
        tie->other_kick = pair_of(&work->kick[tie->rank]);
        velocity->linear = v3_sub(velocity->linear, velocity_lag(rigid, work, tie));
        tie->velocity = pair_of(velocity);
    }
    kick_by_springs(forces, work);
}

static void read_motions(const force_sample *forces, const solver *work)
{
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        spring_tie *tie = &forces->ties[i];
        tie->velocity = pair_of(&work->velocity[tie->rank]);
        tie->moved = pair_of(&work->moved[tie->rank]);
    }
}

void follow_springs(const force_sample *forces, const solver *work)
{
    read_motions(forces, work);
    kick_by_springs(forces, work);
}

void store_tied_bodies(const rigid_system *rigid, const solver *work)
{
    const force_sample *forces = &rigid->forces;
    read_motions(forces, work);
    end_springs(forces);
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        const spring_tie *tie = &forces->ties[i];
        rigid_body *body = &work->bodies[work->slots[tie->rank]];
        body->velocity = v3_no_longer_than(v3_add(body->velocity, velocity_lag(rigid, work, tie)),
                                           work->max_speed);
        if (tie->turns && !(tie->locks & ANGULAR_LOCKS)) {
            body->rotation = quat_narrow(frame_of_tie(tie));
            body->angular_velocity =
                v3_no_longer_than(tie->velocity.angular, (float)MAX_ANGULAR_SPEED);
        }
    }
}
