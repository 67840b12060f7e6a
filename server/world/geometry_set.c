// Holds geometries for a world, and charges it for them.
#include "world/geometry_set.h"

#include "wire/rewrite.h"
#include "world/definitions.h"

static size_t size_of(size_t count)
{
    return sizeof(geometry_set) + count * sizeof(stored_geometry *);
}

static void vacate(geometry_set *self, size_t shape, world_memory *memory)
{
    stored_geometry *old = self->of_shape[shape];
    if (!old)
        return;
    memory->used_bytes -= old->memory_bytes;
    self->triangles -= old->triangles;
    self->of_shape[shape] = NULL;
    stored_geometry_drop(old);
}

bool geometry_set_put(geometry_set **self, size_t count, size_t shape, stored_geometry *geometry,
                      world_memory *memory, wire_error *error)
{
    if (*self)
        vacate(*self, shape, memory);
    if (!geometry)
        return true;
    if (!*self)
        *self = world_allocate(memory, size_of(count), error);
    if (!*self)
        return false;
    (*self)->count = count;
    if (!world_has_room_for(memory, geometry->memory_bytes))
        return world_out_of_memory(memory, error);
    memory->used_bytes += geometry->memory_bytes;
    (*self)->triangles += geometry->triangles;
    (*self)->of_shape[shape] = stored_geometry_hold(geometry);
    return true;
}

bool geometry_set_copy(const geometry_set *self, geometry_set **copy, world_memory *memory,
                       wire_error *error)
{
    *copy = NULL;
    for (size_t i = 0; self && i < self->count; i++)
        if (!geometry_set_put(copy, self->count, i, self->of_shape[i], memory, error))
            return false;
    return true;
}

void geometry_set_release(geometry_set *self, world_memory *memory)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        vacate(self, i, memory);
    world_release(memory, self, size_of(self->count));
}

static bool strip_shape(ProtobufCMessage *copy, wire_arena *arena, wire_error *error)
{
    (void)arena;
    (void)error;
    Orrery__V1__Shape *shape = (Orrery__V1__Shape *)copy;
    if (copy->descriptor == &orrery__v1__shape__descriptor && world_is_stored(shape))
        shape->geometry_case = ORRERY__V1__SHAPE__GEOMETRY__NOT_SET;
    return true;
}

void *geometry_set_strip(const ProtobufCMessage *message, wire_arena *arena, wire_error *error)
{
    return wire_rewrite(message, strip_shape, arena, error);
}
