// The worker pool, on real threads. Tests wait for conditions, and none measures time.
#include <sched.h>
#include <stdatomic.h>

#include <uv.h>

#include "support/test.h"
#include "workers/pool.h"

#define MAX_TASKS 64

static pool *make_pool(pool_settings settings)
{
    orr_error error;
    pool *made = pool_create(&settings, &error);
    assert_non_null(made);
    return made;
}

static void await_count(const atomic_uint *count, unsigned wanted)
{
    while (*count < wanted)
        sched_yield();
}

static void count_call(void *context, uint32_t index)
{
    ((unsigned *)context)[index]++;
}

/// Counts are plain integers, so that ThreadSanitizer checks the ordering too.
static void check_batches(orr_task_runner runner, unsigned rounds)
{
    uint64_t seed = 3;
    for (unsigned round = 0; round < rounds; round++) {
        unsigned calls[MAX_TASKS] = {0};
        const uint32_t count = random_below(&seed, MAX_TASKS + 1);
        runner.parallel_for(runner.user, count_call, calls, count);
        for (uint32_t i = 0; i < MAX_TASKS; i++)
            assert_int_equal(calls[i], i < count);
    }
}

static void each_task_of_each_batch_runs_exactly_once(void **state)
{
    (void)state;
    pool *workers = make_pool((pool_settings){.workers = 3});
    check_batches(pool_task_runner(workers), 20000);
    pool_destroy(workers);
}

typedef struct counting_job {
    job job;
    atomic_uint turns, retirements, may_end;
} counting_job;

static void count_retirement(job *retired)
{
    ((counting_job *)retired)->retirements++;
}

static uint64_t hold_the_worker(job *turn, orr_workspace *workspace)
{
    (void)workspace;
    counting_job *self = (counting_job *)turn;
    self->turns++;
    await_count(&self->may_end, 1);
    return JOB_DONE;
}

static void a_caller_does_all_its_tasks_itself_when_no_worker_is_idle(void **state)
{
    (void)state;
    pool *workers = make_pool((pool_settings){.workers = 1});
    counting_job busy = {.job = {.run = hold_the_worker, .retire = count_retirement}};
    assert_true(pool_add_job(workers, &busy.job));
    await_count(&busy.turns, 1);
    check_batches(pool_task_runner(workers), 100);
    busy.may_end = 1;
    await_count(&busy.retirements, 1);
    pool_destroy(workers);
}

static void a_long_turn_does_not_keep_another_job_from_an_idle_worker(void **state)
{
    (void)state;
    pool *workers = make_pool((pool_settings){.workers = 3});
    counting_job jobs[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        jobs[i].job = (job){.run = hold_the_worker, .retire = count_retirement};
        assert_true(pool_add_job(workers, &jobs[i].job));
    }
    for (size_t i = 0; i < 3; i++)
        await_count(&jobs[i].turns, 1);
    for (size_t i = 0; i < 3; i++)
        jobs[i].may_end = 1;
    pool_destroy(workers);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(jobs[i].retirements, 1);
}

typedef struct loan {
    pool *workers;
    uv_thread_t caller;
    counting_job job;
    atomic_uint helped;
} loan;

/// A helper's first task adds a job, which the caller's tasks then wait for. That leaves the
/// helper with a choice between the job and all the other tasks.
static void add_a_job_from_a_helper(void *context, uint32_t index)
{
    (void)index;
    loan *self = context;
    const uv_thread_t me = uv_thread_self();
    if (!uv_thread_equal(&me, &self->caller)) {
        if (self->helped++ == 0)
            pool_add_job(self->workers, &self->job.job);
    } else if (self->helped > 0) {
        await_count(&self->job.turns, 1);
    } else {
        sched_yield();
    }
}

static void an_idle_worker_helps_and_leaves_as_soon_as_a_job_is_due(void **state)
{
    (void)state;
    loan borrowed = {.workers = make_pool((pool_settings){.workers = 1}),
                     .caller = uv_thread_self(),
                     .job.job = {.run = hold_the_worker, .retire = count_retirement}};
    const orr_task_runner runner = pool_task_runner(borrowed.workers);
    while (borrowed.helped == 0)
        runner.parallel_for(runner.user, add_a_job_from_a_helper, &borrowed, MAX_TASKS);
    await_count(&borrowed.job.turns, 1);
    assert_int_equal(borrowed.helped, 1);
    borrowed.job.may_end = 1;
    pool_destroy(borrowed.workers);
}

typedef struct periodic_job {
    counting_job counts;
    uint64_t due_ns;
    unsigned early_turns;
} periodic_job;

static uint64_t tick_twenty_times(job *turn, orr_workspace *workspace)
{
    (void)workspace;
    periodic_job *self = (periodic_job *)turn;
    const uint64_t now_ns = uv_hrtime();
    self->early_turns += now_ns < self->due_ns;
    self->due_ns = now_ns + 500000;
    return ++self->counts.turns == 20 ? JOB_DONE : self->due_ns;
}

static void count_report(void *user)
{
    ++*(atomic_uint *)user;
}

static void jobs_run_when_due_and_their_output_is_reported(void **state)
{
    (void)state;
    atomic_uint reports = 0;
    pool *workers =
        make_pool((pool_settings){.workers = 4, .on_turns_ended = count_report, .user = &reports});
    periodic_job jobs[30] = {0};
    for (size_t i = 0; i < 30; i++) {
        jobs[i].counts.job = (job){.run = tick_twenty_times, .retire = count_retirement};
        assert_true(pool_add_job(workers, &jobs[i].counts.job));
    }
    for (size_t i = 0; i < 30; i++) {
        await_count(&jobs[i].counts.retirements, 1);
        assert_int_equal(jobs[i].counts.turns, 20);
        assert_int_equal(jobs[i].early_turns, 0);
    }
    await_count(&reports, 1);
    pool_destroy(workers);
}

static void short_jobs_go_on_while_endless_turns_hold_more_than_every_worker(void **state)
{
    (void)state;
    for (uint32_t count = 1; count <= 2; count++) {
        pool *workers = make_pool((pool_settings){.workers = count});
        counting_job endless[5] = {0};
        for (size_t i = 0; i < 5; i++) {
            endless[i].job = (job){.run = hold_the_worker, .retire = count_retirement};
            assert_true(pool_add_job(workers, &endless[i].job));
            await_count(&endless[i].turns, 1);
        }
        periodic_job light = {.counts.job = {.run = tick_twenty_times, .retire = count_retirement}};
        assert_true(pool_add_job(workers, &light.counts.job));
        await_count(&light.counts.retirements, 1);
        assert_int_equal(light.early_turns, 0);
        for (size_t i = 0; i < 5; i++)
            endless[i].may_end = 1;
        pool_destroy(workers);
        for (size_t i = 0; i < 5; i++)
            assert_int_equal(endless[i].retirements, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_of_each_batch_runs_exactly_once),
        cmocka_unit_test(a_caller_does_all_its_tasks_itself_when_no_worker_is_idle),
        cmocka_unit_test(a_long_turn_does_not_keep_another_job_from_an_idle_worker),
        cmocka_unit_test(an_idle_worker_helps_and_leaves_as_soon_as_a_job_is_due),
        cmocka_unit_test(jobs_run_when_due_and_their_output_is_reported),
        cmocka_unit_test(short_jobs_go_on_while_endless_turns_hold_more_than_every_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
