// Makes each library function that loops in C pay beforehand for the most that it can do. What one
// allocates is paid for as it goes.
#include <math.h>
#include <string.h>

#include "rules/script.h"

static double size_of(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TSTRING ? (double)lua_rawlen(lua, index) : 0;
}

// The library's functions have no upvalues, so the one that is wrapped can run in this frame.
static int proceed(lua_State *lua, double instructions)
{
    script_charge(lua, fmax(instructions, 0));
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int scan(lua_State *lua)
{
    return proceed(lua, size_of(lua, 1) / BYTES_PER_INSTRUCTION);
}

static int repeat(lua_State *lua)
{
    const double count = (double)luaL_checkinteger(lua, 2);
    const double piece = size_of(lua, 1) + size_of(lua, 3);
    if (count * piece - size_of(lua, 3) > MAX_STRING_BYTES)
        script_of(lua)->budget.made_long_string = true;
    // With nothing to repeat, it allocates nothing and still loops.
    return proceed(lua, piece > 0 ? count / BYTES_PER_INSTRUCTION / 4 : count);
}

static int format(lua_State *lua)
{
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &size);
    for (const char *at = text; (at = memchr(at, '%', size - (size_t)(at - text))) != NULL;) {
        at += 1 + strspn(at + 1, "-+ #0123456789.");
        luaL_argcheck(lua, *at != 'p', 1, "%p would differ from run to run");
        at += *at == '%';
    }
    double cost = 0;
    for (int i = 1; i <= lua_gettop(lua); i++) {
        if (lua_istable(lua, i) || lua_isfunction(lua, i)) {
            sandbox_push_text(lua, i, NULL);
            lua_replace(lua, i);
        }
        cost += 20 + size_of(lua, i) / BYTES_PER_INSTRUCTION;
    }
    return proceed(lua, cost);
}

static int match(lua_State *lua)
{
    pattern_charge(lua, 1, true);
    return proceed(lua, 0);
}

static int match_all(lua_State *lua)
{
    pattern_charge(lua, 1, false);
    return proceed(lua, 0);
}

static int substitute(lua_State *lua)
{
    pattern_charge(lua, 1, true);
    return proceed(lua, (size_of(lua, 1) + 1) * size_of(lua, 3) / BYTES_PER_INSTRUCTION);
}

static int find(lua_State *lua)
{
    if (!lua_toboolean(lua, 4))
        return match(lua);
    return proceed(lua, size_of(lua, 1) * (1 + size_of(lua, 2) / BYTES_PER_INSTRUCTION) /
                            BYTES_PER_INSTRUCTION);
}

// From the argument at `first` to the next one, which default to the whole list.
static double span(lua_State *lua, int first)
{
    const lua_Integer last =
        lua_isnoneornil(lua, first + 1) ? luaL_len(lua, 1) : luaL_checkinteger(lua, first + 1);

    const lua_Integer start = luaL_optinteger(lua, first, 1);
    return last < start ? 0 : (double)((uint64_t)last - (uint64_t)start) + 1;
}

static int concatenate(lua_State *lua)
{
    return proceed(lua, 4 * span(lua, 3));
}

static int copy(lua_State *lua)
{
    return proceed(lua, span(lua, 2));
}

static int shift(lua_State *lua, bool has_position)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    return proceed(lua,
                   has_position ? (double)luaL_len(lua, 1) - (double)luaL_checkinteger(lua, 2) : 0);
}

static int insert(lua_State *lua)
{
    return shift(lua, lua_gettop(lua) > 2);
}

static int take_out(lua_State *lua)
{
    return shift(lua, !lua_isnoneornil(lua, 2));
}

static void wrap(lua_State *lua, const char *library, const luaL_Reg *wrappers)
{
    lua_getglobal(lua, library);
    for (; wrappers->name; wrappers++) {
        lua_getfield(lua, -1, wrappers->name);
        lua_pushcclosure(lua, wrappers->func, 1);
        lua_setfield(lua, -2, wrappers->name);
    }
    lua_pop(lua, 1);
}

void costs_apply(lua_State *lua)
{
    static const luaL_Reg strings[] = {
        {"byte", scan},       {"find", find},  {"format", format}, {"gmatch", match_all},
        {"gsub", substitute}, {"lower", scan}, {"match", match},   {"rep", repeat},
        {"reverse", scan},    {"upper", scan}, {NULL, NULL}};
    static const luaL_Reg tables[] = {{"concat", concatenate}, {"insert", insert}, {"move", copy},
                                      {"remove", take_out},    {"unpack", copy},   {NULL, NULL}};
    static const luaL_Reg texts[] = {{"codepoint", scan}, {"len", scan}, {"offset", scan}, {0}};
    lua_getglobal(lua, "string");
    lua_getfield(lua, -1, "match");
    lua_setfield(lua, LUA_REGISTRYINDEX, PLAIN_MATCH);
    lua_pop(lua, 1);
    wrap(lua, "string", strings);
    wrap(lua, "table", tables);
    wrap(lua, "utf8", texts);
    wrap(lua, LUA_GNAME, (luaL_Reg[]){{"tonumber", scan}, {0}});
}
