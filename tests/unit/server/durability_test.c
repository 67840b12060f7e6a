// Which replies wait for the disk, and what rooms do while it is slow or failing.
#include "company.h"
#include "fake_store.h"

#define stored_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define PERSISTENT "'persistent': true, "
#define CREATE "'create_room': {'room': 'room', 'scene': {" PERSISTENT STILL "}}"
#define CLOSE "'close_room': {'room': 'room'}"
#define SPAWN_LATER "'command': {'tick': 60, 'spawn': {" BALL "}}"
/// Longer than a sweep, and than a room's wait to try again.
#define A_WHILE_NS (3 * NS_PER_S)

static const char spawn_ball[] = SPAWN, create_room[] = CREATE;
static fake_store disk;

static int set_up(void **state)
{
    fake_store_init(&disk);
    const int status = rig_set_up(state);
    hub_use_store(rig_hub(*state), &disk.store, false);
    return status;
}

static int tear_down(void **state)
{
    disk.is_slow = false;
    fake_store_finish(&disk, SIZE_MAX);
    return rig_tear_down(state);
}

static void finish_writes(rig *server, size_t count)
{
    fake_store_finish(&disk, count);
    rig_settle(server);
}

static void set_failing(rig *server, bool is_failing)
{
    disk.is_failing = is_failing;
    disk.is_slow = false;
    fake_store_finish(&disk, SIZE_MAX);
    rig_run_for(server, HUB_SWEEP_PERIOD_MS * NS_PER_MS);
}

/// Ann, as a player in a persistent room whose disk has just become slow.
static talker *start_slow(rig *server, const char *fields)
{
    rig_open_room(server, "room", fields);
    talker *ann = enter(server, "ann", "player");
    ask(ann, "'resume': {}");
    disk.is_slow = true;
    return ann;
}

/// Sends a request, and checks that it has no reply a good while later.
#define tell_in_vain(client, ...) expect_waiting(client, tell(client, __VA_ARGS__))

static uint64_t expect_waiting(talker *client, uint64_t sequence)
{
    rig_run_for(link_of(client)->rig, NS_PER_S / 10);
    assert_null(reply_so_far(client, sequence));
    return sequence;
}

static uint32_t count_bodies(rig *server)
{
    return rig_room_info(rig_client(server), "room")->bodies;
}

// A slow disk

static void a_reply_waits_for_its_own_commit_and_no_later_one(void **state)
{
    talker *ann = start_slow(*state, PERSISTENT STILL);
    const uint64_t first = tell_in_vain(ann, SPAWN);
    const size_t first_batches = disk.waiting_count;
    const uint64_t second = tell_in_vain(ann, "'pause': {}");
    finish_writes(*state, first_batches);
    assert_non_null(reply_so_far(ann, first));
    assert_null(reply_so_far(ann, second));
    finish_writes(*state, SIZE_MAX);
    expect_success(talker_reply(ann, second));
}

static void a_stalled_disk_delays_no_tick_snapshot_join_or_query(void **state)
{
    rig *server = *state;
    talker *ann = start_slow(server, PERSISTENT "'record': true, " DRIFTING_BALL);
    const uint64_t push = tell_in_vain(ann, "'command': {'set_state': {'body': 'ball', "
                                            "'velocity': [2, 0, 0]}}");
    talker *watcher = rig_member(server, "room", "spectator", 60);
    const view before = watcher->view;
    rig_run_for(server, 10 * NS_PER_S);
    assert_int_equal(watcher->view.tick - before.tick, 600);
    assert_int_equal(watcher->view.snapshots - before.snapshots, 600);
    assert_near(view_get(&watcher->view, 1)->velocity[0], 2, 0);
    ask(ann, "'list_materials': {}");
    ask(watcher, "'leave': {}");
    assert_null(reply_so_far(ann, push));
}

static void a_room_that_is_only_recorded_never_waits_or_refuses(void **state)
{
    talker *ann = start_slow(*state, "'record': true, " STILL);
    ask(ann, SPAWN);
    set_failing(*state, true);
    ask(ann, SPAWN);
    // Until it has had something to write.
    rig_run_for(*state, 10 * NS_PER_S);
    ask(ann, SPAWN);
    set_failing(*state, false);
    assert_int_equal(disk.tapes[0].gaps, 1);
    disk.is_slow = true;
    ask(ann, CLOSE);
    finish_writes(*state, SIZE_MAX);
    assert_false(disk.tapes[0].info.is_live);
}

static void a_leave_is_answered_after_the_commands_before_it(void **state)
{
    rig_open_room(*state, "room", PERSISTENT STILL);
    enter(*state, "referee", "admin");
    talker *ann = enter(*state, "ann", "player");
    disk.is_slow = true;
    const uint64_t said = tell(ann, "'game_message': {'type': 'bye'}");
    const uint64_t left = tell_in_vain(ann, "'leave': {}");
    finish_writes(*state, SIZE_MAX);
    expect_success(talker_reply(ann, left));
    assert_int_equal(ann->replies[ann->reply_count - 2]->sequence, said);
}

static void a_resend_waits_with_its_original_and_applies_once(void **state)
{
    talker *ann = start_slow(*state, PERSISTENT STILL);
    const uint64_t spawn = tell_in_vain(ann, SPAWN);
    talker *again = come_back(ann, "player");
    again->sequence = spawn - 1;
    tell_in_vain(again, SPAWN);
    assert_null(ann->goodbye);
    finish_writes(*state, SIZE_MAX);
    assert_int_equal(expect_success(talker_reply(again, spawn))->id, 1);
    assert_int_equal(expect_success(talker_reply(ann, spawn))->id, 1);
    talker_expect_goodbye(ann, WIRE_CODE(SEAT_LOST), "");
    assert_int_equal(count_bodies(*state), 1);
}

static void a_client_may_drop_while_the_reply_to_a_timed_command_waits(void **state)
{
    talker *ann = start_slow(*state, PERSISTENT STILL);
    const uint64_t spawn = tell_in_vain(ann, "'command': {'tick': 3, 'spawn': {" BALL "}}");
    assert_int_equal(count_bodies(*state), 1);
    drop(ann);
    talker *again = come_back(ann, "player");
    again->sequence = spawn - 1;
    tell_in_vain(again, "'command': {'tick': 3, 'spawn': {" BALL "}}");
    finish_writes(*state, SIZE_MAX);
    assert_int_equal(expect_success(talker_reply(again, spawn))->tick, 3);
}

static void a_client_is_not_read_while_too_many_of_its_replies_wait(void **state)
{
    rig *server = *state;
    talker *ann = start_slow(server, PERSISTENT STILL);
    uint64_t last = 0;
    for (int i = 0; i < 40 && link_of(ann)->reading; i++) {
        for (int j = 0; j < 200; j++)
            last = tell(ann, "'resume': {}");
        rig_run_for(server, NS_PER_S);
    }
    assert_false(link_of(ann)->reading);
    disk.is_slow = false;
    finish_writes(server, SIZE_MAX);
    expect_success(talker_reply(ann, last));
}

static void creating_and_closing_are_answered_once_they_are_safe(void **state)
{
    disk.is_slow = true;
    talker *admin = rig_client(*state);
    const uint64_t created = tell_in_vain(admin, CREATE);
    finish_writes(*state, SIZE_MAX);
    expect_success(talker_reply(admin, created));
    assert_non_null(fake_store_room(&disk, "room"));

    talker *ann = enter(*state, "ann", "player");
    const uint64_t spawn = tell_in_vain(ann, SPAWN);
    const uint64_t closed = tell_in_vain(admin, CLOSE);
    const uint64_t late = tell_in_vain(ann, SPAWN);
    assert_null(ann->room_closed);
    finish_writes(*state, SIZE_MAX);
    expect_success(talker_reply(admin, closed));
    assert_null(fake_store_room(&disk, "room"));
    expect_success(talker_reply(ann, spawn));
    expect_refusal(talker_reply(ann, late), WIRE_CODE(ROOM_CLOSED), "closed");
    assert_non_null(ann->room_closed);
}

static void a_stop_waits_for_the_last_checkpoint_and_removes_nothing(void **state)
{
    rig *server = *state;
    talker *ann = start_slow(server, PERSISTENT DRIFTING_BALL);
    const uint64_t spawn = tell_in_vain(ann, SPAWN);
    hub_stop(server->hub);
    rig_settle(server);
    assert_true(disk.waiting[disk.waiting_count - 1].is_awaited);
    finish_writes(server, disk.waiting_count - 1);
    expect_success(talker_reply(ann, spawn));
    rig_run_for(server, A_WHILE_NS);
    assert_false(hub_has_stopped(server->hub));
    finish_writes(server, SIZE_MAX);
    assert_true(hub_has_stopped(server->hub));
    assert_true(fake_store_room(&disk, "room")->info.is_live);
}

// A failing disk

static void a_failure_refuses_durable_commands_alone_until_it_is_over(void **state)
{
    rig *server = *state;
    talker *ann = start_slow(server, PERSISTENT STILL);
    rig_open_room(server, "other", STILL);
    talker *bob = rig_member(server, "other", "player", 0);
    const uint64_t spawn = tell_in_vain(ann, SPAWN);
    set_failing(server, true);
    expect_refusal(talker_reply(ann, spawn), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);
    expect_refusal(try_to(ann, SPAWN), WIRE_CODE(STORAGE), FAKE_STORE_CAUSE);
    expect_refusal(try_to(bob, "'create_room': {'room': 'new', 'scene': {" PERSISTENT STILL "}}"),
                   WIRE_CODE(STORAGE), FAKE_STORE_CAUSE);
    ask(ann, "'list_materials': {}");
    ask(bob, SPAWN);
    wire_error error;
    assert_false(hub_check_ready(server->hub, &error));
    assert_true(rig_logged(server, FAKE_STORE_CAUSE));

    set_failing(server, false);
    assert_true(hub_check_ready(server->hub, &error));
    assert_int_equal(fake_store_room(&disk, "room")->gaps, 1);
    assert_int_equal(ask(ann, SPAWN)->id, 2);
}

static void a_resend_is_not_called_durable_until_a_checkpoint_holds_it(void **state)
{
    talker *ann = start_slow(*state, PERSISTENT STILL);
    const uint64_t spawn = tell_in_vain(ann, SPAWN);
    set_failing(*state, true);
    talker *again = come_back(ann, "player");
    again->sequence = spawn - 1;
    expect_refusal(try_to(again, SPAWN), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);

    disk.is_failing = false;
    disk.is_slow = true;
    rig_run_for(*state, A_WHILE_NS);
    talker *third = come_back(ann, "player");
    third->sequence = spawn - 1;
    tell_in_vain(third, SPAWN);
    finish_writes(*state, SIZE_MAX);
    assert_int_equal(expect_success(talker_reply(third, spawn))->id, 1);
}

/// Returns the sequence of a command of Ann's that is held, and is on the disk.
static uint64_t store_held_command(talker *ann)
{
    const uint64_t held = tell_in_vain(ann, SPAWN_LATER);
    disk.is_slow = false;
    fake_store_finish(&disk, SIZE_MAX);
    ask(ann, "'resume': {}");
    return held;
}

static void a_held_command_is_not_said_to_be_refused_while_a_restart_would_apply_it(void **state)
{
    talker *ann = start_slow(*state, PERSISTENT STILL);
    const uint64_t held = store_held_command(ann);
    set_failing(*state, true);
    expect_refusal(talker_reply(ann, held), WIRE_CODE(FORGOTTEN), "may yet apply");
    talker *again = come_back(ann, "player");
    again->sequence = held - 1;
    expect_refusal(try_to(again, SPAWN_LATER), WIRE_CODE(FORGOTTEN), "may yet apply");

    set_failing(*state, false);
    talker *third = come_back(ann, "player");
    third->sequence = held - 1;
    expect_refusal(try_to(third, SPAWN_LATER), WIRE_CODE(STORAGE), FAKE_STORE_CAUSE);
}

static void a_held_command_of_a_closed_room_is_refused_once_the_room_is_removed(void **state)
{
    talker *ann = start_slow(*state, PERSISTENT STILL);
    const uint64_t held = store_held_command(ann);
    disk.is_slow = true;
    tell_in_vain(rig_client(*state), CLOSE);
    assert_null(reply_so_far(ann, held));
    finish_writes(*state, SIZE_MAX);
    expect_refusal(talker_reply(ann, held), WIRE_CODE(ROOM_CLOSED), "closed");
}

static void a_room_that_loses_one_batch_mends_its_tape_and_stops_no_other(void **state)
{
    rig *server = *state;
    rig_open_room(server, "other", PERSISTENT STILL);
    talker *ann = start_slow(server, PERSISTENT STILL);
    const uint64_t first = tell_in_vain(ann, SPAWN);
    const uint64_t second = tell_in_vain(ann, SPAWN);
    fake_store_lose_one(&disk);
    disk.is_slow = false;
    finish_writes(server, SIZE_MAX);
    expect_refusal(talker_reply(ann, first), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);
    expect_refusal(talker_reply(ann, second), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);
    talker *bob = rig_member(server, "other", "player", 0);
    ask(bob, SPAWN);
    rig_run_for(server, A_WHILE_NS);
    assert_int_equal(ask(ann, SPAWN)->id, 3);
    assert_int_equal(fake_store_room(&disk, "other")->gaps, 0);
}

static void a_room_whose_first_write_fails_is_stored_later(void **state)
{
    disk.is_slow = true;
    talker *admin = rig_client(*state);
    const uint64_t created = tell_in_vain(admin, CREATE);
    set_failing(*state, true);
    expect_refusal(talker_reply(admin, created), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);
    assert_null(fake_store_room(&disk, "room"));
    set_failing(*state, false);
    assert_non_null(fake_store_room(&disk, "room"));
}

static void a_room_that_is_closed_during_a_failure_is_removed_after_it(void **state)
{
    talker *admin = rig_client(*state);
    ask(admin, CREATE);
    set_failing(*state, true);
    expect_refusal(try_to(admin, CLOSE), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);
    assert_non_null(fake_store_room(&disk, "room"));
    set_failing(*state, false);
    assert_null(fake_store_room(&disk, "room"));
}

static void a_late_removal_spares_a_new_room_of_the_same_name(void **state)
{
    talker *admin = rig_client(*state);
    ask(admin, CREATE);
    disk.is_slow = true;
    const uint64_t closed = tell_in_vain(admin, CLOSE);
    fake_store_finish(&disk, disk.waiting_count - 1);
    fake_store_lose_one(&disk);
    disk.is_slow = false;
    expect_refusal(talker_reply(admin, closed), WIRE_CODE(NOT_DURABLE), FAKE_STORE_CAUSE);
    ask(admin, CREATE);
    rig_run_for(*state, A_WHILE_NS);
    assert_ptr_equal(fake_store_room(&disk, "room"), &disk.tapes[1]);
}

static void a_store_that_cannot_be_read_refuses_with_the_cause(void **state)
{
    talker *admin = rig_client(*state);
    expect_refusal(try_to(admin, "'list_recordings': {}"), WIRE_CODE(STORAGE), "cannot be read");
    expect_refusal(try_to(admin, "'create_room': {'room': 'a', 'fork': {}}"), WIRE_CODE(STORAGE),
                   "cannot be read");
}

/// Requests, drops, recordings, commits and failures, in any order.
static void every_request_gets_one_reply_whatever_the_disk_does(void **state)
{
    static const char *const requests[] = {spawn_ball,
                                           "'pause': {}",
                                           "'resume': {}",
                                           "'set_recording': {}",
                                           "'set_recording': {'on': false}",
                                           "'list_materials': {}",
                                           "'leave': {}",
                                           "'join': {'room': 'room', 'role': 'admin'}",
                                           "'join': {'room': 'room', 'role': 'admin'}",
                                           create_room,
                                           CLOSE};
    rig *server = *state;
    talker *clients[] = {rig_client(server), rig_client(server), rig_client(server)};
    uint64_t seed = 8;
    disk.is_slow = true;
    for (int i = 0; i < 1500 && disk.tape_count < FAKE_STORE_MAX_TAPES - 16; i++) {
        talker **each = &clients[random_below(&seed, 3)];
        const uint32_t roll = random_below(&seed, 100);
        if (roll < 50) {
            tell(*each, "%s", requests[random_below(&seed, sizeof requests / sizeof *requests)]);
        } else if (roll < 75) {
            fake_store_finish(&disk, random_below(&seed, 5));
        } else if (roll < 77 && disk.waiting_count > 0) {
            fake_store_lose_one(&disk);
        } else if (roll < 87) {
            disk.is_failing = roll < 79;
        } else if (roll < 88) {
            drop(*each);
            *each = rig_client(server);
        }
        rig_run_for(server, random_below(&seed, 50) * NS_PER_MS);
    }
    set_failing(server, false);
    rig_run_for(server, A_WHILE_NS);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(clients[i]->reply_count, clients[i]->sequence);
    size_t live_count = 0;
    for (size_t i = 0; i < disk.tape_count; i++)
        live_count += disk.tapes[i].info.is_live;
    const size_t room_count = ask(clients[0], "'list_rooms': {}")->room_list->n_rooms;
    assert_true(disk.tape_count > 10);
    assert_int_equal(live_count, room_count);
    assert_int_equal(fake_store_room(&disk, "room") != NULL, room_count);
}

// No disk

static void a_server_without_storage_refuses_all_that_needs_it(void **state)
{
    static const char *const requests[] = {
        create_room, "'create_room': {'room': 'a', 'scene': {'record': true}}",
        "'create_room': {'room': 'a', 'fork': {}}", "'list_recordings': {}",
        "'delete_recording': {}"};
    talker *admin = rig_client(*state);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        expect_refusal(try_to(admin, "%s", requests[i]), WIRE_CODE(UNSUPPORTED), "storage");
    expect_refusal(try_to(admin, "'create_room': {'room': 'a', 'scene': {}, 'fork': {}}"),
                   WIRE_CODE(INVALID), "only one");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stored_test(a_reply_waits_for_its_own_commit_and_no_later_one),
        stored_test(a_stalled_disk_delays_no_tick_snapshot_join_or_query),
        stored_test(a_room_that_is_only_recorded_never_waits_or_refuses),
        stored_test(a_leave_is_answered_after_the_commands_before_it),
        stored_test(a_resend_waits_with_its_original_and_applies_once),
        stored_test(a_client_may_drop_while_the_reply_to_a_timed_command_waits),
        stored_test(a_client_is_not_read_while_too_many_of_its_replies_wait),
        stored_test(creating_and_closing_are_answered_once_they_are_safe),
        stored_test(a_stop_waits_for_the_last_checkpoint_and_removes_nothing),
        stored_test(a_failure_refuses_durable_commands_alone_until_it_is_over),
        stored_test(a_resend_is_not_called_durable_until_a_checkpoint_holds_it),
        stored_test(a_held_command_is_not_said_to_be_refused_while_a_restart_would_apply_it),
        stored_test(a_held_command_of_a_closed_room_is_refused_once_the_room_is_removed),
        stored_test(a_room_that_loses_one_batch_mends_its_tape_and_stops_no_other),
        stored_test(a_room_whose_first_write_fails_is_stored_later),
        stored_test(a_room_that_is_closed_during_a_failure_is_removed_after_it),
        stored_test(a_late_removal_spares_a_new_room_of_the_same_name),
        stored_test(a_store_that_cannot_be_read_refuses_with_the_cause),
        stored_test(every_request_gets_one_reply_whatever_the_disk_does),
        rig_test(a_server_without_storage_refuses_all_that_needs_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
