// Reaches a message's values through its descriptor.
#ifndef ORRERY_WIRE_FIELD_H
#define ORRERY_WIRE_FIELD_H

#include "wire/error.h"

/// A field's values, side by side: none if it is unset, and one if it is set and not a list.
typedef struct wire_values {
    const char *first;
    size_t count, item_size;
} wire_values;

wire_values wire_field_values(const ProtobufCMessage *message,
                              const ProtobufCFieldDescriptor *field);

static inline const void *wire_value_at(wire_values values, size_t index)
{
    return values.first + index * values.item_size;
}

size_t wire_item_size(ProtobufCType type);

/// Whether it is a `map<string, string>`, which protobuf-c presents as a list of pairs.
bool wire_is_string_map(const ProtobufCFieldDescriptor *field);

/// The key (0) or the value (1) of one of those pairs.
const char *wire_map_text(const ProtobufCMessage *pair, int which);

/// Puts the field, with `index` if it is a list, before the error's path. Returns false.
bool wire_error_in_value(wire_error *error, const ProtobufCFieldDescriptor *field, size_t index);

#endif
