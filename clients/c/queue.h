// A growing first-in, first-out run of bytes.
#ifndef ORRERY_CLIENT_QUEUE_H
#define ORRERY_CLIENT_QUEUE_H

#include <stddef.h>
#include <stdint.h>

/// All zeros is empty. If every push and pop is of one struct's size, it is an array of those.
typedef struct byte_queue {
    uint8_t *memory;
    size_t start, size, capacity;
} byte_queue;

static inline void *queue_front(const byte_queue *queue)
{
    return queue->memory ? queue->memory + queue->start : NULL;
}

/// Adds `size` bytes, more than 0, for the caller to fill. Returns null if memory is out.
void *queue_push(byte_queue *queue, size_t size);

void queue_pop(byte_queue *queue, size_t size);

void queue_release(byte_queue *queue);

#endif
