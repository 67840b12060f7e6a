// Gives a room its turns, and carries its mail and its status between threads.
#include "net/hosted_room.h"

#include <stdlib.h>
#include <string.h>

#include "log.h"

#define ROOM_OF(pointer, field) ((hosted_room *)((char *)(pointer)-offsetof(hosted_room, field)))

// On a worker

static void warn(void *user, const char *text)
{
    const hosted_room *self = user;
    log_line(self->hub->host.log, LOG_WARNING, "room %s: %s", wire_quote(self->name).text, text);
}

static uint64_t take_turn(job *turn, orr_workspace *workspace)
{
    hosted_room *self = ROOM_OF(turn, job);
    mail_queue inbox = STAILQ_HEAD_INITIALIZER(inbox);
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    uv_mutex_lock(&self->lock);
    STAILQ_CONCAT(&inbox, &self->inbox);
    if (self->end_reason)
        room_end(self->room, self->end_reason);
    uv_mutex_unlock(&self->lock);

    room_take_turn(self->room, &inbox, workspace, hub_now_ns(self->hub), &outbox);
    const uint64_t due_ns = room_end_turn(self->room, hub_now_ns(self->hub));

    // The status goes first, so that a client who has an answer sees its effect in a listing.
    const room_status status = room_get_status(self->room);
    uv_mutex_lock(&self->lock);
    self->status = status;
    uv_mutex_unlock(&self->lock);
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
    free(self);
}

static bool start(hosted_room *self)
{
    hub *owner = self->hub;
    self->status = room_get_status(self->room);
    if (!directory_add(&owner->rooms, (directory_entry){self->name, self}))
        return false;
    if (owner->host.add_job(owner->host.user, &self->job))
        return true;
    directory_remove(&owner->rooms, self->name);
    return false;
}

hosted_room *hosted_room_open(hub *owner, const char *name, world *simulated, bool paused)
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
    self->ended.kind = MAIL_ROOM_ENDED;
    STAILQ_INIT(&self->inbox);

    const room_settings settings = {owner->rooms_opened++, paused, warn, self};
    self->room = room_create(simulated, &settings, hub_now_ns(owner));
    if (self->room && start(self))
        return self;
    if (self->room)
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

void hosted_room_end(hosted_room *self, const wire_error *reason)
{
    uv_mutex_lock(&self->lock);
    self->end_reason = reason;
    uv_mutex_unlock(&self->lock);
    self->hub->host.wake_job(self->hub->host.user, &self->job);
}

Orrery__V1__RoomInfo hosted_room_info(hosted_room *self, uint64_t now_ns)
{
    uv_mutex_lock(&self->lock);
    Orrery__V1__RoomInfo info = room_status_info(&self->status, now_ns);
    uv_mutex_unlock(&self->lock);
    info.name = self->name;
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

void hosted_room_dispose(hosted_room *self)
{
    directory_remove(&self->hub->rooms, self->name);
    self->destruction = (chore){.work = destroy_room, .done = finish_destruction};
    hub_start_chore(self->hub, &self->destruction);
}
