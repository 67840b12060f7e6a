// Applies snapshots to a copy of the joined room.
#ifndef ORRERY_CLIENT_ROOM_MIRROR_H
#define ORRERY_CLIENT_ROOM_MIRROR_H

#include "compact/decoder.h"
#include "id_table.h"
#include "queue.h"
#include "records.h"
#include "render_clock.h"
#include "wire/error.h"

typedef struct body_change {
    body_record *record;
    /// The body was added, removed or changed, or `shape` was changed.
    orr_client_event_kind kind;
    bool left_bounds, left_view;
    const orr_client_shape *shape;
} body_change;

/// All zeros is the mirror of no room.
typedef struct room_mirror {
    /// Null outside a room. `room.name` points to it.
    char *name;
    orr_client_room room;
    id_table bodies, joints, forces;
    /// The `body_change`s not yet reported. A removal owns its record.
    byte_queue changes;
    body_record *last_removed;
    bool has_grid;
    compact_grid grid;
    compact_decoder decoder;
    render_clock clock;
    uint64_t tick, snapshots;
    /// That of the last snapshot from which no byte budget held anything back.
    uint64_t whole_tick;
    uint32_t samples_per_body;
    size_t held_bytes, limit_bytes;
} room_mirror;

bool mirror_enter(room_mirror *mirror, const Orrery__V1__Joined *joined, const orr_client_def *def,
                  wire_error *error);

void mirror_clear(room_mirror *mirror);

/// After a failure the mirror is sound, but may hold part of the snapshot.
bool mirror_apply(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot, uint64_t arrival_us,
                  wire_error *error);

/// Takes the oldest change, if any. A removed body lives until the next call.
bool mirror_next_change(room_mirror *mirror, body_change *change);

#endif
