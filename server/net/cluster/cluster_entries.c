// Keeps the entries of this node's rooms in the cluster's directory.
#include "net/cluster/cluster.h"
#include "net/cluster/errands.h"
#include "net/cluster/standing_rooms.h"

uint64_t cluster_epoch_of(const hub *self, const char *name)
{
    const registry *shared = self->cluster.registry;
    return shared ? shared->epoch_of(shared, name) : 0;
}

void cluster_release(hub *self, const char *name, uint64_t epoch)
{
    registry *shared = self->cluster.registry;
    if (shared && epoch)
        shared->release(shared, name, epoch);
}

typedef struct catching_up {
    hub *hub;
    void (*done)(void *user);
    void *user;
} catching_up;

static void on_caught_up(void *user, const registry_room *found, bool is_new,
                         const wire_error *failure)
{
    (void)found, (void)is_new, (void)failure;
    catching_up *self = user;
    self->hub->cluster.pending_count--;
    self->done(self->user);
    free(self);
}

/// Redis answers in order, so any question will do. Returns false if there is none to wait for.
static bool start_catching_up(hub *self, void (*done)(void *user), void *user)
{
    registry *shared = self->cluster.registry;
    catching_up *started = shared && !self->stopping ? malloc(sizeof *started) : NULL;
    if (!started)
        return false;
    *started = (catching_up){self, done, user};
    wire_error error;
    const bool is_asked = shared->find(shared, "", on_caught_up, started, &error);
    self->cluster.pending_count += is_asked;
    if (!is_asked)
        free(started);
    return is_asked;
}

void cluster_catch_up(hub *self, void (*done)(void *user), void *user)
{
    if (!start_catching_up(self, done, user))
        done(user);
}

registry_room cluster_entry_for(const hosted_room *held)
{
    const room_origin *origin = &held->origin;
    return (registry_room){.name = held->name,
                           .epoch = held->epoch,
                           .is_persistent = room_tape_wants_name(held->tape) ||
                                            standing_rooms_find(held->hub, held->name),
                           .template_name = hosted_room_template(held),
                           .is_pooled = origin->is_pooled,
                           .capacity = origin->is_pooled ? origin->source->capacity : 0};
}

void cluster_enter_room(hosted_room *opened, bool is_held)
{
    static const wire_error no_memory = {.code = WIRE_CODE(ROOM_FAILED),
                                         .message = "the server is out of memory"};
    registry *shared = opened->hub->cluster.registry;
    if (!shared)
        return;
    const registry_room entry = cluster_entry_for(opened);
    wire_error error;
    if (is_held || shared->hold(shared, &entry, NULL, NULL, &error))
        cluster_report_room(opened);
    else
        hosted_room_end(opened, &no_memory);
}

piece_part cluster_pack_report(hosted_room *described)
{
    const hub *owner = described->hub;
    Orrery__V1__RoomInfo info = hosted_room_info(described, hub_now_ns(owner));
    info.name = info.template_ = info.node = NULL;
    const piece_part packed = errand_pack(&info.base);
    STORED(RoomReport) report = ORRERY__STORAGE__V1__ROOM_REPORT__INIT;
    report.has_info = report.has_time_ms = true;
    report.info = (ProtobufCBinaryData){packed.size, packed.data};
    report.time_ms = owner->host.wall_time_ms(owner->host.user);
    const piece_part whole = packed.data ? errand_pack(&report.base) : packed;
    free(packed.data);
    return whole;
}

void cluster_report_room(hosted_room *changed)
{
    registry *shared = changed->hub->cluster.registry;
    if (!shared || changed->has_ended || changed->is_in_epilogue)
        return;
    const piece_part packed = cluster_pack_report(changed);
    if (!packed.data)
        return;
    const registry_bytes status = {packed.data, packed.size};
    uv_mutex_lock(&changed->lock);
    shared->report(shared, changed->name, status, changed->player_hashes, changed->hash_count);
    uv_mutex_unlock(&changed->lock);
    free(packed.data);
}

void cluster_report_stranded(hub *self, const char *name)
{
    registry *shared = self->cluster.registry;
    const uint64_t epoch = cluster_epoch_of(self, name);
    // Held anew, it is in no pool.
    const registry_room entry = {.name = name, .epoch = epoch, .is_persistent = true};
    wire_error error;
    if (epoch && shared->hold(shared, &entry, NULL, NULL, &error))
        shared->report(shared, name, (registry_bytes){0}, NULL, 0);
}

static void on_withdrawn(void *user)
{
    hosted_room *ended = user;
    ended->withdrawal = WITHDRAWAL_DONE;
    hub_finish_room(ended->hub, ended);
}

bool cluster_withdraw_room(hosted_room *ended)
{
    hub *owner = ended->hub;
    if (ended->withdrawal != WITHDRAWAL_NOT_BEGUN || ended->loss ||
        room_tape_wants_name(ended->tape))
        return ended->withdrawal == WITHDRAWAL_UNDER_WAY;
    // A persistent room's name goes with its removal from the store. A standing room outlasts its
    // node, and is made anew by another.
    const bool stays = owner->stopping && standing_rooms_find(owner, ended->name);
    if (!hosted_room_status(ended).is_persistent && !stays)
        cluster_release(owner, ended->name, ended->epoch);
    const bool waits = start_catching_up(owner, on_withdrawn, ended);
    ended->withdrawal = waits ? WITHDRAWAL_UNDER_WAY : WITHDRAWAL_DONE;
    return waits;
}
