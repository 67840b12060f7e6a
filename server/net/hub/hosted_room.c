// Gives a room its turns, and carries its mail and its status between threads.
#include "net/hub/hosted_room.h"

#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "net/cluster/loss.h"
#include "net/connection/connection.h"
#include "net/storage/replay.h"

#define ROOM_OF(pointer, field) ((hosted_room *)((char *)(pointer)-offsetof(hosted_room, field)))

// On a worker

static void warn(void *user, const char *text)
{
    const hosted_room *self = user;
    log_line(self->hub->host.log, LOG_WARNING, "room %s: %s", wire_quote(self->name).text, text);
}

static tape_id make_tape_id(void *user)
{
    const hub_host *host = &((const hosted_room *)user)->hub->host;
    return tape_id_make(host->wall_time_ms(host->user));
}

static void publish_status(hosted_room *self, const room_status *status, bool has_new_roster)
{
    const bool rehashes = self->origin.is_pooled && has_new_roster;
    // With no memory for these, a player who comes back afresh may be sent to another room.
    uint64_t *hashes =
        rehashes && status->players ? malloc(status->players * sizeof *hashes) : NULL;
    if (hashes)
        room_hash_players(self->room, hashes);
    uv_mutex_lock(&self->lock);
    self->status = *status;
    if (rehashes) {
        free(self->player_hashes);
        self->player_hashes = hashes;
        self->hash_count = hashes ? status->players : 0;
    }
    uv_mutex_unlock(&self->lock);
}

/// With the lock held.
static void pass_on_news(hosted_room *self)
{
    if (self->is_to_thaw)
        room_thaw(self->room, hub_now_ns(self->hub));
    if (self->has_lost_storage)
        room_lose_storage(self->room, self->storage_failure);
    if (self->has_regained_storage)
        room_regain_storage(self->room);
    self->has_lost_storage = self->has_regained_storage = self->is_to_thaw = false;
    if (self->returned_reading)
        room_take_reading(self->room, self->returned_reading);
    self->returned_reading = NULL;
    if (self->end_reason)
        room_end(self->room, self->end_reason);
}

static void freeze(hosted_room *self, mail_queue *outbox)
{
    free(self->handover.seats.data);
    if (!room_freeze(self->room, &self->handover, outbox))
        self->handover.tape = (tape_id){{0}};
    STAILQ_INSERT_TAIL(outbox, &self->frozen, link);
}

static uint64_t take_turn(job *turn, orr_workspace *workspace)
{
    hosted_room *self = ROOM_OF(turn, job);
    mail_queue inbox = STAILQ_HEAD_INITIALIZER(inbox);
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    uv_mutex_lock(&self->lock);
    STAILQ_CONCAT(&inbox, &self->inbox);
    pass_on_news(self);
    const bool freezes = self->is_to_freeze;
    self->is_to_freeze = false;
    uv_mutex_unlock(&self->lock);

    const uint64_t start_ns = hub_now_ns(self->hub);
    room_take_turn(self->room, &inbox, workspace, start_ns, &outbox);
    const uint64_t end_ns = hub_now_ns(self->hub);
    if (freezes)
        freeze(self, &outbox);
    const uint64_t due_ns = room_end_turn(self->room, end_ns);

    // The status goes first, so that a client who has an answer sees its effect in a listing.
    const room_status status = room_get_status(self->room);
    meters_note_turn(&self->hub->meters.rooms, &self->status, &status, start_ns, end_ns);
    publish_status(self, &status, status.roster_revision != self->status.roster_revision);
    for (mail *each = STAILQ_FIRST(&outbox); each; each = STAILQ_NEXT(each, link))
        each->origin = self;
    hub_receive_mail(self->hub, &outbox);
    return room_end_reason(self->room) ? JOB_DONE : due_ns;
}

static void retire(job *retired)
{
    hosted_room *self = ROOM_OF(retired, job);
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    STAILQ_INSERT_TAIL(&outbox, &self->ended, link);
    hub_receive_mail(self->hub, &outbox);
}

// On the hub's thread

static void free_shell(hosted_room *self)
{
    uv_mutex_destroy(&self->lock);
    room_tape_destroy(self->tape);
    reading_destroy(self->returned_reading);
    free(self->storage_failure);
    free(self->handover.seats.data);
    free(self->moved);
    free(self->template_name);
    free(self->player_hashes);
    free(self);
}

static bool start(hosted_room *self)
{
    hub *owner = self->hub;
    const room_status status = room_get_status(self->room);
    publish_status(self, &status, true);
    if (!directory_add(&owner->rooms, (directory_entry){self->name, self}))
        return false;
    meters_add_room(&owner->meters.rooms, &self->status);
    if (self->origin.is_pooled)
        TAILQ_INSERT_TAIL(&self->origin.source->pool, self, pool_link);
    if (owner->host.add_job(owner->host.user, &self->job))
        return true;
    hosted_room_unlist(self);
    return false;
}

room_plan room_plan_for_scene(world *simulated)
{
    const world_info info = world_describe(simulated);
    return (room_plan){
        .world = simulated, .is_persistent = info.persistent, .is_recorded = info.record};
}

static bool fill_shell(hosted_room *self, const room_plan *plan)
{
    const room_template *source = plan->origin.source;
    const char *template_name = source ? source->name : NULL;
    if (plan->recovered)
        template_name = plan->recovered->template_name;
    if (plan->relayed)
        template_name = plan->relayed->template_;
    self->template_name = template_name ? strdup(template_name) : NULL;
    if (template_name && !self->template_name)
        return false;
    if (!self->hub->storage.store)
        return true;
    self->tape = room_tape_create(self, plan->is_persistent, plan->recovered);
    self->storage_failure = malloc(sizeof *self->storage_failure);
    return self->tape && self->storage_failure;
}

static room *make_room(hosted_room *self, const room_plan *plan)
{
    hub *owner = self->hub;
    const room_settings settings = {
        .serial = owner->rooms_opened++,
        .paused = plan->paused,
        .is_from_template = self->template_name != NULL,
        .template_name = self->template_name,
        .is_pooled = plan->origin.is_pooled,
        .is_persistent = plan->is_persistent,
        .is_recorded = !plan->replay && (plan->is_recorded || owner->storage.records_all),
        .has_arrived = plan->has_arrived,
        .playback = replay_playback(plan->replay),
        .relayed = plan->relayed,
        .make_tape_id = self->tape ? make_tape_id : NULL,
        .max_command_rate = owner->limits.max_command_rate,
        .max_command_burst = owner->limits.max_command_burst,
        .thread_time_ns = owner->host.thread_time_ns,
        .warn = warn,
        .user = self};
    return plan->recovered ? room_resume(plan->recovered, &settings, hub_now_ns(owner))
                           : room_create(plan->world, &settings, hub_now_ns(owner));
}

hosted_room *hosted_room_open(hub *owner, const char *name, const room_plan *plan)
{
    const size_t name_size = strlen(name) + 1;
    hosted_room *self = calloc(1, sizeof *self + name_size);
    if (!self || uv_mutex_init(&self->lock) != 0) {
        free(self);
        return NULL;
    }
    memcpy(self->name, name, name_size);
    self->job = (job){.run = take_turn, .retire = retire};
    self->hub = owner;
    self->origin = plan->origin;
    self->epoch = plan->epoch;
    self->replay = plan->replay;
    self->ended.kind = MAIL_ROOM_ENDED;
    self->frozen.kind = MAIL_FROZEN;
    STAILQ_INIT(&self->inbox);
    STAILQ_INIT(&self->last_answers);

    self->room = fill_shell(self, plan) ? make_room(self, plan) : NULL;
    if (self->room && start(self))
        return self;
    if (self->room && plan->recovered)
        plan->recovered->world = room_destroy(self->room);
    else if (self->room)
        room_destroy(self->room);
    free_shell(self);
    return NULL;
}

void hosted_room_post(hosted_room *self, room_request *request)
{
    uv_mutex_lock(&self->lock);
    const bool already_woken = !STAILQ_EMPTY(&self->inbox);
    STAILQ_INSERT_TAIL(&self->inbox, &request->mail, link);
    uv_mutex_unlock(&self->lock);
    if (!already_woken)
        self->hub->host.wake_job(self->hub->host.user, &self->job);
}

void hosted_room_answer(hosted_room *self, room_request *answered)
{
    const room_action action = answered->action;
    if (self->loss)
        loss_withhold_answer(self, answered);
    if (self->has_ended && (action == ROOM_JOIN || action == ROOM_LEAVE || action == ROOM_CLOSE))
        STAILQ_INSERT_TAIL(&self->last_answers, &answered->mail, link);
    else
        posting_on_answer(answered);
}

void hosted_room_lose_storage(hosted_room *self, const wire_error *cause)
{
    uv_mutex_lock(&self->lock);
    *self->storage_failure = *cause;
    self->has_lost_storage = true;
    self->has_regained_storage = false;
    uv_mutex_unlock(&self->lock);
}

void hosted_room_return_reading(hosted_room *self, reading_mail *answered)
{
    uv_mutex_lock(&self->lock);
    self->returned_reading = answered;
    uv_mutex_unlock(&self->lock);
    self->hub->host.wake_job(self->hub->host.user, &self->job);
}

static void tell(hosted_room *self, bool *news)
{
    uv_mutex_lock(&self->lock);
    *news = true;
    uv_mutex_unlock(&self->lock);
    self->hub->host.wake_job(self->hub->host.user, &self->job);
}

void hosted_room_freeze(hosted_room *self)
{
    tell(self, &self->is_to_freeze);
}

void hosted_room_thaw(hosted_room *self)
{
    tell(self, &self->is_to_thaw);
}

void hosted_room_regain_storage(hosted_room *self)
{
    tell(self, &self->has_regained_storage);
}

void hosted_room_end(hosted_room *self, const wire_error *reason)
{
    uv_mutex_lock(&self->lock);
    self->end_reason = reason;
    uv_mutex_unlock(&self->lock);
    self->hub->host.wake_job(self->hub->host.user, &self->job);
}

room_vacancy hosted_room_vacancy(hosted_room *self, uint64_t user_hash)
{
    uv_mutex_lock(&self->lock);
    const room_status *status = &self->status;
    const uint64_t claimed = status->players + (self->player_joins - status->player_joins);
    room_vacancy vacancy =
        status->capacity == 0 || claimed < status->capacity ? VACANCY_FREE_SEAT : VACANCY_NONE;
    for (size_t i = 0; i < self->hash_count; i++)
        if (self->player_hashes[i] == user_hash)
            vacancy = VACANCY_OWN_SEAT;
    if (status->has_ended)
        vacancy = VACANCY_ENDED;
    uv_mutex_unlock(&self->lock);
    return vacancy;
}

room_status hosted_room_status(hosted_room *self)
{
    uv_mutex_lock(&self->lock);
    const room_status status = self->status;
    uv_mutex_unlock(&self->lock);
    return status;
}

Orrery__V1__RoomInfo hosted_room_info(hosted_room *self, uint64_t now_ns)
{
    return hosted_room_info_for(self, ROLE_STRANGER, now_ns);
}

Orrery__V1__RoomInfo hosted_room_info_for(hosted_room *self, Orrery__V1__Role role, uint64_t now_ns)
{
    const room_status status = room_status_for(hosted_room_status(self), role);
    Orrery__V1__RoomInfo info = room_status_info(&status, now_ns);
    info.name = self->name;
    info.template_ = hosted_room_template(self);
    const registry *shared = self->hub->cluster.registry;
    info.node = shared ? (char *)shared->node.name : NULL;
    self->shown_recording = status.recording;
    if (*status.recording.text)
        info.recording = self->shown_recording.text;
    if (status.playback.is_replay) {
        self->shown_playback = room_status_playback(&status, info.tick);
        info.playback = &self->shown_playback;
    }
    return info;
}

hosted_room *hosted_room_that_ended(mail *ended)
{
    return ROOM_OF(ended, ended);
}

void hosted_room_take_leftovers(hosted_room *self, mail_queue *answered)
{
    room_answer_leftovers(self->room, &self->inbox, answered);
}

static void destroy_room(chore *destruction)
{
    const hosted_room *self = ROOM_OF(destruction, destruction);
    world_destroy(room_destroy(self->room));
}

static void finish_destruction(chore *destruction)
{
    free_shell(ROOM_OF(destruction, destruction));
}

void hosted_room_unlist(hosted_room *self)
{
    directory_remove(&self->hub->rooms, self->name);
    meters_remove_room(&self->hub->meters.rooms, &self->status);
    if (self->origin.is_pooled)
        TAILQ_REMOVE(&self->origin.source->pool, self, pool_link);
}

void hosted_room_dispose(hosted_room *self)
{
    room_tape_destroy(self->tape);
    self->tape = NULL;
    replay_close(self->replay);
    self->destruction = (chore){.work = destroy_room, .done = finish_destruction};
    hub_start_chore(self->hub, &self->destruction);
}
