// Building a hull: merging the triangles of a wrapping into polygons, and laying out the result.
//
// A face is the outline of all the vertices in its plane. It is found on its own, so it is convex
// whatever its neighbours are, and nothing relies on their edges matching.
#include "geometry/hull.h"

#include <string.h>

#include "geometry/hull_wrap.h"
#include "geometry/mesh.h"

typedef struct polygon {
    orr_vec3 normal;
    uint32_t count;
    uint8_t corners[HULL_MAX_VERTICES];
} polygon;

_Static_assert(HULL_MAX_VERTICES <= 256, "a polygon names a vertex in a byte");

typedef struct builder {
    wrapping wrap;
    polygon faces[HULL_MAX_TRIANGLES];
    uint32_t face_count, corner_count;
} builder;

// How far `point` is outside the line from `from` to `to`, on a face that looks along `normal`.
static double overhang(orr_vec3 normal, orr_vec3 from, orr_vec3 to, orr_vec3 point)
{
    const orr_vec3 outward = d3_cross(d3_sub(to, from), normal);
    const double length = d3_length(outward);
    return length > 0 ? d3_dot(outward, d3_sub(point, from)) / length : 0;
}

static orr_vec3 corner_at(const wrapping *wrap, const polygon *face, uint32_t index)
{
    return wrap->vertices[face->corners[index % face->count]];
}

// Quickhull in the plane: pushes each side out to the farthest of the vertices that are `spare`.
static void widen_outline(const wrapping *wrap, polygon *face, bool *spare)
{
    for (uint32_t side = 0; side < face->count;) {
        uint32_t best = HULL_MAX_VERTICES;
        double farthest = wrap->tolerance;
        for (uint32_t i = 0; i < wrap->vertex_count; i++) {
            const double candidate =
                spare[i] ? overhang(face->normal, corner_at(wrap, face, side),
                                    corner_at(wrap, face, side + 1), wrap->vertices[i])
                         : 0;
            best = candidate > farthest ? i : best;
            farthest = max_double(candidate, farthest);
        }
        if (best == HULL_MAX_VERTICES) {
            side++;
            continue;
        }
        memmove(face->corners + side + 2, face->corners + side + 1, face->count - side - 1);
        face->corners[side + 1] = (uint8_t)best;
        face->count++;
        spare[best] = false;
    }
}

static void drop_straight_corners(const wrapping *wrap, polygon *face)
{
    for (uint32_t i = 0; i < face->count && face->count > 3;) {
        if (overhang(face->normal, corner_at(wrap, face, i + face->count - 1),
                     corner_at(wrap, face, i + 1), corner_at(wrap, face, i)) > wrap->tolerance) {
            i++;
        } else {
            memmove(face->corners + i, face->corners + i + 1, --face->count - i);
        }
    }
}

// Starts an outline with two of the `spare` vertices that are about as far apart as any.
static void start_outline(const wrapping *wrap, polygon *face, uint32_t from, bool *spare)
{
    for (face->count = 0; face->count < 2; face->count++) {
        uint32_t best = from;
        double farthest = -1;
        for (uint32_t i = 0; i < wrap->vertex_count; i++) {
            const double candidate =
                spare[i] ? d3_length_squared(d3_sub(wrap->vertices[i], wrap->vertices[from])) : -1;
            best = candidate > farthest ? i : best;
            farthest = max_double(candidate, farthest);
        }
        face->corners[face->count] = (uint8_t)best;
        spare[best] = false;
        from = best;
    }
}

// The normal of the corners as they were given is truer than the grid's, unless they make a sliver.
static void refine_normal(const wrapping *wrap, polygon *face)
{
    const orr_vec3 origin = corner_at(wrap, face, 0);
    orr_vec3 area = D3_ZERO;
    for (uint32_t i = 2; i < face->count; i++) {
        area = d3_add(area, d3_cross(d3_sub(corner_at(wrap, face, i - 1), origin),
                                     d3_sub(corner_at(wrap, face, i), origin)));
    }
    if (!(d3_dot(area, face->normal) > 0)) {
        return;
    }
    const orr_vec3 normal = d3_normalise(area);
    for (uint32_t i = 0; i < wrap->vertex_count; i++) {
        if (d3_dot(normal, d3_sub(wrap->vertices[i], origin)) > 2 * wrap->tolerance) {
            return;
        }
    }
    face->normal = normal;
}

// Adds the face that holds one triangle, and marks all the triangles that it covers.
static void add_face(builder *work, uint32_t triangle, bool *is_covered)
{
    const wrapping *wrap = &work->wrap;
    const uint32_t *own = wrap->triangles[triangle];
    polygon *face = &work->faces[work->face_count++];
    face->normal = d3_normalise(wrap->normals[triangle]);
    bool in_plane[HULL_MAX_VERTICES] = {false};
    for (uint32_t i = 0; i < wrap->vertex_count; i++) {
        in_plane[i] = d3_dot(face->normal, d3_sub(wrap->vertices[own[0]], wrap->vertices[i])) <=
                      wrap->tolerance;
    }
    start_outline(wrap, face, own[0], in_plane);
    widen_outline(wrap, face, in_plane);
    if (face->count < 3) {
        *face = (polygon){face->normal, 3, {(uint8_t)own[0], (uint8_t)own[1], (uint8_t)own[2]}};
    } else {
        for (uint32_t i = 0; i < face->count; i++) {
            in_plane[face->corners[i]] = true;
        }
        for (uint32_t i = 0; i < wrap->triangle_count; i++) {
            const uint32_t *other = wrap->triangles[i];
            is_covered[i] |= in_plane[other[0]] && in_plane[other[1]] && in_plane[other[2]];
        }
        drop_straight_corners(wrap, face);
        refine_normal(wrap, face);
    }
    is_covered[triangle] = true;
    work->corner_count += face->count;
}

// The largest triangles go first, since their planes are the surest.
static void find_faces(builder *work)
{
    const wrapping *wrap = &work->wrap;
    bool is_covered[HULL_MAX_TRIANGLES] = {false};
    work->face_count = work->corner_count = 0;
    for (;;) {
        uint32_t best = 0;
        double largest = 0;
        for (uint32_t i = 0; i < wrap->triangle_count; i++) {
            const double candidate = is_covered[i] ? 0 : d3_length_squared(wrap->normals[i]);
            best = candidate > largest ? i : best;
            largest = max_double(candidate, largest);
        }
        if (largest == 0) {
            return;
        }
        add_face(work, best, is_covered);
    }
}

static bool take_block(hull *made, memory *from, uint32_t corner_count)
{
    const uint32_t quartet_count = (made->vertex_count + 3) / 4;
    made->block_bytes = made->source_count * sizeof(orr_vec3) +
                        quartet_count * sizeof(hull_quartet) +
                        made->vertex_count * (sizeof(vec3) + sizeof(uint32_t)) +
                        made->face_count * sizeof(hull_face) + corner_count * sizeof(hull_corner) +
                        made->triangle_count * sizeof(uint32_t[3]);
    made->sources = memory_take(from, made->block_bytes);
    if (!made->sources) {
        return false;
    }
    made->quartets = (hull_quartet *)(made->sources + made->source_count);
    made->vertices = (vec3 *)(made->quartets + quartet_count);
    made->faces = (hull_face *)(made->vertices + made->vertex_count);
    made->corners = (hull_corner *)(made->faces + made->face_count);
    made->first_corners = (uint32_t *)(made->corners + corner_count);
    made->triangles = made->first_corners + made->vertex_count;
    return true;
}

static void lay_out_vertices(hull *made, const wrapping *wrap)
{
    memcpy(made->triangles, wrap->triangles, made->triangle_count * sizeof(uint32_t[3]));
    made->form = figure_of_mesh(
        &(triangle_mesh){wrap->vertices, made->triangles, 3 * (size_t)made->triangle_count});
    for (uint32_t i = 0; i < made->vertex_count; i++) {
        const vec3 vertex = v3_narrow(d3_sub(wrap->vertices[i], made->form.centre));
        made->vertices[i] = vertex;
        made->half_extents = v3_max(made->half_extents, v3_abs(vertex));
        made->outer_radius = max_float(made->outer_radius, v3_length(vertex));
    }
    // Not `i < count || i % 4`, which clang 14 gets wrong when it optimises.
    for (uint32_t i = 0; i < (made->vertex_count + 3) / 4 * 4; i++) {
        const vec3 vertex = made->vertices[i < made->vertex_count ? i : 0];
        made->quartets[i / 4].x[i % 4] = vertex.x;
        made->quartets[i / 4].y[i % 4] = vertex.y;
        made->quartets[i / 4].z[i % 4] = vertex.z;
    }
}

static void lay_out_faces(hull *made, const polygon *faces)
{
    uint32_t corner = 0;
    made->inner_radius = FLT_MAX;
    for (uint32_t i = 0; i < made->face_count; i++) {
        const vec3 normal = v3_narrow(faces[i].normal);
        const float offset = v3_dot(normal, made->vertices[hull_farthest_vertex(made, normal)]);
        made->faces[i] = (hull_face){normal, offset, corner, faces[i].count};
        made->inner_radius = min_float(made->inner_radius, offset);
        for (uint32_t k = 0; k < faces[i].count; k++) {
            const uint8_t vertex = faces[i].corners[k];
            made->corners[corner] = (hull_corner){vertex, (uint16_t)i, made->first_corners[vertex]};
            made->first_corners[vertex] = ++corner;
        }
    }
}

static hull_outcome build_from_sources(hull *made, memory *from, builder *work,
                                       const orr_vec3 *sources, size_t count)
{
    const hull_outcome outcome =
        count > HULL_MAX_VERTICES ? HULL_TOO_LARGE
                                  : wrap_cloud(&work->wrap, from, (const double *)sources, count);
    if (outcome != HULL_BUILT) {
        return outcome;
    }
    find_faces(work);
    hull whole = {.vertex_count = work->wrap.vertex_count,
                  .face_count = work->face_count,
                  .triangle_count = work->wrap.triangle_count,
                  .source_count = (uint32_t)count};
    if (!take_block(&whole, from, work->corner_count)) {
        return HULL_NO_MEMORY;
    }
    memcpy(whole.sources, sources, count * sizeof *sources);
    lay_out_vertices(&whole, &work->wrap);
    lay_out_faces(&whole, work->faces);
    *made = whole;
    return HULL_BUILT;
}

// Leaves out the vertices that lie within a face or along an edge. Returns the number of the rest.
static uint32_t list_true_corners(const builder *work, orr_vec3 *corners)
{
    bool is_corner[HULL_MAX_VERTICES] = {false};
    for (uint32_t i = 0; i < work->face_count; i++) {
        for (uint32_t k = 0; k < work->faces[i].count; k++) {
            is_corner[work->faces[i].corners[k]] = true;
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->wrap.vertex_count; i++) {
        if (is_corner[i]) {
            corners[count++] = work->wrap.vertices[i];
        }
    }
    return count;
}

hull_outcome hull_build(hull *made, memory *from, const double *points, size_t count)
{
    *made = (hull){0};
    builder *work = memory_take_raw(from, sizeof *work);
    hull_outcome outcome = work ? wrap_cloud(&work->wrap, from, points, count) : HULL_NO_MEMORY;
    if (outcome == HULL_BUILT) {
        orr_vec3 sources[HULL_MAX_VERTICES];
        find_faces(work);
        outcome = build_from_sources(made, from, work, sources, list_true_corners(work, sources));
    }
    memory_give(from, work, sizeof *work);
    return outcome;
}

hull_outcome hull_restore(hull *made, memory *from, const orr_vec3 *sources, size_t count)
{
    *made = (hull){0};
    builder *work = memory_take_raw(from, sizeof *work);
    const hull_outcome outcome =
        work ? build_from_sources(made, from, work, sources, count) : HULL_NO_MEMORY;
    memory_give(from, work, sizeof *work);
    return outcome;
}

void hull_release(hull *shape, memory *to)
{
    memory_give(to, shape->sources, shape->block_bytes);
    *shape = (hull){0};
}

const char *hull_refusal(hull_outcome outcome)
{
    switch (outcome) {
    case HULL_NOT_FINITE:
        return "must all be finite";
    case HULL_TOO_FEW_POINTS:
        return "a hull needs at least four, not all in one plane";
    case HULL_FLAT:
        return "the hull is flat: its points lie in one plane, to within 1/30,000 of its length";
    case HULL_TOO_LARGE:
        return "are too many, or lie over 1e15 from the origin";
    default:
        return "there is no memory for the hull";
    }
}
