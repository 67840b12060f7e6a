// The store of geometries, on real threads.
#include <uv.h>

#include "support/test.h"
#include "world/geometry_store.h"

enum {
    THREADS = 4,
    KINDS = 40,
    ROUNDS = 3000,
};

// The same points always, but for the height of the tip.
static orr_status hold_hull(geometry_store *store, double tip, size_t limit_bytes,
                            stored_geometry **held)
{
    double points[] = {0, 0, 0, 1, 0, 0, 0, 0, 1, 0, tip, 0};
    Orrery__V1__Hull hull = ORRERY__V1__HULL__INIT;
    hull.points = points;
    hull.n_points = 12;
    Orrery__V1__Shape shape = ORRERY__V1__SHAPE__INIT;
    shape.geometry_case = ORRERY__V1__SHAPE__GEOMETRY_HULL;
    shape.hull = &hull;
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HULL);
    def.points = points;
    def.point_count = 4;
    orr_error error;
    return geometry_store_hold(store, &shape, &def, limit_bytes, held, &error);
}

typedef struct user {
    uv_thread_t thread;
    geometry_store *store;
    uint64_t seed;
    stored_geometry *held[KINDS];
} user;

// Holds and drops at random, and ends by holding every kind.
static void use_store(void *argument)
{
    user *self = argument;
    for (int round = 0; round < ROUNDS + KINDS; round++) {
        const size_t kind =
            round < ROUNDS ? random_bits(&self->seed) % KINDS : (size_t)(round - ROUNDS);
        const bool wanted = !self->held[kind] || round >= ROUNDS;
        stored_geometry_drop(self->held[kind]);
        self->held[kind] = NULL;
        if (wanted)
            hold_hull(self->store, (double)kind + 1, SIZE_MAX, &self->held[kind]);
    }
}

static void threads_that_race_end_up_with_one_copy_of_each(void **state)
{
    (void)state;
    geometry_store *store = geometry_store_create();
    user users[THREADS] = {0};
    for (size_t i = 0; i < THREADS; i++) {
        users[i] = (user){.store = store, .seed = i + 1};
        assert_int_equal(uv_thread_create(&users[i].thread, use_store, &users[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        uv_thread_join(&users[i].thread);
    assert_int_equal(geometry_store_get_totals(store).count, KINDS);
    for (size_t kind = 0; kind < KINDS; kind++) {
        for (size_t i = 1; i < THREADS; i++)
            assert_ptr_equal(users[i].held[kind], users[0].held[kind]);
        for (size_t i = 0; i < THREADS; i++)
            stored_geometry_drop(users[i].held[kind]);
    }
    assert_int_equal(geometry_store_get_totals(store).memory_bytes, 0);
    geometry_store_release(store);
}

static void a_build_that_is_refused_or_runs_out_of_memory_leaves_nothing(void **state)
{
    (void)state;
    geometry_store *store = geometry_store_create();
    stored_geometry *held = NULL;
    assert_int_equal(hold_hull(store, 0, SIZE_MAX, &held), ORR_INVALID);
    size_t limit_bytes = 0;
    for (; hold_hull(store, 1, limit_bytes, &held) == ORR_OUT_OF_MEMORY; limit_bytes += 64)
        assert_int_equal(geometry_store_get_totals(store).count, 0);
    assert_in_range(held->memory_bytes, 12 * sizeof(double), limit_bytes);
    geometry_store_release(store);
    stored_geometry_drop(held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_race_end_up_with_one_copy_of_each),
        cmocka_unit_test(a_build_that_is_refused_or_runs_out_of_memory_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
