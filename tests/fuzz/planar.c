// A random valid scene of the planar system stays finite and within its limits, and repeats.
#include "fuzz/fuzz.h"
#include "fuzz/scenes/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_random_scene(ORR_SYSTEM_PLANAR, data, size);
}
