// Bodies entering, leaving, being read and being placed.
#include "core/body_def.h"
#include "core/character.h"
#include "core/locks.h"
#include "core/sleep.h"
#include "math/trig.h"

orr_quat orr_rotation_about_z(double angle)
{
    const orr_vec2 half = turn_of_angle(angle / 2);
    return (orr_quat){0, 0, half.y, half.x};
}

bool bodies_reserve(orr_system *system, size_t end)
{
    return array_reserve(&system->memory, &system->bodies, end) &&
           array_reserve(&system->memory, &system->awake, end);
}

void set_free_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular)
{
    const uint32_t locks = system->bodies.items[body].locks;
    system->ops->set_velocity(system, body, free_linear(locks, linear),
                              free_angular(locks, angular));
}

orr_status orr_body_enter(orr_system *system, const orr_body_def *def, orr_body_id *body)
{
    checker check = check_between_steps(system);
    orr_body_def own = orr_default_body();
    mass_properties mass = {0};
    if (check_def(&check, &own, def)) {
        check_body_def(&check, system, &own, &mass);
        check_character(&check, system, &own);
    }
    if (system->body_slots.used >= system->settings.max_bodies) {
        refuse(&check, ORR_OVER_LIMIT, NULL, "over the limit of %u bodies",
               (unsigned)system->settings.max_bodies);
    }
    if (check.status != ORR_OK) {
        return check.status;
    }
    const uint32_t slot = slots_next(&system->body_slots);
    if (!slots_reserve(&system->body_slots, &system->memory, 1) ||
        !bodies_reserve(system, (size_t)slot + 1) ||
        !array_reserve(&system->memory, &system->options,
                       (size_t)system->options.count + def_has_options(&own)) ||
        !character_reserve(system, &own) || !system->ops->enter_body(system, slot, &own, &mass)) {
        return refuse_for_memory(&check);
    }
    slots_take(&system->body_slots);
    system->bodies.items[slot] = (body_record){.user_data = own.user_data,
                                               .mass = mass.mass,
                                               .motion = (uint8_t)own.motion,
                                               .never_sleep = own.never_sleep};
    character_enter(system, slot, &own);
    options_enter(system, slot, &own);
    set_free_velocity(system, slot, own.velocity, own.angular_velocity);
    count_sensors_of(system, slot);
    note_body_changed(system, slot, BODY_CHANGED);
    set_awake(system, slot,
              own.motion == ORR_MOTION_DYNAMIC || !d3_is_zero(own.velocity) ||
                  !d3_is_zero(own.angular_velocity));
    if (body) {
        *body = body_handle(system, slot);
    }
    return ORR_OK;
}

void body_remove(orr_system *system, uint32_t body)
{
    body_record *record = &system->bodies.items[body];
    disturb_with_neighbours(system, body);
    while (record->first_joint) {
        joint_remove(system, record->first_joint);
    }
    forces_leave_with(system, body);
    system->ops->leave_body(system, body);
    load_remove(system, body);
    options_leave(system, body);
    character_leave(system, body);
    count_sensors_of(system, body);
    note_body_left(system);
    set_awake(system, body, false);
    *record = (body_record){0};
    slots_give(&system->body_slots, body);
}

bool body_escape(orr_system *system, uint32_t body)
{
    if (!array_reserve(&system->memory, &system->body_events,
                       (size_t)system->body_events.count + 1)) {
        return false;
    }
    system->body_events.items[system->body_events.count++] = (orr_body_event){
        ORR_BODY_LEFT_BOUNDS, body_handle(system, body), system->bodies.items[body].user_data};
    body_remove(system, body);
    return true;
}

orr_status orr_body_leave(orr_system *system, orr_body_id body)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (slot) {
        body_remove(system, slot);
    }
    return check.status;
}

orr_status orr_body_set_shapes(orr_system *system, orr_body_id body, const orr_shape_def *shapes,
                               size_t shape_count, double mass)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_body(&check, system, "body", body);
    orr_body_def def = orr_default_body();
    options_to_def(system, slot, &def);
    def.mass = mass;
    def.shapes = shapes;
    def.shape_count = shape_count;
    mass_properties properties = {0};
    check_mass_and_shapes(&check, system, &def, &properties);
    check_character_shapes(&check, system, slot, &def);
    if (check.status != ORR_OK) {
        return check.status;
    }
    if (!system->ops->set_shapes(system, slot, &def, &properties)) {
        return refuse_for_memory(&check);
    }
    system->bodies.items[slot].mass = properties.mass;
    count_sensors_of(system, slot);
    note_body_changed(system, slot, BODY_RESHAPED);
    return ORR_OK;
}

orr_status orr_body_get_state(orr_system *system, orr_body_id body, orr_body_state *state)
{
    checker check = checker_for(&system->error);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (slot) {
        const body_record *record = &system->bodies.items[slot];
        system->ops->get_state(system, slot, state);
        state->current_motion = record->current_motion;
        state->user_data = record->user_data;
        state->awake = record->awake;
    }
    return check.status;
}

orr_status orr_body_set_state(orr_system *system, orr_body_id body, const orr_vec3 *position,
                              const orr_quat *rotation, const orr_vec3 *velocity,
                              const orr_vec3 *angular_velocity)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (!slot) {
        return check.status;
    }
    const orr_motion motion = system->bodies.items[slot].motion;
    orr_quat unit_rotation = rotation ? *rotation : DQUAT_IDENTITY;
    if (position) {
        check_within_bounds(&check, system, "position", *position);
    }
    check_rotation(&check, "rotation", &unit_rotation);
    check_rotation_in_plane(&check, system, "rotation", unit_rotation);
    check_velocities(&check, system, motion, velocity ? *velocity : D3_ZERO,
                     angular_velocity ? *angular_velocity : D3_ZERO);
    if (check.status != ORR_OK) {
        return check.status;
    }
    disturb_with_neighbours(system, slot);
    if (position || rotation) {
        system->ops->set_pose(system, slot, position, rotation ? &unit_rotation : NULL);
        note_body_changed(system, slot, BODY_CHANGED);
    }
    if (call_off_move(system, slot)) {
        system->ops->set_velocity(system, slot, D3_ZERO, D3_ZERO);
    }
    orr_body_state state;
    system->ops->get_state(system, slot, &state);
    const orr_vec3 linear = velocity ? *velocity : state.velocity;
    const orr_vec3 angular = angular_velocity ? *angular_velocity : state.angular_velocity;
    set_free_velocity(system, slot, linear, angular);
    if (motion == ORR_MOTION_KINEMATIC) {
        set_awake(system, slot, !d3_is_zero(linear) || !d3_is_zero(angular));
    }
    return ORR_OK;
}

orr_status orr_body_get_mass(orr_system *system, orr_body_id body, orr_body_mass *mass)
{
    checker check = checker_for(&system->error);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (!slot) {
        return check.status;
    }
    const body_inertia inertia = system->ops->get_inertia(system, slot);
    *mass = (orr_body_mass){.centre = inertia.centre};
    if (body_is_dynamic(system, slot)) {
        const orr_vec3 inverse = inertia.inverse_moments;
        mass->mass = system->bodies.items[slot].mass;
        mass->inverse_mass = 1 / mass->mass;
        if (system->ops->is_planar) {
            mass->inertia = dsym_expand((dsym3){.zz = 1 / inverse.z});
        } else if (!system->ops->has_point_masses) {
            const orr_vec3 moments = {1 / inverse.x, 1 / inverse.y, 1 / inverse.z};
            mass->inertia = dsym_expand(dsym_from_principal(inertia.frame, moments));
        }
    }
    return ORR_OK;
}
