// A triangle, a hull, a cylinder or a cone against any convex solid: the widest gap gives the
// normal, and the features that look along it give the points.
#include "collision/convex_gap.h"
#include "collision/feature.h"

// Of the thinner solid. Gaps that differ by less are a tie, which goes to a face.
static const float tie_share = 1e-3F;
static const float overhang_share = 2e-3F;

// As cosines: a face whose points may soon bear, and one whose normal may be the true one.
static const float facing_enough = 0.98F;
static const float facing_squarely = 0.9999F;

static float size_of(const solid *a, const solid *b)
{
    return min_float(solid_thickness(a), solid_thickness(b));
}

static void set_features(feature_pair *features, const solid *a, const solid *b, const pose *at,
                         vec3 normal)
{
    features->normal = normal;
    features->overhang = overhang_share * size_of(a, b);
    feature_towards(a, NULL, normal, &features->a);
    feature_towards(b, at, v3_neg(normal), &features->b);
}

// The points are on b's core. None may be deeper than the solids are, as an overhang could be.
static void keep_points(manifold *result, manifold_point *points, int count, float radius,
                        float margin)
{
    for (int i = 0; i < count; i++) {
        points[i].position = v3_sub_scaled(points[i].position, result->normal, radius);
        points[i].separation = max_float(points[i].separation - radius, result->separation);
    }
    manifold_keep(result, points, count, margin);
}

// A search leaves a face's normal a little off. Takes the face's own, if it is as good.
static void snap_to_face(difference *pair, feature_pair *features, const feature *face,
                         const pose *at)
{
    const vec3 normal = face == &features->a ? face->normal : v3_neg(face->normal);
    const vec3 change = v3_sub(normal, features->normal);
    if (v3_dot(normal, features->normal) < facing_squarely) {
        return;
    }
    // A change within rounding alters neither the gap nor the features.
    if (v3_length_squared(change) < 1e-12F) {
        features->normal = normal;
        return;
    }
    const double width = d3_dot(difference_probe(pair, d3_widen(normal)).at, d3_widen(normal));
    if (width >= pair->width - tie_share * size_of(pair->a, pair->b)) {
        pair->width = width;
        set_features(features, pair->a, pair->b, at, normal);
    }
}

// The face that looks most nearly along the normal, if either does. Near ties go to a.
static const feature *window_of(const feature_pair *features)
{
    const float of_a = v3_dot(features->a.normal, features->normal);
    const float of_b = -v3_dot(features->b.normal, features->normal);
    if (max_float(of_a, of_b) < facing_enough) {
        return NULL;
    }
    return of_b > of_a + FLT_EPSILON ? &features->b : &features->a;
}

static void add_points(difference *pair, const pose *at, bool is_on_face, float margin,
                       manifold *result)
{
    feature_pair features;
    set_features(&features, pair->a, pair->b, at, result->normal);
    const feature *window = window_of(&features);
    if (window && !is_on_face) {
        snap_to_face(pair, &features, window, at);
        window = window_of(&features);
        result->normal = features.normal;
        result->separation = (float)(pair->width - pair->b->radius);
    }
    manifold_point points[FEATURE_MAX_POINTS];
    int count = window ? clip_features(&features, window, points) : 0;
    if (count < 2 && find_shared_stretch(&features, points)) {
        count = 2;
    }
    float deepest = FLT_MAX;
    for (int i = 0; i < count; i++) {
        deepest = min_float(deepest, points[i].separation);
    }
    if (deepest > (float)pair->width + 2 * tie_share * size_of(pair->a, pair->b)) {
        points[count++] = (manifold_point){v3_narrow(pair->witness), (float)pair->width};
    }
    keep_points(result, points, count, pair->b->radius, margin);
}

void collide_convex(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    difference pair;
    difference_of(a, b, at, margin < 0, &pair);
    const double enough = margin < 0 ? DBL_MAX : (double)margin + b->radius;
    const bool is_on_face = find_convex_gap(&pair, enough);
    result->normal = v3_narrow(pair.normal);
    result->separation = (float)(pair.width - b->radius);
    if (b->kind == SOLID_SPHERE) {
        manifold_add_round(result, at.position, b->radius, result->separation, margin);
    } else if (b->kind == SOLID_ELLIPSOID) {
        manifold_add_round(result, v3_narrow(pair.witness), 0, result->separation, margin);
    } else if (result->separation < margin) {
        add_points(&pair, &at, is_on_face, margin, result);
    }
}

void collide_plane_convex(const solid *b, pose at, float margin, manifold *result)
{
    const vec3 down = {0, -1, 0};
    const vec3 lowest = pose_apply(at, solid_support(b, quat_unrotate(at.rotation, down)));
    result->normal = (vec3){0, 1, 0};
    result->separation = lowest.y;
    if (lowest.y >= margin) {
        return;
    }
    feature face;
    feature_towards(b, &at, down, &face);
    manifold_point points[FEATURE_MAX_CORNERS];
    for (int i = 0; i < face.count; i++) {
        points[i] = (manifold_point){face.corners[i], face.corners[i].y};
    }
    keep_points(result, points, face.count, 0, margin);
}
