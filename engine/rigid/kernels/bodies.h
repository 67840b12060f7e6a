// The kernels that work on bodies: loading them, their share of each substep, and storing them.
#ifndef ORRERY_RIGID_KERNELS_BODIES_H
#define ORRERY_RIGID_KERNELS_BODIES_H

#include "core/locks.h"
#include "rigid/kernels/columns.h"

// exp(-x), from the start of the series for exp(x): in (0, 1] for any x, and exactly 1 at 0.
MATH_INLINE lane3 retained_share(lane x)
{
    const lane one = lane_of(1);
    const lane share = one / (one + x * (one + x * (lane_of(0.5F) + x * lane_of(1.0F / 6))));
    return (lane3){share, share, share};
}

static void load_bodies(const solver *work, uint32_t first_row, uint32_t end_row)
{
    const lane zero = lane_of(0);
    const lane3 none = {zero, zero, zero};
    for (uint32_t row = first_row; row < end_row; row += LANE_COUNT) {
        const uint32_t *slots = &work->slots[row];
        const lane_motion velocity = gather_body_velocities(work->bodies, slots);
        const lane inverse_mass = velocity.extra[0];
        lane c[8];
        lane_gather(c, &work->bodies->inverse_moments, sizeof *work->bodies, slots);
        const lane_sym i = lsym_from_principal(gather_poses(work->bodies, slots).rotation,
                                               (lane3){c[0], c[1], c[2]});
        const lane inertia[8] = {inverse_mass, i.xx, i.yy, i.zz, i.xy, i.xz, i.yz, zero};
        const lane h = lane_select(lane_less(zero, inverse_mass), lane_of(work->h), zero);
        lane_scatter(inertia, &work->inertia[row], sizeof *work->inertia, consecutive);
        scatter_motions(velocity.linear, velocity.angular, &work->velocity[row], consecutive);
        scatter_motions(l3_scale(l3_of(work->gravity), h), none, &work->kick[row], consecutive);
        scatter_motions(retained_share(c[3] * h), retained_share(c[4] * h), &work->retained[row],
                        consecutive);
    }
}

// The three passes of a substep treat each float of a row alike, so they need no transposing.

MATH_INLINE void accelerate(const solver *work, uint32_t first_row, uint32_t end_row, bool is_first)
{
    float *velocity = (float *)work->velocity;
    float *free_velocity = (float *)work->free_velocity;
    float *moved = (float *)work->moved;
    const float *kick = (const float *)work->kick;
    const float *retained = (const float *)work->retained;
    // Far over the limits, which apply when the step ends. It keeps a runaway from overflowing
    // first.
    const lane wildest = lane_of(4 * max_float(work->max_speed, (float)MAX_ANGULAR_SPEED));
    for (size_t i = (size_t)first_row * 8; i < (size_t)end_row * 8; i += LANE_COUNT) {
        const lane before = lane_min(lane_max(lane_load(velocity + i), -wildest), wildest);
        const lane unconstrained = (before + lane_load(kick + i)) * lane_load(retained + i);
        if (is_first) {
            lane_store(moved + i, lane_of(0));
            lane_store(velocity + i, unconstrained);
        } else {
            // Warm starting repeats the last substep's impulses. Their sum on a body is what they
            // did to its velocity, so it needs no pass over the constraints.
            lane_store(velocity + i, unconstrained + (before - lane_load(free_velocity + i)));
        }
        lane_store(free_velocity + i, unconstrained);
    }
}

static void start_bodies(const solver *work, uint32_t first_row, uint32_t end_row)
{
    accelerate(work, first_row, end_row, true);
}

static void accelerate_bodies(const solver *work, uint32_t first_row, uint32_t end_row)
{
    accelerate(work, first_row, end_row, false);
}

static void move_bodies(const solver *work, uint32_t first_row, uint32_t end_row)
{
    const float *velocity = (const float *)work->velocity;
    float *moved = (float *)work->moved;
    const lane h = lane_of(work->h);
    for (size_t i = (size_t)first_row * 8; i < (size_t)end_row * 8; i += LANE_COUNT) {
        lane_store(moved + i, lane_load(moved + i) + lane_load(velocity + i) * h);
    }
}

// Turns the body about one of its own axes, and its momentum, as the body sees it, the other way.
MATH_INLINE void turn_about_own_axis(lane_quat *rotation, lane3 *momentum, lane3 rates)
{
    // Momentum that has strayed onto a needle's axis asks for more than the series can give. The
    // result would be no rotation, and would multiply the momentum.
    const lane most = lane_of((float)GREATEST_TURN);
    const lane3 wanted = l3_mul(rates, *momentum);
    const lane_quat turn = lquat_from_turn((lane3){lane_max(lane_min(wanted.x, most), -most),
                                                   lane_max(lane_min(wanted.y, most), -most),
                                                   lane_max(lane_min(wanted.z, most), -most)});
    *rotation = lquat_mul(*rotation, turn);
    *momentum = lquat_unrotate(turn, *momentum);
}

// The body's momentum in its own frame was `before`, and is `after` if the world's is kept. It
// turned by the step's mean momentum, which that took from `mean` to `mean_after`. For a body that
// was pushed the two differ, and a slender one would find a little of the push along its long axis,
// where a little momentum is a lot of energy. So that part, and the energy, change only as the
// mean's did.
MATH_INLINE lane3 carried_momentum(lane3 inverse_moments, lane3 before, lane3 after, lane3 mean,
                                   lane3 mean_after)
{
    const lane3 i = inverse_moments;
    const lane3 axis = long_axis(i);
    const lane3 stray = l3_sub(l3_sub(after, before), l3_sub(mean_after, mean));
    after = l3_sub_scaled(after, axis, l3_dot(axis, stray));

    const lane energy = l3_dot(before, l3_mul(i, before));
    const lane own_gain = l3_dot(mean_after, l3_mul(i, mean_after)) - l3_dot(mean, l3_mul(i, mean));
    // In free flight the splitting's error swings both ways, and clipping it would drain the spin.
    const lane_mask was_pushed = lane_less(l3_length_squared(before) * lane_of(1e-3F),
                                           l3_length_squared(l3_sub(before, mean)));
    const lane most =
        energy * lane_of(1 + 1e-5F) +
        lane_min(lane_abs(own_gain), energy * lane_select(was_pushed, lane_of(2e-3F), lane_of(1)));
    const lane found = l3_dot(after, l3_mul(i, after));
    return l3_scale(after, lane_select(lane_less(most, found),
                                       lane_sqrt(most * lane_inverse_or_zero(found)), lane_of(1)));
}

// Free rotation, split into a turn about the angular momentum and turns about the body's own axes
// (McLachlan, 1993). Each part is exact, so angular momentum is kept to rounding and energy does
// not drift. For a body with two equal moments the whole is exact.
static lane_quat tumble(lane_quat start, lane3 inverse_moments, lane3 turn, float dt_s, lane3 *spin)
{
    const lane zero = lane_of(0);
    const lane3 i = inverse_moments;
    const lane3 moments = {lane_inverse_or_zero(i.x), lane_inverse_or_zero(i.y),
                           lane_inverse_or_zero(i.z)};
    const lane middle = middle_of(i);
    const lane3 half_x = {(i.x - middle) * lane_of(0.5F), zero, zero};
    const lane3 half_y = {zero, (i.y - middle) * lane_of(0.5F), zero};
    const lane3 order[5] = {half_x, half_y, {zero, zero, i.z - middle}, half_y, half_x};

    // Angular momentum times the length of the step.
    const lane3 mean = l3_mul(moments, lquat_unrotate(start, turn));
    lane3 swept = mean;
    lane_quat end = lquat_mul(start, lquat_from_turn(l3_scale(swept, middle)));
    for (int part = 0; part < 5; part++) {
        turn_about_own_axis(&end, &swept, order[part]);
    }
    end = lquat_normalise(end);
    const lane per_step = lane_of(1 / dt_s);
    const lane3 before = l3_mul(moments, lquat_unrotate(start, *spin));
    const lane3 after =
        carried_momentum(i, before, lquat_unrotate(end, lquat_rotate(start, before)),
                         l3_scale(mean, per_step), l3_scale(swept, per_step));
    *spin = lquat_rotate(end, l3_mul(i, after));
    return end;
}

MATH_INLINE lane3 limited(lane3 v, float limit)
{
    const lane most = lane_of(limit);
    return l3_flush(l3_scale(v, most / lane_max(l3_length(v), most)));
}

// Those whose moments differ, and that no lock keeps from turning freely.
MATH_INLINE lane_mask find_tumblers(const solver *work, const uint32_t *slots, lane3 i)
{
    const lane least = lane_min(i.x, lane_min(i.y, i.z));
    const lane_mask is_uneven = lane_less(least, lane_max(i.x, lane_max(i.y, i.z)));
    if (!lane_bits(is_uneven)) {
        return is_uneven;
    }
    _Alignas(32) float greatest[LANE_COUNT];
    lane_store(greatest, lane_max(i.x, lane_max(i.y, i.z)));
    for (size_t k = 0; k < LANE_COUNT; k++) {
        if (work->records[slots[k]].locks & ANGULAR_LOCKS) {
            greatest[k] = 0;
        }
    }
    return lane_less(least, lane_load(greatest));
}

static void store_moved_bodies(const solver *work, uint32_t first_row, uint32_t end_row)
{
    for (uint32_t row = first_row; row < end_row; row += LANE_COUNT) {
        const uint32_t *slots = &work->slots[row];
        const lane_pose start = gather_poses(work->bodies, slots);
        const lane_motion moved = gather_motions(&work->moved[row], consecutive);
        const lane3 turn = l3_flush(moved.angular);
        lane_motion solved = gather_motions(&work->velocity[row], consecutive);
        lane_quat q = lquat_normalise(lquat_mul(lquat_from_turn(turn), start.rotation));

        const lane3 i = gather_inverse_moments(work->bodies, slots);
        const lane_mask tumbles = find_tumblers(work, slots, i);
        if (lane_bits(tumbles)) {
            lane3 spin = solved.angular;
            const lane_quat end = tumble(start.rotation, i, turn, work->dt_s, &spin);
            q = (lane_quat){lane_select(tumbles, end.x, q.x), lane_select(tumbles, end.y, q.y),
                            lane_select(tumbles, end.z, q.z), lane_select(tumbles, end.w, q.w)};
            solved.angular = l3_select(tumbles, spin, solved.angular);
        }
        const lane3 p = l3_flush(l3_add(start.position, moved.linear));
        const lane pose_row[8] = {
            p.x, p.y, p.z, start.reach, lane_flush(q.x), lane_flush(q.y), lane_flush(q.z), q.w};
        lane_motion velocity = gather_body_velocities(work->bodies, slots);
        velocity.linear = limited(solved.linear, work->max_speed);
        velocity.angular = limited(solved.angular, (float)MAX_ANGULAR_SPEED);
        lane_scatter(pose_row, &work->bodies->position, sizeof *work->bodies, slots);
        scatter_strided(velocity, &work->bodies->velocity, sizeof *work->bodies, slots);
    }
}

#endif
