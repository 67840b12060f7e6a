// A store whose disk is the test: batches wait until it commits them or fails them. It keeps which
// rooms and tapes there are, but no pieces, and so cannot be read.
#ifndef ORRERY_TESTS_SERVER_FAKE_STORE_H
#define ORRERY_TESTS_SERVER_FAKE_STORE_H

#include "store/store.h"

#define FAKE_STORE_MAX_BATCHES 4096
#define FAKE_STORE_MAX_TAPES 64
#define FAKE_STORE_CAUSE "the disk is full"

typedef struct fake_tape {
    tape_info info;
    bool has_room;
    uint64_t gaps;
} fake_tape;

typedef struct fake_store {
    store store;
    /// While it is set, batches wait. Otherwise each is done as it is submitted.
    bool is_slow;
    bool is_failing;
    store_batch waiting[FAKE_STORE_MAX_BATCHES];
    size_t waiting_count;
    fake_tape tapes[FAKE_STORE_MAX_TAPES];
    size_t tape_count;
} fake_store;

void fake_store_init(fake_store *self);

/// Commits the first `count` that wait, or fails them if it `is_failing`. SIZE_MAX is all.
void fake_store_finish(fake_store *self, size_t count);

/// Fails the first batch that waits, and stays healthy.
void fake_store_lose_one(fake_store *self);

/// The tape that a persistent room points at, or null.
const fake_tape *fake_store_room(const fake_store *self, const char *name);

#endif
