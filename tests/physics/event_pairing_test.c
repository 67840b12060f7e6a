// Random calls on a crowd among sensors: whatever happens, each beginning has exactly one end.
#include <stdlib.h>

#include "physics/event_lab.h"
#include "physics/planar_lab.h"
#include "unit/engine/saved.h"

enum {
    CROWD = 24,
    MOST_OPEN = 1024,
};

typedef struct crowd {
    void **kind;
    lab place;
    uint64_t seed;
    orr_body_id bodies[CROWD];
    double radii[CROWD];
    orr_filter filters[CROWD];
    orr_event open[MOST_OPEN]; ///< What a listener believes.
    size_t open_count, event_count;
    uint64_t allocations, failing_allocation;
} crowd;

// Of each four bodies, two are dynamic, one is a static sensor and one a kinematic sensor.
static bool has_sensor(int place)
{
    return place % 4 >= 2;
}

static void *allocate(void *user, size_t size, size_t alignment)
{
    crowd *all = user;
    return ++all->allocations == all->failing_allocation ? NULL : aligned_alloc(alignment, size);
}

static void release(void *user, void *block, size_t size)
{
    (void)user;
    (void)size;
    free(block);
}

static uint32_t pick(crowd *all, uint32_t count)
{
    return (uint32_t)random_between(&all->seed, 0, count);
}

static orr_vec3 random_place(crowd *all)
{
    const orr_vec3 v = random_vector(&all->seed, 2);
    return VEC(2 * v.x, 2.6 + v.y, kind_of(all->kind) == ORR_SYSTEM_PLANAR ? 0 : v.z / 2);
}

static orr_status refilter(crowd *all, int place)
{
    const uint32_t layers = 1U << pick(all, 3);
    const orr_filter filter = {layers, pick(all, 2) ? 0 : 2U << pick(all, 2)};
    const orr_status status = orr_body_set_filter(all->place.system, all->bodies[place], filter);
    all->filters[place] = status == ORR_OK ? filter : all->filters[place];
    return status;
}

static orr_status enter_or_reshape(crowd *all, int place, bool enters)
{
    const double radius = random_between(&all->seed, 0.2, has_sensor(place) ? 2 : 0.6);
    orr_shape_def shape = with_surface(round_shape(all->kind, radius), 0.5, 0.4);
    shape.sensor = has_sensor(place);
    orr_body_def def = dynamic_at(random_place(all));
    def.motion = !shape.sensor ? def.motion : place % 2 ? ORR_MOTION_KINEMATIC : ORR_MOTION_STATIC;
    def.contact_events = pick(all, 2);
    def.linear_damping = def.angular_damping = 1;
    def.shapes = &shape;
    def.shape_count = 1;
    const orr_status status =
        enters ? orr_body_enter(all->place.system, &def, &all->bodies[place])
               : orr_body_set_shapes(all->place.system, all->bodies[place], &shape, 1, ORR_AUTO);
    all->radii[place] = status == ORR_OK ? radius : all->radii[place];
    all->filters[place] = enters ? def.filter : all->filters[place];
    return status;
}

static orr_status meddle(crowd *all)
{
    orr_system *system = all->place.system;
    const int place = (int)pick(all, CROWD);
    const orr_body_id body = all->bodies[place];
    const orr_vec3 spot = random_place(all);
    orr_body_state state;
    if (orr_body_get_state(system, body, &state) != ORR_OK) {
        return enter_or_reshape(all, place, true);
    }
    switch (pick(all, 7)) {
    case 0:
        return orr_body_leave(system, body);
    case 1:
        return orr_body_set_state(system, body, &spot, NULL, NULL, NULL);
    case 2:
        return refilter(all, place);
    case 3:
        return orr_body_set_contact_events(system, body, pick(all, 2));
    case 4:
        return enter_or_reshape(all, place, false);
    default:
        if (has_sensor(place)) {
            return place % 2 ? orr_body_move_to(system, body, &spot, NULL, 0.2) : ORR_OK;
        }
        // Often enough to leave the bounds.
        return orr_body_set_state(system, body, NULL, NULL, &VEC(8 * spot.x, spot.y, 0), NULL);
    }
}

static size_t find_open(const crowd *all, orr_event_kind kind, orr_body_id a, orr_body_id b)
{
    size_t at = 0;
    while (at < all->open_count &&
           (all->open[at].kind != kind || all->open[at].a.body.value != a.value ||
            all->open[at].b.body.value != b.value)) {
        at++;
    }
    return at;
}

static void listen_to_events(crowd *all)
{
    size_t count = 0;
    const orr_event *events = orr_system_events(all->place.system, &count);
    for (size_t i = 0; i < count; i++) {
        const orr_event *each = &events[i];
        const bool begins =
            each->kind == ORR_EVENT_CONTACT_BEGAN || each->kind == ORR_EVENT_SENSOR_ENTERED;
        const size_t at =
            find_open(all, begins ? each->kind : each->kind - 1, each->a.body, each->b.body);
        assert_int_equal(at == all->open_count, begins);
        if (begins) {
            assert_true(all->open_count < MOST_OPEN);
            all->open[all->open_count++] = *each;
        } else {
            all->open[at] = all->open[--all->open_count];
        }
    }
    all->event_count += count;
    assert_int_equal(orr_system_touching(all->place.system, NULL, 0), all->open_count);
}

// A step that runs out of memory has its events too. Returns whether it was completed.
static bool step(crowd *all)
{
    if (orr_system_is_idle(all->place.system)) {
        return true;
    }
    const orr_status status = orr_system_update(all->place.system, all->place.workspace, TICK_S);
    assert_true(status == ORR_OK || status == ORR_OUT_OF_MEMORY);
    listen_to_events(all);
    return status == ORR_OK;
}

static void open_crowd(crowd *all, void **kind, uint64_t seed)
{
    orr_system_def def = orr_default_system(kind_of(kind), 1);
    def.bounds_min.x = -12;
    def.bounds_max.x = 12;
    def.allocator = (orr_allocator){allocate, release, all};
    *all = (crowd){.kind = kind, .seed = seed};
    all->place = lab_from(def);
    add_ground(&all->place, 0.5, 0.4);
    for (int place = 0; place < CROWD; place++) {
        assert_ok(enter_or_reshape(all, place, true));
    }
}

static void close_crowd(crowd *all)
{
    for (int place = 0; place < CROWD; place++) {
        (void)orr_body_leave(all->place.system, all->bodies[place]);
    }
    while (!step(all)) {
    }
    assert_int_equal(all->open_count, 0);
    lab_close(&all->place);
}

static void meddle_a_little(crowd *all, int tick)
{
    // The lulls let bodies fall asleep.
    for (uint32_t left = tick % 200 < 60 ? pick(all, 4) : 0; left > 0; left--) {
        const orr_status status = meddle(all);
        assert_true(status == ORR_OK || (status == ORR_OUT_OF_MEMORY && all->failing_allocation));
    }
}

static void compare_with_distances(const crowd *all)
{
    const orr_filter *filters = all->filters;
    for (int i = 0; i < CROWD * CROWD; i++) {
        const int a = i / CROWD;
        const int b = i % CROWD;
        orr_body_state at[2];
        if (!has_sensor(a) || has_sensor(b) ||
            orr_body_get_state(all->place.system, all->bodies[a], &at[0]) != ORR_OK ||
            orr_body_get_state(all->place.system, all->bodies[b], &at[1]) != ORR_OK) {
            continue;
        }
        const double gap =
            d3_length(d3_sub(at[0].position, at[1].position)) - all->radii[a] - all->radii[b];
        const bool sees =
            (filters[a].layers & ~filters[b].ignores) && (filters[b].layers & ~filters[a].ignores);
        if (fabs(gap) > 0.002) {
            const size_t found =
                find_open(all, ORR_EVENT_SENSOR_ENTERED, all->bodies[a], all->bodies[b]);
            assert_int_equal(found < all->open_count, sees && gap < 0);
        }
    }
}

static void listener_knows_just_which_shapes_overlap_which_sensors(void **kind)
{
    static crowd all;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        open_crowd(&all, kind, seed);
        for (int tick = 0; tick < 600; tick++) {
            meddle_a_little(&all, tick);
            step(&all);
            compare_with_distances(&all);
        }
        assert_true(all.event_count > 200);
        close_crowd(&all);
    }
}

static void events_pair_up_whichever_allocation_fails(void **kind)
{
    static crowd all;
    for (uint64_t failing = 1; failing == 1 || all.allocations >= all.failing_allocation;
         failing++) {
        open_crowd(&all, kind, 7);
        all.failing_allocation = all.allocations + failing;
        for (int tick = 0; tick < 50; tick++) {
            meddle_a_little(&all, tick);
            if (step(&all)) {
                compare_with_distances(&all);
            }
        }
        close_crowd(&all);
    }
}

static void restore_in_place(crowd *all)
{
    static uint8_t bytes[1 << 17];
    size_t size = 0;
    assert_ok(orr_system_save(all->place.system, bytes, sizeof bytes, &size));
    orr_system_destroy(all->place.system);
    assert_ok(orr_system_restore(bytes, size, NULL, &all->place.system, NULL));
}

static void assert_same_events(const orr_system *first, const orr_system *second)
{
    size_t counts[2];
    const orr_event *a = orr_system_events(first, &counts[0]);
    const orr_event *b = orr_system_events(second, &counts[1]);
    assert_int_equal(counts[0], counts[1]);
    for (size_t i = 0; i < counts[0]; i++) {
        assert_true(a[i].kind == b[i].kind && a[i].a.body.value == b[i].a.body.value &&
                    a[i].b.body.value == b[i].b.body.value && a[i].impulse == b[i].impulse &&
                    d3_is_zero(d3_sub(a[i].point, b[i].point)));
    }
}

static void system_that_is_restored_before_each_step_gives_the_same_events(void **kind)
{
    static crowd twins[2];
    open_crowd(&twins[0], kind, 11);
    open_crowd(&twins[1], kind, 11);
    for (int tick = 0; tick < 600; tick++) {
        meddle_a_little(&twins[0], tick);
        meddle_a_little(&twins[1], tick);
        restore_in_place(&twins[1]);
        for (int i = 0; i < 2; i++) {
            run(&twins[i].place, 1);
            listen_to_events(&twins[i]);
        }
        assert_same_events(twins[0].place.system, twins[1].place.system);
        assert_int_equal(orr_system_hash(twins[0].place.system),
                         orr_system_hash(twins[1].place.system));
    }
    close_crowd(&twins[0]);
    close_crowd(&twins[1]);
}

static void damaged_save_with_open_touches_is_refused_or_steps(void **kind)
{
    static crowd all;
    static saved file;
    open_crowd(&all, kind, 3);
    for (int tick = 0; tick < 30; tick++) {
        step(&all);
        meddle_a_little(&all, tick);
    }
    assert_true(all.open_count > 0);
    assert_ok(orr_system_save(all.place.system, file.bytes, sizeof file.bytes, &file.size));
    size_t refused = 0;
    // The touches come after the bodies, which other tests damage.
    for (size_t at = file.size / 8 * 4; at < file.size - 8; at += 12) {
        file.bytes[at] ^= 1;
        seal(&file);
        orr_system *copy = NULL;
        refused += orr_system_restore(file.bytes, file.size, NULL, &copy, NULL) != ORR_OK;
        assert_true(!copy || orr_system_update(copy, all.place.workspace, TICK_S) == ORR_OK);
        orr_system_destroy(copy);
        file.bytes[at] ^= 1;
    }
    assert_true(refused > 0);
    close_crowd(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listener_knows_just_which_shapes_overlap_which_sensors),
        cmocka_unit_test(events_pair_up_whichever_allocation_fails),
        cmocka_unit_test(system_that_is_restored_before_each_step_gives_the_same_events),
        cmocka_unit_test(damaged_save_with_open_touches_is_refused_or_steps),
    };
    return run_on_every_kind(tests);
}
