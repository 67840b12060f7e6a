// The points at which two features face each other.
#include "collision/feature.h"
#include "collision/segments.h"

// As a cosine. A face that is more nearly edge on than this lies over nothing.
static const float least_facing = 0.1F;

// As a sine, the slope of an edge that may still lie along another: see NEARLY_PARALLEL.
static const float greatest_stretch_slope = 0.07F;

// A face drawn out along the pair's normal, and a little wider.
typedef struct prism {
    const feature *face;
    /// A point p is `rise` . (p - corner) along the normal from the face.
    vec3 normal, rise;
    float overhang;
    /// For a polygon: the planes of its sides, with their unit normals inward.
    int side_count;
    vec3 inward[FEATURE_MAX_CORNERS];
    float offsets[FEATURE_MAX_CORNERS];
} prism;

static void draw_out(prism *made, const feature *face, vec3 normal, float overhang)
{
    const float facing = v3_dot(face->normal, normal);
    made->face = face;
    made->normal = normal;
    made->rise = v3_scale(face->normal, 1 / facing);
    made->overhang = overhang;
    made->side_count = face->radius > 0 ? 0 : face->count;
    for (int i = 0, before = face->count - 1; i < made->side_count; before = i++) {
        const vec3 across = v3_cross(normal, v3_sub(face->corners[i], face->corners[before]));
        made->inward[i] =
            v3_scale(across, sign_float(facing) / max_float(v3_length(across), FLT_MIN));
        made->offsets[i] = v3_dot(made->inward[i], face->corners[i]) - overhang;
    }
}

MATH_INLINE float height_over(const prism *walls, vec3 point)
{
    return v3_dot(walls->rise, v3_sub(point, walls->face->corners[0]));
}

// Where a point falls on a disc, from its centre.
MATH_INLINE vec3 shadow_on_disc(const prism *walls, vec3 point)
{
    return v3_sub_scaled(v3_sub(point, walls->face->centre), walls->normal,
                         height_over(walls, point));
}

static bool prism_holds(const prism *walls, vec3 point)
{
    const feature *face = walls->face;
    if (face->radius > 0) {
        const float radius = face->radius + walls->overhang;
        return v3_length_squared(shadow_on_disc(walls, point)) <= radius * radius;
    }
    for (int i = 0; i < walls->side_count; i++) {
        if (v3_dot(walls->inward[i], point) < walls->offsets[i]) {
            return false;
        }
    }
    return true;
}

// A stretch of an edge, as shares of the way along. It is empty if `from` is beyond `to`.
typedef struct stretch {
    float from, to;
} stretch;

static stretch stretch_over_disc(const prism *walls, vec3 start, vec3 end)
{
    const vec3 first = shadow_on_disc(walls, start);
    const vec3 edge = v3_sub(shadow_on_disc(walls, end), first);
    const float length_squared = max_float(v3_length_squared(edge), FLT_MIN);
    const float middle = -v3_dot(first, edge) / length_squared;
    const float radius = walls->face->radius + walls->overhang;
    const float room = radius * radius - v3_length_squared(v3_add_scaled(first, edge, middle));
    if (!(room >= 0)) {
        return (stretch){1, 0};
    }
    const float half = sqrtf(room / length_squared);
    return (stretch){max_float(middle - half, 0), min_float(middle + half, 1)};
}

static stretch stretch_within(const prism *walls, vec3 start, vec3 end)
{
    if (walls->face->radius > 0) {
        return stretch_over_disc(walls, start, end);
    }
    stretch inside = {0, 1};
    for (int i = 0; i < walls->side_count; i++) {
        const float at_start = v3_dot(walls->inward[i], start) - walls->offsets[i];
        const float at_end = v3_dot(walls->inward[i], end) - walls->offsets[i];
        if (at_start < 0 && at_end < 0) {
            return (stretch){1, 0};
        }
        if (at_start < 0) {
            inside.from = max_float(at_start / (at_start - at_end), inside.from);
        } else if (at_end < 0) {
            inside.to = min_float(at_start / (at_start - at_end), inside.to);
        }
    }
    return inside;
}

// `point` is on the other feature than the prism's.
MATH_INLINE manifold_point point_over(const feature_pair *pair, const prism *walls, vec3 point)
{
    const float height = height_over(walls, point);
    return walls->face == &pair->a
               ? (manifold_point){point, height}
               : (manifold_point){v3_sub_scaled(point, pair->normal, height), -height};
}

// The corners of `other` within the prism, and the places where its edges pass through the walls.
static int clip_outline(const feature_pair *pair, const prism *walls, const feature *other,
                        manifold_point *points, bool *is_whole)
{
    bool is_inside[FEATURE_MAX_CORNERS];
    int count = 0;
    for (int i = 0; i < other->count; i++) {
        is_inside[i] = prism_holds(walls, other->corners[i]);
        if (is_inside[i]) {
            points[count++] = point_over(pair, walls, other->corners[i]);
        }
    }
    *is_whole = count == other->count;
    for (int i = other->count > 2 ? 0 : 1; i < other->count && !*is_whole; i++) {
        const int before = (i == 0 ? other->count : i) - 1;
        if (is_inside[before] && is_inside[i]) {
            continue;
        }
        const vec3 start = other->corners[before];
        const vec3 edge = v3_sub(other->corners[i], start);
        const stretch inside = stretch_within(walls, start, other->corners[i]);
        if (inside.from < inside.to && !is_inside[before]) {
            points[count++] = point_over(pair, walls, v3_add_scaled(start, edge, inside.from));
        }
        if (inside.from < inside.to && !is_inside[i]) {
            points[count++] = point_over(pair, walls, v3_add_scaled(start, edge, inside.to));
        }
    }
    return count;
}

int clip_features(feature_pair *pair, const feature *window, manifold_point *points)
{
    feature *frame = window == &pair->a ? &pair->a : &pair->b;
    const feature *other = window == &pair->a ? &pair->b : &pair->a;
    prism walls;
    draw_out(&walls, frame, pair->normal, pair->overhang);
    bool is_whole;
    int count = clip_outline(pair, &walls, other, points, &is_whole);
    if (is_whole || fabsf(v3_dot(other->normal, pair->normal)) < least_facing) {
        return count;
    }
    feature_aim_disc(frame, v3_neg(other->normal));
    draw_out(&walls, other, pair->normal, 0);
    for (int i = 0; i < frame->count; i++) {
        if (prism_holds(&walls, frame->corners[i])) {
            points[count++] = point_over(pair, &walls, frame->corners[i]);
        }
    }
    return count;
}

// The flatter edge at the corner that is farthest in a direction. False if neither is about level.
static bool find_leading_edge(const feature *of, vec3 direction, segment *edge)
{
    if (of->count < 2 || of->radius > 0) {
        return false;
    }
    int top = 0;
    for (int i = 1; i < of->count; i++) {
        top = v3_dot(v3_sub(of->corners[i], of->corners[top]), direction) > 0 ? i : top;
    }
    const int beside[2] = {(top == 0 ? of->count : top) - 1, top + 1 == of->count ? 0 : top + 1};
    float least = greatest_stretch_slope;
    for (int i = 0; i < (of->count > 2 ? 2 : 1); i++) {
        const vec3 run = v3_sub(of->corners[beside[i]], of->corners[top]);
        const float length = v3_length(run);
        const float rise = fabsf(v3_dot(run, direction));
        if (rise < least * length) {
            least = rise / length;
            *edge = (segment){v3_add_scaled(of->corners[top], run, 0.5F), v3_scale(run, 1 / length),
                              length / 2};
        }
    }
    return least < greatest_stretch_slope;
}

bool find_shared_stretch(const feature_pair *pair, manifold_point ends[2])
{
    segment a = {0};
    segment b = {0};
    if (!find_leading_edge(&pair->b, v3_neg(pair->normal), &b) ||
        !find_leading_edge(&pair->a, pair->normal, &a)) {
        return false;
    }
    const float cosine = fabsf(v3_dot(a.direction, b.direction));
    const float middle = v3_dot(b.direction, v3_sub(a.centre, b.centre));
    const float along[2] = {max_float(middle - cosine * a.half_length, -b.half_length),
                            min_float(middle + cosine * a.half_length, b.half_length)};
    if (cosine < NEARLY_PARALLEL || along[1] - along[0] < pair->overhang) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        const vec3 on_b = segment_at(b, along[i]);
        const vec3 on_a = segment_at(a, segment_nearest(a, on_b));
        ends[i] = (manifold_point){on_b, v3_dot(pair->normal, v3_sub(on_b, on_a))};
    }
    return true;
}
