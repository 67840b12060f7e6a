// Brings the pairs of shapes in line with their fat boxes.
#ifndef ORRERY_RIGID_PAIRING_H
#define ORRERY_RIGID_PAIRING_H

#include "rigid/rigid.h"

/// `moved` lists the shapes whose boxes have changed. Returns false if memory ran out.
bool pair_shapes(rigid_system *rigid, orr_workspace *workspace, const keyed_list *moved,
                 float dt_s);

#endif
