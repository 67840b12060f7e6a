// A solid as collision sees it.
#include "geometry/solid.h"

#include "geometry/shared.h"
#include "geometry/solid_support.h"

// Beyond any bounds, yet small enough that sums and areas stay finite.
static const float endless = 1e15F;

solid solid_from_def(const orr_shape_def *def)
{
    const float radius = (float)def->radius;
    const float half_height = (float)def->half_height;
    switch (def->kind) {
    case ORR_SHAPE_SPHERE:
        return solid_of_ball(radius);
    case ORR_SHAPE_CAPSULE:
        return (solid){.kind = SOLID_CAPSULE, .core = {0, half_height, 0}, .radius = radius};
    case ORR_SHAPE_CYLINDER:
        return (solid){.kind = SOLID_CYLINDER, .core = {radius, half_height, radius}};
    case ORR_SHAPE_CONE:
        return (solid){.kind = SOLID_CONE, .core = {radius, half_height, radius}};
    case ORR_SHAPE_BOX:
        return (solid){.kind = SOLID_BOX, .core = v3_narrow(def->half_extents)};
    case ORR_SHAPE_ELLIPSOID:
        return (solid){.kind = SOLID_ELLIPSOID, .core = v3_narrow(def->radii)};
    case ORR_SHAPE_GEOMETRY:
        return geometry_solid(def->geometry);
    default:
        return (solid){.kind = SOLID_PLANE};
    }
}

vec3 solid_support(const solid *shape, vec3 direction)
{
    const vec3 core = shape->core;
    if (shape->kind == SOLID_BOX) {
        return (vec3){copysignf(core.x, direction.x), copysignf(core.y, direction.y),
                      copysignf(core.z, direction.z)};
    }
    if (shape->kind == SOLID_HULL) {
        return shape->hull->vertices[hull_farthest_vertex(shape->hull, direction)];
    }
    const orr_vec3 way = d3_widen(direction);
    const orr_vec3 point = core_support(shape, way);
    return v3_narrow(shape->radius > 0 ? d3_add_scaled(point, way, shape->radius / d3_length(way))
                                       : point);
}

MATH_INLINE vec3 reach_of_box(vec3 reach, vec3 half_extents, quat rotation)
{
    vec3 axes[3];
    quat_axes(rotation, axes);
    reach = v3_add_scaled(reach, v3_abs(axes[0]), half_extents.x);
    reach = v3_add_scaled(reach, v3_abs(axes[1]), half_extents.y);
    return v3_add_scaled(reach, v3_abs(axes[2]), half_extents.z);
}

static aabb bounds_of_box(aabb box, pose at)
{
    return aabb_around(
        pose_apply(at, v3_scale(v3_add(box.high, box.low), 0.5F)),
        reach_of_box(V3_ZERO, v3_scale(v3_sub(box.high, box.low), 0.5F), at.rotation));
}

static aabb bounds_of_points(const vec3 *points, uint32_t count, pose at)
{
    vec3 axes[3];
    quat_axes(at.rotation, axes);
    aabb box = {v3_all(FLT_MAX), v3_all(-FLT_MAX)};
    for (uint32_t i = 0; i < count; i++) {
        const vec3 point =
            v3_add_scaled(v3_add_scaled(v3_scale(axes[0], points[i].x), axes[1], points[i].y),
                          axes[2], points[i].z);
        box = aabb_union(box, (aabb){point, point});
    }
    return (aabb){v3_add(box.low, at.position), v3_add(box.high, at.position)};
}

static aabb bounds_of_rims(const solid *shape, pose at)
{
    vec3 axes[3];
    quat_axes(at.rotation, axes);
    const vec3 squares = v3_add(v3_mul(axes[0], axes[0]), v3_mul(axes[2], axes[2]));
    const vec3 reach =
        v3_scale((vec3){sqrtf(squares.x), sqrtf(squares.y), sqrtf(squares.z)}, shape->core.x);
    return aabb_union(aabb_around(v3_sub_scaled(at.position, axes[1], shape->core.y), reach),
                      aabb_around(v3_add_scaled(at.position, axes[1], shape->core.y),
                                  shape->kind == SOLID_CONE ? V3_ZERO : reach));
}

aabb solid_bounds(const solid *shape, pose at)
{
    switch (shape->kind) {
    case SOLID_PLANE:
        return aabb_around(V3_ZERO, v3_all(endless));
    case SOLID_HEIGHTFIELD:
    case SOLID_MESH:
        return bounds_of_box(geometry_solid_bounds(shape->geometry), at);
    case SOLID_TRIANGLE:
        return bounds_of_points(shape->corners, 3, at);
    case SOLID_HULL:
        return bounds_of_points(shape->hull->vertices, shape->hull->vertex_count, at);
    case SOLID_CYLINDER:
    case SOLID_CONE:
        return bounds_of_rims(shape, at);
    default:
        break;
    }
    vec3 reach = v3_all(shape->radius);
    if (shape->kind == SOLID_ELLIPSOID) {
        const sym3 spread = sym_from_principal(at.rotation, v3_mul(shape->core, shape->core));
        reach = (vec3){sqrtf(spread.xx), sqrtf(spread.yy), sqrtf(spread.zz)};
    } else if (shape->kind != SOLID_SPHERE) {
        reach = reach_of_box(reach, shape->core, at.rotation);
    }
    return aabb_around(at.position, reach);
}

bool plane_reaches(pose at, const aabb *box)
{
    const vec3 normal = quat_rotate(at.rotation, (vec3){0, 1, 0});
    const vec3 lowest = {normal.x > 0 ? box->low.x : box->high.x,
                         normal.y > 0 ? box->low.y : box->high.y,
                         normal.z > 0 ? box->low.z : box->high.z};
    return v3_dot(normal, v3_sub(lowest, at.position)) <= 0;
}

float solid_turning_speed(const solid *shape, pose at, vec3 spin)
{
    const vec3 own_spin = quat_unrotate(at.rotation, spin);
    float fastest = 0;
    // Opposite corners move alike, so four of them stand for all eight.
    for (int corner = 0; corner < 4; corner++) {
        const vec3 signs = {1, corner & 1 ? -1.0F : 1.0F, corner & 2 ? -1.0F : 1.0F};
        const vec3 velocity = v3_cross(own_spin, v3_mul(signs, shape->core));
        fastest = max_float(fastest, v3_length_squared(velocity));
    }
    fastest = sqrtf(fastest);
    if (shape->kind == SOLID_ELLIPSOID) {
        // A turn about one axis changes the outline only as far as the other two radii differ.
        const vec3 r = shape->core;
        const vec3 unevenness = {r.y - r.z, r.z - r.x, r.x - r.y};
        fastest = min_float(fastest, v3_dot(v3_abs(own_spin), v3_abs(unevenness)));
    } else if (solid_has_rim(shape)) {
        // A turn about its axis changes nothing.
        fastest = min_float(fastest, sqrtf(own_spin.x * own_spin.x + own_spin.z * own_spin.z) *
                                         solid_turning_radius(shape));
    }
    return fastest + v3_length(v3_cross(spin, at.position));
}
