// The awake links, strung into strands and batched for the kernels.
//
// A strand is a run of links that meets no particle twice, so its tensions form a tridiagonal
// system and are solved exactly. It goes on as straight as it can: a rope is one strand, and a net
// has one for each thread. Strands of one colour share no particle, and are solved side by side in
// lanes. The layout follows from the links alone, and so is not saved.
#ifndef ORRERY_PARTICLES_STRANDS_H
#define ORRERY_PARTICLES_STRANDS_H

#include "core/graph.h"

/// A body on a strand, and the link that leads on from it. Past the end all is 0.
typedef struct strand_knot {
    uint32_t body, joint;
    /// Copied from the link, which a step then seldom has to read.
    float length;
    bool is_rod;
} strand_knot;

/// Up to BATCH_LANES strands, padded to the longest. Knot k of lane l is at
/// (first + k) * BATCH_LANES + l.
typedef struct strand_batch {
    uint32_t first, links;
    uint32_t lanes;
    uint32_t colour;
    bool has_cables;
} strand_batch;

typedef struct strand_layout {
    ARRAY(strand_knot) knots;
    ARRAY(strand_batch) batches; ///< By colour, and then from longest to shortest.
    bool is_stale;               ///< A link has entered, left, woken or fallen asleep.
} strand_layout;

struct particle_system;

/// Does nothing unless the layout is stale. Returns false if memory ran out.
bool update_strands(struct particle_system *particles, scratch *arena);

#endif
