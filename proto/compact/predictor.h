// How both ends guess a track's next state, and learn from the true one.
#ifndef ORRERY_COMPACT_PREDICTOR_H
#define ORRERY_COMPACT_PREDICTOR_H

#include "compact/bits.h"
#include "compact/table.h"

typedef int32_t signed_lanes __attribute__((vector_size(16)));

enum {
    FORM_BITS = 3,
    /// After this many ticks, a body's last motion says nothing of its next.
    STALE_TICKS = 256,
    /// A pace of 1.
    PACE_SHIFT = 8,
    NOISE_FRACTION_BITS = 3,
    /// Keeps `noise` far from overflow.
    MOST_NOISE_MISS = 0xffffff,
    /// For a new track: misses of about 4.
    FIRST_NOISE = 4 << NOISE_FRACTION_BITS,
};

static inline compact_lanes lanes_load(const int32_t vector[4])
{
    compact_lanes lanes;
    memcpy(&lanes, vector, sizeof lanes);
    return lanes;
}

static inline bool lanes_are_zero(compact_lanes lanes)
{
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

/// 0, -1, 1, -2 become 0, 1, 2, 3.
static inline compact_lanes lanes_fold(compact_lanes difference)
{
    return difference << 1 ^ (compact_lanes)((signed_lanes)difference >> 31);
}

static inline compact_lanes lanes_unfold(compact_lanes miss)
{
    return miss >> 1 ^ -(miss & 1);
}

/// How many of its last change a track is expected to make in `elapsed` ticks, in 256ths.
static inline uint32_t track_pace(const compact_track *track, uint32_t elapsed)
{
    if (elapsed >= STALE_TICKS || track->span >= STALE_TICKS || track->span == 0)
        return 0;
    return elapsed == track->span ? 1 << PACE_SHIFT : (elapsed << PACE_SHIFT) / track->span;
}

static inline compact_lanes channel_predict(const compact_channel *channel, uint32_t pace)
{
    if (pace == 1 << PACE_SHIFT)
        return channel->value + channel->change;
    // A change of one step is mostly rounding, which must not be magnified.
    const compact_lanes change = channel->change & (compact_lanes)(channel->change + 1 > 2);
    const signed_lanes scaled = (signed_lanes)(change * pace + (1 << (PACE_SHIFT - 1)));
    return channel->value + (compact_lanes)(scaled >> PACE_SHIFT);
}

static inline uint32_t noise_shift(uint32_t noise)
{
    return bits_log2(noise >> NOISE_FRACTION_BITS | 1);
}

static inline void channel_learn(compact_channel *channel, compact_lanes value, compact_lanes miss)
{
    const compact_lanes held = (miss | (compact_lanes)(miss > MOST_NOISE_MISS)) & MOST_NOISE_MISS;
    channel->noise = (channel->noise >> 1) + (held << (NOISE_FRACTION_BITS - 1));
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
