// Choosing the test for two solids, the test against a plane, and thinning a manifold's points.
#include "collision/manifold.h"

#include "collision/triangle_round.h"

static void collide_plane(const solid *b, pose at, float margin, manifold *result)
{
    vec3 axes[3];
    quat_axes(at.rotation, axes);
    const vec3 rise = v3_mul((vec3){axes[0].y, axes[1].y, axes[2].y}, b->core);
    result->normal = (vec3){0, 1, 0};
    result->separation = at.position.y - v3_dot(v3_abs(rise), v3_all(1)) - b->radius;
    if (result->separation >= margin) {
        return;
    }
    const vec3 bottom = v3_sub_scaled(at.position, result->normal, b->radius);
    manifold_point points[4];
    int count = 0;
    if (b->kind == SOLID_BOX) {
        // The corners of the face that looks down most.
        const vec3 upness = {axes[0].y, axes[1].y, axes[2].y};
        const int face = v3_greatest_axis(v3_abs(upness));
        const int u = (face + 1) % 3;
        const int v = (face + 2) % 3;
        const vec3 centre =
            v3_sub_scaled(bottom, axes[face], sign_float(axes[face].y) * v3_get(b->core, face));
        for (; count < 4; count++) {
            const float along_u = count & 1 ? -v3_get(b->core, u) : v3_get(b->core, u);
            const float along_v =
                count == 1 || count == 2 ? -v3_get(b->core, v) : v3_get(b->core, v);
            points[count].position =
                v3_add_scaled(v3_add_scaled(centre, axes[u], along_u), axes[v], along_v);
        }
    } else {
        points[count++].position = v3_add_scaled(bottom, axes[1], b->core.y);
        if (b->core.y > 0) {
            points[count++].position = v3_sub_scaled(bottom, axes[1], b->core.y);
        }
    }
    for (int i = 0; i < count; i++) {
        points[i].separation = points[i].position.y;
    }
    manifold_keep(result, points, count, margin);
}

// The other kinds have a test of their own for each pair.
static bool needs_features(const solid *shape)
{
    const unsigned kinds =
        1U << SOLID_TRIANGLE | 1U << SOLID_HULL | 1U << SOLID_CYLINDER | 1U << SOLID_CONE;
    return kinds >> shape->kind & 1;
}

void collide(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    result->count = 0;
    if (a->kind == SOLID_TRIANGLE && b->radius > 0) {
        collide_triangle_round(a, b, at, margin, result);
    } else if (needs_features(a) || needs_features(b)) {
        if (a->kind == SOLID_PLANE) {
            collide_plane_convex(b, at, margin, result);
        } else {
            collide_convex(a, b, at, margin, result);
        }
    } else if (a->kind == SOLID_ELLIPSOID || b->kind == SOLID_ELLIPSOID) {
        collide_ellipsoid(a, b, at, margin, result);
    } else if (a->kind == SOLID_PLANE) {
        collide_plane(b, at, margin, result);
    } else if (a->kind != SOLID_BOX) {
        collide_rounds(a, b, at, margin, result);
    } else if (b->kind == SOLID_BOX) {
        collide_boxes(a, b, at, margin, result);
    } else {
        collide_box_round(a, b, at, margin, result);
    }
}

float separation_between(const solid *a, pose at_a, const solid *b, pose at_b, vec3 *normal)
{
    manifold found;
    if (a->kind <= b->kind) {
        collide(a, b, pose_within(at_a, at_b), -FLT_MAX, &found);
        *normal = quat_rotate(at_a.rotation, found.normal);
    } else {
        collide(b, a, pose_within(at_b, at_a), -FLT_MAX, &found);
        *normal = v3_neg(quat_rotate(at_b.rotation, found.normal));
    }
    return found.separation;
}

// The deepest point, the one farthest from it, and the farthest on each side of their line.
static void keep_spanning_points(manifold *result, const manifold_point *points, int count)
{
    int deepest = 0;
    for (int i = 1; i < count; i++) {
        deepest = points[i].separation < points[deepest].separation ? i : deepest;
    }
    const vec3 origin = points[deepest].position;
    int farthest = deepest;
    float distance = 0;
    for (int i = 0; i < count; i++) {
        const float candidate = v3_length_squared(v3_sub(points[i].position, origin));
        farthest = candidate > distance ? i : farthest;
        distance = max_float(candidate, distance);
    }
    const vec3 side = v3_cross(result->normal, v3_sub(points[farthest].position, origin));
    int outermost[2] = {-1, -1};
    float widths[2] = {1e-3F * distance, 1e-3F * distance};
    for (int i = 0; i < count; i++) {
        const float width = v3_dot(side, v3_sub(points[i].position, origin));
        const int which = width < 0;
        if (fabsf(width) > widths[which]) {
            widths[which] = fabsf(width);
            outermost[which] = i;
        }
    }
    const int chosen[4] = {deepest, farthest == deepest ? -1 : farthest, outermost[0],
                           outermost[1]};
    for (int i = 0; i < 4; i++) {
        if (chosen[i] >= 0) {
            result->points[result->count++] = points[chosen[i]];
        }
    }
}

void manifold_keep(manifold *result, manifold_point *points, int count, float margin)
{
    int near = 0;
    for (int i = 0; i < count; i++) {
        if (points[i].separation < margin) {
            points[near++] = points[i];
        }
    }
    result->count = 0;
    if (near > MANIFOLD_MAX_POINTS) {
        keep_spanning_points(result, points, near);
        return;
    }
    for (; result->count < near; result->count++) {
        result->points[result->count] = points[result->count];
    }
}
