// What snapshots a client gets, when, and at what cost to the server.
#include <string.h>

#include "net/connection/connection.h"
#include "rig.h"

#define STATE(name) ORRERY__V1__ROOM_STATE__ROOM_STATE_##name

static void rates_that_do_not_divide_the_tick_rate_are_right_on_average(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    const uint32_t rates[] = {1, 7, 25, 45, 59, 60};
    const talker *clients[6];
    for (size_t i = 0; i < 6; i++)
        clients[i] = rig_member(server, "room", "spectator", rates[i]);
    const talker *silent = rig_member(server, "room", "player", 0);
    talker *eager = rig_member(server, "room", "player", 1000);
    rig_run_for(server, 10 * NS_PER_S);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(clients[i]->view.snapshots, 1 + 10 * rates[i]);
    assert_int_equal(silent->view.snapshots, 0);
    assert_int_equal(eager->view.snapshots, 1 + 10 * 60);
    assert_int_equal(talker_reply(eager, 1)->joined->snapshot_rate, 60);
}

static void a_late_joiner_gets_a_keyframe_at_once_and_then_shares_the_others_frames(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *early = rig_member(server, "room", "player", 2);
    rig_run_for(server, 100 * NS_PER_MS);
    ask(early, "'command': {'spawn': {'position': [0, 9, 0], " BALL "}}");
    const uint64_t joined_ns = server->now_ns;
    talker *late = rig_member(server, "room", "spectator", 2);
    talker *poses_only = rig_client(server);
    ask(poses_only, "'join': {'room': 'room', 'snapshot_rate': 2}");
    assert_int_equal(server->now_ns, joined_ns);
    assert_int_equal(late->view.body_count, 2);
    assert_int_equal(early->view.body_count, 1);

    const uint64_t writes = link_of(late)->writes;
    rig_run_for(server, 2 * NS_PER_S);
    assert_ptr_equal(link_of(late)->last_frame, link_of(early)->last_frame);
    assert_int_equal(link_of(late)->writes - writes, 4);
    assert_int_equal(late->view.snapshots, 1 + 4);
    assert_int_equal(poses_only->snapshot->plain->n_velocities, 0);
    assert_true(late->snapshot->plain->n_velocities > 0);
}

static void a_snapshot_has_only_the_bodies_that_changed(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room",
                  "'gravity': [0, 0, 0], 'sleep': false, 'bodies': [{'position': [0, 9, 0], " BALL
                  "}, {'velocity': [1, 0, 0], " BALL "}]");
    const talker *client = rig_member(server, "room", "spectator", 30);
    rig_run_for(server, NS_PER_S);
    assert_int_equal(client->snapshot->n_added_bodies, 0);
    assert_int_equal(client->snapshot->plain->n_ids, 1);
    assert_int_equal(client->snapshot->plain->ids[0], 2);
    assert_true(view_get(&client->view, 1)->awake);
}

static void a_body_that_comes_and_goes_between_two_snapshots_is_reported(void **state)
{
    rig_open_room(*state, "room", DRIFTING_BALL);
    talker *client = rig_member(*state, "room", "player", 1);
    const uint32_t id = ask(client, "'command': {'spawn': {'position': [0, 9, 0], " BALL "}}")->id;
    rig_run_for(*state, 100 * NS_PER_MS);
    ask(client, "'command': {'remove': {'body': %u}}", id);
    talker_await_snapshot(client, 1);
    assert_int_equal(client->snapshot->n_added_bodies, 1);
    assert_int_equal(client->snapshot->n_removed_bodies, 1);
    assert_int_equal(client->snapshot->removed_bodies[0]->id, id);
}

static void a_slow_stream_gets_the_final_pose_and_the_sleep_and_then_empty_snapshots(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", "'bodies': [" GROUND ", {'position': [0, 3, 0], " CUBE "}]");
    talker *client = rig_member(server, "room", "spectator", 1);
    rig_run_for(server, 4 * NS_PER_S);
    assert_false(view_get(&client->view, 2)->awake);
    assert_near(view_get(&client->view, 2)->position[1], 0.5, 0.01);
    assert_int_equal(rig_room_info(client, "room")->state, STATE(PARKED));

    const uint64_t turns = server->turns;
    rig_run_for(server, 10 * NS_PER_S);
    assert_int_equal(server->turns - turns, 10);
    assert_int_equal(client->view.snapshots, 1 + 14);
    assert_int_equal(client->view.tick, 14 * 60);
    assert_null(client->snapshot->plain);
}

static void a_parked_room_takes_no_turns_yet_keeps_time_and_wakes_for_its_timeline(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room",
                  "'tick_rate': 50, 'timeline': [{'tick': 5000, 'spawn': {" BALL "}},"
                  "{'tick': 5002, 'remove': {'body': 1}}]");
    talker *client = rig_member(server, "room", "player", 0);
    const uint64_t turns = server->turns;
    rig_run_for(server, 100 * NS_PER_S);
    assert_int_equal(ask(client, "'ping': {}")->tick, 5000);
    assert_int_equal(rig_room_info(client, "room")->bodies, 0);
    assert_int_equal(server->turns, turns);

    rig_run_for(server, 20 * NS_PER_MS);
    assert_int_equal(rig_room_info(client, "room")->bodies, 1);
    rig_run_for(server, 100 * NS_PER_S);
    assert_in_range(server->turns - turns, 3, 5);
    assert_int_equal(ask(client, "'command': {'spawn': {" BALL "}}")->tick, 10001);
    assert_int_equal(rig_room_info(client, "room")->state, STATE(RUNNING));
}

static void a_paused_room_streams_each_change_at_once_and_nothing_else(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *client = rig_member(server, "room", "player", 1);
    rig_run_for(server, 100 * NS_PER_MS);
    const uint64_t tick = ask(client, "'pause': {}")->tick;
    assert_true(client->view.paused);
    assert_int_equal(client->view.tick, tick);
    ask(client, "'pause': {}");
    rig_run_for(server, 10 * NS_PER_S);
    assert_int_equal(client->view.snapshots, 2);
    assert_int_equal(rig_room_info(client, "room")->state, STATE(PAUSED));

    ask(client, "'command': {'set_state': {'body': 1, 'position': [7, 0, 0]}}");
    assert_near(view_get(&client->view, 1)->position[0], 7, 0);
    assert_int_equal(client->view.tick, tick);
    tell(client, "'step': {}");
    tell(client, "'step': {}");
    assert_int_equal(ask(client, "'step': {}")->tick, tick + 3);
    assert_int_equal(client->view.snapshots, 6);
    assert_near(view_get(&client->view, 1)->position[0], 7 + 3.0 / 60, 1e-5);

    ask(client, "'resume': {}");
    assert_false(client->view.paused);
    rig_run_for(server, NS_PER_S);
    assert_int_equal(ask(client, "'ping': {}")->tick, tick + 3 + 60);
    expect_refusal(try_to(client, "'step': {}"), WIRE_CODE(WRONG_STATE), "pause it first");
}

static size_t queued_bytes(talker *client)
{
    const connection_output *output = &link_of(client)->connection->output;
    size_t bytes = 0;
    for (size_t i = 0; i < output->count; i++)
        bytes += output->queue[i]->size;
    return bytes;
}

static void a_client_that_stops_reading_has_a_bounded_queue_and_resyncs(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", "'gravity': [0, 0, 0]");
    talker *reader = rig_member(server, "room", "player", 60);
    talker *stalled = rig_member(server, "room", "player", 60);
    rig_let_read(stalled, 0);
    for (int i = 0; i < 20; i++)
        ask(reader,
            "'command': {'spawn': {'position': [0, %d, 0], 'velocity': [1, 0, 0], " BALL "}}",
            2 * i);
    const uint64_t removal = tell(stalled, "'command': {'remove': {'body': 1}}");
    for (int i = 0; i < 600; i++) {
        rig_run_for(server, 100 * NS_PER_MS);
        assert_true(queued_bytes(stalled) <= 128 << 10);
    }
    assert_int_equal(reader->view.snapshots, 1 + 3600);

    rig_let_read(stalled, SIZE_MAX);
    rig_run_for(server, 100 * NS_PER_MS);
    expect_success(talker_reply(stalled, removal));
    assert_int_equal(stalled->view.keyframes, 1);
    assert_in_range(stalled->view.snapshots, 3, 10);
    assert_int_equal(stalled->view.body_count, 19);
    rig_run_for(server, NS_PER_S);
    assert_ptr_equal(link_of(stalled)->last_frame, link_of(reader)->last_frame);
}

static void let_the_first_client_catch_up(rig *server)
{
    rig_let_read(&server->links[0].talker, SIZE_MAX);
    hub_flush(server->hub);
}

static void a_client_that_catches_up_in_the_middle_of_a_turn_misses_nothing(void **state)
{
    rig *server = *state;
    server->limits.max_queue_bytes = 1024;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *client = rig_member(server, "room", "player", 60);
    rig_let_read(client, 0);
    rig_run_for(server, NS_PER_S);
    tell(client, "'command': {'spawn': {'position': [0, 9, 0], 'velocity': [1, 0, 0], " BALL "}}");
    rig_run_for(server, NS_PER_S);

    server->slow_job = server->newest_job;
    server->during_slow_turn = let_the_first_client_catch_up;
    rig_run_for(server, NS_PER_S);
    assert_int_equal(client->view.keyframes, 1);
    assert_int_equal(client->view.body_count, 2);
}

static void a_snapshot_larger_than_the_queue_still_arrives(void **state)
{
    rig *server = *state;
    server->limits.max_queue_bytes = 1024;
    rig_open_room(server, "room", "");
    talker *client = rig_member(server, "room", "player", 30);
    for (int i = 0; i < 100; i++)
        tell(client, "'command': {'spawn': {'position': [%d, 0, 0], " BALL "}}", 2 * i);
    rig_run_for(server, NS_PER_S);
    assert_int_equal(client->view.body_count, 100);
    assert_int_equal(client->view.snapshots, 31);
    assert_int_equal(client->view.keyframes, 1);
}

static void the_stream_runs_a_second_ahead_of_acknowledgements_at_most(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *client = rig_member(server, "room", "spectator", 30);
    static const char format[] = "'acknowledge': {'tick': %llu}";
    for (int i = 0; i < 10; i++) {
        rig_run_for(server, 500 * NS_PER_MS);
        tell(client, format, (unsigned long long)client->view.tick);
    }
    assert_int_equal(client->view.snapshots, 1 + 150);

    rig_run_for(server, 10 * NS_PER_S);
    assert_in_range(client->view.tick, 300 + 30, 300 + 60 + 2);
    tell(client, format, (unsigned long long)client->view.tick);
    rig_run_for(server, NS_PER_S / 30);
    assert_int_equal(client->view.keyframes, 1);
    assert_int_equal(client->view.tick, 15 * 60 + 2);
}

static void a_client_that_acknowledges_gets_every_step_however_fast_they_come(void **state)
{
    rig_open_room(*state, "room", DRIFTING_BALL);
    talker *player = rig_member(*state, "room", "player", 0);
    ask(player, "'pause': {}");
    talker *spectator = rig_member(*state, "room", "spectator", 30);
    tell(spectator, "'acknowledge': {'tick': %llu}", (unsigned long long)spectator->view.tick);
    for (int i = 0; i < 200; i++)
        ask(player, "'step': {}");
    assert_int_equal(spectator->view.snapshots, 1 + 200);
    assert_int_equal(spectator->view.keyframes, 1);
}

static void no_snapshot_follows_the_reply_to_a_leave_and_a_client_can_join_again(void **state)
{
    rig *server = *state;
    rig_open_room(server, "first", DRIFTING_BALL);
    rig_open_room(server, "second", RESTING_BALL);
    talker *client = rig_member(server, "first", "player", 60);
    assert_int_equal(rig_room_info(client, "first")->players, 1);
    ask(client, "'leave': {}");
    const uint64_t snapshots = client->view.snapshots;
    rig_run_for(server, NS_PER_S);
    assert_int_equal(client->view.snapshots, snapshots);
    assert_int_equal(rig_room_info(client, "first")->players, 0);
    assert_string_equal(ask(client, "'join': {'room': 'second'}")->joined->room->name, "second");
    assert_int_equal(client->view.body_count, 2);
    assert_int_equal(rig_room_info(client, "second")->spectators, 1);
}

static uint64_t announcements;

static void count_announcements(talker *client, const Orrery__V1__ServerMessage *message)
{
    (void)client;
    announcements += message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_APPLIED;
}

static void the_last_applied_command_is_announced_once_in_its_snapshots_write(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *player = rig_member(server, "room", "player", 2);
    talker *other = rig_member(server, "room", "player", 2);
    player->on_message = count_announcements;
    rig_run_for(server, 600 * NS_PER_MS);
    ask(player, "'command': {'impulse': {'body': 1, 'linear': [1, 0, 0]}}");
    const reply *last = ask(player, "'command': {'impulse': {'body': 1, 'linear': [1, 0, 0]}}");
    const uint64_t writes = link_of(player)->writes;
    announcements = 0;
    talker_await_tick(player, 60);
    assert_int_equal(link_of(player)->writes, writes + 1);
    assert_true(player->applied->sequence == last->sequence && player->applied->tick == last->tick);
    assert_ptr_equal(link_of(player)->last_frame, link_of(other)->last_frame);
    rig_run_for(server, 2 * NS_PER_S);
    assert_true(announcements == 1 && !other->applied);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(rates_that_do_not_divide_the_tick_rate_are_right_on_average),
        rig_test(a_late_joiner_gets_a_keyframe_at_once_and_then_shares_the_others_frames),
        rig_test(a_snapshot_has_only_the_bodies_that_changed),
        rig_test(a_body_that_comes_and_goes_between_two_snapshots_is_reported),
        rig_test(a_slow_stream_gets_the_final_pose_and_the_sleep_and_then_empty_snapshots),
        rig_test(a_parked_room_takes_no_turns_yet_keeps_time_and_wakes_for_its_timeline),
        rig_test(a_paused_room_streams_each_change_at_once_and_nothing_else),
        rig_test(a_client_that_stops_reading_has_a_bounded_queue_and_resyncs),
        rig_test(a_client_that_catches_up_in_the_middle_of_a_turn_misses_nothing),
        rig_test(a_snapshot_larger_than_the_queue_still_arrives),
        rig_test(the_stream_runs_a_second_ahead_of_acknowledgements_at_most),
        rig_test(a_client_that_acknowledges_gets_every_step_however_fast_they_come),
        rig_test(no_snapshot_follows_the_reply_to_a_leave_and_a_client_can_join_again),
        rig_test(the_last_applied_command_is_announced_once_in_its_snapshots_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
