// What contacts and joints keep from step to step. Everything is in the bodies' own frames, so it
// stays true while they move together.
#ifndef ORRERY_RIGID_CONSTRAINTS_H
#define ORRERY_RIGID_CONSTRAINTS_H

#include "collision/manifold.h"
#include "core/graph.h"
#include "core/surface.h"
#include "rigid/joint_data.h"

/// Contacts are batched by their number of points; three go with four.
enum {
    CONTACTS_OF_ONE,
    CONTACTS_OF_TWO,
    CONTACTS_OF_FOUR,
    ROLLING_CONTACTS, ///< One or two points, with rolling or spinning friction.
    CONTACT_CLASSES,
};

/// The separation of a point that only fills a place.
#define UNUSED_POINT_SEPARATION 1e12F

typedef struct contact_point {
    float x, y; ///< From the anchors, along the tangent and along normal x tangent.
    float separation;
    /// The last step's, to start the next from. Forces, unlike impulses, hold for any step length.
    float force;
} contact_point;

/// A manifold between bodies a and b. While the two have barely moved against each other it is
/// reused, with its separations corrected by `drift`. That is Erin Catto's contact recycling: it
/// saves the narrow phase, and keeps its rounding from shaking a stack.
typedef struct contact {
    constraint_head head;
    uint32_t point_count;

    vec3 normal, tangent; ///< In a's frame; the normal points at b.
    /// The middle of the points, in each body's frame. On a round shape it is on the core, `radius`
    /// below the surface, where rolling does not move it.
    vec3 anchor_a, anchor_b;
    float radius_a, radius_b;

    /// How the bodies stood when the manifold was found, and how far they may stray from that.
    float anchor_distance;
    quat relative_rotation;
    float max_slide_squared, max_turn_squared;

    /// Since then: how far the anchors have parted, and how b has tilted about the two tangents.
    vec3 drift;

    union {
        /// For three or four points: the normal in the world as each body bore it, before the lean
        /// that the solver now overlooks.
        struct {
            vec3 a, b;
        } upright;
        /// For fewer: the torques that each unit of load can hold, and the last step's.
        struct {
            float rolling_arm, spinning_arm;
            vec3 torque; ///< About the two tangents and the normal.
        } rolling;
    };

    surface surface;
    vec3 friction_force; ///< Along the two tangents, and the torque about the normal.
    contact_point points[MANIFOLD_MAX_POINTS];
} contact;

static inline uint32_t contact_class(const contact *of)
{
    if (of->point_count > 2) {
        return CONTACTS_OF_FOUR;
    }
    return of->rolling.rolling_arm > 0 || of->rolling.spinning_arm > 0 ? ROLLING_CONTACTS
                                                                       : of->point_count - 1;
}

/// Whether another contact stands for it; see seams.h. All its points are then unused.
static inline bool contact_is_hidden(const contact *of)
{
    return of->points[0].separation == UNUSED_POINT_SEPARATION;
}

static inline size_t points_in_class(uint32_t class_index)
{
    if (class_index == CONTACTS_OF_FOUR) {
        return 4;
    }
    return class_index == CONTACTS_OF_ONE ? 1 : 2;
}

static inline float point_separation(const contact_point *point, vec3 drift)
{
    return point->separation + (drift.x + (point->y * drift.y - point->x * drift.z));
}

/// One of the points of a contact in a batch; use it with COLUMN.
static inline float *lane_point(float *in, size_t index)
{
    return COLUMN(in, contact, points) + index * WORDS_IN(contact_point) * BATCH_LANES;
}

_Static_assert(WORDS_IN(contact) <= MAX_CONSTRAINT_WORDS, "a contact must fit the graph's buffers");

#endif
