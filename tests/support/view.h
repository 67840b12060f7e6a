// What a client knows of a room from its snapshots, built strictly by docs/protocol.md.
#ifndef ORRERY_TESTS_SUPPORT_VIEW_H
#define ORRERY_TESTS_SUPPORT_VIEW_H

#include <stdbool.h>

#include "compact/decoder.h"

typedef struct view_body {
    bool present, has_state, awake;
    float position[3], rotation[4], velocity[3], angular_velocity[3];
} view_body;

/// All zeros is a view that awaits its first keyframe.
typedef struct view {
    /// Indexed by id.
    view_body *bodies;
    size_t capacity, body_count;
    uint64_t tick;
    bool paused;
    uint64_t snapshots, keyframes;
    compact_grid grid;
    compact_decoder decoder;
} view;

/// Call it before the first snapshot of a `compact` stream, with `Joined.precision`.
void view_expect_compact(view *self, const Orrery__V1__Precision *precision);

/// Fails the test if the snapshot does not fit the ones before it.
void view_apply(view *self, const Orrery__V1__Snapshot *snapshot);

bool view_has(const view *self, uint32_t id);

/// Fails the test if there is no such body.
const view_body *view_get(const view *self, uint32_t id);

void view_release(view *self);

#endif
