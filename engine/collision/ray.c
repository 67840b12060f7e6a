// Where a ray enters a solid. A convex one is an intersection of half spaces and quadrics, each of
// which cuts the ray down. All of that is in double, and by formula.
#include "collision/ray.h"

#include "geometry/shared.h"

// A ray that starts this far in, as a share of the coordinates, starts on the surface: a solid's
// sizes and pose have been rounded to float.
static const double surface_share = FLT_EPSILON;

enum {
    // A ray under a height field is given up after it has come out this often.
    MAX_EXITS = 8
};

// The part of an endless line that is inside all the bounds so far.
typedef struct chord {
    orr_vec3 origin, direction;
    double enters, leaves;
    orr_vec3 normal; ///< Where it enters; of any length.
} chord;

static orr_vec3 point_of(const chord *line, double distance)
{
    return d3_add_scaled(line->origin, line->direction, distance);
}

static bool is_entered(const chord *line)
{
    return line->enters > -DBL_MAX && line->enters <= line->leaves;
}

// Keeps what is under a plane: the line starts `height` over it, and climbs at `rate`.
static inline void clip_by_height(chord *line, orr_vec3 normal, double height, double rate)
{
    if (rate < 0) {
        const double crossing = height / -rate;
        if (crossing > line->enters) {
            line->enters = crossing;
            line->normal = normal;
        }
    } else if (rate > 0) {
        line->leaves = min_double(line->leaves, -height / rate);
    } else if (height > 0) {
        line->leaves = -DBL_MAX;
    }
}

static inline void clip_by_plane(chord *line, orr_vec3 normal, double offset)
{
    clip_by_height(line, normal, d3_dot(normal, line->origin) - offset,
                   d3_dot(normal, line->direction));
}

static inline void clip_by_slab(chord *line, orr_vec3 axis, double half)
{
    clip_by_plane(line, axis, half);
    clip_by_plane(line, d3_neg(axis), half);
}

// Keeps the points p, measured from (0, centre_y, 0), with weights . p^2 <= level. With a weight
// below 0 for y that is a double cone, of which the lower half is meant.
static void clip_by_quadric(chord *line, double centre_y, orr_vec3 weights, double level)
{
    // Measured from where the line passes nearest, a far origin cancels nothing.
    const orr_vec3 way = line->direction;
    const orr_vec3 start = {line->origin.x, line->origin.y - centre_y, line->origin.z};
    const double passing = -d3_dot(start, way);
    const orr_vec3 from = d3_add_scaled(start, way, passing);
    const double a = d3_dot(d3_mul(weights, way), way);
    const double half_b = d3_dot(d3_mul(weights, from), way);
    const double c = d3_dot(d3_mul(weights, from), from) - level;
    const double discriminant = half_b * half_b - a * c;
    if (a >= 0 && (discriminant < 0 || (a == 0 && half_b == 0))) {
        line->leaves = c > 0 ? -DBL_MAX : line->leaves;
        return;
    }
    const double q = -(half_b + (half_b < 0 ? -1 : 1) * sqrt(max_double(discriminant, 0)));
    const double roots[2] = {a == 0 ? (q < 0 ? -DBL_MAX : DBL_MAX) : q / a, q == 0 ? 0 : c / q};
    double enters = min_double(roots[0], roots[1]);
    double leaves = max_double(roots[0], roots[1]);
    if (a < 0) {
        const double first = enters;
        enters = way.y < 0 ? leaves : -DBL_MAX;
        leaves = way.y < 0 ? DBL_MAX : first;
    }
    line->leaves = min_double(line->leaves, passing + leaves);
    if (passing + enters > line->enters) {
        line->enters = passing + enters;
        line->normal = d3_mul(weights, d3_add_scaled(from, way, enters));
    }
}

// The line enters a capsule where it first enters one of its three parts.
static void clip_by_capsule(chord *line, double radius, double half_height)
{
    chord parts[3] = {*line, *line, *line};
    clip_by_quadric(&parts[0], half_height, (orr_vec3){1, 1, 1}, radius * radius);
    clip_by_quadric(&parts[1], -half_height, (orr_vec3){1, 1, 1}, radius * radius);
    clip_by_quadric(&parts[2], 0, (orr_vec3){1, 0, 1}, radius * radius);
    clip_by_slab(&parts[2], (orr_vec3){0, 1, 0}, half_height);
    line->enters = DBL_MAX;
    line->leaves = -DBL_MAX;
    for (int i = 0; i < 3; i++) {
        if (is_entered(&parts[i]) && parts[i].enters < line->enters) {
            *line = parts[i];
        }
    }
}

static void clip_by_cone(chord *line, double radius, double half_height)
{
    const double flare = radius / (2 * half_height);
    clip_by_slab(line, (orr_vec3){0, 1, 0}, half_height);
    clip_by_quadric(line, half_height, (orr_vec3){1, -flare * flare, 1}, 0);
    // At the very tip the gradient is rounding, and the axis will do.
    if (point_of(line, line->enters).y > half_height * (1 - surface_share)) {
        line->normal = (orr_vec3){0, 1, 0};
    }
}

static void clip_by_solid(chord *line, const solid *shape)
{
    const orr_vec3 core = d3_widen(shape->core);
    const double radius = shape->radius;
    switch (shape->kind) {
    case SOLID_BOX:
        clip_by_slab(line, (orr_vec3){1, 0, 0}, core.x);
        clip_by_slab(line, (orr_vec3){0, 1, 0}, core.y);
        clip_by_slab(line, (orr_vec3){0, 0, 1}, core.z);
        break;
    case SOLID_HULL:
        for (uint32_t i = 0; i < shape->hull->face_count && line->enters <= line->leaves; i++) {
            const hull_face *face = &shape->hull->faces[i];
            clip_by_plane(line, d3_widen(face->normal), face->offset);
        }
        break;
    case SOLID_CYLINDER:
        clip_by_slab(line, (orr_vec3){0, 1, 0}, core.y);
        clip_by_quadric(line, 0, (orr_vec3){1, 0, 1}, core.x * core.x);
        break;
    case SOLID_CONE:
        clip_by_cone(line, core.x, core.y);
        break;
    case SOLID_CAPSULE:
        clip_by_capsule(line, radius, core.y);
        break;
    case SOLID_ELLIPSOID:
        clip_by_quadric(
            line, 0,
            (orr_vec3){1 / (core.x * core.x), 1 / (core.y * core.y), 1 / (core.z * core.z)}, 1);
        break;
    case SOLID_SPHERE:
        clip_by_quadric(line, 0, (orr_vec3){1, 1, 1}, radius * radius);
        break;
    default:
        clip_by_plane(line, (orr_vec3){0, 1, 0}, 0);
        break;
    }
}

static bool enter_convex(const solid *target, pose at, const cast_path *path, cast_hit *hit)
{
    chord line = {path->origin, path->direction, -DBL_MAX, DBL_MAX, D3_ZERO};
    clip_by_solid(&line, target);
    if (!is_entered(&line)) {
        return false;
    }
    hit->distance = max_double(line.enters, 0);
    hit->normal = line.normal;
    if (line.enters >= 0) {
        return true;
    }
    const orr_vec3 normal = d3_normalise(line.normal);
    const double coordinates =
        d3_length(d3_widen(at.position)) + d3_dot(d3_abs(normal), d3_abs(path->origin));
    return line.leaves > 0 && -line.enters <= surface_share * coordinates;
}

// How far the ray certainly goes before it is in `box`.
static double distance_before(const cast_path *path, const aabb *box)
{
    const orr_vec3 half = d3_scale(d3_widen(v3_sub(box->high, box->low)), 0.5);
    const orr_vec3 to_middle = d3_sub(d3_add(d3_widen(box->low), half), path->origin);
    const double radius = half.x + half.y + half.z;
    return max_double(d3_dot(to_middle, path->direction) - radius, 0);
}

static bool enter_triangles(const solid *target, const cast_path *path, cast_hit *hit)
{
    // Triangles are met in float, so a far origin is brought near first.
    double gone = distance_before(path, &target->geometry->bounds);
    for (int exits = 0; exits < MAX_EXITS && gone <= path->reach; exits++) {
        const vec3 origin = v3_narrow(d3_add_scaled(path->origin, path->direction, gone));
        const float reach = (float)((path->reach - gone) * (1 + 4 * FLT_EPSILON));
        facet_hit found;
        if (!geometry_cast_ray(target->geometry, origin, v3_narrow(path->direction), reach,
                               &found)) {
            break;
        }
        if (target->kind == SOLID_MESH || found.normal.y > 0) {
            hit->distance = gone + found.distance;
            hit->normal = d3_widen(found.normal);
            hit->triangle = found.number;
            return true;
        }
        // On to just above the surface.
        const double rounding = 8 * surface_share * (v3_length(origin) + found.distance);
        gone += found.distance +
                (rounding + FLT_MIN) / fabs(d3_dot(d3_widen(found.normal), path->direction));
    }
    return false;
}

// Most of the solids whose boxes a ray crosses are missed, and this spares turning it.
static bool passes_far_off(const solid *target, vec3 centre, const cast_path *path)
{
    const orr_vec3 off = d3_cross(d3_sub(d3_widen(centre), path->origin), path->direction);
    const float squared =
        target->kind == SOLID_CAPSULE
            ? (target->core.y + target->radius) * (target->core.y + target->radius)
            : v3_length_squared(target->core) + target->radius * target->radius;
    return d3_length_squared(off) > 1.001F * squared;
}

bool cast_ray_at(const solid *target, pose at, const cast_path *path, cast_hit *hit)
{
    if (target->kind >= SOLID_BOX && passes_far_off(target, at.position, path)) {
        return false;
    }
    const cast_path own = path_within(at, path);
    hit->triangle = 0;
    const bool enters = solid_is_made_of_triangles(target) ? enter_triangles(target, &own, hit)
                                                           : enter_convex(target, at, &own, hit);
    if (!enters || hit->distance > path->reach) {
        return false;
    }
    hit->point = d3_add_scaled(path->origin, path->direction, hit->distance);
    hit->normal = d3_normalise(dquat_rotate(dquat_widen(at.rotation), hit->normal));
    hit->depth = 0;
    return true;
}
