// Asks the operating system for the time and for random bytes, and tunes the C library's heap.
#include "machine.h"

#include <time.h>
#include <uv.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "room/tick_clock.h"

/// Larger than what a room needs in each tick, unless it has tens of thousands of bodies awake.
#define LARGE_BLOCK_BYTES (4 << 20)

uint64_t machine_now_ns(void *user)
{
    (void)user;
    return uv_hrtime();
}

uint64_t machine_thread_time_ns(void)
{
    struct timespec spent = {0, 0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    return (uint64_t)spent.tv_sec * NS_PER_S + (uint64_t)spent.tv_nsec;
}

int64_t machine_wall_time_s(void *user)
{
    (void)user;
    return time(NULL);
}

uint64_t machine_wall_time_ms(void *user)
{
    (void)user;
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec) / NS_PER_MS;
}

bool machine_fill_random(void *user, void *bytes, size_t size)
{
    (void)user;
    return uv_random(NULL, NULL, bytes, size, 0, NULL) == 0;
}

bool machine_draw_seed(uint64_t *seed)
{
    return machine_fill_random(NULL, seed, sizeof *seed);
}

/// Left to itself, glibc keeps what reading the scene files took, and from then on the memory of
/// the largest upload for each thread that has had one.
void machine_return_spare_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, LARGE_BLOCK_BYTES);
#endif
}
