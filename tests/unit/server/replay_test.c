// What a replay shows, and how it answers to its controls.
#include "replays.h"

static void show_what_was_seen_live(rig *server, int kind)
{
    enum {
        TICKS = 540
    };
    talker *viewer = record_churn(server, kind, TICKS);
    seen.compares = true;
    play_to_end(watch(viewer));
    assert_int_equal(shown(viewer)->tick, TICKS);
    assert_int_equal(viewer->view.tick, TICKS);
    assert_true(seen.compared > TICKS / FRAME_TICKS);
    assert_int_equal(viewer->view.keyframes, 1);
    assert_true(live_event_count > 0);
    assert_int_equal(seen.event_count, live_event_count);
    assert_int_equal(seen.events, live_events);

    uint64_t seed = 80;
    for (int round = 0; round < 24; round++) {
        const uint64_t tick = random_below(&seed, TICKS - 100);
        ask(viewer, random_below(&seed, 2) ? "'pause': {}" : "'resume': {}");
        rig_run_for(server, NS_PER_S / 10);
        seek(viewer, tick);
        assert_int_equal(shown(viewer)->tick, tick);
        ask(viewer, "'set_speed': {'speed': %g}", exp2(random_below(&seed, 801) / 100.0 - 4));
    }
}

static void a_rigid_room_is_shown_as_it_was_seen_live(void **state)
{
    show_what_was_seen_live(*state, CHURN_RIGID);
}

static void a_particle_room_is_shown_as_it_was_seen_live(void **state)
{
    show_what_was_seen_live(*state, CHURN_PARTICLES);
}

static void a_planar_room_is_shown_as_it_was_seen_live(void **state)
{
    show_what_was_seen_live(*state, CHURN_PLANAR);
}

static void no_event_is_lost_at_any_speed(void **state)
{
    talker *viewer = watch(record_churn(*state, CHURN_PLANAR, 300));
    seen.compares = true;
    static const double speeds[] = {16, 2.5, 0.3};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        ask(viewer, "'set_speed': {'speed': %g}", speeds[i]);
        seek(viewer, 0);
        seen.event_count = 0;
        const uint64_t start = viewer->view.tick;
        play_to_end(viewer);
        assert_int_equal(seen.event_count, live_event_count);
        assert_near((double)(viewer->view.tick - start), 300 / speeds[i], 1);
    }
}

static void anybody_may_join_late_at_any_rate_encoding_and_interest(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 5 * RATE));
    ask(viewer, "'resume': {}");
    rig_run_for(*state, NS_PER_S);
    talker *slow = rig_client(*state), *near = rig_client(*state);
    join(slow, "room", "spectator", "'snapshot_rate': 5");
    join(near, "room", "player", "'interest': {'point': [0, 0, 0], 'radius': 1.5}");
    assert_true(view_has(&near->view, 1));
    rig_run_for(*state, 3 * NS_PER_S);
    assert_in_range(slow->view.snapshots, 15, 16);
    expect_ball_at(slow, shown(slow)->tick);
    assert_false(view_has(&near->view, 1));
}

// Control

static void it_pauses_at_its_end_and_a_resume_there_starts_again(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 120));
    play_to_end(viewer);
    expect_ball_at(viewer, 120);
    const Orrery__V1__RoomInfo *info = rig_room_info(viewer, "room");
    assert_int_equal(info->state, ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED);
    assert_string_equal(info->recording, recording);
    assert_int_equal(info->playback->tick, 120);
    assert_int_equal(info->playback->last_tick, 120);
    expect_refusal(try_to(viewer, "'step': {}"), WIRE_CODE(WRONG_STATE), "its last tick");
    play_to_end(viewer);
    assert_int_equal(viewer->view.keyframes, 2);
    assert_in_range(viewer->view.tick, 240, 241);
}

static void steps_behind_a_seek_wait_for_it_and_cross_pieces(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 3 * PIECE_TICKS));
    server->chores_held = true;
    tell(viewer, SEEK, 2 * PIECE_TICKS - 10);
    uint64_t last = 0;
    for (int i = 0; i < 20; i++)
        last = tell(viewer, "'step': {}");
    rig_run_for(server, NS_PER_S);
    expect_ball_at(viewer, 0);
    server->chores_held = false;
    assert_int_equal(expect_success(talker_reply(viewer, last))->tick, 20);
    rig_settle(server);
    expect_ball_at(viewer, 2 * PIECE_TICKS + 10);
}

static void a_storm_of_seeks_is_gathered_and_ends_at_the_last(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 4 * PIECE_TICKS));
    const uint64_t readings = disk.readings;
    uint64_t seed = 1, tick = 0;
    for (int i = 0; i < 1000; i++) {
        tick = random_below(&seed, (uint32_t)(4 * PIECE_TICKS));
        tell(viewer, SEEK, tick);
        rig_run_for(server, NS_PER_MS);
    }
    rig_run_for(server, NS_PER_S);
    expect_ball_at(viewer, tick);
    assert_int_equal(viewer->reply_count, viewer->sequence);
    // Thirty a second, and for each one reading at it and one ahead.
    assert_in_range(viewer->view.keyframes, 28, 33);
    assert_true(disk.readings - readings <= 2 * viewer->view.keyframes);
}

static void send_any_control(talker *viewer, uint64_t *seed, uint32_t last_tick)
{
    static const char *const simple[] = {"'pause': {}", "'resume': {}", "'step': {}"};
    const uint32_t roll = random_below(seed, 6);
    if (roll < 3)
        tell(viewer, "%s", simple[roll]);
    else if (roll < 5)
        tell(viewer, SEEK, (uint64_t)random_below(seed, last_tick + 60));
    else
        tell(viewer, "'set_speed': {'speed': %g}", exp2(random_below(seed, 9) - 4.0));
}

static void any_requests_on_a_fitful_disk_show_only_what_was_seen_live(void **state)
{
    rig *server = *state;
    talker *viewer = record_churn(server, CHURN_PARTICLES, 540);
    seen.compares = true;
    watch(viewer);
    uint64_t seed = 3;
    for (int round = 0; round < 1500; round++) {
        send_any_control(viewer, &seed, 540);
        server->chores_held = random_below(&seed, 3) == 0;
        rig_run_for(server, random_below(&seed, 2) * random_below(&seed, 200) * NS_PER_MS);
    }
    server->chores_held = false;
    rig_run_for(server, NS_PER_S);
    assert_int_equal(viewer->reply_count, viewer->sequence);
    assert_true(viewer->view.keyframes > 200);
}

static void a_replay_refuses_what_would_change_it(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 12));
    static const char *const changes[] = {SPAWN, "'command': {'tick': 99, 'spawn': {" BALL "}}",
                                          "'game_message': {'type': 'hello'}",
                                          "'set_recording': {}"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        expect_refusal(try_to(viewer, "%s", changes[i]), WIRE_CODE(WRONG_STATE), "is a replay");
    expect_refusal(try_to(viewer, "'set_speed': {'speed': 17}"), WIRE_CODE(INVALID), "got 17");
    expect_refusal(try_to(viewer, "'set_speed': {'speed': 0}"), WIRE_CODE(INVALID), "0.0625");
    expect_refusal(try_to(viewer, "'seek': {}"), WIRE_CODE(INVALID), "seek.tick");
    talker *spectator = rig_member(*state, "room", "spectator", 0);
    expect_refusal(try_to(spectator, SEEK, UINT64_C(1)), WIRE_CODE(FORBIDDEN), "only watch");
    // The server records every room, but not this one.
    assert_int_equal(ask(viewer, "'list_recordings': {}")->recording_list->n_recordings, 1);
}

static void a_tick_outside_the_recording_goes_to_its_end_with_a_warning(void **state)
{
    talker *viewer = record(*state, DRIFTING_BALL, 12);
    const reply *made = ask(viewer, CREATE, recording, ", 'tick': 13");
    assert_string_equal(made->warnings[0],
                        "tick: the recording has ticks 0 to 12, so 12 stands in for 13");
    viewer->on_snapshot = note_replayed;
    join(viewer, "room", "admin", WATCH);
    expect_ball_at(viewer, 12);
    assert_int_equal(seek(viewer, 3)->n_warnings, 0);
    assert_int_equal(seek(viewer, UINT64_MAX >> 12)->n_warnings, 1);
    expect_ball_at(viewer, 12);
}

static void a_paused_replay_tells_of_a_new_speed(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 12));
    ask(viewer, "'set_speed': {'speed': 0.5}");
    rig_settle(*state);
    assert_near(shown(viewer)->speed, 0.5, 0);
}

static void it_closes_once_it_has_long_had_no_member(void **state)
{
    talker *admin = record(*state, DRIFTING_BALL, 12);
    expect_refusal(try_to(admin, CREATE, recording, ", 'close_when_empty': -1"), WIRE_CODE(INVALID),
                   "close_when_empty");
    ask(admin, CREATE, recording, ", 'close_when_empty': 5");
    talker *spectator = rig_member(*state, "room", "spectator", 0);
    rig_run_for(*state, 10 * NS_PER_S);
    ask(spectator, "'leave': {}");
    rig_run_for(*state, 5 * NS_PER_S - 1);
    assert_int_equal(ask(admin, "'list_rooms': {}")->room_list->n_rooms, 1);
    rig_run_for(*state, 1);
    assert_int_equal(ask(admin, "'list_rooms': {}")->room_list->n_rooms, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        replay_test(a_rigid_room_is_shown_as_it_was_seen_live),
        replay_test(a_particle_room_is_shown_as_it_was_seen_live),
        replay_test(a_planar_room_is_shown_as_it_was_seen_live),
        replay_test(no_event_is_lost_at_any_speed),
        replay_test(anybody_may_join_late_at_any_rate_encoding_and_interest),
        replay_test(it_pauses_at_its_end_and_a_resume_there_starts_again),
        replay_test(steps_behind_a_seek_wait_for_it_and_cross_pieces),
        replay_test(a_storm_of_seeks_is_gathered_and_ends_at_the_last),
        replay_test(any_requests_on_a_fitful_disk_show_only_what_was_seen_live),
        replay_test(a_replay_refuses_what_would_change_it),
        replay_test(a_tick_outside_the_recording_goes_to_its_end_with_a_warning),
        replay_test(a_paused_replay_tells_of_a_new_speed),
        replay_test(it_closes_once_it_has_long_had_no_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
