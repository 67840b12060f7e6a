// Makes a world from a checkpoint, which may have come from anywhere.
#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "wire/decode.h"
#include "world/caps.h"
#include "world/definitions.h"
#include "world/rewind.h"
#include "world/saving.h"
#include "world/survey.h"

/// No room gets this far, and ticks after it stay exact in a double and in Lua.
#define LATEST_TICK (UINT64_C(1) << 52)
/// Unpacked, a checkpoint is in memory twice over, with this much or less for its lists.
#define SPARE_BYTES ((size_t)1 << 20)

typedef struct restoring {
    const world_settings *settings;
    const world_geometry_source *source;
    wire_arena arena;
    const Orrery__Storage__V1__WorldCheckpoint *whole;
    const Orrery__Storage__V1__WorldState *state;
    const Orrery__V1__Scene *scene;
    /// The checkpoint's. They have a cap of their own, since the world is charged for each use.
    geometry_set *geometries;
    world_memory geometry_memory;
    world *room;
    wire_error *error;
} restoring;

static bool unpack(restoring *self, wire_bytes bytes)
{
    ProtobufCMessage *message = NULL;
    if (wire_decode(&orrery__storage__v1__world_checkpoint__descriptor, bytes, WIRE_STRICT,
                    &self->arena, &message, self->error) != WIRE_DECODED)
        return !self->arena.exhausted &&
               wire_fail(self->error, WIRE_CODE(INVALID), "is damaged or cut off");
    const Orrery__Storage__V1__WorldCheckpoint *whole = self->whole = (const void *)message;
    if (whole->format_version > WORLD_FORMAT_VERSION)
        return wire_fail(self->error, WIRE_CODE(UNSUPPORTED),
                         "is in format %" PRIu32 ", from a newer release; this one reads up to %d",
                         whole->format_version, WORLD_FORMAT_VERSION);
    if (whole->format_version == 0 || whole->tick > LATEST_TICK || !whole->state.data ||
        whole->checksum != XXH3_64bits_withSeed(whole->state.data, whole->state.len, whole->tick))
        return wire_fail(self->error, WIRE_CODE(INVALID), "is damaged or cut off");
    self->state = saved_unpack(&orrery__storage__v1__world_state__descriptor,
                               saved_bytes(whole->state), &self->arena, self->error);
    if (!self->state)
        return false;
    self->scene = saved_unpack(&orrery__v1__scene__descriptor, saved_bytes(self->state->settings),
                               &self->arena, self->error);
    return self->scene || wire_error_in_field(self->error, "settings");
}

// Geometry

static bool build_geometry(restoring *self, const Orrery__Storage__V1__WorldGeometry *saved,
                           wire_arena *arena, stored_geometry **held)
{
    wire_bytes bytes = saved_bytes(saved->shape);
    if (!saved->has_shape && !self->source)
        return world_missing("shape", self->error);
    if (!saved->has_shape &&
        !self->source->load(self->source->user, saved->digest.data, arena, &bytes, self->error))
        return false;
    const Orrery__V1__Shape *shape =
        saved_unpack(&orrery__v1__shape__descriptor, bytes, arena, self->error);
    if (!shape)
        return wire_error_in_field(self->error, "shape");
    if (world_is_stored(shape) && !world_hold_geometry(self->room, shape, 0, held, self->error))
        return wire_error_in_field(self->error, "shape");
    return (*held && memcmp((*held)->digest, saved->digest.data, GEOMETRY_DIGEST_BYTES) == 0) ||
           world_refuse_field("shape", "is damaged: it does not match its digest", self->error);
}

static bool restore_geometry(restoring *self, size_t index)
{
    const Orrery__Storage__V1__WorldGeometry *saved = self->whole->geometries[index];
    if (saved->digest.len != GEOMETRY_DIGEST_BYTES)
        return world_refuse_field("digest", "is no SHA-256", self->error);
    geometry_store *store = self->room->store;
    stored_geometry *held = store ? geometry_store_find(store, saved->digest.data) : NULL;
    wire_arena arena = {.limit_bytes = self->arena.limit_bytes};
    const bool restored = (held || build_geometry(self, saved, &arena, &held)) &&
                          geometry_set_put(&self->geometries, self->whole->n_geometries, index,
                                           held, &self->geometry_memory, self->error);
    wire_arena_release(&arena);
    stored_geometry_drop(held);
    return restored;
}

static bool restore_geometries(restoring *self)
{
    for (size_t i = 0; i < self->whole->n_geometries; i++)
        if (!restore_geometry(self, i))
            return wire_error_in_field(self->error, "geometries[%zu]", i);
    return true;
}

// The rest

// Bounds and a speed that the scene left out stay as they were when the world was made.
static bool restore_system(restoring *self)
{
    world *room = self->room;
    orr_system_def stated;
    if (!world_define_system(self->scene, &stated, self->error) ||
        !world_apply_caps(self->scene, self->settings, &stated, self->error))
        return false;
    if (!world_restore_system(room, saved_bytes(self->state->system),
                              self->geometries ? self->geometries->of_shape : NULL,
                              self->whole->n_geometries, &room->system, self->error))
        return wire_error_in_field(self->error, "system");
    orr_system_def def = stated;
    orr_system_get_def(room->system, &def);
    if (def.kind != stated.kind || def.units_per_metre != stated.units_per_metre)
        return world_refuse_field("system", "contradicts the settings", self->error);
    return world_follow_system(room, self->scene, &def, self->error);
}

static bool restore_game(restoring *self)
{
    world *room = self->room;
    for (size_t i = 0; i < self->state->n_game; i++) {
        Orrery__V1__SetGameState set = ORRERY__V1__SET_GAME_STATE__INIT;
        set.key = self->state->game[i]->key;
        set.json = self->state->game[i]->json;
        set.hidden = self->state->game[i]->hidden;
        if (!world_game_set(&room->game, &room->memory, &set, world_next_revision(room),
                            self->error))
            return wire_error_in_field(self->error, "game[%zu]", i);
    }
    return true;
}

static void restore_counts(world *room, const Orrery__Storage__V1__WorldCounts *counts)
{
    if (!counts)
        return;
    room->impact_impulses = counts->impact_impulses;
    room->impact_truncations = counts->impact_truncations;
    room->fallbacks = (world_fallbacks){counts->collapses, counts->failed_solves,
                                        counts->large_islands, counts->deep_overlaps};
}

static bool fill(restoring *self)
{
    world *room = self->room;
    wire_error *error = self->error;
    room->tick = self->whole->tick;
    restore_counts(room, self->state->counts);
    if (!restore_geometries(self) || !restore_system(self) ||
        !world_metadata_load(&room->metadata, self->scene, &room->memory, error) ||
        !world_layers_load(&room->layers, self->scene, &room->memory, error) ||
        !world_restore_things(room, self->state, self->geometries, error) || !restore_game(self) ||
        !world_open(room, self->scene, error) ||
        !world_restore_timeline(room, self->state, self->geometries, error))
        return false;
    room->terms.scene_bodies = self->state->scene_bodies;
    room->live = true;
    return rewind_start(room, self->scene, error);
}

world *world_restore(wire_bytes checkpoint, const world_geometry_source *source,
                     const world_settings *settings, bool *is_exact, wire_error *error)
{
    const size_t cap = settings->max_memory_bytes;
    restoring made = {
        .settings = settings,
        .source = source,
        .arena = {.limit_bytes = cap < SIZE_MAX / 4 ? 2 * cap + SPARE_BYTES : SIZE_MAX},
        .geometry_memory = {.limit_bytes = cap},
        .error = error};
    made.room = unpack(&made, checkpoint) ? world_begin(made.scene, settings, error) : NULL;
    const bool restored = made.room && fill(&made);
    *is_exact = restored && made.whole->simulation_revision == orr_simulation_revision();
    geometry_set_release(made.geometries, &made.geometry_memory);
    wire_arena_release(&made.arena);
    if (restored)
        return made.room;
    world_destroy(made.room);
    if (error->code != WIRE_CODE(LIMIT) && error->code != WIRE_CODE(UNSUPPORTED))
        error->code = WIRE_CODE(INVALID);
    wire_error_in_source(error, "checkpoint");
    return NULL;
}
