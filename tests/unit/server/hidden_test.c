// In a room with a `view_radius`, nothing that a player is sent tells of what they cannot see.
#include <stdlib.h>
#include <string.h>

#include "rig.h"

enum {
    HERO = 1,
    POST,
    WALL,
    SECRET,
    SECRET_FRIEND,
};

// The wall's corner is in view. The secret is not, but stands before the wall as seen from afar, is
// tied to the post, and bounces in a sensor of the wall's.
#define HIDEOUT                                                                                    \
    "'max_rewind': 0.5, 'players': {'view_radius': 10}, 'bodies': ["                               \
    "{'name': 'hero', 'owner': 'ann', 'position': [0, 1, 0], 'character': {},"                     \
    " 'shapes': [{'capsule': {'radius': 0.4, 'half_height': 0.5}}]},"                              \
    "{'name': 'post', 'motion': 'static', 'position': [3, 1, 0], " BALL "},"                       \
    "{'name': 'wall', 'motion': 'static', 'contact_events': true, 'shapes': ["                     \
    " {'box': {'half_extents': [99, 0.1, 99]}}, {'sensor': true, 'position': [77, 1, 0],"          \
    " 'box': {'half_extents': [1, 0.3, 1]}}]},"                                                    \
    "{'name': 'secret', 'shared': true, 'tag': 'secret', 'position': [77, 2, 0],"                  \
    " 'shapes': [{'sphere': {'radius': 0.5}, 'restitution': 0.9}]},"                               \
    "{'name': 'secret_friend', 'owner': 'secret_bob', 'position': [77, 1, 5], 'character': {},"    \
    " 'shapes': [{'capsule': {'radius': 0.4, 'half_height': 0.5}}]}],"                             \
    "'joints': [{'name': 'secret_leash', 'a': 'secret', 'b': 'post', 'cable': {'length': 99}}],"   \
    "'forces': [{'name': 'secret_pull', 'spring': {'a': 'hero', 'b': 'secret', 'stiffness': "      \
    "0.01}}]"

static bool is_hidden(uint32_t id)
{
    return id >= SECRET;
}

static void scan_events(Orrery__V1__Event *const *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_false(is_hidden(events[i]->body_a) || is_hidden(events[i]->body_b));
        assert_true(events[i]->n_point == 0 || events[i]->point[0] < 10);
    }
}

// The view itself fails the test for a state or a removal of a body that was never added.
static void scan(talker *client, const Orrery__V1__ServerMessage *message)
{
    (void)client;
    static uint8_t bytes[1 << 16];
    assert_true(protobuf_c_message_get_packed_size(&message->base) < sizeof bytes);
    const size_t size = protobuf_c_message_pack(&message->base, bytes);
    const bool is_reply = message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_REPLY;
    // A refusal quotes the name that the player gave.
    if (!is_reply || message->reply->result_case != ORRERY__V1__REPLY__RESULT_ERROR)
        for (size_t at = 0; at + strlen("secret") <= size; at++)
            assert_true(memcmp(bytes + at, "secret", strlen("secret")) != 0);
    if (message->event_case != ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT)
        return;
    const Orrery__V1__Snapshot *snapshot = message->snapshot;
    for (size_t i = 0; i < snapshot->n_added_bodies; i++)
        assert_false(is_hidden(snapshot->added_bodies[i]->id));
    assert_int_equal(snapshot->n_added_joints + snapshot->n_removed_joints +
                         snapshot->n_changed_joints + snapshot->n_added_forces +
                         snapshot->n_removed_forces + snapshot->n_changed_shapes +
                         snapshot->n_changed_bodies,
                     0);
    scan_events(snapshot->events, snapshot->n_events);
    scan_events(snapshot->touching, snapshot->n_touching);
}

static talker *play_as(rig *self, const char *user, const char *options)
{
    talker *client = rig_connect(self);
    client->on_message = scan;
    tell(client, "'hello': {'version': 1, 'user': '%s'}", user);
    ask(client, "'join': {'room': 'hideout', 'role': 'player', %s}", options);
    rig_run_for(self, NS_PER_S);
    return client;
}

static void no_snapshot_tells_of_a_hidden_body_whatever_the_player_asks_for(void **state)
{
    static const char *const interests[] = {
        "", "'radius': 1000", "'point': [77, 1, 0], 'radius': 1000", "'bytes_per_second': 999999"};
    rig_open_room(*state, "hideout", HIDEOUT);
    talker *admin = rig_member(*state, "hideout", "admin", 0);
    talker *players[] = {play_as(*state, "ann", "'events': true, 'velocities': true"),
                         play_as(*state, "ann", "'events': true, 'encoding': 'compact'")};
    for (size_t i = 0; i < sizeof interests / sizeof *interests; i++) {
        ask(players[0], "'set_interest': {%s}", interests[i]);
        ask(players[1], "'set_interest': {%s}", interests[i]);
        ask(admin, "'command': {'set_body': {'body': 'secret', 'tag': 'secret %zu'}}", i);
        ask(admin, "'command': {'set_shape': {'body': 'secret', 'to': {'friction': 0.%zu}}}", i);
        ask(admin, "'command': {'set_joint': {'joint': 1, 'to': {'cable': {'length': 9%zu}}}}", i);
        const uint32_t brief = ask(admin, "'command': {'spawn': {" BALL "}}")->id;
        ask(admin, "'command': {'set_state': {'body': %u, 'position': [50, 5, 0]}}", brief);
        ask(admin, "'command': {'remove': {'body': %u}}", brief);
        rig_let_read(players[1], 0);
        rig_run_for(*state, NS_PER_S / 2);
        rig_let_read(players[1], SIZE_MAX);
        rig_run_for(*state, NS_PER_S / 2);
        assert_true(players[0]->view.body_count == 3 && players[1]->view.body_count == 3);
    }
    ask(admin, "'command': {'remove': {'body': 'secret'}}");
    rig_run_for(*state, NS_PER_S);
    assert_int_equal(rig_member(*state, "hideout", "spectator", 30)->view.body_count, 4);
}

static void following_a_hidden_body_is_like_following_none(void **state)
{
    rig_open_room(*state, "hideout", HIDEOUT);
    const talker *player = play_as(*state, "ann", "'interest': {'body': 'secret', 'radius': 75}");
    assert_int_equal(player->view.body_count, 0);
}

static void a_player_with_no_body_sees_nothing_until_given_one(void **state)
{
    rig_open_room(*state, "hideout", HIDEOUT);
    const talker *player = play_as(*state, "cy", "'snapshot_rate': 60");
    assert_true(player->view.keyframes == 1 && player->view.body_count == 0);
    talker *admin = rig_member(*state, "hideout", "admin", 0);
    ask(admin, "'command': {'set_body': {'body': 'hero', 'owner': 'cy'}}");
    rig_run_for(*state, NS_PER_S);
    assert_int_equal(player->view.body_count, 3);
}

static void expect_only(const reply *answer, uint32_t body)
{
    assert_int_equal(answer->query_result->n_hits, 1);
    assert_int_equal(answer->query_result->hits[0]->body, body);
    assert_false(answer->query_result->truncated);
}

static void queries_pass_through_hidden_bodies(void **state)
{
    static const char *const queries[] = {
        "'cast_ray': {'origin': [77, 9, 5], 'direction': [0, -1, 0]}",
        "'cast_ray': {'origin': [77, 9, 5], 'direction': [0, -1, 0], 'tick': 50.5}",
        ("'cast_shape': {'shape': {'position': [77, 9, 5], 'sphere': {'radius': 1}},"
         " 'direction': [0, -1, 0]}")};
    rig_open_room(*state, "hideout", HIDEOUT);
    talker *admin = rig_member(*state, "hideout", "admin", 0);
    talker *player = play_as(*state, "ann", "'snapshot_rate': 0");
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        expect_only(ask(player, "%s", queries[i]), WALL);
        expect_only(ask(admin, "%s", queries[i]), SECRET_FRIEND);
    }
    expect_only(ask(player, "'overlap': {'max_hits': 1, 'shape': {'position': [77, 0, 0], "
                            "'sphere': {'radius': 9}}}"),
                WALL);
}

static void a_rewound_ray_does_not_find_where_a_body_was_while_hidden(void **state)
{
    static const char ray[] =
        "'cast_ray': {'origin': [50, 9, 0], 'direction': [0, -1, 0], 'tick': %llu}";
    const world *room = rig_open_room(*state, "hideout", HIDEOUT);
    talker *admin = rig_member(*state, "hideout", "admin", 0);
    talker *player = play_as(*state, "ann", "'snapshot_rate': 0");
    const uint32_t runner =
        ask(admin, "'command': {'spawn': {'position': [50, 2, 0], " BALL "}}")->id;
    rig_run_for(*state, 200 * NS_PER_MS);
    const unsigned long long then = world_tick(room) - 5;
    ask(admin, "'command': {'set_state': {'body': %u, 'position': [0, 2, 5]}}", runner);
    rig_run_for(*state, 50 * NS_PER_MS);
    expect_only(ask(admin, ray, then), runner);
    expect_only(ask(player, ray, then), WALL);
}

static void a_hidden_thing_is_refused_in_the_same_words_as_one_that_has_gone(void **state)
{
    static const char *const requests[] = {
        "'get_joint': {'joint': 'secret_leash'}",
        "'get_ground': {'body': 'secret_friend'}",
        "'cast_ray': {'origin': [0, 0, 0], 'direction': [1, 0, 0], 'filter': {'ignore': 4}}",
        "'command': {'impulse': {'body': 'secret', 'linear': [1, 0, 0]}}",
        "'command': {'impulse': {'body': 'secret', 'linear': [1, 0, 0], 'point': [9e6, 0, 0]}}",
        "'command': {'set_force': {'body': 4, 'force': [1, 0, 0]}}",
        "'command': {'steer': {'body': 'secret_friend', 'jump': true}}",
        "'command': {'remove': {'body': 'secret_friend'}}"};
    enum {
        COUNT = sizeof requests / sizeof *requests
    };
    rig_open_room(*state, "hideout", HIDEOUT);
    talker *admin = rig_member(*state, "hideout", "admin", 0);
    talker *player = play_as(*state, "ann", "'snapshot_rate': 0");
    const reply *while_hidden[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        while_hidden[i] = try_to(player, "%s", requests[i]);
    ask(admin, "'command': {'remove': {'body': 'secret'}}");
    ask(admin, "'command': {'remove': {'body': 'secret_friend'}}");
    for (size_t i = 0; i < COUNT; i++) {
        const Orrery__V1__Error *gone = try_to(player, "%s", requests[i])->error;
        expect_refusal(while_hidden[i], gone->code, "no such");
        assert_string_equal(while_hidden[i]->error->message, gone->message);
    }
    assert_int_equal(ask(player, "'get_ground': {'body': 'hero'}")->ground->body, WALL);
}

static void a_contact_that_began_out_of_sight_is_told_without_its_point(void **state)
{
    rig_open_room(*state, "hideout",
                  "'players': {'view_radius': 10}, 'bodies': [" GROUND ", {'owner': 'ann', "
                  "'motion': 'static', 'position': [0, 5, 0], " BALL "}, {'contact_events': true, "
                  "'position': [60, 9, 0], 'rotation': [0, 0, -0.02, 1], "
                  "'shapes': [{'box': {'half_extents': [59, 0.5, 0.5]}}]}]");
    talker *player = play_as(*state, "ann", "'events': true, 'snapshot_rate': 60");
    while (player->snapshot->n_events == 0)
        talker_await_snapshot(player, player->view.snapshots);
    const Orrery__V1__Event *event = player->snapshot->events[0];
    assert_true(event->tick == player->view.tick && event->n_point == 0 && !event->has_impulse);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(no_snapshot_tells_of_a_hidden_body_whatever_the_player_asks_for),
        rig_test(following_a_hidden_body_is_like_following_none),
        rig_test(a_player_with_no_body_sees_nothing_until_given_one),
        rig_test(queries_pass_through_hidden_bodies),
        rig_test(a_rewound_ray_does_not_find_where_a_body_was_while_hidden),
        rig_test(a_hidden_thing_is_refused_in_the_same_words_as_one_that_has_gone),
        rig_test(a_contact_that_began_out_of_sight_is_told_without_its_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
