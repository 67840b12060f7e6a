// Sizes the window from each acknowledgement's round trip and what was delivered during it.
#include "net/connection/ack_window.h"

#include <stdlib.h>

#include "room/tick_clock.h"

/// The queue that is put up with, so that jitter and a resent packet cost no snapshots.
#define SLACK_NS (150 * NS_PER_MS)
/// What is assumed until it is measured.
#define FIRST_TRIP_NS (300 * NS_PER_MS)
/// A longer round trip is taken for a queue.
#define LONGEST_BARE_TRIP_NS (500 * NS_PER_MS)
/// A full window is drained if the bare round trip is older than this, since routes change.
#define BARE_TRIP_LIFE_NS (5 * NS_PER_S)
/// That is, one that this many of the last 16 snapshots have filled.
#define FILLS_TO_DRAIN 4
/// If one snapshot takes longer than this to pass, even one more behind it is too long a queue.
#define SLOW_PASSAGE_NS (300 * NS_PER_MS)
/// After at most this many single snapshots, two are tried again.
#define SINGLE_RUN 32
/// A room may send a few more before it sees its gate shut.
#define SPARE_ENTRIES 16

typedef struct sent_snapshot {
    uint64_t tick, at_ns;
    /// How many had been acknowledged by then.
    uint64_t acknowledged;
} sent_snapshot;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t in_flight(const ack_window *self)
{
    return self->sent - self->acknowledged;
}

static size_t ring_size(const ack_window *self)
{
    return self->largest_size + SPARE_ENTRIES;
}

static uint32_t size_for(const ack_window *self, uint64_t snapshots)
{
    return (uint32_t)least(snapshots + 1, self->largest_size);
}

void ack_window_restart(ack_window *self, uint32_t snapshot_rate)
{
    free(self->flight);
    *self = (ack_window){.is_in_use = self->is_in_use, .largest_size = snapshot_rate + 1};
    self->size = size_for(self, snapshot_rate * FIRST_TRIP_NS / NS_PER_S);
}

void ack_window_note_sent(ack_window *self, uint64_t tick, uint64_t now_ns)
{
    if (self->is_in_use && !self->flight)
        self->flight = malloc(ring_size(self) * sizeof *self->flight);
    if (!self->flight || in_flight(self) == ring_size(self))
        return;
    self->flight[self->sent++ % ring_size(self)] =
        (sent_snapshot){tick, now_ns, self->acknowledged};
    self->fills = (uint16_t)(self->fills << 1 | (in_flight(self) >= self->size));
    // One late packet fills it too, but not time after time.
    if (__builtin_popcount(self->fills) >= FILLS_TO_DRAIN && self->passage_ns == 0 &&
        self->bare_trip_ns > 0 && now_ns - self->bare_trip_at_ns > BARE_TRIP_LIFE_NS)
        self->draining = true;
}

static void note_trip(ack_window *self, uint64_t trip_ns, bool went_alone, uint64_t now_ns)
{
    const bool is_probe = self->draining && went_alone;
    if (!is_probe && self->bare_trip_ns > 0 && trip_ns > self->bare_trip_ns)
        return;
    self->bare_trip_ns = least(trip_ns, LONGEST_BARE_TRIP_NS);
    self->bare_trip_at_ns = now_ns;
    self->draining = false;
}

static void resize(ack_window *self, uint64_t trip_ns, uint64_t delivered, uint64_t batch)
{
    const uint64_t allowed_ns = self->bare_trip_ns + SLACK_NS;
    const uint64_t fitting = delivered * allowed_ns / trip_ns;
    if (trip_ns > allowed_ns) {
        self->size = size_for(self, fitting > 0 ? fitting : 1);
        return;
    }
    // A client that acknowledges in batches needs room for one more of them.
    const uint32_t grown = size_for(self, least(fitting, 2 * delivered) + batch - 1);
    if (grown > self->size)
        self->size = grown;
}

void ack_window_acknowledge(ack_window *self, uint64_t tick, uint64_t now_ns)
{
    // A client that did not say so from the start may acknowledge as seldom as twice a second.
    if (!self->is_in_use && tick > 0)
        self->size = size_for(self, self->largest_size / 2);
    self->is_in_use = true;
    const uint64_t before = self->acknowledged;
    while (in_flight(self) > 0 && self->flight[self->acknowledged % ring_size(self)].tick <= tick)
        self->acknowledged++;
    const uint64_t batch = self->acknowledged - before;
    if (batch == 0)
        return;

    const sent_snapshot *newest = &self->flight[(self->acknowledged - 1) % ring_size(self)];
    const uint64_t trip_ns = now_ns - newest->at_ns + 1;
    const uint64_t delivered = self->acknowledged - newest->acknowledged;
    const uint64_t spacing_ns = now_ns - self->acknowledged_at_ns;
    const bool was_draining = self->draining;
    self->acknowledged_at_ns = now_ns;
    note_trip(self, trip_ns, delivered == 1, now_ns);
    if (!was_draining)
        resize(self, trip_ns, delivered, batch);

    // A snapshot that queued behind another shows how long one takes. A trip that is much shorter,
    // or no longer than an ordinary path's, means that the path has widened. On a long path only
    // trying tells.
    if (delivered == 2 && batch == 1 && spacing_ns > SLOW_PASSAGE_NS &&
        trip_ns > spacing_ns + SLACK_NS)
        self->passage_ns = spacing_ns;
    else if (trip_ns < self->passage_ns / 2 || trip_ns <= SLOW_PASSAGE_NS ||
             self->acknowledged % SINGLE_RUN == 0)
        self->passage_ns = 0;
}

bool ack_window_is_full(const ack_window *self)
{
    return in_flight(self) > 0 &&
           (self->draining || self->passage_ns > 0 || in_flight(self) >= self->size);
}

void ack_window_release(ack_window *self)
{
    free(self->flight);
    *self = (ack_window){0};
}
