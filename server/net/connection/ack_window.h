// How many snapshots may be on their way to a client that acknowledges them.
//
// The window is what the client has lately taken in one bare round trip and a little slack. So a
// long path is kept full, while a thin one, whatever buffers it has, holds only the slack's worth.
#ifndef ORRERY_NET_ACK_WINDOW_H
#define ORRERY_NET_ACK_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

/// All zeros is that of a client that has not acknowledged, and is not held back.
typedef struct ack_window {
    bool is_in_use;
    /// A ring, from `acknowledged` to `sent`. Null until it is needed.
    struct sent_snapshot *flight;
    uint64_t sent, acknowledged;
    /// It is never more than a second's worth, and one.
    uint32_t size, largest_size;
    /// A bit for each recent snapshot, set if it filled the window.
    uint16_t fills;
    /// The round trip with nothing queued, and when that was last measured. 0 if it is unknown.
    uint64_t bare_trip_ns, bare_trip_at_ns;
    /// Whether the path is being left to empty, to measure that again.
    bool draining;
    /// Unless it is 0: how long one snapshot takes to pass, on a path so thin that they go singly.
    uint64_t passage_ns;
    uint64_t acknowledged_at_ns;
} ack_window;

/// Forgets another room's snapshots, and makes room for a first round trip at this rate.
void ack_window_restart(ack_window *self, uint32_t snapshot_rate);

/// If memory is out, the snapshot is not counted.
void ack_window_note_sent(ack_window *self, uint64_t tick, uint64_t now_ns);

void ack_window_acknowledge(ack_window *self, uint64_t tick, uint64_t now_ns);

bool ack_window_is_full(const ack_window *self);

void ack_window_release(ack_window *self);

#endif
