// Nodes that die or stand still, and a Redis that goes away.
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "cluster_fixture.h"

#define CREATE "'create_room': {'room': '%s', 'scene': {%s}}"
#define DRIFTING STILL ", 'bodies': [{'name': 'ball', 'velocity': [1, 0, 0], " BALL "}]"

static void a_dead_nodes_persistent_rooms_come_back_with_every_acknowledged_command(void **state)
{
    (void)state;
    enum {
        ROOMS = 40
    };
    folder_write("game.lua", "function on_tick(tick) public.tick = tick end");
    node_start(a, ARGUMENTS("--rules", "game.lua"));
    talker *ann = visit(a, "ann");
    ask(ann, CREATE, "passing", STILL);
    ask(ann, CREATE, "scripted", KEPT ", 'rules': 'game.lua'");
    static char names[ROOMS][16];
    member players[ROOMS];
    uint64_t last[ROOMS];
    for (uint32_t i = 0; i < ROOMS; i++) {
        snprintf(names[i], sizeof names[i], "r%u", i);
        ask(ann, CREATE, names[i], KEPT);
        players[i] = player_in(a, "bob", names[i]);
        for (uint32_t n = 0; n < i % 3; n++)
            ask(players[i].talker, SPAWN);
    }
    node_start(b, NULL);
    // Each of these is in flight, and may or may not have been stored.
    for (size_t i = 0; i < ROOMS; i++)
        last[i] = tell(players[i].talker, SPAWN);
    node_crash(a);

    for (uint32_t i = 0; i < ROOMS; i++) {
        players[i].node = b;
        // A seat is stored with its first command, and a room of none may have lost it.
        if (i % 3 == 0)
            continue;
        member_rejoin(&players[i], b);
        assert_int_equal(expect_success(member_resend(&players[i], last[i], SPAWN))->id, i % 3 + 1);
        assert_int_equal(ask(players[i].talker, SPAWN)->id, i % 3 + 2);
    }
    member cat = player_in(b, "cat", "idle");
    cat.node = b;
    expect_refusal(member_try_join(&cat, "'room': 'passing'"), WIRE_CODE(NO_SUCH_ROOM), "passing");

    // This node lacks its script, so it keeps the name and the data until somebody closes it.
    expect_refusal(member_try_join(&cat, "'room': 'scripted'"), WIRE_CODE(ROOM_FAILED), "game.lua");
    node_start(c, NULL);
    talker *dan = visit(c, "dan");
    expect_refusal(try_to(dan, CREATE, "scripted", ""), WIRE_CODE(NAME_TAKEN), "scripted");
    ask(dan, "'close_room': {'room': 'scripted'}");
    while (try_to(dan, CREATE, "scripted", "")->result_case == ORRERY__V1__REPLY__RESULT_ERROR)
        pause_briefly();
}

static void
a_node_that_wakes_past_its_lease_acknowledges_nothing_for_the_rooms_it_lost(void **state)
{
    (void)state;
    node_start(a, ARGUMENTS(SHORT_LEASE));
    talker *ann = visit(a, "ann");
    ask(ann, CREATE, "kept", KEPT);
    ask(ann, CREATE, "passing", STILL);
    ask(ann, CREATE, "untouched", STILL);
    member stale[] = {player_in(a, "bob", "kept"), player_in(a, "bob", "passing")};
    const member spared = player_in(a, "bob", "untouched");
    ask(stale[0].talker, SPAWN);
    node_start(b, NULL);
    node_pause(a);

    talker *cat = visit(b, "cat");
    await_room_on(cat, "kept", b);
    assert_null(listed_room(cat, "passing"));
    ask(cat, CREATE, "passing", STILL);
    const member fresh = player_in(b, "cat", "kept");
    assert_int_equal(ask(fresh.talker, SPAWN)->id, 2);
    // They wait in its sockets, and are the first thing that it sees.
    for (size_t i = 0; i < 2; i++)
        for (int n = 0; n < 10; n++)
            tell(stale[i].talker, SPAWN);
    const uint64_t waiting = tell(spared.talker, SPAWN);
    kill(a->pid, SIGCONT);

    for (size_t i = 0; i < 2; i++) {
        const size_t replies_before = stale[i].talker->reply_count;
        talker_expect_goodbye(stale[i].talker, WIRE_CODE(MOVED), "room");
        assert_int_equal(stale[i].talker->reply_count, replies_before);
    }
    assert_int_equal(expect_success(talker_reply(spared.talker, waiting))->id, 1);
    // None of its late writes has reached the store.
    node_crash(b);
    member_rejoin(&stale[0], a);
    assert_int_equal(stale[0].talker->view.body_count, 2);
}

/// A refusal for want of storage has not applied, and NOT_DURABLE has.
static uint32_t spawn_once_it_is_safe(talker *client)
{
    for (;; pause_briefly()) {
        const reply *answer = try_to(client, SPAWN);
        if (answer->result_case != ORRERY__V1__REPLY__RESULT_ERROR)
            return answer->id;
        if (answer->error->code != WIRE_CODE(NOT_DURABLE))
            expect_refusal(answer, WIRE_CODE(STORAGE), "");
    }
}

static void live_through_an_outage(bool forgets)
{
    node_start(a, ARGUMENTS(SHORT_LEASE));
    talker *ann = visit(a, "ann");
    ask(ann, CREATE, "kept", KEPT);
    ask(ann, CREATE, "quiet", KEPT);
    ask(ann, CREATE, "passing", DRIFTING);
    member bob = player_in(a, "bob", "kept"), dan = player_in(a, "dan", "quiet");
    ask(bob.talker, SPAWN);
    ask(dan.talker, SPAWN);
    node_start(b, ARGUMENTS(SHORT_LEASE));
    redis_process_crash(&redis);

    while (node_metric(a, "orrery_cluster_leased") + node_metric(a, "orrery_cluster_redis_up") >
               0 ||
           node_metric(a, "orrery_storage_failing") == 0)
        pause_briefly();
    const member cat = player_in(a, "cat", "passing");
    talker_await_tick(cat.talker, ask(cat.talker, SPAWN)->tick + 3);
    expect_refusal(try_to(bob.talker, SPAWN), WIRE_CODE(STORAGE), "Redis");
    talker *eve = visit(b, "eve");
    expect_refusal(try_to(eve, "'list_rooms': {}"), WIRE_CODE(UNAVAILABLE), "Redis is away");
    expect_refusal(try_to(eve, "'join': {'room': 'passing'}"), WIRE_CODE(UNAVAILABLE), "Redis");
    expect_refusal(try_to(eve, CREATE, "passing", ""), WIRE_CODE(UNAVAILABLE), "Redis");
    expect_words(http_ask(a, "GET /readyz", ""), " 200 ");

    if (forgets)
        redis.arguments = NULL;
    redis_process_restart(&redis);
    static const char *const rooms[] = {"idle", "kept", "passing", "quiet"};
    for (size_t i = 0; i < sizeof rooms / sizeof *rooms; i++)
        await_room_on(eve, rooms[i], a);
    // Both are back, so there is no need to wait out the lease.
    redis_process_ask(&redis, "HSET orrery:cluster settled 0");
    const uint32_t last_id = spawn_once_it_is_safe(bob.talker);
    assert_int_equal(ask(cat.talker, SPAWN)->id, 3);
    // The room in which nothing has happened is stored again unasked.
    while (strcmp(redis_process_ask(&redis, "ZCARD orrery:store:rooms"), "2") != 0)
        pause_briefly();

    node_crash(a);
    member_rejoin(&bob, b);
    assert_int_equal(bob.talker->view.body_count, last_id);
    member_rejoin(&dan, b);
    assert_int_equal(dan.talker->view.body_count, 1);
    node_stop(b);
    if (forgets)
        expect_words(b->log, "set appendonly yes");
    else
        assert_null(strstr(b->log, "appendonly"));
}

static void rooms_play_on_without_redis_and_its_restart_loses_none(void **state)
{
    (void)state;
    live_through_an_outage(false);
}

static void a_redis_that_comes_back_empty_is_filled_again(void **state)
{
    (void)state;
    live_through_an_outage(true);
}

static void a_node_stops_in_good_order_without_redis(void **state)
{
    (void)state;
    // As a new Redis is, which it has to wait for.
    redis_process_ask(&redis, "FLUSHALL");
    node_start(a, ARGUMENTS("--lease-ms", "500"));
    talker *ann = visit(a, "ann");
    ask(ann, "'ping': {}");
    redis_process_crash(&redis);
    node_stop(a);
    talker_expect_goodbye(ann, WIRE_CODE(SHUTTING_DOWN), "shutting down");
    expect_words(a->log, "could not be moved: 1");
}

static void a_stop_waits_for_no_other_node(void **state)
{
    (void)state;
    node_start(a, NULL);
    node_start(b, NULL);
    talker *ann = visit(a, "ann");
    ask(ann, "'drain': {}");
    node_pause(b);
    tell(ann, CREATE, "late", "");
    while (strcmp(redis_process_ask(&redis, "KEYS orrery:errand:*q"), "1") != 0)
        pause_briefly();
    shutdown(socket_of(ann)->descriptor, SHUT_WR);
    node_stop(a);
    // It has not waited for the errand to expire, and has freed the name.
    assert_string_equal(redis_process_ask(&redis, "KEYS orrery:errand:*q"), "1");
    assert_string_equal(redis_process_ask(&redis, "EXISTS orrery:room:late"), "0");
}

static void with_redis_full_rooms_are_still_taken_over_made_and_closed(void **state)
{
    (void)state;
    node_start(a, NULL);
    ask(visit(a, "ann"), CREATE, "kept", KEPT);
    member bob = player_in(a, "bob", "kept");
    ask(bob.talker, SPAWN);
    node_start(b, ARGUMENTS("--threads", "4"));
    node_start(c, NULL);
    talker *cat = visit(c, "cat");
    ask(cat, "'drain': {}");
    redis_process_ask(&redis, "CONFIG SET maxmemory 1");
    // Only a write shows it.
    ask(cat, CREATE, "taped", "'record': true");
    while (node_metric(b, "orrery_storage_failing") == 0)
        pause_briefly();
    node_crash(a);

    member_rejoin(&bob, b);
    assert_int_equal(bob.talker->view.body_count, 1);
    expect_refusal(try_to(bob.talker, SPAWN), WIRE_CODE(STORAGE), "OOM");
    ask(cat, CREATE, "passing", STILL);
    assert_int_equal(ask(player_in(c, "dan", "passing").talker, SPAWN)->id, 1);
    ask(cat, "'close_room': {'room': 'passing'}");
    ask(cat, "'close_room': {'room': 'kept'}");
    assert_null(listed_room(cat, "kept"));
    assert_string_equal(redis_process_ask(&redis, "ZCARD orrery:store:rooms"), "0");
    redis_process_ask(&redis, "CONFIG SET maxmemory 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cluster_test(a_dead_nodes_persistent_rooms_come_back_with_every_acknowledged_command),
        cluster_test(a_node_that_wakes_past_its_lease_acknowledges_nothing_for_the_rooms_it_lost),
        cluster_test(rooms_play_on_without_redis_and_its_restart_loses_none),
        cluster_test(a_redis_that_comes_back_empty_is_filled_again),
        cluster_test(a_node_stops_in_good_order_without_redis),
        cluster_test(a_stop_waits_for_no_other_node),
        cluster_test(with_redis_full_rooms_are_still_taken_over_made_and_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
