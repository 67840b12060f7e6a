// Finds the piece that a replay needs, or the first good one after it, and loads its geometries.
#include "net/storage/replay_source.h"

/// A reading tries this many places beyond damage: a minute of a busy persistent room's tape.
#define MOST_PLACES_SKIPPED 4096
/// If the index is damaged at a tick, it tries each second after it, for this many.
#define MOST_SECONDS_SKIPPED 64

/// One reading, as it goes on.
typedef struct search {
    replay_source *source;
    store_reader *reader;
    tape_info tape;
    reading_mail *order;
} search;

// Loading

static stored_geometry *hold_geometry(const search *self, const uint8_t *digest, wire_error *error)
{
    const replay_source *source = self->source;
    stored_geometry *held = geometry_store_find(source->geometries, digest);
    piece *stored = held ? NULL : store_read_geometry(self->reader, digest, error);
    if (stored)
        held = geometry_store_keep(source->geometries,
                                   (wire_bytes){stored->body.data, stored->body.size},
                                   source->max_memory_bytes, error);
    piece_destroy(stored);
    return held;
}

static bool hold_geometries(const search *self, frames_reel *loaded, wire_error *error)
{
    const piece_part digests = loaded->piece->digests;
    size_t bytes = 0;
    for (size_t at = 0; at < digests.size; at += PIECE_DIGEST_BYTES) {
        stored_geometry *held = hold_geometry(self, digests.data + at, error);
        if (!held)
            return false;
        loaded->geometries[loaded->geometry_count++] = held;
        bytes += held->memory_bytes;
        if (bytes > self->source->max_memory_bytes)
            return wire_fail(error, WIRE_CODE(LIMIT),
                             "its geometry takes more than a room may (--max-room-bytes)");
    }
    return true;
}

/// Sets the order's `found`.
static store_result load(const search *self, uint64_t from, wire_error *error)
{
    piece *frames = NULL;
    const store_result result = store_read_piece(self->reader, self->tape.id,
                                                 PIECE_BIT(PIECE_FRAMES), from, &frames, error);
    if (result != STORE_FOUND)
        return result;
    const size_t count = frames->digests.size / PIECE_DIGEST_BYTES;
    frames_reel *loaded = malloc(sizeof *loaded + count * sizeof(stored_geometry *));
    if (!loaded) {
        piece_destroy(frames);
        fail_for_memory(error);
        return STORE_FAILED;
    }
    *loaded = (frames_reel){.piece = frames, .store = self->source->geometries};
    if (!hold_geometries(self, loaded, error)) {
        reel_destroy(loaded);
        return STORE_FAILED;
    }
    self->order->found = loaded;
    return STORE_FOUND;
}

// Finding

/// Returns whether to look further on.
static bool note_failure(const search *self, const wire_error *error)
{
    reading_mail *order = self->order;
    const bool is_damage = error->code == WIRE_CODE(STORAGE) || error->code == WIRE_CODE(INVALID);
    if (!is_damage || order->loss != LOSS_TO_DAMAGE)
        order->error = *error;
    order->has_failed = !is_damage;
    order->loss = LOSS_TO_DAMAGE;
    return is_damage;
}

static void read_from(search *self, uint64_t place)
{
    for (int tries = 0; tries < MOST_PLACES_SKIPPED; tries++, place++) {
        if (place < self->tape.first_place) {
            place = self->tape.first_place;
            self->order->loss = LOSS_TO_RETENTION;
        }
        wire_error error;
        if (place >= self->tape.next_place || load(self, place, &error) != STORE_FAILED)
            return;
        // Retention may have been at the tape since this reading began.
        const bool is_trimmed = error.code == WIRE_CODE(NO_SUCH_RECORDING) &&
                                store_get_tape(self->reader, self->tape.id, &self->tape, &error);
        if (!is_trimmed && !note_failure(self, &error))
            return;
    }
}

static void read_at(search *self, uint64_t tick)
{
    for (uint64_t seconds = 0; seconds < MOST_SECONDS_SKIPPED; seconds++) {
        uint64_t place = 0;
        wire_error error;
        const store_result result =
            store_find_at_tick(self->reader, self->tape.id, PIECE_FRAMES,
                               tick + seconds * self->tape.tick_rate, &place, &error);
        if (result == STORE_NONE && tick < self->tape.first_tick)
            self->order->loss = LOSS_TO_RETENTION;
        if (result != STORE_FAILED)
            read_from(self, result == STORE_FOUND ? place : self->tape.first_place);
        if (result != STORE_FAILED || !note_failure(self, &error))
            return;
    }
}

// The span

/// A live tape's own last tick is its journal's, which is stored sooner than frames are. Damage
/// here is reported when the replay gets to it.
static void find_newest(replay_source *self, store_reader *reader, const tape_info *tape)
{
    uint64_t place = 0;
    piece *frames = NULL;
    wire_error unused;
    store_find_before(reader, tape->id, PIECE_FRAMES, tape->next_place, &place, &unused);
    if (place > self->newest_place && store_read_piece(reader, tape->id, PIECE_BIT(PIECE_FRAMES),
                                                       place, &frames, &unused) == STORE_FOUND) {
        self->newest_place = place;
        self->newest_tick = frames->last_tick;
    }
    piece_destroy(frames);
}

static recording_span find_span(replay_source *self, store_reader *reader, const tape_info *tape)
{
    if (tape->is_live)
        find_newest(self, reader, tape);
    const uint64_t last_tick = tape->is_live ? self->newest_tick : tape->last_tick;
    return (recording_span){tape->first_tick,
                            last_tick > tape->first_tick ? last_tick : tape->first_tick,
                            tape->is_live};
}

void replay_source_read(replay_source *self, store_reader *reader, reading_mail *order)
{
    search now = {.source = self, .reader = reader, .order = order};
    order->has_failed = !store_get_tape(reader, self->tape, &now.tape, &order->error);
    if (order->has_failed)
        return;
    order->span = find_span(self, reader, &now.tape);
    if (order->goal == READ_AT_TICK)
        read_at(&now, order->where < INT64_MAX ? order->where : INT64_MAX);
    else if (order->goal == READ_FROM_PLACE)
        read_from(&now, order->where);
}
