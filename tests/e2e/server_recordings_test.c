// Requests about recordings, to the real server on a real folder.
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "kept_room.h"
#include "store/store.h"
#include "support/test.h"
#include "token/token.h"

#define REPLAY "'create_room': {'room': '%s', 'paused': true, 'replay': {'recording': '%s'}}"
#define POLL_US 10000

/// A ball that goes 1 m along x in each of 5 ticks. Returns the recording's id.
static const char *record_flight(talker *admin, const char *room)
{
    ask(admin,
        "'create_room': {'room': '%s', 'paused': true, 'scene': {'record': true, " STILL
        ", 'bodies': [{'velocity': [60, 0, 0], " BALL "}]}}",
        room);
    const char *id =
        ask(admin, "'join': {'room': '%s', 'role': 'admin'}", room)->joined->room->recording;
    for (int i = 0; i < 5; i++)
        ask(admin, "'step': {}");
    ask(admin, "'leave': {}");
    return id;
}

static void a_recording_is_listed_forked_and_deleted(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(DATA));
    talker *admin = client_greet(&server);
    const char *id = record_flight(admin, "a b");
    expect_refusal(try_to(admin, "'delete_recording': {'recording': '%s'}", id), WIRE_CODE(INVALID),
                   "");
    ask(admin, "'close_room': {'room': 'a b'}");
    const Orrery__V1__RecordingList *list = ask(admin, "'list_recordings': {}")->recording_list;
    assert_int_equal(list->n_recordings, 1);
    assert_string_equal(list->recordings[0]->id, id);
    assert_int_equal(list->recordings[0]->last_tick, 5);
    assert_false(list->recordings[0]->live);
    expect_words(http_ask(&server, "GET /api/recordings?room=a%20b", ""), id);
    assert_null(strstr(http_ask(&server, "GET /api/recordings?room=other", ""), id));
    expect_words(http_ask(&server, "GET /api/recordings?rooms=a", ""), " 400 ");

    static const char fork[] = "'create_room': {'room': 'fork', 'paused': true, "
                               "'fork': {'recording': '%s', 'tick': %d, 'persistent': true}}";
    expect_refusal(try_to(admin, fork, id, 6), WIRE_CODE(INVALID), "tick");
    ask(admin, fork, id, 3);
    ask(admin, "'delete_recording': {'recording': '%s'}", id);
    expect_refusal(try_to(admin, "'delete_recording': {'recording': '%s'}", id),
                   WIRE_CODE(NO_SUCH_RECORDING), id);
    server_crash(&server);
    client_close(admin);

    server_process_start(&server, ARGUMENTS(DATA));
    admin = client_join(&server, "fork", "admin");
    assert_int_equal(admin->view.tick, 3);
    assert_near(view_get(&admin->view, 1)->position[0], 3, 1e-4);
    assert_int_equal(ask(admin, "'list_recordings': {}")->recording_list->n_recordings, 0);
    client_close(admin);
    server_process_stop(&server);
}

static void the_flag_to_record_holds_for_a_stored_room_too(void **state)
{
    (void)state;
    store_one_body();
    char first[sizeof(tape_id)] = "";
    for (uint32_t bodies = 1; bodies <= 2; bodies++) {
        server_process_start(&server, ARGUMENTS(DATA, "--record", "--room", rink));
        talker *ann = client_greet(&server);
        const Orrery__V1__RoomInfo *room = ask(ann, JOIN, "kept")->joined->room;
        assert_int_equal(room->bodies, bodies);
        assert_non_null(room->recording);
        if (bodies == 1)
            snprintf(first, sizeof first, "%s", room->recording);
        assert_string_equal(room->recording, first);
        ask(ann, SPAWN);
        server_crash(&server);
        client_close(ann);
    }
}

static void await_playback(talker *viewer, uint64_t tick, bool paused)
{
    while (viewer->snapshot->playback->tick != tick || viewer->view.paused != paused)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    assert_near(view_get(&viewer->view, 1)->position[0], (double)tick, 0.01);
}

static void a_recording_is_replayed_after_a_restart(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(DATA));
    talker *admin = client_greet(&server);
    const char *id = record_flight(admin, "flight");
    ask(admin, REPLAY, "early", id);
    server_process_stop(&server);

    server_process_start(&server, ARGUMENTS(DATA));
    talker *again = client_greet(&server);
    assert_null(find_room(again, "early"));
    ask(again, REPLAY, "room", id);
    expect_refusal(try_to(again, REPLAY, "room", id), WIRE_CODE(NAME_TAKEN), "room");
    talker *viewer = client_join(&server, "room", "admin");
    await_playback(viewer, 0, true);
    ask(viewer, "'set_speed': {'speed': 2}");
    ask(viewer, "'resume': {}");
    await_playback(viewer, 5, true);
    ask(viewer, "'seek': {'tick': 2}");
    ask(viewer, "'step': {}");
    await_playback(viewer, 3, true);
    expect_words(http_ask(&server, "GET /api/rooms/room", ""), "\"playback\"");
    client_close(admin);
    client_close(again);
    client_close(viewer);
    server_process_stop(&server);
}

static void a_long_list_of_recordings_comes_in_parts(void **state)
{
    (void)state;
    enum {
        ROOMS = 130
    };
    server_process_start(&server, ARGUMENTS(DATA, "--record", "--room", rink));
    talker *admin = client_greet(&server);
    for (int i = 1; i < ROOMS; i++)
        ask(admin, "'create_room': {'room': '%d', 'scene': {}}", i);
    while (!strstr(http_ask(&server, "GET /api/recordings?room=129", ""), "\"id\""))
        usleep(POLL_US);
    const Orrery__V1__RecordingList *first = ask(admin, "'list_recordings': {}")->recording_list;
    assert_true(first->more);
    const Orrery__V1__RecordingList *rest = ask(admin, "'list_recordings': {'before': '%s'}",
                                                first->recordings[first->n_recordings - 1]->id)
                                                ->recording_list;
    assert_false(rest->more);
    assert_int_equal(first->n_recordings + rest->n_recordings, ROOMS);
    client_close(admin);
    server_process_stop(&server);
}

static talker *bear_token(Orrery__V1__Role role, const char *room)
{
    token_secret secret;
    wire_error error;
    assert_true(token_secret_load(&secret, "secret", &error));
    const token_claims claims = {.user = "ann",
                                 .role = role,
                                 .rooms = {true, 2, (const char *[]){room, "fork"}},
                                 .expires_s = time(NULL) + 3600};
    char *token = token_sign(&secret, &claims, &error);
    talker *client = client_connect(&server);
    tell(client, "'hello': {'version': 1, 'token': '%s'}", token);
    free(token);
    return client;
}

static void only_an_admin_of_its_room_learns_of_a_recording(void **state)
{
    (void)state;
    folder_write("secret", "0123456789abcdef0123456789abcdef");
    server_process_start(&server, ARGUMENTS(DATA, "--secret-file", "secret"));
    talker *owner = bear_token(ORRERY__V1__ROLE__ROLE_ADMIN, "a");
    talker *other = bear_token(ORRERY__V1__ROLE__ROLE_ADMIN, "b");
    talker *player = bear_token(ORRERY__V1__ROLE__ROLE_PLAYER, "a");
    const char *id = record_flight(owner, "a");
    ask(owner, "'close_room': {'room': 'a'}");
    static const char fork[] = "'create_room': {'room': 'fork', 'fork': {'recording': '%s'}}";
    static const char removal[] = "'delete_recording': {'recording': '%s'}";

    assert_int_equal(ask(other, "'list_recordings': {}")->recording_list->n_recordings, 0);
    expect_refusal(try_to(other, "'list_recordings': {'room': 'a'}"), WIRE_CODE(FORBIDDEN), "");
    expect_refusal(try_to(other, fork, id), WIRE_CODE(NO_SUCH_RECORDING), id);
    expect_refusal(try_to(other, REPLAY, "fork", id), WIRE_CODE(NO_SUCH_RECORDING), id);
    expect_refusal(try_to(other, removal, id), WIRE_CODE(NO_SUCH_RECORDING), id);
    expect_refusal(try_to(player, "'list_recordings': {}"), WIRE_CODE(FORBIDDEN), "admin");
    expect_refusal(try_to(player, fork, id), WIRE_CODE(FORBIDDEN), "admin");
    expect_refusal(try_to(player, REPLAY, "fork", id), WIRE_CODE(FORBIDDEN), "admin");
    expect_refusal(try_to(player, removal, id), WIRE_CODE(FORBIDDEN), "admin");
    expect_words(http_ask(&server, "GET /api/recordings", ""), " 401 ");

    assert_int_equal(ask(owner, "'list_recordings': {}")->recording_list->n_recordings, 1);
    ask(owner, fork, id);
    ask(owner, removal, id);
    client_close(owner);
    client_close(other);
    client_close(player);
    server_process_stop(&server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(a_recording_is_listed_forked_and_deleted),
        folder_test(the_flag_to_record_holds_for_a_stored_room_too),
        folder_test(a_recording_is_replayed_after_a_restart),
        folder_test(a_long_list_of_recordings_comes_in_parts),
        folder_test(only_an_admin_of_its_room_learns_of_a_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
