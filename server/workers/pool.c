// Runs the schedule on threads, and lends those that are idle to a step that has tasks to share.
#include "workers/pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

#include "workers/task_batch.h"
#include "workers/time_slice.h"

/// How long the output of a turn may wait for that of later turns, to share a wake-up with them.
#define OUTPUT_DELAY_NS 500000
/// A helper with no task spins for this long, which covers the gap between two solver passes...
#define HELPER_SPIN_NS 10000
/// ...and then offers its core to others until this, which covers a step's serial stages.
#define HELPER_PATIENCE_NS 200000

typedef struct worker {
    task_batch batch;
    pool *pool;
    orr_workspace *workspace;
    uv_thread_t thread;
    /// The start of its first turn since `on_turns_ended`, or 0.
    uint64_t unreported_since_ns;
    uint64_t calls_answered;
} worker;

struct pool {
    pool_settings settings;
    /// One more than there are threads: the last holds the batch of the caller from outside.
    worker *workers;
    uint32_t started;

    uv_mutex_t lock;
    uv_cond_t changed;
    schedule schedule;
    /// The earliest time that a sleeper waits for. The others wait to be signalled.
    uint64_t alarm_ns;
    uint64_t calls_for_help;
    bool stopping;

    // These are also read without the lock.
    _Atomic uint64_t next_due_ns;
    _Atomic uint32_t sleepers;
    _Atomic bool call_unanswered;
};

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

/// After a change to the schedule, sees that somebody will be awake for the next job.
static void announce_next_job(pool *self)
{
    const uint64_t due_ns = schedule_next_due_ns(&self->schedule);
    self->next_due_ns = due_ns;
    if (due_ns < self->alarm_ns && self->sleepers > 0)
        uv_cond_signal(&self->changed);
}

static void report_turns(worker *me)
{
    const pool_settings *settings = &me->pool->settings;
    me->unreported_since_ns = 0;
    if (settings->on_turns_ended)
        settings->on_turns_ended(settings->user);
}

static void take_turn(worker *me, job *taken, uint64_t now_ns)
{
    pool *self = me->pool;
    const uint64_t expected_end_ns = now_ns + taken->peak_turn_ns;
    announce_next_job(self);
    uv_mutex_unlock(&self->lock);

    if (me->unreported_since_ns && expected_end_ns - me->unreported_since_ns > OUTPUT_DELAY_NS)
        report_turns(me);
    if (!me->unreported_since_ns)
        me->unreported_since_ns = now_ns;
    const uint64_t due_ns = taken->run(taken, me->workspace);
    const uint64_t end_ns = uv_hrtime();

    uv_mutex_lock(&self->lock);
    schedule_finish(&self->schedule, taken, due_ns, end_ns);
    self->next_due_ns = schedule_next_due_ns(&self->schedule);
    if (due_ns == JOB_DONE) {
        uv_mutex_unlock(&self->lock);
        taken->retire(taken);
        uv_mutex_lock(&self->lock);
    }
}

static void sleep_until_needed(pool *self, uint64_t now_ns)
{
    const uint64_t due_ns = schedule_next_due_ns(&self->schedule);
    self->sleepers++;
    if (due_ns < self->alarm_ns) {
        self->alarm_ns = due_ns;
        (void)uv_cond_timedwait(&self->changed, &self->lock, due_ns - now_ns);
        if (self->alarm_ns == due_ns)
            self->alarm_ns = JOB_WHEN_WOKEN;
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
            take_turn(me, taken, now_ns);
        } else if (me->unreported_since_ns) {
            uv_mutex_unlock(&self->lock);
            report_turns(me);
            uv_mutex_lock(&self->lock);
        } else if (me->calls_answered != self->calls_for_help) {
            me->calls_answered = self->calls_for_help;
            self->call_unanswered = false;
            uv_mutex_unlock(&self->lock);
            help(self);
            uv_mutex_lock(&self->lock);
        } else {
            sleep_until_needed(self, now_ns);
        }
    }
    uv_mutex_unlock(&self->lock);
}

// The pool

static pool *allocate_pool(const pool_settings *settings)
{
    const size_t workers_size = ((size_t)settings->workers + 1) * sizeof(worker);
    pool *self = calloc(1, sizeof *self);
    worker *workers = aligned_alloc(_Alignof(worker), workers_size);
    if (self && workers && uv_mutex_init(&self->lock) == 0) {
        if (uv_cond_init(&self->changed) == 0) {
            self->settings = *settings;
            self->workers = memset(workers, 0, workers_size);
            self->alarm_ns = JOB_WHEN_WOKEN;
            self->next_due_ns = JOB_WHEN_WOKEN;
            for (uint32_t i = 0; i <= settings->workers; i++)
                workers[i].pool = self;
            return self;
        }
        uv_mutex_destroy(&self->lock);
    }
    free(workers);
    free(self);
    return NULL;
}

static bool start_worker(pool *self, worker *started, orr_error *error)
{
    orr_workspace_def def = orr_default_workspace();
    def.simd = self->settings.simd;
    if (self->settings.workers > 1)
        def.task_runner = (orr_task_runner){parallel_for, started};
    if (orr_workspace_create(&def, &started->workspace, error) != ORR_OK)
        return false;
    const int status = uv_thread_create(&started->thread, work, started);
    if (status != 0) {
        snprintf(error->message, sizeof error->message, "cannot start a worker thread: %s",
                 uv_strerror(status));
        orr_workspace_destroy(started->workspace);
    }
    return status == 0;
}

pool *pool_create(const pool_settings *settings, orr_error *error)
{
    pool *self = allocate_pool(settings);
    if (!self) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return NULL;
    }
    for (; self->started < settings->workers; self->started++) {
        if (!start_worker(self, &self->workers[self->started], error)) {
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
        orr_workspace_destroy(self->workers[i].workspace);
    }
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
    announce_next_job(self);
    uv_mutex_unlock(&self->lock);
    return ok;
}

void pool_wake(pool *self, job *woken)
{
    uv_mutex_lock(&self->lock);
    schedule_wake(&self->schedule, woken, uv_hrtime());
    announce_next_job(self);
    uv_mutex_unlock(&self->lock);
}

orr_task_runner pool_task_runner(pool *self)
{
    if (self->settings.workers == 0)
        return (orr_task_runner){NULL, NULL};
    return (orr_task_runner){parallel_for, &self->workers[self->settings.workers]};
}
