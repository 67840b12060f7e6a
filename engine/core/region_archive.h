// Saving flat shapes.
#ifndef ORRERY_CORE_REGION_ARCHIVE_H
#define ORRERY_CORE_REGION_ARCHIVE_H

#include "base/archive.h"
#include "geometry/region.h"

/// Reading makes the region, which must be all zeros, and leaves it so if it fails.
void archive_region(archive *file, memory *from, region *shape);

#endif
