// Ticks: the timeline, skipping idle time, and a room that fails.
#include "unit/server/world_fixture.h"

// clang-format off
static const char two_kicks[] = JSON({
    "bodies": [GROUND, {"name": "crate", "position": [0, 0.5, 0], "mass": 1, CUBIC}],
    "timeline": [{"tick": 700, "impulse": {"body": "crate", "linear": [-2, 0, 0]}},
                 {"tick": 300, "impulse": {"body": "crate", "linear": [2, 0, 0]}}]});

static void a_command_for_tick_n_applies_in_the_step_from_n(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS, "timeline": [
        {"tick": 3, "set_state": {"body": "b", "velocity": [60, 0, 0]}},
        {"tick": 2, "spawn": {"name": "b", ROUND}},
        {"tick": 3, "set_state": {"body": "b", "velocity": [6, 0, 0]}}]}));
    step(room, 2);
    assert_int_equal(world_describe(room).bodies, 0);
    step(room, 1);
    assert_true(state_of(room, 1).position.x == 0);
    step(room, 1);
    assert_near(state_of(room, 1).position.x, 0.1, 1e-6);
}

static void a_timeline_command_whose_body_has_gone_is_reported_and_skipped(void **state)
{
    (void)state;
    world *room = make_world(two_kicks);
    apply(room, JSON({"remove": {"body": "crate"}}));
    step(room, 301);
    assert_int_equal(the.skipped, 1);
    assert_refusal(WIRE_CODE(NO_SUCH_BODY), "timeline[1].impulse.body: no such body: \"crate\"");
    assert_int_equal(world_idle_until(room), 700);
}

static void a_room_is_idle_until_its_next_timeline_command(void **state)
{
    (void)state;
    world *room = make_world(two_kicks);
    world_skip_to(room, 100);
    assert_int_equal(world_tick(room), 0);
    step_until_asleep(room);
    assert_int_equal(world_idle_until(room), 300);
    world_skip_to(room, 1000);
    world_skip_to(room, 200);
    assert_int_equal(world_tick(room), 300);
    step(room, 600);
    assert_int_equal(world_idle_until(room), UINT64_MAX);
    apply(room, JSON({"impulse": {"body": "crate", "linear": [1, 0, 0]}}));
    assert_int_equal(world_idle_until(room), 900);
}

static void skipping_idle_ticks_gives_the_hashes_of_stepping_them(void **state)
{
    (void)state;
    world *stepped = make_world(two_kicks);
    world *skipped = make_world(two_kicks);
    int steps = 0;
    for (; world_tick(skipped) < 1000; steps++) {
        step(skipped, 1);
        world_skip_to(skipped, 1000);
        step(stepped, world_tick(skipped) - world_tick(stepped));
        assert_int_equal(world_hash(skipped), world_hash(stepped));
    }
    assert_in_range(steps, 60, 500);
}

static void ticks_count_on_past_32_bits(void **state)
{
    (void)state;
    the.settings.first_tick = UINT32_MAX - 1;
    world *room = make_world(JSON({"timeline": [{"tick": 4294967297, "spawn": {ROUND}}]}));
    step(room, 3);
    assert_int_equal(world_describe(room).bodies, 0);
    step(room, 1);
    assert_int_equal(world_describe(room).bodies, 1);
    assert_int_equal(changes_since(room, WORLD_FROM_NOTHING).snapshot.tick, 4294967298);
}

static void a_step_past_the_memory_cap_fails_the_room_with_the_reason(void **state)
{
    (void)state;
    // The balls fit, but not the 4,950 contacts between them.
    the.settings.max_memory_bytes = 250000;
    world *room = make_world("{}");
    for (int i = 0; i < 100; i++)
        apply(room, JSON({"spawn": {ROUND}}));
    assert_false(world_step(room, the.workspace, NULL, NULL, &the.error));
    assert_refusal(WIRE_CODE(ROOM_FAILED), "failed at tick 0: over the limit of 250000 bytes");
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_command_for_tick_n_applies_in_the_step_from_n),
        WORLD_TEST(a_timeline_command_whose_body_has_gone_is_reported_and_skipped),
        WORLD_TEST(a_room_is_idle_until_its_next_timeline_command),
        WORLD_TEST(skipping_idle_ticks_gives_the_hashes_of_stepping_them),
        WORLD_TEST(ticks_count_on_past_32_bits),
        WORLD_TEST(a_step_past_the_memory_cap_fails_the_room_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
