// Commands: each applies whole, or is refused and changes nothing.
#include <stdio.h>

#include "unit/server/world_fixture.h"

// clang-format off
static const char resting_ball[] =
    JSON({"bodies": [GROUND, {"name": "ball", "position": [0, 0.5, 0], "mass": 2, ROUND}]});
static const char floating_ball[] =
    JSON({WEIGHTLESS, "bodies": [{"name": "ball", "position": [1, 2, 3], "mass": 2, ROUND}]});

static void a_sleeping_ball_shows_its_impulse_in_the_same_tick(void **state)
{
    (void)state;
    world *room = make_world(resting_ball);
    step_until_asleep(room);
    const uint64_t before = world_revision(room);
    assert_int_equal(apply(room, JSON({"impulse": {"body": "ball", "linear": [10, 0, 0]}})), 0);
    const world_changes changes = changes_since(room, before);
    assert_int_equal(changes.body_count, 1);
    assert_true(changes.bodies[0].state.awake);
    assert_near(changes.bodies[0].state.velocity.x, 5, 1e-6);
}

static void a_point_and_an_angular_impulse_add_up(void **state)
{
    (void)state;
    world *room = make_world(floating_ball);
    apply(room, JSON({"impulse": {"body": 1, "linear": [4, 0, 0], "point": [1, 2.5, 3],
                                  "angular": [0, 1, 0]}}));
    // I = 2/5 m r^2 = 0.2, and r x J = (0, 0, -2).
    const orr_body_state ball = state_of(room, 1);
    assert_near(ball.velocity.x, 2, 1e-5);
    assert_near(ball.angular_velocity.y, 5, 1e-4);
    assert_near(ball.angular_velocity.z, -10, 1e-4);
}

static void a_force_lasts_until_it_is_set_to_zero(void **state)
{
    (void)state;
    world *room = make_world(floating_ball);
    apply(room, JSON({"set_force": {"body": 1, "force": [6, 0, 0]}}));
    step(room, 30);
    apply(room, JSON({"set_force": {"body": 1, "torque": [0, 0.4, 0]}}));
    step(room, 30);
    apply(room, JSON({"set_force": {"body": 1, "force": [0, 0, 0]}}));
    step(room, 30);
    assert_near(state_of(room, 1).velocity.x, 3, 1e-3);
    assert_near(state_of(room, 1).angular_velocity.y, 2, 1e-3);
}

static void zero_is_set_and_what_is_left_out_stays(void **state)
{
    (void)state;
    world *room = make_world(floating_ball);
    apply(room, JSON({"set_state": {"body": 1, "velocity": [1, 0, 0], "rotation": [0, 1, 0, 0]}}));
    assert_true(state_of(room, 1).position.x == 1);
    apply(room, JSON({"set_state": {"body": 1, "position": [0, 0, 0]}}));
    const orr_body_state ball = state_of(room, 1);
    assert_true(ball.position.x == 0 && ball.velocity.x == 1 && ball.rotation.y == 1);
}

static void a_rotation_may_be_absent_or_rough_but_not_zero_or_nan(void **state)
{
    (void)state;
    world *room = make_world("{}");
    const orr_quat absent = state_of(room, apply(room, JSON({"spawn": {ROUND}}))).rotation;
    assert_true(absent.x == 0 && absent.y == 0 && absent.z == 0 && absent.w == 1);

    const uint32_t id = apply(room, JSON({"spawn": {"rotation": [0, 0, 0.707, 0.707], ROUND}}));
    assert_near(state_of(room, id).rotation.z, sqrt(0.5), 1e-7);
    assert_near(state_of(room, id).rotation.w, sqrt(0.5), 1e-7);

    Orrery__V1__Command *spawn = read_command(JSON({"spawn": {"rotation": [0, 0, 0, 0], ROUND}}));
    assert_false(try_command(room, spawn));
    assert_refusal(WIRE_CODE(INVALID), "spawn.rotation: ");
    spawn->spawn->rotation[3] = NAN;
    assert_false(try_command(room, spawn));
    assert_refusal(WIRE_CODE(INVALID), "spawn.rotation: ");
}

static void a_huge_or_non_finite_impulse_leaves_no_trace(void **state)
{
    (void)state;
    world *struck = make_world(resting_ball);
    world *untouched = make_world(resting_ball);
    Orrery__V1__Command *command = read_command(
        JSON({"impulse": {"body": 2, "linear": [1, 1, 1], "angular": [1, 1, 1], "point": [0, 1, 0]}}));
    double *const targets[] = {command->impulse->linear, command->impulse->angular,
                               command->impulse->point};
    const char *const paths[] = {"impulse.linear: ", "impulse.angular: ", "impulse.point: "};
    const double values[] = {1e30, INFINITY, NAN};
    for (size_t i = 0; i < 9; i++) {
        const double good = *targets[i / 3];
        *targets[i / 3] = values[i % 3];
        assert_false(try_command(struck, command));
        assert_refusal(i % 3 == 0 ? WIRE_CODE(LIMIT) : WIRE_CODE(INVALID), paths[i / 3]);
        *targets[i / 3] = good;
        step(struck, 1);
        step(untouched, 1);
        assert_int_equal(world_hash(struck), world_hash(untouched));
    }
}

static void a_refusal_names_the_field_and_spends_no_id(void **state)
{
    (void)state;
    world *room = make_world(resting_ball);
    COMMAND_REFUSED(room, INVALID, "needs one of: spawn, ", {});
    COMMAND_REFUSED(room, INVALID, "remove: needs one of: body", {"remove": {}});
    COMMAND_REFUSED(room, INVALID, "set_force.body: is missing", {"set_force": {}});
    COMMAND_REFUSED(room, NO_SUCH_BODY, "remove.body: no such body: 0", {"remove": {"body": 0}});
    COMMAND_REFUSED(room, INVALID, "impulse.body: ", {"impulse": {"body": 1, "linear": [1, 0, 0]}});
    COMMAND_REFUSED(room, UNSUPPORTED, "tick: ", {"tick": 5, "remove": {"body": 2}});
    COMMAND_REFUSED(room, NAME_TAKEN, "spawn.name: ", {"spawn": {"name": "ball", ROUND}});
    COMMAND_REFUSED(room, INVALID, "spawn.mass: ", {"spawn": {"name": "new", "mass": -1, ROUND}});
    COMMAND_REFUSED(room, LIMIT, "set_state.velocity: ",
                    {"set_state": {"body": 2, "position": [0, 9, 0], "velocity": [1e9, 0, 0]}});
    assert_int_equal(apply(room, JSON({"spawn": {"name": "new", ROUND}})), 3);
}

static void a_field_from_a_newer_client_is_refused(void **state)
{
    (void)state;
    Orrery__V1__Command *command = read_command(JSON({"spawn": {ROUND}}));
    uint8_t one = 1;
    ProtobufCMessageUnknownField unknown = {99, PROTOBUF_C_WIRE_TYPE_VARINT, 1, &one};
    command->spawn->base.n_unknown_fields = 1;
    command->spawn->base.unknown_fields = &unknown;
    assert_false(try_command(make_world("{}"), command));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "spawn: Body has no field 99");
}

static void a_removed_id_stays_dead_through_70000_spawns_that_cost_no_memory(void **state)
{
    (void)state;
    world *room = make_world(floating_ball);
    const Orrery__V1__Command *spawn = read_command(JSON({"spawn": {"name": "ball", ROUND}}));
    const Orrery__V1__Command *remove = read_command(JSON({"remove": {"body": "ball"}}));
    size_t early_bytes = 0;
    for (uint32_t expected = 2; expected <= 70001; expected++) {
        uint32_t id = 0;
        assert_true(world_apply(room, remove, &id, &the.error));
        assert_true(world_apply(room, spawn, &id, &the.error));
        assert_int_equal(id, expected);
        world_forget_before(room, world_revision(room));
        if (id == 20000)
            early_bytes = world_describe(room).memory_bytes;
    }
    assert_int_equal(world_describe(room).memory_bytes, early_bytes);
    COMMAND_REFUSED(room, NO_SUCH_BODY, "impulse.body: no such body: 1",
                    {"impulse": {"body": 1, "linear": [1, 0, 0]}});
    COMMAND_REFUSED(room, NO_SUCH_BODY, "impulse.body: ", {"impulse": {"body": 4465}});
}

static void each_of_many_names_finds_its_own_body(void **state)
{
    (void)state;
    world *room = make_world("{}");
    char json[160];
    for (int i = 1; i <= 300; i++) {
        snprintf(json, sizeof json, JSON({"spawn": {"name": "箱%d", "position": [%d, 0, 0], ROUND}}), i, i);
        apply(room, json);
    }
    for (int i = 1; i <= 300; i++) {
        const uint64_t before = world_revision(room);
        snprintf(json, sizeof json, JSON({"remove": {"body": "箱%d"}}), i * 7 % 300 + 1);
        apply(room, json);
        assert_int_equal(changes_since(room, before).snapshot.removed_bodies[0]->id, i * 7 % 300 + 1);
    }
}

static void a_full_room_refuses_a_spawn_until_one_leaves(void **state)
{
    (void)state;
    the.settings.max_bodies = 2;
    world *room = make_world(resting_ball);
    COMMAND_REFUSED(room, LIMIT, "spawn: over the limit of 2 bodies", {"spawn": {ROUND}});
    apply(room, JSON({"remove": {"body": "ball"}}));
    assert_int_equal(apply(room, JSON({"spawn": {ROUND}})), 3);
}

static void a_spawn_past_the_memory_cap_is_refused_whole(void **state)
{
    (void)state;
    the.settings.max_memory_bytes = 100000;
    world *room = make_world("{}");
    const Orrery__V1__Command *spawn = read_command(JSON({"spawn": {ROUND}}));
    while (try_command(room, spawn))
        assert_true(world_describe(room).memory_bytes <= 100000);
    assert_refusal(WIRE_CODE(LIMIT), "spawn: over the limit of 100000 bytes");
    assert_true(world_describe(room).bodies > 10);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_sleeping_ball_shows_its_impulse_in_the_same_tick),
        WORLD_TEST(a_point_and_an_angular_impulse_add_up),
        WORLD_TEST(a_force_lasts_until_it_is_set_to_zero),
        WORLD_TEST(zero_is_set_and_what_is_left_out_stays),
        WORLD_TEST(a_rotation_may_be_absent_or_rough_but_not_zero_or_nan),
        WORLD_TEST(a_huge_or_non_finite_impulse_leaves_no_trace),
        WORLD_TEST(a_refusal_names_the_field_and_spends_no_id),
        WORLD_TEST(a_field_from_a_newer_client_is_refused),
        WORLD_TEST(a_removed_id_stays_dead_through_70000_spawns_that_cost_no_memory),
        WORLD_TEST(each_of_many_names_finds_its_own_body),
        WORLD_TEST(a_full_room_refuses_a_spawn_until_one_leaves),
        WORLD_TEST(a_spawn_past_the_memory_cap_is_refused_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
