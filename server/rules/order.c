// `pairs`, `next` and `table.sort`, with the same order in every run. Lua's own depend on addresses
// and on the clock.
#include <stdlib.h>
#include <string.h>

#include "rules/script.h"

#define NO_ORDER "keys that are tables or functions have no order to go through them in"

enum {
    KEY_COST = 10,
};

typedef struct key {
    int type;
    bool is_integer;
    /// Wide enough for any integer. For a boolean, 0 or 1.
    long double number;
    const char *text;
    size_t size;
} key;

static bool read_key(lua_State *lua, int index, key *out)
{
    *out = (key){.type = lua_type(lua, index), .is_integer = lua_isinteger(lua, index), .text = ""};
    if (out->type == LUA_TSTRING)
        out->text = lua_tolstring(lua, index, &out->size);
    else if (out->is_integer)
        out->number = (long double)lua_tointeger(lua, index);
    else if (out->type == LUA_TNUMBER)
        out->number = lua_tonumber(lua, index);
    else
        out->number = lua_toboolean(lua, index);
    script_charge(lua, KEY_COST + (double)out->size / BYTES_PER_INSTRUCTION);
    return out->type == LUA_TSTRING || out->type == LUA_TNUMBER || out->type == LUA_TBOOLEAN;
}

static void push_key(lua_State *lua, const key *each)
{
    if (each->type == LUA_TSTRING)
        lua_pushlstring(lua, each->text, each->size);
    else if (each->is_integer)
        lua_pushinteger(lua, (lua_Integer)each->number);
    else if (each->type == LUA_TNUMBER)
        lua_pushnumber(lua, (double)each->number);
    else
        lua_pushboolean(lua, each->number != 0);
}

static int rank(const key *each)
{
    return (each->type == LUA_TSTRING) + 2 * (each->type == LUA_TBOOLEAN);
}

static int compare_keys(const void *left, const void *right)
{
    const key *a = left;
    const key *b = right;
    if (a->type != b->type)
        return rank(a) - rank(b);
    if (a->type != LUA_TSTRING)
        return (a->number > b->number) - (a->number < b->number);
    const int order = memcmp(a->text, b->text, a->size < b->size ? a->size : b->size);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

lua_Integer order_push_keys(lua_State *lua, int index)
{
    const int contents = guard_push_contents(lua, index);
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1))
        count++;
    key *keys = lua_newuserdatauv(lua, count * sizeof *keys, 0);
    lua_pushnil(lua);
    for (key *each = keys; lua_next(lua, contents); lua_pop(lua, 1)) {
        if (!read_key(lua, -2, each++)) {
            lua_settop(lua, contents);
            return -1;
        }
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_key(lua, &keys[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_replace(lua, contents);
    lua_settop(lua, contents);
    return (lua_Integer)count;
}

// Its upvalues are the table, its keys, and how many of those are done.
static int next_pair(lua_State *lua)
{
    const int contents = guard_push_contents(lua, lua_upvalueindex(1));
    for (lua_Integer at = lua_tointeger(lua, lua_upvalueindex(3)) + 1;; at++) {
        lua_settop(lua, contents);
        script_charge(lua, 1);
        if (lua_geti(lua, lua_upvalueindex(2), at) == LUA_TNIL)
            return 1;
        lua_pushinteger(lua, at);
        lua_replace(lua, lua_upvalueindex(3));
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, contents) != LUA_TNIL)
            return 2;
    }
}

int order_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    if (order_push_keys(lua, 1) < 0)
        return luaL_error(lua, NO_ORDER);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

int order_next(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    const bool from_start = lua_isnil(lua, 2);
    key last;
    key least = {.type = LUA_TNIL};
    luaL_argcheck(lua, read_key(lua, 2, &last) || from_start, 2, NO_ORDER);
    const int contents = guard_push_contents(lua, 1);
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1)) {
        key each;
        luaL_argcheck(lua, read_key(lua, -2, &each), 1, NO_ORDER);
        if ((from_start || compare_keys(&each, &last) > 0) &&
            (least.type == LUA_TNIL || compare_keys(&each, &least) < 0))
            least = each;
    }
    if (least.type == LUA_TNIL) {
        lua_pushnil(lua);
        return 1;
    }
    push_key(lua, &least);
    lua_pushvalue(lua, -1);
    lua_rawget(lua, contents);
    return 2;
}

// Sorting. The stack holds the list, the comparison or nil, and a copy of the run being merged.

enum {
    LIST = 1,
    COMPARISON,
    COPY
};

// Of the two values on top.
static bool second_goes_first(lua_State *lua)
{
    script_charge(lua, 4 + (double)(lua_type(lua, -1) == LUA_TSTRING ? lua_rawlen(lua, -1) : 0));
    if (lua_isnil(lua, COMPARISON))
        return lua_compare(lua, -1, -2, LUA_OPLT);
    lua_pushvalue(lua, COMPARISON);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -4);
    lua_call(lua, 2, 1);
    const bool first = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return first;
}

// From `start` up to, but not including, `end`.
static void merge_sort(lua_State *lua, lua_Integer start, lua_Integer end)
{
    if (end - start < 2)
        return;
    const lua_Integer middle = start + (end - start) / 2;
    merge_sort(lua, start, middle);
    merge_sort(lua, middle, end);
    for (lua_Integer i = start; i < middle; i++) {
        lua_geti(lua, LIST, i);
        lua_rawseti(lua, COPY, i - start + 1);
    }
    for (lua_Integer left = start, right = middle, out = start; left < middle; out++) {
        lua_rawgeti(lua, COPY, left - start + 1);
        if (right < end)
            lua_geti(lua, LIST, right);
        if (right < end && second_goes_first(lua)) {
            right++;
        } else {
            lua_settop(lua, COPY + 1);
            left++;
        }
        lua_seti(lua, LIST, out);
        lua_settop(lua, COPY);
    }
}

int order_sort(lua_State *lua)
{
    luaL_checktype(lua, LIST, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnoneornil(lua, COMPARISON) || lua_isfunction(lua, COMPARISON),
                     COMPARISON, "function");
    const lua_Integer count = luaL_len(lua, LIST);
    script_charge(lua, (double)count);
    lua_settop(lua, COMPARISON);
    lua_newtable(lua);
    merge_sort(lua, 1, count + 1);
    return 0;
}
