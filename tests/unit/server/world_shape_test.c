// Ellipsoids, and changing one shape of a body.
#include <string.h>

#include "unit/server/world_fixture.h"

// clang-format off
#define EGG {"name": "egg", "position": [0, 0.2, 0], \
             "shapes": [{"ellipsoid": {"radii": [0.5, 0.2, 0.3]}, "friction": 0.3}]}
#define CLUB {"name": "club", "position": [5, 3, 0], "mass": 4, "shapes": [ \
    {"name": "shaft", "capsule": {"radius": 0.1, "half_height": 0.5}}, \
    {"name": "head", "position": [0, 0.6, 0], "sphere": {"radius": 0.2}}]}

static double mass_of(world *room, uint32_t id)
{
    Orrery__V1__Command *strike = read_command(JSON({"impulse": {"body": 1, "linear": [0, 0, 1]}}));
    strike->impulse->body->id = id;
    const double before = state_of(room, id).velocity.z;
    assert_true(try_command(room, strike));
    return 1 / (state_of(room, id).velocity.z - before);
}

static void a_sleeping_ellipsoid_that_is_resized_rests_at_its_new_height(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND, EGG]}));
    step_until_asleep(room);
    assert_near(state_of(room, 2).position.y, 0.2, 0.005);
    apply(room,
          JSON({"set_shape": {"body": "egg", "to": {"ellipsoid": {"radii": [0.5, 0.1, 0.3]}}}}));
    step_until_asleep(room);
    assert_near(state_of(room, 2).position.y, 0.1, 0.005);
}

static void mass_follows_a_changed_shape_unless_it_was_given(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [EGG, CLUB]}));
    apply(room,
          JSON({"set_shape": {"body": "egg", "to": {"box": {"half_extents": [1, 0.5, 0.5]}}}}));
    assert_near(mass_of(room, 1), 2000, 0.01);
    apply(room, JSON({"set_shape": {"body": "egg", "to": {"density": 10}}}));
    assert_near(mass_of(room, 1), 20, 1e-4);
    apply(room,
          JSON({"set_shape": {"body": "club", "shape": "head", "to": {"sphere": {"radius": 1}}}}));
    assert_near(mass_of(room, 2), 4, 1e-4);
}

static void a_friction_of_zero_is_applied_and_streamed_and_the_rest_stays(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND, {"position": [0, 0.5, 0], CUBIC}]}));
    step_until_asleep(room);
    const uint64_t before = world_revision(room);
    apply(room, JSON({"set_shape": {"body": 1, "to": {"material": "ice"}}}));
    apply(room, JSON({"set_shape": {"body": 1, "to": {"friction": 0}}}));
    apply(room, JSON({"set_shape": {"body": 2, "to": {"friction": 0}}}));
    apply(room, JSON({"set_state": {"body": 2, "velocity": [3, 0, 0]}}));
    step(room, 60);
    assert_near(state_of(room, 2).velocity.x, 3, 1e-3);

    const Orrery__V1__Snapshot news = changes_since(room, before).snapshot;
    assert_int_equal(news.n_changed_shapes, 2);
    const Orrery__V1__Shape *ground = news.changed_shapes[0]->shape;
    assert_true(ground->has_friction && ground->friction == 0 && !ground->has_restitution);
    assert_string_equal(ground->material, "ice");
    assert_int_equal(ground->geometry_case, ORRERY__V1__SHAPE__GEOMETRY_PLANE);
}

static void each_stream_hears_once_of_the_shapes_that_changed_since_it_asked(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [EGG, CLUB]}));
    const uint64_t first = world_revision(room);
    apply(room,
          JSON({"set_shape": {"body": "club", "shape": 2, "to": {"capsule": {"radius": 0.3}}}}));
    const uint64_t second = world_revision(room);
    apply(room,
          JSON({"set_shape": {"body": "club", "shape": "head", "to": {"position": [0, 1, 0]}}}));
    const uint64_t third = world_revision(room);
    apply(room, JSON({"impulse": {"body": "club", "linear": [1, 0, 0]}}));

    assert_int_equal(changes_since(room, first).snapshot.n_changed_shapes, 2);
    assert_int_equal(changes_since(room, third).snapshot.n_changed_shapes, 0);
    const Orrery__V1__Snapshot news = changes_since(room, second).snapshot;
    assert_int_equal(news.n_changed_shapes, 1);
    const Orrery__V1__ChangedShape *head = news.changed_shapes[0];
    assert_true(head->id == 3 && head->body == 2 && head->shape->n_position == 3 &&
                head->shape->position[1] == 1);

    const Orrery__V1__Snapshot late = keyframe_of(room);
    const Orrery__V1__Capsule *shaft = late.added_bodies[1]->body->shapes[0]->capsule;
    assert_true(shaft->radius == 0.3 && shaft->half_height == 0.5 && late.n_changed_shapes == 0);

    apply(room, JSON({"remove": {"body": "club"}}));
    assert_int_equal(changes_since(room, first).snapshot.n_changed_shapes, 0);
}

static void resizing_again_and_again_takes_no_more_memory(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND, EGG]}));
    size_t settled = 0;
    for (int i = 0; i < 200; i++) {
        apply(room, JSON({"set_shape": {"body": "egg", "to": {"sphere": {"radius": 0.2}}}}));
        step(room, 1);
        settled = i == 20 ? world_describe(room).memory_bytes : settled;
    }
    assert_int_equal(world_describe(room).memory_bytes, settled);
}

static void bad_ellipsoids_and_changes_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].ellipsoid.radii: is missing",
                  {"bodies": [{"shapes": [{"ellipsoid": {}}]}]});
    SCENE_REFUSED(NO_SUCH_SHAPE, "timeline[0].set_shape.shape: no such shape on that body: 9",
                  {"bodies": [EGG],
                   "timeline": [{"tick": 5, "set_shape": {"body": 1, "shape": 9, "to": {}}}]});
    world *room = make_world(JSON({"bodies": [EGG, CLUB]}));
    COMMAND_REFUSED(room, INVALID, "set_shape.to.ellipsoid.radii[1]: must be above 0",
                    {"set_shape": {"body": 2, "shape": "head",
                                   "to": {"ellipsoid": {"radii": [1, 0, 1]}}}});
    COMMAND_REFUSED(room, INVALID, "set_shape.to.capsule.half_height: is missing",
                    {"set_shape": {"body": 1, "to": {"capsule": {"radius": 1}}}});
    COMMAND_REFUSED(room, INVALID, "set_shape.to.plane: ",
                    {"set_shape": {"body": 1, "to": {"plane": {}}}});
    COMMAND_REFUSED(room, INVALID, "set_shape.to: the body's mass: ",
                    {"set_shape": {"body": 1, "to": {"density": 1e30}}});
    COMMAND_REFUSED(room, INVALID, "set_shape.to: is missing", {"set_shape": {"body": 1}});
    COMMAND_REFUSED(room, INVALID, "set_shape.to.name: ",
                    {"set_shape": {"body": 1, "to": {"name": "x"}}});
    COMMAND_REFUSED(room, INVALID, "set_shape.shape: is missing, and the body has 2 shapes",
                    {"set_shape": {"body": 2, "to": {}}});
    COMMAND_REFUSED(room, NO_SUCH_SHAPE, "set_shape.shape: ",
                    {"set_shape": {"body": 2, "shape": 1, "to": {}}});
    COMMAND_REFUSED(room, NO_SUCH_BODY, "set_shape.body: ", {"set_shape": {"body": 3, "to": {}}});
    COMMAND_REFUSED(room, NO_SUCH_MATERIAL,
                    "set_shape.to.material: unknown material \"glas\"; did you",
                    {"set_shape": {"body": 1, "to": {"material": "glas"}}});
    assert_near(keyframe_of(room).added_bodies[1]->body->shapes[1]->sphere->radius, 0.2, 0);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_sleeping_ellipsoid_that_is_resized_rests_at_its_new_height),
        WORLD_TEST(mass_follows_a_changed_shape_unless_it_was_given),
        WORLD_TEST(a_friction_of_zero_is_applied_and_streamed_and_the_rest_stays),
        WORLD_TEST(each_stream_hears_once_of_the_shapes_that_changed_since_it_asked),
        WORLD_TEST(resizing_again_and_again_takes_no_more_memory),
        WORLD_TEST(bad_ellipsoids_and_changes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
