// Fitting a bond to a contact, and measuring it at any pose.
#include "planar/bond.h"

// A circle of more than this many touching gaps is better taken as a line: its far centre would
// round the gap away.
static const double greatest_radius_in_gaps = 1e9;

void bond_fit(bond *tie, const region_contact *contact, const pose2 poses[2], double touching)
{
    const double greatest = greatest_radius_in_gaps * touching;
    const double span = contact->radii[0] + contact->radii[1] + contact->gap;
    const bool is_flat[2] = {fabs(contact->radii[0]) > greatest,
                             fabs(contact->radii[1]) > greatest};
    // Centres that all but coincide give no direction.
    if (is_flat[0] || fabs(span) < 4 * touching) {
        tie->form = BOND_FLAT_FIRST;
    } else if (is_flat[1]) {
        tie->form = BOND_FLAT_SECOND;
    } else {
        tie->form = span > 0 ? BOND_OUTSIDE : BOND_INSIDE;
    }
    for (int side = 0; side < 2; side++) {
        tie->radii[side] = is_flat[side] ? 0 : contact->radii[side];
        const double depth = tie->radii[side] + contact->gap / 2;
        tie->anchors[side] = pose2_to_local(
            poses[side], d2_add_scaled(contact->point, contact->normal, side ? depth : -depth));
    }
    tie->axis = d2_unrotate(poses[tie->form == BOND_FLAT_SECOND].turn, contact->normal);
}

static orr_vec2 normal_of(const bond *tie, const pose2 poses[2], orr_vec2 span)
{
    if (tie->form == BOND_ALONG) {
        return tie->axis;
    }
    if (tie->form == BOND_FLAT_FIRST || tie->form == BOND_FLAT_SECOND) {
        return d2_rotate(poses[tie->form == BOND_FLAT_SECOND].turn, tie->axis);
    }
    const double length = tie->form == BOND_INSIDE ? -d2_length(span) : d2_length(span);
    return length != 0 ? (orr_vec2){span.x / length, span.y / length} : (orr_vec2){1, 0};
}

bond_lie bond_lie_at(const bond *tie, const pose2 poses[2])
{
    bond_lie lie = {.arms = {d2_rotate(poses[0].turn, tie->anchors[0]),
                             d2_rotate(poses[1].turn, tie->anchors[1])}};
    const orr_vec2 apart = d2_sub(poses[1].position, poses[0].position);
    const orr_vec2 span = d2_add(apart, d2_sub(lie.arms[1], lie.arms[0]));
    lie.normal = normal_of(tie, poses, span);
    lie.gap = d2_dot(lie.normal, span) - tie->radii[0] - tie->radii[1];
    if (tie->kind != BOND_CONTACT) {
        return lie;
    }
    // Both arms reach one point, which a line cannot say.
    if (tie->form == BOND_FLAT_SECOND) {
        lie.arms[0] = d2_add_scaled(lie.arms[0], lie.normal, tie->radii[0] + lie.gap / 2);
        lie.arms[1] = d2_sub(lie.arms[0], apart);
    } else {
        lie.arms[1] = d2_add_scaled(lie.arms[1], lie.normal, -tie->radii[1] - lie.gap / 2);
        lie.arms[0] = d2_add(lie.arms[1], apart);
    }
    return lie;
}

double bond_rounding(const bond *tie, orr_vec2 position)
{
    double size = fabs(position.x) + fabs(position.y);
    for (int side = 0; side < 2; side++) {
        size += fabs(tie->anchors[side].x) + fabs(tie->anchors[side].y) + fabs(tie->radii[side]);
    }
    return 8 * DBL_EPSILON * size;
}
