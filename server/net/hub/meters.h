// What the server counts for `/metrics`. Nothing here grows with rooms or clients, or takes a lock.
#ifndef ORRERY_NET_METERS_H
#define ORRERY_NET_METERS_H

#include <stdatomic.h>
#include <stdint.h>

#include "wire/error.h"

struct room_status;

#define HISTOGRAM_BOUND_COUNT 16
/// Above every number in `ErrorCode` and in `RoomState`, with room for the schema to grow.
#define METERED_CODE_COUNT 64
#define METERED_STATE_COUNT 8

/// The most that each bucket but the last takes.
extern const uint64_t histogram_bounds_ns[HISTOGRAM_BOUND_COUNT];

typedef struct histogram {
    _Atomic uint64_t sum_ns;
    /// Each duration is in one alone.
    _Atomic uint64_t buckets[HISTOGRAM_BOUND_COUNT + 1];
} histogram;

/// Workers add to these, and any thread may read them.
typedef struct room_meters {
    histogram step_time, tick_lateness;
    _Atomic uint64_t overruns, skipped_snapshots;
    // Sums over the rooms that are open.
    _Atomic uint64_t by_state[METERED_STATE_COUNT];
    _Atomic uint64_t players, spectators, bodies, awake_bodies;
} room_meters;

typedef struct code_counts {
    uint64_t of[METERED_CODE_COUNT];
} code_counts;

/// All zeros is a new one. But for `rooms`, it is for the hub's thread alone.
typedef struct meters {
    room_meters rooms;
    code_counts refusals, http_refusals, goodbyes;
    uint64_t tcp_connections, websocket_connections;
    uint64_t sent_snapshots, failed_rooms;
    histogram commit_time;
    uint64_t stored_bytes, failed_commits;
} meters;

void histogram_observe(histogram *self, uint64_t duration_ns);

void meters_count_code(code_counts *self, Orrery__V1__ErrorCode code);

void meters_add_room(room_meters *self, const struct room_status *first);

/// Takes a room's status from either side of a turn, and the times of the turn.
void meters_note_turn(room_meters *self, const struct room_status *before,
                      const struct room_status *after, uint64_t start_ns, uint64_t end_ns);

void meters_remove_room(room_meters *self, const struct room_status *last);

#endif
