// Bounds the work of matching a pattern, since Lua's matcher backtracks and cannot be interrupted.
//
// Item by item, it counts the ways in which the matcher can come to each place in the text. Their
// sum is the most steps that it can take, and finding that takes no more than items times places.
#include <string.h>

#include "rules/script.h"

enum {
    STEPS_PER_INSTRUCTION = 2,
    /// Of asking Lua whether a character is in a class.
    QUESTION_COST = 10,
};

// One character, a class or a set, and how often it may come.
typedef struct item {
    const char *start, *end;
    bool optional, repeats;
    /// By character: 0 if not yet known, 1 if it matches, and -1 if not.
    signed char known[256];
} item;

static const char *end_of_class(const char *at, const char *end)
{
    if (*at == '%')
        return end - at > 1 ? at + 2 : end;
    if (*at++ != '[')
        return at;
    at += at < end && *at == '^';
    // The first character of a set is a member even if it is a bracket.
    do
        at += at < end && *at == '%' ? 2 : 1;
    while (at < end && *at != ']');
    return at < end ? at + 1 : end;
}

// Returns where the next begins. What is not a class is taken for one that matches more.
static const char *read_item(const char *at, const char *end, item *out)
{
    *out = (item){.start = at, .end = end_of_class(at, end)};
    const char escaped = (char)(*at == '%' && end - at > 1 ? at[1] : 0);
    if (escaped == 'b' || escaped == 'f' || (escaped >= '0' && escaped <= '9')) {
        memset(out->known, escaped == 'f' ? -1 : 1, sizeof out->known);
        out->optional = out->repeats = true;
        if (escaped == 'b')
            out->end = end - at > 4 ? at + 4 : end;
        else if (escaped == 'f' && out->end < end)
            out->end = end_of_class(out->end, end);
        return out->end;
    }
    if (out->end - at == 1) {
        memset(out->known, *at == '.' ? 1 : -1, sizeof out->known);
        out->known[(unsigned char)*at] = 1;
    }
    const char count = (char)(out->end < end ? *out->end : 0);
    out->optional = count == '*' || count == '-' || count == '?';
    out->repeats = count == '*' || count == '-' || count == '+';
    return out->end + (out->optional || out->repeats);
}

// Lua's own matcher is asked, so that the two cannot disagree.
static bool matches(lua_State *lua, item *class, char character)
{
    signed char *known = &class->known[(unsigned char)character];
    if (*known == 0) {
        const size_t size = (size_t)(class->end - class->start);
        script_charge(lua, QUESTION_COST + (double)size / STEPS_PER_INSTRUCTION);
        lua_getfield(lua, LUA_REGISTRYINDEX, PLAIN_MATCH);
        lua_pushlstring(lua, &character, 1);
        lua_pushlstring(lua, class->start, size);
        lua_call(lua, 2, 1);
        *known = lua_isnil(lua, -1) ? -1 : 1;
        lua_pop(lua, 1);
    }
    return *known > 0;
}

// Turns the ways to each place before the item into those after it. Returns the tests on the way.
static double pass_item(lua_State *lua, item *next, const char *text, size_t size, double *ways)
{
    double tests = 0;
    double arriving = 0;
    for (size_t i = 0; i <= size; i++) {
        const double trying = ways[i] + (next->repeats ? arriving : 0);
        ways[i] = arriving + (next->optional ? ways[i] : 0);
        arriving = trying > 0 && i < size && matches(lua, next, text[i]) ? trying : 0;
        tests += trying;
    }
    return tests;
}

void pattern_charge(lua_State *lua, int index, bool can_anchor)
{
    size_t size = 0;
    size_t pattern_size = 0;
    const char *text = luaL_checklstring(lua, index, &size);
    const char *at = luaL_checklstring(lua, index + 1, &pattern_size);
    const char *const end = at + pattern_size;
    // With a third argument, an anchored match may start at any one place.
    const bool anchored = can_anchor && *at == '^';
    const bool starts_anywhere = !anchored || lua_isnumber(lua, index + 2);
    double *ways = lua_newuserdatauv(lua, (size + 1) * sizeof *ways, 0);
    for (size_t i = 0; i <= size; i++)
        ways[i] = i == 0 || starts_anywhere;
    for (at += anchored; at < end;) {
        if (*at == '(' || *at == ')') {
            at++;
            continue;
        }
        item next;
        at = read_item(at, end, &next);
        const double tests = pass_item(lua, &next, text, size, ways);
        const double steps_each = 1 + (double)(next.end - next.start) / BYTES_PER_INSTRUCTION;
        script_charge(lua, 4 + ((double)size + tests * steps_each) / STEPS_PER_INSTRUCTION);
    }
    lua_pop(lua, 1);
}
