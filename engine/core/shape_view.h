// A shape of any kind of system as it lies in the world, and how two such shapes meet.
#ifndef ORRERY_CORE_SHAPE_VIEW_H
#define ORRERY_CORE_SHAPE_VIEW_H

#include "core/role.h"
#include "geometry/aabb.h"
#include "math/double2.h"

/// Every kind keeps its shapes in this many trees, whose items are the shapes' slots.
enum {
    SHAPE_TREE_COUNT = 3
};

/// Valid until a shape is added or removed.
typedef struct shape_view {
    uint32_t body, next_in_body;
    shape_role role;
    /// In three dimensions.
    const struct solid *solid;
    pose at;
    /// In a planar system.
    const struct region *region;
    pose2 flat_at;
} shape_view;

/// That of an endless shape is the system's bounds.
aabb view_bounds(const orr_system *system, const shape_view *shape);

/// Whether the gap between two shapes is less than `distance`, which for 0 is whether they overlap.
/// Two shapes of which neither is convex and bounded never meet.
bool shapes_are_within(const orr_system *system, const shape_view *a, const shape_view *b,
                       double distance);

/// Whether the shape's origin is under a height field, or has a mesh on all six sides.
bool shape_is_enclosed(const shape_view *by, const shape_view *shape);

/// Whether `b` met `a` as it came straight to where it is, by `travel` against `a`.
bool shapes_crossed(const orr_system *system, const shape_view *a, const shape_view *b,
                    orr_vec3 travel);

#endif
