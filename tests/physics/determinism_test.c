// The same input gives the same bits: on any threads, and across a save and restore.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "physics/lab.h"
#include "physics/turmoil.h"
#include "physics/turmoil_level.h"

typedef struct crew {
    int threads;
    orr_task_fn *task;
    void *context;
    atomic_int left;
    uint64_t calls;
} crew;

// Takes tasks from the last to the first, which is not the order that one thread uses.
static void *work(void *user)
{
    crew *shared = user;
    for (int left; (left = atomic_fetch_sub(&shared->left, 1)) > 0;) {
        shared->task(shared->context, (uint32_t)left - 1);
    }
    return NULL;
}

static void parallel_for(void *user, orr_task_fn *task, void *context, uint32_t count)
{
    crew *shared = user;
    pthread_t helpers[4];
    const int helper_count = shared->threads - 1;
    shared->task = task;
    shared->context = context;
    shared->calls++;
    atomic_store(&shared->left, (int)count);
    for (int i = 0; i < helper_count; i++) {
        assert_int_equal(pthread_create(&helpers[i], NULL, work, shared), 0);
    }
    work(shared);
    for (int i = 0; i < helper_count; i++) {
        pthread_join(helpers[i], NULL);
    }
}

static lab lab_with_crew(orr_system_kind kind, crew *shared)
{
    orr_workspace_def def = orr_default_workspace();
    def.task_runner = (orr_task_runner){shared->threads ? parallel_for : NULL, shared};
    lab place = lab_from(orr_default_system(kind, 1));
    orr_workspace_destroy(place.workspace);
    assert_ok(orr_workspace_create(&def, &place.workspace, NULL));
    return place;
}

static uint64_t hash_on_threads(orr_system_kind kind, int threads)
{
    static turmoil scene;
    crew shared = {.threads = threads};
    lab place = lab_with_crew(kind, &shared);
    assert_ok(
        turmoil_fill_kind(&scene, place.system, kind, 2, kind == ORR_SYSTEM_RIGID ? 1600 : 13000));
    for (int tick = 0; tick < (kind == ORR_SYSTEM_RIGID ? 70 : 25); tick++) {
        assert_ok(turmoil_step(&scene, place.system, place.workspace));
    }
    assert_true(threads == 0 || shared.calls > 300);
    const uint64_t hash = orr_system_hash(place.system);
    lab_close(&place);
    return hash;
}

static void hash_is_the_same_on_any_number_of_threads(void **unused)
{
    (void)unused;
    for (orr_system_kind kind = ORR_SYSTEM_RIGID; kind <= ORR_SYSTEM_PARTICLES; kind++) {
        const uint64_t alone = hash_on_threads(kind, 0);
        assert_int_equal(hash_on_threads(kind, 1), alone);
        assert_int_equal(hash_on_threads(kind, 3), alone);
    }
}

static uint64_t level_hash_on_threads(int threads)
{
    static level scene;
    crew shared = {.threads = threads};
    lab place = lab_with_crew(ORR_SYSTEM_RIGID, &shared);
    assert_ok(level_fill(&scene, place.system, 2, 400));
    for (int tick = 0; tick < 70; tick++) {
        assert_ok(level_step(&scene, place.system, place.workspace));
    }
    assert_true(threads == 0 || shared.calls > 100);
    const uint64_t hash = level_hash(&scene, place.system);
    lab_close(&place);
    return hash;
}

static void level_is_the_same_on_any_number_of_threads(void **unused)
{
    (void)unused;
    assert_int_equal(level_hash_on_threads(3), level_hash_on_threads(0));
}

// TSan is the judge of this one, and has no time for the runs to compare with.
static void tasks_share_nothing_that_they_write(void **unused)
{
    (void)unused;
    hash_on_threads(ORR_SYSTEM_RIGID, 2);
    hash_on_threads(ORR_SYSTEM_PARTICLES, 2);
    level_hash_on_threads(2);
}

static orr_system *copy_through_a_save(orr_system *system)
{
    size_t size = 0;
    assert_ok(orr_system_save(system, NULL, 0, &size));
    void *bytes = malloc(size);
    orr_system *copy = NULL;
    assert_ok(orr_system_save(system, bytes, size, &size));
    assert_ok(orr_system_restore(bytes, size, NULL, &copy, NULL));
    free(bytes);
    return copy;
}

static void system_restored_again_and_again_goes_on_as_the_original_does(void **unused)
{
    (void)unused;
    static turmoil scenes[2];
    for (uint64_t seed = 1; seed <= 4; seed++) {
        const orr_system_kind kind = seed <= 2 ? ORR_SYSTEM_RIGID : ORR_SYSTEM_PARTICLES;
        lab original = lab_from(orr_default_system(kind, 1));
        assert_ok(turmoil_fill_kind(&scenes[0], original.system, kind, seed, 130));
        orr_system *copy = copy_through_a_save(original.system);
        scenes[1] = scenes[0];
        int saves_in_mid_impact = 0;
        int saves_with_sleepers = 0;
        for (int tick = 0; tick < 650; tick++) {
            assert_ok(turmoil_step(&scenes[0], original.system, original.workspace));
            assert_ok(turmoil_step(&scenes[1], copy, original.workspace));
            assert_int_equal(orr_system_hash(copy), orr_system_hash(original.system));
            if (tick % 7 == 0) {
                saves_in_mid_impact += orr_system_count(copy, ORR_COUNT_IMPACT_IMPULSES) > 0;
                saves_with_sleepers += orr_system_count(copy, ORR_COUNT_AWAKE_BODIES) + 1 <
                                       orr_system_count(copy, ORR_COUNT_BODIES);
                orr_system *next = copy_through_a_save(copy);
                orr_system_destroy(copy);
                copy = next;
            }
        }
        assert_true(saves_in_mid_impact > 5 && saves_with_sleepers > 5);
        orr_system_destroy(copy);
        lab_close(&original);
    }
}

static void level_restored_at_every_tick_goes_on_as_the_original_does(void **unused)
{
    (void)unused;
    static level scenes[2];
    for (uint64_t seed = 1; seed <= 2; seed++) {
        lab original = lab_on_earth();
        assert_ok(level_fill(&scenes[0], original.system, seed, 48));
        orr_system *copy = copy_through_a_save(original.system);
        scenes[1] = scenes[0];
        int saves_with_sleepers = 0;
        for (int tick = 0; tick < 320; tick++) {
            assert_ok(level_step(&scenes[0], original.system, original.workspace));
            assert_ok(level_step(&scenes[1], copy, original.workspace));
            assert_int_equal(level_hash(&scenes[1], copy), level_hash(&scenes[0], original.system));
            saves_with_sleepers += orr_system_count(copy, ORR_COUNT_AWAKE_BODIES) + 2 <
                                   orr_system_count(copy, ORR_COUNT_BODIES);
            orr_system *next = copy_through_a_save(copy);
            orr_system_destroy(copy);
            copy = next;
        }
        assert_true(saves_with_sleepers > 5);
        for (int kind = ORR_EVENT_CONTACT_BEGAN; kind <= ORR_EVENT_JOINT_BROKE; kind++) {
            assert_true(scenes[1].events[kind] > 0);
        }
        orr_system_destroy(copy);
        lab_close(&original);
    }
}

static void planar_hash_is_the_same_restored_and_without_the_proximity_test(void **unused)
{
    (void)unused;
    static turmoil scenes[2];
    orr_system_def def = orr_default_system(ORR_SYSTEM_PLANAR, 1);
    lab places[2];
    for (int i = 0; i < 2; i++) {
        def.proximity_test = i == 0;
        places[i] = lab_from(def);
        assert_ok(turmoil_fill_kind(&scenes[i], places[i].system, ORR_SYSTEM_PLANAR, 5, 48));
    }
    int saves_in_mid_impact = 0;
    int saves_with_sleepers = 0;
    for (int tick = 0; tick < 500; tick++) {
        for (int i = 0; i < 2; i++) {
            assert_ok(turmoil_step(&scenes[i], places[i].system, places[i].workspace));
        }
        orr_system *copy = places[1].system;
        assert_int_equal(orr_system_hash(copy), orr_system_hash(places[0].system));
        if (tick % 7 == 0) {
            saves_in_mid_impact += orr_system_count(copy, ORR_COUNT_IMPACT_IMPULSES) > 0;
            saves_with_sleepers += orr_system_count(copy, ORR_COUNT_AWAKE_BODIES) + 1 <
                                   orr_system_count(copy, ORR_COUNT_BODIES);
            places[1].system = copy_through_a_save(copy);
            orr_system_destroy(copy);
        }
    }
    assert_true(saves_in_mid_impact > 5 && saves_with_sleepers > 5);
    lab_close(&places[0]);
    lab_close(&places[1]);
}

static void restored_body_takes_its_joints_with_it_in_the_same_order(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id ball = add(&place, dynamic_at(D3_ZERO), sphere(1));
    const orr_joint_id first = add_ball_joint(&place, ball, (orr_body_id){0}, VEC(1, 0, 0));
    add_ball_joint(&place, ball, (orr_body_id){0}, VEC(0, 1, 0));
    assert_ok(orr_joint_leave(place.system, first));
    add_ball_joint(&place, ball, (orr_body_id){0}, VEC(0, 0, 1));
    orr_system *copy = copy_through_a_save(place.system);
    assert_ok(orr_body_leave(place.system, ball));
    assert_ok(orr_body_leave(copy, ball));
    assert_int_equal(orr_system_hash(copy), orr_system_hash(place.system));
    orr_system_destroy(copy);
    lab_close(&place);
}

static void hash_sees_solver_state_that_poses_do_not_show(void **unused)
{
    (void)unused;
    uint64_t hashes[2];
    for (int forgets = 0; forgets < 2; forgets++) {
        lab place = lab_on_earth();
        add_ground(&place, 0.6, 0);
        const orr_body_id ball = add(&place, dynamic_at(VEC(0, 0.5, 0)), sphere(0.5));
        run(&place, 10);
        // Setting the pose that it has drops its contact and nothing else.
        const orr_body_state state = state_of(&place, ball);
        assert_ok(orr_body_set_state(place.system, ball, forgets ? &state.position : NULL, NULL,
                                     NULL, NULL));
        hashes[forgets] = orr_system_hash(place.system);
        lab_close(&place);
    }
    assert_int_not_equal(hashes[0], hashes[1]);
}

// With an argument it runs only tests that start threads: `threads`, or for TSan `races`.
int main(int argument_count, char **arguments)
{
    const struct CMUnitTest races[] = {cmocka_unit_test(tasks_share_nothing_that_they_write)};
    if (argument_count > 1 && strcmp(arguments[1], "races") == 0) {
        return cmocka_run_group_tests(races, NULL, NULL);
    }
    const struct CMUnitTest threaded[] = {
        cmocka_unit_test(hash_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(level_is_the_same_on_any_number_of_threads),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(system_restored_again_and_again_goes_on_as_the_original_does),
        cmocka_unit_test(level_restored_at_every_tick_goes_on_as_the_original_does),
        cmocka_unit_test(planar_hash_is_the_same_restored_and_without_the_proximity_test),
        cmocka_unit_test(restored_body_takes_its_joints_with_it_in_the_same_order),
        cmocka_unit_test(hash_sees_solver_state_that_poses_do_not_show),
    };
    return argument_count > 1 ? cmocka_run_group_tests(threaded, NULL, NULL)
                              : cmocka_run_group_tests(tests, NULL, NULL);
}
