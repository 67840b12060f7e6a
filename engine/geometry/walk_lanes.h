// Reading a node's four boxes, or a leaf's four triangles, into lanes.
#ifndef ORRERY_GEOMETRY_WALK_LANES_H
#define ORRERY_GEOMETRY_WALK_LANES_H

#include <string.h>

#include "geometry/facets.h"

// Every processor of these families has these four lanes.
#if defined(__SSE2__)
#define LANES_SSE2
#elif defined(__aarch64__)
#define LANES_NEON
#endif
#include "math/lanes.h"

/// Walks are widened by this share of the coordinates, which covers their rounding.
#define ROUNDING_SHARE 1e-6F

/// The place of the lowest of four bits, from a table with two bits for each set of them.
MATH_INLINE uint32_t lowest_of_four(uint32_t bits)
{
    return 0x12131210U >> (2 * bits) & 3;
}

MATH_INLINE lane3 in_lanes(vec3 v)
{
    return (lane3){lane_of(v.x), lane_of(v.y), lane_of(v.z)};
}

MATH_INLINE lane lane_of_marks(const uint8_t *marks)
{
#if defined(LANES_SSE2)
    int32_t word;
    memcpy(&word, marks, sizeof word);
    const __m128i zero = _mm_setzero_si128();
    return _mm_cvtepi32_ps(
        _mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(word), zero), zero));
#else
    _Alignas(16) float values[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++) {
        values[i] = marks[i];
    }
    return lane_load(values);
#endif
}

/// The corners of a leaf's triangles from `first` on. Lanes beyond its last repeat that one.
MATH_INLINE void gather_corners(const orr_geometry *mesh, uint32_t leaf, uint32_t first,
                                lane3 corners[3])
{
    const stored_triangle *triangles = leaf_triangles(mesh, leaf);
    for (int corner = 0; corner < 3; corner++) {
#if LANE_COUNT == 4
        lane rows[4];
        for (uint32_t i = first; i < 4; i++) {
            memcpy(&rows[i], leaf_point(triangles, triangles[i].corners[corner]), sizeof *rows);
        }
        lane_transpose(rows);
        corners[corner] = (lane3){rows[0], rows[1], rows[2]};
#else
        corners[corner] = in_lanes(*leaf_point(triangles, triangles[first].corners[corner]));
#endif
    }
}

/// Starts to fetch a node, and the leaves and points that may follow it.
MATH_INLINE void foresee_child(const orr_geometry *geometry, uint32_t child)
{
    const size_t usual_lines = 8;
    const uintptr_t node = (uintptr_t)&geometry->tree.items[bvh_index(child)];
    if (bvh_count(child) != 0) {
        return;
    }
    PREFETCH((const void *)node);
    if (bvh_index(child) >= geometry->bare_node_count) {
        for (size_t i = 1; i < usual_lines; i++) {
            PREFETCH((const void *)(node + i * sizeof(bvh_node)));
        }
    }
}

/// Starts to fetch each child's first line, while the walk finds which of them it needs.
MATH_INLINE void foresee_children(const orr_geometry *geometry, const bvh_node *node)
{
    for (int i = 0; i < BVH_WIDTH; i++) {
        PREFETCH((const void *)((uintptr_t)geometry->tree.items +
                                bvh_index(node->children[i]) * sizeof *node));
    }
}

#endif
