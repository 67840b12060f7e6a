// Where a convex solid touches a mesh or a height field.
//
// Taken alone, a triangle has edges that a solid can strike, although its neighbours cover them. So
// contacts are taken surest and deepest first, and one whose feature lies behind the plane of an
// earlier one gets that one's normal. This needs no list of neighbours, so it also holds where
// triangles only meet or overlap.
#include "collision/patches.h"

#include "base/keyed.h"
#include "collision/nearby.h"
#include "collision/patch_points.h"
#include "collision/triangle_touch.h"

#include <string.h>

// Cosines. Normals within 1.8 degrees share a patch; a ball has one point, so only the same do.
static const float merging_cosine = 0.9995F;
// Beyond this, a hidden contact's points say nothing of the gap along the other's normal.
static const float alike_cosine = 0.7F;

// Of the skin: how much sooner a point must touch than those around it, to be kept.
static const float bump_share = 0.1F;

// Of the skin: separations that differ by less are a tie.
static const float tie_share = 0.1F;

typedef struct open_patch {
    point_pool pool;
    vec3 spot; ///< A point of the mesh that it touches.
} open_patch;

typedef struct patch_job {
    const mesh_probe *probe;
    patch_set *found;
    open_patch open[MOST_PATCHES];
    bool is_ball; ///< Or the like: it has one point for each normal.
    bool is_sunk;
} patch_job;

void span_plane(const solid *shape, vec3 normal, float height, vec3 corners[3])
{
    const vec3 foot = v3_scale(normal, height);
    const vec3 across =
        v3_scale(v3_perpendicular(normal), 4 * (v3_length(shape->core) + shape->radius));
    const vec3 along = v3_cross(normal, across);
    corners[0] = v3_add(foot, across);
    corners[1] = v3_add(v3_sub(foot, across), v3_add(along, along));
    corners[2] = v3_sub(v3_sub(foot, across), v3_add(along, along));
}

void place_patch(const mesh_probe *probe, patch *found)
{
    const vec3 centre = v3_add_scaled(probe->at.position, probe->travel, found->share);
    for (int i = 0; i < found->touch.count; i++) {
        found->touch.points[i].position = v3_add(found->touch.points[i].position, centre);
    }
    for (int i = 0; i < 3; i++) {
        found->feature[i] = v3_add(found->feature[i], probe->at.position);
    }
}

static vec3 spot_of(const mesh_probe *probe, const patch *made)
{
    const manifold_point *point = &made->touch.points[0];
    const vec3 then = v3_add_scaled(point->position, probe->travel, made->share);
    const vec3 normal = made->touch.normal;
    return v3_add_scaled(then, normal, rise_over(made->feature, normal, then));
}

// Returns the first patch of a face that has the triangle behind it, or else their count.
static uint32_t find_cover(const patch_job *job, const near_triangle *each)
{
    uint32_t i = 0;
    while (i < job->found->count && rise_over(each->corners, job->found->patches[i].touch.normal,
                                              job->open[i].spot) > job->probe->skin) {
        i++;
    }
    return i;
}

static void add_points(patch_job *job, uint32_t index, const manifold *added)
{
    const vec3 normal = job->found->patches[index].touch.normal;
    if (!job->is_ball && v3_dot(normal, added->normal) > alike_cosine) {
        point_pool_add(&job->open[index].pool, added, normal, bump_share * job->probe->skin);
    }
}

// Returns the first patch that hides a contact, or else their count.
static uint32_t find_hider(const patch_job *job, const patch *made, vec3 spot)
{
    uint32_t i = 0;
    for (; i < job->found->count; i++) {
        const patch *other = &job->found->patches[i];
        const float rise = rise_over(made->feature, other->touch.normal, job->open[i].spot);
        if (rise <= job->probe->skin &&
            (other->is_face ||
             is_seam((bearing){made->touch.normal, spot}, rise,
                     (bearing){other->touch.normal, job->open[i].spot}, V3_ZERO))) {
            break;
        }
    }
    return i;
}

// `face` is the same triangle's points over its face, which are what a hidden contact leaves.
static void add_contact(patch_job *job, const patch *made, const manifold *face)
{
    patch_set *found = job->found;
    const vec3 normal = made->touch.normal;
    const bool holds_down = job->is_sunk && found->count > 0 &&
                            v3_dot(normal, found->patches[0].touch.normal) < -FEATURE_SLOPE;
    if (made->touch.count == 0 || holds_down) {
        return;
    }
    uint32_t nearest = 0;
    float cosine = -FLT_MAX;
    for (uint32_t i = 0; i < found->count; i++) {
        const float candidate = v3_dot(normal, found->patches[i].touch.normal);
        nearest = candidate > cosine ? i : nearest;
        cosine = max_float(candidate, cosine);
    }
    const vec3 spot = spot_of(job->probe, made);
    const uint32_t hider = find_hider(job, made, spot);
    if (hider < found->count && cosine < SAME_NORMAL_COSINE) {
        add_points(job, hider, face);
    } else if (cosine > (job->is_ball ? SAME_NORMAL_COSINE : merging_cosine) ||
               found->count == MOST_PATCHES) {
        add_points(job, nearest, &made->touch);
    } else {
        open_patch *opened = &job->open[found->count];
        found->patches[found->count++] = *made;
        opened->pool.count = 0;
        opened->spot = spot;
        point_pool_add(&opened->pool, &made->touch, normal, 0);
    }
}

// Sorts by the number, and then by the index.
static keyed in_order_of(float number, uint32_t index)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (keyed){(uint64_t)(bits >> 31 ? ~bits : bits | 1U << 31) << 32 | index, index};
}

static void add_faces_beneath(patch_job *job, const nearby *near)
{
    keyed order[MOST_NEARBY];
    uint32_t count = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        if (near->triangles[i].is_beneath) {
            order[count++] = in_order_of(near->triangles[i].gap, i);
        }
    }
    keyed_sort(order, count);
    for (uint32_t i = 0; i < count; i++) {
        patch made;
        touch_face(job->probe, &near->triangles[order[i].value], &made);
        made.is_face = true;
        add_contact(job, &made, &made.touch);
    }
}

// The sine of the greatest angle between two triangles, at most.
static float bend_of(const nearby *near)
{
    aabb normals = {v3_all(1), v3_all(-1)};
    for (uint32_t i = 0; i < near->count; i++) {
        normals = aabb_union(normals, (aabb){near->triangles[i].normal, near->triangles[i].normal});
    }
    return min_float(v3_length(v3_sub(normals.high, normals.low)), 1);
}

// A solid that ends where a block does touches its top and the rim of its side alike. The face that
// it is over wins that tie, and so hides the other.
static float rank_of(const mesh_probe *probe, const near_triangle *each, const patch *made)
{
    const bool is_surer = made->is_face && centre_is_over(each, probe->skin);
    return made->touch.separation - (is_surer ? tie_share * probe->skin : 0);
}

static void add_other_triangles(patch_job *job, const nearby *near)
{
    patch contacts[MOST_NEARBY];
    manifold faces[MOST_NEARBY];
    const float bend = bend_of(near);
    keyed order[MOST_NEARBY];
    uint32_t count = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        const near_triangle *each = &near->triangles[i];
        const uint32_t cover = each->is_beneath ? 0 : find_cover(job, each);
        if (each->is_beneath || (job->is_ball && cover < job->found->count)) {
            continue;
        }
        patch *made = &contacts[count];
        if (cover < job->found->count) {
            touch_face(job->probe, each, made);
            add_points(job, cover, &made->touch);
            continue;
        }
        touch_triangle(job->probe, each, bend, &faces[count], made);
        if (made->touch.count > 0) {
            order[count] = in_order_of(rank_of(job->probe, each, made), count);
            count++;
        }
    }
    keyed_sort(order, count);
    for (uint32_t i = 0; i < count; i++) {
        add_contact(job, &contacts[order[i].value], &faces[order[i].value]);
    }
}

// Bumps that one outline leaves out get a patch of their own, while there is room.
static void close_patches(patch_job *job)
{
    patch_set *found = job->found;
    const float tolerance = bump_share * job->probe->skin;
    for (uint32_t i = 0, count = found->count; i < count; i++) {
        point_pool *pool = &job->open[i].pool;
        point_pool_take_outline(pool, tolerance, &found->patches[i].touch);
        while (pool->count > 0 && found->count < MOST_PATCHES) {
            found->patches[found->count] = found->patches[i];
            point_pool_take_outline(pool, tolerance, &found->patches[found->count++].touch);
        }
    }
}

void collide_mesh(const mesh_probe *probe, patch_set *found)
{
    nearby near;
    find_nearby(probe, &near);
    patch_job job;
    job.probe = probe;
    job.found = found;
    job.is_ball = probe->shape->kind >= SOLID_ELLIPSOID ||
                  (probe->shape->radius > 0 && probe->shape->core.y == 0);
    job.is_sunk = near.is_sunk;
    found->count = 0;
    if (near.is_sunk) {
        patch made;
        span_plane(probe->shape, near.way_out.normal, near.way_out.height, near.way_out.corners);
        near.way_out.is_reversed = false;
        touch_face(probe, &near.way_out, &made);
        made.is_face = true;
        add_contact(&job, &made, &made.touch);
    }
    add_faces_beneath(&job, &near);
    add_other_triangles(&job, &near);
    close_patches(&job);
}
