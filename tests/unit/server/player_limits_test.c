// The ways round a player's limits are closed, and what is within them works.
#include <string.h>

#include "unit/server/badge.h"
#include "world/players.h"

#define OK WIRE_CODE(UNSPECIFIED)
#define FORBIDDEN WIRE_CODE(FORBIDDEN)
#define LIMIT WIRE_CODE(LIMIT)

#define EVERY_COMMAND                                                                              \
    "'commands': ['spawn', 'remove', 'impulse', 'set_force', 'steer', 'set_state', 'move_to', "    \
    "'set_body', 'set_shape', 'add_joint', 'set_joint']"
#define LIMITS                                                                                     \
    "'max_impulse': 100, 'max_force': 1000, 'max_speed': 10, 'max_spawn_mass': 200, "              \
    "'max_spawn_radius': 2"
/// Its corners are 3 m from its centre.
#define BRICK "'mass': 20, 'shapes': [{'box': {'half_extents': [1, 2, 2]}}]"
#define CAPSULE "'shapes': [{'capsule': {'radius': 0.3, 'half_height': 0.5}}]"
#define PEBBLE "'mass': 1, " BALL

static const char arena[] =
    "'gravity': [0, 0, 0], 'players': {" EVERY_COMMAND ", " LIMITS "}, 'bodies': ["
    "{'name': 'mine', 'owner': 'ann', " BRICK "},"
    "{'name': 'his', 'owner': 'bob', 'position': [10, 0, 0], " BRICK "},"
    "{'name': 'common', 'shared': true, 'position': [20, 0, 0], " BRICK "},"
    "{'name': 'prop', 'position': [30, 0, 0], " BRICK "},"
    "{'name': 'lift', 'shared': true, 'motion': 'kinematic', 'position': [40, 0, 0], " CUBE "}],"
    "'forces': [{'name': 'air', 'drag': {'linear': 1}}], 'joints': ["
    "{'name': 'leash', 'a': 'mine', 'cable': {'anchor': [0, 9, 0]}},"
    "{'name': 'door', 'a': 'common', 'hinge': {'anchor': [20, 0, 0], 'axis': [0, 1, 0]}},"
    "{'name': 'mill', 'a': 'common', 'b': 'his', 'hinge': {'anchor': [9, 0, 0], 'axis': [1, 0, "
    "0]}}]";

typedef struct attempt {
    const char *command;
    Orrery__V1__ErrorCode code;
    const char *words;
} attempt;

static talker *seat_player(rig *server, const char *user)
{
    talker *client = rig_bearer(server, user, ROLE_PLAYER);
    ask(client, "'join': {'room': 'lab', 'role': 'player', 'snapshot_rate': 0}");
    return client;
}

static world *open_lab(rig *server, const char *scene, bool paused)
{
    rig_require_tokens(server);
    world *room = rig_make_world(server, scene);
    wire_error error;
    assert_true(hub_open_room(rig_hub(server), "lab", room, paused, &error));
    return room;
}

static void try_each(rig *server, const char *scene, const attempt *attempts)
{
    const world *room = open_lab(server, scene, true);
    talker *ann = seat_player(server, "ann");
    for (const attempt *each = attempts; each->command; each++) {
        const uint64_t hash = world_hash(room);
        const reply *answer = try_to(ann, "'command': {%s}", each->command);
        const bool refused = answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR;
        if (refused != (each->code != OK))
            fail_msg("%s: %s", each->command, refused ? answer->error->message : "allowed");
        if (refused) {
            expect_refusal(answer, each->code, each->words);
            assert_int_equal(world_hash(room), hash);
        }
    }
}

#define TRY_EACH(server, scene, ...) try_each(server, scene, (const attempt[]){__VA_ARGS__, {0}})

static void a_player_pushes_own_and_shared_bodies_and_changes_only_own(void **state)
{
    TRY_EACH(
        *state, arena, {"'impulse': {'body': 'mine'}", OK, ""},
        {"'impulse': {'body': 'common'}", OK, ""},
        {"'impulse': {'body': 'his'}", FORBIDDEN, "impulse.body: a player may act only"},
        {"'impulse': {'body': 2}", FORBIDDEN, "impulse.body"},
        {"'impulse': {'body': 'prop'}", FORBIDDEN, "impulse.body"},
        {"'impulse': {'body': 'ghost'}", WIRE_CODE(NO_SUCH_BODY), "impulse.body"},
        {"'set_force': {'body': 'his'}", FORBIDDEN, "set_force.body"},
        {"'steer': {'body': 'his'}", FORBIDDEN, "steer.body"},
        {"'move_to': {'body': 'his'}", FORBIDDEN, "move_to.body"},
        {"'set_state': {'body': 'common'}", FORBIDDEN, "set_state.body"},
        {"'set_shape': {'body': 'common', 'to': {}}", FORBIDDEN, "set_shape.body"},
        {"'set_body': {'body': 'common', 'owner': 'ann'}", FORBIDDEN, "set_body.body"},
        {"'set_body': {'body': 'mine', 'owner': ''}", FORBIDDEN, "set_body.owner"},
        {"'set_body': {'body': 'mine', 'locks': {'linear': 'x'}}", FORBIDDEN, "set_body.locks"},
        {"'set_shape': {'body': 'mine', 'to': {'density': 1e9}}", FORBIDDEN, "to.density"},
        {"'set_shape': {'body': 'mine', 'to': {'sphere': {'radius': 99}}}", FORBIDDEN, "to.sphere"},
        {"'remove': {'body': 'common'}", FORBIDDEN, "remove.body"},
        {"'remove': {'force': 'air'}", FORBIDDEN, "remove"},
        {"'remove': {'body': 'mine'}", OK, ""});
}

// At a corner, the largest impulse gives 100 x 3 N m s, and the largest force 1,000 x 3 N m.
static void pushes_are_bounded_whichever_way_they_are_given(void **state)
{
    TRY_EACH(
        *state, arena, {"'impulse': {'body': 'mine', 'linear': [60, 80, 0]}", OK, ""},
        {"'impulse': {'body': 'mine', 'linear': [60, 80, 1]}", LIMIT, "(players.max_impulse)"},
        {"'impulse': {'body': 'mine', 'linear': [1e200, 1e200, 0]}", LIMIT, "impulse.linear"},
        {"'impulse': {'body': 'mine', 'angular': [0, 299, 0]}", OK, ""},
        {"'impulse': {'body': 'mine', 'angular': [0, 301, 0]}", LIMIT, "impulse.angular"},
        {"'impulse': {'body': 'common', 'linear': [0, 1, 0], 'point': [319, 0, 0]}", OK, ""},
        {"'impulse': {'body': 'common', 'linear': [0, 1, 0], 'point': [321, 0, 0]}", LIMIT,
         "point"},
        {"'impulse': {'body': 'mine', 'linear': [0, 99, 0], 'point': [2, 0, 0], 'angular': [0, 0, "
         "200]}",
         LIMIT, "angular impulse of 398"},
        {"'set_force': {'body': 'mine', 'force': [0, -1000, 0], 'torque': [2999, 0, 0]}", OK, ""},
        {"'set_force': {'body': 'mine', 'force': [0, -1001, 0]}", LIMIT, "(players.max_force)"},
        {"'set_force': {'body': 'mine', 'torque': [3001, 0, 0]}", LIMIT, "set_force.torque"},
        {"'set_state': {'body': 'mine', 'velocity': [5, 0, 0]}", OK, ""},
        {"'set_state': {'body': 'mine', 'velocity': [6, 0, 0]}", LIMIT, "momentum of 120"},
        {"'set_state': {'body': 'mine', 'angular_velocity': [2, 0, 0]}", LIMIT, "angular_velocity"},
        {"'move_to': {'body': 'lift', 'position': [49, 0, 0], 'duration': 1}", OK, ""},
        {"'move_to': {'body': 'lift', 'position': [41, 0, 0]}", LIMIT, "speed of 60"},
        {"'move_to': {'body': 'lift', 'rotation': [0, 1, 0, 0]}", LIMIT, "move_to.rotation"});
}

// The plate's corners are 5 m from its centre.
static void a_planar_room_s_short_forms_have_the_same_limits(void **state)
{
    TRY_EACH(
        *state,
        "'system': 'planar', 'players': {" LIMITS "}, 'bodies': [{'shared': true, 'mass': 20,"
        "'shapes': [{'box': {'half_extents': [3, 4]}}]}]",
        {"'impulse': {'body': 1, 'linear': [60, 80], 'angular': [499]}", OK, ""},
        {"'impulse': {'body': 1, 'linear': [61, 80]}", LIMIT, "impulse.linear"},
        {"'impulse': {'body': 1, 'angular': [501]}", LIMIT, "impulse.angular"},
        {"'impulse': {'body': 1, 'linear': [0, 1], 'point': [501, 0]}", LIMIT, "impulse.point"},
        {"'spawn': {'mass': 1, 'angle': 1, 'position': [9, 9], 'shapes': [{'circle': {'radius': "
         "1}}]}",
         OK, ""},
        {"'spawn': {'mass': 1, 'velocity': [11, 0], 'shapes': [{'circle': {'radius': 1}}]}", LIMIT,
         "speed"},
        {"'spawn': {'mass': 1, 'shapes': [{'outline': {'points': [0, 0, 9, 0, 0, 1]}}]}", LIMIT,
         "reach"});
}

static void a_particle_has_the_same_limits(void **state)
{
    TRY_EACH(*state, "'system': 'particles', 'players': {" LIMITS "}",
             {"'spawn': {'mass': 20}", OK, ""}, {"'spawn': {'mass': 201}", LIMIT, "max_spawn_mass"},
             {"'impulse': {'body': 1, 'linear': [100, 0, 0]}", OK, ""},
             {"'impulse': {'body': 1, 'linear': [101, 0, 0]}", LIMIT, "max_impulse"});
}

#define FOUR(shape) shape "," shape "," shape "," shape
#define GRAIN "{'sphere': {'radius': 0.01}}"

static void a_spawn_is_an_ordinary_body_of_bounded_size_mass_and_speed(void **state)
{
    TRY_EACH(
        *state, arena,
        {"'spawn': {'motion': 'dynamic', 'owner': 'ann', 'shared': true, " PEBBLE "}", OK, ""},
        {"'spawn': {'owner': 'bob', " PEBBLE "}", FORBIDDEN, "spawn.owner"},
        {"'spawn': {'owner': '', " PEBBLE "}", FORBIDDEN, "spawn.owner"},
        {"'spawn': {'motion': 'static', " BALL "}", FORBIDDEN, "spawn.motion"},
        {"'spawn': {'motion': 'kinematic', " BALL "}", FORBIDDEN, "spawn.motion"},
        {"'spawn': {'locks': {'linear': 'xyz'}, " PEBBLE "}", FORBIDDEN, "locks.linear"},
        {"'spawn': {'linear_damping': 1e6, " PEBBLE "}", LIMIT, "linear_damping"},
        {"'spawn': {'gravity_scale': 1000, " PEBBLE "}", FORBIDDEN, "gravity_scale"},
        {"'spawn': {'filter': {'ignores': ['default']}, " PEBBLE "}", FORBIDDEN, "spawn.filter"},
        {"'spawn': {'inertia': [1e9, 1e9, 1e9], " PEBBLE "}", FORBIDDEN, "spawn.inertia"},
        {"'spawn': {'centre_of_mass': [99, 0, 0], " PEBBLE "}", FORBIDDEN, "centre_of_mass"},
        {"'spawn': {'shapes': [" GRAIN ", {'sensor': true, 'sphere': {'radius': 1}}]}", FORBIDDEN,
         "shapes[1].sensor"},
        {"'spawn': {'shapes': [{'plane': {}}]}", FORBIDDEN, "shapes[0].plane"},
        {"'spawn': {'shapes': [{'mesh': {}}]}", FORBIDDEN, "shapes[0].mesh"},
        {"'spawn': {'shapes': [" FOUR(FOUR(GRAIN)) "]}", OK, ""},
        {"'spawn': {'shapes': [" FOUR(FOUR(GRAIN)) "," GRAIN "]}", LIMIT, "16 shapes"},
        {"'spawn': {'mass': 1, 'shapes': [{'material': 'ice', 'sphere': {'radius': 2}}]}", OK, ""},
        {"'spawn': {'mass': 1, 'shapes': [{'sphere': {'radius': 2.1}}]}", LIMIT,
         "max_spawn_radius"},
        {"'spawn': {'shapes': [{'position': [9, 0, 0], 'sphere': {'radius': 0.1}}]}", LIMIT,
         "reach of 9.1"},
        {"'spawn': {'mass': 1, 'shapes': [{'hull': {'points': [0,0,0, 9,0,0, 0,1,0, 0,0,1]}}]}",
         LIMIT, "max_spawn_radius"},
        {"'spawn': {'mass': 201, " BALL "}", LIMIT, "max_spawn_mass"},
        {"'spawn': {" CUBE "}", LIMIT, "mass of 1000"},
        {"'spawn': {'velocity': [10, 0, 0], " PEBBLE "}", OK, ""},
        {"'spawn': {'velocity': [11, 0, 0], " PEBBLE "}", LIMIT, "max_speed"},
        {"'spawn': {'mass': 200, 'velocity': [1, 0, 0], " BALL "}", LIMIT, "momentum of 200"},
        {"'spawn': {'angular_velocity': [99, 0, 0], " PEBBLE "}", LIMIT, "angular_velocity"},
        {"'spawn': {'mass': 80, 'character': {}, " CAPSULE "}", OK, ""},
        {"'spawn': {'mass': 200, 'character': {}, " CAPSULE "}", LIMIT, "character.push_force"},
        {"'spawn': {'mass': 1, 'character': {'max_speed': 99}, " CAPSULE "}", LIMIT, "max_speed"},
        {"'spawn': {'mass': 1, 'character': {'step_height': 9}, " CAPSULE "}", LIMIT,
         "step_height"},
        {"'spawn': {'shapes': [{'sphere': {'radius': -1}}]}", WIRE_CODE(INVALID),
         "spawn.shapes[0].sphere.radius"});
}

#define TO_COMMON "'add_joint': {'a': 'mine', 'b': 'common', "

static void a_joint_is_no_way_to_move_another_s_body_or_to_push_harder(void **state)
{
    TRY_EACH(
        *state, arena,
        {"'add_joint': {'a': 'mine', 'b': 'his', 'rod': {}}", FORBIDDEN, "add_joint.b"},
        {"'add_joint': {'a': 'his', 'b': 'mine', 'rod': {}}", FORBIDDEN, "add_joint.a"},
        {"'add_joint': {'a': 'mine', 'fixed': {}}", FORBIDDEN, "to the world"},
        {TO_COMMON "'rod': {'length': 1}}", FORBIDDEN, "add_joint.rod.length"},
        {TO_COMMON "'ball': {'anchor': [0, 999, 0]}}", LIMIT, "ball.anchor"},
        {TO_COMMON "'slider': {'axis': [1, 0, 0], 'motor': {'speed': 1}}}", FORBIDDEN, "motor"},
        {TO_COMMON "'six_dof': {}}", FORBIDDEN, "six_dof"},
        {TO_COMMON "'name': 'tow', 'rod': {}}", OK, ""}, {"'remove': {'joint': 'tow'}", OK, ""},
        {"'remove': {'joint': 'leash'}", FORBIDDEN, "remove.joint"},
        {"'remove': {'joint': 'door'}", FORBIDDEN, "remove.joint"},
        {"'set_joint': {'joint': 'mill', 'motor': {'max_force': 1}}", FORBIDDEN, "set_joint.joint"},
        {"'set_joint': {'joint': 'door', 'to': {'break_force': 1}}", FORBIDDEN, "set_joint.to"},
        {"'set_joint': {'joint': 'door', 'motor': {'speed': 1}}", FORBIDDEN, "motor.max_force"},
        {"'set_joint': {'joint': 'door', 'motor': {'max_force': 3001}}", LIMIT, "motor.max_force"},
        {"'set_joint': {'joint': 'door', 'motor': {'max_force': 2999}}", OK, ""},
        {"'set_joint': {'joint': 'door', 'motor': {'speed': 3}}", OK, ""},
        {"'set_joint': {'joint': 'door', 'motor': {'speed': -4}}", LIMIT, "motor.speed"});
}

#define SPAWN "'command': {'spawn': {" PEBBLE "}}"

static void spawns_are_counted_by_user_and_by_room(void **state)
{
    const world *room =
        open_lab(*state, "'players': {'max_spawns': 2, 'max_room_spawns': 3}, " RESTING_BALL, true);
    talker *ann = seat_player(*state, "ann");
    talker *ann_again = seat_player(*state, "ann");
    const uint32_t id = ask(ann, SPAWN)->id;
    assert_string_equal(world_body_owner(room, id), "ann");
    ask(ann_again, SPAWN);
    expect_refusal(try_to(ann_again, SPAWN), LIMIT, "players.max_spawns");
    ask(ann_again, "'command': {'remove': {'body': %u}}", id);
    ask(ann, SPAWN);

    talker *bob = seat_player(*state, "bob");
    ask(bob, SPAWN);
    expect_refusal(try_to(bob, SPAWN), LIMIT, "players.max_room_spawns");
}

static void commands_for_a_later_tick_are_checked_when_they_apply(void **state)
{
    const world *room = open_lab(*state, "'players': {'max_spawns': 2}", false);
    talker *ann = seat_player(*state, "ann");
    uint64_t last = 0;
    for (int i = 0; i < 3; i++)
        last = tell(ann, "'command': {'tick': 20, 'spawn': {" PEBBLE "}}");
    expect_refusal(talker_reply(ann, last), LIMIT, "players.max_spawns");
    size_t count = 0;
    world_owned_bodies(room, "ann", &count);
    assert_int_equal(count, 2);
}

static size_t count_accepted_pushes(talker *client, size_t tries)
{
    size_t accepted = 0;
    for (size_t i = 0; i < tries; i++)
        accepted += try_to(client, "'command': {'impulse': {'body': 1}}")->result_case !=
                    ORRERY__V1__REPLY__RESULT_ERROR;
    return accepted;
}

static void a_user_s_rate_is_not_renewed_by_another_connection_or_join(void **state)
{
    open_lab(*state, "'players': {'max_command_rate': 10}, 'bodies': [{'shared': true, " BALL "}]",
             true);
    talker *ann = seat_player(*state, "ann");
    assert_int_equal(count_accepted_pushes(ann, 20), 10);
    ask(ann, "'leave': {}");
    assert_int_equal(count_accepted_pushes(seat_player(*state, "ann"), 20), 0);
    assert_int_equal(count_accepted_pushes(seat_player(*state, "ann"), 20), 0);
    assert_int_equal(count_accepted_pushes(seat_player(*state, "bob"), 20), 10);
    rig_run_for(*state, NS_PER_S / 2);
    assert_int_equal(count_accepted_pushes(seat_player(*state, "ann"), 20), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_player_pushes_own_and_shared_bodies_and_changes_only_own),
        rig_test(pushes_are_bounded_whichever_way_they_are_given),
        rig_test(a_planar_room_s_short_forms_have_the_same_limits),
        rig_test(a_particle_has_the_same_limits),
        rig_test(a_spawn_is_an_ordinary_body_of_bounded_size_mass_and_speed),
        rig_test(a_joint_is_no_way_to_move_another_s_body_or_to_push_harder),
        rig_test(spawns_are_counted_by_user_and_by_room),
        rig_test(commands_for_a_later_tick_are_checked_when_they_apply),
        rig_test(a_user_s_rate_is_not_renewed_by_another_connection_or_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
