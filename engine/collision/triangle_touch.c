// The contact of a convex solid with one of the triangles near it, as if no other were there.
#include "collision/triangle_touch.h"

#include <string.h>

#include "collision/feature.h"
#include "collision/over_face.h"
#include "collision/segments.h"
#include "collision/sweep.h"
#include "collision/triangle_round.h"
#include "geometry/shared.h"

// No true normal on a smooth triangle leans further than this from its own: twice SMOOTH_COSINE's.
static const float smooth_reach_cosine = 0.69F;

// Of the thickness. A solid that moves less in a step passes over nothing that it is not over at
// the start or the end.
static const float slow_share = 0.5F;

// Of the skin. A point that is within this of being the solid's lowest stands for that.
static const float lowest_share = 0.1F;

static void move_to_start(const mesh_probe *probe, patch *made)
{
    for (int i = 0; i < made->touch.count; i++) {
        vec3 *position = &made->touch.points[i].position;
        *position = v3_sub_scaled(*position, probe->travel, made->share);
    }
}

static lowest_point touch_face_at(const mesh_probe *probe, const near_triangle *each, float share,
                                  float overhang, patch *made)
{
    const pose at = {v3_scale(probe->travel, share), probe->at.rotation};
    const float rise = v3_dot(each->normal, probe->travel);
    const float margin = probe->margin + max_float(-rise, 0) + rise * share;
    lowest_point lowest = {0};
    if (probe->shape->radius > 0) {
        const solid face = solid_of_triangle(each->corners);
        collide_round_over_face(&face, probe->shape, at, each->normal, margin, &made->touch);
    } else {
        lowest = clip_to_face(each, probe->shape, at, margin, overhang, &made->touch);
    }
    made->share = share;
    move_to_start(probe, made);
    made->touch.separation = FLT_MAX;
    // The plane is known better than a large triangle's corners give it.
    for (int i = 0; i < made->touch.count; i++) {
        manifold_point *point = &made->touch.points[i];
        point->separation = v3_dot(each->normal, point->position) - each->height;
        made->touch.separation = min_float(point->separation, made->touch.separation);
    }
    made->is_face = made->touch.separation < each->gap + lowest_share * probe->skin;
    memcpy(made->feature, each->corners, sizeof made->feature);
    return lowest;
}

void touch_face(const mesh_probe *probe, const near_triangle *each, patch *made)
{
    touch_face_at(probe, each, each->share, 0, made);
}

static void find_feature(const vec3 corners[3], patch *made)
{
    const vec3 normal = made->touch.normal;
    const vec3 top = corners[v3_greatest_axis((vec3){
        v3_dot(normal, corners[0]), v3_dot(normal, corners[1]), v3_dot(normal, corners[2])})];
    for (int i = 0; i < 3; i++) {
        const vec3 edge = v3_sub(top, corners[i]);
        const float drop = v3_dot(normal, edge);
        const bool is_level = drop * drop < FEATURE_SLOPE * FEATURE_SLOPE * v3_length_squared(edge);
        made->feature[i] = is_level ? corners[i] : top;
    }
}

static segment segment_between(vec3 from, vec3 to)
{
    const vec3 half = v3_scale(v3_sub(to, from), 0.5F);
    return (segment){v3_add(from, half), v3_normalise(half), v3_length(half)};
}

// A cylinder that lies across an edge touches it with another line of its side than the lowest.
static bool lay_across_edge(const mesh_probe *probe, const near_triangle *each, lowest_point lowest,
                            patch *made)
{
    const pose at = {v3_scale(probe->travel, made->share), probe->at.rotation};
    feature side;
    feature_towards(probe->shape, &at, v3_neg(lowest.normal), &side);
    if (side.count != 2) {
        return false;
    }
    const uint32_t edge = lowest.edges / 2;
    vec3 on_side;
    vec3 on_edge;
    segments_nearest(segment_between(side.corners[0], side.corners[1]),
                     segment_between(each->corners[edge], each->corners[(edge + 1) % 3]), &on_side,
                     &on_edge);
    if (v3_length(v3_cross(v3_sub(on_side, on_edge), lowest.normal)) > probe->skin) {
        return false;
    }
    on_side = v3_sub(on_side, at.position);
    made->touch.separation = v3_dot(lowest.normal, v3_sub(on_side, on_edge));
    made->touch.points[0] = (manifold_point){on_side, made->touch.separation};
    made->touch.count = 1;
    return true;
}

// Gives the points over a smooth face the normal of their lowest. Returns false if it is not known.
static bool lean_on_edge(const mesh_probe *probe, const near_triangle *each, lowest_point lowest,
                         patch *made)
{
    const float length = v3_length(lowest.normal);
    if (!(v3_dot(lowest.normal, each->normal) > smooth_reach_cosine * length)) {
        return false;
    }
    lowest.normal = v3_scale(lowest.normal, 1 / length);
    const bool is_at_corner = lowest.edges & (lowest.edges - 1);
    if (solid_has_rim(probe->shape) && !is_at_corner &&
        !(lowest.is_on_side && lowest.edges && probe->shape->kind == SOLID_CYLINDER &&
          lay_across_edge(probe, each, lowest, made))) {
        return false;
    }
    made->touch.normal = lowest.normal;
    find_feature(each->corners, made);
    return true;
}

// Tries to do without a search, for a slow solid with no radius. A curve may dip between the faces
// on either side of an edge, and be over neither.
static bool face_suffices(const mesh_probe *probe, const near_triangle *each, float bend,
                          lowest_point lowest, patch *made)
{
    const solid *shape = probe->shape;
    const float travel = v3_length(probe->travel);
    if (shape->radius > 0 || travel > slow_share * solid_thickness(shape)) {
        return false;
    }
    if (made->touch.count > 0) {
        return lean_on_edge(probe, each, lowest, made);
    }
    const float curve = shape->kind == SOLID_ELLIPSOID
                            ? v3_length_squared(shape->core) / v3_least(shape->core)
                            : solid_has_rim(shape) * shape->core.x;
    if (curve == 0 && travel < probe->margin) {
        return true;
    }
    patch wider;
    touch_face_at(probe, each, 0.5F, curve * bend + travel / 2, &wider);
    // What is too high to be reached in this step can wait for the next.
    return wider.touch.separation > curve * bend * bend + travel * bend + probe->margin / 2 -
                                        min_float(v3_dot(each->normal, probe->travel), 0) &&
           (travel > probe->margin / 2 || wider.touch.count == 0);
}

void touch_triangle(const mesh_probe *probe, const near_triangle *each, float bend, manifold *face,
                    patch *made)
{
    const lowest_point lowest = touch_face_at(probe, each, each->share, 0, made);
    *face = made->touch;
    if (each->is_smooth && (made->is_face || face_suffices(probe, each, bend, lowest, made))) {
        return;
    }
    const solid triangle = solid_of_triangle(each->corners);
    patch whole;
    whole.share = collide_moving(&triangle, probe->shape, (pose){V3_ZERO, probe->at.rotation},
                                 probe->travel, probe->margin, probe->skin / 2, &whole.touch);
    const float lean = v3_dot(whole.touch.normal, each->normal);
    const bool is_from_below =
        probe->mesh->kind == ORR_GEOMETRY_HEIGHTFIELD && lean < -FEATURE_SLOPE;
    if (whole.touch.count == 0) {
        made->touch.count = 0;
    } else if (!is_from_below && (!each->is_smooth || lean > smooth_reach_cosine)) {
        whole.is_face = lean > SAME_NORMAL_COSINE;
        whole.touch.normal = whole.is_face ? each->normal : whole.touch.normal;
        move_to_start(probe, &whole);
        find_feature(each->corners, &whole);
        *made = whole;
    }
}
