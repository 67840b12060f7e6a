// Runs a scene twice, and checks what must hold of any scene that is accepted.
#ifndef ORRERY_TESTS_FUZZ_SCENES_TRIAL_H
#define ORRERY_TESTS_FUZZ_SCENES_TRIAL_H

#include <orrery/orrery.h>

#include "wire/error.h"

typedef enum verdict {
    SCENE_PASSED,
    SCENE_REFUSED,
    SCENE_FAILED
} verdict;

/// Unless it passed, `why` has the reason. If the program dies meanwhile, it prints the scene.
verdict try_scene(const char *json, wire_error *why);

/// For a fuzzer: if the scene that the bytes make fails, it prints that and aborts. With
/// ORRERY_PRINT_SCENES set it first prints each scene, as one that never ends needs.
int fuzz_random_scene(orr_system_kind system, const uint8_t *data, size_t size);

#endif
