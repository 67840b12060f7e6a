// A room's collision layers: from their names to the engine's bits.
#ifndef ORRERY_WORLD_LAYERS_H
#define ORRERY_WORLD_LAYERS_H

#include <orrery/body.h>

#include "world/memory.h"

/// All zeros has only "default", which is bit 0.
typedef struct world_layers {
    /// The others in order, each with its NUL.
    char *names;
    size_t size;
} world_layers;

/// The error's path starts within the scene.
bool world_layers_load(world_layers *self, const Orrery__V1__Scene *scene, world_memory *memory,
                       wire_error *error);

void world_layers_release(world_layers *self, world_memory *memory);

/// Reads the names in a message's `field`. `*bits` keeps its value if there are none.
bool world_read_layers(const world_layers *self, const char *field, char *const *names,
                       size_t count, uint32_t *bits, wire_error *error);

/// Reads a message's `filter`. `*out` keeps its value if that is null.
bool world_read_filter(const world_layers *self, const Orrery__V1__Filter *filter, orr_filter *out,
                       wire_error *error);

#endif
