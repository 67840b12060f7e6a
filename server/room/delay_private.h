// The inside of a delay, for the files that make it up.
#ifndef ORRERY_ROOM_DELAY_PRIVATE_H
#define ORRERY_ROOM_DELAY_PRIVATE_H

#include "room/room_private.h"
#include "room/shown_roster.h"
#include "room/tap.h"

typedef enum delayed_kind {
    DELAYED_KEYFRAME,
    DELAYED_FRAME,
    DELAYED_GAME_MESSAGE,
    DELAYED_ROSTER_EVENT,
    DELAYED_PACE, ///< Its bytes are a `room_pace`.
    DELAYED_END,
} delayed_kind;

typedef struct room_pace {
    /// It has been put back by the delay, and so gives the tick to show.
    tick_clock clock;
    bool paused;
} room_pace;

typedef struct delayed_item {
    STAILQ_ENTRY(delayed_item) link;
    delayed_kind kind;
    uint64_t show_ns;
    /// The frames before it give the room just as it was up to this tick.
    uint64_t settled_tick;
    /// Of a frame, which holds them. Its packed message follows them.
    size_t geometry_count, size;
    stored_geometry *geometries[];
} delayed_item;

typedef struct delay {
    tap tap;
    room *live;
    uint64_t ticks, duration_ns;
    STAILQ_HEAD(delayed_queue, delayed_item) queue;
    /// Of the queue; of the part of it that can be done without; and what the world is charged.
    size_t queue_bytes, spare_bytes, charged_bytes;
    room_pace last_queued_pace;
    bool has_queued_end;

    // What is shown.
    audience audience;
    room_pace pace;
    /// False until the first keyframe, and from a loss of frames until the next.
    bool has_picture;
    bool has_shown_end;
    uint64_t last_shown_ns;
    shown_roster roster;
} delay;

static inline uint8_t *delayed_bytes(delayed_item *item)
{
    return (uint8_t *)(item->geometries + item->geometry_count);
}

// delay.c

/// For an item that has been taken off the queue.
void delay_discard(delay *self, delayed_item *item);

/// Ends the room, if it has not ended, and the delay with it.
void delay_fail(delay *self, const wire_error *cause);

// delay_show.c

void delay_publish(delay *self);

#endif
