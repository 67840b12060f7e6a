// Keeps `public` and `private` in step with the world's game state.
//
// Each table in them is guarded, and its first write marks the key that it is under. When a call
// ends, marked keys become commands and are then read back from the world. So a call that writes
// nothing costs nothing, and between calls the script has just what a fresh load would be given.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rules/script.h"
#include "wire/text.h"

#define ALARM_PREFIX RESERVED_PREFIX "alarm."

// Both are indexed by `hidden`, and name tables in the registry. A mark is the line of a write.
static const char *const roots[] = {"public", "private"};
static const char *const marks[] = {"orrery.public_marks", "orrery.private_marks"};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_reserved(bool hidden, const char *key)
{
    return hidden && starts_with(key, RESERVED_PREFIX);
}

static const game_table *table_in_world(lua_State *lua, bool hidden)
{
    return &world_game_of(script_of(lua)->world)->tables[hidden];
}

// Writes. These are metamethods, with a table, a key and a value on the stack.

static bool is_in_private(lua_State *lua)
{
    guard_push_meta(lua, 1, META_HIDDEN);
    const bool hidden = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return hidden;
}

static void mark(lua_State *lua, int key)
{
    script_push_store(lua, marks[is_in_private(lua)]);
    lua_pushvalue(lua, key);
    lua_pushinteger(lua, script_line(lua));
    lua_rawset(lua, -3);
    lua_settop(lua, 3);
}

static int write_in_root(lua_State *lua)
{
    const bool hidden = is_in_private(lua);
    api_need_hook(lua, roots[hidden]);
    size_t size = 0;
    const char *key = lua_type(lua, 2) == LUA_TSTRING ? lua_tolstring(lua, 2, &size) : "";
    if (size == 0 || strlen(key) != size || !wire_is_utf8(key, size) || is_reserved(hidden, key))
        return luaL_error(lua, "%s[%s]: a key here must be text that does not start with '%s'",
                          roots[hidden], sandbox_push_text(lua, 2, NULL), RESERVED_PREFIX);
    mark(lua, 2);
    guard_push_contents(lua, 1);
    lua_replace(lua, 1);
    lua_rawset(lua, 1);
    return 0;
}

static int write_below_root(lua_State *lua)
{
    guard_push_meta(lua, 1, META_KEY);
    mark(lua, 4);
    guard_lift(lua, 1);
    lua_rawset(lua, 1);
    return 0;
}

void state_open(lua_State *lua)
{
    for (int hidden = 0; hidden < 2; hidden++) {
        lua_newtable(lua);
        guard_wrap(lua, write_in_root);
        lua_pushboolean(lua, hidden);
        lua_rawseti(lua, -2, META_HIDDEN);
        lua_copy(lua, -2, -1);
        lua_setfield(lua, LUA_REGISTRYINDEX, roots[hidden]);
        lua_setglobal(lua, roots[hidden]);
    }
}

void state_check_globals(lua_State *lua)
{
    for (int hidden = 0; hidden < 2; hidden++) {
        script_push_store(lua, roots[hidden]);
        lua_getglobal(lua, roots[hidden]);
        if (!lua_rawequal(lua, -1, -2))
            script_fail_at(lua, 1, "`%s` cannot be replaced; set its keys in on_start",
                           roots[hidden]);
        lua_pop(lua, 2);
    }
}

// From the world

typedef struct location {
    bool hidden;
    const char *key;
} location;

static void guard_table(lua_State *lua, const void *user)
{
    const location *where = user;
    guard_wrap(lua, write_below_root);
    lua_pushboolean(lua, where->hidden);
    lua_rawseti(lua, -2, META_HIDDEN);
    lua_pushstring(lua, where->key);
    lua_rawseti(lua, -2, META_KEY);
    lua_pop(lua, 1);
}

static int push_root_contents(lua_State *lua, bool hidden)
{
    guard_push_contents(lua, script_push_store(lua, roots[hidden]));
    lua_remove(lua, -2);
    return lua_gettop(lua);
}

static const char *stored(lua_State *lua, bool hidden, const char *key)
{
    return world_game_get(world_game_of(script_of(lua)->world), hidden, key);
}

static void read_key(lua_State *lua, int contents, location where)
{
    value_push_json(lua, stored(lua, where.hidden, where.key), guard_table, &where);
    lua_setfield(lua, contents, where.key);
}

static void read_table(lua_State *lua, bool hidden, uint64_t since)
{
    const int contents = push_root_contents(lua, hidden);
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1))
        if (!stored(lua, hidden, lua_tostring(lua, -2)))
            read_key(lua, contents, (location){hidden, lua_tostring(lua, -2)});
    const game_table *table = table_in_world(lua, hidden);
    for (size_t i = 0; i < table->count; i++)
        if (table->entries[i]->revision > since && !is_reserved(hidden, table->entries[i]->key))
            read_key(lua, contents, (location){hidden, table->entries[i]->key});
    lua_pop(lua, 1);
}

// An admin may have put any JSON there.
static uint64_t read_count(const char *json, uint64_t otherwise)
{
    return json ? (uint64_t)strtoll(json, NULL, 10) : otherwise;
}

static uint64_t alarm_tick(const game_entry *entry)
{
    return starts_with(entry->key, ALARM_PREFIX) ? read_count(entry->json, UINT64_MAX) : UINT64_MAX;
}

static void catch_up(lua_State *lua, bool hidden)
{
    rules *self = script_of(lua);
    const game_table *table = table_in_world(lua, hidden);
    if (hidden && self->seen_revisions[hidden] != table->revision) {
        self->random_state = read_count(stored(lua, hidden, RANDOM_KEY), 0);
        self->next_alarm_tick = UINT64_MAX;
        for (size_t i = 0; i < table->count; i++)
            if (alarm_tick(table->entries[i]) < self->next_alarm_tick)
                self->next_alarm_tick = alarm_tick(table->entries[i]);
    }
    self->seen_revisions[hidden] = table->revision;
}

void state_read(lua_State *lua)
{
    rules *self = script_of(lua);
    // What others wrote is not the script's work.
    const uint64_t spent = self->budget.spent;
    for (int hidden = 0; hidden < 2; hidden++) {
        if (self->seen_revisions[hidden] != table_in_world(lua, hidden)->revision)
            read_table(lua, hidden, self->seen_revisions[hidden]);
        catch_up(lua, hidden);
    }
    self->budget.spent = spent;
}

// To the world

static void store(lua_State *lua, location where, const char *json, int line)
{
    const char *old = stored(lua, where.hidden, where.key);
    if (strcmp(old ? old : "null", json) == 0)
        return;
    script_charge(lua, COMMAND_COST);
    Orrery__V1__SetGameState set = ORRERY__V1__SET_GAME_STATE__INIT;
    set.key = (char *)where.key;
    set.json = (char *)json;
    set.has_hidden = set.hidden = where.hidden;
    Orrery__V1__Command command = ORRERY__V1__COMMAND__INIT;
    command.action_case = ORRERY__V1__COMMAND__ACTION_SET_GAME_STATE;
    command.set_game_state = &set;
    uint32_t id = 0;
    wire_error error;
    if (!world_apply(script_of(lua)->world, &command, &id, &error))
        script_fail_at(lua, line, "%s.%s: %s", roots[where.hidden], where.key, error.message);
}

static void store_count(lua_State *lua, const char *key, uint64_t count)
{
    char json[24];
    snprintf(json, sizeof json, "%" PRId64, (int64_t)count);
    store(lua, (location){true, key}, json, script_line(lua));
}

static void write_table(lua_State *lua, bool hidden)
{
    const int marked = script_push_store(lua, marks[hidden]);
    lua_pushnil(lua);
    const bool changed = lua_next(lua, marked);
    lua_settop(lua, marked);
    const lua_Integer count = changed ? order_push_keys(lua, marked) : 0;
    const int contents = changed ? push_root_contents(lua, hidden) : 0;
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, marked + 1, i);
        const location where = {hidden, lua_tostring(lua, -1)};
        lua_getfield(lua, marked, where.key);
        const value_source source = {roots[hidden], where.key, (int)lua_tointeger(lua, -1), NULL};
        lua_getfield(lua, contents, where.key);
        store(lua, where, value_to_json(lua, -1, source), source.line);
        read_key(lua, contents, where);
        lua_pushnil(lua);
        lua_setfield(lua, marked, where.key);
        lua_settop(lua, contents);
    }
    lua_settop(lua, marked - 1);
}

void state_write(lua_State *lua)
{
    rules *self = script_of(lua);
    if (self->drew_random)
        store_count(lua, RANDOM_KEY, self->random_state);
    self->drew_random = false;
    for (int hidden = 0; hidden < 2; hidden++)
        write_table(lua, hidden);
    for (int hidden = 0; hidden < 2; hidden++)
        catch_up(lua, hidden);
}

// Alarms

void state_set_alarm(lua_State *lua, const char *name, uint64_t tick)
{
    const char *key = lua_pushfstring(lua, ALARM_PREFIX "%s", name);
    if (tick == UINT64_MAX)
        store(lua, (location){true, key}, "null", script_line(lua));
    else
        store_count(lua, key, tick);
    lua_pop(lua, 1);
}

lua_Integer state_push_due_alarms(lua_State *lua)
{
    const game_table *table = table_in_world(lua, true);
    lua_Integer count = 0;
    lua_newtable(lua);
    for (size_t i = 0; i < table->count; i++) {
        if (alarm_tick(table->entries[i]) > world_tick(script_of(lua)->world))
            continue;
        lua_pushstring(lua, table->entries[i]->key + strlen(ALARM_PREFIX));
        lua_rawseti(lua, -2, ++count);
    }
    return count;
}

bool state_take_alarm(lua_State *lua, const char *name)
{
    const char *json = stored(lua, true, lua_pushfstring(lua, ALARM_PREFIX "%s", name));
    lua_pop(lua, 1);
    const bool due = read_count(json, UINT64_MAX) <= world_tick(script_of(lua)->world);
    if (due)
        state_set_alarm(lua, name, UINT64_MAX);
    return due;
}
