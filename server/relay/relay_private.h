// The inside of a relay, for the files that make it up. All of it runs on the hub's thread.
#ifndef ORRERY_RELAY_RELAY_PRIVATE_H
#define ORRERY_RELAY_RELAY_PRIVATE_H

#include <orrery/client_raw.h>
#include <orrery/client_uv.h>

#include "net/connection/connection.h"
#include "net/hub/upstream.h"
#include "relay/relay.h"

/// How long a join or a listing waits for the origin. It is within what clients wait for us.
#define ORIGIN_PATIENCE_NS (10 * NS_PER_S)

typedef struct subscription subscription;

/// The origin's list of rooms, and those who wait for a newer one.
typedef struct listing {
    /// Null unless the origin is being asked.
    orr_client *link;
    uint64_t deadline_ns;
    STAILQ_HEAD(, listing_waiter) waiters;
    /// The last answer, which is good until `stale_ns`. With no list, it was `failure`.
    Orrery__V1__RoomList *list;
    wire_arena arena;
    wire_error failure;
    uint64_t stale_ns;
} listing;

struct relay {
    upstream upstream;
    hub *hub;
    relay_settings settings;
    uv_timer_t sweep;

    /// Those whose rooms are open, and those that wait for their first keyframe.
    LIST_HEAD(subscription_list, subscription) open, starting;
    size_t starting_count;
    listing listing;

    /// With the number of a link, it makes the name of that link's user.
    uint32_t random_name;
    uint64_t links_made;
    /// What `token_path` last held, or null.
    char *filed_token;
    bool has_warned_of_token;
};

// origin.c: connections to the origin, and their tokens

/// Reads `token_path`, if there is one. After a failure, the token that it held before stays.
bool origin_read_token(relay *self, wire_error *error);

/// Returns null if it fails. The link gives up `reconnect_for_ns` after a drop.
orr_client *origin_connect(relay *self, uint64_t reconnect_for_ns, orr_client_event_fn *on_event,
                           client_raw_fn *on_message, void *user, wire_error *error);

/// Gives it a fresh token for its next connection.
void origin_renew_token(relay *self, orr_client *link);

/// What to tell spectators of an event that is a failure. It keeps the origin's address from them.
wire_error origin_explain(const relay *self, const orr_client_event *event);

/// For those who have waited ORIGIN_PATIENCE_NS.
extern const wire_error origin_is_silent;

/// Copies a message into the arena. Returns null if that runs out.
ProtobufCMessage *origin_keep(const ProtobufCMessage *message, wire_arena *arena);

// subscription.c: one room

/// Has the join wait for a room that is not open. It fails with the join's own error.
bool subscription_await(relay *owner, room_request *join);

/// For one whose room has ended.
void subscription_destroy(subscription *self);

/// Gives up those that have waited too long, and renews the tokens of the rest.
void subscriptions_sweep(relay *owner, uint64_t now_ns);

void subscriptions_stop(relay *owner, const wire_error *reason);

// relay.c

/// Sends a join to its room, if its token allows that room. Otherwise, or if `found` is null,
/// refuses it.
void relay_finish_join(room_request *join, hosted_room *found, const wire_error *failure);

// listing.c

void relay_listing_ask(upstream *base, const identity *who, upstream_listed_fn *done, void *client);

/// If the origin is being asked, stops that, and refuses those who wait.
void relay_listing_give_up(relay *owner, const wire_error *reason);

#endif
