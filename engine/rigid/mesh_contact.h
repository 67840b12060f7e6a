// Making the contacts of a convex shape on a mesh or a height field, one for each patch.
#ifndef ORRERY_RIGID_MESH_CONTACT_H
#define ORRERY_RIGID_MESH_CONTACT_H

#include "collision/patches.h"
#include "rigid/rigid.h"

typedef struct patch_contact {
    contact contact; ///< Its owner is left for the caller to set.
    bool may_be_seam;
    vec3 feature[3]; ///< In the frame of the mesh.
} patch_contact;

/// Finds a pair's contacts for a step of `dt_s`, and returns their count. Those that carry on from
/// one of `before` have its forces, and come first and in the same order.
uint32_t find_mesh_contacts(const rigid_system *rigid, uint32_t pair, const contact *before,
                            uint32_t before_count, float dt_s, patch_contact found[MOST_PATCHES]);

#endif
