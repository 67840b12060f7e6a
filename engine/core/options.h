// What few bodies have, kept apart so that the rest do not pay for it.
#ifndef ORRERY_CORE_OPTIONS_H
#define ORRERY_CORE_OPTIONS_H

#include <orrery/body.h>

#include "base/archive.h"
#include "math/double3.h"

typedef enum move_state {
    NO_MOVE,
    MOVE_UNDER_WAY,
    MOVE_ARRIVED, ///< In the last step, whose velocity it still shows. It stops as the next begins.
} move_state;

/// Where a kinematic body is going.
typedef struct body_move {
    uint32_t state; ///< A `move_state`.
    orr_vec3 position;
    orr_quat rotation;
    double left_s;
} body_move;

typedef struct body_options {
    uint32_t body;
    bool has_centre, has_inertia;
    orr_filter filter;
    double gravity_scale;
    orr_vec3 centre;
    orr_mat3 inertia;
    body_move move;
} body_options;

/// Those of a body that has none of its own.
extern const body_options plain_options;

/// Whether a body of this definition needs options of its own.
bool def_has_options(const orr_body_def *def);

/// Gives a body that has just entered its locks and the like. There must be room for its options.
void options_enter(orr_system *system, uint32_t body, const orr_body_def *def);
void options_leave(orr_system *system, uint32_t body);

/// The body's own options, which are made if it has none. Null if there is no memory.
body_options *own_options(orr_system *system, uint32_t body);

/// Fills in what a body keeps when its shapes are replaced. It is valid until the options change.
void options_to_def(const orr_system *system, uint32_t body, orr_body_def *def);

void archive_options(orr_system *system, archive *file, uint32_t body);

/// As a step begins: gives each body that is on its way the velocity for it, and stops those that
/// have arrived. Returns false, having changed nothing, if there is no memory.
bool start_moves(orr_system *system);

/// Once bodies have advanced: puts those that are due exactly at their targets.
void finish_moves(orr_system *system);

/// Returns whether there was one.
bool call_off_move(orr_system *system, uint32_t body);

#endif
