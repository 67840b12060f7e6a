// The hub as one node of a cluster: its standing there, and its rooms' entries in the directory.
#ifndef ORRERY_NET_CLUSTER_H
#define ORRERY_NET_CLUSTER_H

#include <sys/queue.h>

#include "cluster/registry.h"
#include "net/hub/directory.h"
#include "net/hub/hub.h"
#include "store/piece.h"

typedef struct drain_state {
    /// It takes no new rooms, and is not ready. One that `is_leaving` stays so even if it fails.
    bool is_on, is_leaving;
    /// Whether an offer has found no node, and why.
    bool has_no_heir;
    wire_error cause;
    /// When Redis was last there.
    uint64_t present_ns;
    /// When an offer first found no node, or 0.
    uint64_t heirless_ns;
    SLIST_HEAD(, drain_waiter) waiters;
} drain_state;

typedef struct cluster_meters {
    uint64_t moved_out, moved_in, taken_over, lost, failed_moves;
} cluster_meters;

typedef struct hub_cluster {
    /// Null for a node on its own.
    registry *registry;
    uint32_t threads, lease_ms;
    /// Whether it has ever held a lease in a settled cluster, and then seen to its standing rooms.
    bool has_joined, is_serving;
    /// Calls to the registry that the hub must outlast, and that no connection waits for.
    size_t pending_count;

    /// The rooms of --room, by name. It owns the names, and has no rooms.
    directory standing_rooms;
    size_t unclaimed_count;
    LIST_HEAD(, arrival) arrivals;
    size_t creation_count, departure_count;
    drain_state drain;

    /// Of the last measurement.
    uint64_t measured_ns, stepped_ns;
    registry_load load;
    /// The place in the hub's directory of the next room to report.
    size_t report_cursor;
    /// How many rooms the last listing found.
    size_t listed_count;
    cluster_meters meters;
} hub_cluster;

/// A MOVED error, with the text of its redirect. A copy of `error` still points here.
typedef struct moved_error {
    wire_error error;
    Orrery__V1__Redirect redirect;
    char address[REGISTRY_MAX_ADDRESS_BYTES + 1], url[REGISTRY_MAX_ADDRESS_BYTES + 1];
} moved_error;

void moved_error_set(moved_error *self, const char *room_name, const registry_node *owner);

/// Sets the UNAVAILABLE for a room that no node runs just now, and returns false.
bool cluster_fail_for_transit(const char *room_name, wire_error *error);

bool cluster_check_ready(const hub *self, wire_error *error);

/// Whether Redis answers, as the directory and as the store.
bool cluster_has_redis(const hub *self);

// These accept a node on its own, and there do nothing or return false or 0.

/// Whether it is about to serve, so that requests had better wait than be refused.
bool cluster_is_joining(const hub *self);

/// Whether its lease has run out unnoticed, as in a pause, so that any room may be another's. It
/// soon learns which, or that Redis is away.
bool cluster_is_in_doubt(const hub *self);

/// Sees whether it has finished joining.
void cluster_review_start(hub *self);

uint64_t cluster_epoch_of(const hub *self, const char *name);

/// Frees the name of a room or a claim.
void cluster_release(hub *self, const char *name, uint64_t epoch);

/// Calls `done`, now or later, once other nodes can see what this one has told the directory.
void cluster_catch_up(hub *self, void (*done)(void *user), void *user);

/// How the directory is to have the room. It points into the room.
registry_room cluster_entry_for(const hosted_room *held);

/// Holds a room that has just opened under its epoch, unless it `is_held`, and reports it.
void cluster_enter_room(hosted_room *opened, bool is_held);

/// A `RoomReport`. Free its data, which is null if memory is out.
piece_part cluster_pack_report(hosted_room *described);

/// Tells the directory how the room stands, and who has its seats.
void cluster_report_room(hosted_room *changed);

/// Leaves the room out of listings.
void cluster_report_stranded(hub *self, const char *name);

/// For a room that has ended: frees its name, unless it is still stored. Returns true if the hub
/// is to wait until other nodes can see that; `hub_finish_room` is then called again.
bool cluster_withdraw_room(hosted_room *ended);

void cluster_sweep(hub *self);

/// For a hub that is stopping: waits no more for other nodes, or for rooms to arrive.
void cluster_stop(hub *self);

#endif
