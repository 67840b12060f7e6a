// Checking a caller's input, with messages that name the field and the cause.
#include "core/checks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

orr_status refuse(checker *check, orr_status status, const char *field, const char *format, ...)
{
    if (check->status != ORR_OK) {
        return check->status;
    }
    check->status = status;
    if (check->error) {
        char *text = check->error->message;
        const size_t size = sizeof check->error->message;
        int length = 0;
        if (check->list) {
            length = snprintf(text, size, "%s[%zu]%s%s: ", check->list, check->index,
                              field ? "." : "", field ? field : "");
        } else if (field) {
            length = snprintf(text, size, "%s: ", field);
        }
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text + length, size - (size_t)length, format, arguments);
        va_end(arguments);
    }
    return status;
}

orr_status refuse_for_memory(checker *check)
{
    return refuse(check, ORR_OUT_OF_MEMORY, NULL, "out of memory");
}

bool check_def(checker *check, void *defaults, const void *given)
{
    size_t own_size;
    size_t size = 0;
    memcpy(&own_size, defaults, sizeof own_size);
    if (given) {
        memcpy(&size, given, sizeof size);
    }
    if (size <= sizeof size) {
        refuse(check, ORR_INVALID, "size", "a definition must come from its orr_default_ function");
    } else if (size > own_size) {
        refuse(check, ORR_INVALID, "size", "the headers are newer than this library");
    } else {
        memcpy(defaults, given, size);
        memcpy(defaults, &own_size, sizeof own_size);
    }
    return check->status == ORR_OK;
}

void fill_def(void *callers, const void *own)
{
    size_t sizes[2];
    memcpy(&sizes[0], callers, sizeof(size_t));
    memcpy(&sizes[1], own, sizeof(size_t));
    memcpy(callers, own, sizes[0] < sizes[1] ? sizes[0] : sizes[1]);
    memcpy(callers, &sizes[0], sizeof(size_t));
}

void check_finite(checker *check, const char *field, double value)
{
    if (!isfinite(value)) {
        refuse(check, ORR_NOT_FINITE, field, "must be finite, got %s",
               isnan(value) ? "NaN" : "infinity");
    }
}

void check_vector(checker *check, const char *field, orr_vec3 value)
{
    check_finite(check, field, value.x);
    check_finite(check, field, value.y);
    check_finite(check, field, value.z);
}

void check_range(checker *check, const char *field, double value, double low, double high)
{
    check_finite(check, field, value);
    if (value < low || value > high) {
        refuse(check, ORR_INVALID, field, "must be from %g to %g, got %g", low, high, value);
    }
}

void check_positive(checker *check, const char *field, double value, double low, double high)
{
    check_finite(check, field, value);
    if (value <= 0) {
        refuse(check, ORR_INVALID, field, "must be above 0, got %g", value);
    }
    check_range(check, field, value, low, high);
}

void check_sizes(checker *check, const char *field, orr_vec3 sizes, double low, double high)
{
    const double parts[3] = {sizes.x, sizes.y, sizes.z};
    for (int axis = 0; axis < 3; axis++) {
        if (!(parts[axis] >= low && parts[axis] <= high)) {
            char name[64];
            (void)snprintf(name, sizeof name, "%s[%d]", field, axis);
            check_positive(check, name, parts[axis], low, high);
        }
    }
}

void check_place(checker *check, const char *field, orr_vec3 point)
{
    check_vector(check, field, point);
    check_magnitude(check, field, "a distance", point, GREATEST_MEASURE);
}

static double largest_part(orr_vec3 value)
{
    return d3_greatest(d3_abs(value));
}

void check_magnitude(checker *check, const char *field, const char *what, orr_vec3 value,
                     double limit)
{
    const double length = d3_length(value);
    if (!(length <= limit)) {
        refuse(check, ORR_OVER_LIMIT, field, "would give %s of %g, over the limit of %g", what,
               isfinite(length) ? length : largest_part(value), limit);
    }
}

void check_flat(checker *check, const char *field, orr_vec3 value)
{
    if (value.z != 0) {
        refuse(check, ORR_INVALID, field, "z must be 0 in a planar system, got %g", value.z);
    }
}

void check_in_plane(checker *check, const orr_system *system, const char *field, orr_vec3 value)
{
    if (system->ops->is_planar) {
        check_flat(check, field, value);
    }
}

void check_turn_in_plane(checker *check, const orr_system *system, const char *field, orr_vec3 turn)
{
    if (system->ops->is_planar && (turn.x != 0 || turn.y != 0)) {
        refuse(check, ORR_INVALID, field,
               "must be about z in a planar system, so x and y must be 0, got %g and %g", turn.x,
               turn.y);
    }
}

void check_rotation_in_plane(checker *check, const orr_system *system, const char *field,
                             orr_quat rotation)
{
    check_turn_in_plane(check, system, field, (orr_vec3){rotation.x, rotation.y, rotation.z});
}

void check_rotation(checker *check, const char *field, orr_quat *rotation)
{
    const orr_quat q = *rotation;
    check_vector(check, field, (orr_vec3){q.x, q.y, q.z});
    check_finite(check, field, q.w);
    const double largest = max_double(largest_part((orr_vec3){q.x, q.y, q.z}), fabs(q.w));
    if (largest == 0) {
        refuse(check, ORR_INVALID, field, "is all zeros; no rotation is [0, 0, 0, 1]");
    } else if (check->status == ORR_OK) {
        *rotation =
            dquat_normalise((orr_quat){q.x / largest, q.y / largest, q.z / largest, q.w / largest});
    }
}

void check_within_bounds(checker *check, const orr_system *system, const char *field,
                         orr_vec3 point)
{
    const orr_vec3 low = system->settings.bounds_min;
    const orr_vec3 high = system->settings.bounds_max;
    check_vector(check, field, point);
    check_in_plane(check, system, field, point);
    if (point.x < low.x || point.y < low.y || point.z < low.z || point.x > high.x ||
        point.y > high.y || point.z > high.z) {
        refuse(check, ORR_OVER_LIMIT, field,
               "[%g, %g, %g] is outside the bounds, [%g, %g, %g] to [%g, %g, %g]", point.x, point.y,
               point.z, low.x, low.y, low.z, high.x, high.y, high.z);
    }
}

uint32_t check_body(checker *check, const orr_system *system, const char *field, orr_body_id body)
{
    const uint32_t slot = slots_find(&system->body_slots, body.value);
    if (!slot) {
        refuse(check, ORR_NO_SUCH_BODY, field, "no such body");
    }
    return check->status == ORR_OK ? slot : 0;
}

void check_surface_values(checker *check, const double values[SURFACE_VALUE_COUNT])
{
    static const char *const fields[SURFACE_VALUE_COUNT] = {
        "static_friction", "friction", "restitution", "rolling_friction", "spinning_friction"};
    // Backwards, so that a bad `friction` is named before the static one that copies it.
    for (int i = SURFACE_VALUE_COUNT; i-- > 0;) {
        if (values[i] != ORR_AUTO) {
            check_range(check, fields[i], values[i], 0, surface_value_limit(i));
        }
    }
}

uint32_t check_material(checker *check, material_view table, const char *field, const char *name)
{
    const uint32_t index = find_material(table, name);
    if (index == table.material_count) {
        refuse(check, ORR_NO_SUCH_MATERIAL, field, "no such material");
    }
    return index;
}

void check_can_turn(checker *check, const orr_system *system, const char *field, orr_vec3 turn)
{
    if (system->ops->has_point_masses && !d3_is_zero(turn)) {
        refuse(check, ORR_INVALID, field, "a particle does not turn; use a rigid system for that");
    }
    check_turn_in_plane(check, system, field, turn);
}

checker check_between_steps(orr_system *system)
{
    checker check = checker_for(&system->error);
    if (system->stage != BETWEEN_STEPS) {
        refuse(&check, ORR_WRONG_STAGE, NULL, "not allowed during a step; call it after finish");
    }
    return check;
}
