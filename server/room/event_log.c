// An array that is appended to, and whose older half is dropped now and then.
#include "room/event_log.h"

#include <stdlib.h>
#include <string.h>

bool event_log_append(event_log *self, const world_event *events, size_t count)
{
    if (count == 0)
        return true;
    if (self->count + count > self->capacity) {
        const size_t capacity = self->count + count + self->count / 2;
        world_event *grown = realloc(self->events, capacity * sizeof *grown);
        if (!grown)
            return false;
        self->events = grown;
        self->capacity = capacity;
    }
    memcpy(self->events + self->count, events, count * sizeof *events);
    self->count += count;
    return true;
}

void event_log_trim(event_log *self, uint64_t needed)
{
    // Not at once, so that each event is moved about once.
    const size_t spare = (size_t)(needed - self->first);
    if (spare == 0 || spare < self->count / 2)
        return;
    self->count -= spare;
    self->first += spare;
    memmove(self->events, self->events + spare, self->count * sizeof *self->events);
}

void event_log_clear(event_log *self)
{
    free(self->events);
    *self = (event_log){.first = event_log_end(self)};
}
