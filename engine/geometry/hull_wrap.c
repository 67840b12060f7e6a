// Quickhull (Barber, Dobkin and Huhdanpaa, 1996), on points rounded to a grid of whole numbers.
//
// On the grid every test of which side is exact, so no cloud can make the surface inconsistent. The
// point that stands out farthest is always added next, so stopping early leaves a good likeness.
#include "geometry/hull_wrap.h"

#include <string.h>

// Along the cloud's longest side. Six times its cube fits in 63 bits.
static const double grid_cells = 1 << 20;

// In cells. A thinner cloud is flat; and rounding to the grid can look like this much detail.
static const double least_thickness = 32;
static const double least_tolerance = 4;

// Detail is noise if it is under both of these shares.
static const double noise_of_length = 1e-4;
static const double noise_of_thickness = 1e-3;

// Beyond these, the squares of lengths leave the range of a float.
static const double least_extent = 1e-15;
static const double greatest_coordinate = 1e15;

enum {
    // A vertex may be swallowed by later ones, though few are.
    MAX_ADDITIONS = 4 * HULL_MAX_VERTICES,
    NO_POINT = -1,
};

typedef struct grid_point {
    int32_t x, y, z;
    int32_t next; ///< In the list of those outside one triangle.
} grid_point;

typedef struct triangle {
    uint32_t slots[3];
    int64_t x, y, z, offset; ///< Its plane.
    double per_length;       ///< One over the length of (x, y, z).
    int32_t outside, farthest;
    double height; ///< Of the farthest.
} triangle;

typedef struct wrapper {
    grid_point *points;
    int32_t count;
    double tolerance;
    /// The point in each slot for a vertex, and the number of triangles that meet there.
    int32_t vertices[HULL_MAX_VERTICES];
    uint32_t uses[HULL_MAX_VERTICES];
    triangle triangles[HULL_MAX_TRIANGLES];
    uint32_t triangle_count;
    /// The triangles that the newest vertex sees, and a bit for each of their edges.
    uint32_t seen[HULL_MAX_TRIANGLES][3];
    uint8_t seen_edges[HULL_MAX_VERTICES][HULL_MAX_VERTICES / 8];
} wrapper;

static orr_vec3 point_at(const double *points, size_t index)
{
    return (orr_vec3){points[3 * index], points[3 * index + 1], points[3 * index + 2]};
}

static orr_vec3 place_of(const wrapper *work, int32_t point)
{
    const grid_point at = work->points[point];
    return (orr_vec3){at.x, at.y, at.z};
}

static int64_t side_of(const triangle *face, grid_point point)
{
    return face->x * point.x + face->y * point.y + face->z * point.z - face->offset;
}

static void add_triangle(wrapper *work, uint32_t a, uint32_t b, uint32_t c)
{
    const orr_vec3 origin = place_of(work, work->vertices[a]);
    // Products of two coordinates are exact in a double.
    const orr_vec3 normal = d3_cross(d3_sub(place_of(work, work->vertices[b]), origin),
                                     d3_sub(place_of(work, work->vertices[c]), origin));
    triangle *face = &work->triangles[work->triangle_count++];
    *face = (triangle){.slots = {a, b, c},
                       .x = (int64_t)normal.x,
                       .y = (int64_t)normal.y,
                       .z = (int64_t)normal.z,
                       .per_length = 1 / d3_length(normal),
                       .outside = NO_POINT};
    face->offset = side_of(face, work->points[work->vertices[a]]);
    for (int i = 0; i < 3; i++) {
        work->uses[face->slots[i]]++;
    }
}

// Files a point under the triangle, from `first` on, that it stands highest above, if any.
static void file_point(wrapper *work, int32_t point, uint32_t first)
{
    triangle *best = NULL;
    double height = 0;
    for (uint32_t i = first; i < work->triangle_count; i++) {
        triangle *face = &work->triangles[i];
        const double candidate = (double)side_of(face, work->points[point]) * face->per_length;
        if (candidate > height) {
            best = face;
            height = candidate;
        }
    }
    if (best) {
        work->points[point].next = best->outside;
        best->outside = point;
        best->farthest = height > best->height ? point : best->farthest;
        best->height = max_double(height, best->height);
    }
}

// The point farthest from `origin`, once its offsets along the unit or zero `spans` are taken out.
static int32_t farthest_point(const wrapper *work, orr_vec3 origin, const orr_vec3 spans[2],
                              orr_vec3 *offset)
{
    int32_t best = 0;
    *offset = D3_ZERO;
    for (int32_t i = 0; i < work->count; i++) {
        orr_vec3 candidate = d3_sub(place_of(work, i), origin);
        candidate = d3_sub_scaled(candidate, spans[0], d3_dot(candidate, spans[0]));
        candidate = d3_sub_scaled(candidate, spans[1], d3_dot(candidate, spans[1]));
        if (d3_length_squared(candidate) > d3_length_squared(*offset)) {
            best = i;
            *offset = candidate;
        }
    }
    return best;
}

// Starts from a large tetrahedron. Returns false if the cloud is too thin to hold one.
static bool start(wrapper *work)
{
    orr_vec3 spans[3] = {D3_ZERO, D3_ZERO, D3_ZERO};
    orr_vec3 offset;
    work->vertices[0] = farthest_point(work, place_of(work, 0), spans, &offset);
    for (int i = 0; i < 3; i++) {
        work->vertices[i + 1] =
            farthest_point(work, place_of(work, work->vertices[0]), spans, &offset);
        if (d3_length(offset) < least_thickness) {
            return false;
        }
        spans[i] = d3_normalise(offset);
    }
    work->tolerance = clamp_double(noise_of_thickness * d3_length(offset), least_tolerance,
                                   noise_of_length * grid_cells);
    const uint32_t left = d3_dot(d3_cross(spans[0], spans[1]), spans[2]) > 0 ? 2 : 1;
    const uint32_t right = 3 - left;
    add_triangle(work, 0, left, right);
    add_triangle(work, left, 0, 3);
    add_triangle(work, right, left, 3);
    add_triangle(work, 0, right, 3);
    for (int32_t i = 0; i < work->count; i++) {
        file_point(work, i, 0);
    }
    return true;
}

// Takes out the triangles that `apex` sees. Returns their number, and lists the points above them.
static uint32_t remove_seen(wrapper *work, int32_t apex, int32_t *orphans)
{
    uint32_t seen = 0;
    uint32_t kept = 0;
    memset(work->seen_edges, 0, sizeof work->seen_edges);
    for (uint32_t i = 0; i < work->triangle_count; i++) {
        const triangle face = work->triangles[i];
        if (side_of(&face, work->points[apex]) <= 0) {
            work->triangles[kept++] = face;
            continue;
        }
        for (int k = 0; k < 3; k++) {
            const uint32_t to = face.slots[(k + 1) % 3];
            work->seen_edges[face.slots[k]][to / 8] |= (uint8_t)(1U << to % 8);
            work->seen[seen][k] = face.slots[k];
            work->uses[face.slots[k]]--;
        }
        seen++;
        for (int32_t point = face.outside; point != NO_POINT;) {
            const int32_t next = work->points[point].next;
            work->points[point].next = *orphans;
            *orphans = point;
            point = next;
        }
    }
    work->triangle_count = kept;
    return seen;
}

static void add_vertex(wrapper *work, int32_t apex, uint32_t slot)
{
    int32_t orphans = NO_POINT;
    const uint32_t seen = remove_seen(work, apex, &orphans);
    const uint32_t first = work->triangle_count;
    work->vertices[slot] = apex;
    for (uint32_t i = 0; i < 3 * seen; i++) {
        const uint32_t from = work->seen[i / 3][i % 3];
        const uint32_t to = work->seen[i / 3][(i + 1) % 3];
        // An edge that was seen from one side only is on the horizon.
        if (!(work->seen_edges[to][from / 8] >> from % 8 & 1)) {
            add_triangle(work, from, to, slot);
        }
    }
    while (orphans != NO_POINT) {
        const int32_t next = work->points[orphans].next;
        file_point(work, orphans, first);
        orphans = next;
    }
}

static void grow(wrapper *work)
{
    for (int added = 0; added < MAX_ADDITIONS; added++) {
        const triangle *worst = &work->triangles[0];
        for (uint32_t i = 1; i < work->triangle_count; i++) {
            worst = work->triangles[i].height > worst->height ? &work->triangles[i] : worst;
        }
        uint32_t slot = 0;
        while (slot < HULL_MAX_VERTICES && work->uses[slot] > 0) {
            slot++;
        }
        if (worst->height <= work->tolerance || slot == HULL_MAX_VERTICES) {
            return;
        }
        add_vertex(work, worst->farthest, slot);
    }
}

static void hand_over(const wrapper *work, const double *points, wrapping *made)
{
    uint32_t vertex_of[HULL_MAX_VERTICES];
    made->vertex_count = 0;
    for (uint32_t slot = 0; slot < HULL_MAX_VERTICES; slot++) {
        vertex_of[slot] = made->vertex_count;
        if (work->uses[slot] > 0) {
            made->vertices[made->vertex_count++] = point_at(points, (size_t)work->vertices[slot]);
        }
    }
    made->triangle_count = work->triangle_count;
    for (uint32_t i = 0; i < work->triangle_count; i++) {
        const triangle *face = &work->triangles[i];
        made->normals[i] = (orr_vec3){(double)face->x, (double)face->y, (double)face->z};
        for (int k = 0; k < 3; k++) {
            made->triangles[i][k] = vertex_of[face->slots[k]];
        }
    }
}

// Finds the grid's lowest corner and the size of a cell.
static hull_outcome lay_grid(const double *points, size_t count, orr_vec3 *low, double *cell)
{
    if (count < 4 || count > INT32_MAX) {
        return count < 4 ? HULL_TOO_FEW_POINTS : HULL_TOO_LARGE;
    }
    orr_vec3 high = *low = point_at(points, 0);
    for (size_t i = 0; i < count; i++) {
        const orr_vec3 p = point_at(points, i);
        if (!d3_is_finite(p)) {
            return HULL_NOT_FINITE;
        }
        if (d3_greatest(d3_abs(p)) > greatest_coordinate) {
            return HULL_TOO_LARGE;
        }
        *low =
            (orr_vec3){min_double(low->x, p.x), min_double(low->y, p.y), min_double(low->z, p.z)};
        high =
            (orr_vec3){max_double(high.x, p.x), max_double(high.y, p.y), max_double(high.z, p.z)};
    }
    const double extent = d3_greatest(d3_sub(high, *low));
    *cell = extent / grid_cells;
    return extent < least_extent ? HULL_FLAT : HULL_BUILT;
}

hull_outcome wrap_cloud(wrapping *made, memory *from, const double *points, size_t count)
{
    orr_vec3 low;
    double cell;
    const hull_outcome outcome = lay_grid(points, count, &low, &cell);
    if (outcome != HULL_BUILT) {
        return outcome;
    }
    const size_t bytes = sizeof(wrapper) + count * sizeof(grid_point);
    wrapper *work = memory_take(from, bytes);
    if (!work) {
        return HULL_NO_MEMORY;
    }
    work->points = (grid_point *)(work + 1);
    work->count = (int32_t)count;
    for (size_t i = 0; i < count; i++) {
        const orr_vec3 at = d3_scale(d3_sub(point_at(points, i), low), 1 / cell);
        work->points[i] = (grid_point){(int32_t)floor(at.x + 0.5), (int32_t)floor(at.y + 0.5),
                                       (int32_t)floor(at.z + 0.5), NO_POINT};
    }
    const bool is_solid = start(work);
    if (is_solid) {
        grow(work);
        hand_over(work, points, made);
        made->tolerance = work->tolerance * cell;
    }
    memory_give(from, work, bytes);
    return is_solid ? HULL_BUILT : HULL_FLAT;
}
