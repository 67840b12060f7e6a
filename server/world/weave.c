// Expands a rope or a net into ordinary particles and joints: all of them, or none.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "wire/text.h"
#include "world/definitions.h"
#include "world/drape.h"
#include "world/saving.h"

#define PINNING(name) ORRERY__V1__PINNING__PINNING_##name

enum {
    DEFAULT_NET_LINKS = 10,
    // Room for a name that is over the limit, so that it is refused and not cut short.
    NAME_BUFFER_BYTES = 320,
};

static const double greatest_slack = 10;

// What ropes and nets have in common.
typedef struct cord {
    const char *name;
    double mass, radius, slack, linear_damping;
    char *material, *owner;
    bool shared;
    Orrery__V1__LinkKind joint;
} cord;

#define CORD_OF(message)                                                                           \
    ((cord){(message)->name, (message)->mass, (message)->radius, (message)->slack,                 \
            (message)->linear_damping, (message)->material, (message)->owner, (message)->shared,   \
            (message)->joint})

typedef struct weave {
    cord cord;
    drape drape;
    /// Null for a net.
    const Orrery__V1__RopeEnd *ends[2];
    uint32_t first_id;
    double knot_mass;
} weave;

// Knots

static uint64_t place_count(const weave *self)
{
    return ((uint64_t)self->drape.last.i + 1) * ((uint64_t)self->drape.last.j + 1);
}

static knot knot_at(const weave *self, uint32_t index)
{
    const uint32_t width = self->drape.last.j + 1;
    return (knot){index / width, index % width};
}

static const Orrery__V1__RopeEnd *rope_end_at(const weave *self, knot at)
{
    if (at.i == 0)
        return self->ends[0];
    return at.i == self->drape.last.i ? self->ends[1] : NULL;
}

// The body that a rope is tied to in this knot's place, or null.
static Orrery__V1__Ref *stand_in(const weave *self, knot at)
{
    const Orrery__V1__RopeEnd *end = rope_end_at(self, at);
    return end ? end->body : NULL;
}

// Whether the knot is pinned, or has a stand-in.
static bool is_held(const weave *self, knot at)
{
    const Orrery__V1__RopeEnd *end = rope_end_at(self, at);
    if (end)
        return end->pinned || end->body;
    const bool on_end = at.i == 0 || at.i == self->drape.last.i;
    const bool on_side = at.j == 0 || at.j == self->drape.last.j;
    switch (self->drape.pinning) {
    case PINNING(CORNERS):
        return on_end && on_side;
    case PINNING(EDGES):
        return on_end || on_side;
    case PINNING(ENDS):
        return on_end;
    case PINNING(START):
        return at.i == 0;
    default:
        return false;
    }
}

static Orrery__V1__Ref ref_to_knot(const weave *self, knot at)
{
    const Orrery__V1__Ref *body = stand_in(self, at);
    const uint32_t skipped = stand_in(self, (knot){0, 0}) != NULL;
    return body ? *body
                : world_ref_to(self->first_id + at.i * (self->drape.last.j + 1) + at.j - skipped);
}

typedef struct label {
    char text[24];
} label;

static label label_of(const weave *self, knot at)
{
    label made;
    if (self->drape.last.j == 0)
        snprintf(made.text, sizeof made.text, "%" PRIu32, at.i);
    else
        snprintf(made.text, sizeof made.text, "%" PRIu32 "-%" PRIu32, at.i, at.j);
    return made;
}

// Returns null if the weave has no name.
static char *name_part(const weave *self, const char *part, char name[NAME_BUFFER_BYTES])
{
    if (!self->cord.name)
        return NULL;
    snprintf(name, NAME_BUFFER_BYTES, "%s-%s", self->cord.name, part);
    return name;
}

static bool error_in_part(const char *kind, const char *part, wire_error *error)
{
    return wire_fail(error, error->code, "%s %s: %s", kind, part, error->message);
}

static bool add_knot(world *room, const weave *self, knot at, wire_error *error)
{
    Orrery__V1__Sphere sphere = ORRERY__V1__SPHERE__INIT;
    SET_FIELD(sphere, radius, self->cord.radius);
    Orrery__V1__Shape shape = ORRERY__V1__SHAPE__INIT;
    shape.geometry_case = ORRERY__V1__SHAPE__GEOMETRY_SPHERE;
    shape.sphere = &sphere;
    shape.material = self->cord.material;
    Orrery__V1__Shape *shapes = &shape;

    const label part = label_of(self, at);
    char name[NAME_BUFFER_BYTES];
    double position[3];
    world_write_vector(drape_position(&self->drape, at), position);
    Orrery__V1__Body body = ORRERY__V1__BODY__INIT;
    body.name = name_part(self, part.text, name);
    body.position = position;
    body.n_position = 3;
    body.shapes = &shapes;
    body.n_shapes = self->cord.radius > 0;
    if (is_held(self, at)) {
        SET_FIELD(body, motion, ORRERY__V1__MOTION__MOTION_STATIC);
    } else {
        SET_FIELD(body, mass, self->knot_mass);
        body.has_linear_damping = self->cord.linear_damping != 0;
        body.linear_damping = self->cord.linear_damping;
        body.owner = self->cord.owner;
        body.has_shared = body.shared = self->cord.shared;
    }
    return world_add_body(room, &body, NULL, error) || error_in_part("knot", part.text, error);
}

static bool add_link(world *room, const weave *self, knot from, knot to, wire_error *error)
{
    if (is_held(self, from) && is_held(self, to))
        return true;
    // Only a joint's `b` can be tied off its centre.
    const bool backwards = stand_in(self, from) != NULL;
    Orrery__V1__Ref a = ref_to_knot(self, backwards ? to : from);
    Orrery__V1__Ref b = ref_to_knot(self, backwards ? from : to);
    const Orrery__V1__RopeEnd *end = rope_end_at(self, backwards ? from : to);

    Orrery__V1__RodJoint rod = ORRERY__V1__ROD_JOINT__INIT;
    Orrery__V1__CableJoint cable = ORRERY__V1__CABLE_JOINT__INIT;
    if (end && end->body) {
        rod.anchor = cable.anchor = end->position;
        rod.n_anchor = cable.n_anchor = end->n_position;
    }
    char part[2 * sizeof(label)];
    snprintf(part, sizeof part, "%s/%s", label_of(self, from).text, label_of(self, to).text);
    char name[NAME_BUFFER_BYTES];
    Orrery__V1__Joint joint = ORRERY__V1__JOINT__INIT;
    joint.name = name_part(self, part, name);
    joint.a = &a;
    joint.b = &b;
    if (self->cord.joint == ORRERY__V1__LINK_KIND__LINK_KIND_ROD) {
        joint.kind_case = ORRERY__V1__JOINT__KIND_ROD;
        joint.rod = &rod;
    } else {
        joint.kind_case = ORRERY__V1__JOINT__KIND_CABLE;
        joint.cable = &cable;
    }
    return world_add_joint(room, &joint, error) || error_in_part("link", part, error);
}

static bool add_parts(world *room, const weave *self, wire_error *error)
{
    const knot last = self->drape.last;
    for (uint32_t index = 0; index < place_count(self); index++) {
        const knot at = knot_at(self, index);
        if (!stand_in(self, at) && !add_knot(room, self, at, error))
            return false;
    }
    for (uint32_t index = 0; index < place_count(self); index++) {
        const knot at = knot_at(self, index);
        if ((at.j < last.j && !add_link(room, self, at, (knot){at.i, at.j + 1}, error)) ||
            (at.i < last.i && !add_link(room, self, at, (knot){at.i + 1, at.j}, error)))
            return false;
    }
    return true;
}

// All or none

typedef struct last_ids {
    uint32_t body, joint, shape;
} last_ids;

static void withdraw_parts(world *room, last_ids before)
{
    while (room->joints.last_id > before.joint) {
        world_untie(registry_find_id(&room->joints, room->joints.last_id));
        registry_withdraw_last(&room->joints);
    }
    while (room->bodies.last_id > before.body) {
        world_set_owner(room, registry_find_id(&room->bodies, room->bodies.last_id), NULL);
        registry_withdraw_last(&room->bodies);
    }
    room->last_shape_id = before.shape;
}

static bool make_twin(world *room, orr_system **twin, wire_error *error)
{
    system_copy copy;
    const bool made = world_copy_system(room, &copy, error) &&
                      world_restore_system(room, (wire_bytes){copy.data, copy.size},
                                           copy.geometries, copy.geometry_count, twin, error);
    system_copy_release(&copy);
    return made;
}

// Taking the parts out again would leave traces in the engine's hash, and going back to a save can
// fail. So they go into a twin of the system, and only one of the two is kept.
static bool add_all_or_none(world *room, const weave *self, wire_error *error)
{
    const last_ids before = {room->bodies.last_id, room->joints.last_id, room->last_shape_id};
    orr_system *const original = room->system;
    orr_system *twin = NULL;
    // The cap need not cover both.
    const size_t original_bytes = orr_system_count(original, ORR_COUNT_MEMORY_BYTES);
    room->memory.used_bytes -= original_bytes;
    if (make_twin(room, &twin, error))
        room->system = twin;
    const bool added = twin && add_parts(room, self, error);
    room->memory.used_bytes += original_bytes;
    if (!added) {
        withdraw_parts(room, before);
        room->system = original;
    }
    orr_system_destroy(added ? original : twin);
    return added;
}

// Checks

static bool refuse_number(const char *field, const char *rule, double value, wire_error *error)
{
    wire_fail(error, WIRE_CODE(INVALID), "must be %s, got %s", rule, wire_number(value).text);
    return wire_error_in_field(error, "%s", field);
}

static bool check_cord(world *room, const cord *self, wire_error *error)
{
    if (room->kind != ORRERY__V1__SYSTEM__SYSTEM_PARTICLES)
        return wire_fail(error, WIRE_CODE(INVALID),
                         "is made of particles, so the room's system must be particles");
    if (!(self->mass > 0))
        return refuse_number("mass", "above 0", self->mass, error);
    if (!(self->radius >= 0))
        return refuse_number("radius", "0 or more", self->radius, error);
    if (!(self->slack >= 0 && self->slack <= greatest_slack))
        return refuse_number("slack", "from 0 to 10", self->slack, error);
    if (self->joint == ORRERY__V1__LINK_KIND__LINK_KIND_UNSPECIFIED)
        return world_refuse_field("joint", "must be cable or rod", error);
    return world_check_name(self->name, error) &&
           world_check_material(room, "material", self->material, error);
}

static bool add_weave(world *room, weave *self, wire_error *error)
{
    uint64_t knots = place_count(self);
    for (size_t i = 0; i < 2; i++)
        knots -= self->ends[i] && self->ends[i]->body;
    // The count wraps to 0 for the largest net of all.
    if (!world_check_room_for_bodies(room, knots ? knots : UINT64_MAX, error))
        return false;
    uint32_t free_knots = 0;
    for (uint32_t index = 0; index < place_count(self); index++)
        free_knots += !is_held(self, knot_at(self, index));
    if (free_knots == 0)
        return world_refuse_field("links", "too few: every knot would be pinned", error);

    self->first_id = room->bodies.last_id + 1;
    self->knot_mass = self->cord.mass / free_knots;
    drape_let_down(&self->drape, self->cord.slack, room->gravity);
    return room->live ? add_all_or_none(room, self, error) : add_parts(room, self, error);
}

static bool locate_end(world *room, const Orrery__V1__RopeEnd *end, orr_vec3 *position,
                       wire_error *error)
{
    if (!end->body && end->n_position == 0)
        return wire_fail(error, WIRE_CODE(INVALID), "needs a `position` or a `body`");
    if (end->body) {
        if (end->has_pinned)
            return world_refuse_field("pinned", "is for an end with no `body`", error);
        const registry_entry *body = world_find_body(room, "body", end->body, error);
        if (!body)
            return false;
        orr_body_mass mass = {0};
        orr_body_get_mass(room->system, world_handle(body), &mass);
        if (mass.mass > 0 && end->n_position > 0)
            return world_refuse_field("position",
                                      "is not for a particle, which is tied at its centre", error);
        *position = mass.centre;
    }
    return READ_VECTOR(end, position, position, error);
}

bool world_add_rope(world *self, const Orrery__V1__Rope *rope, wire_error *error)
{
    static const char *const fields[2] = {"start", "end"};
    weave made = {.cord = CORD_OF(rope),
                  .drape = {.last = {rope->links, 0}, .pinning = PINNING(NONE)},
                  .ends = {rope->start, rope->end}};
    if (!check_cord(self, &made.cord, error))
        return false;
    if (rope->links < 2)
        return refuse_number("links", "2 or more", rope->links, error);
    orr_vec3 *corners = made.drape.corners;
    for (size_t i = 0; i < 2; i++) {
        if (!made.ends[i])
            return world_missing(fields[i], error);
        if (!locate_end(self, made.ends[i], &corners[i], error))
            return wire_error_in_field(error, "%s", fields[i]);
        corners[3 - i] = corners[i];
    }
    if (world_distance(corners[0], corners[1]) == 0)
        return world_refuse_field("end", "must not be where `start` is", error);
    return add_weave(self, &made, error);
}

bool world_add_net(world *self, const Orrery__V1__Net *net, wire_error *error)
{
    weave made = {
        .cord = CORD_OF(net),
        .drape = {.last = {DEFAULT_NET_LINKS, DEFAULT_NET_LINKS}, .pinning = net->pinned}};
    if (!check_cord(self, &made.cord, error))
        return false;
    if (net->pinned == PINNING(UNSPECIFIED))
        return world_refuse_field("pinned", "must be corners, edges, ends, start or none", error);
    if (net->n_corners != 12)
        return refuse_number("corners", "12 numbers (x, y, z of each of four)",
                             (double)net->n_corners, error);
    for (size_t i = 0; i < 4; i++)
        world_read_vector("corners", net->corners + 3 * i, 3, &made.drape.corners[i], error);

    if (net->n_links == 2 && net->links[0] > 0 && net->links[1] > 0)
        made.drape.last = (knot){net->links[0], net->links[1]};
    else if (net->n_links != 0)
        return world_refuse_field("links", "must be 2 numbers, each 1 or more", error);
    if (made.drape.last.i == 1 && net->slack > 0)
        return world_refuse_field(
            "slack", "needs 2 or more links from the first corner to the second", error);
    return add_weave(self, &made, error);
}
