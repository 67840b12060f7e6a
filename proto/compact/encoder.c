// Sorts a snapshot's states into those held, changed and new, and writes a frame of the last two.
#include "compact/encoder.h"

#include "compact/group.h"
#include "compact/prefetch.h"

// A frame's counts and flags, and each body's share of the others, are no more codes than these.
enum {
    FRAME_CODES = 5,
    BODY_CODES = 2
};

/// The states that have no track.
typedef struct newcomers {
    const compact_state **states;
    size_t count;
} newcomers;

static inline bool holds(const compact_track *track, const compact_state *state, bool velocities)
{
    compact_lanes differences = {track->form ^ state->form};
    for (unsigned c = 0; c < COMPACT_VELOCITY; c++)
        differences |= track->channels[c].value ^ lanes_load(state->vectors[c]);
    for (unsigned c = COMPACT_VELOCITY; velocities && c < COMPACT_VECTORS; c++)
        differences |= track->channels[c].value ^ lanes_load(state->vectors[c]);
    return lanes_are_zero(differences);
}

static inline bool has_id_at(const compact_table *table, size_t rank, uint32_t id)
{
    return rank < table->count && compact_track_at(table, rank)->id == id;
}

// Returns whether any track changed. It is compiled with velocities and without.
static inline __attribute__((always_inline)) bool
write_updates(bit_writer *out, const compact_table *shared, bool velocities,
              const compact_state *states, size_t count, newcomers *unknown)
{
    // A copy, which can stay in registers.
    const compact_table table = {velocities, .count = shared->count, .tracks = shared->tracks};
    compact_update group[GROUP_SIZE];
    size_t filled = 0, rank = 0, after_update = 0;
    for (const compact_state *state = states; state < states + count; state++) {
        if (__builtin_expect(!has_id_at(&table, rank, state->id), false)) {
            rank = compact_table_seek(shared, rank, state->id);
            if (!has_id_at(&table, rank, state->id)) {
                unknown->states[unknown->count++] = state;
                continue;
            }
        }
        compact_track *track = compact_track_at(&table, rank);
        compact_prefetch_beyond(track);
        compact_prefetch_beyond(state);
        group[filled] = (compact_update){track, state, (uint32_t)(rank++ - after_update)};
        const size_t changed = !holds(track, state, velocities);
        filled += changed;
        after_update += (rank - after_update) & -changed;
        if (filled == GROUP_SIZE) {
            compact_write_group(out, shared, group, filled);
            filled = 0;
        }
    }
    compact_write_group(out, shared, group, filled);
    return after_update > 0;
}

static bool start_tracks(const newcomers *unknown, compact_table *added)
{
    if (!compact_table_reserve(added, unknown->count))
        return false;
    for (size_t i = 0; i < unknown->count; i++) {
        const compact_state *state = unknown->states[i];
        compact_track *track = compact_track_at(added, added->count++);
        compact_track_start(added, track, state->id, state->form);
        for (unsigned c = 0; c < compact_channel_count(added); c++)
            track->channels[c].value = lanes_load(state->vectors[c]);
    }
    return true;
}

// Each row is told as its difference from the same row of the track before.
static void write_tracks(bit_writer *out, const compact_table *table, bool full)
{
    bits_put_count(out, table->count);
    if (table->count == 0)
        return;
    compact_channel rows[MOST_ROWS] = {0};
    uint32_t next_id = 0;
    for (size_t rank = 0; rank < table->count; rank++) {
        const compact_track *track = compact_track_at(table, rank);
        bits_put_count(out, track->id - next_id);
        bits_put(out, track->form, FORM_BITS);
        next_id = track->id + 1;
        for (unsigned r = 0; r < compact_row_count(table, full); r++) {
            const compact_lanes row = compact_track_row(table, track, r);
            const compact_lanes miss = lanes_fold(row - rows[r].value);
            for (int i = 0; i < VECTOR_COLUMNS; i++)
                bits_put_code(out, code_of(miss[i], noise_shift(rows[r].noise[i])));
            channel_learn(&rows[r], row, miss);
        }
    }
}

// Makes room for the worst case; pages that are never written cost nothing. Returns the frame's
// first byte, or null if the arena ran out.
static uint8_t *open_frame(const compact_table *table, size_t bodies, bool full, wire_arena *arena,
                           bit_writer *out)
{
    const size_t body_codes = BODY_CODES + VECTOR_COLUMNS * (size_t)compact_row_count(table, full);
    uint8_t *start = wire_arena_allocate(arena, FRAME_CODES + bodies * body_codes, CODE_MOST_BYTES);
    *out = (bit_writer){.next = start};
    if (start)
        bits_put(out, (unsigned)full << 1 | table->velocities, 2);
    return start;
}

static void close_frame(uint8_t *start, const bit_writer *out, Orrery__V1__Snapshot *snapshot)
{
    snapshot->has_compact = true;
    snapshot->compact.data = start;
    snapshot->compact.len = (size_t)(bits_end(out) - start);
}

bool compact_encode(compact_encoder *self, const compact_state *states, size_t count,
                    wire_arena *arena, Orrery__V1__Snapshot *snapshot)
{
    compact_table *table = &self->table;
    compact_table_begin(table, snapshot);
    if (count == 0)
        return true;
    bit_writer out;
    newcomers unknown = {wire_arena_allocate(arena, count, sizeof(const compact_state *)), 0};
    uint8_t *start = open_frame(table, count, false, arena, &out);
    if (!start || !unknown.states)
        return false;
    const bool updated = table->velocities
                             ? write_updates(&out, table, true, states, count, &unknown)
                             : write_updates(&out, table, false, states, count, &unknown);
    if (!updated && unknown.count == 0)
        return true;

    compact_table added = {.velocities = table->velocities, .tick = table->tick};
    const bool tracked = start_tracks(&unknown, &added) && compact_table_merge(table, &added);
    if (tracked) {
        write_tracks(&out, &added, false);
        close_frame(start, &out, snapshot);
    }
    compact_table_release(&added);
    return tracked;
}

bool compact_encode_full(const compact_encoder *self, wire_arena *arena,
                         Orrery__V1__Snapshot *snapshot)
{
    bit_writer out;
    uint8_t *start = open_frame(&self->table, self->table.count, true, arena, &out);
    if (!start)
        return false;
    write_tracks(&out, &self->table, true);
    close_frame(start, &out, snapshot);
    return true;
}

uint32_t compact_cost_bits(const compact_encoder *self, const compact_state *state, uint64_t tick)
{
    // Typical of a body's place in the index, of a change of form, and of a new body's vector.
    enum {
        INDEX_BITS = 3,
        REFORM_BITS = 16,
        NEW_VECTOR_BITS = 40
    };
    const unsigned channels = compact_channel_count(&self->table);
    const compact_track *track = compact_table_find(&self->table, state->id);
    if (!track)
        return channels * NEW_VECTOR_BITS;
    if (holds(track, state, self->table.velocities))
        return 0;
    const uint32_t pace = track_pace(track, (uint32_t)tick);
    uint32_t bits = INDEX_BITS + (track->form == state->form ? 0 : REFORM_BITS);
    for (unsigned c = 0; c < channels; c++) {
        const compact_channel *channel = &track->channels[c];
        const compact_lanes size =
            lanes_fold(lanes_load(state->vectors[c]) - channel_predict(channel, pace));
        for (int i = 0; i < VECTOR_COLUMNS; i++)
            bits += code_of(size[i], noise_shift(channel->noise[i])).length;
    }
    return bits;
}

bool compact_encoder_copy(compact_encoder *copy, const compact_encoder *self)
{
    copy->table = (compact_table){.velocities = self->table.velocities, .tick = self->table.tick};
    return compact_table_merge(&copy->table, &self->table);
}

void compact_encoder_release(compact_encoder *self)
{
    compact_table_release(&self->table);
}
