// Handing a cluster's impacts, all at one moment, to the shared resolver.
#include "core/impacts.h"
#include "planar/slice.h"

// The resolver needs some give in every direction, so a fixed pin has this share of its body's.
static const double pin_give = 1e-12;

// A blow that is weaker than a contact's load over this time is lost in it.
static const double load_time_s = 1.0 / 60;

// In a hurry, the resolver may spend this on each bond before the solver takes over.
enum {
    HURRIED_IMPULSES_PER_BOND = 2
};

static bool would_bounce(const slice *work, const bond *tie)
{
    return tie->restitution > 0 && -speed_now(work, tie, ROW_NORMAL) > resting_speed(work, tie);
}

// The side of a pin that turns about a point which cannot move, or -1.
static int hinged_side(const slice *work, const bond *tie)
{
    for (int side = 0; side < 2 && tie->kind == BOND_PIN; side++) {
        const planar_body *base = &work->bodies[tie->bodies[!side]];
        if (!is_movable(base) && d3_is_zero(velocity_at(base, work->now_s))) {
            return side;
        }
    }
    return -1;
}

// A body on a fixed pin is given to the resolver as turning about the pin. A blow then meets the
// whole of it, and loses nothing to a joint that must stop it afterwards.
static void hinge_bodies(slice *work, impacts *resolver, orr_vec2 *pivots)
{
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        const bond *tie = &work->cluster.bonds.items[i];
        const int side = hinged_side(work, tie);
        if (side < 0) {
            continue;
        }
        const planar_body *body = &work->bodies[tie->bodies[side]];
        impact_body *hinged = &resolver->bodies[body->flight.member];
        const orr_vec2 arm = pivots[body->flight.member] = tie->now.arms[side];
        const double own = 1 / body->inverse_inertia;
        hinged->inverse_mass = pin_give * body->inverse_mass;
        hinged->inverse_inertia.zz = 1 / (own + d2_length_squared(arm) / body->inverse_mass);
        hinged->velocity = D3_ZERO;
        hinged->angular_velocity.z =
            hinged->inverse_inertia.zz *
            (own * body->velocity.z -
             d2_cross(arm, d2_flatten(body->velocity)) / body->inverse_mass);
    }
}

static uint32_t add_body(const slice *work, impacts *resolver, uint32_t slot)
{
    const planar_body *body = &work->bodies[slot];
    const orr_vec3 velocity = velocity_at(body, work->now_s);
    const bool moves = is_movable(body);
    return impacts_add_body(resolver,
                            &(impact_body){.owner = slot,
                                           .inverse_mass = moves ? body->inverse_mass : 0,
                                           .inverse_inertia.zz = moves ? body->inverse_inertia : 0,
                                           .velocity = {velocity.x, velocity.y, 0},
                                           .angular_velocity = {0, 0, velocity.z},
                                           .explored = true});
}

// Members come first, in order; then kinematic bodies, as they are met.
static uint32_t place_of(const slice *work, impacts *resolver, uint32_t slot)
{
    const planar_body *body = &work->bodies[slot];
    if (body->flight.member || d3_is_zero(velocity_at(body, work->now_s))) {
        return body->flight.member;
    }
    for (uint32_t i = work->cluster.members.count + 1; i < resolver->body_count; i++) {
        if (resolver->bodies[i].owner == slot) {
            return i;
        }
    }
    return add_body(work, resolver, slot);
}

static void add_contact(const slice *work, impacts *resolver, const orr_vec2 *pivots,
                        uint32_t index)
{
    const bond *tie = &work->cluster.bonds.items[index];
    const uint32_t members[2] = {work->bodies[tie->bodies[0]].flight.member,
                                 work->bodies[tie->bodies[1]].flight.member};
    const int first = members[0] > members[1];
    const bool is_lossy = tie->restitution < 1;
    impact_contact contact = {
        .key = index,
        .normal = d2_lift(d2_scale(tie->now.normal, first ? -1 : 1)),
        .restitution = tie->restitution,
        .static_friction = tie->static_friction,
        .dynamic_friction = tie->dynamic_friction,
        .resting_speed = resting_speed(work, tie),
        .loaded_speed = tie->was_loaded && is_lossy ? work->cluster.weight * load_time_s : 0,
        .kind = tie->kind == BOND_PIN ? IMPACT_PIN
                                      : (tie->kind == BOND_ROD ? IMPACT_ROD : IMPACT_CONTACT)};
    for (int side = 0; side < 2; side++) {
        contact.bodies[side ^ first] = place_of(work, resolver, tie->bodies[side]);
        contact.arms[side ^ first] = d2_lift(d2_sub(tie->now.arms[side], pivots[members[side]]));
    }
    impacts_add_contact(resolver, &contact);
}

static void take_velocities(slice *work, const impacts *resolver, const orr_vec2 *pivots)
{
    for (uint32_t i = 1; i <= work->cluster.members.count; i++) {
        const impact_body *struck = &resolver->bodies[i];
        if (struck->struck) {
            const double spin = struck->angular_velocity.z;
            const orr_vec2 linear =
                d2_add_scaled(d2_flatten(struck->velocity), d2_left(pivots[i]), -spin);
            work->bodies[struck->owner].velocity = (orr_vec3){linear.x, linear.y, spin};
            note_blow_on_springs(work, struck->owner);
        }
    }
    work->planar->base.impact_impulses += resolver->impulses;
    work->planar->base.impact_truncations += resolver->truncations;
    work->work += resolver->impulses + resolver->contact_count / 2.0;
}

void bounce_cluster(slice *work)
{
    const cluster *group = &work->cluster;
    uint32_t seeds = 0;
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        seeds += would_bounce(work, &group->bonds.items[i]);
    }
    if (seeds == 0) {
        return;
    }
    impact_settings settings =
        impact_settings_for(&work->planar->base, 0, seeds, group->bonds.count);
    settings.max_bodies = group->members.count + group->bonds.count;
    settings.max_contacts = group->bonds.count;
    if (group->pace != PACE_EXACT) {
        settings.max_impulses = HURRIED_IMPULSES_PER_BOND * group->bonds.count;
    }
    impacts resolver;
    orr_vec2 *pivots = scratch_take_zeroed(work->arena, orr_vec2, group->members.count + 1);
    if (!impacts_start(&resolver, &settings, work->arena)) {
        return;
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        add_body(work, &resolver, group->members.items[i].body);
    }
    hinge_bodies(work, &resolver, pivots);
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        const bond *tie = &group->bonds.items[i];
        // The resolver takes a pin whole, from its first half.
        if (tie->kind != BOND_PIN || tie->axis.y == 0) {
            add_contact(work, &resolver, pivots, i);
        }
    }
    impacts_resolve(&resolver);
    for (uint32_t i = 0; work->planar->base.reporter_count && i < resolver.contact_count; i++) {
        note_bond(work, &group->bonds.items[resolver.contacts[i].key],
                  resolver.contacts[i].impulse);
    }
    take_velocities(work, &resolver, pivots);
}
