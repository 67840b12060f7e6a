// The predictor's rare steps: a new track, a new form, and a track written whole.
#include "compact/predictor.h"

// Puts lane `from` at `to`, and keeps the other two in order.
static compact_lanes move_lane(compact_lanes lanes, uint32_t from, uint32_t to)
{
    const uint32_t moved = lanes[from];
    for (; from < to; from++)
        lanes[from] = lanes[from + 1];
    for (; from > to; from--)
        lanes[from] = lanes[from - 1];
    lanes[to] = moved;
    return lanes;
}

// Two components are about equal when one overtakes the other. So the old largest, which was never
// sent, is taken to be as large as the new one was, and to shrink as fast as that grew.
void compact_track_reform(compact_track *track, uint32_t form)
{
    const uint32_t old = track->form & COMPACT_LARGEST_MASK;
    const uint32_t largest = form & COMPACT_LARGEST_MASK;
    track->form = form;
    if (largest == old)
        return;
    compact_channel *rotation = &track->channels[COMPACT_ROTATION];
    const uint32_t from = largest - (largest > old);
    const uint32_t to = old - (old > largest);
    // The largest is taken to be positive, so a negative one turns every sign.
    if ((int32_t)rotation->value[from] < 0) {
        rotation->value = -rotation->value;
        rotation->change = -rotation->change;
        rotation->value[from] = -rotation->value[from];
    } else {
        rotation->change[from] = -rotation->change[from];
    }
    rotation->value = move_lane(rotation->value, from, to);
    rotation->change = move_lane(rotation->change, from, to);
}

unsigned compact_row_count(const compact_table *table, bool full)
{
    return full ? 3 * compact_channel_count(table) + 1 : compact_channel_count(table);
}

compact_lanes compact_track_row(const compact_table *table, const compact_track *track,
                                unsigned row)
{
    const unsigned count = compact_channel_count(table);
    if (row == 3 * count)
        return (compact_lanes){track->tick, track->span};
    const compact_channel *channel = &track->channels[row % count];
    if (row < count)
        return channel->value;
    return row < 2 * count ? channel->change : channel->noise;
}

void compact_track_set_row(const compact_table *table, compact_track *track, unsigned row,
                           compact_lanes lanes)
{
    const unsigned count = compact_channel_count(table);
    if (row < count) {
        track->channels[row].value = lanes;
    } else if (row < 2 * count) {
        track->channels[row - count].change = lanes;
    } else if (row < 3 * count) {
        track->channels[row - 2 * count].noise = lanes;
    } else {
        track->tick = lanes[0];
        track->span = lanes[1];
    }
}

void compact_track_start(const compact_table *table, compact_track *track, uint32_t id,
                         uint32_t form)
{
    *track = (compact_track){.id = id, .form = form, .tick = table->tick};
    for (unsigned c = 0; c < compact_channel_count(table); c++)
        track->channels[c] = (compact_channel){.noise = {FIRST_NOISE, FIRST_NOISE, FIRST_NOISE}};
}
