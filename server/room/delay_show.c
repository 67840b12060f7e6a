// Shows a delay's spectators what has become old enough, on a clock that is as far behind.
#include <string.h>

#include "room/delay_private.h"
#include "wire/decode.h"

/// With nobody watching, the mirror is kept about this near to its time, so that the first to join
/// does not find minutes of work.
#define UNWATCHED_LAG_NS (250 * NS_PER_MS)

static bool stands_still(const delay *self)
{
    return self->pace.paused || !self->has_picture || self->has_shown_end;
}

void delay_publish(delay *self)
{
    wire_error error;
    if (audience_publish(&self->audience, stands_still(self), &self->live->outbox))
        return;
    fail_for_memory(&error);
    delay_fail(self, &error);
}

// Items

static bool show_frame(delay *self, delayed_item *item, wire_arena *arena, wire_error *error)
{
    const stored_frame *frame =
        tap_unpack((wire_bytes){delayed_bytes(item), item->size}, arena, error);
    if (!frame)
        return false;
    world_skip_to(self->audience.world, frame->snapshot->tick);
    if (!tap_feed(&self->audience, frame, item->geometries, error))
        return false;
    self->has_picture = true;
    delay_publish(self);
    return true;
}

static bool is_addressee(const room_member *member, const void *to)
{
    return !to || strcmp(member->user, to) == 0;
}

static bool show_message(delay *self, delayed_item *item, wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *decoded = NULL;
    wire_decode(&orrery__v1__server_message__descriptor,
                (wire_bytes){delayed_bytes(item), item->size}, WIRE_LENIENT, arena, &decoded,
                error);
    const Orrery__V1__ServerMessage *message = (const void *)decoded;
    if (!message)
        return false;
    const bool is_roster = item->kind == DELAYED_ROSTER_EVENT;
    return ((!is_roster || shown_roster_follow(&self->roster, message->roster_event)) &&
            audience_send(&self->audience, message, is_addressee,
                          is_roster ? NULL : message->game_message->to, &self->live->outbox)) ||
           fail_for_memory(error);
}

static bool show(delay *self, delayed_item *item, wire_arena *arena, wire_error *error)
{
    world_skip_to(self->audience.world, item->settled_tick);
    switch (item->kind) {
    case DELAYED_KEYFRAME:
    case DELAYED_FRAME:
        return show_frame(self, item, arena, error);
    case DELAYED_GAME_MESSAGE:
    case DELAYED_ROSTER_EVENT:
        return show_message(self, item, arena, error);
    case DELAYED_PACE:
        memcpy(&self->pace, delayed_bytes(item), sizeof self->pace);
        break;
    case DELAYED_END:
        self->has_shown_end = true;
        break;
    }
    // A change to standing still or back is reason enough for a snapshot.
    delay_publish(self);
    return true;
}

// Time

/// How far the mirror can go as it is. A room that has not changed since its last frame will be
/// found as it was at each tick that it reaches.
static uint64_t last_settled_tick(const delay *self)
{
    const delayed_item *next = STAILQ_FIRST(&self->queue);
    if (next)
        return next->settled_tick;
    return tap_is_behind(&self->tap) ? self->tap.place.tick : UINT64_MAX;
}

void delay_catch_up(room *live)
{
    delay *self = live->delay;
    if (!self)
        return;
    const uint64_t now_ns = live->turn_start_ns;
    for (delayed_item *next = STAILQ_FIRST(&self->queue);
         next && next->show_ns <= now_ns && !self->has_shown_end;
         next = STAILQ_FIRST(&self->queue)) {
        STAILQ_REMOVE_HEAD(&self->queue, link);
        wire_arena arena = {.limit_bytes = SIZE_MAX};
        wire_error error;
        if (!show(self, next, &arena, &error))
            delay_fail(self, &error);
        wire_arena_release(&arena);
        delay_discard(self, next);
        self->last_shown_ns = now_ns;
    }
    if (stands_still(self))
        return;
    const uint64_t known_tick = room_min(last_settled_tick(self), world_tick(live->world));
    world_skip_to(self->audience.world,
                  room_min(tick_clock_tick_at(&self->pace.clock, now_ns), known_tick));
}

uint64_t delay_due_ns(const room *live)
{
    const delay *self = live->delay;
    if (!self)
        return UINT64_MAX;
    const delayed_item *next = STAILQ_FIRST(&self->queue);
    const uint64_t next_ns = next ? next->show_ns : UINT64_MAX;
    const uint64_t lagging_ns = self->last_shown_ns + UNWATCHED_LAG_NS;
    if (LIST_EMPTY(&self->audience.members))
        return next_ns > lagging_ns ? next_ns : lagging_ns;
    const uint64_t owed_tick = audience_next_tick(&self->audience);
    if (stands_still(self) || owed_tick > last_settled_tick(self))
        return next_ns;
    return room_min(next_ns, tick_clock_due_ns(&self->pace.clock, owed_tick));
}

delayed_status delay_get_status(const room *live)
{
    const delay *self = live->delay;
    if (!self)
        return (delayed_status){0};
    const world_info shown = world_describe(self->audience.world);
    return (delayed_status){.delay_s = live->terms->spectator_delay_s,
                            .paused = stands_still(self),
                            .bodies = shown.bodies,
                            .awake_bodies = shown.awake_bodies,
                            .players = self->roster.count,
                            .skipped_snapshots = self->audience.skipped_snapshots,
                            .tick = world_tick(self->audience.world),
                            .idle_until = last_settled_tick(self),
                            .clock = self->pace.clock};
}

bool delay_list_roster(const room *live, wire_arena *arena, Orrery__V1__Joined *joined)
{
    return shown_roster_list(&live->delay->roster, arena, joined);
}

// After the room's end

bool room_has_epilogue(const room *self)
{
    const delay *behind = self->delay;
    return behind && behind->has_queued_end && !behind->has_shown_end &&
           !LIST_EMPTY(&behind->audience.members);
}

void room_cut_epilogue(room *self)
{
    if (self->delay)
        self->delay->has_shown_end = true;
}

uint64_t room_take_epilogue_turn(room *self, mail_queue *inbox, uint64_t now_ns, mail_queue *outbox)
{
    self->turn_start_ns = now_ns;
    STAILQ_CONCAT(&self->backlog, inbox);
    delay_catch_up(self);
    dispatch_for_spectators(self);
    delay_publish(self->delay);
    STAILQ_CONCAT(outbox, &self->outbox);
    return delay_due_ns(self);
}
