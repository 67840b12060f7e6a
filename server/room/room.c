// A room's turn: its requests, its clock, and its ending.
#include "room/room.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "room/access.h"
#include "room/audience.h"
#include "room/world_request.h"

#define ROOM_STATE(name) ORRERY__V1__ROOM_STATE__ROOM_STATE_##name

/// A turn answers no more than this many ordinary requests, so that a flood cannot hold a worker.
#define MAX_WORK_PER_TURN 1024
/// A room counts as overloaded until it has lost no time for this long.
#define RECOVERY_NS NS_PER_S
/// The mean step time is over about this many steps.
#define STEP_TIME_WINDOW 16
/// The log is given no more of a diagnosis than this.
#define MAX_DIAGNOSIS_LINES 64

struct room {
    world *world;
    room_settings settings;
    audience audience;
    tick_clock clock;
    bool paused;
    mail_queue backlog;

    // The present turn.
    orr_workspace *workspace;
    uint64_t turn_start_ns;
    bool stepped;

    uint64_t mean_step_ns, overruns;
    /// 0 unless it is overloaded.
    uint64_t overloaded_until_ns;
    bool has_warned_of_failed_solve;

    bool ended;
    wire_error end_reason;
    /// The request that closed it. Its answer waits until the room is gone.
    const room_request *closer;
};

room *room_create(world *simulated, const room_settings *settings, uint64_t now_ns)
{
    room *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    const uint32_t tick_rate = world_describe(simulated).tick_rate;
    self->world = simulated;
    self->settings = *settings;
    self->audience = (audience){.world = simulated, .tick_rate = tick_rate};
    self->clock = tick_clock_make(tick_rate, settings->serial);
    tick_clock_start(&self->clock, world_tick(simulated), now_ns);
    self->paused = settings->paused;
    STAILQ_INIT(&self->backlog);
    return self;
}

world *room_destroy(room *self)
{
    world *simulated = self->world;
    free(self);
    return simulated;
}

// Stepping

static void warn_of_skipped_command(void *user, const wire_error *error)
{
    const room *self = user;
    char text[sizeof error->message + 32];
    snprintf(text, sizeof text, "skipped %s", error->message);
    self->settings.warn(self->settings.user, text);
}

// Only the first, since one is enough for a bug report and a room may have one in every tick.
static void warn_of_failed_solve(room *self)
{
    const char *rest = world_diagnosis(self->world);
    if (self->has_warned_of_failed_solve || !*rest)
        return;
    self->has_warned_of_failed_solve = true;
    for (int line = 0; *rest && line < MAX_DIAGNOSIS_LINES; line++) {
        const size_t length = strcspn(rest, "\n");
        char text[512];
        snprintf(text, sizeof text, "failed solve before tick %" PRIu64 ": %.*s",
                 world_tick(self->world), (int)length, rest);
        self->settings.warn(self->settings.user, text);
        rest += length + (rest[length] == '\n');
    }
}

static bool fail_for_memory(room *self, wire_error *error)
{
    wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed: the server has no memory for its snapshots");
    room_end(self, error);
    return false;
}

static bool step(room *self, wire_error *error)
{
    self->stepped = true;
    if (world_step(self->world, self->workspace, warn_of_skipped_command, self, error)) {
        warn_of_failed_solve(self);
        return audience_note_events(&self->audience) || fail_for_memory(self, error);
    }
    room_end(self, error);
    return false;
}

static void publish(room *self, mail_queue *outbox)
{
    wire_error error;
    if (!self->ended && !audience_publish(&self->audience, self->paused, outbox))
        fail_for_memory(self, &error);
}

// Requests

static bool join(room *self, room_request *request)
{
    const Orrery__V1__Join *wanted = request->message->join;
    wire_error *error = &request->error;
    if (wanted->role != ROLE_PLAYER && wanted->role != ROLE_SPECTATOR)
        return wire_fail(error, WIRE_CODE(INVALID), "role: must be spectator or player");
    const member_settings settings = {
        .client = request->client, .gate = request->gate, .role = wanted->role, .join = wanted};
    request->member = audience_add(&self->audience, &settings, error);
    if (!request->member)
        return false;
    request->snapshot_rate = audience_rate(request->member);
    if (wanted->encoding == ORRERY__V1__ENCODING__ENCODING_COMPACT)
        request->precision = world_precision(self->world);
    return true;
}

static bool carry_out(room *self, room_request *request, mail_queue *outbox)
{
    wire_error *error = &request->error;
    const Orrery__V1__Role role = request->member ? request->member->role : ROLE_STRANGER;
    if (!access_check(role, request->action, error))
        return false;
    switch (request->action) {
    case ROOM_JOIN:
        return join(self, request);
    case ROOM_LEAVE:
        audience_send_last_events(&self->audience, request->member, self->paused, outbox);
        audience_remove(&self->audience, request->member);
        break;
    case ROOM_COMMAND:
    case ROOM_LIST_MATERIALS:
    case ROOM_QUERY:
        return world_request_answer(self->world, request);
    case ROOM_PAUSE:
        self->paused = true;
        break;
    case ROOM_RESUME:
        if (self->paused)
            tick_clock_start(&self->clock, world_tick(self->world), self->turn_start_ns);
        self->paused = false;
        break;
    case ROOM_STEP:
        if (!self->paused)
            return wire_fail(error, WIRE_CODE(WRONG_STATE), "the room is running; pause it first");
        return step(self, error);
    case ROOM_CLOSE:
        wire_fail(error, WIRE_CODE(ROOM_CLOSED), "the room was closed");
        room_end(self, error);
        self->closer = request;
        break;
    }
    return true;
}

static void answer_requests(room *self, mail_queue *outbox)
{
    for (uint64_t work = 0; work < MAX_WORK_PER_TURN && !self->stepped && !self->ended;) {
        room_request *request = (room_request *)STAILQ_FIRST(&self->backlog);
        if (!request)
            return;
        work += world_request_work(request);
        request->refused = !carry_out(self, request, outbox);
        request->tick = world_tick(self->world);
        if (request != self->closer) {
            mail_pop(&self->backlog);
            STAILQ_INSERT_TAIL(outbox, &request->mail, link);
        }
    }
}

// Turns

void room_take_turn(room *self, mail_queue *inbox, orr_workspace *workspace, uint64_t now_ns,
                    mail_queue *outbox)
{
    self->workspace = workspace;
    self->turn_start_ns = now_ns;
    self->stepped = false;
    STAILQ_CONCAT(&self->backlog, inbox);

    // Parked ticks pass first, so that a command applies at the tick that the clock shows.
    if (!self->paused && world_idle_until(self->world) > world_tick(self->world)) {
        world_skip_to(self->world, tick_clock_tick_at(&self->clock, now_ns));
        publish(self, outbox);
    }
    answer_requests(self, outbox);
    wire_error error;
    if (!self->paused && !self->ended &&
        tick_clock_tick_at(&self->clock, now_ns) > world_tick(self->world))
        step(self, &error);
    publish(self, outbox);
    if (self->ended)
        audience_finish(&self->audience, self->paused,
                        self->end_reason.code == WIRE_CODE(ROOM_FAILED), outbox);
}

static void account_for_step(room *self, uint64_t now_ns)
{
    const uint64_t step_ns = now_ns - self->turn_start_ns;
    const uint64_t mean_ns = self->mean_step_ns ? self->mean_step_ns : step_ns;
    self->mean_step_ns = (mean_ns * (STEP_TIME_WINDOW - 1) + step_ns) / STEP_TIME_WINDOW;

    const uint64_t tick = world_tick(self->world);
    if (self->paused || tick_clock_tick_at(&self->clock, now_ns) <= tick)
        return;
    self->overruns++;
    if (!tick_clock_limit_lag(&self->clock, tick, now_ns))
        return;
    if (!self->overloaded_until_ns) {
        char text[128];
        snprintf(text, sizeof text, "overloaded: it runs slower than %u Hz; a step takes %.2f ms",
                 self->clock.tick_rate, (double)self->mean_step_ns / (double)NS_PER_MS);
        self->settings.warn(self->settings.user, text);
    }
    self->overloaded_until_ns = now_ns + RECOVERY_NS;
}

uint64_t room_end_turn(room *self, uint64_t now_ns)
{
    if (self->stepped)
        account_for_step(self, now_ns);
    if (self->overloaded_until_ns && now_ns >= self->overloaded_until_ns) {
        self->overloaded_until_ns = 0;
        self->settings.warn(self->settings.user, "no longer overloaded");
    }
    if (!STAILQ_EMPTY(&self->backlog))
        return now_ns;
    if (self->paused)
        return UINT64_MAX;
    const uint64_t idle_until = world_idle_until(self->world);
    const uint64_t snapshot_tick = audience_next_tick(&self->audience);
    return tick_clock_due_ns(&self->clock,
                             idle_until < snapshot_tick ? idle_until + 1 : snapshot_tick);
}

// Ending

void room_end(room *self, const wire_error *reason)
{
    if (!self->ended)
        self->end_reason = *reason;
    self->ended = true;
}

const wire_error *room_end_reason(const room *self)
{
    return self->ended ? &self->end_reason : NULL;
}

void room_answer_leftovers(room *self, mail_queue *inbox, mail_queue *outbox)
{
    STAILQ_CONCAT(&self->backlog, inbox);
    for (mail *each = STAILQ_FIRST(&self->backlog); each; each = STAILQ_NEXT(each, link)) {
        room_request *request = (room_request *)each;
        request->tick = world_tick(self->world);
        request->refused = request != self->closer;
        request->error = self->end_reason;
    }
    STAILQ_CONCAT(outbox, &self->backlog);
}

void *room_evict(room *self)
{
    room_member *member = LIST_FIRST(&self->audience.members);
    if (!member)
        return NULL;
    void *client = member->client;
    audience_remove(&self->audience, member);
    return client;
}

// Status

static Orrery__V1__RoomState state_of(const room *self)
{
    if (self->paused)
        return ROOM_STATE(PAUSED);
    if (world_idle_until(self->world) > world_tick(self->world))
        return ROOM_STATE(PARKED);
    return self->overloaded_until_ns ? ROOM_STATE(OVERLOADED) : ROOM_STATE(RUNNING);
}

room_status room_get_status(const room *self)
{
    return (room_status){
        .world = world_describe(self->world),
        .state = state_of(self),
        .players = self->audience.players,
        .spectators = self->audience.spectators,
        .step_time_us = (uint32_t)(self->mean_step_ns / NS_PER_US),
        .overruns = self->overruns,
        .tick = world_tick(self->world),
        .idle_until = world_idle_until(self->world),
        .clock = self->clock,
    };
}
