// A load run's rooms: makes them, reads their ticks at the start and the end, and closes them.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "complain.h"
#include "run.h"

// The wait before asking again, when the server's rate limit is reached or its cluster is away.
#define RETRY_MS 100

static bool makes_rooms(const load_run *run)
{
    return run->room_def.scene != NULL;
}

const char *load_room_name(const load_run *run, uint32_t index, room_name *space)
{
    if (!makes_rooms(run))
        return run->call->operands[0];
    snprintf(space->text, sizeof space->text, "%s%" PRIu32, run->room_prefix, index);
    return space->text;
}

// Returns the number of rooms for a room that is not in this run.
static uint32_t room_index(const load_run *run, const char *name)
{
    if (!makes_rooms(run))
        return strcmp(name, run->call->operands[0]) != 0;
    size_t prefix_length = strlen(run->room_prefix);
    if (strncmp(name, run->room_prefix, prefix_length) != 0)
        return run->results.rooms;
    unsigned long index = strtoul(name + prefix_length, NULL, 10);
    return index < run->results.rooms ? (uint32_t)index : run->results.rooms;
}

// These two return how many of the run's rooms the list has.

static uint32_t note_starts(load_run *run, const orr_client_event *list)
{
    uint32_t found = 0;
    for (size_t i = 0; i < list->room_count; i++) {
        const orr_client_room *room = list->rooms[i];
        uint32_t index = room_index(run, room->name);
        if (index == run->results.rooms)
            continue;
        found++;
        run->room_starts[index] = (room_start){room->tick, room->overruns};
    }
    run->room_starts_us = run->server_time_us;
    return found;
}

static uint32_t note_ends(load_run *run, const orr_client_event *list)
{
    load_results *results = &run->results;
    double seconds = (double)(run->server_time_us - run->room_starts_us) / 1e6;
    uint32_t found = 0;
    results->worst_tick_rate = INFINITY;
    for (size_t i = 0; i < list->room_count; i++) {
        const orr_client_room *room = list->rooms[i];
        uint32_t index = room_index(run, room->name);
        if (index == results->rooms || room->tick < run->room_starts[index].tick)
            continue;
        found++;
        double tick_rate = (double)(room->tick - run->room_starts[index].tick) / seconds;
        results->target_tick_rate = room->tick_rate;
        results->mean_tick_rate += tick_rate / results->rooms;
        results->worst_tick_rate = fmin(results->worst_tick_rate, tick_rate);
        results->overruns += room->overruns - run->room_starts[index].overruns;
        results->bodies += room->bodies;
        results->awake_bodies += room->awake_bodies;
        results->mean_step_time_us += (double)room->step_time_us / results->rooms;
    }
    return found;
}

static void on_room_list(load_run *run, const orr_client_event *list)
{
    if (run->phase > LOAD_STOPPING)
        return;
    bool ending = run->phase == LOAD_STOPPING;
    uint32_t found = ending ? note_ends(run, list) : note_starts(run, list);
    if (found != run->results.rooms) {
        load_abort(run, fail("the server has only %" PRIu32 " of the run's %" PRIu32 " rooms",
                             found, run->results.rooms));
    } else if (ending) {
        run->measured = true;
        load_enter(run, run->commands_out > 0 ? LOAD_SETTLING : LOAD_CLOSING);
    } else if (run->phase == LOAD_STARTING) {
        load_enter(run, LOAD_MEASURING);
    }
}

static void await(load_run *run, uint64_t request)
{
    run->control_request = request;
    run->control_busy = request != 0;
    if (request != 0)
        return;
    run->exit_code = fail("%s", orr_client_error(run->control));
    load_enter(run, run->phase < LOAD_CLOSING ? LOAD_CLOSING : LOAD_DONE);
}

static void close_next_room(load_run *run)
{
    room_name name;
    if (run->rooms_owned > 0 && run->control_up) {
        await(run, orr_client_close_room(run->control,
                                         load_room_name(run, run->rooms_owned - 1, &name)));
        return;
    }
    if (run->rooms_owned > 0)
        run->exit_code = fail("could not close the rooms named %s*", run->room_prefix);
    load_enter(run, LOAD_DONE);
}

void rooms_advance(load_run *run)
{
    if (run->phase == LOAD_STOPPING && run->room_starts_us == 0) {
        load_abort(run, fail("the connection to the server was lost until the end of the run"));
        return;
    }
    if (run->control_busy || run->phase == LOAD_SETTLING || run->phase == LOAD_DONE)
        return;
    if (run->phase == LOAD_CLOSING) {
        close_next_room(run);
    } else if (!run->control_up) {
        return;
    } else if (makes_rooms(run) && run->rooms_made < run->results.rooms) {
        room_name name;
        orr_client_room_def def = run->room_def;
        def.name = load_room_name(run, run->rooms_made, &name);
        await(run, orr_client_create_room(run->control, &def));
    } else if (run->phase == LOAD_CREATING) {
        load_enter(run, LOAD_CONNECTING);
    } else if (run->phase == LOAD_STOPPING ||
               (run->phase >= LOAD_STARTING && run->room_starts_us == 0)) {
        // The pong dates the list by the server's clock, which our own backlog does not delay.
        orr_client_ping(run->control);
        await(run, orr_client_list_rooms(run->control));
    }
}

static void on_retry(uv_timer_t *timer)
{
    load_run *run = timer->data;
    run->control_busy = false;
    rooms_advance(run);
}

static void on_reply(load_run *run, const orr_client_event *reply)
{
    if (reply->status == ORR_CLIENT_RATE_LIMITED || reply->status == ORR_CLIENT_UNAVAILABLE) {
        run->may_have_made |= reply->status == ORR_CLIENT_UNAVAILABLE;
        uv_timer_start(&run->control_retry, on_retry, RETRY_MS, 0);
        return;
    }
    run->control_busy = false;
    load_note_progress(run);
    bool creating = reply->request_kind == ORR_CLIENT_REQUEST_CREATE_ROOM;
    bool made_before = reply->status == ORR_CLIENT_NAME_TAKEN && run->may_have_made;
    if (reply->request_kind == ORR_CLIENT_REQUEST_CLOSE_ROOM) {
        run->rooms_owned--;
        if (reply->status != ORR_CLIENT_OK && reply->status != ORR_CLIENT_NO_SUCH_ROOM)
            run->exit_code = fail_for_event(run->call, reply, NULL);
    } else if (reply->status != ORR_CLIENT_OK && !made_before) {
        load_abort(run, fail_for_event(run->call, reply, creating ? run->room_def.source : NULL));
    } else if (!creating) {
        on_room_list(run, reply);
    } else if (++run->rooms_made > run->rooms_owned) {
        run->rooms_owned = run->rooms_made;
    }
    rooms_advance(run);
}

// The server may come back without the rooms, or with their ticks at 0: make and read them again.
static void on_lost(load_run *run, const orr_client_event *event)
{
    if (event->kind == ORR_CLIENT_EVENT_DROPPED)
        fail("%s: %s", run->call->flags[FLAG_SERVER].text, event->message);
    run->control_up = run->control_busy = false;
    run->may_have_made = true;
    run->control_request = run->rooms_made = 0;
    run->room_starts_us = 0;
    uv_timer_stop(&run->control_retry);
    if (event->kind != ORR_CLIENT_EVENT_DROPPED)
        load_abort(run, fail_for_event(run->call, event, NULL));
    rooms_advance(run);
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    (void)client;
    load_run *run = user;
    if (event->kind == ORR_CLIENT_EVENT_CONNECTED || event->kind == ORR_CLIENT_EVENT_RECONNECTED) {
        run->control_up = true;
        run->control_connections++;
        rooms_advance(run);
    } else if (run->control_connections == 0) {
        load_abort(run, fail_to_connect(run->call, event));
    } else if (event->kind != ORR_CLIENT_EVENT_REPLY) {
        on_lost(run, event);
    } else if (event->request_kind == ORR_CLIENT_REQUEST_PING) {
        run->server_time_us = event->server_time_us;
    } else if (event->request == run->control_request) {
        on_reply(run, event);
    }
}

bool rooms_open_control(load_run *run, uv_loop_t *loop)
{
    run->control = link_open(run->call, loop, LINK_FOR_EVER, on_event, run);
    return run->control != NULL;
}
