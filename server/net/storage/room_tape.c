// Turns a room's tape mail into batches, and holds replies back until those are safe.
//
// A reply waits on the room's latest commit, and commits finish in order, so replies keep theirs.
#include "net/storage/room_tape.h"

#include <stdio.h>
#include <string.h>

#include "net/cluster/loss.h"
#include "net/connection/connection.h"

/// After a failure that is the room's own, since each new try costs a checkpoint.
#define RETRY_NS (2 * NS_PER_S)

typedef enum tape_state {
    TAPE_SOUND,
    TAPE_BROKEN,  ///< Mail was lost, and the room has been told to stop.
    TAPE_MENDING, ///< It has been told to go on, and its checkpoint has yet to come.
} tape_state;

typedef struct tape_commit {
    STAILQ_ENTRY(tape_commit) link;
    /// Null once the room is gone.
    room_tape *tape;
    uint64_t breaks_before;
    bool is_awaited;
    /// Whether it is safe whatever came before it, as a checkpoint after a gap is.
    bool stands_alone;
    mail_queue waiting;
} tape_commit;

struct room_tape {
    hosted_room *owner;
    hub *hub;
    bool is_persistent, was_closed;
    /// Its id is empty while the room has no tape.
    tape_info info;
    tape_head head;
    /// The tape to set aside as the room takes another, or an empty id.
    tape_id left_behind;

    tape_state state;
    uint64_t breaks, retry_ns;
    wire_error cause;

    STAILQ_HEAD(, tape_commit) commits;
    tape_commit *latest;
    /// Whether a commit has failed, and none that stands alone has succeeded since.
    bool has_hole;
    size_t waiting_count;
    commit_done *on_started;
    void *starter;
};

room_tape *room_tape_create(hosted_room *owner, bool is_persistent, const recovered_room *recovered)
{
    room_tape *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (room_tape){.owner = owner, .hub = owner->hub, .is_persistent = is_persistent};
    STAILQ_INIT(&self->commits);
    if (!recovered)
        return self;
    // It served only to bring the room here.
    if (!is_persistent && !recovered->tape.is_recording) {
        storage_end_tape(self->hub, recovered->tape.id);
        return self;
    }
    self->info = recovered->tape;
    self->head = (tape_head){recovered->tape.id, recovered->tape.next_place};
    if (recovered_room_leaves_tape(recovered))
        self->left_behind = recovered->tape.id;
    return self;
}

void room_tape_destroy(room_tape *self)
{
    if (!self)
        return;
    for (tape_commit *each = STAILQ_FIRST(&self->commits); each; each = STAILQ_NEXT(each, link))
        each->tape = NULL;
    free(self);
}

static bool has_tape(const room_tape *self)
{
    return self->info.id.text[0] != '\0';
}

bool room_tape_wants_name(const room_tape *self)
{
    return self && self->is_persistent && !self->was_closed;
}

bool room_tape_is_whole(const room_tape *self)
{
    return self->state == TAPE_SOUND && !self->has_hole;
}

bool room_tape_has_waiting(const room_tape *self)
{
    return self && (self->waiting_count > 0 || (self->on_started && self->latest));
}

// Failure and recovery

static void explain_loss(const wire_error *cause, wire_error *error)
{
    wire_fail(error, WIRE_CODE(NOT_DURABLE), "it has applied, but is not safe: %s", cause->message);
}

static void deny_durability(const room_tape *self, room_request *answered)
{
    if (!answered->awaits_storage)
        return;
    if (!answered->refused)
        explain_loss(&self->cause, &answered->error);
    else if (answered->was_held)
        wire_fail(&answered->error, WIRE_CODE(FORGOTTEN),
                  "it was refused, but that is not stored, so it may yet apply after a restart: %s",
                  self->cause.message);
    answered->refused = true;
    // Its reply may pass here again as its commit finishes.
    answered->was_held = false;
}

static void report_start(room_tape *self, bool is_safe)
{
    commit_done *done = self->on_started;
    if (!done)
        return;
    self->on_started = NULL;
    wire_error error;
    explain_loss(&self->cause, &error);
    done(self->starter, is_safe ? NULL : &error);
}

static void break_tape(room_tape *self, const wire_error *cause)
{
    if (self->state == TAPE_BROKEN)
        return;
    self->state = TAPE_BROKEN;
    self->breaks++;
    wire_fail(&self->cause, WIRE_CODE(STORAGE), "%s", cause->message);
    if (self->owner->loss)
        return;
    hosted_room_lose_storage(self->owner, &self->cause);
    if (self->hub->storage.is_failing)
        return;
    self->retry_ns = hub_now_ns(self->hub) + RETRY_NS;
    log_line(self->hub->host.log, LOG_ERROR, "room %s: is not being stored: %s",
             wire_quote(self->owner->name).text, cause->message);
}

void room_tape_review(room_tape *self)
{
    if (!self || self->owner->has_ended)
        return;
    const hub_storage *storage = &self->hub->storage;
    // At once, so that its next command is refused, and does not apply only to be lost.
    if (storage->is_failing && self->is_persistent && has_tape(self))
        break_tape(self, &storage->cause);
    if (!storage->is_failing && self->state == TAPE_BROKEN &&
        hub_now_ns(self->hub) >= self->retry_ns) {
        self->state = TAPE_MENDING;
        hosted_room_regain_storage(self->owner);
    }
}

// Commits

static void release_waiting(room_tape *self, tape_commit *finished)
{
    for (mail *each = mail_pop(&finished->waiting); each; each = mail_pop(&finished->waiting)) {
        room_request *request = (room_request *)each;
        self->waiting_count--;
        posting_end_wait(request);
        if (self->has_hole)
            deny_durability(self, request);
        hosted_room_answer(self->owner, request);
    }
}

static void on_committed(void *user, const wire_error *failure)
{
    tape_commit *finished = user;
    room_tape *self = finished->tape;
    if (!self) {
        free(finished);
        return;
    }
    STAILQ_REMOVE_HEAD(&self->commits, link);
    if (self->latest == finished)
        self->latest = NULL;
    if (failure && failure->code == WIRE_CODE(MOVED))
        loss_take(self->owner, NULL);
    self->has_hole = failure || (self->has_hole && !finished->stands_alone);
    if (failure && finished->breaks_before == self->breaks)
        break_tape(self, failure);
    report_start(self, !self->has_hole);
    release_waiting(self, finished);
    free(finished);
    if (self->owner->has_ended)
        hub_finish_room(self->hub, self->owner);
}

/// With no `batch`, it is the room's removal. Breaks the tape if it fails.
static void submit(room_tape *self, store_batch *batch, bool stands_alone)
{
    wire_error error;
    tape_commit *started = malloc(sizeof *started);
    if (!started) {
        if (batch)
            store_batch_release(batch);
        fail_for_memory(&error);
        break_tape(self, &error);
        return;
    }
    *started = (tape_commit){.tape = self,
                             .breaks_before = self->breaks,
                             .is_awaited = !batch || batch->is_awaited,
                             .stands_alone = stands_alone};
    STAILQ_INIT(&started->waiting);
    const hosted_room *owner = self->owner;
    // No other node writes the tape of a room that is not persistent, unless it is handed over.
    if (batch && self->is_persistent)
        store_batch_fence(batch, owner->name, owner->epoch);
    if (batch ? storage_submit(self->hub, batch, on_committed, started, &error)
              : storage_remove_room(self->hub, owner->name, owner->epoch, on_committed, started,
                                    &error)) {
        STAILQ_INSERT_TAIL(&self->commits, started, link);
        self->latest = started;
    } else {
        free(started);
        break_tape(self, &error);
    }
}

static void hurry(room_tape *self)
{
    if (self->latest && !self->latest->is_awaited)
        submit(self, &(store_batch){.is_awaited = true}, false);
}

// Writing

/// A persistent room's tape lasts until the room points at another.
static void leave_tape(room_tape *self)
{
    if (has_tape(self) && !self->is_persistent)
        storage_end_tape(self->hub, self->info.id);
    self->info = (tape_info){0};
}

static void change_tape(room_tape *self, const tape_mail *sent)
{
    leave_tape(self);
    const hub_host *host = &self->hub->host;
    self->info = (tape_info){.id = sent->tape,
                             .start_time_ms = host->wall_time_ms(host->user),
                             .tick_rate = sent->tick_rate,
                             .is_recording = sent->is_recording};
    snprintf(self->info.room, sizeof self->info.room, "%s", self->owner->name);
    self->head = (tape_head){.id = sent->tape, .next_place = 1};
}

static void append(room_tape *self, tape_mail *sent, bool opens)
{
    store_batch batch = {.is_awaited = sent->is_awaited || opens};
    if (opens)
        store_batch_open_tape(&batch, &self->info);
    store_batch_append(&batch, &self->head, sent->pieces);
    sent->pieces = NULL;
    if (opens && *self->left_behind.text)
        store_batch_set_aside(&batch, self->left_behind);
    if (opens && self->is_persistent)
        store_batch_set_room(&batch, self->owner->name, self->info.id);
    if (sent->has_checkpoint && !sent->is_recording)
        store_batch_prune(&batch, self->info.id);
    submit(self, &batch, opens);
}

void room_tape_write(room_tape *self, tape_mail *sent)
{
    if (self->owner->loss) {
        tape_mail_destroy(sent);
        return;
    }
    const bool is_new = strcmp(sent->tape.text, self->info.id.text) != 0;
    if (is_new)
        change_tape(self, sent);
    const bool opens = is_new || sent->mends_gap;
    // A room that is stopping sends its checkpoint unasked, as its last chance.
    if (opens && (self->state == TAPE_MENDING || self->hub->stopping))
        self->state = TAPE_SOUND;
    if (self->state == TAPE_SOUND)
        append(self, sent, opens);
    else if (is_new)
        // Between two recordings, it had nothing to lose and took no notice.
        hosted_room_lose_storage(self->owner, &self->cause);
    if (!self->latest)
        report_start(self, false);
    if (sent->is_last)
        leave_tape(self);
    tape_mail_destroy(sent);
}

void room_tape_await_start(room_tape *self, commit_done *done, void *user)
{
    self->on_started = done;
    self->starter = user;
}

void room_tape_end(room_tape *self, const wire_error *reason)
{
    if (!self)
        return;
    if (!self->latest) {
        if (self->state == TAPE_SOUND)
            self->cause = *reason;
        report_start(self, false);
    }
    self->was_closed = reason->code == WIRE_CODE(ROOM_CLOSED);
    if (!self->is_persistent || self->owner->loss) {
        leave_tape(self);
    } else if (self->was_closed) {
        self->state = TAPE_SOUND;
        submit(self, NULL, true);
    } else if (self->state == TAPE_SOUND) {
        hurry(self);
    } else {
        log_line(self->hub->host.log, LOG_ERROR, "room %s: its last state is not stored: %s",
                 wire_quote(self->owner->name).text, self->cause.message);
    }
}

// The gate

/// A client's commands are answered in order, and nothing of a room's follows its leave.
static bool is_behind_another(const room_request *answered)
{
    return (room_action_applies_once(answered->action) || answered->action == ROOM_LEAVE) &&
           posting_has_waiting(answered);
}

bool room_tape_holds_back(room_tape *self, room_request *answered)
{
    if (!self)
        return false;
    if (answered->action == ROOM_CLOSE && self->is_persistent && self->was_closed)
        answered->awaits_storage = true;
    if (!answered->awaits_storage && !is_behind_another(answered))
        return false;
    hurry(self);
    if (self->state != TAPE_SOUND && (has_tape(self) || self->is_persistent))
        deny_durability(self, answered);
    if (!self->latest)
        return false;
    STAILQ_INSERT_TAIL(&self->latest->waiting, &answered->mail, link);
    self->waiting_count++;
    posting_begin_wait(answered);
    return true;
}
