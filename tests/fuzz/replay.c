// Stands in for libFuzzer in any build: runs each file, and then seeded changes of it.
// Usage: fuzz_NAME CHANGES FILE...
#include <string.h>

#include "fuzz/fuzz.h"
#include "support/random.h"

#define MOST_BYTES (1 << 16)

/// From a block of just that size, so that ASan sees a read beyond it.
static void run(const uint8_t *data, size_t size, uint64_t *seed)
{
    size = seed && random_below(seed, 8) == 0 ? 1 + random_below(seed, (uint32_t)size) : size;
    uint8_t *copy = malloc(size);
    require(copy);
    memcpy(copy, data, size);
    for (uint32_t left = seed ? 1 + random_below(seed, 3) : 0; left > 0; left--)
        copy[random_below(seed, (uint32_t)size)] ^= (uint8_t)(1U << random_below(seed, 8));
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

int main(int argc, char **argv)
{
    require(argc > 2);
    static uint8_t data[MOST_BYTES];
    uint64_t seed = 1;
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        require(file);
        const size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        require(size > 0);
        run(data, size, NULL);
        for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
            run(data, size, &seed);
    }
    return EXIT_SUCCESS;
}
