// Fails each allocation of a hub and its room in turn, while clients play. A client may be refused
// or dismissed, and the room may fail; but whoever is told nothing must have missed nothing.
#include "lean_server.h"

#define SAMPLED_POINTS SCARCITY_SAMPLE(48)
#define WATCH "'room': 'game', 'snapshot_rate': 20, 'events': true"
#define TICK_NS (NS_PER_S / 20)

static void check_and_stop(talker *const *members, size_t count)
{
    static lean_server unharmed;
    const bool nobody_noticed = lean_check();
    if (scarcity_is_rehearsal()) {
        assert_true(nobody_noticed && lean.events > 0 && lean.game_messages > 0);
        unharmed = lean;
    } else if (nobody_noticed) {
        assert_int_equal(lean.events, unharmed.events);
        assert_int_equal(lean.game_messages, unharmed.game_messages);
    }
    talker *inspector = lean_inspect("game");
    if (inspector) {
        try_to(inspector, "'pause': {}");
        lean_run_for(NS_PER_S);
        for (size_t i = 0; i < count; i++)
            lean_expect_same_view(members[i], inspector);
    }
    lean.is_exposed = !scarcity_has_struck();
    lean_stop();
}

static talker *join(const char *user, const char *terms)
{
    talker *client = lean_client(user);
    lean_tell(client, "'join': {" WATCH ", %s}", terms);
    return client;
}

static void take_turns(talker *admin, talker *player)
{
    lean_tell(admin, "'resume': {}");
    lean_run_for(3 * TICK_NS);
    lean_tell(player, "'command': {'spawn': {'name': 'pawn', 'position': [2, 0.6, 0], " BALL "}}");
    lean_tell(admin,
              "'command': {'spawn': {'name': 'rock', 'position': [-3, 0, 0], " LEAN_HULL "}}");
    lean_tell(admin, "'command': {'set_game_state': {'key': 'round', 'json': '[2]'}}");
    lean_tell(player, "'game_message': {'type': 'cheer', 'json': '[1, 2]'}");
    lean_run_for(2 * TICK_NS);
    lean_tell(player, "'command': {'impulse': {'body': 'pawn', 'linear': [0, 9, 0]}}");
    lean_tell(player, "'cast_ray': {'origin': [0, 3, 0], 'direction': [0, -1, 0]}");
    lean_tell(player, "'get_game_state': {}");
    lean_tell(admin, "'list_materials': {}");
    lean_tell(admin, "'list_rooms': {}");
    lean_tell(admin, "'command': {'remove': {'body': 'rock'}}");
    lean_run_for(3 * TICK_NS);
    lean_tell(admin, "'pause': {}");
    lean_run_for(TICK_NS);
}

static void play(const char *more_fields)
{
    lean_start(NULL);
    lean.is_exposed = true;
    lean_tell(lean_client("host"),
              "'create_room': {'room': 'game', 'paused': true, 'scene': {" LEAN_GAME "%s}}",
              more_fields);
    talker *members[4];
    members[0] = join("boss", "'role': 'admin'");
    members[1] = join("ada", "'role': 'player', 'encoding': 'compact'");
    members[2] = join("bob", "'interest': {'point': [0, 0, 0], 'radius': 500}");
    members[3] = join("cy", "'encoding': 'compact', 'interest': {'body': 'ball', 'radius': 500}");
    // It falls behind, and so needs a stream of its own.
    rig_let_read(members[2], 0);
    take_turns(members[0], members[1]);
    scarcity_expose(true);
    rig_let_read(members[2], SIZE_MAX);
    lean_run_for(2 * TICK_NS);
    check_and_stop(members, 4);
}

static void play_live(void)
{
    play("");
}

static void play_with_a_delay(void)
{
    play(", 'spectator_delay': 0.1");
}

static void add_template(void)
{
    wire_arena arena = {0};
    const void *scene = read_test_json(&orrery__v1__scene__descriptor,
                                       "{'tick_rate': 20, 'players': {'capacity': 2}}", &arena);
    wire_error error;
    assert_true(hub_add_template(rig_hub(lean.rig), "duel", scene, &error));
    wire_arena_release(&arena);
}

// The second is held for a later tick.
static void send_two_spawns(talker *player)
{
    lean_tell(player, "'command': {'spawn': {" BALL "}}");
    lean_tell(player, "'command': {'tick': 4, 'spawn': {'position': [2, 0, 0], " BALL "}}");
}

static void resume_seat(const Orrery__V1__Joined *joined)
{
    talker *again = lean_client("ada");
    lean_tell(again, "'join': {'room': '%s', 'role': 'player', 'seat': '%s'}", joined->room->name,
              joined->seat);
    send_two_spawns(again);
    lean_run_for(6 * TICK_NS);
    // What was resent has applied once at most.
    assert_true(again->view.body_count == 2 || scarcity_has_struck());
    assert_in_range(again->view.body_count, 0, 2);
    lean_tell(again, "'leave': {}");
    lean_tell(lean_client("host"), "'close_room': {'room': '%s'}", joined->room->name);
}

static void take_a_seat_and_resume_it(void)
{
    lean_start(NULL);
    add_template();
    lean.is_exposed = true;
    talker *first = lean_client("ada");
    lean_tell(first, "'join': {'template': 'duel', 'role': 'player'}");
    send_two_spawns(first);
    if (is_success(lean_reply(first, 1)))
        resume_seat(lean_reply(first, 1)->joined);
    lean_check();
    lean_stop();
}

static void resumed_seat_survives_each_failed_allocation(void **state)
{
    (void)state;
    scarcity_sweep("seat", take_a_seat_and_resume_it, SCARCITY_EVERY_POINT);
}

// Only the showing of a new body is exposed.
static void show_a_spawn_late(void)
{
    lean_start(NULL);
    rig_open_room(lean.rig, "game", "'tick_rate': 20, 'spectator_delay': 0.1, " DRIFTING_BALL);
    talker *admin = join("boss", "'role': 'admin'");
    talker *watcher =
        join("bob", "'encoding': 'compact', 'interest': {'body': 'ball', 'radius': 9}");
    lean_run_for(4 * TICK_NS);
    lean_tell(admin, "'command': {'spawn': {'position': [0, 2, 0], " BALL "}}");
    lean_run_for(TICK_NS);
    lean.is_exposed = true;
    lean_run_for(3 * TICK_NS);
    lean.is_exposed = false;
    // The talker has checked each snapshot against those before it.
    assert_true(watcher->room_closed || link_of(watcher)->output_ended ||
                view_has(&watcher->view, 2));
    lean_stop();
}

static void no_snapshot_follows_one_that_found_no_memory(void **state)
{
    (void)state;
    scarcity_sweep("delayed spawn", show_a_spawn_late, SCARCITY_EVERY_POINT);
}

static void game_survives_each_failed_allocation(void **state)
{
    (void)state;
    scarcity_sweep("game", play_live, SAMPLED_POINTS);
}

static void delayed_game_survives_each_failed_allocation(void **state)
{
    (void)state;
    scarcity_sweep("delayed game", play_with_a_delay, SAMPLED_POINTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(game_survives_each_failed_allocation, scarcity_tear_down),
        cmocka_unit_test_teardown(delayed_game_survives_each_failed_allocation, scarcity_tear_down),
        cmocka_unit_test_teardown(no_snapshot_follows_one_that_found_no_memory, scarcity_tear_down),
        cmocka_unit_test_teardown(resumed_seat_survives_each_failed_allocation, scarcity_tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
