// A room's bodies as a table for people.
#ifndef ORRERY_CLI_BODY_TABLE_H
#define ORRERY_CLI_BODY_TABLE_H

#include <stdio.h>

#include "cli.h"

typedef struct table_layout {
    /// What does not fit is left out: columns from the right, and bodies from the end.
    int columns, rows;
    /// Goes between lines, and not after the last.
    const char *line_break;
} table_layout;

/// The client must be in a room.
void write_body_table(FILE *out, const orr_client *client, uint64_t tick, bool paused,
                      table_layout layout);

#endif
