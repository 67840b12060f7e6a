// Looks up field names and enum words in the spellings that JSON allows.
#include "wire/json_names.h"

#include <string.h>

#include "wire/escape.h"
#include "wire/guess.h"
#include "wire/text.h"

static bool is_camel_case_of(const char *key, const char *name)
{
    for (; *name; name++, key++) {
        const bool starts_word = *name == '_';
        name += starts_word;
        const bool capital = starts_word && *name >= 'a';
        if (*key != (capital ? *name - 'a' + 'A' : *name))
            return false;
    }
    return *key == '\0';
}

const ProtobufCFieldDescriptor *wire_find_field(const ProtobufCMessageDescriptor *descriptor,
                                                const char *key, wire_error *error)
{
    const ProtobufCFieldDescriptor *fields = descriptor->fields;
    for (unsigned i = 0; i < descriptor->n_fields; i++)
        if (strcmp(key, fields[i].name) == 0 || is_camel_case_of(key, fields[i].name))
            return &fields[i];

    wire_guess best = {.typed = key};
    for (unsigned i = 0; i < descriptor->n_fields; i++)
        wire_guess_consider(&best, fields[i].name);
    wire_guess_refuse(&best, WIRE_CODE(INVALID), "field", error);
    return NULL;
}

static bool equal_in_any_case(const char *a, const char *b)
{
    for (; wire_lower(*a) == wire_lower(*b); a++, b++)
        if (*a == '\0')
            return true;
    return false;
}

// Both loops start at 1, since the first value is UNSPECIFIED and nobody may choose it.
bool wire_find_enum_value(const ProtobufCEnumDescriptor *descriptor, const char *word, int *value,
                          wire_error *error)
{
    const ProtobufCEnumValue *values = descriptor->values;
    for (unsigned i = 1; i < descriptor->n_values; i++) {
        if (equal_in_any_case(word, wire_enum_word(descriptor, values[i].value).text) ||
            equal_in_any_case(word, values[i].name)) {
            *value = values[i].value;
            return true;
        }
    }
    wire_guess best = {.typed = word};
    for (unsigned i = 1; i < descriptor->n_values; i++)
        wire_guess_consider(&best, wire_enum_word(descriptor, values[i].value).text);
    return wire_guess_refuse(&best, WIRE_CODE(INVALID), "word", error);
}
