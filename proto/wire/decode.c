// Unpacks with protobuf-c into an arena, then walks the result. No message in the schema contains
// itself, so the depth of both is bounded.
#include "wire/decode.h"

#include <math.h>
#include <string.h>

#include "wire/field.h"
#include "wire/text.h"

// protobuf-c drops a string's length, and so hides a NUL inside it. It allocates the length plus
// one, so each block is given its size in front.
static void *allocate_sized(void *arena, size_t size)
{
    uint64_t *block = wire_arena_allocate(arena, 1, sizeof *block + size);
    if (!block)
        return NULL;
    block[0] = size;
    return block + 1;
}

static size_t decoded_length(const char *string)
{
    uint64_t size = 0;
    memcpy(&size, string - sizeof size, sizeof size);
    return (size_t)size - 1;
}

static void leave_to_arena(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

static bool check_string(const char *string, wire_error *error)
{
    const size_t length = decoded_length(string);
    if (strlen(string) != length)
        return wire_fail(error, WIRE_CODE(INVALID), "must not contain a NUL character");
    return wire_is_utf8(string, length) || wire_fail(error, WIRE_CODE(INVALID), "must be UTF-8");
}

static bool check_finite(double value, wire_error *error)
{
    return isfinite(value) || wire_fail(error, WIRE_CODE(INVALID), "must be finite, got %s",
                                        isnan(value) ? "NaN" : "infinity");
}

static bool check_enum(const ProtobufCEnumDescriptor *descriptor, int value, wire_error *error)
{
    return protobuf_c_enum_descriptor_get_value(descriptor, value) ||
           wire_fail(error, WIRE_CODE(INVALID), "%d is no %s that this release knows", value,
                     descriptor->short_name);
}

static bool check_message(const ProtobufCMessage *message, wire_strictness strictness,
                          wire_error *error);

static bool check_value(const ProtobufCFieldDescriptor *field, const void *value,
                        wire_strictness strictness, wire_error *error)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT:
        return check_finite(*(const float *)value, error);
    case PROTOBUF_C_TYPE_DOUBLE:
        return check_finite(*(const double *)value, error);
    case PROTOBUF_C_TYPE_STRING:
        return check_string(*(const char *const *)value, error);
    case PROTOBUF_C_TYPE_ENUM:
        return strictness == WIRE_LENIENT ||
               check_enum(field->descriptor, *(const int *)value, error);
    case PROTOBUF_C_TYPE_MESSAGE:
        return check_message(*(const ProtobufCMessage *const *)value, strictness, error);
    default:
        return true;
    }
}

static bool check_message(const ProtobufCMessage *message, wire_strictness strictness,
                          wire_error *error)
{
    // protobuf-c takes a 0 that is spelled in two bytes, but cannot read it once it has packed it.
    for (unsigned f = 0; f < message->n_unknown_fields; f++)
        if (message->unknown_fields[f].tag == 0)
            return wire_fail(error, WIRE_CODE(INVALID), "has a field numbered 0");
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const wire_values values = wire_field_values(message, field);
        for (size_t i = 0; i < values.count; i++)
            if (!check_value(field, wire_value_at(values, i), strictness, error))
                return wire_error_in_value(error, field, i);
    }
    return true;
}

wire_verdict wire_decode(const ProtobufCMessageDescriptor *descriptor, wire_bytes bytes,
                         wire_strictness strictness, wire_arena *arena, ProtobufCMessage **message,
                         wire_error *error)
{
    ProtobufCAllocator allocator = {allocate_sized, leave_to_arena, arena};
    *message = protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
    if (*message)
        return check_message(*message, strictness, error) ? WIRE_DECODED : WIRE_BAD_VALUE;

    if (arena->exhausted && wire_memory_is_out())
        wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    else if (arena->exhausted)
        wire_fail(error, WIRE_CODE(LIMIT),
                  "a message of %zu bytes needs more than the limit of %zu bytes to decode",
                  bytes.size, arena->limit_bytes);
    else
        wire_fail(error, WIRE_CODE(PROTOCOL), "a frame of %zu bytes is not a valid %s", bytes.size,
                  descriptor->name);
    return WIRE_NOT_A_MESSAGE;
}

bool wire_refuse_unknown_fields(const ProtobufCMessage *message, wire_error *error)
{
    if (message->n_unknown_fields > 0)
        return wire_fail(error, WIRE_CODE(UNSUPPORTED), "%s has no field %u in this release",
                         message->descriptor->short_name, (unsigned)message->unknown_fields[0].tag);
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        const wire_values values = wire_field_values(message, field);
        for (size_t i = 0; i < values.count; i++) {
            const ProtobufCMessage *const *inner = wire_value_at(values, i);
            if (!wire_refuse_unknown_fields(*inner, error))
                return wire_error_in_value(error, field, i);
        }
    }
    return true;
}
