// Large geometry through the protocol: kept once, sent without copying, and built out of the way.
#include <string.h>

#include "unit/server/rig.h"

#define FIELD "{'motion': 'static', 'shapes': [{'heightfield': {}}]}"
#define TETRAHEDRON                                                                                \
    "{'mesh': {'vertices': [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], "                                 \
    "'indices': [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]}}"

// Height i is i / 1,024, plus `lift`.
static void fill(talker *client, Orrery__V1__Shape *shape, size_t side, double lift)
{
    Orrery__V1__Heightfield *field = shape->heightfield;
    field->n_heights = side * side;
    field->heights = wire_arena_allocate(&client->kept, field->n_heights, sizeof(double));
    for (size_t i = 0; i < field->n_heights; i++)
        field->heights[i] = (double)i / 1024 + lift;
}

static void assert_filled(const Orrery__V1__Shape *shape, size_t side, double lift)
{
    assert_int_equal(shape->geometry_case, ORRERY__V1__SHAPE__GEOMETRY_HEIGHTFIELD);
    assert_int_equal(shape->heightfield->n_heights, side * side);
    for (size_t i = 0; i < side * side; i++)
        assert_near(shape->heightfield->heights[i], (double)i / 1024 + lift, 0);
}

// A field of 128 KiB, and a small mesh on a dynamic body.
static uint64_t upload(talker *client, int number)
{
    Orrery__V1__ClientMessage *message =
        talker_compose(client,
                       "'create_room': {'room': 'r%d', 'paused': true, 'scene': {'bodies': [" FIELD
                       ", {'position': [0, 50, 0], 'shapes': [" TETRAHEDRON "]}]}}",
                       number);
    fill(client, message->create_room->scene->bodies[0]->shapes[0], 128, 0);
    return talker_send(client, message);
}

static geometry_store_totals totals_of(rig *server)
{
    return geometry_store_get_totals(server->limits.world.store);
}

static void a_hundred_uploads_keep_one_copy_until_the_last_room_closes(void **state)
{
    rig *server = *state;
    talker *client = rig_client(server);
    for (int i = 0; i < 100; i++)
        expect_success(talker_reply(client, upload(client, i)));
    assert_true(totals_of(server).builds == 2 && totals_of(server).count == 2);
    for (int i = 0; i < 100; i++) {
        assert_int_equal(totals_of(server).count, 2);
        ask(client, "'close_room': {'room': 'r%d'}", i);
        rig_settle(server);
    }
    assert_true(totals_of(server).count == 0 && totals_of(server).memory_bytes == 0);
}

static void keyframes_of_different_rooms_write_the_same_bytes_in_memory(void **state)
{
    rig *server = *state;
    const shared_frame *frames[2];
    for (int i = 0; i < 2; i++) {
        talker *client = rig_client(server);
        expect_success(talker_reply(client, upload(client, i)));
        ask(client, "'join': {'room': 'r%d'}", i);
        talker_await_snapshot(client, 0);
        assert_filled(client->snapshot->added_bodies[0]->body->shapes[0], 128, 0);
        assert_int_equal(client->snapshot->added_bodies[1]->body->shapes[0]->mesh->n_indices, 12);
        frames[i] = link_of(client)->last_frame;
        assert_int_equal(frames[i]->piece_count, 3);
        assert_true(frames[i]->size - frames[i]->pieces[1].size < 1024);
    }
    assert_ptr_equal(frames[0]->pieces[1].data, frames[1]->pieces[1].data);
}

static void a_keyframe_that_is_half_written_outlasts_its_room(void **state)
{
    rig *server = *state;
    talker *owner = rig_client(server);
    expect_success(talker_reply(owner, upload(owner, 0)));
    talker *slow = rig_client(server);
    rig_let_read(slow, 5000);
    ask(slow, "'join': {'room': 'r0'}");
    ask(owner, "'close_room': {'room': 'r0'}");
    rig_settle(server);
    assert_int_equal(slow->view.snapshots, 0);
    rig_let_read(slow, SIZE_MAX);
    assert_filled(slow->snapshot->added_bodies[0]->body->shapes[0], 128, 0);
}

static void spawned_and_changed_geometry_reaches_clients_whole(void **state)
{
    rig_open_room(*state, "room", RESTING_BALL);
    talker *player = rig_member(*state, "room", "player", 0);
    talker *watcher = rig_member(*state, "room", "spectator", 1);
    Orrery__V1__ClientMessage *change =
        talker_compose(player, "'command': {'set_shape': {'body': 1, 'to': {'heightfield': {}}}}");
    fill(player, change->command->set_shape->to, 20, -1);
    talker_send(player, change);
    Orrery__V1__ClientMessage *spawn = talker_compose(player, "'command': {'spawn': " FIELD "}");
    fill(player, spawn->command->spawn->shapes[0], 30, -9);
    talker_send(player, spawn);
    ask(player, "'command': {'remove': {'body': 3}}");
    talker_await_snapshot(watcher, 1);
    assert_filled(watcher->snapshot->changed_shapes[0]->shape, 20, -1);
    assert_filled(watcher->snapshot->added_bodies[0]->body->shapes[0], 30, -9);
    talker *late = rig_member(*state, "room", "spectator", 1);
    assert_filled(late->snapshot->added_bodies[0]->body->shapes[0], 20, -1);
}

static void an_upload_is_built_by_chores_alone_while_rooms_and_clients_go_on(void **state)
{
    rig *server = *state;
    rig_open_room(server, "running", DRIFTING_BALL);
    talker *watcher = rig_member(server, "running", "spectator", 60);
    talker *owner = rig_client(server);
    server->chores_held = true;
    const uint64_t sequence = upload(owner, 0);
    rig_run_for(server, NS_PER_S);
    ask(watcher, "'ping': {}");
    assert_true(watcher->view.tick >= 59 && totals_of(server).builds == 0);
    server->chores_held = false;
    expect_success(talker_reply(owner, sequence));
}

static void replies_carry_the_warnings_of_their_own_request(void **state)
{
    talker *client = rig_client(*state);
    const reply *created = expect_success(talker_reply(client, upload(client, 0)));
    assert_int_equal(created->n_warnings, 1);
    assert_non_null(strstr(created->warnings[0], "bodies[1].shapes[0].mesh: "));
    ask(client, "'join': {'room': 'r0', 'role': 'player', 'snapshot_rate': 0}");
    const reply *spawned = ask(client, "'command': {'spawn': {'shapes': [" TETRAHEDRON "]}}");
    assert_true(spawned->id == 3 && spawned->n_warnings == 1);
    assert_non_null(strstr(spawned->warnings[0], "spawn.shapes[0].mesh: "));
    assert_int_equal(ask(client, "'command': {'spawn': {" BALL "}}")->n_warnings, 0);
}

static void heavy_spawns_take_a_turn_each_and_use_up_the_allowance(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", "");
    talker *player = rig_member(server, "room", "player", 0);
    const uint64_t turns = server->turns;
    uint64_t sequences[7];
    // Each has 2 x 80 x 80 triangles, and so counts as 201 commands of a burst of 1,000.
    for (int i = 0; i < 7; i++) {
        Orrery__V1__ClientMessage *spawn =
            talker_compose(player, "'command': {'spawn': " FIELD "}");
        fill(player, spawn->command->spawn->shapes[0], 81, i);
        sequences[i] = talker_send(player, spawn);
    }
    expect_success(talker_reply(player, sequences[4]));
    expect_refusal(talker_reply(player, sequences[5]), WIRE_CODE(RATE_LIMITED),
                   "--max-command-rate");
    assert_true(server->turns - turns >= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_hundred_uploads_keep_one_copy_until_the_last_room_closes),
        rig_test(keyframes_of_different_rooms_write_the_same_bytes_in_memory),
        rig_test(a_keyframe_that_is_half_written_outlasts_its_room),
        rig_test(spawned_and_changed_geometry_reaches_clients_whole),
        rig_test(an_upload_is_built_by_chores_alone_while_rooms_and_clients_go_on),
        rig_test(replies_carry_the_warnings_of_their_own_request),
        rig_test(heavy_spawns_take_a_turn_each_and_use_up_the_allowance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
