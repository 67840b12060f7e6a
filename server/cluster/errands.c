// Carries requests and answers between nodes. The bytes go under a key that expires, the key's name
// into the receiver's inbox, and a nudge to the receiver, who also looks at each renewal.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/registry_state.h"

/// Then come the asking node's id, the errand's serial number, and 'q' or 'a'.
#define KEY_ERRAND "orrery:errand:"
#define KEY_INBOX "orrery:inbox:"
#define ID_DIGITS 16
#define MAX_SENT 8192
#define INBOX_BATCH "16"
/// Its node reads an answer within moments, or has died.
#define ANSWER_LIFE_MS 10000
#define DEADLINE_CHECK_MS 20
#define LOOK_PERIOD_MS 250
/// All but scenes are smaller. A script would copy those, and take them even when Redis is full.
#define MAX_SMALL_BYTES 16384

typedef struct sent_errand {
    TAILQ_ENTRY(sent_errand) link;
    node_id to;
    uint64_t serial, deadline_ms, next_look_ms;
    registry_errand_done *done;
    void *user;
} sent_errand;

/// What a command that is under way is about.
typedef struct parcel {
    redis_registry *registry;
    errand_ticket ticket;
    bool is_answer;
} parcel;

typedef struct errand_key {
    char text[sizeof KEY_ERRAND + ID_DIGITS + ID_DIGITS + 1];
} errand_key;

static errand_key key_for(const parcel *about)
{
    errand_key key;
    snprintf(key.text, sizeof key.text, KEY_ERRAND "%s%016" PRIx64 "%c", about->ticket.sender.text,
             about->ticket.serial, about->is_answer ? 'a' : 'q');
    return key;
}

static bool read_key(const char *key, parcel *about)
{
    if (!key || strlen(key) != sizeof(errand_key) - 1)
        return false;
    const char *sender = key + strlen(KEY_ERRAND), *serial = sender + ID_DIGITS;
    char digits[ID_DIGITS + 1] = "";
    memcpy(about->ticket.sender.text, sender, ID_DIGITS);
    about->ticket.serial = strtoull(memcpy(digits, serial, ID_DIGITS), NULL, 16);
    about->is_answer = serial[ID_DIGITS] == 'a';
    return true;
}

/// The two links come up at about the same time, and either may be first.
static redis_link *choose_link(const redis_registry *self)
{
    return link_is_up(self->errand_link) ? self->errand_link : self->link;
}

/// Empties the command.
static bool send_about(const parcel *about, redis_command *command, link_done *done)
{
    parcel *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *about;
    command->is_incomplete |= !copy;
    wire_error ignored;
    if (link_send(choose_link(about->registry), command, done, copy, &ignored))
        return true;
    free(copy);
    return false;
}

// Waiting for answers

static void finish(redis_registry *self, sent_errand *errand, registry_bytes answer,
                   const wire_error *failure)
{
    TAILQ_REMOVE(&self->errands.sent, errand, link);
    if (--self->errands.count == 0)
        uv_timer_stop(&self->errands.timer);
    errand->done(errand->user, answer, failure);
    free(errand);
}

static sent_errand *find_sent(const redis_registry *self, uint64_t serial)
{
    sent_errand *each = TAILQ_FIRST(&self->errands.sent);
    while (each && each->serial != serial)
        each = TAILQ_NEXT(each, link);
    return each;
}

static void fail_if_refused(void *user, const redisReply *reply, const wire_error *failure)
{
    parcel *about = user;
    redis_registry *self = about->registry;
    sent_errand *errand =
        failure && !about->is_answer ? find_sent(self, about->ticket.serial) : NULL;
    if (errand) {
        wire_error error;
        script_fail(self, reply, failure, &error);
        finish(self, errand, (registry_bytes){0}, &error);
    }
    free(about);
}

static redis_command command_about(const parcel *about, const char *operation, node_id to)
{
    redis_command command =
        script_command(about->registry, choose_link(about->registry), operation);
    command_add(&command, to.text);
    command_add(&command, key_for(about).text);
    return command;
}

/// A build may take a minute, and nobody should wait that long for a node that has died.
static void look_after(redis_registry *self, sent_errand *errand)
{
    parcel about = {self, {self->base.node.id, errand->serial}, .is_answer = true};
    redis_command command = command_about(&about, "may_answer", errand->to);
    about.is_answer = false;
    if (send_about(&about, &command, fail_if_refused) || !self->lease.is_away)
        return;
    wire_error error;
    script_fail(self, NULL, NULL, &error);
    finish(self, errand, (registry_bytes){0}, &error);
}

static void check_deadlines(uv_timer_t *timer)
{
    redis_registry *self = timer->data;
    const uint64_t now_ms = uv_now(timer->loop);
    wire_error error;
    wire_fail(&error, WIRE_CODE(UNAVAILABLE), "another node did not answer in time");
    for (sent_errand *each = TAILQ_FIRST(&self->errands.sent), *next; each && !self->is_closed;
         each = next) {
        next = TAILQ_NEXT(each, link);
        if (now_ms >= each->deadline_ms) {
            finish(self, each, (registry_bytes){0}, &error);
        } else if (now_ms >= each->next_look_ms) {
            each->next_look_ms = now_ms + LOOK_PERIOD_MS;
            look_after(self, each);
        }
    }
}

// Sending

static bool post(const parcel *about, node_id to, registry_bytes bytes, uint32_t life_ms)
{
    const bool is_small = bytes.size <= MAX_SMALL_BYTES;
    redis_command command =
        is_small ? command_about(about, "post", to) : COMMAND_OF("SET", key_for(about).text);
    command_add_bytes(&command, bytes.data, bytes.size);
    if (!is_small)
        command_add(&command, "PX");
    command_add_number(&command, life_ms);
    const bool is_sent = send_about(about, &command, fail_if_refused);
    if (is_small || !is_sent)
        return is_sent;
    command = command_about(about, "post", to);
    return send_about(about, &command, fail_if_refused);
}

static bool send_errand(registry *base, node_id to, registry_bytes request, uint32_t timeout_ms,
                        registry_errand_done *done, void *user, wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    errands_state *state = &self->errands;
    if (!lease_check_current(self, error))
        return false;
    if (state->count >= MAX_SENT)
        return wire_fail(error, WIRE_CODE(LIMIT), "this node is waiting for too many others");
    sent_errand *errand = malloc(sizeof *errand);
    if (!errand)
        return registry_fail_for_memory(error);
    *errand = (sent_errand){.to = to,
                            .serial = ++state->last_serial,
                            .next_look_ms = uv_now(state->timer.loop) + LOOK_PERIOD_MS,
                            .deadline_ms = uv_now(state->timer.loop) + timeout_ms,
                            .done = done,
                            .user = user};
    const parcel about = {.registry = self, .ticket = {base->node.id, errand->serial}};
    if (!post(&about, to, request, timeout_ms)) {
        free(errand);
        return script_fail(self, NULL, NULL, error);
    }
    TAILQ_INSERT_TAIL(&state->sent, errand, link);
    if (state->count++ == 0)
        uv_timer_start(&state->timer, check_deadlines, DEADLINE_CHECK_MS, DEADLINE_CHECK_MS);
    return true;
}

static void answer_errand(registry *base, errand_ticket ticket, registry_bytes answer)
{
    redis_registry *self = (redis_registry *)base;
    const parcel about = {.registry = self, .ticket = ticket, .is_answer = true};
    if (!self->is_closed)
        post(&about, ticket.sender, answer, ANSWER_LIFE_MS);
}

// Receiving

static void after_fetching(void *user, const redisReply *reply, const wire_error *failure)
{
    const parcel about = *(parcel *)user;
    free(user);
    redis_registry *self = about.registry;
    // If it has expired, nobody waits for it any more.
    if (failure || !reply_text(reply))
        return;
    const registry_bytes bytes = {(const uint8_t *)reply->str, (size_t)reply->len};
    sent_errand *errand = about.is_answer ? find_sent(self, about.ticket.serial) : NULL;
    if (errand)
        finish(self, errand, bytes, NULL);
    else if (!about.is_answer && self->listener.errand)
        self->listener.errand(self->listener.user, about.ticket, bytes);
}

static void after_reading(void *user, const redisReply *keys, const wire_error *failure)
{
    redis_registry *self = user;
    self->errands.is_reading = false;
    if (failure || self->is_closed)
        return;
    for (size_t i = 0; i < reply_count(keys); i++) {
        parcel about = {.registry = self};
        if (!read_key(reply_text(reply_at(keys, i)), &about))
            continue;
        redis_command command = COMMAND_OF("GETDEL", key_for(&about).text);
        send_about(&about, &command, after_fetching);
    }
    if (reply_count(keys) > 0 || self->errands.wants_reading)
        errands_read_inbox(self);
}

void errands_read_inbox(redis_registry *self)
{
    errands_state *state = &self->errands;
    state->wants_reading = state->is_reading;
    if (state->is_reading || self->is_closed)
        return;
    char inbox[sizeof KEY_INBOX + ID_DIGITS];
    snprintf(inbox, sizeof inbox, KEY_INBOX "%s", self->base.node.id.text);
    redis_command command = COMMAND_OF("LPOP", inbox, INBOX_BATCH);
    wire_error ignored;
    state->is_reading = link_send(choose_link(self), &command, after_reading, self, &ignored);
}

// Starting and ending

static void abandon_errands(registry *base)
{
    redis_registry *self = (redis_registry *)base;
    wire_error error;
    registry_fail_for_closing(&error);
    for (sent_errand *each = TAILQ_FIRST(&self->errands.sent), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        finish(self, each, (registry_bytes){0}, &error);
    }
}

void errands_init(redis_registry *self)
{
    TAILQ_INIT(&self->errands.sent);
    self->base.send = send_errand;
    self->base.answer = answer_errand;
    self->base.abandon_errands = abandon_errands;
}
