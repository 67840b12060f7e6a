// The script that stands the built-in tower and dominoes up again.
#include "unit/rules/rules_fixture.h"

static world *played(const char *name, uint64_t ticks)
{
    world *room = load_builtin(name);
    listen_to(room);
    play(room, ticks);
    return room;
}

static void the_tower_and_the_dominoes_stand_again_after_half_a_minute(void **state)
{
    (void)state;
    world *tower = played("tower", 1800);
    assert_near(state_named(tower, "floor-6").position.y, 5.9, 0.05);
    // The chain's 5.6 m hang straight down from its hook at (-2, 7).
    assert_near(state_named(tower, "ball").position.x, -2, 0.01);
    assert_near(state_named(tower, "ball").position.y, 1.4, 0.01);
    assert_int_equal(world_describe(tower).awake_bodies, 0);

    world *dominoes = played("dominoes", 1200);
    assert_true(state_named(dominoes, "domino-38").position.y < 0.1);
    play(dominoes, 600);
    assert_near(state_named(dominoes, "domino-38").position.y, 0.5, 0.01);
}

static void a_player_who_is_alone_finds_the_tower_standing(void **state)
{
    (void)state;
    world *tower = played("tower", 300);
    assert_true(state_named(tower, "floor-6").position.y < 3);
    join(tower, "ann");
    play(tower, 120);
    assert_near(state_named(tower, "floor-6").position.y, 5.9, 0.05);
}

static void a_rebuild_on_request_clears_what_was_thrown_and_what_is_in_the_way(void **state)
{
    (void)state;
    world *tower = played("tower", 300);
    const uint32_t bodies = world_describe(tower).bodies;
    apply(tower, JSON({"spawn" : {"tag" : "thrown", "position" : [ 20, 1, 0 ], ROUND}}));
    apply(tower, JSON({"spawn" : {"position" : [ 0, 4, 0 ], ROUND}}));
    apply(tower, JSON({"spawn" : {"name" : "kept", "position" : [ 10, 1, 0 ], ROUND}}));
    assert_true(try_say(tower, "ann", "rebuild", "null"));
    assert_int_equal(world_describe(tower).bodies, bodies + 1);
    assert_near(state_named(tower, "kept").position.x, 10, 0);
    assert_near(state_named(tower, "floor-6").position.y, 5.9, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULES_TEST(the_tower_and_the_dominoes_stand_again_after_half_a_minute),
        RULES_TEST(a_player_who_is_alone_finds_the_tower_standing),
        RULES_TEST(a_rebuild_on_request_clears_what_was_thrown_and_what_is_in_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
