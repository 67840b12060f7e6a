// Tries the random scenes of a run of seeds, or scene files, with no fuzzer.
// Usage: fuzz_seeded SYSTEM COUNT [FIRST_SEED], or fuzz_seeded FILE...
// ORRERY_TRIALS multiplies the count. Scenes that fail go to standard output, as all do first with
// ORRERY_PRINT_SCENES set.
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "fuzz/fuzz.h"
#include "fuzz/scenes/random_scene.h"
#include "fuzz/scenes/trial.h"

// The generator keeps to the rules without the engine's help, so it slips now and then.
static const double most_refused_share = 0.05;

static verdict try_seed(orr_system_kind system, uint64_t seed)
{
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(seed >> 8 * i);
    char *json = random_scene(system, bytes, sizeof bytes);
    const bool prints_all = getenv("ORRERY_PRINT_SCENES") != NULL;
    if (prints_all)
        printf("// seed %" PRIu64 "\n%s", seed, json);
    fflush(stdout);
    wire_error why;
    const verdict found = try_scene(json, &why);
    if (found == SCENE_FAILED && !prints_all)
        printf("// seed %" PRIu64 "\n%s", seed, json);
    if (found != SCENE_PASSED)
        fprintf(stderr, "seed %" PRIu64 " %s: %s\n", seed,
                found == SCENE_FAILED ? "failed" : "was refused", why.message);
    free(json);
    return found;
}

static bool try_seeds(orr_system_kind system, uint64_t count, uint64_t first)
{
    uint64_t tally[SCENE_FAILED + 1] = {0};
    uint64_t slowest = first;
    clock_t longest = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        const clock_t start = clock();
        tally[try_seed(system, seed)]++;
        const clock_t taken = clock() - start;
        if (taken > longest) {
            longest = taken;
            slowest = seed;
        }
    }
    fprintf(stderr,
            "%" PRIu64 " passed, %" PRIu64 " refused, %" PRIu64 " failed; the slowest was %" PRIu64
            ", at %.3f s\n",
            tally[SCENE_PASSED], tally[SCENE_REFUSED], tally[SCENE_FAILED], slowest,
            (double)longest / CLOCKS_PER_SEC);
    return tally[SCENE_FAILED] == 0 &&
           (double)tally[SCENE_REFUSED] <= most_refused_share * (double)count;
}

static bool try_file(const char *path)
{
    static char json[1 << 18];
    FILE *file = fopen(path, "rb");
    require(file);
    json[fread(json, 1, sizeof json - 1, file)] = '\0';
    fclose(file);
    wire_error why;
    const bool passed = try_scene(json, &why) == SCENE_PASSED;
    if (!passed)
        fprintf(stderr, "%s: %s\n", path, why.message);
    return passed;
}

int main(int argc, char **argv)
{
    require(argc > 1);
    for (orr_system_kind system = ORR_SYSTEM_RIGID; system <= ORR_SYSTEM_PLANAR; system++) {
        if (argc > 2 && strcmp(argv[1], system_name(system)) == 0) {
            const char *trials = getenv("ORRERY_TRIALS");
            const uint64_t count =
                strtoull(argv[2], NULL, 10) * (trials ? strtoull(trials, NULL, 10) : 1);
            return !try_seeds(system, count, argc > 3 ? strtoull(argv[3], NULL, 10) : 1);
        }
    }
    bool passed = true;
    for (int i = 1; i < argc; i++)
        passed &= try_file(argv[i]);
    return !passed;
}
