// The kernel that turns stored contacts into rows, and applies their forces of the last step.
#ifndef ORRERY_RIGID_KERNELS_CONTACT_PREPARE_H
#define ORRERY_RIGID_KERNELS_CONTACT_PREPARE_H

#include "rigid/kernels/rolling.h"

// Friction acts where the load is: at the centre of the last step's forces, or, if there were
// none, near the closest points. Returns that centre as (x, y), with the points set about it.
MATH_INLINE lane3 prepare_points(const solver *work, float *in, float *row, size_t points)
{
    const lane zero = lane_of(0);
    const lane3 drift = load3(COLUMN(in, contact, drift));
    lane3 loaded = {zero, zero, zero};
    lane3 near = loaded;
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        const float *from = lane_point(in, i);
        float *point = row_point(row, points, i);
        const lane3 place = {lane_load(COLUMN(from, contact_point, x)),
                             lane_load(COLUMN(from, contact_point, y)), lane_of(1)};
        const lane force = lane_load(COLUMN(from, contact_point, force));
        lane separation = lane_load(COLUMN(from, contact_point, separation)) + drift.x;
        if (points > 1) {
            separation = separation + (place.y * drift.y - place.x * drift.z);
        }
        lane_store(COLUMN(point, point_row, start_separation), separation);
        lane_store(COLUMN(point, point_row, separation), separation);
        lane_store(COLUMN(point, point_row, impulse), force * lane_of(work->h));
        loaded = l3_add_scaled(loaded, place, force);
        near = l3_add_scaled(near, place,
                             lane_of(1) / lane_max(separation, lane_of(work->touching_gap / 8)));
    }
    const lane3 sum = l3_select(lane_less(zero, loaded.z), loaded, near);
    const lane3 centre = l3_scale(sum, lane_inverse_or_zero(sum.z));
    if (points == 1) {
        return centre;
    }
    lane_store(COLUMN(patch_of(row), patch_row, centre_x), centre.x);
    lane_store(COLUMN(patch_of(row), patch_row, centre_y), centre.y);
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        float *point = row_point(row, points, i);
        const lane x = lane_load(COLUMN(lane_point(in, i), contact_point, x)) - centre.x;
        const lane y = lane_load(COLUMN(lane_point(in, i), contact_point, y)) - centre.y;
        lane_store(COLUMN(point, point_row, x), x);
        lane_store(COLUMN(point, point_row, y), y);
        lane_store(COLUMN(point, point_row, lever), lane_sqrt(x * x + y * y));
    }
    return centre;
}

// A tall stack of springy contacts buckles under its own weight, which rigid bodies do not: as it
// leans, the load moves outwards and leans it more. So on a face the load keeps its line of action
// until the body has turned by more than the contacts' give could account for.
//
// Only the lean is taken out of the arm: one that lagged in a turn about the normal would send a
// crate creeping off a turntable. `face` is the normal as it is fixed in this side's body.
MATH_INLINE lane3 steady_arm(float *kept, const float *side, lane3 face, lane3 arm)
{
    const lane max_lean_squared = lane_of(0.02F * 0.02F);
    const lane3 before = load3(kept);
    const lane lean_squared = l3_length_squared(l3_sub(face, before));
    const lane3 upright = l3_select(lane_less(lean_squared, max_lean_squared), before, face);
    store3(kept, upright);
    return l3_select(lane_less(lane_of(0), side_inverse_mass(side)),
                     l3_at_arm(arm, l3_cross(face, upright), arm), arm);
}

MATH_INLINE contact_frame prepare_geometry(const solver *work, float *in, float *row, size_t points)
{
    const contact_frame axes = frame_in_world(work->bodies, in);
    lane3 arm_a = axes.arm_a;
    lane3 arm_b = axes.arm_b;
    if (points == 4) {
        const lane3 drift = load3(COLUMN(in, contact, drift));
        const lane3 face_b = l3_sub_scaled(l3_add_scaled(axes.normal, axes.tangent, drift.z),
                                           axes.bitangent, drift.y);
        arm_a = steady_arm(COLUMN(in, contact, upright.a), SIDE_A(row), axes.normal, arm_a);
        arm_b = steady_arm(COLUMN(in, contact, upright.b), SIDE_B(row), face_b, arm_b);
    }
    const lane3 centre = prepare_points(work, in, row, points);
    if (points > 1) {
        const lane3 offset =
            l3_add_scaled(l3_scale(axes.tangent, centre.x), axes.bitangent, centre.y);
        arm_a = l3_add(arm_a, offset);
        arm_b = l3_add(arm_b, offset);
    }
    store3(COLUMN(row, contact_row, normal), axes.normal);
    store3(COLUMN(row, contact_row, tangent), axes.tangent);
    store3(COLUMN(row, contact_row, bitangent), axes.bitangent);
    store3(COLUMN(SIDE_A(row), side_row, arm), arm_a);
    store3(COLUMN(SIDE_B(row), side_row, arm), arm_b);
    return axes;
}

// How the anchors' relative velocity, and the relative spin, answer to a unit impulse.
typedef struct lane_response {
    lane3 linear, angular;
} lane_response;

MATH_INLINE lane_response response_along(const float *row, lane3 direction)
{
    const lane3 arm_a = side_arm(SIDE_A(row));
    const lane3 arm_b = side_arm(SIDE_B(row));
    const lane3 spin_a = lsym_apply(side_inverse_inertia(SIDE_A(row)), l3_cross(arm_a, direction));
    const lane3 spin_b = lsym_apply(side_inverse_inertia(SIDE_B(row)), l3_cross(arm_b, direction));
    const lane3 ease = l3_add(side_inverse_masses(SIDE_A(row)), side_inverse_masses(SIDE_B(row)));
    return (lane_response){
        l3_add(l3_add(l3_cross(spin_a, arm_a), l3_cross(spin_b, arm_b)), l3_mul(direction, ease)),
        l3_add(spin_a, spin_b)};
}

MATH_INLINE void prepare_patch(float *row, const contact_frame *axes, const lane_response pushes[3],
                               size_t points)
{
    const lane_sym inertia =
        lsym_add(side_inverse_inertia(SIDE_A(row)), side_inverse_inertia(SIDE_B(row)));
    const lane3 tilt_1 = lsym_apply(inertia, axes->tangent);
    const lane3 tilt_2 = lsym_apply(inertia, axes->bitangent);
    float *patch = patch_of(row);
    store3(COLUMN(patch, patch_row, rubbing_per_tilt_1),
           (lane3){l3_dot(pushes[1].angular, axes->tangent),
                   l3_dot(pushes[2].angular, axes->tangent), l3_dot(tilt_1, axes->normal)});
    store3(COLUMN(patch, patch_row, rubbing_per_tilt_2),
           (lane3){l3_dot(pushes[1].angular, axes->bitangent),
                   l3_dot(pushes[2].angular, axes->bitangent), l3_dot(tilt_2, axes->normal)});
    lane_store(COLUMN(patch, patch_row, sliding_per_twist[0]),
               l3_dot(pushes[1].angular, axes->normal));
    lane_store(COLUMN(patch, patch_row, sliding_per_twist[1]),
               l3_dot(pushes[2].angular, axes->normal));
    lane_store(COLUMN(patch, patch_row, twisting_mass),
               lane_inverse_or_zero(l3_dot(axes->normal, lsym_apply(inertia, axes->normal))));

    const lane_sym pressing = {l3_dot(pushes[0].linear, axes->normal),
                               l3_dot(tilt_1, axes->tangent),
                               l3_dot(tilt_2, axes->bitangent),
                               l3_dot(pushes[0].angular, axes->tangent),
                               l3_dot(pushes[0].angular, axes->bitangent),
                               l3_dot(tilt_1, axes->bitangent)};
    UNROLLED for (size_t i = 0; i < points; i++)
    {
        float *point = row_point(row, points, i);
        const lane3 jacobian = {lane_of(1), lane_load(COLUMN(point, point_row, y)),
                                -lane_load(COLUMN(point, point_row, x))};
        const lane3 response = lsym_apply(pressing, jacobian);
        store3(COLUMN(point, point_row, response), response);
        lane_store(COLUMN(point, point_row, mass), pressing_mass(row, l3_dot(response, jacobian)));
    }
}

MATH_INLINE void prepare_masses(float *row, const contact_frame *axes, size_t points)
{
    const lane_response pushes[3] = {response_along(row, axes->normal),
                                     response_along(row, axes->tangent),
                                     response_along(row, axes->bitangent)};
    store3(COLUMN(row, contact_row, rubbing_per_push),
           (lane3){l3_dot(pushes[0].linear, axes->tangent),
                   l3_dot(pushes[0].linear, axes->bitangent),
                   l3_dot(pushes[0].angular, axes->normal)});
    // One mass for both tangents, that of the lighter direction. Friction then converges on exactly
    // the opposite of the sliding velocity, which a 2 x 2 mass clamped to a circle does not.
    const lane first = l3_dot(pushes[1].linear, axes->tangent);
    const lane second = l3_dot(pushes[2].linear, axes->bitangent);
    const lane shared = l3_dot(pushes[1].linear, axes->bitangent);
    const lane spread = (first - second) * lane_of(0.5F);
    lane_store(COLUMN(row, contact_row, sliding_mass),
               lane_inverse_or_zero((first + second) * lane_of(0.5F) +
                                    lane_sqrt(spread * spread + shared * shared)));
    if (points > 1) {
        prepare_patch(row, axes, pushes, points);
    } else {
        lane_store(COLUMN(row_point(row, 1, 0), point_row, mass),
                   pressing_mass(row, l3_dot(pushes[0].linear, axes->normal)));
    }
}

MATH_INLINE lane choose_friction(const solver *work, const float *in, float *row, lane3 normal,
                                 size_t points)
{
    const lane at_rest = lane_load(COLUMN(in, contact, surface.static_friction));
    const lane sliding = lane_load(COLUMN(in, contact, surface.dynamic_friction));
    if (!lane_bits(lane_less(lane_of(0), lane_abs(at_rest - sliding)))) {
        return at_rest;
    }
    const lane_motion a =
        gather_body_velocities(work->bodies, indices(COLUMN(in, contact, head.bodies[0])));
    const lane_motion b =
        gather_body_velocities(work->bodies, indices(COLUMN(in, contact, head.bodies[1])));
    lane slip = l3_length(l3_cross(relative_motion(row, &a, &b), normal));
    if (points > 1) {
        slip = slip + lane_abs(l3_dot(l3_sub(b.angular, a.angular), normal)) *
                          lane_load(COLUMN(row_point(row, points, 0), point_row, lever));
    }
    return lane_select(lane_less(lane_of(work->sliding_speed), slip), sliding, at_rest);
}

// A kinematic body's point goes round an arc. With its arm as it is half way through the step, what
// it carries follows the chord; along the tangent, a crate would spiral off a turntable.
MATH_INLINE void aim_along_chord(const solver *work, float *side, const lane_motion *body)
{
    const lane zero = lane_of(0);
    const lane half_step =
        lane_select(lane_less(zero, side_inverse_mass(side)), zero, lane_of(work->dt_s / 2));
    const lane3 turn = l3_scale(body->angular, half_step);
    // A roller that spins fast shows the same surface all the while, and needs no such help.
    const lane_mask is_slow = lane_less(l3_length_squared(turn), lane_of(0.01F));
    const lane3 arm = side_arm(side);
    store3(COLUMN(side, side_row, arm), l3_select(is_slow, l3_at_arm(arm, turn, arm), arm));
}

// The same for two dynamic bodies that lie face to face, by the spin that they share about the
// normal.
MATH_INLINE void follow_shared_spin(const solver *work, float *row, lane3 normal,
                                    const lane_motion *a, const lane_motion *b)
{
    const lane zero = lane_of(0);
    const lane spin_a = l3_dot(a->angular, normal);
    const lane spin_b = l3_dot(b->angular, normal);
    const lane shared =
        lane_max(lane_min(spin_a, spin_b), lane_min(lane_max(spin_a, spin_b), zero));
    const lane both_move = lane_min(side_inverse_mass(SIDE_A(row)), side_inverse_mass(SIDE_B(row)));
    const lane angle =
        lane_select(lane_less(zero, both_move), shared * lane_of(work->dt_s / 2), zero);
    const lane_mask spins = lane_less(lane_of(1e-4F), lane_abs(angle));
    if (!lane_bits(spins)) {
        return;
    }
    const lane3 turn = l3_scale(normal, lane_max(lane_min(angle, lane_of(0.1F)), lane_of(-0.1F)));
    float *sides[2] = {SIDE_A(row), SIDE_B(row)};
    for (size_t i = 0; i < 2; i++) {
        const lane3 arm = side_arm(sides[i]);
        store3(COLUMN(sides[i], side_row, arm), l3_select(spins, l3_at_arm(arm, turn, arm), arm));
    }
}

MATH_INLINE void prepare_contacts(const solver *work, const span *run, size_t points, bool rolls)
{
    for (uint32_t at = 0; at < run->count; at += LANE_COUNT) {
        float *in = lanes_at(run->batches, WORDS_IN(contact), at);
        float *row = lanes_at(run->rows, rolls ? ROLLING_ROW_WORDS : CONTACT_ROW_WORDS(points), at);
        prepare_side(work, indices(COLUMN(in, contact, head.bodies[0])), run->sink, SIDE_A(row));
        prepare_side(work, indices(COLUMN(in, contact, head.bodies[1])), run->sink, SIDE_B(row));
        const contact_frame axes = prepare_geometry(work, in, row, points);
        prepare_masses(row, &axes, points);
        lane_store(COLUMN(row, contact_row, kept_share), lane_of(work->contact.kept_share));
        lane_store(COLUMN(row, contact_row, friction),
                   choose_friction(work, in, row, axes.normal, points));

        lane3 rubbing = l3_scale(load3(COLUMN(in, contact, friction_force)), lane_of(work->h));
        if (points > 1) {
            rubbing.z = rubbing.z - torque_of_sliding(patch_of(row), rubbing);
        }
        lane3 pressing = l3_of(V3_ZERO);
        UNROLLED for (size_t i = 0; i < points; i++)
        {
            const float *point = row_point(row, points, i);
            pressing =
                add_at_point(point, pressing, lane_load(COLUMN(point, point_row, impulse)), points);
        }
        store3(COLUMN(row, contact_row, rubbing_impulse), rubbing);
        const lane_motion a = gather_side(work->velocity, SIDE_A(row));
        const lane_motion b = gather_side(work->velocity, SIDE_B(row));
        if (work->has_kinematic_bodies) {
            aim_along_chord(work, SIDE_A(row), &a);
            aim_along_chord(work, SIDE_B(row), &b);
        }
        if (points == 4) {
            follow_shared_spin(work, row, axes.normal, &a, &b);
        }
        apply_blocks(work, row, &a, &b, pressing, rubbing, points, true);
        if (rolls) {
            prepare_rolling(work, in, row);
        }
    }
}

#endif
