// Holds a player's command to the room's terms: its kind, its bodies, and how hard it pushes.
#include "room/access_player.h"

#include <string.h>

#define ACTION(name) ORRERY__V1__COMMAND__ACTION_##name

// Turning has no limit of its own: the most is what the largest push would do at the body's edge.

static bool check_impulse(const trial *self, const Orrery__V1__Impulse *impulse)
{
    body_facts body;
    if (!access_check_body(self, "body", impulse->body, RIGHT_TO_PUSH, &body) ||
        !ALLOW_ONLY(self, impulse, "body", "linear", "point", "angular"))
        return false;
    const double most = self->terms->max_impulse;
    const orr_vec3 linear = VECTOR_OF(impulse, linear);
    orr_vec3 angular = VECTOR_OF(impulse, angular);
    if (impulse->n_point) {
        const orr_vec3 lever = world_difference(VECTOR_OF(impulse, point), body.centre_of_mass);
        angular = world_add_scaled(angular, 1, world_cross(lever, linear));
    }
    // A particle cannot turn, wherever it is struck.
    return access_check_amount(self, "linear", "an impulse", access_length(linear), most,
                               "max_impulse") &&
           (body.bulk.arm == 0 ||
            access_check_amount(self, impulse->n_point ? "point" : "angular", "an angular impulse",
                                access_length(angular), most * body.bulk.arm, "max_impulse"));
}

static bool check_set_force(const trial *self, const Orrery__V1__SetForce *set)
{
    body_facts body;
    const double most = self->terms->max_force;
    return access_check_body(self, "body", set->body, RIGHT_TO_PUSH, &body) &&
           ALLOW_ONLY(self, set, "body", "force", "torque") &&
           access_check_amount(self, "force", "a force", access_length(VECTOR_OF(set, force)), most,
                               "max_force") &&
           access_check_amount(self, "torque", "a torque", access_length(VECTOR_OF(set, torque)),
                               most * body.bulk.arm, "max_force");
}

// The character's own settings bound its speed and strength.
static bool check_steer(const trial *self, const Orrery__V1__Steer *steer)
{
    body_facts body;
    return access_check_body(self, "body", steer->body, RIGHT_TO_PUSH, &body) &&
           ALLOW_ONLY(self, steer, "body", "velocity", "jump");
}

static bool check_set_state(const trial *self, const Orrery__V1__SetState *set)
{
    body_facts body;
    return access_check_body(self, "body", set->body, RIGHT_TO_CHANGE, &body) &&
           ALLOW_ONLY(self, set, "body", "position", "rotation", "angle", "velocity",
                      "angular_velocity") &&
           access_check_speed(self, "velocity", access_length(VECTOR_OF(set, velocity)),
                              body.bulk) &&
           access_check_speed(self, "angular_velocity",
                              access_length(VECTOR_OF(set, angular_velocity)) * body.bulk.arm,
                              body.bulk);
}

/// How far a point at unit distance from the axis is moved, in a straight line.
static double chord_of_turn(orr_quat from, const double to[4])
{
    const orr_quat back = {-from.x, -from.y, -from.z, from.w};
    const orr_quat turn =
        world_compose(world_normalise((orr_quat){to[0], to[1], to[2], to[3]}), back);
    return 2 * access_length((orr_vec3){turn.x, turn.y, turn.z});
}

static bool check_move_to(const trial *self, const Orrery__V1__MoveTo *move)
{
    body_facts body;
    if (!access_check_body(self, "body", move->body, RIGHT_TO_PUSH, &body) ||
        !ALLOW_ONLY(self, move, "body", "position", "rotation", "angle", "duration"))
        return false;
    const double tick_s = 1.0 / world_describe(self->world).tick_rate;
    const double duration_s = move->duration > tick_s ? move->duration : tick_s;
    const double way =
        move->n_position ? world_distance(VECTOR_OF(move, position), body.position) : 0;
    const double turn = move->n_rotation == 4 ? chord_of_turn(body.rotation, move->rotation) : 0;
    return access_check_speed(self, "position", way / duration_s, body.bulk) &&
           access_check_speed(self, "rotation", turn * body.bulk.arm / duration_s, body.bulk);
}

static bool check_remove(const trial *self, const Orrery__V1__Remove *remove)
{
    body_facts body;
    switch (remove->target_case) {
    case ORRERY__V1__REMOVE__TARGET_BODY:
        return access_check_body(self, "body", remove->body, RIGHT_TO_CHANGE, &body);
    case ORRERY__V1__REMOVE__TARGET_JOINT:
        return access_check_remove_joint(self, remove->joint);
    default:
        return forbid(self->error, "a player may remove only a body or a joint");
    }
}

static bool check_action(const trial *self, const Orrery__V1__Command *command)
{
    switch (command->action_case) {
    case ACTION(SPAWN):
        return access_check_spawn(self, command->spawn);
    case ACTION(REMOVE):
        return check_remove(self, command->remove);
    case ACTION(IMPULSE):
        return check_impulse(self, command->impulse);
    case ACTION(SET_FORCE):
        return check_set_force(self, command->set_force);
    case ACTION(STEER):
        return check_steer(self, command->steer);
    case ACTION(SET_STATE):
        return check_set_state(self, command->set_state);
    case ACTION(MOVE_TO):
        return check_move_to(self, command->move_to);
    case ACTION(SET_BODY):
        return access_check_set_body(self, command->set_body);
    case ACTION(SET_SHAPE):
        return access_check_set_shape(self, command->set_shape);
    case ACTION(ADD_JOINT):
        return access_check_add_joint(self, command->add_joint);
    case ACTION(SET_JOINT):
        return access_check_set_joint(self, command->set_joint);
    default:
        return forbid(self->error, "is only for admins");
    }
}

bool access_check_player(const char *user, world *simulated, const Orrery__V1__Command *command,
                         wire_error *error)
{
    // The limits on a message and on a joint's description bound it.
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const trial self = {user, simulated, world_player_terms(simulated), &arena, error};
    if (!player_commands_include(self.terms->commands, command->action_case)) {
        forbid(error, "this room does not allow its players that command (players.commands)");
        return world_error_in_choice(&command->base, command->action_case, error);
    }
    const Orrery__V1__Command *spelt_out = world_spell_out(simulated, command, &arena, error);
    const bool allowed =
        spelt_out && (check_action(&self, spelt_out) ||
                      world_error_in_choice(&command->base, command->action_case, error));
    wire_arena_release(&arena);
    return allowed;
}

bool access_claim_spawn(const char *user, Orrery__V1__Command *command, wire_arena *arena,
                        wire_error *error)
{
    if (command->action_case != ACTION(SPAWN) || command->spawn->owner)
        return true;
    char *owner = wire_arena_allocate(arena, strlen(user) + 1, 1);
    if (!owner)
        return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
    command->spawn->owner = memcpy(owner, user, strlen(user) + 1);
    return true;
}
