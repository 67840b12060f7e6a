// A client's life: its making, the order of its events, its timers and its end.
#include "connection.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "reports.h"

// Often enough for the server to tell how far behind we are, at a fraction of the snapshots' cost.
#define ACKNOWLEDGE_INTERVAL_US 200000

const char *orr_client_version(void)
{
    return ORRERY_VERSION;
}

static bool queue_hello(orr_client *client, const char *token)
{
    Orrery__V1__Hello hello = ORRERY__V1__HELLO__INIT;
    hello.has_version = true;
    hello.version = PROTOCOL_VERSION;
    hello.token = (char *)token;
    Orrery__V1__ClientMessage message = ORRERY__V1__CLIENT_MESSAGE__INIT;
    message.request_case = ORRERY__V1__CLIENT_MESSAGE__REQUEST_HELLO;
    message.hello = &hello;
    client->hello_bytes = wire_framed_size(&message.base);
    return client_send(client, &message);
}

orr_client *orr_client_create(const orr_client_def *def)
{
    orr_client_def whole = orr_default_client();
    if (def) {
        if (def->size < SIZE_THROUGH(orr_client_def, memory_limit_bytes) ||
            def->size > sizeof whole)
            return NULL;
        memcpy(&whole, def, def->size);
    }
    orr_client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->def = whole;
    client->def.token = NULL;
    client->reader.limit_bytes = client->arena.limit_bytes = whole.memory_limit_bytes;
    if (!queue_hello(client, whole.token)) {
        client_free(client);
        return NULL;
    }
    return client;
}

void client_free(orr_client *client)
{
    mirror_clear(&client->mirror);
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
    if (!client->input_closed)
        wire_fail(&client->end_reason, WIRE_CODE(UNSPECIFIED), "%s",
                  reason ? reason : "the connection was lost");
    client->input_closed = true;
}

void orr_client_receive(orr_client *client, const void *bytes, size_t size, uint64_t now_us)
{
    if (size == 0 || client->input_closed)
        return;
    void *space = queue_push(&client->input, size);
    if (!space) {
        client_end(client, ORR_CLIENT_LIMIT, "out of memory for the server's messages");
        return;
    }
    memcpy(space, bytes, size);
    client->received_us = now_us;
    if (client->phase == PHASE_OPEN)
        client->awaiting = false;
}

uint64_t orr_client_round_trip_us(const orr_client *client)
{
    return client->round_trip_us;
}

static void acknowledge(orr_client *client)
{
    Orrery__V1__Acknowledge applied = ORRERY__V1__ACKNOWLEDGE__INIT;
    applied.has_tick = true;
    applied.tick = client->mirror.tick;
    Orrery__V1__ClientMessage message = ORRERY__V1__CLIENT_MESSAGE__INIT;
    message.request_case = ORRERY__V1__CLIENT_MESSAGE__REQUEST_ACKNOWLEDGE;
    message.acknowledge = &applied;
    client->acknowledge_owed = !client_send(client, &message);
}

// The wait starts when we ask, not when we last heard, so that a caller who has not polled for a
// while, as in a debugger, does not blame the server.
static void run_timers(orr_client *client, uint64_t now_us)
{
    if (client->phase == PHASE_OPEN && now_us >= client->keep_alive_due_us) {
        client->keep_alive_due_us = now_us + KEEP_ALIVE_INTERVAL_US;
        client_keep_alive(client);
    }
    if (client->acknowledge_owed && client->mirror.name && now_us >= client->acknowledge_due_us) {
        client->acknowledge_due_us = now_us + ACKNOWLEDGE_INTERVAL_US;
        acknowledge(client);
    }
    if (!client->awaiting) {
        client->awaiting = client->phase == PHASE_GREETING || client->keep_alive_pending;
        client->awaiting_since_us = now_us;
    } else if (client->def.timeout_us > 0 && now_us > client->awaiting_since_us &&
               now_us - client->awaiting_since_us >= client->def.timeout_us) {
        client_end(client, ORR_CLIENT_TIMED_OUT, "the server has not answered for %g s",
                   (double)client->def.timeout_us / 1e6);
    }
}

// A newer server's kinds are skipped.
static bool next_incident(orr_client *client)
{
    static const orr_client_event_kind kinds[] = {
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_CONTACT_BEGAN] = ORR_CLIENT_EVENT_CONTACT_BEGAN,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_CONTACT_ENDED] = ORR_CLIENT_EVENT_CONTACT_ENDED,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_SENSOR_ENTERED] = ORR_CLIENT_EVENT_SENSOR_ENTERED,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_SENSOR_LEFT] = ORR_CLIENT_EVENT_SENSOR_LEFT,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_JOINT_BROKE] = ORR_CLIENT_EVENT_JOINT_BROKE,
    };
    while (client->incident_count > 0) {
        const Orrery__V1__Event *next = *client->incidents++;
        client->incident_count--;
        const size_t kind = (size_t)next->kind;
        if (kind >= sizeof kinds / sizeof *kinds || !kinds[kind])
            continue;
        client->incident = incident_from_message(next);
        client->event.kind = kinds[kind];
        client->event.tick = next->has_tick ? next->tick : client->mirror.tick;
        client->event.incident = &client->incident;
        return true;
    }
    return false;
}

static void next_snapshot_event(orr_client *client)
{
    body_change change;
    if (mirror_next_change(&client->mirror, &change)) {
        client->event.kind = change.kind;
        client->event.shape = change.shape;
        client->event.tick = client->mirror.tick;
        client->event.body = &change.record->body;
        client->event.left_bounds = change.left_bounds;
    } else if (client->held_event.kind && !next_incident(client)) {
        client->event = client->held_event;
        client->held_event = (orr_client_event){0};
    }
}

static void next_ending_event(orr_client *client)
{
    orr_client_event *event = &client->event;
    event->message = client->end_reason.message;
    while (client->pending.size > 0) {
        pending_request request = *(pending_request *)queue_front(&client->pending);
        queue_pop(&client->pending, sizeof request);
        if (!request.internal) {
            event->kind = ORR_CLIENT_EVENT_REPLY;
            event->status = ORR_CLIENT_CONNECTION_LOST;
            event->request = request.sequence;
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
    client->event = (orr_client_event){.message = ""};
    next_snapshot_event(client);
    while (!client->event.kind && client->phase < PHASE_ENDING && client_read_message(client))
        next_snapshot_event(client);
    if (client->event.kind)
        return &client->event;

    if (client->input_closed)
        client_end(client, ORR_CLIENT_CONNECTION_LOST, "%s", client->end_reason.message);
    else
        run_timers(client, now_us);
    if (client->phase != PHASE_ENDING)
        return NULL;
    next_ending_event(client);
    return &client->event;
}
