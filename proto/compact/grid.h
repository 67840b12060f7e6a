// A room's `Precision`, and a body's state on the grid that it makes.
#ifndef ORRERY_COMPACT_GRID_H
#define ORRERY_COMPACT_GRID_H

#include "orrery/v1/precision.pb-c.h"
#include "wire/error.h"

/// The vectors of a state, in their order on the wire. A stream with no velocities has two.
enum {
    COMPACT_POSITION,
    COMPACT_ROTATION,
    COMPACT_VELOCITY,
    COMPACT_ANGULAR_VELOCITY,
    COMPACT_VECTORS
};

typedef struct compact_grid {
    double step[COMPACT_VECTORS], steps_per_unit[COMPACT_VECTORS];
} compact_grid;

/// What a room's numbers can reach, in its own units.
typedef struct compact_reach {
    double units_per_metre;
    /// The largest magnitude of any coordinate of the bounds.
    double position;
    double speed;
} compact_reach;

/// Checks a scene's `precision`, which may be null, and copies it to `settled` with every field
/// filled in. The message's path starts within it.
bool compact_settle_precision(const Orrery__V1__Precision *given, compact_reach reach,
                              Orrery__V1__Precision *settled, wire_error *error);

/// Returns false if `settled` is null, lacks a field or has one out of range.
bool compact_grid_init(compact_grid *grid, const Orrery__V1__Precision *settled);

typedef struct compact_body {
    uint32_t id;
    bool awake;
    double position[3], rotation[4], velocity[3], angular_velocity[3];
} compact_body;

/// A state's `form` is the sum of these.
enum {
    COMPACT_LARGEST_MASK = 3,
    COMPACT_ASLEEP = 4
};

/// A body on the grid.
typedef struct compact_state {
    uint32_t id;
    /// Which of the quaternion's components is left out, and whether the body is asleep.
    uint32_t form;
    /// In steps. The fourth of each is 0.
    int32_t vectors[COMPACT_VECTORS][4];
} compact_state;

/// The rotation has length 1, whatever the state holds.
void compact_dequantise(const compact_grid *grid, const compact_state *state, compact_body *body);

#endif
