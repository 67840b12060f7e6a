// The particle system's data. docs/architecture.md explains the design.
#ifndef ORRERY_PARTICLES_PARTICLES_H
#define ORRERY_PARTICLES_PARTICLES_H

#include "collision/tree.h"
#include "core/forces/sample.h"
#include "core/workspace.h"
#include "geometry/solid.h"
#include "particles/strands.h"

/// A particle, or a body that is not dynamic. A step works in float on displacements, and sums them
/// here in double: the solver would turn a rounded position into a velocity.
typedef struct particle_body {
    orr_vec3 position;
    vec3 velocity;
    float inverse_mass, damping;
    float radius;    ///< 0 unless it is a particle with a sphere.
    float squeeze;   ///< The deepest overlap that its load kept the solver from undoing.
    bool is_pressed; ///< A contact or link acted on it in the last substep.
    uint32_t first_shape;
    uint32_t placed_in; ///< Contacts found in this search were found before it was placed.
    quat rotation;
    vec3 angular_velocity;
} particle_body;

/// Awake particles are in none of these; see swarm.h.
typedef enum obstacle_tree {
    SOLID_OBSTACLES,
    PLANE_OBSTACLES, ///< Their endless boxes would spoil either of the others.
    SLEEPERS,
    OBSTACLE_TREES,
} obstacle_tree;

typedef struct particle_shape {
    solid solid;
    pose local;
    shape_surface surface;
    shape_role role;
    uint32_t body, next_in_body;
    uint32_t leaf; ///< 0 while it is in no tree.
} particle_shape;

/// A rod or a cable.
typedef struct particle_link {
    orr_vec3 anchor; ///< In the frame of its second body.
    vec3 heading;    ///< From the first body to the second, when it entered.
    float length, restitution;
    float excess;         ///< Length that it was found to have, and is still reeling in.
    bool is_about_to_hit; ///< Within a slice: a cable that will bounce in the next one.
} particle_link;

/// A plane that keeps a particle from another body for one slice of a step.
typedef struct particle_contact {
    uint32_t bodies[2]; ///< The second is dynamic, and of two such the higher.
    uint32_t shape;     ///< The first body's; 0 for an added hit.
    vec3 normal;        ///< Towards the second.
    float gap;
    vec3 arm; ///< From the first body's origin to the contact.
    surface surface;
    bool is_about_to_hit; ///< It will bounce in the next slice.
} particle_contact;

/// Two particles that static friction held together when the last slice ended.
typedef struct grip {
    uint64_t key;
    vec3 slip; ///< That their load has forced on them.
} grip;

static inline uint64_t pair_key_of(const particle_contact *contact)
{
    return (uint64_t)contact->bodies[0] << 32 | contact->bodies[1];
}

typedef struct added_hit {
    particle_contact contact;
    orr_vec3 offset; ///< From the first body to the second, when it was added.
} added_hit;

typedef struct particle_system {
    orr_system base;
    float metre;

    ARRAY(particle_body) bodies;
    slot_pool shape_slots;
    ARRAY(particle_shape) shapes;
    tree trees[OBSTACLE_TREES];

    ARRAY(particle_link) links; ///< By joint.
    uint32_t bouncy_cables;
    bool may_be_reeling; ///< False only if no awake link has an excess or is about to hit.
    strand_layout strands;

    ARRAY(particle_contact) contacts; ///< Found afresh for each slice, in the order of solving.
    uint32_t search;                  ///< Counts those times.
    uint32_t pair_count;              ///< The first contacts are between two particles.
    ARRAY(grip) grips;                ///< By key. It has room for every pair.
    ARRAY(added_hit) added_hits;
    force_sample forces; ///< Empty but while a slice is advanced.
} particle_system;

extern const system_ops particle_ops;

/// Particles have contacts with obstacles this far beyond where they are expected to go.
#define OBSTACLE_MARGIN_M 0.02F

static inline particle_system *as_particles(orr_system *system)
{
    return (particle_system *)system;
}

static inline const particle_system *as_const_particles(const orr_system *system)
{
    return (const particle_system *)system;
}

/// The way in which `second` leaves `first` if they are at one point. It is as if each body stood a
/// little off, in a direction of its own: with one way for all they would balance in a column.
static inline vec3 parting_direction(uint32_t first, uint32_t second)
{
    // Multiples of three irrational shares of 2^32, which fill a cube evenly (Roberts, 2018).
    static const uint32_t strides[3] = {0xD1B54A33U, 0xABC98389U, 0x8CB92BA7U};
    float apart[3];
    for (int i = 0; i < 3; i++) {
        apart[i] = (float)((int64_t)(second * strides[i]) - (int64_t)(first * strides[i]));
    }
    return v3_normalise((vec3){apart[0], apart[1], apart[2]});
}

/// From gravity and this step's forces.
static inline vec3 particle_acceleration(const particle_system *particles, uint32_t body)
{
    const orr_system *system = &particles->base;
    const uint32_t load = system->bodies.items[body].load;
    const orr_vec3 unforced =
        load ? d3_add_scaled(gravity_on(system, body), system->loads.items[load - 1].force,
                             particles->bodies.items[body].inverse_mass)
             : gravity_on(system, body);
    return v3_narrow(with_fields(&particles->forces, system->bodies.items[body].rank, unforced));
}

/// The same for a particle in free flight, and 0 for any other body.
static inline vec3 free_acceleration(const particle_system *particles, uint32_t body)
{
    const particle_body *each = &particles->bodies.items[body];
    return each->inverse_mass > 0 && !each->is_pressed ? particle_acceleration(particles, body)
                                                       : V3_ZERO;
}

/// Where a body's origin will go if nothing new acts on it.
static inline vec3 expected_travel(const particle_system *particles, uint32_t body, float dt_s)
{
    const vec3 velocity = particles->bodies.items[body].velocity;
    return v3_scale(v3_add_scaled(velocity, free_acceleration(particles, body), dt_s / 2), dt_s);
}

/// Where the point at `arm` of a body that is not dynamic will go.
static inline vec3 carried_travel(const particle_body *body, vec3 arm, float dt_s)
{
    const vec3 travel = v3_scale(body->velocity, dt_s);
    if (v3_length_squared(body->angular_velocity) == 0) {
        return travel;
    }
    const quat turn = quat_from_turn(v3_scale(body->angular_velocity, dt_s));
    return v3_add(travel, v3_sub(quat_rotate(turn, arm), arm));
}

#endif
