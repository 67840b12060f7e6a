// UTF-8, JSON strings, shortest numbers and enum words.
#include "wire/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wire/escape.h"

size_t wire_utf8_next(const char *text, size_t size, uint32_t *character)
{
    static const uint32_t smallest_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (size == 0)
        return 0;
    if (bytes[0] < 0x80) {
        *character = bytes[0];
        return 1;
    }
    size_t length = 0;
    while (bytes[0] & (0x80U >> length))
        length++;
    if (length < 2 || length > 4 || length > size)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    const bool surrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < smallest_of_length[length] || value > 0x10ffff || surrogate)
        return 0;
    *character = value;
    return length;
}

bool wire_is_utf8(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t character = 0;
        const size_t length = wire_utf8_next(text + at, size - at, &character);
        if (length == 0)
            return false;
        at += length;
    }
    return true;
}

bool wire_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

wire_escaped wire_escape(const char *text, size_t size)
{
    uint32_t character = 0;
    const size_t length = wire_utf8_next(text, size, &character);
    if (length == 0)
        return (wire_escaped){"\\ufffd", 1};
    if (character == '\n' || character == '\t')
        return (wire_escaped){{'\\', character == '\n' ? 'n' : 't'}, 1};
    if (character == '"' || character == '\\')
        return (wire_escaped){{'\\', text[0]}, 1};

    wire_escaped escaped = {"", length};
    if (wire_is_control(character))
        snprintf(escaped.text, sizeof escaped.text, "\\u%04x", (uint16_t)character);
    else
        memcpy(escaped.text, text, length);
    return escaped;
}

void wire_write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (size_t at = 0, size = strlen(text); at < size;) {
        const wire_escaped escaped = wire_escape(text + at, size - at);
        fputs(escaped.text, out);
        at += escaped.source_size;
    }
    fputc('"', out);
}

// The value d.ddd x 10^exponent.
typedef struct decimal {
    char digits[DBL_DECIMAL_DIG + 1];
    int count, exponent;
} decimal;

// printf and strtod share a locale, and only the digits are taken from what printf wrote.
static decimal shortest_decimal(double magnitude)
{
    char text[40];
    // A normal double that has a short form shows it, padded with zeros, at DBL_DIG digits.
    int precision = magnitude < DBL_MIN ? 1 : DBL_DIG;
    do
        snprintf(text, sizeof text, "%.*e", precision - 1, magnitude);
    while (precision++ < DBL_DECIMAL_DIG && strtod(text, NULL) != magnitude);

    decimal result = {"", 0, 0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            result.digits[result.count++] = *at;
    result.exponent = (int)strtol(at + 1, NULL, 10);
    while (result.count > 1 && result.digits[result.count - 1] == '0')
        result.digits[--result.count] = '\0';
    return result;
}

wire_word wire_number(double value)
{
    if (!isfinite(value))
        return (wire_word){"null"};
    // Many parsers read "-0" as the integer 0, and lose the sign.
    if (value == 0)
        return signbit(value) ? (wire_word){"-0.0"} : (wire_word){"0"};

    static const char zeros[DBL_DIG] = "00000000000000";
    const decimal d = shortest_decimal(fabs(value));
    const int whole = d.exponent + 1;
    wire_word word = {"-"};
    char *out = word.text + (value < 0);
    const size_t room = sizeof word.text - 1;
    if (d.exponent < -6 || d.exponent >= DBL_DIG)
        snprintf(out, room, "%c%s%se%d", d.digits[0], d.count > 1 ? "." : "", d.digits + 1,
                 d.exponent);
    else if (whole <= 0)
        snprintf(out, room, "0.%.*s%s", -whole, zeros, d.digits);
    else if (whole >= d.count)
        snprintf(out, room, "%s%.*s", d.digits, whole - d.count, zeros);
    else
        snprintf(out, room, "%.*s.%s", whole, d.digits, d.digits + whole);
    return word;
}

wire_word wire_enum_word(const ProtobufCEnumDescriptor *descriptor, int value)
{
    wire_word word;
    const ProtobufCEnumValue *known = protobuf_c_enum_descriptor_get_value(descriptor, value);
    if (!known) {
        snprintf(word.text, sizeof word.text, "%d", value);
        return word;
    }
    // `buf lint` holds every enum to a first value named PREFIX_UNSPECIFIED.
    const size_t prefix_size = strlen(descriptor->values[0].name) - strlen("UNSPECIFIED");
    snprintf(word.text, sizeof word.text, "%s", known->name + prefix_size);
    for (char *at = word.text; *at; at++)
        *at = wire_lower(*at);
    return word;
}
