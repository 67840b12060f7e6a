// Tables whose writes are seen, and by them a file whose tables and variables are constant.
#include <math.h>

#include "rules/script.h"

/// Triples of a function, the number of one of its upvalues, and what that held after loading.
#define VARIABLES "orrery.variables"
#define STATE_ADVICE "keep state in `public` or `private`"

int guard_push_meta(lua_State *lua, int index, int field)
{
    if (!lua_istable(lua, index) || !lua_getmetatable(lua, index)) {
        lua_pushnil(lua);
        return LUA_TNIL;
    }
    const int type = lua_rawgeti(lua, -1, field);
    lua_remove(lua, -2);
    return type;
}

int guard_push_contents(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    if (guard_push_meta(lua, index, META_CONTENTS) == LUA_TNIL)
        lua_copy(lua, index, -1);
    return lua_gettop(lua);
}

static int length_of_contents(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, guard_push_contents(lua, 1)));
    return 1;
}

// For a table that had an `__index` function of its own, which is the upvalue.
static int index_contents_first(lua_State *lua)
{
    guard_push_contents(lua, 1);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) != LUA_TNIL)
        return 1;
    lua_settop(lua, 2);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
    return 1;
}

// Pushes the table's metatable, which is its own and is made if need be.
static void push_own_meta(lua_State *lua, int table, int metamethod_count)
{
    if (lua_getmetatable(lua, table))
        return;
    lua_createtable(lua, META_LIST, metamethod_count);
    lua_pushvalue(lua, -1);
    lua_setmetatable(lua, table);
}

void guard_mark_list(lua_State *lua, int index)
{
    push_own_meta(lua, lua_absindex(lua, index), 0);
    lua_pushboolean(lua, true);
    lua_rawseti(lua, -2, META_LIST);
    lua_pop(lua, 1);
}

bool guard_is_list(lua_State *lua, int index)
{
    const bool marked = guard_push_meta(lua, index, META_LIST) != LUA_TNIL;
    lua_pop(lua, 1);
    return marked;
}

// Pushes the table's metatable.
static void stand_guard(lua_State *lua, int table, int contents, lua_CFunction on_write)
{
    push_own_meta(lua, table, 3);
    lua_pushvalue(lua, contents);
    lua_rawseti(lua, -2, META_CONTENTS);
    if (lua_getfield(lua, -1, "__index") == LUA_TNIL)
        lua_copy(lua, contents, -1);
    else
        lua_pushcclosure(lua, index_contents_first, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, on_write);
    lua_setfield(lua, -2, "__newindex");
    lua_pushcfunction(lua, length_of_contents);
    lua_setfield(lua, -2, "__len");
}

void guard_wrap(lua_State *lua, lua_CFunction on_write)
{
    const int contents = lua_gettop(lua);
    lua_newtable(lua);
    stand_guard(lua, contents + 1, contents, on_write);
    lua_remove(lua, contents);
}

static void move_fields(lua_State *lua, int from, int to)
{
    for (lua_pushnil(lua); lua_next(lua, from);) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, to);
        lua_pushvalue(lua, -1);
        lua_pushnil(lua);
        lua_rawset(lua, from);
    }
}

void guard_lift(lua_State *lua, int index)
{
    const bool is_list = guard_is_list(lua, index);
    move_fields(lua, guard_push_contents(lua, index), index);
    lua_pushnil(lua);
    lua_setmetatable(lua, index);
    lua_pop(lua, 1);
    if (is_list)
        guard_mark_list(lua, index);
}

// Freezing

static int refuse_write(lua_State *lua)
{
    const char *key = sandbox_push_text(lua, 2, NULL);
    lua_pushglobaltable(lua);
    if (lua_rawequal(lua, 1, -1))
        return luaL_error(lua, "a hook cannot set the global '%s'; make it local, or " STATE_ADVICE,
                          key);
    return luaL_error(
        lua, "a hook cannot set '%s' in a table that was made outside hooks; " STATE_ADVICE, key);
}

// A search that does not recurse, since tables may be nested to any depth.
typedef struct search {
    lua_State *lua;
    int seen, waiting, variables;
} search;

static void append(lua_State *lua, int list)
{
    lua_rawseti(lua, list, (lua_Integer)lua_rawlen(lua, list) + 1);
}

static bool is_new(const search *self, const void *address)
{
    const bool seen = lua_rawgetp(self->lua, self->seen, address) != LUA_TNIL;
    lua_pop(self->lua, 1);
    lua_pushboolean(self->lua, true);
    lua_rawsetp(self->lua, self->seen, address);
    return !seen;
}

static void reach(const search *self, int index)
{
    lua_State *lua = self->lua;
    if ((lua_istable(lua, index) || lua_isfunction(lua, index)) &&
        is_new(self, lua_topointer(lua, index))) {
        lua_pushvalue(lua, index);
        append(lua, self->waiting);
    }
}

static void reach_fields(const search *self, int table)
{
    for (lua_pushnil(self->lua); lua_next(self->lua, table); lua_pop(self->lua, 1)) {
        reach(self, -2);
        reach(self, -1);
    }
}

static void freeze_table(const search *self, int table)
{
    lua_State *lua = self->lua;
    if (guard_push_meta(lua, table, META_CONTENTS) != LUA_TNIL)
        return;
    if (lua_getmetatable(lua, table))
        reach_fields(self, lua_gettop(lua));
    reach_fields(self, table);
    lua_newtable(lua);
    const int contents = lua_gettop(lua);
    move_fields(lua, table, contents);
    stand_guard(lua, table, contents, refuse_write);
}

// Of the functions written in C, only iterators have upvalues that change, and those have three.
static void check_c_function(const search *self, int function)
{
    lua_State *lua = self->lua;
    if (lua_getupvalue(lua, function, 1))
        reach(self, -1);
    if (lua_getupvalue(lua, function, 3))
        script_fail_at(lua, script_line(lua), "an iterator cannot be kept outside a hook");
}

static void note_variables(const search *self, int function)
{
    lua_State *lua = self->lua;
    for (int number = 1; lua_getupvalue(lua, function, number); number++) {
        reach(self, -1);
        if (is_new(self, lua_upvalueid(lua, function, number))) {
            lua_createtable(lua, 3, 0);
            lua_pushvalue(lua, function);
            lua_rawseti(lua, -2, 1);
            lua_pushinteger(lua, number);
            lua_rawseti(lua, -2, 2);
            lua_pushvalue(lua, -2);
            lua_rawseti(lua, -2, 3);
            append(lua, self->variables);
        }
        lua_pop(lua, 1);
    }
}

void guard_freeze_file(lua_State *lua)
{
    const int base = lua_gettop(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    const search self = {lua, base + 1, base + 2, script_push_store(lua, VARIABLES)};
    lua_pushglobaltable(lua);
    reach(&self, -1);
    // A script can drop the global `string`, and still reach that table's fields from any string.
    lua_pushliteral(lua, "");
    luaL_getmetafield(lua, -1, "__index");
    reach(&self, -1);
    const int top = lua_gettop(lua);
    for (lua_Integer i = 1; lua_rawgeti(lua, self.waiting, i) != LUA_TNIL; i++) {
        if (lua_istable(lua, -1))
            freeze_table(&self, top + 1);
        else if (lua_iscfunction(lua, -1))
            check_c_function(&self, top + 1);
        else
            note_variables(&self, top + 1);
        lua_settop(lua, top);
    }
    lua_settop(lua, base);
}

static bool is_same(lua_State *lua, int a, int b)
{
    if (lua_type(lua, a) != LUA_TNUMBER || lua_type(lua, b) != LUA_TNUMBER)
        return lua_rawequal(lua, a, b);
    const double x = lua_tonumber(lua, a);
    const double y = lua_tonumber(lua, b);
    return lua_isinteger(lua, a) == lua_isinteger(lua, b) && !signbit(x) == !signbit(y) &&
           (lua_rawequal(lua, a, b) || (isnan(x) && isnan(y)));
}

// Lua cannot trap a write to an upvalue, so they are compared afterwards.
void guard_check_variables(lua_State *lua, int line)
{
    const int list = script_push_store(lua, VARIABLES);
    script_charge(lua, (double)lua_rawlen(lua, list));
    for (lua_Integer i = 1; lua_rawgeti(lua, list, i) != LUA_TNIL; i++) {
        for (int field = 1; field <= 3; field++)
            lua_rawgeti(lua, list + 1, field);
        const char *name = lua_getupvalue(lua, list + 2, (int)lua_tointeger(lua, list + 3));
        if (!is_same(lua, -1, -2))
            script_fail_at(lua, line,
                           "this hook changed '%s', a variable from outside hooks; " STATE_ADVICE,
                           name);
        lua_settop(lua, list);
    }
    lua_settop(lua, list - 1);
}
