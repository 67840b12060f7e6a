// The table `room`: every command and query of the schema, bodies, players, messages and alarms.
#include <math.h>
#include <string.h>

#include "rules/script.h"
#include "wire/text.h"
#include "world/body_reading.h"

#define PLAYERS "orrery.players"
#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

enum {
    BODY_COST = 100,
    /// A shape may have to be tested against thousands of triangles.
    SHAPE_QUERY_COST = 5 * COMMAND_COST,
    /// A message is copied to every member.
    MESSAGE_COST = 10 * COMMAND_COST,
    MESSAGE_BYTE_COST = 8,
    /// Some 30 years.
    MAX_ALARM_S = 1000000000,
};

void api_need_hook(lua_State *lua, const char *what)
{
    if (!script_of(lua)->loaded)
        luaL_error(lua, "%s can be used only in a hook, such as on_start", what);
}

// For a function of `room`, which first of all calls this.
static rules *enter(lua_State *lua, int argument_count)
{
    api_need_hook(lua, "room");
    lua_settop(lua, argument_count);
    wire_arena_release(&script_of(lua)->arena);
    return script_of(lua);
}

static const char *check_text(lua_State *lua, int index)
{
    size_t size = 0;
    const char *text = luaL_checklstring(lua, index, &size);
    luaL_argcheck(lua, size > 0 && strlen(text) == size && wire_is_utf8(text, size), index,
                  "must be UTF-8 text, and not empty");
    return text;
}

// Commands and queries. The upvalue is the number of the field that the function stands for.

static const ProtobufCFieldDescriptor *read_choice(lua_State *lua, ProtobufCMessage *outer)
{
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field(
        outer->descriptor, (unsigned)lua_tointeger(lua, lua_upvalueindex(1)));
    luaL_checktype(lua, 1, LUA_TTABLE);
    const value_source source = {field->name, NULL, script_line(lua), field->descriptor};
    *(ProtobufCMessage **)((char *)outer + field->offset) = message_from_value(lua, 1, source);
    *(uint32_t *)((char *)outer + field->quantifier_offset) = field->id;
    return field;
}

static void charge_for(lua_State *lua, const Orrery__V1__ClientMessage *request, double cost)
{
    script_charge(lua, cost + COMMAND_COST * (double)world_building_cost(request));
}

static int command(lua_State *lua)
{
    rules *self = enter(lua, 1);
    Orrery__V1__Command wanted = ORRERY__V1__COMMAND__INIT;
    read_choice(lua, &wanted.base);
    Orrery__V1__ClientMessage request = ORRERY__V1__CLIENT_MESSAGE__INIT;
    request.request_case = REQUEST(COMMAND);
    request.command = &wanted;
    charge_for(lua, &request, COMMAND_COST);

    const uint32_t bodies = world_describe(self->world).bodies;
    uint32_t id = 0;
    wire_error error;
    if (!world_apply(self->world, &wanted, &id, &error))
        return luaL_error(lua, "%s", error.message);
    // A rope or a net is many bodies.
    script_charge(lua, COMMAND_COST * fmax((double)world_describe(self->world).bodies - bodies, 0));
    lua_pushinteger(lua, id);
    return id ? 1 : 0;
}

static void push_hits(lua_State *lua, const Orrery__V1__QueryResult *result, bool as_list)
{
    message_push(lua, &result->base);
    if (lua_getfield(lua, -1, "hits") == LUA_TNIL)
        lua_newtable(lua);
    if (!as_list)
        lua_rawgeti(lua, -1, 1);
}

static int query(lua_State *lua)
{
    rules *self = enter(lua, 1);
    Orrery__V1__ClientMessage request = ORRERY__V1__CLIENT_MESSAGE__INIT;
    const char *name = read_choice(lua, &request.base)->name;
    const bool is_overlap = request.request_case == REQUEST(OVERLAP);
    const bool has_shape = is_overlap || request.request_case == REQUEST(CAST_SHAPE);
    charge_for(lua, &request, has_shape ? SHAPE_QUERY_COST : COMMAND_COST);
    Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
    wire_error error;
    if (!world_query(self->world, &request, &self->arena, &reply, &error))
        return luaL_error(lua, "%s: %s", name, error.message);
    if (reply.result_case == ORRERY__V1__REPLY__RESULT_QUERY_RESULT)
        push_hits(lua, reply.query_result, is_overlap);
    else if (reply.result_case == ORRERY__V1__REPLY__RESULT_JOINT_STATE)
        message_push(lua, &reply.joint_state->base);
    else if (reply.ground->has_body)
        message_push(lua, &reply.ground->base);
    else
        lua_pushnil(lua);
    return 1;
}

// Bodies

static void set_vector(lua_State *lua, const char *name, orr_vec3 v)
{
    message_push_numbers(lua, (double[]){v.x, v.y, v.z}, 3);
    lua_setfield(lua, -2, name);
}

static bool push_body(lua_State *lua, const Orrery__V1__Ref *ref)
{
    rules *self = script_of(lua);
    script_charge(lua, BODY_COST);
    wire_arena_release(&self->arena);
    body_reading body;
    if (!world_read_body(self->world, ref, &self->arena, &body))
        return self->arena.exhausted && script_fail_for_memory(lua);
    script_charge(lua, 20 * (double)body.description->n_shapes);
    body.description->n_shapes = 0;
    message_push(lua, &body.description->base);
    const orr_quat turn = body.state.rotation;
    message_push_numbers(lua, (double[]){turn.x, turn.y, turn.z, turn.w}, 4);
    lua_setfield(lua, -2, "rotation");
    set_vector(lua, "position", body.state.position);
    set_vector(lua, "velocity", body.state.velocity);
    set_vector(lua, "angular_velocity", body.state.angular_velocity);
    lua_pushinteger(lua, body.id);
    lua_setfield(lua, -2, "id");
    lua_pushnumber(lua, body.mass);
    lua_setfield(lua, -2, "mass");
    lua_pushboolean(lua, body.state.awake);
    lua_setfield(lua, -2, "awake");
    return true;
}

static Orrery__V1__Ref ref_to_id(uint32_t id)
{
    Orrery__V1__Ref ref = ORRERY__V1__REF__INIT;
    ref.key_case = ORRERY__V1__REF__KEY_ID;
    ref.id = id;
    return ref;
}

void api_push_body(lua_State *lua, uint32_t id)
{
    const Orrery__V1__Ref ref = ref_to_id(id);
    if (push_body(lua, &ref))
        return;
    lua_newtable(lua);
    lua_pushinteger(lua, id);
    lua_setfield(lua, -2, "id");
}

static int body(lua_State *lua)
{
    enter(lua, 1);
    Orrery__V1__Ref ref = ref_to_id(0);
    if (lua_type(lua, 1) == LUA_TSTRING) {
        ref.key_case = ORRERY__V1__REF__KEY_NAME;
        ref.name = (char *)lua_tostring(lua, 1);
    } else {
        luaL_argexpected(lua, lua_isnumber(lua, 1), 1, "name or id");
        const lua_Integer id = luaL_checkinteger(lua, 1);
        ref.id = id > 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
    }
    if (!push_body(lua, &ref))
        lua_pushnil(lua);
    return 1;
}

static int bodies(lua_State *lua)
{
    rules *self = enter(lua, 0);
    const uint32_t count = world_describe(self->world).bodies;
    script_charge(lua, 2.0 * count);
    uint32_t *ids = lua_newuserdatauv(lua, count * sizeof *ids, 0);
    world_list_body_ids(self->world, ids);
    lua_createtable(lua, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        lua_pushinteger(lua, ids[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

// Players

// Pushes a copy of the roster, less `user` if that is not null. Returns its length.
static lua_Integer copy_roster(lua_State *lua, const char *user)
{
    const int roster = script_push_store(lua, PLAYERS);
    lua_Integer count = 0;
    lua_newtable(lua);
    for (lua_Integer i = 1; lua_rawgeti(lua, roster, i) != LUA_TNIL; i++) {
        if (!user || strcmp(lua_tostring(lua, -1), user) != 0)
            lua_rawseti(lua, roster + 1, ++count);
        lua_settop(lua, roster + 1);
    }
    lua_pop(lua, 1);
    lua_remove(lua, roster);
    return count;
}

void api_note_player(lua_State *lua, const char *user, bool present)
{
    const lua_Integer others = copy_roster(lua, user);
    lua_pushstring(lua, present ? user : NULL);
    lua_rawseti(lua, -2, others + 1);
    lua_setfield(lua, LUA_REGISTRYINDEX, PLAYERS);
}

static int players(lua_State *lua)
{
    enter(lua, 0);
    script_charge(lua, 2 * (double)copy_roster(lua, NULL));
    return 1;
}

// The type is at `index`, and the data follows.
static int deliver(lua_State *lua, const char *to, int index)
{
    const rules *self = script_of(lua);
    Orrery__V1__GameMessage message = ORRERY__V1__GAME_MESSAGE__INIT;
    message.to = (char *)to;
    message.type = (char *)check_text(lua, index);
    if (!lua_isnil(lua, index + 1))
        message.json =
            value_to_json(lua, index + 1, (value_source){"data", NULL, script_line(lua), NULL});
    message.has_tick = true;
    message.tick = world_tick(self->world);
    const size_t size = protobuf_c_message_get_packed_size(&message.base);
    script_charge(lua, MESSAGE_COST + MESSAGE_BYTE_COST * (double)size);
    wire_error error;
    if (!game_check_message(&message, &error))
        return luaL_error(lua, "%s", error.message);
    if (self->host.send)
        self->host.send(self->host.user, &message);
    return 0;
}

static int broadcast(lua_State *lua)
{
    enter(lua, 2);
    return deliver(lua, NULL, 1);
}

static int send_to_one(lua_State *lua)
{
    enter(lua, 3);
    return deliver(lua, check_text(lua, 1), 2);
}

// Time

static int tick(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)world_tick(enter(lua, 0)->world));
    return 1;
}

static int set_alarm(lua_State *lua)
{
    const rules *self = enter(lua, 2);
    uint64_t due = UINT64_MAX;
    if (!lua_isnil(lua, 2)) {
        const double seconds = luaL_checknumber(lua, 2);
        luaL_argcheck(lua, seconds >= 0 && seconds <= MAX_ALARM_S, 2, "seconds out of range");
        const double ticks = round(seconds * world_describe(self->world).tick_rate);
        due = world_tick(self->world) + (uint64_t)fmax(ticks, 1);
    }
    state_set_alarm(lua, check_text(lua, 1), due);
    return 0;
}

static void add_choice(lua_State *lua, const ProtobufCFieldDescriptor *field,
                       lua_CFunction carry_out)
{
    lua_pushinteger(lua, field->id);
    lua_pushcclosure(lua, carry_out, 1);
    lua_setfield(lua, -2, field->name);
}

void api_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"body", body},           {"bodies", bodies},
                                         {"players", players},     {"broadcast", broadcast},
                                         {"send", send_to_one},    {"tick", tick},
                                         {"set_alarm", set_alarm}, {NULL, NULL}};
    static const unsigned queries[] = {REQUEST(CAST_RAY), REQUEST(CAST_SHAPE), REQUEST(OVERLAP),
                                       REQUEST(GET_JOINT), REQUEST(GET_GROUND)};
    luaL_newlib(lua, functions);
    const ProtobufCMessageDescriptor *commands = &orrery__v1__command__descriptor;
    for (unsigned i = 0; i < commands->n_fields; i++)
        if ((commands->fields[i].flags & PROTOBUF_C_FIELD_FLAG_ONEOF) &&
            commands->fields[i].id != ORRERY__V1__COMMAND__ACTION_SET_GAME_STATE)
            add_choice(lua, &commands->fields[i], command);
    const ProtobufCMessageDescriptor *requests = &orrery__v1__client_message__descriptor;
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        add_choice(lua, protobuf_c_message_descriptor_get_field(requests, queries[i]), query);
    lua_pushinteger(lua, world_describe(script_of(lua)->world).tick_rate);
    lua_setfield(lua, -2, "tick_rate");
    lua_setglobal(lua, "room");
}
