// Convex polyhedra, built from clouds of points.
#ifndef ORRERY_GEOMETRY_HULL_H
#define ORRERY_GEOMETRY_HULL_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/memory.h"
#include "geometry/mass.h"

enum {
    /// A ball that is cut down to this many keeps 97% of its volume.
    HULL_MAX_VERTICES = 256,
    HULL_MAX_TRIANGLES = 2 * HULL_MAX_VERTICES - 4,
};

/// The hull is all the points p with `normal` . p <= `offset`, for every face.
typedef struct hull_face {
    vec3 normal;
    float offset;
    /// Its run of `corners`, anticlockwise seen from outside.
    uint32_t first, count;
} hull_face;

typedef struct hull_corner {
    uint16_t vertex, face;
    /// Another face's corner at the same vertex, from 1; 0 for no more.
    uint32_t next;
} hull_corner;

/// Four vertices, to be measured at once. Copies of the first vertex fill out the last four.
typedef struct hull_quartet {
    float x[4], y[4], z[4];
} hull_quartet;

/// All that is in float is measured from the centroid, `form.centre`. So, like every other solid,
/// a hull holds its own origin, however far off its points were.
typedef struct hull {
    uint32_t vertex_count, face_count, triangle_count, source_count;
    vec3 *vertices;
    hull_quartet *quartets;
    hull_face *faces;
    hull_corner *corners;
    /// For each vertex, one of its corners, from 1; 0 for none.
    uint32_t *first_corners;
    /// The same surface, watertight: three vertices for each triangle.
    uint32_t *triangles;
    /// Those of the given points that it was made from: all that a save needs.
    orr_vec3 *sources;
    /// Of the box around it, and of the balls inside and around it.
    vec3 half_extents;
    float inner_radius, outer_radius;
    figure form;
    size_t block_bytes;
} hull;

typedef enum hull_outcome {
    HULL_BUILT,
    HULL_NOT_FINITE,
    HULL_TOO_FEW_POINTS,
    HULL_FLAT,
    HULL_TOO_LARGE,
    HULL_NO_MEMORY,
} hull_outcome;

/// `points` has three numbers for each. After a failure `made` is all zeros.
hull_outcome hull_build(hull *made, memory *from, const double *points, size_t count);

/// Makes the same hull, bit for bit, from its `sources`. They are checked as any points are.
hull_outcome hull_restore(hull *made, memory *from, const orr_vec3 *sources, size_t count);

/// Accepts one of all zeros.
void hull_release(hull *shape, memory *to);

/// Why the points were refused, in words that follow the name of their field.
const char *hull_refusal(hull_outcome outcome);

/// The vertex that lies farthest in a direction; the first of equals.
static inline uint32_t hull_farthest_vertex(const hull *shape, vec3 direction)
{
#ifdef __SSE2__
    // The same sums in the same order as below.
    const __m128 x = _mm_set1_ps(direction.x);
    const __m128 y = _mm_set1_ps(direction.y);
    const __m128 z = _mm_set1_ps(direction.z);
    __m128 heights = _mm_set1_ps(-FLT_MAX);
    __m128i places = _mm_set_epi32(3, 2, 1, 0);
    __m128i best = _mm_setzero_si128();
    const hull_quartet *end = shape->quartets + (shape->vertex_count + 3) / 4;
    for (const hull_quartet *each = shape->quartets; each < end; each++) {
        const __m128 candidates = _mm_add_ps(
            _mm_add_ps(_mm_mul_ps(_mm_loadu_ps(each->x), x), _mm_mul_ps(_mm_loadu_ps(each->y), y)),
            _mm_mul_ps(_mm_loadu_ps(each->z), z));
        const __m128i is_higher = _mm_castps_si128(_mm_cmpgt_ps(candidates, heights));
        best = _mm_max_epi16(best, _mm_and_si128(is_higher, places));
        heights = _mm_max_ps(candidates, heights);
        places = _mm_add_epi32(places, _mm_set1_epi32(4));
    }
    __m128 top = _mm_max_ps(heights, _mm_shuffle_ps(heights, heights, _MM_SHUFFLE(1, 0, 3, 2)));
    top = _mm_max_ps(top, _mm_shuffle_ps(top, top, _MM_SHUFFLE(2, 3, 0, 1)));
    // Lanes that fall short get a place beyond any vertex, and the least place wins.
    best = _mm_or_si128(best, _mm_srli_epi32(_mm_castps_si128(_mm_cmplt_ps(heights, top)), 17));
    best = _mm_min_epi16(best, _mm_shuffle_epi32(best, _MM_SHUFFLE(1, 0, 3, 2)));
    best = _mm_min_epi16(best, _mm_shuffle_epi32(best, _MM_SHUFFLE(2, 3, 0, 1)));
    return (uint32_t)_mm_cvtsi128_si32(best);
#else
    uint32_t best = 0;
    float height = -FLT_MAX;
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        const float candidate = v3_dot(shape->vertices[i], direction);
        best = candidate > height ? i : best;
        height = max_float(candidate, height);
    }
    return best;
#endif
}

#endif
