// Builds error messages from the inside out: first the cause, then each field around it.
#include "wire/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "wire/escape.h"
#include "wire/text.h"

// Keeps the message one line of UTF-8, whatever went into it.
static void set_message(wire_error *error, const char *text)
{
    size_t size = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character = 0;
        const size_t valid = wire_utf8_next(text, left, &character);
        const size_t length = valid ? valid : 1;
        if (size + length >= sizeof error->message)
            break;
        if (character >= ' ')
            memcpy(error->message + size, text, length);
        else
            error->message[size] = '?';
        size += length;
        text += length;
        left -= length;
    }
    error->message[size] = '\0';
}

static void prepend(wire_error *error, const char *prefix, const char *separator)
{
    // A long prefix loses its start, so that the cause is never pushed out.
    const size_t longest = sizeof error->message / 2;
    const size_t size = strlen(prefix);
    char text[2 * sizeof error->message];
    snprintf(text, sizeof text, "%s%.*s%s%s", size > longest ? "..." : "", (int)longest,
             size > longest ? prefix + size - longest : prefix, separator, error->message);
    set_message(error, text);
}

bool wire_vfail(wire_error *error, Orrery__V1__ErrorCode code, const char *format,
                va_list arguments)
{
    char text[2 * sizeof error->message];
    vsnprintf(text, sizeof text, format, arguments);
    error->code = code;
    error->has_path = false;
    error->redirect = NULL;
    set_message(error, text);
    return false;
}

bool wire_fail(wire_error *error, Orrery__V1__ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wire_vfail(error, code, format, arguments);
    va_end(arguments);
    return false;
}

bool wire_error_in_field(wire_error *error, const char *format, ...)
{
    char field[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(field, sizeof field, format, arguments);
    va_end(arguments);
    prepend(error, field, error->has_path ? "." : ": ");
    error->has_path = true;
    return false;
}

bool wire_error_in_source(wire_error *error, const char *source)
{
    prepend(error, source, ": ");
    error->has_path = false;
    return false;
}

wire_quoted wire_quote(const char *text)
{
    static const char cut_ending[] = "...\"";
    wire_quoted quoted = {"\""};
    size_t size = 1;
    for (size_t at = 0, end = strlen(text); at < end;) {
        const wire_escaped escaped = wire_escape(text + at, end - at);
        const size_t length = strlen(escaped.text);
        if (size + length + sizeof cut_ending > sizeof quoted.text) {
            memcpy(quoted.text + size, cut_ending, sizeof cut_ending);
            return quoted;
        }
        memcpy(quoted.text + size, escaped.text, length);
        size += length;
        at += escaped.source_size;
    }
    quoted.text[size] = '"';
    return quoted;
}
