// Submits batches, brings their results back to the hub's thread, and follows the store's health.
#include "net/storage/storage.h"

#include <stdio.h>
#include <string.h>

#include "net/hub/hosted_room.h"
#include "net/storage/stranded.h"

typedef struct commit {
    STAILQ_ENTRY(commit) link;
    hub *hub;
    commit_done *done;
    void *user;
    bool is_awaited;
    uint64_t start_ns, piece_bytes;
    // The store's thread sets these.
    bool has_failed;
    wire_error failure;
} commit;

// Health

bool storage_check_present(const hub *self, wire_error *error)
{
    return self->storage.store || wire_fail(error, WIRE_CODE(UNSUPPORTED),
                                            "this server has no storage (--data or --redis)");
}

bool storage_check_health(const hub *self, wire_error *error)
{
    if (self->storage.is_failing)
        *error = self->storage.cause;
    return !self->storage.is_failing;
}

static void review_rooms(const hub *self)
{
    for (size_t i = 0; i < self->rooms.count; i++)
        room_tape_review(self->rooms.entries[i].room->tape);
}

static void update_health(hub *self)
{
    hub_storage *storage = &self->storage;
    const bool was_failing = storage->is_failing;
    storage->is_failing = !store_check(storage->store, &storage->cause);
    if (storage->is_failing == was_failing)
        return;
    if (storage->is_failing)
        log_line(self->host.log, LOG_ERROR, "persistent rooms refuse commands: %s",
                 storage->cause.message);
    else
        log_line(self->host.log, LOG_INFO, "storage works again");
    review_rooms(self);
}

static void note_failure(hub *self, const wire_error *failure)
{
    // Any other code is an answer, such as that there is no such recording.
    if (failure->code != WIRE_CODE(STORAGE))
        return;
    self->meters.failed_commits++;
    update_health(self);
}

// Commits

static void on_committed(void *user, const wire_error *failure)
{
    commit *finished = user;
    hub *self = finished->hub;
    finished->has_failed = failure != NULL;
    if (failure)
        finished->failure = *failure;
    uv_mutex_lock(&self->outbox_lock);
    const bool already_woken = !STAILQ_EMPTY(&self->storage.finished);
    STAILQ_INSERT_TAIL(&self->storage.finished, finished, link);
    uv_mutex_unlock(&self->outbox_lock);
    if (!already_woken)
        self->host.wake_hub(self->host.user);
}

static uint64_t count_piece_bytes(const store_batch *batch)
{
    uint64_t bytes = 0;
    for (const store_step *step = batch->first; step; step = step->next)
        for (const piece *each = step->pieces; each; each = each->next)
            bytes += piece_size(each);
    return bytes;
}

bool storage_submit(hub *self, store_batch *batch, commit_done *done, void *user, wire_error *error)
{
    commit *started = malloc(sizeof *started);
    if (!started) {
        store_batch_release(batch);
        return fail_for_memory(error);
    }
    *started = (commit){.hub = self,
                        .done = done,
                        .user = user,
                        .is_awaited = batch->is_awaited,
                        .start_ns = hub_now_ns(self),
                        .piece_bytes = count_piece_bytes(batch)};
    batch->done = on_committed;
    batch->user = started;
    if (store_submit(self->storage.store, batch, error)) {
        self->storage.pending_count++;
        return true;
    }
    free(started);
    note_failure(self, error);
    return false;
}

static void finish(hub *self, commit *finished)
{
    self->storage.pending_count--;
    if (finished->has_failed) {
        note_failure(self, &finished->failure);
    } else {
        self->meters.stored_bytes += finished->piece_bytes;
        if (finished->is_awaited)
            histogram_observe(&self->meters.commit_time, hub_now_ns(self) - finished->start_ns);
    }
    finished->done(finished->user, finished->has_failed ? &finished->failure : NULL);
    free(finished);
}

void storage_flush(hub *self)
{
    if (self->storage.pending_count == 0)
        return;
    uv_mutex_lock(&self->outbox_lock);
    commit *each = STAILQ_FIRST(&self->storage.finished);
    STAILQ_INIT(&self->storage.finished);
    uv_mutex_unlock(&self->outbox_lock);
    for (commit *next = NULL; each; each = next) {
        next = STAILQ_NEXT(each, link);
        finish(self, each);
    }
}

// Duties: what must happen in the end, though its room has moved on or is gone

typedef struct duty {
    SLIST_ENTRY(duty) link;
    hub *hub;
    /// The room to remove or, if this is empty, the tape to end.
    char room[MAX_ROOM_NAME_BYTES + 1];
    uint64_t epoch;
    tape_id tape;
    /// For the first try. May be null.
    commit_done *done;
    void *user;
} duty;

static void put_off(hub *self, duty *failed)
{
    failed->done = NULL;
    SLIST_INSERT_HEAD(&self->storage.duties, failed, link);
}

static void on_duty_tried(void *user, const wire_error *failure)
{
    duty *tried = user;
    const bool is_over = !failure || failure->code == WIRE_CODE(MOVED);
    if (is_over && *tried->room)
        cluster_release(tried->hub, tried->room, tried->epoch);
    if (tried->done)
        tried->done(tried->user, failure);
    if (!is_over)
        put_off(tried->hub, tried);
    else
        free(tried);
}

static bool try_duty(hub *self, duty *tried, wire_error *error)
{
    store_batch batch = {.is_awaited = true};
    store_batch_fence(&batch, tried->room, tried->epoch);
    if (*tried->room)
        store_batch_remove_room(&batch, tried->room);
    else
        store_batch_end_tape(&batch, tried->tape);
    if (storage_submit(self, &batch, on_duty_tried, tried, error))
        return true;
    put_off(self, tried);
    return false;
}

static bool start_duty(hub *self, const duty *wanted, wire_error *error)
{
    duty *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = *wanted;
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it comes back to `on_duty_tried`.
    return try_duty(self, started, error);
}

void storage_end_tape(hub *self, tape_id tape)
{
    // With no memory for this, the tape ends when the store is next opened.
    wire_error error;
    start_duty(self, &(duty){.hub = self, .tape = tape}, &error);
}

bool storage_remove_room(hub *self, const char *name, uint64_t epoch, commit_done *done, void *user,
                         wire_error *error)
{
    duty removal = {.hub = self, .epoch = epoch, .done = done, .user = user};
    snprintf(removal.room, sizeof removal.room, "%s", name);
    return start_duty(self, &removal, error);
}

/// A new persistent room replaces what is stored under its name, and must not be removed for it.
static bool is_superseded(const hub *self, const duty *waiting)
{
    const hosted_room *heir = directory_find(&self->rooms, waiting->room);
    return (heir && room_tape_wants_name(heir->tape)) || stranded_has(self, waiting->room);
}

static void retry_duties(hub *self)
{
    duty *each = SLIST_FIRST(&self->storage.duties);
    SLIST_INIT(&self->storage.duties);
    for (duty *next = NULL; each; each = next) {
        next = SLIST_NEXT(each, link);
        wire_error error;
        if (is_superseded(self, each))
            free(each);
        else
            try_duty(self, each, &error);
    }
}

// Reading

/// A chore's `host_request` is unused until the chore starts, so it carries the hub until then.
static void start_flushed_reading(void *user, const wire_error *failure)
{
    (void)failure;
    chore *reading = user;
    hub_start_chore(reading->host_request.data, reading);
}

void storage_start_reading(hub *self, chore *reading)
{
    reading->host_request.data = self;
    store_batch flush = {.is_awaited = true};
    wire_error error;
    if (self->storage.pending_count == 0 || self->storage.is_failing ||
        !storage_submit(self, &flush, start_flushed_reading, reading, &error))
        hub_start_chore(self, reading);
}

// Upkeep

void storage_sweep(hub *self)
{
    if (!self->storage.store)
        return;
    update_health(self);
    if (self->storage.is_failing)
        return;
    retry_duties(self);
    review_rooms(self);
}

void storage_release(hub *self)
{
    for (duty *each = SLIST_FIRST(&self->storage.duties), *next = NULL; each; each = next) {
        next = SLIST_NEXT(each, link);
        if (*each->room && !is_superseded(self, each))
            log_line(self->host.log, LOG_WARNING,
                     "room %s: was closed while storage failed, and will be back at the next start",
                     wire_quote(each->room).text);
        free(each);
    }
    stranded_release(self);
}
