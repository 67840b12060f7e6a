// Messages as tables that read like a scene file. Tables go through that file's own reader.
#include <string.h>

#include "rules/script.h"
#include "wire/field.h"
#include "wire/json.h"
#include "wire/text.h"

ProtobufCMessage *message_from_value(lua_State *lua, int index, value_source source)
{
    const char *json = value_to_json(lua, index, source);
    wire_error error;
    ProtobufCMessage *message = wire_json_read(source.descriptor, source.name, json, strlen(json),
                                               &script_of(lua)->arena, &error);
    if (!message)
        script_fail_at(lua, source.line, "%s", error.message);
    return message;
}

void message_push_numbers(lua_State *lua, const double *numbers, size_t count)
{
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static void push_value(lua_State *lua, const ProtobufCFieldDescriptor *field, const void *value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT32:
        lua_pushinteger(lua, *(const uint32_t *)value);
        break;
    case PROTOBUF_C_TYPE_UINT64:
        lua_pushinteger(lua, *(const int64_t *)value);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        lua_pushnumber(lua, *(const double *)value);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        lua_pushboolean(lua, *(const protobuf_c_boolean *)value);
        break;
    case PROTOBUF_C_TYPE_STRING:
        lua_pushstring(lua, *(const char *const *)value);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        lua_pushstring(lua, wire_enum_word(field->descriptor, *(const int *)value).text);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        message_push(lua, *(const ProtobufCMessage *const *)value);
        break;
    default:
        lua_pushnil(lua);
    }
}

static void push_field(lua_State *lua, const ProtobufCFieldDescriptor *field, wire_values values)
{
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        push_value(lua, field, values.first);
        return;
    }
    lua_createtable(lua, (int)values.count, 0);
    for (size_t i = 0; i < values.count; i++) {
        push_value(lua, field, wire_value_at(values, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void message_push(lua_State *lua, const ProtobufCMessage *message)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_newtable(lua);
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const wire_values values = wire_field_values(message, field);
        if (values.count == 0)
            continue;
        push_field(lua, field, values);
        if (message->descriptor == &orrery__v1__ref__descriptor) {
            lua_remove(lua, -2);
            return;
        }
        lua_setfield(lua, -2, field->name);
    }
}
