// Opens and ends rooms, and hands their mail to connections.
#include "net/hub/hub.h"

#include <inttypes.h>
#include <stdlib.h>

#include "log.h"
#include "net/cluster/departure.h"
#include "net/cluster/drain.h"
#include "net/cluster/standing_rooms.h"
#include "net/connection/connection.h"
#include "net/hub/epilogue.h"
#include "net/storage/replay.h"
#include "net/storage/stranded.h"
#include "room/allowance.h"

/// Guests keep their names over a restart, so each run numbers its own from a place among these.
#define GUEST_NUMBER_STARTS 1000000

static const wire_error shutting_down = {.code = WIRE_CODE(SHUTTING_DOWN),
                                         .message = "the server is shutting down"};

hub *hub_create(const server_limits *limits, const hub_host *host)
{
    hub *self = calloc(1, sizeof *self);
    if (!self || uv_mutex_init(&self->outbox_lock) != 0) {
        free(self);
        return NULL;
    }
    self->limits = *limits;
    self->host = *host;
    uint32_t start = 0;
    if (host->fill_random(host->user, &start, sizeof start))
        self->guest_number = start % GUEST_NUMBER_STARTS;
    STAILQ_INIT(&self->touched);
    STAILQ_INIT(&self->outbox);
    STAILQ_INIT(&self->storage.finished);
    return self;
}

void hub_destroy(hub *self)
{
    if (!self)
        return;
    storage_release(self);
    standing_rooms_release(self);
    templates_release(self);
    directory_release(&self->rooms);
    uv_mutex_destroy(&self->outbox_lock);
    free(self);
}

void hub_use_store(hub *self, store *used, bool records_all)
{
    self->storage.store = used;
    self->storage.records_all = records_all;
}

bool hub_check_serving(const hub *self, wire_error *error)
{
    if (self->stopping)
        *error = shutting_down;
    return !self->stopping;
}

bool hub_check_ready(const hub *self, wire_error *error)
{
    return hub_check_serving(self, error) &&
           (self->cluster.registry ? cluster_check_ready(self, error)
                                   : storage_check_health(self, error));
}

bool hub_charge(const hub *self, uint64_t *full_ns, uint64_t commands, wire_error *error)
{
    const server_limits *limits = &self->limits;
    return allowance_take(full_ns, limits->max_command_rate, limits->max_command_burst, commands,
                          hub_now_ns(self)) ||
           wire_fail(error, WIRE_CODE(RATE_LIMITED),
                     "over the limit of %" PRIu64 " commands a second (--max-command-rate) in "
                     "bursts of %" PRIu64 " (--max-command-burst)",
                     limits->max_command_rate, limits->max_command_burst);
}

// Rooms

static bool check_room_limit(const hub *self, size_t count, wire_error *error)
{
    return count + self->epilogue_count < self->limits.max_rooms ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "the server is at its limit of %" PRIu64 " rooms (--max-rooms)",
                     self->limits.max_rooms);
}

bool hub_check_new_room(const hub *self, const char *name, wire_error *error)
{
    if (!hub_check_serving(self, error) || !directory_check_name(name, error))
        return false;
    if (directory_find(&self->rooms, name))
        return wire_fail(error, WIRE_CODE(NAME_TAKEN), "there is already a room named %s",
                         wire_quote(name).text);
    if (stranded_has(self, name))
        return stranded_refuse(self, name, WIRE_CODE(NAME_TAKEN), error);
    return check_room_limit(
        self, self->rooms.count + self->build_count + self->storage.stranded.count, error);
}

static bool check_plan(const hub *self, const char *name, const room_plan *plan, wire_error *error)
{
    // It has had its name, and so its place, since the start.
    if (plan->recovered)
        return check_room_limit(self, self->rooms.count, error);
    return hub_check_new_room(self, name, error) &&
           room_check_scene(plan->world, self->storage.store != NULL, error) &&
           (!plan->is_persistent || storage_check_health(self, error));
}

hosted_room *hub_open_planned(hub *self, const char *name, const room_plan *plan, wire_error *error)
{
    if (!check_plan(self, name, plan, error))
        return NULL;
    const world_info info = world_describe(plan->world);
    hosted_room *opened = hosted_room_open(self, name, plan);
    if (!opened) {
        fail_for_memory(error);
        return NULL;
    }
    stranded_remove(self, name);
    cluster_enter_room(opened, plan->has_arrived);
    log_line(self->host.log, LOG_INFO, "room %s: %s at %u Hz, bodies: %u", wire_quote(name).text,
             plan->recovered ? "restored" : "opened", info.tick_rate, info.bodies);
    return opened;
}

bool hub_open_room(hub *self, const char *name, world *simulated, bool paused, wire_error *error)
{
    room_plan plan = room_plan_for_scene(simulated);
    plan.paused = paused;
    return hub_open_planned(self, name, &plan, error) != NULL;
}

static void pass_gate(hosted_room *from, room_request *answered)
{
    if (!room_tape_holds_back(from->tape, answered))
        hosted_room_answer(from, answered);
}

static void log_ending(hub *self, const hosted_room *ended, const wire_error *reason)
{
    const wire_quoted name = wire_quote(ended->name);
    self->meters.failed_rooms += reason->code == WIRE_CODE(ROOM_FAILED);
    if (reason->code == WIRE_CODE(ROOM_FAILED))
        log_line(self->host.log, LOG_ERROR, "room %s: %s", name.text, reason->message);
    else if (!self->stopping && !ended->loss)
        log_line(self->host.log, LOG_INFO, "room %s: closed", name.text);
}

void hub_finish_room(hub *self, hosted_room *ended)
{
    mail_queue leftovers = STAILQ_HEAD_INITIALIZER(leftovers);
    hosted_room_take_leftovers(ended, &leftovers);
    for (mail *each = mail_pop(&leftovers); each; each = mail_pop(&leftovers))
        pass_gate(ended, (room_request *)each);
    if (room_tape_has_waiting(ended->tape) || cluster_withdraw_room(ended))
        return;

    // First, so that a join which came too late can make a new room of this name.
    hosted_room_unlist(ended);
    if (ended->subscription)
        self->upstream->forget_room(ended);
    if (room_tape_wants_name(ended->tape) && !self->stopping && !ended->loss)
        stranded_add(self, ended->name, room_end_reason(ended->room)->message);
    for (mail *each = mail_pop(&ended->last_answers); each; each = mail_pop(&ended->last_answers))
        posting_on_answer((room_request *)each);

    log_ending(self, ended, room_end_reason(ended->room));
    epilogue_start(ended);
}

static void on_room_ended(hub *self, hosted_room *ended)
{
    if (ended->is_in_epilogue) {
        epilogue_finish(ended);
        return;
    }
    ended->has_ended = true;
    departure_forget_room(ended);
    room_tape_end(ended->tape, room_end_reason(ended->room));
    hub_finish_room(self, ended);
}

// Mail

void hub_receive_mail(hub *self, mail_queue *sent)
{
    if (STAILQ_EMPTY(sent))
        return;
    uv_mutex_lock(&self->outbox_lock);
    STAILQ_CONCAT(&self->outbox, sent);
    uv_mutex_unlock(&self->outbox_lock);
}

bool hub_has_mail(hub *self)
{
    uv_mutex_lock(&self->outbox_lock);
    const bool has_mail = !STAILQ_EMPTY(&self->outbox);
    uv_mutex_unlock(&self->outbox_lock);
    return has_mail;
}

static void deliver_mail(hub *self)
{
    mail_queue arrived = STAILQ_HEAD_INITIALIZER(arrived);
    uv_mutex_lock(&self->outbox_lock);
    STAILQ_CONCAT(&arrived, &self->outbox);
    uv_mutex_unlock(&self->outbox_lock);

    for (mail *each = mail_pop(&arrived); each; each = mail_pop(&arrived)) {
        hosted_room *from = each->origin;
        switch (each->kind) {
        case MAIL_REQUEST:
            pass_gate(from, (room_request *)each);
            break;
        case MAIL_PARCEL:
            if (from->loss && !from->has_moved)
                parcel_destroy((parcel *)each);
            else
                output_deliver((parcel *)each);
            break;
        case MAIL_TAPE:
            room_tape_write(from->tape, (tape_mail *)each);
            break;
        case MAIL_READING:
            replay_read(from, (reading_mail *)each);
            break;
        case MAIL_FROZEN:
            departure_on_frozen(from);
            break;
        case MAIL_ROOM_ENDED:
            on_room_ended(self, hosted_room_that_ended(each));
            break;
        }
    }
}

void hub_flush(hub *self)
{
    if (!cluster_is_in_doubt(self))
        deliver_mail(self);
    storage_flush(self);
    drain_advance(self);
    while (!STAILQ_EMPTY(&self->touched)) {
        connection *first = STAILQ_FIRST(&self->touched);
        STAILQ_REMOVE_HEAD(&self->touched, touched_link);
        // A write takes long enough for the next connection's link to arrive in the cache.
        if (!STAILQ_EMPTY(&self->touched))
            __builtin_prefetch(STAILQ_FIRST(&self->touched)->link);
        connection_settle(first);
    }
}

// Chores, timeouts and stopping

void hub_start_chore(hub *self, chore *started)
{
    self->chore_count++;
    self->host.start_chore(self->host.user, started);
}

void hub_finish_chore(hub *self, chore *finished)
{
    self->chore_count--;
    finished->done(finished);
}

typedef struct discarding {
    chore chore;
    world *world;
} discarding;

static void destroy_world(chore *destruction)
{
    world_destroy(((discarding *)destruction)->world);
}

static void free_chore(chore *finished)
{
    free(finished);
}

void hub_discard_world(hub *self, world *unused)
{
    discarding *started = unused ? malloc(sizeof *started) : NULL;
    if (!started) {
        world_destroy(unused);
        return;
    }
    *started = (discarding){{.work = destroy_world, .done = free_chore}, unused};
    hub_start_chore(self, &started->chore);
}

void hub_sweep(hub *self)
{
    const uint64_t now_ns = hub_now_ns(self);
    for (connection *each = LIST_FIRST(&self->connections); each;
         each = LIST_NEXT(each, hub_link)) {
        if (each->intake.is_spent) {
            each->intake.is_spent = false;
            connection_touch(each);
        }
        if (now_ns >= each->deadline_ns)
            connection_on_deadline(each, now_ns);
    }
    storage_sweep(self);
    cluster_sweep(self);
}

void hub_stop(hub *self)
{
    self->stopping = true;
    // A last try at the removals that have failed.
    storage_sweep(self);
    for (connection *each = LIST_FIRST(&self->connections); each; each = LIST_NEXT(each, hub_link))
        connection_end(each, &shutting_down);
    for (size_t i = 0; i < self->rooms.count; i++)
        hosted_room_end(self->rooms.entries[i].room, &shutting_down);
    cluster_stop(self);
}

bool hub_has_stopped(const hub *self)
{
    return self->stopping && self->rooms.count == 0 && self->epilogue_count == 0 &&
           self->chore_count == 0 && self->storage.pending_count == 0 &&
           self->cluster.pending_count == 0 && LIST_EMPTY(&self->connections);
}
