// Where protobuf-c keeps a field's values, and how it marks one as set.
#include "wire/field.h"

#include <string.h>

size_t wire_item_size(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return sizeof(uint32_t);
    }
}

wire_values wire_field_values(const ProtobufCMessage *message,
                              const ProtobufCFieldDescriptor *field)
{
    const void *member = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    const size_t item_size = wire_item_size(field->type);
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return (wire_values){*(const char *const *)member, *(const size_t *)quantifier, item_size};

    bool set = false;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        set = *(const uint32_t *)quantifier == field->id;
    } else if (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE) {
        const void *pointer = *(const void *const *)member;
        set = pointer && pointer != field->default_value;
    } else {
        set = *(const protobuf_c_boolean *)quantifier;
    }
    return (wire_values){member, set ? 1 : 0, item_size};
}

// Descriptors do not mark a map. protoc names its pair after the field, and nests it in the owner.
bool wire_is_string_map(const ProtobufCFieldDescriptor *field)
{
    static const char package[] = "orrery.v1.";
    if (field->label != PROTOBUF_C_LABEL_REPEATED || field->type != PROTOBUF_C_TYPE_MESSAGE)
        return false;
    const ProtobufCMessageDescriptor *pair = field->descriptor;
    return pair->n_fields == 2 && strchr(pair->name + strlen(package), '.') &&
           strcmp(pair->fields[0].name, "key") == 0 && strcmp(pair->fields[1].name, "value") == 0 &&
           pair->fields[0].type == PROTOBUF_C_TYPE_STRING &&
           pair->fields[1].type == PROTOBUF_C_TYPE_STRING;
}

const char *wire_map_text(const ProtobufCMessage *pair, int which)
{
    const wire_values text = wire_field_values(pair, &pair->descriptor->fields[which]);
    return text.count > 0 ? *(const char *const *)text.first : "";
}

bool wire_error_in_value(wire_error *error, const ProtobufCFieldDescriptor *field, size_t index)
{
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return wire_error_in_field(error, "%s[%zu]", field->name, index);
    return wire_error_in_field(error, "%s", field->name);
}
