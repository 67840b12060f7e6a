// Holds the commands that are aimed at a future tick, and applies each when that comes.
#include <inttypes.h>

#include "room/room_private.h"
#include "room/stored_seats.h"

#define MAX_LEAD_S 60
/// As many as the replies that a seat remembers, so that none that fall due together is forgotten.
#define MAX_PER_USER REPLY_LOG_KEPT
#define MAX_BYTES_PER_USER (4 << 20)
#define MAX_BYTES_PER_ROOM (64 << 20)

static bool check_limits(const room *self, const room_user *user, uint64_t tick, size_t size,
                         wire_error *error)
{
    const uint64_t latest = world_tick(self->world) + (uint64_t)MAX_LEAD_S * self->clock.tick_rate;
    if (tick > latest)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "tick: may be %d s ahead at most, which is %" PRIu64 ", got %" PRIu64,
                         MAX_LEAD_S, latest, tick);
    if (user->held_count >= MAX_PER_USER || user->held_bytes + size > MAX_BYTES_PER_USER)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "tick: one user may have %d commands, or %d MiB, waiting for their ticks",
                         MAX_PER_USER, MAX_BYTES_PER_USER >> 20);
    return self->held_bytes + size <= MAX_BYTES_PER_ROOM ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "tick: a room may have %d MiB of commands waiting for their ticks",
                     MAX_BYTES_PER_ROOM >> 20);
}

static void insert_in_order(room *self, held_command *added)
{
    held_command *before = TAILQ_LAST(&self->held, held_queue);
    while (before && before->tick > added->tick)
        before = TAILQ_PREV(before, held_queue, link);
    if (before)
        TAILQ_INSERT_AFTER(&self->held, before, added, link);
    else
        TAILQ_INSERT_HEAD(&self->held, added, link);
}

/// A checkpoint has them in order of tick.
static void insert_in_sequence(seat *of, held_command *added)
{
    held_command *before = TAILQ_LAST(&of->held, held_queue);
    while (before && before->request->reply.sequence > added->request->reply.sequence)
        before = TAILQ_PREV(before, held_queue, seat_link);
    if (before)
        TAILQ_INSERT_AFTER(&of->held, before, added, seat_link);
    else
        TAILQ_INSERT_HEAD(&of->held, added, seat_link);
}

static size_t size_when_held(const room_request *request)
{
    return sizeof(held_command) + sizeof *request + request->arena.held_bytes;
}

/// Returns null if memory is out.
static held_command *hold(room *self, seat *from, room_request *request, uint64_t previous_command)
{
    held_command *added = malloc(sizeof *added);
    room_request *copy = added ? malloc(sizeof *copy) : NULL;
    if (!copy) {
        free(added);
        return NULL;
    }
    // The original goes back now, so that its connection can end while the command waits.
    *copy = *request;
    copy->dues = (request_dues){0};
    copy->member = NULL;
    copy->was_held = true;
    request->message = NULL;
    request->arena = (wire_arena){0};
    request->is_held = true;

    *added = (held_command){.seat = from,
                            .tick = copy->message->command->tick,
                            .previous_command = previous_command,
                            .size = size_when_held(copy),
                            .request = copy};
    insert_in_order(self, added);
    insert_in_sequence(from, added);
    from->user->held_count++;
    from->user->held_bytes += added->size;
    self->held_bytes += added->size;
    return added;
}

bool held_add(room *self, seat *from, room_request *request)
{
    if (!check_limits(self, from->user, request->message->command->tick, size_when_held(request),
                      &request->error))
        return false;
    held_command *added = hold(self, from, request, from->last_command);
    if (!added)
        return fail_for_memory(&request->error);
    added->is_awaited = true;
    stored_seats_note_held(recorder_seats(self), added);
    return true;
}

bool held_restore(room *self, seat *from, room_request *request, uint64_t previous_command)
{
    from->last_sequence = room_max(from->last_sequence, request->reply.sequence);
    from->last_command = room_max(from->last_command, request->reply.sequence);
    return hold(self, from, request, previous_command) != NULL;
}

uint64_t held_next_tick(const room *self)
{
    const held_command *first = TAILQ_FIRST(&self->held);
    return first ? first->tick : UINT64_MAX;
}

static void unlink_held(room *self, held_command *held)
{
    seat *from = held->seat;
    TAILQ_REMOVE(&self->held, held, link);
    TAILQ_REMOVE(&from->held, held, seat_link);
    from->user->held_count--;
    from->user->held_bytes -= held->size;
    self->held_bytes -= held->size;
}

void held_discard(room *self, held_command *held)
{
    unlink_held(self, held);
    room_request_free(held->request);
    free(held);
}

void held_discard_all(room *self)
{
    for (held_command *each = TAILQ_FIRST(&self->held), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, link);
        held_discard(self, each);
    }
}

/// Applies it or, given a reason, refuses it.
static void answer(room *self, held_command *held, const wire_error *reason)
{
    seat *from = held->seat;
    room_request *request = held->request;
    unlink_held(self, held);
    if (held->is_awaited) {
        request->client = from->member->client;
        STAILQ_INSERT_TAIL(&self->outbox, &request->mail, link);
    }
    if (reason) {
        request->tick = world_tick(self->world);
        request->refused = true;
        request->error = *reason;
    } else {
        dispatch_now(self, from, request);
    }
    resend_remember(self, from, request);
    if (held->is_awaited)
        recorder_await(self, request);
    else
        room_request_free(request);
    free(held);
}

bool held_apply_due(room *self)
{
    const uint64_t tick = world_tick(self->world);
    const bool any_is_due = held_next_tick(self) <= tick;
    for (held_command *each = TAILQ_FIRST(&self->held), *next = NULL;
         each && each->tick <= tick && !self->ended; each = next) {
        next = TAILQ_NEXT(each, link);
        answer(self, each, NULL);
    }
    return any_is_due;
}

void held_stop_awaiting(seat *of)
{
    for (held_command *each = TAILQ_FIRST(&of->held); each; each = TAILQ_NEXT(each, seat_link))
        each->is_awaited = false;
}

void held_refuse_seat(room *self, seat *of, const wire_error *reason)
{
    for (held_command *each = TAILQ_FIRST(&of->held), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, seat_link);
        answer(self, each, reason);
    }
}

void held_refuse_all(room *self, const wire_error *reason)
{
    for (held_command *each = TAILQ_FIRST(&self->held), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, link);
        answer(self, each, reason);
    }
}
