// What a room puts on its tape, and when.
#include "unit/server/tapes.h"

// Writing

static void only_what_applies_once_in_a_persistent_room_waits_for_storage(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({DRIFTING}), persistent);
    assert_false(taped->guests[ADMIN].answers[1].awaits_storage);
    assert_false(taped_ask(taped, ADMIN, JSON({"get_game_state" : {}}))->awaits_storage);
    assert_int_equal(memory_tape_count(taped->tape, PIECE_JOURNAL), 0);
    assert_true(taped_ask(taped, ADMIN, KICK)->awaits_storage);
    assert_true(taped_ask(taped, ADMIN, JSON({"pause" : {}}))->awaits_storage);
    assert_int_equal(memory_tape_count(taped->tape, PIECE_JOURNAL), 2);
    taped_close(taped);

    taped = open_with_admin(JSON({DRIFTING}), recorded);
    assert_false(taped_ask(taped, ADMIN, KICK)->awaits_storage);
    assert_int_equal(memory_tape_count(taped->tape, PIECE_JOURNAL), 0);
    taped_end(taped, WIRE_CODE(ROOM_CLOSED));
    for (uint64_t place = 1; place < taped->tape->next_place; place++)
        assert_int_equal(taped->tape->pieces[place]->seats.size, 0);
    taped_close(taped);
}

static void steps_that_nobody_waits_for_are_sent_once_a_second(void **state)
{
    (void)state;
    taped_room *taped = taped_open(taped_scene(JSON({DRIFTING})), persistent);
    taped_run_for(taped, 10500 * NS_PER_MS);
    assert_int_equal(memory_tape_count(taped->tape, PIECE_JOURNAL), 10);
    assert_in_range(memory_tape_last(taped->tape, PIECE_JOURNAL, 0)->last_tick, 600, 630);
    taped_close(taped);
}

static void a_parked_room_takes_no_turn_and_writes_nothing(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({RESTING}), both);
    taped_run_for(taped, 9 * NS_PER_S);
    assert_true(taped->due_ns == UINT64_MAX);
    const uint64_t parked_hash = world_hash(taped->world), place = taped->tape->next_place;
    taped_run_for(taped, 3600 * NS_PER_S);
    taped_ask(taped, ADMIN, JSON({"get_game_state" : {}}));
    assert_true(taped->due_ns == UINT64_MAX);
    assert_int_equal(taped->tape->next_place, place);
    assert_int_equal(hash_of_fork(taped->tape, TAPE_END), parked_hash);

    // The hour costs recovery nothing either.
    assert_true(taped_ask(taped, ADMIN, KICK)->tick > UINT64_C(3600) * 60);
    wire_error why_not;
    const verification verified = verify_in_memory(taped->tape, &why_not);
    assert_int_equal(verified.verdict, VERDICT_SAME);
    assert_int_equal(verified.tick, world_tick(taped->world));
    assert_in_range(verified.steps, 1, 5 * 60);
    taped_close(taped);
}

static void busy_rooms_write_checkpoints_every_few_seconds_and_not_together(void **state)
{
    (void)state;
    char json[8192];
    int size = snprintf(json, sizeof json, "{\"gravity\": [0, 0, 0], \"bodies\": [");
    for (int i = 0; i < 64; i++)
        size += snprintf(json + size, sizeof json - (size_t)size,
                         "{\"position\": [0, %d, 0], \"velocity\": [1, 0, 0], " JSON(ROUND) "}%s",
                         2 * i, i < 63 ? "," : "]}");
    uint64_t second_ticks[4];
    for (uint64_t serial = 0; serial < 4; serial++) {
        taped_room *taped =
            taped_open(taped_scene(json), (room_settings){.serial = serial, .is_persistent = true});
        while (memory_tape_count(taped->tape, PIECE_CHECKPOINT) < 3)
            taped_run_for(taped, NS_PER_S);
        const uint64_t second = memory_tape_last(taped->tape, PIECE_CHECKPOINT, 1)->first_tick;
        assert_in_range(memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->first_tick - second,
                        2 * 60, 5 * 60);
        for (uint64_t other = 0; other < serial; other++)
            assert_true(second > second_ticks[other] + 20 || second + 20 < second_ticks[other]);
        second_ticks[serial] = second;
        taped_close(taped);
    }
}

static void a_room_whose_steps_take_a_second_leaves_recovery_few_to_redo(void **state)
{
    (void)state;
    taped_room *taped = taped_open(taped_scene(JSON({DRIFTING})), persistent);
    taped->turn_ns = NS_PER_S;
    taped_run_for(taped, NS_PER_S / 2);
    while (world_tick(taped->world) < 20)
        taped_run_for(taped, NS_PER_S);
    assert_in_range(memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->first_tick,
                    world_tick(taped->world) - 2, world_tick(taped->world));
    taped_close(taped);
}

static void a_geometry_goes_on_the_tape_once(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(
        JSON({
            "bodies" :
                [ {"shapes" : [ {"hull" : {"points" : [ 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 ]}} ]} ]
        }),
        persistent);
    taped_run_for(taped, NS_PER_S);
    taped_end(taped, WIRE_CODE(SHUTTING_DOWN));
    assert_int_equal(memory_tape_count(taped->tape, PIECE_CHECKPOINT), 2);
    assert_int_equal(taped->tape->geometries_sent, 1);
    taped_close(taped);
}

static void a_scene_that_needs_storage_is_refused_without_it(void **state)
{
    (void)state;
    assert_true(room_check_scene(make_world(JSON({DRIFTING})), false, &the.error));
    const world *kept = make_world("{\"persistent\": true}");
    assert_true(room_check_scene(kept, true, &the.error));
    assert_false(room_check_scene(kept, false, &the.error));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "persistent: this server has no storage");
    assert_false(room_check_scene(make_world("{\"record\": true}"), false, &the.error));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "record: this server has no storage");
}

static void a_recording_is_a_tape_of_its_own(void **state)
{
    (void)state;
    for (int is_persistent = 0; is_persistent < 2; is_persistent++) {
        taped_room *taped =
            open_with_admin(JSON({DRIFTING}), (room_settings){.is_persistent = is_persistent});
        taped_run_to_tick(taped, 10);
        const answer *started = taped_ask(taped, ADMIN, RECORD);
        const memory_tape *recording = taped->tape;
        assert_true(recording->is_recording && started->awaits_storage);
        assert_string_equal(started->text, recording->id.text);
        assert_string_equal(taped_ask(taped, ADMIN, RECORD)->text, recording->id.text);
        assert_string_equal(room_get_status(taped->room).recording.text, recording->id.text);
        taped_ask(taped, ADMIN, KICK);
        taped_run_to_tick(taped, 30);
        assert_string_equal(taped_ask(taped, ADMIN, STOP_RECORDING)->text, recording->id.text);
        assert_string_equal(taped_ask(taped, ADMIN, STOP_RECORDING)->text, "");
        assert_string_equal(room_get_status(taped->room).recording.text, "");
        assert_int_equal(taped->tape_count, is_persistent ? 3 : 1);
        assert_int_equal(recording->has_ended, !is_persistent);

        wire_error why_not;
        const verification verified = verify_in_memory(recording, &why_not);
        assert_int_equal(verified.verdict, VERDICT_SAME);
        assert_int_equal(verified.steps, 20);
        assert_int_equal(verified.commands, 1);
        tape_outcome outcome;
        if (is_persistent)
            assert_int_equal(recovered_portrait(taped->tape, &outcome), room_portrait(taped->room));
        taped_close(taped);
    }
}

// Stopping and failing

static void a_held_command_outlives_a_stop_and_applies_once(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({DRIFTING}), persistent);
    const answer *held = taped_ask(taped, ADMIN, SPAWN_AT_120);
    taped_run_to_tick(taped, 40);
    taped_resend(taped, ADMIN, 2);
    taped_end(taped, WIRE_CODE(SHUTTING_DOWN));
    assert_int_equal(held->count, 0);
    assert_int_equal(memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->first_tick, 40);

    const uint64_t place = taped->tape->next_place;
    taped_restart(taped);
    taped_join(taped, ADMIN);
    taped_settle(taped);
    assert_int_equal(taped->tape->next_place, place);
    taped_resend(taped, ADMIN, 2);
    taped_settle(taped);
    taped_run_to_tick(taped, 130);
    assert_int_equal(held->count, 1);
    assert_int_equal(held->tick, 120);
    assert_int_equal(held->id, 2);
    assert_int_equal(count_bodies(taped), 2);
    taped_close(taped);
}

static void a_recovered_room_has_its_template_and_its_seats_a_full_grace(void **state)
{
    (void)state;
    taped_room *taped = taped_open(
        taped_scene(JSON({RESTING, "players" : {"grace" : 5, "close_when_empty" : 1}})),
        (room_settings){.is_persistent = true, .template_name = "duel", .is_pooled = true});
    taped_join(taped, ADA);
    taped_settle(taped);
    taped_drop(taped, ADA);
    taped_settle(taped);
    taped_run_for(taped, 4 * NS_PER_S);

    const tape_source source = taped_source(taped->tape);
    recovered_room recovered;
    assert_true(room_recover(&source, &recovered, &the.error));
    assert_string_equal(recovered.template_name, "duel");
    assert_true(recovered.is_pooled);
    recovered_room_release(&recovered);

    taped_restart(taped);
    taped_run_for(taped, 4900 * NS_PER_MS);
    assert_int_equal(room_get_status(taped->room).players, 1);
    taped_run_for(taped, 200 * NS_PER_MS);
    assert_int_equal(room_get_status(taped->room).players, 0);
    assert_null(room_end_reason(taped->room));
    taped_run_for(taped, NS_PER_S);
    assert_non_null(room_end_reason(taped->room));
    taped_close(taped);
}

static void the_turn_in_which_a_script_fails_is_not_stored(void **state)
{
    (void)state;
    rules_library scripts = {0};
    use_script(&scripts,
               "function on_tick(tick)\n"
               "  public.tick = tick\n"
               "  if room.body('bomb') then room.remove{body = 'ball'}; error('boom') end\n"
               "end\n");
    taped_room *taped = open_with_admin(JSON({DRIFTING, "rules" : "referee"}), persistent);
    const answer *held = taped_ask(taped, ADMIN, SPAWN_AT_120);
    taped_run_to_tick(taped, 5);
    const uint64_t hash = world_hash(taped->world);
    taped->now_ns = taped->due_ns;
    const answer *bomb = taped_ask(
        taped, ADMIN,
        JSON({"command" : {"spawn" : {"name" : "bomb", "position" : [ 0, 9, 0 ], ROUND}}}));
    assert_says(room_end_reason(taped->room)->message, "boom");
    taped_end(taped, WIRE_CODE(ROOM_FAILED));
    assert_int_equal(bomb->code, WIRE_CODE(NOT_DURABLE));
    assert_int_equal(held->code, WIRE_CODE(ROOM_FAILED));

    assert_true(taped_restart(taped).is_exact);
    assert_int_equal(world_tick(taped->world), 5);
    assert_int_equal(world_hash(taped->world), hash);
    taped_run_to_tick(taped, 130);
    assert_int_equal(count_bodies(taped), 1);
    taped_close(taped);
    rules_library_release(&scripts);
}

/// Storage fails at tick 10, a kick at tick 20 gets no further than the room, and it is back at 40.
static taped_room *open_with_gap(room_settings settings, answer *kick)
{
    taped_room *taped = open_with_admin(JSON({DRIFTING}), settings);
    taped_run_to_tick(taped, 10);
    taped_ask(taped, ADMIN, KICK);
    room_lose_storage(taped->room, &disk_full);
    const uint64_t place = taped->tape->next_place;
    taped_run_to_tick(taped, 20);
    *kick = *taped_ask(taped, ADMIN, KICK);
    taped_run_to_tick(taped, 40);
    assert_int_equal(taped->tape->next_place, place);
    room_regain_storage(taped->room);
    taped_settle(taped);
    assert_true(memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->after_gap);
    taped_run_to_tick(taped, 50);
    assert_int_equal(taped_ask(taped, ADMIN, KICK)->code, 0);
    return taped;
}

static void without_storage_only_a_persistent_room_refuses_commands(void **state)
{
    (void)state;
    answer kick;
    taped_room *taped = open_with_gap(persistent, &kick);
    assert_int_equal(kick.code, WIRE_CODE(STORAGE));
    assert_string_equal(kick.text, disk_full.message);
    assert_false(kick.awaits_storage);
    tape_outcome outcome;
    assert_int_equal(recovered_portrait(taped->tape, &outcome), room_portrait(taped->room));
    assert_true(outcome.is_exact && !outcome.is_damaged);
    taped_close(taped);

    taped_close(open_with_gap(recorded, &kick));
    assert_int_equal(kick.code, 0);
}

static void nothing_is_simulated_across_a_gap(void **state)
{
    (void)state;
    answer kick;
    taped_room *taped = open_with_gap(both, &kick);
    wire_error why_not;
    const verification verified = verify_in_memory(taped->tape, &why_not);
    assert_int_equal(verified.verdict, VERDICT_INCOMPLETE);
    assert_int_equal(verified.steps, 20);
    assert_says(why_not.message, "gap after tick 10, and goes on from a checkpoint at tick 40");
    assert_true(hash_of_fork(taped->tape, 10) && hash_of_fork(taped->tape, 40));
    assert_false(hash_of_fork(taped->tape, 25));
    assert_refusal(WIRE_CODE(INVALID), "tick: 25 is in a gap");

    memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->body.size /= 2;
    assert_true(taped_restart(taped).is_damaged);
    assert_int_equal(world_tick(taped->world), 10);
    taped_close(taped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(only_what_applies_once_in_a_persistent_room_waits_for_storage),
        WORLD_TEST(steps_that_nobody_waits_for_are_sent_once_a_second),
        WORLD_TEST(a_parked_room_takes_no_turn_and_writes_nothing),
        WORLD_TEST(busy_rooms_write_checkpoints_every_few_seconds_and_not_together),
        WORLD_TEST(a_room_whose_steps_take_a_second_leaves_recovery_few_to_redo),
        WORLD_TEST(a_geometry_goes_on_the_tape_once),
        WORLD_TEST(a_scene_that_needs_storage_is_refused_without_it),
        WORLD_TEST(a_recording_is_a_tape_of_its_own),
        WORLD_TEST(a_held_command_outlives_a_stop_and_applies_once),
        WORLD_TEST(a_recovered_room_has_its_template_and_its_seats_a_full_grace),
        WORLD_TEST(the_turn_in_which_a_script_fails_is_not_stored),
        WORLD_TEST(without_storage_only_a_persistent_room_refuses_commands),
        WORLD_TEST(nothing_is_simulated_across_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
