// Queries as requests: who may ask, what they are told, and what it costs them.
#include "unit/server/rig.h"

// Shapes 1 and 2 are the wall's, and shape 3 is the puck's.
#define RINK                                                                                       \
    "'system': 'planar', 'gravity': [0, 0], 'bodies': [{'motion': 'static', 'shapes': ["           \
    "{'plane': {}, 'position': [0, -9]}, {'box': {'half_extents': [1, 1]}, 'position': [9, 0]}]}," \
    "{'name': 'puck', 'position': [4, 0], 'shapes': [{'circle': {'radius': 1}}]}]"
#define ALONG_X "'origin': [0, 0.6], 'direction': [5, 0]"

static void a_spectator_is_told_the_nearest_shape_that_its_filter_lets_through(void **state)
{
    world *rink = rig_open_room(*state, "rink", RINK);
    talker *client = rig_member(*state, "rink", "spectator", 0);
    const uint64_t revision = world_revision(rink);
    const Orrery__V1__QueryResult *found = ask(client, "'cast_ray': {" ALONG_X "}")->query_result;
    assert_int_equal(found->n_hits, 1);
    const Orrery__V1__QueryHit *hit = found->hits[0];
    assert_true(hit->body == 2 && hit->shape == 3 && hit->n_point == 3 && hit->n_normal == 3);
    assert_string_equal(hit->body_name, "puck");
    assert_near(hit->distance, 3.2, 1e-12);
    assert_near(hit->point[0], 3.2, 1e-12);
    assert_near(hit->normal[0], -0.8, 1e-12);
    assert_near(hit->normal[1], 0.6, 1e-12);

    hit = ask(client, "'cast_ray': {" ALONG_X ", 'filter': {'ignore': 'puck'}}")
              ->query_result->hits[0];
    assert_true(hit->body == 1 && hit->shape == 2 && !hit->body_name);
    assert_near(hit->distance, 8, 1e-12);
    found = ask(client, "'cast_ray': {" ALONG_X ", 'max_distance': 3}")->query_result;
    assert_int_equal(found->n_hits, 0);
    assert_int_equal(world_revision(rink), revision);
}

static void a_bad_ray_is_refused(void **state)
{
    rig_open_room(*state, "rink", RINK);
    talker *client = rig_member(*state, "rink", "player", 0);
    expect_refusal(try_to(client, "'cast_ray': {'origin': [0, 0]}"), WIRE_CODE(INVALID),
                   "direction: is missing");
    expect_refusal(try_to(client, "'cast_ray': {'origin': [0, 0], 'direction': [0, 0]}"),
                   WIRE_CODE(INVALID), "direction: is all zeros");
    expect_refusal(try_to(client, "'cast_ray': {'origin': [0, 0], 'direction': [1, 0, 1]}"),
                   WIRE_CODE(INVALID), "direction: z must be 0");
    expect_refusal(try_to(client, "'cast_ray': {" ALONG_X ", 'max_distance': -1}"),
                   WIRE_CODE(INVALID), "max_distance");
    expect_refusal(try_to(client, "'cast_ray': {" ALONG_X ", 'filter': {'ignore': 7}}"),
                   WIRE_CODE(NO_SUCH_BODY), "filter.ignore");

    talker *stranger = rig_client(*state);
    expect_refusal(try_to(stranger, "'cast_ray': {" ALONG_X "}"), WIRE_CODE(WRONG_STATE), "join");
}

static void a_ray_counts_towards_the_rate_limit(void **state)
{
    rig *self = *state;
    self->limits.max_command_rate = 1;
    self->limits.max_command_burst = 3;
    rig_open_room(self, "rink", RINK);
    talker *client = rig_member(self, "rink", "spectator", 0);
    ask(client, "'cast_ray': {" ALONG_X "}");
    ask(client, "'cast_ray': {" ALONG_X "}");
    expect_refusal(try_to(client, "'cast_ray': {" ALONG_X "}"), WIRE_CODE(RATE_LIMITED),
                   "--max-command-rate");
}

// Along x: a sensor at 2, a crate at 5 and a wall at 9, on a floor of two triangles.
#define LEVEL                                                                                      \
    "'layers': ['loose'], 'bodies': [{'name': 'floor', 'motion': 'static', 'shapes': [{'mesh': {"  \
    "'vertices': [-20, 0, -20, -20, 0, 20, 20, 0, 20, 20, 0, -20], 'indices': [0, 1, 2, 0, 2, "    \
    "3]}}]},"                                                                                      \
    "{'motion': 'static', 'position': [2, 1, 0], 'shapes': [{'sphere': {'radius': 0.5}, "          \
    "'sensor': true}]},"                                                                           \
    "{'name': 'crate', 'motion': 'kinematic', 'position': [5, 1, 0], 'filter': {'layers': "        \
    "['loose']}, " CUBE "},"                                                                       \
    "{'name': 'wall', 'motion': 'static', 'position': [9, 1, 0], " CUBE "}]"
#define BEAM "'cast_ray': {'origin': [0, 1, 0], 'direction': [1, 0, 0], 'filter': {%s}}"
#define EVERYWHERE "'shape': {'box': {'half_extents': [10, 10, 10]}}"

static void a_filter_chooses_by_layer_and_by_sensor(void **state)
{
    rig_open_room(*state, "level", LEVEL);
    talker *client = rig_member(*state, "level", "spectator", 0);
    static const struct {
        const char *filter;
        double distance;
    } cases[] = {{"", 4.5},
                 {"'sensors': true", 1.5},
                 {"'sensors': true, 'layers': ['loose']", 4.5},
                 {"'layers': ['default']", 8.5},
                 {"'ignores': ['loose']", 8.5}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const Orrery__V1__QueryHit *hit = ask(client, BEAM, cases[i].filter)->query_result->hits[0];
        assert_near(hit->distance, cases[i].distance, 1e-4);
        assert_false(hit->has_triangle);
    }
    expect_refusal(try_to(client, BEAM, "'layers': ['lose']"), WIRE_CODE(NO_SUCH_LAYER),
                   "filter.layers[0]: unknown layer \"lose\"; did you mean \"loose\"?");
}

static void a_cast_shape_stops_at_its_own_surface_and_names_the_triangle(void **state)
{
    rig *self = *state;
    rig_open_room(self, "level", LEVEL);
    talker *client = rig_member(self, "level", "spectator", 0);
    const Orrery__V1__QueryHit *hit =
        ask(client, "'cast_shape': {'direction': [0, -2, 0], 'shape': {'position': [15, 4, 0], "
                    "'hull': {'points': [0, -1, 0, 1, 0, 0, -1, 0, 1, -1, 0, -1]}}}")
            ->query_result->hits[0];
    assert_true(hit->body == 1 && hit->has_triangle && hit->triangle == 1);
    assert_near(hit->distance, 3, 0.01);
    assert_near(hit->normal[1], 1, 1e-3);
    assert_int_equal(geometry_store_get_totals(self->limits.world.store).count, 1);

    expect_refusal(try_to(client, "'cast_shape': {'direction': [1, 0, 0]}"), WIRE_CODE(INVALID),
                   "shape: is missing");
    expect_refusal(
        try_to(client,
               "'cast_shape': {'direction': [1, 0, 0], 'shape': {'sphere': {'radius': -1}}}"),
        WIRE_CODE(INVALID), "shape.sphere.radius");
}

static void an_overlap_lists_shapes_in_order_up_to_its_bound(void **state)
{
    rig_open_room(*state, "level", LEVEL);
    talker *client = rig_member(*state, "level", "spectator", 0);
    const Orrery__V1__QueryResult *found = ask(client, "'overlap': {" EVERYWHERE "}")->query_result;
    assert_true(found->n_hits == 3 && !found->truncated);
    assert_true(found->hits[0]->shape == 1 && found->hits[1]->shape == 3);
    assert_string_equal(found->hits[2]->body_name, "wall");
    found = ask(client, "'overlap': {" EVERYWHERE ", 'max_hits': 2}")->query_result;
    assert_true(found->n_hits == 2 && found->truncated);
    found =
        ask(client, "'overlap': {" EVERYWHERE ", 'max_hits': 1024, 'filter': {'sensors': true}}")
            ->query_result;
    assert_int_equal(found->n_hits, 4);
    expect_refusal(try_to(client, "'overlap': {" EVERYWHERE ", 'max_hits': 1025}"),
                   WIRE_CODE(INVALID), "max_hits: must be from 1 to 1024");
}

static void a_spectator_can_read_a_joint_and_a_characters_ground(void **state)
{
    rig_open_room(
        *state, "room",
        "'bodies': [" GROUND ", {'name': 'lamp', 'position': [0, 5, 0], 'mass': 2, " BALL "},"
        "{'name': 'hero', 'position': [4, 3, 0], 'character': {}, "
        "'shapes': [{'capsule': {'radius': 0.3, 'half_height': 0.6}}]}], 'joints': ["
        "{'name': 'rail', 'a': 'lamp', 'slider': {'axis': [0, 1, 0], 'limit': {'min': -1}}}]");
    talker *client = rig_member(*state, "room", "spectator", 0);
    assert_false(ask(client, "'get_ground': {'body': 'hero'}")->ground->has_body);
    rig_run_for(*state, 2 * NS_PER_S);
    const Orrery__V1__Ground *ground = ask(client, "'get_ground': {'body': 'hero'}")->ground;
    assert_string_equal(ground->body_name, "ground");
    assert_near(ground->normal[1], 1, 1e-4);

    const Orrery__V1__JointState *rail = ask(client, "'get_joint': {'joint': 'rail'}")->joint_state;
    assert_near(rail->position, -1, 0.01);
    assert_near(rail->force[1], 2 * 9.81, 0.4);
    expect_refusal(try_to(client, "'get_joint': {'joint': 2}"), WIRE_CODE(NO_SUCH_JOINT), "joint");
    expect_refusal(try_to(client, "'get_ground': {'body': 'lamp'}"), WIRE_CODE(INVALID), "body");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_spectator_is_told_the_nearest_shape_that_its_filter_lets_through),
        rig_test(a_bad_ray_is_refused),
        rig_test(a_ray_counts_towards_the_rate_limit),
        rig_test(a_filter_chooses_by_layer_and_by_sensor),
        rig_test(a_cast_shape_stops_at_its_own_surface_and_names_the_triangle),
        rig_test(an_overlap_lists_shapes_in_order_up_to_its_bound),
        rig_test(a_spectator_can_read_a_joint_and_a_characters_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
