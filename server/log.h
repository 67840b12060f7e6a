// The log: one line for each event, with the time and a level.
#ifndef ORRERY_LOG_H
#define ORRERY_LOG_H

#include "wire/error.h"

typedef enum log_level {
    LOG_INFO,
    LOG_WARNING,
    LOG_ERROR,
} log_level;

/// Where lines go. Any thread may call `write`, which must not wait for a reader.
typedef struct logger {
    void (*write)(void *user, const char *line, size_t size);
    void *user;
} logger;

/// Writes one line, from any thread. Control characters and bytes that are not UTF-8 are escaped,
/// so that no text can forge a line or drive a terminal.
WIRE_PRINTF(3) void log_line(const logger *log, log_level level, const char *format, ...);

#endif
