// Gathers batches into groups, and counts a store that falls behind as failing.
#include "store/queue.h"

#include <time.h>

/// Seconds of the heaviest load, and little beside what rooms take.
#define DEFAULT_MAX_BYTES ((size_t)256 << 20)
/// Batches that nobody awaits are gathered for this long, or up to this size.
#define GATHER_MS 1000
#define GATHER_BYTES ((size_t)2 << 20)
/// Of one transaction, unless one batch is larger. It bounds the log.
#define MAX_GROUP_BYTES ((size_t)4 << 20)
/// Clients give up on a reply at about this age.
#define OVERDUE_MS 10000

uint64_t queue_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void queue_init(batch_queue *self, const queue_settings *settings)
{
    *self = (batch_queue){.settings = *settings};
    if (settings->max_bytes == 0)
        self->settings.max_bytes = DEFAULT_MAX_BYTES;
    pthread_mutex_init(&self->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

void batch_queue_release(batch_queue *self)
{
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
}

static size_t size_of(const queued_batch *queued)
{
    return sizeof *queued + queued->batch.memory_bytes;
}

// Health

/// Returns whether the store is failing, for `unlock`.
static bool lock(batch_queue *self)
{
    pthread_mutex_lock(&self->lock);
    return self->is_failing;
}

static void unlock(batch_queue *self, bool was_failing)
{
    const bool has_changed = self->is_failing != was_failing;
    pthread_mutex_unlock(&self->lock);
    if (has_changed && self->settings.health_changed)
        self->settings.health_changed(self->settings.user);
}

static void notice_delay(batch_queue *self)
{
    if (self->is_failing || self->bytes == 0 || queue_now_ms() - self->oldest_ms < OVERDUE_MS)
        return;
    self->is_failing = true;
    wire_fail(&self->cause, WIRE_CODE(STORAGE), "%s: %s is too slow: a write has waited %d s",
              self->settings.name, self->settings.medium, OVERDUE_MS / 1000);
}

bool queue_check(batch_queue *self, wire_error *cause)
{
    const bool was_failing = lock(self);
    notice_delay(self);
    const bool is_well = !self->is_failing;
    if (!is_well)
        *cause = self->cause;
    self->is_reported = !is_well;
    unlock(self, was_failing);
    return is_well;
}

bool queue_is_failing(batch_queue *self)
{
    const bool was_failing = lock(self);
    notice_delay(self);
    const bool is_failing = self->is_failing;
    unlock(self, was_failing);
    return is_failing;
}

void queue_fail(batch_queue *self, const wire_error *cause)
{
    const bool was_failing = lock(self);
    self->is_failing = true;
    self->cause = *cause;
    unlock(self, was_failing);
}

static bool has_backlog(const batch_queue *self)
{
    return self->bytes >= GATHER_BYTES || self->bytes >= self->settings.max_bytes / 2;
}

void queue_recover(batch_queue *self)
{
    const bool was_failing = lock(self);
    if (!has_backlog(self) && (self->is_reported || !self->settings.may_forget))
        self->is_failing = self->is_reported = false;
    unlock(self, was_failing);
}

// Submitting

static bool has_pieces(const store_batch *batch)
{
    for (const store_step *step = batch->first; step; step = step->next)
        if (step->pieces)
            return true;
    return false;
}

static bool admit(batch_queue *self, const queued_batch *queued)
{
    notice_delay(self);
    // What is there counts, and not what comes, so that no batch is too large ever to get in.
    const bool is_full = self->bytes >= self->settings.max_bytes;
    if (is_full && !self->is_failing) {
        self->is_failing = true;
        wire_fail(&self->cause, WIRE_CODE(STORAGE),
                  "%s: %s is too slow: %zu bytes are waiting for it", self->settings.name,
                  self->settings.medium, self->bytes);
    }
    return !is_full && !(self->is_failing && has_pieces(&queued->batch));
}

static bool is_pressing(const batch_queue *self)
{
    return self->awaited > 0 || self->is_closing || self->is_failing || has_backlog(self);
}

static void push(batch_queue *self, queued_batch *queued)
{
    queued->submitted_ms = queue_now_ms();
    if (self->bytes == 0)
        self->oldest_ms = queued->submitted_ms;
    *(self->first ? &self->last->next : &self->first) = queued;
    self->last = queued;
    self->bytes += size_of(queued);
    self->awaited += queued->batch.is_awaited;
    if (queued == self->first || is_pressing(self))
        pthread_cond_signal(&self->changed);
}

bool queue_submit(batch_queue *self, store_batch *batch, wire_error *error)
{
    queued_batch *queued = batch->is_incomplete ? NULL : malloc(sizeof *queued);
    if (!queued) {
        store_batch_release(batch);
        return wire_fail(error, WIRE_CODE(STORAGE), "%s: out of memory", self->settings.name);
    }
    *queued = (queued_batch){.batch = *batch};
    *batch = (store_batch){0};
    const bool was_failing = lock(self);
    const bool is_admitted = admit(self, queued);
    if (is_admitted)
        push(self, queued);
    else
        *error = self->cause;
    unlock(self, was_failing);
    if (!is_admitted) {
        store_batch_release(&queued->batch);
        free(queued);
    }
    return is_admitted;
}

void queue_close(batch_queue *self)
{
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

// Writing

static queued_batch *cut_group(batch_queue *self)
{
    queued_batch *group = self->first, *last = group;
    for (size_t bytes = 0; self->first && bytes < MAX_GROUP_BYTES; self->first = last->next) {
        last = self->first;
        bytes += size_of(last);
        self->awaited -= last->batch.is_awaited;
    }
    last->next = NULL;
    return group;
}

bool queue_take(batch_queue *self, uint64_t deadline_ms, queued_batch **group)
{
    *group = NULL;
    pthread_mutex_lock(&self->lock);
    while (self->first || !self->is_closing) {
        const uint64_t now_ms = queue_now_ms();
        const uint64_t due_ms = self->first ? self->first->submitted_ms + GATHER_MS : UINT64_MAX;
        if (self->first && (is_pressing(self) || now_ms >= due_ms))
            *group = cut_group(self);
        if (*group || now_ms >= deadline_ms)
            break;
        const uint64_t until_ms = due_ms < deadline_ms ? due_ms : deadline_ms;
        const struct timespec until = {(time_t)(until_ms / 1000),
                                       (long)(until_ms % 1000) * 1000000};
        pthread_cond_timedwait(&self->changed, &self->lock, &until);
    }
    const bool goes_on = *group || !self->is_closing;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

bool queue_refuse(queued_batch *wrong, const wire_error *refusal)
{
    if ((wrong->refusal = malloc(sizeof *refusal)))
        *wrong->refusal = *refusal;
    return wrong->refusal;
}

void queue_finish(batch_queue *self, queued_batch *group, const wire_error *failure)
{
    pthread_mutex_lock(&self->lock);
    for (const queued_batch *each = group; each; each = each->next)
        self->bytes -= size_of(each);
    if (self->first)
        self->oldest_ms = self->first->submitted_ms;
    pthread_mutex_unlock(&self->lock);
    for (queued_batch *each = group, *next; each; each = next) {
        next = each->next;
        if (each->batch.done)
            each->batch.done(each->batch.user, failure ? failure : each->refusal);
        store_batch_release(&each->batch);
        free(each->refusal);
        free(each);
    }
}
