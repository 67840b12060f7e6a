// What a replay reads and when, and what it makes of a recording that grows or is damaged.
#include "replays.h"
#include "store/pieces.h"

// Time and the disk

static void a_sleep_takes_its_time_and_no_turns(void **state)
{
    rig *server = *state;
    talker *admin = record_until(server, RESTING_BALL, RATE);
    rig_run_for(server, 3599 * NS_PER_S);
    ask(admin, "'close_room': {'room': 'live'}");
    ask(admin, "'create_room': {'room': 'room', 'replay': {'recording': '%s'}}", recording);
    rig_run_for(server, 10 * NS_PER_S);
    const uint64_t turns = server->turns, readings = disk.readings;
    rig_run_for(server, 1790 * NS_PER_S);
    assert_int_equal(rig_room_info(admin, "room")->playback->tick, 1800 * RATE);
    assert_int_equal(rig_room_info(admin, "room")->tick, 1800 * RATE);
    rig_run_for(server, 1900 * NS_PER_S);
    assert_int_equal(rig_room_info(admin, "room")->playback->tick, 3600 * RATE);
    assert_int_equal(server->turns, turns + 1);
    assert_int_equal(disk.readings, readings);
}

static void it_reads_one_piece_ahead_and_waits_for_a_slow_disk(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 4 * PIECE_TICKS));
    rig_run_for(server, 10 * NS_PER_S);
    server->chores_held = true;
    ask(viewer, "'resume': {}");
    rig_run_for(server, 20 * NS_PER_S);
    const uint64_t reached = shown(viewer)->tick;
    assert_in_range(reached, PIECE_TICKS - FRAME_TICKS, PIECE_TICKS + FRAME_TICKS);
    assert_in_range(viewer->view.tick, 20 * RATE - 1, 20 * RATE);
    assert_int_equal(shown(rig_member(server, "room", "spectator", 30))->tick, reached);
    server->chores_held = false;
    rig_run_for(server, NS_PER_S);
    expect_ball_at(viewer, reached + RATE);
}

static void a_late_replay_slows_down_and_misses_no_frame(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 120));
    server->max_lateness_ns = NS_PER_S;
    play_to_end(viewer);
    server->max_lateness_ns = 0;
    expect_ball_at(viewer, 120);
    assert_int_equal(viewer->view.tick, 120);
    assert_true(viewer->view.snapshots > 120 / FRAME_TICKS);
    assert_true(rig_room_info(viewer, "room")->overruns > 0);
}

static void a_room_may_close_while_it_is_being_read_for(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 3 * PIECE_TICKS));
    server->chores_held = true;
    ask(viewer, SEEK, 2 * PIECE_TICKS);
    talker *admin = rig_client(server);
    ask(admin, "'close_room': {'room': 'room'}");
    expect_error(viewer->room_closed->reason, WIRE_CODE(ROOM_CLOSED), "closed");
}

static void a_live_recording_is_played_as_it_grows(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record_until(server, DRIFTING_BALL, 2));
    assert_true(shown(viewer)->live);
    rig_run_for(server, 10 * NS_PER_S);
    assert_true(shown(viewer)->last_tick >= 8 * RATE);
    ask(viewer, "'set_speed': {'speed': 16}");
    ask(viewer, "'resume': {}");
    run_to(server, viewer, 18 * RATE);
    assert_false(viewer->view.paused);
    assert_true(shown(viewer)->tick >= 16 * RATE);
    expect_ball_at(viewer, shown(viewer)->last_tick);
    ask(viewer, "'close_room': {'room': 'live'}");
    rig_run_for(server, 2 * NS_PER_S);
    assert_true(viewer->view.paused && !shown(viewer)->live);
    expect_ball_at(viewer, 18 * RATE);
    assert_int_equal(viewer->view.keyframes, 1);
}

static void a_live_rooms_sleep_does_not_put_its_replay_further_behind(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record_until(server, RESTING_BALL, 2));
    ask(viewer, "'resume': {}");
    rig_run_for(server, 60 * NS_PER_S);
    talker *player = rig_member(server, "live", "player", 0);
    const uint64_t woken = ask(player, SPAWN)->tick;
    rig_run_for(server, 11 * NS_PER_S);
    assert_in_range(shown(viewer)->tick, woken, woken + 4 * RATE);
    assert_int_equal(viewer->view.body_count, 3);
}

// Losses

#define FRAMES_AT(tick) " WHERE kind = 3 AND " #tick " BETWEEN first_tick AND last_tick"

static void expect_skipped(const talker *viewer, const char *words)
{
    const char *note = shown(viewer)->skipped;
    if (!note || !strstr(note, words))
        fail_msg("expected \"%s\", got \"%s\"", words, note ? note : "");
}

static void skip_the_second_piece(rig *server, const char *harm)
{
    talker *viewer = record(server, DRIFTING_BALL, 3 * PIECE_TICKS);
    const uint64_t next =
        database_number(&disk.db, "SELECT first_tick FROM pieces" FRAMES_AT(1200));
    assert_true(database_execute(&disk.db, harm));
    watch(viewer);
    ask(viewer, "'resume': {}");
    while (viewer->view.keyframes == 1)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    expect_ball_at(viewer, next);
    assert_true(viewer->view.tick <= PIECE_TICKS + FRAME_TICKS);
    expect_skipped(viewer, "damaged");
    assert_true(rig_logged(server, "the replay skips damage"));
    ask(viewer, "'pause': {}");
    seek(viewer, 10);
    assert_null(shown(viewer)->skipped);
    seek(viewer, 600);
    expect_ball_at(viewer, next);
    expect_skipped(viewer, "from 600 to");
}

static void a_damaged_piece_is_skipped(void **state)
{
    skip_the_second_piece(*state, "UPDATE pieces SET body = x'00'" FRAMES_AT(600));
}

static void a_piece_with_a_damaged_head_is_skipped(void **state)
{
    skip_the_second_piece(*state, "UPDATE pieces SET head_checksum = 1" FRAMES_AT(600));
}

static void damage_with_nothing_after_it_is_the_end(void **state)
{
    talker *viewer = record(*state, DRIFTING_BALL, 800);
    assert_true(database_execute(&disk.db, "UPDATE pieces SET body = x'00'" FRAMES_AT(600)));
    expect_refusal(try_to(viewer, CREATE, recording, ", 'tick': 600"), WIRE_CODE(STORAGE),
                   "is not sound");
    play_to_end(watch(viewer));
    assert_in_range(shown(viewer)->tick, PIECE_TICKS - FRAME_TICKS, PIECE_TICKS + FRAME_TICKS);
    expect_skipped(viewer, "on: the recording is damaged");
    seek(viewer, 20);
    seek(viewer, 600);
    expect_ball_at(viewer, 20);
    expect_skipped(viewer, "from 600 on");
}

static tape_row begin_editing(void)
{
    tape_id id;
    tape_row tape = {0};
    database_begin_writing(&disk.db);
    assert_true(tape_id_parse(recording, &id, &the.error) && tape_require(&disk.db, id, &tape));
    return tape;
}

static void frames_that_cannot_be_decoded_are_skipped(void **state)
{
    talker *viewer = record(*state, DRIFTING_BALL, 3 * PIECE_TICKS);
    tape_row tape = begin_editing();
    const uint64_t place = database_number(&disk.db, "SELECT place FROM pieces" FRAMES_AT(600));
    piece *cut = pieces_read_next(&disk.db, &tape, PIECE_ANY, place);
    cut->body.size--;
    QUERY(&disk.db, "DELETE FROM pieces WHERE place = ?", sql_number(place));
    tape.info.next_place = place;
    assert_true(pieces_add(&disk.db, &tape, cut, 0) && database_end(&disk.db));
    piece_destroy(cut);
    seek(watch(viewer), 600);
    rig_settle(*state);
    assert_true(shown(viewer)->tick > 800);
    expect_ball_at(viewer, shown(viewer)->tick);
    expect_skipped(viewer, "damaged");
}

static void what_retention_drops_meanwhile_is_skipped(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 5 * PIECE_TICKS));
    tape_row tape = begin_editing();
    pieces_drop_before(&disk.db, &tape,
                       database_number(&disk.db, "SELECT place FROM pieces" FRAMES_AT(2200)));
    assert_true(database_end(&disk.db));
    ask(viewer, "'resume': {}");
    while (viewer->view.keyframes == 1)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    expect_ball_at(viewer, tape.info.first_tick);
    assert_int_equal(shown(viewer)->first_tick, tape.info.first_tick);
    expect_skipped(viewer, "retention");
}

static void a_replay_closes_when_it_finds_its_recording_deleted(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 3 * PIECE_TICKS));
    ask(viewer, "'delete_recording': {'recording': '%s'}", recording);
    ask(viewer, "'resume': {}");
    rig_run_for(*state, 5 * NS_PER_S);
    expect_error(viewer->room_closed->reason, WIRE_CODE(ROOM_CLOSED), "has been deleted");
    expect_refusal(try_to(viewer, CREATE, recording, ""), WIRE_CODE(NO_SUCH_RECORDING), recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        replay_test(a_sleep_takes_its_time_and_no_turns),
        replay_test(it_reads_one_piece_ahead_and_waits_for_a_slow_disk),
        replay_test(a_late_replay_slows_down_and_misses_no_frame),
        replay_test(a_room_may_close_while_it_is_being_read_for),
        replay_test(a_live_recording_is_played_as_it_grows),
        replay_test(a_live_rooms_sleep_does_not_put_its_replay_further_behind),
        replay_test(a_damaged_piece_is_skipped),
        replay_test(a_piece_with_a_damaged_head_is_skipped),
        replay_test(damage_with_nothing_after_it_is_the_end),
        replay_test(frames_that_cannot_be_decoded_are_skipped),
        replay_test(what_retention_drops_meanwhile_is_skipped),
        replay_test(a_replay_closes_when_it_finds_its_recording_deleted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
