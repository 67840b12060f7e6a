// The terminal's alternate screen, which leaves the user's own as it was.
#ifndef ORRERY_CLI_SCREEN_H
#define ORRERY_CLI_SCREEN_H

#include "body_table.h"

/// Whether standard output is a terminal that can do this.
bool screen_available(void);

void screen_enter(void);
void screen_leave(void);

/// Starts drawing over the last frame, and returns the room that there is above the status line.
table_layout screen_begin_frame(void);
void screen_end_frame(void);

/// Replaces the bottom line.
void screen_show_status(const char *text);

#endif
