// The hub's end of the store: commits and readings whose results come back on the hub's thread, and
// the store's health.
#ifndef ORRERY_NET_STORAGE_H
#define ORRERY_NET_STORAGE_H

#include <sys/queue.h>

#include "net/hub/directory.h"
#include "net/hub/hub.h"
#include "store/store.h"

typedef STAILQ_HEAD(commit_queue, commit) commit_queue;

typedef struct hub_storage {
    /// Null on a server without storage.
    store *store;
    bool records_all;
    /// As of the last sweep or failure.
    bool is_failing;
    wire_error cause;
    size_t pending_count;
    /// Guarded by the hub's `outbox_lock`.
    commit_queue finished;
    /// Ends and removals that have failed, and are to be tried again.
    SLIST_HEAD(, duty) duties;
    /// The names of the stored rooms that are not running. It owns them, and has no rooms.
    directory stranded;
} hub_storage;

/// On the hub's thread. `failure` is null if the batch is safe.
typedef void commit_done(void *user, const wire_error *failure);

/// Fails with UNSUPPORTED on a server without storage.
bool storage_check_present(const hub *self, wire_error *error);

/// Fails with STORAGE and the cause while nothing can be written.
bool storage_check_health(const hub *self, wire_error *error);

/// Empties the batch. If this succeeds, `done` is called later, in order of submitting.
bool storage_submit(hub *self, store_batch *batch, commit_done *done, void *user,
                    wire_error *error);

/// Tries until it succeeds.
void storage_end_tape(hub *self, tape_id tape);

/// The same, unless another persistent room takes the name first. As `storage_submit` for the
/// first try. In a cluster, it then frees the name that the room has under `epoch`.
bool storage_remove_room(hub *self, const char *name, uint64_t epoch, commit_done *done, void *user,
                         wire_error *error);

/// Starts a chore that reads the store, once all that has been submitted can be read.
void storage_start_reading(hub *self, chore *reading);

/// Calls `done` for each commit that has finished.
void storage_flush(hub *self);

/// Looks at the store's health, and takes up what a failure had stopped.
void storage_sweep(hub *self);

void storage_release(hub *self);

#endif
