// Brings a link up: looks Redis's name up, connects to each of its addresses in turn, and logs in.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/link_state.h"

static void connect_to_next(redis_link *self);

// Logging in. Each step waits for the last, so that nothing is done as the wrong user.

static void greet(redis_link *self, redis_command command, link_done *done)
{
    if (!link_write_command(self, &command, done, self))
        link_break_off(self, "cannot be written to", NULL);
}

static void finish_greeting(void *user, const redisReply *reply, const wire_error *failure)
{
    redis_link *self = user;
    if (failure) {
        link_fail(self, failure);
        return;
    }
    if (reply_text(reply))
        snprintf(self->script_digest, sizeof self->script_digest, "%s", reply_text(reply));
    self->state = LINK_UP;
    // Next time the name may stand for others.
    self->next_address = NULL;
    self->settings.up(self->settings.user);
}

static redis_command load_script(const char *const *pieces)
{
    size_t size = 1;
    for (size_t i = 0; pieces[i]; i++)
        size += strlen(pieces[i]);
    char *text = malloc(size), *end_of_text = text;
    if (!text)
        return (redis_command){.is_incomplete = true};
    *text = '\0';
    for (size_t i = 0; pieces[i]; i++)
        end_of_text = stpcpy(end_of_text, pieces[i]);
    const redis_command command = COMMAND_OF("SCRIPT", "LOAD", text);
    free(text);
    return command;
}

static void after_select(void *user, const redisReply *reply, const wire_error *failure)
{
    (void)reply;
    redis_link *self = user;
    if (failure)
        link_fail(self, failure);
    else if (self->settings.channel)
        greet(self, COMMAND_OF("SUBSCRIBE", self->settings.channel), finish_greeting);
    else
        greet(self, load_script(self->settings.script), finish_greeting);
}

static void after_auth(void *user, const redisReply *reply, const wire_error *failure)
{
    redis_link *self = user;
    if (failure) {
        // Redis's own words might repeat the arguments.
        const wire_error cause = link_describe(self, "refuses the user or the password", NULL);
        link_fail(self, &cause);
    } else if (self->settings.url->database == 0) {
        after_select(self, reply, NULL);
    } else {
        redis_command command = COMMAND_OF("SELECT");
        command_add_number(&command, self->settings.url->database);
        greet(self, command, after_select);
    }
}

// Connecting

static void after_connect(uv_connect_t *request, int status)
{
    link_socket *socket = request->handle->data;
    redis_link *self = socket->link;
    if (self->socket != socket)
        return;
    if (status == 0)
        status = link_start_reading(socket);
    const redis_url *url = self->settings.url;
    if (status != 0 && self->next_address)
        connect_to_next(self);
    else if (status != 0)
        link_break_off(self, "cannot be reached", uv_strerror(status));
    else if (url->user[0])
        greet(self, COMMAND_OF("AUTH", url->user, url->password), after_auth);
    else if (url->password[0])
        greet(self, COMMAND_OF("AUTH", url->password), after_auth);
    else
        after_auth(self, NULL, NULL);
}

static int open_socket(redis_link *self, const struct sockaddr *address)
{
    link_socket *socket = calloc(1, sizeof *socket);
    redisReader *reader = socket ? redisReaderCreate() : NULL;
    if (!reader) {
        free(socket);
        return UV_ENOMEM;
    }
    uv_tcp_init(self->timer.loop, &socket->tcp);
    uv_tcp_nodelay(&socket->tcp, true);
    socket->tcp.data = socket;
    socket->link = self;
    socket->reader = reader;
    self->socket = socket;
    self->references++;
    return uv_tcp_connect(&socket->connecting, &socket->tcp, address, after_connect);
}

static void connect_to_next(redis_link *self)
{
    self->state = LINK_GREETING;
    int status = UV_EAI_NODATA;
    while (status != 0 && self->next_address) {
        const struct sockaddr *address = self->next_address->ai_addr;
        self->next_address = self->next_address->ai_next;
        link_close_socket(self);
        status = open_socket(self, address);
    }
    if (status != 0)
        link_break_off(self, "cannot be reached", uv_strerror(status));
}

/// A lookup that comes too late for its own attempt serves the next.
static void after_resolve(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses)
{
    redis_link *self = request->data;
    self->is_resolving = false;
    uv_freeaddrinfo(self->addresses);
    self->addresses = self->next_address = addresses;
    if (self->state == LINK_RESOLVING && status != 0)
        link_break_off(self, "cannot be looked up", uv_strerror(status));
    else if (self->state == LINK_RESOLVING)
        connect_to_next(self);
    link_unreference(self);
}

void link_dial(uv_timer_t *timer)
{
    redis_link *self = timer->data;
    const uint64_t tick_ms = self->settings.timeout_ms / TICKS_PER_TIMEOUT;
    uv_timer_start(&self->timer, link_watch, tick_ms, tick_ms);
    self->quiet_ticks = 0;
    self->state = LINK_RESOLVING;
    if (self->is_resolving)
        return;
    const redis_url *url = self->settings.url;
    char port[8];
    snprintf(port, sizeof port, "%u", url->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    // An address needs no lookup, and so need not wait for a thread of libuv's pool.
    if (!self->next_address) {
        uv_freeaddrinfo(self->addresses);
        if (getaddrinfo(url->host, port, &hints, &self->addresses) != 0)
            self->addresses = NULL;
        self->next_address = self->addresses;
    }
    if (self->next_address) {
        connect_to_next(self);
        return;
    }
    hints.ai_flags = 0;
    const int status =
        uv_getaddrinfo(timer->loop, &self->resolving, after_resolve, url->host, port, &hints);
    self->is_resolving = status == 0;
    self->references += status == 0;
    if (status != 0)
        link_break_off(self, "cannot be looked up", uv_strerror(status));
}
