// How two shapes of any kind of system meet.
#include "core/shape_view.h"

#include "collision/cast.h"
#include "collision/manifold.h"
#include "collision/regions.h"
#include "core/system.h"
#include "geometry/shared.h"

static const double flat_tolerance_m = 1e-6;

enum {
    /// These bound the work of one crossing.
    MOST_FLAT_LOOKS = 256,
    MOST_CROSSED_TRIANGLES = 4096,
};

aabb view_bounds(const orr_system *system, const shape_view *shape)
{
    if (shape->region ? shape->region->form == REGION_HALF_PLANE
                      : shape->solid->kind == SOLID_PLANE) {
        return system_bounds(system);
    }
    if (shape->solid) {
        return solid_bounds(shape->solid, shape->at);
    }
    const bounds2 flat = region_bounds(shape->region, shape->flat_at);
    return (aabb){v3_narrow(d2_lift(flat.low)), v3_narrow(d2_lift(flat.high))};
}

static double flat_distance(const orr_system *system, const shape_view *a, const shape_view *b,
                            orr_vec2 shift, double reach)
{
    const double tolerance = flat_tolerance_m * system->settings.units_per_metre;
    region_contacts found;
    collide_regions(a->region, a->flat_at, b->region,
                    (pose2){d2_add(b->flat_at.position, shift), b->flat_at.turn},
                    (region_limits){reach + tolerance, tolerance, 10 * tolerance}, &found);
    return found.distance;
}

static bool is_convex(const solid *shape)
{
    return shape->kind != SOLID_PLANE && !solid_is_made_of_triangles(shape);
}

// A convex solid in the frame of a mesh.
typedef struct near_search {
    const solid *shape;
    pose at;
    float distance;
} near_search;

static bool is_clear_of(void *context, const facet *each)
{
    const near_search *search = context;
    const solid triangle = solid_of_triangle(each->corners);
    vec3 normal;
    return separation_between(&triangle, (pose){V3_ZERO, QUAT_IDENTITY}, search->shape, search->at,
                              &normal) >= search->distance;
}

bool shapes_are_within(const orr_system *system, const shape_view *a, const shape_view *b,
                       double distance)
{
    if (a->region) {
        return flat_distance(system, a, b, D2_ZERO, distance) < distance;
    }
    const shape_view *convex = is_convex(b->solid) ? b : a;
    const shape_view *other = convex == b ? a : b;
    if (!is_convex(convex->solid)) {
        return false;
    }
    if (solid_is_made_of_triangles(other->solid)) {
        near_search search = {convex->solid, pose_within(other->at, convex->at), (float)distance};
        const aabb box = aabb_grow(solid_bounds(search.shape, search.at), search.distance);
        return !geometry_walk(other->solid->geometry, box, is_clear_of, &search);
    }
    // Most shapes in a sensor are well inside, which the ball that they hold shows for much less.
    const solid ball = solid_of_ball(solid_thickness(convex->solid));
    vec3 normal;
    return (convex->solid->kind != SOLID_SPHERE &&
            separation_between(other->solid, other->at, &ball, convex->at, &normal) < 0) ||
           separation_between(a->solid, a->at, b->solid, b->at, &normal) < (float)distance;
}

// Counting crossings would be exact for a closed mesh, but would take in all that is behind an open
// one.
bool shape_is_enclosed(const shape_view *by, const shape_view *shape)
{
    if (!by->solid || !solid_is_made_of_triangles(by->solid) || !is_convex(shape->solid)) {
        return false;
    }
    const orr_geometry *geometry = by->solid->geometry;
    const vec3 origin = pose_within(by->at, shape->at).position;
    const aabb box = geometry_solid_bounds(geometry);
    const float reach = 2 * v3_length(v3_sub(box.high, box.low));
    const int directions = by->solid->kind == SOLID_HEIGHTFIELD ? 1 : 6;
    bool is_enclosed = aabb_room_within(box, (aabb){origin, origin}) >= 0;
    for (int i = 0; i < directions && is_enclosed; i++) {
        facet_hit hit;
        is_enclosed =
            geometry_cast_ray(geometry, origin, v3_along((i + 1) % 3, i < 3 ? 1 : -1), reach, &hit);
    }
    return is_enclosed;
}

// Goes back along the way by the gap, and by a depth within which neither shape can pass the other.
static bool regions_crossed(const orr_system *system, const shape_view *a, const shape_view *b,
                            orr_vec2 travel)
{
    const double length = d2_length(travel);
    const double depth = max_double(a->region->core_radius, b->region->core_radius);
    double back = 0;
    for (int look = 0; look < MOST_FLAT_LOOKS && back < length; look++) {
        const double gap =
            flat_distance(system, a, b, d2_scale(travel, -back / length), length - back);
        if (gap < 0) {
            return true;
        }
        back += gap + depth;
    }
    return false;
}

bool shapes_crossed(const orr_system *system, const shape_view *a, const shape_view *b,
                    orr_vec3 travel)
{
    if (a->region) {
        return regions_crossed(system, a, b, d2_flatten(travel));
    }
    const shape_view *mover = is_convex(b->solid) ? b : a;
    const shape_view *target = mover == b ? a : b;
    const double length = d3_length(travel);
    // In a shorter way it can only have grazed.
    if (!is_convex(mover->solid) || length <= solid_thickness(mover->solid)) {
        return false;
    }
    const orr_vec3 way = mover == b ? travel : d3_neg(travel);
    const cast_path path = {d3_sub(d3_widen(mover->at.position), way), d3_scale(way, 1 / length),
                            length};
    int64_t budget = MOST_CROSSED_TRIANGLES;
    cast_hit hit;
    return cast_solid_at(target->solid, target->at, mover->solid, mover->at.rotation, &path,
                         &budget, &hit) &&
           hit.distance > 0;
}
