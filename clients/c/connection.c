// A client's life: its making, the order of its events, its timers and its end.
#include "connection.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "reconnect.h"

// Each acknowledgement costs the server a read. One of a snapshot that comes within the first time
// of the last is left for the next to cover, though no longer than the second.
#define ACKNOWLEDGE_GAP_US 50000
#define ACKNOWLEDGE_DEADLINE_US 80000

const char *orr_client_version(void)
{
    return ORRERY_VERSION;
}

orr_client *orr_client_create(const orr_client_def *def)
{
    orr_client_def whole = orr_default_client();
    if (def) {
        if (def->size < SIZE_THROUGH(orr_client_def, reconnect_for_us) || def->size > sizeof whole)
            return NULL;
        memcpy(&whole, def, def->size);
    }
    orr_client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->def = whole;
    client->def.token = client->def.user = NULL;
    client->reader.limit_bytes = client->arena.limit_bytes = whole.memory_limit_bytes;
    if (!replace_text(&client->token, whole.token) || !replace_text(&client->user, whole.user) ||
        !client_greet(client)) {
        client_free(client);
        return NULL;
    }
    return client;
}

void client_free(orr_client *client)
{
    stay_end(client);
    timing_release(&client->timing);
    while (client->pending.size > 0)
        free(client_take_pending(client, queue_front(&client->pending)).packed.bytes);
    free(client->token);
    free(client->user);
    queue_release(&client->queued_events);
    queue_release(&client->input);
    queue_release(&client->output);
    queue_release(&client->pending);
    wire_reader_release(&client->reader);
    wire_arena_release(&client->arena);
    free(client);
}

void orr_client_destroy(orr_client *client)
{
    if (client && client->transport)
        client->transport->close(client->transport);
    else if (client)
        client_free(client);
}

void client_end(orr_client *client, orr_client_status status, const char *format, ...)
{
    if (client->phase >= PHASE_ENDING)
        return;
    va_list arguments;
    va_start(arguments, format);
    wire_vfail(&client->end_reason, WIRE_CODE(UNSPECIFIED), format, arguments);
    va_end(arguments);
    client->end_status = status;
    client->phase = PHASE_ENDING;
    client->input_closed = true;
}

void orr_client_connection_lost(orr_client *client, const char *reason)
{
    if (client->phase == PHASE_WAITING)
        return;
    if (!client->input_closed)
        wire_fail(&client->end_reason, WIRE_CODE(UNSPECIFIED), "%s",
                  reason ? reason : "the connection was lost");
    client->input_closed = true;
}

void orr_client_receive(orr_client *client, const void *bytes, size_t size, uint64_t now_us)
{
    if (size == 0 || client->input_closed || client->phase == PHASE_WAITING)
        return;
    void *space = queue_push(&client->input, size);
    if (!space) {
        client_end(client, ORR_CLIENT_LIMIT, "out of memory for the server's messages");
        return;
    }
    memcpy(space, bytes, size);
    client->received_us = now_us;
    if (client->phase != PHASE_GREETING)
        client_note_life(client);
}

uint64_t orr_client_round_trip_us(const orr_client *client)
{
    return client->round_trip_us;
}

const char *orr_client_user(const orr_client *client)
{
    return client->ever_connected ? client->user : NULL;
}

orr_client_role orr_client_highest_role(const orr_client *client)
{
    return client->highest_role;
}

// The caller is done with a snapshot only at the poll after its event. Only a transport is sure to
// poll again in time for an acknowledgement that is put off.
static void acknowledge_taken(orr_client *client)
{
    const bool took_one = client->event.kind == ORR_CLIENT_EVENT_SNAPSHOT;
    if (!client->stay.streaming || client->phase != PHASE_OPEN) {
        client->acknowledge_due_us = UINT64_MAX;
        return;
    }
    if (took_one)
        client->taken_tick = client->event.tick;
    if (took_one && client->transport && client->acknowledge_due_us == UINT64_MAX &&
        client->now_us - client->acknowledged_us < ACKNOWLEDGE_GAP_US) {
        client->acknowledge_due_us = client->acknowledged_us + ACKNOWLEDGE_DEADLINE_US;
    } else if (took_one || client->now_us >= client->acknowledge_due_us) {
        client->acknowledge_due_us = UINT64_MAX;
        client->acknowledged_us = client->now_us;
        client_acknowledge(client, client->taken_tick);
    }
}

// The wait starts when we ask, not when we last heard, so that a caller who has not polled for a
// while, as in a debugger, does not blame the server. A drain takes as long as it takes.
static void keep_alive(orr_client *client)
{
    const uint64_t now_us = client->now_us;
    if (client->phase == PHASE_OPEN && now_us >= client->keep_alive_due_us) {
        client->keep_alive_due_us = now_us + KEEP_ALIVE_INTERVAL_US;
        client_keep_alive(client);
    }
    if (!client->awaiting) {
        client->awaiting = client->phase != PHASE_OPEN || client->keep_alive_pending;
        client->awaiting_since_us = now_us;
    } else if (client->def.timeout_us > 0 && now_us > client->awaiting_since_us &&
               now_us - client->awaiting_since_us >= client->def.timeout_us &&
               !(client->phase == PHASE_OPEN &&
                 client_has_pending(client, ORR_CLIENT_REQUEST_DRAIN))) {
        client_time_out(client, client->def.timeout_us);
    }
}

static void run_timers(orr_client *client)
{
    if (client->input_closed)
        client_drop(client, ORR_CLIENT_CONNECTION_LOST, client->end_reason.message);
    else if (client->phase < PHASE_WAITING)
        keep_alive(client);
    reconnect_run_timers(client);
}

uint64_t client_wait_us(const orr_client *client)
{
    const uint64_t try_us = reconnect_due_us(client);
    const uint64_t due_us =
        try_us < client->acknowledge_due_us ? try_us : client->acknowledge_due_us;
    return due_us > client->now_us ? due_us - client->now_us : 0;
}

bool client_queue_event(orr_client *client, orr_client_event event)
{
    orr_client_event *slot = queue_push(&client->queued_events, sizeof event);
    if (!slot) {
        client_end(client, ORR_CLIENT_LIMIT, "out of memory for events");
        return false;
    }
    event.message = event.message ? event.message : "";
    *slot = event;
    return true;
}

// What the last message has left to tell, in the order that event.h promises.
static void next_waiting_event(orr_client *client)
{
    body_change change;
    if (mirror_next_change(&client->mirror, &change)) {
        client->event.kind = change.kind;
        client->event.shape = change.shape;
        client->event.tick = client->mirror.tick;
        client->event.body = &change.record->body;
        client->event.left_bounds = change.left_bounds;
        client->event.left_view = change.left_view;
    } else if (client->queued_events.size > 0) {
        client->event = *(orr_client_event *)queue_front(&client->queued_events);
        queue_pop(&client->queued_events, sizeof client->event);
    } else if (client->stay.next_room) {
        reconnect_finish(client);
        next_waiting_event(client);
    } else if (client->held_event.kind && !incidents_next(client)) {
        client->event = client->held_event;
        client->held_event = (orr_client_event){0};
    }
}

static void next_ending_event(orr_client *client)
{
    orr_client_event *event = &client->event;
    event->message = client->end_reason.message;
    while (client->pending.size > 0) {
        pending_request request = client_take_pending(client, queue_front(&client->pending));
        free(request.packed.bytes);
        if (!request.internal) {
            event->kind = ORR_CLIENT_EVENT_REPLY;
            event->status = ORR_CLIENT_CONNECTION_LOST;
            event->request = request.number;
            event->request_kind = request.kind;
            return;
        }
    }
    event->kind = ORR_CLIENT_EVENT_DISCONNECTED;
    event->status = client->end_status;
    client->phase = PHASE_ENDED;
}

const orr_client_event *orr_client_poll(orr_client *client, uint64_t now_us)
{
    client->now_us = now_us;
    acknowledge_taken(client);
    client->event = (orr_client_event){.message = ""};
    next_waiting_event(client);
    while (!client->event.kind && client->phase < PHASE_WAITING && client_read_message(client))
        if (!client->event.kind)
            next_waiting_event(client);
    if (!client->event.kind) {
        run_timers(client);
        next_waiting_event(client);
    }
    if (!client->event.kind && client->phase == PHASE_ENDING)
        next_ending_event(client);
    return client->event.kind ? &client->event : NULL;
}
