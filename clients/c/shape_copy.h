// The mirror's own copy of a shape, with the arrays that some kinds have.
#ifndef ORRERY_CLIENT_SHAPE_COPY_H
#define ORRERY_CLIENT_SHAPE_COPY_H

#include <orrery/client/mirror.h>
#include <string.h>

#include "orrery/v1/body.pb-c.h"

/// A list of another length leaves the default.
static inline void copy_numbers(double *to, size_t count, const double *from, size_t from_count)
{
    if (from_count == count)
        memcpy(to, from, count * sizeof *to);
}

/// Fills in all but the id and the name of a shape that is otherwise zero. Returns false, with
/// nothing to release, if memory is out.
bool shape_copy(orr_client_shape *shape, const Orrery__V1__Shape *from);

/// Frees its arrays.
void shape_release(const orr_client_shape *shape);

size_t shape_array_bytes(const orr_client_shape *shape);

bool shapes_look_alike(const orr_client_shape *a, const orr_client_shape *b);

#endif
