// Failures that users of other engines and servers have reported, as a client would meet them.
#include "rig.h"

#define PLATFORM_SCENE                                                                             \
    "'bodies': [{'name': 'platform', 'motion': 'static', 'position': [0, 9.5, 0], " CUBE "},"      \
    "{'name': 'cube', 'position': [0, 10.5, 0], " CUBE "}]"

static talker *player_in(rig *server, const char *scene)
{
    rig_open_room(server, "room", scene);
    return rig_member(server, "room", "player", 60);
}

static void wait_until_asleep(rig *server, const talker *client, uint32_t id)
{
    rig_run_for(server, 3 * NS_PER_S);
    assert_false(view_get(&client->view, id)->awake);
}

/// g t^2 / 2 for half a second is 1.23 m.
static void expect_the_cube_to_fall(rig *server, const char *command)
{
    talker *player = player_in(server, PLATFORM_SCENE);
    talker *spectator = rig_member(server, "room", "spectator", 60);
    wait_until_asleep(server, spectator, 2);
    const float start_y = view_get(&spectator->view, 2)->position[1];
    const uint64_t tick = ask(player, "'command': {%s}", command)->tick;
    talker_await_tick(spectator, tick + 30);
    assert_int_equal(spectator->view.tick, tick + 30);
    assert_near(start_y - view_get(&spectator->view, 2)->position[1], 1.23, 0.06);
}

static void clients_see_a_sleeping_cube_fall_when_its_platform_is_removed(void **state)
{
    expect_the_cube_to_fall(*state, "'remove': {'body': 'platform'}");
}

static void clients_see_a_sleeping_cube_fall_when_its_platform_is_teleported_away(void **state)
{
    expect_the_cube_to_fall(*state, "'set_state': {'body': 'platform', 'position': [50, 0, 0]}");
}

static void an_impulse_on_a_sleeping_ball_shows_in_that_ticks_snapshot(void **state)
{
    talker *player = player_in(*state, "'gravity': [0, 0, 0], 'bodies': [{'mass': 2, " BALL "}]");
    wait_until_asleep(*state, player, 1);
    const reply *answer = ask(player, "'command': {'impulse': {'body': 1, 'linear': [10, 0, 0]}}");
    talker_await_tick(player, answer->tick + 1);
    assert_int_equal(player->view.tick, answer->tick + 1);
    assert_true(view_get(&player->view, 1)->awake);
    assert_near(view_get(&player->view, 1)->velocity[0], 10.0 / 2, 1e-5);
}

static void a_spawns_rotation_is_identity_if_absent_and_is_checked_and_normalised(void **state)
{
    talker *player = player_in(*state, "'gravity': [0, 0, 0]");
    const uint32_t plain = ask(player, "'command': {'spawn': {" BALL "}}")->id;
    static const char format[] =
        "'command': {'spawn': {'position': [5, 0, 0], 'rotation': [%s], " BALL "}}";
    expect_refusal(try_to(player, format, "0, 0, 0, 0"), WIRE_CODE(INVALID), "spawn.rotation");
    Orrery__V1__ClientMessage *not_a_number = talker_compose(player, format, "0, 0, 0, 1");
    not_a_number->command->spawn->rotation[1] = NAN;
    expect_refusal(talker_reply(player, talker_send(player, not_a_number)), WIRE_CODE(INVALID),
                   "spawn.rotation");
    const reply *typed = ask(player, format, "0, 0, 0.707, 0.707");

    talker_await_tick(player, typed->tick + 1);
    assert_int_equal(player->view.body_count, 2);
    assert_near(view_get(&player->view, plain)->rotation[3], 1, 0);
    assert_near(view_get(&player->view, typed->id)->rotation[2], sqrt(0.5), 1e-6);
    assert_near(view_get(&player->view, typed->id)->rotation[3], sqrt(0.5), 1e-6);
}

static void an_absurd_impulse_is_refused_and_changes_no_room(void **state)
{
    rig *server = *state;
    const char *scene = "'sleep': false, 'bodies': [" GROUND ", {'position': [0, 2, 0], " CUBE "}]";
    const world *worlds[] = {rig_open_room(server, "room", scene),
                             rig_open_room(server, "neighbour", scene)};
    talker *player = rig_member(server, "room", "player", 60);
    const double sizes[] = {1e30, INFINITY, NAN};
    for (size_t i = 0; i < 3; i++) {
        Orrery__V1__ClientMessage *message =
            talker_compose(player, "'command': {'impulse': {'body': 2, 'linear': [0, 0, 0]}}");
        message->command->impulse->linear[0] = sizes[i];
        expect_refusal(talker_reply(player, talker_send(player, message)),
                       i == 0 ? WIRE_CODE(LIMIT) : WIRE_CODE(INVALID), "impulse");
        rig_run_for(server, 300 * NS_PER_MS);
        assert_near(view_get(&player->view, 2)->position[0], 0, 1);
    }

    // The same scene, with no server and no commands.
    for (size_t i = 0; i < 2; i++) {
        wire_error error;
        world *untouched = rig_make_world(server, scene);
        while (world_tick(untouched) < world_tick(worlds[i]))
            assert_true(world_step(untouched, server->workspace, NULL, NULL, &error));
        assert_int_equal(world_hash(worlds[i]), world_hash(untouched));
        world_destroy(untouched);
    }
}

static double length_of_difference(const float a[3], const float b[3])
{
    return hypot(hypot((double)a[0] - b[0], (double)a[1] - b[1]), (double)a[2] - b[2]);
}

static void balls_spawned_in_each_other_part_within_two_seconds_and_gently(void **state)
{
    // The speed at which the engine parts overlapping bodies, in m/s.
    const double max_parting_speed = 3;
    talker *player = player_in(*state, "'gravity': [0, 0, 0]");
    const char *positions[] = {"0, 0, 0", "0.3, 0, 0", "0, 0, 50", "0, 0, 50"};
    uint64_t tick = 0;
    for (size_t i = 0; i < 4; i++)
        tick =
            ask(player, "'command': {'spawn': {'position': [%s], " BALL "}}", positions[i])->tick;
    for (uint64_t step = 1; step <= 120; step++) {
        talker_await_tick(player, tick + step);
        for (uint32_t id = 1; id <= 3; id += 2)
            assert_true(length_of_difference(view_get(&player->view, id)->velocity,
                                             view_get(&player->view, id + 1)->velocity) <=
                        max_parting_speed);
    }
    for (uint32_t id = 1; id <= 3; id += 2)
        assert_true(length_of_difference(view_get(&player->view, id)->position,
                                         view_get(&player->view, id + 1)->position) > 0.98);
}

static void a_removed_bodys_id_names_nothing_after_70000_more_spawns(void **state)
{
    rig *server = *state;
    server->limits.max_command_burst = 1000000;
    talker *player = player_in(server, "'gravity': [0, 0, 0]");
    Orrery__V1__ClientMessage *spawn = talker_compose(player, "'command': {'spawn': {" BALL "}}");
    Orrery__V1__ClientMessage *remove =
        talker_compose(player, "'command': {'remove': {'body': 1}}");
    for (uint32_t id = 1; id <= 70000; id++) {
        const uint64_t spawned = talker_send(player, spawn);
        remove->command->remove->body->id = id;
        expect_success(talker_reply(player, talker_send(player, remove)));
        assert_int_equal(talker_reply(player, spawned)->id, id);
    }
    const uint32_t last = talker_reply(player, talker_send(player, spawn))->id;
    const reply *stale = try_to(player, "'command': {'impulse': {'body': 1, 'linear': [9, 0, 0]}}");
    expect_refusal(stale, WIRE_CODE(NO_SUCH_BODY), "no such body");
    talker_await_tick(player, stale->tick + 5);
    assert_int_equal(player->view.body_count, 1);
    assert_near(view_get(&player->view, last)->position[0], 0, 0);
    assert_near(view_get(&player->view, last)->velocity[0], 0, 0);
}

static void zero_is_applied_and_streamed_and_an_omitted_field_changes_nothing(void **state)
{
    talker *player = player_in(*state, "'bodies': [{'motion': 'static', "
                                       "'shapes': [{'plane': {}, 'friction': 0}]}]");
    const reply *spawned =
        ask(player, "'command': {'spawn': {'position': [3, 0.5, 0], 'velocity': [0, 0, 2], "
                    "'shapes': [{'box': {'half_extents': [0.5, 0.5, 0.5]}, 'friction': 0}]}}");
    talker_await_tick(player, spawned->tick + 1);
    const Orrery__V1__Shape *streamed = player->snapshot->added_bodies[0]->body->shapes[0];
    assert_true(streamed->has_friction);
    assert_near(streamed->friction, 0, 0);
    talker_await_tick(player, spawned->tick + 60);

    ask(player, "'pause': {}");
    ask(player, "'command': {'set_state': {'body': 2, 'position': [0, 0.5, 0]}}");
    assert_near(view_get(&player->view, 2)->position[0], 0, 0);
    assert_near(view_get(&player->view, 2)->velocity[2], 2, 1e-3);
}

static void an_hour_of_late_wake_ups_loses_no_tick_even_past_2_to_the_32(void **state)
{
    rig *server = *state;
    const uint64_t first_tick = (UINT64_C(1) << 32) - 100000;
    server->limits.world.first_tick = first_tick;
    server->max_lateness_ns = 40 * NS_PER_MS;
    const world *awake = rig_open_room(server, "awake", DRIFTING_BALL);
    server->limits.world.first_tick = 0;
    rig_open_room(server, "parked", "");
    talker *clients[] = {rig_member(server, "awake", "spectator", 2),
                         rig_member(server, "parked", "spectator", 2)};
    rig_run_for(server, 3600 * NS_PER_S);

    const uint64_t ticks = UINT64_C(3600) * 60;
    assert_int_equal(world_tick(awake), first_tick + ticks);
    assert_int_equal(clients[0]->view.tick, first_tick + ticks);
    assert_int_equal(clients[1]->view.tick, ticks);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(clients[i]->view.snapshots, 1 + 3600 * 2);
        assert_int_equal(clients[i]->view.keyframes, 1);
    }
}

static void ping_from_the_first_client(rig *server)
{
    talker *client = &server->links[0].talker;
    const size_t replies = client->reply_count;
    tell(client, "'ping': {}");
    hub_flush(server->hub);
    assert_int_equal(client->reply_count, replies + 1);
}

static void a_25_ms_step_holds_up_neither_io_nor_other_rooms_and_is_counted(void **state)
{
    rig *server = *state;
    const world *slow = rig_open_room(server, "slow", DRIFTING_BALL);
    job *slow_job = server->newest_job;
    const world *quick = rig_open_room(server, "quick", DRIFTING_BALL);
    talker *pinger = rig_member(server, "slow", "player", 0);
    const talker *watcher = rig_member(server, "quick", "spectator", 30);
    server->slow_job = slow_job;
    server->slow_turn_ns = 25 * NS_PER_MS;
    server->during_slow_turn = ping_from_the_first_client;
    rig_run_for(server, 10 * NS_PER_S);

    assert_in_range(world_tick(quick), 598, 602);
    assert_in_range(watcher->view.snapshots, 299, 302);
    assert_in_range(world_tick(slow), 398, 400);
    assert_true(pinger->reply_count > 398);
    server->during_slow_turn = NULL;
    const Orrery__V1__RoomInfo *info = rig_room_info(pinger, "slow");
    assert_int_equal(info->state, ORRERY__V1__ROOM_STATE__ROOM_STATE_OVERLOADED);
    assert_int_equal(info->overruns, info->tick);
    assert_int_equal(info->step_time_us, 25000);
    assert_true(rig_logged(server, "room \"slow\": overloaded"));
    assert_false(rig_logged(server, "room \"quick\": overloaded"));

    // Relieved, it makes up a quarter of a second and no more.
    server->slow_job = NULL;
    const uint64_t tick = world_tick(slow);
    rig_run_for(server, 2 * NS_PER_S);
    assert_in_range(world_tick(slow) - tick, 120 + 14, 120 + 16);
    assert_int_equal(rig_room_info(pinger, "slow")->state,
                     ORRERY__V1__ROOM_STATE__ROOM_STATE_RUNNING);
    assert_true(rig_logged(server, "no longer overloaded"));
}

static void five_hundred_spawns_in_one_tick_all_arrive_in_order(void **state)
{
    talker *player = player_in(*state, "");
    talker *spectator = rig_member(*state, "room", "spectator", 20);
    const uint64_t first = player->sequence + 1;
    for (int i = 0; i < 500; i++)
        tell(player, "'command': {'spawn': {'position': [%d, 0, 0], " BALL "}}", 2 * i);
    const uint64_t tick = talker_reply(player, player->sequence)->tick;
    talker_await_tick(spectator, tick + 1);

    assert_int_equal(spectator->snapshot->n_added_bodies, 500);
    for (uint32_t i = 0; i < 500; i++) {
        const reply *answer = player->replies[player->reply_count - 500 + i];
        assert_int_equal(answer->sequence, first + i);
        assert_int_equal(answer->tick, tick);
        assert_int_equal(answer->id, i + 1);
        assert_near(view_get(&spectator->view, i + 1)->position[0], 2.0 * i, 0);
    }
    assert_int_equal(player->view.body_count, 500);
    assert_int_equal(player->view.keyframes + spectator->view.keyframes, 2);
    assert_true(!player->goodbye && !spectator->goodbye);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(clients_see_a_sleeping_cube_fall_when_its_platform_is_removed),
        rig_test(clients_see_a_sleeping_cube_fall_when_its_platform_is_teleported_away),
        rig_test(an_impulse_on_a_sleeping_ball_shows_in_that_ticks_snapshot),
        rig_test(a_spawns_rotation_is_identity_if_absent_and_is_checked_and_normalised),
        rig_test(an_absurd_impulse_is_refused_and_changes_no_room),
        rig_test(balls_spawned_in_each_other_part_within_two_seconds_and_gently),
        rig_test(a_removed_bodys_id_names_nothing_after_70000_more_spawns),
        rig_test(zero_is_applied_and_streamed_and_an_omitted_field_changes_nothing),
        rig_test(an_hour_of_late_wake_ups_loses_no_tick_even_past_2_to_the_32),
        rig_test(a_25_ms_step_holds_up_neither_io_nor_other_rooms_and_is_counted),
        rig_test(five_hundred_spawns_in_one_tick_all_arrive_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
