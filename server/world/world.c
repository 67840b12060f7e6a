// A world's life: built from a scene, stepped tick by tick, and destroyed.
#include "world/world.h"
#include "compact/grid.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wire/decode.h"
#include "world/caps.h"
#include "world/definitions.h"
#include "world/motion.h"
#include "world/rewind.h"
#include "world/survey.h"

enum {
    FASTEST_TICK_RATE = 240,
    // The most that the engine allows. The world applies the room's own limit.
    ENGINE_MAX_BODIES = 1 << 24,
};

world_settings world_default_settings(void)
{
    return (world_settings){.max_bodies = 65536,
                            .max_triangles = 2000000,
                            .max_memory_bytes = (size_t)1 << 30,
                            .max_tick_rate = FASTEST_TICK_RATE};
}

static bool check_tick_rate(const Orrery__V1__Scene *scene, wire_error *error)
{
    if (scene->tick_rate >= 1 && scene->tick_rate <= FASTEST_TICK_RATE)
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be from 1 to %d, got %" PRIu32, FASTEST_TICK_RATE,
              scene->tick_rate);
    return wire_error_in_field(error, "tick_rate");
}

bool world_follow_system(world *self, const Orrery__V1__Scene *scene, const orr_system_def *def,
                         wire_error *error)
{
    self->gravity = def->gravity;
    const orr_vec3 low = def->bounds_min, high = def->bounds_max;
    const compact_reach reach = {
        .units_per_metre = scene->units_per_metre,
        .position = fmax(-fmin(low.x, fmin(low.y, low.z)), fmax(high.x, fmax(high.y, high.z))),
        .speed = def->max_speed};
    return compact_settle_precision(scene->precision, reach, &self->precision, error) ||
           wire_error_in_field(error, "precision");
}

static bool create_system(world *self, const Orrery__V1__Scene *scene,
                          const world_settings *settings, wire_error *error)
{
    orr_system_def def;
    if (!world_define_system(scene, &def, error) || !world_apply_caps(scene, settings, &def, error))
        return false;
    def.max_bodies = ENGINE_MAX_BODIES;
    def.allocator = world_engine_allocator(&self->memory);
    orr_error refusal;
    const orr_status status = orr_system_create(&def, &self->system, &refusal);
    return status == ORR_OK ? world_follow_system(self, scene, &def, error)
                            : world_refused(self, status, refusal.message, error);
}

// Pairs go last, so that a scene may list one before its materials.
static bool set_materials(world *self, const Orrery__V1__Scene *scene, wire_error *error)
{
    for (int pairs = 0; pairs < 2; pairs++)
        for (size_t i = 0; i < scene->n_materials; i++)
            if ((scene->materials[i]->with != NULL) == pairs &&
                !world_set_material(self, scene->materials[i], error))
                return wire_error_in_field(error, "materials[%zu]", i);
    return true;
}

static size_t settings_size(const world *self)
{
    return self->settings.size + (self->rules_name ? strlen(self->rules_name) + 1 : 0);
}

static bool keep_settings(world *self, const Orrery__V1__Scene *scene, wire_error *error)
{
    Orrery__V1__Scene lasting = *scene;
    lasting.n_bodies = lasting.n_joints = lasting.n_forces = lasting.n_nets = lasting.n_ropes = 0;
    lasting.n_materials = lasting.n_timeline = 0;
    lasting.impacts = NULL;
    const size_t size = protobuf_c_message_get_packed_size(&lasting.base);
    const size_t name_size = scene->rules ? strlen(scene->rules) + 1 : 0;
    uint8_t *block = world_allocate(&self->memory, size + name_size, error);
    if (!block)
        return false;
    self->settings = (wire_bytes){block, protobuf_c_message_pack(&lasting.base, block)};
    self->rules_name = scene->rules ? memcpy(block + size, scene->rules, name_size) : NULL;
    return true;
}

bool world_open(world *self, const Orrery__V1__Scene *scene, wire_error *error)
{
    self->oldest_revision = ++self->revision;
    if (!world_load_players(self, scene, error))
        return false;
    if (world_limits_sight(self) && !survey_hold(self))
        return world_out_of_memory(&self->memory, error);
    return keep_settings(self, scene, error);
}

static bool populate(world *self, const Orrery__V1__Scene *scene, wire_error *error)
{
    if (scene->impacts && !world_set_impacts(self, scene->impacts, error))
        return wire_error_in_field(error, "impacts");
    if (!world_metadata_load(&self->metadata, scene, &self->memory, error) ||
        !set_materials(self, scene, error) ||
        !world_layers_load(&self->layers, scene, &self->memory, error))
        return false;
    for (size_t i = 0; i < scene->n_bodies; i++) {
        self->place = (world_place){.list = "bodies", .index = i};
        if (!world_add_body(self, scene->bodies[i], NULL, error))
            return wire_error_in_field(error, "bodies[%zu]", i);
    }
    for (size_t i = 0; i < scene->n_nets; i++)
        if (!world_add_net(self, scene->nets[i], error))
            return wire_error_in_field(error, "nets[%zu]", i);
    for (size_t i = 0; i < scene->n_ropes; i++)
        if (!world_add_rope(self, scene->ropes[i], error))
            return wire_error_in_field(error, "ropes[%zu]", i);
    for (size_t i = 0; i < scene->n_joints; i++)
        if (!world_add_joint(self, scene->joints[i], error))
            return wire_error_in_field(error, "joints[%zu]", i);
    for (size_t i = 0; i < scene->n_forces; i++)
        if (!world_add_force(self, scene->forces[i], error))
            return wire_error_in_field(error, "forces[%zu]", i);
    return world_open(self, scene, error) && world_load_timeline(self, scene, error);
}

world *world_begin(const Orrery__V1__Scene *scene, const world_settings *settings,
                   wire_error *error)
{
    if (!check_tick_rate(scene, error))
        return NULL;
    world *self = malloc(sizeof *self);
    if (!self) {
        wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
        return NULL;
    }
    *self = (world){.memory = {.limit_bytes = settings->max_memory_bytes},
                    .tick = settings->first_tick,
                    .max_bodies = settings->max_bodies,
                    .max_triangles = settings->max_triangles,
                    .store = settings->store,
                    .kind = scene->system,
                    .persistent = scene->persistent,
                    .record = scene->record,
                    .tick_rate = scene->tick_rate,
                    .units_per_metre = scene->units_per_metre};
    registry_init(&self->bodies, &self->memory, &orrery__v1__added_body__descriptor);
    registry_init(&self->joints, &self->memory, &orrery__v1__added_joint__descriptor);
    registry_init(&self->forces, &self->memory, &orrery__v1__added_force__descriptor);
    return self;
}

static world *build(const Orrery__V1__Scene *scene, const world_settings *settings,
                    wire_error *error)
{
    world *self = world_begin(scene, settings, error);
    if (self && create_system(self, scene, settings, error) && populate(self, scene, error))
        return self;
    world_destroy(self);
    return NULL;
}

// On a world of its own, so that the engine's checks are used and none is written twice.
static bool check_timeline(world *self, const Orrery__V1__Scene *scene, world_settings settings,
                           wire_error *error)
{
    if (scene->n_timeline == 0)
        return true;
    settings.store = self->store;
    world *rehearsal = build(scene, &settings, error);
    const bool playable = rehearsal && world_rehearse_timeline(rehearsal, error);
    if (playable) {
        world_warnings_release(&self->warnings);
        self->warnings = world_take_warnings(rehearsal);
    }
    world_destroy(rehearsal);
    return playable;
}

world *world_create(const Orrery__V1__Scene *scene, const world_settings *settings,
                    wire_error *error)
{
    if (!wire_refuse_unknown_fields(&scene->base, error))
        return NULL;
    wire_arena arena = {.limit_bytes = settings->max_memory_bytes};
    const Orrery__V1__Scene *lifted = world_lift(scene->system, &scene->base, &arena, error);
    world *self = lifted ? build(lifted, settings, error) : NULL;
    if (self)
        self->live =
            check_timeline(self, lifted, *settings, error) && rewind_start(self, lifted, error);
    wire_arena_release(&arena);
    if (self && self->live)
        return self;
    world_destroy(self);
    return NULL;
}

void world_destroy(world *self)
{
    if (!self)
        return;
    if (world_limits_sight(self))
        survey_drop(self->survey);
    world_metadata_release(&self->metadata, &self->memory);
    if (self->rewind)
        rewind_release(self);
    world_game_release(&self->game, &self->memory);
    world_release_timeline(self);
    registry_release(&self->forces);
    registry_release(&self->joints);
    registry_release(&self->bodies);
    owners_release(&self->owners, &self->memory);
    orr_system_destroy(self->system);
    mirror_release(self);
    world_release_events(self);
    world_layers_release(&self->layers, &self->memory);
    world_release(&self->memory, (void *)self->settings.data, settings_size(self));
    world_warnings_release(&self->warnings);
    geometry_store_release(self->own_store);
    free(self);
}

// Bodies that are still awake need no note: the engine lists them when a stream asks.
static void note_body_events(world *self)
{
    size_t count = 0;
    const orr_body_event *events = orr_system_body_events(self->system, &count);
    for (size_t i = 0; i < count; i++) {
        registry_entry *body = registry_find_id(&self->bodies, world_body_id(events[i].user_data));
        if (!body)
            continue;
        if (events[i].kind == ORR_BODY_LEFT_BOUNDS)
            world_note_removal(self, body, ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_LEFT_BOUNDS);
        else
            registry_touch(&self->bodies, body, world_next_revision(self));
    }
}

static void add_up_counts(world *self)
{
    const orr_system *system = self->system;
    self->impact_impulses += orr_system_count(system, ORR_COUNT_IMPACT_IMPULSES);
    self->impact_truncations += orr_system_count(system, ORR_COUNT_IMPACT_TRUNCATIONS);
    self->fallbacks.collapses += orr_system_count(system, ORR_COUNT_COLLAPSES);
    self->fallbacks.failed_solves += orr_system_count(system, ORR_COUNT_FAILED_SOLVES);
    self->fallbacks.large_islands += orr_system_count(system, ORR_COUNT_LARGE_ISLANDS);
    self->fallbacks.deep_overlaps += orr_system_count(system, ORR_COUNT_DEEP_OVERLAPS);
}

static bool fail_at_tick(const world *self, const wire_error *cause, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed at tick %" PRIu64 ": %s", self->tick,
                     cause->message);
}

static bool simulate_one_tick(world *self, orr_workspace *workspace, wire_error *error)
{
    const orr_status status = orr_system_update(self->system, workspace, 1.0 / self->tick_rate);
    wire_error cause;
    const bool stepped = world_accepted(self, status, &cause) && world_note_events(self, &cause);
    note_body_events(self);
    add_up_counts(self);
    self->revision++;
    return stepped || fail_at_tick(self, &cause, error);
}

static bool is_idle(const world *self)
{
    return self->mirror || orr_system_is_idle(self->system);
}

bool world_step(world *self, orr_workspace *workspace, world_skipped_fn *on_skipped, void *user,
                wire_error *error)
{
    self->event_count = 0;
    if (!world_play_timeline(self, on_skipped, user, error))
        return fail_at_tick(self, error, error);
    // So that a body which goes before the next snapshot has been somewhere. That reports a
    // failure.
    if (self->survey)
        survey_catch_up(self->survey);
    if (!is_idle(self) && !simulate_one_tick(self, workspace, error))
        return false;
    self->tick++;
    return !self->rewind || rewind_note_step(self, error);
}

uint64_t world_tick(const world *self)
{
    return self->tick;
}

uint64_t world_idle_until(const world *self)
{
    const uint64_t next = world_game_next_tick(&self->game, world_next_timeline_tick(self));
    return next > self->tick && is_idle(self) ? next : self->tick;
}

void world_skip_to(world *self, uint64_t tick)
{
    const uint64_t limit = world_idle_until(self);
    if (tick > self->tick)
        self->tick = tick < limit ? tick : limit;
}

size_t world_memory_limit(const world *self)
{
    return self->memory.limit_bytes;
}

bool world_charge(world *self, size_t *charged, size_t bytes, wire_error *error)
{
    world_memory *memory = &self->memory;
    memory->used_bytes = memory->used_bytes - *charged + bytes;
    *charged = bytes;
    return memory->used_bytes <= memory->limit_bytes || wire_note_cap_reached() ||
           world_out_of_memory(memory, error);
}

const Orrery__V1__Precision *world_precision(const world *self)
{
    return &self->precision;
}

world_info world_describe(const world *self)
{
    return (world_info){
        .system = self->kind,
        .tick_rate = self->tick_rate,
        .units_per_metre = self->units_per_metre,
        .bodies = self->bodies.count,
        .awake_bodies = (uint32_t)world_awake_count(self),
        .impact_impulses = self->impact_impulses,
        .impact_truncations = self->impact_truncations,
        .fallbacks = self->fallbacks,
        .metadata = self->metadata,
        .gravity = self->gravity,
        .persistent = self->persistent,
        .record = self->record,
        .rules = self->rules_name,
        .triangles = self->triangles,
        .memory_bytes = self->memory.used_bytes,
    };
}

world_game *world_game_of(world *self)
{
    return &self->game;
}

const char *world_diagnosis(const world *self)
{
    return self->mirror ? "" : orr_system_diagnosis(self->system);
}

uint64_t world_hash(const world *self)
{
    const uint64_t physics = self->mirror ? 0 : orr_system_hash(self->system);
    return world_hash_owners(self, world_game_hash(&self->game, physics));
}

uint32_t world_motion_digest(const world *self)
{
    return orr_system_motion_digest(self->system);
}
