// Two boxes: the best of 15 separating axes, then one face clipped to the other, or two edges.
#include "collision/manifold.h"
#include "collision/segments.h"

typedef struct placed_box {
    vec3 centre;
    vec3 axes[3];
    vec3 half;
} placed_box;

typedef struct separating_axis {
    float separation;
    vec3 normal; ///< From a towards b.
    int axis_a, axis_b;
} separating_axis;

// Each of the four cuts adds a corner at most, but rounding may bend a sliver.
enum {
    MAX_CORNERS = 12
};

static vec3 in_axes(const placed_box *box, vec3 v)
{
    return (vec3){v3_dot(box->axes[0], v), v3_dot(box->axes[1], v), v3_dot(box->axes[2], v)};
}

static separating_axis best_face_of_a(vec3 half_a, const placed_box *b)
{
    vec3 reach = v3_add_scaled(half_a, v3_abs(b->axes[0]), b->half.x);
    reach = v3_add_scaled(reach, v3_abs(b->axes[1]), b->half.y);
    reach = v3_add_scaled(reach, v3_abs(b->axes[2]), b->half.z);
    const vec3 gaps = v3_sub(v3_abs(b->centre), reach);
    const int axis = v3_greatest_axis(gaps);
    return (separating_axis){v3_get(gaps, axis),
                             v3_along(axis, sign_float(v3_get(b->centre, axis))), axis, -1};
}

static separating_axis best_face_of_b(vec3 half_a, const placed_box *b)
{
    const vec3 offset = in_axes(b, b->centre);
    const vec3 reach = {v3_dot(v3_abs(b->axes[0]), half_a), v3_dot(v3_abs(b->axes[1]), half_a),
                        v3_dot(v3_abs(b->axes[2]), half_a)};
    const vec3 gaps = v3_sub(v3_abs(offset), v3_add(reach, b->half));
    const int axis = v3_greatest_axis(gaps);
    return (separating_axis){v3_get(gaps, axis),
                             v3_scale(b->axes[axis], sign_float(v3_get(offset, axis))), -1, axis};
}

static separating_axis best_edge_pair(vec3 half_a, const placed_box *b)
{
    separating_axis best = {-FLT_MAX, V3_ZERO, 0, 0};
    for (int j = 0; j < 3; j++) {
        const vec3 e = b->axes[j];
        const vec3 crosses[3] = {{0, -e.z, e.y}, {e.z, 0, -e.x}, {-e.y, e.x, 0}};
        const int u = (j + 1) % 3;
        const int v = (j + 2) % 3;
        const vec3 reach_b = v3_add_scaled(v3_scale(v3_abs(b->axes[u]), v3_get(b->half, v)),
                                           v3_abs(b->axes[v]), v3_get(b->half, u));
        for (int i = 0; i < 3; i++) {
            const float length_squared = v3_length_squared(crosses[i]);
            if (length_squared < 1e-4F) {
                continue;
            }
            const float offset = v3_dot(crosses[i], b->centre);
            const float scale = 1 / sqrtf(length_squared);
            const float gap =
                scale * (fabsf(offset) - v3_dot(v3_abs(crosses[i]), half_a) - v3_get(reach_b, i));
            if (gap > best.separation) {
                best =
                    (separating_axis){gap, v3_scale(crosses[i], scale * sign_float(offset)), i, j};
            }
        }
    }
    return best;
}

// The edge along `axis` that lies farthest in `direction`.
static segment edge_towards(const placed_box *box, int axis, vec3 direction)
{
    vec3 centre = box->centre;
    for (int i = 1; i < 3; i++) {
        const int other = (axis + i) % 3;
        const float side = sign_float(v3_dot(box->axes[other], direction));
        centre = v3_add_scaled(centre, box->axes[other], side * v3_get(box->half, other));
    }
    return (segment){centre, box->axes[axis], v3_get(box->half, axis)};
}

// Keeps the part of a polygon with x up to `limit`, and gives it a quarter turn for the next cut.
static int cut_and_turn(const vec3 *from, int count, float limit, vec3 *to)
{
    int kept = 0;
    for (int i = 0, before = count - 1; i < count && kept + 2 <= MAX_CORNERS; before = i++) {
        const float was_over = from[before].x - limit;
        const float is_over = from[i].x - limit;
        if ((was_over < 0 && is_over > 0) || (was_over > 0 && is_over < 0)) {
            const vec3 crossing = v3_add_scaled(from[before], v3_sub(from[i], from[before]),
                                                was_over / (was_over - is_over));
            to[kept++] = (vec3){crossing.y, -crossing.x, crossing.z};
        }
        if (is_over <= 0) {
            to[kept++] = (vec3){from[i].y, -from[i].x, from[i].z};
        }
    }
    return kept;
}

// Clips the nearest face of `incident` to the face of `reference` that looks along `outward`.
// The points lie on `incident`.
static int clip_faces(const placed_box *reference, int axis, vec3 outward,
                      const placed_box *incident, manifold_point *points)
{
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const placed_box face = {
        v3_add_scaled(reference->centre, outward, v3_get(reference->half, axis)),
        {reference->axes[u], reference->axes[v], outward},
        {v3_get(reference->half, u), v3_get(reference->half, v), 0}};
    const vec3 facing = in_axes(incident, outward);
    const int near = v3_greatest_axis(v3_abs(facing));
    vec3 arms[3];
    for (int i = 0; i < 3; i++) {
        const int which = (near + i) % 3;
        arms[i] = v3_scale(in_axes(&face, incident->axes[which]), v3_get(incident->half, which));
    }
    const vec3 middle = v3_sub_scaled(in_axes(&face, v3_sub(incident->centre, face.centre)),
                                      arms[0], sign_float(v3_get(facing, near)));
    const vec3 diagonals[2] = {v3_add(arms[1], arms[2]), v3_sub(arms[1], arms[2])};
    vec3 corners[2][MAX_CORNERS];
    for (int i = 0; i < 4; i++) {
        corners[0][i] = v3_add_scaled(middle, diagonals[i & 1], i < 2 ? 1.0F : -1.0F);
    }
    // A little overhang is let through, so that faces which line up keep their own four corners.
    const float overhang = 2e-3F * min_float(v3_least(reference->half), v3_least(incident->half));
    int count = 4;
    for (int side = 0; side < 4; side++) {
        const float limit = (side & 1 ? face.half.y : face.half.x) + overhang;
        count = cut_and_turn(corners[side & 1], count, limit, corners[!(side & 1)]);
    }
    for (int i = 0; i < count; i++) {
        const vec3 corner = corners[0][i];
        const vec3 across = v3_add_scaled(v3_scale(face.axes[0], corner.x), face.axes[1], corner.y);
        points[i] = (manifold_point){v3_add_scaled(v3_add(face.centre, across), outward, corner.z),
                                     corner.z};
    }
    return count;
}

static void touch_faces(const placed_box *a, const placed_box *b, separating_axis best,
                        float margin, manifold *result)
{
    manifold_point points[MAX_CORNERS];
    int count;
    if (best.axis_a >= 0) {
        count = clip_faces(a, best.axis_a, best.normal, b, points);
    } else {
        count = clip_faces(b, best.axis_b, v3_neg(best.normal), a, points);
        for (int i = 0; i < count; i++) {
            points[i].position =
                v3_add_scaled(points[i].position, best.normal, points[i].separation);
        }
    }
    manifold_keep(result, points, count, margin);
}

static float deepest_point(const manifold *found)
{
    float deepest = FLT_MAX;
    for (int i = 0; i < found->count; i++) {
        deepest = min_float(deepest, found->points[i].separation);
    }
    return deepest;
}

void collide_boxes(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    const placed_box box_a = {V3_ZERO, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, a->core};
    placed_box box_b = {.centre = at.position, .half = b->core};
    quat_axes(at.rotation, box_b.axes);

    // Near ties go to a's faces, then to b's, so that the choice does not flicker.
    const float tie = 1e-3F * min_float(v3_least(a->core), v3_least(b->core));
    const separating_axis of_a = best_face_of_a(a->core, &box_b);
    const separating_axis of_b = best_face_of_b(a->core, &box_b);
    const separating_axis face = of_b.separation > of_a.separation + tie ? of_b : of_a;
    result->normal = face.normal;
    result->separation = face.separation;
    if (face.separation > max_float(margin, 0)) {
        return;
    }
    const separating_axis edges = best_edge_pair(a->core, &box_b);
    const bool edges_win = edges.separation > face.separation + tie;
    // Edges that cross almost in a face's plane are among that face's points, and these hold a box
    // steadier than one point can.
    if (!edges_win || v3_dot(edges.normal, face.normal) > NEARLY_PARALLEL) {
        touch_faces(&box_a, &box_b, face, margin, result);
        if (!edges_win || fabsf(deepest_point(result) - edges.separation) < 4 * tie) {
            result->separation = edges_win ? edges.separation : face.separation;
            return;
        }
    }
    *result = (manifold){.normal = edges.normal, .separation = edges.separation};
    if (edges.separation < margin) {
        vec3 on_a;
        vec3 on_b;
        segments_nearest(edge_towards(&box_a, edges.axis_a, edges.normal),
                         edge_towards(&box_b, edges.axis_b, v3_neg(edges.normal)), &on_a, &on_b);
        result->points[result->count++] = (manifold_point){on_b, edges.separation};
    }
}
