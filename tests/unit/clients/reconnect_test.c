// What the client sends and tells around a drop, on a clock of the test's own.
#include <stdio.h>
#include <string.h>

#include "play_server.h"

#define MS_US UINT64_C(1000)
#define SECOND_US UINT64_C(1000000)
#define ROOM "'room':{'name':'yard-1','tick_rate':60},'snapshot_rate':30"
#define WELCOME "{'welcome':{'version':1,'user':'guest-4'}}"
#define HELLO "{'hello':{'version':1,'user':'guest-4'}}\n"
#define ACKNOWLEDGE "{'acknowledge':{'tick':0}}\n"
#define BUSY "'error':{'code':'rate_limited'}"
#define CRATE "'added_bodies':[{'id':1,'body':{'name':'crate'}}]"

// Its next request is number 2.
static orr_client *client_in_room(orr_client_role role)
{
    clock_us = 0;
    orr_client *client = orr_client_create(NULL);
    orr_client_join_def join = orr_default_client_join(NULL, role);
    join.template_name = "yard";
    orr_client_join(client, &join);
    hear(client);
    say(client, WELCOME);
    drain(client);
    hear(client);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM "%s}}}",
        role == ORR_CLIENT_ROLE_PLAYER ? ",'seat':'key'" : "");
    drain(client);
    return client;
}

// Polls every 10 ms, and returns how long the next event took.
static uint64_t wait_for(orr_client *client, orr_client_event_kind kind)
{
    const uint64_t started_us = clock_us;
    const orr_client_event *event;
    for (; !(event = orr_client_poll(client, clock_us)); clock_us += 10 * MS_US)
        assert_true(clock_us - started_us < 100 * SECOND_US);
    assert_int_equal(event->kind, kind);
    return clock_us - started_us;
}

static void drop(orr_client *client)
{
    orr_client_connection_lost(client, "reset");
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_DROPPED)->message, "reset");
}

static void expect_reply(orr_client *client, uint64_t request, orr_client_status status)
{
    const orr_client_event *reply = expect_event(client, ORR_CLIENT_EVENT_REPLY);
    assert_int_equal(reply->request, request);
    assert_int_equal(reply->status, status);
}

// Up to the moment before the server answers the join.
static void redial(orr_client *client)
{
    wait_for(client, ORR_CLIENT_EVENT_DIAL);
    hear(client);
    say(client, WELCOME);
}

static void a_seat_is_taken_back_with_the_original_numbers(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    orr_client_interest_def interest = orr_default_client_interest();
    interest.bytes_per_second = 900;
    orr_client_set_interest(client, &interest);
    orr_client_pause(client);
    orr_client_close_room(client, "other");
    orr_client_step(client);
    hear(client);
    say(client, "{'reply':{'sequence':2}}");
    say(client, "{'reply':{'sequence':5}}");
    drain(client);
    // Half a message, which the next connection must not go on from.
    orr_client_receive(client, (const uint8_t[]){9, 1}, 2, clock_us);
    drop(client);
    expect_reply(client, 4, ORR_CLIENT_CONNECTION_LOST);
    assert_int_equal(orr_client_resume(client), 6);
    assert_string_equal(hear(client), "");

    wait_for(client, ORR_CLIENT_EVENT_DIAL);
    assert_string_equal(
        hear(client), HELLO
        "{'sequence':1,'join':{'room':'yard-1','role':'player','snapshot_rate':30,"
        "'encoding':'compact','interest':{'bytes_per_second':900},'seat':'key'}}\n" ACKNOWLEDGE);
    say(client, WELCOME);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM ",'seat':'key'}}}");
    assert_int_equal(drain(client), ORR_CLIENT_EVENT_RECONNECTED);
    assert_string_equal(hear(client), "{'sequence':3,'pause':{}}\n{'sequence':6,'resume':{}}\n");
    orr_client_destroy(client);
}

static void a_command_is_resent_until_answered_though_a_crash_undoes_what_was_shown(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    orr_client_spawn(client, "{\"name\": \"mine\"}");
    hear(client);
    say(client, "{'applied':{'sequence':2,'tick':89}}");
    say(client, "{'snapshot':{'tick':90,'keyframe':true,'added_bodies':["
                "{'id':1,'body':{'name':'crate'}},{'id':2,'body':{'name':'mine'}}]}}");
    drain(client);
    const orr_client_body *crate = orr_client_find_body(client, orr_client_by_id(1));
    drop(client);
    redial(client);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM ",'seat':'key'}}}");
    drain(client);
    assert_string_equal(hear(client),
                        "{'sequence':2,'command':{'spawn':{'name':'mine','shapes':[]}}}\n");

    say(client, "{'snapshot':{'tick':40,'keyframe':true,'added_bodies':["
                "{'id':1,'body':{'name':'crate'}},{'id':2,'body':{'name':'theirs'}}]}}");
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_REMOVED)->body->name, "mine");
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body->name, "theirs");
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT)->tick, 40);
    assert_ptr_equal(orr_client_find_body(client, orr_client_by_id(1)), crate);
    assert_near(orr_client_render_tick(client, clock_us), 40, 0);
    say(client, "{'reply':{'sequence':2,'error':{'code':'not_durable'}}}");
    expect_reply(client, 2, ORR_CLIENT_NOT_DURABLE);
    orr_client_destroy(client);
}

static void waits_double_with_jitter_until_the_client_gives_up(void **state)
{
    (void)state;
    uint64_t shortest_us = UINT64_MAX, longest_us = 0;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    orr_client_step(client);
    drop(client);
    for (uint64_t limit_us = 100 * MS_US; clock_us < 56 * SECOND_US;) {
        const uint64_t waited_us = wait_for(client, ORR_CLIENT_EVENT_DIAL);
        assert_in_range(waited_us, limit_us / 2, limit_us);
        orr_client_connection_lost(client, "refused");
        if (limit_us < 3200 * MS_US) {
            limit_us *= 2;
            continue;
        }
        shortest_us = waited_us < shortest_us ? waited_us : shortest_us;
        longest_us = waited_us > longest_us ? waited_us : longest_us;
    }
    assert_true(longest_us - shortest_us > 200 * MS_US);
    assert_int_equal(drain(client), 0);
    clock_us = 60 * SECOND_US;
    expect_reply(client, 2, ORR_CLIENT_CONNECTION_LOST);
    expect_end(client, ORR_CLIENT_CONNECTION_LOST, "refused");
}

static void a_silent_link_is_noticed_in_seconds_but_the_programs_own_stall_is_not(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    clock_us = 10 * SECOND_US;
    assert_int_equal(drain(client), 0);
    say(client, "{'snapshot':{'tick':1,'keyframe':true}}");
    drain(client);
    assert_in_range(wait_for(client, ORR_CLIENT_EVENT_DROPPED), 3 * SECOND_US, 4 * SECOND_US);
    assert_int_equal(drain(client), 0);
    wait_for(client, ORR_CLIENT_EVENT_DIAL);
    assert_in_range(wait_for(client, ORR_CLIENT_EVENT_DIAL), 3 * SECOND_US, 4 * SECOND_US);
    orr_client_destroy(client);
}

static void a_lost_seat_leaves_sent_commands_in_doubt_and_sends_none_again(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    orr_client_step(client);
    orr_client_leave(client);
    hear(client);
    drop(client);
    redial(client);
    say(client, "{'reply':{'sequence':1," BUSY "}}");
    redial(client);
    say(client, "{'reply':{'sequence':1,'error':{'code':'seat_lost'}}}");
    expect_reply(client, 2, ORR_CLIENT_CONNECTION_LOST);
    expect_reply(client, 3, ORR_CLIENT_OK);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_ROOM_CLOSED)->status,
                     ORR_CLIENT_SEAT_LOST);
    expect_event(client, ORR_CLIENT_EVENT_RECONNECTED);
    assert_string_equal(hear(client), "");
    orr_client_destroy(client);
}

static void a_seat_that_another_connection_took_is_not_fought_over(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    say(client, "{'goodbye':{'reason':{'code':'seat_lost','message':'taken'}}}");
    expect_end(client, ORR_CLIENT_SEAT_LOST, "taken");
}

static void a_refused_token_is_not_presented_again(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    drop(client);
    wait_for(client, ORR_CLIENT_EVENT_DIAL);
    say(client, "{'goodbye':{'reason':{'code':'unauthenticated','message':'expired'}}}");
    expect_event(client, ORR_CLIENT_EVENT_TOKEN_NEEDED);
    wait_for(client, ORR_CLIENT_EVENT_DISCONNECTED);
    assert_int_equal(clock_us, 60 * SECOND_US);
    orr_client_destroy(client);
}

static void a_spectator_is_told_anew_of_every_body_and_contact(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_SPECTATOR);
    say(client, "{'snapshot':{'tick':90,'keyframe':true," CRATE
                ",'touching':[{'kind':'contact_began','shape_a':1,'shape_b':2}]}}");
    drain(client);
    drop(client);
    redial(client);
    say(client, "{'reply':{'sequence':1,'joined':{" ROOM "}}}");
    say(client,
        "{'snapshot':{'tick':3,'keyframe':true,'added_bodies':[{'id':1,'body':{'name':'egg'}}]}}");
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_REMOVED)->body->name, "crate");
    expect_event(client, ORR_CLIENT_EVENT_CONTACT_ENDED);
    expect_event(client, ORR_CLIENT_EVENT_RECONNECTED);
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body->name, "egg");
    orr_client_destroy(client);
}

static void beginnings_and_ends_alternate_for_each_pair_across_drops(void **state)
{
    (void)state;
    enum {
        PAIRS = 12
    };
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    bool touching[PAIRS] = {0}, told[PAIRS] = {0};
    uint64_t seed = 5;
    for (int tick = 0; tick < 3000; tick++) {
        const bool is_first = tick % 1000 == 0 || random_below(&seed, 400) == 0;
        if (is_first) {
            drop(client);
            redial(client);
            say(client, "{'reply':{'sequence':1,'joined':{" ROOM "}}}");
        }
        char list[1024] = "{}";
        for (size_t i = 0, size = strlen(list); i < PAIRS; i++) {
            const bool flips = random_below(&seed, 3) == 0;
            touching[i] ^= flips;
            if (is_first ? touching[i] : flips)
                size += (size_t)snprintf(list + size, sizeof list - size,
                                         ",{'kind':'%s','shape_a':99,'shape_b':%zu}",
                                         touching[i] ? "contact_began" : "contact_ended", i);
        }
        say(client, "{'snapshot':{'tick':%d,%s:[%s]}}", tick,
            is_first ? "'keyframe':true,'touching'" : "'events'", list);
        for (const orr_client_event *event; (event = orr_client_poll(client, clock_us));) {
            if (!event->incident)
                continue;
            assert_int_equal(told[event->incident->shape_b],
                             event->kind == ORR_CLIENT_EVENT_CONTACT_ENDED);
            told[event->incident->shape_b] ^= true;
        }
        assert_memory_equal(told, touching, sizeof told);
        hear(client);
    }
    orr_client_destroy(client);
}

static void a_join_that_is_put_off_is_tried_again_ahead_of_later_requests(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    const orr_client_join_def join = orr_default_client_join("yard", ORR_CLIENT_ROLE_PLAYER);
    orr_client_join(client, &join);
    assert_int_equal(orr_client_step(client), 2);
    hear(client);
    say(client, "{'reply':{'sequence':1," BUSY "}}");
    assert_int_equal(drain(client), 0);
    assert_string_equal(hear(client), "");
    clock_us = 100 * MS_US;
    drain(client);
    assert_non_null(strstr(hear(client), "{'sequence':2,'join':"));
    say(client, "{'reply':{'sequence':2,'joined':{" ROOM "}}}");
    expect_reply(client, 1, ORR_CLIENT_OK);
    assert_string_equal(hear(client), "{'sequence':3,'step':{}}\n");
    say(client, "{'reply':{'sequence':3}}");
    say(client, "{'applied':{'sequence':3}}");
    expect_reply(client, 2, ORR_CLIENT_OK);
    drain(client);
    assert_int_equal(orr_client_sync(client, clock_us)->applied_request, 2);
    orr_client_destroy(client);
}

static void no_more_requests_are_out_than_a_seat_remembers(void **state)
{
    (void)state;
    orr_client *client = client_in_room(ORR_CLIENT_ROLE_PLAYER);
    for (int i = 0; i < 1030; i++)
        orr_client_step(client);
    assert_string_equal(strstr(hear(client), "{'sequence':1025,"), "{'sequence':1025,'step':{}}\n");
    say(client, "{'reply':{'sequence':2}}");
    drain(client);
    assert_string_equal(hear(client), "{'sequence':1026,'step':{}}\n");
    orr_client_destroy(client);
}

static int count_replies(orr_client *client)
{
    int count = 0;
    for (const orr_client_event *event; (event = orr_client_poll(client, clock_us));)
        count += event->kind == ORR_CLIENT_EVENT_REPLY;
    return count;
}

static void damaged_bytes_after_a_drop_still_give_each_request_one_reply(void **state)
{
    (void)state;
    static wire_text good, bad;
    append_message(&good, WELCOME);
    append_message(&good, "{'reply':{'sequence':1,'joined':{" ROOM
                          ",'roster':[{'user':'ann'},{'user':'bob','away':true}]}}}");
    append_message(&good,
                   "{'snapshot':{'keyframe':true," CRATE ",'touching':[{'kind':'sensor_entered'}],"
                   "'game_state':[{'key':'a','json':'1'},{'key':'b','json':'2'}]}}");
    append_message(&good, "{'roster_event':{'change':'left','user':'ann'}}");
    append_message(&good, "{'game_message':{'type':'goal'}}");
    append_message(&good, "{'reply':{'sequence':2,'game_state':{'entries':[{'key':'a'}]}}}");
    append_message(&good, "{'snapshot':{'game_state':[{'key':'a'},{'key':'c','json':'3'}]}}");
    uint64_t seed = 9;
    for (int round = 0; round < 2000; round++) {
        orr_client *client =
            client_in_room(round % 2 ? ORR_CLIENT_ROLE_PLAYER : ORR_CLIENT_ROLE_SPECTATOR);
        orr_client_get_game_state(client, false);
        drop(client);
        wait_for(client, ORR_CLIENT_EVENT_DIAL);
        memcpy(bad.bytes, good.bytes, good.size);
        bad.bytes[random_below(&seed, (uint32_t)good.size)] ^=
            (uint8_t)(1U << random_below(&seed, 8));
        int replies = 0;
        for (size_t i = 0; i < good.size; i++) {
            orr_client_sent(client, SIZE_MAX, clock_us);
            orr_client_receive(client, bad.bytes + i, 1, clock_us);
            replies += count_replies(client);
        }
        orr_client_connection_lost(client, NULL);
        replies += count_replies(client);
        clock_us += 100 * SECOND_US;
        replies += count_replies(client);
        assert_int_equal(replies, 1);
        orr_client_destroy(client);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seat_is_taken_back_with_the_original_numbers),
        cmocka_unit_test(a_command_is_resent_until_answered_though_a_crash_undoes_what_was_shown),
        cmocka_unit_test(waits_double_with_jitter_until_the_client_gives_up),
        cmocka_unit_test(a_silent_link_is_noticed_in_seconds_but_the_programs_own_stall_is_not),
        cmocka_unit_test(a_lost_seat_leaves_sent_commands_in_doubt_and_sends_none_again),
        cmocka_unit_test(a_seat_that_another_connection_took_is_not_fought_over),
        cmocka_unit_test(a_refused_token_is_not_presented_again),
        cmocka_unit_test(a_spectator_is_told_anew_of_every_body_and_contact),
        cmocka_unit_test(beginnings_and_ends_alternate_for_each_pair_across_drops),
        cmocka_unit_test(a_join_that_is_put_off_is_tried_again_ahead_of_later_requests),
        cmocka_unit_test(damaged_bytes_after_a_drop_still_give_each_request_one_reply),
        cmocka_unit_test(no_more_requests_are_out_than_a_seat_remembers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
