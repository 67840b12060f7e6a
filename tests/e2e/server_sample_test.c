// The sample of stored format 1, on the real server and on one of another simulation revision.
//
// What is expected comes from sample.h, and none of it from one revision's arithmetic. With a
// folder as its argument, this program writes a new sample there instead.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <orrery/base.h>

#include "sample.h"
#include "support/test.h"
#include "verify.h"

/// Without the last, retention would take the sample as it ages.
#define SERVE(folder)                                                                              \
    ARGUMENTS("--data", folder, "--threads", "1", "--rules", sample_script,                        \
              "--keep-recordings-days", "1000000")
#define EXPORT "rigid.orrery"
/// A frame's grid is 2 mm.
#define EXACT_M 0.002
/// What any sound solver keeps to.
#define SOLVED_M 0.02
/// It has a frame, and lies between checkpoints.
#define MIDDLE_TICK 100
/// Without its joint, the bob would fall half a metre.
#define STEPS_ON 20

static server_process server;
static sample_entry entries[SAMPLE_ROOM_COUNT];
static bool is_same_revision;

static int copy_sample(void **state)
{
    assert_int_equal(folder_enter(state), 0);
    assert_int_equal(mkdir("data", S_IRWXU), 0);
    folder_copy(SAMPLE_DIR "/data/orrery.db", "data/orrery.db");
    folder_copy(SAMPLE_DIR "/" EXPORT, EXPORT);
    FILE *list = fopen(SAMPLE_DIR "/rooms.txt", "r");
    assert_non_null(list);
    for (sample_entry *each = entries; each < entries + SAMPLE_ROOM_COUNT; each++) {
        char sequence[8];
        assert_int_equal(fscanf(list, "%31s %39s %7s", each->recording, each->seat, sequence), 3);
        each->sequence = (unsigned)strtoul(sequence, NULL, 10);
    }
    return fclose(list);
}

// What a room must look like

static void expect_motion(const view *seen, size_t index, double tick)
{
    const float *drifter = view_get(seen, SAMPLE_DRIFTER)->position;
    assert_near(drifter[0], fmin(tick, SAMPLE_TURN_TICK) / SAMPLE_TICK_RATE, EXACT_M);
    assert_near(drifter[1], 5 + fmax(tick - SAMPLE_TURN_TICK, 0) / SAMPLE_TICK_RATE, EXACT_M);
    const float *bob = view_get(seen, SAMPLE_BOB)->position;
    assert_near(hypotf(bob[0] + 3, bob[1] - 3), 1, SOLVED_M);
    const float *ball = view_get(seen, SAMPLE_BALL)->position;
    assert_near(ball[0], 3, SOLVED_M);
    assert_near(ball[1], 0.25, SOLVED_M);
    assert_int_equal(seen->body_count, index == 0 ? SAMPLE_HERO : SAMPLE_BALL);
    if (index > 0)
        return;
    // It takes a moment to get up to speed.
    const float *hero = view_get(seen, SAMPLE_HERO)->position;
    assert_near(hero[0], tick / SAMPLE_TICK_RATE, 0.1);
    assert_near(hero[1], 0.8, SOLVED_M);
}

/// Returns an admin of a paused room, who has checked its keyframe.
static talker *inspect(const char *room, size_t index, double tick, const char *last_said)
{
    talker *admin = client_join(&server, room, "admin");
    const Orrery__V1__Snapshot *whole = admin->snapshot;
    expect_motion(&admin->view, index, tick);
    if (index < 2)
        assert_int_equal(whole->added_bodies[0]->body->shapes[0]->mesh->n_indices, 6);
    if (index == 0)
        assert_non_null(whole->added_bodies[SAMPLE_HERO - 1]->body->character);
    assert_string_equal(whole->added_bodies[SAMPLE_BALL - 1]->body->name, "ball");
    assert_string_equal(whole->added_bodies[SAMPLE_BALL - 1]->body->owner, "ann");
    assert_int_equal(whole->n_added_joints, 1);
    assert_string_equal(whole->added_joints[0]->joint->name, "rod");
    assert_int_equal(whole->n_game_state, 1);
    assert_string_equal(whole->game_state[0]->json, last_said);
    return admin;
}

/// The joint must still hold, the ground bear and the character walk.
static void expect_it_to_go_on(talker *admin, size_t index)
{
    const uint64_t tick = admin->view.tick + STEPS_ON;
    for (int i = 0; i < STEPS_ON; i++)
        tell(admin, "'step': {}");
    talker_await_tick(admin, tick);
    expect_motion(&admin->view, index, (double)tick);
}

static void expect_next_message(talker *player, const char *said)
{
    ask(player, SAMPLE_MESSAGE);
    assert_string_equal(ask(player, "'get_game_state': {}")->game_state->entries[0]->json, said);
}

// Tests

static void its_rooms_come_back_with_their_bodies_seats_and_rules(void **state)
{
    (void)state;
    server_process_start(&server, SERVE("data"));
    for (size_t i = 0; i < SAMPLE_ROOM_COUNT; i++) {
        talker *admin = inspect(sample_rooms[i], i, SAMPLE_LAST_TICK, "\"ann2\"");
        assert_true(admin->view.paused);
        assert_int_equal(admin->view.tick, SAMPLE_LAST_TICK);

        talker *ann = client_named(&server, "ann");
        ask(ann, "'join': {'room': '%s', 'role': 'player', 'seat': '%s'}", sample_rooms[i],
            entries[i].seat);
        // A resend does not count, so the next is her third.
        ann->sequence = entries[i].sequence - 1;
        ask(ann, SAMPLE_MESSAGE);
        expect_next_message(ann, "\"ann3\"");
        expect_it_to_go_on(admin, i);
        client_close(ann);
        client_close(admin);
    }
    server_process_stop(&server);
    assert_int_equal(strstr(server.log, "another simulation revision") == NULL, is_same_revision);
}

static void expect_replay(talker *client, size_t index)
{
    ask(client,
        "'create_room': {'room': 'replay', 'paused': true, 'replay': {'recording': '%s', "
        "'tick': %d}}",
        entries[index].recording, MIDDLE_TICK);
    talker *viewer = inspect("replay", index, MIDDLE_TICK, "\"ann1\"");
    // A live recording grows once its restored room has stored a frame.
    while (viewer->snapshot->playback->last_tick < SAMPLE_LAST_TICK)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    assert_int_equal(viewer->snapshot->playback->last_tick, SAMPLE_LAST_TICK);
    ask(viewer, "'set_speed': {'speed': 16}");
    ask(viewer, "'resume': {}");
    // The kill took the frames of the second life.
    for (uint64_t tick = 0; tick < SAMPLE_STOP_TICK;) {
        talker_await_snapshot(viewer, viewer->view.snapshots);
        assert_null(viewer->snapshot->playback->skipped);
        tick = viewer->snapshot->playback->tick;
    }
    ask(viewer, "'pause': {}");
    ask(viewer, "'seek': {'tick': %d}", SAMPLE_STOP_TICK);
    while (!viewer->view.paused || viewer->snapshot->playback->tick != SAMPLE_STOP_TICK)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    expect_motion(&viewer->view, index, SAMPLE_STOP_TICK);
    client_close(viewer);
    ask(client, "'close_room': {'room': 'replay'}");
}

static void expect_fork(talker *client, size_t index)
{
    const reply *made = ask(
        client,
        "'create_room': {'room': 'fork', 'paused': true, 'fork': {'recording': '%s', 'tick': %d}}",
        entries[index].recording, MIDDLE_TICK);
    assert_int_equal(made->n_warnings, !is_same_revision);
    talker *admin = inspect("fork", index, MIDDLE_TICK, "\"ann1\"");
    talker *bob = client_named(&server, "bob");
    ask(bob, "'join': {'room': 'fork', 'role': 'player'}");
    expect_next_message(bob, "\"bob2\"");
    expect_it_to_go_on(admin, index);
    client_close(bob);
    client_close(admin);
    ask(client, "'close_room': {'room': 'fork'}");
}

static void expect_replays_and_forks(const char *folder, size_t count)
{
    server_process_start(&server, SERVE(folder));
    talker *client = client_greet(&server);
    for (size_t i = 0; i < count; i++) {
        expect_replay(client, i);
        expect_fork(client, i);
    }
    client_close(client);
    server_process_stop(&server);
}

static void its_recordings_play_and_fork(void **state)
{
    (void)state;
    expect_replays_and_forks("data", SAMPLE_ROOM_COUNT);
}

static void its_export_imports_plays_and_forks(void **state)
{
    (void)state;
    assert_int_equal(server_process_run(&server, ARGUMENTS("import", "--data", "new", EXPORT)), 0);
    expect_replays_and_forks("new", 1);
}

static void expect_verdict(const char *const *arguments)
{
    const int status = server_process_run(&server, arguments);
    expect_words(server.output, is_same_revision
                                    ? "the same from tick 0 to 150"
                                    : "cannot compare: ticks 0 to 150 were simulated by revision 1 "
                                      "of the engine, and this is revision ");
    assert_int_equal(status, is_same_revision ? EXIT_SUCCESS : EXIT_CANNOT_COMPARE);
}

static void verify_agrees_or_says_that_the_revision_differs(void **state)
{
    (void)state;
    expect_verdict(ARGUMENTS("verify", EXPORT));
    for (size_t i = 0; i < SAMPLE_ROOM_COUNT; i++)
        expect_verdict(ARGUMENTS("verify", "--data", "data", entries[i].recording));
}

static void a_new_sample_is_written(void **state)
{
    assert_int_equal(mkdir(*state, S_IRWXU), 0);
    assert_int_equal(chdir(*state), 0);
    sample_write();
}

#define sample_test(name) cmocka_unit_test_setup_teardown(name, copy_sample, folder_remove)

int main(int argc, char **argv)
{
    const struct CMUnitTest writing[] = {
        cmocka_unit_test_prestate(a_new_sample_is_written, argv[1])};
    if (argc == 2)
        return cmocka_run_group_tests(writing, NULL, NULL);
    const struct CMUnitTest tests[] = {
        sample_test(its_rooms_come_back_with_their_bodies_seats_and_rules),
        sample_test(its_recordings_play_and_fork),
        sample_test(its_export_imports_plays_and_forks),
        sample_test(verify_agrees_or_says_that_the_revision_differs),
    };
    is_same_revision = orr_simulation_revision() == SAMPLE_REVISION;
    const int failures = cmocka_run_group_tests_name("this revision", tests, NULL, NULL);
    is_same_revision = false;
    server_process_program = OTHER_REVISION_SERVER_PATH;
    return failures + cmocka_run_group_tests_name("another revision", tests, NULL, NULL);
}
