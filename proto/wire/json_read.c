// Fills a message from parsed JSON, field by field as its descriptor says.
#include "wire/json.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wire/base64.h"
#include "wire/field.h"
#include "wire/json_names.h"
#include "wire/json_text.h"
#include "wire/rewrite.h"
#include "wire/text.h"

// From here on, different whole numbers parse to the same double.
#define FIRST_INEXACT_INTEGER 0x1p53

typedef struct reader {
    wire_arena *arena;
    wire_error *error;
} reader;

static bool wrong_type(reader *self, const char *expected, const json_t *json)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_STRING] = "the string ",
        [JSON_INTEGER] = "",         [JSON_REAL] = "",        [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    return wire_fail(self->error, WIRE_CODE(INVALID), "must be %s, got %s%s%s", expected,
                     names[json_typeof(json)],
                     json_is_string(json) ? wire_quote(json_string_value(json)).text : "",
                     json_is_real(json) ? wire_number(json_real_value(json)).text : "");
}

static void *allocate(reader *self, size_t count, size_t item_size)
{
    void *block = wire_arena_allocate(self->arena, count, item_size);
    if (!block)
        wire_fail_for_arena(self->arena, self->error);
    return block;
}

static bool is_whole_below(const json_t *json, double limit)
{
    const double value = json_real_value(json);
    return json_is_real(json) && value >= 0 && value < limit && value == (double)(uint64_t)value;
}

static bool read_uint32(reader *self, const json_t *json, uint32_t *out)
{
    if (!is_whole_below(json, 0x1p32))
        return wrong_type(self, "a whole number from 0 to 4294967295", json);
    *out = (uint32_t)json_real_value(json);
    return true;
}

// Protobuf's own JSON writes these as strings of digits, which lose nothing.
static bool read_uint64(reader *self, const json_t *json, uint64_t *out)
{
    if (is_whole_below(json, FIRST_INEXACT_INTEGER)) {
        *out = (uint64_t)json_real_value(json);
        return true;
    }
    const char *digits = json_string_value(json);
    if (digits && digits[0] && strspn(digits, "0123456789") == json_string_length(json)) {
        errno = 0;
        *out = strtoull(digits, NULL, 10);
        if (errno == 0)
            return true;
    }
    return wrong_type(self, "a whole number from 0 to 9007199254740991", json);
}

static bool read_double(reader *self, const json_t *json, double *out)
{
    *out = json_real_value(json);
    return json_is_real(json) || wrong_type(self, "a number", json);
}

static bool read_float(reader *self, const json_t *json, float *out)
{
    if (!json_is_real(json) || fabs(json_real_value(json)) > FLT_MAX)
        return wrong_type(self, "a number that fits a float", json);
    *out = (float)json_real_value(json);
    return true;
}

static bool read_bool(reader *self, const json_t *json, protobuf_c_boolean *out)
{
    *out = json_is_true(json);
    return json_is_boolean(json) || wrong_type(self, "true or false", json);
}

static bool check_string(reader *self, const json_t *json)
{
    if (!json_is_string(json))
        return wrong_type(self, "a string", json);
    return strlen(json_string_value(json)) == json_string_length(json) ||
           wire_fail(self->error, WIRE_CODE(INVALID), "must not contain a NUL character");
}

static bool read_string(reader *self, const json_t *json, char **out)
{
    if (!check_string(self, json))
        return false;
    const size_t size = json_string_length(json) + 1;
    *out = allocate(self, size, 1);
    if (*out)
        memcpy(*out, json_string_value(json), size);
    return *out != NULL;
}

static bool read_bytes(reader *self, const json_t *json, ProtobufCBinaryData *out)
{
    out->data = check_string(self, json) ? allocate(self, json_string_length(json), 1) : NULL;
    return out->data && (wire_read_base64(json_string_value(json), out->data, &out->len) ||
                         wrong_type(self, "base64", json));
}

static ProtobufCMessage *read_message(reader *self, const ProtobufCMessageDescriptor *descriptor,
                                      json_t *json);

static bool read_value(reader *self, const ProtobufCFieldDescriptor *field, json_t *json, void *out)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT32:
        return read_uint32(self, json, out);
    case PROTOBUF_C_TYPE_UINT64:
        return read_uint64(self, json, out);
    case PROTOBUF_C_TYPE_DOUBLE:
        return read_double(self, json, out);
    case PROTOBUF_C_TYPE_FLOAT:
        return read_float(self, json, out);
    case PROTOBUF_C_TYPE_BOOL:
        return read_bool(self, json, out);
    case PROTOBUF_C_TYPE_STRING:
        return read_string(self, json, out);
    case PROTOBUF_C_TYPE_BYTES:
        return read_bytes(self, json, out);
    case PROTOBUF_C_TYPE_ENUM:
        return check_string(self, json) &&
               wire_find_enum_value(field->descriptor, json_string_value(json), out, self->error);
    case PROTOBUF_C_TYPE_MESSAGE:
        *(ProtobufCMessage **)out = read_message(self, field->descriptor, json);
        return *(ProtobufCMessage **)out != NULL;
    default:
        return wire_fail(self->error, WIRE_CODE(UNSUPPORTED), "has no JSON form");
    }
}

static bool read_list(reader *self, const ProtobufCFieldDescriptor *field, json_t *json,
                      char **items, size_t *count)
{
    const size_t item_size = wire_item_size(field->type);
    const bool is_bare = json_is_real(json) && wire_is_spin(field);
    *count = is_bare ? 1 : json_array_size(json);
    *items = NULL;
    if (is_bare || json_is_array(json))
        *items = allocate(self, *count, item_size);
    else
        wrong_type(self, "a list", json);
    if (!*items)
        return wire_error_in_field(self->error, "%s", field->name);

    for (size_t i = 0; i < *count; i++)
        if (!read_value(self, field, is_bare ? json : json_array_get(json, i),
                        *items + i * item_size))
            return wire_error_in_value(self->error, field, i);
    return true;
}

static ProtobufCMessage *read_pair(reader *self, const ProtobufCMessageDescriptor *descriptor,
                                   const char *key, const json_t *value)
{
    const size_t key_size = strlen(key) + 1;
    char *pair = allocate(self, 1, descriptor->sizeof_message + key_size);
    if (!pair)
        return NULL;
    protobuf_c_message_init(descriptor, pair);
    *(char **)(pair + descriptor->fields[0].offset) =
        memcpy(pair + descriptor->sizeof_message, key, key_size);
    return read_string(self, value, (char **)(pair + descriptor->fields[1].offset))
               ? (ProtobufCMessage *)pair
               : NULL;
}

// The parser has refused a key that comes twice or holds a NUL.
static bool read_map(reader *self, const ProtobufCFieldDescriptor *field, json_t *json,
                     ProtobufCMessage ***pairs, size_t *count)
{
    *pairs = NULL;
    if (json_is_object(json))
        *pairs = allocate(self, json_object_size(json), sizeof(ProtobufCMessage *));
    else
        wrong_type(self, "an object", json);
    if (!*pairs)
        return wire_error_in_field(self->error, "%s", field->name);

    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *key = json_object_iter_key(at);
        (*pairs)[*count] = read_pair(self, field->descriptor, key, json_object_iter_value(at));
        if (!(*pairs)[(*count)++])
            return wire_error_in_field(self->error, "%s[%s]", field->name, wire_quote(key).text);
    }
    return true;
}

static bool read_field(reader *self, ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field, json_t *json)
{
    void *member = (char *)message + field->offset;
    void *quantifier = (char *)message + field->quantifier_offset;
    if (wire_is_string_map(field))
        return read_map(self, field, json, member, quantifier);
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return read_list(self, field, json, member, quantifier);

    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        uint32_t *chosen = quantifier;
        if (*chosen != 0)
            return wire_fail(
                self->error, WIRE_CODE(INVALID), "has both \"%s\" and \"%s\"; keep one",
                protobuf_c_message_descriptor_get_field(message->descriptor, *chosen)->name,
                field->name);
        *chosen = field->id;
    } else if (field->quantifier_offset != 0) {
        *(protobuf_c_boolean *)quantifier = true;
    }
    return read_value(self, field, json, member) || wire_error_in_value(self->error, field, 0);
}

static bool read_members(reader *self, ProtobufCMessage *message, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const ProtobufCFieldDescriptor *field =
            wire_find_field(message->descriptor, key, self->error);
        if (!field)
            return false;
        if (strcmp(key, field->name) != 0 && json_object_get(object, field->name))
            return wire_fail(self->error, WIRE_CODE(INVALID),
                             "has both \"%s\" and \"%s\", which are one field", field->name, key);
        if (!json_is_null(value) && !read_field(self, message, field, value))
            return false;
    }
    return true;
}

static bool read_bare_ref(reader *self, Orrery__V1__Ref *ref, const json_t *json)
{
    if (json_is_string(json)) {
        ref->key_case = ORRERY__V1__REF__KEY_NAME;
        return read_string(self, json, &ref->name);
    }
    ref->key_case = ORRERY__V1__REF__KEY_ID;
    return json_is_real(json) ? read_uint32(self, json, &ref->id)
                              : wrong_type(self, "a name or an id", json);
}

static ProtobufCMessage *read_message(reader *self, const ProtobufCMessageDescriptor *descriptor,
                                      json_t *json)
{
    ProtobufCMessage *message = allocate(self, 1, descriptor->sizeof_message);
    if (!message)
        return NULL;
    protobuf_c_message_init(descriptor, message);

    bool read = false;
    if (json_is_object(json))
        read = read_members(self, message, json);
    else if (descriptor == &orrery__v1__ref__descriptor)
        read = read_bare_ref(self, (Orrery__V1__Ref *)message, json);
    else
        wrong_type(self, "an object", json);
    return read ? message : NULL;
}

ProtobufCMessage *wire_json_read(const ProtobufCMessageDescriptor *descriptor, const char *source,
                                 const void *text, size_t size, wire_arena *arena,
                                 wire_error *error)
{
    wire_json_tree tree = {0};
    ProtobufCMessage *message = wire_parse_json(text, size, &tree, error)
                                    ? read_message(&(reader){arena, error}, descriptor, tree.root)
                                    : NULL;
    wire_json_tree_release(&tree);
    if (!message)
        wire_error_in_source(error, source);
    return message;
}
