// Threads that take short turns while long ones hold the workers. A step cannot be interrupted, so
// without them one crowded room for each worker would stop every other room.
#include <stdlib.h>

#include "workers/pool_private.h"
#include "workers/time_slice.h"

static size_t list_lengths(const worker *threads, uint32_t count, uint64_t now_ns,
                           uint64_t *lengths_ns)
{
    size_t listed = 0;
    for (const worker *each = threads; each < threads + count; each++) {
        const uint64_t so_far_ns = now_ns - each->busy_since_ns;
        if (each->busy_since_ns)
            lengths_ns[listed++] = so_far_ns > each->expected_ns ? so_far_ns : each->expected_ns;
    }
    return listed;
}

static uint64_t longest_turn_to_take(const pool *self, uint64_t now_ns)
{
    const relief *crew = &self->relief;
    size_t count = list_lengths(self->workers, self->started, now_ns, crew->lengths_ns);
    count += list_lengths(crew->threads, crew->started, now_ns, crew->lengths_ns + count);
    return schedule_longest_extra_turn_ns(crew->lengths_ns, count, self->settings.workers);
}

/// Returns whether it slept until it was called.
static bool keep_watch(const worker *me, uint64_t now_ns, bool is_on_duty, bool was_called)
{
    pool *self = me->pool;
    relief *crew = &self->relief;
    const uint64_t due_ns = schedule_next_to_come_ns(&self->schedule);
    // Watching on after a call spares a busy server a call for each burst of turns.
    const bool is_needed = was_called || self->busy_count >= self->settings.workers ||
                           scratch_space_is_swollen(&me->scratch);
    crew->alarm_ns = is_needed ? now_ns + LONG_TURN_NS : JOB_WHEN_WOKEN;
    if (is_on_duty && due_ns < crew->alarm_ns)
        crew->alarm_ns = due_ns;
    crew->has_watcher = true;
    crew->is_on_duty = is_on_duty;
    if (is_needed)
        (void)uv_cond_timedwait(&crew->watch, &self->lock, crew->alarm_ns - now_ns);
    else
        uv_cond_wait(&crew->watch, &self->lock);
    crew->has_watcher = crew->is_on_duty = false;
    return !is_needed;
}

static void relieve(void *user)
{
    worker *me = user;
    pool *self = me->pool;
    relief *crew = &self->relief;
    time_slice_shorten();
    // It may not be needed again for days, so it keeps no scratch memory.
    me->scratch.kept_bytes = me->scratch.used_bytes;
    uv_mutex_lock(&self->lock);
    for (bool was_called = false; !self->stopping;) {
        const uint64_t now_ns = uv_hrtime();
        const uint64_t longest_ns = longest_turn_to_take(self, now_ns);
        job *taken = longest_ns ? schedule_take_within(&self->schedule, now_ns, longest_ns) : NULL;
        if (taken) {
            crew->free_count--;
            relief_post_watcher(self);
            worker_take_turn(me, taken, now_ns);
            me->keeps_scratch_until_ns = now_ns + SCRATCH_KEPT_NS;
            crew->free_count++;
            pool_announce_next_job(self);
        } else if (worker_tidy_up(me, now_ns)) {
            continue;
        } else if (crew->has_watcher) {
            // This thread's turn may have been what kept the watcher off duty.
            if (longest_ns)
                uv_cond_signal(&crew->watch);
            if (scratch_space_is_swollen(&me->scratch))
                (void)uv_cond_timedwait(&crew->reserve, &self->lock, SCRATCH_KEPT_NS);
            else
                uv_cond_wait(&crew->reserve, &self->lock);
        } else {
            was_called = keep_watch(me, now_ns, longest_ns > 0, was_called);
        }
    }
    uv_mutex_unlock(&self->lock);
}

void relief_post_watcher(pool *self)
{
    relief *crew = &self->relief;
    orr_error error;
    if (crew->has_watcher)
        return;
    if (crew->free_count > 0) {
        uv_cond_signal(&crew->reserve);
    } else if (crew->started < MAX_RELIEF_THREADS &&
               worker_start(self, &crew->threads[crew->started], relieve,
                            (orr_task_runner){NULL, NULL}, &error)) {
        crew->started++;
        crew->free_count++;
    }
}

void relief_note_busy(pool *self, uint64_t expected_ns)
{
    relief *crew = &self->relief;
    if (self->busy_count >= self->settings.workers &&
        (crew->alarm_ns == JOB_WHEN_WOKEN || expected_ns > LONG_TURN_NS))
        uv_cond_signal(&crew->watch);
}

bool relief_open(pool *self)
{
    relief *crew = &self->relief;
    crew->lengths_ns = calloc(self->settings.workers + MAX_RELIEF_THREADS, sizeof(uint64_t));
    if (crew->lengths_ns && uv_cond_init(&crew->watch) == 0) {
        if (uv_cond_init(&crew->reserve) == 0)
            return true;
        uv_cond_destroy(&crew->watch);
    }
    free(crew->lengths_ns);
    crew->lengths_ns = NULL;
    return false;
}

void relief_close(pool *self)
{
    relief *crew = &self->relief;
    if (!crew->lengths_ns)
        return;
    uv_cond_broadcast(&crew->watch);
    uv_cond_broadcast(&crew->reserve);
    for (uint32_t i = 0; i < crew->started; i++) {
        uv_thread_join(&crew->threads[i].thread);
        scratch_space_close(&crew->threads[i].scratch);
    }
    uv_cond_destroy(&crew->watch);
    uv_cond_destroy(&crew->reserve);
    free(crew->lengths_ns);
}
