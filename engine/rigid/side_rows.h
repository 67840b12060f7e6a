// How a prepared constraint holds its two bodies.
#ifndef ORRERY_RIGID_SIDE_ROWS_H
#define ORRERY_RIGID_SIDE_ROWS_H

#include "rigid/constraints.h"

typedef struct side_row {
    uint32_t read, write; ///< Velocity rows.
    float inverse_mass;
    vec3 inverse_masses; ///< Along each of the world's axes: 0 along one that is locked.
    sym3 inverse_inertia;
    vec3 arm;
} side_row;

/// Every prepared constraint begins with this.
typedef struct sides_row {
    side_row a, b;
} sides_row;

#define SIDE_A(row) COLUMN(row, sides_row, a)
#define SIDE_B(row) COLUMN(row, sides_row, b)

#endif
