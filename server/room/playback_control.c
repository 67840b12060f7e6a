// What clients ask of a replay, and what they are told of it.
#include <inttypes.h>
#include <stdio.h>

#include "room/playback_private.h"

#define SLOWEST_SPEED 0.0625
#define FASTEST_SPEED 16.0

// Requests

bool playback_admits(const room *self, room_action action, wire_error *error)
{
    if (!self->playback)
        return true;
    if (action == ROOM_COMMAND || action == ROOM_GAME_MESSAGE)
        return wire_fail(error, WIRE_CODE(WRONG_STATE),
                         "the room is a replay, and takes no %s; fork its recording to play on",
                         action == ROOM_COMMAND ? "commands" : "game messages");
    return action != ROOM_SET_RECORDING ||
           wire_fail(error, WIRE_CODE(WRONG_STATE), "the room is a replay, and cannot be recorded");
}

bool playback_is_control(room_action action)
{
    return action == ROOM_PAUSE || action == ROOM_RESUME || action == ROOM_STEP ||
           action == ROOM_SEEK || action == ROOM_SET_SPEED;
}

bool playback_holds_up(const room *self)
{
    const room_playback *show = self->playback;
    const room_request *first = (const room_request *)STAILQ_FIRST(&self->backlog);
    if (!show || !first)
        return false;
    if (first->action == ROOM_SEEK)
        return show->seek == SEEK_READING;
    // These depend on whether it is at its end.
    const bool is_unsure = show->seek != SEEK_NONE || playhead_is_starved(&show->head);
    return is_unsure && self->paused &&
           (first->action == ROOM_STEP || first->action == ROOM_RESUME);
}

uint64_t playback_clamp(recording_span span, uint64_t tick, world_warnings *warnings)
{
    const uint64_t within = room_max(room_min(tick, span.last_tick), span.first_tick);
    enum {
        LINE_BYTES = 192
    };
    char **lines = within == tick ? NULL : malloc(sizeof *lines + LINE_BYTES);
    if (lines) {
        lines[0] = (char *)(lines + 1);
        snprintf(lines[0], LINE_BYTES,
                 "tick: the recording has ticks %" PRIu64 " to %" PRIu64 ", so %" PRIu64
                 " stands in for %" PRIu64,
                 span.first_tick, span.last_tick, within, tick);
        *warnings = (world_warnings){lines, 1};
    }
    return within;
}

static void want_tick(room_playback *self, uint64_t tick)
{
    self->seek = SEEK_WANTED;
    self->sought_tick = tick;
}

static bool seek(room_playback *self, room_request *request)
{
    const Orrery__V1__Seek *wanted = request->message->seek;
    if (!wanted->has_tick)
        return wire_fail(&request->error, WIRE_CODE(INVALID), "seek.tick: is required");
    want_tick(self, playback_clamp(self->head.span, wanted->tick, &request->warnings));
    return true;
}

static bool set_speed(room_playback *self, double speed, wire_error *error)
{
    if (!(speed >= SLOWEST_SPEED && speed <= FASTEST_SPEED))
        return wire_fail(error, WIRE_CODE(INVALID),
                         "set_speed.speed: must be from %g to %g, got %g", SLOWEST_SPEED,
                         FASTEST_SPEED, speed);
    self->speed = speed;
    return true;
}

static void resume(room *self)
{
    room_playback *show = self->playback;
    if (!self->paused)
        return;
    if (playhead_is_at_end(&show->head))
        want_tick(show, show->head.span.first_tick);
    tick_clock_start(&self->clock, show->room_tick, self->turn_start_ns);
    self->paused = false;
}

static bool step(room *self, wire_error *error)
{
    room_playback *show = self->playback;
    if (!self->paused)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "the room is running; pause it first");
    if (playhead_next_stop(&show->head) == UINT64_MAX)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "the replay is at its last tick");
    self->stepped = true;
    show->parts = 0;
    world_skip_to(self->world, ++show->room_tick);
    if (playback_advance(self, show->head.tick + 1))
        return true;
    *error = self->end_reason;
    return false;
}

bool playback_control(room *self, room_request *request)
{
    switch (request->action) {
    case ROOM_SEEK:
        return seek(self->playback, request);
    case ROOM_SET_SPEED:
        return set_speed(self->playback, request->message->set_speed->speed, &request->error);
    case ROOM_STEP:
        return step(self, &request->error);
    case ROOM_RESUME:
        resume(self);
        return true;
    default:
        playback_pause(self);
        return true;
    }
}

// Status

Orrery__V1__Playback playback_describe(recording_span span, uint64_t tick, double speed)
{
    Orrery__V1__Playback told = ORRERY__V1__PLAYBACK__INIT;
    told.has_tick = told.has_first_tick = told.has_last_tick = true;
    told.tick = tick;
    told.first_tick = span.first_tick;
    told.last_tick = span.last_tick;
    told.has_speed = speed != 1;
    told.speed = speed;
    told.has_live = told.live = span.is_live;
    return told;
}

void playback_mend_status(const room *self, room_status *status)
{
    const room_playback *show = self->playback;
    const playhead *head = &show->head;
    const bool is_seeking = show->seek != SEEK_NONE;
    const uint64_t stop = playhead_next_stop(head);
    if (!self->paused && !is_seeking && playback_is_between_frames(self))
        status->state = ORRERY__V1__ROOM_STATE__ROOM_STATE_RUNNING;
    status->recording = show->recording;
    status->idle_until = playback_stop_tick(show);
    status->playback = (playback_status){
        .is_replay = true,
        .span = head->span,
        .speed = show->speed,
        .tick = is_seeking ? show->sought_tick : head->tick,
        .room_tick = show->room_tick,
        .parts = show->parts,
        .ticks_to_stop = is_seeking || stop == UINT64_MAX ? 0 : stop - head->tick};
}

Orrery__V1__Playback room_status_playback(const room_status *status, uint64_t room_tick)
{
    const playback_status *was = &status->playback;
    const uint64_t elapsed = room_tick > was->room_tick ? room_tick - was->room_tick : 0;
    const uint64_t ahead =
        (was->parts + elapsed * parts_per_room_tick(was->speed)) / PARTS_PER_TICK;
    return playback_describe(was->span, was->tick + room_min(ahead, was->ticks_to_stop),
                             was->speed);
}
