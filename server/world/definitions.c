// Reads the fields that many messages have, and those of a scene's system.
#include "world/definitions.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME_BYTES = 255,
};

bool world_read_vector(const char *field, const double *numbers, size_t count, orr_vec3 *out,
                       wire_error *error)
{
    if (count == 3)
        *out = (orr_vec3){numbers[0], numbers[1], numbers[2]};
    if (count == 3 || count == 0)
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be 3 numbers (x, y, z), got %zu", count);
    return wire_error_in_field(error, "%s", field);
}

bool world_read_quaternion(const char *field, const double *numbers, size_t count, orr_quat *out,
                           wire_error *error)
{
    if (count == 4)
        *out = (orr_quat){numbers[0], numbers[1], numbers[2], numbers[3]};
    if (count == 4 || count == 0)
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be a quaternion of 4 numbers (x, y, z, w), got %zu",
              count);
    return wire_error_in_field(error, "%s", field);
}

Orrery__V1__Ref world_ref_to(uint32_t id)
{
    Orrery__V1__Ref ref = ORRERY__V1__REF__INIT;
    ref.key_case = ORRERY__V1__REF__KEY_ID;
    ref.id = id;
    return ref;
}

const char *world_choice_name(const ProtobufCMessage *message, unsigned choice)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(message->descriptor, choice);
    return field ? field->name : NULL;
}

bool world_error_in_choice(const ProtobufCMessage *message, unsigned choice, wire_error *error)
{
    const char *name = world_choice_name(message, choice);
    return name && wire_error_in_field(error, "%s", name);
}

bool world_refuse_field(const char *field, const char *cause, wire_error *error)
{
    wire_fail(error, WIRE_CODE(INVALID), "%s", cause);
    return wire_error_in_field(error, "%s", field);
}

bool world_missing(const char *field, wire_error *error)
{
    return world_refuse_field(field, "is missing", error);
}

bool world_missing_choice(const ProtobufCMessage *message, wire_error *error)
{
    char choices[sizeof error->message / 2] = "";
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const size_t size = strlen(choices);
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            snprintf(choices + size, sizeof choices - size, "%s%s", size ? ", " : "", field->name);
    }
    return wire_fail(error, WIRE_CODE(INVALID), "needs one of: %s", choices);
}

bool world_check_name(const char *name, wire_error *error)
{
    if (name && name[0] == '\0')
        return world_refuse_field("name", "must not be empty; leave it out for no name", error);
    if (name && strlen(name) > LONGEST_NAME_BYTES) {
        wire_fail(error, WIRE_CODE(LIMIT), "is over the limit of %d bytes", LONGEST_NAME_BYTES);
        return wire_error_in_field(error, "name");
    }
    return true;
}

_Static_assert((int)ORRERY__V1__SYSTEM__SYSTEM_RIGID == ORR_SYSTEM_RIGID &&
                   (int)ORRERY__V1__SYSTEM__SYSTEM_PARTICLES == ORR_SYSTEM_PARTICLES &&
                   (int)ORRERY__V1__SYSTEM__SYSTEM_PLANAR == ORR_SYSTEM_PLANAR,
               "the schema numbers systems as the engine does");

bool world_define_system(const Orrery__V1__Scene *scene, orr_system_def *def, wire_error *error)
{
    const orr_system_kind kind = (orr_system_kind)scene->system;
    if (kind < ORR_SYSTEM_RIGID || kind > ORR_SYSTEM_PLANAR)
        return world_refuse_field("system", "must be rigid, particles or planar", error);
    *def = orr_default_system(kind, scene->units_per_metre);
    def->proximity_test = scene->proximity_test;
    def->sleep = scene->sleep;
    def->sleep_threshold = scene->sleep_threshold;
    if (scene->has_max_speed)
        def->max_speed = scene->max_speed;
    if (scene->bounds && !(READ_VECTOR(scene->bounds, min, &def->bounds_min, error) &&
                           READ_VECTOR(scene->bounds, max, &def->bounds_max, error)))
        return wire_error_in_field(error, "bounds");
    return READ_VECTOR(scene, gravity, &def->gravity, error);
}
