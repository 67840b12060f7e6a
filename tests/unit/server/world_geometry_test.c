// Cylinders, cones, hulls, meshes and height fields in a world: reading, limits and warnings.
#include <string.h>

#include "unit/server/world_fixture.h"

// So that it stays a word in JSON.
#undef true

// clang-format off
#define CORNERS [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]
#define HULL "hull": {"points": CORNERS}
#define TETRAHEDRON "mesh": {"vertices": CORNERS, "indices": [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]}
#define FLOOR "mesh": {"vertices": [-9, 1, -9, -9, 1, 9, 9, 1, 9, 9, 1, -9], \
    "indices": [0, 1, 2, 0, 2, 3]}
#define FIELD "heightfield": {"heights": [2, 2, 2, 2, 2, 2], "columns": 3, "spacing": [5, 10]}
#define FIXED(...) {"motion": "static", "shapes": [{__VA_ARGS__}]}

static void each_new_solid_weighs_what_its_volume_says(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS, "bodies": [
        {"shapes": [{"cylinder": {"radius": 0.5, "half_height": 2}}]},
        {"position": [5, 0, 0], "shapes": [{"cone": {"radius": 0.5, "half_height": 2}}]},
        {"position": [10, 0, 0], "shapes": [{HULL}]},
        {"position": [15, 0, 0],
            "shapes": [{TETRAHEDRON}, {"sphere": {"radius": 1}, "sensor": true}]}],
        "timeline": [
        {"tick": 0, "impulse": {"body": 1, "linear": [0, 0, 1000]}},
        {"tick": 0, "impulse": {"body": 2, "linear": [0, 0, 1000]}},
        {"tick": 0, "impulse": {"body": 3, "linear": [0, 0, 1000]}},
        {"tick": 0, "impulse": {"body": 4, "linear": [0, 0, 1000]}}]}));
    step(room, 1);
    const double pi = acos(-1);
    const double volumes[] = {pi, pi / 3, 1.0 / 6, 1.0 / 6};
    for (uint32_t i = 0; i < 4; i++)
        assert_near(state_of(room, i + 1).velocity.z * volumes[i], 1, 1e-4);
}

static void a_ball_rests_on_whichever_ground_set_shape_gives(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [FIXED(FIELD), {"position": [1, 3, 2], ROUND}],
        "timeline": [{"tick": 200, "set_shape": {"body": 1, "to": {FLOOR}}}]}));
    step(room, 200);
    assert_near(state_of(room, 2).position.y, 2.5, 0.01);
    assert_int_equal(world_describe(room).triangles, 4);
    step(room, 100);
    apply(room, JSON({"set_shape": {"body": 1, "to": {"friction": 0.9}}}));
    step(room, 100);
    assert_near(state_of(room, 2).position.y, 1.5, 0.01);
    assert_int_equal(world_describe(room).triangles, 2);
    apply(room, JSON({"set_shape": {"body": 1, "to": {"plane": {}}}}));
    step(room, 100);
    assert_near(state_of(room, 2).position.y, 0.5, 0.01);
    assert_int_equal(world_describe(room).triangles, 0);
}

static void bad_geometry_is_refused_by_place(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].hull.points: ",
                  {"bodies": [FIXED("hull": {"points": [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0]})]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].mesh.indices[2]: must be below",
                  {"bodies": [FIXED("mesh": {"vertices": CORNERS, "indices": [0, 1, 4]})]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].mesh.indices: must be 3 numbers for each triangle",
                  {"bodies": [FIXED("mesh": {"vertices": CORNERS, "indices": [0, 1]})]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].mesh.vertices[",
                  {"bodies": [FIXED("mesh": {"vertices": [0, 0, 0, 1e300, 0, 0, 0, 1, 0],
                   "indices": [0, 1, 2]})]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].heightfield.columns: is missing, and 6 heights",
                  {"bodies": [FIXED("heightfield": {"heights": [0, 0, 0, 0, 0, 0]})]});
    SCENE_REFUSED(INVALID,
        "bodies[0].shapes[0].heightfield.heights: must be 2 or more whole rows of 4",
                  {"bodies": [FIXED("heightfield": {"heights": [0, 0, 0, 0, 0, 0],
                   "columns": 4})]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].heightfield", {"bodies": [{"shapes": [{FIELD}]}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].cone.half_height: is missing",
                  {"bodies": [FIXED("cone": {"radius": 1})]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].mesh: is not for a planar room",
                  {PLANAR, "bodies": [FIXED(FLOOR)]});
    SCENE_REFUSED(INVALID, "timeline[1].spawn.shapes[0].hull.points: is missing",
                  {"timeline": [{"tick": 0, "spawn": FIXED(HULL)},
                   {"tick": 9, "spawn": FIXED("hull": {})}]});
}

static void a_room_has_no_more_triangles_than_its_limit(void **state)
{
    (void)state;
    the.settings.max_triangles = 6;
    world *room = make_world(JSON({"bodies": [FIXED(FIELD), FIXED(FLOOR), FIXED(HULL)]}));
    COMMAND_REFUSED(room, LIMIT,
        "spawn.shapes[0].mesh: 2 more would be over the limit of 6 triangles",
                    {"spawn": FIXED(FLOOR)});
    COMMAND_REFUSED(room, LIMIT, "set_shape.to.mesh: 4 more",
        {"set_shape": {"body": 2, "to": {TETRAHEDRON}}});
    apply(room, JSON({"set_shape": {"body": 1, "to": {TETRAHEDRON}}}));
    apply(room, JSON({"remove": {"body": 2}}));
    apply(room, JSON({"spawn": FIXED(FLOOR)}));

    room = make_world(JSON({"bodies": [FIXED(FIELD)],
        "timeline": [{"tick": 0, "spawn": FIXED(FIELD)}]}));
    step(room, 1);
    assert_refusal(WIRE_CODE(LIMIT), "timeline[0].spawn: 4 more");
}

static Orrery__V1__Command *spawn_of_field(size_t side, double first_height)
{
    Orrery__V1__Command *command = read_command(JSON({"spawn": FIXED("heightfield": {})}));
    Orrery__V1__Heightfield *field = command->spawn->shapes[0]->heightfield;
    field->n_heights = side * side;
    field->heights = wire_arena_allocate(&the.arena, field->n_heights, sizeof(double));
    memset(field->heights, 0, field->n_heights * sizeof(double));
    field->heights[0] = first_height;
    return command;
}

static void geometry_counts_towards_the_memory_cap_whether_or_not_it_is_shared(void **state)
{
    (void)state;
    the.settings.store = geometry_store_create();
    world *room = make_world("{}");
    // Each is 8 bytes a height as it was given, and 4 or more in the engine.
    assert_true(try_command(room, spawn_of_field(220, 0)));
    assert_true(world_describe(room).memory_bytes > (size_t)220 * 220 * 12);
    the.settings.max_memory_bytes = world_describe(room).memory_bytes * 7 / 4;
    room = make_world("{}");
    assert_true(try_command(room, spawn_of_field(220, 0)));
    for (int other = 0; other < 2; other++) {
        assert_false(try_command(room, spawn_of_field(220, other)));
        assert_refusal(WIRE_CODE(LIMIT), "spawn.shapes[0].heightfield: over the limit of");
    }
    apply(room, JSON({"remove": {"body": 1}}));
    world_forget_before(room, world_revision(room));
    assert_true(try_command(room, spawn_of_field(220, 0)));
    geometry_store_release(the.settings.store);
}

static void a_mesh_on_a_dynamic_body_earns_a_warning_with_its_place(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [FIXED(FLOOR), {"shapes": [{HULL}, {TETRAHEDRON}]}],
        "timeline": [{"tick": 1, "set_shape": {"body": 2, "shape": 2, "to": {TETRAHEDRON}}}]}));
    world_warnings warnings = world_take_warnings(room);
    assert_int_equal(warnings.count, 2);
    assert_string_equal(warnings.lines[0],
        "bodies[1].shapes[1].mesh: the body is dynamic, so the mesh's convex hull is used");
    assert_non_null(strstr(warnings.lines[1], "timeline[0].set_shape.to.mesh: "));
    world_warnings_release(&warnings);
    step(room, 2);
    assert_int_equal(world_take_warnings(room).count, 0);

    Orrery__V1__Command *command = read_command(JSON({"spawn": {"shapes": [{TETRAHEDRON}]}}));
    Orrery__V1__Shape *shapes[20];
    for (size_t i = 0; i < 20; i++)
        shapes[i] = command->spawn->shapes[0];
    command->spawn->shapes = shapes;
    command->spawn->n_shapes = 20;
    assert_true(try_command(room, command));
    warnings = world_take_warnings(room);
    assert_int_equal(warnings.count, 16);
    assert_non_null(strstr(warnings.lines[14], "spawn.shapes[14].mesh: "));
    assert_string_equal(warnings.lines[15], "and 5 more warnings");
    world_warnings_release(&warnings);
}

static void a_timelines_geometry_is_built_once_and_at_load(void **state)
{
    (void)state;
    geometry_store *store = the.settings.store = geometry_store_create();
    world *room = make_world(JSON({"timeline": [{"tick": 0, "spawn": FIXED(HULL)},
        {"tick": 1, "spawn": FIXED(HULL)}, {"tick": 1, "spawn": FIXED(FLOOR)},
        {"tick": 2, "remove": {"body": 3}}]}));
    assert_int_equal(geometry_store_get_totals(store).builds, 2);
    step(room, 3);
    world_forget_before(room, world_revision(room));
    const geometry_store_totals totals = geometry_store_get_totals(store);
    assert_true(totals.builds == 2 && totals.count == 1 && the.skipped == 0);
    geometry_store_release(store);
}

static void a_rope_that_is_refused_half_way_leaves_nothing_beside_a_terrain(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, "bodies": [FIXED(FIELD),
        {"name": "line-3", "mass": 1, "position": [1, 3, 2], ROUND}]}));
    uint32_t id = 0;
    const Orrery__V1__Command *rope = read_command(JSON({"add_rope": {"name": "line",
        "start": {"position": [0, 5, 0]}, "end": {"position": [4, 5, 0]}}}));
    assert_false(world_apply(room, rope, &id, &the.error));
    assert_int_equal(the.error.code, WIRE_CODE(NAME_TAKEN));
    assert_int_equal(apply(room, JSON({"spawn": {"name": "line-0", "mass": 1}})), 3);
    step(room, 120);
    assert_near(state_of(room, 2).position.y, 2.5, 0.01);
}

// clang-format on
int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_new_solid_weighs_what_its_volume_says),
        WORLD_TEST(a_ball_rests_on_whichever_ground_set_shape_gives),
        WORLD_TEST(bad_geometry_is_refused_by_place),
        WORLD_TEST(a_room_has_no_more_triangles_than_its_limit),
        WORLD_TEST(geometry_counts_towards_the_memory_cap_whether_or_not_it_is_shared),
        WORLD_TEST(a_mesh_on_a_dynamic_body_earns_a_warning_with_its_place),
        WORLD_TEST(a_timelines_geometry_is_built_once_and_at_load),
        WORLD_TEST(a_rope_that_is_refused_half_way_leaves_nothing_beside_a_terrain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
