// Writes other people's text so that it cannot command a terminal, break a line or turn one round.
#include "safe_text.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "wire/text.h"

typedef struct glyph {
    char text[12];
    int width;
} glyph;

static bool is_unsafe(uint32_t c)
{
    bool control = c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x2028 || c == 0x2029;
    bool changes_direction = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return control || changes_direction;
}

static glyph next_glyph(const char **text)
{
    glyph next = {0};
    uint32_t c;
    size_t length = wire_utf8_next(*text, strnlen(*text, 4), &c);
    if (length == 0 || (length == 1 && is_unsafe(c))) {
        next.width = snprintf(next.text, sizeof next.text, "\\x%02x", (unsigned char)**text);
    } else if (is_unsafe(c)) {
        next.width = snprintf(next.text, sizeof next.text, "\\u%04x", c);
    } else {
        memcpy(next.text, *text, length);
        int width = wcwidth((wchar_t)c);
        next.width = width < 0 ? 1 : width;
    }
    *text += length ? length : 1;
    return next;
}

// Returns the columns used. With a null `out` it only measures.
static int write_up_to(FILE *out, const char *text, int limit)
{
    int used = 0;
    while (*text) {
        glyph next = next_glyph(&text);
        if (next.width > limit - used)
            break;
        if (out)
            fputs(next.text, out);
        used += next.width;
    }
    return used;
}

void write_safe_text(FILE *out, const char *text)
{
    write_up_to(out, text, INT_MAX);
}

int safe_text_width(const char *text)
{
    return write_up_to(NULL, text, INT_MAX);
}

void write_safe_cell(FILE *out, const char *text, int width)
{
    bool cut = safe_text_width(text) > width;
    int used = write_up_to(out, text, cut ? width - 1 : width);
    if (width > used)
        fprintf(out, "%-*s", width - used, cut ? "~" : "");
}
