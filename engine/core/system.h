// What every kind of system shares, and the operations that each kind supplies.
// The public functions check their input here in core/, so a kind sees only valid slots and values.
#ifndef ORRERY_CORE_SYSTEM_H
#define ORRERY_CORE_SYSTEM_H

#include <orrery/orrery.h>

#include "base/slots.h"
#include "core/events.h"
#include "core/options.h"
#include "core/query_index.h"
#include "core/role.h"
#include "core/sensors.h"
#include "core/shape_view.h"
#include "core/surface.h"
#include "geometry/mass.h"

/// Body slot 0 is the world: static, at the origin, and never seen from outside.
enum {
    WORLD_BODY = 0
};

/// Radians a second. A step turns a body by at most 50, the range of `quat_from_turn`.
#define MAX_ANGULAR_SPEED 1500.0

/// Whether the forces on a body would move it from rest, were nothing else to hold it.
typedef enum force_balance {
    FORCES_NOT_SAMPLED, ///< Always so between steps.
    FORCES_BALANCE,
    FORCES_DRIVE,
} force_balance;

typedef struct body_record {
    uint64_t user_data;
    double mass; ///< 0 unless dynamic.
    float current_motion;
    float calm_s; ///< How long the motion has been under the threshold.
    /// While asleep: the lowest slot of its island, and the next member in a ring.
    uint32_t island, next_in_island;
    uint32_t first_joint, first_force;
    uint32_t load;    ///< Its place in `loads`, from 1; 0 for none.
    uint32_t rank;    ///< Its place in the awake list, from 1; 0 unless awake.
    uint32_t options; ///< Its place in `options`, from 1; 0 for none.
    uint8_t motion;
    uint8_t locks;   ///< The `orr_lock`s; 0 unless dynamic.
    uint8_t balance; ///< A `force_balance`.
    bool awake, never_sleep, contact_events, has_sensors;
    uint8_t change;              ///< A `body_change`.
    bool has_parked_constraints; ///< Set on waking; the kind clears it.
} body_record;

typedef struct joint_record {
    orr_joint_kind kind;
    uint32_t bodies[2];
    uint32_t next[2]; ///< The next joint of each body.
    bool collide;
} joint_record;

typedef struct force_record {
    /// A spring's ends, or the body that a field is aimed at and then 0.
    uint32_t bodies[2];
    uint32_t next[2];  ///< The next force of each body.
    orr_force_def def; ///< With no ORR_AUTO left. A free slot's kind is 0.
} force_record;

/// What pushes one body, apart from gravity and built-in forces. Most bodies have none.
typedef struct body_load {
    uint32_t body;
    orr_vec3 force, torque; ///< The accumulators of this frame.
    orr_vec3 sustained_force, sustained_torque;
} body_load;

/// How a dynamic body answers to an impulse.
typedef struct body_inertia {
    orr_vec3 centre;
    orr_quat frame; ///< Of its principal axes, in the world.
    orr_vec3 inverse_moments;
} body_inertia;

typedef enum step_stage {
    BETWEEN_STEPS,
    APPLYING_FORCES,
    FRAME_STARTED,
    HITS_GENERATED,
    ADVANCED,
} step_stage;

struct region;
struct solid;

/// An operation that returns false ran out of memory, and left the system valid.
typedef struct system_ops {
    /// Of the kind's own struct, which begins with the `orr_system`.
    size_t size;
    /// Its dynamic bodies are points that never turn, and its joints are rods and cables.
    bool has_point_masses;
    /// Its bodies keep to the plane z = 0. Of their inverse moments, x and y are 0.
    bool is_planar;
    bool (*start)(orr_system *system);
    void (*release)(orr_system *system);

    /// The slot is not taken yet. `def` is checked; read its shapes with `resolved_shape`.
    bool (*enter_body)(orr_system *system, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass);
    void (*leave_body)(orr_system *system, uint32_t body);
    /// Of `def`, only the shapes and what `options_to_def` gives are set. Once it cannot fail, and
    /// before it drops any contact, it calls `disturb_with_neighbours`.
    bool (*set_shapes)(orr_system *system, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass);
    /// Contacts must look up their surfaces again. Null if they do so in every step.
    void (*materials_changed)(orr_system *system);
    /// Fills in the pose and velocities.
    void (*get_state)(const orr_system *system, uint32_t body, orr_body_state *state);
    /// Of its position and velocities, as they are held.
    uint64_t (*digest_motion)(const orr_system *system, uint32_t body);
    body_inertia (*get_inertia)(const orr_system *system, uint32_t body);
    /// Reads the dynamic body's solid shape that follows `after`, or its first if that is 0, as it
    /// lies in the frame of `get_inertia`. Returns what to pass for the next, or 0 if there was
    /// none.
    uint32_t (*get_shape)(const orr_system *system, uint32_t body, uint32_t after,
                          struct solid *shape, pose *local);
    /// What a planar kind has instead: the same, laid out in the frame of `get_state`.
    uint32_t (*get_region)(const orr_system *system, uint32_t body, uint32_t after,
                           const struct region **shape);
    /// The slot of the first of all the body's shapes, in any order, or 0.
    uint32_t (*first_shape)(const orr_system *system, uint32_t body);
    shape_view (*view_shape)(const orr_system *system, uint32_t slot);
    /// There are SHAPE_TREE_COUNT, whose items are the slots of shapes. They hold at least those of
    /// bodies that are not awake, and need not be settled.
    tree *(*shape_trees)(orr_system *system);
    void (*set_pose)(orr_system *system, uint32_t body, const orr_vec3 *position,
                     const orr_quat *rotation);
    /// For a kinematic body that is at this pose but for rounding. Its contacts are kept.
    void (*round_off_pose)(orr_system *system, uint32_t body, orr_vec3 position, orr_quat rotation);
    /// For each of its shapes that has none of its own. What it touched is awake.
    void (*set_filter)(orr_system *system, uint32_t body, orr_filter filter);
    void (*set_velocity)(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular);
    void (*wake_touching)(orr_system *system, uint32_t body);

    /// The slot is not taken yet, but holds the record. No ORR_AUTO is left in `def`.
    bool (*enter_joint)(orr_system *system, uint32_t joint, const joint_record *record,
                        const orr_joint_def *def);
    void (*leave_joint)(orr_system *system, uint32_t joint);
    /// Takes all but the anchors and axes. If null, the joint leaves and enters again.
    bool (*change_joint)(orr_system *system, uint32_t joint, const orr_joint_def *def);
    /// Fills in what the record does not say. `def` holds the defaults, and `state` zeros.
    void (*read_joint)(const orr_system *system, uint32_t joint, orr_joint_def *def,
                       orr_joint_state *state);

    orr_status (*generate_hits)(orr_system *system, orr_workspace *workspace);
    orr_status (*advance)(orr_system *system, orr_workspace *workspace);
    orr_status (*finish)(orr_system *system, orr_workspace *workspace);
    /// Whether the next step has work to do even if nothing is awake. Null if whatever a change
    /// disturbs is woken at once.
    bool (*has_pending_work)(const orr_system *system);

    size_t (*list_hits)(const orr_system *system, orr_hit *hits, size_t capacity);
    bool (*add_hit)(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit);
    uint32_t (*count_contacts)(const orr_system *system);

    /// What every later release must read.
    void (*archive_state)(orr_system *system, archive *file);
    /// What only the same simulation revision reads. A system restored without it finds its own.
    void (*archive_caches)(orr_system *system, archive *file);
} system_ops;

/// How often this step gave up exactness to keep its work bounded. See ORR_COUNT_COLLAPSES.
typedef struct fallback_counts {
    uint64_t collapses, failed_solves, large_islands, deep_overlaps;
} fallback_counts;

struct orr_system {
    const system_ops *ops;
    memory memory;
    orr_system_def settings;
    orr_impact_def impacts;
    material_table materials;
    step_stage stage;
    double dt_s;
    bool broken; ///< The simulation has produced a value that is not finite.

    slot_pool body_slots, joint_slots, force_slots;
    ARRAY(body_record) bodies;
    ARRAY(joint_record) joints;
    ARRAY(force_record) forces;
    ARRAY(body_load) loads;
    ARRAY(body_options) options;
    ARRAY(struct character) characters; ///< In order of slot.
    /// Of the bodies that have locks, that have a move, and that report their contacts.
    uint32_t locked_count, move_count, reporter_count;

    /// Read it through `awake_list`. It has room for every body, so waking cannot fail.
    index_array awake;
    uint32_t awake_count;
    bool awake_list_is_stale;
    bool has_parked_constraints; ///< Some body's flag of that name is set.
    double since_sleep_check_s;

    ARRAY(orr_body_event) body_events;
    event_book events;
    sensor_set sensors;
    query_index queries;
    uint64_t impact_impulses, impact_truncations;
    fallback_counts fallbacks;
    const char *diagnosis; ///< The kind's own text on its latest failed solve, or null.
    orr_error error;
};

/// Null for a kind that this release does not have.
const system_ops *system_ops_of(orr_system_kind kind);

static inline orr_body_id body_handle(const orr_system *system, uint32_t body)
{
    return (orr_body_id){slots_handle(&system->body_slots, body)};
}

static inline bool body_is_dynamic(const orr_system *system, uint32_t body)
{
    return system->bodies.items[body].motion == ORR_MOTION_DYNAMIC;
}

/// Which side of a contact or joint is taken first: one that cannot move, or else the lower slot.
static inline int first_side(const orr_system *system, const uint32_t bodies[2])
{
    return !body_is_dynamic(system, bodies[1]) ||
           (body_is_dynamic(system, bodies[0]) && bodies[1] < bodies[0]);
}

static inline aabb system_bounds(const orr_system *system)
{
    return (aabb){v3_narrow(system->settings.bounds_min), v3_narrow(system->settings.bounds_max)};
}

/// From corner to corner of the bounds.
static inline double greatest_distance(const orr_system *system)
{
    return d3_length(d3_sub(system->settings.bounds_max, system->settings.bounds_min));
}

/// Since its touches were last reviewed, which is before any body falls asleep.
static inline bool body_may_have_moved(const orr_system *system, uint32_t body)
{
    return system->bodies.items[body].awake || system->bodies.items[body].change;
}

static inline bool contact_is_reported(const orr_system *system, uint32_t a, uint32_t b)
{
    return system->bodies.items[a].contact_events || system->bodies.items[b].contact_events;
}

static inline const body_options *options_of(const orr_system *system, uint32_t body)
{
    const uint32_t place = system->bodies.items[body].options;
    return place ? &system->options.items[place - 1] : &plain_options;
}

/// The system's, times the body's scale.
static inline orr_vec3 gravity_on(const orr_system *system, uint32_t body)
{
    const uint32_t place = system->bodies.items[body].options;
    return place
               ? d3_scale(system->settings.gravity, system->options.items[place - 1].gravity_scale)
               : system->settings.gravity;
}

/// Sets a body's velocities, less what its locks forbid.
void set_free_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular);

/// Makes room for bodies in slots below `end`.
bool bodies_reserve(orr_system *system, size_t end);

/// Removes a body with its joints, forces and load. Allowed in the finish stage too.
void body_remove(orr_system *system, uint32_t body);

/// Removes a body that has left the bounds, with an event. Returns false if there is no memory.
bool body_escape(orr_system *system, uint32_t body);

/// Into how many equal slices, of `longest_s` or less, this step divides.
static inline int step_slices(const orr_system *system, double longest_s)
{
    return (int)ceil(system->dt_s / longest_s * (1 - 1e-6));
}

bool system_has_joint_kind(const orr_system *system, uint32_t kind);

void joint_link(orr_system *system, uint32_t joint);
void joint_remove(orr_system *system, uint32_t joint);

/// Whether a joint keeps these two bodies from colliding.
bool joint_prevents_contact(const orr_system *system, uint32_t a, uint32_t b);

/// The joint of `body` that follows `joint`, or 0.
static inline uint32_t next_joint(const orr_system *system, uint32_t joint, uint32_t body)
{
    const joint_record *record = &system->joints.items[joint];
    return record->next[record->bodies[1] == body];
}

/// The body's load, which is made if it has none. Null if there is no memory.
body_load *load_of(orr_system *system, uint32_t body);
void load_remove(orr_system *system, uint32_t body);

/// Resets the accumulators to the sustained forces, and lets each custom force add to them.
void apply_forces(orr_system *system);

/// Removes the springs that are tied to a body, and the fields that are aimed at it.
void forces_leave_with(orr_system *system, uint32_t body);

/// Visits each slot of `pool` that is in use, in order, until the archive fails.
void archive_each(orr_system *system, archive *file, const slot_pool *pool,
                  void (*archive_one)(orr_system *system, archive *file, uint32_t slot));

/// Reading needs the bodies' records, but not their state.
void archive_force(orr_system *system, archive *file, uint32_t force);

static inline bool load_is_sustained(const body_load *load)
{
    return !d3_is_zero(load->sustained_force) || !d3_is_zero(load->sustained_torque);
}

#endif
