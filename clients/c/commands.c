// Builds the commands that change a room's world.
#include "requests.h"

/// Sends `payload` as a command's `field`, whose upper-case spelling is `ACTION`.
#define COMMAND(client, ACTION, field, payload)                                                    \
    send_command((client), &(Orrery__V1__Command){                                                 \
                               .base = PROTOBUF_C_MESSAGE_INIT(&orrery__v1__command__descriptor),  \
                               .action_case = ORRERY__V1__COMMAND__ACTION_##ACTION,                \
                               .field = (payload)})

static uint64_t send_command(orr_client *client, Orrery__V1__Command *command)
{
    if (client->aimed_tick > 0) {
        command->has_tick = true;
        command->tick = client->aimed_tick;
    }
    client->aimed_tick = 0;
    return REQUEST(client, COMMAND, command, command);
}

// A command that cannot be read uses up the aim all the same.
static uint64_t send_none(orr_client *client)
{
    client->aimed_tick = 0;
    return 0;
}

void orr_client_aim_next(orr_client *client, uint64_t tick)
{
    client->aimed_tick = tick;
}

uint64_t orr_client_command(orr_client *client, const char *command_json)
{
    wire_arena arena = {0};
    Orrery__V1__Command *command =
        read_json(client, &orrery__v1__command__descriptor, "command", command_json, 0, &arena);
    uint64_t request = command ? send_command(client, command) : send_none(client);
    wire_arena_release(&arena);
    return request;
}

uint64_t orr_client_spawn(orr_client *client, const char *body_json)
{
    wire_arena arena = {0};
    Orrery__V1__Body *body =
        read_json(client, &orrery__v1__body__descriptor, "body", body_json, 0, &arena);
    uint64_t request = body ? COMMAND(client, SPAWN, spawn, body) : send_none(client);
    wire_arena_release(&arena);
    return request;
}

uint64_t orr_client_remove(orr_client *client, orr_client_ref body)
{
    Orrery__V1__Ref ref = make_ref(body);
    Orrery__V1__Remove removal = ORRERY__V1__REMOVE__INIT;
    removal.target_case = ORRERY__V1__REMOVE__TARGET_BODY;
    removal.body = &ref;
    return COMMAND(client, REMOVE, remove, &removal);
}

uint64_t orr_client_impulse(orr_client *client, orr_client_ref body, const double linear[3],
                            const double point[3], const double angular[3])
{
    Orrery__V1__Ref ref = make_ref(body);
    Orrery__V1__Impulse impulse = ORRERY__V1__IMPULSE__INIT;
    impulse.body = &ref;
    SET_NUMBERS(impulse, linear, 3);
    SET_NUMBERS(impulse, point, 3);
    SET_NUMBERS(impulse, angular, 3);
    return COMMAND(client, IMPULSE, impulse, &impulse);
}

uint64_t orr_client_set_force(orr_client *client, orr_client_ref body, const double force[3],
                              const double torque[3])
{
    Orrery__V1__Ref ref = make_ref(body);
    Orrery__V1__SetForce push = ORRERY__V1__SET_FORCE__INIT;
    push.body = &ref;
    SET_NUMBERS(push, force, 3);
    SET_NUMBERS(push, torque, 3);
    return COMMAND(client, SET_FORCE, set_force, &push);
}

uint64_t orr_client_set_state(orr_client *client, orr_client_ref body, const double position[3],
                              const double rotation[4], const double velocity[3],
                              const double angular_velocity[3])
{
    Orrery__V1__Ref ref = make_ref(body);
    Orrery__V1__SetState state = ORRERY__V1__SET_STATE__INIT;
    state.body = &ref;
    SET_NUMBERS(state, position, 3);
    SET_NUMBERS(state, rotation, 4);
    SET_NUMBERS(state, velocity, 3);
    SET_NUMBERS(state, angular_velocity, 3);
    return COMMAND(client, SET_STATE, set_state, &state);
}

uint64_t orr_client_steer(orr_client *client, orr_client_ref character, const double velocity[3],
                          bool jump)
{
    Orrery__V1__Ref ref = make_ref(character);
    Orrery__V1__Steer steer = ORRERY__V1__STEER__INIT;
    steer.body = &ref;
    SET_NUMBERS(steer, velocity, 3);
    steer.has_jump = steer.jump = jump;
    return COMMAND(client, STEER, steer, &steer);
}

uint64_t orr_client_move_to(orr_client *client, orr_client_ref body, const double position[3],
                            const double rotation[4], double duration_s)
{
    Orrery__V1__Ref ref = make_ref(body);
    Orrery__V1__MoveTo move = ORRERY__V1__MOVE_TO__INIT;
    move.body = &ref;
    SET_NUMBERS(move, position, 3);
    SET_NUMBERS(move, rotation, 4);
    move.has_duration = duration_s != 0;
    move.duration = duration_s;
    return COMMAND(client, MOVE_TO, move_to, &move);
}

uint64_t orr_client_set_motor(orr_client *client, orr_client_ref joint, double speed,
                              double max_force)
{
    Orrery__V1__Ref ref = make_ref(joint);
    Orrery__V1__Motor motor = ORRERY__V1__MOTOR__INIT;
    motor.has_speed = true;
    motor.speed = speed;
    motor.has_max_force = !(max_force < 0);
    motor.max_force = max_force;
    Orrery__V1__SetJoint change = ORRERY__V1__SET_JOINT__INIT;
    change.joint = &ref;
    change.motor = &motor;
    return COMMAND(client, SET_JOINT, set_joint, &change);
}

uint64_t orr_client_set_game_state(orr_client *client, const char *key, const char *json,
                                   bool hidden)
{
    Orrery__V1__SetGameState change = ORRERY__V1__SET_GAME_STATE__INIT;
    change.key = (char *)key;
    change.json = (char *)json;
    change.has_hidden = change.hidden = hidden;
    return COMMAND(client, SET_GAME_STATE, set_game_state, &change);
}
