// Decides when to commit, to tend and to probe, and what their outcomes mean for a store's health.
#include "store/writer.h"

#include <signal.h>
#include <string.h>

#define CHORE_PERIOD_MS 1000
/// Probes start this soon after a failure, and slow down to the period of chores.
#define FIRST_PROBE_MS 25
/// A probe is as large as the write that failed, within these, so that a few free blocks do not
/// pass for recovery.
#define MIN_PROBE_BYTES ((size_t)256 << 10)
#define MAX_PROBE_BYTES ((size_t)16 << 20)

static void commit(store_writer *self, queued_batch *group)
{
    wire_error cause;
    if (self->jobs->commit(self, group, &cause)) {
        queue_finish(&self->queue, group, NULL);
        return;
    }
    size_t bytes = 0;
    for (const queued_batch *each = group; each; each = each->next)
        bytes += each->batch.memory_bytes;
    if (bytes > self->probe_bytes)
        self->probe_bytes = bytes < MAX_PROBE_BYTES ? bytes : MAX_PROBE_BYTES;
    queue_fail(&self->queue, &cause);
    queue_finish(&self->queue, group, &cause);
}

static void probe(store_writer *self)
{
    wire_error cause;
    if (self->jobs->probe(self, self->probe_bytes, &cause))
        queue_recover(&self->queue);
    else
        queue_fail(&self->queue, &cause);
    self->probe_wait_ms =
        2 * self->probe_wait_ms < CHORE_PERIOD_MS ? 2 * self->probe_wait_ms : CHORE_PERIOD_MS;
    self->next_chore_ms = queue_now_ms() + self->probe_wait_ms;
}

static void do_chores(store_writer *self)
{
    self->next_chore_ms = queue_now_ms() + CHORE_PERIOD_MS;
    wire_error cause;
    bool has_more = false;
    if (!self->jobs->tend(self, &has_more, &cause))
        queue_fail(&self->queue, &cause);
    if (queue_is_failing(&self->queue)) {
        probe(self);
    } else {
        self->probe_wait_ms = FIRST_PROBE_MS;
        self->probe_bytes = MIN_PROBE_BYTES;
    }
    if (has_more)
        self->next_chore_ms = 0;
}

/// It never puts one off, however many failures come.
static void hasten_probe(store_writer *self)
{
    const uint64_t probe_ms = queue_now_ms() + self->probe_wait_ms;
    if (probe_ms < self->next_chore_ms && queue_is_failing(&self->queue))
        self->next_chore_ms = probe_ms;
}

static void *run(void *user)
{
    store_writer *self = user;
    for (queued_batch *group; queue_take(&self->queue, self->next_chore_ms, &group);) {
        if (group) {
            commit(self, group);
            hasten_probe(self);
        }
        if (queue_now_ms() >= self->next_chore_ms)
            do_chores(self);
    }
    return NULL;
}

static bool submit(store *self, store_batch *batch, wire_error *error)
{
    return queue_submit(&((store_writer *)self)->queue, batch, error);
}

static bool check(store *self, wire_error *cause)
{
    return queue_check(&((store_writer *)self)->queue, cause);
}

void writer_init(store_writer *self, const writer_jobs *jobs, const queue_settings *settings)
{
    *self = (store_writer){.base = {.submit = submit, .check = check},
                           .jobs = jobs,
                           .probe_wait_ms = FIRST_PROBE_MS,
                           .probe_bytes = MIN_PROBE_BYTES};
    queue_init(&self->queue, settings);
}

bool writer_start(store_writer *self, wire_error *error)
{
    // Signals are for the threads that expect them.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int status = pthread_create(&self->thread, NULL, run, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 || wire_fail(error, WIRE_CODE(STORAGE),
                                    "cannot start the store's thread: %s", strerror(status));
}

void writer_stop(store_writer *self)
{
    queue_close(&self->queue);
    pthread_join(self->thread, NULL);
}

void writer_release(store_writer *self)
{
    batch_queue_release(&self->queue);
}
