// A box against a capsule or a sphere.
#include "collision/manifold.h"
#include "collision/segments.h"

static vec3 beyond_box(vec3 point, vec3 half)
{
    return v3_sub(point, v3_min(v3_max(point, v3_neg(half)), half));
}

// The slope of the squared distance to the box rises along the segment, and is linear between the
// places where it crosses a face's plane. Those narrow down the piece in which the slope is 0.
static float nearest_to_box(segment core, vec3 half)
{
    float low = -core.half_length;
    float high = core.half_length;
    float low_slope = v3_dot(core.direction, beyond_box(segment_at(core, low), half));
    float high_slope = v3_dot(core.direction, beyond_box(segment_at(core, high), half));
    if (low_slope >= 0 || high_slope <= 0) {
        return low_slope >= 0 ? low : high;
    }
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const float speed = v3_get(core.direction, axis);
        const float plane = face & 1 ? v3_get(half, axis) : -v3_get(half, axis);
        const float crossing = speed == 0 ? low : (plane - v3_get(core.centre, axis)) / speed;
        if (crossing > low && crossing < high) {
            const float slope =
                v3_dot(core.direction, beyond_box(segment_at(core, crossing), half));
            if (slope < 0) {
                low = crossing;
                low_slope = slope;
            } else {
                high = crossing;
                high_slope = slope;
            }
        }
    }
    return low + (high - low) * (low_slope / (low_slope - high_slope));
}

static float gap_along(vec3 normal, segment core, vec3 half)
{
    return v3_dot(normal, core.centre) - v3_dot(v3_abs(normal), half) -
           fabsf(v3_dot(normal, core.direction)) * core.half_length;
}

// For a core that is inside the box: the shortest way out, through a face or across an edge.
static float shortest_way_out(segment core, vec3 half, vec3 *normal)
{
    float best = -FLT_MAX;
    for (int i = 0; i < (core.half_length > 0 ? 6 : 3); i++) {
        // y comes first, so that a tie sends a body upwards.
        vec3 axis = v3_along((i + 1) % 3, 1);
        if (i >= 3) {
            axis = v3_cross(axis, core.direction);
            if (v3_length_squared(axis) < 1e-4F) {
                continue;
            }
            axis = v3_normalise(axis);
        }
        axis = v3_scale(axis, sign_float(v3_dot(axis, core.centre)));
        const float gap = gap_along(axis, core, half);
        if (gap > best) {
            best = gap;
            *normal = axis;
        }
    }
    return best;
}

// The two ends of the stretch of the core that lies over a face, or beside an edge.
static bool add_stretch(vec3 half, segment core, float radius, float margin, manifold *result)
{
    const int face = v3_greatest_axis(v3_abs(result->normal));
    const int edge = v3_greatest_axis(v3_abs(core.direction));
    float ends[2] = {-core.half_length, core.half_length};
    vec3 normal = result->normal;
    if (fabsf(v3_get(normal, face)) > NEARLY_PARALLEL) {
        normal = v3_along(face, sign_float(v3_get(normal, face)));
        for (int i = 1; i < 3; i++) {
            const int side = (face + i) % 3;
            if (!segment_clip(core, side, v3_get(half, side), &ends[0], &ends[1])) {
                return false;
            }
        }
    } else if (fabsf(v3_get(core.direction, edge)) < NEARLY_PARALLEL ||
               fabsf(v3_get(normal, edge)) > 0.07F ||
               !segment_clip(core, edge, v3_get(half, edge), &ends[0], &ends[1])) {
        return false;
    }
    float gaps[2];
    for (int i = 0; i < 2; i++) {
        const float height = v3_dot(normal, segment_at(core, ends[i]));
        gaps[i] = max_float(height - v3_dot(v3_abs(normal), half) - radius, result->separation);
    }
    // The stretch must hold the nearest point, or it would let the rest sink in.
    if (ends[1] - ends[0] < 0.01F * radius ||
        min_float(gaps[0], gaps[1]) > result->separation + 0.01F * radius) {
        return false;
    }
    result->normal = normal;
    for (int i = 0; i < 2; i++) {
        manifold_add_round(result, segment_at(core, ends[i]), radius, gaps[i], margin);
    }
    return true;
}

void collide_box_round(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    segment core = {at.position, {0, 1, 0}, b->core.y};
    vec3 nearest = at.position;
    if (core.half_length > 0) {
        core.direction = quat_rotate(at.rotation, core.direction);
        nearest = segment_at(core, nearest_to_box(core, a->core));
    }
    const vec3 offset = beyond_box(nearest, a->core);
    float distance = v3_length(offset);
    if (distance > 1e-3F * b->radius) {
        result->normal = v3_scale(offset, 1 / distance);
    } else {
        distance = shortest_way_out(core, a->core, &result->normal);
    }
    result->separation = distance - b->radius;
    if (result->separation < margin &&
        !(core.half_length > 0 && add_stretch(a->core, core, b->radius, margin, result))) {
        manifold_add_round(result, nearest, b->radius, result->separation, margin);
    }
}
