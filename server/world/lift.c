// Writes out a planar room's short forms in three dimensions, as a message comes in. So the rest of
// the world, and every client that is sent a description, reads one form only.
#include <math.h>
#include <string.h>

#include "wire/rewrite.h"
#include "world/definitions.h"
#include "world/world_private.h"

// Beyond this a double holds an angle to worse than 1e-10.
static const double greatest_angle = 1e6;

// A list of numbers in a copied message.
typedef struct numbers {
    double **items;
    size_t *count;
} numbers;

static void *member_at(ProtobufCMessage *message, unsigned offset)
{
    return (char *)message + offset;
}

static numbers numbers_of(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    return (numbers){member_at(message, field->offset),
                     member_at(message, field->quantifier_offset)};
}

static bool replace(numbers list, const double *values, size_t count, wire_arena *arena)
{
    *list.items = wire_arena_allocate(arena, count, sizeof *values);
    *list.count = count;
    return *list.items && memcpy(*list.items, values, count * sizeof *values);
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static bool lift_spin(numbers list, wire_arena *arena, wire_error *error)
{
    if (*list.count == 1)
        return replace(list, (double[]){0, 0, (*list.items)[0]}, 3, arena);
    return *list.count == 3 || wire_fail(error, WIRE_CODE(INVALID),
                                         "must be 1 number (about z) or 3, got %zu", *list.count);
}

static bool lift_vector(numbers list, bool may_have_z, wire_arena *arena, wire_error *error)
{
    const double *given = *list.items;
    if (*list.count == 2)
        return replace(list, (double[]){given[0], given[1], 0}, 3, arena);
    if (*list.count != 3)
        return wire_fail(error, WIRE_CODE(INVALID), "must be 2 numbers (x, y) or 3, got %zu",
                         *list.count);
    return may_have_z || given[2] == 0 ||
           wire_fail(error, WIRE_CODE(INVALID), "z must be 0 in a planar room, got %g", given[2]);
}

static bool lift_numbers(numbers list, const ProtobufCFieldDescriptor *field, wire_arena *arena,
                         wire_error *error)
{
    static const char *const not_vectors[] = {"rotation", "rotation_a", "points",
                                              "corners",  "vertices",   "heights",
                                              "spacing",  "inertia",    NULL};
    static const char *const with_z[] = {"half_extents", "radii", "min", "max", "axis", NULL};
    if (*list.count == 1 && strcmp(field->name, "inertia") == 0) {
        const double moment = (*list.items)[0];
        return replace(list, (double[]){moment, moment, moment}, 3, arena);
    }
    if (*list.count == 0 || is_among(field->name, not_vectors))
        return true;
    return wire_is_spin(field) ? lift_spin(list, arena, error)
                               : lift_vector(list, is_among(field->name, with_z), arena, error);
}

static bool lift_angle(ProtobufCMessage *message, numbers rotation, wire_arena *arena,
                       wire_error *error)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "angle");
    protobuf_c_boolean *is_given = field ? member_at(message, field->quantifier_offset) : NULL;
    if (!is_given || !*is_given)
        return true;
    const double angle = *(double *)member_at(message, field->offset);
    if (*rotation.count > 0)
        return world_refuse_field("angle", "stands for `rotation`; keep one of the two", error);
    if (!(fabs(angle) <= greatest_angle)) {
        wire_fail(error, WIRE_CODE(INVALID), "must be from %g to %g, got %g", -greatest_angle,
                  greatest_angle, angle);
        return wire_error_in_field(error, "angle");
    }
    *is_given = false;
    const orr_quat q = orr_rotation_about_z(angle);
    return replace(rotation, (double[]){q.x, q.y, q.z, q.w}, 4, arena);
}

static bool lift_fields(ProtobufCMessage *message, wire_arena *arena, wire_error *error)
{
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        if (field->label != PROTOBUF_C_LABEL_REPEATED || field->type != PROTOBUF_C_TYPE_DOUBLE)
            continue;
        const numbers list = numbers_of(message, field);
        if (!lift_numbers(list, field, arena, error))
            return !arena->exhausted && wire_error_in_field(error, "%s", field->name);
        if (strcmp(field->name, "rotation") == 0 && !lift_angle(message, list, arena, error))
            return false;
    }
    return true;
}

const void *world_lift(Orrery__V1__System kind, const ProtobufCMessage *message, wire_arena *arena,
                       wire_error *error)
{
    if (kind != ORRERY__V1__SYSTEM__SYSTEM_PLANAR)
        return message;
    *error = (wire_error){0};
    const void *lifted = wire_rewrite(message, lift_fields, arena, error);
    if (arena->exhausted)
        world_out_of_memory(&(world_memory){.limit_bytes = arena->limit_bytes}, error);
    return lifted;
}
