// Plain data, between Lua and JSON. Integers and floats stay what they were.
#include <math.h>
#include <string.h>

#include "rules/script.h"
#include "wire/escape.h"
#include "wire/json_names.h"
#include "wire/text.h"

enum {
    VALUE_COST = 5,
    FLOAT_COST = 50,
};

// Where a value is within the whole.
typedef struct place {
    const struct place *outer;
    /// That it is in.
    const void *table;
    /// Null in a list.
    const char *key;
    lua_Integer index;
    int depth;
    /// What the schema has here, if anything.
    const ProtobufCMessageDescriptor *descriptor;
    bool is_list;
} place;

typedef struct writer {
    lua_State *lua;
    value_source source;
    char *text;
    size_t size;
} writer;

static void push_path(const writer *self, const place *at)
{
    lua_State *lua = self->lua;
    if (!at->outer) {
        lua_pushfstring(lua, self->source.key ? "%s.%s" : "%s", self->source.name,
                        self->source.key);
        return;
    }
    push_path(self, at->outer);
    if (at->key)
        lua_pushfstring(lua, ".%s", at->key);
    else
        lua_pushfstring(lua, "[%I]", at->index);
    lua_concat(lua, 2);
}

static void refuse(const writer *self, const place *at, const char *cause)
{
    push_path(self, at);
    script_fail_at(self->lua, self->source.line, "%s: %s", lua_tostring(self->lua, -1), cause);
}

static void put(writer *self, const char *text)
{
    const size_t size = strlen(text);
    if (size > GAME_MAX_VALUE_BYTES - self->size)
        refuse(self, &(place){0},
               lua_pushfstring(self->lua, "is over the limit of %d bytes as JSON",
                               GAME_MAX_VALUE_BYTES));
    memcpy(self->text + self->size, text, size + 1);
    self->size += size;
}

static void write_string(writer *self, int index, const place *at)
{
    size_t size = 0;
    const char *text = lua_tolstring(self->lua, index, &size);
    script_charge(self->lua, (double)size);
    if (!wire_is_utf8(text, size))
        refuse(self, at, "has text that is not UTF-8");
    put(self, "\"");
    for (size_t done = 0; done < size;) {
        const wire_escaped next = wire_escape(text + done, size - done);
        put(self, next.text);
        done += next.source_size;
    }
    put(self, "\"");
}

static void write_number(writer *self, int index, const place *at)
{
    if (lua_isinteger(self->lua, index)) {
        wire_word digits;
        snprintf(digits.text, sizeof digits.text, LUA_INTEGER_FMT, lua_tointeger(self->lua, index));
        put(self, digits.text);
        return;
    }
    script_charge(self->lua, FLOAT_COST);
    const double number = lua_tonumber(self->lua, index);
    if (!isfinite(number))
        refuse(self, at,
               isnan(number) ? "must be finite, got NaN" : "must be finite, got infinity");
    const wire_word digits = wire_number(number);
    put(self, digits.text);
    if (!strpbrk(digits.text, ".eE"))
        put(self, ".0");
}

static void write_value(writer *self, int index, const place *at);

// For the key on top, which is the one numbered `inner->index`.
static void write_key(writer *self, const place *at, place *inner)
{
    size_t size = 0;
    inner->key = lua_tolstring(self->lua, -1, &size);
    if (strlen(inner->key) != size)
        refuse(self, at, "has a key with a NUL character");
    write_string(self, -1, at);
    put(self, ":");
    wire_error left_to_the_reader;
    const ProtobufCFieldDescriptor *field =
        at->descriptor ? wire_find_field(at->descriptor, inner->key, &left_to_the_reader) : NULL;
    inner->descriptor = field && field->type == PROTOBUF_C_TYPE_MESSAGE ? field->descriptor : NULL;
    inner->is_list = field && field->label == PROTOBUF_C_LABEL_REPEATED;
}

static void check_table(const writer *self, int index, const place *at)
{
    lua_State *lua = self->lua;
    for (const place *outer = at; outer; outer = outer->outer)
        if (outer->table == lua_topointer(lua, index))
            refuse(self, at, "is a table that contains itself");
    if (at->depth >= GAME_MAX_DEPTH)
        refuse(self, at, lua_pushfstring(lua, "is nested more than %d deep", GAME_MAX_DEPTH));
    // A message is only read, but state would come back without its metatable.
    if (guard_push_meta(lua, index, META_GIVEN) != LUA_TNIL && self->source.key)
        refuse(self, at, "has a metatable, and so is not plain data");
    lua_pop(lua, 1);
}

static void write_table(writer *self, int index, const place *at)
{
    static const char bad_keys[] = "has mixed keys; they must be all strings, or 1, 2, 3... with "
                                   "no gap (use tostring for an id)";
    lua_State *lua = self->lua;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    check_table(self, index, at);
    const int contents = guard_push_contents(lua, index);
    const lua_Integer count = order_push_keys(lua, index);
    if (count < 0)
        refuse(self, at, bad_keys);
    const int keys = contents + 1;
    const bool is_list =
        count ? lua_rawgeti(lua, keys, 1) == LUA_TNUMBER : at->is_list || guard_is_list(lua, index);
    put(self, is_list ? "[" : "{");
    for (lua_Integer i = 1; i <= count; i++) {
        place inner = {at,   lua_topointer(lua, index), NULL, i, at->depth + 1, at->descriptor,
                       false};
        lua_settop(lua, keys);
        const int type = lua_rawgeti(lua, keys, i);
        if (is_list ? !lua_isinteger(lua, -1) || lua_tointeger(lua, -1) != i : type != LUA_TSTRING)
            refuse(self, at, bad_keys);
        put(self, i > 1 ? "," : "");
        if (!is_list)
            write_key(self, at, &inner);
        lua_rawget(lua, contents);
        write_value(self, keys + 1, &inner);
    }
    put(self, is_list ? "]" : "}");
    lua_settop(lua, contents - 1);
}

static void write_value(writer *self, int index, const place *at)
{
    script_charge(self->lua, VALUE_COST);
    switch (lua_type(self->lua, index)) {
    case LUA_TNIL:
        put(self, "null");
        break;
    case LUA_TBOOLEAN:
        put(self, lua_toboolean(self->lua, index) ? "true" : "false");
        break;
    case LUA_TNUMBER:
        write_number(self, index, at);
        break;
    case LUA_TSTRING:
        write_string(self, index, at);
        break;
    case LUA_TTABLE:
        write_table(self, index, at);
        break;
    default:
        refuse(self, at, "is a function, and so is not plain data");
    }
}

char *value_to_json(lua_State *lua, int index, value_source source)
{
    wire_arena *arena = &script_of(lua)->arena;
    wire_arena_release(arena);
    writer self = {lua, source, wire_arena_allocate(arena, GAME_MAX_VALUE_BYTES + 1, 1), 0};
    if (!self.text)
        script_fail_for_memory(lua);
    else
        write_value(&self, lua_absindex(lua, index), &(place){.descriptor = source.descriptor});
    return self.text;
}

// Reading

static void push_json(lua_State *lua, json_t *json, value_table_fn *on_table, const void *user);

static void push_table(lua_State *lua, json_t *json, value_table_fn *on_table, const void *user)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_createtable(lua, (int)json_array_size(json), (int)json_object_size(json));
    for (size_t i = 0; i < json_array_size(json); i++) {
        // A nil would end the list.
        json_t *item = json_array_get(json, i);
        push_json(lua, json_is_null(item) ? json_false() : item, on_table, user);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        push_json(lua, json_object_iter_value(at), on_table, user);
        lua_setfield(lua, -2, json_object_iter_key(at));
    }
    if (on_table)
        on_table(lua, user);
    if (json_is_array(json))
        guard_mark_list(lua, -1);
}

static void push_json(lua_State *lua, json_t *json, value_table_fn *on_table, const void *user)
{
    if (json_is_array(json) || json_is_object(json))
        push_table(lua, json, on_table, user);
    else if (json_is_string(json))
        lua_pushlstring(lua, json_string_value(json), json_string_length(json));
    else if (json_is_integer(json))
        lua_pushinteger(lua, json_integer_value(json));
    else if (json_is_real(json))
        lua_pushnumber(lua, json_real_value(json));
    else if (json_is_boolean(json))
        lua_pushboolean(lua, json_is_true(json));
    else
        lua_pushnil(lua);
}

void value_push_json(lua_State *lua, const char *json, value_table_fn *on_table, const void *user)
{
    rules *self = script_of(lua);
    const char *text = json ? json : "null";
    if (!wire_json_tree_load(&self->parsed, text, strlen(text), JSON_DECODE_ANY | JSON_ALLOW_NUL,
                             NULL))
        script_fail_for_memory(lua);
    push_json(lua, self->parsed.root, on_table, user);
    wire_json_tree_release(&self->parsed);
}
