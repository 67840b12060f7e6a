// What gravity, loads, fields, springs and damping do to a body, as one steady pull over an
// interval.
#include "planar/slice.h"

static orr_vec3 in_plane(orr_vec3 linear, double angular)
{
    return (orr_vec3){linear.x, linear.y, angular};
}

static motion_pair as_pair(orr_vec3 motion)
{
    return (motion_pair){{(float)motion.x, (float)motion.y, 0}, {0, 0, (float)motion.z}};
}

static orr_vec3 of_pair(motion_pair pair)
{
    return in_plane(d3_widen(pair.linear), pair.angular.z);
}

// From gravity and the body's load.
static orr_vec3 unforced_pull(const slice *work, uint32_t slot)
{
    const orr_system *system = &work->planar->base;
    const planar_body *body = &work->bodies[slot];
    const uint32_t place = system->bodies.items[slot].load;
    if (!place) {
        return in_plane(gravity_on(system, slot), 0);
    }
    const body_load *load = &system->loads.items[place - 1];
    return in_plane(d3_add_scaled(gravity_on(system, slot), load->force, body->inverse_mass),
                    load->torque.z * body->inverse_inertia);
}

static orr_vec3 scaled(orr_vec3 motion, double linear, double angular)
{
    return d3_mul(motion, (orr_vec3){linear, linear, angular});
}

// A spring's force is taken where its ends will be half way, and held. That is the leapfrog rule.
void pull_on_springs(slice *work)
{
    const force_sample *forces = &work->forces;
    const double start_s = work->springs_end_s;
    const double span_s = forces->h;
    const bool is_last = forces->spring_count == 0 || start_s + 1.5 * span_s > work->end_s;
    work->springs_end_s = is_last ? work->end_s : start_s + span_s;
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        spring_tie *tie = &forces->ties[i];
        const uint32_t slot = work->movers.items[tie->rank - 1];
        const planar_body *body = &work->bodies[slot];
        const body_push *push = &forces->pushes[tie->rank];
        const orr_vec3 pull =
            d3_add(of_pair(push->acceleration),
                   scaled(unforced_pull(work, slot), push->mobility, push->turning_mobility));
        const orr_vec3 velocity = velocity_at(body, start_s);
        const orr_vec3 moved = d3_add(body->moved, travel_at(body, start_s));
        tie->velocity = as_pair(velocity);
        tie->moved = as_pair(d3_add_scaled(moved, velocity, span_s / 2));
        tie->other_kick = as_pair(d3_scale(pull, span_s));
    }
    pull_springs(forces);
}

static spring_tie *tie_of_body(const slice *work, uint32_t body)
{
    return (spring_tie *)tie_of(&work->forces, work->planar->base.bodies.items[body].rank);
}

bool is_on_springs(const slice *work, uint32_t body)
{
    return tie_of_body(work, body) != NULL;
}

void note_blow_on_springs(slice *work, uint32_t body)
{
    spring_tie *tie = tie_of_body(work, body);
    if (tie && tie->is_stiff) {
        tie->was_struck = true;
    }
}

static void add_fields(const slice *work, member *pulled, double span_s)
{
    const orr_system *system = &work->planar->base;
    const spring_tie *tie = tie_of_body(work, pulled->body);
    if (tie) {
        pulled->pull = d3_scale(of_pair(tie->kick), 1 / work->forces.h);
        pulled->mobility = work->forces.pushes[tie->rank].mobility;
        pulled->turning_mobility = work->forces.pushes[tie->rank].turning_mobility;
    } else if (!system->bodies.items[pulled->body].rank && has_spring(system, pulled->body)) {
        // It has slept on its springs until now, so they balance the rest.
        pulled->pull = D3_ZERO;
    } else {
        const exact_push push = push_of_fields(system, &work->forces, pulled->body, span_s);
        pulled->pull = d3_add(in_plane(push.linear, push.angular.z),
                              scaled(pulled->pull, push.mobility, push.turning_mobility));
        pulled->mobility = push.mobility;
        pulled->turning_mobility = push.turning_mobility;
    }
}

void pull_member(const slice *work, member *pulled, double span_s)
{
    const planar_body *body = &work->bodies[pulled->body];
    pulled->pull = unforced_pull(work, pulled->body);
    pulled->mobility = 1;
    pulled->turning_mobility = 1;
    if (work->forces.pushes) {
        add_fields(work, pulled, span_s);
    }
    pulled->weight = travel_of_outline(body, pulled->pull);
    if (body->linear_damping > 0 || body->angular_damping > 0) {
        const double linear = 1 / drag_divisor(body->linear_damping * span_s, 0, 0);
        const double angular = 1 / drag_divisor(body->angular_damping * span_s, 0, 0);
        const orr_vec3 damping =
            scaled(body->velocity, body->linear_damping, body->angular_damping);
        pulled->pull = scaled(d3_sub(pulled->pull, damping), linear, angular);
        pulled->mobility *= linear;
        pulled->turning_mobility *= angular;
    }
}
