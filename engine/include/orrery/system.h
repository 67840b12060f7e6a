// A physics system: its settings, its step, what a step reports, and saving it.
#ifndef ORRERY_SYSTEM_H
#define ORRERY_SYSTEM_H

#include <orrery/base.h>
#include <orrery/geometry.h>
#include <orrery/workspace.h>

typedef enum orr_system_kind {
    ORR_SYSTEM_RIGID = 1, ///< Rigid bodies in three dimensions.
    /// Point masses, rods and cables. A dynamic body has a `mass` and no shapes, or one sphere at
    /// its origin to collide with, and never turns. Other bodies may have any shapes, or none.
    ORR_SYSTEM_PARTICLES = 2,
    /// Exact rigid bodies in the plane z = 0. Whatever would take a body out of it is refused.
    ORR_SYSTEM_PLANAR = 3,
} orr_system_kind;

typedef struct orr_system_def {
    size_t size;
    orr_system_kind kind;
    /// Scales every tolerance and default by its dimension: 100 for a scene in centimetres.
    double units_per_metre;
    orr_vec3 gravity;
    /// Whether islands at rest stop being simulated.
    bool sleep;
    /// An island sleeps once the smoothed v.v / units_per_metre^2 + w.w of each of its bodies has
    /// stayed under this for half a second.
    double sleep_threshold;
    /// A body whose centre of mass leaves this box is removed, with an event.
    orr_vec3 bounds_min, bounds_max;
    /// A call that would exceed this speed is refused; the simulation itself is clamped to it.
    double max_speed;
    uint32_t max_bodies;
    orr_allocator allocator;
    /// Whether a planar system passes over pairs that are too far apart to touch. It changes only
    /// the cost of a step, so it is no part of the hash.
    bool proximity_test;
} orr_system_def;

static inline orr_system_def orr_default_system(orr_system_kind kind, double units_per_metre)
{
    const double u = units_per_metre;
    orr_system_def def = {sizeof def,
                          kind,
                          u,
                          {0, -9.81 * u, 0},
                          true,
                          1e-3,
                          {-4000 * u, -4000 * u, -4000 * u},
                          {4000 * u, 4000 * u, 4000 * u},
                          1000 * u,
                          65536,
                          {NULL, NULL, NULL},
                          true};
    return def;
}

/// `error` may be null.
ORR_API orr_status orr_system_create(const orr_system_def *def, orr_system **system,
                                     orr_error *error);

/// Frees the system with everything in it. Accepts null.
ORR_API void orr_system_destroy(orr_system *system);

/// Fills in the settings that the system was made with. `def` needs its `size`.
ORR_API void orr_system_get_def(const orr_system *system, orr_system_def *def);

/// The message of the last call on this system that failed. Valid until the next call.
ORR_API const char *orr_system_error(const orr_system *system);

/// Steps by `dt_s`, from a microsecond to a second: the four stages below, in order.
///
/// A steady step allocates nothing. After ORR_OUT_OF_MEMORY the step is over, perhaps only in
/// part, and the system is valid. ORR_NOT_FINITE means that the simulation broke down: the system
/// can still be read and destroyed.
ORR_API orr_status orr_system_update(orr_system *system, orr_workspace *workspace, double dt_s);

/// Stage 1: clears the events and the force accumulators, then calls the custom forces.
/// From here until the step ends, calls that add, remove or move things return ORR_WRONG_STAGE.
/// A stage that fails for another cause than ORR_WRONG_STAGE ends the step.
ORR_API orr_status orr_system_start_frame(orr_system *system, double dt_s);

/// Stage 2: finds the contacts that can matter in this step. See hit.h to read and add to them.
ORR_API orr_status orr_system_generate_hits(orr_system *system, orr_workspace *workspace);

/// Stage 3: applies the built-in forces, resolves hits and joints, and moves the bodies.
ORR_API orr_status orr_system_advance(orr_system *system, orr_workspace *workspace);

/// Stage 4: reports contacts and sensors, removes bodies that left the bounds, and puts islands to
/// sleep.
ORR_API orr_status orr_system_finish(orr_system *system, orr_workspace *workspace);

/// True if a step would change nothing, the hash included, so that steps may be skipped.
ORR_API bool orr_system_is_idle(const orr_system *system);

/// Writes up to `capacity` awake bodies, in no stated order, and returns how many there are. A step
/// moves only these and those that its events name.
ORR_API size_t orr_system_awake_bodies(const orr_system *system, orr_body_id *bodies,
                                       size_t capacity);

typedef enum orr_body_event_kind {
    ORR_BODY_FELL_ASLEEP = 1,
    ORR_BODY_LEFT_BOUNDS = 2, ///< It is gone, as after `orr_body_leave`; its id is stale.
} orr_body_event_kind;

typedef struct orr_body_event {
    orr_body_event_kind kind;
    orr_body_id body;
    uint64_t user_data;
} orr_body_event;

/// The last step's body events, in a deterministic order; event.h has those between shapes. Valid
/// until the system next changes.
ORR_API const orr_body_event *orr_system_body_events(const orr_system *system, size_t *count);

typedef enum orr_counter {
    ORR_COUNT_BODIES = 1,
    ORR_COUNT_AWAKE_BODIES = 2,
    ORR_COUNT_JOINTS = 3,
    ORR_COUNT_CONTACTS = 4,           ///< Awake pairs of shapes with contact points.
    ORR_COUNT_IMPACT_IMPULSES = 5,    ///< Applied by the impact stage in the last step.
    ORR_COUNT_IMPACT_TRUNCATIONS = 6, ///< Of those, how many lost their bounce to end a sequence.
    ORR_COUNT_MEMORY_BYTES = 7,       ///< Held from the allocator now.
    /// How often, in the last step, a planar system gave up exactness to keep its work bounded:
    ORR_COUNT_COLLAPSES = 8,      ///< Impacts came too thick to be taken one by one.
    ORR_COUNT_FAILED_SOLVES = 9,  ///< Pivoting found no contact forces.
    ORR_COUNT_LARGE_ISLANDS = 10, ///< An island had too many contacts for pivoting.
    ORR_COUNT_DEEP_OVERLAPS = 11, ///< Two shapes overlapped too far to say where they touch.
} orr_counter;

/// Returns 0 for a counter that this release does not know.
ORR_API uint64_t orr_system_count(const orr_system *system, orr_counter counter);

/// Lines of text on the latest of ORR_COUNT_FAILED_SOLVES, for a bug report; empty if there has
/// been none. Valid until the next step.
ORR_API const char *orr_system_diagnosis(const orr_system *system);

/// A digest of everything that later steps depend on, hidden solver state included. It is the same
/// on every compiler, instruction set and thread count. Call it between steps.
ORR_API uint64_t orr_system_hash(const orr_system *system);

/// The same, of only the awake bodies' positions and velocities: cheap enough for every step.
ORR_API uint32_t orr_system_motion_digest(const orr_system *system);

/// Between steps, writes the whole state and sets `*size` to its length. With a null `bytes` it
/// only measures. Returns ORR_OVER_LIMIT if `capacity` is too small.
ORR_API orr_status orr_system_save(orr_system *system, void *bytes, size_t capacity, size_t *size);

/// Makes a system that goes on, bit for bit, as the saved one would. Bytes from another simulation
/// revision restore without their solver caches, and sleepers wake to find their contacts again.
/// `allocator` and `error` may be null.
ORR_API orr_status orr_system_restore(const void *bytes, size_t size,
                                      const orr_allocator *allocator, orr_system **system,
                                      orr_error *error);

/// These two leave out the geometries in `shared`, and name each by its place there. So the list
/// for restoring must have equal ones in the same order, which the new system then shares.
ORR_API orr_status orr_system_save_sharing(orr_system *system, orr_geometry *const *shared,
                                           size_t shared_count, void *bytes, size_t capacity,
                                           size_t *size);
ORR_API orr_status orr_system_restore_sharing(const void *bytes, size_t size,
                                              orr_geometry *const *shared, size_t shared_count,
                                              const orr_allocator *allocator, orr_system **system,
                                              orr_error *error);

#endif
