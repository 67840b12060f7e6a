// A load run's clients: they join, take in snapshots, strike and ping, and time what happens.
#include <math.h>
#include <stdlib.h>

#include "complain.h"
#include "flags.h"
#include "run.h"

// Joins under way at once: well within a listening socket's backlog.
#define JOIN_BATCH 64
// The wait before bots that have lost their rooms join again.
#define REJOIN_MS 200

// Knuth's MMIX generator; the high bits are plenty for picking bodies and moments.
static double random_fraction(load_run *run)
{
    run->random_state = run->random_state * 6364136223846793005U + 1442695040888963407U;
    return (double)(run->random_state >> 11) * 0x1p-53;
}

// With a token, a player may push only its own bodies, so an admin's token is used to the full.
static orr_client_role role_of(const load_run *run, const bot *self)
{
    if (self - run->bots >= run->results.players)
        return ORR_CLIENT_ROLE_SPECTATOR;
    return run->call->flags[FLAG_TOKEN].text ? orr_client_highest_role(self->client)
                                             : ORR_CLIENT_ROLE_PLAYER;
}

static bool picks_own_centre(const invocation *call)
{
    return call->flags[FLAG_RADIUS].given && !call->flags[FLAG_FOLLOW].given &&
           !call->flags[FLAG_AT].given;
}

static void join(const load_run *run, bot *self)
{
    const uint32_t room = (uint32_t)(self - run->bots) % run->results.rooms;
    room_name name;
    orr_client_interest_def interest;
    orr_client_join_def def =
        link_stream(run->call, load_room_name(run, room, &name), role_of(run, self), &interest);
    if (picks_own_centre(run->call))
        interest.radius = 0;
    def.velocities = run->call->flags[FLAG_VELOCITIES].given;
    self->roomless = false;
    self->wants_centre = picks_own_centre(run->call);
    // This fails only if the connection has ended, which is the next event.
    orr_client_join(self->client, &def);
}

// Null if the mirror has none.
static const orr_client_body *random_dynamic_body(load_run *run, const orr_client *client)
{
    size_t count = orr_client_body_count(client);
    size_t first = (size_t)(random_fraction(run) * (double)count);
    for (size_t i = 0; i < count; i++) {
        const orr_client_body *body = orr_client_body_at(client, (first + i) % count);
        if (body->motion == ORR_CLIENT_MOTION_DYNAMIC)
            return body;
    }
    return NULL;
}

static void follow_random_body(load_run *run, bot *self)
{
    const orr_client_body *body = random_dynamic_body(run, self->client);
    if (!body)
        return;
    orr_client_interest_def interest = link_interest(run->call);
    interest.body = orr_client_by_id(body->id);
    orr_client_set_interest(self->client, &interest);
    self->wants_centre = false;
}

// A command shows in the first snapshot of a later tick, or of its own if the room is paused.
static void settle_commands(load_run *run, bot *self, bool paused)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->unseen_count; i++) {
        unseen_command sent = self->unseen[i];
        if (self->snapshot_tick > sent.tick || (paused && self->snapshot_tick == sent.tick))
            histogram_add(&run->results.command_to_snapshot, self->snapshot_us - sent.sent_us);
        else
            self->unseen[kept++] = sent;
    }
    self->unseen_count = kept;
}

static void on_snapshot(load_run *run, bot *self, const orr_client_event *event)
{
    uint64_t previous_us = self->snapshot_us;
    self->snapshot_us = now_us();
    self->snapshot_tick = event->tick;
    if (run->phase == LOAD_MEASURING) {
        run->results.snapshots++;
        run->results.snapshot_bytes += event->size_bytes;
        run->results.reconnects += !self->streaming;
        histogram_add(&run->results.snapshot_gap, self->snapshot_us - previous_us);
        settle_commands(run, self, event->paused);
    }
    self->streaming = true;
    if (self->wants_centre)
        follow_random_body(run, self);
    if (!self->arrived) {
        self->arrived = true;
        run->bots_arrived++;
        load_note_progress(run);
        bots_connect(run);
    }
}

static void await_snapshot(load_run *run, bot *self, const orr_client_event *reply)
{
    if (self->unseen_count == self->unseen_capacity) {
        size_t capacity = 2 * self->unseen_capacity + 4;
        unseen_command *grown = realloc(self->unseen, capacity * sizeof *grown);
        if (!grown) {
            load_abort(run, fail("out of memory"));
            return;
        }
        self->unseen = grown;
        self->unseen_capacity = capacity;
    }
    self->unseen[self->unseen_count++] =
        (unseen_command){reply->tick, now_us() - reply->round_trip_us};
}

static void on_reply(load_run *run, bot *self, const orr_client_event *reply)
{
    const bool is_command = reply->request_kind == ORR_CLIENT_REQUEST_COMMAND;
    run->commands_out -= is_command;
    if (reply->status == ORR_CLIENT_CONNECTION_LOST || reply->status == ORR_CLIENT_FORGOTTEN) {
        run->results.unanswered += is_command;
    } else if (reply->status != ORR_CLIENT_OK) {
        if (run->results.refused++ == 0)
            fail("the first refused request: %s", reply->message);
    } else if (!is_command) {
        histogram_add(&run->results.ping, reply->round_trip_us);
    } else {
        histogram_add(&run->results.command_to_reply, reply->round_trip_us);
        await_snapshot(run, self, reply);
    }
    if (run->phase == LOAD_SETTLING && run->commands_out == 0)
        load_enter(run, LOAD_CLOSING);
}

static void on_rejoin_due(uv_timer_t *timer)
{
    load_run *run = timer->data;
    for (uint32_t i = 0; i < run->bots_opened; i++)
        if (run->bots[i].roomless)
            join(run, &run->bots[i]);
}

static void on_setback(load_run *run, bot *self, const orr_client_event *event)
{
    // After a restart, the server lacks our rooms until the control connection has made them again.
    const bool room_to_come = event->status == ORR_CLIENT_NO_SUCH_ROOM && run->room_def.scene &&
                              (self->arrived || run->rooms_made < run->results.rooms);
    self->streaming = false;
    self->unseen_count = 0;
    if (event->kind == ORR_CLIENT_EVENT_DROPPED)
        return;
    run->results.seats_lost +=
        event->kind == ORR_CLIENT_EVENT_ROOM_CLOSED && self - run->bots < run->results.players;
    self->roomless = room_to_come || event->status == ORR_CLIENT_UNAVAILABLE ||
                     event->status == ORR_CLIENT_RATE_LIMITED ||
                     event->status == ORR_CLIENT_SHUTTING_DOWN ||
                     event->status == ORR_CLIENT_SEAT_LOST;
    if (!self->roomless || event->kind == ORR_CLIENT_EVENT_DISCONNECTED)
        load_abort(run, fail_for_event(run->call, event, NULL));
    else if (!uv_is_active((uv_handle_t *)&run->rejoin_timer))
        uv_timer_start(&run->rejoin_timer, on_rejoin_due, REJOIN_MS, 0);
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    (void)client;
    bot *self = user;
    load_run *run = self->run;
    if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT)
        on_snapshot(run, self, event);
    else if (event->kind == ORR_CLIENT_EVENT_CONNECTED)
        join(run, self);
    else if (event->kind == ORR_CLIENT_EVENT_MOVED)
        run->results.moves++;
    else if (event->request_kind == ORR_CLIENT_REQUEST_PING ||
             event->request_kind == ORR_CLIENT_REQUEST_COMMAND)
        on_reply(run, self, event);
    else if (event->status != ORR_CLIENT_OK)
        on_setback(run, self, event);
}

void bots_connect(load_run *run)
{
    while (run->bots_opened < run->results.clients &&
           run->bots_opened - run->bots_arrived < JOIN_BATCH) {
        bot *self = &run->bots[run->bots_opened++];
        self->run = run;
        self->client = link_open(run->call, run->pace_timer.loop, LINK_FOR_EVER, on_event, self);
        if (!self->client) {
            load_abort(run, fail("out of memory"));
            return;
        }
    }
    if (run->bots_arrived == run->results.clients)
        load_enter(run, LOAD_STARTING);
}

static void ping(load_run *run, orr_client *client)
{
    run->results.pings += orr_client_ping(client) != 0;
}

// Strikes a random dynamic body, if there is one, in a random direction: level, or in a planar
// room's plane.
static void strike(load_run *run, orr_client *client)
{
    const orr_client_body *body = random_dynamic_body(run, client);
    if (!body)
        return;
    double size = flag_number(run->call, FLAG_IMPULSE_SIZE);
    double angle = 2 * M_PI * random_fraction(run);
    double linear[3] = {size * cos(angle), 0, 0};
    bool is_planar = orr_client_joined_room(client)->system == ORR_CLIENT_SYSTEM_PLANAR;
    linear[is_planar ? 1 : 2] = size * sin(angle);
    const bool made = orr_client_impulse(client, orr_client_by_id(body->id), linear, NULL, NULL);
    run->results.commands += made;
    run->commands_out += made;
}

// Each request has its own slot of time and falls anywhere in it, so that requests do not lock
// onto one phase of the tick. A slow server does not slow the schedule, which would hide delays.
static void schedule(load_run *run, pacer *pace)
{
    pace->due_us = UINT64_MAX;
    if (pace->per_second == 0)
        return;
    double after_s = ((double)pace->sent + random_fraction(run)) / pace->per_second;
    if (after_s < flag_number(run->call, FLAG_SECONDS))
        pace->due_us = run->started_us + (uint64_t)(after_s * 1e6);
}

static void send_due(load_run *run, pacer *pace, void (*send)(load_run *, orr_client *))
{
    for (uint64_t now = now_us(); pace->due_us <= now; schedule(run, pace)) {
        bot *player = &run->bots[pace->sent++ % run->results.players];
        if (player->streaming)
            send(run, player->client);
    }
}

static void on_pace(uv_timer_t *timer)
{
    load_run *run = timer->data;
    send_due(run, &run->pings, ping);
    send_due(run, &run->impulses, strike);
    uint64_t due_us =
        run->pings.due_us < run->impulses.due_us ? run->pings.due_us : run->impulses.due_us;
    uint64_t now = now_us();
    // Never 0 ms, which would starve the sockets.
    if (due_us != UINT64_MAX)
        uv_timer_start(timer, on_pace, (due_us > now ? (due_us - now) / 1000 : 0) + 1, 0);
}

void bots_start_playing(load_run *run)
{
    run->pings.per_second = flag_number(run->call, FLAG_PING_RATE) * run->results.players;
    run->impulses.per_second = flag_number(run->call, FLAG_IMPULSE_RATE) * run->results.players;
    schedule(run, &run->pings);
    schedule(run, &run->impulses);
    on_pace(&run->pace_timer);
}

void bots_stop_playing(load_run *run)
{
    on_pace(&run->pace_timer);
    uv_timer_stop(&run->pace_timer);
    // A client that never came back would otherwise show no gap at all.
    for (uint32_t i = 0; i < run->bots_opened; i++)
        if (!run->bots[i].streaming)
            histogram_add(&run->results.snapshot_gap, now_us() - run->bots[i].snapshot_us);
}

void bots_close(load_run *run)
{
    uv_timer_stop(&run->pace_timer);
    uv_timer_stop(&run->rejoin_timer);
    run->results.unanswered += run->commands_out;
    run->commands_out = 0;
    for (; run->bots_opened > 0; run->bots_opened--) {
        bot *self = &run->bots[run->bots_opened - 1];
        link_close(self->client);
        free(self->unseen);
    }
}
