// Adds and changes joints, and describes each with the frames that a viewer draws it by.
#include <string.h>

#include "wire/overlay.h"
#include "world/definitions.h"
#include "world/ties.h"

// As in the engine: an anchor that is nearer to a centre gives no direction.
static const double shortest_arm_m = 1e-4;

// Frames. The engine has yet to check `def`; if it is bad, these are thrown away.

static orr_vec3 centre_of(world *self, const tied_bodies *bodies, size_t end)
{
    orr_body_mass mass = {0};
    if (bodies->entries[end])
        orr_body_get_mass(self->system, bodies->handles[end], &mass);
    return mass.centre;
}

static bool is_link(const orr_joint_def *def)
{
    return def->kind == ORR_JOINT_ROD || def->kind == ORR_JOINT_CABLE;
}

// Where the joint holds one of its bodies, in world space.
static orr_vec3 held_point(world *self, const orr_joint_def *def, const tied_bodies *bodies,
                           size_t end)
{
    if (end == 0 && def->anchor_a.x != ORR_AUTO)
        return def->anchor_a;
    if (is_link(def) && (end == 0 || def->anchor.x == ORR_AUTO))
        return centre_of(self, bodies, end);
    if (def->anchor.x != ORR_AUTO)
        return def->anchor;
    const orr_vec3 centre = centre_of(self, bodies, 0);
    if (def->kind != ORR_JOINT_FIXED || !bodies->entries[1])
        return centre;
    return world_add_scaled(centre, 0.5, world_difference(centre_of(self, bodies, 1), centre));
}

// A ball's points to the centre of `a`, or if it is there, away from that of `b`.
static orr_vec3 default_axis(world *self, const orr_joint_def *def, const tied_bodies *bodies)
{
    if (self->kind == ORRERY__V1__SYSTEM__SYSTEM_PLANAR)
        return (orr_vec3){0, 0, 1};
    for (size_t end = 0; end < 2 && bodies->entries[end]; end++) {
        const orr_vec3 centre = centre_of(self, bodies, end);
        if (world_distance(centre, def->anchor) > shortest_arm_m * self->units_per_metre)
            return end ? world_difference(def->anchor, centre)
                       : world_difference(centre, def->anchor);
    }
    return (orr_vec3){0, 1, 0};
}

// The axes of its frame on one of its bodies, in world space.
static orr_quat held_axes(world *self, const orr_joint_def *def, const tied_bodies *bodies,
                          size_t end)
{
    if (def->kind == ORR_JOINT_SIX_DOF && end == 0 && def->rotation_a.x != ORR_AUTO)
        return world_normalise(def->rotation_a);
    if (def->kind == ORR_JOINT_SIX_DOF || def->kind == ORR_JOINT_FIXED)
        return world_normalise(def->rotation);
    return world_turn_x_to(def->axis.x == ORR_AUTO ? default_axis(self, def, bodies) : def->axis);
}

typedef struct local_frame {
    double anchor[3], rotation[4];
} local_frame;

static local_frame to_body_frame(const orr_body_state *body, orr_vec3 point, orr_quat axes)
{
    const orr_quat back = {-body->rotation.x, -body->rotation.y, -body->rotation.z,
                           body->rotation.w};
    const orr_vec3 at = world_rotate(back, world_difference(point, body->position));
    const orr_quat q = world_compose(back, axes);
    return (local_frame){{at.x, at.y, at.z}, {q.x, q.y, q.z, q.w}};
}

// Adding

static registry_entry *prepare_joint(world *self, const Orrery__V1__Joint *joint,
                                     const orr_joint_def *def, tied_bodies *bodies,
                                     wire_error *error)
{
    orr_vec3 points[2];
    local_frame frames[2];
    for (size_t i = 0; i < 2; i++) {
        points[i] = held_point(self, def, bodies, i);
        frames[i] = to_body_frame(&bodies->states[i], points[i], held_axes(self, def, bodies, i));
    }
    Orrery__V1__Joint complete = *joint;
    complete.a = ties_id_of(bodies, 0);
    complete.b = ties_id_of(bodies, 1);

    const double length =
        def->length == ORR_AUTO ? world_distance(points[0], points[1]) : def->length;
    Orrery__V1__RodJoint rod;
    Orrery__V1__CableJoint cable;
    if (def->kind == ORR_JOINT_ROD) {
        rod = *joint->rod;
        SET_FIELD(rod, length, length);
        complete.rod = &rod;
    } else if (def->kind == ORR_JOINT_CABLE) {
        cable = *joint->cable;
        SET_FIELD(cable, length, length);
        complete.cable = &cable;
    }

    Orrery__V1__AddedJoint added = ORRERY__V1__ADDED_JOINT__INIT;
    SET_FIELD(added, id, self->joints.last_id + 1);
    added.joint = &complete;
    added.n_local_anchor_a = added.n_local_anchor_b = 3;
    added.local_anchor_a = frames[0].anchor;
    added.local_anchor_b = frames[1].anchor;
    added.n_local_rotation_a = added.n_local_rotation_b = is_link(def) ? 0 : 4;
    added.local_rotation_a = frames[0].rotation;
    added.local_rotation_b = frames[1].rotation;
    return registry_prepare(&self->joints, joint->name, &added.base, error);
}

bool world_add_joint(world *self, const Orrery__V1__Joint *joint, wire_error *error)
{
    tied_bodies bodies = {0};
    orr_joint_def def;
    if (!world_check_new_name(self, &self->joints, joint->name, error) ||
        !ties_find_ends(self, joint->a, joint->b, &bodies, error) ||
        !world_define_joint(joint, &def, error))
        return false;
    def.a = bodies.handles[0];
    def.b = bodies.handles[1];

    registry_entry *entry = prepare_joint(self, joint, &def, &bodies, error);
    if (!entry)
        return false;
    orr_joint_id handle = {0};
    const orr_status status = orr_joint_enter(self->system, &def, &handle);
    return ties_settle(self, &self->joints, entry, &bodies, status, handle.value, error);
}

// Changing

// Each list of numbers in a kind of joint is an anchor or an axis. Returns null if none is given.
static const char *given_placement(const ProtobufCMessage *kind)
{
    for (unsigned f = 0; f < kind->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &kind->descriptor->fields[f];
        if (field->label == PROTOBUF_C_LABEL_REPEATED &&
            *(const size_t *)(const void *)((const char *)kind + field->quantifier_offset) > 0)
            return field->name;
    }
    return NULL;
}

static bool check_changeable(const Orrery__V1__Joint *joint, const Orrery__V1__Joint *to,
                             wire_error *error)
{
    static const char cause[] = "cannot be changed; remove the joint and add another";
    const char *const fields[] = {"name", "a", "b"};
    const bool given[] = {to->name, to->a, to->b};
    for (size_t i = 0; i < sizeof given / sizeof *given; i++)
        if (given[i])
            return world_refuse_field(fields[i], cause, error);
    if (to->kind_case == ORRERY__V1__JOINT__KIND__NOT_SET)
        return true;
    // The kinds are members of one union.
    const char *placement = given_placement(&to->ball->base);
    if (to->kind_case != joint->kind_case)
        wire_fail(error, WIRE_CODE(INVALID), "the joint is a %s, and its kind %s",
                  world_choice_name(&joint->base, joint->kind_case), cause);
    else if (placement)
        world_refuse_field(placement, cause, error);
    else
        return true;
    return world_error_in_choice(&to->base, to->kind_case, error);
}

static bool overlay_motor(Orrery__V1__Joint *joint, Orrery__V1__Motor *changes, wire_error *error)
{
    Orrery__V1__Motor **motor = NULL;
    if (joint->kind_case == ORRERY__V1__JOINT__KIND_HINGE)
        motor = &joint->hinge->motor;
    else if (joint->kind_case == ORRERY__V1__JOINT__KIND_SLIDER)
        motor = &joint->slider->motor;
    else
        return world_refuse_field("motor", "is for a hinge or a slider; use `to`", error);
    if (*motor)
        wire_overlay(&(*motor)->base, &changes->base);
    else
        *motor = changes;
    return true;
}

static bool overlay_joint(Orrery__V1__Joint *joint, const Orrery__V1__SetJoint *set,
                          wire_error *error)
{
    if (set->motor && set->to)
        return world_refuse_field("motor", "stands for `to`; keep one of the two", error);
    if (set->motor)
        return overlay_motor(joint, set->motor, error);
    if (!set->to)
        return world_missing("to", error);
    if (!check_changeable(joint, set->to, error))
        return wire_error_in_field(error, "to");
    wire_overlay(&joint->base, &set->to->base);
    return true;
}

// A plain ball has no axis in the engine until it first needs one, and then takes the default as
// the bodies stand.
static bool renew_ball_frames(world *self, orr_joint_id handle, Orrery__V1__AddedJoint *added,
                              wire_error *error)
{
    orr_joint_def now = orr_default_joint(ORR_JOINT_BALL);
    if (!world_accepted(self, orr_joint_get(self->system, handle, &now), error))
        return false;
    if (added->joint->kind_case != ORRERY__V1__JOINT__KIND_BALL || now.axis.x != ORR_AUTO)
        return true;
    tied_bodies bodies = {0};
    if (!ties_find_ends(self, added->joint->a, added->joint->b, &bodies, error))
        return false;
    double *const rotations[] = {added->local_rotation_a, added->local_rotation_b};
    for (size_t i = 0; i < 2; i++) {
        const local_frame frame =
            to_body_frame(&bodies.states[i], now.anchor, held_axes(self, &now, &bodies, i));
        memcpy(rotations[i], frame.rotation, sizeof frame.rotation);
    }
    return true;
}

static bool amend(world *self, registry_entry *entry, Orrery__V1__AddedJoint *added,
                  wire_error *error)
{
    orr_joint_def def;
    const orr_joint_id handle = {entry->handle};
    if (!world_define_joint(added->joint, &def, error) ||
        !renew_ball_frames(self, handle, added, error))
        return false;
    registry_amendment *amendment =
        registry_prepare_amendment(&self->joints, &added->base, 0, error);
    if (!amendment || !world_accepted(self, orr_joint_set(self->system, handle, &def), error)) {
        registry_discard_amendment(&self->joints, amendment);
        return false;
    }
    registry_amend(&self->joints, entry, amendment, REGISTRY_ITSELF, world_next_revision(self));
    return true;
}

bool world_set_joint(world *self, const Orrery__V1__SetJoint *set, wire_error *error)
{
    registry_entry *joint = world_find(self, &self->joints, "joint", set->joint, error);
    if (!joint)
        return false;
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    Orrery__V1__AddedJoint *added = registry_describe(&self->joints, joint, &arena);
    if (!added)
        world_out_of_memory(&self->memory, error);
    const bool changed =
        added && overlay_joint(added->joint, set, error) &&
        (amend(self, joint, added, error) || (set->to && wire_error_in_field(error, "to")));
    wire_arena_release(&arena);
    return changed;
}
