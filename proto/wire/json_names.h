// Matches the words that people type to the schema's names.
#ifndef ORRERY_WIRE_JSON_NAMES_H
#define ORRERY_WIRE_JSON_NAMES_H

#include "wire/error.h"

// On failure both suggest the nearest name, or list them all if none is near.

/// Takes snake_case or lowerCamelCase. Returns null on failure.
const ProtobufCFieldDescriptor *wire_find_field(const ProtobufCMessageDescriptor *descriptor,
                                                const char *key, wire_error *error);

/// Takes a word in any case, with or without the enum's prefix.
bool wire_find_enum_value(const ProtobufCEnumDescriptor *descriptor, const char *word, int *value,
                          wire_error *error);

#endif
