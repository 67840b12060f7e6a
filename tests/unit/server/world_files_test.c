// Scenes from end to end: the built-in ones, those in the manual, and `simulate`.
#define _POSIX_C_SOURCE 200809L
#include <string.h>
#include <unistd.h>

#include <jansson.h>

#include "scenes/scene_load.h"
#include "simulate.h"
#include "unit/proto/capture.h"
#include "unit/server/world_fixture.h"

static void built_in_scenes_keep_all_their_bodies_in_view(void **state)
{
    (void)state;
    assert_true(builtin_scene_count >= 11);
    for (size_t i = 0; i < builtin_scene_count; i++) {
        assert_true(i == 0 || strcmp(builtin_scenes[i - 1].name, builtin_scenes[i].name) < 0);
        world *room = load_builtin(builtin_scenes[i].name);
        const uint32_t bodies = world_describe(room).bodies;
        step(room, 900);
        const world_changes all = changes_since(room, WORLD_FROM_NOTHING);
        assert_true(all.body_count >= bodies);
        for (size_t b = 0; b < all.body_count; b++) {
            assert_near(all.bodies[b].state.position.x, 0, 20);
            assert_near(all.bodies[b].state.position.y, 4, 4.01);
            assert_near(all.bodies[b].state.position.z, 0, 20);
        }
    }
    assert_int_equal(the.skipped, 0);
}

static void each_built_in_scene_does_what_its_comment_says(void **state)
{
    (void)state;
    step_until_asleep(load_builtin("yard"));

    world *tower = load_builtin("tower");
    step(tower, 50);
    assert_near(state_named(tower, "floor-6").position.y, 5.9, 0.05);
    step(tower, 300);
    assert_true(state_named(tower, "floor-6").position.y < 3);

    world *dominoes = load_builtin("dominoes");
    step(dominoes, 600);
    assert_near(state_named(dominoes, "domino-1").position.y, 0.5, 0.01);
    step(dominoes, 900);
    assert_true(state_named(dominoes, "domino-38").position.y < 0.1);

    world *mixer = load_builtin("mixer");
    step(mixer, 1200);
    assert_true(world_describe(mixer).awake_bodies > 6);
}

static void the_cradle_passes_its_swing_to_the_far_ball_and_back(void **state)
{
    (void)state;
    static const char *const middle[] = {"ball-2", "ball-3", "ball-4"};
    world *room = load_builtin("cradle");
    double highest[2] = {0, 0};
    for (int tick = 0; tick < 200; tick++) {
        step(room, 1);
        highest[0] = fmax(highest[0], state_named(room, "ball-5").position.y);
        highest[1] = tick < 130 ? 0 : fmax(highest[1], state_named(room, "ball-1").position.y);
        for (int i = 0; i < 3; i++)
            assert_near(state_named(room, middle[i]).position.x, 0.5 * (i - 1), 0.01);
    }
    // The first starts 0.4 m above the others, and the air takes a little.
    assert_near(highest[0], 1.39, 0.01);
    assert_near(highest[1], 1.385, 0.015);
}

static void the_pool_break_scatters_the_rack_and_ends_with_every_ball_asleep(void **state)
{
    (void)state;
    world *room = load_builtin("pool");
    const world_changes racked = changes_since(room, WORLD_FROM_NOTHING);
    step(room, 600);
    step_until_asleep(room);
    const world_changes broken = changes_since(room, WORLD_FROM_NOTHING);
    assert_int_equal(broken.body_count, 2 + 16);
    int scattered = 0;
    for (size_t i = 2; i < broken.body_count; i++) {
        const orr_vec3 from = racked.bodies[i].state.position, to = broken.bodies[i].state.position;
        assert_near(to.x, 0, 1.27);
        assert_near(to.y, from.y, 0.002);
        assert_near(to.z, 0, 0.635);
        scattered += hypot(to.x - from.x, to.z - from.z) > 0.1;
    }
    // More than the cue ball and the rack's three corners.
    assert_true(scattered > 4);
    assert_true(world_describe(room).impact_impulses > 16);
}

static void the_eggs_roll_into_their_pen_and_the_rattleback_reverses(void **state)
{
    (void)state;
    static const char *const eggs[] = {"egg-1", "egg-2", "egg-3", "egg-4"};
    world *room = load_builtin("eggs");
    step(room, 60);
    assert_true(state_named(room, "rattleback").angular_velocity.y > 1.5);
    assert_true(state_named(room, "egg-1").angular_velocity.z < -2);
    step(room, 840);
    assert_true(state_named(room, "rattleback").angular_velocity.y < -0.3);
    for (size_t i = 0; i < 4; i++) {
        assert_near(state_named(room, eggs[i]).position.x, 2.5, 2.5);
        assert_false(state_named(room, eggs[i]).awake);
    }
}

static void the_bridge_hangs_still_and_then_carries_the_boulder(void **state)
{
    (void)state;
    world *room = load_builtin("bridge");
    // A shallow parabola of span s and slack k sags by s sqrt(3 k / 8).
    const double hanging = 4 - 8 * sqrt(3 * 0.03 / 8);
    step(room, 300);
    assert_near(state_named(room, "deck-10-2").position.y, hanging, 0.03);
    step(room, 600);
    const orr_vec3 boulder = state_named(room, "boulder").position;
    assert_near(boulder.y, hanging + 0.55, 0.25);
    assert_near(boulder.z, 0, 0.8);
}

// Every block that is marked "jsonc" is a whole scene.
static void play_examples(const char *path)
{
    static char manual[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(manual, 1, sizeof manual - 1, file);
    assert_in_range(size, 1, sizeof manual - 2);
    manual[size] = '\0';
    fclose(file);

    static const char opening[] = "```jsonc\n";
    for (char *at = strstr(manual, opening); at; at = strstr(at + 1, opening)) {
        const char *example = at + strlen(opening);
        at = strstr(example, "```");
        assert_non_null(at);
        *at = '\0';
        step(make_world(example), 400);
    }
}

static void the_manuals_examples_load_and_play(void **state)
{
    (void)state;
    play_examples(MANUAL_DIR "/planar.md");
    assert_true(the.world_count >= 1);
    play_examples(MANUAL_DIR "/scenes.md");
    assert_true(the.world_count >= 4);
    assert_int_equal(the.skipped, 0);
}

typedef struct outcome {
    int status;
    char path[32];
    capture out, err;
} outcome;

static void run_with(const char *scene, simulate_options options, outcome *result)
{
    *result = (outcome){.path = "sceneXXXXXX"};
    const int file = mkstemp(result->path);
    assert_int_equal(write(file, scene, strlen(scene)), strlen(scene));
    close(file);
    options.scene_path = result->path;
    options.settings = the.settings;
    result->status =
        simulate(&options, the.workspace, capture_start(&result->out), capture_start(&result->err));
    unlink(result->path);
    capture_end(&result->out);
    capture_end(&result->err);
}

static void run(const char *scene, uint64_t ticks, uint64_t every, outcome *result)
{
    run_with(scene, (simulate_options){.ticks = ticks, .every = every}, result);
}

static void release(outcome *result)
{
    free(result->out.text);
    free(result->err.text);
}

static void assert_prints_ticks(uint64_t ticks, uint64_t every, const char *expected)
{
    outcome result;
    run("{}", ticks, every, &result);
    assert_int_equal(result.status, 0);
    capture printed;
    capture_start(&printed);
    for (const char *line = result.out.text; *line; line = strchr(line, '\n') + 1)
        fprintf(printed.file, "%llu ", strtoull(line + strlen("{\"tick\":"), NULL, 10));
    assert_string_equal(capture_end(&printed), expected);
    free(printed.text);
    release(&result);
}

static void simulate_prints_each_wanted_tick_once(void **state)
{
    (void)state;
    assert_prints_ticks(10, 0, "10 ");
    assert_prints_ticks(10, 5, "0 5 10 ");
    assert_prints_ticks(10, 4, "0 4 8 10 ");
    assert_prints_ticks(3, 9, "0 3 ");
    assert_prints_ticks(0, 1, "0 ");
    assert_prints_ticks(UINT64_MAX, UINT64_MAX - 1, "0 18446744073709551614 18446744073709551615 ");
}

static void simulate_prints_the_worlds_own_bits(void **state)
{
    (void)state;
    // clang-format off
    const char *scene = JSON({"bodies": [GROUND, {"name": "bål", "position": [0.1, 9, 0], ROUND}]});
    // clang-format on
    world *room = make_world(scene);
    step(room, 17);
    outcome result;
    run(scene, 17, 0, &result);

    json_t *line = json_loads(result.out.text, 0, NULL);
    const char *hash = "";
    const char *name = "";
    orr_vec3 position = {0, 0, 0};
    assert_int_equal(json_unpack(line, "{s:s, s:[{}, {s:s, s:[FFF]}]}", "hash", &hash, "bodies",
                                 "name", &name, "position", &position.x, &position.y, &position.z),
                     0);
    assert_int_equal(strtoull(hash, NULL, 16), world_hash(room));
    assert_string_equal(name, "bål");
    const orr_body_state ball = state_of(room, 2);
    assert_memory_equal(&position, &ball.position, sizeof position);
    json_decref(line);
    release(&result);
}

static void simulate_exits_1_with_the_file_and_the_place_of_a_refusal(void **state)
{
    (void)state;
    outcome result;
    run("{\"tick_rate\": 0}", 1, 1, &result);
    assert_int_equal(result.status, 1);
    assert_string_equal(result.out.text, "");
    assert_memory_equal(result.err.text, result.path, strlen(result.path));
    assert_string_equal(result.err.text + strlen(result.path),
                        ": tick_rate: must be from 1 to 240, got 0\n");
    release(&result);
}

static void simulate_warns_of_a_skipped_command_and_goes_on(void **state)
{
    (void)state;
    outcome result;
    // clang-format off
    run(JSON({"bounds": {"min": [-1, -1, -1]}, "bodies": [{ROUND}],
              "timeline": [{"tick": 99, "remove": {"body": 1}}]}), 100, 0, &result);
    // clang-format on
    assert_int_equal(result.status, 0);
    assert_non_null(strstr(result.err.text, "timeline[0].remove.body: no such body: 1"));
    assert_non_null(strstr(result.out.text, "\"bodies\":[]"));
    release(&result);
}

static void simulate_puts_events_between_state_lines_and_warnings_apart(void **state)
{
    (void)state;
    // clang-format off
    static const char scene[] = JSON_TEXT({"bodies": [
        {"motion": "static", "shapes": [{"sphere": {"radius": 5}, "sensor": true}]},
        {"shapes": [{"mesh": {"vertices": [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1],
                              "indices": [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]}}]}]});
    // clang-format on
    static const char event[] = "{\"event\":{\"tick\":1,\"kind\":\"sensor_entered\",\"body_a\":1,"
                                "\"shape_a\":1,\"body_b\":2,\"shape_b\":2}}\n";
    outcome plain, full;
    run(scene, 2, 1, &plain);
    run_with(scene, (simulate_options){.ticks = 2, .every = 1, .events = true}, &full);
    const size_t first_line = strcspn(plain.out.text, "\n") + 1;
    assert_memory_equal(full.out.text, plain.out.text, first_line);
    assert_memory_equal(full.out.text + first_line, event, strlen(event));
    assert_string_equal(full.out.text + first_line + strlen(event), plain.out.text + first_line);
    assert_non_null(strstr(plain.err.text, ": bodies[1].shapes[0].mesh: the body is dynamic"));
    release(&plain);
    release(&full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(built_in_scenes_keep_all_their_bodies_in_view),
        WORLD_TEST(each_built_in_scene_does_what_its_comment_says),
        WORLD_TEST(the_cradle_passes_its_swing_to_the_far_ball_and_back),
        WORLD_TEST(the_pool_break_scatters_the_rack_and_ends_with_every_ball_asleep),
        WORLD_TEST(the_eggs_roll_into_their_pen_and_the_rattleback_reverses),
        WORLD_TEST(the_bridge_hangs_still_and_then_carries_the_boulder),
        WORLD_TEST(the_manuals_examples_load_and_play),
        WORLD_TEST(simulate_prints_each_wanted_tick_once),
        WORLD_TEST(simulate_prints_the_worlds_own_bits),
        WORLD_TEST(simulate_exits_1_with_the_file_and_the_place_of_a_refusal),
        WORLD_TEST(simulate_warns_of_a_skipped_command_and_goes_on),
        WORLD_TEST(simulate_puts_events_between_state_lines_and_warnings_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
