// Saving shared geometry, once however many shapes use it.
#ifndef ORRERY_CORE_GEOMETRY_ARCHIVE_H
#define ORRERY_CORE_GEOMETRY_ARCHIVE_H

#include "base/archive.h"
#include "geometry/shared.h"

enum {
    /// Each takes two numbers below the mark that tells them apart, and a table has room to spare.
    MOST_SHARED_GEOMETRIES = 1 << 26
};

/// Hashing takes its digest; otherwise the archive needs its `memory`. Reading gives null if it
/// fails, and else a geometry that the archive holds.
void archive_geometry(archive *file, orr_geometry **geometry);

/// Call it once the archive is done with.
void archive_release_geometry(archive *file);

#endif
