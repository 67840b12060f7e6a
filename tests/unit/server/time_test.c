// Clock sync, the adaptive delay and rewound shots, through a slow link. Rooms run at 60 Hz and
// send 30 snapshots a second, and a frame is drawn every 8 ms.
#include "far_player.h"

#define FRAME_MS 8
#define FRAMES_A_SECOND 125

static far_player ann;

static const far_link jittery = {.delay_ms = 40, .jitter_ms = 20, .drift = 1e-4};
static const far_link lossy = {.delay_ms = 40, .jitter_ms = 20, .loss = 0.02, .resend_ms = 150};

static int tear_down(void **state)
{
    far_stop(&ann);
    return rig_tear_down(state);
}

#define far_test(name) cmocka_unit_test_setup_teardown(name, rig_set_up, tear_down)

static const orr_client_time *next_frame(void)
{
    far_run_ms(&ann, FRAME_MS);
    orr_client_render_tick(ann.client, far_now_us(&ann));
    return orr_client_sync(ann.client, far_now_us(&ann));
}

static const orr_client_time *play_s(int seconds)
{
    for (int frame = 1; frame < seconds * FRAMES_A_SECOND; frame++)
        next_frame();
    return next_frame();
}

static void expect_sync_for_s(int seconds, double tolerance_ms)
{
    for (int frame = 0; frame < seconds * FRAMES_A_SECOND; frame++) {
        const double tick = next_frame()->tick;
        assert_near(tick, far_true_tick(&ann), tolerance_ms * 0.06);
    }
}

// One ping alone can be out by half the jitter, 10 ms, and a resent one by 75 ms more.
static void sync_beats_any_one_ping_despite_jitter_resends_and_drift(void **state)
{
    far_link link = lossy;
    link.loss = 0.05;
    link.drift = 5e-4;
    far_start(&ann, *state, DRIFTING_BALL, link, NULL);
    play_s(2);
    expect_sync_for_s(60, 7);
    // An answer is held up if its ping, itself or one of the five snapshots before it is resent:
    // over 30% of them. That is half of 32 over one time in seventy, but seldom three quarters.
    assert_in_range(next_frame()->round_trip_us, 80000, 122000);
    assert_near(next_frame()->pace, 1, 0);
}

static void commands_aimed_at_the_command_tick_apply_at_it_without_much_waiting(void **state)
{
    far_start(&ann, *state, DRIFTING_BALL, jittery, NULL);
    for (int round = 0; round < 200; round++) {
        const uint64_t tick = next_frame()->command_tick;
        // The way there takes at most 60 ms, and the margin is about the jitter. The first round
        // has only the join to go by, which places the room to within half a tick. Its lead so
        // varies by 20 ms and a tick, 37 ms, and cannot be kept between 60 and 95.
        assert_true((double)tick - far_true_tick(&ann) < (60 + 20 + 15) * 0.06 + (round ? 0 : 0.5));
        orr_client_aim_next(ann.client, tick);
        const uint64_t request =
            orr_client_impulse(ann.client, orr_client_by_id(1), (double[]){1, 0, 0}, NULL, NULL);
        far_await(&ann, request);
        assert_int_equal(ann.reply_tick, tick);
        far_run_ms(&ann, 80);
        assert_int_equal(next_frame()->applied_request, request);
    }
}

static void sync_follows_a_pause_and_outlives_a_reconnection(void **state)
{
    far_start(&ann, *state, DRIFTING_BALL, jittery, NULL);
    talker *admin = rig_member(*state, "far", "admin", 0);
    play_s(2);
    ask(admin, "'pause': {}");
    const orr_client_time *time = play_s(1);
    assert_near(time->pace, 0, 0);
    assert_near(time->tick, (double)world_tick(ann.world), 0);
    assert_near(orr_client_render_tick(ann.client, far_now_us(&ann)), time->tick, 0);
    ask(admin, "'resume': {}");
    far_run_ms(&ann, 120);
    expect_sync_for_s(1, 17 + 20);
    expect_sync_for_s(2, 7);

    far_cut(&ann);
    ann.link.delay_ms = 90;
    expect_sync_for_s(4, 17 + 20);
    expect_sync_for_s(2, 7);
    assert_near((double)next_frame()->round_trip_us, 200000, 15000);
}

typedef struct drawing {
    int starved_frames;
    /// Of the frames that were not starved, as a share of the room's own pace.
    double slowest, fastest;
    /// Behind the room itself.
    double mean_lag_ms, most_lag_ms;
} drawing;

static drawing draw_s(int seconds, double pace)
{
    drawing seen = {.slowest = INFINITY};
    uint64_t before_us = far_now_us(&ann);
    double before = orr_client_render_tick(ann.client, before_us);
    for (const uint64_t end_us = before_us + (uint64_t)seconds * 1000000; before_us < end_us;) {
        next_frame();
        const uint64_t now_us = far_now_us(&ann);
        const double tick = orr_client_render_tick(ann.client, now_us);
        const double speed = (tick - before) / ((double)(now_us - before_us) * 60e-6 * pace);
        assert_true(speed >= 0);
        // Only the newest snapshot's tick is ever whole.
        seen.starved_frames += tick == floor(tick);
        if (tick != floor(tick)) {
            seen.slowest = fmin(seen.slowest, speed);
            seen.fastest = fmax(seen.fastest, speed);
        }
        const double lag_ms = ((double)ann.tick - tick) / 0.06;
        seen.mean_lag_ms += lag_ms / (seconds * FRAMES_A_SECOND);
        seen.most_lag_ms = fmax(seen.most_lag_ms, lag_ms);
        before = tick;
        before_us = now_us;
    }
    return seen;
}

// No frame starves if the lag covers the way, its jitter and one interval.
static void the_delay_is_just_enough_and_changes_gently_with_the_jitter(void **state)
{
    far_start(&ann, *state, DRIFTING_BALL, jittery, NULL);
    play_s(1);
    assert_int_equal(draw_s(7, 1).starved_frames, 0);
    const uint64_t jitters_ms[] = {20, 60, 2};
    for (int i = 0; i < 3; i++) {
        ann.link.jitter_ms = jitters_ms[i];
        const drawing settling = draw_s(12, 1), settled = draw_s(15, 1);
        assert_true(settling.slowest > 0.899 && settling.fastest < 1.101);
        assert_true(settled.starved_frames == 0);
        assert_true(settled.most_lag_ms < 40 + 1.1 * (double)jitters_ms[i] + 1000.0 / 30 + 10);
    }
    assert_near((double)next_frame()->interpolation_delay_us, 1e6 / 30 + 6000, 2000);
}

// With a delay that allowed only for jitter, each resend would starve 150 ms: 9% of all frames.
static void resends_earn_a_longer_delay_which_goes_once_the_link_has_mended(void **state)
{
    far_start(&ann, *state, DRIFTING_BALL, lossy, NULL);
    play_s(10);
    const drawing stalling = draw_s(40, 1);
    assert_true(stalling.starved_frames < 0.01 * 40 * FRAMES_A_SECOND);
    assert_true(stalling.mean_lag_ms < 40 + 1.2 * (20 + 150) + 1000.0 / 30 + 10);
    // No client can keep every frame within that. The server's window allows for 150 ms, so a
    // resent acknowledgement can make it withhold snapshots, and the next may be resent in its
    // turn. Then the newest that there is to draw is older by two resends and the jitter of both
    // ways.
    assert_true(stalling.most_lag_ms < 40 + 2 * (20 + 150) + 1000.0 / 30 + 10);

    ann.link = (far_link){.delay_ms = 40, .resend_ms = 2000};
    ann.link.loss = 1;
    far_run_ms(&ann, 40);
    ann.link.loss = 0;
    // The stall, the arrivals that are kept, and making up 250 ms at a tenth of the pace.
    draw_s(2 + 9 + 5, 1);
    assert_true(draw_s(2, 1).most_lag_ms < 40 + 1000.0 / 30 + 10);
}

static void both_clocks_slow_down_with_an_overloaded_room_and_recover(void **state)
{
    rig *server = *state;
    far_start(&ann, server, DRIFTING_BALL, jittery, NULL);
    play_s(2);
    server->slow_job = server->newest_job;
    server->slow_turn_ns = 25 * NS_PER_MS;
    const double pace = 1000.0 / 60 / 25;
    draw_s(20, pace);
    const drawing slow = draw_s(10, pace);
    assert_int_equal(slow.starved_frames, 0);
    assert_true(slow.slowest > 0.85 && slow.fastest < 1.15);
    const orr_client_time *time = next_frame();
    assert_near(time->pace, pace, 0.03);
    assert_near(time->tick, (double)ann.tick + 0.5, 1.5);
    server->slow_job = NULL;
    play_s(2);
    expect_sync_for_s(1, 7);
}

// The target is 2 cm wide, and moves 8 cm in a tick: so the fraction of the tick matters too.
static void a_shot_at_a_moving_target_hits_only_when_it_is_rewound(void **state)
{
    far_start(&ann, *state,
              "'gravity': [0, 0, 0], 'max_rewind': 0.5, 'bodies': [{'velocity': [5, 0, 0], "
              "'shapes': [{'sphere': {'radius': 0.01}}]}]",
              jittery, NULL);
    play_s(1);
    for (int shot = 0; shot < 40; shot++) {
        next_frame();
        const double tick = orr_client_render_tick(ann.client, far_now_us(&ann));
        const orr_client_pose drawn =
            orr_client_interpolate(orr_client_body_at(ann.client, 0), tick);
        orr_client_query_def aim =
            orr_default_client_query((double[]){drawn.position[0], 0, 9}, (double[]){0, 0, -1});
        if (shot % 2)
            aim.tick = tick;
        far_await(&ann, orr_client_cast_ray(ann.client, &aim));
        assert_int_equal(ann.status, ORR_CLIENT_OK);
        assert_int_equal(ann.hit_body, shot % 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        far_test(sync_beats_any_one_ping_despite_jitter_resends_and_drift),
        far_test(commands_aimed_at_the_command_tick_apply_at_it_without_much_waiting),
        far_test(sync_follows_a_pause_and_outlives_a_reconnection),
        far_test(the_delay_is_just_enough_and_changes_gently_with_the_jitter),
        far_test(resends_earn_a_longer_delay_which_goes_once_the_link_has_mended),
        far_test(both_clocks_slow_down_with_an_overloaded_room_and_recover),
        far_test(a_shot_at_a_moving_target_hits_only_when_it_is_rewound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
