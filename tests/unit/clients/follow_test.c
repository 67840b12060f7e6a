// How the client follows a cluster's redirects and a room that moves, on a clock of the test's own.
#include <stdlib.h>
#include <string.h>

#include "play_server.h"

#define MS_US UINT64_C(1000)
#define SECOND_US UINT64_C(1000000)
#define WELCOME "{'welcome':{'version':1,'user':'ann'}}"
#define HELLO "{'hello':{'version':1,'user':'ann'}}\n"
#define ACKNOWLEDGE "{'acknowledge':{'tick':0}}\n"
#define TERMS "'role':'player','snapshot_rate':30,'encoding':'compact'"
#define ROOM_ON(node) "'room':{'name':'yard-1','tick_rate':60,'node':'" node "'},'snapshot_rate':30"
#define MOVED_TO(address) "{'code':'moved','redirect':{'address':'" address "'}}"
#define UNAVAILABLE "{'code':'unavailable','message':'between nodes'}"
#define KEYFRAME "'keyframe':true,'added_bodies':[{'id':1,'body':{'name':'crate'}}]"
#define FIRST "the first address"

enum {
    NO_RECONNECTING = 0,
    RECONNECTING = 60000000
};

// Its join, of sequence 1, is out.
static orr_client *joining_client(uint64_t reconnect_for_us, orr_client_role role)
{
    orr_client_def def = orr_default_client();
    def.user = "ann";
    def.reconnect_for_us = reconnect_for_us;
    orr_client *client = welcomed_client(&def);
    orr_client_join_def join = orr_default_client_join(NULL, role);
    join.template_name = "yard";
    orr_client_join(client, &join);
    hear(client);
    return client;
}

static orr_client *client_in_room(uint64_t reconnect_for_us, orr_client_role role)
{
    orr_client *client = joining_client(reconnect_for_us, role);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM_ON("a") "%s}}}",
        role == ORR_CLIENT_ROLE_PLAYER ? ",'seat':'key'" : "");
    say(client, "{'snapshot':{'tick':90," KEYFRAME "}}");
    drain(client);
    hear(client);
    return client;
}

// Polls every 10 ms.
static const orr_client_event *next_event(orr_client *client)
{
    const orr_client_event *event;
    for (; !(event = orr_client_poll(client, clock_us)); clock_us += 10 * MS_US)
        assert_true(clock_us < 100 * SECOND_US);
    return event;
}

static void check_dial(const orr_client_event *event, const char *address)
{
    assert_int_equal(event->kind, ORR_CLIENT_EVENT_DIAL);
    assert_string_equal(event->address ? event->address : FIRST, address);
}

static void expect_dial_within(orr_client *client, uint64_t most_us, const char *address)
{
    const uint64_t started_us = clock_us;
    check_dial(next_event(client), address);
    assert_in_range(clock_us - started_us, 0, most_us);
}

// Welcomes the client if it has just dialled, and returns the sequence of the join that it sends.
static unsigned take_join(orr_client *client)
{
    const char *heard = hear(client);
    const bool greets = strstr(heard, "hello"), rejoins = strstr(heard, "'join'");
    if (greets) {
        say(client, WELCOME);
        assert_int_equal(drain(client), 0);
    }
    heard = rejoins ? heard : hear(client);
    assert_non_null(strstr(heard, "'join'"));
    return (unsigned)strtoul(strstr(heard, "'sequence':") + strlen("'sequence':"), NULL, 10);
}

static void refuse_join(orr_client *client, const char *error)
{
    say(client, "{'reply':{'sequence':%u,'error':%s}}", take_join(client), error);
}

static void grant_join(orr_client *client)
{
    say(client, "{'reply':{'sequence':%u,'joined':{" ROOM_ON("b") "}}}", take_join(client));
}

static void expect_reply(orr_client *client, uint64_t request, orr_client_status status)
{
    const orr_client_event *reply = expect_event(client, ORR_CLIENT_EVENT_REPLY);
    assert_int_equal(reply->request, request);
    assert_int_equal(reply->status, status);
}

static void a_redirected_join_goes_to_the_owner_with_later_requests_behind_it(void **state)
{
    (void)state;
    orr_client *client = joining_client(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    orr_client_pause(client);
    say(client, "{'reply':{'sequence':1,'error':" MOVED_TO("[::1]:7") "}}");
    expect_dial_within(client, 0, "[::1]:7");
    orr_client_step(client);
    assert_string_equal(hear(client), HELLO);
    say(client, WELCOME);
    assert_int_equal(drain(client), 0);
    assert_string_equal(hear(client),
                        "{'sequence':2,'join':{" TERMS ",'template':'yard'}}\n" ACKNOWLEDGE);
    say(client, "{'reply':{'sequence':2,'joined':{" ROOM_ON("b") "}}}");
    expect_reply(client, 1, ORR_CLIENT_OK);
    assert_string_equal(orr_client_joined_room(client)->node, "b");
    assert_string_equal(hear(client), "{'sequence':3,'pause':{}}\n{'sequence':4,'step':{}}\n");

    orr_client_connection_lost(client, "reset");
    expect_end(client, ORR_CLIENT_CONNECTION_LOST, "reset");
}

static void a_request_ahead_of_a_redirected_join_is_answered_before_the_hop(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    const orr_client_join_def join = orr_default_client_join("yard", ORR_CLIENT_ROLE_PLAYER);
    orr_client_close_room(client, "other");
    orr_client_join(client, &join);
    hear(client);
    say(client, "{'reply':{'sequence':2,'error':" MOVED_TO("b:1") "}}");
    assert_int_equal(drain(client), 0);
    say(client, "{'reply':{'sequence':1}}");
    expect_reply(client, 1, ORR_CLIENT_OK);
    expect_dial_within(client, 0, "b:1");
    orr_client_destroy(client);
}

static void a_node_that_redirects_and_then_stops_costs_no_wait(void **state)
{
    (void)state;
    orr_client *client = joining_client(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'reply':{'sequence':1,'error':" MOVED_TO("b:1") "}}");
    say(client, "{'goodbye':{'reason':{'code':'shutting_down'}}}");
    expect_dial_within(client, 0, "b:1");
    orr_client_destroy(client);
}

static void a_redirect_with_no_tcp_address_is_the_joins_error(void **state)
{
    (void)state;
    static const char *const redirects[] = {"'url':'/b/ws'", "'address':'b:99999'"};
    for (size_t i = 0; i < sizeof redirects / sizeof *redirects; i++) {
        orr_client *client = joining_client(RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
        say(client, "{'reply':{'sequence':1,'error':{'code':'moved','redirect':{%s}}}}",
            redirects[i]);
        const orr_client_event *reply = expect_event(client, ORR_CLIENT_EVENT_REPLY);
        assert_int_equal(reply->status, ORR_CLIENT_MOVED);
        assert_non_null(strstr(reply->message, "no TCP address"));
        orr_client_destroy(client);
    }
}

static void after_eight_hops_the_client_waits_and_starts_over(void **state)
{
    (void)state;
    orr_client *client = joining_client(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'reply':{'sequence':1,'error':" MOVED_TO("b:1") "}}");
    for (int hop = 0; hop < 8; hop++) {
        expect_dial_within(client, 0, "b:1");
        refuse_join(client, MOVED_TO("b:1"));
    }
    assert_int_equal(drain(client), 0);
    expect_dial_within(client, 100 * MS_US, FIRST);
    assert_int_equal(take_join(client), 10);
    orr_client_destroy(client);
}

static void an_unavailable_room_is_asked_for_during_ten_seconds(void **state)
{
    (void)state;
    orr_client *client = joining_client(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'reply':{'sequence':1,'error':" UNAVAILABLE "}}");
    const orr_client_event *event;
    for (uint64_t asked_us = 0; !(event = orr_client_poll(client, clock_us));) {
        size_t size;
        orr_client_output(client, &size);
        assert_in_range(clock_us - asked_us, 0, 500 * MS_US);
        if (size > 0) {
            refuse_join(client, UNAVAILABLE);
            asked_us = clock_us;
        }
        clock_us += 10 * MS_US;
    }
    assert_int_equal(event->status, ORR_CLIENT_UNAVAILABLE);
    assert_string_equal(event->message, "between nodes");
    assert_in_range(clock_us, 9500 * MS_US, 10 * SECOND_US);
    orr_client_destroy(client);
}

static void a_node_that_refuses_or_hangs_leads_back_to_the_first_address(void **state)
{
    (void)state;
    orr_client *client = joining_client(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'reply':{'sequence':1,'error':" MOVED_TO("dead:1") "}}");
    expect_dial_within(client, 0, "dead:1");
    orr_client_connection_lost(client, "refused");
    expect_dial_within(client, 100 * MS_US, FIRST);
    refuse_join(client, MOVED_TO("paused:1"));
    expect_dial_within(client, 0, "paused:1");
    expect_dial_within(client, 4 * SECOND_US, FIRST);
    grant_join(client);
    expect_reply(client, 1, ORR_CLIENT_OK);
    orr_client_destroy(client);
}

static void a_join_whose_owner_stays_dead_fails_after_ten_seconds(void **state)
{
    (void)state;
    for (int reconnects = 0; reconnects < 2; reconnects++) {
        orr_client *client =
            joining_client(reconnects ? RECONNECTING : NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
        say(client, "{'reply':{'sequence':1,'error':" MOVED_TO("dead:1") "}}");
        const orr_client_event *event;
        int tries = 0;
        while ((event = next_event(client))->kind == ORR_CLIENT_EVENT_DIAL) {
            tries += event->address != NULL;
            if (event->address)
                orr_client_connection_lost(client, "refused");
            else
                refuse_join(client, MOVED_TO("dead:1"));
        }
        assert_int_equal(event->status, ORR_CLIENT_UNAVAILABLE);
        assert_int_equal(event->request, 1);
        assert_string_equal(event->message, "node dead:1: refused");
        assert_in_range(clock_us, 10 * SECOND_US, 10500 * MS_US);
        // Waits are of 200 to 400 ms, but for the first two.
        assert_in_range(tries, 25, 54);
        expect_event(client, reconnects ? ORR_CLIENT_EVENT_DROPPED : ORR_CLIENT_EVENT_DISCONNECTED);
        orr_client_destroy(client);
    }
}

static void a_player_follows_a_move_at_once_and_resends_what_is_unanswered(void **state)
{
    (void)state;
    orr_client *client = client_in_room(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    orr_client_pause(client);
    orr_client_step(client);
    orr_client_list_materials(client);
    orr_client_drain(client, NULL);
    hear(client);
    say(client, "{'reply':{'sequence':2}}");
    say(client, "{'goodbye':{'reason':" MOVED_TO("b:1") "}}");
    orr_client_connection_lost(client, "closed");
    expect_reply(client, 2, ORR_CLIENT_OK);
    assert_int_equal(orr_client_resume(client), 6);
    // Sent again, it would drain the next node too.
    expect_reply(client, 5, ORR_CLIENT_CONNECTION_LOST);
    assert_string_equal(hear(client), "");

    expect_dial_within(client, 0, "b:1");
    refuse_join(client, MOVED_TO("c:1"));
    expect_dial_within(client, 0, "c:1");
    assert_string_equal(hear(client), HELLO "{'sequence':1,'join':{'room':'yard-1'," TERMS
                                            ",'seat':'key'}}\n" ACKNOWLEDGE);
    say(client, WELCOME);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM_ON("c") ",'seat':'key'}}}");
    expect_event(client, ORR_CLIENT_EVENT_MOVED);
    assert_int_equal(drain(client), 0);
    assert_string_equal(orr_client_joined_room(client)->node, "c");
    assert_string_equal(hear(client), "{'sequence':3,'step':{}}\n"
                                      "{'sequence':4,'list_materials':{}}\n"
                                      "{'sequence':6,'resume':{}}\n");
    orr_client_destroy(client);
}

static void a_spectator_keeps_its_bodies_through_a_move_that_names_no_node(void **state)
{
    (void)state;
    orr_client *client = client_in_room(RECONNECTING, ORR_CLIENT_ROLE_SPECTATOR);
    const orr_client_body *crate = orr_client_body_at(client, 0);
    say(client, "{'goodbye':{'reason':{'code':'moved'}}}");
    expect_dial_within(client, 0, FIRST);
    refuse_join(client, UNAVAILABLE);
    expect_dial_within(client, 100 * MS_US, FIRST);
    grant_join(client);
    say(client, "{'snapshot':{'tick':91," KEYFRAME "}}");
    expect_event(client, ORR_CLIENT_EVENT_MOVED);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_ptr_equal(orr_client_body_at(client, 0), crate);
    orr_client_destroy(client);
}

static void a_slow_move_is_told_as_a_drop_and_tried_twice_a_second(void **state)
{
    (void)state;
    orr_client *client = client_in_room(RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'goodbye':{'reason':" MOVED_TO("dead:1") "}}");
    uint64_t asked_us = 0, dropped_us = 0;
    for (;;) {
        const orr_client_event *event = next_event(client);
        if (event->kind == ORR_CLIENT_EVENT_DROPPED) {
            assert_int_equal(dropped_us, 0);
            dropped_us = clock_us;
        } else if (event->address) {
            orr_client_connection_lost(client, "refused");
        } else if (clock_us < 20 * SECOND_US) {
            assert_in_range(clock_us - asked_us, 0, 520 * MS_US);
            asked_us = clock_us;
            refuse_join(client, clock_us < 5 * SECOND_US ? MOVED_TO("dead:1") : UNAVAILABLE);
        } else {
            break;
        }
    }
    assert_in_range(dropped_us, SECOND_US, 1500 * MS_US);
    assert_non_null(strstr(hear(client), "'seat':'key'"));
    say(client, WELCOME);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM_ON("b") "}}}");
    expect_event(client, ORR_CLIENT_EVENT_MOVED);
    expect_event(client, ORR_CLIENT_EVENT_RECONNECTED);
    orr_client_destroy(client);
}

static void a_client_that_does_not_reconnect_gives_a_move_ten_seconds(void **state)
{
    (void)state;
    orr_client *client = client_in_room(NO_RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'goodbye':{'reason':" MOVED_TO("dead:1") "}}");
    const orr_client_event *event;
    while ((event = next_event(client))->kind == ORR_CLIENT_EVENT_DIAL)
        orr_client_connection_lost(client, "refused");
    assert_int_equal(event->kind, ORR_CLIENT_EVENT_DISCONNECTED);
    assert_int_equal(clock_us, 10 * SECOND_US);
    orr_client_destroy(client);
}

static void after_a_drop_the_last_node_and_the_first_address_take_turns(void **state)
{
    (void)state;
    orr_client *client = client_in_room(RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'goodbye':{'reason':" MOVED_TO("b:1") "}}");
    expect_dial_within(client, 0, "b:1");
    grant_join(client);
    drain(client);
    orr_client_connection_lost(client, "reset");
    expect_event(client, ORR_CLIENT_EVENT_DROPPED);
    for (int i = 0; i < 4; i++) {
        check_dial(next_event(client), i % 2 ? FIRST : "b:1");
        orr_client_connection_lost(client, "refused");
    }
    orr_client_destroy(client);
}

// 30 snapshots a second of a room at 60 Hz, with pings answered by a clock that is `ahead_us` of
// ours.
static void stream(orr_client *client, uint64_t first_tick, uint64_t count, uint64_t ahead_us)
{
    for (uint64_t tick = first_tick; tick < first_tick + 2 * count; tick += 2) {
        clock_us += SECOND_US / 30;
        say(client, "{'snapshot':{'tick':%u%s}}", (unsigned)tick,
            tick == first_tick ? "," KEYFRAME : "");
        drain(client);
        orr_client_sync(client, clock_us);
        orr_client_render_tick(client, clock_us);
        const char *ping = strstr(hear(client), "'sequence':");
        if (ping)
            say(client,
                "{'reply':{'sequence':%lu,'tick':%u,'pong':{'server_time_us':%u,'tick_age_us':0}}}",
                strtoul(ping + strlen("'sequence':"), NULL, 10), (unsigned)tick,
                (unsigned)(clock_us + ahead_us));
        drain(client);
    }
}

static void the_clocks_start_afresh_on_a_node_whose_time_differs(void **state)
{
    (void)state;
    orr_client *client = client_in_room(RECONNECTING, ORR_CLIENT_ROLE_PLAYER);
    stream(client, 92, 90, 900 * SECOND_US);
    say(client, "{'goodbye':{'reason':" MOVED_TO("b:1") "}}");
    expect_dial_within(client, 0, "b:1");
    clock_us += 200 * MS_US;
    grant_join(client);
    drain(client);
    stream(client, 272, 15, 0);
    const orr_client_time *time = orr_client_sync(client, clock_us);
    assert_near(time->tick, 300, 0.5);
    assert_near(time->pace, 1, 0.01);
    // As just after a join: one interval, the guess of 40 ms and a margin, but none of the pause.
    assert_in_range(time->interpolation_delay_us, 33 * MS_US, 100 * MS_US);
    orr_client_destroy(client);
}

static void a_drain_may_go_unanswered_for_longer_than_any_time_out(void **state)
{
    (void)state;
    orr_client *client = welcomed_client(NULL);
    orr_client_drain(client, "b");
    assert_string_equal(hear(client), "{'sequence':1,'drain':{'node':'b'}}\n");
    for (; clock_us < 100 * SECOND_US; clock_us += 250 * MS_US)
        assert_int_equal(drain(client), 0);
    say(client, "{'reply':{'sequence':1}}");
    expect_reply(client, 1, ORR_CLIENT_OK);
    orr_client_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_redirected_join_goes_to_the_owner_with_later_requests_behind_it),
        cmocka_unit_test(a_request_ahead_of_a_redirected_join_is_answered_before_the_hop),
        cmocka_unit_test(a_node_that_redirects_and_then_stops_costs_no_wait),
        cmocka_unit_test(a_redirect_with_no_tcp_address_is_the_joins_error),
        cmocka_unit_test(after_eight_hops_the_client_waits_and_starts_over),
        cmocka_unit_test(an_unavailable_room_is_asked_for_during_ten_seconds),
        cmocka_unit_test(a_node_that_refuses_or_hangs_leads_back_to_the_first_address),
        cmocka_unit_test(a_join_whose_owner_stays_dead_fails_after_ten_seconds),
        cmocka_unit_test(a_player_follows_a_move_at_once_and_resends_what_is_unanswered),
        cmocka_unit_test(a_spectator_keeps_its_bodies_through_a_move_that_names_no_node),
        cmocka_unit_test(a_slow_move_is_told_as_a_drop_and_tried_twice_a_second),
        cmocka_unit_test(a_client_that_does_not_reconnect_gives_a_move_ten_seconds),
        cmocka_unit_test(after_a_drop_the_last_node_and_the_first_address_take_turns),
        cmocka_unit_test(the_clocks_start_afresh_on_a_node_whose_time_differs),
        cmocka_unit_test(a_drain_may_go_unanswered_for_longer_than_any_time_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
