// Whatever one client floods the server with, the work is bounded and the others keep their rate.
#include <string.h>

#include "net/connection/connection.h"
#include "net/hub/hub_state.h"
#include "unit/server/badge.h"

#define FLOOD_MESSAGES 12000
/// With the default limits: twice those on commands, and 500 more.
#define OWN_BURST 2500
#define OWN_RATE 980
#define AIR                                                                                        \
    "'players': {}, 'gravity': [0, 0, 0], 'bodies': [{'name': 'ball', 'shared': true, "            \
    "'velocity': [1, 0, 0], " BALL "}]"

static talker *join_lab(rig *server, const char *user, Orrery__V1__Role role, int rate)
{
    talker *client = rig_bearer(server, user, role);
    ask(client, "'join': {'room': 'lab', 'role': 'player', 'snapshot_rate': %d}", rate);
    return client;
}

/// Sends the two requests by turns, all in one write.
static void flood(talker *client, const char *const requests[2], size_t count)
{
    Orrery__V1__ClientMessage *messages[] = {talker_compose(client, "%s", requests[0]),
                                             talker_compose(client, "%s", requests[1])};
    char *bytes = NULL;
    size_t size = 0;
    FILE *all = open_memstream(&bytes, &size);
    for (size_t i = 0; i < count; i++) {
        Orrery__V1__ClientMessage message = *messages[i % 2];
        const wire_bytes frame = talker_frame(client, &message);
        fwrite(frame.data, 1, frame.size, all);
        free((void *)frame.data);
    }
    fclose(all);
    client->send(client, (wire_bytes){(uint8_t *)bytes, size});
    free(bytes);
}

static void others_get_every_snapshot_and_prompt_answers_during_any_flood(void **state)
{
    static const char *const floods[][2] = {
        {"'ping': {}", "'acknowledge': {'tick': 1}"},
        {"'command': {'impulse': {'body': 1}}", "'command': {'impulse': {'body': 99}}"},
        {"'leave': {}", "'join': {'room': 'lab', 'role': 'player'}"},
        {"'create_room': {'room': 'x', 'scene': {}}", "'close_room': {'room': 'x'}"},
        {"'overlap': {'shape': {'sphere': {'radius': 9}}}", "'list_rooms': {}"},
        {"'game_message': {'type': 'spam'}", "'set_interest': {}"},
    };
    rig *server = *state;
    rig_require_tokens(server);
    rig_open_room(server, "lab", AIR);
    talker *ann = join_lab(server, "ann", ROLE_PLAYER, 60);
    for (size_t i = 0; i < sizeof floods / sizeof *floods; i++) {
        const char name[] = {(char)('0' + i), '\0'};
        flood(join_lab(server, name, ROLE_ADMIN, 0), floods[i], FLOOD_MESSAGES);
        const uint64_t snapshots = ann->view.snapshots;
        for (int tenth = 0; tenth < 5; tenth++) {
            const uint64_t asked_ns = server->now_ns;
            ask(ann, "'command': {'impulse': {'body': 'ball'}}");
            assert_int_equal(server->now_ns, asked_ns);
            rig_run_for(server, NS_PER_S / 10);
        }
        assert_in_range(ann->view.snapshots - snapshots, 29, 31);
    }
}

static void all_floods_together_are_read_at_a_bounded_rate_and_lose_nothing(void **state)
{
    enum {
        FLOODERS = 4
    };
    rig *server = *state;
    talker *flooders[FLOODERS];
    for (size_t i = 0; i < FLOODERS; i++)
        flooders[i] = rig_client(server);
    for (size_t i = 0; i < FLOODERS; i++)
        flood(flooders[i], (const char *const[]){"'ping': {}", "'ping': {}"}, FLOOD_MESSAGES);
    rig_run_for(server, NS_PER_S / 2);

    size_t answered = 0;
    for (size_t i = 0; i < FLOODERS; i++)
        answered += flooders[i]->reply_count;
    // Each is also read for the one message that finds its allowance gone, at each of three tries.
    const size_t at_once = FLOODERS * OWN_BURST + INTAKE_SPARE_BURST;
    assert_in_range(answered, at_once,
                    at_once + (FLOODERS * OWN_RATE + INTAKE_SPARE_RATE) / 2 + FLOODERS * 3 + 3);
    for (size_t i = 0; i < FLOODERS; i++)
        expect_success(talker_reply(flooders[i], FLOOD_MESSAGES));
}

static void a_loop_of_joins_gets_fewer_keyframes_of_a_larger_room(void **state)
{
    enum {
        BODIES = 640,
        JOINS = 200
    };
    static char scene[BODIES * 16];
    size_t size =
        (size_t)sprintf(scene, "'system': 'particles', 'gravity': [0, 0, 0], 'bodies': [");
    for (int i = 0; i < BODIES; i++)
        size += (size_t)sprintf(scene + size, "{'mass': 1}%c", i + 1 < BODIES ? ',' : ']');
    rig_open_room(*state, "lab", scene);
    talker *client = rig_client(*state);
    flood(client, (const char *const[]){"'join': {'room': 'lab'}", "'leave': {}"}, 2 * JOINS);
    talker_reply(client, 2 * JOINS);
    size_t admitted = 0;
    for (size_t i = 0; i < client->reply_count; i++)
        admitted += client->replies[i]->result_case == ORRERY__V1__REPLY__RESULT_JOINED;
    // Each counts as a command, and one more for every 64 bodies, towards a burst of 1,000.
    assert_in_range(admitted, 1000 / 11, JOINS / 2);
}

// It is read before and after each query.
static uint64_t take_ten_ms(void)
{
    static uint64_t spent_ns;
    return spent_ns += 10 * NS_PER_MS;
}

static size_t count_answered_rays(talker *client, size_t tries)
{
    size_t answered = 0;
    for (size_t i = 0; i < tries; i++)
        answered += try_to(client, "'cast_ray': {'origin': [0, 9, 0], 'direction': [0, -1, 0]}")
                        ->result_case == ORRERY__V1__REPLY__RESULT_QUERY_RESULT;
    return answered;
}

static talker *watch_lab(rig *server, const char *user)
{
    talker *client = rig_bearer(server, user, ROLE_SPECTATOR);
    ask(client, "'join': {'room': 'lab', 'snapshot_rate': 0}");
    return client;
}

// A burst of 25 ms is used up by the third, and 5% of 0.4 s pays for two more.
static void a_user_s_slow_queries_get_a_twentieth_of_the_time(void **state)
{
    rig *server = *state;
    rig_require_tokens(server);
    rig_hub(server)->host.thread_time_ns = take_ten_ms;
    rig_open_room(server, "lab", AIR);
    talker *ann = watch_lab(server, "ann");
    assert_int_equal(count_answered_rays(ann, 9), 3);
    ask(ann, "'leave': {}");
    ann = watch_lab(server, "ann");
    assert_int_equal(count_answered_rays(ann, 9), 0);
    assert_int_equal(count_answered_rays(watch_lab(server, "bob"), 9), 3);
    rig_run_for(server, 2 * NS_PER_S / 5);
    assert_int_equal(count_answered_rays(ann, 9), 2);
}

static void expect_served(talker *client)
{
    ask(client, "'ping': {}");
}

static void one_user_cannot_take_every_connection(void **state)
{
    rig *server = *state;
    server->limits.max_user_connections = 2;
    rig_require_tokens(server);
    talker *first = rig_bearer(server, "ann", ROLE_PLAYER);
    expect_served(rig_bearer(server, "ann", ROLE_SPECTATOR));
    talker_expect_goodbye(rig_bearer(server, "ann", ROLE_PLAYER), WIRE_CODE(LIMIT),
                          "2 connections (--max-user-connections)");
    expect_served(first);
    expect_served(rig_bearer(server, "bob", ROLE_PLAYER));
    for (int i = 0; i < 3; i++)
        expect_served(rig_bearer(server, "referee", ROLE_ADMIN));

    connection_drop(link_of(first)->connection);
    expect_served(rig_bearer(server, "ann", ROLE_PLAYER));
    talker_expect_goodbye(rig_bearer(server, "ann", ROLE_PLAYER), WIRE_CODE(LIMIT), "\"ann\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(others_get_every_snapshot_and_prompt_answers_during_any_flood),
        rig_test(all_floods_together_are_read_at_a_bounded_rate_and_lose_nothing),
        rig_test(a_loop_of_joins_gets_fewer_keyframes_of_a_larger_room),
        rig_test(a_user_s_slow_queries_get_a_twentieth_of_the_time),
        rig_test(one_user_cannot_take_every_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
