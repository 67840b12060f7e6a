// What the files of forces share.
#ifndef ORRERY_CORE_FORCES_PARTS_H
#define ORRERY_CORE_FORCES_PARTS_H

#include "core/checks.h"
#include "core/forces/sample.h"

static inline bool is_spring(orr_force_kind kind)
{
    return kind == ORR_FORCE_SPRING || kind == ORR_FORCE_BUNGEE;
}

static inline bool region_holds(const orr_region *region, orr_vec3 point)
{
    if (region->kind == ORR_REGION_EVERYWHERE) {
        return true;
    }
    const orr_vec3 offset = d3_sub(point, region->position);
    if (region->kind == ORR_REGION_SPHERE) {
        return d3_length_squared(offset) <= region->radius * region->radius;
    }
    const orr_vec3 local = dquat_unrotate(region->rotation, offset);
    const orr_vec3 half = region->half_extents;
    return fabs(local.x) <= half.x && fabs(local.y) <= half.y && fabs(local.z) <= half.z;
}

static inline orr_vec3 centre_of_mass(const orr_system *system, uint32_t body)
{
    return system->ops->get_inertia(system, body).centre;
}

static inline orr_vec3 squared_distances_from_axes(orr_vec3 point)
{
    const orr_vec3 square = d3_mul(point, point);
    return (orr_vec3){square.y + square.z, square.x + square.z, square.x + square.y};
}

/// The unit vector against the system's gravity; y if there is none.
static inline orr_vec3 upwards(const orr_system *system)
{
    const orr_vec3 gravity = system->settings.gravity;
    return d3_length_squared(gravity) > 1e-200 ? d3_neg(d3_normalise(gravity))
                                               : (orr_vec3){0, 1, 0};
}

/// Checks `record->def`, normalises its region's rotation and finds the record's bodies.
/// It reads no body's state, and leaves ORR_AUTO as it is.
void check_force_record(checker *check, const orr_system *system, force_record *record);

/// Adds a force to the lists of its bodies.
void force_link(orr_system *system, uint32_t force);

/// A digest of all that is saved of a force.
uint64_t force_digest(const force_record *record);

/// The fields on one body, added up as accelerations.
typedef struct field_sum {
    orr_vec3 steady;  ///< What does not depend on the body's velocity.
    orr_vec3 drag;    ///< At its present velocity.
    orr_vec3 carried; ///< The drag that it would feel at rest, from winds and currents.
    /// Drag is (linear + quadratic u) u at the speed u through the fluid.
    double linear, quadratic, quadratic_times_speed;
    orr_vec3 angular;
    double angular_drag; ///< Per second.
    /// Bounds on how fast buoyancy changes with height and with tilt: angular frequencies, squared.
    double heave_stiffness, tilt_stiffness;
} field_sum;

/// Adds what a liquid does to a dynamic body over the next `dt_s`. Returns whether it is wet.
bool add_buoyancy(const orr_system *system, const orr_force_def *liquid, uint32_t body, double dt_s,
                  field_sum *sum);

/// How the drag on a body with springs changes with its velocity.
typedef struct tied_drag {
    motion_pair first_velocity;
    orr_vec3 first_flow, first_drag; ///< The fluid's velocity past the body, and what it does.
    double linear, quadratic;
    double heave_rate, turn_rate; ///< Per second: more damping along the vertical, and of spin.
} tied_drag;

tied_drag tie_drag(const field_sum *sum, const spring_tie *tie, double heave_rate,
                   double turn_rate);

/// Adds to a tie's kick how its drag differs from what it was as the slice began.
void follow_drag(const force_sample *sample, uint32_t place);

/// The distance between a spring's ends.
double spring_length(const orr_system *system, const force_record *spring);

/// Fills in the ties, springs and substeps of a sample whose pushes are zeroed.
bool gather_springs(const orr_system *system, scratch *arena, uint32_t most_springs, double dt_s,
                    force_sample *sample);

void blast_body(orr_system *system, const orr_force_def *blast, uint32_t body);

#endif
