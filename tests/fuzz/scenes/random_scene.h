// Turns any bytes into a scene that should be accepted: mostly ordinary, and often extreme.
#ifndef ORRERY_TESTS_FUZZ_SCENES_RANDOM_SCENE_H
#define ORRERY_TESTS_FUZZ_SCENES_RANDOM_SCENE_H

#include <orrery/orrery.h>

/// Returns JSON, to be freed. The first eight bytes seed every choice, and each later byte shifts
/// one of them, so that a fuzzer can change a scene a little.
char *random_scene(orr_system_kind system, const uint8_t *data, size_t size);

/// As a scene has it.
const char *system_name(orr_system_kind system);

/// How long a scene is to be run; its timeline ends by then. Slow ticks are costly, so they are
/// few.
static inline uint32_t ticks_to_run(uint32_t tick_rate)
{
    return tick_rate < 50 ? 2 + 3 * tick_rate / 4 : 40;
}

#endif
