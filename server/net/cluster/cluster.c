// Listens to the registry, and tells it of this node's load.
#include "net/cluster/cluster.h"

#include <stdio.h>

#include "net/cluster/arrival.h"
#include "net/cluster/errands.h"
#include "net/cluster/loss.h"
#include "net/cluster/standing_rooms.h"
#include "net/connection/connection.h"

#define US_PER_S 1000000
/// Of the workers' time, rooms are placed up to this much. The rest takes their peaks.
#define PLACED_PERCENT 80
/// A shorter span holds too few ticks to tell the load.
#define LEAST_MEASURED_NS (200 * NS_PER_MS)
/// Each room is reported once in so many sweeps, besides when somebody comes or leaves.
#define SWEEPS_PER_REPORT (1000 / HUB_SWEEP_PERIOD_MS)

void moved_error_set(moved_error *self, const char *room_name, const registry_node *owner)
{
    snprintf(self->address, sizeof self->address, "%s", owner->address);
    snprintf(self->url, sizeof self->url, "%s", owner->url);
    self->redirect = (Orrery__V1__Redirect)ORRERY__V1__REDIRECT__INIT;
    self->redirect.address = self->address;
    self->redirect.url = *self->url ? self->url : NULL;
    wire_fail(&self->error, WIRE_CODE(MOVED), "room %s is on node %s, at %s",
              wire_quote(room_name).text, wire_quote(owner->name).text, owner->address);
    self->error.redirect = &self->redirect;
}

bool cluster_fail_for_transit(const char *room_name, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(UNAVAILABLE),
                     "room %s is being made, or is between nodes; try again",
                     wire_quote(room_name).text);
}

// Standing

static registry_standing standing_of(const hub *self)
{
    return self->cluster.registry->standing(self->cluster.registry);
}

/// All nodes lose Redis together, and their rooms play on. So once it has joined, it stays ready.
bool cluster_check_ready(const hub *self, wire_error *error)
{
    if (self->cluster.drain.is_on)
        return wire_fail(error, WIRE_CODE(SHUTTING_DOWN), "this node is draining");
    return self->cluster.is_serving ||
           wire_fail(error, WIRE_CODE(UNAVAILABLE), "this node %s",
                     standing_of(self).is_away ? "cannot reach the cluster's Redis"
                                               : "is still joining its cluster");
}

bool cluster_has_redis(const hub *self)
{
    return !standing_of(self).is_away && !self->storage.is_failing;
}

bool cluster_is_joining(const hub *self)
{
    return self->cluster.registry && !self->cluster.is_serving && cluster_has_redis(self);
}

bool cluster_is_in_doubt(const hub *self)
{
    if (!self->cluster.has_joined)
        return false;
    const registry_standing standing = standing_of(self);
    return !standing.is_leased && !standing.is_away;
}

void cluster_review_start(hub *self)
{
    hub_cluster *node = &self->cluster;
    if (!node->registry || node->is_serving || self->stopping)
        return;
    node->is_serving =
        node->has_joined && node->unclaimed_count == 0 && LIST_EMPTY(&node->arrivals);
    if (node->is_serving)
        log_line(self->host.log, LOG_INFO, "node %s has joined its cluster",
                 wire_quote(node->registry->node.name).text);
    if (cluster_is_joining(self))
        return;
    for (connection *each = LIST_FIRST(&self->connections); each; each = LIST_NEXT(each, hub_link))
        connection_touch(each);
}

// Listening

static registry_load measure(void *user)
{
    hub *owner = user;
    hub_cluster *self = &owner->cluster;
    const uint64_t now_ns = hub_now_ns(owner), span_ns = now_ns - self->measured_ns;
    if (span_ns >= LEAST_MEASURED_NS) {
        const uint64_t stepped_ns = owner->meters.rooms.step_time.sum_ns;
        self->load.busy_us =
            (uint64_t)((double)(stepped_ns - self->stepped_ns) / (double)span_ns * US_PER_S);
        self->measured_ns = now_ns;
        self->stepped_ns = stepped_ns;
    }
    const uint64_t budget_us = (uint64_t)self->threads * US_PER_S * PLACED_PERCENT / 100;
    self->load.spare_us = budget_us > self->load.busy_us ? budget_us - self->load.busy_us : 0;
    self->load.max_rooms = (uint32_t)owner->limits.max_rooms;
    self->load.is_draining = self->drain.is_on || owner->stopping;
    return self->load;
}

static void on_changed(void *user)
{
    hub *self = user;
    const registry_standing standing = standing_of(self);
    self->cluster.has_joined |= standing.is_leased && standing.is_settled;
    standing_rooms_claim(self);
    cluster_review_start(self);
}

static void on_lost(void *user, const char *name, const registry_room *now)
{
    loss_hear(user, name, now);
}

static void on_arrived(void *user, const registry_room *claim)
{
    arrival_take_over(user, claim);
}

static void on_errand(void *user, errand_ticket ticket, registry_bytes request)
{
    errand_receive(user, ticket, request);
}

void hub_join_cluster(hub *self, registry *joined, uint32_t threads, uint32_t lease_ms)
{
    self->cluster.registry = joined;
    self->cluster.threads = threads;
    self->cluster.lease_ms = lease_ms;
}

void hub_start_cluster(hub *self)
{
    const registry_listener listener = {.measure = measure,
                                        .changed = on_changed,
                                        .lost = on_lost,
                                        .arrived = on_arrived,
                                        .errand = on_errand,
                                        .user = self};
    self->cluster.measured_ns = hub_now_ns(self);
    self->cluster.registry->start(self->cluster.registry, &listener);
}

static void report_some_rooms(hub *owner)
{
    const directory *rooms = &owner->rooms;
    size_t *cursor = &owner->cluster.report_cursor;
    for (size_t i = 0; i * SWEEPS_PER_REPORT < rooms->count; i++) {
        *cursor = (*cursor + 1) % rooms->count;
        cluster_report_room(rooms->entries[*cursor].room);
    }
}

void cluster_sweep(hub *self)
{
    if (!self->cluster.registry || self->stopping)
        return;
    report_some_rooms(self);
    standing_rooms_claim(self);
    arrivals_retry(self);
    cluster_review_start(self);
}

void cluster_stop(hub *self)
{
    registry *shared = self->cluster.registry;
    if (!shared)
        return;
    arrivals_stop(self);
    shared->abandon_errands(shared);
}
