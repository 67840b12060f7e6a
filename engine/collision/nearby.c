// The triangles that a convex solid may touch in a step, and the side that it is on for each.
#include "collision/nearby.h"

#include "geometry/facets.h"
#include "geometry/solid_support.h"

enum {
    /// The box of a solid with too many triangles near is cut into this many parts along each axis.
    PARTS_PER_AXIS = 5,
    PART_COUNT = PARTS_PER_AXIS * PARTS_PER_AXIS * PARTS_PER_AXIS,
    MOST_KEPT_BENEATH = 32,
};

// A solid is sunk if this share of it about its centre still meets the surface. It then comes up
// out of a floor even from below; any other face it leaves by the front only from almost half way.
static const float sunk_share = 0.6F;
static const float undecided_share = 0.1F;

// Of a floor's normal along the vertical: up to 60 degrees of slope.
static const float floor_cosine = 0.5F;

typedef struct gatherer {
    const mesh_probe *probe;
    nearby *found;
    vec3 axes[3]; ///< Of the solid.
    float extent; ///< Its farthest point from its centre, at most.
    /// Once the list has been full: each part's triangle, from 1, and how far outside that is.
    bool is_thinning;
    uint32_t beneath_count;
    uint16_t places[PART_COUNT];
    float distances[PART_COUNT];
} gatherer;

MATH_INLINE vec3 to_solid(const gatherer *job, vec3 v)
{
    return (vec3){v3_dot(job->axes[0], v), v3_dot(job->axes[1], v), v3_dot(job->axes[2], v)};
}

// Of the core, in a unit direction.
MATH_INLINE vec3 farthest_point(const gatherer *job, vec3 direction)
{
    const solid *shape = job->probe->shape;
    if (shape->kind == SOLID_SPHERE) {
        return V3_ZERO;
    }
    const vec3 own = v3_narrow(core_support(shape, d3_widen(to_solid(job, direction))));
    return v3_add_scaled(v3_add_scaled(v3_scale(job->axes[0], own.x), job->axes[1], own.y),
                         job->axes[2], own.z);
}

// Never more than the distance to a point in the solid's own frame, and below 0 inside.
static float outside_by(const solid *shape, vec3 point)
{
    const vec3 core = shape->core;
    const float across = sqrtf(point.x * point.x + point.z * point.z);
    float most = -FLT_MAX;
    switch (shape->kind) {
    case SOLID_HULL:
        for (uint32_t i = 0; i < shape->hull->face_count; i++) {
            const hull_face *face = &shape->hull->faces[i];
            most = max_float(most, v3_dot(face->normal, point) - face->offset);
        }
        return most;
    case SOLID_CYLINDER:
        return max_float(across - core.x, fabsf(point.y) - core.y);
    case SOLID_CONE:
        return max_float(-core.y - point.y, (2 * core.y * across + core.x * (point.y - core.y)) /
                                                sqrtf(core.x * core.x + 4 * core.y * core.y));
    case SOLID_ELLIPSOID:
        return v3_least(core) *
               (v3_length((vec3){point.x / core.x, point.y / core.y, point.z / core.z}) - 1);
    case SOLID_BOX:
        return -v3_least(v3_sub(core, v3_abs(point)));
    default:
        point.y -= clamp_float(point.y, -core.y, core.y);
        return v3_length(point) - shape->radius;
    }
}

// The planes that stand on a triangle's edges. Their normals look out, and are of any length.
typedef struct fence {
    vec3 normals[3];
    float offsets[3];
} fence;

MATH_INLINE fence fence_of(const vec3 corners[3], vec3 front)
{
    fence made;
    for (int i = 0; i < 3; i++) {
        made.normals[i] = v3_cross(v3_sub(corners[(i + 1) % 3], corners[i]), front);
        made.offsets[i] = v3_dot(made.normals[i], corners[i]);
    }
    return made;
}

MATH_INLINE bool fence_holds(const fence *around, vec3 point, float inset)
{
    for (int i = 0; i < 3; i++) {
        const float room = around->offsets[i] - v3_dot(around->normals[i], point);
        if (room < 0 || room * room < inset * inset * v3_length_squared(around->normals[i])) {
            return false;
        }
    }
    return true;
}

bool centre_is_over(const near_triangle *each, float overhang)
{
    const fence around =
        fence_of(each->corners, each->is_reversed ? v3_neg(each->normal) : each->normal);
    for (int i = 0; i < 3; i++) {
        if (around.offsets[i] < -overhang * v3_length(around.normals[i])) {
            return false;
        }
    }
    return true;
}

// Goes by the solid's box, which is quick.
MATH_INLINE bool fence_keeps_out(const gatherer *job, const fence *around)
{
    const mesh_probe *probe = job->probe;
    const float reach = probe->shape->radius + probe->margin;
    for (int i = 0; i < 3; i++) {
        const vec3 out = around->normals[i];
        float clear = min_float(v3_dot(out, probe->travel), 0) - around->offsets[i];
        if (clear > 0 && probe->shape->kind != SOLID_SPHERE) {
            clear -= v3_dot(v3_abs(to_solid(job, out)), probe->shape->core);
        }
        if (clear > 0 && clear * clear > reach * reach * v3_length_squared(out)) {
            return true;
        }
    }
    return false;
}

MATH_INLINE void turn_over(near_triangle *each)
{
    each->normal = v3_neg(each->normal);
    each->height = -each->height;
    each->is_reversed = !each->is_reversed;
}

// Returns its area vector.
MATH_INLINE orr_vec3 place_corners(const mesh_probe *probe, const facet *given, near_triangle *made)
{
    for (int i = 0; i < 3; i++) {
        made->corners[i] = v3_sub(given->corners[i], probe->at.position);
    }
    return triangle_area_vector(given->corners);
}

// With the normal at the front.
MATH_INLINE void place_plane(const mesh_probe *probe, const facet *given, orr_vec3 area,
                             near_triangle *made)
{
    const orr_vec3 front = d3_normalise(area);
    made->normal = v3_narrow(front);
    made->height =
        (float)d3_dot(front, d3_sub(d3_widen(given->corners[0]), d3_widen(probe->at.position)));
    made->is_smooth = given->is_smooth;
    made->is_reversed = made->is_beneath = made->holds_lowest = false;
    made->gap = made->share = 0;
}

static bool cuts_middle(const gatherer *job, const near_triangle *each, float share)
{
    const vec3 foot = v3_scale(each->normal, each->height / share);
    return outside_by(job->probe->shape, to_solid(job, foot)) < 0;
}

// For a triangle that the solid's centre is straight over or under.
static void check_if_sunk(const gatherer *job, near_triangle each)
{
    nearby *found = job->found;
    if (!cuts_middle(job, &each, sunk_share) ||
        (found->is_sunk && fabsf(each.height) >= fabsf(found->way_out.height))) {
        return;
    }
    const float fall = v3_dot(each.normal, job->probe->gravity);
    const float steep = floor_cosine * v3_length(job->probe->gravity);
    if (fall > steep) {
        turn_over(&each);
    }
    if (each.height > 0 && fall >= -steep && !cuts_middle(job, &each, undecided_share)) {
        turn_over(&each);
    }
    found->is_sunk = true;
    found->way_out = each;
}

static int part_along(float place, float half_extent)
{
    return (int)clamp_float((place / half_extent + 1) * (PARTS_PER_AXIS / 2.0F), 0,
                            PARTS_PER_AXIS - 1);
}

static void keep_if_nearest(gatherer *job, const near_triangle *each)
{
    nearby *found = job->found;
    const solid *shape = job->probe->shape;
    if (each->holds_lowest && job->beneath_count < MOST_KEPT_BENEATH) {
        job->beneath_count++;
        found->triangles[found->count++] = *each;
        return;
    }
    const aabb box = triangle_bounds(each->corners);
    const vec3 middle =
        to_solid(job, v3_scale(v3_add(v3_add(each->corners[0], each->corners[1]), each->corners[2]),
                               1.0F / 3));
    const vec3 half = v3_add(shape->core, v3_all(shape->radius));
    const int part =
        (part_along(middle.x, half.x) * PARTS_PER_AXIS + part_along(middle.y, half.y)) *
            PARTS_PER_AXIS +
        part_along(middle.z, half.z);
    // A large triangle stands for much more than its middle.
    const float size = v3_length(v3_sub(box.high, box.low));
    const bool is_large = size > job->extent / PARTS_PER_AXIS;
    float distance = is_large ? outside_by(shape, middle) - size : FLT_MAX;
    for (int i = 0; i < 3 && !is_large; i++) {
        distance = min_float(distance, outside_by(shape, to_solid(job, each->corners[i])));
    }
    // Of those that are as near, the outermost holds the solid steadiest.
    distance -= job->probe->skin * v3_length(middle) / job->extent;
    if (!job->places[part]) {
        job->places[part] = (uint16_t)++found->count;
    } else if (distance >= job->distances[part]) {
        return;
    }
    job->distances[part] = distance;
    found->triangles[job->places[part] - 1] = *each;
}

static void start_thinning(gatherer *job)
{
    job->is_thinning = true;
    job->beneath_count = 0;
    for (int part = 0; part < PART_COUNT; part++) {
        job->places[part] = 0;
    }
    job->found->count = 0;
    for (uint32_t i = 0; i < MOST_NEARBY; i++) {
        const near_triangle each = job->found->triangles[i];
        keep_if_nearest(job, &each);
    }
}

// A point that is barely over a triangle may be only a hair deep in the floor above it. A leaning
// solid may reach under a triangle from beside it, so a deep point alone proves nothing.
MATH_INLINE bool is_beneath(const gatherer *job, const near_triangle *each, const fence *around,
                            vec3 lowest)
{
    if (!fence_holds(around, v3_add_scaled(lowest, job->probe->travel, each->share),
                     job->probe->skin)) {
        return false;
    }
    const float depth = v3_dot(each->normal, lowest);
    return depth >= each->height - job->probe->skin ||
           (each->height <= 0 && fence_holds(around, v3_scale(lowest, each->height / depth), 0));
}

static bool consider(void *context, const facet *given)
{
    gatherer *job = context;
    const mesh_probe *probe = job->probe;
    near_triangle each;
    const orr_vec3 area = place_corners(probe, given, &each);
    const fence around =
        fence_of(each.corners, v3_narrow(d3_scale(area, 1 / d3_greatest(d3_abs(area)))));
    if (fence_keeps_out(job, &around)) {
        return true;
    }
    place_plane(probe, given, area, &each);
    const bool is_sheet = probe->mesh->kind == ORR_GEOMETRY_MESH;
    if (is_sheet && fabsf(each.height) < sunk_share * job->extent &&
        fence_holds(&around, V3_ZERO, 0)) {
        check_if_sunk(job, each);
    }
    if (is_sheet && each.height > 0) {
        turn_over(&each);
    }
    const vec3 lowest = farthest_point(job, v3_neg(each.normal));
    const float closing = max_float(-v3_dot(each.normal, probe->travel), 0);
    each.gap = v3_dot(each.normal, lowest) - probe->shape->radius - each.height;
    if (each.gap - closing >= probe->margin) {
        return true;
    }
    const float way_in = each.gap + probe->skin / 2;
    each.share = way_in > 0 && way_in < closing ? way_in / closing : 0;
    each.holds_lowest = fence_holds(&around, v3_add_scaled(lowest, probe->travel, each.share), 0);
    each.is_beneath = each.holds_lowest && is_beneath(job, &each, &around, lowest);
    if (job->found->count == MOST_NEARBY) {
        start_thinning(job);
    }
    if (job->is_thinning) {
        keep_if_nearest(job, &each);
    } else {
        job->found->triangles[job->found->count++] = each;
    }
    return true;
}

// A height field is solid below, however deep the solid is.
static bool check_if_under(void *context, const facet *given)
{
    const gatherer *job = context;
    near_triangle each = {0};
    place_plane(job->probe, given, place_corners(job->probe, given, &each), &each);
    const fence around = fence_of(each.corners, (vec3){0, 1, 0});
    if (fence_holds(&around, V3_ZERO, 0) &&
        (each.height > 0 || cuts_middle(job, &each, sunk_share))) {
        job->found->is_sunk = true;
        job->found->way_out = each;
    }
    return true;
}

void find_nearby(const mesh_probe *probe, nearby *found)
{
    gatherer job;
    job.probe = probe;
    job.found = found;
    job.extent = v3_length(probe->shape->core) + probe->shape->radius;
    job.is_thinning = false;
    quat_axes(probe->at.rotation, job.axes);
    found->count = 0;
    found->is_sunk = false;

    const vec3 centre = probe->at.position;
    if (probe->mesh->kind == ORR_GEOMETRY_HEIGHTFIELD &&
        centre.y > geometry_solid_bounds(probe->mesh).low.y) {
        const aabb column = {{centre.x, centre.y - sunk_share * job.extent, centre.z},
                             {centre.x, FLT_MAX, centre.z}};
        geometry_walk(probe->mesh, column, check_if_under, &job);
    }
    const aabb box = aabb_grow(solid_bounds(probe->shape, probe->at), probe->margin);
    if (v3_length(probe->travel) > 2 * job.extent) {
        const float whole = 1;
        geometry_walk_path(probe->mesh, box, probe->travel, &whole, consider, &job);
    } else {
        geometry_walk(probe->mesh, aabb_sweep(box, probe->travel), consider, &job);
    }
}
