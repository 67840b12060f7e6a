// The rigid system's data, and the parts of its step. docs/architecture.md explains the design.
#ifndef ORRERY_RIGID_RIGID_H
#define ORRERY_RIGID_RIGID_H

#include "base/keyed.h"
#include "collision/tree.h"
#include "core/forces/sample.h"
#include "core/workspace.h"
#include "rigid/constraints.h"

enum {
    BODIES_PER_TASK = 256
};

/// What a step reads of each body: three rows of eight floats, which kernels load whole.
/// The pose is that of the body's principal axes at its centre of mass, where inertia is diagonal.
typedef struct rigid_body {
    _Alignas(32) vec3 position;
    float reach; ///< How far its surface may move in this step, at its present velocity.
    quat rotation;

    vec3 velocity;
    float inverse_mass;
    vec3 angular_velocity;
    float turning_radius; ///< How far its surface moves, at most, for each radian that it turns.

    vec3 inverse_moments;
    float linear_damping, angular_damping;
    float thickness; ///< Of its thinnest solid shape; FLT_MAX if it has none.
    float travel;    ///< How far its surface moved, at most, in the last step.
    float slack;     ///< How much farther it can move before a shape may leave its fat box.
} rigid_body;

/// What is seldom read.
typedef struct rigid_frame {
    pose principal; ///< Within the frame that the caller sees.
    uint32_t first_shape;
    bool newly_placed; ///< It has entered or been teleported, and must look for pairs.
} rigid_frame;

typedef enum shape_tree {
    TREE_OF_MOVERS,
    TREE_OF_STATICS,
    TREE_OF_PLANES, ///< Their endless boxes would spoil either of the others.
    TREE_COUNT,
} shape_tree;

typedef struct rigid_shape {
    solid solid;
    pose local; ///< Within the body's principal frame.
    shape_surface surface;
    shape_role role;
    uint32_t body, next_in_body;
    uint32_t first_edge;
    uint32_t leaf; ///< Holds its fat box.
    uint8_t tree;
    bool is_kinematic;
    bool is_centred; ///< `local` is the identity.
    bool needs_box;  ///< Only within the broad phase.
} rigid_shape;

/// Two shapes whose fat boxes overlap. The pair has a contact, or is watched in `apart`, or, while
/// neither body is awake, is dormant. A hit that the caller added is a pair of no shapes.
typedef struct shape_pair {
    uint32_t shapes[2];
    /// Each shape's list of edges; an edge is a pair's index times two, plus the side.
    uint32_t next[2], previous[2];
    uint32_t apart; ///< Its place in `apart`, from 1; 0 for none.
    /// A shape may touch a mesh in several patches. Each after the first is an extra pair, with the
    /// same shapes, that is in no list of edges and lasts only as long as its contact.
    uint32_t next_patch;
} shape_pair;

typedef struct apart_pair {
    uint32_t bodies[2];
    uint32_t pair;
    float clearance; ///< How far the bodies can move before the narrow phase must look again.
} apart_pair;

/// The reported contacts of the slice that is being advanced, in scratch memory. See tally.h.
typedef struct contact_tally {
    struct tallied_contact *contacts; ///< Those whose touch has not begun, in order of key.
    uint32_t count;
    uint32_t *place_of_pair; ///< Among those, from 1.
    keyed_list begun;        ///< The rest: each one's place among the touches, and its pair.
} contact_tally;

typedef struct rigid_system {
    orr_system base;
    float metre;
    float margin; ///< Contact points are made this far ahead of touching, beyond a step's travel.

    ARRAY(rigid_body) bodies;
    ARRAY(rigid_frame) frames;
    uint32_t newly_placed_count;

    slot_pool shape_slots;
    ARRAY(rigid_shape) shapes;

    uint32_t kinematic_shape_count;
    tree trees[TREE_COUNT];

    ARRAY(shape_pair) pairs; ///< Pair 0 is never used. Free ones are chained by `next[0]`.
    uint32_t first_free_pair;
    ARRAY(apart_pair) apart; ///< It has room for every pair.
    index_array added_hits;
    bool has_had_mesh_pair; ///< Until then the narrow phase need not look for any.

    graph contacts; ///< Owned by pairs.
    graph joints;
    ARRAY(struct framed_joint) framed_joints; ///< Of all but plain balls; 0 is for empty lanes.
    contact_tally tally;
    force_sample forces;         ///< Of the slice that is being advanced.
    bool has_had_bouncy_contact; ///< Until then the impact stage has nothing to look for.
} rigid_system;

extern const system_ops rigid_ops;

static inline rigid_system *as_rigid(orr_system *system)
{
    return (rigid_system *)system;
}

static inline const rigid_system *as_const_rigid(const orr_system *system)
{
    return (const rigid_system *)system;
}

static inline pose body_pose(const rigid_body *body)
{
    return (pose){body->position, body->rotation};
}

static inline pose shape_pose(const rigid_shape *shape, pose body)
{
    return shape->is_centred ? body : pose_compose(body, shape->local);
}

static inline const aabb *fat_box(const rigid_system *rigid, const rigid_shape *shape)
{
    return &rigid->trees[shape->tree].nodes.items[shape->leaf].box;
}

/// Whether any contact or joint acts on an awake dynamic body.
static inline bool body_is_held(const rigid_system *rigid, uint32_t body)
{
    return rigid->contacts.bodies.items[body].degree || rigid->joints.bodies.items[body].degree;
}

#endif
