// A refereed world's commands replay without Lua, and its rules resume after a restore.
#include <stdlib.h>
#include <string.h>

#include "rules/library.h"
#include "rules/rules.h"
#include "unit/server/twin_worlds.h"
#include "wire/decode.h"

enum {
    TICKS = 120,
};

typedef struct journal {
    world *room;
    struct {
        uint64_t tick;
        wire_bytes command;
    } entries[16 * TICKS];
    size_t count, replayed;
    uint64_t hashes[TICKS];
} journal;

static void note_command(void *user, const Orrery__V1__Command *command)
{
    journal *self = user;
    assert_true(self->count < sizeof self->entries / sizeof *self->entries);
    self->entries[self->count].tick = world_tick(self->room);
    self->entries[self->count++].command = pack(&command->base);
}

static void replay_tick(journal *self, world *room)
{
    for (; self->replayed < self->count && self->entries[self->replayed].tick == world_tick(room);
         self->replayed++) {
        ProtobufCMessage *command = NULL;
        assert_int_equal(wire_decode(&orrery__v1__command__descriptor,
                                     self->entries[self->replayed].command, WIRE_STRICT, &the.arena,
                                     &command, &the.error),
                         WIRE_DECODED);
        assert_true(try_command(room, (const Orrery__V1__Command *)command));
    }
}

static bool draw_seed(uint64_t *seed)
{
    static uint64_t source;
    *seed = random_bits(&source);
    return true;
}

static world *refereed_world(int kind, rules_library *scripts)
{
    assert_non_null(
        rules_library_add(scripts, "churn.lua", churn_script, strlen(churn_script), &the.error));
    world_settings settings = the.settings;
    settings.scripts = scripts;
    settings.draw_seed = draw_seed;
    Orrery__V1__Scene *scene = churn_scene(kind);
    scene->rules = "churn.lua";
    return keep(rules_create_world(scene, &settings, &the.error));
}

static void step_with_rules(world *room)
{
    step(room, 1);
    if (!rules_after_step(rules_of(room), &the.error))
        fail_msg("%s", the.error.message);
}

static void record_and_replay(world *live, uint64_t seed)
{
    static journal kept;
    kept = (journal){.room = live};
    const wire_bytes first = save(live);
    world_set_observer(live, note_command, &kept);
    size_t sent = 0;
    for (size_t tick = 0; tick < TICKS; tick++) {
        step_with_rules(live);
        for (int i = 0; i < 3; i++)
            sent += try_command(live, churn_command(live, &seed));
        Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
        world_query(live, churn_query(live, &seed), &the.arena, &reply, &the.error);
        world_forget_before(live, world_revision(live));
        kept.hashes[tick] = world_hash(live);
    }
    assert_true(sent < 3 * TICKS && kept.count > sent + TICKS / 10);

    world *replay = keep(restore_exactly(first));
    assert_null(rules_of(replay));
    for (size_t tick = 0; tick < TICKS; tick++) {
        step(replay, 1);
        replay_tick(&kept, replay);
        assert_int_equal(world_hash(replay), kept.hashes[tick]);
    }
    assert_int_equal(kept.replayed, kept.count);
    assert_same_world(live, replay);
}

static void the_observed_commands_replay_to_the_same_hashes_without_the_script(void **state)
{
    (void)state;
    for (int kind = 0; kind < CHURN_KINDS; kind++) {
        for (uint64_t seed = 1; seed <= rounds(2); seed++) {
            rules_library scripts = {0};
            world *live = refereed_world(kind, &scripts);
            rules_library_release(&scripts);
            record_and_replay(live, 1000 + seed);
            destroy_worlds();
        }
    }
}

static void resumed_rules_go_on_with_their_state_alarms_and_random_numbers(void **state)
{
    (void)state;
    rules_library scripts = {0};
    world *original = refereed_world(CHURN_RIGID, &scripts);
    for (int tick = 0; tick < 40; tick++)
        step_with_rules(original);
    world *copy = keep(restore_exactly(save(original)));
    const char *name = world_describe(copy).rules;
    assert_string_equal(name, "churn.lua");
    assert_false(rules_resume(copy, name, &the.settings, NULL, 0, &the.error));
    the.settings.scripts = &scripts;
    assert_true(rules_resume(copy, name, &the.settings, NULL, 0, &the.error));
    rules_library_release(&scripts);

    const long rings = strtol(world_game_get(world_game_of(copy), false, "rings"), NULL, 10);
    for (int tick = 0; tick < 40; tick++) {
        step_with_rules(original);
        step_with_rules(copy);
        assert_int_equal(world_hash(original), world_hash(copy));
    }
    // No alarm is more than 12 ticks after the last.
    assert_true(strtol(world_game_get(world_game_of(copy), false, "rings"), NULL, 10) >= rings + 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_observed_commands_replay_to_the_same_hashes_without_the_script),
        WORLD_TEST(resumed_rules_go_on_with_their_state_alarms_and_random_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
