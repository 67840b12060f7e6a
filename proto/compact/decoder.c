// Applies a frame to the table, and trusts nothing in it.
#include "compact/decoder.h"

#include "compact/predictor.h"

enum {
    COLUMNS = 3
};

typedef struct reading {
    bit_reader in;
    compact_table *table;
    size_t max_bodies;
    compact_state_fn *on_state;
    void *user;
    wire_error *error;
} reading;

static bool malformed(const reading *self, const char *fault)
{
    return wire_fail(self->error, WIRE_CODE(PROTOCOL), "a compact frame %s",
                     bits_failed(&self->in) ? "is cut short or garbled" : fault);
}

static bool out_of_memory(const reading *self)
{
    return wire_fail(self->error, WIRE_CODE(LIMIT), "out of memory");
}

static bool report(const reading *self, const compact_track *track)
{
    if (bits_failed(&self->in))
        return malformed(self, "");
    compact_state state = {.id = track->id, .form = track->form};
    for (unsigned c = 0; c < compact_channel_count(self->table); c++)
        memcpy(state.vectors[c], &track->channels[c].value, sizeof state.vectors[c]);
    return self->on_state(self->user, &state, self->error);
}

static void read_channel(bit_reader *in, compact_channel *channel, compact_lanes predicted,
                         uint32_t columns)
{
    uint32_t sizes[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        sizes[i] = columns & 4U >> i ? bits_get_code(in, noise_shift(channel->noise[i])) : 0;
    const compact_lanes miss = {sizes[0], sizes[1], sizes[2]};
    channel_learn(channel, predicted + lanes_unfold(miss), miss);
}

static bool read_reforms(reading *self)
{
    uint64_t rank = 0;
    for (uint32_t left = bits_get_code(&self->in, 0); left > 0; left--, rank++) {
        rank += bits_get_code(&self->in, 0);
        if (rank >= self->table->count)
            return malformed(self, "changes the form of a body that was never added");
        compact_track_reform(compact_track_at(self->table, rank), bits_get(&self->in, FORM_BITS));
    }
    return true;
}

static bool read_update(reading *self, compact_track *track, const uint32_t columns[])
{
    const uint32_t tick = self->table->tick;
    const uint32_t pace = track_pace(track, tick - track->tick);
    track->span = tick - track->tick;
    track->tick = tick;
    for (unsigned c = 0; c < compact_channel_count(self->table); c++)
        read_channel(&self->in, &track->channels[c], channel_predict(&track->channels[c], pace),
                     columns[c]);
    return report(self, track);
}

static bool read_updates(reading *self)
{
    uint64_t left = bits_get_code(&self->in, 0);
    if (left == 0)
        return true;
    uint32_t columns[COMPACT_VECTORS] = {0};
    for (unsigned c = 0; c < compact_channel_count(self->table); c++)
        columns[c] = bits_get(&self->in, COLUMNS);
    if (!read_reforms(self))
        return false;
    for (uint64_t rank = 0; left > 0; rank++) {
        rank += bits_get_code(&self->in, 0);
        const uint64_t length = (uint64_t)bits_get_code(&self->in, 0) + 1;
        if (length > left || rank + length > self->table->count)
            return malformed(self, "moves more bodies than there are");
        left -= length;
        for (const uint64_t end = rank + length; rank < end; rank++)
            if (!read_update(self, compact_track_at(self->table, rank), columns))
                return false;
    }
    return true;
}

static bool read_tracks(reading *self, bool full, compact_table *added)
{
    const uint64_t count = bits_get_code(&self->in, 0);
    if (self->table->count + count > self->max_bodies)
        return malformed(self, "tracks more bodies than there are");
    if (!compact_table_reserve(added, count))
        return out_of_memory(self);
    compact_channel rows[MOST_ROWS] = {0};
    for (uint64_t id = 0; added->count < count; id++) {
        id += bits_get_code(&self->in, 0);
        if (id > UINT32_MAX || compact_table_find(self->table, (uint32_t)id))
            return malformed(self, "adds a body twice");
        compact_track *track = compact_track_at(added, added->count++);
        compact_track_start(added, track, (uint32_t)id, bits_get(&self->in, FORM_BITS));
        for (unsigned r = 0; r < compact_row_count(added, full); r++) {
            read_channel(&self->in, &rows[r], rows[r].value, 7);
            compact_track_set_row(added, track, r, rows[r].value);
        }
        if (!report(self, track))
            return false;
    }
    return true;
}

static bool read_padding(reading *self)
{
    const uint32_t padding = bits_get(&self->in, (uint32_t)(-self->in.position % 8));
    return (padding == 0 && self->in.position == 8 * (uint64_t)self->in.size) ||
           malformed(self, "goes on after its end");
}

bool compact_decode(compact_decoder *self, const Orrery__V1__Snapshot *snapshot, size_t max_bodies,
                    compact_state_fn *on_state, void *user, wire_error *error)
{
    compact_table *table = &self->table;
    compact_table_begin(table, snapshot);
    if (!snapshot->has_compact)
        return true;
    reading frame = {.in = {.data = snapshot->compact.data, .size = snapshot->compact.len},
                     .table = table,
                     .max_bodies = max_bodies,
                     .on_state = on_state,
                     .user = user,
                     .error = error};
    const bool full = bits_get(&frame.in, 1);
    if (full)
        table->count = 0;
    if (bits_get(&frame.in, 1) != table->velocities) {
        if (table->count > 0)
            return malformed(&frame, "differs from the last in having velocities");
        compact_table_release(table);
        table->velocities = !table->velocities;
    }
    compact_table added = {.velocities = table->velocities, .tick = table->tick};
    const bool read = (full || read_updates(&frame)) && read_tracks(&frame, full, &added) &&
                      read_padding(&frame) &&
                      (compact_table_merge(table, &added) || out_of_memory(&frame));
    compact_table_release(&added);
    return read;
}

void compact_decoder_release(compact_decoder *self)
{
    compact_table_release(&self->table);
}
