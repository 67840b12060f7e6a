// Loads a script, and calls its hooks between a reading and a writing of the state.
#include "rules/hooks.h"

#include <string.h>

#include "wire/guess.h"

#define EVENT_KIND(name) ORRERY__V1__EVENT_KIND__EVENT_KIND_##name

_Static_assert((int)EVENT_KIND(CONTACT_BEGAN) == ON_CONTACT &&
                   (int)EVENT_KIND(SENSOR_ENTERED) == ON_SENSOR &&
                   (int)EVENT_KIND(JOINT_BROKE) == ON_JOINT_BREAK,
               "hooks are numbered as events are");

static const char *const hook_names[HOOK_COUNT] = {
    "on_start", "on_contact", "on_contact_end", "on_sensor", "on_sensor_end", "on_joint_break",
    "on_join",  "on_leave",   "on_alarm",       "on_tick",   "on_command",    "on_message"};

static int line_of_function(lua_State *lua, int index)
{
    lua_Debug function = {.linedefined = 1};
    if (lua_isfunction(lua, index)) {
        lua_pushvalue(lua, index);
        lua_getinfo(lua, ">S", &function);
    }
    return function.linedefined > 0 ? function.linedefined : 1;
}

// Loading

// For the global whose value is on top. A misspelt hook would otherwise just never run.
static void note_hook(lua_State *lua, const char *name)
{
    wire_guess best = {.typed = name};
    for (int which = 0; which < HOOK_COUNT; which++) {
        if (strcmp(name, hook_names[which]) == 0) {
            if (!lua_isfunction(lua, -1))
                script_fail_at(lua, 1, "%s must be a function", name);
            script_of(lua)->hooks |= 1U << which;
            return;
        }
    }
    if (!lua_isfunction(lua, -1))
        return;
    for (int which = 0; which < HOOK_COUNT; which++)
        wire_guess_consider(&best, hook_names[which]);
    wire_error error;
    wire_guess_refuse(&best, WIRE_CODE(INVALID), "hook", &error);
    script_fail_at(lua, line_of_function(lua, -1), "%s", error.message);
}

static void find_hooks(lua_State *lua)
{
    lua_pushglobaltable(lua);
    const int globals = guard_push_contents(lua, -1);
    for (lua_pushnil(lua); lua_next(lua, globals); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING && strncmp(lua_tostring(lua, -2), "on_", 3) == 0)
            note_hook(lua, lua_tostring(lua, -2));
}

int hooks_load(lua_State *lua)
{
    const hook_call *call = lua_touserdata(lua, 1);
    rules *self = script_of(lua);
    sandbox_open(lua);
    state_open(lua);
    api_open(lua);
    const char *chunk_name = lua_pushfstring(lua, "=%s", self->name);
    const int status =
        luaL_loadbufferx(lua, call->script->text, call->script->size, chunk_name, "t");
    if (status != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 0);
    guard_freeze_file(lua);
    state_check_globals(lua);
    find_hooks(lua);
    self->loaded = true;
    for (size_t i = 0; i < call->player_count; i++)
        api_note_player(lua, call->players[i], true);
    state_read(lua);
    lua_gc(lua, LUA_GCCOLLECT);
    return 0;
}

// Calling

// Pushes the hook, if the script has it.
static bool push_hook(lua_State *lua, hook which)
{
    if (!script_has_hook(script_of(lua), which))
        return false;
    lua_getglobal(lua, hook_names[which]);
    script_of(lua)->budget.line = line_of_function(lua, -1);
    return true;
}

// Returns the line at which the hook is defined.
static int call_hook(lua_State *lua, int argument_count, int result_count)
{
    const int line = script_of(lua)->budget.line;
    lua_call(lua, argument_count, result_count);
    guard_check_variables(lua, line);
    return line;
}

int hooks_start(lua_State *lua)
{
    if (push_hook(lua, ON_START))
        call_hook(lua, 0, 0);
    state_write(lua);
    return 0;
}

static void tell_event(lua_State *lua, const world_event *event)
{
    if (!push_hook(lua, (hook)event->kind))
        return;
    for (size_t side = 0; side < 2; side++) {
        if (event->bodies[side])
            api_push_body(lua, event->bodies[side]);
        else
            lua_pushnil(lua);
    }
    Orrery__V1__Event **described = world_describe_events(event, 1, &script_of(lua)->arena);
    if (described)
        message_push(lua, &described[0]->base);
    else
        script_fail_for_memory(lua);
    call_hook(lua, 3, 0);
}

static void ring_alarms(lua_State *lua)
{
    const lua_Integer count = state_push_due_alarms(lua);
    const int names = lua_gettop(lua);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, names, i);
        if (state_take_alarm(lua, lua_tostring(lua, -1)) && push_hook(lua, ON_ALARM)) {
            lua_insert(lua, -2);
            call_hook(lua, 1, 0);
        }
        lua_settop(lua, names);
    }
}

int hooks_after_step(lua_State *lua)
{
    const rules *self = script_of(lua);
    state_read(lua);
    size_t count = 0;
    const world_event *events = world_events(self->world, &count);
    for (size_t i = 0; i < count; i++)
        tell_event(lua, &events[i]);
    if (self->next_alarm_tick <= world_tick(self->world))
        ring_alarms(lua);
    if (push_hook(lua, ON_TICK)) {
        lua_pushinteger(lua, (lua_Integer)world_tick(self->world));
        call_hook(lua, 1, 0);
    }
    state_write(lua);
    return 0;
}

static int change_roster(lua_State *lua, hook which)
{
    const hook_call *call = lua_touserdata(lua, 1);
    api_note_player(lua, call->user, which == ON_JOIN);
    state_read(lua);
    if (push_hook(lua, which)) {
        lua_pushstring(lua, call->user);
        call_hook(lua, 1, 0);
    }
    state_write(lua);
    return 0;
}

int hooks_join(lua_State *lua)
{
    return change_roster(lua, ON_JOIN);
}

int hooks_leave(lua_State *lua)
{
    return change_roster(lua, ON_LEAVE);
}

// The reason, if any, is on top.
static void refuse(lua_State *lua, hook_call *call, Orrery__V1__ErrorCode code)
{
    char reason[256] = "the room's rules do not allow that";
    size_t size = 0;
    const char *given = lua_tolstring(lua, -1, &size);
    if (given)
        printing_escape(reason, sizeof reason, given, size);
    call->refused = true;
    wire_fail(call->error, code, "%s", reason);
}

// A hook's two results are on top.
static void note_refusal(lua_State *lua, hook_call *call)
{
    if (lua_isboolean(lua, -2) && !lua_toboolean(lua, -2))
        refuse(lua, call, WIRE_CODE(REFUSED));
}

static int read_command(lua_State *lua)
{
    const value_source source = {"on_command", NULL, script_of(lua)->budget.line,
                                 &orrery__v1__command__descriptor};
    lua_pushlightuserdata(lua, message_from_value(lua, 1, source));
    return 1;
}

// The fault in a changed command may be the player's, so it is refused and the room goes on.
static void replace_command(lua_State *lua, hook_call *call, int line)
{
    script_of(lua)->budget.line = line;
    lua_pushcfunction(lua, read_command);
    lua_pushvalue(lua, -3);
    if (script_try(lua, 1, 1))
        call->command = lua_touserdata(lua, -1);
    else
        refuse(lua, call, WIRE_CODE(INVALID));
}

int hooks_judge(lua_State *lua)
{
    hook_call *call = lua_touserdata(lua, 1);
    state_read(lua);
    push_hook(lua, ON_COMMAND);
    lua_pushstring(lua, call->user);
    message_push(lua, &call->command->base);
    const int line = call_hook(lua, 2, 2);
    note_refusal(lua, call);
    if (!lua_isnil(lua, -2) && !lua_isboolean(lua, -2) && !lua_istable(lua, -2))
        script_fail_at(lua, line,
                       "on_command must return nothing, a command, or false and a reason");
    state_write(lua);
    // Last, because writing the state empties the arena.
    if (lua_istable(lua, -2))
        replace_command(lua, call, line);
    return 0;
}

int hooks_hear(lua_State *lua)
{
    hook_call *call = lua_touserdata(lua, 1);
    state_read(lua);
    push_hook(lua, ON_MESSAGE);
    lua_pushstring(lua, call->user);
    lua_pushstring(lua, call->message->type);
    value_push_json(lua, call->message->json, NULL, NULL);
    call_hook(lua, 3, 2);
    note_refusal(lua, call);
    state_write(lua);
    return 0;
}
