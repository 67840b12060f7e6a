// What comes back from a tape that is damaged, of another revision, or forked.
#include "unit/server/tapes.h"

// Damage and other revisions

static void a_damaged_journal_gives_the_state_before_it_and_says_so(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({DRIFTING}), persistent);
    taped_run_to_tick(taped, 10);
    taped_ask(taped, ADMIN, SPAWN);
    const uint64_t good = room_portrait(taped->room);
    taped_run_to_tick(taped, 20);
    taped_ask(taped, ADMIN, KICK);
    // Its steps and its command apply before the damage is met.
    memory_tape_last(taped->tape, PIECE_JOURNAL, 0)->seats.size--;
    taped_ask(taped, ADMIN, SPAWN);

    tape_outcome outcome = taped_restart(taped);
    assert_true(outcome.is_damaged);
    assert_says(outcome.damage.message, "piece 3");
    assert_int_equal(room_portrait(taped->room), good);
    taped_settle(taped);
    assert_int_equal(memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->place, 1);
    assert_int_equal(recovered_portrait(taped->tape, &outcome), good);
    assert_false(outcome.is_damaged);
    taped_close(taped);
}

static void a_damaged_checkpoint_costs_nothing_if_the_one_before_is_sound(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({DRIFTING}), persistent);
    taped_run_to_tick(taped, 10);
    taped_ask(taped, ADMIN, SPAWN);
    taped_end(taped, WIRE_CODE(SHUTTING_DOWN));
    memory_tape_last(taped->tape, PIECE_CHECKPOINT, 0)->body.data[100] ^= 1;
    tape_outcome outcome;
    assert_int_equal(recovered_portrait(taped->tape, &outcome), room_portrait(taped->room));
    assert_true(outcome.is_damaged);
    assert_says(outcome.damage.message, "the checkpoint at tick 10");

    memory_tape_last(taped->tape, PIECE_CHECKPOINT, 1)->body.data[100] ^= 1;
    assert_not_recovered(taped->tape, WIRE_CODE(STORAGE), "no checkpoint is sound");
    taped_close(taped);
}

static void a_lower_limit_or_a_missing_script_stops_recovery_and_loses_nothing(void **state)
{
    (void)state;
    rules_library scripts = {0};
    use_script(&scripts, "function on_start() end");
    taped_room *taped = open_with_admin(JSON({DRIFTING, "rules" : "referee"}), persistent);
    taped_ask(taped, ADMIN, SPAWN);
    the.settings.scripts = NULL;
    const tape_source source = taped_source(taped->tape);
    recovered_room recovered;
    assert_false(room_recover(&source, &recovered, &the.error));
    assert_says(the.error.message, "rules: ");
    the.settings.max_bodies = 1;
    assert_not_recovered(taped->tape, WIRE_CODE(LIMIT), "the journal at tick 0");
    taped_close(taped);
    rules_library_release(&scripts);
}

static void another_revision_recovers_and_skips_what_it_refuses(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({DRIFTING}), both);
    taped_run_to_tick(taped, 10);
    taped_ask(taped, ADMIN, KICK);
    replace_command(memory_tape_last(taped->tape, PIECE_JOURNAL, 0),
                    JSON({"remove" : {"body" : 9}}));
    taped_run_to_tick(taped, 20);
    taped_ask(taped, ADMIN, SPAWN);
    make_foreign(taped->tape);
    wire_error why_not;
    assert_int_equal(verify_in_memory(taped->tape, &why_not).verdict, VERDICT_INCOMPLETE);
    assert_says(why_not.message, "ticks 0 to 20 were simulated by revision ");

    const tape_outcome outcome = taped_restart(taped);
    assert_true(!outcome.is_exact && !outcome.is_damaged);
    assert_int_equal(outcome.skipped_commands, 1);
    assert_int_equal(world_tick(taped->world), 20);
    assert_int_equal(count_bodies(taped), 2);
    taped_run_to_tick(taped, 30);
    taped_end(taped, WIRE_CODE(SHUTTING_DOWN));
    const verification verified = verify_in_memory(taped->tape, &why_not);
    assert_int_equal(verified.verdict, VERDICT_INCOMPLETE);
    assert_int_equal(verified.steps, 10);
    taped_close(taped);
}

static void verify_names_the_first_tick_that_differs(void **state)
{
    (void)state;
    static const struct {
        const char *command, *how;
        uint64_t tick;
    } forgeries[] = {
        {JSON({"impulse" : {"body" : "ball", "linear" : [ 0, 1.000001, 0 ]}}), "motion", 18},
        {JSON({"impulse" : {"body" : "nobody", "linear" : [ 0, 1, 0 ]}}), "is refused", 17},
        // It moves nothing, so only the next hash shows it.
        {JSON({"set_game_state" : {"key" : "score", "json" : "9"}}), "hash", 40},
    };
    for (size_t i = 0; i < sizeof forgeries / sizeof *forgeries; i++) {
        taped_room *taped = open_with_admin(JSON({DRIFTING}), both);
        taped_run_to_tick(taped, 17);
        taped_ask(taped, ADMIN,
                  i < 2 ? KICK
                        : JSON({"command" : {"set_game_state" : {"key" : "score", "json" : "1"}}}));
        piece *kick = memory_tape_last(taped->tape, PIECE_JOURNAL, 0);
        taped_run_to_tick(taped, 40);
        taped_end(taped, WIRE_CODE(SHUTTING_DOWN));
        wire_error why_not;
        assert_int_equal(verify_in_memory(taped->tape, &why_not).verdict, VERDICT_SAME);
        replace_command(kick, forgeries[i].command);
        const verification verified = verify_in_memory(taped->tape, &why_not);
        assert_int_equal(verified.verdict, VERDICT_DIFFERS);
        assert_int_equal(verified.tick, forgeries[i].tick);
        assert_says(verified.cause.message, forgeries[i].how);
        taped_close(taped);
    }
}

static void a_flipped_bit_in_a_journal_is_noticed_or_changes_nothing(void **state)
{
    (void)state;
    taped_room *taped = open_with_admin(JSON({DRIFTING}), both);
    taped_run_to_tick(taped, 3);
    taped_ask(taped, ADMIN, SPAWN);
    taped_run_to_tick(taped, 6);
    taped_ask(taped, ADMIN, KICK);
    taped_end(taped, WIRE_CODE(SHUTTING_DOWN));
    const uint64_t hash = hash_of_fork(taped->tape, 5);
    uint64_t seed = 1, noticed = 0;
    for (uint64_t round = 0; round < rounds(200); round++) {
        const piece *changed = memory_tape_last(taped->tape, PIECE_JOURNAL, round % 2);
        uint8_t *byte = &changed->body.data[random_below(&seed, (uint32_t)changed->body.size)];
        const uint8_t flip = (uint8_t)(1U << random_below(&seed, 8));
        *byte ^= flip;
        wire_error why_not;
        if (verify_in_memory(taped->tape, &why_not).verdict == VERDICT_SAME)
            assert_int_equal(hash_of_fork(taped->tape, 5), hash);
        else
            noticed++;
        *byte ^= flip;
    }
    // The rest are mostly the low bits of doubles, which a rigid world narrows away.
    assert_true(noticed > rounds(200) / 2);
    taped_close(taped);
}

// Forks

static void a_fork_has_a_steps_hooks_but_not_that_ticks_commands(void **state)
{
    (void)state;
    rules_library scripts = {0};
    use_script(&scripts, "function on_tick(tick) public.luck = math.random(1000000) end");
    taped_room *taped = open_with_admin(JSON({DRIFTING, "rules" : "referee"}), both);
    uint64_t hashes[13];
    for (uint64_t tick = 0; tick < 13; tick++) {
        taped_run_to_tick(taped, tick);
        hashes[tick] = world_hash(taped->world);
        if (tick % 3 == 0)
            taped_ask(taped, ADMIN, KICK);
        // This leaves a checkpoint that has the tick's command in it.
        if (tick == 6) {
            taped_restart(taped);
            taped_join(taped, ADMIN);
            taped_settle(taped);
        }
    }
    for (uint64_t tick = 0; tick < 13; tick++)
        assert_int_equal(hash_of_fork(taped->tape, tick), hashes[tick]);
    assert_int_equal(hash_of_fork(taped->tape, TAPE_END), world_hash(taped->world));
    assert_false(hash_of_fork(taped->tape, 13));
    assert_refusal(WIRE_CODE(INVALID), "tick: must be from 0 to 12, got 13");
    taped_close(taped);
    rules_library_release(&scripts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_damaged_journal_gives_the_state_before_it_and_says_so),
        WORLD_TEST(a_damaged_checkpoint_costs_nothing_if_the_one_before_is_sound),
        WORLD_TEST(a_lower_limit_or_a_missing_script_stops_recovery_and_loses_nothing),
        WORLD_TEST(another_revision_recovers_and_skips_what_it_refuses),
        WORLD_TEST(verify_names_the_first_tick_that_differs),
        WORLD_TEST(a_flipped_bit_in_a_journal_is_noticed_or_changes_nothing),
        WORLD_TEST(a_fork_has_a_steps_hooks_but_not_that_ticks_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
