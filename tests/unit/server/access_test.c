// What each role may ask for, and which rooms a token opens, through the whole server.
#include <string.h>

#include "room/access.h"
#include "unit/server/badge.h"

#define STATED "'players': {},"
#define GENEROUS                                                                                   \
    "'players': {'commands': ['spawn', 'remove', 'impulse', 'set_force', 'steer', 'set_state', "   \
    "'move_to', 'set_body', 'set_shape', 'add_joint', 'set_joint']},"
#define WALKER                                                                                     \
    "'character': {}, 'mass': 80, 'shapes': [{'capsule': {'radius': 0.3, 'half_height': 0.5}}]"
#define BODIES                                                                                     \
    "'bodies': [{'name': 'mine', 'owner': 'ann', " BALL "},"                                       \
    "{'name': 'spare', 'owner': 'ann', 'position': [2, 0, 0], " BALL "},"                          \
    "{'name': 'walker', 'owner': 'ann', 'position': [4, 0, 0], " WALKER "},"                       \
    "{'name': 'lift', 'owner': 'ann', 'position': [6, 0, 0], 'motion': 'kinematic', " CUBE "}],"   \
    "'joints': [{'name': 'axle', 'a': 'mine', 'b': 'spare',"                                       \
    "            'hinge': {'anchor': [1, 0, 0], 'axis': [1, 0, 0]}}]"
#define PARTICLES "'system': 'particles'"
#define PROBE "'shape': {'sphere': {'radius': 1}}"

/// The least that a client must be for a request to succeed.
typedef enum standing {
    SPECTATOR,
    PLAYER,
    /// In a room that lists every command that players can be given.
    FAVOURED_PLAYER,
    /// On a server with no secret, in a room with no terms.
    TRUSTED_PLAYER,
    ADMIN,
} standing;

typedef struct row {
    /// Of a request or a command.
    const char *name;
    const char *json;
    standing least;
    /// Null for BODIES.
    const char *scene;
} row;

// Each is well formed, so that only the check can refuse it.
static const row commands[] = {
    {"spawn", "{'position': [0, 9, 0], " BALL "}", PLAYER, NULL},
    {"remove", "{'body': 'mine'}", PLAYER, NULL},
    {"impulse", "{'body': 'mine', 'linear': [1, 0, 0]}", PLAYER, NULL},
    {"set_force", "{'body': 'mine', 'force': [1, 0, 0]}", PLAYER, NULL},
    {"steer", "{'body': 'walker', 'velocity': [1, 0, 0]}", PLAYER, NULL},
    {"set_state", "{'body': 'mine', 'position': [0, 1, 0]}", FAVOURED_PLAYER, NULL},
    {"move_to", "{'body': 'lift', 'position': [6, 1, 0]}", FAVOURED_PLAYER, NULL},
    {"set_body", "{'body': 'mine', 'tag': 'x'}", FAVOURED_PLAYER, NULL},
    {"set_shape", "{'body': 'mine', 'to': {'friction': 0}}", FAVOURED_PLAYER, NULL},
    {"add_joint", "{'a': 'mine', 'b': 'spare', 'rod': {}}", FAVOURED_PLAYER, NULL},
    {"set_joint", "{'joint': 'axle', 'motor': {'max_force': 1}}", FAVOURED_PLAYER, NULL},
    {"set_material", "{'name': 'default', 'friction': 0}", TRUSTED_PLAYER, NULL},
    {"set_impacts", "{}", TRUSTED_PLAYER, NULL},
    {"add_force", "{'drag': {'linear': 1}}", TRUSTED_PLAYER, NULL},
    {"add_rope", "{'start': {'position': [0, 0, 0]}, 'end': {'position': [1, 0, 0]}}",
     TRUSTED_PLAYER, PARTICLES},
    {"add_net", "{'corners': [0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1], 'links': [2, 2]}",
     TRUSTED_PLAYER, PARTICLES},
    {"set_game_state", "{'key': 'score', 'json': '1'}", TRUSTED_PLAYER, NULL},
};

static const row in_room[] = {
    {"ping", "{}", SPECTATOR, NULL},
    {"list_rooms", "{}", SPECTATOR, NULL},
    {"leave", "{}", SPECTATOR, NULL},
    {"list_materials", "{}", SPECTATOR, NULL},
    {"cast_ray", "{'origin': [0, 9, 0], 'direction': [0, -1, 0]}", SPECTATOR, NULL},
    {"cast_shape", "{" PROBE ", 'direction': [0, -1, 0]}", SPECTATOR, NULL},
    {"overlap", "{" PROBE "}", SPECTATOR, NULL},
    {"get_joint", "{'joint': 'axle'}", SPECTATOR, NULL},
    {"get_ground", "{'body': 'walker'}", SPECTATOR, NULL},
    {"set_interest", "{}", SPECTATOR, NULL},
    {"get_game_state", "{}", SPECTATOR, NULL},
    {"get_game_state", "{'hidden': true}", ADMIN, NULL},
    {"game_message", "{'type': 'hi'}", PLAYER, NULL},
    {"game_message", "{'type': 'hi', 'to': 'ann'}", ADMIN, NULL},
    {"pause", "{}", TRUSTED_PLAYER, NULL},
    {"resume", "{}", TRUSTED_PLAYER, NULL},
    {"step", "{}", TRUSTED_PLAYER, NULL},
};

/// They have tests of their own below, or get no reply.
static const char *const other_requests[] = {
    "hello",         "acknowledge",     "command",          "join", "create_room", "close_room",
    "set_recording", "list_recordings", "delete_recording", "seek", "drain",       "set_speed"};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool has_row(const row *rows, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(rows[i].name, name) == 0)
            return true;
    return false;
}

static void the_tables_have_every_request_and_command_of_the_schema(void **state)
{
    (void)state;
    const ProtobufCMessageDescriptor *schema = &orrery__v1__command__descriptor;
    for (size_t i = 0; i < schema->n_fields; i++)
        if (strcmp(schema->fields[i].name, "tick") != 0 &&
            !has_row(commands, COUNT(commands), schema->fields[i].name))
            fail_msg("no row for the command %s", schema->fields[i].name);

    schema = &orrery__v1__client_message__descriptor;
    for (size_t i = 0; i < schema->n_fields; i++) {
        const char *name = schema->fields[i].name;
        bool found = strcmp(name, "sequence") == 0 || has_row(in_room, COUNT(in_room), name);
        for (size_t j = 0; j < COUNT(other_requests); j++)
            found |= strcmp(name, other_requests[j]) == 0;
        if (!found)
            fail_msg("no row for the request %s", name);
    }
}

typedef struct visitor {
    talker *client;
    const char *role, *terms;
    standing standing;
} visitor;

static void try_row(rig *server, const visitor *who, const row *asked, bool is_command)
{
    char name[32];
    char scene[1024];
    snprintf(name, sizeof name, "room-%llu", (unsigned long long)who->client->sequence);
    snprintf(scene, sizeof scene, "%s %s", who->terms, asked->scene ? asked->scene : BODIES);
    world *room = rig_make_world(server, scene);
    wire_error error;
    assert_true(hub_open_room(rig_hub(server), name, room, true, &error));
    ask(who->client, "'join': {'room': '%s', 'role': '%s'}", name, who->role);
    const uint64_t revision = world_revision(room);

    const reply *answer =
        is_command ? try_to(who->client, "'command': {'%s': %s}", asked->name, asked->json)
                   : try_to(who->client, "'%s': %s", asked->name, asked->json);
    const bool refused = answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR;
    if (refused != (who->standing < asked->least))
        fail_msg("%s, as %s with %s: %s", asked->name, who->role, who->terms,
                 refused ? answer->error->message : "allowed");
    if (refused) {
        assert_int_equal(answer->error->code, WIRE_CODE(FORBIDDEN));
        assert_int_equal(world_revision(room), revision);
    }
    try_to(who->client, "'leave': {}");
}

static void try_every_row(rig *server, talker *client, const char *role, const char *terms,
                          standing expected)
{
    const visitor who = {client, role, terms, expected};
    for (size_t i = 0; i < COUNT(commands); i++)
        try_row(server, &who, &commands[i], true);
    for (size_t i = 0; i < COUNT(in_room); i++)
        try_row(server, &who, &in_room[i], false);
}

// An admin's token, since rights come from the role joined.
static void with_a_secret_each_role_gets_what_the_table_says(void **state)
{
    rig_require_tokens(*state);
    talker *ann = rig_bearer(*state, "ann", ROLE_ADMIN);
    try_every_row(*state, ann, "spectator", GENEROUS, SPECTATOR);
    try_every_row(*state, ann, "player", "", PLAYER);
    try_every_row(*state, ann, "player", STATED, PLAYER);
    try_every_row(*state, ann, "player", GENEROUS, FAVOURED_PLAYER);
    try_every_row(*state, ann, "admin", STATED, ADMIN);
}

static void without_a_secret_only_a_room_s_terms_bind_players(void **state)
{
    talker *ann = rig_connect(*state);
    tell(ann, "'hello': {'version': 1, 'user': 'ann', 'token': 'ignored'}");
    try_every_row(*state, ann, "spectator", "", SPECTATOR);
    try_every_row(*state, ann, "player", "", TRUSTED_PLAYER);
    try_every_row(*state, ann, "player", STATED, PLAYER);
    try_every_row(*state, ann, "admin", STATED, ADMIN);
}

static void a_request_or_command_that_no_table_knows_is_forbidden(void **state)
{
    world *room = rig_open_room(*state, "lab", GENEROUS BODIES);
    const identity admin = {.user = "ann", .role = ROLE_ADMIN};
    Orrery__V1__ClientMessage request = ORRERY__V1__CLIENT_MESSAGE__INIT;
    request.request_case = (Orrery__V1__ClientMessage__RequestCase)99;
    wire_error error;
    assert_false(access_check_request(&admin, &request, &error));
    access_actor actor = access_actor_for(&admin, ROLE_ADMIN);
    assert_false(access_check_in_room(&actor, room, &request, NULL, &error));

    Orrery__V1__Command command = ORRERY__V1__COMMAND__INIT;
    command.action_case = (Orrery__V1__Command__ActionCase)40;
    request.request_case = ORRERY__V1__CLIENT_MESSAGE__REQUEST_COMMAND;
    request.command = &command;
    actor.role = ROLE_PLAYER;
    assert_false(access_check_in_room(&actor, room, &request, NULL, &error));
    assert_int_equal(error.code, WIRE_CODE(FORBIDDEN));
}

static void expect_outcome(const reply *answer, bool allowed)
{
    if (allowed)
        expect_success(answer);
    else
        expect_refusal(answer, WIRE_CODE(FORBIDDEN), "");
}

static void a_token_joins_up_to_its_role_and_only_an_admin_s_makes_or_closes(void **state)
{
    static const char *const roles[] = {NULL, "spectator", "player", "admin"};
    rig_require_tokens(*state);
    rig_open_room(*state, "lab", RESTING_BALL);
    for (Orrery__V1__Role highest = ROLE_SPECTATOR; highest <= ROLE_ADMIN; highest++) {
        talker *ann = rig_bearer(*state, "ann", highest);
        for (Orrery__V1__Role joined = ROLE_SPECTATOR; joined <= ROLE_ADMIN; joined++) {
            expect_outcome(try_to(ann, "'join': {'room': 'lab', 'role': '%s'}", roles[joined]),
                           joined <= highest);
            try_to(ann, "'leave': {}");
        }
        assert_string_equal(ann->welcome->user, "ann");
        assert_int_equal(ann->welcome->role, highest);
        expect_outcome(try_to(ann, "'create_room': {'room': 'new', 'scene': {}}"),
                       highest == ROLE_ADMIN);
        expect_outcome(try_to(ann, "'close_room': {'room': 'lab'}"), highest == ROLE_ADMIN);
    }
}

static void only_an_admin_may_drain_or_see_to_recordings(void **state)
{
    static const char *const requests[] = {
        "'set_recording': {}",   "'seek': {'tick': 0}", "'set_speed': {}",
        "'list_recordings': {}", "'drain': {}",         "'delete_recording': {'recording': 'x'}"};
    static const char *const roles[] = {NULL, "spectator", "player", "admin"};
    rig_require_tokens(*state);
    rig_open_room(*state, "lab", RESTING_BALL);
    for (Orrery__V1__Role role = ROLE_SPECTATOR; role <= ROLE_ADMIN; role++) {
        talker *ann = rig_bearer(*state, "ann", role);
        ask(ann, "'join': {'room': 'lab', 'role': '%s'}", roles[role]);
        // The room is no replay and the server has no storage, so an admin is told that instead.
        for (size_t i = 0; i < COUNT(requests); i++)
            assert_int_equal(try_to(ann, "%s", requests[i])->error->code == WIRE_CODE(FORBIDDEN),
                             role != ROLE_ADMIN);
    }
}

static void add_template(rig *server, const char *name)
{
    const Orrery__V1__Scene empty = ORRERY__V1__SCENE__INIT;
    wire_error error;
    assert_true(hub_add_template(rig_hub(server), name, &empty, &error));
}

static void a_token_s_rooms_are_all_that_it_can_see_join_make_or_close(void **state)
{
    rig_require_tokens(*state);
    rig_open_room(*state, "ours", RESTING_BALL);
    rig_open_room(*state, "theirs", RESTING_BALL);
    add_template(*state, "duel");
    talker *ann = rig_bearer(*state, "ann", ROLE_ADMIN, .rooms = NAMES("ours", "new", "match"));
    const Orrery__V1__RoomList *list = ask(ann, "'list_rooms': {}")->room_list;
    assert_int_equal(list->n_rooms, 1);
    assert_string_equal(list->rooms[0]->name, "ours");
    assert_int_equal(list->n_templates, 0);

    static const char *const others[] = {"theirs", "absent", "our", "OURS"};
    for (size_t i = 0; i < COUNT(others); i++) {
        expect_outcome(try_to(ann, "'join': {'room': '%s'}", others[i]), false);
        expect_outcome(try_to(ann, "'join': {'room': '%s', 'template': 'duel'}", others[i]), false);
        expect_outcome(try_to(ann, "'close_room': {'room': '%s'}", others[i]), false);
        expect_outcome(try_to(ann, "'create_room': {'room': '%s', 'scene': {}}", others[i]), false);
    }
    expect_outcome(try_to(ann, "'join': {'template': 'duel', 'role': 'player'}"), false);
    ask(ann, "'create_room': {'room': 'new', 'scene': {}}");
    ask(ann, "'close_room': {'room': 'ours'}");
    ask(ann, "'join': {'room': 'match', 'template': 'duel', 'role': 'player'}");

    talker *bob = rig_bearer(*state, "bob", ROLE_ADMIN, .rooms = {.is_listed = true});
    assert_int_equal(ask(bob, "'list_rooms': {}")->room_list->n_rooms, 0);
}

static void a_token_s_templates_open_only_the_rooms_made_from_them(void **state)
{
    rig_require_tokens(*state);
    rig_open_room(*state, "duel", RESTING_BALL);
    add_template(*state, "duel");
    add_template(*state, "raid");
    talker *root = rig_bearer(*state, "root", ROLE_ADMIN);
    ask(root, "'join': {'room': 'cave', 'template': 'raid', 'role': 'player'}");

    talker *ann = rig_bearer(*state, "ann", ROLE_PLAYER, .templates = NAMES("duel"));
    expect_outcome(try_to(ann, "'join': {'room': 'duel'}"), false);
    expect_outcome(try_to(ann, "'join': {'template': 'raid', 'role': 'player'}"), false);
    expect_outcome(try_to(ann, "'join': {'room': 'cave', 'template': 'duel', 'role': 'player'}"),
                   false);
    ask(ann, "'join': {'room': 'ours', 'template': 'duel', 'role': 'player'}");

    talker *bob = rig_bearer(*state, "bob", ROLE_PLAYER, .templates = NAMES("duel"));
    const Orrery__V1__RoomList *list = ask(bob, "'list_rooms': {}")->room_list;
    assert_int_equal(list->n_rooms, 1);
    assert_int_equal(list->n_templates, 1);
    ask(bob, "'join': {'room': 'ours', 'role': 'player'}");
}

// Both wait for one room, which the first one's template is about to make.
static void a_join_that_waits_for_another_s_room_is_checked_against_that_room(void **state)
{
    rig *server = *state;
    rig_require_tokens(server);
    add_template(server, "duel");
    add_template(server, "raid");
    talker *root = rig_bearer(server, "root", ROLE_ADMIN);
    talker *ann = rig_bearer(server, "ann", ROLE_PLAYER, .templates = NAMES("duel"));
    server->chores_held = true;
    tell(root, "'join': {'room': 'cave', 'template': 'raid', 'role': 'player'}");
    rig_settle(server);
    const uint64_t sent =
        tell(ann, "'join': {'room': 'cave', 'template': 'duel', 'role': 'player'}");
    rig_settle(server);
    server->chores_held = false;
    expect_outcome(talker_reply(ann, sent), false);
}

static void an_expired_token_keeps_its_seat_and_gets_nothing_new(void **state)
{
    rig *server = *state;
    rig_require_tokens(server);
    rig_open_room(server, "lab", RESTING_BALL);
    const int64_t soon_s = rig_wall_clock_s(server) + 2;
    talker *ann = rig_bearer(server, "ann", ROLE_ADMIN, .expires_s = soon_s);
    ask(ann, "'join': {'room': 'lab', 'role': 'admin'}");
    rig_run_for(server, 2 * NS_PER_S);

    ask(ann, "'command': {'impulse': {'body': 'ball', 'linear': [1, 0, 0]}}");
    ask(ann, "'leave': {}");
    static const char *const requests[] = {"'join': {'room': 'lab'}", "'list_rooms': {}",
                                           "'create_room': {'room': 'new', 'scene': {}}",
                                           "'close_room': {'room': 'lab'}"};
    for (size_t i = 0; i < COUNT(requests); i++)
        expect_refusal(try_to(ann, "%s", requests[i]), WIRE_CODE(UNAUTHENTICATED), "expired");
    talker_expect_goodbye(rig_bearer(server, "ann", ROLE_ADMIN, .expires_s = soon_s),
                          WIRE_CODE(UNAUTHENTICATED), "expired");
    assert_false(rig_logged(server, "eyJ"));
}

static void what_follows_a_refused_hello_is_not_carried_out(void **state)
{
    rig_require_tokens(*state);
    rig_open_room(*state, "lab", RESTING_BALL);
    talker *stranger = rig_connect(*state);
    tell(stranger, "'hello': {'version': 1, 'user': 'root'}");
    tell(stranger, "'close_room': {'room': 'lab'}");
    talker_expect_goodbye(stranger, WIRE_CODE(UNAUTHENTICATED), "needs a token");
    assert_null(stranger->welcome);
    rig_room_info(rig_bearer(*state, "ann", ROLE_SPECTATOR), "lab");
}

static void a_seat_s_key_is_of_no_use_to_another_user_or_a_lower_token(void **state)
{
    rig_require_tokens(*state);
    rig_open_room(*state, "lab", RESTING_BALL);
    talker *root = rig_bearer(*state, "root", ROLE_ADMIN);
    const char *seat = ask(root, "'join': {'room': 'lab', 'role': 'admin'}")->joined->seat;
    talker *others[] = {rig_bearer(*state, "ann", ROLE_ADMIN),
                        rig_bearer(*state, "root", ROLE_PLAYER)};
    for (size_t i = 0; i < COUNT(others); i++) {
        const reply *answer =
            try_to(others[i], "'join': {'room': 'lab', 'role': '%s', 'seat': '%s'}",
                   i == 0 ? "admin" : "player", seat);
        assert_int_equal(answer->result_case, ORRERY__V1__REPLY__RESULT_ERROR);
    }
    ask(root, "'pause': {}");
}

static void a_player_cannot_spectate_a_room_that_hides_things(void **state)
{
    rig_require_tokens(*state);
    rig_open_room(*state, "lab", "'players': {'view_radius': 5}," RESTING_BALL);
    talker *ann = rig_bearer(*state, "ann", ROLE_PLAYER);
    expect_refusal(try_to(ann, "'join': {'room': 'lab'}"), WIRE_CODE(FORBIDDEN), "view_radius");
    ask(ann, "'join': {'room': 'lab', 'role': 'player'}");
    expect_refusal(try_to(ann, "'command': {'spawn': {" BALL "}}"), WIRE_CODE(FORBIDDEN),
                   "players.commands");
    expect_refusal(try_to(ann, "'command': {'impulse': {'body': 'ball'}}"), WIRE_CODE(NO_SUCH_BODY),
                   "no such body");
    talker *fan = rig_bearer(*state, "fan", ROLE_SPECTATOR);
    ask(fan, "'join': {'room': 'lab'}");
}

static void only_an_admin_may_start_to_send_a_large_message(void **state)
{
    rig_require_tokens(*state);
    talker *ann = rig_bearer(*state, "ann", ROLE_PLAYER);
    // A length of 1 MiB, a sequence, and the tag of `create_room`.
    static const uint8_t start[] = {0x80, 0x80, 0x40, 0x08, 0x01, 0x3a};
    ann->send(ann, (wire_bytes){start, sizeof start});
    talker_expect_goodbye(ann, WIRE_CODE(LIMIT), "--max-message-bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(the_tables_have_every_request_and_command_of_the_schema),
        rig_test(with_a_secret_each_role_gets_what_the_table_says),
        rig_test(without_a_secret_only_a_room_s_terms_bind_players),
        rig_test(a_request_or_command_that_no_table_knows_is_forbidden),
        rig_test(a_token_joins_up_to_its_role_and_only_an_admin_s_makes_or_closes),
        rig_test(only_an_admin_may_drain_or_see_to_recordings),
        rig_test(a_token_s_rooms_are_all_that_it_can_see_join_make_or_close),
        rig_test(a_token_s_templates_open_only_the_rooms_made_from_them),
        rig_test(a_join_that_waits_for_another_s_room_is_checked_against_that_room),
        rig_test(an_expired_token_keeps_its_seat_and_gets_nothing_new),
        rig_test(what_follows_a_refused_hello_is_not_carried_out),
        rig_test(a_seat_s_key_is_of_no_use_to_another_user_or_a_lower_token),
        rig_test(a_player_cannot_spectate_a_room_that_hides_things),
        rig_test(only_an_admin_may_start_to_send_a_large_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
