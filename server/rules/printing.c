// A script's `print`: one harmless line at a time, and not too many.
#include <string.h>

#include "rules/script.h"
#include "wire/text.h"

/// Lines that wait for a host.
#define UNSENT "orrery.unsent"

enum {
    LINES_PER_SECOND = 10,
    BURST_LINES = 50,
    MAX_LINE_BYTES = 512,
};

void printing_escape(char *out, size_t capacity, const char *text, size_t size)
{
    static const char longest[] = "\\x00";
    const char *const last = out + capacity - sizeof longest;
    for (size_t done = 0; done < size && out <= last;) {
        uint32_t character = 0;
        const size_t length = wire_utf8_next(text + done, size - done, &character);
        if (length == 0 || wire_is_control(character)) {
            out += snprintf(out, sizeof longest, "\\x%02x", (unsigned char)text[done++]);
        } else {
            memcpy(out, text + done, length);
            out += length;
            done += length;
        }
    }
    *out = '\0';
}

// Puts the place before the text on top.
static void emit(lua_State *lua)
{
    const rules *self = script_of(lua);
    lua_pushfstring(lua, "%s:%d: ", self->name, script_line(lua));
    lua_insert(lua, -2);
    lua_concat(lua, 2);
    char line[MAX_LINE_BYTES];
    printing_escape(line, sizeof line, lua_tostring(lua, -1), lua_rawlen(lua, -1));
    if (self->host.print) {
        self->host.print(self->host.user, line);
        return;
    }
    const int unsent = script_push_store(lua, UNSENT);
    lua_pushstring(lua, line);
    lua_rawseti(lua, unsent, (lua_Integer)lua_rawlen(lua, unsent) + 1);
}

int printing_print(lua_State *lua)
{
    rules *self = script_of(lua);
    const int count = lua_gettop(lua);
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    for (int i = 1; i <= count; i++) {
        script_charge(lua, 20);
        luaL_addstring(&text, i > 1 ? " " : "");
        sandbox_push_text(lua, i, NULL);
        luaL_addvalue(&text);
    }
    luaL_pushresult(&text);

    const uint64_t now =
        world_tick(self->world) * LINES_PER_SECOND / world_describe(self->world).tick_rate;
    if (self->printed_until < now)
        self->printed_until = now;
    if (self->printed_until - now >= BURST_LINES)
        return 0;
    emit(lua);
    const bool is_last = ++self->printed_until - now == BURST_LINES;
    if (is_last && !self->warned_of_printing) {
        self->warned_of_printing = true;
        lua_pushfstring(lua, "from here on, lines over %d a second are left out", LINES_PER_SECOND);
        emit(lua);
    }
    return 0;
}

int printing_flush(lua_State *lua)
{
    const rules_host *host = &script_of(lua)->host;
    const int unsent = script_push_store(lua, UNSENT);
    for (lua_Integer i = 1; lua_rawgeti(lua, unsent, i) != LUA_TNIL; i++) {
        host->print(host->user, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, UNSENT);
    return 0;
}
