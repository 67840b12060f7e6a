// A predicted character against the server's own, with round trips of 100 ms. Rooms run at 60 Hz,
// and a frame is drawn every 8 ms.
#include "far_player.h"

#define FRAME_MS 8
#define CHARACTER(settings)                                                                        \
    "{'owner': 'ann', 'position': [0, 0.9, 0], 'mass': 80, 'character': {" settings "}, "          \
    "'shapes': [{'capsule': {'radius': 0.3, 'half_height': 0.6}}]}"
#define BLOCK(position, half_extents, more)                                                        \
    ", {'motion': 'static', 'position': " position more                                            \
    ", 'shapes': [{'box': {'half_extents': " half_extents "}}]}"
#define LEVEL(blocks) "'bodies': [" CHARACTER("") ", " GROUND blocks "]"

enum {
    MOST_FRAMES = 4096,
};

static far_player ann;
static orr_client_prediction frames[MOST_FRAMES];
static size_t frame_count;
static orr_vec3 truth[MOST_FRAMES];

static const far_link link = {.delay_ms = 45, .jitter_ms = 10};

static int tear_down(void **state)
{
    far_stop(&ann);
    return rig_tear_down(state);
}

#define far_test(name) cmocka_unit_test_setup_teardown(name, rig_set_up, tear_down)

// Returns the last frame.
static const orr_client_prediction *drive_ms(int duration_ms, double x, double z, bool jump)
{
    for (int elapsed_ms = 0; elapsed_ms < duration_ms; elapsed_ms += FRAME_MS) {
        const orr_client_prediction *now =
            orr_client_drive(ann.client, orr_client_by_id(1), (double[]){x, 0, z},
                             jump && elapsed_ms == 0, far_now_us(&ann));
        assert_non_null(now);
        frames[frame_count++] = *now;
        const uint64_t before = ann.tick;
        far_run_ms(&ann, FRAME_MS);
        assert_true(frame_count < MOST_FRAMES && ann.tick < MOST_FRAMES);
        for (uint64_t tick = before + 1; tick <= ann.tick; tick++)
            truth[tick] = far_true_position(&ann, 1);
    }
    return &frames[frame_count - 1];
}

static void start(void **state, const char *fields, const orr_client_join_def *join)
{
    far_start(&ann, *state, fields, link, join);
    frame_count = 0;
    drive_ms(1000, 0, 0, false);
    frame_count = 0;
}

// The farthest that any of these frames was drawn from where the server later had it.
static double worst_error(size_t first, size_t end)
{
    double worst = 0;
    for (size_t i = first; i < end; i++) {
        const size_t tick = (size_t)frames[i].tick;
        assert_true(tick < ann.tick);
        const orr_vec3 a = truth[tick], b = truth[tick + 1];
        const double part = frames[i].tick - (double)tick, *drawn = frames[i].pose.position;
        worst = fmax(worst, hypot(hypot(a.x + part * (b.x - a.x) - drawn[0],
                                        a.y + part * (b.y - a.y) - drawn[1]),
                                  a.z + part * (b.z - a.z) - drawn[2]));
    }
    return worst;
}

static double longest_move(void)
{
    double longest = 0;
    for (size_t i = 1; i < frame_count; i++) {
        const double *a = frames[i - 1].pose.position, *b = frames[i].pose.position;
        longest = fmax(longest, hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]));
    }
    return longest;
}

static size_t wander(void)
{
    uint64_t seed = 4;
    for (int turn = 0; turn < 50; turn++) {
        const double x = random_between(&seed, -9, 9), z = random_between(&seed, -9, 9);
        const int duration_ms = 8 + (int)random_below(&seed, 500);
        drive_ms(duration_ms, x, z, random_below(&seed, 4) == 0);
    }
    const size_t end = frame_count;
    drive_ms(300, 0, 0, false);
    return end;
}

// Without prediction it would be 8 m/s times 100 ms out. Rounding to 1/512 m accounts for 2 mm.
static void on_open_ground_running_and_jumping_are_predicted_to_3_mm(void **state)
{
    start(state, LEVEL(""), NULL);
    assert_near(worst_error(0, wander()), 0, 0.003);
}

static void a_characters_own_settings_and_the_rooms_gravity_are_used(void **state)
{
    orr_client_join_def join = orr_default_client_join("far", ORR_CLIENT_ROLE_PLAYER);
    join.encoding = ORR_CLIENT_ENCODING_PLAIN;
    join.snapshot_rate = 10;
    start(state,
          "'gravity': [0, -20, 0], 'bodies': [" CHARACTER(
              "'max_speed': 5, 'acceleration': 15, 'air_acceleration': 2, 'jump_speed': 7") //
          ", " GROUND "]",
          &join);
    assert_near(worst_error(0, wander()), 0, 0.003);
}

static void it_moves_within_a_tick_and_long_before_the_server_hears(void **state)
{
    start(state, LEVEL(""), NULL);
    const orr_client_prediction *now = drive_ms(40, 8, 0, true);
    assert_true(now->pose.position[0] > 0.005 && now->pose.position[1] > 0.95 && !now->on_ground);
    assert_near(far_true_position(&ann, 1).x, 0, 1e-4);
    assert_null(orr_client_drive(ann.client, orr_client_by_id(2), NULL, false, far_now_us(&ann)));
}

static void it_stops_at_a_wall_slides_along_it_into_a_corner_and_walks_away(void **state)
{
    start(state, LEVEL(BLOCK("[4, 2, 0]", "[1, 2, 20]", "") BLOCK("[0, 2, 10]", "[20, 2, 1]", "")),
          NULL);
    const double legs[][3] = {{2000, 5, 0}, {2000, 5, 3}, {2400, 5, 3}, {1000, -5, -1}};
    for (int leg = 0; leg < 4; leg++) {
        drive_ms((int)legs[leg][0] - 400, legs[leg][1], legs[leg][2], false);
        const size_t first = frame_count;
        drive_ms(200, legs[leg][1], legs[leg][2], false);
        const size_t end = frame_count;
        drive_ms(200, legs[leg][1], legs[leg][2], false);
        assert_near(worst_error(first, end), 0, 0.03);
    }
}

static void it_climbs_a_ramp_and_falls_from_its_end(void **state)
{
    start(state, LEVEL(BLOCK("[5, 0, 0]", "[8, 0.1, 5]", ", 'rotation': [0, 0, 0.174, 0.985]")),
          NULL);
    drive_ms(2200, 4, 0, false);
    const size_t climbing = frame_count;
    drive_ms(400, 4, 0, false);
    const size_t near_top = frame_count;
    drive_ms(2500, 4, 0, false);
    const size_t landed = frame_count;
    assert_true(drive_ms(400, 4, 0, false)->on_ground);
    assert_near(worst_error(climbing, near_top), 0, 0.03);
    assert_near(worst_error(landed, landed + 20), 0, 0.03);
    size_t falling_frames = 0;
    for (size_t i = near_top; i < landed; i++) {
        falling_frames += !frames[i].on_ground;
        assert_true(frames[i].pose.position[1] > 0.85);
    }
    // The drop of 2.8 m takes 0.75 s, less what passes before it is seen.
    assert_true(falling_frames * FRAME_MS > 400);
}

static void a_knock_is_smoothed_and_a_teleport_is_shown_at_once(void **state)
{
    start(state, LEVEL(""), NULL);
    talker *admin = rig_member(*state, "far", "admin", 0);
    ask(admin, "'command': {'impulse': {'body': 1, 'linear': [400, 480, 0]}}");
    drive_ms(600, 0, 0, false);
    const size_t aloft = frame_count;
    drive_ms(1400, 0, 0, false);
    assert_near(worst_error(aloft, frame_count - 30), 0, 0.06);
    // It is first seen about 0.15 s into a flight at 8 m/s, which is over a metre to make up.
    assert_true(longest_move() < 0.2);

    frame_count = 0;
    ask(admin, "'command': {'set_state': {'body': 1, 'position': [50, 0.9, 0]}}");
    drive_ms(500, 0, 0, false);
    for (size_t i = 0; i < frame_count; i++)
        if (frames[i].pose.position[0] > 5)
            assert_near(frames[i].pose.position[0], 50, 0.01);
    assert_true(longest_move() > 45);
}

static void refused_steering_is_undone_and_is_not_predicted_until_it_is_accepted(void **state)
{
    start(state, "'players': {}, " LEVEL(""), NULL);
    talker *admin = rig_member(*state, "far", "admin", 0);
    ask(admin, "'command': {'set_body': {'body': 1, 'owner': 'bob'}}");
    drive_ms(1000, 5, 0, false);
    frame_count = 0;
    assert_near(drive_ms(1000, 5, 0, false)->pose.position[0], 0, 0.005);
    assert_near(longest_move(), 0, 0.001);
    assert_in_range(ann.refusals, 6, 9);

    ask(admin, "'command': {'set_body': {'body': 1, 'owner': 'ann'}}");
    assert_near(drive_ms(1200, 5, 0, false)->velocity[0], 5, 0.1);
    assert_near(worst_error(frame_count - 40, frame_count - 20), 0, 0.02);
}

static void an_input_that_is_held_up_is_replayed_until_the_server_has_applied_it(void **state)
{
    start(state, LEVEL(""), NULL);
    ann.link = (far_link){.delay_ms = 45, .loss = 1, .resend_ms = 500};
    orr_client_drive(ann.client, orr_client_by_id(1), (double[]){5, 0, 0}, true, far_now_us(&ann));
    far_run_ms(&ann, 0);
    ann.link = link;
    const orr_client_prediction *now = drive_ms(320, 5, 0, false);
    assert_near(far_true_position(&ann, 1).x, 0, 1e-4);
    // It stays 0.15 s into the jump that is still to come, where it would by now be 0.3 s.
    assert_true(!now->on_ground && now->velocity[0] > 1 && now->velocity[1] > 3);
    drive_ms(1400, 5, 0, false);
    assert_near(worst_error(frame_count - 40, frame_count - 25), 0, 0.02);
}

static void inputs_that_come_late_or_meet_a_drop_are_made_good(void **state)
{
    start(state, LEVEL(""), NULL);
    ann.link.loss = 0.05;
    ann.link.resend_ms = 150;
    wander();
    ann.link.loss = 0;
    far_cut(&ann);
    assert_near(drive_ms(3000, 0, 4, false)->velocity[2], 4, 0.1);
    assert_near(worst_error(frame_count - 60, frame_count - 20), 0, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        far_test(on_open_ground_running_and_jumping_are_predicted_to_3_mm),
        far_test(a_characters_own_settings_and_the_rooms_gravity_are_used),
        far_test(it_moves_within_a_tick_and_long_before_the_server_hears),
        far_test(it_stops_at_a_wall_slides_along_it_into_a_corner_and_walks_away),
        far_test(it_climbs_a_ramp_and_falls_from_its_end),
        far_test(a_knock_is_smoothed_and_a_teleport_is_shown_at_once),
        far_test(refused_steering_is_undone_and_is_not_predicted_until_it_is_accepted),
        far_test(an_input_that_is_held_up_is_replayed_until_the_server_has_applied_it),
        far_test(inputs_that_come_late_or_meet_a_drop_are_made_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
