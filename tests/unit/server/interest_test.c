// Areas of interest and byte budgets, case by case.
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define CAUSE(name) ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_##name
#define WEIGHTLESS "'gravity': [0, 0, 0], "

enum {
    CROWD = 100,
};

static const char *const encodings[] = {"plain", "compact"};

static talker *watch_in(rig *self, const char *encoding, const char *interest)
{
    talker *client = rig_client(self);
    ask(client,
        "'join': {'room': 'field', 'snapshot_rate': 60, 'encoding': '%s', 'interest': {%s}}",
        encoding, interest);
    talker_await_snapshot(client, 0);
    return client;
}

static talker *watch(rig *self, const char *interest)
{
    return watch_in(self, "plain", interest);
}

static void await_next(talker *client)
{
    talker_await_snapshot(client, client->view.snapshots);
}

// Areas

static void a_body_enters_at_the_radius_and_leaves_a_tenth_farther_out(void **state)
{
    rig_open_room(*state, "field",
                  WEIGHTLESS "'bodies': [{'position': [-10.6, 0, 0], 'velocity': [6, 0, 0], " BALL
                             "}]");
    talker *client = watch(*state, "'point': [0, 0, 0], 'radius': 9.95");
    // Its surface is at -10.1 + 0.1 t as it comes, and at -11.1 + 0.1 t as it goes.
    while (!view_has(&client->view, 1))
        await_next(client);
    assert_int_equal(client->view.tick, 2);
    while (view_has(&client->view, 1))
        await_next(client);
    assert_int_equal(client->view.tick, 221);
    assert_int_equal(client->snapshot->removed_bodies[0]->cause, CAUSE(LEFT_VIEW));
}

// Each reaches from 20 m along x to 5 m short of the origin.
static void the_distance_is_to_the_nearest_part_of_each_kind_of_shape(void **state)
{
    static const char *const shapes[] = {
        "'sphere': {'radius': 15}",
        "'box': {'half_extents': [15, 1, 40]}",
        "'box': {'half_extents': [1, 15, 1]}, 'rotation': [0, 0, 1, 1]",
        "'sphere': {'radius': 1}}, {'sphere': {'radius': 1}, 'position': [-14, 0, 0]",
        "'capsule': {'radius': 1, 'half_height': 14}, 'rotation': [0, 0, 1, 1]",
        "'cylinder': {'radius': 15, 'half_height': 1}",
        "'cone': {'radius': 1, 'half_height': 15}, 'rotation': [0, 0, 1, 1]",
        "'ellipsoid': {'radii': [15, 1, 2]}",
        "'hull': {'points': [-15, 0, 0, -9, 1, 0, -9, 0, 1, -9, 0, 0]}",
        "'mesh': {'vertices': [-15, 0, 0, 50, 0, 9, 50, 0, -9], 'indices': [0, 1, 2]}",
        "'heightfield': {'heights': [0, 0, 0, 0, 1, 0, 0, 0, 0], 'spacing': [15, 2]}"};
    const size_t count = sizeof shapes / sizeof *shapes;
    rig_open_room(*state, "field", "");
    talker *admin = rig_member(*state, "field", "admin", 0);
    for (size_t i = 0; i < count; i++)
        ask(admin,
            "'command': {'spawn': {'motion': 'static', 'position': [20, 0, 0], 'shapes': [{%s}]}}",
            shapes[i]);
    assert_int_equal(watch(*state, "'point': [0, 0, 0], 'radius': 5.01")->view.body_count, count);
    assert_int_equal(watch(*state, "'point': [0, 0, 0], 'radius': 4.99")->view.body_count, 0);
}

static void a_turned_wall_is_not_near_the_corners_of_its_box_and_a_plane_is_everywhere(void **state)
{
    rig_open_room(*state, "field",
                  "'bodies': [" GROUND
                  ", {'motion': 'static', 'rotation': [0, 0.38268, 0, 0.92388],"
                  "'shapes': [{'box': {'half_extents': [100, 1, 1]}}]}]");
    assert_int_equal(watch(*state, "'point': [70, 0, -70], 'radius': 1")->view.body_count, 2);
    const talker *aside = watch(*state, "'point': [30, 500, 30], 'radius': 1");
    assert_true(aside->view.body_count == 1 && view_has(&aside->view, 1));
    assert_false(view_has(&watch(*state, "'point': [30, 0, 30], 'radius': 40")->view, 2));
}

static void a_planar_room_takes_two_numbers_and_measures_to_an_arc(void **state)
{
    rig_open_room(
        *state, "field",
        "'system': 'planar', 'bodies': [{'motion': 'static', 'shapes': [{'outline': {"
        "'start': [-5, 0], 'edges': [{'to': [5, 0]}, {'to': [-5, 0], 'radius': 5}]}}]},"
        "{'motion': 'static', 'position': [40, 0], 'shapes': [{'circle': {'radius': 1}}]}]");
    const talker *client = watch(*state, "'point': [0, 6], 'radius': 1.01");
    assert_true(client->view.body_count == 1 && view_has(&client->view, 1));
}

static void a_followed_name_is_awaited_and_its_last_place_is_kept(void **state)
{
    rig_open_room(*state, "field",
                  WEIGHTLESS "'bodies': [{'position': [2, 0, 0], " BALL
                             "}, {'position': [52, 0, 0], " BALL "}]");
    talker *admin = rig_member(*state, "field", "admin", 0);
    talker *client = watch(*state, "'body': 'hero', 'radius': 5");
    assert_int_equal(client->view.body_count, 0);

    ask(admin, "'command': {'spawn': {'name': 'hero', " BALL "}}");
    await_next(client);
    assert_true(client->view.body_count == 2 && view_has(&client->view, 1));
    ask(admin, "'command': {'remove': {'body': 'hero'}}");
    await_next(client);
    assert_int_equal(client->snapshot->removed_bodies[0]->cause, CAUSE(COMMAND));
    assert_true(client->view.body_count == 1 && view_has(&client->view, 1));
    ask(admin, "'command': {'spawn': {'name': 'hero', 'position': [50, 0, 0], " BALL "}}");
    await_next(client);
    assert_true(client->view.body_count == 2 && view_has(&client->view, 2));
}

static void a_followed_bodys_last_place_outlasts_a_new_radius_and_a_resume(void **state)
{
    rig_open_room(*state, "field",
                  WEIGHTLESS "'bodies': [{'position': [52, 0, 0], " BALL
                             "}, {'name': 'hero', 'position': [50, 0, 0], " BALL "}]");
    static const char hello[] = "'hello': {'version': 1, 'user': 'ann'}";
    static const char join[] = "'join': {'room': 'field', 'role': 'player', %s"
                               "'interest': {'body': 'hero', 'radius': 5}}";
    talker *client = rig_connect(*state);
    tell(client, hello);
    char seat[64];
    snprintf(seat, sizeof seat, "'seat': '%s', ", ask(client, join, "")->joined->seat);
    await_next(client);
    ask(client, "'command': {'remove': {'body': 'hero'}}");
    ask(client, "'set_interest': {'body': 'hero', 'radius': 6}");
    await_next(client);
    assert_int_equal(client->view.body_count, 1);

    // The seat is taken from an open connection, and then after a drop.
    for (int is_dropped = 0; is_dropped < 2; is_dropped++) {
        if (is_dropped)
            connection_drop(link_of(client)->connection);
        rig_settle(*state);
        client = rig_connect(*state);
        tell(client, hello);
        ask(client, join, seat);
        await_next(client);
        assert_int_equal(client->view.body_count, 1);
    }
    ask(client, "'set_interest': {'body': 'nobody', 'radius': 6}");
    await_next(client);
    assert_int_equal(client->view.body_count, 0);
}

static void a_new_interest_shows_at_once_in_a_paused_room(void **state)
{
    rig_open_room(*state, "field", "'bodies': [{" BALL "}, {'position': [50, 0, 0], " BALL "}]");
    talker *client = rig_member(*state, "field", "admin", 60);
    ask(client, "'pause': {}");
    rig_settle(*state);
    ask(client, "'set_interest': {'body': 2, 'radius': 1}");
    rig_settle(*state);
    assert_true(client->view.body_count == 1 && view_has(&client->view, 2));
    ask(client, "'set_interest': {}");
    rig_settle(*state);
    assert_true(client->view.body_count == 2 && client->view.keyframes == 1);
}

static void a_body_that_lives_between_two_snapshots_is_told_of_only_if_in_view(void **state)
{
    rig_open_room(*state, "field", "");
    talker *admin = rig_member(*state, "field", "admin", 0);
    talker *client = rig_client(*state);
    ask(client, "'join': {'room': 'field', 'snapshot_rate': 1, "
                "'interest': {'point': [0, 0, 0], 'radius': 5}}");
    talker_await_snapshot(client, 0);
    ask(admin, "'command': {'spawn': {'position': [50, 0, 0], " BALL "}}");
    ask(admin, "'command': {'spawn': {" BALL "}}");
    rig_run_for(*state, 100 * NS_PER_MS);
    ask(admin, "'command': {'remove': {'body': 1}}");
    ask(admin, "'command': {'remove': {'body': 2}}");
    await_next(client);
    assert_true(client->snapshot->n_added_bodies == 1 && client->snapshot->n_removed_bodies == 1);
    assert_int_equal(client->snapshot->removed_bodies[0]->id, 2);
}

static void a_bad_interest_is_refused_and_the_old_one_stays(void **state)
{
    static const char *const cases[][2] = {
        {"'point': [0, 0], 'radius': 1", "point: must be"},
        {"'point': [1e300, 0, 0]", "point: is too far"},
        {"'point': [0, 0, 0], 'body': 1", "body: cannot be given together"},
        {"'body': 0", "body: must be a name"},
        {"'body': 1, 'radius': 0", "radius: must be above 0, got 0"},
        {"'body': 1, 'radius': -2", "radius: must be above 0, got -2"},
        {"'radius': 2", "radius: needs a `point` or a `body`"},
        {"'bytes_per_second': 0", "bytes_per_second: must be above 0"}};
    rig_open_room(*state, "field", DRIFTING_BALL);
    talker *client = watch(*state, "'point': [90, 0, 0], 'radius': 1");
    talker *stranger = rig_client(*state);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_refusal(try_to(client, "'set_interest': {%s}", cases[i][0]), WIRE_CODE(INVALID),
                       cases[i][1]);
        expect_refusal(try_to(stranger, "'join': {'room': 'field', 'interest': {%s}}", cases[i][0]),
                       WIRE_CODE(INVALID), cases[i][1]);
    }
    await_next(client);
    assert_int_equal(client->view.body_count, 0);
}

static void a_room_gets_its_memory_back_when_the_last_interest_goes(void **state)
{
    const world *room = rig_open_room(*state, "field", RESTING_BALL);
    rig_run_for(*state, 2 * NS_PER_S);
    const size_t before = world_describe(room).memory_bytes;
    talker *client = watch(*state, "'body': 'ball', 'radius': 1");
    assert_true(world_describe(room).memory_bytes > before);
    ask(client, "'leave': {}");
    assert_int_equal(world_describe(room).memory_bytes, before);
}

static void an_interest_that_does_not_fit_in_memory_is_refused_and_the_room_goes_on(void **state)
{
    rig *self = *state;
    self->limits.world.max_memory_bytes = 1 << 20;
    self->limits.max_command_burst = 1000000;
    const world *room = rig_open_room(self, "field", DRIFTING_BALL);
    talker *admin = rig_member(self, "field", "admin", 0);
    while (
        try_to(admin, "'command': {'spawn': {'motion': 'static', 'position': [0, 9, 0], " BALL "}}")
            ->result_case != ORRERY__V1__REPLY__RESULT_ERROR)
        continue;
    ask(admin, "'pause': {}");
    talker *client = rig_member(self, "field", "spectator", 60);
    expect_refusal(try_to(client, "'set_interest': {'body': 1, 'radius': 1}"), WIRE_CODE(LIMIT),
                   "memory");
    ask(admin, "'command': {'remove': {'body': 1}}");
    rig_settle(self);
    assert_false(view_has(&client->view, 1));
    assert_int_equal(client->view.body_count, world_describe(room).bodies);
}

static void widening_a_view_again_and_again_gets_20000_bodies_a_second(void **state)
{
    ((rig *)*state)->limits.max_command_burst = 2000;
    const world *room = rig_open_room(*state, "field", "");
    talker *admin = rig_member(*state, "field", "admin", 0);
    for (int i = 0; i < 1000; i++)
        ask(admin, "'command': {'spawn': {'motion': 'static', 'position': [%d, 0, 0], " BALL "}}",
            2 * i);
    talker *client = watch(*state, "'point': [0, 9, 0], 'radius': 1");
    const uint64_t start = world_tick(room);
    for (int i = 0; i < 20; i++) {
        ask(client, "'set_interest': {'point': [0, 9, 0], 'radius': %d}", i % 2 ? 1 : 9000);
        await_next(client);
        assert_int_equal(client->view.body_count, i % 2 ? 0 : 1000);
    }
    assert_true(world_tick(room) - start >= 60 * 10 * 1000 / 20000);
}

static void wide_views_take_turns_and_hold_up_no_narrow_one_and_no_player(void **state)
{
    enum {
        BODIES = 2256,
        WIDE = 100
    };
    rig *server = *state;
    server->limits.max_command_burst = 10000;
    rig_open_room(server, "field", "");
    talker *admin = rig_member(server, "field", "admin", 0);
    for (int i = 0; i < BODIES; i++)
        ask(admin, "'command': {'spawn': {'motion': 'static', 'position': [%d, 0, 0], " BALL "}}",
            2 * i - BODIES);
    talker *clients[WIDE + 2];
    for (size_t i = 0; i < WIDE; i++)
        clients[i] = watch(server, "'bytes_per_second': 1000");
    clients[WIDE] = watch(server, "'point': [0, 0, 0], 'radius': 9");
    clients[WIDE + 1] = rig_member(server, "field", "player", 60);
    ask(clients[WIDE + 1], "'set_interest': {'bytes_per_second': 1000}");
    rig_run_for(server, NS_PER_S / 4);
    uint64_t before[WIDE + 2];
    for (size_t i = 0; i < WIDE + 2; i++)
        before[i] = clients[i]->view.snapshots;
    rig_run_for(server, NS_PER_S);
    // Each wide snapshot counts 2,000 bodies, of 2 million a second.
    for (size_t i = 0; i < WIDE; i++)
        assert_in_range(clients[i]->view.snapshots - before[i], 9, 11);
    assert_int_equal(clients[WIDE]->view.snapshots - before[WIDE], 60);
    assert_int_equal(clients[WIDE + 1]->view.snapshots - before[WIDE + 1], 60);
}

// Budgets

static struct {
    size_t bytes, updates[CROWD + 1];
    uint64_t last_tick[CROWD + 1], longest_wait;
    float last_z[CROWD + 1];
} tally;

static void count_states(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    const size_t bytes = snapshot->plain
                             ? protobuf_c_message_get_packed_size(&snapshot->plain->base)
                             : snapshot->compact.len;
    // With the field's tag and length.
    tally.bytes += bytes + (bytes > 0 ? 2 : 0) + (bytes > 127);
    for (uint32_t id = 1; id <= CROWD; id++) {
        const float z = view_get(&client->view, id)->position[2];
        if (z != tally.last_z[id]) {
            tally.last_z[id] = z;
            tally.updates[id]++;
            tally.last_tick[id] = snapshot->tick;
        }
        if (tally.last_tick[id] && snapshot->tick - tally.last_tick[id] > tally.longest_wait)
            tally.longest_wait = snapshot->tick - tally.last_tick[id];
    }
}

// Body n is at x = 2 n and drifts along z, at 0.5 m/s; but the last does so at 10 m/s.
static world *open_crowd(rig *self, double damping)
{
    world *room = rig_open_room(self, "field", "'gravity': [0, 0, 0]");
    talker *admin = rig_member(self, "field", "admin", 0);
    for (int id = 1; id <= CROWD; id++)
        ask(admin,
            "'command': {'spawn': {'position': [%d, 0, 0], 'velocity': [0, 0, %g], "
            "'linear_damping': %g, " BALL "}}",
            2 * id, id == CROWD ? 10 : 0.5, damping);
    return room;
}

static void a_budget_is_kept_and_spent_on_near_and_fast_bodies_but_starves_none(void **state)
{
    static const double budgets[] = {12000, 600};
    const double seconds = 6;
    open_crowd(*state, 0);
    for (size_t i = 0; i < 2; i++) {
        char interest[64];
        snprintf(interest, sizeof interest, "'body': 1, 'bytes_per_second': %g", budgets[i]);
        talker *client = watch_in(*state, encodings[i], interest);
        memset(&tally, 0, sizeof tally);
        client->on_snapshot = count_states;
        rig_run_for(*state, (uint64_t)seconds * NS_PER_S);
        client->on_snapshot = NULL;

        assert_in_range(tally.bytes, 0.9 * seconds * budgets[i], 1.01 * seconds * budgets[i]);
        assert_true(tally.updates[1] > 4 * tally.updates[CROWD - 1]);
        assert_true(tally.updates[CROWD] > 2 * tally.updates[CROWD - 1]);
        assert_true(tally.updates[CROWD - 1] > 5 && tally.longest_wait < 60);
    }
}

static void a_budget_takes_bodies_of_equal_priority_in_order_of_id(void **state)
{
    open_crowd(*state, 0);
    talker *client = watch(*state, "'bytes_per_second': 60000");
    while (client->snapshot->keyframe || !client->snapshot->plain)
        await_next(client);
    const Orrery__V1__PlainStates *sent = client->snapshot->plain;
    assert_in_range(sent->n_ids, 10, CROWD / 2);
    // The last is the fast one.
    for (size_t i = 0; i + 1 < sent->n_ids; i++)
        assert_int_equal(sent->ids[i], i + 1);
}

static void a_tiny_budget_delays_no_spawn_and_loses_no_final_pose(void **state)
{
    world *room = open_crowd(*state, 3);
    talker *admin = rig_member(*state, "field", "admin", 0);
    talker *clients[] = {watch_in(*state, encodings[0], "'bytes_per_second': 500"),
                         watch_in(*state, encodings[1], "'bytes_per_second': 100")};
    ask(admin, "'command': {'spawn': {'position': [0, 9, 0], " BALL "}}");
    ask(admin, "'command': {'remove': {'body': 1}}");
    await_next(clients[1]);
    for (size_t i = 0; i < 2; i++)
        assert_true(view_has(&clients[i]->view, CROWD + 1) && !view_has(&clients[i]->view, 1));

    rig_run_for(*state, 20 * NS_PER_S);
    assert_false(clients[0]->snapshot->partial || clients[1]->snapshot->partial);
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes all;
    assert_true(world_changes_since(room, WORLD_FROM_NOTHING, &arena, &all));
    for (size_t i = 0; i < 2 * all.body_count; i++) {
        const view_body *seen = view_get(&clients[i % 2]->view, all.bodies[i / 2].id);
        assert_false(seen->awake);
        assert_near((double)seen->position[2], all.bodies[i / 2].state.position.z, 0.5 / 512);
    }
    wire_arena_release(&arena);
}

static void a_players_own_character_is_never_held_back(void **state)
{
    const world *room = open_crowd(*state, 0);
    talker *admin = rig_member(*state, "field", "admin", 0);
    ask(admin, "'command': {'spawn': {'owner': 'ann', 'position': [0, 9, 0], 'character': {}, "
               "'velocity': [0, 1, 0], 'shapes': [{'capsule': {'radius': 1, 'half_height': 1}}]}}");
    const uint64_t start = world_tick(room);
    talker *player = rig_connect(*state);
    tell(player, "'hello': {'version': 1, 'user': 'ann'}");
    ask(player, "'join': {'room': 'field', 'role': 'player', 'interest': {'bytes_per_second': 1}}");
    talker_await_snapshot(player, 0);
    for (int i = 0; i < 10; i++) {
        await_next(player);
        assert_true(player->snapshot->partial);
        assert_int_equal(player->snapshot->plain->n_ids, 1);
        assert_near((double)view_get(&player->view, CROWD + 1)->position[1],
                    9 + (double)(player->view.tick - start) / 60, 1e-4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_body_enters_at_the_radius_and_leaves_a_tenth_farther_out),
        rig_test(the_distance_is_to_the_nearest_part_of_each_kind_of_shape),
        rig_test(a_turned_wall_is_not_near_the_corners_of_its_box_and_a_plane_is_everywhere),
        rig_test(a_planar_room_takes_two_numbers_and_measures_to_an_arc),
        rig_test(a_followed_name_is_awaited_and_its_last_place_is_kept),
        rig_test(a_followed_bodys_last_place_outlasts_a_new_radius_and_a_resume),
        rig_test(a_new_interest_shows_at_once_in_a_paused_room),
        rig_test(a_body_that_lives_between_two_snapshots_is_told_of_only_if_in_view),
        rig_test(a_bad_interest_is_refused_and_the_old_one_stays),
        rig_test(a_room_gets_its_memory_back_when_the_last_interest_goes),
        rig_test(an_interest_that_does_not_fit_in_memory_is_refused_and_the_room_goes_on),
        rig_test(widening_a_view_again_and_again_gets_20000_bodies_a_second),
        rig_test(wide_views_take_turns_and_hold_up_no_narrow_one_and_no_player),
        rig_test(a_budget_is_kept_and_spent_on_near_and_fast_bodies_but_starves_none),
        rig_test(a_budget_takes_bodies_of_equal_priority_in_order_of_id),
        rig_test(a_tiny_budget_delays_no_spawn_and_loses_no_final_pose),
        rig_test(a_players_own_character_is_never_held_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
