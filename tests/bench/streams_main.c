// orrery-bench-streams: what a moved body costs in each encoding, in bytes and in time.
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "bench/scenes.h"
#include "bench/stream_meter.h"
#include "scenes/scene_load.h"

enum {
    SECONDS = 4,
    /// The least time counts, since other work on the machine can only add to it.
    REPEATS = 3,
    /// With fewer, reading the clock would be much of the time.
    FEWEST_TIMED_BODIES = 100,
    STREAMS = 4
};

static const stream_meter streams[STREAMS] = {
    {.rate = 60}, {.rate = 30}, {.rate = 25}, {.rate = 30, .velocities = true}};

static bench_scene make_net(uint32_t side)
{
    return bench_net(side, 0);
}

/// A built-in room, or else a scene of this size.
typedef struct source {
    const char *name;
    bench_scene (*make)(uint32_t size);
    uint32_t size;
    const builtin_scene *room;
} source;

static void run(const source *from, stream_meter meters[STREAMS])
{
    memcpy(meters, streams, sizeof streams);
    if (!from->room) {
        meter_scene(meters, STREAMS, from->make(from->size), SECONDS);
        return;
    }
    const world_settings settings = world_default_settings();
    wire_error error;
    world *room = scene_load_builtin(from->room, &settings, &error);
    if (!room)
        bench_fail(from->name, error.message);
    meter_world(meters, STREAMS, room, SECONDS);
}

static void keep_least(double *least, double value)
{
    *least = value < *least ? value : *least;
}

static void print_row(const char *name, const stream_meter *meter)
{
    const stream_totals *sum = &meter->totals;
    const double moved = sum->moved_bodies;
    if (moved < sum->snapshots)
        return;
    printf("| `%s` | %u Hz%s | %.0f | %.2f | %.1f ", name, meter->rate,
           meter->velocities ? ", velocities" : "", moved / sum->snapshots,
           sum->compact_bytes / moved, sum->plain_bytes / moved);
    if (moved < FEWEST_TIMED_BODIES * sum->snapshots)
        puts("| | | |");
    else
        printf("| %.0f | %.0f | %.0f |\n", sum->compact_ns / moved, sum->plain_ns / moved,
               sum->decode_ns / moved);
}

static void report(const source *from)
{
    stream_meter best[STREAMS], again[STREAMS];
    run(from, best);
    const stream_totals *first = &best[0].totals;
    const bool is_timed = first->moved_bodies >= FEWEST_TIMED_BODIES * first->snapshots;
    for (int repeat = 1; is_timed && repeat < REPEATS; repeat++) {
        run(from, again);
        for (int s = 0; s < STREAMS; s++) {
            keep_least(&best[s].totals.plain_ns, again[s].totals.plain_ns);
            keep_least(&best[s].totals.compact_ns, again[s].totals.compact_ns);
            keep_least(&best[s].totals.decode_ns, again[s].totals.decode_ns);
        }
    }
    for (int s = 0; s < STREAMS; s++)
        print_row(from->name, &best[s]);
}

// As the server does. Otherwise glibc hands back each snapshot's memory, and faults it in again.
static void keep_spare_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
#endif
}

int main(int argc, char **argv)
{
    static const source scenes[] = {{"pile", bench_pile, 20, NULL},
                                    {"pyramid", bench_pyramid, 40, NULL},
                                    {"chains", bench_chains, 100, NULL},
                                    {"net", make_net, 100, NULL}};
    const size_t scene_count = sizeof scenes / sizeof *scenes;
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("Usage: orrery-bench-streams [SCENE]\n", stderr);
        return 2;
    }
    printf("For each moved body, over a scene's first %d s:\n\n"
           "| Scene | Stream | Moved a snapshot | `compact`, bytes | `plain`, bytes "
           "| `compact`, ns | `plain`, ns | Decoding `compact`, ns |\n"
           "|---|---|--:|--:|--:|--:|--:|--:|\n",
           SECONDS);
    keep_spare_memory();
    bool found = false;
    for (size_t i = 0; i < scene_count + builtin_scene_count; i++) {
        const builtin_scene *room = i < scene_count ? NULL : &builtin_scenes[i - scene_count];
        const source from = room ? (source){.name = room->name, .room = room} : scenes[i];
        if (argc == 2 && strcmp(argv[1], from.name) != 0)
            continue;
        found = true;
        report(&from);
    }
    if (!found)
        bench_fail(argv[1], "no such scene");
    return EXIT_SUCCESS;
}
