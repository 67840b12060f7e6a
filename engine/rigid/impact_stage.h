// Handing the contacts that bounce to the impact resolver, and taking its results.
#ifndef ORRERY_RIGID_IMPACT_STAGE_H
#define ORRERY_RIGID_IMPACT_STAGE_H

#include "core/impact_joint.h"
#include "rigid/survey.h"

/// The `point` of a joint in the resolver. A cable that bounces is an IMPACT_CONTACT with this.
enum {
    JOINT_POINT = MANIFOLD_MAX_POINTS
};

typedef struct impact_stage {
    rigid_system *rigid;
    survey contacts;
    impacts resolver;
    /// By rank: the body's index in the resolver, or 0. Null if nothing bounced in this step.
    uint32_t *index_of_rank;
    bool *is_added;   ///< By surveyed contact.
    orr_vec3 *pivots; ///< By index: the arm to what the resolver takes for the body's centre.
    impact_joint *free_rows; ///< For the next framed joint.
} impact_stage;

/// Sets the velocities of the bodies that are struck, and leaves their shifts in `stage`.
/// Returns false if scratch memory ran out.
bool resolve_impacts(rigid_system *rigid, orr_workspace *workspace, float dt_s,
                     impact_stage *stage);

/// Null unless the body was struck.
static inline const impact_body *struck_body(const impact_stage *stage, uint32_t rank)
{
    if (!stage->index_of_rank) {
        return NULL;
    }
    const impact_body *body = &stage->resolver.bodies[stage->index_of_rank[rank]];
    return body->struck ? body : NULL;
}

#endif
