// A growing first-in, first-out run of bytes.
#include "queue.h"

#include <stdlib.h>
#include <string.h>

// An empty queue gives back more than this, so that one large scene or keyframe is not held for
// ever.
#define KEPT_BYTES ((size_t)256 * 1024)

void *queue_push(byte_queue *queue, size_t size)
{
    if (size > SIZE_MAX / 2 - queue->size)
        return NULL;
    size_t needed = queue->size + size;
    if (needed > queue->capacity - queue->start) {
        // With half of it free afterwards, each byte is moved a bounded number of times.
        if (needed > queue->capacity / 2) {
            uint8_t *memory = realloc(queue->memory, 2 * needed);
            if (!memory)
                return NULL;
            queue->memory = memory;
            queue->capacity = 2 * needed;
        }
        memmove(queue->memory, queue->memory + queue->start, queue->size);
        queue->start = 0;
    }
    uint8_t *added = queue->memory + queue->start + queue->size;
    queue->size = needed;
    return added;
}

void queue_pop(byte_queue *queue, size_t size)
{
    queue->size -= size;
    queue->start = queue->size ? queue->start + size : 0;
    if (queue->size == 0 && queue->capacity > KEPT_BYTES)
        queue_release(queue);
}

void queue_release(byte_queue *queue)
{
    free(queue->memory);
    *queue = (byte_queue){0};
}
