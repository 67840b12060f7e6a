// A log whose lines a thread of its own writes, so that a reader who stalls holds up nobody.
#ifndef ORRERY_LOG_QUEUE_H
#define ORRERY_LOG_QUEUE_H

#include "log.h"

/// How much may wait: enough for the opening of 10,000 rooms. Lines beyond it are lost, and their
/// count is logged in their place.
#define LOG_QUEUE_BYTES (1 << 20)

typedef struct log_queue log_queue;

/// Returns null if memory or threads are out.
log_queue *log_queue_start(int descriptor);

const logger *log_queue_logger(const log_queue *self);

/// Waits until every line is written, but for a second at most. Returns whether they were.
bool log_queue_flush(log_queue *self);

/// Flushes and frees it. If its thread is stuck in a write, both are left to the process's exit.
void log_queue_stop(log_queue *self);

#endif
