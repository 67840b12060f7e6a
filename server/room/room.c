// A room's turn: its clock, its steps, and its ending.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "room/room_private.h"
#include "room/stored_seats.h"

/// A room counts as overloaded until it has lost no time for this long.
#define RECOVERY_NS NS_PER_S
/// The mean step time is over about this many steps.
#define STEP_TIME_WINDOW 16
/// The log is given no more of a diagnosis than this.
#define MAX_DIAGNOSIS_LINES 64

static void send_for_rules(void *user, const Orrery__V1__GameMessage *message)
{
    talk_send_as_referee(user, message);
}

static void print_for_rules(void *user, const char *text)
{
    const room *self = user;
    self->settings.warn(self->settings.user, text);
}

room *room_allocate(void)
{
    room *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    STAILQ_INIT(&self->backlog);
    STAILQ_INIT(&self->outbox);
    TAILQ_INIT(&self->held);
    seating_init(&self->seating);
    return self;
}

void room_start(room *self, world *simulated, const room_settings *settings, uint64_t now_ns)
{
    const uint32_t tick_rate = world_describe(simulated).tick_rate;
    self->world = simulated;
    self->settings = *settings;
    self->audience = (audience){.world = simulated, .tick_rate = tick_rate};
    self->clock = tick_clock_make(tick_rate, settings->serial);
    tick_clock_start(&self->clock, world_tick(simulated), now_ns);
    self->paused = settings->paused;
    self->terms = world_player_terms(simulated);
    self->rules = rules_of(simulated);
    membership_start(self, now_ns);
    rules_set_host(self->rules, &(rules_host){send_for_rules, print_for_rules, self});
    delay_start(self, now_ns);
}

room *room_create(world *simulated, const room_settings *settings, uint64_t now_ns)
{
    room *self = room_allocate();
    if (!self)
        return NULL;
    wire_error error;
    self->world = simulated;
    const bool is_seated = !settings->playback || settings->playback->seats.size == 0 ||
                           stored_seats_apply(self, settings->playback->seats, &error);
    room_start(self, simulated, settings, now_ns);
    if (!is_seated || (settings->playback && !playback_start(self, settings->playback, now_ns)) ||
        (settings->relayed && !feed_start(self, settings->relayed, now_ns))) {
        room_destroy(self);
        return NULL;
    }
    recorder_start(self);
    return self;
}

world *room_destroy(room *self)
{
    world *simulated = self->world;
    recorder_release(self);
    playback_release(self);
    feed_release(self);
    held_discard_all(self);
    seating_release(&self->seating);
    delay_release(self);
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

bool room_step(room *self, wire_error *error)
{
    self->stepped = true;
    const uint64_t revision = world_revision(self->world);
    if (world_step(self->world, self->workspace, warn_of_skipped_command, self, error)) {
        recorder_note_step(self, world_revision(self->world) != revision);
        warn_of_failed_solve(self);
        if (!audience_note_events(&self->audience))
            return room_fail_for_memory(self, error);
        const bool hooks_ran = rules_after_step(self->rules, error);
        recorder_note_hooks_done(self);
        if (hooks_ran)
            return true;
    }
    room_end(self, error);
    return false;
}

static void publish(room *self)
{
    wire_error error;
    if (!self->ended && !audience_publish(&self->audience, self->paused, &self->outbox))
        room_fail_for_memory(self, &error);
}

/// The snapshot of a tick goes before the commands that were aimed at it, as it does for others.
static void arrive_at_tick(room *self)
{
    publish(self);
    if (held_apply_due(self) && self->paused)
        publish(self);
}

// Turns

static void take_live_turn(room *self)
{
    // A room that ended on reaching a tick has left that tick's commands to its successor.
    if (held_next_tick(self) <= world_tick(self->world))
        arrive_at_tick(self);
    // Parked ticks pass first, so that a command applies at the tick that the clock shows.
    if (!self->paused && !self->is_frozen &&
        world_idle_until(self->world) > world_tick(self->world)) {
        world_skip_to(self->world, room_min(tick_clock_tick_at(&self->clock, self->turn_start_ns),
                                            held_next_tick(self)));
        arrive_at_tick(self);
    }
    delay_catch_up(self);
    dispatch_backlog(self);
    membership_keep_time(self);
    wire_error error;
    if (!self->paused && !self->ended && !self->recorder.is_switching &&
        tick_clock_tick_at(&self->clock, self->turn_start_ns) > world_tick(self->world))
        room_step(self, &error);
    arrive_at_tick(self);
    delay_end_turn(self);
}

void room_take_turn(room *self, mail_queue *inbox, orr_workspace *workspace, uint64_t now_ns,
                    mail_queue *outbox)
{
    self->workspace = workspace;
    self->turn_start_ns = now_ns;
    self->stepped = false;
    STAILQ_CONCAT(&self->backlog, inbox);
    if (self->is_frozen && !self->ended)
        return;
    recorder_begin_turn(self);
    if (self->playback)
        playback_take_turn(self);
    else if (self->feed)
        feed_take_turn(self);
    else
        take_live_turn(self);
    if (self->ended)
        audience_finish(&self->audience, self->paused,
                        self->end_reason.code == WIRE_CODE(ROOM_FAILED), &self->outbox);
    recorder_end_turn(self, outbox);
    STAILQ_CONCAT(outbox, &self->outbox);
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

static uint64_t end_live_turn(room *self, uint64_t now_ns)
{
    if (self->stepped)
        account_for_step(self, now_ns);
    if (self->overloaded_until_ns && now_ns >= self->overloaded_until_ns) {
        self->overloaded_until_ns = 0;
        self->settings.warn(self->settings.user, "no longer overloaded");
    }
    if (!STAILQ_EMPTY(&self->backlog))
        return now_ns;
    const uint64_t others_due_ns = room_min(membership_next_due_ns(self), recorder_due_ns(self));
    if (self->paused)
        return others_due_ns;
    const uint64_t idle_until = world_idle_until(self->world);
    const uint64_t owed_tick = room_min(audience_next_tick(&self->audience), held_next_tick(self));
    const uint64_t tick = idle_until < owed_tick ? idle_until + 1 : owed_tick;
    return room_min(tick_clock_due_ns(&self->clock, tick), others_due_ns);
}

uint64_t room_end_turn(room *self, uint64_t now_ns)
{
    if (self->is_frozen)
        return UINT64_MAX;
    if (self->playback)
        return playback_end_turn(self, now_ns);
    if (self->feed)
        return feed_end_turn(self, now_ns);
    return room_min(end_live_turn(self, now_ns), delay_due_ns(self));
}

// Moving

bool room_freeze(room *self, room_handover *handover, mail_queue *outbox)
{
    *handover = (room_handover){0};
    if (self->ended)
        return false;
    self->is_frozen = true;
    self->is_frozen = self->playback ? playback_hand_over(self, handover)
                                     : recorder_hand_over(self, &handover->tape, outbox);
    return self->is_frozen;
}

void room_thaw(room *self, uint64_t now_ns)
{
    if (self->is_frozen && !self->paused && !self->playback)
        tick_clock_start(&self->clock, world_tick(self->world), now_ns);
    self->is_frozen = false;
}

// Ending

void room_end(room *self, const wire_error *reason)
{
    if (!self->ended)
        self->end_reason = *reason;
    self->ended = true;
}

bool room_fail_for_memory(room *self, wire_error *error)
{
    wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed: the server has no memory for what it sends");
    room_end(self, error);
    return false;
}

const wire_error *room_end_reason(const room *self)
{
    return self->ended ? &self->end_reason : NULL;
}

static void set_aside_spectators(room *self, mail_queue *theirs)
{
    mail_queue all = STAILQ_HEAD_INITIALIZER(all);
    STAILQ_CONCAT(&all, &self->backlog);
    for (mail *each = mail_pop(&all); each; each = mail_pop(&all)) {
        const room_member *from = ((room_request *)each)->member;
        mail_queue *into = from && from->role == ROLE_SPECTATOR ? theirs : &self->backlog;
        STAILQ_INSERT_TAIL(into, each, link);
    }
}

void room_answer_leftovers(room *self, mail_queue *inbox, mail_queue *outbox)
{
    // Those in a last checkpoint will yet apply, and are answered when they are sent again.
    if (!room_will_be_recovered(self) || room_has_failed(self))
        held_refuse_all(self, &self->end_reason);
    STAILQ_CONCAT(&self->backlog, inbox);
    mail_queue for_epilogue = STAILQ_HEAD_INITIALIZER(for_epilogue);
    if (room_has_epilogue(self))
        set_aside_spectators(self, &for_epilogue);
    for (mail *each = STAILQ_FIRST(&self->backlog); each; each = STAILQ_NEXT(each, link)) {
        room_request *request = (room_request *)each;
        request->tick = world_tick(dispatch_world_for(self, request));
        if (resend_answer(request)) {
            recorder_await(self, request);
            continue;
        }
        request->refused = request != self->closer;
        request->error = self->end_reason;
    }
    STAILQ_CONCAT(outbox, &self->outbox);
    STAILQ_CONCAT(outbox, &self->backlog);
    STAILQ_CONCAT(&self->backlog, &for_epilogue);
    self->closer = NULL;
}

void *room_evict(room *self)
{
    room_member *member = LIST_FIRST(&self->audience.members);
    if (!member && !room_has_epilogue(self))
        member = LIST_FIRST(&delay_audience_for(self, ROLE_SPECTATOR)->members);
    if (!member)
        return NULL;
    void *client = member->client;
    audience_remove(member->audience, member);
    return client;
}
