// The contact force solver, against the rules that define a solution and against enumeration.
#include <orrery/numerics.h>
#include <stdlib.h>
#include <string.h>

#include "math/double3.h"
#include "math/trig.h"
#include "planar/pivot.h"
#include "support/test.h"

enum {
    MAX_BODIES = 400,
    MAX_ROWS = 1600,
    MAX_ENUMERATED = 6,
};

typedef struct island {
    pivot_problem problem;
    pivot_body bodies[MAX_BODIES];
    orr_vec2 centres[MAX_BODIES];
    orr_vec3 velocities[MAX_BODIES];
    pivot_row rows[MAX_ROWS];
    char diagnosis[2048];
} island;

static island *empty_island(void)
{
    static island only;
    only.problem = (pivot_problem){.bodies = only.bodies,
                                   .rows = only.rows,
                                   .diagnosis = only.diagnosis,
                                   .diagnosis_size = sizeof only.diagnosis};
    return &only;
}

// A unit square.
static uint32_t add_body(island *to, double mass, orr_vec2 centre, orr_vec3 velocity)
{
    const uint32_t i = to->problem.body_count++;
    to->bodies[i] = (pivot_body){.inverse_mass = 1 / mass, .inverse_inertia = 6 / mass};
    to->centres[i] = centre;
    to->velocities[i] = velocity;
    return i;
}

// Its speed is that of b away from a, along `axis`, plus `turn` times their relative spin.
static pivot_row *add_row(island *to, pivot_kind kind, uint32_t a, uint32_t b, orr_vec2 point,
                          orr_vec3 axis)
{
    pivot_row *row = &to->rows[to->problem.row_count++];
    *row = (pivot_row){.kind = kind, .body = {a, b}};
    for (int side = 0; side < 2; side++) {
        const uint32_t body = row->body[side];
        if (body != PIVOT_NO_BODY) {
            const double arm = d2_cross(d2_sub(point, to->centres[body]), d2_flatten(axis));
            row->jacobian[side] = d3_scale((orr_vec3){axis.x, axis.y, axis.z + arm}, side ? 1 : -1);
            row->free_speed += d3_dot(row->jacobian[side], to->velocities[body]);
        }
    }
    return row;
}

static void add_friction(island *to, uint32_t contact, orr_vec2 point, orr_vec3 axis, double limit)
{
    const uint32_t *bodies = to->rows[contact].body;
    pivot_row *row = add_row(to, PIVOT_FRICTION, bodies[0], bodies[1], point, axis);
    row->normal = contact;
    row->friction = limit;
}

static uint32_t add_contact(island *to, uint32_t a, uint32_t b, orr_vec2 point, orr_vec2 normal,
                            double friction)
{
    const uint32_t contact = to->problem.row_count;
    add_row(to, PIVOT_CONTACT, a, b, point, d2_lift(normal));
    add_friction(to, contact, point, d2_lift(d2_left(normal)), friction);
    return contact;
}

static pivot_result solve(island *it)
{
    void *memory = malloc(pivot_memory_size(it->problem.body_count, it->problem.row_count));
    const pivot_result result = pivot_solve(&it->problem, memory);
    free(memory);
    return result;
}

// The speed that row i gets from a unit impulse of row j.
static double coupling(const island *it, uint32_t i, uint32_t j)
{
    double sum = i == j ? it->rows[i].softness : 0;
    for (int k = 0; k < 4; k++) {
        const uint32_t body = it->rows[i].body[k / 2];
        if (body != PIVOT_NO_BODY && body == it->rows[j].body[k % 2]) {
            const orr_vec3 p = d3_mul(it->rows[i].jacobian[k / 2], it->rows[j].jacobian[k % 2]);
            sum += (p.x + p.y) * it->bodies[body].inverse_mass +
                   p.z * it->bodies[body].inverse_inertia;
        }
    }
    return sum;
}

static double speed_of(const island *it, uint32_t i)
{
    double speed = it->rows[i].free_speed;
    for (uint32_t j = 0; j < it->problem.row_count; j++) {
        speed += coupling(it, i, j) * it->rows[j].impulse;
    }
    return speed;
}

static double bound_of(const island *it, const pivot_row *row, double side)
{
    switch (row->kind) {
    case PIVOT_CONTACT:
        return side > 0 ? INFINITY : 0;
    case PIVOT_JOINT:
        return side * INFINITY;
    case PIVOT_FRICTION:
        return side * row->friction * it->rows[row->normal].impulse;
    default:
        return side > 0 ? row->high : row->low;
    }
}

// As a speed: how far any row is from the one impulse that its speed and its bounds allow.
static double worst_violation(const island *it)
{
    double worst = 0;
    for (uint32_t i = 0; i < it->problem.row_count; i++) {
        const pivot_row *row = &it->rows[i];
        const double response = coupling(it, i, i);
        const double wanted = row->impulse - speed_of(it, i) / response;
        const double allowed = fmin(fmax(wanted, bound_of(it, row, -1)), bound_of(it, row, 1));
        worst = isfinite(wanted) ? fmax(worst, fabs(allowed - row->impulse) * response) : INFINITY;
    }
    return worst;
}

static orr_vec3 random_vector(uint64_t *seed, double size)
{
    const double x = random_between(seed, -size, size);
    const double y = random_between(seed, -size, size);
    return (orr_vec3){x, y, random_between(seed, -size, size)};
}

// A face of up to three points, which is redundant, and sometimes only nearly so.
static void add_random_face(island *to, uint64_t *seed, uint32_t a, uint32_t b)
{
    const orr_vec2 point = d2_add(to->centres[b], d2_flatten(random_vector(seed, 0.5)));
    const double angle = random_between(seed, -PI, PI);
    const double friction = random_below(seed, 5) ? random_between(seed, 0, 1.5) : 0;
    const double bend = random_below(seed, 2) ? 0 : pow(10, random_between(seed, -12, -2));
    for (uint32_t k = 1 + random_below(seed, 3); k > 0; k--) {
        const orr_vec2 normal = turn_of_angle(angle + k * bend);
        const orr_vec2 at = d2_add_scaled(point, d2_left(normal), 0.3 * k);
        const uint32_t contact = add_contact(to, a, b, at, normal, friction);
        to->rows[contact].free_speed += random_below(seed, 4) ? 0 : random_between(seed, 0, 0.3);
        if (random_below(seed, 8) == 0) {
            add_friction(to, contact, at, (orr_vec3){0, 0, 1}, 0.05);
        }
    }
}

static island *random_island(uint64_t *seed, uint32_t body_count, double mass_ratio)
{
    island *it = empty_island();
    for (uint32_t b = 0; b < body_count; b++) {
        const double mass = pow(mass_ratio, random_between(seed, 0, 1));
        add_body(it, mass, (orr_vec2){0.5 * b, 0}, random_vector(seed, 1));
        for (uint32_t links = 1 + random_below(seed, 3); links > 0; links--) {
            const uint32_t back = 1 + random_below(seed, 4);
            const uint32_t a = back > b ? PIVOT_NO_BODY : b - back;
            const uint32_t kind = random_below(seed, 12);
            if (kind > 1) {
                add_random_face(it, seed, a, b);
                continue;
            }
            pivot_row *row = add_row(it, kind ? PIVOT_JOINT : PIVOT_BOUNDED, a, b, it->centres[b],
                                     random_vector(seed, 1));
            row->low = -0.2;
            row->high = 0.5;
            row->softness = random_below(seed, 4) ? 0 : 0.1;
        }
    }
    return it;
}

static void random_redundant_islands_are_solved_cold_and_warm(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    const int trials = 1500;
    int failures = 0;
    for (int trial = 0; trial < trials; trial++) {
        island *it = random_island(&seed, 1 + random_below(&seed, 16), trial % 2 ? 1000 : 2);
        for (int pass = 0; pass < 2; pass++) {
            if (solve(it).outcome != PIVOT_EXACT) {
                failures++;
                continue;
            }
            assert_near(worst_violation(it), 0, 1e-6);
            assert_near(it->rows[0].speed, speed_of(it, 0), 1e-6);
            for (uint32_t i = 0; i < it->problem.row_count; i++) {
                it->rows[i].impulse *= random_between(&seed, 0.9, 1.1);
            }
        }
    }
    assert_in_range(failures, 0, 1);
}

// Gives the rows the impulses of one choice of states: a digit in base 3 for each row.
static bool try_states(island *it, uint32_t states)
{
    const uint32_t n = it->problem.row_count;
    double a[MAX_ENUMERATED * MAX_ENUMERATED] = {0};
    double b[MAX_ENUMERATED] = {0};
    for (uint32_t i = 0; i < n; i++, states /= 3) {
        const pivot_row *row = &it->rows[i];
        const double side = states % 3 - 1.0;
        for (uint32_t j = 0; j < n; j++) {
            a[i * n + j] = side == 0 ? coupling(it, i, j) : i == j;
        }
        b[i] = side == 0 ? -row->free_speed : 0;
        a[i * n + row->normal] -= side * row->friction;
    }
    if (orr_linear_solve_in_place(n, a, b, NULL, NULL, NULL) != ORR_OK) {
        return false;
    }
    for (uint32_t i = 0; i < n; i++) {
        it->rows[i].impulse = b[i];
    }
    return worst_violation(it) < 1e-9;
}

static void small_islands_move_as_some_enumerated_solution_does(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int trial = 0; trial < 200; trial++) {
        island *it = empty_island();
        add_body(it, 2, D2_ZERO, random_vector(&seed, 1));
        for (int k = 0; k < MAX_ENUMERATED / 2; k++) {
            const orr_vec3 drawn = random_vector(&seed, 1);
            add_contact(it, PIVOT_NO_BODY, 0, d2_flatten(drawn), turn_of_angle(2 * drawn.z),
                        0.3 * (trial % 4));
        }
        assert_int_equal(solve(it).outcome, PIVOT_EXACT);
        bool is_matched = false;
        for (uint32_t states = 0; states < 729 && !is_matched; states++) {
            is_matched = try_states(it, states);
            for (uint32_t i = 0; i < MAX_ENUMERATED; i++) {
                is_matched = is_matched && fabs(speed_of(it, i) - it->rows[i].speed) < 1e-8;
            }
        }
        assert_true(is_matched);
    }
}

// Falling at 1, with each corner on the block below.
static island *column(uint32_t height, double top_mass, double push)
{
    island *it = empty_island();
    for (uint32_t b = 0; b < height; b++) {
        add_body(it, b + 1 == height ? top_mass : 1, (orr_vec2){0, b + 0.5},
                 (orr_vec3){push, -1, 0});
        for (int side = 0; side < 2; side++) {
            add_contact(it, b ? b - 1 : PIVOT_NO_BODY, b, (orr_vec2){side - 0.5, b},
                        (orr_vec2){0, 1}, 0.5);
        }
    }
    return it;
}

static void a_column_carries_a_load_a_million_times_its_blocks(void **unused)
{
    (void)unused;
    island *it = column(20, 1e6, 0);
    assert_int_equal(solve(it).outcome, PIVOT_EXACT);
    assert_near(it->rows[0].impulse + it->rows[2].impulse, 1e6 + 19, 0.1);
    assert_near(it->bodies[19].change.y, 1, 1e-7);
}

static void a_block_sticks_within_the_cone_and_slides_outside_it(void **unused)
{
    (void)unused;
    island *it = column(1, 3, 0.49);
    solve(it);
    assert_near(it->bodies[0].change.x, -0.49, 1e-12);
    it = column(1, 3, 2);
    solve(it);
    assert_near(it->bodies[0].change.x, -0.5, 1e-12);
    assert_near(it->bodies[0].change.z, 0, 1e-12);
}

static void the_last_solution_scaled_for_another_interval_needs_no_pivot(void **unused)
{
    (void)unused;
    island *it = column(20, 1, 0.01);
    assert_true(solve(it).pivots >= 40);
    for (uint32_t i = 0; i < it->problem.row_count; i++) {
        it->rows[i].free_speed *= 0.7;
    }
    const pivot_result again = solve(it);
    assert_int_equal(again.pivots, 0);
    assert_int_equal(again.factorings, 1);
    assert_near(worst_violation(it), 0, 1e-9);
}

static void a_body_pinned_twice_is_held_by_its_redundant_rows(void **unused)
{
    (void)unused;
    island *it = empty_island();
    add_body(it, 2, D2_ZERO, (orr_vec3){1, 2, 3});
    for (int k = 0; k < 4; k++) {
        add_row(it, PIVOT_JOINT, PIVOT_NO_BODY, 0, (orr_vec2){k < 2, 0.3},
                (orr_vec3){k % 2, 1 - k % 2, 0});
    }
    assert_int_equal(solve(it).outcome, PIVOT_EXACT);
    assert_near(d3_length(d3_add(it->bodies[0].change, it->velocities[0])), 0, 1e-12);
}

static void a_crushed_body_is_diagnosed_and_gets_bounded_impulses(void **unused)
{
    (void)unused;
    island *it = empty_island();
    add_body(it, 1, D2_ZERO, (orr_vec3){0, 0, 0});
    add_row(it, PIVOT_CONTACT, PIVOT_NO_BODY, 0, D2_ZERO, (orr_vec3){1, 0, 0})->free_speed = -1;
    add_row(it, PIVOT_CONTACT, PIVOT_NO_BODY, 0, D2_ZERO, (orr_vec3){-1, 0, 0});
    assert_int_equal(solve(it).outcome, PIVOT_FAILED);
    assert_non_null(strstr(it->diagnosis, "2 active rows have rank 1"));
    assert_true(d3_length(it->bodies[0].change) <= 1);
    assert_true(it->rows[0].impulse >= 0 && it->rows[1].impulse >= 0);
}

static void a_large_island_is_iterated_in_linear_memory(void **unused)
{
    (void)unused;
    island *it = empty_island();
    for (uint32_t b = 0; b < MAX_BODIES; b++) {
        add_body(it, 1, (orr_vec2){b, 0.5}, (orr_vec3){0, -1, 0});
        add_contact(it, PIVOT_NO_BODY, b, (orr_vec2){b - 0.5, 0}, (orr_vec2){0, 1}, 0.5);
        add_contact(it, PIVOT_NO_BODY, b, (orr_vec2){b + 0.5, 0}, (orr_vec2){0, 1}, 0.5);
    }
    assert_int_equal(solve(it).outcome, PIVOT_TOO_LARGE);
    assert_near(it->bodies[7].change.y, 1, 1e-6);
    assert_true(pivot_memory_size(100000, 400000) < 256 * (size_t)400000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_redundant_islands_are_solved_cold_and_warm),
        cmocka_unit_test(small_islands_move_as_some_enumerated_solution_does),
        cmocka_unit_test(a_column_carries_a_load_a_million_times_its_blocks),
        cmocka_unit_test(a_block_sticks_within_the_cone_and_slides_outside_it),
        cmocka_unit_test(the_last_solution_scaled_for_another_interval_needs_no_pivot),
        cmocka_unit_test(a_body_pinned_twice_is_held_by_its_redundant_rows),
        cmocka_unit_test(a_crushed_body_is_diagnosed_and_gets_bounded_impulses),
        cmocka_unit_test(a_large_island_is_iterated_in_linear_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
