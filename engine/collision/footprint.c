// More points for a curved contact, where the true ones cannot hold it steady.
#include "collision/footprint.h"

#include "collision/feature.h"
#include "geometry/ellipsoid.h"

// Of (rocking frequency x step)^2. One point would turn unstable at 4.
static const float greatest_point_stiffness = 1.2F;

// Of the ellipsoid's half width. Between points that are closer, the solver shifts load too slowly.
// The footprint is taken as flat, which is wrong by 2% of the ellipsoid's thickness. It widens
// slowly with the stiffness.
static const float footprint_share = 0.2F;
static const float greatest_footprint_share = 0.6F;

// A face that slopes by less is level, but for rounding.
static const float least_slope = 1e-4F;

// How an ellipsoid curves at a contact, along its flattest direction and across that.
typedef struct curve {
    const solid *shape;
    pose at;
    float height; ///< Of its centre.
    vec3 directions[2];
    float radii[2];
} curve;

static curve curve_of(const solid *shape, pose at, vec3 normal)
{
    const ellipsoid_axes axes = ellipsoid_from(d3_widen(shape->core), dquat_widen(at.rotation));
    const ellipsoid_spot spot = ellipsoid_spot_at(&axes, d3_widen(normal));
    orr_vec3 tangents[2];
    tangents_of(d3_widen(normal), tangents);
    const tangent_form radii = ellipsoid_flatness(&axes, &spot, tangents);
    const double mean = (radii.first + radii.second) / 2;
    const double spread = tangent_form_spread(radii);
    const vec3 flattest = v3_narrow(tangent_form_greatest_direction(radii, tangents));
    return (curve){shape,
                   at,
                   (float)spot.height,
                   {flattest, v3_cross(normal, flattest)},
                   {(float)(mean + spread), (float)(mean - spread)}};
}

// Of two ellipsoids, the rounder decides how far the contact moves.
static curve leading_curve(const rocker *pair, vec3 normal)
{
    const curve b = curve_of(pair->b, pair->at_b, normal);
    if (pair->a->kind != SOLID_ELLIPSOID) {
        return b;
    }
    const curve a = curve_of(pair->a, pair->at_a, normal);
    return a.radii[0] < b.radii[0] ? a : b;
}

// A tilt moves the contact by the radius of curvature, and the centre by its height.
static float stiffness_along(const rocker *pair, const curve *bend, int which)
{
    const vec3 axis = bend->directions[!which];
    return (bend->radii[which] - bend->height) * v3_dot(axis, sym_apply(pair->ease, axis));
}

static float height_above(const solid *shape, pose at, vec3 point)
{
    const solid dot = solid_of_ball(0);
    vec3 normal;
    return separation_between(shape, at, &dot, (pose){point, QUAT_IDENTITY}, &normal);
}

static vec3 middle_on_core(const rocker *pair, const manifold *touch)
{
    return v3_sub_scaled(touch->points[0].position, touch->normal,
                         touch->separation + pair->a->radius);
}

// The place on b's tangent plane that faces the point of a's core nearest to `own`, in a's frame.
static manifold_point facing_core(const rocker *pair, const manifold *touch, vec3 own)
{
    const manifold_point middle = touch->points[0];
    const vec3 half = pair->a->core;
    const vec3 offset = v3_sub(pose_apply(pair->at_a, v3_min(v3_max(own, v3_neg(half)), half)),
                               middle_on_core(pair, touch));
    const float rise = -v3_dot(offset, touch->normal);
    return (manifold_point){v3_add_scaled(v3_add(middle.position, offset), touch->normal, rise),
                            middle.separation +
                                (rise > least_slope * v3_length(offset) ? rise : 0)};
}

// The point at `offset` from the middle, or as near to that as the other solid reaches.
static manifold_point footprint_point(const rocker *pair, const manifold *touch, vec3 offset)
{
    const manifold_point middle = touch->points[0];
    const vec3 point = v3_add(middle.position, offset);
    if (pair->a->kind < SOLID_BOX || pair->a->kind == SOLID_ELLIPSOID) {
        return (manifold_point){point, middle.separation};
    }
    if (pair->a->kind != SOLID_BOX && pair->a->kind != SOLID_CAPSULE) {
        // Where the other solid falls away, the point is that much farther off.
        const float fall =
            height_above(pair->a, pair->at_a, v3_add(middle_on_core(pair, touch), offset));
        return (manifold_point){point, middle.separation +
                                           (fall > least_slope * v3_length(offset) ? fall : 0)};
    }
    const vec3 wanted = v3_add(middle_on_core(pair, touch), offset);
    return facing_core(pair, touch,
                       quat_unrotate(pair->at_a.rotation, v3_sub(wanted, pair->at_a.position)));
}

// To a solid that is smaller than the footprint, the ellipsoid is a plane.
static void stand_on_corners(const rocker *pair, manifold *touch)
{
    feature face;
    feature_towards(pair->a, NULL, quat_unrotate(pair->at_a.rotation, touch->normal), &face);
    manifold_point corners[FEATURE_MAX_CORNERS];
    for (int i = 0; i < face.count; i++) {
        corners[i] = facing_core(pair, touch, face.corners[i]);
    }
    manifold_keep(touch, corners, face.count, FLT_MAX);
}

// Half the footprint's width along one direction; 0 if a point is steady that way.
static float reach_along(const rocker *pair, const curve *bend, int which)
{
    const float excess = stiffness_along(pair, bend, which) / greatest_point_stiffness;
    if (excess <= 1) {
        return 0;
    }
    return min_float(footprint_share * sqrtf(sqrtf(excess)), greatest_footprint_share) *
           sqrtf(bend->radii[which] * bend->height);
}

// The contact's mirror image in the ellipsoid's thinnest axis: where it lands if it falls flat.
static bool find_far_side(const rocker *pair, const manifold *touch, const curve *bend,
                          manifold_point *far)
{
    const bool is_b = bend->shape == pair->b;
    const vec3 radii = bend->shape->core;
    const float thickness = v3_least(radii);
    const vec3 axis = quat_rotate(bend->at.rotation, v3_along(v3_greatest_axis(v3_neg(radii)), 1));
    const vec3 near =
        v3_sub_scaled(touch->points[0].position, touch->normal, is_b ? 0 : touch->separation);
    const vec3 arm = v3_sub(near, bend->at.position);
    const vec3 across = v3_scale(v3_sub_scaled(arm, axis, v3_dot(arm, axis)), -2);
    // Its stiffness as it would fall flat, which the curve near its rim does not show.
    const vec3 hinge = v3_cross(axis, across);
    const float width = v3_length(across);
    if (v3_dot(hinge, sym_apply(pair->ease, hinge)) < 4 * greatest_point_stiffness * thickness ||
        width < 2 * footprint_share * sqrtf(bend->radii[0] * bend->height)) {
        return false;
    }
    const vec3 point = v3_add(near, across);
    const float gap =
        is_b ? height_above(pair->a, pair->at_a, point) : height_above(pair->b, pair->at_b, point);
    *far = (manifold_point){v3_add(touch->points[0].position, across),
                            touch->points[0].separation + max_float(gap - touch->separation, 0)};
    return true;
}

footprint spread_footprint(const rocker *pair, manifold *touch)
{
    // Along the two directions: a line, a triangle that leaves room for the far side, a diamond.
    static const float outlines[3][4][2] = {
        {{1, 1}, {-1, -1}}, {{1, 0}, {-0.7F, 1}, {-0.7F, -1}}, {{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
    const curve bend = leading_curve(pair, touch->normal);
    const float reaches[2] = {reach_along(pair, &bend, 0), reach_along(pair, &bend, 1)};
    footprint left = {0, 0};
    for (int which = 0; which < 2; which++) {
        if (reaches[which] == 0) {
            left.rolling_directions++;
            left.stiffness = max_float(left.stiffness, stiffness_along(pair, &bend, which));
        }
    }
    if (solid_has_faces(pair->a) && v3_length(pair->a->core) < min_float(reaches[0], reaches[1])) {
        stand_on_corners(pair, touch);
        return left;
    }
    const manifold_point middle = touch->points[0];
    manifold_point points[MANIFOLD_MAX_POINTS + 1];
    int count = find_far_side(pair, touch, &bend, &points[0]);
    const int stiff_directions = 2 - left.rolling_directions;
    const int corners = stiff_directions == 2 ? MANIFOLD_MAX_POINTS - count : 2 * stiff_directions;
    bool is_flat = corners > 0;
    for (int i = 0; i < corners; i++) {
        const float *shares = outlines[corners - 2][i];
        points[count] =
            footprint_point(pair, touch,
                            v3_add_scaled(v3_scale(bend.directions[0], shares[0] * reaches[0]),
                                          bend.directions[1], shares[1] * reaches[1]));
        is_flat = is_flat && points[count].separation == middle.separation;
        count++;
    }
    if (!is_flat) {
        points[count++] = middle;
    }
    manifold_keep(touch, points, count, FLT_MAX);
    return left;
}

// The sharper radius of curvature at a point of `large`, which looks along `normal` there. 0 if a
// solid of that `reach` could be over a cap or a rim there.
static float radius_beneath(const solid *large, pose at, vec3 point, vec3 normal, float reach)
{
    if (large->kind == SOLID_ELLIPSOID) {
        return curve_of(large, at, normal).radii[1];
    }
    if (!solid_has_rim(large)) {
        return large->radius;
    }
    const vec3 own = quat_unrotate(at.rotation, v3_sub(point, at.position));
    if (fabsf(own.y) + reach > large->core.y) {
        return 0;
    }
    return large->core.x * (large->kind == SOLID_CONE ? (1 - own.y / large->core.y) / 2 : 1);
}

// The frame of a plane through `point` whose solid side is behind `normal`.
static pose plane_through(vec3 point, vec3 normal)
{
    const quat up = {normal.z, 0, -normal.x, 1 + normal.y};
    const quat down = {1 - normal.y, normal.x, 0, normal.z};
    return (pose){point, quat_normalise(normal.y > 0 ? up : down)};
}

bool stand_on_tangent_plane(const rocker *pair, float margin, manifold *touch)
{
    const bool a_is_small =
        v3_length(pair->a->core) + pair->a->radius < v3_length(pair->b->core) + pair->b->radius;
    const solid *small = a_is_small ? pair->a : pair->b;
    const solid *large = a_is_small ? pair->b : pair->a;
    const pose at_small = a_is_small ? pair->at_a : pair->at_b;
    const pose at_large = a_is_small ? pair->at_b : pair->at_a;
    if (large->kind < SOLID_CYLINDER ||
        !is_dwarfed(small, v3_length(large->core) + large->radius)) {
        return false;
    }
    const solid dot = solid_of_ball(0);
    vec3 normal;
    const float height = separation_between(large, at_large, &dot, at_small, &normal);
    const vec3 foot = v3_sub_scaled(at_small.position, normal, height);
    const float radius = radius_beneath(large, at_large, foot, normal, solid_turning_radius(small));
    const sym3 ease = pair->ease;
    const float tilt_ease = ease.xx + ease.yy + ease.zz - v3_dot(normal, sym_apply(ease, normal));
    if (!is_dwarfed(small, radius) || radius * tilt_ease < greatest_point_stiffness) {
        return false;
    }
    const pose ground = plane_through(foot, normal);
    collide(&(solid){.kind = SOLID_PLANE}, small, pose_within(ground, at_small), margin, touch);
    touch->normal = a_is_small ? v3_neg(normal) : normal;
    for (int i = 0; i < touch->count; i++) {
        vec3 own = touch->points[i].position;
        own.y = a_is_small ? 0 : own.y;
        touch->points[i].position = pose_apply(ground, own);
    }
    return true;
}
