// The store in Redis: how it commits, does upkeep and probes.
//
// Nothing is sent twice. Each connection is a new session, and scripts refuse an earlier one, so
// what was in flight on a lost connection has applied before the next begins, or never does.
#include "cluster/store.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "cluster/store_reader.h"
#include "cluster/store_steps.h"
#include "store/writer.h"

/// They share one round trip and one sync, and keep other nodes waiting for some milliseconds.
#define MAX_BATCHES_IN_SCRIPT 128

typedef struct redis_store {
    store_writer writer;
    redis_store_settings settings;
    char writer_id[17];

    // The writer's own, but for the link's name and URL, which never change.
    store_link link;
    uint64_t session;
    packer packer;
    /// Why there is no connection.
    wire_error loss;
} redis_store;

// Scripts

static script_arguments start_arguments(const redis_store *self)
{
    script_arguments arguments = {0};
    arguments_add_text(&arguments, self->writer_id);
    arguments_add_number(&arguments, self->session);
    if (self->settings.now_ms)
        arguments_add_number(&arguments, self->settings.now_ms(self->settings.user));
    else
        arguments_add_text(&arguments, "");
    return arguments;
}

/// Frees the arguments. Only probes connect, so that batches do not each wait for a timeout.
static redisReply *run(redis_store *self, store_script script, script_arguments *arguments,
                       wire_error *cause)
{
    redisReply *reply =
        self->link.context ? link_run(&self->link, script, arguments, &self->loss) : NULL;
    free(arguments->data);
    if (!reply)
        *cause = self->loss;
    return reply;
}

static bool run_upkeep(redis_store *self, const char *job, bool *has_more, wire_error *cause)
{
    script_arguments arguments = start_arguments(self);
    arguments_add_text(&arguments, job);
    arguments_add_number(&arguments, self->settings.keep_ms);
    arguments_add_number(&arguments, self->settings.keep_bytes);
    redisReply *reply = run(self, SCRIPT_UPKEEP, &arguments, cause);
    if (!reply)
        return false;
    *has_more = reply->integer == 1;
    freeReplyObject(reply);
    return true;
}

static bool start_session(redis_store *self, wire_error *cause)
{
    self->session++;
    link_connect(&self->link, &self->loss);
    return run_upkeep(self, "greet", &(bool){0}, cause);
}

// The writer

static bool take_outcomes(redis_store *self, const redisReply *reply, queued_batch *const *sent,
                          size_t count, wire_error *cause)
{
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != count)
        return wire_fail(cause, WIRE_CODE(STORAGE), "%s: its reply makes no sense",
                         self->link.name);
    for (size_t i = 0; i < count; i++) {
        if (reply_has_texts(reply->element[i], 0))
            continue;
        wire_error refusal;
        link_read_refusal(&self->link, reply->element[i], &refusal);
        if (!queue_refuse(sent[i], &refusal))
            return wire_fail(cause, WIRE_CODE(STORAGE), "out of memory");
    }
    return true;
}

/// Advances `*rest` past those that it took.
static bool commit_some(redis_store *self, queued_batch **rest, wire_error *cause)
{
    script_arguments arguments = start_arguments(self);
    store_script script = SCRIPT_COMMIT_ANYWAY;
    queued_batch *sent[MAX_BATCHES_IN_SCRIPT];
    size_t count = 0;
    for (; *rest && count < MAX_BATCHES_IN_SCRIPT; *rest = (*rest)->next) {
        wire_error refusal;
        if (!steps_check(&(*rest)->batch, &refusal)) {
            arguments.is_incomplete |= !queue_refuse(*rest, &refusal);
            continue;
        }
        if (steps_add(&arguments, &self->packer, &(*rest)->batch))
            script = SCRIPT_COMMIT;
        sent[count++] = *rest;
    }
    redisReply *reply = run(self, script, &arguments, cause);
    const bool is_done = reply && take_outcomes(self, reply, sent, count, cause);
    freeReplyObject(reply);
    return is_done;
}

static bool commit(store_writer *self, queued_batch *group, wire_error *cause)
{
    while (group)
        if (!commit_some((redis_store *)self, &group, cause))
            return false;
    return true;
}

static bool tend(store_writer *self, bool *has_more, wire_error *cause)
{
    return run_upkeep((redis_store *)self, "tend", has_more, cause);
}

/// Redis counts a command's arguments as memory in use, so the filler need not be written.
static bool probe(store_writer *writer, size_t bytes, wire_error *cause)
{
    redis_store *self = (redis_store *)writer;
    if (!self->link.context && !start_session(self, cause))
        return false;
    script_arguments arguments = start_arguments(self);
    const piece_part filler = {calloc(bytes, 1), bytes};
    arguments.is_incomplete |= !filler.data;
    arguments_add_text(&arguments, "filler");
    arguments_add(&arguments, filler);
    free(filler.data);
    redisReply *reply = run(self, SCRIPT_COMMIT, &arguments, cause);
    const bool is_taken = reply;
    freeReplyObject(reply);
    return is_taken;
}

// The interface

static store_reader *open_reader(store *base, wire_error *error)
{
    const redis_store_settings *settings = &((redis_store *)base)->settings;
    return redis_reader_create(settings->url, settings->timeout_ms, error);
}

static void destroy(redis_store *self)
{
    link_disconnect(&self->link);
    packer_release(&self->packer);
    writer_release(&self->writer);
    free(self);
}

static void close_store(store *base)
{
    redis_store *self = (redis_store *)base;
    writer_stop(&self->writer);
    // If this fails, other nodes end its tapes in time.
    wire_error ignored;
    for (bool has_more = true; has_more && run_upkeep(self, "leave", &has_more, &ignored);)
        continue;
    destroy(self);
}

static bool choose_writer_id(redis_store *self, wire_error *error)
{
    uint64_t number = 0;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        return wire_fail(error, WIRE_CODE(STORAGE), "no random numbers: %s", strerror(errno));
    snprintf(self->writer_id, sizeof self->writer_id, "%016" PRIx64, number);
    return true;
}

static bool start(redis_store *self, wire_error *error)
{
    if (!choose_writer_id(self, error))
        return false;
    wire_error cause;
    if (!start_session(self, &cause))
        queue_fail(&self->writer.queue, &cause);
    // Only now, since how it starts is no change.
    self->writer.queue.settings.health_changed = self->settings.health_changed;
    return writer_start(&self->writer, error);
}

store *redis_store_open(const redis_store_settings *settings, wire_error *error)
{
    redis_store *self = malloc(sizeof *self);
    if (!self) {
        wire_fail(error, WIRE_CODE(STORAGE), "out of memory");
        return NULL;
    }
    *self = (redis_store){.settings = *settings};
    link_init(&self->link, settings->url, settings->timeout_ms);
    self->settings.url = &self->link.url;
    static const writer_jobs jobs = {commit, tend, probe};
    writer_init(&self->writer, &jobs,
                &(queue_settings){.name = self->link.name,
                                  .medium = "it",
                                  .max_bytes = settings->max_queue_bytes,
                                  .may_forget = true,
                                  .user = settings->user});
    self->writer.base.open_reader = open_reader;
    self->writer.base.close = close_store;
    if (start(self, error))
        return &self->writer.base;
    destroy(self);
    return NULL;
}
