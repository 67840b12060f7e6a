// A room's recent events, numbered in order, for streams that each go at their own pace.
#ifndef ORRERY_ROOM_EVENT_LOG_H
#define ORRERY_ROOM_EVENT_LOG_H

#include "world/world.h"

/// A stream with more unsent events than this sends them ahead of its rate.
#define EVENT_LOG_FLUSHED 32768
/// A client that cannot take a snapshot while more than this wait for it is dismissed.
#define EVENT_LOG_LIMIT 65536

/// All zeros is empty.
typedef struct event_log {
    world_event *events;
    size_t count, capacity;
    /// The number of `events[0]`.
    uint64_t first;
} event_log;

/// The number that the next event will have.
static inline uint64_t event_log_end(const event_log *self)
{
    return self->first + self->count;
}

/// Returns false if memory is out.
bool event_log_append(event_log *self, const world_event *events, size_t count);

/// The newest `count`, oldest first. Null for none.
static inline const world_event *event_log_last(const event_log *self, size_t count)
{
    return count ? self->events + (self->count - count) : NULL;
}

/// Forgets old events, but none from number `needed` on.
void event_log_trim(event_log *self, uint64_t needed);

/// Forgets them all, and frees their memory.
void event_log_clear(event_log *self);

#endif
