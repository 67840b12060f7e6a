// The planar system's data. docs/architecture.md explains the design.
//
// Velocities, accelerations and Jacobians are vectors of x, y and, as z, the turn.
#ifndef ORRERY_PLANAR_PLANAR_H
#define ORRERY_PLANAR_PLANAR_H

#include "collision/tree.h"
#include "core/system.h"
#include "geometry/region.h"
#include "math/trig.h"
#include "planar/bond.h"

/// Shapes this near are touching. It is above what a curved path strays by within an interval.
#define TOUCHING_M 2e-5

enum {
    MOST_REMEMBERED_LOADS = 8,
    DIAGNOSIS_BYTES = 4096,
};

/// The forces that a bond last bore, from which its next solve starts.
typedef struct remembered_load {
    uint32_t key;
    double forces[BOND_ROWS];
} remembered_load;

/// A body's way through the present slice: a parabola from `since_s`, good up to `until_s`.
/// Between slices it is all zeros, but for an endless `until_s`.
typedef struct flight {
    orr_vec3 acceleration;
    double since_s, until_s;
    struct island *island; ///< Those whose bonds hold it, and whose flights end with its own.
    uint32_t member;       ///< Its place in the cluster that is being planned, from 1; or 0.
    uint32_t plans;        ///< An event that was foreseen under an earlier plan is void.
    double work;           ///< Its share of what its clusters have cost.
    double kicked_until_s; ///< Its velocity already holds what forces add up to then.
    bool is_frozen;        ///< It stands still, as an obstacle, and keeps its velocity for later.
    bool is_crowded;       ///< Buried among so many dynamic bodies that it ignores them.
    bool is_misplaced;     ///< Its cluster has an overlap, or a joint that has come apart.
} flight;

typedef struct planar_body {
    pose2 pose; ///< Of its centre of mass.
    orr_vec3 velocity;
    flight flight;
    double inverse_mass, inverse_inertia;
    orr_vec2 centre; ///< Of mass, from the origin that the caller sees.
    double linear_damping, angular_damping;
    double lever;     ///< The greatest of its shapes'.
    double thickness; ///< Of its thinnest shape.
    uint32_t first_shape, first_hit;

    // These last no longer than a step.
    orr_vec3 moved; ///< Since forces were sampled.
    double parted;  ///< How far it was put back from overlaps.
    bool is_held;

    uint32_t load_count;
    remembered_load loads[MOST_REMEMBERED_LOADS];
} planar_body;

typedef enum shape_group {
    DYNAMIC_SHAPES,
    OBSTACLE_SHAPES,
    ENDLESS_SHAPES, ///< Their boxes would spoil either of the other trees.
    SHAPE_GROUPS,
} shape_group;

/// No result depends on a shape's slot, so slots are not saved.
typedef struct planar_shape {
    region region;
    shape_surface surface;
    shape_role role;
    uint32_t body, next_in_body;
    uint32_t leaf;
    shape_group group;
    double lever;       ///< How far its outline moves, at most, for each radian that it turns.
    bounds2 own_bounds; ///< About the centre of mass.
    aabb box;           ///< Holds it throughout its body's flight. Its leaf holds this box.
} planar_shape;

/// A hit that the caller added for this step.
typedef struct added_hit {
    bond bond;
    uint32_t next[2]; ///< The next of each body, from 1.
} added_hit;

typedef struct planar_system {
    orr_system base;
    double metre;
    double touching; ///< TOUCHING_M, in the system's units.

    ARRAY(planar_body) bodies;
    slot_pool shape_slots;
    ARRAY(planar_shape) shapes;
    tree trees[SHAPE_GROUPS];

    ARRAY(bond) joints;
    ARRAY(added_hit) added_hits;
    uint32_t crowded_slices; ///< How many have had a crowd to scatter.
    char diagnosis[DIAGNOSIS_BYTES];
} planar_system;

extern const system_ops planar_ops;

static inline planar_system *as_planar(orr_system *system)
{
    return (planar_system *)system;
}

static inline const planar_system *as_const_planar(const orr_system *system)
{
    return (const planar_system *)system;
}

static inline flight no_flight(void)
{
    return (flight){.until_s = DBL_MAX};
}

static inline pose2 pose_moved(pose2 from, orr_vec3 by)
{
    return (pose2){d2_add(from.position, d2_flatten(by)),
                   by.z == 0 ? from.turn : d2_rotate(from.turn, turn_of_angle(by.z))};
}

static inline orr_vec3 velocity_at(const planar_body *body, double time_s)
{
    const flight *way = &body->flight;
    return way->is_frozen ? D3_ZERO
                          : d3_add_scaled(body->velocity, way->acceleration, time_s - way->since_s);
}

static inline orr_vec3 travel_at(const planar_body *body, double time_s)
{
    const double since_s = body->flight.since_s;
    return d3_scale(velocity_at(body, (since_s + time_s) / 2), time_s - since_s);
}

static inline pose2 pose_at(const planar_body *body, double time_s)
{
    return pose_moved(body->pose, travel_at(body, time_s));
}

/// The pose of a body's origin, given that of its centre of mass.
static inline pose2 origin_of(const planar_body *body, pose2 at)
{
    return (pose2){d2_sub(at.position, d2_rotate(at.turn, body->centre)), at.turn};
}

/// A bound on how far a body's outline goes in a motion, or how fast.
static inline double travel_of_outline(const planar_body *body, orr_vec3 motion)
{
    return d2_length(d2_flatten(motion)) + fabs(motion.z) * body->lever;
}

static inline bool is_movable(const planar_body *body)
{
    return body->inverse_mass > 0 && !body->flight.is_frozen;
}

static inline uint64_t shape_key(const planar_shape *shape)
{
    return (uint64_t)shape->body << 32 | shape->role.index;
}

#endif
