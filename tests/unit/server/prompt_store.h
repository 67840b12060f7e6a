// A real folder for the rig, on which each batch is committed before it is back from submitting. So
// no time passes for the disk, as none does on a fake clock.
#ifndef ORRERY_TESTS_SERVER_PROMPT_STORE_H
#define ORRERY_TESTS_SERVER_PROMPT_STORE_H

#include "store/database.h"
#include "store/store.h"

typedef struct prompt_store {
    store store;
    store *folder;
    char path[4096];
    /// How many readers have been opened.
    uint64_t readings;
    /// A connection of the test's own, for doing what retention or a bad disk would.
    database db;
} prompt_store;

void prompt_store_open(prompt_store *self);

/// Closes the folder and opens it again, for the next server.
void prompt_store_restart(prompt_store *self);

/// Removes the folder too.
void prompt_store_close(prompt_store *self);

#endif
