// The client's core against a server's bytes: split anywhere, damaged, out of order, or newer.
#include <stdio.h>
#include <string.h>

#include "play_server.h"

#define AT_REST "'rotations':[0,0,0,1]"
#define KEYFRAME                                                                                   \
    "{'snapshot':{'tick':10,'keyframe':true,'added_bodies':[{'id':5}],'added_joints':[{'id':1}]}}"

static wire_text conversation(void)
{
    wire_text stream = {.size = 0};
    append_message(&stream, "{'reply':{'sequence':2,'tick':9}}");
    append_message(&stream,
                   "{'snapshot':{'tick':10,'keyframe':true,'added_bodies':["
                   "{'id':1,'body':{'name':'a name long enough for a length of two bytes ........',"
                   "'shapes':[{'box':{'half_extents':[1,2,3]}}]}},{'id':2}],"
                   "'added_joints':[{'id':1,'joint':{'a':1,'b':2,'ball':{}}}],"
                   "'plain':{'ids':[1],'positions':[1,2,3]," AT_REST ",'asleep':[1]}}}");
    append_message(&stream, "{'probe':{}}");
    append_message(&stream, "{'snapshot':{'tick':12,'removed_joints':[1],'removed_bodies':[{'id':2}"
                            "],'plain':{'ids':[1],'positions':[4,5,6]," AT_REST "}}}");
    append_message(&stream, "{'goodbye':{'reason':{'code':'too_slow','message':'bye'}}}");
    return stream;
}

static orr_client *client_awaiting_a_reply(void)
{
    orr_client *client = joined_client(NULL);
    orr_client_pause(client);
    hear(client);
    return client;
}

// A letter for each event, in the order of orr_client_event_kind.
static void note_events(orr_client *client, char *letters)
{
    for (const orr_client_event *event; (event = orr_client_poll(client, clock_us));) {
        // Damage can make a goodbye into a move, which leads nowhere.
        if (event->kind == ORR_CLIENT_EVENT_DIAL) {
            orr_client_connection_lost(client, NULL);
            clock_us += 60000000;
            continue;
        }
        size_t length = strlen(letters);
        letters[length] = "?CR+-SXD"[event->kind];
        letters[length + 1] = '\0';
    }
}

static void bytes_split_at_every_place_give_the_same_events(void **state)
{
    (void)state;
    const wire_text stream = conversation();
    for (size_t first = 0; first <= stream.size; first++) {
        for (size_t second = first; second <= stream.size; second += second < first + 4 ? 1 : 10) {
            orr_client *client = client_awaiting_a_reply();
            char letters[16] = "";
            const size_t cuts[] = {0, first, second, stream.size};
            for (int i = 0; i < 3; i++) {
                orr_client_receive(client, stream.bytes + cuts[i], cuts[i + 1] - cuts[i], 0);
                note_events(client, letters);
            }
            assert_string_equal(letters, "R++S-SD");
            assert_near(orr_client_body_at(client, 0)->pose.position[2], 6, 0);
            orr_client_destroy(client);
        }
    }
}

static void a_stream_cut_anywhere_gives_one_reply_and_one_end(void **state)
{
    (void)state;
    const wire_text stream = conversation();
    for (size_t size = 0; size < stream.size; size++) {
        orr_client *client = client_awaiting_a_reply();
        char letters[16] = "";
        for (size_t i = 0; i < size; i++)
            orr_client_receive(client, stream.bytes + i, 1, 0);
        orr_client_connection_lost(client, "cut");
        note_events(client, letters);
        assert_int_equal(letters[0], 'R');
        assert_null(strchr(letters + 1, 'R'));
        assert_string_equal(strchr(letters, 'D'), "D");
        orr_client_destroy(client);
    }
}

static void damaged_streams_leave_a_sound_mirror_one_reply_and_one_end(void **state)
{
    (void)state;
    const wire_text whole = conversation();
    uint64_t seed = 7;
    for (int round = 0; round < 5000; round++) {
        uint8_t bytes[512];
        memcpy(bytes, whole.bytes, whole.size);
        for (uint32_t hits = 1 + random_below(&seed, 3); hits > 0; hits--)
            bytes[random_below(&seed, (uint32_t)whole.size)] ^=
                (uint8_t)(round % 2 ? random_bits(&seed) : 1U << random_below(&seed, 8));
        orr_client *client = client_awaiting_a_reply();
        orr_client_receive(client, bytes, whole.size, 0);
        orr_client_connection_lost(client, NULL);
        char letters[256] = "";
        note_events(client, letters);
        assert_true(strchr(letters, 'R') && strchr(letters, 'R') == strrchr(letters, 'R'));
        assert_string_equal(strchr(letters, 'D'), "D");
        double tick = orr_client_render_tick(client, 110000);
        for (size_t i = 0; i < orr_client_body_count(client); i++) {
            const orr_client_body *body = orr_client_body_at(client, i);
            assert_ptr_equal(orr_client_find_body(client, orr_client_by_id(body->id)), body);
            assert_true(isfinite(orr_client_interpolate(body, tick).rotation[3]));
        }
        orr_client_destroy(client);
    }
}

static void each_broken_rule_ends_the_connection_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{'welcome':{'version':1}}", "second welcome"},
        {"{'reply':{'sequence':1}}", "no request 1"},
        {"{'snapshot':{'tick':9}}", "out of order"},
        {"{'snapshot':{'tick':11,'added_bodies':[{'id':5}]}}", "body 5 added twice"},
        {"{'snapshot':{'tick':11,'added_bodies':[{'id':7},{'id':6}]}}", "body 6 added"},
        {"{'snapshot':{'tick':11,'added_joints':[{'id':1}]}}", "joint 1 added twice"},
        {"{'snapshot':{'tick':11,'removed_bodies':[{'id':5},{'id':5}]}}", "body 5 removed"},
        {"{'snapshot':{'tick':11,'removed_joints':[2]}}", "joint 2 removed"},
        {"{'snapshot':{'tick':11,'plain':{'ids':[5],'positions':[0,0]," AT_REST "}}}", "columns"},
        {"{'snapshot':{'tick':11,'plain':{'ids':[5],'positions':[0,0,0]," AT_REST
         ",'velocities':[0,0,0]}}}",
         "columns"},
        {"{'snapshot':{'tick':11,'plain':{'ids':[6],'positions':[0,0,0]," AT_REST "}}}", "body 6"},
        {"{'snapshot':{'tick':11,'plain':{'asleep':[5]}}}", "asleep"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        orr_client *client = joined_client(NULL);
        say(client, KEYFRAME);
        say(client, "%s", cases[i][0]);
        expect_end(client, ORR_CLIENT_PROTOCOL, cases[i][1]);
    }
    orr_client *client = connected_client(NULL);
    say(client, KEYFRAME);
    expect_end(client, ORR_CLIENT_PROTOCOL, "out of order");
}

static void a_join_answered_with_no_room_fails(void **state)
{
    (void)state;
    orr_client *client = connected_client(NULL);
    orr_client_join_def join = orr_default_client_join("a", ORR_CLIENT_ROLE_SPECTATOR);
    orr_client_join(client, &join);
    hear(client);
    say(client, "{'reply':{'sequence':1}}");
    assert_int_not_equal(expect_event(client, ORR_CLIENT_EVENT_REPLY)->status, ORR_CLIENT_OK);
    expect_end(client, ORR_CLIENT_PROTOCOL, "no room");
}

static void another_kind_of_server_is_named_as_such(void **state)
{
    (void)state;
    const char http[] = "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain; charset=utf-8\r\n"
                        "Connection: close\r\n\r\n";
    orr_client *client = orr_client_create(NULL);
    orr_client_receive(client, http, strlen(http), 0);
    expect_end(client, ORR_CLIENT_PROTOCOL, "not an Orrery server");

    client = orr_client_create(NULL);
    say(client, "{'welcome':{'version':0}}");
    expect_end(client, ORR_CLIENT_UNSUPPORTED, "version 0");
}

static void a_server_cannot_take_more_memory_than_the_limit(void **state)
{
    (void)state;
    orr_client_def def = orr_default_client();
    def.memory_limit_bytes = 100000;
    orr_client *client = joined_client(&def);
    orr_client_receive(client, "\xa1\x8d\x06", 3, 0); // The varint for 100,001.
    expect_end(client, ORR_CLIENT_LIMIT, "100001 bytes");

    client = joined_client(&def);
    say(client, KEYFRAME);
    for (int id = 6; id < 2000; id++)
        say(client, "{'snapshot':{'tick':10,'added_bodies':[{'id':%d}]}}", id);
    expect_end(client, ORR_CLIENT_LIMIT, "memory_limit_bytes");
}

static void a_newer_servers_messages_fields_and_values_are_tolerated(void **state)
{
    (void)state;
    orr_client *client = client_awaiting_a_reply();
    // Encoded by hand, since our schema cannot write them.
    const uint8_t newer[] = {
        3,    0xfa, 0x01, 0,                                // A message of kind 31.
        8,    0x12, 6,    0x08, 2,    0x1a, 2,    0x08, 99, // The reply to 2: error 99.
        21,   0x1a, 19,   0x10, 1,    0xf8, 0x01, 1,        // A keyframe, with a field 31,
        0x2a, 12,   0x08, 1,    0x12, 8,    0x10, 9,        // adding body 1 with motion 9
        0x5a, 4,    0xfa, 0x01, 1,    0,                    // and a shape of geometry 31.
    };
    orr_client_receive(client, newer, sizeof newer, 0);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_REPLY)->status, 99);
    const orr_client_body *body = expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body;
    assert_int_equal(body->motion, 9);
    assert_int_equal(orr_client_shape_at(body, 0)->kind, ORR_CLIENT_SHAPE_UNKNOWN);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT)->size_bytes, 22);
    assert_int_equal(drain(client), 0);
    orr_client_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_split_at_every_place_give_the_same_events),
        cmocka_unit_test(a_stream_cut_anywhere_gives_one_reply_and_one_end),
        cmocka_unit_test(damaged_streams_leave_a_sound_mirror_one_reply_and_one_end),
        cmocka_unit_test(each_broken_rule_ends_the_connection_with_its_cause),
        cmocka_unit_test(a_join_answered_with_no_room_fails),
        cmocka_unit_test(another_kind_of_server_is_named_as_such),
        cmocka_unit_test(a_server_cannot_take_more_memory_than_the_limit),
        cmocka_unit_test(a_newer_servers_messages_fields_and_values_are_tolerated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
