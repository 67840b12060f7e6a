// Three nodes as one service: listing, placing, redirecting, matching and closing.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cluster_fixture.h"
#include "token/token.h"

#define CREATE "'create_room': {'room': '%s-%d', 'scene': {" STILL "}}"
#define SECRET "a secret of at least thirty-two bytes"

static void start_all(const char *const *arguments)
{
    for (size_t i = 0; i < NODE_COUNT; i++)
        node_start(&nodes[i], arguments);
}

static size_t count_rooms_on(talker *client, const char *node)
{
    const Orrery__V1__RoomList *list = ask(client, "'list_rooms': {}")->room_list;
    size_t count = 0;
    for (size_t i = 0; i < list->n_rooms; i++)
        count += strcmp(list->rooms[i]->node, node) == 0;
    return count;
}

static void any_node_makes_lists_and_closes_every_room(void **state)
{
    (void)state;
    // More than one page of the directory.
    enum {
        ROOMS = 270
    };
    start_all(NULL);
    talker *ann = visit(a, "ann"), *bob = visit(b, "bob");
    for (int i = 0; i < ROOMS; i++)
        ask(ann, CREATE, "room", i);
    const Orrery__V1__RoomList *list = ask(bob, "'list_rooms': {}")->room_list;
    assert_int_equal(list->n_rooms, ROOMS + 1);
    for (size_t i = 1; i < list->n_rooms; i++)
        assert_true(strcmp(list->rooms[i - 1]->name, list->rooms[i]->name) < 0);
    for (size_t i = 0; i < NODE_COUNT; i++)
        assert_true(count_rooms_on(bob, (const char *[]){"a", "b", "c"}[i]) > ROOMS / 10);
    expect_refusal(try_to(bob, CREATE, "room", 7), WIRE_CODE(NAME_TAKEN), "room-7");

    for (int i = 0; i < 9; i++) {
        char name[24];
        snprintf(name, sizeof name, "room-%d", i);
        const server_process *owner = node_named(listed_room(ann, name)->node);
        const member player = player_in(c, "cat", name);
        assert_ptr_equal(player.node, owner);
        ask(bob, "'close_room': {'room': '%s'}", name);
        assert_null(listed_room(ann, name));
        while (!player.talker->room_closed)
            assert_true(player.talker->wait(player.talker));
        expect_refusal(try_to(ann, "'join': {'room': '%s'}", name), WIRE_CODE(NO_SUCH_ROOM), name);
        expect_refusal(try_to(ann, "'close_room': {'room': '%s'}", name), WIRE_CODE(NO_SUCH_ROOM),
                       name);
        ask(ann, CREATE, "room", i);
    }
}

static void a_redirect_names_what_the_owner_advertises(void **state)
{
    (void)state;
    node_start(a, ARGUMENTS("--advertise", "a.example:7000", "--advertise-url", "/nodes/a/ws"));
    node_start(b, NULL);
    const reply *answer = try_to(visit(b, "bob"), "'join': {'room': 'idle'}");
    expect_refusal(answer, WIRE_CODE(MOVED), "node \"a\"");
    assert_string_equal(answer->error->redirect->address, "a.example:7000");
    assert_string_equal(answer->error->redirect->url, "/nodes/a/ws");
    expect_words(http_ask(b, "GET /", ""), "connect-src 'self' ws: wss:");
}

static void a_node_never_redirects_to_its_own_address(void **state)
{
    (void)state;
    // As an earlier run of b is, until its lease ends.
    node_start(a, ARGUMENTS("--advertise", "b.example:7000", "--advertise-url", "/b/ws"));
    node_start(b, ARGUMENTS("--advertise", "b.example:7000", "--advertise-url", "/b/ws"));
    expect_refusal(try_to(visit(b, "bob"), "'join': {'room': 'idle'}"), WIRE_CODE(UNAVAILABLE),
                   "between nodes");
}

static void a_page_of_another_node_on_the_same_host_may_connect(void **state)
{
    (void)state;
    node_start(a, NULL);
    static const char *const origins[][2] = {{"http://localhost:7411", " 200 "},
                                             {"http://localhost.example", " 403 "},
                                             {"http://127.0.0.1:7411", " 403 "}};
    for (size_t i = 0; i < sizeof origins / sizeof *origins; i++)
        expect_words(http_ask_from(a, origins[i][0], "GET /api/rooms", ""), origins[i][1]);
}

/// Node a has no place, so all that is asked of it is done elsewhere.
static void start_a_full_and_b(const char *flag, const char *value)
{
    node_start(a, ARGUMENTS("--max-rooms", "1", flag, value));
    node_start(b, ARGUMENTS(flag, value));
}

static void the_json_api_reaches_rooms_on_other_nodes(void **state)
{
    (void)state;
    start_a_full_and_b("--threads", "1");
    expect_words(http_ask(a, "PUT /api/rooms/x%20y?paused=true", "{\"tick_rate\": 30}"), " 201 ");
    const char *one = http_ask(a, "GET /api/rooms/x%20y", "");
    expect_words(one, "\"node\":\"b\"");
    expect_words(one, "\"tick_rate\":30");
    expect_words(one, "\"state\":\"paused\"");
    expect_words(http_ask(a, "GET /api/rooms", ""), "\"name\":\"x y\"");
    expect_words(http_ask(a, "PUT /api/rooms/x%20y", "{}"), " 409 ");
    const char *bad = http_ask(a, "PUT /api/rooms/bad", "{\"tick_rate\": 0}");
    expect_words(bad, " 422 ");
    expect_words(bad, "scene: tick_rate");
    expect_words(http_ask(a, "PUT /api/rooms/bad", "{}"), " 201 ");
    expect_words(http_ask(a, "DELETE /api/rooms/x%20y", ""), " 204 ");
    expect_words(http_ask(a, "GET /api/rooms/x%20y", ""), " 404 ");
    expect_words(http_ask(a, "DELETE /api/rooms/x%20y", ""), " 404 ");
}

static void names_stay_text_in_redis(void **state)
{
    (void)state;
    static const char *const names[] = {"*", "a b", "]] .. redis.call(1) --", "%s%n", "é:{x}", "("};
    start_a_full_and_b("--threads", "1");
    talker *ann = visit(a, "ann");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ask(ann, "'create_room': {'room': '%s', 'scene': {" KEPT "}}", names[i]);
        assert_true(listed_room(ann, names[i])->persistent);
        const member player = player_in(a, names[i], names[i]);
        assert_int_equal(ask(player.talker, SPAWN)->id, 1);
    }
    assert_int_equal(count_rooms_on(ann, "b"), sizeof names / sizeof *names);
}

static void rooms_go_where_there_is_most_time_until_the_cluster_is_full(void **state)
{
    (void)state;
    node_start(a, ARGUMENTS("--threads", "1", "--max-rooms", "3"));
    node_start(b, ARGUMENTS("--threads", "4", "--max-rooms", "5"));
    talker *ann = visit(a, "ann");
    for (int i = 0; i < 5; i++)
        ask(ann, CREATE, "room", i);
    assert_int_equal(count_rooms_on(ann, "b"), 5);
    ask(ann, CREATE, "more", 1);
    ask(ann, CREATE, "more", 2);
    expect_refusal(try_to(ann, CREATE, "more", 3), WIRE_CODE(LIMIT), "the cluster is full");
    ask(ann, "'close_room': {'room': 'room-0'}");
    ask(ann, CREATE, "more", 3);
}

/// All send their first joins before any reads an answer.
static void join_together(member *players, size_t count, const char *fields)
{
    static char users[64][24];
    for (size_t i = 0; i < count; i++) {
        snprintf(users[i], sizeof users[i], "u%zu", i);
        players[i] = (member){.user = users[i], .role = "player", .node = &nodes[i % NODE_COUNT]};
        players[i].talker = visit(players[i].node, users[i]);
        tell(players[i].talker, "'join': {'role': 'player', %s}", fields);
    }
    for (size_t i = 0; i < count; i++) {
        const reply *first = talker_reply(players[i].talker, 1);
        if (first->result_case == ORRERY__V1__REPLY__RESULT_JOINED)
            players[i].joined = first->joined;
        else
            expect_success(member_try_join(&players[i], "%s", fields));
    }
}

static void joins_that_race_on_three_nodes_fill_rooms_exactly(void **state)
{
    (void)state;
    enum {
        CAPACITY = 4,
        PLAYERS = 6 * CAPACITY
    };
    folder_write("duel.json",
                 "{'players': {'capacity': 4, 'grace': 600, 'close_when_empty': 600}}");
    start_all(ARGUMENTS("--template", "duel=duel.json"));
    member players[PLAYERS];
    join_together(players, PLAYERS, "'template': 'duel'");
    for (size_t i = 0; i < PLAYERS; i++) {
        size_t company = 0;
        for (size_t j = 0; j < PLAYERS; j++)
            company += strcmp(players[i].joined->room->name, players[j].joined->room->name) == 0;
        assert_int_equal(company, CAPACITY);
    }
    talker *ann = visit(a, "ann");
    assert_int_equal(ask(ann, "'list_rooms': {}")->room_list->n_rooms, 1 + PLAYERS / CAPACITY);

    // One who comes back is sent to their own room, and a seat that is given up is the next given.
    const char *room = players[5].joined->room->name;
    players[5].node = b;
    expect_success(member_try_join(&players[5], "'template': 'duel'"));
    assert_string_equal(players[5].joined->room->name, room);
    room = players[9].joined->room->name;
    ask(players[9].talker, "'leave': {}");
    member late = {.user = "late", .role = "player", .node = players[9].node};
    expect_success(member_try_join(&late, "'template': 'duel'"));
    assert_string_equal(late.joined->room->name, room);
}

static void joins_that_race_for_one_name_make_one_room(void **state)
{
    (void)state;
    folder_write("hall.json", "{" STILL "}");
    start_all(ARGUMENTS("--template", "hall=hall.json"));
    member watcher = {.user = "w", .role = "spectator", .node = a};
    expect_refusal(member_try_join(&watcher, "'template': 'hall', 'room': 'ours'"),
                   WIRE_CODE(NO_SUCH_ROOM), "spectator");
    member players[12];
    join_together(players, 12, "'template': 'hall', 'room': 'ours'");
    for (uint32_t i = 0; i < 12; i++)
        assert_int_equal(ask(players[i].talker, SPAWN)->id, i + 1);
}

static talker *visit_as(const server_process *node, Orrery__V1__Role role, const char *room)
{
    token_secret secret = {0};
    wire_error error;
    assert_true(token_secret_load(&secret, "secret", &error));
    const token_claims claims = {.user = "ann",
                                 .role = role,
                                 .rooms = {room != NULL, room != NULL, &room},
                                 .expires_s = time(NULL) + 3600};
    char *token = token_sign(&secret, &claims, &error);
    talker *client = visit_with_token(node, token);
    free(token);
    return client;
}

static void a_token_reaches_no_further_on_another_node(void **state)
{
    (void)state;
    folder_write("secret", SECRET);
    start_a_full_and_b("--secret-file", "secret");
    talker *root = visit_as(b, ORRERY__V1__ROLE__ROLE_ADMIN, NULL);
    ask(root, "'create_room': {'room': 'theirs', 'scene': {'record': true}}");
    const char *id = ask(root, "'join': {'room': 'theirs'}")->joined->room->recording;
    while (ask(root, "'list_recordings': {}")->recording_list->n_recordings == 0)
        pause_briefly();

    talker *ann = visit_as(a, ORRERY__V1__ROLE__ROLE_ADMIN, "mine");
    assert_int_equal(ask(ann, "'list_rooms': {}")->room_list->n_rooms, 0);
    expect_refusal(try_to(ann, "'join': {'room': 'theirs'}"), WIRE_CODE(FORBIDDEN), "theirs");
    expect_refusal(try_to(ann, "'close_room': {'room': 'theirs'}"), WIRE_CODE(FORBIDDEN), "theirs");
    expect_refusal(try_to(ann, "'drain': {'node': 'b'}"), WIRE_CODE(FORBIDDEN), "every room");
    static const char fork[] = "'create_room': {'room': 'mine', 'fork': {'recording': '%s'}}";
    expect_refusal(try_to(ann, fork, id), WIRE_CODE(NO_SUCH_RECORDING), id);
    ask(visit_as(a, ORRERY__V1__ROLE__ROLE_ADMIN, NULL), fork, id);
    assert_string_equal(listed_room(ann, "mine")->node, "b");
}

static void a_password_and_a_user_are_used_and_never_shown(void **state)
{
    (void)state;
    assert_string_equal(
        redis_process_ask(&redis, "ACL SETUSER pilot on >p@ss/w0rd ~orrery:* &orrery:* +@all "
                                  "-@dangerous +info"),
        "OK");
    char url[96];
    snprintf(url, sizeof url, "redis://pilot:p%%40ss%%2Fw0rd@127.0.0.1:%u", redis.port);
    node_start(a, ARGUMENTS("--redis", url));
    node_start(b, ARGUMENTS("--redis", url));
    ask(visit(a, "ann"), "'create_room': {'room': 'kept', 'scene': {" KEPT "}}");
    node_stop(a);
    assert_string_equal(listed_room(visit(b, "bob"), "kept")->node, "b");

    snprintf(url, sizeof url, "redis://pilot:w0rd-not@127.0.0.1:%u", redis.port);
    node_launch(c, ARGUMENTS("--redis", url));
    talker *cat = visit(c, "cat");
    expect_refusal(try_to(cat, "'list_rooms': {}"), WIRE_CODE(UNAVAILABLE), "Redis");
    expect_words(http_ask(c, "GET /readyz", ""), " 503 ");
    while (node_metric(c, "orrery_cluster_redis_up") != 0)
        pause_briefly();
    node_stop(c);
    expect_words(c->log, "refuses the user or the password");
    for (size_t i = 0; i < NODE_COUNT; i += 2) {
        assert_null(strstr(nodes[i].log, "w0rd"));
        assert_null(strstr(nodes[i].log, "pilot"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cluster_test(any_node_makes_lists_and_closes_every_room),
        cluster_test(a_redirect_names_what_the_owner_advertises),
        cluster_test(a_node_never_redirects_to_its_own_address),
        cluster_test(a_page_of_another_node_on_the_same_host_may_connect),
        cluster_test(the_json_api_reaches_rooms_on_other_nodes),
        cluster_test(names_stay_text_in_redis),
        cluster_test(rooms_go_where_there_is_most_time_until_the_cluster_is_full),
        cluster_test(joins_that_race_on_three_nodes_fill_rooms_exactly),
        cluster_test(joins_that_race_for_one_name_make_one_room),
        cluster_test(a_token_reaches_no_further_on_another_node),
        cluster_test(a_password_and_a_user_are_used_and_never_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
