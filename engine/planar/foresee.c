// Finding the moment of a pair's next impact.
//
// Time goes forward in steps within which no gap can close: each contact is bounded by a parabola,
// and all that is farther away by the pair's speed. That homes in on a clean impact by itself.
// Where a step lands beyond one, as after a graze or when a resting contact runs off its edge, the
// moment is found by bisection.
#include "numerics/bisection.h"
#include "planar/slice.h"

// An impact is taken this near to the moment of touching.
static const double precision_m = 1e-9;

// A graze that goes no deeper than this may pass unseen.
static const double graze_m = 1e-7;

// In a hurry a contact may sink this far, and no farther than this share of either shape's core.
static const double hurried_depth_m = 0.002;
static const double hurried_depth_share = 0.125;

// Corners that are set to slip by each other are left unwatched for this much more than their gap.
static const double slip_m = 0.002;

// A pair that needs more than this many simple looks is planned afresh, which is counted as work.
enum {
    MOST_LOOKS = 64
};

typedef struct watch {
    slice *work;
    const near_pair *pair;
    const touch *first; ///< The pair's touches as the flights began.
    double until_s;
    double speed, stride;
    double spin, turning_acceleration; ///< Bounds: of the normal, and at the outlines.
    orr_vec2 acceleration;             ///< Of the second centre, from the first.
    double floor;                      ///< For contacts that are new.
    double give;                       ///< How far a slow contact may sink, in a hurry.
    uint32_t loaded;                   ///< How many contacts are followed along their curves.
    /// A contact is held, or may run from one edge onto a hollow one: no parabola bounds those.
    bool may_stray;
} watch;

typedef struct sight {
    double clearance; ///< The least of any contact that closes; below 0 once one has gone too far.
    double safe_s;
    uint32_t contacts;
} sight;

double unwatched_travel(const slice *work, const region_contacts *found, double reach)
{
    return min_double(max_double(reach, found->distance),
                      max_double(found->slipping, 0) + slip_m * work->planar->metre);
}

double give_of(const slice *work, const near_pair *pair)
{
    const double depth = hurried_depth_m * work->planar->metre;
    if (pair->link) {
        return depth;
    }
    const region *a = &pair->couple.shapes[0]->region;
    const region *b = &pair->couple.shapes[1]->region;
    const double core =
        a->form == REGION_HALF_PLANE ? b->core_radius : min_double(a->core_radius, b->core_radius);
    return min_double(depth, hurried_depth_share * core);
}

// A bound on how fast a gap's rate can fall.
static double bend_of(const watch *pair, const region_contact *contact)
{
    const double a = contact->radii[0];
    const double b = contact->radii[1];
    double bend = pair->turning_acceleration - d2_dot(contact->normal, pair->acceleration);
    double drift = pair->spin * (pair->until_s - pair->work->now_s);
    if (pair->spin > 0) {
        const double roundest = max_double(isfinite(a) ? fabs(a) : 0, isfinite(b) ? fabs(b) : 0);
        bend += pair->spin * (2 * pair->speed + pair->spin * roundest);
    }
    if (a < 0 || b < 0) {
        const double span = max_double(fabs(a + b + contact->gap), pair->work->planar->touching);
        bend += pair->speed * pair->speed / span;
        drift += pair->speed * (pair->until_s - pair->work->now_s) / span;
    }
    return drift > 0 ? bend + min_double(drift, 2) * d2_length(pair->acceleration) : bend;
}

static double time_to_close(const watch *pair, const region_contact *contact, double room,
                            double rate)
{
    const double graze = graze_m * pair->work->planar->metre;
    const double bend = bend_of(pair, contact);
    const double squared = rate * rate + 2 * bend * room;
    if (squared < 0 || (rate >= 0 && bend <= 0)) {
        return DBL_MAX;
    }
    const double least_s = max_double(room, graze) / pair->speed;
    if (rate < 0) {
        return max_double(2 * room / (sqrt(squared) - rate), least_s);
    }
    return max_double(max_double((rate + sqrt(squared)) / bend, sqrt(graze / bend)), least_s);
}

static const touch *first_touch_of(const watch *pair, uint32_t feature)
{
    for (uint32_t i = 0; i < pair->pair->touch_count; i++) {
        if (pair->first[i].contact.feature == feature) {
            return &pair->first[i];
        }
    }
    return NULL;
}

static const bond *held_bond(const watch *pair, const touch *first)
{
    const bond *tie =
        first && first->bond ? &pair->work->cluster.bonds.items[first->bond - 1] : NULL;
    return tie && tie->is_held ? tie : NULL;
}

// Returns whether it is one of the loaded contacts, and still where its bond has it.
static bool see_contact(const watch *pair, const region_contact *contact, double rate, sight *seen)
{
    const slice *work = pair->work;
    const touch *first = first_touch_of(pair, contact->feature);
    const bond *tie = held_bond(pair, first);
    double room = contact->gap - (first ? min_double(first->contact.gap, 0) : pair->floor);
    if (tie && pair->give == 0) {
        room += work->planar->touching;
        seen->clearance = room < 0 ? min_double(seen->clearance, room) : seen->clearance;
        return bond_bears_load(tie);
    }
    if (pair->give > 0 &&
        (tie || work->cluster.pace == PACE_DULL || -rate <= hurried_speed(work))) {
        room += pair->give;
    }
    if (rate < 0 || room < -precision_m * work->planar->metre) {
        seen->clearance = min_double(seen->clearance, room);
    }
    seen->safe_s =
        min_double(seen->safe_s, time_to_close(pair, contact, max_double(room, 0), rate));
    return false;
}

static sight look(const watch *pair, double time_s)
{
    slice *work = pair->work;
    pose2 poses[2];
    orr_vec3 velocities[2];
    region_contacts found;
    const double reach = 2 * work->planar->touching +
                         min_double(pair->speed * (pair->until_s - time_s), pair->stride);
    poses_of(work, pair->pair->bodies, time_s, poses);
    velocities_of(work, pair->pair->bodies, time_s, velocities);
    look_at_pair(work, pair->pair, poses, reach, &found);
    work->work += found.effort;
    sight seen = {DBL_MAX, unwatched_travel(work, &found, reach) / pair->speed, found.count};
    uint32_t loaded = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        const region_contact *contact = &found.items[i];
        loaded += see_contact(pair, contact, opening_speed(contact, poses, velocities), &seen);
    }
    if (loaded < pair->loaded || (found.is_deep && !pair->pair->is_deep)) {
        seen.clearance = -pair->stride;
    }
    return seen;
}

// The cluster has looked already.
static sight first_sight(const watch *pair)
{
    const slice *work = pair->work;
    pose2 poses[2];
    orr_vec3 velocities[2];
    poses_of(work, pair->pair->bodies, work->now_s, poses);
    velocities_of(work, pair->pair->bodies, work->now_s, velocities);
    sight seen = {DBL_MAX, pair->pair->unwatched / pair->speed, pair->pair->touch_count};
    for (uint32_t i = 0; i < pair->pair->touch_count; i++) {
        const region_contact *contact = &pair->first[i].contact;
        see_contact(pair, contact, opening_speed(contact, poses, velocities), &seen);
    }
    return seen;
}

static double clearance_at(void *context, double time_s)
{
    const watch *pair = context;
    return look(pair, time_s).clearance + precision_m * pair->work->planar->metre;
}

// Returns DBL_MAX if the pair is clear for as long as both flights last.
static double moment_of_impact(watch *pair)
{
    const slice *work = pair->work;
    const double precision = precision_m * work->planar->metre;
    const bool may_stray =
        pair->may_stray && pair->speed * (pair->until_s - work->now_s) > work->planar->touching;
    double time_s = work->now_s;
    sight seen = first_sight(pair);
    for (const double most = work->work + MOST_LOOKS; work->work < most;) {
        const bool must_see_end = may_stray && seen.contacts > 0 && time_s < pair->until_s;
        if (time_s + seen.safe_s >= pair->until_s && !must_see_end) {
            return DBL_MAX;
        }
        const double next_s = min_double(time_s + seen.safe_s, pair->until_s);
        seen = look(pair, next_s);
        if (seen.clearance < -precision) {
            const double width_s = graze_m * work->planar->metre / pair->speed;
            return bisect(clearance_at, pair, (orr_bracket){time_s, next_s}, width_s,
                          2 * precision + pair->give / 4)
                .after;
        }
        if (seen.clearance <= precision) {
            return next_s;
        }
        time_s = next_s;
    }
    return time_s;
}

static void bound_motion(watch *pair)
{
    const slice *work = pair->work;
    double levers[2];
    pair->speed = closing_speed_bound(work, pair->pair, pair->until_s, levers);
    for (int side = 0; side < 2; side++) {
        const planar_body *body = &work->bodies[pair->pair->bodies[side]];
        const orr_vec3 acceleration = body->flight.acceleration;
        pair->acceleration =
            d2_add_scaled(pair->acceleration, d2_flatten(acceleration), side ? 1 : -1);
        pair->turning_acceleration += fabs(acceleration.z) * levers[side];
        if (levers[side] > 0) {
            pair->spin += max_double(fabs(velocity_at(body, work->now_s).z),
                                     fabs(velocity_at(body, pair->until_s).z));
        }
    }
}

static double shared_flight_end(const slice *work, const uint32_t bodies[2])
{
    return min_double(work->bodies[bodies[0]].flight.until_s,
                      work->bodies[bodies[1]].flight.until_s);
}

static void foresee_pair(slice *work, const near_pair *near)
{
    const cluster *group = &work->cluster;
    const planar_system *planar = work->planar;
    watch pair = {.work = work,
                  .pair = near,
                  .first = near->touch_count ? &group->touches.items[near->first_touch] : NULL,
                  .until_s = shared_flight_end(work, near->bodies),
                  .stride = near->link ? DBL_MAX : stride_of(near->couple)};
    const orr_motion motion = planar->base.bodies.items[near->bodies[0]].motion;
    // Bodies that are deep in each other are left to part, but none may work its way through a
    // wall.
    if (pair.until_s <= work->now_s || (near->is_deep && motion != ORR_MOTION_STATIC)) {
        return;
    }
    bound_motion(&pair);
    if (group->pace != PACE_EXACT || near->is_deep) {
        pair.give = give_of(work, near);
    }
    bool is_held = false;
    for (uint32_t i = 0; i < near->touch_count; i++) {
        const bond *tie = held_bond(&pair, &pair.first[i]);
        pair.floor = min_double(pair.floor, pair.first[i].contact.gap);
        pair.loaded += tie && pair.give == 0 && !near->link && bond_bears_load(tie);
        is_held |= tie != NULL;
    }
    pair.may_stray = (is_held && pair.give == 0) ||
                     (!near->link && (near->couple.shapes[0]->region.form == REGION_GENERAL ||
                                      near->couple.shapes[1]->region.form == REGION_GENERAL));
    // A kinematic body that crushes another goes on, whatever is planned.
    const bool is_crushed = is_held && group->is_inexact && motion == ORR_MOTION_KINEMATIC;
    const double travel = pair.speed * (pair.until_s - work->now_s);
    const double time_s =
        travel > precision_m * planar->metre && !is_crushed ? moment_of_impact(&pair) : DBL_MAX;
    if (time_s < pair.until_s) {
        expect_event(work, time_s, near->bodies[0], near->bodies[1]);
    }
}

static const near_pair *known_pair(const slice *work, const member *owner, shape_couple couple)
{
    for (uint32_t i = owner->first_pair; i < owner->pair_end; i++) {
        const near_pair *pair = &work->cluster.pairs.items[i];
        if (pair->couple.shapes[0] == couple.shapes[0] &&
            pair->couple.shapes[1] == couple.shapes[1]) {
            return pair;
        }
    }
    return NULL;
}

// For a pair that the cluster has not looked at. A kinematic body wakes a sleeper that it touches.
static void foresee_couple(slice *work, shape_couple couple)
{
    cluster *group = &work->cluster;
    const uint32_t pairs = group->pairs.count;
    const uint32_t touches = group->touches.count;
    const uint32_t bodies[2] = {couple.shapes[0]->body, couple.shapes[1]->body};
    if (shared_flight_end(work, bodies) <= work->now_s) {
        return;
    }
    add_couple(work, couple, work->planar->touching);
    bool wakes = false;
    for (uint32_t i = touches; i < group->touches.count && group->members.count == 0; i++) {
        wakes |= group->touches.items[i].contact.gap <= work->planar->touching;
    }
    if (wakes) {
        expect_event(work, work->now_s, bodies[0], bodies[1]);
    } else if (group->pairs.count > pairs) {
        foresee_pair(work, &group->pairs.items[pairs]);
    }
    group->pairs.count = pairs;
    group->touches.count = touches;
}

void foresee_impacts(slice *work, uint32_t body)
{
    const planar_shape *shapes = work->planar->shapes.items;
    const member *owner = member_of(work, body);
    for (uint32_t i = owner ? owner->first_pair : 0; owner && i < owner->pair_end; i++) {
        const near_pair *pair = &work->cluster.pairs.items[i];
        if (pair->link ||
            aabb_overlap(&pair->couple.shapes[0]->box, &pair->couple.shapes[1]->box)) {
            foresee_pair(work, pair);
        }
    }
    for (uint32_t slot = work->bodies[body].first_shape; slot; slot = shapes[slot].next_in_body) {
        find_candidates(work, &shapes[slot], shapes[slot].box);
        for (uint32_t i = 0; i < work->candidates.count; i++) {
            const planar_shape *other = &shapes[work->candidates.items[i].value];
            const shape_couple couple = couple_of(&shapes[slot], other);
            // Awake bodies look out for kinematic ones themselves.
            if (owner ? !known_pair(work, owner, couple)
                      : !work->planar->base.bodies.items[other->body].awake) {
                foresee_couple(work, couple);
            }
        }
    }
}
