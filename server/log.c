// Formats and escapes log lines.
#include "log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "wire/text.h"

#define MAX_TEXT_BYTES 1536
/// The length of "\x1b".
#define ESCAPE_BYTES 4
#define MAX_HEADING_BYTES 64

static size_t write_heading(char *line, log_level level)
{
    static const char *const words[] = {"info", "warning", "error"};
    struct timespec now = {0};
    struct tm utc = {0};
    timespec_get(&now, TIME_UTC);
    gmtime_r(&now.tv_sec, &utc);
    const size_t size = strftime(line, MAX_HEADING_BYTES, "%Y-%m-%dT%H:%M:%S", &utc);
    return size + (size_t)snprintf(line + size, MAX_HEADING_BYTES - size, ".%03ldZ %s ",
                                   now.tv_nsec / 1000000, words[level]);
}

static size_t write_escaped(char *out, const char *text)
{
    size_t size = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character = 0;
        size_t length = wire_utf8_next(text, left, &character);
        if (length == 0 || wire_is_control(character)) {
            length = 1;
            size += (size_t)snprintf(out + size, ESCAPE_BYTES + 1, "\\x%02x", (uint8_t)*text);
        } else {
            memcpy(out + size, text, length);
            size += length;
        }
        text += length;
        left -= length;
    }
    return size;
}

void log_line(const logger *log, log_level level, const char *format, ...)
{
    char text[MAX_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char line[MAX_HEADING_BYTES + ESCAPE_BYTES * MAX_TEXT_BYTES];
    size_t size = write_heading(line, level);
    size += write_escaped(line + size, text);
    line[size++] = '\n';
    log->write(log->user, line, size);
}
