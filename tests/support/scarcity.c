// Stands between the program and the C library's allocator, by the linker's --wrap.
#include "support/scarcity.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/scratch.h"
#include "support/test.h"
#include "wire/json.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

enum {
    SLACK = 8,
};

// A store's thread allocates too.
static struct {
    atomic_bool is_exposed, has_relented;
    atomic_uint_fast64_t count;
    atomic_int_fast64_t blocks;
    /// From 1, or 0 for none.
    uint64_t failing;
    bool lasts, shows_stack, spares_scratch;
} run;

bool scarcity_strikes(void)
{
    if (!run.is_exposed)
        return false;
    const uint64_t number = ++run.count;
    if (!scarcity_has_struck() || run.has_relented || (number > run.failing && !run.lasts))
        return false;
#ifdef __SANITIZE_ADDRESS__
    if (run.shows_stack && number == run.failing)
        __sanitizer_print_stack_trace();
#endif
    errno = ENOMEM;
    return true;
}

static bool must_exhaust(bool *exhausted)
{
    const bool fails = scarcity_strikes();
    *exhausted |= fails;
    return fails;
}

static bool must_exhaust_scratch(scratch *arena)
{
    return !run.spares_scratch && must_exhaust(&arena->exhausted);
}

static void *counted(void *block)
{
    run.blocks += block != NULL;
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names.
#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return scarcity_strikes() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return scarcity_strikes() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return scarcity_strikes() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

WRAP(char *, strdup, const char *text)
{
    return scarcity_strikes() ? NULL : counted(__real_strdup(text));
}

WRAP(void *, realloc, void *block, size_t size)
{
    void *moved = scarcity_strikes() ? NULL : __real_realloc(block, size);
    return block ? moved : counted(moved);
}

WRAP(void, free, void *block)
{
    run.blocks -= block != NULL;
    __real_free(block);
}

// Any piece of an arena may be the one that needs a new block, though in a small scene few do.

WRAP(void *, wire_arena_allocate, wire_arena *arena, size_t count, size_t item_size)
{
    return must_exhaust(&arena->exhausted) ? NULL
                                           : __real_wire_arena_allocate(arena, count, item_size);
}

WRAP(void *, scratch_take_bytes, scratch *arena, size_t size)
{
    return must_exhaust_scratch(arena) ? NULL : __real_scratch_take_bytes(arena, size);
}

WRAP(void *, scratch_take_zeroed_bytes, scratch *arena, size_t size)
{
    return must_exhaust_scratch(arena) ? NULL : __real_scratch_take_zeroed_bytes(arena, size);
}

WRAP(bool, scratch_grow, scratch *arena, void *pointer, uint32_t count, uint32_t *capacity,
     size_t item_size, size_t wanted)
{
    return !must_exhaust_scratch(arena) &&
           __real_scratch_grow(arena, pointer, count, capacity, item_size, wanted);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

bool scarcity_expose(bool is_exposed)
{
    return atomic_exchange(&run.is_exposed, is_exposed);
}

void scarcity_spare_scratch(void)
{
    run.spares_scratch = true;
}

bool scarcity_is_rehearsal(void)
{
    return run.failing == 0;
}

bool scarcity_has_struck(void)
{
    return run.failing > 0 && run.count >= run.failing;
}

bool scarcity_relent(void)
{
    return scarcity_has_struck() && !atomic_exchange(&run.has_relented, true);
}

int scarcity_tear_down(void **state)
{
    (void)state;
    run.is_exposed = false;
    if (run.failing > 0)
        print_error("with ORRERY_ALLOCATION=%" PRIu64 " failing %s\n", run.failing,
                    run.lasts ? "and all after it" : "alone");
    run.failing = 0;
    return 0;
}

/// Returns the blocks taken less those freed. That is below 0 if libc gave some, as for a stream.
static int64_t play(void (*scenario)(void), uint64_t failing, bool lasts)
{
    run.count = 0;
    run.blocks = 0;
    run.has_relented = false;
    run.failing = failing;
    run.lasts = lasts;
    scenario();
    assert_false(run.is_exposed);
    // Lua seeds its hashes from the clock, so runs differ by a few allocations.
    assert_true(run.count + SLACK >= failing);
    return run.blocks;
}

static uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

void scarcity_sweep(const char *name, void (*scenario)(void), uint64_t points)
{
    wire_json_guard_allocator();
    const int64_t balance = play(scenario, 0, false);
    assert_true(balance <= 0);
    const uint64_t total = run.count;
    assert_true(total > 0);

    const uint64_t only = number_in("ORRERY_ALLOCATION", 0);
    const uint64_t wanted = points < total ? points * number_in("ORRERY_TRIALS", 1) : total;
    const uint64_t count = only ? only <= total : wanted < total ? wanted : total;
    run.shows_stack = only > 0;
    uint64_t seed = 1;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t first = i * total / count;
        const uint32_t stride = (uint32_t)((i + 1) * total / count - first);
        const uint64_t failing = only ? only : first + 1 + random_below(&seed, stride);
        for (int lasts = 0; lasts < 2; lasts++)
            if (play(scenario, failing, lasts) != balance)
                fail_msg("%" PRId64 " blocks have leaked", (int64_t)run.blocks - balance);
    }
    run.failing = 0;
    print_message("%s: failed %" PRIu64 " of %" PRIu64 " allocations\n", name, count, total);
}
