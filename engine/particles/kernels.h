// The data that the particle system's kernels work on, and the sets of those kernels.
#ifndef ORRERY_PARTICLES_KERNELS_H
#define ORRERY_PARTICLES_KERNELS_H

#include "geometry/aabb.h"
#include "particles/strands.h"

/// A moving point during one slice of a step.
typedef struct point_row {
    _Alignas(32) vec3 moved; ///< From the start of the slice to that of this substep.
    float inverse_mass;
    vec3 step;  ///< In this substep: what the solver corrects.
    float load; ///< Above 0 once something has acted on it in this substep.
} point_row;

/// A strand's knot and the link that leads on from it, batched as graph.h describes.
typedef struct knot_row {
    uint32_t point;
    vec3 span;    ///< To the next knot, at the start of the slice.
    float length; ///< At the end of the slice. 0 where there is no link.
    float excess; ///< How much longer it is at the start.
    float is_rod; ///< 1 or 0.
    float give;   ///< 1, and its compliance as a share of its ends' inverse masses.
} knot_row;

/// Just above float's rounding: a straight strand between two anchors has no solution without it.
#define LEAST_GIVE 2e-6F

enum {
    /// The working memory that the kernel needs for each knot of a batch.
    KNOT_WORK_BYTES = 21 * BATCH_LANES * sizeof(float)
};

typedef struct strand_pass {
    point_row *points;
    float *knots;
    uint32_t knot_count; ///< In each lane.
    float share_left;    ///< Of the slice, once this substep is over.
    float longest_step;  ///< At the speed limit.
} strand_pass;

/// A box that changes evenly during a slice.
typedef struct moving_box {
    aabb start, end;
} moving_box;

typedef struct particle_kernels {
    void (*solve_strands)(const strand_pass *pass, const strand_batch *batch, void *work);
    /// Of two batches of moving boxes: bit 8 i + k is set if box i of `a` may meet box k of `b`.
    uint64_t (*find_meetings)(const float *a, const float *b);
} particle_kernels;

extern const particle_kernels scalar_particle_kernels, sse2_particle_kernels, avx2_particle_kernels,
    neon_particle_kernels;

static inline const particle_kernels *particle_kernels_for(orr_simd simd)
{
    switch (simd) {
#ifdef ORRERY_X86_KERNELS
    case ORR_SIMD_AVX2:
        return &avx2_particle_kernels;
    case ORR_SIMD_SSE2:
        return &sse2_particle_kernels;
#endif
#ifdef ORRERY_NEON_KERNELS
    case ORR_SIMD_NEON:
        return &neon_particle_kernels;
#endif
    default:
        return &scalar_particle_kernels;
    }
}

#endif
