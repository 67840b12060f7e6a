// The table of what each role is granted, and what a token's rooms allow.
#include "room/access.h"

#include "room/access_player.h"
#include "wire/text.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

/// Who may send a request. Each takes in the one before, but for the last two.
typedef enum grant {
    FOR_NOBODY,
    /// Admins, and the players of a room that has no terms on a server that has no secret.
    FOR_CONTROLLERS,
    FOR_PLAYERS,
    FOR_MEMBERS,
    /// It reaches no room, or does so from outside: the token decides.
    FOR_VISITORS,
} grant;

static const grant grants[] = {
    [REQUEST(ACKNOWLEDGE)] = FOR_VISITORS,
    [REQUEST(PING)] = FOR_VISITORS,
    [REQUEST(LIST_ROOMS)] = FOR_VISITORS,
    [REQUEST(CREATE_ROOM)] = FOR_VISITORS,
    [REQUEST(CLOSE_ROOM)] = FOR_VISITORS,
    [REQUEST(JOIN)] = FOR_VISITORS,
    [REQUEST(LEAVE)] = FOR_MEMBERS,
    [REQUEST(LIST_MATERIALS)] = FOR_MEMBERS,
    [REQUEST(CAST_RAY)] = FOR_MEMBERS,
    [REQUEST(CAST_SHAPE)] = FOR_MEMBERS,
    [REQUEST(OVERLAP)] = FOR_MEMBERS,
    [REQUEST(GET_JOINT)] = FOR_MEMBERS,
    [REQUEST(GET_GROUND)] = FOR_MEMBERS,
    [REQUEST(SET_INTEREST)] = FOR_MEMBERS,
    [REQUEST(GET_GAME_STATE)] = FOR_MEMBERS,
    [REQUEST(COMMAND)] = FOR_PLAYERS,
    [REQUEST(GAME_MESSAGE)] = FOR_PLAYERS,
    [REQUEST(PAUSE)] = FOR_CONTROLLERS,
    [REQUEST(RESUME)] = FOR_CONTROLLERS,
    [REQUEST(STEP)] = FOR_CONTROLLERS,
    [REQUEST(SEEK)] = FOR_CONTROLLERS,
    [REQUEST(SET_SPEED)] = FOR_CONTROLLERS,
    [REQUEST(SET_RECORDING)] = FOR_CONTROLLERS,
    [REQUEST(DRAIN)] = FOR_VISITORS,
    [REQUEST(LIST_RECORDINGS)] = FOR_VISITORS,
    [REQUEST(DELETE_RECORDING)] = FOR_VISITORS,
};

static grant grant_for(const Orrery__V1__ClientMessage *request)
{
    const size_t kind = request->request_case;
    return kind < sizeof grants / sizeof *grants ? grants[kind] : FOR_NOBODY;
}

// On arrival

static bool allows_everything(const identity *who)
{
    return who->role != ROLE_STRANGER && !who->claims.rooms.is_listed &&
           !who->claims.templates.is_listed;
}

bool access_allows_room(const identity *who, const char *room, const char *template_name)
{
    return allows_everything(who) || token_names_include(&who->claims.rooms, room) ||
           token_names_include(&who->claims.templates, template_name);
}

bool access_check_room(const identity *who, const char *room, const char *template_name,
                       wire_error *error)
{
    return access_allows_room(who, room, template_name) ||
           forbid(error, "the token does not allow the room %s", wire_quote(room ? room : "").text);
}

bool access_allows_template(const identity *who, const char *template_name)
{
    return allows_everything(who) || token_names_include(&who->claims.templates, template_name);
}

static bool check_join(const identity *who, const Orrery__V1__Join *join, wire_error *error)
{
    if (join->role > who->role)
        return forbid(error, "the token is for the %s role, and cannot join as %s",
                      wire_enum_word(&orrery__v1__role__descriptor, (int)who->role).text,
                      wire_enum_word(&orrery__v1__role__descriptor, (int)join->role).text);
    const char *template_name = join->template_;
    const bool lists_templates = who->claims.templates.is_listed;
    if (template_name && (lists_templates || !join->room))
        return access_allows_template(who, template_name) ||
               forbid(error, "the token does not allow the template %s",
                      wire_quote(template_name).text);
    // Only the room itself can tell whether it was made from one of the token's templates.
    return lists_templates || access_check_room(who, join->room, NULL, error);
}

static bool check_admin(const identity *who, const char *action, wire_error *error)
{
    return who->role == ROLE_ADMIN || forbid(error, "only an admin may %s a room", action);
}

bool access_check_request(const identity *who, const Orrery__V1__ClientMessage *request,
                          wire_error *error)
{
    if (request->request_case == REQUEST(_NOT_SET))
        return wire_fail(error, WIRE_CODE(UNSUPPORTED),
                         "the message holds no request that this server knows");
    if (who->role == ROLE_STRANGER || grant_for(request) == FOR_NOBODY)
        return forbid(error, "no role allows that request");
    switch (request->request_case) {
    case REQUEST(JOIN):
        return identity_check_expiry(who, error) && check_join(who, request->join, error);
    case REQUEST(CREATE_ROOM):
        return identity_check_expiry(who, error) && check_admin(who, "create", error) &&
               access_check_room(who, request->create_room->room, NULL, error);
    case REQUEST(CLOSE_ROOM):
        return identity_check_expiry(who, error) && check_admin(who, "close", error) &&
               (who->claims.templates.is_listed ||
                access_check_room(who, request->close_room->room, NULL, error));
    case REQUEST(DRAIN):
        return identity_check_expiry(who, error) &&
               ((who->role == ROLE_ADMIN && allows_everything(who)) ||
                forbid(error, "only an admin of every room may drain a node"));
    case REQUEST(LIST_ROOMS):
        return identity_check_expiry(who, error);
    case REQUEST(LIST_RECORDINGS):
    case REQUEST(DELETE_RECORDING):
        return identity_check_expiry(who, error) &&
               (who->role == ROLE_ADMIN || forbid(error, "only an admin may manage recordings"));
    default:
        return true;
    }
}

// In a room

access_actor access_actor_for(const identity *who, Orrery__V1__Role joined_role)
{
    return (access_actor){who->user, joined_role, who->role, who->authority != NULL};
}

static bool is_controller(const access_actor *who, const player_terms *terms)
{
    return who->role == ROLE_ADMIN ||
           (who->role == ROLE_PLAYER && !who->is_authenticated && !terms->are_stated);
}

static bool check_visit(const access_actor *who, const player_terms *terms,
                        const Orrery__V1__ClientMessage *request, wire_error *error)
{
    if (request->request_case == REQUEST(CLOSE_ROOM))
        return who->highest_role == ROLE_ADMIN || forbid(error, "only an admin may close a room");
    if (request->request_case != REQUEST(JOIN))
        return forbid(error, "that request is not for a room");
    if (terms->view_radius > 0 && who->highest_role == ROLE_PLAYER &&
        request->join->role != ROLE_PLAYER)
        return forbid(error, "this room hides things from its players (players.view_radius), so a "
                             "player's token cannot join as a spectator");
    return true;
}

static bool check_role(const access_actor *who, const player_terms *terms, grant granted,
                       wire_error *error)
{
    if (granted == FOR_NOBODY || who->role == ROLE_STRANGER)
        return forbid(error, "this client's role does not allow that");
    if (granted == FOR_MEMBERS || is_controller(who, terms))
        return true;
    if (who->role != ROLE_PLAYER)
        return forbid(error, "a spectator can only watch; join as a player");
    return granted == FOR_PLAYERS ||
           forbid(error, "only an admin may control a room's clock or record it");
}

bool access_check_in_room(const access_actor *who, world *simulated,
                          const Orrery__V1__ClientMessage *request, wire_arena *arena,
                          wire_error *error)
{
    const player_terms *terms = world_player_terms(simulated);
    const grant granted = grant_for(request);
    if (granted == FOR_VISITORS)
        return check_visit(who, terms, request, error);
    if (!check_role(who, terms, granted, error))
        return false;
    if (who->role == ROLE_ADMIN)
        return true;
    switch (request->request_case) {
    case REQUEST(GET_GAME_STATE):
        return !request->get_game_state->hidden ||
               forbid(error, "hidden: only an admin may read the private state");
    case REQUEST(GAME_MESSAGE):
        return !request->game_message->to ||
               forbid(error, "to: a player's message goes to the referee");
    case REQUEST(COMMAND):
        return (is_controller(who, terms) ||
                access_check_player(who->user, simulated, request->command, error)) &&
               access_claim_spawn(who->user, request->command, arena, error);
    default:
        return true;
    }
}
