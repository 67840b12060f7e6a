// The narrow phase for pairs with a mesh or a height field, which have several contacts each.
#ifndef ORRERY_RIGID_MESH_PHASE_H
#define ORRERY_RIGID_MESH_PHASE_H

#include "rigid/seams.h"

/// Takes those pairs, and the owners of their patches, out of `due`, and finds and files their
/// contacts. Returns false if memory ran out, leaving the system valid.
bool update_mesh_contacts(rigid_system *rigid, orr_workspace *workspace, float dt_s, uint32_t *due,
                          uint32_t *due_count, seam_list *seams);

#endif
