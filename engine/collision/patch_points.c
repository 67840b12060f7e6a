// Choosing, of the many points that a solid has on near-coplanar triangles, the few that hold it.
#include "collision/patch_points.h"

// Points that stray from a line by less than this share of its length lie on it.
static const float line_share = 2e-3F;

// A point in the plane of the patch, with its separation as z.
static vec3 flatten(const manifold_point *point, vec3 tangent, vec3 bitangent)
{
    return (vec3){v3_dot(point->position, tangent), v3_dot(point->position, bitangent),
                  point->separation};
}

static int farthest_from(const vec3 *flat, int count, vec3 from)
{
    int best = 0;
    float most = -1;
    for (int i = 0; i < count; i++) {
        const vec3 offset = v3_sub(flat[i], from);
        const float distance = offset.x * offset.x + offset.y * offset.y;
        best = distance > most ? i : best;
        most = max_float(distance, most);
    }
    return best;
}

// Measures x along the line between two points, as a share of it, and y across in the same unit.
// z becomes the height over that line. Points that are too close together are left at x = y = 0.
static void measure_from_line(vec3 *flat, int count, int first, int second, float tolerance)
{
    const vec3 start = flat[first];
    const vec3 line = v3_sub(flat[second], start);
    const float length_squared = line.x * line.x + line.y * line.y;
    const float scale = length_squared > 16 * tolerance * tolerance ? 1 / length_squared : 0;
    for (int i = 0; i < count; i++) {
        const vec3 offset = v3_sub(flat[i], start);
        const float along = (offset.x * line.x + offset.y * line.y) * scale;
        flat[i] = (vec3){along, (offset.y * line.x - offset.x * line.y) * scale,
                         offset.z - along * line.z};
    }
}

// The height at which the line and one outer point hold a point on the same side. Beyond their
// triangle they do so only if it is no lower than any of them.
static float height_held(vec3 point, vec3 outer)
{
    const float out = point.y / outer.y;
    const float along = point.x - out * outer.x;
    return along > -0.1F && along + out < 1.1F ? out * outer.z : max_float(outer.z, 0);
}

void point_pool_take_outline(point_pool *pool, float tolerance, manifold *result)
{
    const int count = pool->count;
    result->count = 0;
    pool->count = 0;
    if (count <= 1) {
        result->points[0] = pool->points[0];
        result->count = count;
        return;
    }
    const vec3 tangent = v3_perpendicular(result->normal);
    const vec3 bitangent = v3_cross(result->normal, tangent);
    vec3 flat[sizeof pool->points / sizeof *pool->points];
    for (int i = 0; i < count; i++) {
        flat[i] = flatten(&pool->points[i], tangent, bitangent);
    }
    const int first = farthest_from(flat, count, flat[0]);
    const int second = farthest_from(flat, count, flat[first]);
    measure_from_line(flat, count, first, second, tolerance);
    int outermost[2] = {-1, -1};
    float widths[2] = {line_share, line_share};
    for (int i = 0; i < count; i++) {
        const int side = flat[i].y < 0;
        outermost[side] = fabsf(flat[i].y) > widths[side] ? i : outermost[side];
        widths[side] = max_float(fabsf(flat[i].y), widths[side]);
    }
    const int chosen[4] = {first, flat[second].x > 0 ? second : -1, outermost[0], outermost[1]};
    for (int i = 0; i < 4; i++) {
        if (chosen[i] >= 0) {
            result->points[result->count++] = pool->points[chosen[i]];
        }
    }
    for (int i = 0; i < count; i++) {
        const int outer = outermost[flat[i].y < 0];
        if (flat[i].z < (outer < 0 ? 0 : height_held(flat[i], flat[outer])) - tolerance) {
            pool->points[pool->count++] = pool->points[i];
        }
    }
    if (pool->count + result->count <= MANIFOLD_MAX_POINTS) {
        while (pool->count > 0) {
            result->points[result->count++] = pool->points[--pool->count];
        }
    }
}

static void append(point_pool *pool, const manifold *added)
{
    for (int i = 0; i < added->count; i++) {
        pool->points[pool->count++] = added->points[i];
    }
}

void point_pool_add(point_pool *pool, const manifold *added, vec3 normal, float tolerance)
{
    if (pool->count + added->count > (int)(sizeof pool->points / sizeof *pool->points)) {
        manifold outlines[3] = {{.normal = normal}, {.normal = normal}, {.normal = normal}};
        for (int i = 0; i < 3; i++) {
            point_pool_take_outline(pool, tolerance, &outlines[i]);
        }
        pool->count = 0;
        for (int i = 0; i < 3; i++) {
            append(pool, &outlines[i]);
        }
    }
    append(pool, added);
}
