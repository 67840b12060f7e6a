// The commands that make one request: their effects, their output and their exit codes.
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli_process.h"

#define FIXED_BALL "\"motion\": \"static\", \"shapes\": [{\"sphere\": {\"radius\": 1}}]"

// Without gravity or contact, motion follows from the commands alone. A sphere's inertia is
// 2/5 m r^2, which is 1 here.
static const char space_scene[] = "{\"gravity\": [0, 0, 0], \"bodies\": [{\"name\": \"orb\", "
                                  "\"mass\": 2.5, \"shapes\": [{\"sphere\": {\"radius\": 1}}]}]}";

static void create_paused_space(void)
{
    ORRERY(0, "create", "space", scratch_file("space.json", space_scene, strlen(space_scene)),
           "--paused");
}

static const json_t *orb_now(void)
{
    return body_named(
        parse_json(
            ORRERY(0, "watch", "space", "--encoding", "plain", "--json", "--count=1")->output),
        "orb");
}

static void an_impulse_at_a_point_changes_both_momenta(void **state)
{
    (void)state;
    create_paused_space();
    ORRERY(0, "--point", "0", "-1", "0", "impulse", "space", "1", "-5", "0", "-.0", "--angular",
           "0", "-3e0", "0");
    const json_t *orb = orb_now();
    assert_near(number_at(orb, "velocity.0"), -5 / 2.5, 1e-6);
    assert_near(number_at(orb, "angular_velocity.1"), -3, 1e-5);
    assert_near(number_at(orb, "angular_velocity.2"), -5, 1e-5);
}

static void a_force_acts_for_as_many_steps_as_are_taken(void **state)
{
    (void)state;
    create_paused_space();
    ORRERY(0, "force", "space", "orb", "0", "10", "0");
    ORRERY(0, "force", "space", "orb", "--torque", "2", "0", "0");
    assert_string_equal(ORRERY(0, "step", "space", "--count", "30")->output, "30\n");
    assert_string_equal(ORRERY(0, "pause", "space")->output, "30\n");
    assert_near(number_at(parse_json(ORRERY(0, "ping", "space", "--json")->output), "tick"), 30, 0);
    const json_t *orb = orb_now();
    assert_near(number_at(orb, "velocity.1"), 10 / 2.5 * 0.5, 1e-4);
    assert_near(number_at(orb, "angular_velocity.0"), 2 * 0.5, 1e-4);

    ORRERY(0, "resume", "space");
    assert_contains(ORRERY(1, "step", "space")->errors, "pause");
}

static void more_steps_than_the_rate_limit_allows_at_once_all_apply(void **state)
{
    (void)state;
    create_paused_space();
    assert_string_equal(ORRERY(0, "step", "space", "--count", "1200")->output, "1200\n");
}

static void set_changes_only_what_it_names_and_remove_takes_the_body(void **state)
{
    (void)state;
    create_paused_space();
    ORRERY(0, "set", "space", "orb", "--position", "1", "-2", "3", "--velocity", "4", "0", "0");
    ORRERY(0, "set", "space", "orb", "--rotation", "0", "3", "0", "4", "--velocity", "0", "0", "0");
    const json_t *orb = orb_now();
    assert_near(number_at(orb, "position.1"), -2, 0);
    assert_near(number_at(orb, "velocity.0"), 0, 0);
    assert_near(number_at(orb, "rotation.1"), 3.0 / 5, 1e-6);
    ORRERY(0, "remove", "space", "orb");
    assert_null(orb_now());
}

static void a_body_whose_name_is_digits_can_be_named(void **state)
{
    (void)state;
    const char scene[] =
        "{\"bodies\": [{\"name\": \"orb\", " FIXED_BALL "},"
        "{\"name\": \"001\", " FIXED_BALL "}, {\"name\": \"42\", " FIXED_BALL "}]}";
    ORRERY(0, "create", "space", scratch_file("digits.json", scene, strlen(scene)));
    ORRERY(0, "remove", "space", "001");
    ORRERY(0, "remove", "space", "42");
    assert_contains(ORRERY(1, "remove", "space", "42")->errors, "no such body");
    assert_contains(ORRERY(0, "watch", "space", "--count", "1")->output, " 1 body,");
    assert_non_null(orb_now());
}

static void rooms_lists_what_is_created_until_it_is_closed(void **state)
{
    (void)state;
    const char untidy[] = "\xef\xbb\xbf{\r\n  // Slow.\r\n  \"tickRate\": 1e1,\r\n}\r\n";
    ORRERY(0, "create", "--", "--ψ \"room\"", scratch_file("untidy.json", untidy, strlen(untidy)));
    const json_t *list = parse_json(ORRERY(0, "rooms", "--json")->output);
    const json_t *first = json_array_get(json_object_get(list, "rooms"), 0);
    assert_string_equal(json_string_value(json_object_get(first, "name")), "--ψ \"room\"");
    assert_near(number_at(list, "rooms.0.tick_rate"), 10, 0);
    assert_near(number_at(list, "rooms.1.bodies"), 3, 0);
    assert_contains(ORRERY(0, "rooms")->output, "\n--ψ \"room\"  rigid");
    ORRERY(0, "close", "--", "--ψ \"room\"");
    assert_null(strstr(ORRERY(0, "rooms")->output, "ψ"));
}

static void a_refused_scene_names_the_file_the_place_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{\"bodies\": [{\"postion\": [0, 0, 0]}]}", "bodies[0]", "postion"},
        {"{\"bodies\": [{\"shapes\": [{\"sphere\": {\"radius\": -1}}]}]}",
         "bad.json: bodies[0].shapes[0].sphere.radius: ", "got -1"},
        {"{\"joints\": [{\"a\": \"ghost\", \"ball\": {\"anchor\": [0, 0, 0]}}]}",
         "bad.json: joints[0].a: ", "ghost"},
        {"{\n\"bodies\": [", "bad.json", "2"},
        {"", "bad.json", "empty"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = scratch_file("bad.json", cases[i][0], strlen(cases[i][0]));
        const char *errors = ORRERY(1, "create", "bad", path)->errors;
        assert_contains(errors, path);
        assert_contains(errors, cases[i][1]);
        assert_contains(errors, cases[i][2]);
    }
    assert_contains(ORRERY(1, "create", "bad", "no/such.json")->errors, "no/such.json: No such");
    assert_null(
        strstr(ORRERY(1, "create", "lab", scratch_file("ok.json", "{}", 2))->errors, "ok."));
    assert_null(strstr(ORRERY(0, "rooms")->output, "bad"));
}

static void refusals_exit_1_with_the_reason(void **state)
{
    (void)state;
    assert_contains(ORRERY(1, "impulse", "attic", "crate", "1", "0", "0")->errors, "orrery rooms");
    assert_contains(ORRERY(1, "watch", "attic")->errors, "attic");
    assert_contains(ORRERY(1, "impulse", "lab", "crat", "1", "0", "0")->errors, "crat");
    assert_contains(ORRERY(1, "remove", "lab", "4294967298")->errors, "4294967298");
    assert_contains(ORRERY(1, "impulse", "lab", "crate", "1e30", "0", "0")->errors, "linear");
    assert_contains(ORRERY(1, "impulse", "lab", "crate", "-inf", "nan", "0")->errors, "linear");
    assert_contains(ORRERY(1, "spawn", "lab", "{\"mas\": 1}")->errors, "mas");
    const cli_process *spawn = ORRERY(1, "spawn", "lab", "{\"shapes\": [{\"box\": {}}]}");
    assert_contains(spawn->errors, "shapes[0].box.half_extents");
    assert_string_equal(spawn->output, "");
}

static void wrong_usage_exits_2_and_points_to_the_help(void **state)
{
    (void)state;
    const char *const *const cases[] = {
        ARGUMENTS("--json"),
        ARGUMENTS("dance"),
        ARGUMENTS("rooms", "lab"),
        ARGUMENTS("rooms", "--jsn"),
        ARGUMENTS("rooms", "--json=no"),
        ARGUMENTS("rooms", "--rate", "5"),
        ARGUMENTS("rooms", "--server"),
        ARGUMENTS("rooms", "--server", "127.0.0.1:99999"),
        ARGUMENTS("watch"),
        ARGUMENTS("watch", "lab", "--count", "0"),
        ARGUMENTS("watch", "lab", "--rate", "2.5"),
        ARGUMENTS("watch", "lab", "--encoding", "zip"),
        ARGUMENTS("impulse", "lab", "crate", "1", "2"),
        ARGUMENTS("impulse", "lab", "crate", "1", "2", "3", "4"),
        ARGUMENTS("impulse", "lab", "crate", "1", "2", "3,5"),
        ARGUMENTS("impulse", "lab", "crate", "1", "2", "3", "--point", "0", "0"),
        ARGUMENTS("force", "lab", "crate"),
        ARGUMENTS("set", "lab", "crate"),
        ARGUMENTS("load", "lab", "--rooms", "2"),
        ARGUMENTS("load", "--clients", "1", "--players", "2"),
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cli_process *result = cli_run(2, cases[i]);
        assert_contains(result->errors, "--help");
        assert_string_equal(result->output, "");
    }
}

static void every_command_in_the_help_has_its_own_with_an_example(void **state)
{
    (void)state;
    char *overview = strdup(ORRERY(0, "--help")->output);
    int commands = 0;
    for (const char *line = strchr(strstr(overview, "Commands:"), '\n'); line[1] == ' ';
         line = strchr(line + 1, '\n'), commands++) {
        char name[32], example[64];
        assert_int_equal(sscanf(line, "%31s", name), 1);
        snprintf(example, sizeof example, " orrery %s", name);
        assert_contains(strchr(ORRERY(0, name, "--help")->output, '\n'), example);
    }
    assert_true(commands >= 14);
    free(overview);
}

static void the_server_flag_beats_the_variable_and_a_first_failure_has_a_hint(void **state)
{
    (void)state;
    // A port of our own that refuses connections, since it is bound but does not listen.
    int holder = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in bound = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof bound;
    assert_int_equal(bind(holder, (struct sockaddr *)&bound, size), 0);
    assert_int_equal(getsockname(holder, (struct sockaddr *)&bound, &size), 0);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", ntohs(bound.sin_port));
    setenv("ORRERY_SERVER", address, 1);

    assert_contains(ORRERY(1, "rooms")->errors, address);
    assert_contains(ORRERY(1, "watch", "lab")->errors, "Is orrery-server running");
    assert_contains(ORRERY(1, "load")->errors, "connection refused");
    snprintf(address, sizeof address, "localhost:%d", server.port);
    ORRERY(0, "--server", address, "--token", "ignored", "rooms");
    close(holder);
}

static void a_lost_connection_ends_a_command_with_1(void **state)
{
    (void)state;
    cli_process ping;
    cli_start(&ping, ARGUMENTS("ping", "--count", "1000000", "--json"));
    read_json_line(&ping);
    restart_lab();
    cli_wait(&ping, 1);
    assert_contains(ping.errors, server.address);
}

static void the_example_program_pushes_a_crate(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    cli_process example;
    start_with_output(&example, ORRERY_EXAMPLE_PATH, ARGUMENTS(server.address, "lab", "crate"),
                      ends[1], ends[0]);
    cli_wait(&example, 0);
    assert_true(strtod(strrchr(example.output, ':') + 1, NULL) > 0);
}

// Follows a room until it shows this tick, and returns that line.
static const json_t *line_at(const char *room, int tick)
{
    cli_process watch;
    cli_start(&watch, ARGUMENTS("watch", room, "--json"));
    const json_t *line;
    do
        line = read_json_line(&watch);
    while (number_at(line, "tick") != tick);
    kill(watch.pid, SIGTERM);
    waitpid(watch.pid, NULL, 0);
    fclose(watch.out);
    fclose(watch.err_file);
    return line;
}

static void a_recording_is_listed_replayed_forked_and_deleted(void **state)
{
    (void)state;
    assert_contains(ORRERY(1, "record", "lab")->errors, "--data");
    restart_lab_with_storage();
    // At 60 Hz the puck's x is its tick.
    static const char scene[] =
        "{\"gravity\": [0, 0, 0], \"bodies\": [{\"name\": \"puck\","
        "\"velocity\": [60, 0, 0], \"shapes\": [{\"sphere\": {\"radius\": 1}}]}]}";
    ORRERY(0, "create", "rink", scratch_file("rink.json", scene, strlen(scene)), "--paused");
    char id[64];
    assert_int_equal(sscanf(ORRERY(0, "record", "rink")->output, "%63s", id), 1);
    ORRERY(0, "step", "rink", "--count", "12");
    assert_contains(ORRERY(0, "recordings")->output, " live ");
    assert_contains(ORRERY(0, "record", "rink", "--stop")->output, id);
    const json_t *list = parse_json(ORRERY(0, "recordings", "rink", "--json")->output);
    assert_near(number_at(list, "recordings.0.last_tick"), 12, 0);
    assert_string_equal(ORRERY(0, "recordings", "lab", "--json")->output, "{\"recordings\":[]}\n");

    ORRERY(0, "replay", id, "again", "--tick", "8", "--paused");
    assert_near(number_at(body_named(line_at("again", 8), "puck"), "position.0"), 8, 0.01);
    ORRERY(0, "seek", "again", "4");
    assert_near(number_at(body_named(line_at("again", 4), "puck"), "position.0"), 4, 0.01);
    ORRERY(0, "speed", "again", "0.25");
    assert_contains(ORRERY(0, "rooms")->output, " at tick 4, 0.25x");
    ORRERY(1, "speed", "again", "17");
    ORRERY(2, "seek", "again", "1.5");

    ORRERY(0, "fork", id, "what-if", "--tick", "5", "--paused", "--persistent");
    assert_near(number_at(body_named(line_at("what-if", 5), "puck"), "position.0"), 5, 0.01);
    assert_contains(ORRERY(0, "rooms")->output, "  persistent");
    ORRERY(0, "close", "again");
    ORRERY(0, "delete-recording", id);
    assert_contains(ORRERY(1, "fork", id, "late")->errors, "'orrery recordings'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(a_recording_is_listed_replayed_forked_and_deleted),
        LAB_TEST(an_impulse_at_a_point_changes_both_momenta),
        LAB_TEST(a_force_acts_for_as_many_steps_as_are_taken),
        LAB_TEST(more_steps_than_the_rate_limit_allows_at_once_all_apply),
        LAB_TEST(set_changes_only_what_it_names_and_remove_takes_the_body),
        LAB_TEST(a_body_whose_name_is_digits_can_be_named),
        LAB_TEST(rooms_lists_what_is_created_until_it_is_closed),
        LAB_TEST(a_refused_scene_names_the_file_the_place_and_the_cause),
        LAB_TEST(refusals_exit_1_with_the_reason),
        LAB_TEST(wrong_usage_exits_2_and_points_to_the_help),
        LAB_TEST(every_command_in_the_help_has_its_own_with_an_example),
        LAB_TEST(the_server_flag_beats_the_variable_and_a_first_failure_has_a_hint),
        LAB_TEST(a_lost_connection_ends_a_command_with_1),
        LAB_TEST(the_example_program_pushes_a_crate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
