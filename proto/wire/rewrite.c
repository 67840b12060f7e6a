// Copies by descriptor. No message in the schema contains itself, so the depth is bounded.
#include "wire/rewrite.h"

#include <string.h>

#include "wire/field.h"

bool wire_fail_for_arena(const wire_arena *arena, wire_error *error)
{
    if (wire_memory_is_out())
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    return wire_fail(error, WIRE_CODE(LIMIT), "needs more than the limit of %zu bytes to read",
                     arena->limit_bytes);
}

static void *copy_of(const void *original, size_t size, wire_arena *arena, wire_error *error)
{
    void *copy = wire_arena_allocate(arena, 1, size);
    if (copy)
        return memcpy(copy, original, size);
    wire_fail_for_arena(arena, error);
    return NULL;
}

static bool rewrite_inner(ProtobufCMessage *copy, const ProtobufCFieldDescriptor *field,
                          wire_edit_fn *edit, wire_arena *arena, wire_error *error)
{
    const wire_values values = wire_field_values(copy, field);
    void *member = (char *)copy + field->offset;
    ProtobufCMessage **inner = member;
    if (field->label == PROTOBUF_C_LABEL_REPEATED && values.count > 0) {
        inner = copy_of(values.first, values.count * values.item_size, arena, error);
        if (!inner)
            return wire_error_in_field(error, "%s", field->name);
        *(ProtobufCMessage ***)member = inner;
    }
    for (size_t i = 0; i < values.count; i++) {
        inner[i] = wire_rewrite(inner[i], edit, arena, error);
        if (!inner[i])
            return wire_error_in_value(error, field, i);
    }
    return true;
}

void *wire_rewrite(const ProtobufCMessage *message, wire_edit_fn *edit, wire_arena *arena,
                   wire_error *error)
{
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    ProtobufCMessage *copy = copy_of(message, descriptor->sizeof_message, arena, error);
    if (!copy || !edit(copy, arena, error))
        return NULL;
    for (unsigned f = 0; f < descriptor->n_fields; f++)
        if (descriptor->fields[f].type == PROTOBUF_C_TYPE_MESSAGE &&
            !rewrite_inner(copy, &descriptor->fields[f], edit, arena, error))
            return NULL;
    return copy;
}

bool wire_is_spin(const ProtobufCFieldDescriptor *field)
{
    return strcmp(field->name, "angular_velocity") == 0 || strcmp(field->name, "angular") == 0 ||
           strcmp(field->name, "torque") == 0;
}
