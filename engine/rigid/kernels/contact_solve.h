// The kernels that solve and relax prepared contacts.
#ifndef ORRERY_RIGID_KERNELS_CONTACT_SOLVE_H
#define ORRERY_RIGID_KERNELS_CONTACT_SOLVE_H

#include "rigid/kernels/rolling.h"

// To first order in the bodies' motion, which for a rolling ball is exact.
MATH_INLINE void update_separations(const solver *work, float *row, size_t points)
{
    const lane_motion a = gather_side(work->moved, SIDE_A(row));
    const lane_motion b = gather_side(work->moved, SIDE_B(row));
    const lane3 opened = motion_at_contact(row, &a, &b).pressing;
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        float *point = row_point(row, points, i);
        lane_store(COLUMN(point, point_row, separation),
                   lane_load(COLUMN(point, point_row, start_separation)) +
                       at_point(point, opened, points));
    }
}

// How much faster than it must each point opens: below 0, it needs more impulse.
MATH_INLINE lane spare_speed(const solver *work, const float *point, lane speed, bool pushes_out)
{
    const lane zero = lane_of(0);
    const lane separation = lane_load(COLUMN(point, point_row, separation));
    // A gap may close within the substep, and no more.
    const lane closing = lane_max(separation, zero) * lane_of(1 / work->h);
    if (pushes_out) {
        const lane push = lane_min(separation, zero) * lane_of(work->contact.bias_rate);
        return speed + (closing + lane_max(push, lane_of(-work->max_push_speed)));
    }
    // Braking for the next substep is that substep's job; the impact stage may come first.
    return speed + lane_select(lane_less(lane_of(work->touching_gap), separation),
                               lane_of(UNUSED_POINT_SEPARATION), closing);
}

// Taken one by one, the corners of a face that lands flat would tip it, and friction would turn
// that into a kick. So a blow first goes to all of them at once, by one step of steepest descent.
// A resting face is spared that, as it would set a tall stack swaying. Returns the change in the
// pressing block's impulses.
MATH_INLINE lane3 share_landing(const solver *work, float *row, const lane *spare, size_t points)
{
    const lane zero = lane_of(0);
    const lane3 none = {zero, zero, zero};
    lane wanted[MANIFOLD_MAX_POINTS];
    lane excess = zero;
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        const float *point = row_point(row, points, i);
        const lane impulse = lane_load(COLUMN(point, point_row, impulse));
        const lane mass = lane_load(COLUMN(point, point_row, mass));
        wanted[i] = -lane_min(spare[i] * mass, impulse);
        excess = excess + (lane_abs(wanted[i]) - mass * lane_of(work->landing_speed));
    }
    const lane_mask lands = lane_less(zero, excess);
    if (!lane_bits(lands)) {
        return none;
    }

    lane3 total = none;
    lane3 response = none;
    lane gain = zero;
    lane longest = lane_of(100); // The step at which some point's impulse would reach 0.
    for (size_t i = 0; i < points; i++) {
        const float *point = row_point(row, points, i);
        total = add_at_point(point, total, wanted[i], points);
        response = l3_add_scaled(response, load3(COLUMN(point, point_row, response)), wanted[i]);
        gain = gain - spare[i] * wanted[i];
        const lane to_zero =
            lane_load(COLUMN(point, point_row, impulse)) * lane_inverse_or_zero(-wanted[i]);
        longest = lane_select(lane_less(wanted[i], zero), lane_min(longest, to_zero), longest);
    }
    const lane share = lane_select(
        lands, lane_min(gain * lane_inverse_or_zero(l3_dot(response, total)), longest), zero);
    for (size_t i = 0; i < points; i++) {
        float *impulse = COLUMN(row_point(row, points, i), point_row, impulse);
        lane_store(impulse, lane_load(impulse) + wanted[i] * share);
    }
    return l3_select(lands, l3_scale(total, share), none);
}

// The impulse of a spring, from that of a rigid contact that pushes out at the capped speed. The
// cap limits only the speed: however deep a heavy load presses, the spring's force goes on rising.
MATH_INLINE lane softened(const solver *work, const float *row, const float *point, lane rigid)
{
    const lane zero = lane_of(0);
    const lane separation = lane_load(COLUMN(point, point_row, separation));
    const lane kept = lane_select(lane_less(separation, zero),
                                  lane_load(COLUMN(row, contact_row, kept_share)), lane_of(1));
    const lane over_cap =
        lane_of(-work->max_push_speed) - separation * lane_of(work->contact.bias_rate);
    if (!lane_bits(lane_less(zero, over_cap))) {
        return rigid * kept;
    }
    const lane extra = lane_load(COLUMN(point, point_row, mass)) * lane_max(over_cap, zero);
    return lane_min((rigid + extra) * kept, rigid);
}

// Returns the change in the pressing block's impulses.
MATH_INLINE lane3 press(const solver *work, float *row, lane3 speeds, size_t points,
                        bool pushes_out)
{
    const lane zero = lane_of(0);
    lane spare[MANIFOLD_MAX_POINTS];
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        const float *point = row_point(row, points, i);
        spare[i] = spare_speed(work, point, at_point(point, speeds, points), pushes_out);
    }

    lane3 change = points > 1 ? share_landing(work, row, spare, points) : l3_of(V3_ZERO);
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        float *point = row_point(row, points, i);
        const lane before = lane_load(COLUMN(point, point_row, impulse));
        if (points > 1) {
            spare[i] = spare[i] + l3_dot(load3(COLUMN(point, point_row, response)), change);
        }
        lane after = before - lane_load(COLUMN(point, point_row, mass)) * spare[i];
        if (pushes_out) {
            after = softened(work, row, point, after);
        }
        after = lane_max(after, zero);
        lane_store(COLUMN(point, point_row, impulse), after);
        change = add_at_point(point, change, after - before, points);
    }
    return change;
}

// Returns the change in the rubbing block's impulses.
MATH_INLINE lane3 rub(float *row, lane3 speeds, lane3 pressed, size_t points)
{
    const float *patch = patch_of(row);
    speeds = l3_add_scaled(speeds, load3(COLUMN(row, contact_row, rubbing_per_push)), pressed.x);
    lane load = lane_of(0);
    lane leverage = load;
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        const float *point = row_point(row, points, i);
        const lane impulse = lane_load(COLUMN(point, point_row, impulse));
        load = load + impulse;
        if (points > 1) {
            leverage = leverage + impulse * lane_load(COLUMN(point, point_row, lever));
        }
    }
    const lane friction = lane_load(COLUMN(row, contact_row, friction));
    const lane3 before = load3(COLUMN(row, contact_row, rubbing_impulse));
    lane3 after = before;
    if (points > 1) {
        speeds = l3_add(
            speeds,
            l3_add_scaled(l3_scale(load3(COLUMN(patch, patch_row, rubbing_per_tilt_1)), pressed.y),
                          load3(COLUMN(patch, patch_row, rubbing_per_tilt_2)), pressed.z));
        const lane most = friction * leverage;
        after.z = before.z - lane_load(COLUMN(patch, patch_row, twisting_mass)) * speeds.z;
        after.z = lane_max(lane_min(after.z, most), -most);
        const lane twisted = after.z - before.z;
        speeds.x = speeds.x + twisted * lane_load(COLUMN(patch, patch_row, sliding_per_twist[0]));
        speeds.y = speeds.y + twisted * lane_load(COLUMN(patch, patch_row, sliding_per_twist[1]));
    }
    const lane mass = lane_load(COLUMN(row, contact_row, sliding_mass));
    const lane x = before.x - mass * speeds.x;
    const lane y = before.y - mass * speeds.y;
    const lane share = share_within(x, y, friction * load);
    after.x = x * share;
    after.y = y * share;
    store3(COLUMN(row, contact_row, rubbing_impulse), after);
    return l3_sub(after, before);
}

MATH_INLINE void keep_contact_forces(const solver *work, float *row, float *in, size_t points)
{
    const lane per_substep = lane_of(1 / work->h);
    lane3 rubbing = load3(COLUMN(row, contact_row, rubbing_impulse));
    if (points > 1) {
        rubbing.z = rubbing.z + torque_of_sliding(patch_of(row), rubbing);
    }
    store3(COLUMN(in, contact, friction_force), l3_flush(l3_scale(rubbing, per_substep)));
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        const lane impulse = lane_load(COLUMN(row_point(row, points, i), point_row, impulse));
        lane_store(COLUMN(lane_point(in, i), contact_point, force),
                   lane_flush(impulse * per_substep));
    }
}

MATH_INLINE void solve_contacts(const solver *shared, const span *run, size_t points, bool rolls,
                                constraint_pass pass)
{
    // A copy, which the compiler knows that stores to rows cannot change.
    const solver own = *shared;
    const solver *work = &own;
    const bool relaxes = pass != PASS_SOLVE;

    for (uint32_t at = 0, count = run->count; at < count; at += LANE_COUNT) {
        float *row = lanes_at(run->rows, rolls ? ROLLING_ROW_WORDS : CONTACT_ROW_WORDS(points), at);
        if (relaxes) {
            update_separations(work, row, points);
        }
        const lane_motion a = gather_side(work->velocity, SIDE_A(row));
        const lane_motion b = gather_side(work->velocity, SIDE_B(row));
        const contact_motion speeds = motion_at_contact(row, &a, &b);
        const lane3 pressed = press(work, row, speeds.pressing, points, !relaxes);
        // Friction that answered to the speed of pushing out would set tall stacks creeping.
        const lane3 rubbed = relaxes ? rub(row, speeds.rubbing, pressed, points) : pressed;
        apply_blocks(work, row, &a, &b, pressed, rubbed, points, relaxes);
        if (rolls && relaxes) {
            resist_rolling(shared, row);
        }
        if (pass == PASS_LAST_RELAX) {
            float *in = lanes_at(run->batches, WORDS_IN(contact), at);
            keep_contact_forces(work, row, in, points);
            if (rolls) {
                keep_rolling_torque(shared, row, in);
            }
        }
    }
}

#endif
