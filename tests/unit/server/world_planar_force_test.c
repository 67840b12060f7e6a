// Each kind of force in a planar room, against its formula.
#include "unit/server/world_fixture.h"

// So that it stays a word in JSON.
#undef false

static const double pi = 3.14159265358979323846;

static double angle_of(world *room, uint32_t id)
{
    const orr_quat q = state_of(room, id).rotation;
    return 2 * atan2(q.z, q.w);
}

// clang-format off
static void a_disc_falls_at_its_terminal_speed_and_drifts_with_the_wind(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR,
        "bodies": [{"mass": 2, DISC}, {"position": [-50, 0], "mass": 2, DISC}],
        "forces": [{"body": 1, "wind": {"velocity": [3, 0], "linear": 8}},
                   {"body": 2, "drag": {"quadratic": 5}}]}));
    step(room, 400);
    assert_near(state_of(room, 1).velocity.x, 3, 1e-5);
    assert_near(state_of(room, 1).velocity.y, -2 * 9.81 / 8, 1e-5);
    assert_near(state_of(room, 2).velocity.y, -sqrt(2 * 9.81 / 5), 1e-5);
}

static void a_spring_swings_with_its_period_and_a_bungee_only_pulls(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR, "gravity": [0, 0], "sleep": false,
        "bodies": [{"position": [3, 0], "mass": 2, DISC}, {"position": [1, 9], "mass": 2, DISC}],
        "forces": [{"spring": {"a": 1, "anchor": [0, 0], "stiffness": 18, "rest_length": 2}},
                   {"bungee": {"a": 2, "anchor": [0, 9], "stiffness": 18, "rest_length": 2}}]}));
    for (int second = 1; second <= 5; second++) {
        step(room, 60);
        assert_near(state_of(room, 1).position.x, 2 + cos(3 * second), 0.02);
    }
    assert_near(state_of(room, 2).position.x, 1, 0);
}

static void a_spring_off_the_centre_turns_its_body_to_hang_under_it(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR,
        "bodies": [{"mass": 2, "linear_damping": 3, "angular_damping": 6, DISC}],
        "forces": [{"spring": {"a": 1, "offset_a": [0.5, 0], "anchor": [0.5, 1], "stiffness": 100}}]}));
    step_until_asleep(room);
    assert_near(angle_of(room, 1), pi / 2, 0.02);
    assert_near(state_of(room, 1).position.y, -0.5 - 2 * 9.81 / 100, 0.003);
}

static void a_region_confines_a_field_and_a_blast_throws_outwards(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR, "gravity": [0, 0],
        "bodies": [{"position": [3, 4], "mass": 2, DISC}, {"position": [3, -4], "mass": 2, DISC}],
        "forces": [{"gravity": {"acceleration": [1, 0]},
                    "region": {"angle": 0.93, "box": {"half_extents": [9, 1]}}},
                   {"gravity": {"acceleration": [0, 2]},
                    "region": {"position": [3, -4], "circle": {"radius": 2}}}]}));
    step(room, 30);
    assert_near(state_of(room, 1).velocity.x, 0.5, 1e-6);
    assert_near(state_of(room, 1).velocity.y, 0, 0);
    assert_near(state_of(room, 2).velocity.x, 0, 0);
    assert_near(state_of(room, 2).velocity.y, 1, 1e-6);

    apply(room, JSON({"set_state": {"body": 1, "position": [3, 4], "velocity": [0, 0]}}));
    apply(room, JSON({"add_force": {"blast": {"centre": [0, 0], "radius": 10, "impulse": 20}}}));
    assert_near(state_of(room, 1).velocity.x, 3, 1e-12);
    assert_near(state_of(room, 1).velocity.y, 4, 1e-12);
}

static void each_figure_floats_with_its_own_weight_of_water_displaced(void **state)
{
    (void)state;
    // A disc that is wet to half its radius has 1/3 - sqrt(3)/(4 pi) of its area under.
    world *room = make_world(JSON({PLANAR, "sleep": false, "forces": [{"buoyancy": {"level": 1, "drag": 6}}],
        "bodies": [
        {"position": [0, 1], "angle": 0.5, "shapes": [{"box": {"half_extents": [2, 0.2]}, "density": 250}]},
        {"position": [9, 1], "shapes": [{"circle": {"radius": 1}, "density": 195.501}]},
        {"position": [19, 1], "angle": 1, "shapes": [{"oval": {"radii": [2, 1]}, "density": 195.501}]},
        {"position": [29, 1], "shapes": [{"density": 400, "outline":
            {"points": [0, 0, 1, 0, 1, 0.5, 3, 0.5, 3, 0, 4, 0, 4, 1, 0, 1]}}]}]}));
    step(room, 1500);
    assert_near(state_of(room, 1).position.y, 1.1, 1e-4);
    assert_near(angle_of(room, 1), 0, 1e-4);
    assert_near(state_of(room, 2).position.y, 1.5, 1e-4);
    assert_near(state_of(room, 3).position.y, 1.5, 1e-4);
    assert_near(sin(angle_of(room, 3)), 0, 1e-3);
    // Of the catamaran's 1.2 m^2 under water, its hulls have 1, and its deck, 4 m wide, the rest.
    assert_near(state_of(room, 4).position.y, 1 - 0.55, 1e-4);
}

static void a_room_in_centimetres_floats_a_raft_at_the_same_depth(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR, "units_per_metre": 100, "forces": [{"buoyancy": {}}],
        "bodies": [{"mass": 400, "shapes": [{"box": {"half_extents": [200, 20]}}]}]}));
    step_until_asleep(room);
    assert_near(state_of(room, 1).position.y, 10, 0.2);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_disc_falls_at_its_terminal_speed_and_drifts_with_the_wind),
        WORLD_TEST(a_spring_swings_with_its_period_and_a_bungee_only_pulls),
        WORLD_TEST(a_spring_off_the_centre_turns_its_body_to_hang_under_it),
        WORLD_TEST(a_region_confines_a_field_and_a_blast_throws_outwards),
        WORLD_TEST(each_figure_floats_with_its_own_weight_of_water_displaced),
        WORLD_TEST(a_room_in_centimetres_floats_a_raft_at_the_same_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
