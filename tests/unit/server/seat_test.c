// Rooms for players: the roster, capacity, leftovers, closing and templates.
#include "company.h"
#include "world/players.h"

static size_t count_rooms(talker *client)
{
    return ask(client, "'list_rooms': {}")->room_list->n_rooms;
}

// The roster

static void the_roster_has_each_player_once_in_order_and_all_hear_of_changes(void **state)
{
    rig_open_room(*state, "room", "'gravity': [0, -3, 0]");
    talker *watcher = enter(*state, "wes", "spectator");
    talker *admin = enter(*state, "ada", "admin");
    talker *bob = enter(*state, "bob", "player");
    talker *wes = enter(*state, "wes", "player");
    talker *second_bob = enter(*state, "bob", "player");
    const Orrery__V1__Joined *joined = joined_of(second_bob);
    assert_int_equal(joined->n_roster, 2);
    assert_string_equal(joined->roster[0]->user, "bob");
    assert_string_equal(joined->roster[1]->user, "wes");
    assert_int_equal(joined->room->players, 2);
    assert_int_equal(joined->room->spectators, 1);
    assert_true(joined->n_gravity == 3 && joined->gravity[1] == -3);
    assert_null(joined_of(watcher)->seat);
    assert_int_equal(strlen(joined_of(admin)->seat), 32);
    assert_string_not_equal(joined->seat, joined_of(bob)->seat);
    expect_heard(bob, "wes joined. ");

    ask(bob, "'leave': {}");
    drop(wes);
    assert_true(joined_of(enter(*state, "cy", "spectator"))->roster[1]->away);
    enter(*state, "wes", "player");
    ask(second_bob, "'leave': {}");
    expect_heard(watcher, "bob joined. wes joined. wes away. wes back. bob left. ");
    expect_heard(admin, "bob joined. wes joined. wes away. wes back. bob left. ");
    expect_heard(bob, "");
}

static void a_kept_seat_counts_towards_capacity_until_its_grace_ends(void **state)
{
    rig_open_room(*state, "room", "'players': {'capacity': 1, 'grace': 2}");
    talker *ann = enter(*state, "ann", "player");
    assert_int_equal(joined_of(ann)->room->capacity, 1);
    talker *admin = enter(*state, "ada", "admin");
    talker *bob = visitor(*state, "bob");
    drop(ann);
    rig_run_for(*state, 2 * NS_PER_S - 1);
    const char *join = "'join': {'room': 'room', 'role': 'player'}";
    expect_refusal(try_to(bob, "%s", join), WIRE_CODE(ROOM_FULL), "players.capacity");
    rig_run_for(*state, 1);
    ask(bob, "%s", join);
    expect_heard(admin, "ann away. ann left. bob joined. ");
}

static void metadata_is_listed_in_order_of_key_and_is_bounded(void **state)
{
    rig_open_room(*state, "room", "'metadata': {'mode': 'duel', 'map': '<b>'}");
    talker *client = rig_client(*state);
    const Orrery__V1__RoomInfo *info = rig_room_info(client, "room");
    assert_int_equal(info->n_metadata, 2);
    assert_string_equal(info->metadata[0]->value, "<b>");
    assert_string_equal(info->metadata[1]->key, "mode");
    assert_false(info->has_capacity);
    ask(client, "'create_room': {'room': 'a', 'scene': {'metadata': {'k': '%02047d'}}}", 0);
    expect_refusal(
        try_to(client, "'create_room': {'room': 'b', 'scene': {'metadata': {'k': '%02048d'}}}", 0),
        WIRE_CODE(LIMIT), "metadata: may have 2048 bytes");
}

static void a_leavers_bodies_are_kept_removed_or_shared(void **state)
{
    talker *admin = rig_client(*state);
    const char *choices[] = {"keep", "remove", "share"};
    for (size_t i = 0; i < 3; i++) {
        char scene[128];
        snprintf(scene, sizeof scene, STILL ", 'players': {'grace': 1, 'leftovers': '%s'}",
                 choices[i]);
        const world *room = rig_open_room(*state, "room", scene);
        talker *ann = enter(*state, "ann", "player");
        talker *bob = enter(*state, "bob", "player");
        ask(ann, SPAWN);
        ask(bob, SPAWN);
        ask(ann, SPAWN);
        drop(ann);
        assert_string_equal(world_body_owner(room, 3), "ann");
        rig_run_for(*state, NS_PER_S);

        size_t owned = 0;
        world_owned_bodies(room, "ann", &owned);
        assert_int_equal(owned, i == 0 ? 2 : 0);
        assert_int_equal(world_describe(room).bodies, i == 1 ? 1 : 3);
        const reply *push = try_to(bob, "'command': {'impulse': {'body': 3, 'linear': [1, 0, 0]}}");
        assert_int_equal(push->result_case != ORRERY__V1__REPLY__RESULT_ERROR, i == 2);
        ask(admin, "'close_room': {'room': 'room'}");
    }
}

static void an_empty_room_closes_on_time_whether_running_parked_or_paused(void **state)
{
#define TERMS ", 'players': {'grace': 5, 'close_when_empty': 2}"
    const char *scenes[] = {DRIFTING_BALL TERMS, STILL TERMS, DRIFTING_BALL TERMS};
    for (size_t i = 0; i < 3; i++) {
        rig_open_room(*state, "room", scenes[i]);
        talker *admin = enter(*state, "ada", "admin");
        if (i == 2)
            ask(admin, "'pause': {}");
        talker *ann = enter(*state, "ann", "player");
        rig_run_for(*state, 3 * NS_PER_S);
        drop(ann);
        rig_run_for(*state, 7 * NS_PER_S - 1);
        assert_null(admin->room_closed);
        rig_run_for(*state, 1);
        expect_heard(admin, "ann joined. ann away. ann left. ");
        expect_error(admin->room_closed ? admin->room_closed->reason : NULL, WIRE_CODE(ROOM_CLOSED),
                     "no player");
    }
}

static void a_players_rate_is_shared_by_connections_and_outlasts_leaving(void **state)
{
    rig_open_room(*state, "room", STILL ", 'players': {'max_command_rate': 2}");
    talker *twins[] = {enter(*state, "ann", "player"), enter(*state, "ann", "player")};
    for (size_t i = 0; i < 2; i++) {
        ask(twins[i], SPAWN);
        ask(twins[i], "'leave': {}");
    }
    talker *bob = enter(*state, "bob", "player");
    ask(bob, SPAWN);
    talker *ann = enter(*state, "ann", "player");
    expect_refusal(try_to(ann, SPAWN), WIRE_CODE(RATE_LIMITED), "players.max_command_rate");
    rig_run_for(*state, NS_PER_S / 2);
    ask(ann, SPAWN);
}

// Templates

#define PLAY_DUEL "'join': {'template': 'duel', 'role': 'player', 'snapshot_rate': 0}"
#define PLAY_IN(name) "'join': {'template': 'duel', 'room': '" name "', 'role': 'player'}"

static void add_template(rig *server, const char *players)
{
    char json[256];
    snprintf(json, sizeof json, "{'players': {%s}}", players);
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const void *scene = read_test_json(&orrery__v1__scene__descriptor, json, &arena);
    wire_error error;
    assert_true(hub_add_template(rig_hub(server), "duel", scene, &error));
    assert_false(hub_add_template(rig_hub(server), "duel", scene, &error));
    assert_int_equal(error.code, WIRE_CODE(NAME_TAKEN));
    wire_arena_release(&arena);
}

static const char *room_of(talker *client)
{
    return joined_of(client)->room->name;
}

static void players_who_join_at_once_fill_rooms_to_capacity(void **state)
{
    rig *server = *state;
    add_template(server, "'capacity': 4");
    talker *players[30];
    // The first wave finds no room; the second finds one that is half full.
    const size_t ends[] = {0, 10, 30};
    for (size_t wave = 0; wave < 2; wave++) {
        for (size_t i = ends[wave]; i < ends[wave + 1]; i++) {
            players[i] = visitor(server, "");
            tell(players[i], PLAY_DUEL);
        }
        rig_settle(server);
    }
    for (size_t i = 0; i < 30; i++) {
        char name[16];
        snprintf(name, sizeof name, "duel-%zu", i / 4 + 1);
        assert_string_equal(room_of(players[i]), name);
    }
    const Orrery__V1__RoomList *list = ask(players[0], "'list_rooms': {}")->room_list;
    assert_int_equal(list->n_rooms, 8);
    assert_string_equal(list->rooms[0]->template_, "duel");
    assert_true(list->n_templates == 1 && strcmp(list->templates[0], "duel") == 0);
}

static void a_crowd_is_spread_over_the_free_seats_of_many_rooms(void **state)
{
    add_template(*state, "'capacity': 1");
    talker *players[40];
    for (size_t i = 0; i < 40; i++) {
        players[i] = visitor(*state, "");
        ask(players[i], PLAY_DUEL);
    }
    for (size_t i = 0; i < 40; i++)
        ask(players[i], "'leave': {}");
    for (size_t i = 0; i < 40; i++)
        tell(players[i], PLAY_DUEL);
    for (size_t i = 0; i < 40; i++)
        expect_success(talker_reply(players[i], 3));
    assert_int_equal(count_rooms(players[0]), 40);
}

static void a_named_room_is_made_once_and_strangers_are_not_sent_to_it(void **state)
{
    add_template(*state, "'capacity': 2");
    talker *friends[3];
    for (size_t i = 0; i < 3; i++) {
        friends[i] = visitor(*state, "");
        tell(friends[i], PLAY_IN("ours"));
    }
    assert_string_equal(room_of(friends[0]), room_of(friends[1]));
    expect_refusal(talker_reply(friends[2], 1), WIRE_CODE(ROOM_FULL), "2 players");
    ask(friends[0], "'leave': {}");
    assert_string_equal(ask(friends[2], PLAY_DUEL)->joined->room->name, "duel-1");
}

static void a_join_enters_the_room_that_took_its_name_while_it_was_building(void **state)
{
    add_template(*state, "");
    talker *ann = visitor(*state, "ann");
    tell(ann, PLAY_IN("ours"));
    rig_open_room(*state, "ours", STILL);
    assert_null(joined_of(ann)->room->template_);
}

static void a_join_that_meets_a_closing_room_gets_a_new_one(void **state)
{
    rig *server = *state;
    add_template(server, "");
    talker *admin = rig_client(server);
    const char *joins[] = {PLAY_DUEL, PLAY_IN("ours")};
    for (size_t i = 0; i < 2; i++) {
        talker *first = visitor(server, "");
        talker *late = visitor(server, "");
        tell(first, "%s", joins[i]);
        const char *closed = room_of(first);
        tell(admin, "'close_room': {'room': '%s'}", closed);
        tell(late, "%s", joins[i]);
        assert_string_equal(room_of(late), i == 0 ? "duel-2" : "ours");
        assert_non_null(first->room_closed);
        assert_null(late->room_closed);
    }
}

static void a_player_who_joins_afresh_returns_to_the_room_that_keeps_their_seat(void **state)
{
    add_template(*state, "'capacity': 1");
    talker *bob = visitor(*state, "bob");
    talker *ann = visitor(*state, "ann");
    ask(bob, PLAY_DUEL);
    ask(ann, PLAY_DUEL);
    ask(bob, "'leave': {}");
    drop(ann);
    talker *again = visitor(*state, "ann");
    assert_string_equal(ask(again, PLAY_DUEL)->joined->room->name, "duel-2");
}

static void a_room_that_is_not_free_after_all_passes_the_join_on(void **state)
{
    rig *server = *state;
    add_template(server, "'capacity': 1");
    talker *ann = visitor(server, "ann");
    talker *bob = visitor(server, "bob");
    talker *again = visitor(server, "ann");
    ask(ann, PLAY_DUEL);
    tell(ann, "'leave': {}");
    tell(bob, "'join': {'room': 'duel-1', 'role': 'player'}");
    tell(again, PLAY_DUEL);
    assert_string_equal(room_of(bob), "duel-1");
    assert_string_equal(room_of(again), "duel-2");
}

static void a_player_can_have_made_only_eight_rooms_and_a_spectator_none(void **state)
{
    add_template(*state, "");
    talker *ann = visitor(*state, "ann");
    expect_refusal(try_to(ann, "'join': {'template': 'duel'}"), WIRE_CODE(NO_SUCH_ROOM),
                   "spectator");
    expect_refusal(try_to(ann, "'join': {'template': 'Duel', 'role': 'player'}"),
                   WIRE_CODE(NO_SUCH_TEMPLATE), "\"Duel\"");
    expect_refusal(try_to(ann, PLAY_IN("a\\nb")), WIRE_CODE(INVALID), "control");
    for (int i = 0; i < 8; i++) {
        ask(ann, PLAY_IN("%d"), i);
        ask(ann, "'leave': {}");
    }
    expect_refusal(try_to(ann, PLAY_IN("more")), WIRE_CODE(LIMIT), "8 rooms");
    rig_run_for(*state, 10 * NS_PER_S - 1);
    assert_int_equal(count_rooms(ann), 8);
    rig_run_for(*state, 1);
    assert_int_equal(count_rooms(ann), 0);
    ask(ann, PLAY_IN("more"));
}

static void builds_are_chores_that_count_as_rooms_and_outlast_their_clients(void **state)
{
    rig *server = *state;
    server->limits.max_rooms = 2;
    add_template(server, "'capacity': 1, 'close_when_empty': 0, 'grace': 0");
    server->chores_held = true;
    talker *players[3];
    for (size_t i = 0; i < 3; i++) {
        players[i] = visitor(server, "");
        tell(players[i], PLAY_DUEL);
    }
    expect_refusal(talker_reply(players[2], 1), WIRE_CODE(LIMIT), "--max-rooms");
    assert_int_equal(count_rooms(players[2]), 0);
    drop(players[0]);
    server->chores_held = false;
    assert_string_equal(room_of(players[1]), "duel-2");
    rig_settle(server);
    assert_int_equal(count_rooms(players[2]), 1);

    server->chores_held = true;
    const uint64_t last = tell(players[2], PLAY_DUEL);
    hub_stop(server->hub);
    server->chores_held = false;
    expect_refusal(talker_reply(players[2], last), WIRE_CODE(SHUTTING_DOWN), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(the_roster_has_each_player_once_in_order_and_all_hear_of_changes),
        rig_test(a_kept_seat_counts_towards_capacity_until_its_grace_ends),
        rig_test(metadata_is_listed_in_order_of_key_and_is_bounded),
        rig_test(a_leavers_bodies_are_kept_removed_or_shared),
        rig_test(an_empty_room_closes_on_time_whether_running_parked_or_paused),
        rig_test(a_players_rate_is_shared_by_connections_and_outlasts_leaving),
        rig_test(players_who_join_at_once_fill_rooms_to_capacity),
        rig_test(a_crowd_is_spread_over_the_free_seats_of_many_rooms),
        rig_test(a_named_room_is_made_once_and_strangers_are_not_sent_to_it),
        rig_test(a_join_enters_the_room_that_took_its_name_while_it_was_building),
        rig_test(a_join_that_meets_a_closing_room_gets_a_new_one),
        rig_test(a_player_who_joins_afresh_returns_to_the_room_that_keeps_their_seat),
        rig_test(a_room_that_is_not_free_after_all_passes_the_join_on),
        rig_test(a_player_can_have_made_only_eight_rooms_and_a_spectator_none),
        rig_test(builds_are_chores_that_count_as_rooms_and_outlast_their_clients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
