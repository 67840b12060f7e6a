// `orrery watch` in one process sees what other processes do.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli_process.h"

// Twenty seconds of the room's time.
#define PATIENCE_LINES 600
#define SPHERE "\"shapes\": [{\"sphere\": {\"radius\": 0.2}}]"

/// Reads state lines into `line` until the condition holds.
#define WATCH_UNTIL(watch, line, condition)                                                        \
    for (int lines = 0; (line) = read_json_line(watch), !(condition); lines++)                     \
    assert_true(lines < PATIENCE_LINES)

static void start_watching(cli_process *watch)
{
    cli_start(watch, ARGUMENTS("watch", "lab", "--json"));
    assert_non_null(body_named(read_json_line(watch), "crate"));
}

// As `head` does.
static void stop_reading(cli_process *watch)
{
    fclose(watch->out);
    watch->out = NULL;
    cli_wait(watch, 0);
}

static void an_impulse_and_a_spawn_show_up_in_another_process(void **state)
{
    (void)state;
    cli_process watch;
    start_watching(&watch);
    const json_t *line;
    WATCH_UNTIL(&watch, line, json_is_false(json_object_get(body_named(line, "crate"), "awake")));

    // 20 kg at 3 m/s slides v^2 / (2 mu g).
    ORRERY(0, "impulse", "lab", "crate", "-60", "0", "0");
    WATCH_UNTIL(&watch, line, number_at(body_named(line, "crate"), "velocity.0") < -1);
    WATCH_UNTIL(&watch, line, json_is_false(json_object_get(body_named(line, "crate"), "awake")));
    assert_near(number_at(body_named(line, "crate"), "position.0"), -9 / (2 * 0.6 * 9.81), 0.04);

    assert_string_equal(
        ORRERY(0, "spawn", "lab", "{\"name\": \"pea\", \"position\": [0, 2, 9], " SPHERE "}")
            ->output,
        "4\n");
    WATCH_UNTIL(&watch, line, body_named(line, "pea"));
    for (int i = 0; i < 4; i++)
        assert_near(number_at(json_array_get(json_object_get(line, "bodies"), (size_t)i), "id"),
                    i + 1, 0);
    assert_near(number_at(body_named(line, "pea"), "position.2"), 9, 0);
    assert_null(json_object_get(line, "hash"));
    stop_reading(&watch);
    assert_string_equal(watch.errors, "");
}

static void count_and_rate_choose_the_snapshots(void **state)
{
    (void)state;
    cli_process watch;
    cli_start(&watch, ARGUMENTS("--count", "4", "watch", "lab", "--rate", "10", "--json",
                                "--encoding", "plain"));
    // The gap after the keyframe may be shorter.
    read_json_line(&watch);
    const double second = number_at(read_json_line(&watch), "tick");
    read_json_line(&watch);
    assert_true(number_at(read_json_line(&watch), "tick") >= second + 2 * 6);
    cli_wait(&watch, 0);
    assert_string_equal(watch.output, "");
}

static void watch_follows_a_server_that_restarts(void **state)
{
    (void)state;
    ORRERY(0, "remove", "lab", "ball");
    cli_process watch;
    start_watching(&watch);
    restart_lab();
    const json_t *line;
    WATCH_UNTIL(&watch, line, body_named(line, "ball"));
    stop_reading(&watch);
    assert_contains(watch.errors, "reconnecting");
}

static void watch_exits_1_when_its_room_is_closed(void **state)
{
    (void)state;
    cli_process watch;
    start_watching(&watch);
    ORRERY(0, "close", "lab");
    cli_wait(&watch, 1);
    assert_contains(watch.errors, "closed");
}

static void watch_of_a_delayed_room_shows_it_to_the_end_after_it_is_closed(void **state)
{
    (void)state;
    static const char scene[] = "{\"spectator_delay\": 0.5, \"gravity\": [0, 0, 0], \"bodies\": "
                                "[{\"name\": \"pea\", \"velocity\": [1, 0, 0], " SPHERE "}]}";
    ORRERY(0, "create", "match", scratch_file("match.json", scene, strlen(scene)));
    cli_process watch;
    cli_start(&watch, ARGUMENTS("watch", "match", "--json"));
    const json_t *line;
    WATCH_UNTIL(&watch, line, body_named(line, "pea"));
    const double first_tick = number_at(line, "tick");
    assert_near(number_at(body_named(line, "pea"), "position.0"), first_tick / 60, 0.002);

    ORRERY(0, "pause", "match");
    const json_t *listed = json_array_get(
        json_object_get(parse_json(ORRERY(0, "rooms", "--json")->output), "rooms"), 1);
    const double last_tick = number_at(listed, "tick");
    assert_true(last_tick > first_tick);
    ORRERY(0, "spawn", "match", "{\"name\": \"cup\", \"position\": [0, 2, 9], " SPHERE "}");
    ORRERY(0, "close", "match");
    WATCH_UNTIL(&watch, line, body_named(line, "cup"));
    assert_near(number_at(line, "tick"), last_tick, 0);
    cli_wait(&watch, 1);
    assert_contains(watch.errors, "closed");
}

static void a_full_disk_is_a_failure(void **state)
{
    (void)state;
    cli_process watch;
    start_with_output(&watch, ORRERY_CLI_PATH, ARGUMENTS("watch", "lab", "--json"),
                      open("/dev/full", O_WRONLY), -1);
    cli_wait(&watch, 1);
    assert_contains(watch.errors, "No space");
}

static void a_pipe_gets_a_plain_table(void **state)
{
    (void)state;
    const char *table = ORRERY(0, "watch", "lab", "--count", "1")->output;
    assert_contains(table, "60 Hz, 3 bodies");
    assert_contains(table, "\n 1  ground  static     0.000");
    assert_null(strchr(table, '\x1b'));
}

static void a_terminal_gets_a_live_table_and_is_restored(void **state)
{
    (void)state;
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    assert_int_equal(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_row = 5, .ws_col = 60}), 0);
    setenv("TERM", "xterm", 1);
    ORRERY(0, "pause", "lab");
    cli_process watch;
    start_with_output(&watch, ORRERY_CLI_PATH, ARGUMENTS("watch", "lab"),
                      open(ptsname(terminal), O_WRONLY | O_NOCTTY), terminal);
    assert_non_null(fgets(watch.output, sizeof watch.output, watch.out));
    assert_contains(watch.output, "\x1b[?1049h");
    assert_contains(watch.output, "(paused)");
    kill(watch.pid, SIGINT);
    cli_wait(&watch, 0);
    assert_contains(watch.output, "and 2 more");
    assert_contains(watch.output, "\x1b[?25h\x1b[?1049l");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(an_impulse_and_a_spawn_show_up_in_another_process),
        LAB_TEST(count_and_rate_choose_the_snapshots),
        LAB_TEST(watch_follows_a_server_that_restarts),
        LAB_TEST(watch_exits_1_when_its_room_is_closed),
        LAB_TEST(watch_of_a_delayed_room_shows_it_to_the_end_after_it_is_closed),
        LAB_TEST(a_full_disk_is_a_failure),
        LAB_TEST(a_pipe_gets_a_plain_table),
        LAB_TEST(a_terminal_gets_a_live_table_and_is_restored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
