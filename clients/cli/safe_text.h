// Writes other people's text so that it cannot command a terminal, break a line or turn one round.
#ifndef ORRERY_CLI_SAFE_TEXT_H
#define ORRERY_CLI_SAFE_TEXT_H

#include <stdio.h>

/// Control characters and bad UTF-8 appear as escapes, such as \x1b.
void write_safe_text(FILE *out, const char *text);

/// The columns that `write_safe_text` would take.
int safe_text_width(const char *text);

/// Takes exactly `width` columns: padded, or cut with a tilde.
void write_safe_cell(FILE *out, const char *text, int width);

#endif
