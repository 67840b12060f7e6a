// Works out how far each state is from its prediction, and then writes a frame of those misses.
#include "compact/encoder.h"

#include "compact/predictor.h"

// A frame's counts and flags, and those of each body in it, are no more codes than these.
enum {
    FRAME_CODES = 5,
    BODY_CODES = 4,
    COLUMNS = 3
};

typedef struct miss {
    compact_lanes size, noise;
} miss;

typedef struct reform {
    uint32_t rank, form;
} reform;

// What a frame will say.
typedef struct draft {
    reform *reforms;
    size_t reform_count;
    /// The tracks that changed, and a miss for each of their channels.
    uint32_t *ranks;
    miss *misses;
    size_t update_count;
    /// Not 0 in each column that has a miss.
    compact_lanes missed[COMPACT_VECTORS];
    /// Indices into the states.
    uint32_t *newcomers;
    size_t newcomer_count;
} draft;

static inline bool holds(const compact_track *track, const compact_state *state, unsigned channels)
{
    compact_lanes differences = {track->form ^ state->form};
    for (unsigned c = 0; c < channels; c++)
        differences |= track->channels[c].value ^ lanes_load(state->vectors[c]);
    return lanes_are_zero(differences);
}

static inline void update_track(compact_track *track, const compact_state *state, uint32_t tick,
                                unsigned channels, miss *misses, compact_lanes *missed)
{
    const uint32_t pace = track_pace(track, tick - track->tick);
    track->span = tick - track->tick;
    track->tick = tick;
    for (unsigned c = 0; c < channels; c++) {
        compact_channel *channel = &track->channels[c];
        const compact_lanes value = lanes_load(state->vectors[c]);
        const compact_lanes size = lanes_fold(value - channel_predict(channel, pace));
        misses[c] = (miss){size, channel->noise};
        missed[c] |= size;
        channel_learn(channel, value, size);
    }
}

static void update_tracks(const compact_table *table, const compact_state *states, size_t count,
                          draft *frame)
{
    const unsigned channels = compact_channel_count(table);
    size_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        const compact_state *state = &states[i];
        if (rank == table->count || compact_track_at(table, rank)->id != state->id) {
            rank = compact_table_seek(table, rank, state->id);
            if (rank == table->count || compact_track_at(table, rank)->id != state->id) {
                frame->newcomers[frame->newcomer_count++] = (uint32_t)i;
                continue;
            }
        }
        compact_track *track = compact_track_at(table, rank);
        if (!holds(track, state, channels)) {
            if (track->form != state->form) {
                frame->reforms[frame->reform_count++] = (reform){(uint32_t)rank, state->form};
                compact_track_reform(track, state->form);
            }
            update_track(track, state, table->tick, channels,
                         frame->misses + frame->update_count * channels, frame->missed);
            frame->ranks[frame->update_count++] = (uint32_t)rank;
        }
        rank++;
    }
}

static bool start_tracks(const compact_state *states, const draft *frame, compact_table *added)
{
    if (!compact_table_reserve(added, frame->newcomer_count))
        return false;
    for (size_t i = 0; i < frame->newcomer_count; i++) {
        const compact_state *state = &states[frame->newcomers[i]];
        compact_track *track = compact_track_at(added, added->count++);
        compact_track_start(added, track, state->id, state->form);
        for (unsigned c = 0; c < compact_channel_count(added); c++)
            track->channels[c].value = lanes_load(state->vectors[c]);
    }
    return true;
}

static void write_miss(bit_writer *out, const miss *of, uint32_t columns)
{
    for (int i = 0; i < COLUMNS; i++)
        if (columns & 4U >> i)
            bits_put_code(out, code_of(of->size[i], noise_shift(of->noise[i])));
}

static void write_reforms(bit_writer *out, const draft *frame)
{
    bits_put_count(out, frame->reform_count);
    for (size_t i = 0, next = 0; i < frame->reform_count; next = frame->reforms[i++].rank + 1) {
        bits_put_count(out, frame->reforms[i].rank - next);
        bits_put(out, frame->reforms[i].form, FORM_BITS);
    }
}

static void write_updates(bit_writer *out, const draft *frame, unsigned channels)
{
    bits_put_count(out, frame->update_count);
    if (frame->update_count == 0)
        return;
    uint32_t columns[COMPACT_VECTORS];
    for (unsigned c = 0; c < channels; c++) {
        const compact_lanes missed = frame->missed[c];
        columns[c] = (missed[0] ? 4U : 0) | (missed[1] ? 2U : 0) | (missed[2] ? 1U : 0);
        bits_put(out, columns[c], COLUMNS);
    }
    write_reforms(out, frame);
    const miss *next_miss = frame->misses;
    for (size_t i = 0, next_rank = 0; i < frame->update_count;) {
        size_t length = 1;
        while (i + length < frame->update_count &&
               frame->ranks[i + length] == frame->ranks[i] + length)
            length++;
        bits_put_count(out, frame->ranks[i] - next_rank);
        bits_put_count(out, length - 1);
        next_rank = frame->ranks[i] + length + 1;
        for (const size_t end = i + length; i < end; i++)
            for (unsigned c = 0; c < channels; c++)
                write_miss(out, next_miss++, columns[c]);
    }
}

// Each row is told as its difference from the same row of the track before.
static void write_tracks(bit_writer *out, const compact_table *table, bool full)
{
    compact_channel rows[MOST_ROWS] = {0};
    uint32_t next_id = 0;
    bits_put_count(out, table->count);
    for (size_t rank = 0; rank < table->count; rank++) {
        const compact_track *track = compact_track_at(table, rank);
        bits_put_count(out, track->id - next_id);
        bits_put(out, track->form, FORM_BITS);
        next_id = track->id + 1;
        for (unsigned r = 0; r < compact_row_count(table, full); r++) {
            const compact_lanes row = compact_track_row(table, track, r);
            const miss difference = {lanes_fold(row - rows[r].value), rows[r].noise};
            write_miss(out, &difference, 7);
            channel_learn(&rows[r], row, difference.size);
        }
    }
}

// Makes room for the worst case. Pages that are never written cost nothing.
static bool open_frame(const compact_table *table, size_t bodies, bool full, wire_arena *arena,
                       bit_writer *out, Orrery__V1__Snapshot *snapshot)
{
    const size_t codes =
        FRAME_CODES + bodies * (BODY_CODES + COLUMNS * (size_t)compact_row_count(table, full));
    *out = (bit_writer){.next = wire_arena_allocate(arena, codes + 1, CODE_MOST_BYTES)};
    if (!out->next)
        return false;
    snapshot->has_compact = true;
    snapshot->compact.data = out->next;
    bits_put(out, full, 1);
    bits_put(out, table->velocities, 1);
    return true;
}

static void close_frame(const bit_writer *out, Orrery__V1__Snapshot *snapshot)
{
    snapshot->compact.len = (size_t)(bits_end(out) - snapshot->compact.data);
}

bool compact_encode(compact_encoder *self, const compact_state *states, size_t count,
                    wire_arena *arena, Orrery__V1__Snapshot *snapshot)
{
    compact_table *table = &self->table;
    compact_table_begin(table, snapshot);
    if (count == 0)
        return true;
    const unsigned channels = compact_channel_count(table);
    draft frame = {.reforms = wire_arena_allocate(arena, count, sizeof(reform)),
                   .ranks = wire_arena_allocate(arena, count, sizeof(uint32_t)),
                   .misses = wire_arena_allocate(arena, count, channels * sizeof(miss)),
                   .newcomers = wire_arena_allocate(arena, count, sizeof(uint32_t))};
    if (!frame.reforms || !frame.ranks || !frame.misses || !frame.newcomers)
        return false;
    update_tracks(table, states, count, &frame);
    const size_t bodies = frame.update_count + frame.newcomer_count;
    if (bodies == 0)
        return true;

    compact_table added = {.velocities = table->velocities, .tick = table->tick};
    bit_writer out;
    const bool ready = start_tracks(states, &frame, &added) && compact_table_merge(table, &added) &&
                       open_frame(table, bodies, false, arena, &out, snapshot);
    if (ready) {
        write_updates(&out, &frame, channels);
        write_tracks(&out, &added, false);
        close_frame(&out, snapshot);
    }
    compact_table_release(&added);
    return ready;
}

bool compact_encode_full(const compact_encoder *self, wire_arena *arena,
                         Orrery__V1__Snapshot *snapshot)
{
    bit_writer out;
    if (!open_frame(&self->table, self->table.count, true, arena, &out, snapshot))
        return false;
    write_tracks(&out, &self->table, true);
    close_frame(&out, snapshot);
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
    if (holds(track, state, channels))
        return 0;
    const uint32_t pace = track_pace(track, (uint32_t)tick - track->tick);
    uint32_t bits = INDEX_BITS + (track->form == state->form ? 0 : REFORM_BITS);
    for (unsigned c = 0; c < channels; c++) {
        const compact_channel *channel = &track->channels[c];
        const compact_lanes size =
            lanes_fold(lanes_load(state->vectors[c]) - channel_predict(channel, pace));
        for (int i = 0; i < COLUMNS; i++)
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
