// A script's life, and the one protected call through which all of its code runs.
#include "rules/rules.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "rules/hooks.h"

enum {
    /// Loading and starting happen once, away from any tick, and may build a whole level.
    STARTING_BUDGETS = 10,
};

static void release(rules *self)
{
    lua_State *lua = self->lua;
    self->lua = NULL;
    if (lua)
        lua_close(lua);
    wire_arena_release(&self->arena);
    wire_json_tree_release(&self->parsed);
    free(self);
}

rules *rules_of(world *simulated)
{
    return world_game_of(simulated)->rules;
}

// The message handler: it sees that every error starts with the script's name and line.
static int place_error(lua_State *lua)
{
    const char *name = script_of(lua)->name;
    if (!lua_isstring(lua, 1))
        lua_pushfstring(lua, "an error whose value is a %s", luaL_typename(lua, 1));
    const char *text = lua_tostring(lua, -1);
    if (strncmp(text, name, strlen(name)) != 0 || text[strlen(name)] != ':')
        lua_pushfstring(lua, "%s:%d: %s", name, script_line(lua), text);
    return 1;
}

static void describe_failure(const rules *self, int status, wire_error *error)
{
    char text[sizeof error->message / 2];
    size_t size = 0;
    const char *cause = lua_tolstring(self->lua, -1, &size);
    printing_escape(text, sizeof text, cause, size);
    // Lua calls no handler for these two.
    if (status == LUA_ERRMEM)
        wire_fail(error, WIRE_CODE(ROOM_FAILED),
                  "%s:%d: over the limit of %zu bytes of memory (--max-rules-bytes)", self->name,
                  self->budget.line, self->budget.max_bytes);
    else if (status == LUA_ERRERR)
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "%s:%d: %s", self->name, self->budget.line, text);
    else
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "%s", text);
}

static bool run(rules *self, lua_CFunction work, hook_call *call, uint64_t budgets)
{
    const uint64_t most = self->budget.max_instructions;
    script_begin_call(self, most > UINT64_MAX / budgets ? UINT64_MAX : budgets * most);
    lua_pushcfunction(self->lua, place_error);
    lua_pushcfunction(self->lua, work);
    lua_pushlightuserdata(self->lua, call);
    const int status = lua_pcall(self->lua, 1, 0, 1);
    if (status != LUA_OK)
        describe_failure(self, status, call->error);
    lua_settop(self->lua, 0);
    self->untaken_instructions += self->budget.spent;
    if (work != hooks_judge)
        wire_arena_release(&self->arena);

    // A hook for a tick runs after the step that leads to it.
    const uint64_t next = script_has_hook(self, ON_TICK) ? 0 : self->next_alarm_tick;
    world_game_of(self->world)->wake_tick = next == 0 || next == UINT64_MAX ? next : next - 1;
    return status == LUA_OK;
}

// Once it has failed, its state may be half written, so it never runs again.
static bool run_live(rules *self, lua_CFunction work, hook_call *call)
{
    wire_error *error = call->error;
    if (self->failed)
        return wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed: %s has stopped", self->name);
    self->failed = !run(self, work, call, 1);
    if (self->failed)
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed at tick %" PRIu64 ": %s",
                  world_tick(self->world), error->message);
    return !self->failed && !call->refused;
}

bool rules_resume(world *simulated, const char *script, const world_settings *settings,
                  const char *const *players, size_t player_count, wire_error *error)
{
    if (!script)
        return true;
    hook_call call = {.script = rules_library_find(settings->scripts, script, error),
                      .players = players,
                      .player_count = player_count,
                      .error = error};
    if (!call.script)
        return false;
    rules *self = malloc(sizeof *self);
    if (!self)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    const uint64_t instructions = settings->max_rules_instructions;
    const size_t bytes = settings->max_rules_bytes;
    *self = (rules){
        .world = simulated,
        .budget = {.max_instructions = instructions ? instructions : RULES_DEFAULT_INSTRUCTIONS,
                   .max_bytes = bytes ? bytes : RULES_DEFAULT_BYTES,
                   .read_clock_ns = settings->read_script_clock_ns,
                   .line = 1},
        .mark = call.script->mark,
        .next_alarm_tick = UINT64_MAX,
        .arena = {.limit_bytes = settings->max_memory_bytes}};
    printing_escape(self->name, sizeof self->name, call.script->name, strlen(call.script->name));
    world_game *game = world_game_of(simulated);
    if (game->rules)
        release(game->rules);
    game->rules = self;
    game->release_rules = release;
    self->lua = script_open(self);
    if (!self->lua)
        wire_fail(error, WIRE_CODE(LIMIT), "Lua cannot start in %zu bytes (--max-rules-bytes)",
                  bytes);
    self->failed = !self->lua || !run(self, hooks_load, &call, STARTING_BUDGETS);
    return !self->failed;
}

// The start hook's call then stores it, as it does any change to the generator.
static bool seed(rules *self, const world_settings *settings, wire_error *error)
{
    if (!settings->draw_seed || world_game_get(world_game_of(self->world), true, RANDOM_KEY))
        return true;
    self->drew_random = true;
    return settings->draw_seed(&self->random_state) ||
           wire_fail(error, WIRE_CODE(LIMIT), "the server can get no random bytes for a seed");
}

static bool start(world *created, const char *script, const world_settings *settings,
                  wire_error *error)
{
    // Each of the script's commands would replace the scene's warnings.
    world_warnings warnings = world_take_warnings(created);
    const bool started =
        rules_resume(created, script, settings, NULL, 0, error) &&
        seed(rules_of(created), settings, error) &&
        run(rules_of(created), hooks_start, &(hook_call){.error = error}, STARTING_BUDGETS);
    world_restore_warnings(created, warnings);
    return started;
}

world *rules_create_world(const Orrery__V1__Scene *scene, const world_settings *settings,
                          wire_error *error)
{
    world *created = world_create(scene, settings, error);
    if (!created || !scene->rules || start(created, scene->rules, settings, error))
        return created;
    world_destroy(created);
    if (error->code == WIRE_CODE(ROOM_FAILED))
        error->code = WIRE_CODE(INVALID);
    wire_error_in_field(error, "rules");
    return NULL;
}

const script_mark *rules_mark(const rules *self)
{
    return self ? &self->mark : NULL;
}

void rules_set_host(rules *self, const rules_host *host)
{
    if (!self)
        return;
    self->host = *host;
    wire_error only_lines_are_lost;
    if (!self->failed)
        run(self, printing_flush, &(hook_call){.error = &only_lines_are_lost}, 1);
}

bool rules_after_step(rules *self, wire_error *error)
{
    return !self || run_live(self, hooks_after_step, &(hook_call){.error = error});
}

bool rules_join(rules *self, const char *user, wire_error *error)
{
    return !self || run_live(self, hooks_join, &(hook_call){.user = user, .error = error});
}

bool rules_leave(rules *self, const char *user, wire_error *error)
{
    return !self || run_live(self, hooks_leave, &(hook_call){.user = user, .error = error});
}

const Orrery__V1__Command *rules_judge(rules *self, const char *user,
                                       const Orrery__V1__Command *command, wire_error *error)
{
    if (!self || !script_has_hook(self, ON_COMMAND))
        return command;
    hook_call call = {.user = user, .command = command, .error = error};
    return run_live(self, hooks_judge, &call) ? call.command : NULL;
}

bool rules_hear(rules *self, const char *user, const Orrery__V1__GameMessage *message,
                wire_error *error)
{
    return !self || !script_has_hook(self, ON_MESSAGE) ||
           run_live(self, hooks_hear,
                    &(hook_call){.user = user, .message = message, .error = error});
}

uint64_t rules_take_work(rules *self)
{
    if (!self)
        return 0;
    const uint64_t commands = self->untaken_instructions / COMMAND_COST;
    self->untaken_instructions %= COMMAND_COST;
    return commands;
}
