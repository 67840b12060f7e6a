// What a script is called for. Each is a Lua function, to run protected with a `hook_call` as its
// one argument.
#ifndef ORRERY_RULES_HOOKS_H
#define ORRERY_RULES_HOOKS_H

#include "rules/library.h"
#include "rules/script.h"

typedef enum hook {
    // Those for events are numbered as the events are.
    ON_START,
    ON_CONTACT,
    ON_CONTACT_END,
    ON_SENSOR,
    ON_SENSOR_END,
    ON_JOINT_BREAK,
    ON_JOIN,
    ON_LEAVE,
    ON_ALARM,
    ON_TICK,
    ON_COMMAND,
    ON_MESSAGE,
    HOOK_COUNT,
} hook;

static inline bool script_has_hook(const rules *self, hook which)
{
    return self->hooks >> which & 1;
}

typedef struct hook_call {
    const rules_script *script;
    const char *const *players;
    size_t player_count;
    const char *user;
    const Orrery__V1__GameMessage *message;
    /// The script may put another here.
    const Orrery__V1__Command *command;
    /// Set, with the reason in `error`, if the script says no.
    bool refused;
    wire_error *error;
} hook_call;

int hooks_load(lua_State *lua);
int hooks_start(lua_State *lua);
int hooks_after_step(lua_State *lua);
int hooks_join(lua_State *lua);
int hooks_leave(lua_State *lua);
int hooks_judge(lua_State *lua);
int hooks_hear(lua_State *lua);

#endif
