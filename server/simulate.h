// `orrery-server simulate`: runs a scene with no network, as fast as it can.
#ifndef ORRERY_SIMULATE_H
#define ORRERY_SIMULATE_H

#include <stdio.h>

#include "world/world.h"

typedef struct simulate_options {
    const char *scene_path;
    uint64_t ticks;
    /// Also print tick 0 and each multiple of this. With 0, only the last tick is printed.
    uint64_t every;
    /// Also print each event, message and change to the public state, on a line of its own, before
    /// the state line of its tick.
    bool events;
    world_settings settings;
} simulate_options;

/// Prints state lines to `out`, and refusals and warnings to `err`. Returns the exit status: 1 if
/// the scene was refused, the room failed or `out` could not be written, and otherwise 0.
int simulate(const simulate_options *options, orr_workspace *workspace, FILE *out, FILE *err);

#endif
