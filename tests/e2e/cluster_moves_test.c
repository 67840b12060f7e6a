// Live migration: what a room keeps as it changes nodes, and what happens when it cannot.
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "cluster_fixture.h"

#define CREATE "'create_room': {'room': '%s', 'scene': {%s}}"
#define DRIFTING STILL ", 'bodies': [{'name': 'ball', 'velocity': [1, 0, 0], " BALL "}]"
#define CUBE "'shapes': [{'box': {'half_extents': [0.5, 0.5, 0.5]}}]"
#define MOVED_OUT "orrery_cluster_rooms_total{event=\"moved_out\"}"

static void drain(const server_process *asked, const char *name)
{
    ask(visit(asked, "operator"), "'drain': {'node': '%s'}", name);
}

static void step(talker *client, int count)
{
    for (int i = 0; i < count; i++)
        ask(client, "'step': {}");
}

static member admin_of_new_room(const server_process *node, const char *name, const char *scene)
{
    ask(visit(node, "ann"), "'create_room': {'room': '%s', 'paused': true, 'scene': {%s}}", name,
        scene);
    member made = {.user = "ann", .role = "admin", .node = node};
    expect_success(member_try_join(&made, "'room': '%s'", name));
    return made;
}

static void expect_same_bodies(member *moved, member *unmoved)
{
    member_rejoin(moved, moved->node);
    member_rejoin(unmoved, unmoved->node);
    const view *seen = &moved->talker->view, *expected = &unmoved->talker->view;
    assert_int_equal(seen->tick, expected->tick);
    assert_int_equal(seen->body_count, expected->body_count);
    for (uint32_t id = 1; id <= expected->body_count; id++) {
        assert_memory_equal(view_get(seen, id)->position, view_get(expected, id)->position,
                            sizeof(float[3]));
        assert_memory_equal(view_get(seen, id)->rotation, view_get(expected, id)->rotation,
                            sizeof(float[4]));
    }
}

static void a_room_of_each_system_goes_on_to_the_bit_as_if_it_had_stayed(void **state)
{
    (void)state;
    static const char *const scenes[] = {
        "'bodies': [{'motion': 'static', 'shapes': [{'mesh': {'vertices': [-9,0,-9, -9,0,9, 9,1,9, "
        "9,1,-9], 'indices': [0,1,2, 0,2,3]}}]}, {'position': [0, 1.1, 0], " CUBE "}, "
        "{'position': [0.3, 2.2, 0.1], 'angular_velocity': [1, 2, 3], " CUBE "}]",
        "'system': 'planar', 'persistent': true, 'bodies': [{'motion': 'static', 'shapes': "
        "[{'plane': {}}]}, {'position': [0, 0.7], 'angle': 0.4, 'shapes': [{'oval': {'radii': "
        "[0.8, 0.4]}}]}]",
        "'system': 'particles', 'record': true, 'bodies': [{'name': 'p', 'mass': 1, 'position': "
        "[1, 0, 0]}, {'name': 'q', 'mass': 2, 'position': [2, 0, 1]}, {'name': 'top', 'motion': "
        "'static', 'mass': 1}], 'joints': [{'a': 'p', 'b': 'top', 'rod': {}}, {'a': 'p', 'b': 'q', "
        "'rod': {}}]"};
    enum {
        COUNT = sizeof scenes / sizeof *scenes
    };
    static server_process alone;
    server_process_start(&alone, ARGUMENTS("--data", "data", "--room", "idle=idle.json"));
    node_start(a, NULL);
    member moved[COUNT], unmoved[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const char name[] = {(char)('x' + i), '\0'};
        moved[i] = admin_of_new_room(a, name, scenes[i]);
        unmoved[i] = admin_of_new_room(&alone, name, scenes[i]);
        step(moved[i].talker, 25);
        step(unmoved[i].talker, 75);
    }
    for (size_t hop = 1; hop < NODE_COUNT; hop++) {
        node_start(&nodes[hop], NULL);
        drain(&nodes[hop], hop == 1 ? "a" : "b");
        for (size_t i = 0; i < COUNT; i++) {
            member_follow(&moved[i]);
            assert_ptr_equal(moved[i].node, &nodes[hop]);
            step(moved[i].talker, 25);
        }
    }
    for (size_t i = 0; i < COUNT; i++)
        expect_same_bodies(&moved[i], &unmoved[i]);
    assert_true(moved[1].joined->room->persistent);
    assert_non_null(moved[2].joined->room->recording);
    assert_near(node_metric(b, MOVED_OUT), COUNT + 1, 0);
    server_process_stop(&alone);
}

static void seats_replies_held_commands_and_the_rules_state_move_along(void **state)
{
    (void)state;
    folder_write("game.lua", "function on_join() public.joins = (public.joins or 0) + 1 end\n"
                             "function on_leave() public.left = true end\n"
                             "function on_message() private.n = (private.n or 0) + 1\n"
                             "  public.said = private.n end\n");
    node_start(a, ARGUMENTS("--rules", "game.lua"));
    member admin = admin_of_new_room(a, "game", "'rules': 'game.lua', " STILL);
    ask(admin.talker, CREATE, "strict", "'players': {'grace': 0}");
    member graceless = player_in(a, "dan", "strict");
    member bob = player_in(a, "bob", "game");
    const reply *spawned = ask(bob.talker, SPAWN);
    ask(bob.talker, "'game_message': {'type': 'hello'}");
    static const char later[] = "'command': {'tick': 2, 'spawn': {" BALL "}}";
    const uint64_t held = tell(bob.talker, later);
    ask(bob.talker, "'get_game_state': {}");

    node_start(b, ARGUMENTS("--rules", "game.lua"));
    drain(a, "a");
    talker *before = bob.talker;
    member_follow(&graceless);
    member_follow(&bob);
    member_follow(&admin);
    assert_true(held >= before->reply_capacity || !before->reply_to[held]);
    assert_int_equal(member_resend(&bob, spawned->sequence, SPAWN)->id, spawned->id);
    step(admin.talker, 3);
    const reply *applied = expect_success(member_resend(&bob, held, later));
    assert_int_equal(applied->tick, 2);
    assert_int_equal(applied->id, 2);
    assert_int_equal(bob.talker->view.body_count, 2);
    ask(bob.talker, "'game_message': {'type': 'hello'}");
    const Orrery__V1__GameState *game = ask(bob.talker, "'get_game_state': {}")->game_state;
    assert_int_equal(game->n_entries, 2);
    assert_string_equal(game->entries[0]->json, "1");
    assert_string_equal(game->entries[1]->json, "2");

    expect_words(http_ask(a, "GET /readyz", ""), " 503 ");
    expect_refusal(try_to(visit(a, "cat"), "'join': {'room': 'game'}"), WIRE_CODE(MOVED), "\"b\"");
    ask(visit(a, "cat"), CREATE, "new", "");
    assert_string_equal(listed_room(admin.talker, "new")->node, "b");
}

// A rolling restart under load

enum {
    ROOMS = 9,
    BURST = 40
};

typedef struct bot {
    member member;
    uint32_t spawned;
    /// The first of its last burst.
    uint64_t first_sequence;
} bot;

static void send_spawn(bot *self, uint64_t sequence)
{
    self->member.talker->sequence = sequence - 1;
    tell(self->member.talker, "'command': {'spawn': {'position': [%d, %d, 0], " BALL "}}",
         (int)(sequence % 7), (int)(sequence % 5));
}

static const reply *reply_or_goodbye(talker *client, uint64_t sequence)
{
    while (!(sequence < client->reply_capacity && client->reply_to[sequence]) && !client->goodbye)
        assert_true(client->wait(client));
    return sequence < client->reply_capacity ? client->reply_to[sequence] : NULL;
}

/// Ids count up by one, so a command that is lost or repeated shows in the next reply.
static void finish_burst(bot *self, const server_process *survivor)
{
    const uint64_t end = self->first_sequence + BURST;
    for (uint64_t sequence = self->first_sequence; sequence < end;) {
        const reply *answer = reply_or_goodbye(self->member.talker, sequence);
        if (answer) {
            assert_int_equal(expect_success(answer)->id, ++self->spawned);
            sequence++;
            continue;
        }
        assert_int_equal(self->member.talker->goodbye->code, WIRE_CODE(MOVED));
        self->member.talker->sequence = 0;
        member_rejoin(&self->member, survivor);
        for (uint64_t again = sequence; again < end; again++)
            send_spawn(self, again);
    }
    self->first_sequence = end;
}

static void a_rolling_restart_loses_and_repeats_no_command_and_changes_no_hash(void **state)
{
    (void)state;
    for (size_t i = 0; i < NODE_COUNT; i++)
        node_start(&nodes[i], NULL);
    static char names[ROOMS][24];
    bot bots[ROOMS];
    for (size_t i = 0; i < ROOMS; i++) {
        snprintf(names[i], sizeof names[i], "r%zu", i);
        static const char *const kinds[] = {STILL, KEPT ", 'record': true",
                                            STILL ", 'record': true"};
        ask(visit(a, "ann"), CREATE, names[i], kinds[i / NODE_COUNT]);
        bots[i] = (bot){.member = player_in(a, "bot", names[i]), .first_sequence = 1000};
    }
    for (size_t turn = 0; turn < NODE_COUNT; turn++) {
        // The moves start in the middle of every bot's burst. The signal comes after it, since a
        // node that has exited would reset a sender who is late.
        talker *admin = visit(&nodes[turn], "ann");
        for (uint64_t n = 0; n < BURST; n++) {
            if (n == BURST / 2)
                tell(admin, "'drain': {}");
            for (size_t i = 0; i < ROOMS; i++)
                send_spawn(&bots[i], bots[i].first_sequence + n);
        }
        kill(nodes[turn].pid, SIGTERM);
        shutdown(socket_of(admin)->descriptor, SHUT_WR);
        const server_process *survivor = &nodes[(turn + 1) % NODE_COUNT];
        for (size_t i = 0; i < ROOMS; i++) {
            finish_burst(&bots[i], survivor);
            if (bots[i].member.node == &nodes[turn]) {
                talker_expect_goodbye(bots[i].member.talker, WIRE_CODE(MOVED), names[i]);
                bots[i].member.talker->sequence = 0;
                member_rejoin(&bots[i].member, survivor);
            }
        }
        node_await_exit(&nodes[turn]);
        node_start(&nodes[turn], NULL);
    }

    talker *ann = visit(a, "ann");
    for (size_t i = 0; i < ROOMS; i++) {
        member_rejoin(&bots[i].member, a);
        assert_int_equal(bots[i].member.talker->view.body_count, NODE_COUNT * BURST);
        ask(ann, "'close_room': {'room': '%s'}", names[i]);
    }
    for (size_t i = 0; i < NODE_COUNT; i++)
        node_stop(&nodes[i]);
    // `verify` is the unmoved run: one process, from the first tick, compared at each checkpoint.
    static server_process verifier;
    for (size_t i = NODE_COUNT; i < ROOMS; i++) {
        const char *id = bots[i].member.joined->room->recording;
        assert_int_equal(
            server_process_run(&verifier, ARGUMENTS("verify", "--redis", redis.url, id)), 0);
        expect_words(verifier.output, "the same from tick 0");
        expect_words(verifier.output, "commands: 120,");
    }
    server_process_run(&verifier, ARGUMENTS("recordings", "--redis", redis.url));
    assert_null(strstr(verifier.output, " live "));
    // The tapes that only carried rooms across are gone.
    assert_string_equal(redis_process_ask(&redis, "KEYS orrery:store:tape:*"), "6");
}

// Other kinds of member

static void a_replay_moves_with_its_place_its_speed_and_its_admin(void **state)
{
    (void)state;
    node_start(a, NULL);
    member ann = admin_of_new_room(a, "live", DRIFTING ", 'record': true");
    step(ann.talker, 60);
    const char *id = ann.joined->room->recording;
    ask(ann.talker, "'close_room': {'room': 'live'}");
    ask(ann.talker,
        "'create_room': {'room': 'again', 'paused': true, 'replay': {'recording': '%s', 'tick': "
        "40}}",
        id);
    expect_success(member_try_join(&ann, "'room': 'again'"));
    ask(ann.talker, "'set_speed': {'speed': 0.5}");
    node_start(b, NULL);
    drain(b, "a");
    member_follow(&ann);
    const Orrery__V1__Snapshot *first = ann.talker->snapshot;
    assert_true(first->paused);
    assert_int_equal(first->playback->tick, 40);
    assert_near(first->playback->speed, 0.5, 0);
    assert_near(view_get(&ann.talker->view, 1)->position[0], 40.0 / 60, 0.01);
}

static void delayed_spectators_see_up_to_the_move_and_then_follow(void **state)
{
    (void)state;
    node_start(a, NULL);
    talker *ann = visit(a, "ann");
    ask(ann, CREATE, "match", DRIFTING ", 'spectator_delay': 0.5");
    member player = player_in(a, "bob", "match");
    member watcher = {.user = "cat", .role = "spectator", .node = a};
    expect_success(member_try_join(&watcher, "'room': 'match'"));
    talker_await_snapshot(watcher.talker, 0);
    node_start(b, NULL);
    ask(ann, "'drain': {}");
    talker_expect_goodbye(player.talker, WIRE_CODE(MOVED), "match");
    talker_expect_goodbye(watcher.talker, WIRE_CODE(MOVED), "match");
    // A snapshot is due every few ticks, and a delay is thirty.
    assert_true(watcher.talker->view.tick + 4 >= player.talker->view.tick);
    assert_string_equal(watcher.talker->goodbye->redirect->address, b->address);
}

// When it cannot move

static void a_room_that_no_node_can_run_stays_and_its_players_notice_nothing(void **state)
{
    (void)state;
    folder_write("game.lua", "function on_tick(tick) public.tick = tick end");
    node_start(a, ARGUMENTS("--rules", "game.lua"));
    talker *ann = visit(a, "ann");
    ask(ann, CREATE, "game", DRIFTING ", 'rules': 'game.lua'");
    ask(ann, CREATE, "kept", KEPT ", 'rules': 'game.lua'");
    const member bob = player_in(a, "bob", "game"), cat = player_in(a, "cat", "kept");
    expect_refusal(try_to(ann, "'drain': {}"), WIRE_CODE(UNAVAILABLE), "or there is none");
    expect_refusal(try_to(ann, "'drain': {'node': 'z'}"), WIRE_CODE(INVALID), "\"z\"");

    node_start(b, NULL);
    const reply *answer = try_to(visit(b, "ann"), "'drain': {'node': 'a'}");
    expect_refusal(answer, WIRE_CODE(UNAVAILABLE), "could not be moved: 2; node \"b\"");
    expect_words(answer->error->message, "game.lua");
    assert_string_equal(listed_room(ann, "idle")->node, "b");
    assert_string_equal(listed_room(ann, "game")->node, "a");
    assert_int_equal(ask(cat.talker, SPAWN)->id, 1);
    talker_await_tick(bob.talker, ask(bob.talker, SPAWN)->tick + 3);
    assert_int_equal(bob.talker->view.keyframes, 1);
    expect_words(http_ask(a, "GET /readyz", ""), " 200 ");
}

static void a_room_plays_on_while_its_heir_does_not_answer(void **state)
{
    (void)state;
    node_start(a, ARGUMENTS(SHORT_LEASE));
    const member bob = player_in(a, "bob", "idle");
    node_start(b, NULL);
    node_pause(b);
    talker *ann = visit(a, "ann");
    const uint64_t draining = tell(ann, "'drain': {}");
    while (node_metric(a, "orrery_cluster_failed_moves_total") == 0)
        pause_briefly();
    ask(bob.talker, SPAWN);
    kill(b->pid, SIGCONT);
    expect_success(talker_reply(ann, draining));
    assert_int_equal(player_in(b, "cat", "idle").talker->view.body_count, 1);
    assert_near(node_metric(b, "orrery_cluster_rooms_total{event=\"moved_in\"}"), 1, 0);
}

static void a_room_that_is_taken_before_it_is_handed_over_has_not_moved(void **state)
{
    (void)state;
    node_start(a, NULL);
    const member bob = player_in(a, "bob", "idle");
    node_start(b, NULL);
    node_pause(b);
    tell(visit(a, "ann"), "'drain': {}");
    while (strcmp(redis_process_ask(&redis, "HEXISTS orrery:room:idle heir"), "1") != 0)
        pause_briefly();
    // As if its lease had run out meanwhile.
    redis_process_ask(&redis, "EVAL %s 0",
                      "local room = 'orrery:room:idle' "
                      "local old, heir = unpack(redis.call('HMGET', room, 'node', 'heir')) "
                      "redis.call('HSET', room, 'node', heir, 'epoch', '9000000000000000') "
                      "redis.call('HSET', 'orrery:node:' .. old, 'stale', 1) "
                      "redis.call('PUBLISH', 'orrery:nudge:' .. old, 'renew')");
    talker_expect_goodbye(bob.talker, WIRE_CODE(MOVED), "idle");
    assert_near(node_metric(a, MOVED_OUT), 0, 0);
    assert_near(node_metric(a, "orrery_cluster_rooms_total{event=\"lost\"}"), 1, 0);
}

static void a_drain_waits_for_nodes_to_return_to_a_redis_that_has_just_started(void **state)
{
    (void)state;
    node_start(a, NULL);
    node_start(b, NULL);
    node_pause(b);
    redis_process_ask(&redis, "HSET orrery:cluster settled 9000000000000");
    // It renews as it wakes.
    nodes_hurry();
    node_expire(b);
    talker *ann = visit(a, "ann");
    const uint64_t draining = tell(ann, "'drain': {}");
    while (redis_process_figure(&redis, "errorstats", "errorstat_FULL:count=") == 0)
        pause_briefly();
    kill(b->pid, SIGCONT);
    expect_success(talker_reply(ann, draining));
    assert_string_equal(listed_room(ann, "idle")->node, "b");
    redis_process_ask(&redis, "HSET orrery:cluster settled 0");
}

static void after_the_last_node_persistent_and_standing_rooms_come_back(void **state)
{
    (void)state;
    node_start(a, NULL);
    talker *ann = visit(a, "ann");
    ask(ann, CREATE, "kept", KEPT);
    ask(ann, CREATE, "passing", STILL);
    member bob = player_in(a, "bob", "kept");
    ask(bob.talker, SPAWN);
    node_stop(a);
    talker_expect_goodbye(bob.talker, WIRE_CODE(SHUTTING_DOWN), "shutting down");
    node_start(b, NULL);
    member_rejoin(&bob, b);
    assert_int_equal(ask(bob.talker, SPAWN)->id, 2);
    player_in(b, "cat", "idle");
    assert_null(listed_room(bob.talker, "passing"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cluster_test(a_room_of_each_system_goes_on_to_the_bit_as_if_it_had_stayed),
        cluster_test(seats_replies_held_commands_and_the_rules_state_move_along),
        cluster_test(a_rolling_restart_loses_and_repeats_no_command_and_changes_no_hash),
        cluster_test(a_replay_moves_with_its_place_its_speed_and_its_admin),
        cluster_test(delayed_spectators_see_up_to_the_move_and_then_follow),
        cluster_test(a_room_that_no_node_can_run_stays_and_its_players_notice_nothing),
        cluster_test(a_room_plays_on_while_its_heir_does_not_answer),
        cluster_test(a_room_that_is_taken_before_it_is_handed_over_has_not_moved),
        cluster_test(a_drain_waits_for_nodes_to_return_to_a_redis_that_has_just_started),
        cluster_test(after_the_last_node_persistent_and_standing_rooms_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
