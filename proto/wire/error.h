// A typed error whose message names the place and the cause.
#ifndef ORRERY_WIRE_ERROR_H
#define ORRERY_WIRE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

#include "orrery/v1/protocol.pb-c.h"

#define WIRE_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/// `WIRE_CODE(INVALID)` is the schema's ERROR_CODE_INVALID.
#define WIRE_CODE(name) ORRERY__V1__ERROR_CODE__ERROR_CODE_##name

/// Ready to go into an `Error` message. A text that is too long is cut between characters.
typedef struct wire_error {
    Orrery__V1__ErrorCode code;
    /// Whether `message` starts with a field's path.
    bool has_path;
    char message[1024];
    /// With MOVED, if it is known where to. Whoever sets it keeps it for as long as the error.
    const Orrery__V1__Redirect *redirect;
} wire_error;

// These four return false, so that a failing function can return their result.

/// Sets the code and the cause. An argument may point into the error's own message.
WIRE_PRINTF(3)
bool wire_fail(wire_error *error, Orrery__V1__ErrorCode code, const char *format, ...);

__attribute__((format(printf, 3, 0))) bool wire_vfail(wire_error *error, Orrery__V1__ErrorCode code,
                                                      const char *format, va_list arguments);

/// Puts a field before the path: "radius: too small" becomes "sphere.radius: too small".
WIRE_PRINTF(2) bool wire_error_in_field(wire_error *error, const char *format, ...);

/// Puts a file's name, or any other source, before everything: "arena.json: radius: too small".
bool wire_error_in_source(wire_error *error, const char *source);

typedef struct wire_quoted {
    char text[160];
} wire_quoted;

/// A user's text made safe for a message or a terminal: in double quotes, with control characters
/// and bad UTF-8 escaped, and shortened if it is long. Use it as `wire_quote(name).text`.
wire_quoted wire_quote(const char *text);

#endif
