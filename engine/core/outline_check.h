// Checking an outline, with messages that name the edge at fault.
#ifndef ORRERY_CORE_OUTLINE_CHECK_H
#define ORRERY_CORE_OUTLINE_CHECK_H

#include "core/checks.h"
#include "geometry/region.h"

/// It has from 1 to MOST_EDGES edges. Sizes must be from `least` to `greatest`. It borrows memory
/// from the allocator and gives it back. Returns the outline's area in its own frame.
region_area check_outline(checker *check, orr_allocator allocator, const region_source *source,
                          double least, double greatest);

#endif
