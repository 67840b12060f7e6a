// Hulls, cylinders, cones and triangles against every convex solid, checked by brute force.
#include "collision/manifold.h"
#include "physics/convex_lab.h"

typedef struct trial {
    solid a, b;
    pose at;
    vec3 corners[3];
    double size, length; ///< The thinner solid's thickness, and the larger's length.
} trial;

static const pose origin = {{0, 0, 0}, {0, 0, 0, 1}};

// The support function, from each solid's definition.
static double height_of(const solid *shape, orr_vec3 n)
{
    const orr_vec3 half = d3_widen(shape->core);
    const double rim = half.x * hypot(n.x, n.z);
    double height = -INFINITY;
    switch (shape->kind) {
    case SOLID_TRIANGLE:
    case SOLID_HULL:
        for (uint32_t i = 0; i < (shape->kind == SOLID_HULL ? shape->hull->vertex_count : 3); i++) {
            const vec3 *points = shape->kind == SOLID_HULL ? shape->hull->vertices : shape->corners;
            height = fmax(height, d3_dot(n, d3_widen(points[i])));
        }
        return height;
    case SOLID_CYLINDER:
        return rim + half.y * fabs(n.y);
    case SOLID_CONE:
        return fmax(rim - half.y * n.y, half.y * n.y);
    case SOLID_ELLIPSOID:
        return d3_length(d3_mul(half, n));
    default:
        return d3_dot(half, d3_abs(n)) + shape->radius;
    }
}

static double gap_along(const solid *a, const solid *b, pose at, orr_vec3 n)
{
    const orr_quat rotation = dquat_normalise(dquat_widen(at.rotation));
    return d3_dot(n, d3_widen(at.position)) - height_of(a, n) -
           height_of(b, dquat_unrotate(rotation, d3_neg(n)));
}

// A random search that narrows as it goes. It can only understate the signed distance.
static double widest_gap_found(const solid *a, const solid *b, pose at, orr_vec3 start)
{
    uint64_t seed = 1;
    orr_vec3 best = d3_normalise(start);
    double widest = gap_along(a, b, at, best);
    for (int i = 0; i < 300; i++) {
        const double reach = i < 60 ? 100 : pow(0.96, i - 60);
        const orr_vec3 n = d3_normalise(d3_add(best, random_vector(&seed, reach)));
        const double gap = gap_along(a, b, at, n);
        best = gap > widest ? n : best;
        widest = fmax(gap, widest);
    }
    return widest;
}

static double height_above(const solid *shape, pose at, vec3 point, vec3 hint)
{
    const solid dot = solid_of_ball(0);
    return widest_gap_found(shape, &dot, pose_within(at, (pose){point, QUAT_IDENTITY}),
                            d3_widen(quat_unrotate(at.rotation, hint)));
}

static solid draw_solid(uint64_t *seed, int kind, double size)
{
    const orr_shape_def def = random_convex(seed, kind, size, 8);
    return solid_from_def(&def);
}

// Sizes are from 2 cm to 20 m. A third of the pairs are square to each other, or all but.
static void draw_pair(uint64_t *seed, trial *pair)
{
    const int first = (int)random_below(seed, 5) - 1;
    const int least = first == 0 ? 1 : first + (first < 0);
    const int second =
        least + (int)random_below(seed, first == 0 ? 3 : (uint32_t)(CONVEX_KINDS - least));
    const double size_a = 0.02 * pow(1000, random_between(seed, 0, 1));
    const double size_b =
        random_below(seed, 2) ? size_a : 0.02 * pow(1000, random_between(seed, 0, 1));
    for (int i = 0; i < 3; i++) {
        pair->corners[i] = v3_narrow(random_vector(seed, size_a / 2));
    }
    pair->a = first < 0 ? solid_of_triangle(pair->corners) : draw_solid(seed, first, size_a);
    pair->b = draw_solid(seed, second, size_b);
    pair->size = fminf(solid_thickness(&pair->a), solid_thickness(&pair->b));
    pair->length = fmax(size_a, size_b);
    const orr_vec3 axis = random_vector(seed, 1);
    const orr_quat square = about(VEC(1, 0, 0), PI / 2 * random_below(seed, 4));
    const orr_quat nearly = dquat_mul(about(axis, 0.01 * random_below(seed, 2)), square);
    const bool is_square = random_below(seed, 3) == 0;
    const orr_vec3 way = is_square && random_below(seed, 2)
                             ? d3_widen(v3_along((int)random_below(seed, 3), 1))
                             : d3_normalise(random_vector(seed, 1));
    pair->at = (pose){v3_narrow(d3_scale(way, size_a + size_b)),
                      quat_narrow(is_square ? nearly : random_rotation(seed))};
}

// Moves b along the normal until the gap is `wanted`.
static void bring_to(trial *pair, double wanted)
{
    vec3 normal;
    const double gap = separation_between(&pair->a, origin, &pair->b, pair->at, &normal);
    pair->at.position = v3_add_scaled(pair->at.position, normal, (float)(wanted - gap));
}

static void release(trial *pair)
{
    orr_geometry_release(pair->a.kind == SOLID_HULL ? pair->a.geometry : NULL);
    orr_geometry_release(pair->b.geometry);
}

// Returns false if the gap is understated.
static bool check_gap(const trial *pair, const manifold *found, double slack)
{
    // A triangle meets a round solid in float, which blurs the normal where their cores all but
    // touch.
    const bool is_in_float = pair->a.kind == SOLID_TRIANGLE && pair->b.radius > 0;
    const double rounding = (is_in_float ? 1e-3 : 1e-6) * pair->length;
    const orr_vec3 normal = d3_widen(found->normal);
    assert_near(d3_length(normal), 1, 1e-5);
    assert_near(found->separation, gap_along(&pair->a, &pair->b, pair->at, normal), rounding);
    const double widest = widest_gap_found(&pair->a, &pair->b, pair->at, normal);
    // What dips a little through a triangle goes back, even if it is nearer to an edge.
    const bool has_dipped = pair->a.kind == SOLID_TRIANGLE && widest < rounding &&
                            found->separation > -0.1 * pair->size - pair->b.radius;
    return has_dipped || found->separation > widest - rounding - slack;
}

static void separation_is_the_signed_distance_from_far_apart_to_concentric(void **unused)
{
    (void)unused;
    uint64_t rough = 0;
    for (uint64_t i = 0; i < trial_count(6000); i++) {
        uint64_t seed = i;
        trial pair;
        draw_pair(&seed, &pair);
        const double near = pair.size * pow(1e-6, random_between(&seed, 0, 1));
        if (i % 8 == 0) {
            pair.at.position = v3_scale(pair.at.position, 0.05F * (float)random_below(&seed, 4));
        } else if (i % 8 > 1) {
            bring_to(&pair, i % 8 == 2 ? 0 : i % 2 ? near : -near);
        }
        manifold found;
        collide(&pair.a, &pair.b, pair.at, -FLT_MAX, &found);
        rough += !check_gap(&pair, &found, 1e-5 * pair.size + 0.02 * fmax(-found.separation, 0));
        release(&pair);
    }
    // A search between two curves may run out of steps.
    assert_true(rough <= trial_count(2));
}

static void points_lie_on_both_solids_and_include_the_deepest(void **unused)
{
    (void)unused;
    uint64_t rough = 0;
    for (uint64_t i = 0; i < trial_count(3000); i++) {
        uint64_t seed = i;
        trial pair;
        draw_pair(&seed, &pair);
        bring_to(&pair, pair.size * random_between(&seed, -0.03, 0.03));
        manifold found;
        collide(&pair.a, &pair.b, pair.at, 0.1F * (float)pair.size, &found);
        const double slack = 3e-3 * pair.size + 2e-6 * pair.length;
        assert_in_range(found.count, 1, MANIFOLD_MAX_POINTS);
        bool is_true = check_gap(&pair, &found, slack);
        double deepest = INFINITY;
        for (int k = 0; k < found.count; k++) {
            const manifold_point point = found.points[k];
            const vec3 on_a = v3_sub_scaled(point.position, found.normal, point.separation);
            deepest = fmin(deepest, point.separation);
            // Triangles that are nearly in one plane make one face of a hull.
            const double bulge = pair.b.kind == SOLID_HULL ? 1e-3 * pair.length : 0;
            assert_true(height_above(&pair.b, pair.at, point.position, v3_neg(found.normal)) <
                        slack + bulge);
            // Edges that lie side by side may splay by a few degrees.
            const double splay = found.count == 1 ? 0 : 0.07 * pair.length;
            is_true &= height_above(&pair.a, origin, on_a, found.normal) < 2 * slack + splay;
        }
        assert_near(deepest, found.separation, slack);
        rough += !is_true;
        release(&pair);
    }
    assert_true(rough <= trial_count(1));
}

static double width_of(const manifold *found, vec3 direction)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < found->count; i++) {
        low = fmin(low, v3_dot(direction, found->points[i].position));
        high = fmax(high, v3_dot(direction, found->points[i].position));
    }
    return high - low;
}

static void a_log_that_overhangs_a_disc_rests_on_the_chord(void **unused)
{
    (void)unused;
    const solid drum = {.kind = SOLID_CYLINDER, .core = {5, 1, 5}};
    const solid log = {.kind = SOLID_CYLINDER, .core = {0.5F, 10, 0.5F}};
    manifold found;
    collide(&drum, &log, (pose){{0, 1.5F, 3}, quat_narrow(about(VEC(0, 0, 1), PI / 2))}, 0.02F,
            &found);
    assert_int_equal(found.count, 2);
    assert_near(width_of(&found, (vec3){1, 0, 0}), 2 * sqrt(5 * 5 - 3 * 3), 0.01);
}

static void bounds_touch_the_solid_on_every_side(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int i = 0; i < 100 * CONVEX_KINDS; i++) {
        const solid shape = draw_solid(&seed, i % CONVEX_KINDS, 1);
        const orr_quat rotation = random_rotation(&seed);
        const aabb box = solid_bounds(&shape, (pose){V3_ZERO, quat_narrow(rotation)});
        for (int axis = 0; axis < 3; axis++) {
            const orr_vec3 own = dquat_unrotate(rotation, d3_widen(v3_along(axis, 1)));
            assert_near(v3_get(box.high, axis), height_of(&shape, own), 1e-6);
            assert_near(-v3_get(box.low, axis), height_of(&shape, d3_neg(own)), 1e-6);
            assert_true(solid_thickness(&shape) < height_of(&shape, own) + 1e-6);
        }
        orr_geometry_release(shape.geometry);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separation_is_the_signed_distance_from_far_apart_to_concentric),
        cmocka_unit_test(points_lie_on_both_solids_and_include_the_deepest),
        cmocka_unit_test(a_log_that_overhangs_a_disc_rests_on_the_chord),
        cmocka_unit_test(bounds_touch_the_solid_on_every_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
