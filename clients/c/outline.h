// An outline's edges, whichever of its two forms it was described in.
#ifndef ORRERY_CLIENT_OUTLINE_H
#define ORRERY_CLIENT_OUTLINE_H

#include <orrery/client/mirror.h>

#include "orrery/v1/body.pb-c.h"

/// Sets the shape's edges to a block that the caller frees. Returns false if memory is out.
bool outline_copy(orr_client_shape *shape, const Orrery__V1__Outline *from);

#endif
