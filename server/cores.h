// How many cores' worth of time this process may use.
#ifndef ORRERY_CORES_H
#define ORRERY_CORES_H

#include <stdint.h>

/// The least of `cores` and the quotas of the process's control group (version 2) and its parents,
/// rounded up. `root` is "", but for tests.
uint32_t cores_within_quota(uint32_t cores, const char *root);

#endif
