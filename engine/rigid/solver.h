// The solver's working data, all of it in scratch memory, and the kernels that work on it.
#ifndef ORRERY_RIGID_SOLVER_H
#define ORRERY_RIGID_SOLVER_H

#include "core/spans.h"
#include "rigid/rigid.h"

/// A velocity or a displacement.
typedef struct motion_row {
    _Alignas(32) vec3 linear;
    float unused_0;
    vec3 angular;
    float unused_1;
} motion_row;

typedef struct inertia_row {
    _Alignas(32) float inverse_mass;
    sym3 inverse_inertia; ///< In the world.
    float least_moment;   ///< What its moments have been raised to for this step, or 0.
} inertia_row;

/// A body that turns in each substep, because a framed joint holds it. They are kept in batches.
typedef struct turner {
    uint32_t rank;
    quat start, rotation;
    vec3 inverse_moments; ///< 0 if its inertia is the same however it turns.
    float is_untied;      ///< 0 if a spring force turns it, and so keeps its angular momentum.
    vec3 turn;            ///< The angular part of `moved` that `rotation` has taken in.
} turner;

/// How a turner has moved since the step began. All zeros for another body.
typedef struct turned_row {
    _Alignas(32) vec3 moved;
    float is_turner;
    quat turn;
} turned_row;

/// A constraint as a stiff, damped spring, in Erin Catto's formulation ("Solver2D", 2024).
typedef struct softness {
    float bias_rate;
    float kept_share; ///< Of the impulse that a rigid constraint would end with.
} softness;

/// Rows are indexed by a body's rank. Row 0 is every body that is not awake.
typedef struct solver {
    rigid_body *bodies;
    const body_record *records;
    uint32_t *slots;    ///< The body of each row.
    uint32_t row_count; ///< A whole number of batches; the rows to spare are the world's.
    inertia_row *inertia;
    motion_row *velocity;
    motion_row *free_velocity; ///< What it would be without this substep's constraints.
    motion_row *moved;         ///< Since the step began; the angular part is a rotation vector.
    motion_row *kick;          ///< What forces add to the velocity in a substep.
    motion_row *retained;      ///< The share of the velocity that damping leaves in a substep.

    // Null, and 0, in a system with no framed joints.
    framed_joint *framed;
    turned_row *turned;
    float *turners;
    uint32_t turner_count; ///< A whole number of batches, filled up with the world.

    float dt_s;
    float h; ///< The length of a substep, in seconds.
    float metre;
    vec3 gravity;
    softness contact, joint, framed_joint;
    float max_push_speed; ///< At which overlapping bodies are parted.
    float max_pull_speed; ///< At which a joint that has been torn open closes.
    float sliding_speed;  ///< Above it friction is dynamic.
    float landing_speed;  ///< A face that is this far from its right speed has had a blow.
    float touching_gap;   ///< A point any farther apart is left out of the relax pass.
    float short_arm;      ///< A joint's arm that is 300 times shorter is rounding.
    float max_speed;
    bool has_kinematic_bodies;
    int joint_sweep; ///< Within the substep, from 0.
} solver;

/// The most at which a joint mends an error of travel or of angle.
static inline float closing_speed(const solver *work, bool is_linear)
{
    // Radians a second: a tenth of one in a substep, over which its rows are still true.
    const float max_righting_speed = 30;
    return is_linear ? work->max_pull_speed : max_righting_speed;
}

typedef enum constraint_pass {
    PASS_PREPARE,    ///< Builds the rows, and applies the last step's forces.
    PASS_SOLVE,      ///< Corrects velocities so that errors of position shrink.
    PASS_RELAX,      ///< Once the bodies have moved: takes that correction's velocity out again.
    PASS_LAST_RELAX, ///< The same, and keeps the forces for the next step.
    PASS_COUNT,
} constraint_pass;

typedef enum body_pass {
    BODIES_LOAD,
    BODIES_START,      ///< The first substep's forces.
    BODIES_ACCELERATE, ///< A later substep's forces, with the constraints' impulses of the last.
    BODIES_MOVE,
    BODIES_TURN, ///< Over the turners, not the rows.
    BODIES_STORE,
    BODY_PASS_COUNT,
} body_pass;

typedef void span_kernel(const solver *work, const span *run);
typedef void body_kernel(const solver *work, uint32_t first_row, uint32_t end_row);

typedef struct constraint_kernels {
    uint32_t row_words;
    span_kernel *passes[PASS_COUNT];
} constraint_kernels;

/// A contact may bounce if it closes to within `margin` in the step, at more than `least_speed`
/// plus what gravity or its load would build up in a step, were it let go.
typedef struct bounce_test {
    float dt_s, least_speed, margin;
    vec3 gravity;
} bounce_test;

/// A contact in world space, as four rows that a kernel stores.
typedef struct surveyed_contact {
    _Alignas(32) uint32_t bodies[2];
    uint32_t unused[2];
    uint32_t key[2];
    uint32_t point_count;
    float force; ///< Of all its points, in the last step.
    vec3 arms[2];
    vec3 normal, tangent, drift;
    surface surface;
    contact_point first_point; ///< Less its force.
} surveyed_contact;

/// One instruction set's build of kernels/kernels.c.
typedef struct kernel_set {
    /// Updates each contact's drift, and sets a bit for each that cannot be reused.
    void (*check_reuse)(const rigid_body *bodies, float max_reach, float dt_s, const span *run,
                        uint8_t *stale);
    /// Sets a bit for each contact that passes the test.
    void (*find_bounces)(const rigid_body *bodies, const bounce_test *test, const span *run,
                         uint8_t *may_bounce);
    void (*survey)(const rigid_body *bodies, float *batch, surveyed_contact *contacts);
    body_kernel *bodies[BODY_PASS_COUNT];
    constraint_kernels contacts[CONTACT_CLASSES];
    constraint_kernels joints[JOINT_CLASSES];
} kernel_set;

extern const kernel_set scalar_kernels, sse2_kernels, avx2_kernels, neon_kernels;

const kernel_set *kernels_for(orr_simd simd);

/// How many substeps a slice takes, unless stiff springs need more.
int least_substeps(float dt_s);

int substeps_in(float dt_s);

/// Runs the substeps. On return `moved` and `velocity` hold the result; bodies are as they were.
/// Returns false if scratch memory ran out.
bool solve_constraints(rigid_system *rigid, orr_workspace *workspace, float dt_s, solver *work);

/// Moves the bodies by `moved`, and gives them their new velocities.
void store_bodies(const orr_workspace *workspace, const solver *work);

#endif
