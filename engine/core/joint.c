// Joints entering, changing and leaving, and each body's list of them.
#include "core/joint_check.h"
#include "core/sleep.h"

void joint_link(orr_system *system, uint32_t joint)
{
    joint_record *record = &system->joints.items[joint];
    for (int side = 0; side < 2; side++) {
        if (record->bodies[side] != WORLD_BODY) {
            // By falling slot, as a restore makes it: joints leave with their body in this order.
            uint32_t *link = &system->bodies.items[record->bodies[side]].first_joint;
            while (*link > joint) {
                joint_record *before = &system->joints.items[*link];
                link = &before->next[before->bodies[1] == record->bodies[side]];
            }
            record->next[side] = *link;
            *link = joint;
        }
    }
}

static void unlink_from(orr_system *system, uint32_t joint, uint32_t body)
{
    uint32_t *link = &system->bodies.items[body].first_joint;
    while (*link != joint) {
        joint_record *before = &system->joints.items[*link];
        link = &before->next[before->bodies[1] == body];
    }
    *link = next_joint(system, joint, body);
}

void joint_remove(orr_system *system, uint32_t joint)
{
    system->ops->leave_joint(system, joint);
    for (int side = 0; side < 2; side++) {
        const uint32_t body = system->joints.items[joint].bodies[side];
        if (body != WORLD_BODY) {
            disturb(system, body);
            unlink_from(system, joint, body);
        }
    }
    slots_give(&system->joint_slots, joint);
}

bool joint_prevents_contact(const orr_system *system, uint32_t a, uint32_t b)
{
    // A static body may anchor thousands of joints; a dynamic one seldom has many.
    const uint32_t walked = body_is_dynamic(system, a) ? a : b;
    const uint32_t other = walked == a ? b : a;
    for (uint32_t joint = system->bodies.items[walked].first_joint; joint;
         joint = next_joint(system, joint, walked)) {
        const joint_record *record = &system->joints.items[joint];
        if (!record->collide && record->bodies[record->bodies[0] == walked] == other) {
            return true;
        }
    }
    return false;
}

static uint32_t check_joint(checker *check, const orr_system *system, orr_joint_id joint)
{
    const uint32_t slot = slots_find(&system->joint_slots, joint.value);
    if (!slot) {
        refuse(check, ORR_NO_SUCH_JOINT, "joint", "no such joint");
    }
    return slot;
}

orr_status orr_joint_enter(orr_system *system, const orr_joint_def *def, orr_joint_id *joint)
{
    checker check = check_between_steps(system);
    orr_joint_def own = orr_default_joint(ORR_JOINT_BALL);
    check_def(&check, &own, def);
    const joint_record record = check_joint_def(&check, system, &own);
    if (check.status != ORR_OK) {
        return check.status;
    }
    const uint32_t slot = slots_next(&system->joint_slots);
    if (!slots_reserve(&system->joint_slots, &system->memory, 1) ||
        !array_reserve(&system->memory, &system->joints, (size_t)slot + 1)) {
        return refuse_for_memory(&check);
    }
    system->joints.items[slot] = record;
    if (!system->ops->enter_joint(system, slot, &record, &own)) {
        return refuse_for_memory(&check);
    }
    slots_take(&system->joint_slots);
    joint_link(system, slot);
    for (int side = 0; side < 2; side++) {
        disturb(system, record.bodies[side]);
        note_parked_constraints(system, record.bodies[side]);
    }
    if (joint) {
        joint->value = slots_handle(&system->joint_slots, slot);
    }
    return ORR_OK;
}

orr_status orr_joint_leave(orr_system *system, orr_joint_id joint)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_joint(&check, system, joint);
    if (check.status == ORR_OK) {
        joint_remove(system, slot);
    }
    return check.status;
}

// The velocity of the body's point that is at `point`, and its spin.
static orr_vec3 velocity_at(const orr_system *system, uint32_t body, orr_vec3 point, orr_vec3 *spin)
{
    orr_body_state state;
    system->ops->get_state(system, body, &state);
    *spin = state.angular_velocity;
    return d3_at_arm(state.velocity, *spin,
                     d3_sub(point, system->ops->get_inertia(system, body).centre));
}

// Fills in what follows from the definition, in any kind of system.
static void measure_speed(const orr_system *system, const joint_record *record,
                          const orr_joint_def *def, orr_joint_state *state)
{
    orr_vec3 spins[2];
    const orr_vec3 parting =
        d3_sub(velocity_at(system, record->bodies[0], def->anchor_a, &spins[0]),
               velocity_at(system, record->bodies[1], def->anchor_a, &spins[1]));
    if (joint_is_link(def->kind)) {
        const orr_vec3 span = d3_sub(def->anchor_a, def->anchor);
        state->position = d3_length(span);
        state->speed = state->position > 0 ? d3_dot(parting, span) / state->position : 0;
    } else if (def->kind == ORR_JOINT_HINGE) {
        state->position = state->positions[ORR_ABOUT_X];
        state->speed = d3_dot(d3_sub(spins[0], spins[1]), def->axis);
    } else if (def->kind == ORR_JOINT_SLIDER) {
        state->position = state->positions[ORR_ALONG_X];
        state->speed = d3_dot(parting, def->axis);
    }
}

static orr_joint_def read_joint(const orr_system *system, uint32_t joint, orr_joint_state *state)
{
    const joint_record *record = &system->joints.items[joint];
    orr_joint_def def = orr_default_joint(record->kind);
    def.a = body_handle(system, record->bodies[0]);
    def.b = body_handle(system, record->bodies[1]);
    def.collide = record->collide;
    *state = (orr_joint_state){0};
    system->ops->read_joint(system, joint, &def, state);
    return def;
}

orr_status orr_joint_get(orr_system *system, orr_joint_id joint, orr_joint_def *def)
{
    checker check = checker_for(&system->error);
    orr_joint_def own = orr_default_joint(ORR_JOINT_BALL);
    const uint32_t slot = check_joint(&check, system, joint);
    if (check_def(&check, &own, def)) {
        orr_joint_state state;
        own = read_joint(system, slot, &state);
        fill_def(def, &own);
    }
    return check.status;
}

orr_status orr_joint_get_state(orr_system *system, orr_joint_id joint, orr_joint_state *state)
{
    checker check = checker_for(&system->error);
    const uint32_t slot = check_joint(&check, system, joint);
    if (slot) {
        const orr_joint_def def = read_joint(system, slot, state);
        measure_speed(system, &system->joints.items[slot], &def, state);
    }
    return check.status;
}

static bool same_limit(const orr_limit *a, const orr_limit *b)
{
    return a->min == b->min && a->max == b->max && a->stiffness == b->stiffness &&
           a->damping == b->damping;
}

static bool same_freedom(const orr_freedom *a, const orr_freedom *b)
{
    const orr_joint_spring *first = &a->spring;
    const orr_joint_spring *second = &b->spring;
    return same_limit(&a->limit, &b->limit) && a->motor.speed == b->motor.speed &&
           a->motor.max_force == b->motor.max_force && first->stiffness == second->stiffness &&
           first->damping == second->damping && first->target == second->target &&
           first->speed == second->speed && first->max_force == second->max_force &&
           first->per_mass == second->per_mass;
}

static bool same_settings(const orr_joint_def *a, const orr_joint_def *b)
{
    bool same = a->collide == b->collide && a->length == b->length &&
                a->restitution == b->restitution && a->friction == b->friction &&
                a->break_force == b->break_force && a->break_torque == b->break_torque &&
                same_freedom(&a->freedom, &b->freedom) && same_limit(&a->distance, &b->distance) &&
                same_limit(&a->cone, &b->cone) && same_limit(&a->twist, &b->twist);
    for (int i = 0; i < ORR_FREEDOM_COUNT; i++) {
        same = same && same_freedom(&a->freedoms[i], &b->freedoms[i]);
    }
    return same;
}

static bool change_joint(orr_system *system, uint32_t joint, const orr_joint_def *def)
{
    const system_ops *ops = system->ops;
    joint_record *record = &system->joints.items[joint];
    if (ops->change_joint && !ops->change_joint(system, joint, def)) {
        return false;
    }
    record->collide = def->collide;
    if (!ops->change_joint) {
        // The room that it leaves is the room that it needs.
        ops->leave_joint(system, joint);
        (void)ops->enter_joint(system, joint, record, def);
    }
    return true;
}

orr_status orr_joint_set(orr_system *system, orr_joint_id joint, const orr_joint_def *def)
{
    checker check = check_between_steps(system);
    orr_joint_def own = orr_default_joint(ORR_JOINT_BALL);
    const uint32_t slot = check_joint(&check, system, joint);
    if (!check_def(&check, &own, def)) {
        return check.status;
    }
    orr_joint_state state;
    const orr_joint_def before = read_joint(system, slot, &state);
    if (own.kind != before.kind) {
        return refuse(&check, ORR_INVALID, "kind", "a joint cannot change its kind");
    }
    own.anchor = before.anchor;
    own.anchor_a = before.anchor_a;
    own.axis = before.axis;
    check_joint_settings(&check, system, &own);
    if (check.status != ORR_OK || same_settings(&own, &before)) {
        return check.status;
    }
    if (!change_joint(system, slot, &own)) {
        return refuse_for_memory(&check);
    }
    // A caller may give the same settings in every step, and a system may round them.
    const orr_joint_def after = read_joint(system, slot, &state);
    for (int side = 0; side < 2 && !same_settings(&before, &after); side++) {
        disturb(system, system->joints.items[slot].bodies[side]);
    }
    return ORR_OK;
}
