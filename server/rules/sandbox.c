// The part of Lua's standard library that a script gets, with nothing that reaches outside, hides
// state or differs from run to run.
#include <lualib.h>
#include <string.h>

#include "rules/script.h"

const char *sandbox_push_text(lua_State *lua, int index, size_t *size)
{
    index = lua_absindex(lua, index);
    const int top = lua_gettop(lua);
    const bool has_address = (lua_istable(lua, index) || lua_isfunction(lua, index)) &&
                             luaL_getmetafield(lua, index, "__tostring") == LUA_TNIL;
    lua_settop(lua, top);
    if (!has_address)
        return luaL_tolstring(lua, index, size);
    lua_pushstring(lua, luaL_typename(lua, index));
    return lua_tolstring(lua, -1, size);
}

static int to_string(lua_State *lua)
{
    luaL_checkany(lua, 1);
    sandbox_push_text(lua, 1, NULL);
    return 1;
}

static int protected_call(lua_State *lua)
{
    luaL_checkany(lua, 1);
    script_charge(lua, 20);
    const bool returned = script_try(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, returned);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

// Metatables. Each table gets a copy of its own, so that what was checked cannot change later.

static void check_metamethod(lua_State *lua, const char *name)
{
    // These run outside any budget, depend on the collector, or would get round a guard.
    static const char *const refused[] = {"__gc",  "__close", "__mode",
                                          "__len", "__pairs", "__name"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        if (strcmp(name, refused[i]) == 0)
            luaL_error(lua, "a script's metatable cannot have %s", name);
}

// Stands in for an `__index` or a `__newindex` that is a table, its upvalue. Lua would follow a
// chain of thousands of those for each element of a `table.move`, with nothing counted.
static int forward(lua_State *lua)
{
    script_charge(lua, 2);
    if (lua_gettop(lua) == 2)
        lua_gettable(lua, lua_upvalueindex(1));
    else
        lua_settable(lua, lua_upvalueindex(1));
    return 1;
}

static int set_metatable(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    if (guard_push_meta(lua, 1, META_CONTENTS) != LUA_TNIL)
        return luaL_error(lua, "cannot set the metatable of state, or of a table that was made "
                               "outside hooks");
    lua_settop(lua, 2);
    if (lua_istable(lua, 2)) {
        const int given = guard_push_contents(lua, 2);
        lua_createtable(lua, META_GIVEN, 1);
        for (lua_pushnil(lua); lua_next(lua, given); lua_settop(lua, given + 2)) {
            script_charge(lua, 2);
            const char *name = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
            if (strncmp(name, "__", 2) != 0)
                continue;
            check_metamethod(lua, name);
            if (lua_istable(lua, -1) &&
                (strcmp(name, "__index") == 0 || strcmp(name, "__newindex") == 0))
                lua_pushcclosure(lua, forward, 1);
            lua_setfield(lua, given + 1, name);
        }
        lua_pushvalue(lua, 2);
        lua_rawseti(lua, -2, META_GIVEN);
    }
    lua_setmetatable(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static int get_metatable(lua_State *lua)
{
    guard_push_meta(lua, 1, META_GIVEN);
    return 1;
}

static int new_list(lua_State *lua)
{
    luaL_argcheck(lua, lua_gettop(lua) == 0, 1, "it takes none, and makes an empty list");
    lua_newtable(lua);
    guard_mark_list(lua, 1);
    return 1;
}

// Random numbers: Steele, Lea and Flood's SplitMix64, whose one word of state is easy to keep.

static uint64_t draw(lua_State *lua)
{
    api_need_hook(lua, "math.random");
    rules *self = script_of(lua);
    self->drew_random = true;
    uint64_t bits = self->random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static int random_number(lua_State *lua)
{
    const int count = lua_gettop(lua);
    if (count == 0) {
        lua_pushnumber(lua, (double)(draw(lua) >> 11) * 0x1p-53);
        return 1;
    }
    const lua_Integer low = count == 1 ? 1 : luaL_checkinteger(lua, 1);
    const lua_Integer high = luaL_checkinteger(lua, count);
    const bool any_integer = count == 1 && high == 0;
    luaL_argcheck(lua, low <= high || any_integer, count, "interval is empty");
    // It wraps to 0 for the whole range.
    const uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
    const uint64_t bits = draw(lua);
    lua_pushinteger(lua, (lua_Integer)(choices ? (uint64_t)low + bits % choices : bits));
    return 1;
}

static int seed_random(lua_State *lua)
{
    api_need_hook(lua, "math.randomseed");
    script_of(lua)->random_state = (uint64_t)luaL_checkinteger(lua, 1);
    script_of(lua)->drew_random = true;
    return 0;
}

static void open_base(lua_State *lua)
{
    static const char *const kept[] = {"_VERSION", "assert", "error",    "ipairs",
                                       "rawequal", "select", "tonumber", "type"};
    static const luaL_Reg replaced[] = {
        {"getmetatable", get_metatable}, {"next", order_next},
        {"pairs", order_pairs},          {"pcall", protected_call},
        {"print", printing_print},       {"setmetatable", set_metatable},
        {"tostring", to_string},         {NULL, NULL}};
    lua_pushcfunction(lua, luaopen_base);
    lua_call(lua, 0, 1);
    luaL_newlib(lua, replaced);
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        lua_getfield(lua, -2, kept[i]);
        lua_setfield(lua, -2, kept[i]);
    }
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, LUA_GNAME);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pop(lua, 1);
}

// A null function takes the name away.
static void open_library(lua_State *lua, const char *name, lua_CFunction open,
                         const luaL_Reg *replaced)
{
    luaL_requiref(lua, name, open, true);
    for (; replaced->name; replaced++) {
        if (replaced->func)
            lua_pushcfunction(lua, replaced->func);
        else
            lua_pushnil(lua);
        lua_setfield(lua, -2, replaced->name);
    }
    lua_pop(lua, 1);
}

void sandbox_open(lua_State *lua)
{
    open_base(lua);
    open_library(lua, LUA_MATHLIBNAME, luaopen_math,
                 (luaL_Reg[]){{"random", random_number}, {"randomseed", seed_random}, {0}});
    open_library(
        lua, LUA_STRLIBNAME, luaopen_string,
        (luaL_Reg[]){{"dump", NULL}, {"pack", NULL}, {"packsize", NULL}, {"unpack", NULL}, {0}});
    open_library(lua, LUA_TABLIBNAME, luaopen_table,
                 (luaL_Reg[]){{"list", new_list}, {"sort", order_sort}, {0}});
    open_library(lua, LUA_UTF8LIBNAME, luaopen_utf8, (luaL_Reg[]){{0}});
    costs_apply(lua);
}
