// Building a mesh: welding its points, dropping useless triangles, and finding where it is smooth.
// The result depends only on the kept triangles' numbers and corners, so a restore repeats it.
#include <string.h>

#include "base/scratch.h"
#include "geometry/facets.h"
#include "geometry/mesh_layout.h"

// A triangle that is thinner than this share of its length is a line, as far as float can tell.
static const double least_width_share = 2e-7;

// Finds repeats among keys of three words, by open addressing.
typedef struct key_set {
    uint32_t (*keys)[3];
    uint32_t *places; ///< In `keys`, from 1.
    uint32_t count, mask;
} key_set;

typedef struct vertex_fan {
    vec3 normal_sum;
    /// Of the hashes of the points that its edges run to, less those that they come from. It ends
    /// as 0 where each edge has a partner that runs the other way.
    uint32_t imbalance;
} vertex_fan;

typedef struct mesh_job {
    scratch arena;
    const vec3 *points;
    const uint32_t *indices;
    uint32_t *welded; ///< For each given point, the number of its place.
    uint32_t place_count;
    bvh_item *items;
    uint32_t item_count;
    bvh tree;
    stored_triangle *triangles; ///< In the order of the items.
} mesh_job;

static uint32_t scramble(uint64_t word)
{
    word = (word ^ word >> 31) * 0x9e3779b97f4a7c15U;
    return (uint32_t)((word ^ word >> 29) * 0xbf58476d1ce4e5b9U >> 32);
}

static key_set key_set_for(scratch *arena, uint32_t most)
{
    uint32_t size = 2;
    while (size < most + most / 2 + 1) {
        size *= 2;
    }
    key_set set = {.mask = size - 1};
    set.keys = scratch_take_bytes(arena, most * sizeof *set.keys);
    set.places = scratch_take_zeroed(arena, uint32_t, size);
    return set;
}

// Returns how many different keys came before the first that was like this one.
static uint32_t key_set_add(key_set *set, const uint32_t key[3])
{
    uint32_t at = scramble(((uint64_t)key[0] << 32 | key[1]) + key[2] * 0xd6e8feb86659fd93U);
    for (at &= set->mask; set->places[at]; at = (at + 1) & set->mask) {
        if (memcmp(set->keys[set->places[at] - 1], key, sizeof *set->keys) == 0) {
            return set->places[at] - 1;
        }
    }
    memcpy(set->keys[set->count], key, sizeof *set->keys);
    set->places[at] = ++set->count;
    return set->count - 1;
}

// Turns -0 into 0.
static vec3 plain_point(const mesh_job *job, uint32_t index)
{
    return v3_add(job->points[index], V3_ZERO);
}

static bool weld(mesh_job *job, uint32_t point_count)
{
    key_set places = key_set_for(&job->arena, point_count);
    job->welded = scratch_take(&job->arena, uint32_t, point_count);
    for (uint32_t i = 0; i < point_count && !job->arena.exhausted; i++) {
        const vec3 point = plain_point(job, i);
        uint32_t key[3];
        memcpy(key, &point, sizeof key);
        job->welded[i] = key_set_add(&places, key);
    }
    job->place_count = places.count;
    return !job->arena.exhausted;
}

static bool has_area(const vec3 corners[3], aabb box)
{
    const double least =
        least_width_share * d3_length_squared(d3_sub(d3_widen(box.high), d3_widen(box.low)));
    return d3_length_squared(triangle_area_vector(corners)) > max_double(least * least, 1e-36);
}

static void order_two(uint32_t *first, uint32_t *second)
{
    const uint32_t lower = *first < *second ? *first : *second;
    *second = *first < *second ? *second : *first;
    *first = lower;
}

// Both sides of a triangle stop bodies, so one that is wound the other way is a repeat too.
static bool choose_triangles(mesh_job *job, uint32_t count)
{
    key_set seen = key_set_for(&job->arena, count);
    job->items = scratch_take(&job->arena, bvh_item, count);
    for (uint32_t i = 0; i < count && !job->arena.exhausted; i++) {
        const uint32_t *given = &job->indices[3 * i];
        const vec3 corners[3] = {plain_point(job, given[0]), plain_point(job, given[1]),
                                 plain_point(job, given[2])};
        uint32_t key[3] = {job->welded[given[0]], job->welded[given[1]], job->welded[given[2]]};
        order_two(&key[0], &key[1]);
        order_two(&key[1], &key[2]);
        order_two(&key[0], &key[1]);
        const aabb box = triangle_bounds(corners);
        if (has_area(corners, box) && key_set_add(&seen, key) == job->item_count) {
            job->items[job->item_count++] = (bvh_item){box, i};
        }
    }
    return !job->arena.exhausted;
}

// Points are stored in the order of their first use, so that those of a leaf lie together.
static bool store(mesh_job *job, orr_geometry *mesh)
{
    uint32_t *stored_at = scratch_take_zeroed(&job->arena, uint32_t, job->place_count);
    vec3 *points = scratch_take(&job->arena, vec3, job->place_count);
    mesh->triangle_count = job->item_count;
    job->triangles = scratch_take(&job->arena, stored_triangle, job->item_count);
    if (job->arena.exhausted) {
        return false;
    }
    mesh->bounds = job->items[0].box;
    for (uint32_t i = 0; i < job->item_count; i++) {
        const uint32_t number = job->items[i].id;
        job->triangles[i] = (stored_triangle){.number = number % GEOMETRY_MOST_ITEMS};
        mesh->bounds = aabb_union(mesh->bounds, job->items[i].box);
        for (uint32_t j = 0; j < 3; j++) {
            const uint32_t given = job->indices[3 * number + j];
            uint32_t *at = &stored_at[job->welded[given]];
            if (!*at) {
                points[mesh->point_count] = plain_point(job, given);
                *at = ++mesh->point_count;
            }
            job->triangles[i].corners[j].point = (*at - 1) % GEOMETRY_MOST_ITEMS;
        }
    }
    mesh->points = memory_take(&mesh->memory, mesh_point_bytes(mesh));
    if (mesh->points) {
        memcpy(mesh->points, points, mesh->point_count * sizeof(vec3));
    }
    return mesh->points != NULL;
}

static bool mark_smooth_triangles(mesh_job *job, const orr_geometry *mesh)
{
    scratch *arena = &job->arena;
    vertex_fan *fans = scratch_take_zeroed(arena, vertex_fan, mesh->point_count);
    bool *is_sharp = scratch_take_zeroed(arena, bool, mesh->point_count);
    vec3 *normals = scratch_take(arena, vec3, mesh->triangle_count);
    if (arena->exhausted) {
        return false;
    }
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const stored_corner *stored = job->triangles[i].corners;
        const uint32_t corners[3] = {stored[0].point, stored[1].point, stored[2].point};
        const vec3 *at = mesh->points;
        normals[i] = triangle_front((vec3[3]){at[corners[0]], at[corners[1]], at[corners[2]]});
        for (int j = 0; j < 3; j++) {
            vertex_fan *fan = &fans[corners[j]];
            fan->normal_sum = v3_add(fan->normal_sum, normals[i]);
            fan->imbalance += scramble(corners[(j + 1) % 3]) - scramble(corners[(j + 2) % 3]);
        }
    }
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        for (int j = 0; j < 3; j++) {
            const uint32_t corner = job->triangles[i].corners[j].point;
            const vec3 sum = fans[corner].normal_sum;
            is_sharp[corner] |= fans[corner].imbalance != 0 ||
                                v3_dot(normals[i], sum) <= SMOOTH_COSINE * v3_length(sum);
        }
    }
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const stored_corner *corners = job->triangles[i].corners;
        job->triangles[i].is_smooth = !is_sharp[corners[0].point] && !is_sharp[corners[1].point] &&
                                      !is_sharp[corners[2].point];
    }
    return true;
}

bool geometry_build_mesh(orr_geometry *geometry, const vec3 *points, uint32_t point_count,
                         const uint32_t *indices, uint32_t triangle_count)
{
    memory *from = &geometry->memory;
    mesh_job job = {.arena = {.source = from}, .points = points, .indices = indices};
    bool done = weld(&job, point_count) && choose_triangles(&job, triangle_count);
    if (done && job.item_count > 0) {
        done = bvh_build(&job.tree, from, job.items, job.item_count, BVH_WIDTH) &&
               store(&job, geometry) && mark_smooth_triangles(&job, geometry) &&
               mesh_lay_out(geometry, &job.tree, job.triangles, &job.arena);
    }
    array_release(from, &job.tree);
    scratch_release(&job.arena);
    return done;
}
