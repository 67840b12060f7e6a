// Strings, numbers and enum values as people and JSON read them, whatever the locale.
#ifndef ORRERY_WIRE_TEXT_H
#define ORRERY_WIRE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <protobuf-c/protobuf-c.h>

/// Reads the character at the front of `size` bytes and returns its length. Returns 0 if it is not
/// UTF-8: cut off, overlong, a surrogate or beyond U+10FFFF.
size_t wire_utf8_next(const char *text, size_t size, uint32_t *character);

bool wire_is_utf8(const char *text, size_t size);

/// Controls, which drive terminals, and the marks that break lines or reorder the text around them.
bool wire_is_control(uint32_t c);

/// Writes a JSON string with its quotes. Control characters are escaped, those of Latin-1 too, and
/// bytes that are not UTF-8 become U+FFFD.
void wire_write_string(FILE *out, const char *text);

typedef struct wire_word {
    char text[48];
} wire_word;

/// The shortest JSON number that reads back to the same bits; "null" for NaN and infinity.
wire_word wire_number(double value);

/// An enum value's word, such as "running" for ROOM_STATE_RUNNING, or its number if it has none.
wire_word wire_enum_word(const ProtobufCEnumDescriptor *descriptor, int value);

#endif
