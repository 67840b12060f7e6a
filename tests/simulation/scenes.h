// Random scenes, commands and interests, as JSON with ' for ".
#ifndef ORRERY_TESTS_SIMULATION_SCENES_H
#define ORRERY_TESTS_SIMULATION_SCENES_H

#include "wire/error.h"

#define SYSTEM(name) ORRERY__V1__SYSTEM__SYSTEM_##name

#define RULES_NAME "referee.lua"
#define TEMPLATE_NAME "match"
/// No shape but the ground reaches further from its body's origin.
#define MAX_REACH 0.6

/// It echoes a player's message to all, and fails at one whose type is "fail".
extern const char rules_text[];

typedef struct draft {
    char text[4096];
    size_t size;
} draft;

WIRE_PRINTF(2) void put(draft *self, const char *format, ...);

/// Its metadata has `maker`: the sequence of its `create_room`, or 0 for the template.
void put_scene(draft *self, uint64_t maker);

/// What a client knows when it makes up a command.
typedef struct outlook {
    Orrery__V1__System system;
    const char *user;
    bool is_admin;
    /// Ids up to this may be in use.
    uint32_t last_id;
} outlook;

/// The action of a command, with no braces. If it applies, it changes the room's hash.
void put_action(draft *self, const outlook *known);

void put_interest(draft *self);

#endif
