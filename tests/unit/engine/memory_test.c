// The engine's use of its allocator, and failing each allocation in turn.
#include <stdlib.h>

#include "physics/particle_lab.h"
#include "physics/planar_lab.h"
#include "physics/turmoil.h"

typedef struct ledger {
    uint64_t allocations, failing_allocation;
    size_t held_bytes;
} ledger;

static void *allocate(void *user, size_t size, size_t alignment)
{
    ledger *book = user;
    if (++book->allocations == book->failing_allocation) {
        return NULL;
    }
    book->held_bytes += size;
    return aligned_alloc(alignment, size);
}

static void release(void *user, void *block, size_t size)
{
    ((ledger *)user)->held_bytes -= size;
    free(block);
}

static orr_status open_lab(lab *place, ledger *book, orr_system_kind kind, bool sleep)
{
    orr_system_def system = orr_default_system(kind, 1);
    orr_workspace_def workspace = orr_default_workspace();
    system.sleep = sleep;
    system.allocator = workspace.allocator = (orr_allocator){allocate, release, book};
    *place = (lab){0};
    const orr_status status = orr_system_create(&system, &place->system, NULL);
    return status ? status : orr_workspace_create(&workspace, &place->workspace, NULL);
}

static void steady_step_allocates_nothing(void **unused)
{
    (void)unused;
    ledger book = {0};
    lab place;
    assert_ok(open_lab(&place, &book, ORR_SYSTEM_RIGID, false));
    add_ground(&place, 0.6, 0.5);
    for (int i = 0; i < 10; i++) {
        add(&place, dynamic_at(VEC(0, 0.5 + i, 0)), box(0.5, 0.5, 0.5));
        add(&place, moving(VEC(5, 0.5, 2 * i), VEC(1, 0, 0)), sphere(0.5));
    }
    run(&place, 30);
    const uint64_t warmed_up = book.allocations;
    run(&place, 300);
    assert_int_equal(book.allocations, warmed_up);
    lab_close(&place);
    assert_int_equal(book.held_bytes, 0);
}

static orr_status restore_a_copy(const lab *place, ledger *book)
{
    static uint8_t bytes[1 << 17];
    const orr_allocator allocator = {allocate, release, book};
    size_t size = 0;
    orr_system *copy = NULL;
    assert_ok(orr_system_save(place->system, bytes, sizeof bytes, &size));
    const orr_status status = orr_system_restore(bytes, size, &allocator, &copy, NULL);
    assert_true(status != ORR_OK || orr_system_hash(copy) == orr_system_hash(place->system));
    orr_system_destroy(copy);
    return status;
}

static void allow_only_running_out(orr_status status)
{
    assert_true(status == ORR_OK || status == ORR_OUT_OF_MEMORY);
}

// Under AddressSanitizer, failing each one would take minutes.
#ifdef __SANITIZE_ADDRESS__
static const uint64_t failure_stride = 3;
#else
static const uint64_t failure_stride = 1;
#endif

static void fail_each_allocation(orr_system_kind kind)
{
    static turmoil scene;
    ledger book = {0};
    for (uint64_t failing = 1; failing == 1 || book.allocations >= book.failing_allocation;
         failing += failure_stride) {
        book = (ledger){.failing_allocation = failing};
        lab place;
        orr_status status = open_lab(&place, &book, kind, true);
        status = status ? status : turmoil_fill_kind(&scene, place.system, kind, 3, 16);
        allow_only_running_out(status);
        for (int tick = 0; status == ORR_OK && tick < 140; tick++) {
            allow_only_running_out(turmoil_step(&scene, place.system, place.workspace));
        }
        for (uint32_t i = 0; status == ORR_OK && i < scene.count; i++) {
            assert_true(state_of(&place, scene.bodies[i]).position.y > -0.3);
        }
        allow_only_running_out(status ? status : restore_a_copy(&place, &book));
        lab_close(&place);
        assert_int_equal(book.held_bytes, 0);
    }
    assert_true(book.allocations > 50);
}

static void any_one_failed_allocation_leaks_nothing_and_the_system_goes_on(void **unused)
{
    (void)unused;
    fail_each_allocation(ORR_SYSTEM_RIGID);
    fail_each_allocation(ORR_SYSTEM_PARTICLES);
    fail_each_allocation(ORR_SYSTEM_PLANAR);
}

static void steady_step_of_particles_allocates_nothing(void **unused)
{
    (void)unused;
    ledger book = {0};
    lab place;
    assert_ok(open_lab(&place, &book, ORR_SYSTEM_PARTICLES, false));
    add_ground(&place, 0.6, 0.5);
    orr_body_id previous = add_particle(&place, static_at(VEC(0, 3, 0)), 0, 0);
    for (int i = 1; i <= 10; i++) {
        add_particle(&place, dynamic_at(VEC(5, i - 0.5, 0)), 1, 0.5);
        const orr_body_id bead = add_particle(&place, dynamic_at(VEC(0.2 * i, 3, 0)), 1, 0);
        add_link(&place, ORR_JOINT_CABLE, previous, bead);
        previous = bead;
    }
    run(&place, 30);
    const uint64_t warmed_up = book.allocations;
    run(&place, 300);
    assert_int_equal(book.allocations, warmed_up);
    lab_close(&place);
}

static void steady_planar_step_allocates_nothing(void **unused)
{
    (void)unused;
    ledger book = {0};
    lab place;
    orr_body_id blocks[PILE_BLOCKS];
    assert_ok(open_lab(&place, &book, ORR_SYSTEM_PLANAR, false));
    add_pile(&place, 1, PI / 4, 0.6, 0.6, blocks);
    run(&place, 150);
    const uint64_t warmed_up = book.allocations;
    run(&place, 300);
    assert_int_equal(book.allocations, warmed_up);
    lab_close(&place);
}

static void body_that_finds_no_memory_changes_nothing(void **unused)
{
    (void)unused;
    ledger book = {0};
    lab place;
    assert_ok(open_lab(&place, &book, ORR_SYSTEM_RIGID, true));
    const orr_shape_def shape = sphere(1);
    orr_body_def def = dynamic_at(D3_ZERO);
    def.shapes = &shape;
    def.shape_count = 1;
    int refusals = 0;
    while (orr_system_count(place.system, ORR_COUNT_BODIES) < 20) {
        const uint64_t before = orr_system_hash(place.system);
        book.failing_allocation = book.allocations + 2;
        if (orr_body_enter(place.system, &def, NULL) == ORR_OUT_OF_MEMORY) {
            refusals++;
            assert_int_equal(orr_system_hash(place.system), before);
        }
    }
    assert_true(refusals > 10);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_step_allocates_nothing),
        cmocka_unit_test(steady_step_of_particles_allocates_nothing),
        cmocka_unit_test(steady_planar_step_allocates_nothing),
        cmocka_unit_test(any_one_failed_allocation_leaks_nothing_and_the_system_goes_on),
        cmocka_unit_test(body_that_finds_no_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
