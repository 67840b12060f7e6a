// Queries against brute force, in systems whose bodies collide, come, go and are teleported.
#include <stdlib.h>

#include "physics/query_lab.h"

enum {
    BODIES = 30,
    MOST_PIECES = 2 * BODIES + MODEL_TRIANGLES,
};

// What float leaves of coordinates of some metres, with room for a slanting ray.
static const double tolerance = 1e-3;

// A shape, or a triangle of one.
typedef struct piece {
    model shape;
    orr_body_id body;
    uint32_t index, triangle;
} piece;

typedef struct crowd {
    lab place;
    orr_system_kind kind;
    bool is_flat;
    orr_geometry_kind ground;
    uint64_t seed;
    orr_body_id bodies[BODIES];
    piece own[MOST_PIECES];    ///< In their bodies' frames.
    piece pieces[MOST_PIECES]; ///< In the world.
    size_t count;
    int hits;
} crowd;

static orr_vec3 random_place(crowd *all, double extent)
{
    return d3_mul(random_vector(&all->seed, extent), VEC(1, 1, !all->is_flat));
}

static model any_model(crowd *all)
{
    const uint32_t kind =
        random_below(&all->seed, all->is_flat ? FLAT_MODEL_KINDS : SOLID_MODEL_KINDS);
    return random_model(&all->seed, (model_kind)kind, 0.15, 0.7, all->is_flat);
}

static void spawn(crowd *all, int which)
{
    const orr_motion motions[] = {ORR_MOTION_STATIC, ORR_MOTION_KINEMATIC, ORR_MOTION_DYNAMIC,
                                  ORR_MOTION_DYNAMIC};
    orr_body_def def = dynamic_at(random_place(all, all->is_flat ? 8 : 4));
    def.motion = motions[which % 4];
    if (def.motion != ORR_MOTION_STATIC) {
        def.velocity = random_place(all, which % 4 == 3 ? 30 : 1);
    }
    const bool is_particle = all->kind == ORR_SYSTEM_PARTICLES && def.motion == ORR_MOTION_DYNAMIC;
    orr_shape_def shapes[2];
    def.shapes = shapes;
    def.shape_count = is_particle || which % 3 ? 1 : 2;
    def.rotation = is_particle ? DQUAT_IDENTITY : any_model(all).rotation;
    for (uint32_t i = 0; i < def.shape_count; i++) {
        model shape = any_model(all);
        shape.kind = is_particle ? MODEL_SPHERE : shape.kind;
        shape.position = random_place(all, i);
        shapes[i] = with_surface(shape_of_model(&shape, all->is_flat), 0.3, 0.8);
        all->own[all->count + i] = (piece){shape, {0}, i, 0};
    }
    assert_ok(orr_body_enter(all->place.system, &def, &all->bodies[which]));
    for (uint32_t i = 0; i < def.shape_count; i++) {
        all->own[all->count++].body = all->bodies[which];
        orr_geometry_release(shapes[i].geometry);
    }
}

static void add_hills(crowd *all)
{
    model triangles[MODEL_TRIANGLES];
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_GEOMETRY);
    shape.geometry = random_hills(&all->seed, all->ground, triangles);
    orr_body_def def = static_at(VEC(0.3, -6.5, 0.1));
    def.rotation = about(VEC(0, 1, 0), 0.4);
    const orr_body_id body = add(&all->place, def, shape);
    orr_geometry_release(shape.geometry);
    for (uint32_t i = 0; i < MODEL_TRIANGLES; i++) {
        all->own[all->count++] = (piece){triangles[i], body, 0, i};
    }
}

static void stir(crowd *all, int turn)
{
    const int which = (int)random_below(&all->seed, BODIES);
    if (turn % 4 == 1) {
        const orr_vec3 to = random_place(all, 4);
        assert_ok(orr_body_set_state(all->place.system, all->bodies[which], &to, NULL, NULL, NULL));
    } else if (turn % 4 == 3) {
        assert_ok(orr_body_leave(all->place.system, all->bodies[which]));
        size_t kept = 0;
        for (size_t i = 0; i < all->count; i++) {
            all->own[kept] = all->own[i];
            kept += all->own[i].body.value != all->bodies[which].value;
        }
        all->count = kept;
        spawn(all, which);
    } else if (turn > 0) {
        run(&all->place, 1);
    }
    for (size_t i = 0; i < all->count; i++) {
        const orr_body_state body = state_of(&all->place, all->own[i].body);
        all->pieces[i] = all->own[i];
        all->pieces[i].shape = model_on_body(all->own[i].shape, &body);
    }
}

static const model *model_of_hit(const crowd *all, const orr_query_hit *hit)
{
    size_t i = 0;
    while (all->pieces[i].body.value != hit->body.value || all->pieces[i].index != hit->shape ||
           all->pieces[i].triangle != hit->triangle) {
        assert_in_range(++i, 0, all->count - 1);
    }
    return &all->pieces[i].shape;
}

// The point is on the shape, which is all behind the plane through it.
static void assert_on_surface(const model *shape, const orr_query_hit *hit)
{
    assert_near(d3_length(hit->normal), 1, 1e-6);
    assert_near(model_height(shape, hit->normal), d3_dot(hit->point, hit->normal), 2 * tolerance);
    if (shape->kind != MODEL_TRIANGLE) {
        assert_near(model_level(shape, hit->point), 0, 2 * tolerance);
    }
}

static void check_ray(crowd *all)
{
    const orr_vec3 origin = random_place(all, 5);
    const orr_vec3 direction = d3_normalise(random_place(all, 1));
    double nearest = INFINITY;
    for (size_t i = 0; i < all->count; i++) {
        nearest = fmin(nearest, model_ray(&all->pieces[i].shape, origin, direction));
    }
    const orr_ray_def ray = orr_default_ray(origin, d3_scale(direction, 3));
    orr_query_hit hit;
    assert_ok(orr_system_cast_ray(all->place.system, &ray, &hit));
    assert_int_equal(hit.body.value != 0, isfinite(nearest));
    if (hit.body.value) {
        all->hits++;
        assert_near(hit.distance, nearest, tolerance);
        assert_near(d3_length(d3_sub(hit.point, d3_add_scaled(origin, direction, nearest))), 0,
                    tolerance);
        assert_on_surface(model_of_hit(all, &hit), &hit);
    }
}

static void check_cast(crowd *all)
{
    model mover = any_model(all);
    mover.position = random_place(all, 4.5);
    const orr_vec3 direction = d3_normalise(random_place(all, 1));
    const orr_shape_def shape = shape_of_model(&mover, all->is_flat);
    orr_shape_cast_def cast = orr_default_shape_cast(&shape, direction);
    cast.max_distance = 8;
    orr_query_hit hit;
    assert_ok(orr_system_cast_shape(all->place.system, &cast, &hit));
    orr_geometry_release(shape.geometry);
    const orr_vec3 travel = d3_scale(direction, hit.body.value ? hit.distance : cast.max_distance);
    for (size_t i = 0; i < all->count; i++) {
        const model *each = &all->pieces[i].shape;
        assert_false(models_meet(each, &mover, travel) == CLEARLY_OVERLAPPING &&
                     models_meet(each, &mover, D3_ZERO) == CLEARLY_APART);
    }
    if (!hit.body.value) {
        return;
    }
    const model *target = model_of_hit(all, &hit);
    mover.position = d3_add(mover.position, travel);
    const double gap = -model_height(&mover, d3_neg(hit.normal)) - model_height(target, hit.normal);
    assert_near(gap, -hit.depth, tolerance);
    assert_true(d3_dot(hit.normal, direction) < 0);
    assert_int_not_equal(models_meet(target, &mover, D3_ZERO), CLEARLY_APART);
    if (hit.distance > 0) {
        all->hits++;
        assert_on_surface(target, &hit);
        assert_near(model_level(&mover, hit.point), 0, 2 * tolerance);
    }
}

static void check_overlap(crowd *all)
{
    model asked = any_model(all);
    asked.size = d3_scale(asked.size, 2);
    asked.position = random_place(all, 5);
    const orr_shape_def shape = shape_of_model(&asked, all->is_flat);
    const orr_overlap_def def = orr_default_overlap(&shape);
    orr_overlap found[MOST_PIECES];
    size_t count;
    assert_ok(orr_system_overlap(all->place.system, &def, found, MOST_PIECES, &count));
    orr_geometry_release(shape.geometry);
    bool is_near[MOST_PIECES] = {false};
    for (size_t i = 0; i < all->count; i++) {
        const piece *each = &all->pieces[i];
        const verdict truth = models_meet(&each->shape, &asked, D3_ZERO);
        size_t listed = 0;
        for (size_t j = 0; j < count; j++) {
            const bool is_it =
                found[j].body.value == each->body.value && found[j].shape == each->index;
            listed += is_it;
            is_near[j] |= is_it && truth != CLEARLY_APART;
        }
        assert_in_range(listed, truth == CLEARLY_OVERLAPPING, 1);
    }
    for (size_t j = 0; j < count; j++) {
        assert_true(is_near[j]);
        all->hits++;
    }
}

// Returns the hash at the end.
static uint64_t live(orr_system_kind kind, uint64_t seed, void (*check)(crowd *all), int checks)
{
    crowd *all = calloc(1, sizeof *all);
    assert_non_null(all);
    orr_system_def def = orr_default_system(kind, 1);
    all->place = lab_from(def);
    all->kind = kind;
    all->is_flat = kind == ORR_SYSTEM_PLANAR;
    all->ground = seed % 2 ? ORR_GEOMETRY_MESH : ORR_GEOMETRY_HEIGHTFIELD;
    all->seed = seed;
    if (!all->is_flat) {
        add_hills(all);
    }
    for (int i = 0; i < BODIES; i++) {
        spawn(all, i);
    }
    const int turns = 20;
    for (int turn = 0; turn < turns; turn++) {
        stir(all, turn);
        const uint64_t before = all->seed;
        all->seed = ~before;
        for (int i = 0; i < checks; i++) {
            check(all);
        }
        all->seed = before;
    }
    assert_true(10 * all->hits >= turns * checks);
    const uint64_t hash = orr_system_hash(all->place.system);
    lab_close(&all->place);
    free(all);
    return hash;
}

// A system that was never asked must end with the same bits.
static void check_every_kind(void (*check)(crowd *all), int checks)
{
    const orr_system_kind kinds[] = {ORR_SYSTEM_RIGID, ORR_SYSTEM_PARTICLES, ORR_SYSTEM_PLANAR};
    for (uint64_t seed = 0; seed < 6; seed++) {
        const orr_system_kind kind = kinds[seed / 2 % 3];
        assert_int_equal(live(kind, seed, check, checks), live(kind, seed, check, 0));
    }
}

static void rays_hit_what_a_search_along_them_finds_first(void **unused)
{
    (void)unused;
    check_every_kind(check_ray, 150);
}

static void cast_shapes_pass_through_nothing_and_stop_touching(void **unused)
{
    (void)unused;
    check_every_kind(check_cast, 80);
}

static void overlaps_list_each_shape_that_shares_a_point_and_no_other(void **unused)
{
    (void)unused;
    check_every_kind(check_overlap, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_hit_what_a_search_along_them_finds_first),
        cmocka_unit_test(cast_shapes_pass_through_nothing_and_stop_touching),
        cmocka_unit_test(overlaps_list_each_shape_that_shares_a_point_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
