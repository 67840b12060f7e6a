// A mirror's life: made from a description of its original, fed, and emptied for a keyframe.
#include <string.h>

#include "world/definitions.h"
#include "world/mirror_private.h"
#include "world/survey.h"

// Making

typedef struct description {
    Orrery__V1__Scene scene;
    Orrery__V1__Precision precision;
    double gravity[3];
} description;

static bool describe_metadata(world_metadata metadata, wire_arena *arena, Orrery__V1__Scene *scene)
{
    Orrery__V1__Scene__MetadataEntry *entries =
        wire_arena_allocate(arena, metadata.count, sizeof *entries);
    scene->metadata = wire_arena_allocate(arena, metadata.count, sizeof *scene->metadata);
    if (!entries || !scene->metadata)
        return false;
    for (size_t i = 0; i < metadata.count; i++) {
        entries[i] = (Orrery__V1__Scene__MetadataEntry)ORRERY__V1__SCENE__METADATA_ENTRY__INIT;
        entries[i].key = metadata.entries[i]->key;
        entries[i].value = metadata.entries[i]->value;
        scene->metadata[scene->n_metadata++] = &entries[i];
    }
    return true;
}

Orrery__V1__Scene *mirror_describe_original(const world *original, wire_arena *arena)
{
    description *made = wire_arena_allocate(arena, 1, sizeof *made);
    if (!made)
        return NULL;
    *made = (description){.scene = ORRERY__V1__SCENE__INIT, .precision = original->precision};
    Orrery__V1__Scene *scene = &made->scene;
    SET_FIELD(*scene, system, original->kind);
    SET_FIELD(*scene, tick_rate, original->tick_rate);
    SET_FIELD(*scene, units_per_metre, original->units_per_metre);
    scene->precision = &made->precision;
    world_write_vector(original->gravity, made->gravity);
    scene->gravity = made->gravity;
    scene->n_gravity = 3;
    return describe_metadata(original->metadata, arena, scene) ? scene : NULL;
}

static bool take_description(world *self, const Orrery__V1__Scene *room, wire_error *error)
{
    if (room->system == ORRERY__V1__SYSTEM__SYSTEM_UNSPECIFIED)
        return world_missing("system", error);
    if (!(room->units_per_metre > 0))
        return world_refuse_field("units_per_metre", "must be above 0", error);
    if (!compact_grid_init(&self->mirror->grid, room->precision))
        return world_refuse_field("precision", "is incomplete or out of range", error);
    // Field by field, since the message may point at unknown ones.
    orrery__v1__precision__init(&self->precision);
    SET_FIELD(self->precision, position, room->precision->position);
    SET_FIELD(self->precision, rotation_bits, room->precision->rotation_bits);
    SET_FIELD(self->precision, velocity, room->precision->velocity);
    SET_FIELD(self->precision, angular_velocity, room->precision->angular_velocity);
    Orrery__V1__Scene terms = ORRERY__V1__SCENE__INIT;
    Orrery__V1__Players players = ORRERY__V1__PLAYERS__INIT;
    if (room->players && room->players->has_view_radius) {
        SET_FIELD(players, view_radius, room->players->view_radius);
        terms.players = &players;
    }
    return READ_NEEDED_VECTOR(room, gravity, &self->gravity, error) &&
           world_metadata_load(&self->metadata, room, &self->memory, error) &&
           world_load_players(self, &terms, error);
}

world *mirror_create(const Orrery__V1__Scene *room, const world_settings *settings,
                     wire_error *error)
{
    world *self = world_begin(room, settings, error);
    if (!self)
        return NULL;
    // What it keeps is not built, and so must not get into a store that others use.
    self->store = NULL;
    self->persistent = false;
    self->oldest_revision = ++self->revision;
    self->mirror = world_allocate(&self->memory, sizeof *self->mirror, error);
    if (self->mirror && take_description(self, room, error))
        return self;
    world_destroy(self);
    return NULL;
}

void mirror_release(world *self)
{
    if (!self->mirror)
        return;
    mirror_release_states(self);
    mirror_release_touches(self);
    world_release(&self->memory, self->mirror, sizeof *self->mirror);
}

bool world_is_mirror(const world *self)
{
    return self->mirror != NULL;
}

void mirror_mark_changed(world *self)
{
    self->revision++;
}

void mirror_rewind(world *self, uint64_t tick)
{
    self->tick = self->mirror->fed_tick = tick;
}

bool mirror_refuse(const char *what, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(WRONG_STATE),
                     "%s needs a live room, and this is a replay or a delayed view", what);
}

// Feeding

static void empty(world *self)
{
    mirror_remove_everything(self);
    world_forget_before(self, ++self->revision);
    world_game_release(&self->game, &self->memory);
    self->game = (world_game){0};
    self->bodies.last_id = self->joints.last_id = self->forces.last_id = 0;
    self->event_count = 0;
    mirror_release_states(self);
    mirror_release_touches(self);
}

static bool set_key(const feeding *now, size_t index, const char *json)
{
    world *room = now->room;
    Orrery__V1__SetGameState set = ORRERY__V1__SET_GAME_STATE__INIT;
    set.key = now->snapshot->game_state[index]->key;
    set.json = (char *)json;
    return world_game_set(&room->game, &room->memory, &set, world_next_revision(room),
                          now->error) ||
           wire_error_in_field(now->error, "game_state[%zu]", index);
}

// All are removed first, since the table may be over its limits halfway through the changes.
static bool feed_game_state(const feeding *now)
{
    Orrery__V1__GameStateEntry *const *entries = now->snapshot->game_state;
    for (size_t i = 0; i < now->snapshot->n_game_state; i++)
        if (!set_key(now, i, NULL))
            return false;
    for (size_t i = 0; i < now->snapshot->n_game_state; i++)
        if (entries[i]->json && !set_key(now, i, entries[i]->json))
            return false;
    return true;
}

bool mirror_feed(world *self, const mirror_input *input, wire_error *error)
{
    if (input->snapshot->keyframe)
        empty(self);
    else if (!self->mirror->has_keyframe)
        return wire_fail(error, WIRE_CODE(INVALID), "must be a keyframe, as nothing is before it");
    // So that a body which goes before a view's next snapshot has been somewhere. That reports a
    // failure.
    if (self->survey)
        survey_catch_up(self->survey);

    feeding now = {self, input->snapshot, input->geometries, input->geometry_count, error};
    const bool fed = mirror_feed_things(&now) && mirror_feed_states(&now) &&
                     mirror_feed_events(&now) && feed_game_state(&now);
    self->revision++;
    self->mirror->has_keyframe = fed;
    self->mirror->fed_tick = self->tick;
    if (fed)
        return true;
    empty(self);
    if (error->code != WIRE_CODE(LIMIT))
        error->code = WIRE_CODE(INVALID);
    return false;
}
