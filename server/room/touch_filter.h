// The events of one client's view. It remembers which touches the client has been told of, so that
// each end has its beginning however bodies come and go.
#ifndef ORRERY_ROOM_TOUCH_FILTER_H
#define ORRERY_ROOM_TOUCH_FILTER_H

#include "world/view.h"

/// All zeros is empty.
typedef struct touch_filter {
    /// In order of their shapes.
    struct open_touch *open;
    size_t count, capacity;
} touch_filter;

// Both return false if memory is out.

/// For a client that has been told of all the room's events but these latest ones.
bool touch_filter_adopt(touch_filter *self, const world *room, const world_event *events,
                        size_t count, wire_arena *arena);

/// Fills in `events` and `touching`, in the snapshot of the view's last update.
bool touch_filter_tell(touch_filter *self, world_view *view, const world_event *events,
                       size_t count, wire_arena *arena, Orrery__V1__Snapshot *snapshot);

void touch_filter_release(touch_filter *self);

#endif
