// The one interface to the rest of a cluster: this node's lease, the directory of rooms, errands.
//
// All of it runs on the loop's thread, and nothing blocks. A `done` is called exactly once, never
// from within the call that took it, and what it is handed lasts only until it returns. A function
// that returns false has set the error and will not call `done`. While Redis is away, the error or
// `failure` is UNAVAILABLE; a request that failed so may still have taken effect.
#ifndef ORRERY_CLUSTER_REGISTRY_H
#define ORRERY_CLUSTER_REGISTRY_H

#include "wire/error.h"

#define REGISTRY_MAX_NAME_BYTES 128
#define REGISTRY_MAX_ADDRESS_BYTES 512
/// So many rooms make a page of the directory.
#define REGISTRY_PAGE_ROOMS 256

/// One run of one node, in hexadecimal. A restarted process has a new one.
typedef struct node_id {
    char text[17];
} node_id;

typedef struct registry_bytes {
    const uint8_t *data;
    size_t size;
} registry_bytes;

typedef struct registry_node {
    node_id id;
    /// `url` is "" if it advertises none.
    const char *name, *address, *url;
    bool is_self, is_draining;
} registry_node;

typedef struct registry_room {
    const char *name;
    /// Unique in the cluster, and higher for each later owner or later room of that name.
    uint64_t epoch;
    /// Null while it is between owners: its node's lease has run out, and no other has it yet.
    const registry_node *node;
    /// False from its claim, or its arrival, until its node holds it.
    bool is_open;
    /// Whether it is given to another node when its own dies.
    bool is_persistent;
    /// Null if no template made it.
    const char *template_name;
    /// Whether `match` named it and may send anyone there. `capacity` is then its template's.
    bool is_pooled;
    uint32_t capacity;
    /// What its node last reported. It may be empty.
    registry_bytes status;
} registry_room;

/// A room may acknowledge while `is_leased`. With neither that nor `is_away`, another node may
/// have taken any room: hold replies back until `changed`, which comes in bounded time.
typedef struct registry_standing {
    /// The lease holds by this node's monotonic clock, and every lost room has been told of.
    bool is_leased;
    /// The last attempt to reach Redis failed.
    bool is_away;
    /// False for one lease period after Redis starts or is emptied. No room is taken over then, and
    /// a name that is not in the directory is UNAVAILABLE, to `find` and to `claim`.
    bool is_settled;
    /// Why it is away, or null.
    const wire_error *trouble;
} registry_standing;

typedef struct registry_load {
    /// Microseconds in each second, over all threads, that ticks could still take, and do take.
    uint64_t spare_us, busy_us;
    uint32_t max_rooms;
    /// It is given no more rooms.
    bool is_draining;
} registry_load;

/// Whom to answer.
typedef struct errand_ticket {
    node_id sender;
    uint64_t serial;
} errand_ticket;

/// What a registry asks and tells its node. All but `measure` may be null.
typedef struct registry_listener {
    /// Before each renewal.
    registry_load (*measure)(void *user);
    /// The standing has changed, other than by the lease running out, which only a clock shows.
    void (*changed)(void *user);
    /// A held room is no longer this node's. `now` is null if nobody has it.
    void (*lost)(void *user, const char *name, const registry_room *now);
    /// A dead node's persistent room is now this node's claim: restore it, and hold or release it.
    /// Only a few are outstanding at a time.
    void (*arrived)(void *user, const registry_room *room);
    /// Another node, or this one, has sent an errand. Answer it now or later.
    void (*errand)(void *user, errand_ticket ticket, registry_bytes request);
    void *user;
} registry_listener;

/// `room` is null if there is a failure, or no such room. `is_new`: this very request claimed it.
typedef void registry_room_done(void *user, const registry_room *room, bool is_new,
                                const wire_error *failure);
typedef void registry_rooms_done(void *user, const registry_room *rooms, size_t count,
                                 const wire_error *failure);
typedef void registry_nodes_done(void *user, const registry_node *nodes, size_t count,
                                 const wire_error *failure);
typedef void registry_errand_done(void *user, registry_bytes answer, const wire_error *failure);
/// `now` is as for the listener's `lost`, and null if the room is held.
typedef void registry_hold_done(void *user, bool is_held, const registry_room *now);

typedef struct registry_claim {
    const char *name;
    /// May be null.
    const char *template_name;
    /// On this node, whatever its load. Otherwise it goes where there is most time to spare.
    bool is_here;
    /// Stands for a player, who may have only a few claims at a time. 0 is no limit.
    uint64_t maker;
} registry_claim;

typedef struct registry_match {
    const char *template_name;
    /// 0 is no limit.
    uint32_t capacity;
    /// Stands for the joiner on every node.
    uint64_t user;
    bool needs_seat;
    /// Whether to give no room rather than claim one, as for a spectator.
    bool only_finds;
    /// As for a claim.
    uint64_t maker;
} registry_match;

typedef struct registry registry;

/// A back end's own struct starts with this. Call it as `self->find(self, ...)`.
struct registry {
    /// Set from the start.
    registry_node node;

    /// Call it once, before the rest. It connects and takes the lease.
    void (*start)(registry *self, const registry_listener *listener);
    /// It reads a clock and no more.
    registry_standing (*standing)(const registry *self);
    /// Renews now, so that a change in what `measure` says, such as draining, is soon known.
    void (*renew)(registry *self);

    // The directory

    bool (*find)(registry *self, const char *name, registry_room_done *done, void *user,
                 wire_error *error);
    /// The rooms, but not claims, whose names come after `after`, in order of bytes. Start from "",
    /// and go on from the last name until a page has fewer than REGISTRY_PAGE_ROOMS.
    bool (*list)(registry *self, const char *after, registry_rooms_done *done, void *user,
                 wire_error *error);
    /// Those whose leases hold, newest first. For up to a lease, two may have one name.
    bool (*list_nodes)(registry *self, registry_nodes_done *done, void *user, wire_error *error);

    /// Gives the room of that name, or else claims the name for a node, which must build the room
    /// and hold it before the claim expires. Fails with LIMIT if the cluster is full, or
    /// the maker has too many.
    bool (*claim)(registry *self, const registry_claim *wanted, registry_room_done *done,
                  void *user, wire_error *error);
    /// Gives the pooled room where the user has a seat or was promised one; or else promises one,
    /// for a few seconds, in the oldest with a seat free; or else in one that it names and claims.
    /// A node that is given a room of its own that it neither runs nor builds must build it.
    bool (*match)(registry *self, const registry_match *wanted, registry_room_done *done,
                  void *user, wire_error *error);

    // This node's rooms

    /// Makes a room that was claimed for, offered to or has arrived at this node its own, under
    /// that epoch, and keeps it in the directory from then on. `node`, `is_open` and `status` are
    /// not read. It works while Redis is away, and fails only for memory. `done` may be null, and
    /// then a refusal comes as `lost`; it waits until Redis has answered, however long that takes,
    /// unless the room is first released, let go or held anew, which counts as a refusal.
    bool (*hold)(registry *self, const registry_room *room, registry_hold_done *done, void *user,
                 wire_error *error);
    /// Notes a held room's status and, for a pooled one, all who have seats. It copies both. The
    /// first report and any change of seats are sent at once; statuses go in turn, a few hundred a
    /// second.
    void (*report)(registry *self, const char *name, registry_bytes status, const uint64_t *users,
                   size_t user_count);
    /// Frees the name of a held room, or of any node's claim that has not become a room, if it
    /// still has that epoch. A persistent room must be out of the store first, since its writes
    /// fail from then on.
    void (*release)(registry *self, const char *name, uint64_t epoch);
    /// Stops holding a room, and leaves the directory as it is.
    void (*let_go)(registry *self, const char *name);
    /// 0 if it is not held.
    uint64_t (*epoch_of)(const registry *self, const char *name);
    /// Whether it is held under that epoch, or has been released and Redis may not know yet.
    bool (*knows)(const registry *self, const registry_room *room);
    /// Offers a held room to the other node that has most time to spare; LIMIT if none has a place.
    /// `done` gets the room as it would be there. Nothing changes until that node holds it under
    /// the new epoch, which is the one moment when the owner changes; then let it go here. To call
    /// a move off, hold it here again under the old one: exactly one of the two holds succeeds.
    bool (*offer)(registry *self, const char *name, registry_room_done *done, void *user,
                  wire_error *error);

    // Errands

    /// It is delivered at most once. Fails with UNAVAILABLE once the node or Redis is gone, or if
    /// no answer comes in time. Both this and `answer` copy the bytes.
    bool (*send)(registry *self, node_id to, registry_bytes request, uint32_t timeout_ms,
                 registry_errand_done *done, void *user, wire_error *error);
    void (*answer)(registry *self, errand_ticket ticket, registry_bytes answer);
    /// Fails all that wait for their answers, before it returns.
    void (*abandon_errands)(registry *self);

    /// Gives up the lease, so that what is still held is cleared or taken over at once: close the
    /// store first. The listener hears no more, and every `done` that is due is called before this
    /// returns. The registry frees itself as the loop runs on, in bounded time.
    void (*close)(registry *self);
};

#endif
