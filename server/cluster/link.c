// Matches Redis's replies to commands, and gives up on a connection that fails or falls silent.
//
// hiredis reads the protocol, and libuv has the socket. hiredis's own adapter for libuv drops a
// socket's errors, and its connecting looks names up on the calling thread.
#include <stdlib.h>
#include <string.h>

#include "cluster/link_state.h"

#define MIN_BACKOFF_MS 10
#define MAX_WAITING_COMMANDS 65536
/// A few errands that hold scenes of the largest default size.
#define MAX_WAITING_BYTES ((size_t)256 << 20)

void link_unreference(redis_link *self)
{
    if (--self->references > 0)
        return;
    const link_settings settings = self->settings;
    uv_freeaddrinfo(self->addresses);
    free(self);
    settings.closed(settings.user);
}

wire_error link_describe(const redis_link *self, const char *what, const char *detail)
{
    wire_error error;
    wire_fail(&error, WIRE_CODE(UNAVAILABLE), "Redis at %s %s%s%s", self->settings.url->shown, what,
              detail ? ": " : "", detail ? detail : "");
    return error;
}

// Ending

static void free_socket(uv_handle_t *handle)
{
    link_socket *socket = handle->data;
    redis_link *self = socket->link;
    redisReaderFree(socket->reader);
    free(socket);
    link_unreference(self);
}

void link_close_socket(redis_link *self)
{
    if (self->socket)
        uv_close((uv_handle_t *)&self->socket->tcp, free_socket);
    self->socket = NULL;
}

static void free_timer(uv_handle_t *handle)
{
    link_unreference(handle->data);
}

static void end(redis_link *self)
{
    self->state = LINK_ENDED;
    link_close_socket(self);
    if (self->is_resolving)
        uv_cancel((uv_req_t *)&self->resolving);
    uv_close((uv_handle_t *)&self->timer, free_timer);
}

/// From half of the limit to all of it, so that nodes that failed together do not return together.
static uint64_t backoff_ms(const redis_link *self)
{
    uint64_t limit_ms = MIN_BACKOFF_MS;
    for (unsigned i = 1; i < self->failures && limit_ms < self->settings.max_backoff_ms; i++)
        limit_ms *= 2;
    if (limit_ms > self->settings.max_backoff_ms)
        limit_ms = self->settings.max_backoff_ms;
    return limit_ms - uv_hrtime() / 1000 % (limit_ms / 2 + 1);
}

static void go_down(redis_link *self, bool may_be_passing, const wire_error *cause)
{
    if (self->state == LINK_RESTING || self->state == LINK_ENDED)
        return;
    const bool is_away = !may_be_passing || self->state != LINK_UP || self->failures > 0;
    self->failures++;
    self->state = LINK_RESTING;
    link_close_socket(self);
    if (self->is_closing) {
        end(self);
    } else {
        uv_timer_start(&self->timer, link_dial, is_away ? backoff_ms(self) : 0, 0);
        if (self->settings.down)
            self->settings.down(self->settings.user, is_away, cause);
    }
    self->awaited_count = 0;
    for (awaited *each; (each = STAILQ_FIRST(&self->awaited)); free(each)) {
        STAILQ_REMOVE_HEAD(&self->awaited, next);
        if (each->done)
            each->done(each->user, NULL, cause);
    }
}

void link_break_off(redis_link *self, const char *what, const char *detail)
{
    const wire_error cause = link_describe(self, what, detail);
    go_down(self, true, &cause);
}

void link_fail(redis_link *self, const wire_error *cause)
{
    go_down(self, false, cause);
}

void link_close(redis_link *self)
{
    self->is_closing = true;
    if (self->state == LINK_RESTING)
        end(self);
    else if (self->state != LINK_UP || self->awaited_count == 0)
        link_break_off(self, "is no longer used", NULL);
}

void link_watch(uv_timer_t *timer)
{
    redis_link *self = timer->data;
    const size_t unsent = self->socket ? self->socket->tcp.write_queue_size : 0;
    const bool is_idle = self->state == LINK_UP && self->awaited_count == 0;
    self->quiet_ticks = is_idle || unsent < self->unsent_bytes ? 0 : self->quiet_ticks + 1;
    self->unsent_bytes = unsent;
    if (self->quiet_ticks <= TICKS_PER_TIMEOUT)
        return;
    const wire_error cause = link_describe(
        self, self->state == LINK_RESOLVING ? "cannot be looked up in time" : "does not answer",
        NULL);
    link_fail(self, &cause);
}

// Sending

typedef struct link_write {
    uv_write_t request;
    char *bytes;
} link_write;

/// A write that fails is noticed by the reading side, or else by the timeout.
static void free_write(uv_write_t *request, int status)
{
    (void)status;
    free(((link_write *)request)->bytes);
    free(request);
}

bool link_write_command(redis_link *self, redis_command *command, link_done *done, void *user)
{
    awaited *entry = malloc(sizeof *entry);
    link_write *writing = malloc(sizeof *writing);
    bool is_sent = self->socket && entry && writing && !command->is_incomplete;
    if (is_sent) {
        const size_t start = command_finish(command);
        const uv_buf_t buffer = {.base = command->bytes + start, .len = command->size - start};
        writing->bytes = command->bytes;
        is_sent = uv_write(&writing->request, (uv_stream_t *)&self->socket->tcp, &buffer, 1,
                           free_write) == 0;
    }
    if (is_sent) {
        *entry = (awaited){.done = done, .user = user};
        STAILQ_INSERT_TAIL(&self->awaited, entry, next);
        self->awaited_count++;
    } else {
        free(entry);
        free(writing);
        free(command->bytes);
    }
    *command = (redis_command){0};
    return is_sent;
}

bool link_send(redis_link *self, redis_command *command, link_done *done, void *user,
               wire_error *error)
{
    const bool is_up = link_is_up(self);
    if (!is_up || self->awaited_count >= MAX_WAITING_COMMANDS ||
        self->socket->tcp.write_queue_size >= MAX_WAITING_BYTES)
        command->is_incomplete = true;
    if (link_write_command(self, command, done, user))
        return true;
    *error = link_describe(self, is_up ? "can be sent no more for now" : "is away", NULL);
    return false;
}

redis_command link_script_command(const redis_link *self)
{
    return COMMAND_OF("EVALSHA", self->script_digest, "0");
}

// Receiving

/// These pass, or mean that the name now stands for another server, or that the script is gone.
static bool means_away(const redisReply *reply)
{
    static const char *const codes[] = {"LOADING", "READONLY", "MASTERDOWN", "BUSY",
                                        "MISCONF", "NOSCRIPT", "NOAUTH"};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (reply_is_error(reply, codes[i]))
            return true;
    return false;
}

static wire_error describe_refusal(const redis_link *self, const redisReply *reply)
{
    if (reply_is_error(reply, "NOAUTH"))
        return link_describe(self, "needs a password", NULL);
    const char *words = redis_url_skip_user(self->settings.url, reply->str);
    return link_describe(self, words == reply->str ? "refuses" : "refuses, as the user", words);
}

static void take_reply(redis_link *self, const redisReply *reply)
{
    const char *kind = self->settings.channel ? reply_text(reply_at(reply, 0)) : NULL;
    if (kind && strcmp(kind, "message") == 0) {
        if (!self->is_closing && reply_text(reply_at(reply, 2)))
            self->settings.message(self->settings.user, reply_text(reply_at(reply, 2)));
        return;
    }
    awaited *first = STAILQ_FIRST(&self->awaited);
    const bool is_error = reply->type == REDIS_REPLY_ERROR;
    wire_error failure;
    if (is_error || !first)
        failure =
            is_error ? describe_refusal(self, reply) : link_describe(self, "speaks unasked", NULL);
    if (!first || means_away(reply)) {
        go_down(self, reply_is_error(reply, "NOSCRIPT"), &failure);
        return;
    }
    STAILQ_REMOVE_HEAD(&self->awaited, next);
    self->awaited_count--;
    if (first->done)
        first->done(first->user, reply, is_error ? &failure : NULL);
    free(first);
    if (self->is_closing && self->awaited_count == 0 && self->state == LINK_UP)
        end(self);
}

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)wanted;
    *buffer = uv_buf_init(((link_socket *)handle->data)->link->buffer, READ_BYTES);
}

static void receive(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    link_socket *socket = stream->data;
    redis_link *self = socket->link;
    if (size < 0) {
        link_break_off(self, "has cut the connection", uv_strerror((int)size));
        return;
    }
    self->quiet_ticks = 0;
    redisReaderFeed(socket->reader, buffer->base, (size_t)size);
    while (self->socket == socket) {
        void *reply = NULL;
        if (redisReaderGetReply(socket->reader, &reply) != REDIS_OK)
            link_break_off(self, "cannot be understood", socket->reader->errstr);
        if (!reply)
            return;
        take_reply(self, reply);
        freeReplyObject(reply);
    }
}

int link_start_reading(link_socket *socket)
{
    return uv_read_start((uv_stream_t *)&socket->tcp, lend_buffer, receive);
}

// The link as a whole

redis_link *link_create(uv_loop_t *loop, const link_settings *settings)
{
    redis_link *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->settings = *settings;
    self->references = 1;
    STAILQ_INIT(&self->awaited);
    uv_timer_init(loop, &self->timer);
    self->timer.data = self->resolving.data = self;
    return self;
}

void link_start(redis_link *self)
{
    uv_timer_start(&self->timer, link_dial, 0, 0);
}

bool link_is_up(const redis_link *self)
{
    return self->state == LINK_UP && !self->is_closing;
}

void link_mark_well(redis_link *self)
{
    self->failures = 0;
}
