// The text that a scene has for lobbies.
#ifndef ORRERY_WORLD_METADATA_H
#define ORRERY_WORLD_METADATA_H

#include "world/memory.h"

/// All zeros is empty. It never changes once loaded, so any thread may read it.
typedef struct world_metadata {
    /// In order of key. This is the start of the one block that holds it all.
    Orrery__V1__RoomInfo__MetadataEntry **entries;
    size_t count, block_size;
} world_metadata;

/// The error's path starts within the scene.
bool world_metadata_load(world_metadata *self, const Orrery__V1__Scene *scene, world_memory *memory,
                         wire_error *error);

void world_metadata_release(world_metadata *self, world_memory *memory);

#endif
