// The hub as one node of a cluster: its standing there, and its rooms' entries in the directory.
#ifndef ORRERY_NET_CLUSTER_H
#define ORRERY_NET_CLUSTER_H

#include "cluster/registry.h"
#include "net/directory.h"
#include "net/hub.h"

/// The first byte of an errand.
typedef enum errand_kind {
    ERRAND_LOBBY = 1,
} errand_kind;

typedef struct hub_cluster {
    /// Null for a node on its own.
    registry *registry;
    uint32_t threads, lease_ms;
    /// Whether it has ever held a lease in a settled cluster.
    bool has_joined;
    /// It takes no new rooms, and is not ready.
    bool is_draining;
    /// Calls to the registry that the hub must outlast, and that no connection waits for.
    size_t pending_count;

    /// Of the last measurement.
    uint64_t measured_ns, stepped_ns;
    registry_load load;
    /// The place in the hub's directory of the next room to report.
    size_t report_cursor;
} hub_cluster;

/// A MOVED error, with the text of its redirect. A copy of `error` still points here.
typedef struct moved_error {
    wire_error error;
    Orrery__V1__Redirect redirect;
    char address[REGISTRY_MAX_ADDRESS_BYTES + 1], url[REGISTRY_MAX_ADDRESS_BYTES + 1];
} moved_error;

void moved_error_set(moved_error *self, const char *room_name, const registry_node *owner);

/// Whether the directory can be asked. Fails with UNAVAILABLE and the cause.
bool cluster_check_present(const hub *self, wire_error *error);

bool cluster_check_ready(const hub *self, wire_error *error);

// These do nothing on a node on its own.

/// Holds a room that has just opened under its epoch, unless it `is_held`, and reports it.
void cluster_enter_room(hosted_room *opened, bool is_held);

/// Tells the directory how the room stands, and who has its seats.
void cluster_report_room(hosted_room *changed);

/// For a room that has ended: frees its name, unless it is still stored. Returns true if the hub
/// is to wait until other nodes can see that; `hub_finish_room` is then called again.
bool cluster_withdraw_room(hosted_room *ended);

void cluster_sweep(hub *self);

#endif
