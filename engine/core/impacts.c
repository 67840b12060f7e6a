// The sequential truncating resolver: scheduling contacts, and applying their impulses in turn.
#include "core/impact_joint.h"
#include "core/impact_motion.h"
#include "core/impact_queue.h"

// Impulses without bounce only ever approach rest. After this many, the resting solver does better.
enum {
    MAX_TRUNCATED_IMPULSES = 4
};

// A blow passes through a contact that is under load, as down a stack of elastic balls. Once it has
// faded to this share and is weaker than the load too, the contact counts as resting again.
static const double echo_share = 0.25;

// Of a response's trace: some fifty times its rounding.
static const double least_response_share = 1e-14;

bool impacts_start(impacts *resolver, const impact_settings *settings, scratch *arena)
{
    *resolver = (impacts){.settings = *settings, .body_count = 1};
    resolver->bodies = scratch_take(arena, impact_body, settings->max_bodies + 1);
    resolver->contacts = scratch_take(arena, impact_contact, settings->max_contacts);
    resolver->queue = scratch_take(arena, uint32_t, settings->max_contacts + 1);
    if (arena->exhausted) {
        return false;
    }
    resolver->bodies[0] = (impact_body){0};
    return true;
}

double impact_gap_shift(const impacts *resolver, const impact_contact *contact)
{
    const impact_body *a = &resolver->bodies[contact->bodies[0]];
    const impact_body *b = &resolver->bodies[contact->bodies[1]];
    return d3_dot(contact->normal, d3_sub(d3_at_arm(b->shift, b->turn_shift, contact->arms[1]),
                                          d3_at_arm(a->shift, a->turn_shift, contact->arms[0])));
}

static double fastest_approach_at(const impacts *resolver, const impact_contact *contact)
{
    return max_double(resolver->bodies[contact->bodies[0]].fastest_approach,
                      resolver->bodies[contact->bodies[1]].fastest_approach);
}

static double two_way_approach(const impacts *resolver, const impact_contact *contact)
{
    if (contact->kind == IMPACT_JOINT) {
        return joint_approach(resolver, contact);
    }
    const orr_vec3 velocity = relative_velocity(resolver, contact);
    return contact->kind == IMPACT_PIN ? d3_length(velocity)
                                       : fabs(d3_dot(velocity, contact->normal));
}

// Sets when the contact closes and how fast. Returns whether that is in this step, and matters.
static bool foresee(const impacts *resolver, impact_contact *contact)
{
    const bool disturbed =
        resolver->bodies[contact->bodies[0]].struck || resolver->bodies[contact->bodies[1]].struck;
    contact->time_s = resolver->now_s;
    contact->deferred = false;
    if ((!disturbed && contact->restitution == 0) ||
        contact->impulse_count > resolver->settings.rules.limit + MAX_TRUNCATED_IMPULSES) {
        return false;
    }
    if (contact->kind != IMPACT_CONTACT) {
        contact->approach = two_way_approach(resolver, contact);
        return contact->approach > contact->resting_speed + fastest_approach_at(resolver, contact) /
                                                                resolver->settings.rules.fraction;
    }
    const opening now = opening_now(resolver, contact);
    contact->approach = -now.rate;
    const double echo = disturbed ? echo_share * fastest_approach_at(resolver, contact) : DBL_MAX;
    if (contact->approach <=
        max_double(contact->resting_speed, min_double(contact->loaded_speed, echo))) {
        return false;
    }
    const double gap = gap_now(resolver, contact, now);
    if (gap <= resolver->settings.touching_gap) {
        return true;
    }
    const double closing_squared = now.rate * now.rate - 2 * now.acceleration * gap;
    if (closing_squared <= 0) {
        return false;
    }
    contact->approach = sqrt(closing_squared);
    contact->time_s += 2 * gap / (contact->approach - now.rate);
    contact->deferred = contact->time_s > resolver->settings.dt_s;
    return !contact->deferred;
}

static void schedule(impacts *resolver, impact_contact *contact)
{
    const uint32_t index = (uint32_t)(contact - resolver->contacts);
    if (foresee(resolver, contact)) {
        impact_queue_update(resolver, index);
    } else if (contact->queue_place) {
        impact_queue_remove(resolver, index);
    }
}

uint32_t impacts_add_body(impacts *resolver, const impact_body *body)
{
    resolver->bodies[resolver->body_count] = *body;
    return resolver->body_count++;
}

void impacts_add_contact(impacts *resolver, const impact_contact *contact)
{
    const uint32_t index = resolver->contact_count++;
    impact_contact *added = &resolver->contacts[index];
    *added = *contact;
    for (uint32_t side = 0; side < 2; side++) {
        impact_body *body = &resolver->bodies[contact->bodies[side]];
        added->next_link[side] = body->first_link;
        body->first_link = 2 * index + side + 1;
    }
    schedule(resolver, added);
}

void impacts_explore(impacts *resolver, uint32_t body)
{
    if (resolver->bodies[body].inverse_mass > 0 && !resolver->bodies[body].explored) {
        resolver->settings.explore(resolver->settings.context, resolver, body);
        resolver->bodies[body].explored = true;
    }
}

// What the body gives in every direction. A trace of it along locked axes, and across a string,
// keeps a response invertible.
static double least_give(const impact_body *body)
{
    if (body->locks & LINEAR_LOCKS) {
        return 1e-9 * body->inverse_mass;
    }
    return d3_is_zero(body->tether) ? body->inverse_mass : 1e-6 * body->inverse_mass;
}

static dsym3 response_at(const impact_body *body, orr_vec3 arm)
{
    const orr_vec3 t = body->tether;
    const dsym3 least = dsym_point_response(least_give(body), body->inverse_inertia, arm);
    if (body->locks & LINEAR_LOCKS) {
        const orr_vec3 along = linear_response(body, (orr_vec3){1, 1, 1});
        return dsym_add(least, (dsym3){.xx = along.x, .yy = along.y, .zz = along.z});
    }
    if (d3_is_zero(t)) {
        return least;
    }
    const dsym3 along = {t.x * t.x, t.y * t.y, t.z * t.z, t.x * t.y, t.x * t.z, t.y * t.z};
    return dsym_add(least, dsym_scale(along, body->inverse_mass));
}

// With little inertia or on a long arm, a body turns so easily that rounding swallows its give.
static dsym3 response_between(const impact_body *a, const impact_body *b, const orr_vec3 arms[2])
{
    const dsym3 sum = dsym_add(response_at(a, arms[0]), response_at(b, arms[1]));
    const double least = least_response_share * (sum.xx + sum.yy + sum.zz);
    return least_give(a) + least_give(b) < least
               ? dsym_add(sum, (dsym3){.xx = least, .yy = least, .zz = least})
               : sum;
}

static orr_vec3 impulse_at(const impacts *resolver, const impact_contact *point, bool bounces)
{
    const impact_body *a = &resolver->bodies[point->bodies[0]];
    const impact_body *b = &resolver->bodies[point->bodies[1]];
    const collision hit = {response_between(a, b, point->arms),
                           d3_add_scaled(relative_velocity(resolver, point),
                                         relative_acceleration(resolver, point), resolver->now_s),
                           point->normal,
                           bounces ? point->restitution : 0,
                           point->static_friction,
                           point->dynamic_friction};
    const orr_impact_def *rules = &resolver->settings.rules;
    if (point->kind == IMPACT_PIN) {
        return d3_neg(dsym_apply(dsym_inverse(hit.response), hit.velocity));
    }
    if (point->kind == IMPACT_ROD) {
        return collision_impulse(&hit, ORR_IMPACT_NEWTON, 0);
    }
    if (d3_dot(hit.velocity, hit.normal) >= 0) {
        return D3_ZERO;
    }
    return collision_impulse(&hit, rules->law,
                             bounces ? rules->tangential_restitution
                                     : min_double(rules->tangential_restitution, 0));
}

static void strike(impact_body *body, orr_vec3 impulse, orr_vec3 moment, double time_s,
                   double fastest)
{
    if (body->inverse_mass == 0) {
        return;
    }
    const orr_vec3 linear = linear_response(body, impulse);
    const orr_vec3 angular = dsym_apply(body->inverse_inertia, moment);
    body->velocity = d3_add(body->velocity, linear);
    body->angular_velocity = d3_add(body->angular_velocity, angular);
    body->shift = d3_sub_scaled(body->shift, linear, time_s);
    body->turn_shift = d3_sub_scaled(body->turn_shift, angular, time_s);
    body->struck = true;
    body->last_impact_s = time_s;
    body->fastest_approach = fastest;
}

static void resolve_one(impacts *resolver, impact_contact *contact)
{
    double fastest = fastest_approach_at(resolver, contact);
    if (contact->impulse_count++ == 0) {
        fastest = max_double(fastest, contact->approach);
    }
    const bool truncated = contact->impulse_count > resolver->settings.rules.limit ||
                           contact->approach < fastest / resolver->settings.rules.fraction;
    resolver->impulses++;
    resolver->truncations += truncated && contact->restitution > 0;

    const impact_contact point =
        contact->kind != IMPACT_CONTACT ? *contact : centre_of_pressure(resolver, contact);
    orr_vec3 impulse;
    orr_vec3 couple = D3_ZERO;
    if (contact->kind == IMPACT_JOINT) {
        joint_impulse(resolver, contact, &impulse, &couple);
    } else {
        impulse = impulse_at(resolver, &point, !truncated);
    }
    contact->impulse += d3_dot(impulse, contact->normal);
    impact_body *bodies = resolver->bodies;
    strike(&bodies[point.bodies[0]], d3_neg(impulse),
           d3_neg(d3_at_arm(couple, point.arms[0], impulse)), resolver->now_s, fastest);
    strike(&bodies[point.bodies[1]], impulse, d3_at_arm(couple, point.arms[1], impulse),
           resolver->now_s, fastest);
}

void impacts_resolve(impacts *resolver)
{
    while (resolver->queue_count > 0 && resolver->impulses < resolver->settings.max_impulses) {
        impact_contact *contact = &resolver->contacts[resolver->queue[1]];
        resolver->now_s = contact->time_s;
        impacts_explore(resolver, contact->bodies[0]);
        impacts_explore(resolver, contact->bodies[1]);
        resolve_one(resolver, contact);
        for (int side = 0; side < 2; side++) {
            const impact_body *body = &resolver->bodies[contact->bodies[side]];
            for (uint32_t link = body->inverse_mass > 0 ? body->first_link : 0; link;
                 link = next_link(resolver, link)) {
                schedule(resolver, linked_contact(resolver, link));
            }
        }
    }
}
