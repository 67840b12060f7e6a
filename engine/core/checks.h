// Checking a caller's input, with messages that name the field and the cause.
#ifndef ORRERY_CORE_CHECKS_H
#define ORRERY_CORE_CHECKS_H

#include "core/system.h"

/// Keeps the first failure and ignores later ones, so a run of checks needs one test at its end.
typedef struct checker {
    orr_error *error; ///< May be null.
    orr_status status;
    /// While checking an item of a list, such as shapes[2].
    const char *list;
    size_t index;
} checker;

static inline checker checker_for(orr_error *error)
{
    return (checker){error, ORR_OK, NULL, 0};
}

/// Returns the checker's status. `field` may be null.
#ifdef __GNUC__
__attribute__((format(printf, 4, 5)))
#endif
orr_status
refuse(checker *check, orr_status status, const char *field, const char *format, ...);

orr_status refuse_for_memory(checker *check);

/// Copies a caller's definition over one that holds the defaults.
bool check_def(checker *check, void *defaults, const void *given);

/// The reverse: copies as much of a definition as the caller's has room for.
void fill_def(void *callers, const void *own);

void check_finite(checker *check, const char *field, double value);
void check_vector(checker *check, const char *field, orr_vec3 value);
void check_range(checker *check, const char *field, double value, double low, double high);
void check_positive(checker *check, const char *field, double value, double low, double high);

/// `check_positive` for each component, which it names as `field[0]`.
void check_sizes(checker *check, const char *field, orr_vec3 sizes, double low, double high);

/// For lengths and masses outside any system. Within these, their formulas cannot overflow.
#define LEAST_MEASURE 1e-50
#define GREATEST_MEASURE 1e50

/// A point outside any system.
void check_place(checker *check, const char *field, orr_vec3 point);

/// Refuses a vector that is longer than `limit`, as "`what` of N, over the limit".
void check_magnitude(checker *check, const char *field, const char *what, orr_vec3 value,
                     double limit);

/// These refuse, in a planar system only, a vector with a z, and a turn about another axis than z.
void check_in_plane(checker *check, const orr_system *system, const char *field, orr_vec3 value);
void check_rotation_in_plane(checker *check, const orr_system *system, const char *field,
                             orr_quat rotation);
void check_turn_in_plane(checker *check, const orr_system *system, const char *field,
                         orr_vec3 turn);

/// The first of those, for a system that is known to be planar.
void check_flat(checker *check, const char *field, orr_vec3 value);

/// Normalises `*rotation`.
void check_rotation(checker *check, const char *field, orr_quat *rotation);

/// Includes `check_in_plane`.
void check_within_bounds(checker *check, const orr_system *system, const char *field,
                         orr_vec3 point);

/// Returns the body's slot, or 0 if it is refused.
uint32_t check_body(checker *check, const orr_system *system, const char *field, orr_body_id body);

/// The same for the field "body", which must be dynamic.
uint32_t check_dynamic_body(checker *check, const orr_system *system, orr_body_id body);

/// Each may be ORR_AUTO.
void check_surface_values(checker *check, const double values[SURFACE_VALUE_COUNT]);

/// Returns the material's index.
uint32_t check_material(checker *check, material_view table, const char *field, const char *name);

/// Refuses a spin, a torque or an angular impulse for a dynamic body that cannot turn so.
void check_can_turn(checker *check, const orr_system *system, const char *field, orr_vec3 turn);

/// Starts the checks of a call that is allowed only between steps.
checker check_between_steps(orr_system *system);

#endif
