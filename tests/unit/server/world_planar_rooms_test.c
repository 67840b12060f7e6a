// Planar scenes from end to end: the built-in ones, and an elastic table under `simulate`.
#define _POSIX_C_SOURCE 200809L
#include <string.h>

#include <jansson.h>

#include "simulate.h"
#include "unit/proto/capture.h"
#include "unit/server/world_fixture.h"

// Every body from `first_id` on must stay within the box, tick by tick.
static void step_within(world *room, uint64_t ticks, uint32_t first_id, orr_vec2 centre,
                        orr_vec2 half_size)
{
    const uint32_t bodies = world_describe(room).bodies;
    for (uint64_t tick = 0; tick < ticks; tick++) {
        step(room, 1);
        wire_arena arena = {.limit_bytes = SIZE_MAX};
        world_changes all;
        assert_true(world_changes_since(room, WORLD_FROM_NOTHING, &arena, &all));
        assert_int_equal(all.body_count, bodies);
        for (uint32_t i = first_id - 1; i < bodies; i++) {
            assert_near(all.bodies[i].state.position.x, centre.x, half_size.x);
            assert_near(all.bodies[i].state.position.y, centre.y, half_size.y);
        }
        wire_arena_release(&arena);
    }
}

static void assert_stayed_exact(const world *room, uint64_t most_collapses)
{
    const world_fallbacks used = world_describe(room).fallbacks;
    assert_in_range(used.collapses, 0, most_collapses);
    assert_int_equal(used.failed_solves + used.large_islands + used.deep_overlaps, 0);
}

static void the_billiards_break_scatters_the_rack_and_comes_to_rest(void **state)
{
    (void)state;
    world *room = load_builtin("billiards");
    const world_changes racked = changes_since(room, WORLD_FROM_NOTHING);
    step_within(room, 900, 2, (orr_vec2){0, 1}, (orr_vec2){1.37, 0.67});
    step_until_asleep(room);
    int scattered = 0;
    for (size_t i = 1; i < racked.body_count; i++) {
        const orr_vec3 from = racked.bodies[i].state.position;
        const orr_vec3 to = state_of(room, racked.bodies[i].id).position;
        scattered += hypot(to.x - from.x, to.y - from.y) > 0.1;
    }
    assert_true(scattered > 8);
    assert_stayed_exact(room, 0);
}

static void pinball_keeps_its_ball_going_round(void **state)
{
    (void)state;
    world *room = load_builtin("pinball");
    int laps = 0;
    bool was_low = false;
    for (int tenth = 0; tenth < 600; tenth++) {
        step_within(room, 6, 3, (orr_vec2){0, 3.7}, (orr_vec2){1.9, 3.6});
        const double height = state_named(room, "ball").position.y;
        laps += was_low && height > 6;
        was_low = height < 1 || (was_low && height <= 6);
    }
    assert_true(laps >= 3);
    assert_stayed_exact(room, world_tick(room) / 100);
}

static void the_blocks_fall_asleep_in_their_pit_before_and_after_the_blast(void **state)
{
    (void)state;
    world *room = load_builtin("blocks");
    step_within(room, 599, 2, (orr_vec2){0, 4.5}, (orr_vec2){3.5, 4.5});
    assert_int_equal(world_describe(room).awake_bodies, 0);
    step_within(room, 300, 2, (orr_vec2){0, 4.5}, (orr_vec2){3.5, 4.5});
    step_until_asleep(room);
    // A pile that lands does collapse, in the sense of the count.
    assert_stayed_exact(room, 1000);
}

// Each of the table's three bodies weighs 1 kg, and an ellipse has I = m (a^2 + b^2) / 4.
static double energy_on_table(json_t *line)
{
    static const double radii[3][2] = {{0.2, 0.2}, {0.45, 0.25}, {0.5, 0.15}};
    json_t *bodies = json_object_get(line, "bodies");
    assert_int_equal(json_array_size(bodies), 4);
    double energy = 0;
    for (size_t i = 0; i < 3; i++) {
        orr_vec3 p = {0}, v = {0}, w = {0};
        assert_int_equal(json_unpack(json_array_get(bodies, i + 1), "{s:[FFF], s:[FFF], s:[FFF]}",
                                     "position", &p.x, &p.y, &p.z, "velocity", &v.x, &v.y, &v.z,
                                     "angular_velocity", &w.x, &w.y, &w.z),
                         0);
        assert_near(p.x, 0, 3 - radii[i][1] + 1e-3);
        assert_near(p.y, 0, 1.5 - radii[i][1] + 1e-3);
        assert_true(p.z == 0 && v.z == 0 && w.x == 0 && w.y == 0);
        const double inertia = (radii[i][0] * radii[i][0] + radii[i][1] * radii[i][1]) / 4;
        energy += (v.x * v.x + v.y * v.y + inertia * w.z * w.z) / 2;
    }
    return energy;
}

static void an_elastic_table_keeps_its_energy_for_ten_minutes(void **state)
{
    (void)state;
    const simulate_options options = {
        .scene_path = TABLE_SCENE, .ticks = 36000, .every = 60, .settings = the.settings};
    capture out;
    assert_int_equal(simulate(&options, the.workspace, capture_start(&out), stderr), 0);
    int lines = 0;
    for (const char *at = capture_end(&out); *at; at = strchr(at, '\n') + 1, lines++) {
        json_t *line = json_loads(at, JSON_DISABLE_EOF_CHECK, NULL);
        assert_near(energy_on_table(line), 8, 8e-6);
        json_decref(line);
    }
    assert_int_equal(lines, 601);
    free(out.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_billiards_break_scatters_the_rack_and_comes_to_rest),
        WORLD_TEST(pinball_keeps_its_ball_going_round),
        WORLD_TEST(the_blocks_fall_asleep_in_their_pit_before_and_after_the_blast),
        WORLD_TEST(an_elastic_table_keeps_its_energy_for_ten_minutes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
