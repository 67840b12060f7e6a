// Shapes, forces, materials and rays, used by `orrery` and seen by the library over a socket.
#include <string.h>

#include "cli_process.h"
#include "spectator.h"

static void a_resize_reaches_those_watching_and_those_who_come_later(void **state)
{
    (void)state;
    spectator early, late;
    start_watching(&early, "lab");
    const char *resize = "{\"set_shape\": {\"body\": \"ball\", \"to\": {\"ellipsoid\": {\"radii\": "
                         "[0.6, 0.1, 0.4]}}}}";
    assert_string_equal(ORRERY(0, "command", "lab", resize)->output, "");
    WAIT_UNTIL(&early, early.changed_shapes == 1 && !body_of(&early, "ball")->awake);
    assert_near(orr_client_shape_at(body_of(&early, "ball"), 0)->radii[2], 0.4, 0);
    assert_near(body_of(&early, "ball")->pose.position[1], 0.1, 0.005);

    start_watching(&late, "lab");
    assert_int_equal(orr_client_shape_at(body_of(&late, "ball"), 0)->kind,
                     ORR_CLIENT_SHAPE_ELLIPSOID);
    stop_watching(&late);
    stop_watching(&early);
}

static void a_force_lifts_a_sleeping_crate_until_it_is_removed(void **state)
{
    (void)state;
    spectator watcher;
    start_watching(&watcher, "lab");
    const orr_client_body *crate = body_of(&watcher, "crate");
    WAIT_UNTIL(&watcher, !crate->awake);
    const char *flood =
        "{\"add_force\": {\"name\": \"flood\", \"body\": \"crate\", \"buoyancy\": {\"level\": 3}}}";
    assert_string_equal(ORRERY(0, "command", "lab", flood)->output, "1\n");
    WAIT_UNTIL(&watcher, crate->pose.position[1] > 2);
    assert_near(orr_client_force_at(watcher.client, 0)->level, 3, 0);

    const char *drain = "{\"remove\": {\"force\": \"flood\"}}";
    ORRERY(0, "command", "lab", drain);
    WAIT_UNTIL(&watcher, crate->pose.position[1] < 1);
    assert_int_equal(orr_client_force_count(watcher.client), 0);
    assert_contains(ORRERY(1, "command", "lab", drain)->errors, "no such force: \"flood\"");
    stop_watching(&watcher);
}

static void a_rope_in_a_room_of_particles_hangs_until_it_is_cut(void **state)
{
    (void)state;
    const char *scene =
        "{\"system\": \"particles\", \"ropes\": [{\"name\": \"line\", \"links\": 4, "
        "\"start\": {\"position\": [0, 9, 0]}, "
        "\"end\": {\"position\": [0, 5, 0], \"pinned\": false}}]}";
    ORRERY(0, "create", "well", scratch_file("well.json", scene, strlen(scene)));
    assert_contains(ORRERY(0, "rooms")->output, "well  particles");
    spectator watcher;
    start_watching(&watcher, "well");
    const orr_client_joint *link = orr_client_joint_at(watcher.client, 3);
    assert_true(link->kind == ORR_CLIENT_JOINT_CABLE && link->body_a == 4 && link->body_b == 5);
    assert_near(link->length, 1, 1e-6);
    assert_near(body_of(&watcher, "line-4")->pose.position[1], 5, 0.01);

    ORRERY(0, "command", "well", "{\"remove\": {\"joint\": \"line-1/2\"}}");
    WAIT_UNTIL(&watcher, orr_client_joint_count(watcher.client) == 3);
    WAIT_UNTIL(&watcher, body_of(&watcher, "line-4")->pose.position[1] < 4);
    assert_near(body_of(&watcher, "line-1")->pose.position[1], 8, 0.01);
    stop_watching(&watcher);
}

static void materials_lists_what_was_set_and_rooms_counts_the_bounces(void **state)
{
    (void)state;
    ORRERY(0, "pause", "lab");
    ORRERY(0, "command", "lab",
           "{\"set_material\": {\"name\": \"default\", \"restitution\": 0.75}}");
    assert_near(number_at(parse_json(ORRERY(0, "materials", "lab", "--json")->output),
                          "materials.0.restitution"),
                0.75, 0);
    assert_contains(ORRERY(0, "materials", "lab")->output, "friction by maximum");
    assert_contains(ORRERY(1, "command", "lab", "{\"set_material\": 1}")->errors,
                    "set_material: must be an object");

    ORRERY(0, "set", "lab", "ball", "--position", "5", "2", "0", "--velocity", "0", "-9", "0");
    ORRERY(0, "step", "lab", "--count", "20");
    const json_t *list = parse_json(ORRERY(0, "rooms", "--json")->output);
    assert_near(number_at(list, "rooms.0.impact_impulses"), 1, 0);
    assert_near(number_at(list, "rooms.0.impact_truncations"), 0, 0);
}

static void create_rink(void)
{
    const char *scene =
        "{\"system\": \"planar\", \"gravity\": [0, 0], \"bodies\": ["
        "{\"name\": \"puck\", \"mass\": 2, \"shapes\": [{\"circle\": {\"radius\": 1}}]},"
        "{\"name\": \"wedge\", \"position\": [5, 0], \"shapes\": [{\"position\": [0, -1],"
        "\"angle\": 0, \"outline\": {\"points\": [0, 0, 2, 0, 2, 2]}}]}]}";
    ORRERY(0, "create", "rink", scratch_file("rink.json", scene, strlen(scene)), "--paused");
}

static void a_planar_room_takes_two_numbers_for_a_vector_and_one_for_a_spin(void **state)
{
    (void)state;
    create_rink();
    ORRERY(0, "set", "rink", "puck", "--position", "0", "-3", "--angle", "1");
    ORRERY(0, "--point", "0", "-2", "impulse", "rink", "puck", "-4", "1", "--angular", "3");
    const json_t *puck = body_named(
        parse_json(
            ORRERY(0, "watch", "rink", "--encoding", "plain", "--json", "--count", "1")->output),
        "puck");
    assert_near(number_at(puck, "position.1"), -3, 0);
    assert_near(number_at(puck, "rotation.2"), sin(0.5), 1e-7);
    assert_near(number_at(puck, "velocity.0"), -2, 1e-7);
    assert_near(number_at(puck, "velocity.2"), 0, 0);
    assert_near(number_at(puck, "angular_velocity.2"), 4 + 3, 1e-6);
    assert_contains(ORRERY(1, "impulse", "rink", "puck", "0", "0", "1")->errors, "z must be 0");
    assert_contains(ORRERY(2, "impulse", "lab", "crate", "0", "1")->errors, "not planar");
}

static void load_strikes_a_planar_rooms_bodies_within_its_plane(void **state)
{
    (void)state;
    create_rink();
    ORRERY(0, "resume", "rink");
    const json_t *report = parse_json(ORRERY(0, "load", "rink", "--clients", "1", "--seconds",
                                             "0.3", "--impulse-rate", "100", "--json")
                                          ->output);
    assert_true(number_at(report, "commands") > 0);
    assert_near(number_at(report, "refused"), 0, 0);
}

static void ray_prints_what_it_hits(void **state)
{
    (void)state;
    create_rink();
    assert_string_equal(ORRERY(0, "ray", "rink", "-3", "0", "1", "0")->output,
                        "body 1 \"puck\", shape 1, distance 2, point -1 0 0, normal -1 0 0\n");
    const json_t *found = parse_json(
        ORRERY(0, "ray", "rink", "-3", "0", "0", "1", "0", "0", "--ignore", "puck", "--json")
            ->output);
    assert_near(number_at(found, "hits.0.shape"), 2, 0);
    assert_near(number_at(found, "hits.0.point.0"), 6, 1e-12);
    assert_near(number_at(found, "hits.0.normal.1"), sqrt(0.5), 1e-12);
    assert_string_equal(
        ORRERY(0, "ray", "rink", "-3", "0", "1", "0", "--max-distance", "1")->output, "no hit\n");
    assert_contains(ORRERY(2, "ray", "lab", "0", "9", "0", "-1")->errors, "not planar");
}

static void the_mirror_has_an_outlines_edges_as_they_change(void **state)
{
    (void)state;
    create_rink();
    spectator watcher;
    start_watching(&watcher, "rink");
    assert_int_equal(orr_client_joined_room(watcher.client)->system, ORR_CLIENT_SYSTEM_PLANAR);
    assert_int_equal(orr_client_shape_at(body_of(&watcher, "puck"), 0)->kind,
                     ORR_CLIENT_SHAPE_CIRCLE);
    const orr_client_shape *wedge = orr_client_shape_at(body_of(&watcher, "wedge"), 0);
    assert_true(wedge->kind == ORR_CLIENT_SHAPE_OUTLINE && wedge->edge_count == 3);
    assert_true(wedge->edges[2].from[1] == 2 && wedge->edges[2].to[1] == 0);
    assert_near(wedge->pose.position[1], -1, 0);

    ORRERY(
        0, "command", "rink",
        "{\"set_shape\": {\"body\": \"wedge\", \"to\": {\"outline\": {\"start\": [0, 0], "
        "\"edges\": [{\"to\": [2, 0], \"radius\": 1, \"clockwise\": true}, {\"to\": [0, 0]}]}}}}");
    WAIT_UNTIL(&watcher, watcher.changed_shapes == 1);
    assert_int_equal(wedge->edge_count, 2);
    assert_true(wedge->edges[0].radii[1] == 1 && wedge->edges[0].clockwise);
    stop_watching(&watcher);
}

static void rooms_counts_the_fallback_for_a_body_put_inside_another(void **state)
{
    (void)state;
    create_rink();
    ORRERY(0, "set", "rink", "puck", "--position", "6.4", "-0.4");
    ORRERY(0, "step", "rink", "--count", "3");
    const json_t *list = parse_json(ORRERY(0, "rooms", "--json")->output);
    assert_true(number_at(list, "rooms.1.deep_overlaps") > 0);
    assert_near(number_at(list, "rooms.1.large_islands"), 0, 0);
    assert_near(number_at(list, "rooms.0.deep_overlaps"), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(a_resize_reaches_those_watching_and_those_who_come_later),
        LAB_TEST(a_force_lifts_a_sleeping_crate_until_it_is_removed),
        LAB_TEST(a_rope_in_a_room_of_particles_hangs_until_it_is_cut),
        LAB_TEST(materials_lists_what_was_set_and_rooms_counts_the_bounces),
        LAB_TEST(a_planar_room_takes_two_numbers_for_a_vector_and_one_for_a_spin),
        LAB_TEST(load_strikes_a_planar_rooms_bodies_within_its_plane),
        LAB_TEST(ray_prints_what_it_hits),
        LAB_TEST(the_mirror_has_an_outlines_edges_as_they_change),
        LAB_TEST(rooms_counts_the_fallback_for_a_body_put_inside_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
