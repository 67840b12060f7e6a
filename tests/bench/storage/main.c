// The parts of storage.sh that `orrery` and `orrery-server` cannot do.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "e2e/socket_client.h"
#include "load/turntable.h"
#include "long_recording.h"
#include "support/random.h"

#define SEEK_COUNT 200
/// A replay gathers seeks that come within a thirtieth of a second, which is not what is measured.
#define SEEK_PAUSE_US 35000
#define TOP_SPEED 16

static const char usage[] =
    "Usage: orrery-bench-storage scene CUBES               print the scene of `orrery load`\n"
    "       orrery-bench-storage record SCENE DIR SECONDS  record it, and print the id\n"
    "       orrery-bench-storage replay PORT ID            print a seek's median and worst ms\n";

static int print_scene(const char *cubes)
{
    char *scene = turntable_scene((uint32_t)strtoul(cubes, NULL, 10));
    const bool printed = scene && puts(scene) >= 0;
    free(scene);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int record(const char *scene_path, const char *data_path, const char *seconds)
{
    tape_id id;
    wire_error error;
    if (!record_quickly(scene_path, data_path, strtoull(seconds, NULL, 10), &id, &error)) {
        fprintf(stderr, "orrery-bench-storage: %s\n", error.message);
        return EXIT_FAILURE;
    }
    puts(id.text);
    return EXIT_SUCCESS;
}

/// Returns the milliseconds until the keyframe of that tick is decoded.
static double seek(talker *viewer, uint64_t tick)
{
    const uint64_t keyframes = viewer->view.keyframes, start_ns = uv_hrtime();
    ask(viewer, "'seek': {'tick': %" PRIu64 "}", tick);
    while (viewer->view.keyframes == keyframes || viewer->snapshot->playback->tick != tick)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    return (double)(uv_hrtime() - start_ns) / 1e6;
}

static int by_size(const void *left, const void *right)
{
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/// Seeks all over the recording, and then plays its last hundredth.
static int replay(const char *port, const char *id)
{
    // Or the talker would fail without a word, outside a test.
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    static server_process server;
    server.port = (uint16_t)strtoul(port, NULL, 10);
    talker *viewer = client_greet(&server);
    ask(viewer, "'create_room': {'room': 'replay', 'paused': true, 'replay': {'recording': '%s'}}",
        id);
    ask(viewer, "'join': {'room': 'replay', 'role': 'admin', 'encoding': 'compact'}");
    view_expect_compact(&viewer->view, talker_reply(viewer, viewer->sequence)->joined->precision);
    talker_await_snapshot(viewer, 0);

    const uint32_t last_tick = (uint32_t)viewer->snapshot->playback->last_tick;
    double times_ms[SEEK_COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < SEEK_COUNT; i++) {
        usleep(SEEK_PAUSE_US);
        times_ms[i] = seek(viewer, random_below(&seed, last_tick));
    }
    qsort(times_ms, SEEK_COUNT, sizeof *times_ms, by_size);
    printf("%.1f %.1f\n", times_ms[SEEK_COUNT / 2], times_ms[SEEK_COUNT - 1]);

    seek(viewer, last_tick - last_tick / 100);
    ask(viewer, "'set_speed': {'speed': %d}", TOP_SPEED);
    ask(viewer, "'resume': {}");
    while (viewer->snapshot->playback->tick < last_tick)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    client_close(viewer);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "scene") == 0)
        return print_scene(argv[2]);
    if (argc == 5 && strcmp(argv[1], "record") == 0)
        return record(argv[2], argv[3], argv[4]);
    if (argc == 4 && strcmp(argv[1], "replay") == 0)
        return replay(argv[2], argv[3]);
    fputs(usage, stderr);
    return 2;
}
