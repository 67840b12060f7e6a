// Reads the benchmark's flags.
#include "bench/options.h"

#include <getopt.h>
#include <string.h>

static const char *const simd_names[ORR_SIMD_NEON + 1] = {"auto", "scalar", "sse2", "avx2", "neon"};

static void print_help(void)
{
    puts("Usage: orrery-bench [OPTION]... [CASE]...\n"
         "Runs the cases, or all of them, on Orrery and its peers in turn.\n\n"
         "  --engine NAME  run only this engine; may be repeated\n"
         "  --peer FILE    add the engine in this shared library (see tests/bench/engine.h)\n"
         "  --repeats N    runs of each timed case, of which the median counts (3)\n"
         "  --size N       instead of each case's size below\n"
         "  --ticks N      instead of each case's ticks below\n"
         "  --threads N    for the case `threads` (2)\n"
         "  --simd SET     Orrery's kernels: auto, scalar, sse2, avx2 or neon (auto)\n\n"
         "Cases:");
    for (size_t i = 0; i < BENCH_CASE_COUNT; i++)
        printf("  %-10s %5u ticks, %u %s\n", bench_cases[i].name, bench_cases[i].ticks,
               bench_cases[i].size, bench_cases[i].size_unit);
    puts("\nFor example: perf record orrery-bench --engine orrery --repeats 1 pile");
}

void bench_refuse(const char *flag, const char *value, const char *cause)
{
    fprintf(stderr, "orrery-bench: %s %s: %s; see --help\n", flag, value, cause);
    exit(2);
}

static uint32_t parse_count(const char *flag, const char *text, uint32_t most)
{
    char *end;
    const unsigned long count = strtoul(text, &end, 10);
    if (*end || count < 1 || count > most) {
        char cause[64];
        snprintf(cause, sizeof cause, "must be a whole number from 1 to %u", most);
        bench_refuse(flag, text, cause);
    }
    return (uint32_t)count;
}

static orr_simd parse_simd(const char *text)
{
    for (orr_simd simd = ORR_SIMD_AUTO; simd <= ORR_SIMD_NEON; simd++)
        if (strcmp(text, simd_names[simd]) == 0)
            return simd;
    bench_refuse("--simd", text, "no such instruction set");
}

static void add_name(bench_names *names, const char *flag, const char *name)
{
    if (names->count == BENCH_MAX_ENGINES)
        bench_refuse(flag, name, "too many engines");
    names->items[names->count++] = name;
}

static size_t find_case(const char *name)
{
    for (size_t i = 0; i < BENCH_CASE_COUNT; i++)
        if (strcmp(name, bench_cases[i].name) == 0)
            return i;
    bench_refuse("case", name, "no such case");
}

static void choose_cases(bench_options *options, char **names, uint32_t size, uint32_t ticks)
{
    bool named[BENCH_CASE_COUNT] = {false};
    for (char **name = names; *name; name++)
        named[find_case(*name)] = true;
    for (size_t i = 0; i < BENCH_CASE_COUNT; i++) {
        if (names[0] && !named[i])
            continue;
        bench_case *chosen = &options->cases[options->case_count++];
        *chosen = bench_cases[i];
        chosen->size = size ? size : chosen->size;
        chosen->ticks = ticks ? ticks : chosen->ticks;
    }
}

bench_options bench_parse_options(int argc, char **argv)
{
    static const struct option flags[] = {{"engine", required_argument, NULL, 'e'},
                                          {"peer", required_argument, NULL, 'p'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"size", required_argument, NULL, 's'},
                                          {"ticks", required_argument, NULL, 't'},
                                          {"threads", required_argument, NULL, 'j'},
                                          {"simd", required_argument, NULL, 'k'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    bench_options options = {.repeats = 3, .threads = 2};
    uint32_t size = 0, ticks = 0;
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'e':
            add_name(&options.engines, "--engine", optarg);
            break;
        case 'p':
            add_name(&options.peer_files, "--peer", optarg);
            break;
        case 'r':
            options.repeats = parse_count("--repeats", optarg, BENCH_MAX_REPEATS);
            break;
        case 's':
            size = parse_count("--size", optarg, 100000);
            break;
        case 't':
            ticks = parse_count("--ticks", optarg, 10000000);
            break;
        case 'j':
            options.threads = parse_count("--threads", optarg, 64);
            break;
        case 'k':
            options.simd = parse_simd(optarg);
            break;
        case 'h':
            print_help();
            exit(EXIT_SUCCESS);
        default:
            exit(2); // getopt has said why.
        }
    }
    choose_cases(&options, argv + optind, size, ticks);
    return options;
}
