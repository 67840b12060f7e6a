// Checkpoints: a restored world goes on as the original does.
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rules/library.h"
#include "rules/rules.h"
#include "scenes/scene_load.h"
#include "unit/server/twin_worlds.h"
#include "wire/decode.h"

enum {
    TICKS = 120,
    SAMPLE_TICK = 30,
};

static const char *own_path;

// A restored world

// Returns whether it applied.
static bool command_both(world *a, world *b, const Orrery__V1__Command *command)
{
    const uint64_t before = world_hash(a);
    uint32_t ids[2];
    wire_error errors[2];
    const bool applied = world_apply(a, command, &ids[0], &errors[0]);
    assert_int_equal(world_apply(b, command, &ids[1], &errors[1]), applied);
    assert_int_equal(ids[0], ids[1]);
    if (!applied) {
        assert_string_equal(errors[0].message, errors[1].message);
        if (world_hash(a) != before)
            fail_msg("the hash changed, after: %s", errors[0].message);
    }
    return applied;
}

static void query_both(world *a, world *b, const Orrery__V1__ClientMessage *query)
{
    Orrery__V1__Reply replies[] = {ORRERY__V1__REPLY__INIT, ORRERY__V1__REPLY__INIT};
    const bool answered = world_query(a, query, &the.arena, &replies[0], &the.error);
    assert_int_equal(world_query(b, query, &the.arena, &replies[1], &the.error), answered);
    if (answered)
        assert_same_message(&replies[0].base, &replies[1].base);
}

static void step_both(world *a, world *b)
{
    step(a, 1);
    step(b, 1);
    assert_int_equal(world_hash(a), world_hash(b));
    Orrery__V1__Snapshot told[] = {ORRERY__V1__SNAPSHOT__INIT, ORRERY__V1__SNAPSHOT__INIT};
    for (size_t i = 0; i < 2; i++) {
        const world_event *events = world_events(i ? b : a, &told[i].n_events);
        told[i].events = world_describe_events(events, told[i].n_events, &the.arena);
    }
    assert_same_message(&told[0].base, &told[1].base);
}

// The original is never saved, so this shows too that saving changes nothing.
static size_t race_against_copies(int kind, uint64_t seed)
{
    world *original = busy_world(kind);
    world **copy = &the.worlds[the.world_count];
    busy_world(kind);
    size_t applied = 0;
    while (world_tick(original) < TICKS) {
        const char *player = random_below(&seed, 4) ? NULL : "ada";
        world_look_as(original, player);
        world_look_as(*copy, player);
        query_both(original, *copy, churn_query(original, &seed));
        world_look_as(original, NULL);
        world_look_as(*copy, NULL);
        applied += command_both(original, *copy, churn_command(original, &seed));
        if (random_below(&seed, 3) == 0)
            step_both(original, *copy);
        if (random_below(&seed, 12) == 0) {
            const wire_bytes saved = save(*copy);
            if (random_below(&seed, 3)) {
                world_destroy(*copy);
                *copy = NULL;
                *copy = restore_exactly(saved);
            }
            assert_same_world(original, *copy);
        }
    }
    destroy_worlds();
    return applied;
}

static void a_restored_world_has_the_same_hashes_replies_events_and_keyframes(void **state)
{
    (void)state;
    for (int kind = 0; kind < CHURN_KINDS; kind++)
        for (uint64_t seed = 1; seed <= rounds(2); seed++)
            assert_true(race_against_copies(kind, seed) > TICKS / 4);
}

static void every_built_in_room_goes_on_alike_once_restored(void **state)
{
    (void)state;
    for (size_t i = 0; i < builtin_scene_count; i++) {
        world *original = load_builtin(builtin_scenes[i].name);
        step(original, 8);
        world *copy = keep(restore_exactly(save(original)));
        for (int tick = 0; tick < 4; tick++)
            step_both(original, copy);
        assert_same_world(original, copy);
        destroy_worlds();
    }
}

static uint64_t digest_of_later_hashes(world *room)
{
    uint64_t digest = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        step(room, 1);
        digest ^= world_hash(room);
        digest = random_bits(&digest);
    }
    return digest;
}

// The other process of the next test. It exits with 0 if it comes to the same digest.
static int go_on_from_input(const char *expected)
{
    static uint8_t bytes[1 << 16];
    const size_t size = fread(bytes, 1, sizeof bytes, stdin);
    fixture_set_up(NULL);
    const uint64_t digest =
        digest_of_later_hashes(keep(restore_exactly((wire_bytes){bytes, size})));
    fixture_tear_down(NULL);
    return digest != strtoull(expected, NULL, 10);
}

static int run_elsewhere(wire_bytes saved, uint64_t digest)
{
    char expected[24];
    snprintf(expected, sizeof expected, "%" PRIu64, digest);
    FILE *input = tmpfile();
    assert_non_null(input);
    assert_int_equal(fwrite(saved.data, 1, saved.size, input), saved.size);
    assert_int_equal(fseek(input, 0, SEEK_SET), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(input), STDIN_FILENO);
        execl(own_path, own_path, expected, (char *)NULL);
        _exit(127);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    fclose(input);
    return status;
}

static void a_checkpoint_taken_mid_impact_gives_the_same_hashes_in_a_new_process(void **state)
{
    (void)state;
    for (int kind = 0; kind < CHURN_KINDS; kind++) {
        world *room = busy_world(kind);
        apply(room, "{\"set_shape\": {\"body\": \"ball\", \"to\": {\"restitution\": 0.8}}}");
        while (state_named(room, "ball").velocity.y <= 0 && world_tick(room) < TICKS)
            step(room, 1);
        assert_true(world_tick(room) < TICKS && world_describe(room).impact_impulses > 0);
        const wire_bytes saved = save(room);
        assert_int_equal(run_elsewhere(saved, digest_of_later_hashes(room)), 0);
    }
}

// The hash

static void a_rope_that_is_refused_half_made_changes_nothing_in_a_room_with_terrain(void **state)
{
    (void)state;
    world *room = busy_world(CHURN_PARTICLES);
    apply(room, JSON({"spawn" : {"name" : "line-3", "mass" : 1}}));
    step(room, 5);
    COMMAND_REFUSED(room, NAME_TAKEN, "add_rope: knot 3", {
        "add_rope" :
            {"name" : "line", "start" : {"body" : "ball"}, "end" : {"position" : [ 0, 5, 0 ]}}
    });
}

static void the_hash_tells_owners_and_shared_bodies_apart(void **state)
{
    (void)state;
    static const char *const changes[] = {
        "{\"set_body\": {\"body\": 1, \"owner\": \"ada\"}}",
        "{\"set_body\": {\"body\": 1, \"owner\": \"bob\"}}",
        "{\"set_body\": {\"body\": 2, \"owner\": \"bob\"}}",
        "{\"set_body\": {\"body\": 1, \"shared\": true}}",
        "{\"set_body\": {\"body\": 1, \"owner\": \"\"}}",
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        world *room = make_world(JSON({"bodies" : [ {ROUND}, {ROUND} ]}));
        apply(room, changes[i]);
        for (size_t other = 0; other < i; other++)
            assert_int_not_equal(world_hash(room), world_hash(the.worlds[other]));
    }
}

// Geometry

typedef struct shelf {
    world_checkpoint saved;
    size_t loads;
    /// Added to the place of the one that is asked for.
    size_t slip;
} shelf;

static bool load_from_shelf(void *user, const uint8_t digest[GEOMETRY_DIGEST_BYTES],
                            wire_arena *arena, wire_bytes *shape, wire_error *error)
{
    (void)arena;
    shelf *self = user;
    self->loads++;
    for (size_t i = 0; i < self->saved.geometry_count; i++) {
        if (memcmp(self->saved.geometries[i]->digest, digest, GEOMETRY_DIGEST_BYTES) == 0) {
            *shape = self->saved.geometries[(i + self->slip) % self->saved.geometry_count]->shape;
            return true;
        }
    }
    return wire_fail(error, WIRE_CODE(INVALID), "is not on the shelf");
}

static world *restore_from_shelf(shelf *self)
{
    bool is_exact = false;
    return world_restore((wire_bytes){self->saved.data, self->saved.size},
                         &(world_geometry_source){load_from_shelf, self}, &the.settings, &is_exact,
                         &the.error);
}

static void geometry_kept_apart_is_loaded_once_and_then_shared(void **state)
{
    (void)state;
    world *original = busy_world(CHURN_RIGID);
    shelf kept = {0};
    assert_true(world_save(original, WORLD_GEOMETRY_APART, &kept.saved, &the.error));
    // The terrain, a mesh that is used twice, a hull, and another that waits in the timeline.
    assert_int_equal(kept.saved.geometry_count, 4);
    bool is_exact = false;
    assert_null(world_restore((wire_bytes){kept.saved.data, kept.saved.size}, NULL, &the.settings,
                              &is_exact, &the.error));
    assert_refusal(WIRE_CODE(INVALID), "checkpoint: geometries[0].shape: is missing");
    kept.slip = 1;
    assert_null(restore_from_shelf(&kept));
    assert_refusal(WIRE_CODE(INVALID), "checkpoint: geometries[0].shape: is damaged");

    kept.slip = kept.loads = 0;
    the.settings.store = geometry_store_create();
    world *copies[] = {keep(restore_from_shelf(&kept)), keep(restore_from_shelf(&kept))};
    busy_world(CHURN_RIGID);
    assert_int_equal(kept.loads, 4);
    assert_int_equal(geometry_store_get_totals(the.settings.store).builds, 4);
    world_checkpoint_release(&kept.saved);
    while (world_tick(original) < TICKS)
        step_both(original, copies[1]);
    destroy_worlds();
    assert_int_equal(geometry_store_get_totals(the.settings.store).count, 0);
    geometry_store_release(the.settings.store);
}

static void a_checkpoint_with_its_geometry_apart_does_not_grow_with_the_terrain(void **state)
{
    (void)state;
    static double heights[64 * 64];
    size_t sizes[2];
    for (size_t i = 0; i < 2; i++) {
        Orrery__V1__Scene *scene = churn_scene(CHURN_RIGID);
        scene->bodies[0]->shapes[0]->heightfield->heights = heights;
        scene->bodies[0]->shapes[0]->heightfield->n_heights = i ? 64 * 64 : 2 * 2;
        world_checkpoint saved;
        assert_true(world_save(keep(world_create(scene, &the.settings, &the.error)),
                               WORLD_GEOMETRY_APART, &saved, &the.error));
        sizes[i] = saved.size;
        world_checkpoint_release(&saved);
    }
    assert_int_equal(sizes[0], sizes[1]);
}

// Other releases

static world *restore_as_of_another_revision(wire_bytes saved)
{
    bool is_exact = true;
    world *copy =
        keep(world_restore(of_another_revision(saved), NULL, &the.settings, &is_exact, &the.error));
    assert_false(is_exact);
    return copy;
}

static void assert_bodies_within(world *a, world *b, double distance)
{
    const world_changes all[] = {changes_since(a, WORLD_FROM_NOTHING),
                                 changes_since(b, WORLD_FROM_NOTHING)};
    assert_same_message(&all[0].snapshot.base, &all[1].snapshot.base);
    for (size_t i = 0; i < all[0].body_count; i++) {
        const orr_vec3 at[] = {all[0].bodies[i].state.position, all[1].bodies[i].state.position};
        assert_near(hypot(hypot(at[0].x - at[1].x, at[0].y - at[1].y), at[0].z - at[1].z), 0,
                    distance);
    }
}

static void another_revision_restores_all_but_the_caches_and_goes_on_much_the_same(void **state)
{
    (void)state;
    for (int kind = 0; kind < CHURN_KINDS; kind++) {
        world *original = busy_world(kind);
        step(original, 70);
        world *copy = restore_as_of_another_revision(save(original));
        assert_bodies_within(original, copy, 0);
        assert_same_facts(original, copy);
        step(original, 10);
        step(copy, 10);
        assert_bodies_within(original, copy, 0.02);
    }
}

static void sleepers_of_another_revision_stay_put_and_fall_when_their_support_goes(void **state)
{
    (void)state;
    static const char *const scenes[] = {
        JSON({
            "bodies" : [
                GROUND, {"position" : [ 0, 0.5, 0 ], "motion" : "static", CUBIC},
                {"position" : [ 0, 1.5, 0 ], CUBIC}
            ]
        }),
        JSON({
            PARTICLES,
            "bodies" : [
                GROUND, {"position" : [ 0, 0.5, 0 ], "motion" : "static", CUBIC},
                {"position" : [ 0, 1.5, 0 ], "mass" : 1, ROUND}
            ]
        }),
        JSON({
            PLANAR,
            "bodies" : [
                GROUND, {"position" : [ 0, 0.5, 0 ], "motion" : "static", CUBIC},
                {"position" : [ 0, 1.5, 0 ], CUBIC}
            ]
        }),
    };
    for (size_t i = 0; i < 2 * sizeof scenes / sizeof *scenes; i++) {
        world *original = make_world(scenes[i / 2]);
        step_until_asleep(original);
        world *copy = restore_as_of_another_revision(save(original));
        // The support goes before the engine has stepped at all, or once all sleeps again.
        if (i % 2)
            step_until_asleep(copy);
        assert_near(state_of(copy, 3).position.y, state_of(original, 3).position.y, 0.002);
        apply(copy, JSON({"remove" : {"body" : 2}}));
        step(copy, TICKS);
        assert_near(state_of(copy, 3).position.y, 0.5, 0.02);
    }
}

static wire_bytes read_sample(int kind, int version, world *current)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-v%d.checkpoint", ORRERY_SAMPLES_DIR, churn_names[kind],
             version);
    // A sample that is there already is never replaced.
    FILE *file = version == WORLD_FORMAT_VERSION && getenv("ORRERY_WRITE_SAMPLES")
                     ? fopen(path, "wbx")
                     : NULL;
    if (file) {
        const wire_bytes saved = save(current);
        assert_int_equal(fwrite(saved.data, 1, saved.size, file), saved.size);
        assert_int_equal(fclose(file), 0);
    }
    static uint8_t bytes[1 << 16];
    file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    return (wire_bytes){bytes, size};
}

static void every_stored_sample_restores_with_or_without_its_caches(void **state)
{
    (void)state;
    for (int i = 0; i < CHURN_KINDS * WORLD_FORMAT_VERSION; i++) {
        world *fresh = busy_world(i % CHURN_KINDS);
        apply(fresh, JSON({"set_game_state" : {"key" : "score", "json" : "[2, 1]"}}));
        step(fresh, SAMPLE_TICK);
        const wire_bytes sample = read_sample(i % CHURN_KINDS, 1 + i / CHURN_KINDS, fresh);
        bool is_exact = false;
        world *copies[] = {keep(world_restore(sample, NULL, &the.settings, &is_exact, &the.error)),
                           restore_as_of_another_revision(sample)};
        assert_bodies_within(fresh, copies[0], 0.05);
        assert_bodies_within(copies[0], copies[1], 0);
        step(fresh, TICKS);
        step(copies[0], TICKS);
        step(copies[1], TICKS);
        assert_int_equal(world_describe(copies[1]).bodies, world_describe(fresh).bodies);
        if (is_exact && world_hash(copies[0]) != world_hash(fresh))
            fail_msg("the simulation has changed, so orr_simulation_revision must rise");
        destroy_worlds();
    }
}

int main(int argc, char **argv)
{
    if (argc == 2)
        return go_on_from_input(argv[1]);
    own_path = argv[0];
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_restored_world_has_the_same_hashes_replies_events_and_keyframes),
        WORLD_TEST(every_built_in_room_goes_on_alike_once_restored),
        WORLD_TEST(a_checkpoint_taken_mid_impact_gives_the_same_hashes_in_a_new_process),
        WORLD_TEST(a_rope_that_is_refused_half_made_changes_nothing_in_a_room_with_terrain),
        WORLD_TEST(the_hash_tells_owners_and_shared_bodies_apart),
        WORLD_TEST(geometry_kept_apart_is_loaded_once_and_then_shared),
        WORLD_TEST(a_checkpoint_with_its_geometry_apart_does_not_grow_with_the_terrain),
        WORLD_TEST(another_revision_restores_all_but_the_caches_and_goes_on_much_the_same),
        WORLD_TEST(sleepers_of_another_revision_stay_put_and_fall_when_their_support_goes),
        WORLD_TEST(every_stored_sample_restores_with_or_without_its_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
