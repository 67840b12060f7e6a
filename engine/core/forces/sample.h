// What a system's forces do to its bodies over one slice of a step, for each kind's solver to use.
//
// Fields are sampled once a slice. Springs are worked out again in every substep, where they meet
// contacts and joints. Nothing here outlasts the slice, so there is nothing to save.
#ifndef ORRERY_CORE_FORCES_SAMPLE_H
#define ORRERY_CORE_FORCES_SAMPLE_H

#include "base/scratch.h"
#include "core/impacts.h"
#include "core/system.h"

/// A velocity, a displacement or an acceleration.
typedef struct motion_pair {
    vec3 linear, angular;
} motion_pair;

/// What fields do to one body.
typedef struct body_push {
    motion_pair acceleration;
    /// Drag takes back part of whatever a force gives a body within a slice. These are the shares
    /// that it leaves, from 0 to 1: they scale the work of gravity and of the body's load.
    float mobility, turning_mobility;
    uint32_t tie; ///< Its place in `ties`; 0 for none.
} body_push;

/// An awake body with a spring on it.
typedef struct spring_tie {
    uint32_t rank, locks;
    /// The kind sets these before each `pull_springs`. `moved` is since the slice began.
    motion_pair velocity, moved;
    motion_pair other_kick; ///< The velocity that everything but springs adds in a substep.
    motion_pair kick;       ///< From `pull_springs`: the same, with the springs.
    /// Not just on slack bungees: as the slice begins, and after `end_springs` as it ends. In
    /// substeps a velocity is half a substep old. That of a body in flight which is not taut is to
    /// be converted on the way in and out, so that it falls exactly and no bounce gains energy.
    bool is_taut;
    /// Its springs can change its velocity much within a slice, so it must not be moved unknown to
    /// them: an impact strikes it where it stands, with no acceleration and no shift.
    bool is_stiff;
    /// That of an impact on a body that is not stiffly tied. It must be left out of `moved`: seen
    /// from the start of the slice, it would give the body energy at each bounce.
    vec3 shift;
    /// A spring is tied off its centre. An end that jumped as the slice ended would gain energy, so
    /// the body tumbles substep by substep here, and the kind gives it `frame_of_tie` at the end.
    bool turns;

    // The rest is the springs' own.
    bool was_struck;
    uint32_t spring_count;
    double inverse_mass;
    body_inertia inertia;
    orr_quat turn;         ///< Since the slice began.
    orr_vec3 seen_turning; ///< The part of `moved` that `turn` has taken in.
    orr_vec3 force, torque;
    orr_vec3 first_pull; ///< The acceleration from its springs' stretch as the slice begins.
    double pull_slope;   ///< How that grows for each unit that the body moves.
} spring_tie;

typedef struct force_sample {
    body_push *pushes; ///< By rank, from 1. Null if the system has no forces.
    uint32_t push_count;
    spring_tie *ties; ///< From 1; tie 0 is every body that is not awake.
    uint32_t tie_count;
    struct tied_drag *drags; ///< By tie. Null if there are no fields.
    struct live_spring *springs;
    uint32_t spring_count;
    int substeps; ///< As many as the kind asked for, or more if stiff springs need them.
    double h;     ///< The length of one, in seconds.
    double max_speed;
    orr_vec3 up;
    const uint32_t *everywhere; ///< The fields that are aimed at no one body.
    uint32_t everywhere_count;
} force_sample;

/// Call it once everything that will move in the slice is awake. Returns false if scratch memory
/// ran out.
bool sample_forces(orr_system *system, scratch *arena, double dt_s, int substeps,
                   force_sample *sample);

/// A `body_push` in full precision.
typedef struct exact_push {
    orr_vec3 linear, angular;
    double mobility, turning_mobility;
} exact_push;

/// What fields do over `dt_s` to a dynamic body as it is now, were it on no spring. It may have
/// woken since the sample was taken.
exact_push push_of_fields(const orr_system *system, const force_sample *sample, uint32_t slot,
                          double dt_s);

bool has_spring(const orr_system *system, uint32_t body);

/// What to divide a body's acceleration by, for its mean over a time in which drag acts.
double drag_divisor(double linear, double quadratic_times_speed, double driven);

/// Call it as each substep begins, before gravity acts.
void pull_springs(const force_sample *sample);

/// Call it once each tie's `moved` and `velocity` are the slice's last. It corrects the angular
/// velocity of each that `turns`.
void end_springs(const force_sample *sample);

/// The frame of `get_inertia`, as the springs last saw it.
static inline orr_quat frame_of_tie(const spring_tie *tie)
{
    return dquat_mul(tie->turn, tie->inertia.frame);
}

/// Null unless a spring is tied to the body of this rank.
static inline const spring_tie *tie_of(const force_sample *sample, uint32_t rank)
{
    return sample->pushes && sample->pushes[rank].tie ? &sample->ties[sample->pushes[rank].tie]
                                                      : NULL;
}

static inline bool is_held_taut(const force_sample *sample, uint32_t rank)
{
    const spring_tie *tie = tie_of(sample, rank);
    return tie && tie->is_taut;
}

/// A body's acceleration, given what gravity and its load alone would make it.
static inline orr_vec3 with_fields(const force_sample *sample, uint32_t rank, orr_vec3 unforced)
{
    if (!sample->pushes) {
        return unforced;
    }
    const body_push *push = &sample->pushes[rank];
    return d3_add_scaled(d3_widen(push->acceleration.linear), unforced, push->mobility);
}

/// For impacts: the acceleration of a body in flight, given that `with_fields`.
orr_vec3 with_springs(const force_sample *sample, uint32_t rank, orr_vec3 acceleration);

/// Once impacts are resolved: see `is_stiff`.
void note_impacts_on_springs(const orr_system *system, const force_sample *sample,
                             const impacts *resolver);

/// What to scale a body's inverse mass by in contacts and joints, so that a parachute bears its
/// load. The floor keeps their matrices within what float can invert.
static inline float constraint_mobility(float mobility)
{
    return max_float(mobility, 1.0F / 32);
}

#endif
