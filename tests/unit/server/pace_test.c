// Clients that cannot keep up, directly or behind a proxy, and crowds that join at once.
#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"
#include "rig.h"

#define PATH_BYTES (16 << 20)
#define LONGEST_RUN_MS 64000

/// A room of balls that drift for ever.
static world *open_crowd(rig *server, int count)
{
    const size_t size = 128 * (size_t)(count + 1);
    char *scene = malloc(size);
    if (!scene)
        abort();
    size_t used = (size_t)snprintf(scene, size, "'gravity': [0, 0, 0], 'bodies': [");
    for (int i = 0; i < count; i++)
        used += (size_t)snprintf(scene + used, size - used,
                                 "{'position': [0, %d, %d], 'velocity': [1, 0, 0], " BALL "},",
                                 2 * (i / 70), 2 * (i % 70));
    scene[used - 1] = ']';
    world *opened = rig_open_room(server, "room", scene);
    free(scene);
    return opened;
}

// A proxy that takes all that the server writes at once, and passes it on at its own pace.
typedef struct path {
    talker *client;
    world *room;
    /// Change these as it runs. The delay is each way.
    uint64_t bytes_per_s, delay_ms, jitter_ms;

    uint8_t bytes[PATH_BYTES];
    size_t taken, delivered;
    double passed;
    uint64_t now_ms, seed, acknowledged;
    /// For each millisecond: how many bytes have reached the client, and what the server hears.
    size_t arrivals[LONGEST_RUN_MS];
    uint64_t acknowledgements[LONGEST_RUN_MS];
} path;

static path proxy;

static void take(talker *client, wire_bytes bytes)
{
    (void)client;
    assert_true(proxy.taken + bytes.size <= PATH_BYTES);
    memcpy(proxy.bytes + proxy.taken, bytes.data, bytes.size);
    proxy.taken += bytes.size;
}

static void join_through_proxy(rig *server, int bodies, unsigned rate)
{
    memset(&proxy.taken, 0, sizeof proxy - offsetof(path, taken));
    proxy.room = open_crowd(server, bodies);
    proxy.bytes_per_s = PATH_BYTES;
    proxy.delay_ms = proxy.jitter_ms = 0;
    proxy.client = rig_client(server);
    link_of(proxy.client)->divert = take;
    tell(proxy.client, "'join': {'room': 'room', 'snapshot_rate': %u}", rate);
    tell(proxy.client, "'acknowledge': {'tick': 0}");
}

static uint64_t arrival_ms(void)
{
    return proxy.now_ms + proxy.delay_ms + random_bits(&proxy.seed) % (proxy.jitter_ms + 1);
}

static void pass_one_millisecond(rig *server)
{
    rig_run_for(server, NS_PER_MS);
    const double passed =
        fmin(proxy.passed + (double)proxy.bytes_per_s / 1000, (double)proxy.taken);
    if (passed > proxy.passed)
        proxy.arrivals[arrival_ms()] = (size_t)passed;
    proxy.passed = passed;

    const size_t arrived = proxy.arrivals[proxy.now_ms];
    const uint64_t snapshots = proxy.client->view.snapshots;
    if (arrived > proxy.delivered) {
        talker_receive(proxy.client,
                       (wire_bytes){proxy.bytes + proxy.delivered, arrived - proxy.delivered});
        proxy.delivered = arrived;
    }
    if (proxy.client->view.snapshots > snapshots)
        proxy.acknowledgements[arrival_ms()] = proxy.client->view.tick;
    if (proxy.acknowledgements[proxy.now_ms] > proxy.acknowledged) {
        proxy.acknowledged = proxy.acknowledgements[proxy.now_ms];
        tell(proxy.client, "'acknowledge': {'tick': %u}", (unsigned)proxy.acknowledged);
    }
    proxy.now_ms++;
}

typedef struct spell {
    uint64_t snapshots, oldest_ms;
} spell;

static spell watch_for(rig *server, int seconds)
{
    const uint64_t before = proxy.client->view.snapshots;
    uint64_t oldest_ticks = 0;
    for (int i = 0; i < 1000 * seconds; i++) {
        pass_one_millisecond(server);
        const uint64_t ticks = world_tick(proxy.room) - proxy.client->view.tick;
        oldest_ticks = ticks > oldest_ticks ? ticks : oldest_ticks;
    }
    return (spell){proxy.client->view.snapshots - before, oldest_ticks * 1000 / 60};
}

/// 20 bodies take an id and seven floats each, and a little for the rest.
#define SNAPSHOT_BYTES (20 * 29 + 20)

static void a_quarter_rate_reader_behind_a_proxy_sees_fresh_state_and_fills_its_pipe(void **state)
{
    join_through_proxy(*state, 20, 30);
    proxy.bytes_per_s = 30 * SNAPSHOT_BYTES / 4;
    proxy.delay_ms = 50;
    // The first round trip's window has to drain, once.
    assert_in_range(watch_for(*state, 5).oldest_ms, 0, 1500);
    for (int i = 0; i < 5; i++) {
        const spell seen = watch_for(*state, 10);
        assert_in_range(seen.oldest_ms, 0, 900);
        assert_in_range(seen.snapshots, 70, 76);
    }
    assert_int_equal(proxy.client->view.keyframes, 1);
}

static void a_pipe_that_narrows_keeps_no_queue_and_one_that_widens_gets_its_rate(void **state)
{
    join_through_proxy(*state, 20, 60);
    proxy.delay_ms = 50;
    watch_for(*state, 3);
    proxy.bytes_per_s = 60 * SNAPSHOT_BYTES / 4;
    assert_in_range(watch_for(*state, 5).oldest_ms, 0, 1500);
    assert_in_range(watch_for(*state, 10).oldest_ms, 0, 500);
    proxy.bytes_per_s = 2 * SNAPSHOT_BYTES;
    watch_for(*state, 10);
    assert_in_range(watch_for(*state, 10).oldest_ms, 0, 1600);
    // At best, two passages and a round trip and a half.
    assert_in_range(watch_for(*state, 3).oldest_ms, 0, 1250);
    proxy.bytes_per_s = PATH_BYTES;
    watch_for(*state, 2);
    assert_int_equal(watch_for(*state, 5).snapshots, 5 * 60);
}

static void a_long_round_trip_with_jitter_costs_no_snapshot(void **state)
{
    for (uint64_t delay_ms = 50; delay_ms <= 150; delay_ms += 50) {
        join_through_proxy(*state, 20, 60);
        proxy.delay_ms = delay_ms;
        proxy.jitter_ms = 30;
        watch_for(*state, 1);
        const uint64_t tick = proxy.client->view.tick, snapshots = proxy.client->view.snapshots;
        // Until the round trip is measured, it is taken to be 300 ms at most.
        assert_in_range(tick + 1 - snapshots, 0, delay_ms < 150 ? 0 : 4);
        watch_for(*state, 20);
        assert_in_range(proxy.client->view.tick - tick, 20 * 60 - 2, 20 * 60 + 2);
        assert_int_equal(proxy.client->view.snapshots - snapshots, proxy.client->view.tick - tick);
        rig_tear_down(state);
        rig_set_up(state);
    }
}

static void the_rate_comes_back_after_an_outage_and_after_the_route_grows_longer(void **state)
{
    join_through_proxy(*state, 20, 60);
    proxy.delay_ms = 10;
    watch_for(*state, 2);
    proxy.bytes_per_s = 0;
    watch_for(*state, 5);
    proxy.bytes_per_s = PATH_BYTES;
    watch_for(*state, 1);
    assert_int_equal(watch_for(*state, 2).snapshots, 2 * 60);
    proxy.delay_ms = 150;
    watch_for(*state, 8);
    assert_int_equal(watch_for(*state, 10).snapshots, 10 * 60);
}

static void a_quarter_rate_reader_on_a_direct_link_sees_fresh_state(void **state)
{
    const world *crowd = open_crowd(*state, 20);
    talker *client = rig_client(*state);
    ask(client, "'join': {'room': 'room'}");
    for (int i = 0; i < 3000; i++) {
        rig_let_read(client, 30 * SNAPSHOT_BYTES / 4 / 100);
        rig_run_for(*state, 10 * NS_PER_MS);
        assert_in_range(world_tick(crowd) - client->view.tick, 0, 30);
    }
    assert_in_range(client->view.snapshots, 30 * 5, 30 * 8);
}

static talker *compact_member(rig *server)
{
    talker *client = rig_client(server);
    ask(client, "'join': {'room': 'room', 'encoding': 'compact'}");
    return client;
}

static void one_of_ten_that_stalls_for_a_minute_costs_nothing_and_comes_back(void **state)
{
    rig *server = *state;
    open_crowd(server, 20);
    talker *clients[10];
    for (size_t i = 0; i < 10; i++)
        clients[i] = compact_member(server);
    rig_let_read(clients[9], 0);
    rig_run_for(server, 60 * NS_PER_S);
    assert_int_equal(link_of(clients[9])->connection->output.count, 0);
    for (size_t i = 0; i < 9; i++)
        assert_int_equal(clients[i]->view.snapshots, 1 + 60 * 30);

    rig_let_read(clients[9], SIZE_MAX);
    rig_run_for(server, NS_PER_S / 30);
    assert_true(clients[9]->view.snapshots == 3 && clients[9]->view.tick == 3602);
    rig_run_for(server, 2 * NS_PER_S);
    assert_ptr_equal(link_of(clients[9])->last_frame, link_of(clients[0])->last_frame);
    assert_near(view_get(&clients[9]->view, 1)->position[0], (double)clients[9]->view.tick / 60,
                0.01);
}

static void a_compact_newcomer_gets_the_predictors_state_in_its_keyframe(void **state)
{
    rig *server = *state;
    open_crowd(server, 20);
    talker *early = compact_member(server);
    rig_run_for(server, NS_PER_S + NS_PER_S / 60 + 1);
    talker *late = compact_member(server);
    talker_await_tick(late, 64);
    assert_int_equal(late->view.snapshots, 2);
    assert_ptr_equal(link_of(late)->last_frame, link_of(early)->last_frame);
    assert_null(late->snapshot->plain);
}

static void each_relapse_doubles_the_time_until_a_client_shares_frames_again(void **state)
{
    rig *server = *state;
    open_crowd(server, 20);
    talker *steady = compact_member(server);
    talker *fitful = compact_member(server);
    const uint64_t calms_s[] = {2, 0, 0, 0, 2}, waits_ms[] = {250, 500, 1000, 2000, 250};
    for (size_t i = 0; i < 5; i++) {
        rig_run_for(server, calms_s[i] * NS_PER_S);
        rig_let_read(fitful, 0);
        rig_run_for(server, 200 * NS_PER_MS);
        rig_let_read(fitful, SIZE_MAX);
        uint64_t waited_ms = 0;
        for (; waited_ms < 9000 && link_of(fitful)->last_frame != link_of(steady)->last_frame;
             waited_ms += 10)
            rig_run_for(server, 10 * NS_PER_MS);
        assert_in_range(waited_ms, waits_ms[i] - 40, waits_ms[i] + 80);
    }
}

static uint32_t removals_seen;

static void count_removals(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    (void)client;
    removals_seen += (uint32_t)snapshot->n_removed_bodies;
}

static void come_and_go(rig *server, talker *player, int count)
{
    for (int i = 0; i < count; i++) {
        const uint32_t id =
            ask(player, "'command': {'spawn': {'position': [0, -9, 0], " BALL "}}")->id;
        ask(player, "'command': {'remove': {'body': %u}}", id);
        rig_run_for(server, 10 * NS_PER_MS);
    }
}

static void a_stalled_client_hears_of_every_body_that_came_and_went(void **state)
{
    open_crowd(*state, 1);
    talker *stalled = compact_member(*state);
    stalled->on_snapshot = count_removals;
    removals_seen = 0;
    rig_let_read(stalled, 0);
    come_and_go(*state, rig_member(*state, "room", "player", 30), 300);
    rig_let_read(stalled, SIZE_MAX);
    rig_run_for(*state, 100 * NS_PER_MS);
    assert_true(removals_seen == 300 && stalled->view.body_count == 1);
}

static void a_stalled_client_is_dismissed_before_its_removals_fill_the_room(void **state)
{
    rig *server = *state;
    server->limits.world.max_memory_bytes = 256 << 10;
    open_crowd(server, 1);
    talker *stalled = compact_member(server);
    talker *player = rig_member(server, "room", "player", 1);
    player->on_snapshot = count_removals;
    removals_seen = 0;
    rig_let_read(stalled, 0);
    int count = 0;
    for (; count < 5000 && !rig_logged(server, "dismissed"); count += 10)
        come_and_go(server, player, 10);
    rig_let_read(stalled, SIZE_MAX);
    talker_expect_goodbye(stalled, WIRE_CODE(TOO_SLOW), "removals");
    come_and_go(server, player, 3 * count);
    rig_run_for(server, NS_PER_S);
    assert_int_equal(removals_seen, 4 * count);
}

static void a_client_that_joins_again_and_again_without_reading_queues_no_keyframes(void **state)
{
    open_crowd(*state, 100);
    talker *client = compact_member(*state);
    rig_let_read(client, 0);
    for (int i = 0; i < 50; i++) {
        tell(client, "'leave': {}");
        tell(client, "'join': {'room': 'room'}");
        rig_run_for(*state, 100 * NS_PER_MS);
    }
    assert_in_range(link_of(client)->connection->output.snapshot_bytes, 0, 20000);
}

static size_t storm_bytes, bytes_of_link[RIG_MAX_CLIENTS];

static size_t *bytes_of(talker *client)
{
    return &bytes_of_link[link_of(client) - link_of(client)->rig->links];
}

static void count_bytes(talker *client, wire_bytes bytes)
{
    storm_bytes += bytes.size;
    *bytes_of(client) += bytes.size;
}

static void
two_hundred_joins_are_all_served_a_few_at_a_time_and_cost_a_watcher_nothing(void **state)
{
    rig *server = *state;
    open_crowd(server, 5000);
    talker *watcher = rig_client(server);
    ask(watcher, "'join': {'room': 'room', 'encoding': 'compact', 'snapshot_rate': 20}");
    talker *crowd[200];
    for (size_t i = 0; i < 200; i++) {
        crowd[i] = rig_client(server);
        link_of(crowd[i])->divert = count_bytes;
    }
    for (size_t i = 0; i < 200; i++)
        tell(crowd[i], "'join': {'room': 'room', 'snapshot_rate': 1}");
    for (uint64_t i = 1; i <= 18; i++) {
        storm_bytes = 0;
        rig_run_for(server, 50 * NS_PER_MS);
        assert_in_range(storm_bytes, 0, 16 << 20);
        assert_int_equal(watcher->view.snapshots, 1 + i);
    }
    // A keyframe has seven floats for each body, and more.
    for (size_t i = 0; i < 200; i++)
        assert_true(*bytes_of(crowd[i]) > 5000 * 28);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_quarter_rate_reader_behind_a_proxy_sees_fresh_state_and_fills_its_pipe),
        rig_test(a_pipe_that_narrows_keeps_no_queue_and_one_that_widens_gets_its_rate),
        rig_test(a_long_round_trip_with_jitter_costs_no_snapshot),
        rig_test(the_rate_comes_back_after_an_outage_and_after_the_route_grows_longer),
        rig_test(a_quarter_rate_reader_on_a_direct_link_sees_fresh_state),
        rig_test(one_of_ten_that_stalls_for_a_minute_costs_nothing_and_comes_back),
        rig_test(a_compact_newcomer_gets_the_predictors_state_in_its_keyframe),
        rig_test(each_relapse_doubles_the_time_until_a_client_shares_frames_again),
        rig_test(a_stalled_client_hears_of_every_body_that_came_and_went),
        rig_test(a_stalled_client_is_dismissed_before_its_removals_fill_the_room),
        rig_test(a_client_that_joins_again_and_again_without_reading_queues_no_keyframes),
        rig_test(two_hundred_joins_are_all_served_a_few_at_a_time_and_cost_a_watcher_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
