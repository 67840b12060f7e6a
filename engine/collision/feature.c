// Finding the feature that a solid shows in a direction.
#include "collision/feature.h"

#include "geometry/solid_support.h"

// In radians. A disc that tilts by less keeps its corners where they are, so that one which stands
// still is not shaken by rounding.
static const float least_disc_tilt = 2e-4F;

static void set_rim(feature *disc, vec3 first)
{
    const float diagonal = 0.70710678F;
    const vec3 second = v3_cross(disc->normal, first);
    const vec3 arms[4] = {first, v3_scale(v3_add(first, second), diagonal), second,
                          v3_scale(v3_sub(second, first), diagonal)};
    disc->count = 8;
    for (int i = 0; i < 4; i++) {
        disc->corners[i] = v3_add_scaled(disc->centre, arms[i], disc->radius);
        disc->corners[i + 4] = v3_sub_scaled(disc->centre, arms[i], disc->radius);
    }
}

void feature_aim_disc(feature *disc, vec3 direction)
{
    const vec3 hinge = v3_cross(disc->normal, direction);
    if (disc->radius > 0 && v3_length_squared(hinge) > least_disc_tilt * least_disc_tilt) {
        set_rim(disc, v3_normalise(v3_cross(hinge, disc->normal)));
    }
}

bool shows_disc(const solid *shape, vec3 direction)
{
    const float across = sqrtf(direction.x * direction.x + direction.z * direction.z);
    if (shape->kind == SOLID_CYLINDER) {
        return fabsf(direction.y) > across;
    }
    const vec3 side = v3_normalise((vec3){2 * shape->core.y, shape->core.x, 0});
    return -direction.y > side.x * across + side.y * direction.y;
}

static void feature_of_rims(const solid *shape, vec3 direction, feature *found)
{
    const float radius = shape->core.x;
    const float half_height = shape->core.y;
    const float across = sqrtf(direction.x * direction.x + direction.z * direction.z);
    const bool is_disc = shows_disc(shape, direction);
    const vec3 outward = across > (is_disc ? least_disc_tilt : 0)
                             ? (vec3){direction.x / across, 0, direction.z / across}
                             : (vec3){1, 0, 0};
    if (is_disc) {
        found->normal.y = sign_float(direction.y);
        found->centre = v3_scale(found->normal, half_height);
        found->radius = radius;
        set_rim(found, outward);
        return;
    }
    found->count = 2;
    found->corners[0] = v3_add_scaled((vec3){0, -half_height, 0}, outward, radius);
    found->corners[1] =
        v3_add_scaled((vec3){0, half_height, 0}, outward, shape->kind == SOLID_CONE ? 0 : radius);
}

static void feature_of_box(vec3 half, vec3 direction, feature *found)
{
    const int axis = v3_greatest_axis(v3_abs(direction));
    const float side = sign_float(v3_get(direction, axis));
    found->normal = v3_along(axis, side);
    const vec3 middle = v3_mul(found->normal, half);
    const vec3 across = v3_mul(v3_along((axis + 1) % 3, side), half);
    const vec3 along = v3_mul(v3_along((axis + 2) % 3, 1), half);
    found->count = 4;
    found->corners[0] = v3_sub(v3_sub(middle, across), along);
    found->corners[1] = v3_sub(v3_add(middle, across), along);
    found->corners[2] = v3_add(v3_add(middle, across), along);
    found->corners[3] = v3_add(v3_sub(middle, across), along);
}

static void feature_of_triangle(const vec3 corners[3], vec3 direction, feature *found)
{
    const vec3 area = v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0]));
    const bool is_back = v3_dot(area, direction) < 0;
    found->count = 3;
    found->corners[0] = corners[0];
    found->corners[1] = corners[is_back ? 2 : 1];
    found->corners[2] = corners[is_back ? 1 : 2];
    if (v3_length_squared(area) > 0) {
        found->normal = v3_normalise(is_back ? v3_neg(area) : area);
    }
}

// The vertex of the corner that follows one round its face, or else comes before it.
MATH_INLINE uint32_t vertex_beside(const hull *shape, uint32_t corner, bool follows)
{
    const hull_face *face = &shape->faces[shape->corners[corner].face];
    const uint32_t last = face->first + face->count - 1;
    if (follows) {
        return shape->corners[corner == last ? face->first : corner + 1].vertex;
    }
    return shape->corners[corner == face->first ? last : corner - 1].vertex;
}

MATH_INLINE float facing_at(const hull *shape, uint32_t corner, vec3 direction)
{
    return v3_dot(shape->faces[shape->corners[corner].face].normal, direction);
}

static uint32_t corner_of_nearest_face(const hull *shape, vec3 direction)
{
    const hull_face *best = shape->faces;
    for (uint32_t i = 1; i < shape->face_count; i++) {
        const hull_face *face = &shape->faces[i];
        best = v3_dot(face->normal, direction) > v3_dot(best->normal, direction) ? face : best;
    }
    return best->first;
}

// A corner of the face that holds the farthest vertex, and the flattest edge there: a hull that
// lies on an edge needs both its ends.
static uint32_t leading_corner(const hull *shape, vec3 direction)
{
    const uint32_t top = hull_farthest_vertex(shape, direction);
    const uint32_t first = shape->first_corners[top];
    // A vertex that barely stands out of a face is the corner of none.
    if (!first) {
        return corner_of_nearest_face(shape, direction);
    }
    uint32_t best = first - 1;
    float least = FLT_MAX;
    for (uint32_t next = first; next; next = shape->corners[next - 1].next) {
        const vec3 edge =
            v3_sub(shape->vertices[vertex_beside(shape, next - 1, true)], shape->vertices[top]);
        const float rise = v3_dot(edge, direction);
        const float slope_squared = rise * rise / v3_length_squared(edge);
        best = slope_squared < least ? next - 1 : best;
        least = min_float(slope_squared, least);
    }
    // Of the two faces along that edge, the other may look more nearly in the direction.
    const uint32_t end = vertex_beside(shape, best, true);
    for (uint32_t next = first; next; next = shape->corners[next - 1].next) {
        if (vertex_beside(shape, next - 1, false) == end) {
            return facing_at(shape, next - 1, direction) > facing_at(shape, best, direction)
                       ? next - 1
                       : best;
        }
    }
    return best;
}

static void feature_of_hull(const hull *shape, vec3 direction, feature *found)
{
    const uint32_t leader = leading_corner(shape, direction);
    const hull_face *face = &shape->faces[shape->corners[leader].face];
    const hull_corner *corners = &shape->corners[face->first];
    const bool is_whole = face->count <= FEATURE_MAX_CORNERS;
    found->normal = face->normal;
    found->count = is_whole ? (int)face->count : FEATURE_MAX_CORNERS;
    for (uint32_t i = 0; i < (uint32_t)found->count; i++) {
        const uint32_t place =
            is_whole ? i
                     : (leader - face->first + i * face->count / FEATURE_MAX_CORNERS) % face->count;
        // The corners of a face that was merged from several are only nearly in its plane.
        const vec3 vertex = shape->vertices[corners[place].vertex];
        found->corners[i] =
            v3_add_scaled(vertex, face->normal, face->offset - v3_dot(face->normal, vertex));
    }
}

static void feature_in_own_frame(const solid *shape, vec3 direction, feature *found)
{
    found->normal = found->centre = V3_ZERO;
    found->radius = 0;
    switch (shape->kind) {
    case SOLID_TRIANGLE:
        feature_of_triangle(shape->corners, direction, found);
        break;
    case SOLID_BOX:
        feature_of_box(shape->core, direction, found);
        break;
    case SOLID_HULL:
        feature_of_hull(shape->hull, direction, found);
        break;
    case SOLID_CYLINDER:
    case SOLID_CONE:
        feature_of_rims(shape, direction, found);
        break;
    case SOLID_ELLIPSOID:
        found->count = 1;
        found->corners[0] = v3_narrow(core_support(shape, d3_widen(direction)));
        break;
    default:
        found->count = shape->core.y > 0 ? 2 : 1;
        found->corners[0] = shape->core;
        found->corners[1] = v3_neg(shape->core);
    }
}

MATH_INLINE vec3 along_axes(const vec3 axes[3], vec3 own)
{
    return v3_add_scaled(v3_add_scaled(v3_scale(axes[0], own.x), axes[1], own.y), axes[2], own.z);
}

void feature_towards(const solid *shape, const pose *at, vec3 direction, feature *found)
{
    feature_in_own_frame(shape, at ? quat_unrotate(at->rotation, direction) : direction, found);
    if (!at) {
        return;
    }
    vec3 axes[3];
    quat_axes(at->rotation, axes);
    for (int i = 0; i < found->count; i++) {
        found->corners[i] = v3_add(at->position, along_axes(axes, found->corners[i]));
    }
    found->normal = along_axes(axes, found->normal);
    found->centre = v3_add_scaled(at->position, axes[1], found->centre.y);
}
