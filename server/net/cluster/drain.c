// Starts the moves of this node's rooms, and tells when they are over.
#include "net/cluster/drain.h"

#include "net/cluster/departure.h"

/// A room is frozen while it waits its turn at the store and at its heir, so more would only
/// lengthen each one's gap.
#define MAX_DEPARTURES 4
#define MAX_ATTEMPTS 4
/// How long it waits for a Redis that is away.
#define PATIENCE_LEASES 2

typedef struct drain_waiter {
    SLIST_ENTRY(drain_waiter) link;
    commit_done *done;
    /// In place of `done`, for `hub_leave_cluster`.
    void (*leave)(void *user);
    void *user;
} drain_waiter;

static void set_draining(hub *owner, bool is_on)
{
    drain_state *state = &owner->cluster.drain;
    if (state->is_on != is_on)
        owner->cluster.registry->renew(owner->cluster.registry);
    state->is_on = is_on;
}

static bool start(hub *owner, drain_waiter waiter, wire_error *error)
{
    drain_waiter *added = malloc(sizeof *added);
    if (!added)
        return fail_for_memory(error);
    drain_state *state = &owner->cluster.drain;
    if (SLIST_EMPTY(&state->waiters)) {
        state->has_no_heir = false;
        state->heirless_ns = 0;
        state->present_ns = hub_now_ns(owner);
        for (size_t i = 0; i < owner->rooms.count; i++)
            owner->rooms.entries[i].room->failed_moves = 0;
        log_line(owner->host.log, LOG_INFO, "draining; rooms: %zu", owner->rooms.count);
    }
    *added = waiter;
    SLIST_INSERT_HEAD(&state->waiters, added, link);
    set_draining(owner, true);
    // A connection's request comes at the end of a flush.
    owner->host.wake_hub(owner->host.user);
    return true;
}

bool drain_start(hub *owner, commit_done *done, void *user, wire_error *error)
{
    return start(owner, (drain_waiter){.done = done, .user = user}, error);
}

void hub_leave_cluster(hub *self, void (*done)(void *user), void *user)
{
    wire_error error;
    self->cluster.drain.is_leaving = true;
    if (!self->cluster.has_joined ||
        !start(self, (drain_waiter){.leave = done, .user = user}, &error))
        done(user);
}

/// `obstacle` is null if the node is empty.
static void finish(hub *owner, const char *obstacle)
{
    drain_state *state = &owner->cluster.drain;
    wire_error error;
    if (obstacle) {
        wire_fail(&error, WIRE_CODE(UNAVAILABLE), "rooms that could not be moved: %zu; %s",
                  owner->rooms.count, obstacle);
        log_line(owner->host.log, LOG_WARNING, "%s", error.message);
        // Or else one mistake could leave a cluster with no node that takes rooms.
        set_draining(owner, state->is_leaving);
    } else {
        log_line(owner->host.log, LOG_INFO, "drained");
    }
    drain_waiter *each = SLIST_FIRST(&state->waiters);
    SLIST_INIT(&state->waiters);
    for (drain_waiter *next = NULL; each; each = next) {
        next = SLIST_NEXT(each, link);
        if (each->leave)
            each->leave(each->user);
        else
            each->done(each->user, obstacle ? &error : NULL);
        free(each);
    }
}

/// After Redis has started, the other nodes may just not be back yet. They get one lease.
void drain_note_no_heir(hub *owner)
{
    hub_cluster *node = &owner->cluster;
    const uint64_t now_ns = hub_now_ns(owner);
    if (!node->drain.heirless_ns)
        node->drain.heirless_ns = now_ns;
    node->drain.has_no_heir |= node->registry->standing(node->registry).is_settled ||
                               now_ns - node->drain.heirless_ns > NS_PER_MS * node->lease_ms;
}

/// Returns whether any room may yet leave.
static bool start_departures(hub *owner, uint64_t now_ns)
{
    const hub_cluster *node = &owner->cluster;
    bool has_hope = false;
    for (size_t i = 0; i < owner->rooms.count && node->departure_count < MAX_DEPARTURES; i++) {
        hosted_room *each = owner->rooms.entries[i].room;
        const bool is_going = each->departure || each->loss || each->has_ended;
        const bool may_try = !node->drain.has_no_heir && each->failed_moves < MAX_ATTEMPTS;
        has_hope |= is_going || may_try;
        if (!is_going && may_try && now_ns >= each->next_move_ns)
            departure_start(each);
    }
    return has_hope || node->departure_count > 0;
}

/// Delayed spectators see a room to the moment that it moved, and only then follow it.
static bool is_empty(const hub *owner)
{
    const hub_cluster *node = &owner->cluster;
    return owner->rooms.count == 0 && owner->epilogue_count == 0 && owner->build_count == 0 &&
           node->creation_count == 0 && LIST_EMPTY(&node->arrivals);
}

void drain_advance(hub *owner)
{
    drain_state *state = &owner->cluster.drain;
    // One that had not joined yet stops with no drain of its own.
    if (owner->stopping && !SLIST_EMPTY(&state->waiters))
        finish(owner, is_empty(owner) ? NULL : "the node is stopping");
    if (!state->is_on || owner->stopping)
        return;
    const uint64_t now_ns = hub_now_ns(owner);
    const char *obstacle = NULL;
    if (cluster_has_redis(owner)) {
        state->present_ns = now_ns;
        if (!start_departures(owner, now_ns) && owner->rooms.count > 0)
            obstacle = state->has_no_heir ? "every other node is draining or at its --max-rooms, "
                                            "or there is none"
                                          : state->cause.message;
    } else if (now_ns - state->present_ns > NS_PER_MS * PATIENCE_LEASES * owner->cluster.lease_ms) {
        obstacle = "the cluster's Redis is away, or takes no writes";
    }
    if (!SLIST_EMPTY(&state->waiters) && (obstacle || is_empty(owner)))
        finish(owner, is_empty(owner) ? NULL : obstacle);
}
