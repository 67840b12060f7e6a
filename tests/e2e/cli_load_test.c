// `orrery load` counts what it does and leaves no rooms behind. How fast is for the benchmark.
#include <signal.h>
#include <string.h>

#include "cli_process.h"

// Each try runs a process, so this is several seconds at the least.
#define PATIENCE_TRIES 20000

static void assert_only_the_lab_is_left(void)
{
    const json_t *list = parse_json(ORRERY(0, "rooms", "--json")->output);
    assert_int_equal(json_array_size(json_object_get(list, "rooms")), 1);
}

// Players strike only while the run is measuring, so a ball that has moved shows that it is.
static void wait_until_the_ball_is_struck(void)
{
    const json_t *ball = NULL;
    for (int tries = 0; !ball || fabs(number_at(ball, "position.2")) < 0.01; tries++) {
        assert_true(tries < PATIENCE_TRIES);
        ball = body_named(parse_json(ORRERY(0, "watch", "lab", "--json", "--count", "1")->output),
                          "ball");
    }
}

static void wait_for_a_player_in_a_load_room(void)
{
    for (int tries = 0; !strstr(ORRERY(0, "rooms", "--json")->output, "\"players\":1"); tries++)
        assert_true(tries < PATIENCE_TRIES);
}

static void the_report_counts_what_was_asked_for(void **state)
{
    (void)state;
    const json_t *report =
        parse_json(ORRERY(0, "load", "--rooms", "3", "--bodies", "6", "--clients", "7", "--players",
                          "2", "--ping-rate", "10", "--impulse-rate", "5", "--seconds", "2",
                          "--json", "--encoding", "plain")
                       ->output);
    assert_near(number_at(report, "awake_bodies"), 3 * (6 + 1), 0);
    assert_near(number_at(report, "pings"), 2 * 10 * 2, 1);
    assert_near(number_at(report, "commands"), 2 * 5 * 2, 1);
    assert_near(number_at(report, "refused") + number_at(report, "reconnects"), 0, 0);
    assert_near(number_at(report, "tick_rate.target"), 60, 0);
    assert_true(number_at(report, "tick_rate.worst") > 0);
    assert_true(number_at(report, "tick_rate.worst") <= number_at(report, "tick_rate.mean"));
    assert_true(number_at(report, "ping_ms.count") > 0);
    assert_true(number_at(report, "command_to_snapshot_ms.max") > 0);
    // Every body moves in every snapshot: an id and seven floats each, and a few bytes of framing.
    assert_near(number_at(report, "bytes_per_second") / number_at(report, "snapshots_per_second"),
                7 * (1 + 7 * 4) + 16, 12);
    assert_only_the_lab_is_left();
}

static void an_interrupted_run_on_an_existing_room_reports_and_keeps_the_room(void **state)
{
    (void)state;
    cli_process load;
    cli_start(&load, ARGUMENTS("load", "lab", "--seconds", "250", "--impulse-rate", "20"));
    wait_until_the_ball_is_struck();
    kill(load.pid, SIGINT);
    cli_wait(&load, 0);
    assert_contains(load.output, "rooms       1, with 3 bodies");
    assert_contains(load.output, "command to snapshot");
    assert_only_the_lab_is_left();
}

static void load_makes_its_rooms_again_on_a_server_that_restarts(void **state)
{
    (void)state;
    cli_process load;
    cli_start(&load, ARGUMENTS("load", "--bodies", "2", "--clients", "1", "--seconds", "250"));
    wait_for_a_player_in_a_load_room();
    restart_lab();
    wait_for_a_player_in_a_load_room();
    // Stopping the server for good ends the run at its interruption, with nothing measured.
    server_process_stop(&server);
    server.pid = 0;
    kill(load.pid, SIGINT);
    cli_wait(&load, 1);
    assert_contains(load.errors, "could not close the rooms named load-");
}

static void a_bad_scene_or_a_missing_room_exits_1(void **state)
{
    (void)state;
    const char scene[] = "{\"tick_rate\": 999}";
    const char *path = scratch_file("fast.json", scene, strlen(scene));
    assert_contains(ORRERY(1, "load", "--scene", path)->errors, "fast.json: tick_rate: ");
    assert_contains(ORRERY(1, "load", "attic")->errors, "attic");
    assert_only_the_lab_is_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(the_report_counts_what_was_asked_for),
        LAB_TEST(an_interrupted_run_on_an_existing_room_reports_and_keeps_the_room),
        LAB_TEST(load_makes_its_rooms_again_on_a_server_that_restarts),
        LAB_TEST(a_bad_scene_or_a_missing_room_exits_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
