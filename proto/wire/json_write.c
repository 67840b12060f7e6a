// Writes a message as JSON. jansson is not used here: it prints 0.1 as 0.10000000000000001.
#include "wire/json.h"

#include <inttypes.h>

#include "wire/base64.h"
#include "wire/field.h"
#include "wire/text.h"

static void write_message(FILE *out, const ProtobufCMessage *message);

static void write_bytes(FILE *out, const ProtobufCBinaryData *bytes)
{
    fputc('"', out);
    wire_write_base64(out, bytes->data, bytes->len);
    fputc('"', out);
}

static void write_value(FILE *out, const ProtobufCFieldDescriptor *field, const void *value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT32:
        fprintf(out, "%" PRIu32, *(const uint32_t *)value);
        break;
    case PROTOBUF_C_TYPE_UINT64:
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        fputs(wire_number(*(const double *)value).text, out);
        break;
    case PROTOBUF_C_TYPE_FLOAT:
        fputs(wire_number(*(const float *)value).text, out);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        fputs(*(const protobuf_c_boolean *)value ? "true" : "false", out);
        break;
    case PROTOBUF_C_TYPE_STRING:
        wire_write_string(out, *(const char *const *)value);
        break;
    case PROTOBUF_C_TYPE_BYTES:
        write_bytes(out, value);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        wire_write_string(out, wire_enum_word(field->descriptor, *(const int *)value).text);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        write_message(out, *(const ProtobufCMessage *const *)value);
        break;
    default:
        fputs("null", out);
    }
}

static void write_list(FILE *out, const ProtobufCFieldDescriptor *field, wire_values values)
{
    fputc('[', out);
    for (size_t i = 0; i < values.count; i++) {
        fputs(i > 0 ? "," : "", out);
        write_value(out, field, wire_value_at(values, i));
    }
    fputc(']', out);
}

static void write_map(FILE *out, wire_values pairs)
{
    fputc('{', out);
    for (size_t i = 0; i < pairs.count; i++) {
        const ProtobufCMessage *pair = *(const ProtobufCMessage *const *)wire_value_at(pairs, i);
        fputs(i > 0 ? "," : "", out);
        wire_write_string(out, wire_map_text(pair, 0));
        fputc(':', out);
        wire_write_string(out, wire_map_text(pair, 1));
    }
    fputc('}', out);
}

static bool write_bare_ref(FILE *out, const ProtobufCMessage *message)
{
    if (message->descriptor != &orrery__v1__ref__descriptor)
        return false;
    const ProtobufCFieldDescriptor *key = protobuf_c_message_descriptor_get_field(
        message->descriptor, ((const Orrery__V1__Ref *)message)->key_case);
    if (key)
        write_value(out, key, wire_field_values(message, key).first);
    return key != NULL;
}

static void write_message(FILE *out, const ProtobufCMessage *message)
{
    if (write_bare_ref(out, message))
        return;
    fputc('{', out);
    const char *separator = "";
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const wire_values values = wire_field_values(message, field);
        const bool is_map = wire_is_string_map(field);
        const bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED && !is_map;
        if (values.count == 0 && !(is_list && field->type == PROTOBUF_C_TYPE_MESSAGE))
            continue;
        fprintf(out, "%s\"%s\":", separator, field->name);
        separator = ",";
        if (is_map)
            write_map(out, values);
        else if (is_list)
            write_list(out, field, values);
        else
            write_value(out, field, values.first);
    }
    fputc('}', out);
}

static bool end_line(FILE *out)
{
    fputc('\n', out);
    return fflush(out) == 0 && !ferror(out);
}

bool wire_json_write(FILE *out, const ProtobufCMessage *message)
{
    write_message(out, message);
    return end_line(out);
}

bool wire_json_write_as(FILE *out, const char *key, const ProtobufCMessage *message)
{
    fprintf(out, "{\"%s\":", key);
    write_message(out, message);
    fputc('}', out);
    return end_line(out);
}
