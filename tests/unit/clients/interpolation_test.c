// Render ticks and interpolated poses, against formulas. The room is at 60 Hz with a delay of 6
// ticks.
#include <inttypes.h>

#include "play_server.h"

#define NEW_BODY "'added_bodies':[{'id':1}],"
#define FIRST "'keyframe':true," NEW_BODY

static uint64_t ticks_us(double ticks)
{
    return (uint64_t)llround(ticks * 1e6 / 60);
}

/// Body 1 is at `x`, turned by `angle` about y.
static void send_pose(orr_client *client, uint64_t tick, const char *fields, double x, double angle)
{
    say(client,
        "{'snapshot':{'tick':%" PRIu64 ",%s'plain':{'ids':[1],'positions':[%.9g,0,0],"
        "'rotations':[0,%.9g,0,%.9g]}}}",
        tick, fields, x, sin(angle / 2), cos(angle / 2));
    assert_int_equal(drain(client), ORR_CLIENT_EVENT_SNAPSHOT);
}

static void send_empty(orr_client *client, uint64_t tick, const char *fields)
{
    say(client, "{'snapshot':{%s'tick':%" PRIu64 "}}", fields, tick);
    assert_int_equal(drain(client), ORR_CLIENT_EVENT_SNAPSHOT);
}

static orr_client_pose pose_at(const orr_client *client, double tick)
{
    return orr_client_interpolate(orr_client_body_at(client, 0), tick);
}

static double x_at(const orr_client *client, double tick)
{
    return pose_at(client, tick).position[0];
}

static void steady_motion_is_drawn_exactly_the_delay_behind_at_any_tick(void **state)
{
    (void)state;
    const uint64_t starts[] = {0, (1U << 16) - 50, (1ULL << 32) - 50};
    for (int i = 0; i < 3; i++) {
        orr_client *client = joined_client(NULL);
        for (int tick = 0; tick < 100; tick += 2) {
            clock_us = ticks_us(tick);
            send_pose(client, starts[i] + (uint64_t)tick, tick ? "" : FIRST, 0.5 * tick,
                      0.3 * tick);
            double drawn = orr_client_render_tick(client, ticks_us(tick + 0.7));
            double expected = fmax(tick + 0.7 - 6, 0);
            assert_near(drawn - (double)starts[i], expected, 1e-4);
            orr_client_pose pose = pose_at(client, drawn);
            assert_near(pose.position[0], 0.5 * expected, 1e-4);
            assert_near(pose.rotation[1], sin(0.15 * expected), 1e-4);
            assert_near(pose.rotation[3], cos(0.15 * expected), 1e-4);
        }
        orr_client_destroy(client);
    }
}

static void rotation_takes_the_shorter_arc_at_a_constant_rate(void **state)
{
    (void)state;
    const double full_turn = 2 * acos(-1);
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        double from = random_between(&seed, -9, 9), to = random_between(&seed, -9, 9);
        double part = random_between(&seed, 0, 1);
        orr_client *client = joined_client(NULL);
        send_pose(client, 0, FIRST, 0, from);
        send_pose(client, 2, "", 0, to);
        double angle = from + part * remainder(to - from, full_turn);
        orr_client_pose pose = pose_at(client, 2 * part);
        assert_near(pose.rotation[1], sin(angle / 2), 1e-5);
        assert_near(pose.rotation[3], cos(angle / 2), 1e-5);
        orr_client_destroy(client);
    }
}

static void a_body_that_rested_moves_only_in_the_last_interval(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    send_pose(client, 0, FIRST, 1, 0);
    for (uint64_t tick = 2; tick <= 600; tick += 2)
        send_empty(client, tick, "");
    send_pose(client, 602, "", 3, 0);
    send_empty(client, 604, "");
    assert_near(x_at(client, 597), 1, 0);
    assert_near(x_at(client, 600), 1, 0);
    assert_near(x_at(client, 601.5), 2.5, 1e-12);
    assert_near(x_at(client, 603), 3, 0);
    orr_client_destroy(client);
}

static void a_body_that_a_budget_passes_over_keeps_to_its_line(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    send_pose(client, 0, FIRST, 0, 0);
    for (uint64_t tick = 2; tick <= 40; tick += 2) {
        if (tick % 10 == 0)
            send_pose(client, tick, "'partial':true,", (double)tick, 0.01 * (double)tick);
        else
            send_empty(client, tick, "'partial':true,");
        const double drawn = (double)tick - 2.5;
        assert_near(x_at(client, drawn), tick < 10 ? 0 : drawn, 1e-9);
        assert_near(pose_at(client, drawn).rotation[1], tick < 10 ? 0 : sin(0.005 * drawn), 1e-6);
    }
    assert_near(x_at(client, 81), 40, 0);
    orr_client_destroy(client);
}

static void a_new_body_waits_at_its_first_pose(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    send_empty(client, 10, "'keyframe':true,");
    send_pose(client, 12, NEW_BODY, 50, 0);
    assert_near(x_at(client, 11), 50, 0);
    send_pose(client, 14, "", 52, 0);
    assert_near(x_at(client, 11), 50, 0);
    assert_near(x_at(client, 13), 51, 1e-12);
    orr_client_destroy(client);
}

static void a_pause_is_reached_held_stepped_and_left_without_going_back(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    for (int tick = 0; tick <= 20; tick += 2) {
        clock_us = ticks_us(tick);
        send_pose(client, (uint64_t)tick, tick ? "" : FIRST, tick, 0);
    }
    send_empty(client, 20, "'paused':true,");
    assert_near(orr_client_render_tick(client, ticks_us(23)), 17, 1e-4);
    assert_near(orr_client_render_tick(client, clock_us = ticks_us(60)), 20, 0);

    send_pose(client, 20, "'paused':true,", -5, 0);
    assert_near(x_at(client, orr_client_render_tick(client, clock_us)), -5, 0);
    assert_near(x_at(client, 19), 19, 1e-12);

    send_pose(client, 21, "'paused':true,", -4, 0);
    assert_near(orr_client_render_tick(client, ticks_us(65.5)), 20.5, 1e-4);
    assert_near(orr_client_render_tick(client, clock_us = ticks_us(70)), 21, 0);

    send_empty(client, 21, "");
    for (int elapsed = 2; elapsed <= 20; elapsed += 2) {
        clock_us = ticks_us(70 + elapsed);
        send_empty(client, 21 + (uint64_t)elapsed, "");
        assert_near(orr_client_render_tick(client, clock_us), fmax(21, 21 + elapsed - 6), 1e-4);
    }
    orr_client_destroy(client);
}

static void jitter_and_drift_barely_move_the_render_tick(void **state)
{
    (void)state;
    // Snapshots take 2 to 4 ticks to arrive, and the server's clock runs 0.1% slow.
    const double slowness = 1.001;
    uint64_t seed = 11;
    orr_client *client = joined_client(
        &(orr_client_def){sizeof(orr_client_def), NULL, 100000, 0, .memory_limit_bytes = 1 << 20});
    double previous = 0;
    for (int tick = 0; tick < 6000; tick += 2) {
        clock_us = ticks_us(tick * slowness + random_between(&seed, 2, 4));
        send_pose(client, (uint64_t)tick, tick ? "" : FIRST, tick, 0);
        double drawn = orr_client_render_tick(client, ticks_us(tick * slowness + 4));
        if (tick > 100) {
            assert_near(drawn, tick + 4 - 3 - 6, 0.6);
            assert_near(drawn - previous, 2, 0.2);
            assert_near(x_at(client, drawn), drawn, 1e-9);
        }
        previous = drawn;
    }
    orr_client_destroy(client);
}

static void a_stall_holds_the_newest_pose_and_then_recovers(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    send_pose(client, 0, FIRST, 0, 0);
    clock_us = ticks_us(2);
    send_pose(client, 2, "", 2, 0);
    assert_near(orr_client_render_tick(client, ticks_us(100)), 2, 0);
    for (int tick = 4; tick <= 240; tick += 2) {
        clock_us = ticks_us(fmax(tick, 120));
        send_pose(client, (uint64_t)tick, "", tick, 0);
        double drawn = orr_client_render_tick(client, clock_us);
        assert_near(x_at(client, drawn), drawn, 1e-9);
    }
    assert_near(orr_client_render_tick(client, clock_us), 240 - 6, 0.1);
    orr_client_destroy(client);
}

static void a_keyframe_from_earlier_starts_afresh(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    send_pose(client, 100, FIRST, 1, 0);
    send_pose(client, 102, "", 2, 0);
    send_pose(client, 40, FIRST, 7, 0);
    assert_near(orr_client_render_tick(client, clock_us), 40, 0);
    assert_near(x_at(client, 40), 7, 0);
    orr_client_destroy(client);
}

static void without_a_delay_the_newest_snapshot_is_drawn(void **state)
{
    (void)state;
    orr_client_def def = orr_default_client();
    def.interpolation_delay_us = 0;
    orr_client *client = joined_client(&def);
    send_pose(client, 0, FIRST, 1, 0);
    send_pose(client, 2, "", 2, 0);
    assert_near(orr_client_render_tick(client, clock_us), 2, 0);
    assert_near(x_at(client, 1), 2, 0);
    orr_client_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_motion_is_drawn_exactly_the_delay_behind_at_any_tick),
        cmocka_unit_test(rotation_takes_the_shorter_arc_at_a_constant_rate),
        cmocka_unit_test(a_body_that_rested_moves_only_in_the_last_interval),
        cmocka_unit_test(a_body_that_a_budget_passes_over_keeps_to_its_line),
        cmocka_unit_test(a_new_body_waits_at_its_first_pose),
        cmocka_unit_test(a_pause_is_reached_held_stepped_and_left_without_going_back),
        cmocka_unit_test(jitter_and_drift_barely_move_the_render_tick),
        cmocka_unit_test(a_stall_holds_the_newest_pose_and_then_recovers),
        cmocka_unit_test(a_keyframe_from_earlier_starts_afresh),
        cmocka_unit_test(without_a_delay_the_newest_snapshot_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
