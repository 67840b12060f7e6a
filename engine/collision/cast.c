// Casts and overlaps of a convex solid. They rest on the gaps that contacts are made from, so a
// query and a step agree on what touches.
#include "collision/cast.h"

#include "collision/manifold.h"
#include "geometry/shared.h"

enum {
    // Flat faces take two. A curve that is only grazed quarters its gap with each.
    MAX_NEWTON_STEPS = 32,
    // Of a capsule's axis: down to float's rounding.
    MAX_HALVINGS = 22,
};

// Of the coordinates: what float's rounding can do to a gap.
static const float rounding_share = 4 * FLT_EPSILON;

// A path that closes on a surface more slowly than this runs along it, but for rounding.
static const double least_closing = 1e-6;

// In the frame of the target.
typedef struct solid_cast {
    const solid *shape;
    quat rotation;
    cast_path path;
    float radius; ///< Of a ball about its origin that holds it.
    float skin;
} solid_cast;

static const pose unmoved = {{0, 0, 0}, {0, 0, 0, 1}};

static float bounding_radius(const solid *shape)
{
    return v3_length(shape->core) + shape->radius;
}

// A capsule's manifold has the points that it would rest on, and may lack the nearest. That is
// found by bisection along its axis, and returned on the other solid.
static vec3 touch_of_capsule(const solid *capsule, pose at, const solid *other, pose other_at)
{
    const solid ball = solid_of_ball(capsule->radius);
    const vec3 axis = quat_rotate(at.rotation, (vec3){0, 1, 0});
    float along = 0;
    float step = capsule->core.y;
    for (int halvings = 0;; halvings++) {
        const pose centre = {v3_add_scaled(at.position, axis, along), at.rotation};
        vec3 normal;
        const float gap = separation_between(other, other_at, &ball, centre, &normal);
        const float slope = v3_dot(normal, axis);
        if (fabsf(slope) < least_closing || halvings == MAX_HALVINGS) {
            return v3_sub_scaled(centre.position, normal, ball.radius + gap);
        }
        step /= 2;
        along -= sign_float(slope) * step;
    }
}

// The middle of those points of the target that the shape is nearest to.
static vec3 point_of_touch(const solid *target, const solid_cast *cast, pose at, float gap)
{
    if (cast->shape->kind == SOLID_CAPSULE) {
        return touch_of_capsule(cast->shape, at, target, unmoved);
    }
    if (target->kind == SOLID_CAPSULE && gap > -2 * cast->skin) {
        return touch_of_capsule(target, unmoved, cast->shape, at);
    }
    const bool is_target_first = target->kind <= cast->shape->kind;
    const float margin = max_float(gap, 0) + 4 * cast->skin;
    manifold found;
    if (is_target_first) {
        collide(target, cast->shape, at, margin, &found);
    } else {
        collide(cast->shape, target, pose_within(at, unmoved), margin, &found);
    }
    float least = FLT_MAX;
    for (int i = 0; i < found.count; i++) {
        least = min_float(least, found.points[i].separation);
    }
    vec3 sum = V3_ZERO;
    float count = 0;
    for (int i = 0; i < found.count; i++) {
        const manifold_point *each = &found.points[i];
        if (each->separation <= least + cast->skin) {
            sum = v3_add(sum, is_target_first
                                  ? v3_sub_scaled(each->position, found.normal, each->separation)
                                  : pose_apply(at, each->position));
            count++;
        }
    }
    if (count > 0) {
        return v3_scale(sum, 1 / count);
    }
    const vec3 inwards =
        is_target_first ? quat_unrotate(at.rotation, v3_neg(found.normal)) : found.normal;
    return pose_apply(at, solid_support(cast->shape, inwards));
}

// Newton's method on the gap, which is convex along the path: so the root of each tangent comes no
// later than the touch, from either side. It aims a skin deep, to tell a hit from a graze.
// `from` is no later than the touch. The search is about `centre`, where float is finest.
static bool run_into(const solid *target, orr_vec3 centre, const solid_cast *cast, double from,
                     cast_hit *hit)
{
    const cast_path *path = &cast->path;
    const orr_vec3 origin = d3_sub(path->origin, centre);
    double touch = from;
    double gone = from;
    for (int step = 1; touch <= path->reach; step++) {
        const pose at = {v3_narrow(d3_add_scaled(origin, path->direction, gone)), cast->rotation};
        vec3 normal;
        const float gap = separation_between(target, unmoved, cast->shape, at, &normal);
        const double closing = -d3_dot(d3_widen(normal), path->direction);
        if (closing < least_closing) {
            return false;
        }
        const float skin =
            cast->skin + rounding_share * v3_dot(v3_abs(normal), v3_abs(at.position));
        touch = max_double(touch, gone + gap / closing);
        if (gap < -skin / 2 || step == MAX_NEWTON_STEPS) {
            hit->distance = touch;
            hit->normal = d3_widen(normal);
            hit->point = d3_add(centre, d3_widen(point_of_touch(target, cast, at, gap)));
            hit->depth = gone == 0 ? -gap : 0;
            return touch <= path->reach;
        }
        gone += (gap + skin) / closing;
    }
    return false;
}

// How far the cast goes, at least, before it meets a ball.
static double distance_before(const solid_cast *cast, orr_vec3 centre, float radius)
{
    const double passing = d3_dot(d3_sub(centre, cast->path.origin), cast->path.direction);
    return max_double(passing - (radius + cast->radius + cast->skin), 0);
}

static bool run_into_plane(const solid *plane, const solid_cast *cast, cast_hit *hit)
{
    const cast_path *path = &cast->path;
    if (-path->direction.y < least_closing) {
        return false;
    }
    const double from = max_double(path->origin.y - 2 * cast->radius, 0) / -path->direction.y;
    const orr_vec3 near = d3_add_scaled(path->origin, path->direction, from);
    return run_into(plane, (orr_vec3){near.x, 0, near.z}, cast, from, hit);
}

// A triangle as a solid about its first corner.
static solid centred_triangle(const facet *each, vec3 corners[3])
{
    for (int i = 0; i < 3; i++) {
        corners[i] = v3_sub(each->corners[i], each->corners[0]);
    }
    return solid_of_triangle(corners);
}

typedef struct triangle_cast {
    solid_cast cast; ///< Its reach shortens to the nearest hit.
    bool is_one_sided, has_hit;
    double skipped; ///< The walk starts this far along.
    float walk_reach;
    int64_t budget;
    cast_hit *hit;
} triangle_cast;

static void set_reach(triangle_cast *search, double reach)
{
    search->cast.path.reach = reach;
    search->walk_reach = (float)((reach - search->skipped) * (1 + rounding_share));
}

static bool cast_at_facet(void *context, const facet *each)
{
    triangle_cast *search = context;
    vec3 corners[3];
    const solid triangle = centred_triangle(each, corners);
    const orr_vec3 centre = d3_widen(each->corners[0]);
    const float radius = max_float(v3_length(corners[1]), v3_length(corners[2]));
    const orr_vec3 front = d3_widen(v3_cross(corners[1], corners[2]));
    cast_hit found = {.triangle = each->number};
    if (run_into(&triangle, centre, &search->cast, distance_before(&search->cast, centre, radius),
                 &found) &&
        !(search->is_one_sided && d3_dot(found.normal, front) < 0 &&
          d3_dot(search->cast.path.direction, front) > 0) &&
        (!search->has_hit || found.distance < search->hit->distance ||
         found.triangle < search->hit->triangle)) {
        *search->hit = found;
        search->has_hit = true;
        set_reach(search, found.distance);
    }
    return --search->budget >= 0;
}

static bool run_into_triangles(const solid *target, const solid_cast *cast, int64_t *budget,
                               cast_hit *hit)
{
    const aabb all = target->geometry->bounds;
    const vec3 half = v3_scale(v3_sub(all.high, all.low), 0.5F);
    triangle_cast search = {
        .cast = *cast,
        .is_one_sided = target->kind == SOLID_HEIGHTFIELD,
        .skipped = distance_before(cast, d3_widen(v3_add(all.low, half)), v3_length(half)),
        .budget = *budget,
        .hit = hit};
    set_reach(&search, cast->path.reach);
    const vec3 start =
        v3_narrow(d3_add_scaled(cast->path.origin, cast->path.direction, search.skipped));
    const aabb box = aabb_grow(solid_bounds(cast->shape, (pose){start, cast->rotation}),
                               4 * cast->skin + rounding_share * v3_length(start));
    if (search.walk_reach >= 0) {
        geometry_walk_path(target->geometry, box, v3_narrow(cast->path.direction),
                           &search.walk_reach, cast_at_facet, &search);
    }
    *budget = search.budget;
    return search.has_hit;
}

bool cast_solid_at(const solid *target, pose at, const solid *shape, quat rotation,
                   const cast_path *path, int64_t *budget, cast_hit *hit)
{
    const float radius = bounding_radius(shape);
    const solid_cast cast = {shape, quat_mul(quat_inverse(at.rotation), rotation),
                             path_within(at, path), radius,
                             cast_skin(shape) + rounding_share * radius};
    bool hits;
    hit->triangle = 0;
    if (solid_is_made_of_triangles(target)) {
        hits = run_into_triangles(target, &cast, budget, hit);
    } else if (target->kind == SOLID_PLANE) {
        hits = run_into_plane(target, &cast, hit);
    } else {
        hits = run_into(target, D3_ZERO, &cast,
                        distance_before(&cast, D3_ZERO, bounding_radius(target)), hit);
    }
    if (hits) {
        const orr_quat turn = dquat_widen(at.rotation);
        hit->point = d3_add(d3_widen(at.position), dquat_rotate(turn, hit->point));
        hit->normal = d3_normalise(dquat_rotate(turn, hit->normal));
    }
    return hits;
}

typedef struct triangle_overlap {
    const solid *shape;
    pose at;
    int64_t budget;
    bool overlaps;
} triangle_overlap;

static bool overlap_facet(void *context, const facet *each)
{
    triangle_overlap *search = context;
    vec3 corners[3];
    const solid triangle = centred_triangle(each, corners);
    const pose at = {v3_sub(search->at.position, each->corners[0]), search->at.rotation};
    vec3 normal;
    search->overlaps = separation_between(&triangle, unmoved, search->shape, at, &normal) < 0;
    return !search->overlaps && --search->budget >= 0;
}

static bool is_under_ground(const orr_geometry *field, vec3 point)
{
    facet_hit above;
    return point.y >= geometry_solid_bounds(field).low.y &&
           geometry_cast_ray(field, point, (vec3){0, 1, 0}, field->bounds.high.y - point.y, &above);
}

bool solid_overlaps(const solid *target, pose at, const solid *shape, pose shape_at,
                    int64_t *budget)
{
    if (!solid_is_made_of_triangles(target)) {
        vec3 normal;
        return separation_between(target, at, shape, shape_at, &normal) < 0;
    }
    triangle_overlap search = {shape, pose_within(at, shape_at), *budget, false};
    if (target->kind == SOLID_HEIGHTFIELD &&
        is_under_ground(target->geometry, search.at.position)) {
        return true;
    }
    geometry_walk(target->geometry, solid_bounds(shape, search.at), overlap_facet, &search);
    *budget = search.budget;
    return search.overlaps;
}

bool solids_overlap(const solid *a, pose at_a, const solid *b, pose at_b)
{
    int64_t budget = INT64_MAX;
    if (b->kind >= SOLID_BOX) {
        return solid_overlaps(a, at_a, b, at_b, &budget);
    }
    return a->kind >= SOLID_BOX && solid_overlaps(b, at_b, a, at_a, &budget);
}
