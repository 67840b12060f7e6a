// Fails allocation 1, then 2, then 3, as SQLite's tests do.
//
// Linking `orrery_test_scarcity` wraps the allocator for all of our code, Lua and jansson, and our
// two kinds of arena. Other shared libraries keep their own.
#ifndef ORRERY_TESTS_SUPPORT_SCARCITY_H
#define ORRERY_TESTS_SUPPORT_SCARCITY_H

#include <stdbool.h>
#include <stdint.h>

#define SCARCITY_EVERY_POINT UINT64_MAX

/// A sample's size, less under AddressSanitizer, where runs are slower.
#ifdef __SANITIZE_ADDRESS__
#define SCARCITY_SAMPLE(points) ((points) / 3)
#else
#define SCARCITY_SAMPLE(points) (points)
#endif

/// Runs `scenario` with no failure, and then twice for each of its allocations: once failing only
/// that one, and once failing all from there until `scarcity_relent`. No run may leak.
///
/// It takes a seeded sample of `points` allocations, times ORRERY_TRIALS, or else only the one that
/// ORRERY_ALLOCATION numbers.
void scarcity_sweep(const char *name, void (*scenario)(void), uint64_t points);

/// Allocations count, and may fail, only while this is set. Returns what it was before.
bool scarcity_expose(bool is_exposed);

/// From now on the engine's scratch memory fails only when it needs a block, so a steady step
/// cannot.
void scarcity_spare_scratch(void);

/// For a library's allocator hook: counts an allocation, and returns whether it must fail.
bool scarcity_strikes(void);

/// Whether this is the first run, in which nothing fails.
bool scarcity_is_rehearsal(void);

/// Whether an allocation has failed in this run.
bool scarcity_has_struck(void);

/// If one has failed, lets all later ones succeed. Returns whether this call did so.
bool scarcity_relent(void);

/// For the tear-down of a group: says where a sweep stood when a check ended it.
int scarcity_tear_down(void **state);

#endif
