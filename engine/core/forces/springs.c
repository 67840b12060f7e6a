// Springs and bungees.
//
// Each substep takes a spring's force as it is at that moment. That is symplectic: a soft spring
// keeps its period and its energy, and a load hangs at exactly the right stretch. It is stable so
// long as no mode turns through more than two radians in a substep, and contacts and joints can
// only slow modes down. So stiff springs get more substeps, and any stiffness or damping that even
// those cannot follow is left out. Sharing each body's mass among its springs (Tonge et al., "Mass
// Splitting", 2012) makes a limit on each spring bound every mode of a chain or net.
#include "core/forces/parts.h"
#include "core/locks.h"

// A spring's phase is its (angular frequency x substep)^2, by the shared masses. It is at most 1.
static const double wanted_phase = 0.5;
static const int most_substep_splits = 4;
// From here up to 1 a spring is damped more and more, as it rings too fast to be followed well.
static const double greatest_undamped_phase = 0.25;
// The same measure over a whole slice, above which a spring's bodies count as stiffly tied.
static const double greatest_soft_slice_phase = 0.1;

typedef struct live_spring {
    uint32_t ties[2];
    bool only_pulls;
    bool turns[2];    ///< Whether the end is off its body's centre.
    orr_vec3 arms[2]; ///< From the centres, as the slice begins. Tie 0's centre is the origin.
    double stiffness, damping, rest_length;
    double response; ///< A bound on how fast the ends part for each unit of impulse.
    /// Tension also swings a body about its centre. This adds that, for each unit of stretch.
    double swing_response;
    double stiffness_limit, damping_limit; ///< What a substep can follow, at rest length.
} live_spring;

typedef struct spring_pose {
    orr_vec3 arms[2];
    orr_vec3 direction; ///< From the first end to the second; 0 if they coincide.
    double stretch, stretching_speed;
} spring_pose;

static orr_vec3 end_in_world(const orr_system *system, const force_record *spring, int side)
{
    if (spring->bodies[side] == WORLD_BODY) {
        return spring->def.anchor;
    }
    orr_body_state state;
    system->ops->get_state(system, spring->bodies[side], &state);
    return d3_add(state.position,
                  dquat_rotate(state.rotation, side ? spring->def.offset_b : spring->def.offset_a));
}

double spring_length(const orr_system *system, const force_record *spring)
{
    return d3_length(d3_sub(end_in_world(system, spring, 1), end_in_world(system, spring, 0)));
}

static uint32_t tie_body(const orr_system *system, uint32_t body, force_sample *sample)
{
    const body_record *record = &system->bodies.items[body];
    body_push *push = &sample->pushes[record->rank];
    if (record->rank && !push->tie) {
        orr_body_state state;
        system->ops->get_state(system, body, &state);
        push->tie = ++sample->tie_count;
        sample->ties[push->tie] =
            (spring_tie){.rank = record->rank,
                         .locks = record->locks,
                         .velocity = {v3_narrow(state.velocity), v3_narrow(state.angular_velocity)},
                         .inverse_mass = record->mass > 0 ? 1 / record->mass : 0,
                         .inertia = system->ops->get_inertia(system, body),
                         .turn = DQUAT_IDENTITY};
    }
    sample->ties[push->tie].spring_count++;
    return push->tie;
}

static void take_spring(const orr_system *system, const force_record *record, force_sample *sample)
{
    const orr_force_def *def = &record->def;
    const orr_vec3 ends[2] = {end_in_world(system, record, 0), end_in_world(system, record, 1)};
    if (!region_holds(&def->region, ends[0])) {
        return;
    }
    live_spring *spring = &sample->springs[sample->spring_count++];
    *spring = (live_spring){.only_pulls = def->kind == ORR_FORCE_BUNGEE,
                            .stiffness = def->stiffness,
                            .damping = def->damping,
                            .rest_length = def->rest_length};
    for (int side = 0; side < 2; side++) {
        const uint32_t tie = tie_body(system, record->bodies[side], sample);
        spring->ties[side] = tie;
        spring->arms[side] = d3_sub(ends[side], sample->ties[tie].inertia.centre);
        spring->turns[side] = tie && !d3_is_zero(spring->arms[side]);
        sample->ties[tie].turns |=
            spring->turns[side] && !d3_is_zero(sample->ties[tie].inertia.inverse_moments);
    }
}

// The bounds do not depend on how the bodies lie, so a spring's force depends on its stretch alone.
static void bound_response(live_spring *spring, const spring_tie *ties)
{
    for (int side = 0; side < 2; side++) {
        const spring_tie *tie = &ties[spring->ties[side]];
        spring->response += tie->spring_count * tie->inverse_mass;
        if (spring->turns[side]) {
            const orr_vec3 arm = dquat_unrotate(tie->inertia.frame, spring->arms[side]);
            const double turning = tie->spring_count * d3_dot(squared_distances_from_axes(arm),
                                                              tie->inertia.inverse_moments);
            spring->response += turning;
            spring->swing_response += turning > 0 ? turning / d3_length(arm) : 0;
        }
    }
}

MATH_INLINE spring_pose pose_of(const live_spring *spring, const spring_tie *ties)
{
    spring_pose now;
    orr_vec3 ends[2];
    orr_vec3 velocities[2];
    for (int side = 0; side < 2; side++) {
        const spring_tie *tie = &ties[spring->ties[side]];
        now.arms[side] = spring->arms[side];
        velocities[side] = d3_widen(tie->velocity.linear);
        if (spring->turns[side]) {
            now.arms[side] = dquat_rotate(tie->turn, spring->arms[side]);
            velocities[side] =
                d3_at_arm(velocities[side], d3_widen(tie->velocity.angular), now.arms[side]);
        }
        ends[side] =
            d3_add(d3_add(tie->inertia.centre, d3_widen(tie->moved.linear)), now.arms[side]);
    }
    const orr_vec3 span = d3_sub(ends[1], ends[0]);
    const double length = d3_length(span);
    now.direction = d3_scale(span, length > 0 ? 1 / length : 0);
    now.stretch = length - spring->rest_length;
    now.stretching_speed = d3_dot(now.direction, d3_sub(velocities[1], velocities[0]));
    return now;
}

// The stiffness that would give the spring a phase of 1.
static double greatest_stiffness(const live_spring *spring, double stretch)
{
    const double swing = spring->swing_response * fabs(stretch);
    return swing > 0 ? spring->stiffness_limit * spring->response / (spring->response + swing)
                     : spring->stiffness_limit;
}

static double tension_of(const live_spring *spring, const spring_pose *now,
                         const force_sample *sample)
{
    const double h = sample->h;
    if (spring->only_pulls && now->stretch <= 0) {
        return 0;
    }
    const double limit = greatest_stiffness(spring, now->stretch);
    const double stiffness = min_double(spring->stiffness, limit);
    // Velocities lag positions by half a substep, so a blow can add energy. This takes it out.
    const bool was_struck =
        sample->ties[spring->ties[0]].was_struck || sample->ties[spring->ties[1]].was_struck;
    const double ringing = was_struck ? stiffness
                                      : max_double(stiffness - greatest_undamped_phase * limit, 0) *
                                            (1 / (1 - greatest_undamped_phase));
    const double damping = min_double(spring->damping + ringing * h, spring->damping_limit);
    const double tension = stiffness * now->stretch + damping * now->stretching_speed;
    return spring->only_pulls ? max_double(tension, 0) : tension;
}

// Tells the bodies what sleep and impacts need to know.
static void note_first_pull(const live_spring *spring, const force_sample *sample, double dt_s)
{
    const spring_pose now = pose_of(spring, sample->ties);
    const bool is_slack = spring->only_pulls && now.stretch <= 0;
    const bool stays_slack = is_slack && now.stretch + 2 * fabs(now.stretching_speed) * dt_s < 0;
    const double stiffness =
        is_slack ? 0 : min_double(spring->stiffness, greatest_stiffness(spring, now.stretch));
    const double slice_phase = spring->stiffness * spring->response * dt_s * dt_s;
    for (int side = 0; side < 2; side++) {
        spring_tie *tie = &sample->ties[spring->ties[side]];
        const double slope = stiffness * tie->inverse_mass;
        tie->first_pull =
            d3_add_scaled(tie->first_pull, now.direction, (side ? -slope : slope) * now.stretch);
        tie->pull_slope += slope;
        tie->is_taut |= !is_slack;
        tie->is_stiff |= !stays_slack && slice_phase > greatest_soft_slice_phase;
    }
}

static void split_substeps(force_sample *sample, double dt_s)
{
    double fastest = 0;
    for (uint32_t i = 0; i < sample->spring_count; i++) {
        const live_spring *spring = &sample->springs[i];
        fastest = max_double(fastest,
                             max_double(sqrt(spring->stiffness * spring->response / wanted_phase),
                                        spring->damping * spring->response));
    }
    const double splits = ceil(fastest * dt_s / sample->substeps);
    sample->substeps *= (int)min_double(max_double(splits, 1), most_substep_splits);
    sample->h = dt_s / sample->substeps;
}

static bool is_moved_by_force(const orr_system *system, uint32_t body)
{
    return system->bodies.items[body].awake && body_is_dynamic(system, body);
}

bool gather_springs(const orr_system *system, scratch *arena, uint32_t most_springs, double dt_s,
                    force_sample *sample)
{
    const size_t most_ends = 2 * (size_t)most_springs;
    const size_t awake = system->awake.count;
    sample->springs = scratch_take(arena, live_spring, most_springs);
    sample->ties = scratch_take(arena, spring_tie, 1 + (most_ends < awake ? most_ends : awake));
    if (arena->exhausted) {
        return false;
    }
    sample->ties[0] = (spring_tie){0};
    for (uint32_t slot = 1; slot < system->force_slots.entries.count; slot++) {
        const force_record *record = &system->forces.items[slot];
        if (is_spring(record->def.kind) && (is_moved_by_force(system, record->bodies[0]) ||
                                            is_moved_by_force(system, record->bodies[1]))) {
            take_spring(system, record, sample);
        }
    }
    for (uint32_t i = 0; i < sample->spring_count; i++) {
        bound_response(&sample->springs[i], sample->ties);
    }
    split_substeps(sample, dt_s);
    for (uint32_t i = 0; i < sample->spring_count; i++) {
        live_spring *spring = &sample->springs[i];
        spring->damping_limit = 1 / (sample->h * spring->response);
        spring->stiffness_limit = spring->damping_limit / sample->h;
        note_first_pull(spring, sample, dt_s);
    }
    return true;
}

static void pull_ends(const live_spring *spring, const force_sample *sample)
{
    const spring_pose now = pose_of(spring, sample->ties);
    const double tension = tension_of(spring, &now, sample);
    for (int side = 0; side < 2; side++) {
        spring_tie *tie = &sample->ties[spring->ties[side]];
        const orr_vec3 force = d3_scale(now.direction, side ? -tension : tension);
        tie->force = d3_add(tie->force, force);
        if (spring->turns[side]) {
            tie->torque = d3_add(tie->torque, d3_cross(now.arms[side], force));
        }
    }
}

// A planar body has no inverse moments about x and y, and never turns about them.
static orr_vec3 divided(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){b.x > 0 ? a.x / b.x : 0, b.y > 0 ? a.y / b.y : 0, a.z / b.z};
}

// Takes in the turning since the last call by the midpoint rule, keeping the body's angular
// momentum, and then its energy exactly. Returns the change in its angular velocity.
static vec3 follow_turning(spring_tie *tie)
{
    const orr_vec3 moved = d3_widen(tie->moved.angular);
    if (!tie->turns) {
        tie->turn = tie->inverse_mass > 0 ? tie->turn : dquat_normalise(dquat_from_turn(moved));
        return V3_ZERO;
    }
    if (tie->locks & ANGULAR_LOCKS) {
        tie->turn = dquat_normalise(dquat_from_turn(moved));
        return V3_ZERO;
    }
    const orr_vec3 inverse_moments = tie->inertia.inverse_moments;
    const orr_quat frame = frame_of_tie(tie);
    const orr_vec3 step = dquat_unrotate(frame, d3_sub(moved, tie->seen_turning));
    const orr_quat half = dquat_from_turn(d3_scale(step, 0.5));
    const orr_vec3 midway =
        d3_mul(inverse_moments, dquat_unrotate(half, divided(step, inverse_moments)));
    const orr_quat whole = dquat_normalise(dquat_from_turn(dquat_rotate(half, midway)));
    const orr_quat end = dquat_mul(frame, whole);
    tie->turn = dquat_normalise(dquat_mul(end, dquat_inverse(tie->inertia.frame)));
    tie->seen_turning = moved;

    const vec3 before = tie->velocity.angular;
    const orr_vec3 spin = dquat_unrotate(frame, d3_widen(before));
    const orr_vec3 momentum = divided(spin, inverse_moments);
    const orr_vec3 new_momentum = dquat_unrotate(whole, momentum);
    const orr_vec3 new_spin = d3_mul(inverse_moments, new_momentum);
    const double new_energy = d3_dot(new_spin, new_momentum);
    const double scale = new_energy > 0 ? sqrt(d3_dot(spin, momentum) / new_energy) : 0;
    tie->velocity.angular = v3_narrow(dquat_rotate(end, d3_scale(new_spin, scale)));
    return v3_sub(tie->velocity.angular, before);
}

// A spring that is tied far from its rest length could otherwise pass any speed within a slice.
static vec3 within_limit(orr_vec3 change, vec3 velocity, double limit)
{
    const orr_vec3 before = d3_widen(velocity);
    const orr_vec3 after = d3_add(before, change);
    const double squared = d3_length_squared(after);
    return v3_narrow(
        squared > limit * limit ? d3_sub(d3_scale(after, limit / sqrt(squared)), before) : change);
}

static void kick_body(spring_tie *tie, const force_sample *sample)
{
    const body_push *push = &sample->pushes[tie->rank];
    const orr_vec3 change = d3_scale(tie->force, tie->inverse_mass * push->mobility * sample->h);
    tie->kick.linear =
        v3_add(tie->kick.linear, within_limit(change, tie->velocity.linear, sample->max_speed));
    if (tie->turns) {
        const orr_quat frame = frame_of_tie(tie);
        const orr_vec3 rate = dquat_rotate(
            frame, d3_mul(tie->inertia.inverse_moments, dquat_unrotate(frame, tie->torque)));
        tie->kick.angular = v3_add(tie->kick.angular,
                                   within_limit(d3_scale(rate, push->turning_mobility * sample->h),
                                                tie->velocity.angular, MAX_ANGULAR_SPEED));
    }
}

static void lock_kick(spring_tie *tie)
{
    orr_vec3 spin = d3_widen(tie->kick.angular);
    (void)locked_inverse_inertia(
        tie->locks, dsym_from_principal(frame_of_tie(tie), tie->inertia.inverse_moments), &spin);
    tie->kick = (motion_pair){v3_narrow(free_linear(tie->locks, d3_widen(tie->kick.linear))),
                              v3_narrow(spin)};
}

void pull_springs(const force_sample *sample)
{
    for (uint32_t i = 1; i <= sample->tie_count; i++) {
        spring_tie *tie = &sample->ties[i];
        tie->kick = tie->other_kick;
        tie->kick.angular = v3_add(tie->kick.angular, follow_turning(tie));
        tie->force = D3_ZERO;
        tie->torque = D3_ZERO;
    }
    for (uint32_t i = 0; i < sample->spring_count; i++) {
        pull_ends(&sample->springs[i], sample);
    }
    for (uint32_t i = 1; i <= sample->tie_count; i++) {
        kick_body(&sample->ties[i], sample);
        if (sample->drags && sample->ties[i].inverse_mass > 0) {
            follow_drag(sample, i);
        }
        if (sample->ties[i].locks) {
            lock_kick(&sample->ties[i]);
        }
    }
}

void end_springs(const force_sample *sample)
{
    for (uint32_t i = 1; i <= sample->tie_count; i++) {
        (void)follow_turning(&sample->ties[i]);
        sample->ties[i].is_taut = false;
    }
    for (uint32_t i = 0; i < sample->spring_count; i++) {
        const live_spring *spring = &sample->springs[i];
        if (!spring->only_pulls || pose_of(spring, sample->ties).stretch > 0) {
            sample->ties[spring->ties[0]].is_taut = true;
            sample->ties[spring->ties[1]].is_taut = true;
        }
    }
}
