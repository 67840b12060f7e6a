// A program that uses the library with a socket of its own, and writes down what it is told.
#include "guest.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "cli_process.h"
#include "cutting_proxy.h"

#define PATIENCE_US 30000000
#define WAIT_MS 5

static uint64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void hang_up(guest *self)
{
    if (self->socket >= 0)
        close(self->socket);
    self->socket = -1;
}

static void dial(guest *self)
{
    hang_up(self);
    self->socket = self->offline ? -1 : connect_to_port(server.port);
    if (self->socket < 0)
        orr_client_connection_lost(self->client, "offline");
}

void guest_connect(guest *self, const char *user, const char *token)
{
    orr_client_def def = orr_default_client();
    def.user = user;
    def.token = token;
    *self = (guest){orr_client_create(&def), .socket = -1};
    dial(self);
}

static void exchange_bytes(guest *self)
{
    size_t size;
    const void *output = orr_client_output(self->client, &size);
    const ssize_t written = size > 0 ? send(self->socket, output, size, MSG_NOSIGNAL) : 0;
    orr_client_sent(self->client, written > 0 ? (size_t)written : 0, now_us());
    if (poll(&(struct pollfd){self->socket, POLLIN, 0}, 1, WAIT_MS) <= 0)
        return;
    char input[16384];
    const ssize_t got = read(self->socket, input, sizeof input);
    if (got > 0)
        orr_client_receive(self->client, input, (size_t)got, now_us());
    else
        orr_client_connection_lost(self->client, NULL);
}

static void write_down(guest *self, const orr_client_event *event)
{
    static const char *const words[ORR_CLIENT_EVENT_MOVED + 1] = {
        [ORR_CLIENT_EVENT_ROOM_CLOSED] = "out",         [ORR_CLIENT_EVENT_DROPPED] = "dropped",
        [ORR_CLIENT_EVENT_RECONNECTED] = "reconnected", [ORR_CLIENT_EVENT_PLAYER_JOINED] = "joined",
        [ORR_CLIENT_EVENT_PLAYER_LEFT] = "left",        [ORR_CLIENT_EVENT_PLAYER_AWAY] = "away",
        [ORR_CLIENT_EVENT_PLAYER_BACK] = "back",        [ORR_CLIENT_EVENT_GAME_MESSAGE] = "message",
        [ORR_CLIENT_EVENT_GAME_STATE_CHANGED] = "state"};
    self->contacts += (event->kind == ORR_CLIENT_EVENT_CONTACT_BEGAN) -
                      (event->kind == ORR_CLIENT_EVENT_CONTACT_ENDED);
    const char *parts[] = {words[event->kind], event->user, event->key, event->type, event->json};
    for (size_t i = 0; parts[0] && i < sizeof parts / sizeof *parts; i++) {
        const size_t used = strlen(self->diary);
        if (parts[i])
            snprintf(self->diary + used, sizeof self->diary - used, "%s%s",
                     i > 0      ? " "
                     : used > 0 ? "; "
                                : "",
                     parts[i]);
    }
}

const orr_client_event *guest_await(guest *self, orr_client_event_kind kind)
{
    for (const uint64_t started_us = now_us(); now_us() - started_us < PATIENCE_US;) {
        const orr_client_event *event = orr_client_poll(self->client, now_us());
        if (!event) {
            exchange_bytes(self);
            continue;
        }
        write_down(self, event);
        if (event->kind == ORR_CLIENT_EVENT_DROPPED)
            hang_up(self);
        if (event->kind == ORR_CLIENT_EVENT_DIAL)
            dial(self);
        if (event->kind == kind)
            return event;
        if (event->kind == ORR_CLIENT_EVENT_DISCONNECTED)
            fail_msg("disconnected: %s", event->message);
    }
    fail_msg("no event %d came, after: %s", kind, self->diary);
    return NULL;
}

const orr_client_event *guest_reply(guest *self, uint64_t request, orr_client_status status)
{
    assert_int_not_equal(request, 0);
    const orr_client_event *reply;
    do
        reply = guest_await(self, ORR_CLIENT_EVENT_REPLY);
    while (reply->request != request);
    if (reply->status != status)
        fail_msg("expected status %d, got %d %s", status, reply->status, reply->message);
    return reply;
}

void guest_enter(guest *self, const char *user, const char *room, orr_client_role role)
{
    guest_connect(self, user, NULL);
    orr_client_join_def join = orr_default_client_join(room, role);
    join.events = true;
    guest_reply(self, orr_client_join(self->client, &join), ORR_CLIENT_OK);
    guest_await(self, ORR_CLIENT_EVENT_SNAPSHOT);
}

void guest_catch_up(guest *self)
{
    const uint64_t request = orr_client_get_game_state(self->client, false);
    const uint64_t tick = guest_reply(self, request, ORR_CLIENT_OK)->tick;
    while (guest_await(self, ORR_CLIENT_EVENT_SNAPSHOT)->tick <= tick)
        continue;
}

void guest_cut(guest *self)
{
    hang_up(self);
    self->offline = true;
    orr_client_connection_lost(self->client, NULL);
    guest_await(self, ORR_CLIENT_EVENT_DROPPED);
}

void guest_close(guest *self)
{
    hang_up(self);
    orr_client_destroy(self->client);
}
