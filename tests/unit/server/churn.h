// Rooms of each system that have some of everything, and seeded commands and queries for them.
#ifndef ORRERY_TESTS_UNIT_SERVER_CHURN_H
#define ORRERY_TESTS_UNIT_SERVER_CHURN_H

#include "unit/server/world_fixture.h"

enum {
    CHURN_RIGID,
    CHURN_PARTICLES,
    CHURN_PLANAR,
    CHURN_KINDS,
};

extern const char *const churn_names[CHURN_KINDS];

/// The messages that these return are in the fixture's arena.
Orrery__V1__Scene *churn_scene(int kind);

/// About half of these are refused.
Orrery__V1__Command *churn_command(const world *room, uint64_t *seed);
Orrery__V1__ClientMessage *churn_query(const world *room, uint64_t *seed);

/// A script that commands bodies, draws random numbers, sets alarms and keeps state.
extern const char churn_script[];

#endif
