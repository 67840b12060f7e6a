// The state line: a room's bodies at one tick, as one line of JSON.
#ifndef ORRERY_WIRE_STATE_LINE_H
#define ORRERY_WIRE_STATE_LINE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct state_line_body {
    uint32_t id;
    /// Null if it has none.
    const char *name;
    double position[3], rotation[4], velocity[3], angular_velocity[3];
    bool awake;
} state_line_body;

typedef struct state_line {
    FILE *out;
    bool velocities, has_bodies;
} state_line;

/// Starts a line. `hash` may be null. Without `velocities`, bodies are written without theirs.
state_line state_line_begin(FILE *out, uint64_t tick, const uint64_t *hash, bool velocities);

/// Add the bodies in order of id.
void state_line_add(state_line *line, const state_line_body *body);

/// Ends the line and flushes it. Returns false if the stream has failed.
bool state_line_end(state_line *line);

#endif
