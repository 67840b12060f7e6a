// The points of a solid that lie over a triangle.
#include "collision/over_face.h"

#include "collision/feature.h"

enum {
    /// Each of the three cuts adds a corner at most, but rounding may bend a sliver.
    MOST_CORNERS = FEATURE_MAX_CORNERS + 6
};

typedef struct clipped_corner {
    vec3 position;
    uint8_t edges; ///< Of the triangle, as in `lowest_point`.
    uint8_t side;  ///< Of the feature: that which it is on, or else starts.
} clipped_corner;

// Keeps the part of a polygon, or of a line, that is behind a plane.
MATH_INLINE int cut(const clipped_corner *from, int count, bool is_closed, vec3 out, float offset,
                    uint32_t edge_bit, clipped_corner *to)
{
    int kept = 0;
    const clipped_corner *before = &from[is_closed ? count - 1 : 0];
    float was_over = v3_dot(out, before->position) - offset;
    for (int i = 0; i < count && kept + 2 <= MOST_CORNERS; before = &from[i++]) {
        const float is_over = v3_dot(out, from[i].position) - offset;
        if ((was_over > 0) != (is_over > 0)) {
            to[kept++] = (clipped_corner){
                v3_add_scaled(before->position, v3_sub(from[i].position, before->position),
                              was_over / (was_over - is_over)),
                (uint8_t)(edge_bit | (is_closed ? before->edges & from[i].edges : 0)),
                before->side};
        }
        to[kept] = from[i];
        kept += is_over <= 0;
        was_over = is_over;
    }
    return kept;
}

static vec3 edge_of(const near_triangle *face, int index)
{
    return v3_sub(face->corners[(index + 1) % 3], face->corners[index]);
}

static vec3 normal_at(const near_triangle *face, const feature *shown, clipped_corner corner)
{
    if (corner.edges & (corner.edges - 1)) {
        return v3_neg(shown->normal);
    }
    const int next = corner.side + 1 < shown->count ? corner.side + 1 : 0;
    const vec3 across = v3_cross(edge_of(face, corner.edges / 2),
                                 v3_sub(shown->corners[next], shown->corners[corner.side]));
    return v3_scale(across, sign_float(v3_dot(across, face->normal)));
}

lowest_point clip_to_face(const near_triangle *face, const solid *shape, pose at, float margin,
                          float overhang, manifold *result)
{
    feature shown;
    feature_towards(shape, &at, v3_neg(face->normal), &shown);
    clipped_corner corners[2][MOST_CORNERS];
    int count = shown.count;
    for (int i = 0; i < count; i++) {
        corners[1][i] = (clipped_corner){shown.corners[i], 0, (uint8_t)i};
    }
    for (int i = 0; i < 3 && count > 0; i++) {
        const vec3 out =
            v3_cross(edge_of(face, i), face->is_reversed ? v3_neg(face->normal) : face->normal);
        const float offset =
            v3_dot(out, face->corners[i]) + (overhang > 0 ? overhang * v3_length(out) : 0);
        count =
            cut(corners[!(i & 1)], count, shown.count > 2, out, offset, 1U << i, corners[i & 1]);
    }
    manifold_point points[MOST_CORNERS];
    const clipped_corner *lowest = NULL;
    int near = 0;
    result->separation = margin;
    for (int i = 0; i < count; i++) {
        const float gap = v3_dot(face->normal, corners[0][i].position) - face->height;
        points[near] = (manifold_point){corners[0][i].position, gap};
        near += gap < margin;
        lowest = gap < result->separation ? &corners[0][i] : lowest;
        result->separation = min_float(gap, result->separation);
    }
    result->normal = face->normal;
    result->count = 0;
    lowest_point found = {.is_on_side = shown.count == 2};
    if (lowest) {
        manifold_keep(result, points, near, margin);
        while (found.index + 1 < result->count &&
               result->points[found.index].separation > result->separation) {
            found.index++;
        }
        found.edges = lowest->edges;
        found.normal = found.edges ? normal_at(face, &shown, *lowest) : face->normal;
    }
    return found;
}
