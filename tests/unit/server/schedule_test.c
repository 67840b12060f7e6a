// The scheduling policy and the arithmetic of deadlines, on a fake clock.
#include "room/tick_clock.h"
#include "support/test.h"
#include "workers/schedule.h"

/// Adds a job whose first turn takes no time, and whose second is due at `due_ns`.
static void add_due_at(schedule *plan, job *added, uint64_t due_ns)
{
    assert_true(schedule_add(plan, added, 0));
    assert_ptr_equal(schedule_take(plan, 0), added);
    schedule_finish(plan, added, due_ns, 0);
}

static void jobs_come_out_in_order_of_deadline_and_never_early(void **state)
{
    (void)state;
    enum {
        COUNT = 500
    };
    static job jobs[COUNT];
    uint64_t due_ns[COUNT];
    schedule plan = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        due_ns[i] = 10 + random_below(&seed, 1000);
        add_due_at(&plan, &jobs[i], due_ns[i]);
    }
    for (size_t i = 0; i < COUNT; i += 7) {
        due_ns[i] = 1 + i % 9;
        schedule_wake(&plan, &jobs[i], due_ns[i]);
    }
    uint64_t last_ns = 0;
    size_t taken_count = 0;
    for (uint64_t now_ns = 0; now_ns <= 1100; now_ns += 50) {
        for (job *taken; (taken = schedule_take(&plan, now_ns)) != NULL; taken_count++) {
            assert_in_range(due_ns[taken - jobs], last_ns, now_ns);
            last_ns = due_ns[taken - jobs];
            schedule_finish(&plan, taken, JOB_DONE, now_ns);
        }
        assert_true(schedule_next_due_ns(&plan) > now_ns);
    }
    assert_int_equal(taken_count, COUNT);
    schedule_release(&plan);
}

static void a_job_woken_during_its_turn_gets_another_but_never_two_at_once(void **state)
{
    (void)state;
    schedule plan = {0};
    job only = {0};
    add_due_at(&plan, &only, JOB_WHEN_WOKEN);
    assert_null(schedule_take(&plan, 100));
    schedule_wake(&plan, &only, 100);
    assert_ptr_equal(schedule_take(&plan, 100), &only);
    schedule_wake(&plan, &only, 101);
    assert_null(schedule_take(&plan, 102));
    schedule_finish(&plan, &only, JOB_WHEN_WOKEN, 103);
    assert_ptr_equal(schedule_take(&plan, 103), &only);
    schedule_finish(&plan, &only, JOB_DONE, 104);
    schedule_wake(&plan, &only, 105);
    assert_null(schedule_take(&plan, 106));
    schedule_release(&plan);
}

static void jobs_that_are_always_late_share_a_worker_by_time_and_not_by_turns(void **state)
{
    (void)state;
    const uint64_t turn_ns[] = {NS_PER_MS, 20 * NS_PER_MS};
    uint64_t used_ns[2] = {0};
    job jobs[2] = {0};
    schedule plan = {0};
    assert_true(schedule_add(&plan, &jobs[0], 0) && schedule_add(&plan, &jobs[1], 0));
    for (uint64_t now_ns = 0; now_ns < 10 * NS_PER_S;) {
        job *taken = schedule_take(&plan, now_ns);
        now_ns += turn_ns[taken - jobs];
        used_ns[taken - jobs] += turn_ns[taken - jobs];
        schedule_finish(&plan, taken, 0, now_ns);
    }
    assert_near((double)used_ns[0] / (double)used_ns[1], 1, 0.1);
    schedule_release(&plan);
}

static void an_extra_thread_takes_the_earliest_of_the_jobs_that_are_short_enough(void **state)
{
    (void)state;
    enum {
        COUNT = 200
    };
    static job jobs[COUNT];
    schedule plan = {0};
    uint64_t seed = 5;
    size_t short_count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        add_due_at(&plan, &jobs[i], 1 + random_below(&seed, 1000));
        jobs[i].peak_turn_ns = random_below(&seed, 100);
        short_count += jobs[i].peak_turn_ns <= 30;
    }
    uint64_t last_ns = 0;
    for (job *taken; (taken = schedule_take_within(&plan, 1000, 30)) != NULL; short_count--) {
        assert_in_range(taken->peak_turn_ns, 0, 30);
        assert_in_range(taken->due_ns, last_ns, 1000);
        last_ns = taken->due_ns;
    }
    assert_int_equal(short_count, 0);
    assert_non_null(schedule_take(&plan, 1000));
    schedule_release(&plan);
}

static void a_turn_starts_beside_the_workers_only_if_theirs_are_far_longer(void **state)
{
    (void)state;
    static const struct {
        uint32_t workers, count;
        uint64_t lengths_ms[3], longest_ms;
    } cases[] = {
        {2, 1, {900}, 0},      {1, 1, {10}, 0},           {1, 1, {12}, 3},
        {1, 2, {900, 1}, 0},   {2, 2, {900, 1}, 225},     {2, 3, {1, 900, 1}, 0},
        {1, 2, {900, 40}, 10}, {2, 3, {900, 40, 80}, 20},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint64_t lengths_ns[3];
        for (size_t k = 0; k < 3; k++)
            lengths_ns[k] = cases[i].lengths_ms[k] * NS_PER_MS;
        assert_int_equal(
            schedule_longest_extra_turn_ns(lengths_ns, cases[i].count, cases[i].workers),
            cases[i].longest_ms * NS_PER_MS);
    }
}

static void a_tick_is_due_exactly_when_the_clock_first_shows_it(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (uint32_t rate = 1; rate <= 240; rate++) {
        tick_clock clock = tick_clock_make(rate, rate);
        const uint64_t start_ns = random_bits(&seed) >> 6;
        const uint64_t first = random_bits(&seed) >> 20;
        tick_clock_start(&clock, first, start_ns);
        assert_int_equal(tick_clock_tick_at(&clock, start_ns), first);
        assert_in_range(tick_clock_due_ns(&clock, first + 1) - start_ns, 1, NS_PER_S / rate + 1);

        const uint64_t tick = first + 1 + random_below(&seed, 1000000);
        const uint64_t due_ns = tick_clock_due_ns(&clock, tick);
        assert_int_equal(tick_clock_tick_at(&clock, due_ns), tick);
        assert_int_equal(tick_clock_tick_at(&clock, due_ns - 1), tick - 1);
        const uint64_t year_s = UINT64_C(365) * 86400;
        assert_int_equal(tick_clock_due_ns(&clock, tick + year_s * rate),
                         due_ns + year_s * NS_PER_S);
        assert_int_equal(tick_clock_due_ns(&clock, UINT64_MAX), UINT64_MAX);
    }
}

static void rooms_made_at_one_moment_are_spread_evenly_over_the_period(void **state)
{
    (void)state;
    uint64_t rooms_in_ms[17] = {0};
    for (uint64_t serial = 0; serial < 160; serial++) {
        tick_clock clock = tick_clock_make(60, serial);
        tick_clock_start(&clock, 0, NS_PER_S);
        rooms_in_ms[(tick_clock_due_ns(&clock, 1) - NS_PER_S) / NS_PER_MS]++;
    }
    for (size_t i = 0; i < 17; i++)
        assert_true(rooms_in_ms[i] <= 12);
}

static void a_room_catches_up_on_a_quarter_of_a_second_and_no_more(void **state)
{
    (void)state;
    tick_clock clock = tick_clock_make(60, 0);
    tick_clock_start(&clock, 100, NS_PER_S);
    assert_false(tick_clock_limit_lag(&clock, 100, NS_PER_S + 250 * NS_PER_MS));
    assert_true(tick_clock_limit_lag(&clock, 100, 60 * NS_PER_S));
    assert_int_equal(tick_clock_tick_at(&clock, 60 * NS_PER_S), 115);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_come_out_in_order_of_deadline_and_never_early),
        cmocka_unit_test(a_job_woken_during_its_turn_gets_another_but_never_two_at_once),
        cmocka_unit_test(jobs_that_are_always_late_share_a_worker_by_time_and_not_by_turns),
        cmocka_unit_test(an_extra_thread_takes_the_earliest_of_the_jobs_that_are_short_enough),
        cmocka_unit_test(a_turn_starts_beside_the_workers_only_if_theirs_are_far_longer),
        cmocka_unit_test(a_tick_is_due_exactly_when_the_clock_first_shows_it),
        cmocka_unit_test(rooms_made_at_one_moment_are_spread_evenly_over_the_period),
        cmocka_unit_test(a_room_catches_up_on_a_quarter_of_a_second_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
