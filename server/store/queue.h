// The batches that wait to be written, and the store's health. It is all that other threads share
// with the writer, and its lock is never held across I/O.
#ifndef ORRERY_STORE_QUEUE_H
#define ORRERY_STORE_QUEUE_H

#include <pthread.h>

#include "store/store.h"

typedef struct queued_batch {
    struct queued_batch *next;
    store_batch batch;
    uint64_t submitted_ms;
    /// From `malloc`, if the writer found this batch wrong.
    wire_error *refusal;
} queued_batch;

typedef struct queue_settings {
    /// For messages: the store, and what in it may be slow. Both must outlast the queue.
    const char *name, *medium;
    /// Of batches that wait, beyond which the store is failing. 0 is the default.
    size_t max_bytes;
    /// Whether a failure may lose what was committed. It then lasts until `queue_check` has
    /// reported it, so that all is written anew.
    bool may_forget;
    void (*health_changed)(void *user);
    void *user;
} queue_settings;

typedef struct batch_queue {
    queue_settings settings;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    queued_batch *first, *last;
    size_t awaited;
    /// These two take in the group that is being written.
    size_t bytes;
    uint64_t oldest_ms;
    bool is_closing, is_failing, is_reported;
    wire_error cause;
} batch_queue;

/// The clock of `queue_take`, which never goes back.
uint64_t queue_now_ms(void);

void queue_init(batch_queue *self, const queue_settings *settings);
void batch_queue_release(batch_queue *self);

// For any thread, as in store.h.

bool queue_submit(batch_queue *self, store_batch *batch, wire_error *error);
bool queue_check(batch_queue *self, wire_error *cause);
void queue_close(batch_queue *self);

// For the writer.

/// Waits until some batches are due, or until `deadline_ms`, when `*group` is null. Returns false
/// once the queue is closed and empty.
bool queue_take(batch_queue *self, uint64_t deadline_ms, queued_batch **group);

/// Returns false if memory is out.
bool queue_refuse(queued_batch *wrong, const wire_error *refusal);

/// Calls each `done` and frees the group. `failure` is null if it was committed.
void queue_finish(batch_queue *self, queued_batch *group, const wire_error *failure);

bool queue_is_failing(batch_queue *self);
void queue_fail(batch_queue *self, const wire_error *cause);

/// Does nothing while batches are still backed up.
void queue_recover(batch_queue *self);

#endif
