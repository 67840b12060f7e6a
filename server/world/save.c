// Writes a world's checkpoint. Descriptions are kept packed already, so it is mostly copying.
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "world/definitions.h"
#include "world/mirror.h"
#include "world/saving.h"

typedef Orrery__Storage__V1__WorldState saved_state;

// A checkpoint in the making. If its arena runs out, that is noticed at the end.
typedef struct saving {
    world *room;
    system_copy system;
    wire_arena arena;
} saving;

// Returns a list of pointers to `count` messages with no field set, or null.
static void *new_messages(saving *self, const ProtobufCMessageDescriptor *descriptor, size_t count)
{
    char *messages = wire_arena_allocate(&self->arena, count, descriptor->sizeof_message);
    void **list = messages ? wire_arena_allocate(&self->arena, count, sizeof *list) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        list[i] = messages + i * descriptor->sizeof_message;
        protobuf_c_message_init(descriptor, list[i]);
    }
    return list;
}

static uint32_t *list_places(saving *self, const geometry_set *set, size_t *count)
{
    uint32_t *places = set ? wire_arena_allocate(&self->arena, set->count, sizeof *places) : NULL;
    for (*count = 0; places && *count < set->count; ++*count)
        places[*count] = system_copy_place_of(&self->system, set->of_shape[*count]);
    return places;
}

static void save_things(saving *self, registry *things, Orrery__Storage__V1__WorldThings *out)
{
    orrery__storage__v1__world_things__init(out);
    SET_FIELD(*out, last_id, things->last_id);
    out->present = new_messages(self, &orrery__storage__v1__world_thing__descriptor, things->count);
    for (world_link *at = things->all.next; out->present && at != &things->all; at = at->next) {
        const registry_entry *entry = registry_entry_in_all(at);
        if (!entry->handle)
            continue;
        Orrery__Storage__V1__WorldThing *thing = out->present[out->n_present++];
        SET_FIELD(*thing, handle, entry->handle);
        SET_FIELD(*thing, description, saved_field(registry_description(entry)));
        thing->geometries = list_places(self, entry->geometries, &thing->n_geometries);
    }
}

static void save_timeline(saving *self, saved_state *out)
{
    const world_timeline *timeline = &self->room->timeline;
    out->timeline = new_messages(self, &orrery__storage__v1__world_timeline_entry__descriptor,
                                 timeline->count - timeline->next);
    for (size_t i = timeline->next; out->timeline && i < timeline->count; i++) {
        const timeline_entry *entry = &timeline->entries[i];
        Orrery__Storage__V1__WorldTimelineEntry *saved = out->timeline[out->n_timeline++];
        SET_FIELD(*saved, index, entry->index);
        SET_FIELD(*saved, command, saved_field(entry->command));
        saved->geometries = list_places(self, entry->geometries, &saved->n_geometries);
    }
}

static void save_game(saving *self, saved_state *out)
{
    const game_table *tables = self->room->game.tables;
    out->game = new_messages(self, &orrery__storage__v1__world_game_entry__descriptor,
                             tables[0].count + tables[1].count);
    for (int hidden = 0; out->game && hidden < 2; hidden++) {
        for (size_t i = 0; i < tables[hidden].count; i++) {
            game_entry *entry = tables[hidden].entries[i];
            if (!entry->json)
                continue;
            Orrery__Storage__V1__WorldGameEntry *saved = out->game[out->n_game++];
            saved->key = entry->key;
            saved->json = (char *)entry->json;
            saved->has_hidden = saved->hidden = hidden;
        }
    }
}

static Orrery__Storage__V1__WorldCounts counts_of(const world *room)
{
    Orrery__Storage__V1__WorldCounts counts = ORRERY__STORAGE__V1__WORLD_COUNTS__INIT;
    SET_FIELD(counts, impact_impulses, room->impact_impulses);
    SET_FIELD(counts, impact_truncations, room->impact_truncations);
    SET_FIELD(counts, collapses, room->fallbacks.collapses);
    SET_FIELD(counts, failed_solves, room->fallbacks.failed_solves);
    SET_FIELD(counts, large_islands, room->fallbacks.large_islands);
    SET_FIELD(counts, deep_overlaps, room->fallbacks.deep_overlaps);
    return counts;
}

// In the arena.
static wire_bytes pack_state(saving *self)
{
    world *room = self->room;
    Orrery__Storage__V1__WorldThings bodies;
    Orrery__Storage__V1__WorldThings joints;
    Orrery__Storage__V1__WorldThings forces;
    Orrery__Storage__V1__WorldCounts counts = counts_of(room);
    saved_state state = ORRERY__STORAGE__V1__WORLD_STATE__INIT;
    SET_FIELD(state, settings, saved_field(room->settings));
    SET_FIELD(state, system, saved_field((wire_bytes){self->system.data, self->system.size}));
    SET_FIELD(state, last_shape_id, room->last_shape_id);
    SET_FIELD(state, scene_bodies, room->terms.scene_bodies);
    save_things(self, &room->bodies, state.bodies = &bodies);
    save_things(self, &room->joints, state.joints = &joints);
    save_things(self, &room->forces, state.forces = &forces);
    save_timeline(self, &state);
    save_game(self, &state);
    state.counts = &counts;
    uint8_t *packed =
        wire_arena_allocate(&self->arena, protobuf_c_message_get_packed_size(&state.base), 1);
    return (wire_bytes){packed, packed ? protobuf_c_message_pack(&state.base, packed) : 0};
}

static bool pack_checkpoint(saving *self, world_geometry_place place, world_checkpoint *out)
{
    const system_copy *system = &self->system;
    const wire_bytes state = pack_state(self);
    Orrery__Storage__V1__WorldCheckpoint whole = ORRERY__STORAGE__V1__WORLD_CHECKPOINT__INIT;
    whole.geometries = new_messages(self, &orrery__storage__v1__world_geometry__descriptor,
                                    system->geometry_count);
    if (!state.data || !whole.geometries || self->arena.exhausted)
        return false;
    SET_FIELD(whole, format_version, WORLD_FORMAT_VERSION);
    SET_FIELD(whole, simulation_revision, orr_simulation_revision());
    SET_FIELD(whole, tick, self->room->tick);
    SET_FIELD(whole, state, saved_field(state));
    SET_FIELD(whole, checksum, XXH3_64bits_withSeed(state.data, state.size, whole.tick));
    for (size_t i = 0; i < system->geometry_count; i++) {
        const stored_geometry *geometry = system->geometries[i];
        Orrery__Storage__V1__WorldGeometry *saved = whole.geometries[whole.n_geometries++];
        SET_FIELD(*saved, digest,
                  saved_field((wire_bytes){geometry->digest, GEOMETRY_DIGEST_BYTES}));
        saved->has_shape = place == WORLD_GEOMETRY_INSIDE;
        saved->shape = saved_field(geometry->shape);
    }
    out->data = malloc(protobuf_c_message_get_packed_size(&whole.base));
    out->size = out->data ? protobuf_c_message_pack(&whole.base, out->data) : 0;
    return out->data != NULL;
}

bool world_save(world *self, world_geometry_place place, world_checkpoint *out, wire_error *error)
{
    *out = (world_checkpoint){0};
    if (self->mirror)
        return mirror_refuse("a checkpoint", error);
    // It is no larger than the world, which has its cap.
    saving made = {.room = self, .arena = {.limit_bytes = SIZE_MAX}};
    const bool saved =
        world_copy_system(self, &made.system, error) &&
        (pack_checkpoint(&made, place, out) || wire_fail(error, WIRE_CODE(LIMIT), "out of memory"));
    if (saved) {
        out->geometries = made.system.geometries;
        made.system.geometries = NULL;
        while (out->geometry_count < made.system.geometry_count)
            stored_geometry_hold(out->geometries[out->geometry_count++]);
    }
    system_copy_release(&made.system);
    wire_arena_release(&made.arena);
    return saved;
}

void world_checkpoint_release(world_checkpoint *self)
{
    for (size_t i = 0; i < self->geometry_count; i++)
        stored_geometry_drop(self->geometries[i]);
    free(self->geometries);
    free(self->data);
    *self = (world_checkpoint){0};
}
