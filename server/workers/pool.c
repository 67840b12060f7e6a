// Runs the schedule on threads, and lends those that are idle to a step that has tasks to share.
#include "workers/pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workers/pool_private.h"
#include "workers/time_slice.h"

/// How long the output of a turn may wait for that of later turns, to share a wake-up with them.
#define OUTPUT_DELAY_NS 500000
/// A helper with no task spins for this long, which covers the gap between two solver passes...
#define HELPER_SPIN_NS 10000
/// ...and then offers its core to others until this, which covers a step's serial stages.
#define HELPER_PATIENCE_NS 200000

// Sharing a step

static void parallel_for(void *user, orr_task_fn *task, void *context, uint32_t count)
{
    worker *caller = user;
    pool *self = caller->pool;
    task_batch_open(&caller->batch, task, context, count);
    if (count > 1 && self->sleepers > 0 && !atomic_exchange(&self->call_unanswered, true)) {
        uv_mutex_lock(&self->lock);
        self->calls_for_help++;
        uv_cond_broadcast(&self->changed);
        uv_mutex_unlock(&self->lock);
    }
    task_batch_complete(&caller->batch);
}

/// Takes others' tasks until there have been none for a while, or a job is due.
static void help(pool *self)
{
    uint32_t lender = 0;
    uint64_t last_task_ns = uv_hrtime();
    for (uint64_t now_ns = last_task_ns; now_ns < self->next_due_ns;) {
        bool helped = false;
        for (uint32_t tried = 0; tried <= self->settings.workers && !helped; tried++) {
            helped = task_batch_help(&self->workers[lender].batch);
            if (!helped)
                lender = lender == self->settings.workers ? 0 : lender + 1;
        }
        now_ns = uv_hrtime();
        if (helped)
            last_task_ns = now_ns;
        else if (now_ns - last_task_ns > HELPER_PATIENCE_NS)
            return;
        else if (now_ns - last_task_ns > HELPER_SPIN_NS)
            sched_yield();
    }
}

// A worker's life. These are entered and left with the lock held.

void pool_announce_next_job(pool *self)
{
    const uint64_t due_ns = schedule_next_due_ns(&self->schedule);
    self->next_due_ns = due_ns;
    if (due_ns < self->alarm_ns && self->sleepers > 0)
        uv_cond_signal(&self->changed);
    else if (self->relief.is_on_duty &&
             schedule_next_to_come_ns(&self->schedule) < self->relief.alarm_ns)
        uv_cond_signal(&self->relief.watch);
}

static void report_turns(worker *me)
{
    const pool_settings *settings = &me->pool->settings;
    me->unreported_since_ns = 0;
    if (settings->on_turns_ended)
        settings->on_turns_ended(settings->user);
}

/// Lets go of the lock.
static void become_busy(worker *me, uint64_t now_ns, uint64_t expected_ns)
{
    me->busy_since_ns = now_ns;
    me->expected_ns = expected_ns;
    me->pool->busy_count++;
    relief_note_busy(me->pool, expected_ns);
    uv_mutex_unlock(&me->pool->lock);
}

/// Takes the lock again.
static void become_free(worker *me)
{
    uv_mutex_lock(&me->pool->lock);
    me->busy_since_ns = 0;
    me->pool->busy_count--;
}

void worker_take_turn(worker *me, job *taken, uint64_t now_ns)
{
    pool *self = me->pool;
    const uint64_t expected_end_ns = now_ns + taken->peak_turn_ns;
    pool_announce_next_job(self);
    become_busy(me, now_ns, taken->peak_turn_ns);

    if (me->unreported_since_ns && expected_end_ns - me->unreported_since_ns > OUTPUT_DELAY_NS)
        report_turns(me);
    if (!me->unreported_since_ns)
        me->unreported_since_ns = now_ns;
    const uint64_t due_ns = taken->run(taken, me->scratch.workspace);
    const uint64_t end_ns = uv_hrtime();
    if (end_ns - now_ns > LONG_TURN_NS)
        me->keeps_scratch_until_ns = end_ns + SCRATCH_KEPT_NS;

    become_free(me);
    schedule_finish(&self->schedule, taken, due_ns, end_ns);
    self->next_due_ns = schedule_next_due_ns(&self->schedule);
    if (due_ns == JOB_DONE) {
        uv_mutex_unlock(&self->lock);
        taken->retire(taken);
        uv_mutex_lock(&self->lock);
    }
}

bool worker_tidy_up(worker *me, uint64_t now_ns)
{
    const bool renews =
        scratch_space_is_swollen(&me->scratch) && now_ns >= me->keeps_scratch_until_ns;
    if (!renews && !me->unreported_since_ns)
        return false;
    uv_mutex_unlock(&me->pool->lock);
    if (me->unreported_since_ns)
        report_turns(me);
    if (renews) {
        scratch_space_renew(&me->scratch);
        me->keeps_scratch_until_ns = now_ns + SCRATCH_KEPT_NS;
    }
    uv_mutex_lock(&me->pool->lock);
    return true;
}

static void sleep_until_needed(const worker *me, uint64_t now_ns)
{
    pool *self = me->pool;
    const uint64_t due_ns = schedule_next_due_ns(&self->schedule);
    const uint64_t renews_ns =
        scratch_space_is_swollen(&me->scratch) ? me->keeps_scratch_until_ns : JOB_WHEN_WOKEN;
    self->sleepers++;
    if (due_ns < self->alarm_ns && due_ns <= renews_ns) {
        self->alarm_ns = due_ns;
        (void)uv_cond_timedwait(&self->changed, &self->lock, due_ns - now_ns);
        if (self->alarm_ns == due_ns)
            self->alarm_ns = JOB_WHEN_WOKEN;
    } else if (renews_ns != JOB_WHEN_WOKEN) {
        (void)uv_cond_timedwait(&self->changed, &self->lock, renews_ns - now_ns);
    } else {
        uv_cond_wait(&self->changed, &self->lock);
    }
    self->sleepers--;
}

static void work(void *user)
{
    worker *me = user;
    pool *self = me->pool;
    time_slice_shorten();
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        const uint64_t now_ns = uv_hrtime();
        job *taken = schedule_take(&self->schedule, now_ns);
        if (taken) {
            worker_take_turn(me, taken, now_ns);
        } else if (worker_tidy_up(me, now_ns)) {
            continue;
        } else if (me->calls_answered != self->calls_for_help) {
            me->calls_answered = self->calls_for_help;
            self->call_unanswered = false;
            become_busy(me, now_ns, 0);
            help(self);
            become_free(me);
        } else {
            sleep_until_needed(me, now_ns);
        }
    }
    uv_mutex_unlock(&self->lock);
}

// The pool

static pool *allocate_pool(const pool_settings *settings)
{
    const size_t workers_size = ((size_t)settings->workers + 1) * sizeof(worker);
    pool *self = aligned_alloc(_Alignof(pool), sizeof *self);
    worker *workers = aligned_alloc(_Alignof(worker), workers_size);
    if (self)
        memset(self, 0, sizeof *self);
    if (self && workers && uv_mutex_init(&self->lock) == 0) {
        if (uv_cond_init(&self->changed) == 0) {
            self->settings = *settings;
            self->workers = memset(workers, 0, workers_size);
            self->alarm_ns = JOB_WHEN_WOKEN;
            self->next_due_ns = JOB_WHEN_WOKEN;
            workers[settings->workers].pool = self;
            return self;
        }
        uv_mutex_destroy(&self->lock);
    }
    free(workers);
    free(self);
    return NULL;
}

bool worker_start(pool *self, worker *started, uv_thread_cb life, orr_task_runner runner,
                  orr_error *error)
{
    started->pool = self;
    if (!scratch_space_open(&started->scratch, self->settings.simd, runner,
                            self->settings.max_scratch_bytes, error))
        return false;
    const int status = uv_thread_create(&started->thread, life, started);
    if (status != 0) {
        snprintf(error->message, sizeof error->message, "cannot start a worker thread: %s",
                 uv_strerror(status));
        scratch_space_close(&started->scratch);
    }
    return status == 0;
}

pool *pool_create(const pool_settings *settings, orr_error *error)
{
    pool *self = allocate_pool(settings);
    if (!self || !relief_open(self)) {
        snprintf(error->message, sizeof error->message, "out of memory");
        pool_destroy(self);
        return NULL;
    }
    for (; self->started < settings->workers; self->started++) {
        worker *next = &self->workers[self->started];
        const orr_task_runner runner = {settings->workers > 1 ? parallel_for : NULL, next};
        if (!worker_start(self, next, work, runner, error)) {
            pool_destroy(self);
            return NULL;
        }
    }
    return self;
}

void pool_destroy(pool *self)
{
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
    for (uint32_t i = 0; i < self->started; i++) {
        uv_thread_join(&self->workers[i].thread);
        scratch_space_close(&self->workers[i].scratch);
    }
    relief_close(self);
    schedule_release(&self->schedule);
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
    free(self->workers);
    free(self);
}

bool pool_add_job(pool *self, job *added)
{
    uv_mutex_lock(&self->lock);
    const bool ok = schedule_add(&self->schedule, added, uv_hrtime());
    pool_announce_next_job(self);
    relief_post_watcher(self);
    uv_mutex_unlock(&self->lock);
    return ok;
}

void pool_wake(pool *self, job *woken)
{
    uv_mutex_lock(&self->lock);
    schedule_wake(&self->schedule, woken, uv_hrtime());
    pool_announce_next_job(self);
    uv_mutex_unlock(&self->lock);
}

orr_task_runner pool_task_runner(pool *self)
{
    if (self->settings.workers == 0)
        return (orr_task_runner){NULL, NULL};
    return (orr_task_runner){parallel_for, &self->workers[self->settings.workers]};
}
