// Nothing catches on the edges between flush triangles or flush shapes, and true edges still stop
// it.
#include "level_lab.h"

#define UP VEC(0, 1, 0)

typedef struct ride {
    double least_speed, most_rise, most_tilt, most_swerve; ///< Angles in degrees.
} ride;

// Tilt is how far `axis` of the body leaves its first angle to the vertical.
static ride watch_ride(lab *place, orr_body_id body, orr_vec3 axis, int ticks)
{
    const orr_vec3 heading = d3_normalise(d3_mul(state_of(place, body).velocity, VEC(1, 0, 1)));
    ride seen = {DBL_MAX, 0, 0, 0};
    for (int tick = 0; tick < ticks; tick++) {
        run(place, 1);
        const orr_body_state now = state_of(place, body);
        const double upright = dquat_rotate(now.rotation, axis).y;
        const double swerve = d3_cross(heading, d3_normalise(now.velocity)).y;
        seen.least_speed = fmin(seen.least_speed, d3_dot(now.velocity, heading));
        seen.most_rise = fmax(seen.most_rise, fabs(now.velocity.y));
        seen.most_tilt =
            fmax(seen.most_tilt, fabs(acos(fmin(upright, 1)) - acos(axis.y)) * 180 / PI);
        seen.most_swerve = fmax(seen.most_swerve, asin(fabs(swerve)) * 180 / PI);
    }
    return seen;
}

static lab sleepless_lab(void)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.sleep = false;
    return lab_from(def);
}

static void ball_rolls_straight_over_a_flat_mesh(void **state)
{
    (void)state;
    for (ground_form form = 0; form < GROUND_FORMS; form++) {
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO), make_ground(form, level_ground, 40, 1), 0.6);
        orr_body_def def = moving(VEC(-15, 0.25, -9), VEC(5 * cos(PI / 6), 0, 5 * sin(PI / 6)));
        def.angular_velocity = d3_cross(VEC(0, 1 / 0.25, 0), def.velocity);
        const ride seen = watch_ride(&place, add(&place, def, sphere(0.25)), UP, 360);
        assert_near(seen.most_rise, 0, 0.02);
        assert_near(seen.most_swerve, 0, 0.5);
        assert_near(seen.least_speed, 5, 0.05);
        lab_close(&place);
    }
}

static void ball_that_is_far_larger_than_the_triangles_rolls_level(void **state)
{
    (void)state;
    for (ground_form form = 0; form < GROUND_FORMS; form++) {
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO), make_ground(form, level_ground, 140, 0.05), 0.6);
        orr_body_def def = moving(VEC(-2.2, 0.5, -1.2), VEC(5 * cos(PI / 6), 0, 5 * sin(PI / 6)));
        def.angular_velocity = d3_cross(VEC(0, 1 / 0.5, 0), def.velocity);
        assert_near(watch_ride(&place, add(&place, def, sphere(0.5)), UP, 60).most_rise, 0, 0.02);
        lab_close(&place);
    }
}

typedef enum paving {
    PAVED_WITH_BOXES = GROUND_FORMS,
    PAVED_WITH_HULLS,
    PAVED_WITH_SHEETS,
    PAVED_WITH_CLOSED_MESHES,
    PAVINGS,
} paving;

// A floor at y = 0, from -10 to 10 tiles along x, and at least two each way along z.
static void pave(lab *place, int kind, double tile)
{
    const orr_vec3 half = VEC(tile / 2, tile / 4, tile / 2);
    if (kind < GROUND_FORMS) {
        add_geometry(place, static_at(D3_ZERO),
                     make_ground((ground_form)kind, level_ground, 20, tile), 0);
        return;
    }
    for (int i = 0; i < 20 * 4; i++) {
        const int row = i / 20;
        const orr_body_def def = static_at(VEC(
            (i % 20 - 9.5) * tile, kind == PAVED_WITH_SHEETS ? 0 : -half.y, (row - 1.5) * tile));
        if (kind == PAVED_WITH_BOXES) {
            add(place, def, with_surface(box(half.x, half.y, half.z), 0, 0));
        } else if (kind == PAVED_WITH_SHEETS) {
            add_geometry(place, def,
                         make_ground((ground_form)(i % GROUND_FORMS), level_ground, 2, tile / 2),
                         0);
        } else {
            add_geometry(
                place, def,
                make_block(kind == PAVED_WITH_HULLS ? ORR_GEOMETRY_HULL : ORR_GEOMETRY_MESH, half),
                0);
        }
    }
}

static void frictionless_cube_slides_over_twenty_flush_boxes(void **state)
{
    (void)state;
    lab place = lab_on_earth();
    for (int i = 0; i < 20; i++) {
        add(&place, static_at(VEC(i, -0.5, 0)), with_surface(box(0.5, 0.5, 0.5), 0, 0));
    }
    const orr_body_id cube =
        add_rider(&place, moving(VEC(0, 0.25, 0), VEC(5, 0, 0)), RIDER_CUBE, 0.25, 0);
    const ride seen = watch_ride(&place, cube, UP, 225);
    assert_near(seen.least_speed, 5, 0.05);
    assert_near(seen.most_tilt, 0, 1);
    lab_close(&place);
}

static void shape_that_starts_square_on_one_tile_slides_off_it(void **state)
{
    (void)state;
    const orr_vec3 velocities[] = {VEC(5, 0, 0), VEC(-5, 0, 0), VEC(0, 0, 2), VEC(0, 0, -2)};
    for (int trial = 0; trial < PAVINGS * RIDER_KINDS * 4; trial++) {
        lab place = lab_on_earth();
        pave(&place, trial % PAVINGS, 1);
        const orr_vec3 velocity = velocities[trial / PAVINGS % 4];
        const orr_body_id body = add_rider(&place, moving(VEC(0.5, 0.5, 0.5), velocity),
                                           (rider)(trial / PAVINGS / 4), 0.5, 0);
        const ride seen = watch_ride(&place, body, UP, 15);
        assert_within_share(seen.least_speed, d3_length(velocity), 0.01);
        assert_near(seen.most_rise, 0, 0.05);
        lab_close(&place);
    }
}

static void every_shape_slides_over_every_floor_at_any_speed(void **state)
{
    (void)state;
    uint64_t seed = 5;
    int failures = 0;
    for (int trial = 0; trial < 6 * PAVINGS * RIDER_KINDS; trial++) {
        const double size = 0.02 * pow(50, random_between(&seed, 0, 1));
        const double tile = size * random_between(&seed, 1.5, 6);
        const double speed = tile * 0.2 * pow(200, random_between(&seed, 0, 1));
        const double angle = random_between(&seed, -0.05, 0.05);
        lab place = sleepless_lab();
        pave(&place, trial % PAVINGS, tile);
        orr_body_def def = moving(VEC(-8 * tile, size, random_between(&seed, -0.2, 0.2) * tile),
                                  VEC(speed * cos(angle), 0, speed * sin(angle)));
        def.rotation =
            about(VEC(0, 1, 0), trial < PAVINGS * RIDER_KINDS ? 0 : random_between(&seed, 0, PI));
        const rider kind = (rider)(trial / PAVINGS % RIDER_KINDS);
        const ride seen =
            watch_ride(&place, add_rider(&place, def, kind, size, 0),
                       kind == RIDER_CAPSULE || kind == RIDER_CYLINDER ? VEC(0, 0, 1) : UP,
                       (int)fmin(14 * tile / speed / TICK_S, 300));
        // Normals within a quarter of a degree count as the same.
        const double most_rise = fmax(0.05, speed * tan(0.25 * PI / 180));
        if (seen.least_speed < 0.99 * speed - 0.005 || seen.most_rise > most_rise ||
            (kind != RIDER_BALL && seen.most_tilt > 1)) {
            print_error("floor %d, shape %d of %g on %g at %g: kept %g, rose at %g, tilted %g\n",
                        trial % PAVINGS, (int)kind, size, tile, speed, seen.least_speed,
                        seen.most_rise, seen.most_tilt);
            failures++;
        }
        lab_close(&place);
    }
    assert_int_equal(failures, 0);
}

static void cube_that_rests_against_a_seam_can_be_pushed_over_it(void **state)
{
    (void)state;
    for (int kind = 0; kind < PAVINGS; kind++) {
        lab place = sleepless_lab();
        pave(&place, kind, 1);
        orr_body_def def = dynamic_at(VEC(0.5, 0.5, 0.5));
        def.mass = 10;
        const orr_body_id cube = add_rider(&place, def, RIDER_CUBE, 0.5, 0);
        run(&place, 30);
        assert_ok(orr_body_set_sustained_force(place.system, cube, &VEC(2, 0, 0), NULL));
        run(&place, 240);
        assert_within_share(state_of(&place, cube).velocity.x, 2.0 / 10 * 4, 0.01);
        lab_close(&place);
    }
}

static void cube_that_lands_just_short_of_a_seam_keeps_its_speed(void **state)
{
    (void)state;
    for (int trial = 0; trial < 10 * PAVINGS; trial++) {
        lab place = lab_on_earth();
        pave(&place, trial % PAVINGS, 1);
        const orr_body_def def = moving(VEC(-1 + 0.002 * trial, 0.45, 0.4), VEC(6, -1, 0));
        const ride seen = watch_ride(&place, add_rider(&place, def, RIDER_CUBE, 0.25, 0), UP, 30);
        assert_near(seen.least_speed, 6, 0.06);
        lab_close(&place);
    }
}

static void step_of_a_centimetre_stops_a_slow_cube(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * PAVINGS; trial++) {
        lab place = lab_on_earth();
        pave(&place, trial / 2, 1);
        add_geometry(&place, static_at(VEC(2, -0.09, 0)),
                     make_block(trial % 2 ? ORR_GEOMETRY_HULL : ORR_GEOMETRY_MESH, VEC(1, 0.1, 1)),
                     0);
        const orr_body_id cube =
            add_rider(&place, moving(VEC(0, 0.25, 0), VEC(0.5, 0, 0)), RIDER_CUBE, 0.25, 0);
        run(&place, 180);
        assert_true(state_of(&place, cube).position.x < 1 - 0.25 + 0.01);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ball_rolls_straight_over_a_flat_mesh),
        cmocka_unit_test(ball_that_is_far_larger_than_the_triangles_rolls_level),
        cmocka_unit_test(frictionless_cube_slides_over_twenty_flush_boxes),
        cmocka_unit_test(shape_that_starts_square_on_one_tile_slides_off_it),
        cmocka_unit_test(every_shape_slides_over_every_floor_at_any_speed),
        cmocka_unit_test(cube_that_rests_against_a_seam_can_be_pushed_over_it),
        cmocka_unit_test(cube_that_lands_just_short_of_a_seam_keeps_its_speed),
        cmocka_unit_test(step_of_a_centimetre_stops_a_slow_cube),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
