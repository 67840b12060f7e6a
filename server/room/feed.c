// A relayed room's turn: it shows each of the origin's messages as it comes, and keeps their time.
#include <stdio.h>

#include "room/room_private.h"
#include "room/shown_roster.h"
#include "wire/decode.h"

#define EVENT(name) ORRERY__V1__SERVER_MESSAGE__EVENT_##name
#define ROOM_STATE(name) ORRERY__V1__ROOM_STATE__ROOM_STATE_##name

/// It outlasts its last spectator by this, so that a page that is reloaded costs the origin
/// nothing.
#define LINGER_NS (2 * NS_PER_S)
/// A snapshot that is this overdue makes the room stand still. A migration takes less.
#define STALL_NS NS_PER_S
/// A relay that is this far behind takes snapshots in without passing each on, to catch up.
#define BEHIND_NS (100 * NS_PER_MS)
/// A late snapshot moves the clock by this part of its lateness, so that jitter hardly does.
#define DRIFT_SHARE 16
/// One that is later than this follows a gap, and sets the clock afresh.
#define GAP_NS (250 * NS_PER_MS)

struct room_feed {
    /// What the origin said of the room when it was joined.
    bool is_persistent;
    uint32_t capacity;
    double delay_s;
    tape_id recording;

    bool has_picture;
    shown_roster roster;
    size_t charged_bytes;
    /// A replay's, from its newest snapshot.
    Orrery__V1__Playback playback;
    char skipped[sizeof(wire_error)];
    /// UINT64_MAX while the room has a member.
    uint64_t closing_ns;
};

// Its life

world *feed_create_mirror(const Orrery__V1__Joined *origin, const world_settings *settings,
                          wire_error *error)
{
    const Orrery__V1__RoomInfo *info = origin->room;
    Orrery__V1__Players players = ORRERY__V1__PLAYERS__INIT;
    players.has_view_radius = info->has_view_radius;
    players.view_radius = info->view_radius;
    Orrery__V1__Scene scene = ORRERY__V1__SCENE__INIT;
    scene.system = info->system;
    scene.tick_rate = info->tick_rate;
    scene.units_per_metre = info->units_per_metre;
    scene.precision = origin->precision;
    scene.gravity = origin->gravity;
    scene.n_gravity = origin->n_gravity;
    scene.players = &players;

    wire_arena arena = {.limit_bytes = SIZE_MAX};
    Orrery__V1__Scene__MetadataEntry *entries =
        wire_arena_allocate(&arena, info->n_metadata, sizeof *entries);
    scene.metadata = wire_arena_allocate(&arena, info->n_metadata, sizeof *scene.metadata);
    for (size_t i = 0; !arena.exhausted && i < info->n_metadata; i++) {
        entries[i] = (Orrery__V1__Scene__MetadataEntry)ORRERY__V1__SCENE__METADATA_ENTRY__INIT;
        entries[i].key = info->metadata[i]->key;
        entries[i].value = info->metadata[i]->value;
        scene.metadata[scene.n_metadata++] = &entries[i];
    }
    world *made = NULL;
    if (arena.exhausted)
        fail_for_memory(error);
    else
        made = mirror_create(&scene, settings, error);
    wire_arena_release(&arena);
    return made;
}

bool feed_start(room *self, const Orrery__V1__RoomInfo *origin, uint64_t now_ns)
{
    room_feed *made = malloc(sizeof *made);
    if (!made)
        return false;
    *made = (room_feed){.is_persistent = origin->persistent,
                        .capacity = origin->capacity,
                        .delay_s = origin->spectator_delay,
                        .closing_ns = now_ns + LINGER_NS};
    wire_error unused;
    if (origin->recording && !tape_id_parse(origin->recording, &made->recording, &unused))
        made->recording = (tape_id){{0}};
    shown_roster_init(&made->roster);
    self->feed = made;
    self->paused = true;
    return true;
}

void feed_release(room *self)
{
    if (self->feed)
        shown_roster_release(&self->feed->roster);
    free(self->feed);
}

// The clock

/// Makes `tick` due at just that time, which a live room's grid would round.
static void set_clock(tick_clock *clock, uint64_t tick, uint64_t due_ns)
{
    clock->phase_ns = 0;
    tick_clock_start(clock, tick, due_ns);
    clock->anchor_slot++;
    clock->phase_ns = tick_clock_due_ns(clock, tick) - due_ns;
}

/// A tick is due here when it arrives at the earliest, since the way can only make it later.
static void follow_clock(room *self, uint64_t tick, uint64_t arrival_ns)
{
    const bool runs_on = !self->paused && tick >= world_tick(self->world);
    const uint64_t due_ns = runs_on ? tick_clock_due_ns(&self->clock, tick) : UINT64_MAX;
    const bool is_jitter = due_ns < arrival_ns && arrival_ns - due_ns <= GAP_NS;
    set_clock(&self->clock, tick,
              is_jitter ? due_ns + (arrival_ns - due_ns) / DRIFT_SHARE : arrival_ns);
}

static uint64_t stall_ns(const room *self)
{
    const uint64_t next_ns = tick_clock_due_ns(&self->clock, world_tick(self->world) + 1);
    return self->paused || next_ns == UINT64_MAX ? UINT64_MAX : next_ns + STALL_NS;
}

// The origin's messages

static void publish(room *self)
{
    wire_error error;
    if (!self->ended && self->feed->has_picture &&
        !audience_publish(&self->audience, self->paused, &self->outbox))
        room_fail_for_memory(self, &error);
}

static void keep_playback(room *self, const Orrery__V1__Playback *told)
{
    room_feed *feed = self->feed;
    self->audience.playback = told ? &feed->playback : NULL;
    if (!told)
        return;
    feed->playback = *told;
    feed->playback.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(told->base.descriptor);
    const bool fits = told->skipped && snprintf(feed->skipped, sizeof feed->skipped, "%s",
                                                told->skipped) < (int)sizeof feed->skipped;
    feed->playback.skipped = fits ? feed->skipped : NULL;
}

static bool take_snapshot(room *self, const Orrery__V1__Snapshot *snapshot, uint64_t arrival_ns,
                          wire_error *error)
{
    const bool goes_back = snapshot->tick < world_tick(self->world);
    if (goes_back && !snapshot->keyframe)
        return wire_fail(error, WIRE_CODE(INVALID), "its tick goes back, and it is no keyframe");
    follow_clock(self, snapshot->tick, arrival_ns);
    if (goes_back)
        audience_rewind(&self->audience, snapshot->tick);
    world_skip_to(self->world, snapshot->tick);
    if (!audience_feed(&self->audience, &(mirror_input){.snapshot = snapshot}, error))
        return false;
    self->feed->has_picture = true;
    self->paused = snapshot->paused;
    keep_playback(self, snapshot->playback);
    if (self->turn_start_ns < arrival_ns + BEHIND_NS)
        publish(self);
    return true;
}

static bool pass_on(room *self, const Orrery__V1__ServerMessage *message, wire_error *error)
{
    return audience_send(&self->audience, message, NULL, NULL, &self->outbox) ||
           fail_for_memory(error);
}

static bool take_roster_event(room *self, const Orrery__V1__ServerMessage *message,
                              wire_error *error)
{
    room_feed *feed = self->feed;
    return (shown_roster_follow(&feed->roster, message->roster_event) || fail_for_memory(error)) &&
           world_charge(self->world, &feed->charged_bytes, feed->roster.bytes, error) &&
           pass_on(self, message, error);
}

static bool take_message(room *self, const feed_item *item, wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *decoded = NULL;
    if (wire_decode(&orrery__v1__server_message__descriptor, item->packed, WIRE_LENIENT, arena,
                    &decoded, error) != WIRE_DECODED)
        return false;
    const Orrery__V1__ServerMessage *message = (const void *)decoded;
    if (message->event_case == EVENT(SNAPSHOT))
        return take_snapshot(self, message->snapshot, item->request.arrival_ns, error);
    if (message->event_case == EVENT(ROSTER_EVENT))
        return take_roster_event(self, message, error);
    return pass_on(self, message, error);
}

void feed_take(room *self, const feed_item *item)
{
    if (item->packed.size == 0) {
        publish(self);
        room_end(self, &item->request.error);
        return;
    }
    wire_arena arena = {.limit_bytes = world_memory_limit(self->world)};
    wire_error error;
    if (!take_message(self, item, &arena, &error)) {
        wire_fail(&error, WIRE_CODE(ROOM_FAILED), "failed to mirror the origin's room: %s",
                  error.message);
        room_end(self, &error);
    }
    wire_arena_release(&arena);
}

// Turns

static void close_if_long_empty(room *self)
{
    static const wire_error reason = {.code = WIRE_CODE(ROOM_CLOSED),
                                      .message = "the relay let the room go, as nobody watched it"};
    room_feed *feed = self->feed;
    if (!LIST_EMPTY(&self->audience.members))
        feed->closing_ns = UINT64_MAX;
    else if (feed->closing_ns == UINT64_MAX)
        feed->closing_ns = self->turn_start_ns + LINGER_NS;
    if (feed->closing_ns <= self->turn_start_ns && STAILQ_EMPTY(&self->backlog))
        room_end(self, &reason);
}

void feed_take_turn(room *self)
{
    dispatch_backlog(self);
    if (stall_ns(self) <= self->turn_start_ns && STAILQ_EMPTY(&self->backlog))
        self->paused = true;
    close_if_long_empty(self);
    publish(self);
}

uint64_t feed_end_turn(const room *self, uint64_t now_ns)
{
    return STAILQ_EMPTY(&self->backlog) ? room_min(stall_ns(self), self->feed->closing_ns) : now_ns;
}

// What clients are told

bool feed_list_roster(const room *self, wire_arena *arena, Orrery__V1__Joined *joined)
{
    return shown_roster_list(&self->feed->roster, arena, joined);
}

void feed_mend_status(const room *self, room_status *status)
{
    const room_feed *feed = self->feed;
    const Orrery__V1__Playback *told = self->audience.playback;
    if (!self->paused)
        status->state = status->world.awake_bodies > 0 ? ROOM_STATE(RUNNING) : ROOM_STATE(PARKED);
    // No tick passes here until the origin has shown it.
    status->idle_until = status->tick;
    status->is_persistent = feed->is_persistent;
    status->capacity = feed->capacity;
    status->recording = feed->recording;
    status->players = feed->roster.count;
    status->delayed = (delayed_status){.delay_s = feed->delay_s,
                                       .paused = self->paused,
                                       .bodies = status->world.bodies,
                                       .awake_bodies = status->world.awake_bodies,
                                       .players = status->players,
                                       .tick = status->tick,
                                       .idle_until = status->tick,
                                       .clock = status->clock};
    if (told)
        status->playback =
            (playback_status){.is_replay = true,
                              .span = {told->first_tick, told->last_tick, told->live},
                              .speed = told->speed,
                              .room_tick = status->tick,
                              .tick = told->tick};
}
