// A load run's clients: they join, take in snapshots, strike and ping, and time what happens.
#include <math.h>
#include <stdlib.h>

#include "complain.h"
#include "flags.h"
#include "run.h"

// Joins under way at once: well within a listening socket's backlog.
#define JOIN_BATCH 64

// Knuth's MMIX generator; the high bits are plenty for picking bodies and moments.
static double random_fraction(load_run *run)
{
    run->random_state = run->random_state * 6364136223846793005U + 1442695040888963407U;
    return (double)(run->random_state >> 11) * 0x1p-53;
}

static void join(const load_run *run, bot *self)
{
    uint32_t index = (uint32_t)(self - run->bots);
    room_name name;
    orr_client_join_def def = orr_default_client_join(
        load_room_name(run, index % run->results.rooms, &name),
        index < run->results.players ? ORR_CLIENT_ROLE_PLAYER : ORR_CLIENT_ROLE_SPECTATOR);
    def.snapshot_rate = flag_whole(run->call, FLAG_RATE);
    def.velocities = run->call->flags[FLAG_VELOCITIES].given;
    // This fails only if the connection has ended, which is the next event.
    orr_client_join(self->link.client, &def);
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
    if (reply->status != ORR_CLIENT_OK) {
        if (run->results.refused++ == 0)
            fail("the first refused request: %s", reply->message);
    } else if (reply->request_kind == ORR_CLIENT_REQUEST_PING) {
        histogram_add(&run->results.ping, reply->round_trip_us);
    } else {
        histogram_add(&run->results.command_to_reply, reply->round_trip_us);
        await_snapshot(run, self, reply);
    }
}

static void on_setback(load_run *run, bot *self, const orr_client_event *event)
{
    // After a restart, the server lacks our rooms until the control connection has made them again.
    bool room_to_come = event->status == ORR_CLIENT_NO_SUCH_ROOM && run->room_def.scene &&
                        (self->link.connections > 1 || run->rooms_made < run->results.rooms);
    self->streaming = false;
    self->unseen_count = 0;
    if (worth_retrying(event) || room_to_come)
        link_retry(&self->link);
    else
        load_abort(run, fail_for_event(run->call, event, NULL));
}

static void on_event(server_link *link, const orr_client_event *event)
{
    load_run *run = link->owner;
    bot *self = (bot *)link;
    if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT)
        on_snapshot(run, self, event);
    else if (event->kind == ORR_CLIENT_EVENT_CONNECTED)
        join(run, self);
    else if (event->kind == ORR_CLIENT_EVENT_REPLY &&
             event->request_kind != ORR_CLIENT_REQUEST_JOIN)
        on_reply(run, self, event);
    else if (event->status != ORR_CLIENT_OK)
        on_setback(run, self, event);
}

void bots_connect(load_run *run)
{
    while (run->bots_opened < run->results.clients &&
           run->bots_opened - run->bots_arrived < JOIN_BATCH) {
        server_link *link = &run->bots[run->bots_opened++].link;
        *link = (server_link){run->call, on_event, .owner = run};
        link_open(link, run->pace_timer.loop);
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
    size_t count = orr_client_body_count(client);
    size_t first = (size_t)(random_fraction(run) * (double)count);
    for (size_t i = 0; i < count; i++) {
        const orr_client_body *body = orr_client_body_at(client, (first + i) % count);
        if (body->motion != ORR_CLIENT_MOTION_DYNAMIC)
            continue;
        double size = flag_number(run->call, FLAG_IMPULSE_SIZE);
        double angle = 2 * M_PI * random_fraction(run);
        double linear[3] = {size * cos(angle), 0, 0};
        bool is_planar = orr_client_joined_room(client)->system == ORR_CLIENT_SYSTEM_PLANAR;
        linear[is_planar ? 1 : 2] = size * sin(angle);
        run->results.commands +=
            orr_client_impulse(client, orr_client_by_id(body->id), linear, NULL, NULL) != 0;
        return;
    }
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
            send(run, player->link.client);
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
}

void bots_close(load_run *run)
{
    uv_timer_stop(&run->pace_timer);
    for (; run->bots_opened > 0; run->bots_opened--) {
        bot *self = &run->bots[run->bots_opened - 1];
        link_close(&self->link);
        free(self->unseen);
    }
}
