// Remembers this node's rooms, and keeps the directory in step with them, in batches.
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/registry_state.h"

/// A few milliseconds of Redis's time. It is also how many statuses go with one renewal.
#define BATCH_ROWS 128
/// A batch that has reached this size takes no more rows.
#define BATCH_BYTES 65536
#define USER_DIGITS 16
/// A longer status is not listed, so that a page of the directory stays small.
#define MAX_STATUS_BYTES 65536

typedef struct hold_waiter {
    STAILQ_ENTRY(hold_waiter) next;
    registry_hold_done *done;
    void *user;
} hold_waiter;

typedef struct blob {
    char *data;
    size_t size;
} blob;

typedef struct holding {
    /// First, so that a name is a key of the tree.
    char name[REGISTRY_MAX_NAME_BYTES + 1];
    char template_name[REGISTRY_MAX_NAME_BYTES + 1];
    uint64_t epoch;
    bool is_persistent, is_pooled;
    uint32_t capacity;
    blob status, users;
    /// Until there has been a report, the directory's status and seats are better than none.
    bool knows_status, knows_users;

    TAILQ_ENTRY(holding) all_link, queue_link;
    /// Null if Redis has been sent all.
    struct holding_queue *queue;
    bool needs_hold, needs_users, is_doubtful;
    /// Tells the reply to its latest hold from those to earlier ones.
    uint64_t serial;
    hold_waiter *waiter;
} holding;

typedef struct parting {
    TAILQ_ENTRY(parting) link;
    uint64_t epoch;
    bool was_held, is_sent;
    char name[REGISTRY_MAX_NAME_BYTES + 1];
} parting;

typedef struct batch_row {
    /// Of a hold. It is 0 for a report or a release.
    uint64_t serial;
    parting *parting;
    char name[REGISTRY_MAX_NAME_BYTES + 1];
} batch_row;

typedef struct batch {
    redis_registry *registry;
    size_t count;
    batch_row rows[BATCH_ROWS];
} batch;

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static holding *find(const redis_registry *self, const char *name)
{
    holding *const *found = tfind(name, &self->holdings.by_name, compare_names);
    return found ? *found : NULL;
}

static void tell_refused(redis_registry *self)
{
    for (hold_waiter *each; (each = STAILQ_FIRST(&self->holdings.refused)); free(each)) {
        STAILQ_REMOVE_HEAD(&self->holdings.refused, next);
        each->done(each->user, false, NULL);
    }
}

static void catch_up(uv_timer_t *timer)
{
    redis_registry *self = timer->data;
    tell_refused(self);
    holdings_flush(self);
    if (self->lease.is_entering)
        lease_take_effect(self);
}

static void catch_up_soon(redis_registry *self)
{
    if (!self->is_closed)
        uv_timer_start(&self->holdings.timer, catch_up, 0, 0);
}

/// With null, it only leaves the queue that it is in.
static void enqueue(holding *room, struct holding_queue *queue)
{
    if (room->queue)
        TAILQ_REMOVE(room->queue, room, queue_link);
    room->queue = queue;
    if (queue)
        TAILQ_INSERT_TAIL(queue, room, queue_link);
}

static void ask_to_hold(redis_registry *self, holding *room)
{
    room->needs_hold = true;
    room->needs_users = room->knows_users;
    room->serial = ++self->holdings.last_serial;
    enqueue(room, &self->holdings.urgent);
}

static void set_doubtful(redis_registry *self, holding *room, bool is_doubtful)
{
    self->holdings.doubtful_count += (size_t)is_doubtful - (size_t)room->is_doubtful;
    room->is_doubtful = is_doubtful;
}

static void refuse_waiter(redis_registry *self, holding *room)
{
    if (room->waiter)
        STAILQ_INSERT_TAIL(&self->holdings.refused, room->waiter, next);
    room->waiter = NULL;
}

static void forget(redis_registry *self, holding *room)
{
    refuse_waiter(self, room);
    set_doubtful(self, room, false);
    enqueue(room, NULL);
    TAILQ_REMOVE(&self->holdings.all, room, all_link);
    tdelete(room, &self->holdings.by_name, compare_names);
    self->holdings.count--;
    free(room->status.data);
    free(room->users.data);
    free(room);
}

// Replies

static void take_outcome(redis_registry *self, const batch_row *row, const redisReply *outcome)
{
    holding *room = row->serial ? find(self, row->name) : NULL;
    if (!room || room->serial != row->serial)
        return;
    const bool is_held = reply_number(reply_at(outcome, 0));
    registry_room record;
    registry_node node;
    const registry_room *now = script_read_room(self, reply_at(outcome, 1), &record, &node);
    hold_waiter *waiter = room->waiter;
    room->waiter = NULL;
    set_doubtful(self, room, false);
    if (!is_held)
        forget(self, room);
    if (waiter)
        waiter->done(waiter->user, is_held, now);
    else if (!is_held && self->listener.lost)
        self->listener.lost(self->listener.user, row->name, now);
    free(waiter);
}

/// After a failure the link starts again, and then all is sent again.
static void after_batch(void *user, const redisReply *reply, const wire_error *failure)
{
    batch *sent = user;
    redis_registry *self = sent->registry;
    for (size_t i = 0; i < sent->count && !self->is_closed; i++) {
        parting *parted = sent->rows[i].parting;
        if (parted && failure) {
            parted->is_sent = false;
        } else if (parted) {
            TAILQ_REMOVE(&self->holdings.partings, parted, link);
            free(parted);
        } else if (!failure) {
            take_outcome(self, &sent->rows[i], reply_at(reply, i));
        }
    }
    free(sent);
    if (failure && !self->is_closed)
        link_fail(self->link, failure);
    else if (self->lease.is_entering)
        lease_take_effect(self);
}

// Sending

static void add_parting(batch *rows, redis_command *command, parting *parted)
{
    rows->rows[rows->count++] = (batch_row){.parting = parted};
    parted->is_sent = true;
    command_add(command, parted->was_held ? "release" : "unclaim");
    command_add(command, parted->name);
    command_add_number(command, parted->epoch);
    enum {
        UNUSED_ARGUMENTS = 5
    };
    for (int i = 0; i < UNUSED_ARGUMENTS; i++)
        command_add(command, "");
}

static void add_holding(batch *rows, redis_command *command, holding *room)
{
    batch_row *row = &rows->rows[rows->count++];
    *row = (batch_row){.serial = room->needs_hold ? room->serial : 0};
    memcpy(row->name, room->name, sizeof row->name);
    command_add(command, room->needs_hold ? "hold" : "report");
    command_add(command, room->name);
    command_add_number(command, room->epoch);
    command_add(command, room->is_persistent ? "1" : "");
    command_add(command, room->template_name);
    if (room->is_pooled)
        command_add_number(command, room->capacity);
    else
        command_add(command, "");
    if (room->knows_status)
        command_add_bytes(command, room->status.data, room->status.size);
    else
        command_add(command, "-");
    if (room->needs_users)
        command_add_bytes(command, room->users.data, room->users.size);
    else
        command_add(command, "-");
    room->needs_hold = room->needs_users = false;
    enqueue(room, NULL);
}

/// Those that have been sent are the first.
static parting *first_unsent_parting(const redis_registry *self)
{
    parting *each = TAILQ_FIRST(&self->holdings.partings);
    while (each && each->is_sent)
        each = TAILQ_NEXT(each, link);
    return each;
}

/// Releases go first, since a name may have been used again. Returns false if it sent nothing.
static bool send_batch(redis_registry *self, struct holding_queue *queue)
{
    parting *parted = first_unsent_parting(self);
    batch *rows =
        self->lease.is_current && (parted || !TAILQ_EMPTY(queue)) ? malloc(sizeof *rows) : NULL;
    if (!rows)
        return false;
    rows->registry = self;
    rows->count = 0;
    redis_command command = script_command(self, self->link, "sync");
    for (; parted && rows->count < BATCH_ROWS; parted = TAILQ_NEXT(parted, link))
        add_parting(rows, &command, parted);
    while (!TAILQ_EMPTY(queue) && rows->count < BATCH_ROWS && command.size < BATCH_BYTES)
        add_holding(rows, &command, TAILQ_FIRST(queue));
    wire_error error;
    if (link_send(self->link, &command, after_batch, rows, &error))
        return true;
    // With nothing current, the next renewal has all of it sent again.
    self->lease.is_current = false;
    for (size_t i = 0; i < rows->count; i++)
        if (rows->rows[i].parting)
            rows->rows[i].parting->is_sent = false;
    free(rows);
    return false;
}

void holdings_flush(redis_registry *self)
{
    while (send_batch(self, &self->holdings.urgent))
        continue;
}

void holdings_send_statuses(redis_registry *self)
{
    send_batch(self, &self->holdings.leisurely);
}

void holdings_doubt_all(redis_registry *self)
{
    for (holding *each = TAILQ_FIRST(&self->holdings.all); each;
         each = TAILQ_NEXT(each, all_link)) {
        set_doubtful(self, each, true);
        ask_to_hold(self, each);
    }
}

// The interface

static holding *find_or_add(redis_registry *self, const char *name)
{
    holding *room = find(self, name);
    if (room)
        return room;
    room = calloc(1, sizeof *room);
    if (room)
        snprintf(room->name, sizeof room->name, "%s", name);
    if (!room || !tsearch(room, &self->holdings.by_name, compare_names)) {
        free(room);
        return NULL;
    }
    TAILQ_INSERT_TAIL(&self->holdings.all, room, all_link);
    self->holdings.count++;
    return room;
}

static bool hold(registry *base, const registry_room *room, registry_hold_done *done, void *user,
                 wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    if (self->is_closed)
        return registry_fail_for_closing(error);
    hold_waiter *waiter = done ? malloc(sizeof *waiter) : NULL;
    holding *held = waiter || !done ? find_or_add(self, room->name) : NULL;
    if (!held) {
        free(waiter);
        return registry_fail_for_memory(error);
    }
    refuse_waiter(self, held);
    if (waiter)
        *waiter = (hold_waiter){.done = done, .user = user};
    held->waiter = waiter;
    held->epoch = room->epoch;
    held->is_persistent = room->is_persistent;
    held->is_pooled = room->is_pooled && room->template_name;
    held->capacity = room->capacity;
    snprintf(held->template_name, sizeof held->template_name, "%s",
             room->template_name ? room->template_name : "");
    ask_to_hold(self, held);
    catch_up_soon(self);
    arrivals_settle(self, room->epoch);
    return true;
}

/// Returns whether it changed. With no memory, it stays as it was.
static bool set_blob(blob *self, const void *data, size_t size)
{
    if (size == self->size && (size == 0 || memcmp(self->data, data, size) == 0))
        return false;
    char *copy = realloc(self->data, size + 1);
    if (!copy)
        return false;
    if (size > 0)
        memcpy(copy, data, size);
    *self = (blob){copy, size};
    return true;
}

static bool set_users(holding *room, const uint64_t *users, size_t count)
{
    char *text = malloc(count * USER_DIGITS + 1);
    if (!text)
        return false;
    for (size_t i = 0; i < count; i++)
        snprintf(text + i * USER_DIGITS, USER_DIGITS + 1, "%016" PRIx64, users[i]);
    const bool is_news = set_blob(&room->users, text, count * USER_DIGITS) || !room->knows_users;
    room->knows_users = true;
    free(text);
    return is_news;
}

static void report(registry *base, const char *name, registry_bytes status, const uint64_t *users,
                   size_t user_count)
{
    redis_registry *self = (redis_registry *)base;
    holding *room = find(self, name);
    if (!room)
        return;
    if (set_blob(&room->status, status.data, status.size <= MAX_STATUS_BYTES ? status.size : 0) &&
        !room->queue)
        enqueue(room, &self->holdings.leisurely);
    const bool is_first = !room->knows_status;
    room->knows_status = true;
    room->needs_users |=
        room->is_pooled && room->capacity > 0 && set_users(room, users, user_count);
    if (is_first || room->needs_users) {
        enqueue(room, &self->holdings.urgent);
        catch_up_soon(self);
    }
}

static void release(registry *base, const char *name, uint64_t epoch)
{
    redis_registry *self = (redis_registry *)base;
    holding *room = find(self, name);
    const bool was_held = room && room->epoch == epoch;
    // With no memory, the name stays taken until this node leaves.
    parting *parted = self->is_closed ? NULL : malloc(sizeof *parted);
    if (parted) {
        *parted = (parting){.epoch = epoch, .was_held = was_held};
        snprintf(parted->name, sizeof parted->name, "%s", name);
        TAILQ_INSERT_TAIL(&self->holdings.partings, parted, link);
    }
    if (was_held)
        forget(self, room);
    catch_up_soon(self);
    arrivals_settle(self, epoch);
}

static void let_go(registry *base, const char *name)
{
    redis_registry *self = (redis_registry *)base;
    holding *room = find(self, name);
    if (room)
        forget(self, room);
    catch_up_soon(self);
}

static uint64_t epoch_of(const registry *base, const char *name)
{
    const holding *room = find((const redis_registry *)base, name);
    return room ? room->epoch : 0;
}

static bool knows(const registry *base, const registry_room *room)
{
    const redis_registry *self = (const redis_registry *)base;
    for (parting *each = TAILQ_FIRST(&self->holdings.partings); each; each = TAILQ_NEXT(each, link))
        if (each->epoch == room->epoch)
            return true;
    return epoch_of(base, room->name) == room->epoch;
}

void holdings_init(redis_registry *self)
{
    holdings_state *state = &self->holdings;
    TAILQ_INIT(&state->all);
    TAILQ_INIT(&state->urgent);
    TAILQ_INIT(&state->leisurely);
    TAILQ_INIT(&state->partings);
    STAILQ_INIT(&state->refused);
    self->base.hold = hold;
    self->base.report = report;
    self->base.release = release;
    self->base.let_go = let_go;
    self->base.epoch_of = epoch_of;
    self->base.knows = knows;
}

void holdings_close(redis_registry *self)
{
    for (holding *each = TAILQ_FIRST(&self->holdings.all), *next; each; each = next) {
        next = TAILQ_NEXT(each, all_link);
        forget(self, each);
    }
    for (parting *each = TAILQ_FIRST(&self->holdings.partings), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        free(each);
    }
    TAILQ_INIT(&self->holdings.partings);
    tell_refused(self);
}
