// The scene that `load` uses when it is given none.
#ifndef ORRERY_CLI_LOAD_TURNTABLE_H
#define ORRERY_CLI_LOAD_TURNTABLE_H

#include <stdint.h>

/// Stacks of four cubes on a slowly turning floor, as JSON for the caller to free, or null. Cubes
/// that only stood would be awake but unchanged, and so cost a snapshot nothing.
char *turntable_scene(uint32_t cubes);

#endif
