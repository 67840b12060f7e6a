// A triangle against a sphere or a capsule. All is measured from the round solid's centre.
#include "collision/triangle_round.h"

#include "collision/segments.h"
#include "geometry/facets.h"

// Of the radius: a distance that is too short to have a direction, and one that makes no odds.
static const float least_distance_share = 1e-3F;

typedef struct round_pair {
    vec3 corners[3];
    vec3 front;
    segment core;
    float radius;
} round_pair;

MATH_INLINE round_pair pair_of(const solid *a, const solid *b, pose at)
{
    const vec3 up = {0, 1, 0};
    return (round_pair){{v3_sub(a->corners[0], at.position), v3_sub(a->corners[1], at.position),
                         v3_sub(a->corners[2], at.position)},
                        triangle_front(a->corners),
                        {V3_ZERO, b->core.y > 0 ? quat_rotate(at.rotation, up) : up, b->core.y},
                        b->radius};
}

// Finds the stretch of the core that lies over the triangle. Returns false if there is none.
MATH_INLINE bool clip_core(const round_pair *pair, float ends[2])
{
    ends[0] = -pair->core.half_length;
    ends[1] = pair->core.half_length;
    for (int i = 0; i < 3; i++) {
        const vec3 inward =
            v3_cross(pair->front, v3_sub(pair->corners[(i + 1) % 3], pair->corners[i]));
        const float outside = v3_dot(inward, pair->corners[i]);
        const float slope = v3_dot(inward, pair->core.direction);
        const float reach = fabsf(slope) * pair->core.half_length;
        if (outside > reach) {
            return false;
        }
        if (outside > -reach) {
            ends[slope < 0] = clamp_float(outside / slope, slope < 0 ? -FLT_MAX : ends[0],
                                          slope < 0 ? ends[1] : FLT_MAX);
        }
    }
    return ends[0] <= ends[1];
}

MATH_INLINE float height_at(const round_pair *pair, vec3 normal, float along)
{
    return v3_dot(normal, v3_sub(segment_at(pair->core, along), pair->corners[0]));
}

MATH_INLINE void add_stretch(const round_pair *pair, const float ends[2], vec3 centre, float margin,
                             manifold *result)
{
    const bool is_one = ends[1] - ends[0] < 0.01F * pair->radius;
    const int lower = v3_dot(result->normal, pair->core.direction) < 0;
    for (int i = 0; i < 2 - is_one; i++) {
        const float along = ends[i ^ lower];
        manifold_add_round(result, v3_add(centre, segment_at(pair->core, along)), pair->radius,
                           height_at(pair, result->normal, along) - pair->radius, margin);
    }
}

void collide_round_over_face(const solid *a, const solid *b, pose at, vec3 normal, float margin,
                             manifold *result)
{
    const round_pair pair = pair_of(a, b, at);
    float ends[2];
    result->count = 0;
    result->normal = normal;
    result->separation = height_at(&pair, normal, 0) - pair.radius -
                         fabsf(v3_dot(normal, pair.core.direction)) * pair.core.half_length;
    if (clip_core(&pair, ends)) {
        add_stretch(&pair, ends, at.position, margin, result);
    }
}

typedef struct edge_approach {
    segment edge;
    vec3 on_core, offset; ///< The offset is from the edge.
} edge_approach;

static edge_approach nearest_edge(const round_pair *pair)
{
    edge_approach best = {0};
    float least = FLT_MAX;
    for (int i = 0; i < 3; i++) {
        const vec3 half = v3_scale(v3_sub(pair->corners[(i + 1) % 3], pair->corners[i]), 0.5F);
        const float length = v3_length(half);
        const segment edge = {v3_add(pair->corners[i], half),
                              v3_scale(half, 1 / max_float(length, FLT_MIN)), length};
        vec3 on_core = V3_ZERO;
        vec3 on_edge;
        if (pair->core.half_length > 0) {
            segments_nearest(pair->core, edge, &on_core, &on_edge);
        } else {
            on_edge = segment_at(edge, segment_nearest(edge, V3_ZERO));
        }
        const vec3 offset = v3_sub(on_core, on_edge);
        if (v3_length_squared(offset) < least) {
            least = v3_length_squared(offset);
            best = (edge_approach){edge, on_core, offset};
        }
    }
    return best;
}

// A capsule that lies along an edge touches at both ends of the stretch that they share.
static bool add_shared_stretch(const round_pair *pair, segment edge, vec3 centre, float margin,
                               manifold *result)
{
    const segment core = pair->core;
    const float from = segment_nearest(core, segment_at(edge, -edge.half_length));
    const float to = segment_nearest(core, segment_at(edge, edge.half_length));
    if (fabsf(v3_dot(core.direction, edge.direction)) < NEARLY_PARALLEL ||
        fabsf(v3_dot(result->normal, core.direction)) > 0.07F ||
        fabsf(to - from) < 0.01F * pair->radius) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        const vec3 end = segment_at(core, i ? to : from);
        const vec3 offset = v3_sub(end, segment_at(edge, segment_nearest(edge, end)));
        const float gap = v3_dot(result->normal, offset) - pair->radius;
        manifold_add_round(result, v3_add(centre, end), pair->radius,
                           max_float(gap, result->separation), margin);
    }
    return result->count > 0;
}

// Sets the normal and separation of the face. Returns whether no edge can be nearer.
MATH_INLINE bool face_is_nearest(const round_pair *pair, const float ends[2], manifold *result)
{
    const float middle = height_at(pair, pair->front, (ends[0] + ends[1]) / 2);
    result->normal = v3_scale(pair->front, sign_float(middle));
    const int lower = v3_dot(result->normal, pair->core.direction) < 0;
    const float height = height_at(pair, result->normal, ends[lower]);
    result->separation = height - pair->radius;
    return fabsf(ends[lower]) == pair->core.half_length && height >= 0;
}

// For a core that passes through the triangle: sideways past the edge, if that is the shorter way.
static bool leaves_past_edge(const round_pair *pair, const edge_approach *near, manifold *result)
{
    vec3 way = v3_cross(near->edge.direction, pair->core.direction);
    if (v3_length_squared(way) < 1e-4F) {
        return false;
    }
    const vec3 inside =
        v3_scale(v3_add(v3_add(pair->corners[0], pair->corners[1]), pair->corners[2]), 1.0F / 3);
    way = v3_scale(v3_normalise(way), sign_float(v3_dot(way, v3_sub(near->edge.centre, inside))));
    const float gap = -v3_dot(way, near->edge.centre) - pair->radius;
    if (gap <= result->separation) {
        return false;
    }
    result->normal = way;
    result->separation = gap;
    return true;
}

void collide_triangle_round(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    const round_pair pair = pair_of(a, b, at);
    const float least = least_distance_share * pair.radius;
    float ends[2];
    const bool is_over = clip_core(&pair, ends);
    result->count = 0;
    if (is_over && face_is_nearest(&pair, ends, result)) {
        add_stretch(&pair, ends, at.position, margin, result);
        return;
    }
    const edge_approach near = nearest_edge(&pair);
    const float distance = v3_length(near.offset);
    if (is_over && result->separation < -pair.radius) {
        if (!leaves_past_edge(&pair, &near, result)) {
            add_stretch(&pair, ends, at.position, margin, result);
            return;
        }
    } else if (is_over && (distance <= least ||
                           v3_dot(near.offset, result->normal) > (1 - 1e-6F) * distance)) {
        add_stretch(&pair, ends, at.position, margin, result);
        return;
    } else {
        result->normal = distance > least
                             ? v3_scale(near.offset, 1 / distance)
                             : v3_scale(pair.front, sign_float(height_at(&pair, pair.front, 0)));
        result->separation = distance - pair.radius;
    }
    if (result->separation >= margin ||
        add_shared_stretch(&pair, near.edge, at.position, margin, result)) {
        return;
    }
    manifold_add_round(result, v3_add(at.position, near.on_core), pair.radius, result->separation,
                       margin);
    // One that leans on an edge with its other end just over the face may come down on that end.
    const vec3 face = v3_scale(pair.front, sign_float(v3_dot(pair.front, result->normal)));
    if (is_over && v3_dot(face, result->normal) > NEARLY_PARALLEL) {
        const float along = ends[v3_dot(face, pair.core.direction) >= 0];
        manifold_add_round(result, v3_add(at.position, segment_at(pair.core, along)), pair.radius,
                           height_at(&pair, face, along) - pair.radius, margin);
    }
}
