// Fills a delay's queue from the live room, and keeps it within the room's memory.
#include <math.h>
#include <string.h>

#include "room/delay_private.h"

#define CHANGE(name) ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_##name

/// Bodies' states are kept to this part of the room's memory, by taking fewer frames.
#define STATES_SHARE 8
/// If frames and game messages take over this part of it all the same, they are dropped.
#define QUEUE_SHARE 4
/// So that 0.1 s at 60 Hz, which is a little over 6 ticks in a double, is not rounded up to 7.
#define TICK_TOLERANCE 1e-6

// The queue

static size_t item_bytes(const delayed_item *item)
{
    size_t bytes = sizeof *item + item->size;
    for (size_t i = 0; i < item->geometry_count; i++)
        bytes += sizeof *item->geometries + item->geometries[i]->memory_bytes;
    return bytes;
}

static bool is_spare(const delayed_item *item)
{
    return item->kind == DELAYED_FRAME || item->kind == DELAYED_GAME_MESSAGE;
}

/// Returns an item at the back of the queue, whose bytes are to be written; or null.
static delayed_item *push(delay *self, delayed_kind kind, size_t size,
                          stored_geometry *const *geometries, size_t geometry_count)
{
    delayed_item *item = malloc(sizeof *item + geometry_count * sizeof *geometries + size);
    if (!item)
        return NULL;
    *item = (delayed_item){.kind = kind,
                           .show_ns = self->live->turn_start_ns + self->duration_ns,
                           .settled_tick = self->tap.place.tick,
                           .geometry_count = geometry_count,
                           .size = size};
    for (size_t i = 0; i < geometry_count; i++)
        item->geometries[i] = stored_geometry_hold(geometries[i]);
    self->queue_bytes += item_bytes(item);
    self->spare_bytes += is_spare(item) ? item_bytes(item) : 0;
    STAILQ_INSERT_TAIL(&self->queue, item, link);
    return item;
}

void delay_discard(delay *self, delayed_item *item)
{
    self->queue_bytes -= item_bytes(item);
    self->spare_bytes -= is_spare(item) ? item_bytes(item) : 0;
    for (size_t i = 0; i < item->geometry_count; i++)
        stored_geometry_drop(item->geometries[i]);
    free(item);
}

void delay_fail(delay *self, const wire_error *cause)
{
    wire_error error;
    wire_fail(&error, WIRE_CODE(ROOM_FAILED), "failed to delay its spectators: %s", cause->message);
    room_end(self->live, &error);
    self->has_shown_end = true;
}

static void fail_for_lack_of_memory(delay *self)
{
    wire_error error;
    fail_for_memory(&error);
    delay_fail(self, &error);
}

// Frames

/// On the room's own grid of ticks, so that one turn serves both and spectators have an even pace.
/// That is earlier by the turn's lateness, but never by more than a tick.
static void align_to_tick(const delay *self, delayed_item *item, uint64_t tick)
{
    const tick_clock *clock = &self->live->clock;
    const uint64_t earliest_ns = item->show_ns - NS_PER_S / clock->tick_rate;
    const uint64_t due_ns = tick_clock_due_ns(clock, tick + self->ticks);
    if (!self->live->paused && due_ns < item->show_ns)
        item->show_ns = due_ns > earliest_ns ? due_ns : earliest_ns;
}

static bool on_frame(tap *from, const tapped_frame *frame)
{
    delay *self = (delay *)from;
    const Orrery__V1__Snapshot *snapshot = frame->message.snapshot;
    delayed_item *item = push(self, snapshot->keyframe ? DELAYED_KEYFRAME : DELAYED_FRAME,
                              protobuf_c_message_get_packed_size(&frame->message.base),
                              frame->geometries, frame->message.n_geometries);
    if (!item)
        return false;
    protobuf_c_message_pack(&frame->message.base, delayed_bytes(item));
    align_to_tick(self, item, snapshot->tick);

    const size_t share_bytes = world_memory_limit(self->live->world) / STATES_SHARE + 1;
    const uint64_t rest_ticks =
        snapshot->keyframe ? 0 : snapshot->compact.len * self->ticks / share_bytes;
    from->next_tick = snapshot->tick + 1 + room_min(rest_ticks, self->ticks);
    return true;
}

/// Players must not lose their room to its spectators, who stand still until a new keyframe is old
/// enough.
static void drop_frames(delay *self)
{
    struct delayed_queue all = STAILQ_HEAD_INITIALIZER(all);
    STAILQ_CONCAT(&all, &self->queue);
    for (delayed_item *each = STAILQ_FIRST(&all), *next = NULL; each; each = next) {
        next = STAILQ_NEXT(each, link);
        if (is_spare(each) || each->kind == DELAYED_KEYFRAME)
            delay_discard(self, each);
        else
            STAILQ_INSERT_TAIL(&self->queue, each, link);
    }
    self->has_picture = false;
    room *live = self->live;
    live->settings.warn(live->settings.user,
                        "its spectators will miss a stretch: what waits for them took over a "
                        "quarter of the room's memory (--max-room-bytes)");
    tap_stop(&self->tap);
    if (!tap_start(&self->tap, &live->audience))
        fail_for_lack_of_memory(self);
}

// The rest

void delay_post(room *live, const Orrery__V1__ServerMessage *message)
{
    delay *self = live->delay;
    if (!self)
        return;
    const bool is_roster = message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_ROSTER_EVENT;
    delayed_item *item = push(self, is_roster ? DELAYED_ROSTER_EVENT : DELAYED_GAME_MESSAGE,
                              protobuf_c_message_get_packed_size(&message->base), NULL, 0);
    if (item)
        protobuf_c_message_pack(&message->base, delayed_bytes(item));
    else
        fail_for_lack_of_memory(self);
}

static room_pace present_pace(const delay *self)
{
    room_pace pace = {self->live->clock, self->live->paused};
    pace.clock.anchor_slot += self->ticks;
    return pace;
}

static void push_pace(delay *self)
{
    self->last_queued_pace = present_pace(self);
    delayed_item *item = push(self, DELAYED_PACE, sizeof(room_pace), NULL, 0);
    if (item)
        memcpy(delayed_bytes(item), &self->last_queued_pace, sizeof(room_pace));
    else
        fail_for_lack_of_memory(self);
}

static bool pace_has_changed(const delay *self)
{
    const room_pace now = present_pace(self);
    const room_pace *last = &self->last_queued_pace;
    return now.paused != last->paused || now.clock.anchor_tick != last->clock.anchor_tick ||
           now.clock.anchor_slot != last->clock.anchor_slot;
}

static void push_end(delay *self)
{
    const Orrery__V1__ErrorCode cause = self->live->end_reason.code;
    self->has_queued_end = true;
    // A world that has failed is not fit to be read.
    if (cause == WIRE_CODE(SHUTTING_DOWN) ||
        (cause != WIRE_CODE(ROOM_FAILED) && !tap_catch_up(&self->tap)) ||
        !push(self, DELAYED_END, 0, NULL, 0))
        self->has_shown_end = true;
}

static void charge_world(delay *self)
{
    const size_t bytes =
        self->queue_bytes + self->roster.bytes + world_describe(self->audience.world).memory_bytes;
    wire_error error;
    if (!world_charge(self->live->world, &self->charged_bytes, bytes, &error) && !self->live->ended)
        delay_fail(self, &error);
}

void delay_end_turn(room *live)
{
    delay *self = live->delay;
    if (!self)
        return;
    if (!live->ended && pace_has_changed(self))
        push_pace(self);
    if (!live->ended && self->spare_bytes > world_memory_limit(live->world) / QUEUE_SHARE)
        drop_frames(self);
    if (live->ended && !self->has_queued_end)
        push_end(self);
    delay_publish(self);
    charge_world(self);
}

// Its life

static world *make_mirror(const world *original)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const Orrery__V1__Scene *described = mirror_describe_original(original, &arena);
    const world_settings settings = {.max_bodies = UINT32_MAX,
                                     .max_memory_bytes = world_memory_limit(original),
                                     .first_tick = world_tick(original)};
    wire_error unused;
    world *mirror = described ? mirror_create(described, &settings, &unused) : NULL;
    wire_arena_release(&arena);
    return mirror;
}

/// The players that a recovered room starts with. No member is there yet to hear of them.
static void post_roster(room *live)
{
    for (room_user *user = TAILQ_FIRST(&live->seating.roster); user;
         user = TAILQ_NEXT(user, link)) {
        talk_announce(live, user, CHANGE(JOINED), NULL);
        if (user->presence == USER_AWAY)
            talk_announce(live, user, CHANGE(AWAY), NULL);
    }
}

void delay_start(room *live, uint64_t now_ns)
{
    const uint32_t tick_rate = live->clock.tick_rate;
    if (live->terms->spectator_delay_s == 0)
        return;
    delay *self = malloc(sizeof *self);
    world *mirror = self ? make_mirror(live->world) : NULL;
    wire_error error;
    if (!mirror) {
        free(self);
        room_fail_for_memory(live, &error);
        return;
    }
    const uint64_t ticks =
        (uint64_t)fmax(1, ceil(live->terms->spectator_delay_s * tick_rate - TICK_TOLERANCE));
    *self = (delay){.tap = {.rate = tick_rate, .on_frame = on_frame},
                    .live = live,
                    .ticks = ticks,
                    .duration_ns = (ticks * NS_PER_S + tick_rate - 1) / tick_rate,
                    .audience = {.world = mirror, .tick_rate = tick_rate}};
    STAILQ_INIT(&self->queue);
    shown_roster_init(&self->roster);
    self->pace = present_pace(self);
    live->delay = self;
    live->turn_start_ns = now_ns;
    push_pace(self);
    if (!tap_start(&self->tap, &live->audience))
        fail_for_lack_of_memory(self);
    post_roster(live);
}

void delay_release(room *live)
{
    delay *self = live->delay;
    if (!self)
        return;
    for (delayed_item *each = STAILQ_FIRST(&self->queue), *next = NULL; each; each = next) {
        next = STAILQ_NEXT(each, link);
        delay_discard(self, each);
    }
    tap_stop(&self->tap);
    shown_roster_release(&self->roster);
    world_destroy(self->audience.world);
    wire_error unused;
    world_charge(live->world, &self->charged_bytes, 0, &unused);
    free(self);
}

audience *delay_audience_for(room *live, Orrery__V1__Role role)
{
    return live->delay && role == ROLE_SPECTATOR ? &live->delay->audience : &live->audience;
}
