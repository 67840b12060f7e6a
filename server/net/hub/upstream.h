// What the hub of a relay asks of the side that faces the origin, which is in relay/.
#ifndef ORRERY_NET_UPSTREAM_H
#define ORRERY_NET_UPSTREAM_H

#include "room/mail.h"

struct hosted_room;

/// Either `refusal` or `list` is null. The list lasts only for the call.
typedef void upstream_listed_fn(void *client, const wire_error *refusal,
                                Orrery__V1__RoomList *list);

typedef struct upstream {
    /// Fails for what a relay never does.
    bool (*admits)(const Orrery__V1__ClientMessage *request, wire_error *error);
    /// Unless it fails, with the join's own error, `joining_after_build` is called now or later.
    bool (*place_join)(struct upstream *self, room_request *join);
    /// Calls `done`, now or later, with the origin's rooms that `who` may see. `who` must last
    /// until then.
    void (*list_rooms)(struct upstream *self, const identity *who, upstream_listed_fn *done,
                       void *client);
    /// The room's name is free, and all of its feed has been taken back.
    void (*forget_room)(struct hosted_room *ended);

    // For the metrics.
    /// Rooms whose link to the origin is being made, or made again.
    uint64_t unlinked_rooms;
    uint64_t drops, snapshot_bytes;
} upstream;

#endif
