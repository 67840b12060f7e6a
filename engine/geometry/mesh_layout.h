// Laying a mesh's tree out in memory, each node with its leaves and their points.
#ifndef ORRERY_GEOMETRY_MESH_LAYOUT_H
#define ORRERY_GEOMETRY_MESH_LAYOUT_H

#include "base/scratch.h"
#include "geometry/shared.h"

/// The mesh has its points. The leaves of `tree` index `triangles`. False if there is no memory.
bool mesh_lay_out(orr_geometry *mesh, const bvh *tree, const stored_triangle *triangles,
                  scratch *arena);

#endif
