// Hiding the contacts that only a seam causes, where shapes that are not dynamic lie flush.
//
// A body on one floor tile is a hair deep in it, and so would strike the side of the next. But that
// tile lies wholly behind the plane of the body's contact with the first, which is enough.
#ifndef ORRERY_RIGID_SEAMS_H
#define ORRERY_RIGID_SEAMS_H

#include "collision/patches.h"
#include "rigid/rigid.h"

typedef struct seam_suspect {
    uint32_t owner;
    vec3 feature[3]; ///< Only for a mesh: that of the patch, in its frame.
} seam_suspect;

/// In scratch memory.
typedef ARRAY(seam_suspect) seam_list;

/// Whether a contact that has just been found needs a look. `before` may be null.
static inline bool may_be_seam(const rigid_system *rigid, const contact *found,
                               const contact *before)
{
    const rigid_body *bodies = rigid->bodies.items;
    return (bodies[found->head.bodies[0]].inverse_mass == 0 ||
            bodies[found->head.bodies[1]].inverse_mass == 0) &&
           (!before || contact_is_hidden(before) ||
            v3_dot(before->normal, found->normal) < SAME_NORMAL_COSINE);
}

/// `feature` is null unless the contact is with a mesh. If memory runs out, the arena says so.
void seams_note(seam_list *suspects, scratch *arena, uint32_t owner, const vec3 feature[3]);

/// Call it once all contacts are filed. Returns false if scratch memory has run out.
bool hide_seams(rigid_system *rigid, const seam_list *suspects, scratch *arena);

#endif
