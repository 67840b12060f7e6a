// Pushing one body: impulses, sustained forces and its accumulators.
#include "core/checks.h"
#include "core/locks.h"
#include "core/sleep.h"

// A force is refused if it would take a body from rest to the speed limit in less than this.
static const double least_run_up_s = 1e-4;

// The change of velocity that an impulse gives; for a force, the acceleration.
typedef struct response {
    orr_vec3 linear, angular;
} response;

static response response_to(const orr_system *system, uint32_t body, orr_vec3 linear,
                            orr_vec3 angular)
{
    const body_inertia inertia = system->ops->get_inertia(system, body);
    const double mass = system->bodies.items[body].mass;
    const uint32_t locks = system->bodies.items[body].locks;
    const dsym3 inverse_inertia = locked_inverse_inertia(
        locks, dsym_from_principal(inertia.frame, inertia.inverse_moments), NULL);
    return (response){
        free_linear(locks, (orr_vec3){linear.x / mass, linear.y / mass, linear.z / mass}),
        dsym_apply(inverse_inertia, angular)};
}

uint32_t check_dynamic_body(checker *check, const orr_system *system, orr_body_id body)
{
    const uint32_t slot = check_body(check, system, "body", body);
    if (slot && !body_is_dynamic(system, slot)) {
        refuse(check, ORR_INVALID, "body", "is %s; only a dynamic body can be pushed",
               system->bodies.items[slot].motion == ORR_MOTION_STATIC ? "static" : "kinematic");
        return 0;
    }
    return slot;
}

static orr_status strike(checker *check, orr_system *system, uint32_t body, orr_vec3 linear,
                         orr_vec3 angular)
{
    orr_body_state state;
    system->ops->get_state(system, body, &state);
    const response change = response_to(system, body, linear, angular);
    const orr_vec3 velocity = d3_add(state.velocity, change.linear);
    const orr_vec3 spin = d3_add(state.angular_velocity, change.angular);
    // A body that was clamped to a limit may be over it by rounding.
    const double rounding = 1 + 1e-6;
    check_magnitude(check, "linear", "a speed", velocity, system->settings.max_speed * rounding);
    check_magnitude(check, "angular", "an angular speed", spin, MAX_ANGULAR_SPEED * rounding);
    if (check->status == ORR_OK) {
        disturb(system, body);
        system->ops->set_velocity(system, body, velocity, spin);
    }
    return check->status;
}

orr_status orr_body_apply_impulse(orr_system *system, orr_body_id body, orr_vec3 impulse,
                                  orr_vec3 point)
{
    checker check = check_between_steps(system);
    check_vector(&check, "linear", impulse);
    check_vector(&check, "point", point);
    check_in_plane(&check, system, "linear", impulse);
    check_in_plane(&check, system, "point", point);
    const uint32_t slot = check_dynamic_body(&check, system, body);
    if (!slot) {
        return check.status;
    }
    const orr_vec3 arm = d3_sub(point, system->ops->get_inertia(system, slot).centre);
    return strike(&check, system, slot, impulse, d3_cross(arm, impulse));
}

orr_status orr_body_apply_central_impulse(orr_system *system, orr_body_id body, orr_vec3 linear,
                                          orr_vec3 angular)
{
    checker check = check_between_steps(system);
    check_vector(&check, "linear", linear);
    check_vector(&check, "angular", angular);
    check_in_plane(&check, system, "linear", linear);
    check_can_turn(&check, system, "angular", angular);
    const uint32_t slot = check_dynamic_body(&check, system, body);
    return slot ? strike(&check, system, slot, linear, angular) : check.status;
}

body_load *load_of(orr_system *system, uint32_t body)
{
    body_record *record = &system->bodies.items[body];
    if (!record->load) {
        if (!array_reserve(&system->memory, &system->loads, (size_t)system->loads.count + 1)) {
            return NULL;
        }
        system->loads.items[system->loads.count] = (body_load){.body = body};
        record->load = ++system->loads.count;
    }
    return &system->loads.items[record->load - 1];
}

void load_remove(orr_system *system, uint32_t body)
{
    const uint32_t place = system->bodies.items[body].load;
    if (place) {
        const body_load last = system->loads.items[--system->loads.count];
        system->loads.items[place - 1] = last;
        system->bodies.items[last.body].load = place;
        system->bodies.items[body].load = 0;
    }
}

// Returns null if the force is refused.
static body_load *checked_load(checker *check, orr_system *system, uint32_t body, orr_vec3 force,
                               orr_vec3 torque)
{
    check_vector(check, "force", force);
    check_vector(check, "torque", torque);
    check_in_plane(check, system, "force", force);
    check_can_turn(check, system, "torque", torque);
    const response rate = response_to(system, body, force, torque);
    check_magnitude(check, "force", "an acceleration", rate.linear,
                    system->settings.max_speed / least_run_up_s);
    check_magnitude(check, "torque", "an angular acceleration", rate.angular,
                    MAX_ANGULAR_SPEED / least_run_up_s);
    if (check->status != ORR_OK) {
        return NULL;
    }
    body_load *load = load_of(system, body);
    if (!load) {
        refuse_for_memory(check);
    }
    return load;
}

orr_status orr_body_set_sustained_force(orr_system *system, orr_body_id body, const orr_vec3 *force,
                                        const orr_vec3 *torque)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_dynamic_body(&check, system, body);
    body_load *load = slot ? checked_load(&check, system, slot, force ? *force : D3_ZERO,
                                          torque ? *torque : D3_ZERO)
                           : NULL;
    if (load) {
        load->sustained_force = force ? *force : load->sustained_force;
        load->sustained_torque = torque ? *torque : load->sustained_torque;
        disturb(system, slot);
    }
    return check.status;
}

orr_status orr_body_add_force(orr_system *system, orr_body_id body, orr_vec3 force, orr_vec3 torque)
{
    checker check = checker_for(&system->error);
    if (system->stage != APPLYING_FORCES && system->stage != FRAME_STARTED) {
        return refuse(&check, ORR_WRONG_STAGE, NULL,
                      "add a force between start frame and generate hits, or set a sustained one");
    }
    const uint32_t slot = check_body(&check, system, "body", body);
    body_load *load =
        body_is_dynamic(system, slot) ? checked_load(&check, system, slot, force, torque) : NULL;
    if (load) {
        load->force = d3_add(load->force, force);
        load->torque = d3_add(load->torque, torque);
        wake_island(system, slot);
    }
    return check.status;
}
