// Applies a frame to the table, and trusts nothing in it.
#include "compact/decoder.h"

#include "compact/predictor.h"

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
    compact_state state;
    state.id = track->id;
    state.form = track->form;
    for (unsigned c = 0; c < COMPACT_VECTORS; c++)
        lanes_store(state.vectors[c], c < compact_channel_count(self->table)
                                          ? track->channels[c].value
                                          : (compact_lanes){0});
    return self->on_state(self->user, &state, self->error);
}

// `columns` has a bit for each that is present, the first highest.
static inline void read_channel(bit_reader *in, compact_channel *channel, compact_lanes predicted,
                                uint32_t columns)
{
    const compact_lanes noise = channel->noise;
    const uint32_t x = columns & 4 ? bits_get_code(in, noise_shift(noise[0])) : 0;
    const uint32_t y = columns & 2 ? bits_get_code(in, noise_shift(noise[1])) : 0;
    const uint32_t z = columns & 1 ? bits_get_code(in, noise_shift(noise[2])) : 0;
    const compact_lanes miss = {x, y, z};
    channel_learn(channel, predicted + lanes_unfold(miss), miss);
}

// `rank` is that of the track after the last update.
static bool read_group(reading *self, uint32_t count, uint64_t *rank)
{
    const compact_table *table = self->table;
    const unsigned channels = compact_channel_count(table);
    const uint32_t gaps = bits_get_code(&self->in, 0);
    const bool has_reforms = bits_get(&self->in, 1);
    uint32_t columns[COMPACT_VECTORS];
    for (unsigned c = 0; c < channels; c++)
        columns[c] = bits_get(&self->in, VECTOR_COLUMNS);
    if (gaps > 32)
        return malformed(self, "has gaps of more than 32 bits");

    for (uint32_t i = 0; i < count; i++) {
        bit_reader in = self->in;
        *rank += gaps > 0 ? bits_get_code(&in, gaps - 1) : 0;
        if (*rank >= table->count)
            return malformed(self, "moves a body that was never added");
        compact_track *track = compact_track_at(table, (*rank)++);
        if (has_reforms && bits_get(&in, 1))
            compact_track_reform(track, bits_get(&in, FORM_BITS));
        const uint32_t pace = track_advance(track, table->tick);
        for (unsigned c = 0; c < channels; c++) {
            compact_channel *channel = &track->channels[c];
            read_channel(&in, channel, channel_predict(channel, pace), columns[c]);
        }
        self->in = in;
        if (!report(self, track))
            return false;
    }
    return true;
}

static bool read_updates(reading *self)
{
    uint64_t rank = 0;
    while (bits_get(&self->in, 1))
        if (!read_group(self, GROUP_SIZE, &rank))
            return false;
    const uint32_t count = bits_get_code(&self->in, 0);
    if (count >= GROUP_SIZE)
        return malformed(self, "has a last group that is too large");
    return count == 0 || read_group(self, count, &rank);
}

static bool read_tracks(reading *self, bool full, compact_table *added)
{
    const uint64_t count = bits_get_code(&self->in, 0);
    if (self->table->count + count > self->max_bodies)
        return malformed(self, "tracks more bodies than there are");
    if (count == 0)
        return true;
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
