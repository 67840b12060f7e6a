// The kinds of system. This is the only file that knows them all.
#include "core/query.h"

// Not from their headers, whose private names may be the same.
extern const system_ops rigid_ops, particle_ops, planar_ops;
extern const query_ops rigid_queries, particle_queries, planar_queries;

const system_ops *system_ops_of(orr_system_kind kind)
{
    switch (kind) {
    case ORR_SYSTEM_RIGID:
        return &rigid_ops;
    case ORR_SYSTEM_PARTICLES:
        return &particle_ops;
    case ORR_SYSTEM_PLANAR:
        return &planar_ops;
    default:
        return NULL;
    }
}

const query_ops *query_ops_of(const orr_system *system)
{
    if (system->ops == &rigid_ops) {
        return &rigid_queries;
    }
    return system->ops == &particle_ops ? &particle_queries : &planar_queries;
}
