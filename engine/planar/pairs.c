// Pairs of shapes, and cables and added hits in the same guise: looking at them, and bonding them.
#include "planar/slice.h"

// Knuth's multiplicative hash.
static uint32_t mixed(uint32_t key, uint32_t with)
{
    return (key ^ key >> 15 ^ with) * 2654435761U + 1;
}

void look_at_pair(const slice *work, const near_pair *pair, const pose2 poses[2], double reach,
                  region_contacts *found)
{
    const bond *link = pair->link;
    if (!link) {
        find_contacts_of(work->planar, pair->couple, poses, reach, found);
        return;
    }
    const bond_lie lie = bond_lie_at(link, poses);
    found->count = 1;
    found->items[0] = (region_contact){d2_add(poses[1].position, lie.arms[1]),
                                       lie.normal,
                                       lie.gap,
                                       {link->kind == BOND_CABLE ? link->radii[0] : INFINITY, 0},
                                       0};
    found->distance = DBL_MAX;
    found->slipping = DBL_MAX;
    found->is_deep = false;
    found->effort = 1;
}

static void add_pair(slice *work, near_pair pair, double reach)
{
    cluster *group = &work->cluster;
    pose2 poses[2];
    region_contacts found;
    poses_of(work, pair.bodies, work->now_s, poses);
    look_at_pair(work, &pair, poses, reach, &found);
    work->work += found.effort;
    if (!list_reserve(work, &group->touches, (size_t)group->touches.count + found.count) ||
        !list_extend(work, &group->pairs)) {
        return;
    }
    pair.first_touch = group->touches.count;
    pair.touch_count = found.count;
    pair.unwatched = unwatched_travel(work, &found, reach);
    pair.is_deep = found.is_deep;
    group->pairs.items[group->pairs.count - 1] = pair;
    for (uint32_t i = 0; i < found.count; i++) {
        group->touches.items[group->touches.count++] = (touch){found.items[i], 0};
    }
}

static near_pair pair_of_couple(shape_couple couple)
{
    const planar_shape *a = couple.shapes[0];
    const planar_shape *b = couple.shapes[1];
    return (near_pair){.couple = couple,
                       .bodies = {a->body, b->body},
                       .key = mixed(mixed(mixed(0, a->body), a->role.index), b->role.index)};
}

void add_couple(slice *work, shape_couple couple, double least_reach)
{
    const near_pair pair = pair_of_couple(couple);
    double levers[2];
    const double travel =
        closing_speed_bound(work, &pair, work->end_s, levers) * (work->end_s - work->now_s);
    add_pair(work, pair, least_reach + min_double(travel, stride_of(couple)));
}

void add_linked_pair(slice *work, const bond *link, uint32_t key)
{
    add_pair(work,
             (near_pair){.link = link, .bodies = {link->bodies[0], link->bodies[1]}, .key = key},
             DBL_MAX);
}

// A line has no end, so what counts is how far from its pivot the other side is.
static double lever_of(const slice *work, const near_pair *pair, int side, double travel)
{
    const planar_body *body = &work->bodies[pair->bodies[side]];
    const planar_body *other = &work->bodies[pair->bodies[!side]];
    const bool is_line =
        side == 0 && (pair->link ? pair->link->form == BOND_FLAT_FIRST
                                 : pair->couple.shapes[0]->group == ENDLESS_SHAPES);
    if (!is_line) {
        return pair->link ? d2_length(pair->link->anchors[side]) : pair->couple.shapes[side]->lever;
    }
    if (body->velocity.z == 0 && body->flight.acceleration.z == 0) {
        return 0;
    }
    return d2_length(
               d2_sub(pose_at(other, work->now_s).position, pose_at(body, work->now_s).position)) +
           other->lever + travel;
}

double closing_speed_bound(const slice *work, const near_pair *pair, double until_s,
                           double levers[2])
{
    orr_vec3 first[2];
    orr_vec3 last[2];
    velocities_of(work, pair->bodies, work->now_s, first);
    velocities_of(work, pair->bodies, until_s, last);
    const double linear = sqrt(max_double(d2_length_squared(d2_flatten(d3_sub(first[1], first[0]))),
                                          d2_length_squared(d2_flatten(d3_sub(last[1], last[0])))));
    double bound = linear;
    for (int side = 0; side < 2; side++) {
        levers[side] = lever_of(work, pair, side, linear * (until_s - work->now_s));
        bound += max_double(fabs(first[side].z), fabs(last[side].z)) * levers[side];
    }
    return bound;
}

// Round sides roll on each other as one of the reduced radius would on a line. A corner does not
// roll, and the curve of a bowl or of a ramp is no part of the wheel.
static double rolling_radius(const slice *work, const near_pair *pair,
                             const region_contact *contact)
{
    double curvature = 0;
    for (int side = 0; side < 2; side++) {
        const double radius = contact->radii[side];
        const region_form form = pair->couple.shapes[side]->region.form;
        if (radius > 0 && (work->bodies[pair->bodies[side]].inverse_mass > 0 ||
                           form == REGION_DISC || form == REGION_OVAL)) {
            curvature += 1 / radius;
        }
    }
    return curvature > 0 ? 1 / curvature : 0;
}

bond bond_of_touch(const slice *work, const near_pair *pair, const region_contact *contact)
{
    pose2 poses[2];
    poses_of(work, pair->bodies, work->now_s, poses);
    bond made = pair->link ? *pair->link : bond_between(work->planar, pair->couple);
    if (pair->link) {
        made.now = bond_lie_at(&made, poses);
    } else {
        bond_fit(&made, contact, poses, work->planar->touching);
        made.now = lie_of_contact(contact, poses);
        made.rolling_radius = made.rolling_friction > 0 ? rolling_radius(work, pair, contact) : 0;
    }
    made.key = mixed(pair->key, contact->feature);
    return made;
}
