// Materials and impact settings, in scenes and by command.
#include <string.h>

#include "unit/server/world_fixture.h"

// clang-format off
#define SLIDER(z, ...) {"position": [0, 0.5, z], "velocity": [9, 0, 0], \
                        "shapes": [{"box": {"half_extents": [0.5, 0.5, 0.5]}, __VA_ARGS__}]}
#define FLOOR(...) {"motion": "static", "shapes": [{"plane": {}, __VA_ARGS__}]}

static const Orrery__V1__Material *listed(world *room, const char *name, const char *with)
{
    Orrery__V1__MaterialList list;
    assert_true(world_list_materials(room, &the.arena, &list));
    for (size_t i = 0; i < list.n_materials; i++) {
        const Orrery__V1__Material *each = list.materials[i];
        if (strcmp(each->name, name) == 0 && strcmp(each->with ? each->with : "", with) == 0)
            return each;
    }
    fail_msg("%s %s is not listed", name, with);
    return NULL;
}

// A sliding box loses friction times g each second.
static void assert_friction(world *room, uint32_t id, double friction)
{
    assert_near((9 - state_of(room, id).velocity.x) / 9.81, friction, 0.01);
}

static void pairs_combine_modes_and_the_default_set_how_a_box_slides(void **state)
{
    (void)state;
    world *room = make_world(JSON({
        "materials": [{"name": "felt", "with": "slate", "friction": 0.15},
                      {"name": "felt", "friction": 0.9},
                      {"name": "slate", "friction": 0.4},
                      {"name": "soap", "friction": 0.5, "friction_combine": "multiply"},
                      {"name": "ice", "friction": 0.05, "friction_combine": "minimum"},
                      {"name": "default", "friction": 0.2}],
        "bodies": [FLOOR("material": "slate"), SLIDER(0, "material": "felt"),
                   SLIDER(2, "material": "soap"), SLIDER(4, "material": "ice"),
                   SLIDER(6, "density": 1), SLIDER(8, "material": "felt", "friction": 0)]}));
    step(room, 60);
    assert_friction(room, 2, 0.15);
    assert_friction(room, 3, 0.4 * 0.5);
    assert_friction(room, 4, 0.05);
    assert_friction(room, 5, (0.4 + 0.2) / 2);
    assert_friction(room, 6, 0.4 / 2);
}

static void a_material_set_by_command_reaches_shapes_that_already_touch(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND, SLIDER(0, "density": 1)], "timeline": [
        {"tick": 30, "set_material": {"name": "default", "friction": 0}}]}));
    step(room, 60);
    assert_friction(room, 2, 0.6 / 2);
}

static void the_list_has_the_library_and_what_was_set(void **state)
{
    (void)state;
    world *room = make_world("{}");
    assert_near(listed(room, "default", "")->friction, 0.6, 0);
    assert_near(listed(room, "glass", "glass")->static_friction, 0.95, 0);
    assert_int_equal(listed(room, "velcro", "")->friction_combine,
                     ORRERY__V1__COMBINE__COMBINE_MAXIMUM);
    apply(room, JSON({"set_material": {"name": "gel", "friction": 0.1, "static_friction": 0.2,
                                       "rolling_friction": 0.3, "spinning_friction": 0.4}}));
    apply(room, JSON({"set_material": {"name": "gel", "restitution": 0.5,
                                       "restitution_combine": "maximum"}}));
    const Orrery__V1__Material *gel = listed(room, "gel", "");
    assert_true(gel->friction == 0.1 && gel->static_friction == 0.2 && gel->restitution == 0.5 &&
                gel->rolling_friction == 0.3 && gel->spinning_friction == 0.4);
    assert_int_equal(gel->restitution_combine, ORRERY__V1__COMBINE__COMBINE_MAXIMUM);
}

static void rolling_and_spinning_friction_each_stop_their_own_motion(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND,
        {"position": [0, 0.5, 0], "velocity": [1, 0, 0], "angular_velocity": [0, 2, -2],
         "shapes": [{"sphere": {"radius": 0.5}, "rolling_friction": 0.2}]},
        {"position": [0, 0.5, 3], "velocity": [1, 0, 0], "angular_velocity": [0, 2, -2],
         "shapes": [{"sphere": {"radius": 0.5}, "spinning_friction": 0.2}]}]}));
    step(room, 180);
    assert_near(state_of(room, 2).velocity.x, 0, 0.01);
    assert_near(state_of(room, 2).angular_velocity.y, 2, 0.1);
    assert_near(state_of(room, 3).velocity.x, 1, 0.05);
    assert_near(state_of(room, 3).angular_velocity.y, 0, 0.01);
}

static void a_misspelt_material_suggests_the_nearest(void **state)
{
    (void)state;
    SCENE_REFUSED(NO_SUCH_MATERIAL,
               "bodies[0].shapes[0].material: unknown material \"ruber\"; did you mean \"rubber\"?",
                  {"bodies": [FLOOR("material": "ruber")]});
    SCENE_REFUSED(NO_SUCH_MATERIAL,
                  "materials[1].with: unknown material \"Baize\"; did you mean \"baize\"?",
                  {"materials": [{"name": "baize"}, {"name": "wood", "with": "Baize"}]});
    SCENE_REFUSED(NO_SUCH_MATERIAL,
                  "timeline[0].spawn.shapes[0].material: unknown material \"x\"; expected one of: ",
                  {"timeline": [{"tick": 1, "spawn": FLOOR("material": "x")}]});
}

static void bad_materials_and_impact_settings_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "impacts.fraction: ", {"impacts": {"fraction": 0}});
    SCENE_REFUSED(INVALID, "materials[0].name: is missing", {"materials": [{"friction": 1}]});
    world *room = make_world("{}");
    COMMAND_REFUSED(room, INVALID, "set_material.restitution: ",
                    {"set_material": {"name": "wood", "friction": 0, "restitution": 2}});
    COMMAND_REFUSED(room, INVALID, "set_material.friction_combine: ",
                    {"set_material": {"name": "wood", "with": "ice",
                                      "friction_combine": "minimum"}});
    COMMAND_REFUSED(room, NO_SUCH_MATERIAL, "set_material.name: unknown material \"wod\"",
                    {"set_material": {"name": "wod", "with": "ice"}});
    COMMAND_REFUSED(room, INVALID, "set_impacts.tangential_restitution: ",
                    {"set_impacts": {"law": "newton", "tangential_restitution": 2}});
}

#define GLANCING_BALL WEIGHTLESS, \
    "materials": [{"name": "default", "friction": 2, "restitution": 1}], \
    "bodies": [GROUND, {"position": [0, 1, 0], "velocity": [1, -5, 0], ROUND}]

static double speed_along_the_floor_after_a_bounce(world *room)
{
    step(room, 8);
    return state_of(room, 2).velocity.x;
}

// A solid ball that grips keeps 1 - 2/7 (1 + et) of its speed along the floor.
static void the_law_and_tangential_restitution_set_a_glancing_bounce(void **state)
{
    (void)state;
    world *plain = make_world(JSON({GLANCING_BALL}));
    assert_near(speed_along_the_floor_after_a_bounce(plain), 5.0 / 7, 0.01);
    world *newton = make_world(JSON({GLANCING_BALL, "impacts": {"law": "newton"}}));
    apply(newton, JSON({"set_impacts": {"limit": 30}}));
    assert_near(speed_along_the_floor_after_a_bounce(newton), 1, 0.01);
    world *springy = make_world(JSON({GLANCING_BALL}));
    apply(springy, JSON({"set_impacts": {"tangential_restitution": 1}}));
    assert_near(speed_along_the_floor_after_a_bounce(springy), 3.0 / 7, 0.01);
}

static void impulses_and_truncations_are_counted_from_the_start(void **state)
{
    (void)state;
    world *free_ball = make_world(JSON({GLANCING_BALL}));
    step(free_ball, 30);
    assert_int_equal(world_describe(free_ball).impact_impulses, 1);
    assert_int_equal(world_describe(free_ball).impact_truncations, 0);

    world *squeezed = make_world(JSON({WEIGHTLESS, "impacts": {"limit": 3},
        "materials": [{"name": "default", "restitution": 1}],
        "bodies": [GROUND, {"position": [0, 0.5, 0], "velocity": [0, 5, 0], ROUND},
                   {"motion": "static", "position": [0, 1.5, 0], CUBIC}]}));
    step(squeezed, 30);
    assert_in_range(world_describe(squeezed).impact_impulses, 6, 10);
    assert_in_range(world_describe(squeezed).impact_truncations, 1, 2);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(pairs_combine_modes_and_the_default_set_how_a_box_slides),
        WORLD_TEST(a_material_set_by_command_reaches_shapes_that_already_touch),
        WORLD_TEST(the_list_has_the_library_and_what_was_set),
        WORLD_TEST(rolling_and_spinning_friction_each_stop_their_own_motion),
        WORLD_TEST(a_misspelt_material_suggests_the_nearest),
        WORLD_TEST(bad_materials_and_impact_settings_are_refused),
        WORLD_TEST(the_law_and_tangential_restitution_set_a_glancing_bounce),
        WORLD_TEST(impulses_and_truncations_are_counted_from_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
