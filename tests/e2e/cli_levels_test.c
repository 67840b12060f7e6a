// Meshes, joints, events, queries and characters, used by `orrery` and the library over a socket.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli_process.h"
#include "spectator.h"

#define GRAVITY 9.81

/// ' stands for ", so that JSON is readable. The result lasts until the next call.
static const char *json(const char *text)
{
    static char copy[4096];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *quote; (quote = strchr(copy, '\''));)
        *quote = '"';
    return copy;
}

static const char *json_file(const char *name, const char *text)
{
    return scratch_file(name, json(text), strlen(text));
}

static void a_joint_is_made_driven_read_and_removed_in_a_live_room(void **state)
{
    (void)state;
    spectator watcher;
    start_watching(&watcher, "lab");
    ORRERY(0, "set", "lab", "crate", "--position", "0", "3", "0");
    ORRERY(0, "command", "lab",
           json("{'add_joint': {'name': 'axle', 'a': 'crate', 'hinge': {'anchor': [0, 3, 0], "
                "'axis': [0, 1, 0]}}}"));
    ORRERY(0, "motor", "lab", "axle", "-2", "--max-force", "500");
    WAIT_UNTIL(&watcher, body_of(&watcher, "crate")->pose.rotation[1] < -0.3);
    const orr_client_joint *axle = orr_client_joint_at(watcher.client, 0);
    assert_true(axle->kind == ORR_CLIENT_JOINT_HINGE && axle->motor_speed == -2 &&
                axle->motor_max_force == 500);

    const json_t *reading = parse_json(ORRERY(0, "joint", "lab", "axle", "--json")->output);
    assert_near(number_at(reading, "speed"), -2, 0.01);
    assert_near(number_at(reading, "force.1"), 20 * GRAVITY, 2);
    assert_contains(ORRERY(0, "joint", "lab", "1")->output, "joint 1, position ");
    assert_contains(ORRERY(2, "motor", "lab", "axle", "fast")->errors, "SPEED must be a number");

    ORRERY(0, "command", "lab", json("{'remove': {'joint': 'axle'}}"));
    WAIT_UNTIL(&watcher, orr_client_joint_count(watcher.client) == 0);
    assert_contains(ORRERY(1, "motor", "lab", "axle", "1")->errors, "no such joint");
    stop_watching(&watcher);
}

static const json_t *next_event(cli_process *watch, const char *kind)
{
    const json_t *event;
    while (!(event = json_object_get(read_json_line(watch), "event")))
        continue;
    assert_string_equal(json_string_value(json_object_get(event, "kind")), kind);
    return event;
}

static void events_reach_a_watcher_in_order_however_slow_its_stream(void **state)
{
    (void)state;
    const char *scene = json_file(
        "pit.json",
        "{'bodies': [{'name': 'floor', 'motion': 'static', 'shapes': [{'plane': {}},"
        " {'sensor': true, 'position': [0, 1, 0], 'box': {'half_extents': [1, 0.1, 1]}}]},"
        " {'name': 'ball', 'position': [0, 1.5, 0], 'mass': 2, 'contact_events': true,"
        " 'shapes': [{'sphere': {'radius': 0.25}}]}],"
        " 'joints': [{'a': 'ball', 'break_force': 1, 'fixed': {}}]}");
    ORRERY(0, "create", "pit", scene, "--paused");
    cli_process watch;
    cli_start(&watch, ARGUMENTS("watch", "pit", "--json", "--events", "--rate", "1"));
    read_json_line(&watch);
    ORRERY(0, "resume", "pit");
    assert_near(number_at(next_event(&watch, "joint_broke"), "joint"), 1, 0);
    assert_near(number_at(next_event(&watch, "sensor_entered"), "shape_a"), 2, 0);
    next_event(&watch, "sensor_left");
    // It has fallen 1.25 m.
    const json_t *landing = next_event(&watch, "contact_began");
    assert_near(number_at(landing, "point.1"), 0, 0.1);
    assert_near(number_at(landing, "tick"), 60 * sqrt(2 * 1.25 / GRAVITY), 3);
    fclose(watch.out);
    watch.out = NULL;
    cli_wait(&watch, 0);

    const char *late = ORRERY(0, "watch", "pit", "--events", "--count", "1")->output;
    assert_contains(late, "by tick ");
    assert_contains(late, "contact_began");
    assert_contains(late, "body 2 \"ball\"");
}

static void queries_from_the_shell_heed_their_filters(void **state)
{
    (void)state;
    const char *scene = json_file(
        "range.json", "{'layers': ['glass', 'wood'], 'bodies': ["
                      " {'name': 'zone', 'motion': 'static', 'position': [2, 0, 0], 'shapes': "
                      "[{'sensor': true, 'sphere': {'radius': 1}}]},"
                      " {'name': 'pane', 'motion': 'static', 'position': [5, 0, 0], 'filter': "
                      "{'layers': ['glass']}, 'shapes': [{'sphere': {'radius': 1}}]},"
                      " {'name': 'post', 'motion': 'static', 'position': [8, 0, 0], 'filter': "
                      "{'layers': ['wood']}, 'shapes': [{'sphere': {'radius': 1}}]}]}");
    ORRERY(0, "create", "range", scene);
#define ALONG_X "0", "0", "0", "1", "0", "0"
    assert_contains(ORRERY(0, "ray", "range", ALONG_X)->output, "\"pane\", shape 2, distance 4,");
    assert_contains(ORRERY(0, "ray", "range", ALONG_X, "--sensors")->output, "\"zone\"");
    assert_contains(ORRERY(0, "ray", "range", ALONG_X, "--layers", "default,wood")->output,
                    "\"post\"");
    assert_contains(ORRERY(1, "ray", "range", ALONG_X, "--layers", "iron")->errors, "iron");

    const char *ball = json("{'sphere': {'radius': 0.75}, 'position': [1, 0, 0]}");
    const json_t *found =
        parse_json(ORRERY(0, "cast", "range", ball, ALONG_X, "--ignore", "pane", "--json")->output);
    assert_near(number_at(found, "hits.0.distance"), 8 - 1 - 0.75 - 1, 0.01);
    found = parse_json(ORRERY(0, "overlap", "range", ball, "5.5", "0", "0", "--json")->output);
    assert_int_equal(json_array_size(json_object_get(found, "hits")), 2);
    found = parse_json(ORRERY(0, "cast", "range", ball, "5.5", "0", "0", "1", "0", "0", "--layers",
                              "wood", "--json")
                           ->output);
    assert_near(number_at(found, "hits.0.depth"), 0.25, 0.01);
    assert_contains(ORRERY(1, "overlap", "range", json("{'ball': {}}"), "0", "0", "0")->errors,
                    "shape");
}

static void a_character_walks_onto_a_lift_and_rides_it(void **state)
{
    (void)state;
    ORRERY(0, "spawn", "lab",
           json("{'name': 'lift', 'motion': 'kinematic', 'position': [0, 0, 9], 'shapes': [{'box': "
                "{'half_extents': [2, 0.1, 4]}}]}"));
    ORRERY(0, "spawn", "lab",
           json("{'name': 'hero', 'position': [0, 0.9, 4], 'character': {}, 'tag': 'red team', "
                "'shapes': [{'capsule': {'radius': 0.3, 'half_height': 0.6}}]}"));
    spectator player;
    start_watching(&player, "lab");
    const orr_client_body *hero = body_of(&player, "hero");
    assert_true(hero->is_character);
    assert_string_equal(hero->tag, "red team");

    ORRERY(0, "steer", "lab", "hero", "0", "0", "3");
    WAIT_UNTIL(&player, hero->pose.position[2] > 5.5);
    orr_client_steer(player.client, orr_client_by_id(hero->id), (double[]){0, 0, 0}, false);
    orr_client_move_to(player.client, orr_client_by_name("lift"), (double[]){0, 0.5, 9}, NULL, 0.5);
    WAIT_UNTIL(&player, hero->pose.position[1] > 1.25);
    await_reply(&player, orr_client_get_ground(player.client, orr_client_by_name("hero")));
    assert_int_equal(player.first_hit, body_of(&player, "lift")->id);

    WAIT_UNTIL(&player, body_of(&player, "lift")->pose.position[1] > 0.499);
    ORRERY(0, "steer", "lab", "hero", "--jump");
    WAIT_UNTIL(&player, hero->pose.position[1] > 2);
    ORRERY(0, "command", "lab", json("{'set_body': {'body': 'hero', 'colour': '#ff0000'}}"));
    WAIT_UNTIL(&player, player.changed_bodies == 1);
    assert_string_equal(hero->colour, "#ff0000");
    stop_watching(&player);
}

// A flat mesh of `side` x `side` points, a metre apart.
static const char *terrain_file(int side)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(
        json("{'bodies': [{'name': 'land', 'motion': 'static', 'shapes': [{'mesh': {'vertices': ["),
        out);
    for (int i = 0; i < side * side; i++)
        fprintf(out, "%d,0,%d,", i % side, i / side);
    fputs("], \"indices\": [", out);
    for (int i = 0; i < side * (side - 1); i++)
        if (i % side < side - 1)
            fprintf(out, "%d,%d,%d,%d,%d,%d,", i, i + side, i + 1, i + 1, i + side, i + side + 1);
    fputs("]}}]}]}", out);
    fclose(out);
    const char *path = scratch_file("terrain.json", text, size);
    free(text);
    return path;
}

static void a_large_mesh_reaches_the_mirror_whole(void **state)
{
    (void)state;
    const int side = 200;
    ORRERY(0, "create", "land", terrain_file(side));
    spectator watcher;
    start_watching(&watcher, "land");
    const orr_client_shape *mesh = orr_client_shape_at(body_of(&watcher, "land"), 0);
    assert_int_equal(mesh->triangle_count, 2 * (side - 1) * (side - 1));
    assert_near(mesh->points[3 * mesh->point_count - 1], side - 1, 0);
    assert_contains(ORRERY(0, "ray", "land", "1.1", "5", "0.1", "0", "-1", "0")->output,
                    "triangle 2\n");
    stop_watching(&watcher);
}

static void a_warning_is_printed_and_is_no_failure(void **state)
{
    (void)state;
    const cli_process *result = ORRERY(
        0, "spawn", "lab",
        json(
            "{'position': [9, 1, 0], 'shapes': [{'mesh': {'vertices': [0,0,0, 1,0,0, 0,1,0, 0,0,1],"
            " 'indices': [0,2,1, 0,1,3, 0,3,2, 1,2,3]}}]}"));
    assert_string_equal(result->output, "4\n");
    assert_contains(result->errors, "orrery: warning: ");
    assert_contains(result->errors, "hull");
}

#ifdef ORRERY_GLTF_PATH
static void a_gltf_file_becomes_a_room_that_can_be_watched(void **state)
{
    (void)state;
    const char *model = json_file(
        "drop.gltf",
        "{'asset': {'version': '2.0'}, 'extensions': {'KHR_implicit_shapes': {'shapes': [{'type': "
        "'cylinder'}]}}, 'nodes': ["
        " {'name': 'stage', 'scale': [20, 4, 20], 'extensions': {'KHR_physics_rigid_bodies': "
        "{'collider': {'geometry': {'shape': 0}}}}},"
        " {'name': 'can', 'translation': [0, 2, 0], 'extensions': {'KHR_physics_rigid_bodies': "
        "{'motion': {}, 'collider': {'geometry': {'shape': 0}}}}}]}");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    cli_process importer;
    start_with_output(&importer, ORRERY_GLTF_PATH, ARGUMENTS(model), ends[1], ends[0]);
    cli_wait(&importer, 0);
    ORRERY(0, "create", "drop", scratch_file("drop.json", importer.output, strlen(importer.output)),
           "--paused");
    ORRERY(0, "step", "drop", "--count", "60");
    const json_t *line = parse_json(ORRERY(0, "watch", "drop", "--json", "--count", "1")->output);
    assert_near(number_at(body_named(line, "can"), "position.1"), 1 + 0.25, 0.01);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(a_joint_is_made_driven_read_and_removed_in_a_live_room),
        LAB_TEST(events_reach_a_watcher_in_order_however_slow_its_stream),
        LAB_TEST(queries_from_the_shell_heed_their_filters),
        LAB_TEST(a_character_walks_onto_a_lift_and_rides_it),
        LAB_TEST(a_large_mesh_reaches_the_mirror_whole),
        LAB_TEST(a_warning_is_printed_and_is_no_failure),
#ifdef ORRERY_GLTF_PATH
        LAB_TEST(a_gltf_file_becomes_a_room_that_can_be_watched),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
