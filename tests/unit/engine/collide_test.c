// The narrow phase and the tree, against brute force.
#include "collision/manifold.h"
#include "collision/tree.h"
#include "physics/lab.h"

static orr_vec3 nearest_in_core(const solid *shape, pose at, orr_vec3 point)
{
    const orr_quat rotation = dquat_widen(at.rotation);
    const orr_vec3 own = dquat_unrotate(rotation, d3_sub(point, d3_widen(at.position)));
    const orr_vec3 half = d3_widen(shape->core);
    const orr_vec3 clamped = {fmax(-half.x, fmin(half.x, own.x)),
                              fmax(-half.y, fmin(half.y, own.y)),
                              fmax(-half.z, fmin(half.z, own.z))};
    return d3_add(d3_widen(at.position), dquat_rotate(rotation, clamped));
}

// Projecting back and forth between two convex sets ends at their nearest points.
static double distance_by_projection(const solid *a, const solid *b, pose at)
{
    const pose origin = {V3_ZERO, QUAT_IDENTITY};
    orr_vec3 on_a = D3_ZERO;
    orr_vec3 on_b = D3_ZERO;
    for (int i = 0; i < 3000; i++) {
        on_b = nearest_in_core(b, at, on_a);
        on_a = nearest_in_core(a, origin, on_b);
    }
    return d3_length(d3_sub(on_b, on_a)) - a->radius - b->radius;
}

static double off_surface(const solid *shape, pose at, orr_vec3 point)
{
    return d3_length(d3_sub(point, nearest_in_core(shape, at, point))) - shape->radius;
}

static void draw_pair(uint64_t *seed, solid *a, solid *b, pose *at)
{
    const orr_shape_def defs[2] = {random_shape(seed, 0.1, 0.8), random_shape(seed, 0.1, 0.8)};
    const int swapped = solid_from_def(&defs[0]).kind > solid_from_def(&defs[1]).kind;
    *a = solid_from_def(&defs[swapped]);
    *b = solid_from_def(&defs[!swapped]);
    at->position = v3_narrow(random_vector(seed, 1.3));
    // Nearly aligned solids take the paths for faces and parallel edges.
    at->rotation = quat_narrow(random_below(seed, 3) ? random_rotation(seed)
                                                     : about(random_vector(seed, 1), 0.02));
}

static void separation_is_the_distance_or_for_two_boxes_a_bound_below_it(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    int apart = 0;
    for (int trial = 0; trial < 1500; trial++) {
        solid a;
        solid b;
        pose at;
        manifold found;
        draw_pair(&seed, &a, &b, &at);
        collide(&a, &b, at, 0.02F, &found);
        const double distance = distance_by_projection(&a, &b, at);
        assert_true(found.separation <= distance + 1e-4);
        assert_true(distance < 0.01 || found.separation > 0);
        if (b.kind != SOLID_BOX && distance > 0) {
            assert_near(found.separation, distance, 1e-3);
        }
        apart += distance > 0;
    }
    assert_in_range(apart, 300, 1200);
}

static void overlapping_solids_have_points_on_both_surfaces_and_part_along_the_normal(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int found_count = 0; found_count < 1000;) {
        solid a;
        solid b;
        pose at;
        manifold found;
        draw_pair(&seed, &a, &b, &at);
        collide(&a, &b, at, 0.02F, &found);
        if (found.separation > 0 || found.separation < -0.05F) {
            continue;
        }
        found_count++;
        assert_in_range(found.count, 1, MANIFOLD_MAX_POINTS);
        assert_near(v3_length(found.normal), 1, 1e-5);
        for (int i = 0; i < found.count; i++) {
            const vec3 on_b = found.points[i].position;
            const vec3 on_a = v3_sub_scaled(on_b, found.normal, found.points[i].separation);
            // A tilted capsule's second point is on a ball about its core, a little inside it.
            const vec3 on_core = v3_add_scaled(on_b, found.normal, b.radius);
            assert_near(off_surface(&b, at, d3_widen(on_core)), -b.radius, 0.01);
            // Edges a few degrees from parallel count as parallel, which errs by this much.
            assert_near(off_surface(&a, (pose){V3_ZERO, QUAT_IDENTITY}, d3_widen(on_a)), 0, 0.02);
        }
        at.position = v3_add_scaled(at.position, found.normal, 0.01F - found.separation);
        assert_true(distance_by_projection(&a, &b, at) > 0);
    }
}

enum {
    ITEM_END = 300
};

static aabb draw_box(uint64_t *seed)
{
    const vec3 centre = v3_narrow(random_vector(seed, 20));
    return aabb_around(centre, v3_abs(v3_narrow(random_vector(seed, 4))));
}

static void assert_query_matches(const tree *boxes, const uint32_t *leaves, const aabb *placed,
                                 aabb box)
{
    int times_found[ITEM_END] = {0};
    tree_query query;
    tree_query_start(&query, boxes, box);
    for (uint32_t item; (item = tree_query_next(&query));) {
        times_found[item]++;
    }
    for (uint32_t item = 1; item < ITEM_END; item++) {
        assert_int_equal(times_found[item], leaves[item] && aabb_overlap(&placed[item], &box));
    }
}

static void tree_finds_what_brute_force_does_through_any_changes(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    memory source = {0};
    scratch arena = {.source = &source};
    tree boxes = {0};
    uint32_t leaves[ITEM_END] = {0};
    aabb placed[ITEM_END] = {0};
    for (int change = 0; change < 20000; change++) {
        const uint32_t item = 1 + random_below(&seed, change < 500 ? 3 : ITEM_END - 1);
        placed[item] = draw_box(&seed);
        if (!leaves[item]) {
            assert_true(tree_reserve(&boxes, &source, 1));
            leaves[item] = tree_add(&boxes, placed[item], item);
        } else if (random_below(&seed, 3) == 0) {
            tree_remove(&boxes, leaves[item]);
            leaves[item] = 0;
        } else {
            tree_move(&boxes, leaves[item], placed[item], random_below(&seed, 2));
        }
        if (random_below(&seed, 5) == 0) {
            scratch_reset(&arena);
            assert_true(tree_settle(&boxes, &arena));
            assert_query_matches(&boxes, leaves, placed, draw_box(&seed));
        }
    }
    tree_release(&boxes, &source);
    scratch_release(&arena);
    assert_int_equal(source.held_bytes, 0);
}

static void rotation_from_a_turn_agrees_with_sine_and_cosine(void **unused)
{
    (void)unused;
    uint64_t seed = 4;
    for (int trial = 0; trial < 1000; trial++) {
        const orr_vec3 axis = d3_normalise(random_vector(&seed, 1));
        const double angle = random_between(&seed, 0, trial % 2 ? 50 : 0.5);
        const orr_quat found = dquat_widen(quat_from_turn(v3_narrow(d3_scale(axis, angle))));
        const orr_quat error = dquat_mul(dquat_normalise(found), dquat_inverse(about(axis, angle)));
        assert_near(d3_length(VEC(error.x, error.y, error.z)), 0, 2e-6 * angle + 1e-7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separation_is_the_distance_or_for_two_boxes_a_bound_below_it),
        cmocka_unit_test(overlapping_solids_have_points_on_both_surfaces_and_part_along_the_normal),
        cmocka_unit_test(tree_finds_what_brute_force_does_through_any_changes),
        cmocka_unit_test(rotation_from_a_turn_agrees_with_sine_and_cosine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
