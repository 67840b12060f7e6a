// The sample of format 1 in Redis, on the real server and on one of another simulation revision.
//
// format1/redis.rdb is never replaced. It is what a node that was killed left behind: a paused
// persistent room whose last commands are only in its journal, and the recording of a room that was
// closed. With a folder's full path as its argument, this program writes a new sample there
// instead.
#include <stdlib.h>
#include <string.h>

#include <orrery/base.h>

#include "cluster_fixture.h"
#include "sample.h"
#include "verify.h"

/// Without the last, retention would take the sample as it ages.
#define SERVE ARGUMENTS("--rules", script, "--keep-recordings-days", "1000000")
#define CREATE                                                                                     \
    "'create_room': {'room': '%s', 'paused': true, 'scene': {'persistent': %s, 'record': true, "   \
    "'rules': 'tally.lua', 'players': {'grace': 600}, 'bodies': [{'motion': 'static', 'shapes': "  \
    "[{'mesh': {'vertices': [-9, 0, -9, -9, 0, 9, 9, 0, 9, 9, 0, -9], 'indices': [0, 1, 2, 0, 2, " \
    "3]}}]}, {'motion': 'kinematic', 'position': [0, 5, 0], 'velocity': [1, 0, 0], " BALL "}]}}"
#define DROP "'command': {'spawn': {'position': [3, 0.5, 0], " BALL "}}"
/// Of both rooms: one second.
#define LAST_TICK 60
/// Ann's join, her spawn, and then her message.
#define DROP_SEQUENCE 2
/// A frame's grid is 2 mm, and any sound solver keeps to this.
#define NEAR_M 0.02

enum {
    GROUND = 1,
    DRIFTER,
    ANNS_BALL
};

static const char script[] = SAMPLE_DIR "/tally.lua";
/// These three are the line of redis.txt.
static char live_id[32], ended_id[32], seat[40];
static bool is_same_revision;
static server_process tool;

static member admin_in(const char *room)
{
    member made = {.user = "root", .role = "admin", .node = a};
    expect_success(member_try_join(&made, "'room': '%s'", room));
    talker_await_snapshot(made.talker, 0);
    return made;
}

static void step(talker *admin, int count)
{
    for (int i = 0; i < count; i++)
        ask(admin, "'step': {}");
}

static const char *dump_path(void)
{
    static char path[sizeof redis.folder + 16];
    snprintf(path, sizeof path, "%s/dump.rdb", redis.folder);
    return path;
}

// Writing

static const Orrery__V1__Joined *play(const char *room, const char *is_persistent)
{
    ask(visit(a, "root"), CREATE, room, is_persistent);
    const member ann = player_in(a, "ann", room);
    assert_int_equal(ask(ann.talker, DROP)->sequence, DROP_SEQUENCE);
    step(admin_in(room).talker, LAST_TICK);
    ask(ann.talker, SAMPLE_MESSAGE);
    return ann.joined;
}

static const char *destination;

static void a_new_sample_is_written(void **state)
{
    (void)state;
    node_start(a, SERVE);
    const Orrery__V1__Joined *ended = play("passing", "false");
    ask(visit(a, "root"), "'close_room': {'room': 'passing'}");
    const Orrery__V1__Joined *live = play("kept", "true");
    // With its lease ended, the sample works under a clock that is earlier than its own too.
    node_crash(a);
    assert_string_equal(redis_process_ask(&redis, "SAVE"), "OK");
    char path[1024], line[128];
    snprintf(path, sizeof path, "%s/redis.rdb", destination);
    folder_copy(dump_path(), path);
    snprintf(path, sizeof path, "%s/redis.txt", destination);
    snprintf(line, sizeof line, "%s %s %s\n", live->room->recording, ended->room->recording,
             live->seat);
    folder_write(path, line);
}

// Reading

static int load_sample(void **state)
{
    assert_int_equal(cluster_set_up(state), 0);
    folder_copy(SAMPLE_DIR "/redis.rdb", dump_path());
    redis.arguments = NULL;
    redis_process_restart(&redis);
    redis_process_settle(&redis);
    FILE *list = fopen(SAMPLE_DIR "/redis.txt", "r");
    assert_non_null(list);
    assert_int_equal(fscanf(list, "%31s %31s %39s", live_id, ended_id, seat), 3);
    return fclose(list);
}

static void expect_bodies(const view *seen, double tick)
{
    assert_int_equal(seen->body_count, ANNS_BALL);
    assert_near(view_get(seen, DRIFTER)->position[0], tick / SAMPLE_TICK_RATE, NEAR_M);
    assert_near(view_get(seen, ANNS_BALL)->position[1], 0.5, NEAR_M);
}

static void its_room_comes_back_with_its_geometry_seats_and_rules(void **state)
{
    (void)state;
    node_start(a, SERVE);
    member admin = admin_in("kept");
    assert_int_equal(admin.talker->view.tick, LAST_TICK);
    assert_int_equal(admin.talker->snapshot->added_bodies[0]->body->shapes[0]->mesh->n_indices, 6);
    expect_bodies(&admin.talker->view, LAST_TICK);

    talker *ann = visit(a, "ann");
    ask(ann, "'join': {'room': 'kept', 'role': 'player', 'seat': '%s'}", seat);
    // These two are resends, and do not count.
    assert_int_equal(ask(ann, DROP)->id, ANNS_BALL);
    ask(ann, SAMPLE_MESSAGE);
    ask(ann, SAMPLE_MESSAGE);
    assert_string_equal(ask(ann, "'get_game_state': {}")->game_state->entries[0]->json, "\"ann2\"");

    // Without its ground, the ball would fall half a metre.
    step(admin.talker, 20);
    talker_await_tick(admin.talker, LAST_TICK + 20);
    expect_bodies(&admin.talker->view, LAST_TICK + 20);

    ask(admin.talker,
        "'create_room': {'room': 'replay', 'paused': true, 'replay': {'recording': '%s', "
        "'tick': %d}}",
        ended_id, LAST_TICK / 2);
    expect_bodies(&admin_in("replay").talker->view, LAST_TICK / 2.0);
}

static void expect_verdict(const char *const *arguments)
{
    const int status = server_process_run(&tool, arguments);
    expect_words(tool.output, is_same_revision ? "the same from tick 0 to 60"
                                               : "cannot compare: ticks 0 to 60 were simulated by "
                                                 "revision 1 of the engine");
    assert_int_equal(status, is_same_revision ? EXIT_SUCCESS : EXIT_CANNOT_COMPARE);
}

static void its_recordings_export_and_verify_agrees_unless_the_revision_differs(void **state)
{
    (void)state;
    expect_verdict(ARGUMENTS("verify", "--redis", redis.url, live_id));
    expect_verdict(ARGUMENTS("verify", "--redis", redis.url, ended_id));
    assert_int_equal(
        server_process_run(&tool, ARGUMENTS("export", "--redis", redis.url, ended_id, "ended")), 0);
    expect_verdict(ARGUMENTS("verify", "ended"));
}

static void expect_refusal_after(const char *change)
{
    redis_process_ask(&redis, change);
    assert_string_equal(redis_process_ask(&redis, "SAVE"), "OK");
    // Its retention would take the ended recording.
    node_launch(a, ARGUMENTS("--keep-recordings-bytes", "1024"));
    while (node_metric(a, "orrery_cluster_redis_up") != 0 ||
           node_metric(a, "orrery_storage_failing") == 0)
        pause_briefly();
    expect_words(http_ask(a, "GET /readyz", ""), " 503 ");
    node_stop(a);
    expect_words(a->log, "the format of a later release");
    expect_words(redis_process_ask(&redis, "INFO persistence"), "rdb_changes_since_last_save:0\r");
}

static void a_newer_format_of_either_part_is_refused_and_nothing_is_written(void **state)
{
    (void)state;
    expect_refusal_after("HSET orrery:cluster format 2");
    redis_process_ask(&redis, "HSET orrery:cluster format 1");
    expect_refusal_after("SET orrery:store:format 2");
}

#define sample_test(name) cmocka_unit_test_setup_teardown(name, load_sample, cluster_tear_down)

int main(int argc, char **argv)
{
    const struct CMUnitTest writing[] = {cluster_test(a_new_sample_is_written)};
    destination = argv[1];
    if (argc == 2)
        return cmocka_run_group_tests(writing, NULL, NULL);
    const struct CMUnitTest tests[] = {
        sample_test(its_room_comes_back_with_its_geometry_seats_and_rules),
        sample_test(its_recordings_export_and_verify_agrees_unless_the_revision_differs),
    };
    const struct CMUnitTest newer[] = {
        sample_test(a_newer_format_of_either_part_is_refused_and_nothing_is_written)};
    is_same_revision = orr_simulation_revision() == SAMPLE_REVISION;
    const int failures = cmocka_run_group_tests(newer, NULL, NULL) +
                         cmocka_run_group_tests_name("this revision", tests, NULL, NULL);
    is_same_revision = false;
    server_process_program = OTHER_REVISION_SERVER_PATH;
    return failures + cmocka_run_group_tests_name("another revision", tests, NULL, NULL);
}
