// The store for one node: a folder that holds a SQLite database. docs/format.md describes it.
#ifndef ORRERY_STORE_FOLDER_H
#define ORRERY_STORE_FOLDER_H

#include "store/store.h"

typedef struct folder_settings {
    const char *path;
    /// Recordings go once they ended this long ago, or together take more. 0 is no limit.
    uint64_t keep_ms, keep_bytes;
    /// Of batches that wait for the disk, beyond which the store is failing. 0 is 256 MiB.
    size_t max_queue_bytes;
    /// Called on any thread, with no lock held, when `store_check` has a new answer. May be null.
    void (*health_changed)(void *user);
    /// Called with a line for the log, on the opening thread or the store's. May be null.
    void (*warn)(void *user, const char *text);
    /// Milliseconds since 1970, for retention. Null is the system's clock.
    uint64_t (*now_ms)(void *user);
    void *user;
} folder_settings;

/// Makes the folder if it is absent, locks it, and ends the tapes that no room points at. Returns
/// null, having changed nothing, if it is in use, damaged, foreign or of a newer format.
store *folder_open(const folder_settings *settings, wire_error *error);

/// Takes no lock and writes nothing, so a server may be running.
store_reader *folder_open_reader(const char *path, wire_error *error);

/// Reads an exported file, and trusts nothing in it. `*tape` is its one recording.
store_reader *export_open_reader(const char *path, tape_info *tape, wire_error *error);

#endif
