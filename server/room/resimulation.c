// Restores a checkpoint, re-applies the journal, and compares the world with the tape as it goes.
#include "room/resimulation.h"

#include <inttypes.h>
#include <string.h>

#include "orrery/storage/v1/world.pb-c.h"
#include "room/journal.h"
#include "wire/decode.h"
#include "world/checkpoint.h"

#define EVENT(name) ORRERY__STORAGE__V1__JOURNAL_ENTRY__EVENT_##name

/// A world that has gone another way may be awake where the original slept for days. It gets ten
/// minutes at 60 Hz to come to rest.
#define MAX_EXTRA_STEPS 36000
/// As for a checkpoint: ticks up to this stay exact in a double and in Lua.
#define LATEST_TICK (UINT64_C(1) << 52)
/// Unpacked, an entry of four bytes takes about 80.
#define UNPACKED_BYTES_PER_BYTE 32
#define UNPACKED_SPARE_BYTES ((size_t)1 << 20)

bool resimulation_open(resimulation *self, const tape_source *source, uint64_t stop_tick,
                       wire_error *error)
{
    *self =
        (resimulation){.source = source, .stop_tick = stop_tick, .workspace = source->workspace};
    if (self->workspace)
        return true;
    const orr_workspace_def def = orr_default_workspace();
    orr_error refusal;
    if (orr_workspace_create(&def, &self->own_workspace, &refusal) != ORR_OK)
        return wire_fail(error, WIRE_CODE(LIMIT), "%s", refusal.message);
    self->workspace = self->own_workspace;
    return true;
}

void resimulation_release(resimulation *self)
{
    world_destroy(self->world);
    free(self->template_name);
    orr_workspace_destroy(self->own_workspace);
    *self = (resimulation){0};
}

static bool fail_for_damage(wire_error *error, const char *what)
{
    return wire_fail(error, WIRE_CODE(STORAGE), "it is damaged: %s", what);
}

static const void *unpack(const ProtobufCMessageDescriptor *descriptor, ProtobufCBinaryData bytes,
                          wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *message = NULL;
    if (wire_decode(descriptor, (wire_bytes){bytes.data, bytes.len}, WIRE_STRICT, arena, &message,
                    error) == WIRE_DECODED)
        return message;
    if (!arena->exhausted)
        wire_fail(error, WIRE_CODE(STORAGE), "it is damaged: it holds no sound %s",
                  descriptor->short_name);
    return NULL;
}

static ProtobufCBinaryData body_of(const piece *any)
{
    return (ProtobufCBinaryData){any->body.size, any->body.data};
}

static wire_arena arena_for(const resimulation *self, size_t packed_size)
{
    const uint64_t most = (uint64_t)packed_size * UNPACKED_BYTES_PER_BYTE + UNPACKED_SPARE_BYTES;
    const uint64_t allowed = (uint64_t)self->source->settings->max_memory_bytes / 2 +
                             2 * (uint64_t)packed_size + UNPACKED_SPARE_BYTES;
    return (wire_arena){.limit_bytes = (size_t)(most < allowed ? most : allowed)};
}

// Checkpoints

static bool load_geometry(void *user, const uint8_t digest[GEOMETRY_DIGEST_BYTES],
                          wire_arena *arena, wire_bytes *shape, wire_error *error)
{
    piece *found = store_read_geometry(user, digest, error);
    if (!found)
        return false;
    uint8_t *copy = wire_arena_allocate(arena, found->body.size, 1);
    if (copy && found->body.size)
        memcpy(copy, found->body.data, found->body.size);
    *shape = (wire_bytes){copy, found->body.size};
    piece_destroy(found);
    return copy || wire_fail(error, WIRE_CODE(LIMIT), "is over the room's limit on memory");
}

static world *restore(const resimulation *self, const STORED(RoomCheckpoint) * saved,
                      bool *is_comparable, wire_error *error)
{
    const world_geometry_source geometries = {load_geometry, self->source->reader};
    world *restored = world_restore((wire_bytes){saved->world.data, saved->world.len}, &geometries,
                                    self->source->settings, is_comparable, error);
    if (!restored && error->code == WIRE_CODE(INVALID))
        error->code = WIRE_CODE(STORAGE);
    if (!restored || !*is_comparable || world_hash(restored) == saved->hash)
        return restored;
    world_destroy(restored);
    fail_for_damage(error, "the world that it holds does not have its hash");
    return NULL;
}

// Only an error needs another revision's number, so the usual case unpacks nothing twice.
static uint32_t revision_of(const STORED(RoomCheckpoint) * saved, wire_arena *arena)
{
    wire_error unused;
    const STORED(WorldCheckpoint) *whole =
        unpack(&orrery__storage__v1__world_checkpoint__descriptor, saved->world, arena, &unused);
    return whole ? whole->simulation_revision : 0;
}

static bool adopt(resimulation *self, const STORED(RoomCheckpoint) * saved, wire_arena *arena,
                  wire_error *error)
{
    const size_t name_size = saved->template_name ? strlen(saved->template_name) + 1 : 0;
    char *name = name_size ? malloc(name_size) : NULL;
    if (name_size && !name)
        return fail_for_memory(error);
    bool is_comparable = false;
    world *restored = restore(self, saved, &is_comparable, error);
    if (!restored) {
        free(name);
        return false;
    }
    world_destroy(self->world);
    free(self->template_name);
    *self = (resimulation){
        .source = self->source,
        .stop_tick = self->stop_tick,
        .workspace = self->workspace,
        .own_workspace = self->own_workspace,
        .world = restored,
        .template_name = name ? memcpy(name, saved->template_name, name_size) : NULL,
        .is_pooled = saved->pooled,
        .revision = is_comparable ? orr_simulation_revision() : revision_of(saved, arena),
        .is_comparable = is_comparable,
        .tick = world_tick(restored),
        .paused = saved->paused,
        .has_stopped = world_tick(restored) >= self->stop_tick,
        .next_journal = saved->next_journal};
    const STORED(ScriptMark) *mark = saved->script;
    self->has_script_mark = mark != NULL;
    if (mark)
        self->script =
            (script_mark){mark->name_hash, mark->path_hash, mark->text_hash, mark->had_namesake};
    return true;
}

static bool name_place(const char *kind, const piece *any, wire_error *error)
{
    return wire_fail(error, error->code, "the %s at tick %" PRIu64 " (piece %" PRIu64 "): %s", kind,
                     any->first_tick, any->place, error->message);
}

bool resimulation_load(resimulation *self, const piece *checkpoint, wire_error *error)
{
    wire_arena arena = arena_for(self, checkpoint->body.size);
    const STORED(RoomCheckpoint) *saved = unpack(&orrery__storage__v1__room_checkpoint__descriptor,
                                                 body_of(checkpoint), &arena, error);
    const bool loaded = saved && adopt(self, saved, &arena, error);
    wire_arena_release(&arena);
    return loaded || name_place("checkpoint", checkpoint, error);
}

// Journals

static void diverge(resimulation *self, const char *how, const char *detail)
{
    if (self->has_diverged || !self->is_comparable)
        return;
    self->has_diverged = true;
    self->divergence_tick = world_tick(self->world);
    wire_fail(&self->divergence, WIRE_CODE(STORAGE), "%s%s", how, detail);
}

static bool step(resimulation *self, wire_error *error)
{
    if (!world_step(self->world, self->workspace, NULL, NULL, error))
        return false;
    world_forget_before(self->world, world_revision(self->world));
    return true;
}

/// Through ticks in which nothing changed, or to where it has to stop.
static bool idle_until(resimulation *self, uint64_t tick, wire_error *error)
{
    if (tick < self->tick || tick > LATEST_TICK)
        return fail_for_damage(error, "its ticks are out of order");
    self->has_stopped |= tick > self->stop_tick;
    self->tick = self->has_stopped ? self->stop_tick : tick;
    for (world_skip_to(self->world, self->tick);
         world_tick(self->world) < self->tick && self->extra_steps < MAX_EXTRA_STEPS;
         world_skip_to(self->world, self->tick)) {
        const uint64_t revision = world_revision(self->world);
        if (!step(self, error))
            return false;
        if (world_revision(self->world) == revision)
            continue;
        self->extra_steps++;
        diverge(self, "the world moves, where it was at rest", "");
    }
    return true;
}

typedef struct digest_list {
    const uint32_t *next;
    size_t count;
} digest_list;

static bool play_steps(resimulation *self, uint32_t count, digest_list *digests, wire_error *error)
{
    if (count > digests->count)
        return fail_for_damage(error, "it has more steps than digests");
    for (uint32_t i = 0; i < count && self->tick < self->stop_tick; i++, digests->count--) {
        if (!step(self, error))
            return false;
        self->tick++;
        self->steps++;
        if (world_motion_digest(self->world) != *digests->next++)
            diverge(self, "the bodies' motion is not as recorded", "");
    }
    return true;
}

// A limit is the operator's to raise, and skipping the command would lose it for good.
static bool apply(resimulation *self, const Orrery__V1__Command *command, wire_error *error)
{
    uint32_t id = 0;
    errno = 0;
    if (world_apply(self->world, command, &id, error)) {
        world_forget_before(self->world, world_revision(self->world));
        self->applied_commands++;
        return true;
    }
    const bool has_gone_another_way = !self->is_comparable || self->has_diverged;
    if (error->code == WIRE_CODE(UNSUPPORTED) ||
        (error->code == WIRE_CODE(LIMIT) && (!has_gone_another_way || wire_memory_is_out())))
        return false;
    self->skipped_commands++;
    diverge(self, "a command that applied then is refused: ", error->message);
    return true;
}

static bool play_command(resimulation *self, ProtobufCBinaryData packed, wire_error *error)
{
    wire_arena arena = {.limit_bytes = self->source->settings->max_memory_bytes};
    const Orrery__V1__Command *command =
        unpack(&orrery__v1__command__descriptor, packed, &arena, error);
    const bool played = command && apply(self, command, error);
    wire_arena_release(&arena);
    return played;
}

static bool play_entry(resimulation *self, const STORED(JournalEntry) * entry, digest_list *digests,
                       wire_error *error)
{
    // Steps may have been cut short at the stop, and then the next entry's tick is past it.
    if (!idle_until(self, entry->tick, error))
        return false;
    self->has_stopped |= self->tick == self->stop_tick && entry->event_case != EVENT(REACTION);
    if (self->has_stopped)
        return true;
    switch (entry->event_case) {
    case EVENT(COMMAND):
        return play_command(self, entry->command, error);
    case EVENT(REACTION):
        return play_command(self, entry->reaction, error);
    case EVENT(STEPS):
        return play_steps(self, entry->steps, digests, error);
    case EVENT(PAUSED):
        self->paused = entry->paused;
        return true;
    case EVENT(HASH):
        if (self->is_comparable && world_hash(self->world) != entry->hash)
            diverge(self, "the world's hash is not as recorded", "");
        return true;
    default:
        return wire_fail(error, WIRE_CODE(UNSUPPORTED), "it has an entry from a newer release");
    }
}

static bool play(resimulation *self, const STORED(Journal) * whole, wire_error *error)
{
    self->has_met_gap = whole->number > self->next_journal;
    if (whole->number != self->next_journal)
        return wire_fail(error, WIRE_CODE(STORAGE), "it does not go on from tick %" PRIu64,
                         self->tick);
    self->next_journal++;
    digest_list digests = {whole->digests, whole->n_digests};
    for (size_t i = 0; i < whole->n_entries && !self->has_stopped; i++)
        if (!play_entry(self, whole->entries[i], &digests, error))
            return false;
    if (!self->has_stopped && !idle_until(self, whole->last_tick, error))
        return false;
    // A step and its hooks are never in different pieces.
    self->has_stopped |= self->tick == self->stop_tick;
    return true;
}

bool resimulation_play(resimulation *self, const piece *next, wire_error *error)
{
    wire_arena arena = arena_for(self, next->body.size);
    const STORED(Journal) *whole =
        unpack(&orrery__storage__v1__journal__descriptor, body_of(next), &arena, error);
    const bool played = whole && play(self, whole, error);
    wire_arena_release(&arena);
    return played || name_place("journal", next, error);
}
