// The built-in rooms that show joints, terrain and characters, from end to end.
#include <stdio.h>

#include "math/double3.h"
#include "unit/server/world_fixture.h"

// A point that two bodies hold in common, as each saw it at the start.
typedef struct pin {
    char names[2][32];
    orr_vec3 within[2];
} pin;

static void place_pin(world *room, pin *shared, orr_vec3 point)
{
    for (int i = 0; i < 2; i++) {
        const orr_body_state body = state_named(room, shared->names[i]);
        shared->within[i] = dquat_unrotate(body.rotation, d3_sub(point, body.position));
    }
}

static double opening_of(world *room, const pin *shared)
{
    orr_vec3 points[2];
    for (int i = 0; i < 2; i++) {
        const orr_body_state body = state_named(room, shared->names[i]);
        points[i] = d3_add(body.position, dquat_rotate(body.rotation, shared->within[i]));
    }
    return d3_length(d3_sub(points[0], points[1]));
}

static void the_ragdolls_go_down_the_stairs_in_one_piece_and_come_to_rest(void **state)
{
    (void)state;
    static const char *const dolls[] = {"ada", "ben", "cy"};
    static const struct {
        const char *part, *parent;
        double over_centre;
    } joints[] = {{"head", "torso", -0.13},
                  {"left-arm", "torso", 0.14},
                  {"right-thigh", "torso", 0.22},
                  {"right-forearm", "right-arm", 0.16},
                  {"left-shin", "left-thigh", 0.245}};
    world *room = load_builtin("ragdolls");
    pin pins[15];
    for (int i = 0; i < 15; i++) {
        (void)snprintf(pins[i].names[0], 32, "%s-%s", dolls[i / 5], joints[i % 5].part);
        (void)snprintf(pins[i].names[1], 32, "%s-%s", dolls[i / 5], joints[i % 5].parent);
        orr_vec3 anchor = state_named(room, pins[i].names[0]).position;
        anchor.y += joints[i % 5].over_centre;
        place_pin(room, &pins[i], anchor);
    }
    for (int tick = 0; tick < 400; tick++) {
        step(room, 1);
        for (int i = 0; i < 15; i++) {
            assert_near(opening_of(room, &pins[i]), 0, 0.03);
        }
    }
    step_until_asleep(room);
    assert_int_equal(world_describe(room).bodies, 32);
    for (int i = 0; i < 15; i++) {
        assert_near(state_named(room, pins[i].names[0]).position.y, 0.5, 0.5);
    }
}

// Returns how far the car went, which must keep to the valley and on its wheels.
static double drive(world *room, int seconds)
{
    double covered = 0;
    for (int i = 0; i < 6 * seconds; i++) {
        const orr_vec3 from = state_named(room, "chassis").position;
        step(room, 10);
        const orr_body_state car = state_named(room, "chassis");
        covered += d3_length(d3_sub(car.position, from));
        assert_true(hypot(car.position.x, car.position.z) < 25);
        assert_true(dquat_rotate(car.rotation, (orr_vec3){0, 1, 0}).y > 0.8);
        const orr_vec3 wheel = dquat_unrotate(
            car.rotation, d3_sub(state_named(room, "front-left-wheel").position, car.position));
        assert_near(wheel.x, 1.25, 0.02);
        assert_near(wheel.y, -0.35 + 0.025, 0.175 + 0.02);
        assert_near(wheel.z, -0.95, 0.02);
    }
    return covered;
}

static void brake(world *room, const char *axle)
{
    char command[128];
    (void)snprintf(command, sizeof command,
                   "{\"set_joint\": {\"joint\": \"%s\", "
                   "\"to\": {\"hinge\": {\"motor\": {\"speed\": 0}}}}}",
                   axle);
    apply(room, command);
}

static void the_car_keeps_the_pace_of_its_motors_and_stops_with_them(void **state)
{
    (void)state;
    world *room = load_builtin("car");
    const double pace = 0.42 * (11 + 13.5) / 2;
    assert_near(drive(room, 120), 120 * pace, 12 * pace);
    brake(room, "rear-left-axle");
    brake(room, "rear-right-axle");
    drive(room, 4);
    assert_near(drive(room, 2), 0, 0.05);
    assert_int_equal(world_describe(room).bodies, 10);
}

// Steers straight for a place until it is there or the time is up, and returns where its feet are.
static orr_vec3 walk_to(world *room, double x, double z, int seconds)
{
    orr_vec3 at = D3_ZERO;
    for (int i = 0; i < 10 * seconds; i++) {
        at = state_named(room, "player").position;
        const double left = hypot(x - at.x, z - at.z);
        const double pace = left < 0.2 ? 0 : 3 / left;
        char command[128];
        (void)snprintf(command, sizeof command,
                       "{\"steer\": {\"body\": \"player\", \"velocity\": [%f, 0, %f]}}",
                       (x - at.x) * pace, (z - at.z) * pace);
        apply(room, command);
        step(room, 6);
        if (pace == 0) {
            break;
        }
    }
    at.y -= 0.9;
    return at;
}

static void assert_reaches(world *room, double x, double y, double z)
{
    const orr_vec3 feet = walk_to(room, x, z, 10);
    assert_near(hypot(feet.x - x, feet.z - z), 0, 0.2);
    assert_near(feet.y, y, 0.08);
}

static void the_player_crosses_the_level(void **state)
{
    (void)state;
    world *room = load_builtin("level");
    const uint32_t bodies = world_describe(room).bodies;
    assert_reaches(room, -10, 0, 0);
    assert_reaches(room, -4.5, 1.2, 0);
    assert_reaches(room, 6, 1.2, 0);
    assert_reaches(room, 14.3, 1.2, 0);
    assert_reaches(room, 10, 0, 2.3);
    assert_near(walk_to(room, 5, 2.3, 3).y, 0, 0.01);
    assert_reaches(room, 9, 0, 4);
    assert_reaches(room, -10, 0, 4);
    assert_true(d3_length(d3_sub(state_named(room, "crate").position, (orr_vec3){-9, 0.4, 4})) >
                0.5);
    assert_near(state_named(room, "door").position.x, -12, 0.02);
    assert_int_equal(world_describe(room).bodies, bodies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_ragdolls_go_down_the_stairs_in_one_piece_and_come_to_rest),
        WORLD_TEST(the_car_keeps_the_pace_of_its_motors_and_stops_with_them),
        WORLD_TEST(the_player_crosses_the_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
