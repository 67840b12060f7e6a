// How both ends guess a track's next state, and learn from the true one.
#ifndef ORRERY_COMPACT_PREDICTOR_H
#define ORRERY_COMPACT_PREDICTOR_H

#include "compact/bits.h"
#include "compact/table.h"

enum {
    GROUP_SIZE = 32,
    VECTOR_COLUMNS = 3,
    FORM_BITS = 3,
    /// After this many ticks, a body's last motion says nothing of its next.
    STALE_TICKS = 256,
    /// A pace of 1.
    PACE_SHIFT = 8,
    NOISE_FRACTION_BITS = 3,
    /// Keeps `noise` far from overflow.
    NOISE_MISS_MASK = 0xffffff,
    /// For a new track: misses of about 4.
    FIRST_NOISE = 4 << NOISE_FRACTION_BITS,
};

static inline bool track_holds(const compact_track *track, const compact_state *state,
                               bool velocities)
{
    compact_lanes differences = {track->form ^ state->form};
    for (unsigned c = 0; c < COMPACT_VELOCITY; c++)
        differences |= track->channels[c].value ^ lanes_load(state->vectors[c]);
    for (unsigned c = COMPACT_VELOCITY; velocities && c < COMPACT_VECTORS; c++)
        differences |= track->channels[c].value ^ lanes_load(state->vectors[c]);
    return lanes_are_zero(differences);
}

/// How many of its last change a track is expected to make by `tick`, in 256ths.
static inline uint32_t track_pace(const compact_track *track, uint32_t tick)
{
    const uint32_t elapsed = tick - track->tick;
    const bool is_fresh = (elapsed | track->span) < STALE_TICKS && track->span > 0;
    return is_fresh ? (elapsed << PACE_SHIFT) / track->span : 0;
}

/// Notes that it is sent at `tick`, and returns its pace.
static inline uint32_t track_advance(compact_track *track, uint32_t tick)
{
    const uint32_t pace = track_pace(track, tick);
    track->span = tick - track->tick;
    track->tick = tick;
    return pace;
}

static inline compact_lanes channel_predict(const compact_channel *channel, uint32_t pace)
{
    // A change of one step is mostly rounding, and is trusted only at an even pace.
    const compact_lanes paces = {pace, pace, pace, pace};
    const signed_lanes trusted = (channel->change + 1 > 2) | (paces == 1 << PACE_SHIFT);
    const compact_lanes scaled = (channel->change & (compact_lanes)trusted) * paces;
    const signed_lanes rounded = (signed_lanes)(scaled + (1 << (PACE_SHIFT - 1))) >> PACE_SHIFT;
    return channel->value + (compact_lanes)rounded;
}

static inline uint32_t noise_shift(uint32_t noise)
{
    return bits_log2(noise >> NOISE_FRACTION_BITS | 1);
}

static inline void channel_learn(compact_channel *channel, compact_lanes value, compact_lanes miss)
{
    channel->noise =
        (channel->noise >> 1) + ((miss & NOISE_MISS_MASK) << (NOISE_FRACTION_BITS - 1));
    channel->change = value - channel->value;
    channel->value = value;
}

/// Gives a track a new form, and rearranges its rotation to suit.
void compact_track_reform(compact_track *track, uint32_t form);

/// A track is written whole as rows of three numbers: its values alone if it is new.
enum {
    MOST_ROWS = 3 * COMPACT_VECTORS + 1
};

unsigned compact_row_count(const compact_table *table, bool full);
compact_lanes compact_track_row(const compact_table *table, const compact_track *track,
                                unsigned row);
void compact_track_set_row(const compact_table *table, compact_track *track, unsigned row,
                           compact_lanes lanes);

/// A track at the origin, with no past.
void compact_track_start(const compact_table *table, compact_track *track, uint32_t id,
                         uint32_t form);

#endif
