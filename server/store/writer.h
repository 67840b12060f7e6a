// The thread behind a store: it commits groups of batches, does upkeep between them, and probes
// while the store fails. A back end supplies those three.
#ifndef ORRERY_STORE_WRITER_H
#define ORRERY_STORE_WRITER_H

#include "store/queue.h"

typedef struct store_writer store_writer;

/// Each runs on the writer's thread, and returns false, with the cause, if storage has failed.
typedef struct writer_jobs {
    /// A batch that is merely wrong is for `queue_refuse`.
    bool (*commit)(store_writer *self, queued_batch *group, wire_error *cause);
    /// One short step of upkeep. It runs while failing too, since it may be what makes room.
    bool (*tend)(store_writer *self, bool *has_more, wire_error *cause);
    /// Whether a write of that size would succeed.
    bool (*probe)(store_writer *self, size_t bytes, wire_error *cause);
} writer_jobs;

/// A back end's own struct starts with this.
struct store_writer {
    store base;
    const writer_jobs *jobs;
    batch_queue queue;
    pthread_t thread;
    uint64_t next_chore_ms, probe_wait_ms;
    size_t probe_bytes;
};

/// Leaves `base.open_reader` and `base.close` to the back end.
void writer_init(store_writer *self, const writer_jobs *jobs, const queue_settings *settings);
bool writer_start(store_writer *self, wire_error *error);

/// For one that was started. It commits what is queued first.
void writer_stop(store_writer *self);
void writer_release(store_writer *self);

#endif
