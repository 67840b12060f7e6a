// What the meters count, on a clock that makes every figure exact.
#include "net/hub/hub_state.h"
#include "rig.h"

#define STATE(name) ORRERY__V1__ROOM_STATE__ROOM_STATE_##name

static const room_meters *rooms_of(rig *server)
{
    return &rig_hub(server)->meters.rooms;
}

/// How many took more than `low_ns` and at most `high_ns`. Both must be bounds of buckets.
static uint64_t count_between(const histogram *counted, uint64_t low_ns, uint64_t high_ns)
{
    uint64_t count = 0;
    for (size_t i = 0; i <= HISTOGRAM_BOUND_COUNT; i++) {
        const uint64_t bound_ns = i < HISTOGRAM_BOUND_COUNT ? histogram_bounds_ns[i] : UINT64_MAX;
        count += bound_ns > low_ns && bound_ns <= high_ns ? counted->buckets[i] : 0;
    }
    return count;
}

static uint64_t count_all(const histogram *counted)
{
    return count_between(counted, 0, UINT64_MAX);
}

static void every_tick_of_a_running_room_is_timed_once(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    server->slow_job = server->newest_job;
    server->slow_turn_ns = 2 * NS_PER_MS;
    rig_run_for(server, NS_PER_S);
    // These turns take no step.
    server->slow_job = NULL;
    talker *admin = rig_member(server, "room", "admin", 0);
    const uint64_t ticks = ask(admin, "'list_materials': {}")->tick;

    const room_meters *rooms = rooms_of(server);
    assert_int_equal(ticks, 60);
    assert_int_equal(count_all(&rooms->step_time), ticks);
    assert_int_equal(count_between(&rooms->step_time, NS_PER_MS, 2 * NS_PER_MS), ticks);
    assert_int_equal(rooms->step_time.sum_ns, ticks * 2 * NS_PER_MS);
    assert_int_equal(count_all(&rooms->tick_lateness), ticks);
    assert_int_equal(rooms->tick_lateness.sum_ns, 0);
    assert_int_equal(rooms->overruns, 0);
}

static void a_stall_makes_each_tick_in_it_late_by_what_was_left(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", "'tick_rate': 10, " DRIFTING_BALL);
    // The first room's ticks fall on multiples of its period.
    rig_run_for(server, NS_PER_S - server->now_ns % NS_PER_S + NS_PER_MS);
    server->now_ns += 219 * NS_PER_MS;
    rig_settle(server);

    const room_meters *rooms = rooms_of(server);
    assert_int_equal(rooms->tick_lateness.sum_ns, (120 + 20) * NS_PER_MS);
    assert_int_equal(count_between(&rooms->tick_lateness, 100 * NS_PER_MS, 250 * NS_PER_MS), 1);
    assert_int_equal(rooms->overruns, 1);
}

static void ticks_of_parked_and_paused_rooms_are_not_timed(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", RESTING_BALL);
    talker *admin = rig_member(server, "room", "admin", 20);
    rig_run_for(server, 3 * NS_PER_S);
    const room_meters *rooms = rooms_of(server);
    assert_int_equal(rooms->by_state[STATE(PARKED)], 1);
    const uint64_t steps = count_all(&rooms->step_time);

    rig_run_for(server, 3 * NS_PER_S);
    ask(admin, "'command': {'impulse': {'body': 'ball', 'linear': [0, 10, 0]}}");
    assert_int_equal(rooms->by_state[STATE(RUNNING)], 1);
    ask(admin, "'pause': {}");
    ask(admin, "'step': {}");
    rig_run_for(server, NS_PER_S);
    assert_int_equal(rooms->by_state[STATE(PAUSED)], 1);
    assert_int_equal(count_all(&rooms->step_time), steps);

    ask(admin, "'resume': {}");
    rig_run_for(server, NS_PER_S / 2);
    assert_int_equal(count_all(&rooms->step_time), steps + 30);
    assert_int_equal(rooms->tick_lateness.sum_ns, 0);
}

static void each_snapshot_that_is_owed_is_either_sent_or_skipped(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *clients[3];
    for (size_t i = 0; i < 3; i++)
        clients[i] = rig_member(server, "room", "spectator", 20);
    rig_run_for(server, NS_PER_S);
    const meters *all = &rig_hub(server)->meters;
    assert_int_equal(all->rooms.skipped_snapshots, 0);
    const uint64_t sent = all->sent_snapshots;

    rig_let_read(clients[0], 0);
    rig_let_read(clients[1], 0);
    rig_run_for(server, 2 * NS_PER_S);
    // Each stalled client is stuck in the first of its 40.
    assert_int_equal(all->sent_snapshots - sent, 40 + 2);
    assert_int_equal(all->rooms.skipped_snapshots, 2 * 39);
}

static void a_closed_room_takes_its_share_out_of_the_gauges(void **state)
{
    rig *server = *state;
    rig_open_room(server, "kept", DRIFTING_BALL);
    rig_open_room(server, "closed", RESTING_BALL);
    rig_member(server, "kept", "spectator", 0);
    rig_member(server, "closed", "spectator", 0);
    rig_member(server, "closed", "player", 0);
    const room_meters *rooms = rooms_of(server);
    assert_int_equal(rooms->bodies, 3);
    assert_int_equal(rooms->players, 1);
    assert_int_equal(rooms->spectators, 2);

    talker *closer = rig_client(server);
    ask(closer, "'close_room': {'room': 'closed'}");
    assert_int_equal(rooms->by_state[STATE(RUNNING)], 1);
    assert_int_equal(rooms->bodies, 1);
    assert_int_equal(rooms->awake_bodies, 1);
    assert_int_equal(rooms->players, 0);
    assert_int_equal(rooms->spectators, 1);
}

static void a_client_who_comes_while_the_server_stops_is_sent_away_at_once(void **state)
{
    rig *server = *state;
    hub_stop(rig_hub(server));
    talker *late = rig_connect(server);
    rig_settle(server);
    assert_true(hub_has_stopped(server->hub));
    talker_expect_goodbye(late, WIRE_CODE(SHUTTING_DOWN), "shutting down");
    assert_int_equal(server->hub->meters.goodbyes.of[WIRE_CODE(SHUTTING_DOWN)], 1);
    assert_int_equal(server->hub->meters.tcp_connections, 0);
}

static void the_meters_have_a_place_for_every_code_and_state(void **state)
{
    (void)state;
    const ProtobufCEnumDescriptor *codes = &orrery__v1__error_code__descriptor;
    const ProtobufCEnumDescriptor *states = &orrery__v1__room_state__descriptor;
    // Descriptors list their values in order.
    assert_true(codes->values[codes->n_values - 1].value < METERED_CODE_COUNT);
    assert_true(states->values[states->n_values - 1].value < METERED_STATE_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(every_tick_of_a_running_room_is_timed_once),
        rig_test(a_stall_makes_each_tick_in_it_late_by_what_was_left),
        rig_test(ticks_of_parked_and_paused_rooms_are_not_timed),
        rig_test(each_snapshot_that_is_owed_is_either_sent_or_skipped),
        rig_test(a_closed_room_takes_its_share_out_of_the_gauges),
        rig_test(a_client_who_comes_while_the_server_stops_is_sent_away_at_once),
        cmocka_unit_test(the_meters_have_a_place_for_every_code_and_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
