// Listens to the registry, and tells it of this node's load and rooms.
#include "net/cluster.h"

#include <stdio.h>

#include "net/hosted_room.h"

#define US_PER_S 1000000
/// Of the workers' time, rooms are placed up to this much. The rest takes their peaks.
#define PLACED_PERCENT 80
/// A shorter span holds too few ticks to tell the load.
#define LEAST_MEASURED_NS (200 * NS_PER_MS)
/// Each room is reported once in so many sweeps, besides when somebody comes or leaves.
#define SWEEPS_PER_REPORT (1000 / HUB_SWEEP_PERIOD_MS)
/// Above any `RoomInfo` that has no name, template or node.
#define MAX_STATUS_BYTES 512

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

// Standing

bool cluster_check_present(const hub *self, wire_error *error)
{
    const registry *shared = self->cluster.registry;
    if (shared->standing(shared).is_away)
        return wire_fail(error, WIRE_CODE(UNAVAILABLE),
                         "this node cannot reach the cluster's Redis; try again");
    return self->cluster.has_joined ||
           wire_fail(error, WIRE_CODE(UNAVAILABLE), "this node is still joining its cluster");
}

/// All nodes lose Redis together, and their rooms play on. So once it has joined, it stays ready.
bool cluster_check_ready(const hub *self, wire_error *error)
{
    if (self->cluster.is_draining)
        return wire_fail(error, WIRE_CODE(SHUTTING_DOWN), "this node is draining");
    return self->cluster.has_joined || cluster_check_present(self, error);
}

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
    self->load.is_draining = self->is_draining || owner->stopping;
    return self->load;
}

static void on_changed(void *user)
{
    hub_cluster *self = &((hub *)user)->cluster;
    const registry_standing standing = self->registry->standing(self->registry);
    self->has_joined |= standing.is_leased && standing.is_settled;
}

void hub_join_cluster(hub *self, registry *joined, uint32_t threads, uint32_t lease_ms)
{
    self->cluster.registry = joined;
    self->cluster.threads = threads;
    self->cluster.lease_ms = lease_ms;
}

void hub_start_cluster(hub *self)
{
    const registry_listener listener = {.measure = measure, .changed = on_changed, .user = self};
    self->cluster.measured_ns = hub_now_ns(self);
    self->cluster.registry->start(self->cluster.registry, &listener);
}

// Rooms

void cluster_enter_room(hosted_room *opened, bool is_held)
{
    registry *shared = opened->hub->cluster.registry;
    if (!shared)
        return;
    const room_origin *origin = &opened->origin;
    const registry_room entry = {.name = opened->name,
                                 .epoch = opened->epoch,
                                 .is_persistent = room_tape_wants_name(opened->tape),
                                 .template_name = hosted_room_template(opened),
                                 .is_pooled = origin->is_pooled,
                                 .capacity = origin->is_pooled ? origin->source->capacity : 0};
    static const wire_error no_memory = {.code = WIRE_CODE(ROOM_FAILED),
                                         .message = "the server is out of memory"};
    wire_error error;
    if (is_held || shared->hold(shared, &entry, NULL, NULL, &error))
        cluster_report_room(opened);
    else
        hosted_room_end(opened, &no_memory);
}

void cluster_report_room(hosted_room *changed)
{
    registry *shared = changed->hub->cluster.registry;
    if (!shared || changed->has_ended || changed->is_in_epilogue)
        return;
    Orrery__V1__RoomInfo info = hosted_room_info(changed, hub_now_ns(changed->hub));
    info.name = info.template_ = info.node = NULL;
    uint8_t packed[MAX_STATUS_BYTES];
    registry_bytes status = {packed, 0};
    if (orrery__v1__room_info__get_packed_size(&info) <= sizeof packed)
        status.size = orrery__v1__room_info__pack(&info, packed);
    uv_mutex_lock(&changed->lock);
    shared->report(shared, changed->name, status, changed->player_hashes, changed->hash_count);
    uv_mutex_unlock(&changed->lock);
}

static void on_withdrawn(void *user, const registry_room *now, bool is_new,
                         const wire_error *failure)
{
    (void)now, (void)is_new, (void)failure;
    hosted_room *ended = user;
    ended->withdrawal = WITHDRAWAL_DONE;
    hub_finish_room(ended->hub, ended);
}

bool cluster_withdraw_room(hosted_room *ended)
{
    registry *shared = ended->hub->cluster.registry;
    if (!shared || ended->withdrawal != WITHDRAWAL_NOT_BEGUN || room_tape_wants_name(ended->tape))
        return ended->withdrawal == WITHDRAWAL_UNDER_WAY;
    shared->release(shared, ended->name, ended->epoch);
    // Redis answers in order, so this says when the name is free.
    wire_error error;
    const bool waits =
        !ended->hub->stopping && shared->find(shared, ended->name, on_withdrawn, ended, &error);
    ended->withdrawal = waits ? WITHDRAWAL_UNDER_WAY : WITHDRAWAL_DONE;
    return waits;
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
}
