// Saving the geometry of shapes, for every kind of system.
#ifndef ORRERY_CORE_SHAPE_ARCHIVE_H
#define ORRERY_CORE_SHAPE_ARCHIVE_H

#include "base/archive.h"
#include "geometry/solid.h"

/// Reading fails on one that is not of unit length.
void archive_rotation(archive *file, quat *rotation);

/// Reading lends the solid a geometry: hold it to keep it.
void archive_solid(archive *file, solid *shape);

/// Floats that are lengths or speeds. Reading fails on one that no system could have.
void archive_measures(archive *file, void *values, size_t count);

#endif
