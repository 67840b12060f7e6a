// Keeps what a body is made of, so that a ray can meet it after it has changed or gone.
#include "wire/decode.h"
#include "world/extent.h"
#include "world/rewind.h"

const Orrery__V1__Body *body_form_describe(const body_form *self, wire_arena *arena)
{
    ProtobufCMessage *added = NULL;
    wire_error unused;
    wire_decode(&orrery__v1__added_body__descriptor,
                (wire_bytes){self->description, self->description_size}, WIRE_LENIENT, arena,
                &added, &unused);
    return added ? ((Orrery__V1__AddedBody *)added)->body : NULL;
}

bool body_form_define(const world *room, const body_form *self, wire_arena *arena,
                      world_body_def *out)
{
    const Orrery__V1__Body *body = body_form_describe(self, arena);
    orr_shape_def *shapes = body ? wire_arena_allocate(arena, 1, world_shapes_size(body)) : NULL;
    wire_error unused;
    if (!shapes || !world_define_shapes(body, self->geometries, &room->layers, shapes, &unused) ||
        !world_define_body(body, &room->layers, out, &unused))
        return false;
    // Only the room's own system knows its materials, and a ray has no use for them.
    for (size_t i = 0; i < body->n_shapes; i++)
        shapes[i].material = NULL;
    out->def.shapes = shapes;
    out->def.shape_count = body->n_shapes;
    return true;
}

static bool measure(const world *room, body_form *self, wire_arena *arena)
{
    world_body_def defined;
    if (!body_form_define(room, self, arena, &defined))
        return false;
    const world_extent extent =
        world_extent_of(defined.def.shapes, defined.def.shape_count, self->geometries);
    self->reach = sqrt(world_dot(extent.centre, extent.centre)) + extent.radius;
    return true;
}

body_form *body_form_create(world *room, const registry_entry *body, uint64_t from_tick)
{
    wire_arena arena = {.limit_bytes = room->memory.limit_bytes};
    wire_error unused;
    const ProtobufCMessage *added = registry_describe(&room->bodies, body, &arena);
    const size_t size = added ? protobuf_c_message_get_packed_size(added) : 0;
    body_form *self = added ? world_allocate(&room->memory, sizeof *self + size, &unused) : NULL;
    if (self) {
        self->from_tick = from_tick;
        self->description_size = protobuf_c_message_pack(added, self->description);
        if (!geometry_set_copy(body->geometries, &self->geometries, &room->memory, &unused) ||
            !measure(room, self, &arena)) {
            body_form_destroy(room, self);
            self = NULL;
        }
    }
    wire_arena_release(&arena);
    return self;
}

void body_form_destroy(world *room, body_form *self)
{
    while (self) {
        body_form *older = self->older;
        geometry_set_release(self->geometries, &room->memory);
        world_release(&room->memory, self, sizeof *self + self->description_size);
        self = older;
    }
}
