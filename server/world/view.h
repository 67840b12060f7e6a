// The bodies that one client holds, when that need not be all of them.
#ifndef ORRERY_WORLD_VIEW_H
#define ORRERY_WORLD_VIEW_H

#include "world/world.h"

typedef struct world_view world_view;

/// With no point and no body, the centres are the bodies that the player owns.
typedef struct world_focus {
    bool has_point;
    orr_vec3 point;
    /// A body, by one of the two. It need not exist.
    uint32_t body_id;
    const char *body_name;
    /// May be infinite.
    double radius;
} world_focus;

/// Reads an `Interest`, which may be null; `focus` points into it. The error's path starts there.
bool world_read_focus(const world *self, const Orrery__V1__Interest *wanted, world_focus *focus,
                      wire_error *error);

/// Whether the room limits what its players see.
bool world_limits_sight(const world *self);

/// `player` is copied, and is null for a client whose sight nothing limits. Returns null if memory
/// is out. Destroy it before the world.
world_view *world_view_create(world *room, const char *player);

/// Accepts null.
void world_view_destroy(world_view *self);

/// Copies the focus, for the next update. Returns false if memory is out.
bool world_view_focus(world_view *self, const world_focus *focus);

/// Its point, or where its body was last seen. Null if it has neither.
const orr_vec3 *world_view_centre(const world_view *self);

/// It holds until the followed body is found.
void world_view_move_centre(world_view *self, orr_vec3 point);

typedef struct world_held_body {
    uint32_t id, slot;
    /// When its state was last sent; the caller keeps these. WORLD_FROM_NOTHING while it is new.
    uint64_t told_revision, told_tick;
    /// As it now is, if its state may differ from that, and otherwise null.
    const world_body *owed;
} world_held_body;

/// Moves the view on from the snapshot at `revision`, and fills in all of `changes` but the states.
/// If that snapshot was not the view's own, it held the whole room. Returns false if memory is out.
bool world_view_update(world_view *self, uint64_t revision, wire_arena *arena,
                       world_changes *changes);

// The rest are as of the last update, and hold until the world changes.

/// In order of id.
world_held_body *world_view_bodies(world_view *self, size_t *count);

/// Whether its state must go now: it is new, or is the player's own character, which they predict.
bool world_view_is_urgent(const world_view *self, const world_held_body *held);

/// From the nearest centre to the middle of its extent; infinite if there is no centre.
double world_view_distance_squared(const world_view *self, const world_held_body *held);

bool world_view_holds(const world_view *self, uint32_t id);

/// Whether it holds the body, or that update told of the body's real end.
bool world_view_knows(const world_view *self, uint32_t id);

/// Whether the client may be told what happens at a point.
bool world_view_sees_point(const world_view *self, orr_vec3 point);

typedef struct world_touch {
    uint32_t body;
    const world_event *beginning;
} world_touch;

/// The touches of a body that have not ended, with any other. Returns null if memory is out.
const world_touch *world_view_touches(world_view *self, uint32_t id, size_t *count);

#endif
