// The client's core: handshake, requests and replies, timers, and the end of a connection.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "play_server.h"

#define SECOND_US 1000000

static void only_the_hello_goes_out_before_the_welcome(void **state)
{
    (void)state;
    orr_client_def def = orr_default_client();
    def.token = "abc";
    orr_client *client = orr_client_create(&def);
    assert_int_equal(orr_client_ping(client), 1);

    // By protobuf's encoding rules: length 9, field 2 of length 7, {1: 1, 2: "abc"}.
    const uint8_t hello[] = {9, 0x12, 7, 0x08, 1, 0x12, 3, 'a', 'b', 'c'};
    size_t size;
    assert_memory_equal(orr_client_output(client, &size), hello, sizeof hello);
    assert_int_equal(size, sizeof hello);
    orr_client_sent(client, size, clock_us = 1000);
    assert_string_equal(hear(client), "");

    clock_us = 1700;
    say(client, "{'welcome':{'version':1,'server_version':'9.9'}}");
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_CONNECTED)->message, "9.9");
    assert_int_equal(orr_client_round_trip_us(client), 700);
    assert_string_equal(hear(client), "{'sequence':1,'ping':{}}\n");
    orr_client_destroy(client);
}

static void room_requests_have_their_messages_and_rising_numbers(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    orr_client_room_def room = orr_default_client_room("a", "{\"tickRate\": 30, /* slow */}");
    room.paused = true;
    orr_client_join_def join = orr_default_client_join("a", ORR_CLIENT_ROLE_PLAYER);
    join.snapshot_rate = 0;
    join.velocities = true;
    orr_client_list_rooms(client);
    orr_client_create_room(client, &room);
    orr_client_join(client, &join);
    orr_client_pause(client);
    orr_client_step(client);
    orr_client_resume(client);
    orr_client_leave(client);
    assert_int_equal(orr_client_close_room(client, "a"), 8);
    assert_string_equal(
        hear(client),
        "{'sequence':1,'list_rooms':{}}\n"
        "{'sequence':2,'create_room':{'room':'a','scene':{'tick_rate':30,'bodies':[],'joints':[],"
        "'timeline':[],'forces':[],'materials':[],'nets':[],'ropes':[]},'paused':"
        "true}}\n"
        "{'sequence':3,'join':{'room':'a','role':'player','snapshot_rate':0,'encoding':'compact',"
        "'velocities':true}}\n{'acknowledge':{'tick':0}}\n");
    say(client, "{'reply':{'sequence':3,'joined':{'room':{'name':'a','tick_rate':30}}}}");
    drain(client);
    assert_string_equal(
        hear(client),
        "{'sequence':4,'pause':{}}\n{'sequence':5,'step':{}}\n{'sequence':6,'resume':{}}\n"
        "{'sequence':7,'leave':{}}\n{'sequence':8,'close_room':{'room':'a'}}\n");
    orr_client_destroy(client);
}

static void commands_send_zeros_and_leave_out_nulls(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    const double zero[3] = {0}, a[3] = {1, -2, 3}, b[3] = {4, 5, 6}, turn[4] = {0, 1, 0, 0};
    orr_client_impulse(client, orr_client_by_name("crate"), a, b, zero);
    orr_client_set_force(client, orr_client_by_id(7), NULL, a);
    orr_client_set_state(client, orr_client_by_id(7), zero, turn, NULL, b);
    orr_client_remove(client, orr_client_by_id(7));
    orr_client_spawn(client, "{\"shapes\": [{\"sphere\": {\"radius\": 2}}]}");
    orr_client_command(client, "{\"remove\": {\"body\": \"lid\"}}");
    assert_string_equal(
        hear(client),
        "{'sequence':1,'command':{'impulse':{'body':'crate','linear':[1,-2,3],'point':[4,5,6],"
        "'angular':[0,0,0]}}}\n"
        "{'sequence':2,'command':{'set_force':{'body':7,'torque':[1,-2,3]}}}\n"
        "{'sequence':3,'command':{'set_state':{'body':7,'position':[0,0,0],'rotation':[0,1,0,0],"
        "'angular_velocity':[4,5,6]}}}\n"
        "{'sequence':4,'command':{'remove':{'body':7}}}\n"
        "{'sequence':5,'command':{'spawn':{'shapes':[{'sphere':{'radius':2}}]}}}\n"
        "{'sequence':6,'command':{'remove':{'body':'lid'}}}\n");
    orr_client_destroy(client);
}

static void a_request_that_cannot_be_made_says_why_and_sends_nothing(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    orr_client_room_def room = orr_default_client_room("a", "{\"bodies\": [{\"postion\": []}]}");
    room.source = "arena.json";
    assert_int_equal(orr_client_create_room(client, &room), 0);
    assert_non_null(strstr(orr_client_error(client), "arena.json"));
    assert_non_null(strstr(orr_client_error(client), "bodies[0]"));
    assert_int_equal(orr_client_spawn(client, NULL), 0);
    assert_int_equal(orr_client_join(client, &(orr_client_join_def){.room = "a"}), 0);
    assert_non_null(strstr(orr_client_error(client), "orr_default_"));
    assert_string_equal(hear(client), "");
    assert_int_equal(orr_client_ping(client), 1);
    orr_client_destroy(client);
    assert_null(orr_client_create(&(orr_client_def){.size = 0}));
}

static void unsent_requests_are_bounded(void **state)
{
    (void)state;
    orr_client_def def = orr_default_client();
    def.memory_limit_bytes = 65536;
    orr_client *client = connected_client(&def);
    int made = 0;
    while (made < 65536 && orr_client_ping(client))
        made++;
    assert_in_range(made, 1000, 65536 / 5);
    assert_non_null(strstr(orr_client_error(client), "memory_limit_bytes"));
    orr_client_destroy(client);
}

static void replies_in_any_order_find_their_requests(void **state)
{
    (void)state;
    enum {
        REQUESTS = 200
    };
    orr_client *client = connected_client(NULL);
    uint64_t seed = 1, order[REQUESTS];
    for (uint32_t i = 0; i < REQUESTS; i++) {
        order[i] = i % 2 ? orr_client_step(client) : orr_client_ping(client);
        clock_us = 10 * order[i];
        hear(client);
        uint32_t other = random_below(&seed, i + 1);
        order[i] = order[other];
        order[other] = i + 1;
    }
    clock_us = 5000;
    for (int i = 0; i < REQUESTS; i++) {
        say(client, "{'reply':{'sequence':%" PRIu64 ",'tick':%d}}", order[i], i);
        const orr_client_event *reply = expect_event(client, ORR_CLIENT_EVENT_REPLY);
        assert_int_equal(reply->request, order[i]);
        assert_int_equal(reply->request_kind,
                         order[i] % 2 ? ORR_CLIENT_REQUEST_PING : ORR_CLIENT_REQUEST_STEP);
        assert_int_equal(reply->round_trip_us, 5000 - 10 * order[i]);
        assert_int_equal(reply->tick, i);
    }
    orr_client_connection_lost(client, NULL);
    expect_event(client, ORR_CLIENT_EVENT_DISCONNECTED);
    orr_client_destroy(client);
}

static void replies_carry_their_results(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    orr_client_spawn(client, "{}");
    orr_client_ping(client);
    orr_client_list_rooms(client);
    orr_client_step(client);
    hear(client);
    clock_us = 800;
    say(client, "{'reply':{'sequence':1,'id':12}}");
    say(client, "{'reply':{'sequence':2,'pong':{'server_time_us':99}}}");
    say(client, "{'reply':{'sequence':3,'room_list':{'rooms':[{'name':'a'},"
                "{'name':'b','state':'paused','tick':5000000000,'players':3}]}}}");
    say(client, "{'reply':{'sequence':4,'error':{'code':'wrong_state','message':'running'}}}");

    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_REPLY)->id, 12);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_REPLY)->server_time_us, 99);
    assert_int_equal(orr_client_round_trip_us(client), 800 / 8);
    const orr_client_event *event = expect_event(client, ORR_CLIENT_EVENT_REPLY);
    assert_int_equal(event->room_count, 2);
    assert_string_equal(event->rooms[1]->name, "b");
    assert_int_equal(event->rooms[1]->state, ORR_CLIENT_STATE_PAUSED);
    assert_int_equal(event->rooms[1]->tick, 5000000000);
    assert_int_equal(event->rooms[1]->players, 3);
    event = expect_event(client, ORR_CLIENT_EVENT_REPLY);
    assert_int_equal(event->status, ORR_CLIENT_WRONG_STATE);
    assert_string_equal(event->message, "running");
    orr_client_destroy(client);
}

static void pending_requests_fail_after_what_arrived_is_delivered(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    orr_client_pause(client);
    orr_client_step(client);
    hear(client);
    orr_client_resume(client);
    say(client, "{'reply':{'sequence':2}}");
    say(client, "{'goodbye':{'reason':{'code':'shutting_down','message':'stopping'}}}");
    orr_client_connection_lost(client, "reset");

    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_REPLY)->status, ORR_CLIENT_OK);
    for (uint64_t request = 1; request <= 3; request += 2) {
        const orr_client_event *failed = expect_event(client, ORR_CLIENT_EVENT_REPLY);
        assert_int_equal(failed->request, request);
        assert_int_equal(failed->status, ORR_CLIENT_CONNECTION_LOST);
    }
    assert_int_equal(orr_client_ping(client), 0);
    expect_end(client, ORR_CLIENT_SHUTTING_DOWN, "stopping");
}

static void a_probe_is_answered_without_an_event(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    say(client, "{'probe':{}}");
    assert_int_equal(drain(client), 0);
    assert_string_equal(hear(client), "{'sequence':1,'ping':{}}\n");
    say(client, "{'reply':{'sequence':1,'pong':{}}}");
    assert_int_equal(drain(client), 0);
    orr_client_destroy(client);
}

static void a_silent_server_times_out_from_when_it_was_asked(void **state)
{
    (void)state;
    const uint64_t timeout_us = orr_default_client().timeout_us;
    orr_client *client = connected_client(NULL);
    clock_us = 3600ULL * SECOND_US;
    assert_int_equal(drain(client), 0);
    assert_string_equal(hear(client), "{'sequence':1,'ping':{}}\n");
    clock_us += timeout_us - 1;
    assert_int_equal(drain(client), 0);
    clock_us++;
    expect_end(client, ORR_CLIENT_TIMED_OUT, "15 s");

    client = orr_client_create(NULL);
    assert_int_equal(drain(client), 0);
    clock_us += timeout_us;
    expect_end(client, ORR_CLIENT_TIMED_OUT, "15 s");
}

static void a_slow_upload_does_not_time_out(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    orr_client_close_room(client, "a name that takes a minute to send, at a byte a second .....");
    for (clock_us = 0; clock_us < 60ULL * SECOND_US; clock_us += SECOND_US) {
        orr_client_sent(client, 1, clock_us);
        assert_int_equal(drain(client), 0);
    }
    orr_client_destroy(client);
}

static void a_snapshot_is_acknowledged_only_once_the_program_has_taken_it(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    say(client, "{'snapshot':{'tick':10,'keyframe':true}}");
    say(client, "{'snapshot':{'tick':12}}");
    say(client, "{'snapshot':{'tick':14}}");
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_string_equal(hear(client), "");
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_string_equal(hear(client), "{'acknowledge':{'tick':10}}\n");
    drain(client);
    assert_string_equal(hear(client), "{'acknowledge':{'tick':12}}\n{'acknowledge':{'tick':14}}\n");
    clock_us = SECOND_US;
    drain(client);
    assert_string_equal(hear(client), "");
    orr_client_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_hello_goes_out_before_the_welcome),
        cmocka_unit_test(room_requests_have_their_messages_and_rising_numbers),
        cmocka_unit_test(commands_send_zeros_and_leave_out_nulls),
        cmocka_unit_test(a_request_that_cannot_be_made_says_why_and_sends_nothing),
        cmocka_unit_test(unsent_requests_are_bounded),
        cmocka_unit_test(replies_in_any_order_find_their_requests),
        cmocka_unit_test(replies_carry_their_results),
        cmocka_unit_test(pending_requests_fail_after_what_arrived_is_delivered),
        cmocka_unit_test(a_probe_is_answered_without_an_event),
        cmocka_unit_test(a_silent_server_times_out_from_when_it_was_asked),
        cmocka_unit_test(a_slow_upload_does_not_time_out),
        cmocka_unit_test(a_snapshot_is_acknowledged_only_once_the_program_has_taken_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
