// Starts and ends a frame, and writes the tracks that it lists. frame.h and group.c write updates.
#include "compact/encoder.h"

#include "compact/frame.h"

// A frame's counts and flags, and each body's share of the others, are no more codes than these.
enum {
    FRAME_CODES = 5,
    BODY_CODES = 2
};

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

bool compact_frame_begin(compact_frame *self, compact_encoder *encoder, size_t most_states,
                         wire_arena *arena, Orrery__V1__Snapshot *snapshot)
{
    compact_table *table = &encoder->table;
    compact_table_begin(table, snapshot);
    self->table = table;
    self->added = (compact_table){.velocities = table->velocities, .tick = table->tick};
    self->snapshot = snapshot;
    self->is_out_of_memory = false;
    self->rank = self->after_update = self->update_count = 0;
    self->start = open_frame(table, most_states, false, arena, &self->out);
    return self->start != NULL;
}

bool compact_frame_seek(compact_frame *self)
{
    const compact_state *state = compact_frame_next(self);
    const compact_table *table = self->table;
    self->rank = compact_table_seek(table, self->rank, state->id);
    if (self->rank < table->count && compact_track_at(table, self->rank)->id == state->id)
        return true;
    compact_table *added = &self->added;
    if (!compact_table_reserve(added, added->count + 1)) {
        self->is_out_of_memory = true;
        return false;
    }
    compact_track *track = compact_track_at(added, added->count++);
    compact_track_start(added, track, state->id, state->form);
    for (unsigned c = 0; c < compact_channel_count(added); c++)
        track->channels[c].value = lanes_load(state->vectors[c]);
    return false;
}

bool compact_frame_end(compact_frame *self)
{
    if (self->after_update > 0 || self->added.count > 0) {
        compact_write_group(&self->out, self->table, self->updates, self->update_count);
        write_tracks(&self->out, &self->added, false);
        close_frame(self->start, &self->out, self->snapshot);
    }
    const bool tracked = !self->is_out_of_memory && compact_table_merge(self->table, &self->added);
    compact_table_release(&self->added);
    return tracked;
}

bool compact_encode(compact_encoder *self, const compact_state *states, size_t count,
                    wire_arena *arena, Orrery__V1__Snapshot *snapshot)
{
    compact_frame frame;
    if (!compact_frame_begin(&frame, self, count, arena, snapshot))
        return false;
    for (size_t i = 0; i < count; i++) {
        *compact_frame_next(&frame) = states[i];
        compact_frame_add(&frame);
    }
    return compact_frame_end(&frame);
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
    if (track_holds(track, state, self->table.velocities))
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
