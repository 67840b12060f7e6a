// Adding up the fields on each body, as the steady push that does the same over a slice.
#include "base/keyed.h"
#include "core/forces/parts.h"
#include "core/locks.h"
#include "core/sleep.h"

// Buoyancy whose (angular frequency x slice)^2 is above this is damped, or it would gain energy.
static const double stiffest_free_bobbing = 0.5;

// A body is in balance if the net force that it would feel at rest is within all of these: a share
// of what the fields give, what its springs would give over a short way, and, since a custom
// force may be a drag, a small acceleration if it has one.
static const double balance_share = 0.004;
static const double balance_distance_m = 0.0001;
static const double balance_acceleration_m_s2 = 0.001;

typedef struct field_lists {
    uint32_t *everywhere; ///< The fields that are aimed at no one body.
    uint32_t everywhere_count;
    keyed_list aimed; ///< Those on awake bodies, by body and then by slot.
    uint32_t spring_count;
} field_lists;

static bool list_fields(const orr_system *system, scratch *arena, field_lists *lists)
{
    *lists = (field_lists){.everywhere = scratch_take(arena, uint32_t, system->force_slots.used)};
    for (uint32_t slot = 1; slot < system->force_slots.entries.count && !arena->exhausted; slot++) {
        const force_record *force = &system->forces.items[slot];
        if (!slots_in_use(&system->force_slots, slot) || force->def.kind == ORR_FORCE_CUSTOM) {
            continue;
        }
        if (is_spring(force->def.kind)) {
            lists->spring_count++;
        } else if (force->bodies[0] == WORLD_BODY) {
            lists->everywhere[lists->everywhere_count++] = slot;
        } else if (system->bodies.items[force->bodies[0]].awake) {
            keyed_push(&lists->aimed, arena, (uint64_t)force->bodies[0] << 32 | slot, slot);
        }
    }
    keyed_sort(lists->aimed.items, lists->aimed.count);
    return !arena->exhausted;
}

typedef struct pushed_body {
    uint32_t slot;
    double inverse_mass;
    double dt_s, drag_held_s;
    const spring_tie *tie; ///< May be null.
    orr_body_state state;
    field_sum sum;
} pushed_body;

static void add_drag(const orr_force_def *air, pushed_body *body)
{
    field_sum *sum = &body->sum;
    const orr_vec3 flow = d3_sub(air->velocity, body->state.velocity);
    const double linear = air->linear * body->inverse_mass;
    const double quadratic = air->quadratic * body->inverse_mass;
    const double quadratic_times_speed = quadratic * d3_length(flow);
    sum->drag = d3_add_scaled(sum->drag, flow, linear + quadratic_times_speed);
    sum->linear += linear;
    sum->quadratic += quadratic;
    sum->quadratic_times_speed += quadratic_times_speed;
    if (air->kind == ORR_FORCE_WIND) {
        sum->carried = d3_add_scaled(sum->carried, air->velocity,
                                     linear + quadratic * d3_length(air->velocity));
    }
}

// Taken as the slice begins, a region's push would start late and end late, and so feed a body that
// swings in and out of it.
static orr_vec3 centre_midway(const orr_system *system, const pushed_body *body)
{
    return d3_add_scaled(centre_of_mass(system, body->slot), body->state.velocity, body->dt_s / 2);
}

static void add_field(const orr_system *system, uint32_t force, pushed_body *body)
{
    const orr_force_def *def = &system->forces.items[force].def;
    if (def->kind == ORR_FORCE_BUOYANCY) {
        add_buoyancy(system, def, body->slot, body->dt_s, &body->sum);
    } else if (def->region.kind != ORR_REGION_EVERYWHERE &&
               !region_holds(&def->region, centre_midway(system, body))) {
        return;
    } else if (def->kind == ORR_FORCE_GRAVITY) {
        body->sum.steady = d3_add(body->sum.steady, def->acceleration);
    } else {
        add_drag(def, body);
    }
}

// For v' = a - b v - c v^2, the change in v over a time t is exactly v'(0) t divided by
// z coth z + (b / 2 + c v) t, where z^2 = (b^2 / 4 + a c) t^2. So drag never overshoots, and the
// terminal speed is right at any tick rate. This takes b t, c v t and a c t^2.
double drag_divisor(double linear, double quadratic_times_speed, double driven)
{
    const double z2 = linear * linear / 4 + driven;
    const double sinh_over_z = 1 + z2 * (1.0 / 6 + z2 * (1.0 / 120 + z2 * (1.0 / 5040)));
    return sqrt(z2 + 1 / (sinh_over_z * sinh_over_z)) + linear / 2 + quadratic_times_speed;
}

// How much stiffer than a slice can follow. Taken as both extra mass and damping, it makes a light,
// flat float settle in a step or two, at the right depth.
// On stiff springs a body may shake faster than any slice, so there all of it counts.
static double excess_stiffness(const pushed_body *body, double stiffness)
{
    const double followed = body->tie && body->tie->is_stiff ? 0 : stiffest_free_bobbing;
    return max_double(stiffness * body->dt_s * body->dt_s - followed, 0);
}

// Returns the damping that it adds along the vertical, per second.
static double push_along(const pushed_body *body, orr_vec3 steady, orr_vec3 up, exact_push *push)
{
    const field_sum *sum = &body->sum;
    const double t = body->drag_held_s;
    const double excess = excess_stiffness(body, sum->heave_stiffness);
    const double driven = sum->quadratic > 0 ? d3_length(steady) * sum->quadratic * t * t : 0;
    const double mobility =
        1 / (drag_divisor(sum->linear * t, sum->quadratic_times_speed * t, driven) + excess);
    const double rate = excess > 0 ? excess / body->dt_s : 0;
    const orr_vec3 acceleration =
        d3_sub_scaled(d3_add(sum->steady, sum->drag), up, d3_dot(body->state.velocity, up) * rate);
    push->linear = d3_scale(acceleration, mobility);
    push->mobility = mobility;
    return rate;
}

// Returns the damping of the body's spin, per second.
static double push_around(const pushed_body *body, exact_push *push)
{
    const field_sum *sum = &body->sum;
    const double excess = excess_stiffness(body, sum->tilt_stiffness);
    const double mobility =
        1 / (drag_divisor(sum->angular_drag * body->drag_held_s, 0, 0) + excess);
    const double rate = sum->angular_drag + excess / body->dt_s;
    const orr_vec3 acceleration = d3_sub_scaled(sum->angular, body->state.angular_velocity, rate);
    push->angular = d3_scale(acceleration, mobility);
    push->turning_mobility = mobility;
    return rate;
}

static bool is_in_balance(const orr_system *system, const pushed_body *body, orr_vec3 steady)
{
    const spring_tie *tie = body->tie;
    const double u = system->settings.units_per_metre;
    orr_vec3 net = d3_add(steady, body->sum.carried);
    double slack = system->bodies.items[body->slot].load ? balance_acceleration_m_s2 * u : 0;
    if (!d3_is_zero(body->sum.steady)) {
        slack += balance_share * d3_length(body->sum.steady);
    }
    if (tie) {
        net = d3_add(net, tie->first_pull);
        slack += tie->pull_slope * balance_distance_m * u;
    }
    net = free_linear(system->bodies.items[body->slot].locks, net);
    return d3_length_squared(net) <= slack * slack;
}

static orr_vec3 steady_acceleration(const orr_system *system, const pushed_body *body)
{
    const uint32_t load = system->bodies.items[body->slot].load;
    const orr_vec3 steady = d3_add(gravity_on(system, body->slot), body->sum.steady);
    return load ? d3_add_scaled(steady, system->loads.items[load - 1].force, body->inverse_mass)
                : steady;
}

static bool is_wet(const pushed_body *body)
{
    return body->sum.heave_stiffness > 0 || body->sum.angular_drag > 0;
}

static void push_body(orr_system *system, const pushed_body *body, const force_sample *sample)
{
    body_record *record = &system->bodies.items[body->slot];
    body_push *push = &sample->pushes[record->rank];
    const orr_vec3 steady = steady_acceleration(system, body);
    exact_push exact = {.turning_mobility = 1};
    const double heave_rate = push_along(body, steady, sample->up, &exact);
    const double turn_rate = is_wet(body) ? push_around(body, &exact) : 0;
    *push = (body_push){{v3_narrow(exact.linear), v3_narrow(exact.angular)},
                        (float)exact.mobility,
                        (float)exact.turning_mobility,
                        push->tie};
    if (body->tie && sample->drags) {
        sample->drags[push->tie] = tie_drag(&body->sum, body->tie, heave_rate, turn_rate);
    }
    record->balance = is_in_balance(system, body, steady) ? FORCES_BALANCE : FORCES_DRIVE;
}

// Starts a body's sum with the fields that are aimed at no one body.
static void start_sum(const orr_system *system, const force_sample *sample, double dt_s,
                      pushed_body *body)
{
    body->inverse_mass = 1 / system->bodies.items[body->slot].mass;
    body->dt_s = dt_s;
    body->drag_held_s = body->tie ? sample->h : dt_s;
    body->sum = (field_sum){0};
    system->ops->get_state(system, body->slot, &body->state);
    for (uint32_t i = 0; i < sample->everywhere_count; i++) {
        add_field(system, sample->everywhere[i], body);
    }
}

static uint32_t next_force_of(const orr_system *system, uint32_t force, uint32_t body)
{
    const force_record *record = &system->forces.items[force];
    return record->next[record->bodies[1] == body];
}

exact_push push_of_fields(const orr_system *system, const force_sample *sample, uint32_t slot,
                          double dt_s)
{
    pushed_body body = {.slot = slot};
    start_sum(system, sample, dt_s, &body);
    for (uint32_t force = system->bodies.items[slot].first_force; force;
         force = next_force_of(system, force, slot)) {
        const orr_force_kind kind = system->forces.items[force].def.kind;
        if (!is_spring(kind) && kind != ORR_FORCE_CUSTOM) {
            add_field(system, force, &body);
        }
    }
    exact_push push = {.turning_mobility = 1};
    push_along(&body, steady_acceleration(system, &body), sample->up, &push);
    if (is_wet(&body)) {
        push_around(&body, &push);
    }
    return push;
}

bool has_spring(const orr_system *system, uint32_t body)
{
    uint32_t force = system->bodies.items[body].first_force;
    while (force && !is_spring(system->forces.items[force].def.kind)) {
        force = next_force_of(system, force, body);
    }
    return force != 0;
}

static void push_bodies(orr_system *system, const field_lists *lists, double dt_s,
                        const force_sample *sample)
{
    const keyed_list *aimed = &lists->aimed;
    uint32_t next_aimed = 0;
    for (uint32_t rank = 1; rank <= sample->push_count; rank++) {
        pushed_body body;
        body.slot = system->awake.items[rank - 1];
        if (!body_is_dynamic(system, body.slot)) {
            continue;
        }
        body.tie = tie_of(sample, rank);
        start_sum(system, sample, dt_s, &body);
        while (next_aimed < aimed->count && aimed->items[next_aimed].key >> 32 == body.slot) {
            add_field(system, aimed->items[next_aimed++].value, &body);
        }
        push_body(system, &body, sample);
    }
}

bool sample_forces(orr_system *system, scratch *arena, double dt_s, int substeps,
                   force_sample *sample)
{
    *sample = (force_sample){.substeps = substeps, .max_speed = system->settings.max_speed};
    if (system->force_slots.used == 0) {
        return true;
    }
    field_lists lists;
    sample->up = upwards(system);
    sample->push_count = awake_list(system)->count;
    sample->pushes = scratch_take(arena, body_push, sample->push_count + 1);
    if (!list_fields(system, arena, &lists)) {
        return false;
    }
    sample->everywhere = lists.everywhere;
    sample->everywhere_count = lists.everywhere_count;
    for (uint32_t rank = 0; rank <= sample->push_count; rank++) {
        sample->pushes[rank] = (body_push){.mobility = 1, .turning_mobility = 1};
    }
    if (lists.spring_count && gather_springs(system, arena, lists.spring_count, dt_s, sample) &&
        lists.everywhere_count + lists.aimed.count > 0) {
        sample->drags = scratch_take(arena, tied_drag, sample->tie_count + 1);
    }
    if (arena->exhausted) {
        return false;
    }
    push_bodies(system, &lists, dt_s, sample);
    return true;
}

orr_vec3 with_springs(const force_sample *sample, uint32_t rank, orr_vec3 acceleration)
{
    const spring_tie *tie = tie_of(sample, rank);
    if (!tie) {
        return acceleration;
    }
    return tie->is_stiff
               ? D3_ZERO
               : d3_add_scaled(acceleration, tie->first_pull, sample->pushes[rank].mobility);
}

void note_impacts_on_springs(const orr_system *system, const force_sample *sample,
                             const impacts *resolver)
{
    for (uint32_t i = 1; sample->tie_count && i < resolver->body_count; i++) {
        impact_body *body = &resolver->bodies[i];
        const uint32_t place = sample->pushes[system->bodies.items[body->owner].rank].tie;
        if (!place || !body->struck) {
            continue;
        }
        spring_tie *tie = &sample->ties[place];
        if (tie->is_stiff) {
            tie->was_struck = true;
            body->shift = D3_ZERO;
            body->turn_shift = D3_ZERO;
        }
        tie->shift = v3_narrow(body->shift);
    }
}
