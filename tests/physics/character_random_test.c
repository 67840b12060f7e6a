// Characters that are steered at random through clutter, and what must hold wherever they go.
#include "physics/character_lab.h"
#include "physics/level_lab.h"
#include "support/random.h"

#define YARD 6.0

static void add_yard(course *place)
{
    add_floor(place);
    for (int side = -1; side <= 1; side += 2) {
        add_span(place, VEC(side * YARD - 0.01, 0, -7), VEC(side * YARD + 0.01, 30, 7));
        add_span(place, VEC(-7, 0, side * YARD - 0.01), VEC(7, 30, side * YARD + 0.01));
    }
}

// Slabs at any angle make steps, slopes, crevices and overhangs.
static void add_clutter(course *place, uint64_t *seed)
{
    for (int i = 0; i < 30; i++) {
        orr_body_def def = static_at(d3_mul(random_vector(seed, 1), VEC(YARD, 0.6, YARD)));
        def.rotation = i % 3 ? random_rotation(seed) : def.rotation;
        add_block(place, def, d3_add(random_vector(seed, 0.45), VEC(0.9, 0.5, 0.9)));
    }
}

static size_t overlaps_of_core(const course *place, double depth)
{
    const double u = place->style.units_per_metre;
    orr_shape_def core =
        capsule((WALKER_RADIUS - depth) * u, (WALKER_HEIGHT / 2 - WALKER_RADIUS) * u);
    core.position = state_of(&place->lab, place->walker).position;
    orr_overlap_def def = orr_default_overlap(&core);
    def.filter.ignore = place->walker;
    size_t count = 0;
    assert_ok(orr_system_overlap(place->lab.system, &def, NULL, 0, &count));
    return count;
}

COURSE_TEST(it_is_never_in_a_wall_nor_stuck_nor_flung)
{
    for (uint64_t trial = 1; trial <= 6; trial++) {
        uint64_t seed = trial;
        clear_course(place);
        add_yard(place);
        add_clutter(place, &seed);
        add_walker(place, VEC(0, 2.5, 0));
        for (int order = 0; order < 40; order++) {
            steer(place, random_vector(&seed, 9));
            if (order % 5 == 4) {
                jump(place);
            }
            for (int i = 0; i < 0.5 * place->style.rate_hz; i++) {
                tick(place);
                assert_int_equal(overlaps_of_core(place, 0.04), 0);
                assert_true(ground_of(place).value || feet_of(place).y < 5);
            }
            assert_true(fmax(fabs(feet_of(place).x), fabs(feet_of(place).z)) < YARD);
            if (order % 4 == 3) {
                steer(place, D3_ZERO);
                pass(place, 3);
                assert_int_not_equal(ground_of(place).value, 0);
                assert_false(state_of(&place->lab, place->walker).awake);
            }
        }
    }
}

static void it_wades_through_loose_things_of_every_shape_without_flinging_them(void **state)
{
    (void)state;
    for (uint64_t trial = 1; trial <= 4; trial++) {
        uint64_t seed = trial;
        course place = {lab_on_earth(), {60, 1, trial % 2}, {0}, TICK_S};
        add_yard(&place);
        orr_body_id things[64];
        for (int i = 0; i < 64; i++) {
            const int row = i / 8;
            orr_body_def def = dynamic_at(VEC(1.2 * (i % 8) - 4, 0.3, 1.2 * row - 4));
            def.mass = random_between(&seed, 0.5, 20);
            things[i] = add_rider(&place.lab, def, (rider)((i + row) % RIDER_KINDS),
                                  random_between(&seed, 0.06, 0.3), 0.6);
        }
        add_walker(&place, VEC(-5, 0, -5));
        for (int i = 0; i < 1800; i++) {
            if (i % 40 == 0) {
                steer(&place,
                      d3_scale(d3_normalise(d3_sub(random_vector(&seed, 5), feet_of(&place))), 4));
            }
            tick(&place);
            assert_true(feet_of(&place).y < 1.5);
            for (int n = 0; n < 64; n++) {
                assert_true(d3_length(speed_of(&place, things[n])) < 3 * 4);
            }
        }
        lab_close(&place.lab);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_never_in_a_wall_nor_stuck_nor_flung),
        cmocka_unit_test(it_wades_through_loose_things_of_every_shape_without_flinging_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
