// Events in snapshots: who gets them, when, and that none is lost.
#include <string.h>

#include "net/connection/connection.h"
#include "room/event_log.h"
#include "unit/server/rig.h"

#define KIND(name) ORRERY__V1__EVENT_KIND__EVENT_KIND_##name

// A ball on a spring swings in and out of a sensor for ever, about three times a second.
#define SWINGING                                                                                   \
    "'gravity': [0, 0, 0], 'sleep': false, 'bodies': [{'motion': 'static', 'shapes': ["            \
    "{'sphere': {'radius': 0.1}, 'sensor': true}]}, {'position': [1, 0, 0], 'mass': 1, "           \
    "'shapes': [{'sphere': {'radius': 0.1}}]}], 'forces': [{'spring': {'a': 2, "                   \
    "'anchor': [-9, 0, 0], 'rest_length': 9, 'stiffness': 100}}]"

// What one client has been told. It follows at most one pair of shapes at a time.
typedef struct diary {
    size_t count;
    uint64_t ticks[256], snapshot_tick;
    Orrery__V1__Event last;
    int touching;
    bool has_keyframe;
} diary;

static diary diaries[RIG_MAX_CLIENTS];

static diary *diary_of(talker *client)
{
    return &diaries[link_of(client) - link_of(client)->rig->links];
}

static void write_diary(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    diary *self = diary_of(client);
    for (size_t i = 0; i < snapshot->n_events; i++) {
        const Orrery__V1__Event *event = snapshot->events[i];
        assert_true(self->has_keyframe);
        assert_in_range(event->tick, self->snapshot_tick + 1, snapshot->tick);
        assert_true(event->tick >= self->last.tick);
        self->touching +=
            event->kind == KIND(SENSOR_ENTERED) || event->kind == KIND(CONTACT_BEGAN) ? 1 : -1;
        assert_true(self->touching >= 0);
        self->ticks[self->count++ % 256] = event->tick;
        self->last = *event;
    }
    if (snapshot->keyframe && self->has_keyframe)
        assert_int_equal(snapshot->n_touching, self->touching);
    if (snapshot->keyframe)
        self->touching = (int)snapshot->n_touching;
    self->has_keyframe = true;
    self->snapshot_tick = snapshot->tick;
}

static talker *listener(rig *server, uint32_t rate)
{
    talker *client = rig_client(server);
    *diary_of(client) = (diary){0};
    client->on_snapshot = write_diary;
    ask(client, "'join': {'room': 'room', 'role': 'player', 'snapshot_rate': %u, 'events': true}",
        rate);
    talker_await_snapshot(client, 0);
    return client;
}

static void open_paused(rig *server, const char *fields)
{
    wire_error error;
    assert_true(
        hub_open_room(rig_hub(server), "room", rig_make_world(server, fields), true, &error));
}

static void refuse_events(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    (void)client;
    assert_true(snapshot->n_events == 0 && snapshot->n_touching == 0);
}

static void every_listener_hears_the_same_whatever_its_rate_or_its_stalls(void **state)
{
    rig *server = *state;
    server->limits.max_queue_bytes = 1024;
    open_paused(server, SWINGING);
    talker *clients[] = {listener(server, 60), listener(server, 1), listener(server, 60),
                         listener(server, 25), listener(server, 30)};
    rig_member(server, "room", "spectator", 60)->on_snapshot = refuse_events;
    ask(clients[0], "'resume': {}");
    uint64_t seed = 5;
    for (int round = 0; round < 40; round++) {
        for (size_t i = 2; i < 4; i++)
            rig_let_read(clients[i], random_bits(&seed) % 3 ? random_bits(&seed) % 90 : SIZE_MAX);
        if (round % 8 == 0)
            tell(clients[4], "'acknowledge': {'tick': %u}", (unsigned)clients[4]->view.tick);
        rig_run_for(server, NS_PER_S / 2);
    }
    ask(clients[0], "'pause': {}");
    tell(clients[4], "'acknowledge': {'tick': %u}", (unsigned)clients[4]->view.tick);
    // It passes the sensor twice in each period of 2 pi / 10 seconds.
    assert_near((double)diary_of(clients[0])->count, 4 * 20 / 0.6283, 2);
    for (size_t i = 1; i < 5; i++) {
        rig_let_read(clients[i], SIZE_MAX);
        rig_settle(server);
        assert_true(i < 2 || clients[i]->view.snapshots < 20 * 25);
        assert_int_equal(diary_of(clients[i])->count, diary_of(clients[0])->count);
        assert_memory_equal(diary_of(clients[i])->ticks, diary_of(clients[0])->ticks,
                            sizeof diaries->ticks);
    }
}

static void a_landing_comes_with_its_ticks_snapshot_its_point_and_its_impulse(void **state)
{
    open_paused(*state, "'gravity': [0, 0, 0], 'bodies': [" GROUND ", {'position': [3, 0.55, 0], "
                        "'velocity': [0, -6, 0], 'mass': 2, 'contact_events': true, " BALL "}]");
    talker *client = listener(*state, 60);
    ask(client, "'step': {}");
    talker_await_tick(client, 1);
    assert_int_equal(client->snapshot->n_events, 1);
    const Orrery__V1__Event *event = client->snapshot->events[0];
    assert_true(event->kind == KIND(CONTACT_BEGAN) && event->tick == 1);
    assert_true(event->body_a + event->body_b == 3 && event->shape_a == event->body_a);
    assert_near(event->point[0], 3, 1e-3);
    assert_near(event->normal[1], event->body_a == 2 ? 1 : -1, 1e-3);
    assert_near(event->impulse, 2 * 6, 0.5);
}

static void a_late_joiner_is_told_what_touches_and_hears_it_end_in_a_parked_room(void **state)
{
    rig_open_room(*state, "room",
                  "'bodies': [{'motion': 'static', 'shapes': [{'plane': {}, 'position': [0, -9, "
                  "0]}, {'plane': {}}]}, "
                  "{'position': [0, 0.5, 0], 'contact_events': true, " BALL "}]");
    rig_run_for(*state, 5 * NS_PER_S);
    talker *client = listener(*state, 10);
    assert_true(diary_of(client)->touching == 1 && diary_of(client)->count == 0);
    assert_int_equal(client->snapshot->touching[0]->kind, KIND(CONTACT_BEGAN));

    const uint64_t tick = ask(client, "'command': {'remove': {'body': 2}}")->tick;
    rig_run_for(*state, NS_PER_S);
    const Orrery__V1__Event *end = &diary_of(client)->last;
    assert_true(end->kind == KIND(CONTACT_ENDED) && end->tick == tick + 1);
    assert_int_equal(end->shape_a * end->shape_b, 2 * 3);
}

// Makes 2 x 32 x 32 events for each round.
static void flicker(rig *server, talker *player, int rounds)
{
    for (int i = 0; i < 2 * rounds; i++) {
        ask(player, "'command': {'set_state': {'body': 2, 'position': [%d, 0, 0]}}", i % 2 ? 9 : 0);
        rig_run_for(server, NS_PER_S / 60);
    }
}

static void open_flickering_room(rig *server)
{
    char sensors[2048] = "";
    char solids[2048] = "";
    for (int i = 0; i < 32; i++) {
        snprintf(sensors + strlen(sensors), 64, "{'sphere': {'radius': 1}, 'sensor': true},");
        snprintf(solids + strlen(solids), 64, "{'sphere': {'radius': 1}},");
    }
    char scene[4400];
    snprintf(scene, sizeof scene,
             "'gravity': [0, 0, 0], 'bodies': [{'motion': 'static', 'shapes': [%s]}, "
             "{'position': [9, 0, 0], 'shapes': [%s]}]",
             sensors, solids);
    rig_open_room(server, "room", scene);
}

static void a_client_too_far_behind_for_its_events_is_dismissed_and_a_slow_rate_is_not(void **state)
{
    rig *server = *state;
    open_flickering_room(server);
    talker *stalled = listener(server, 60);
    talker *seldom = listener(server, 1);
    const int rounds = 3 * EVENT_LOG_LIMIT / 2 / 2048;
    rig_let_read(stalled, 0);
    flicker(server, rig_member(server, "room", "player", 0), rounds);
    rig_run_for(server, 2 * NS_PER_S);
    assert_int_equal(diary_of(seldom)->count, 2048 * rounds);
    rig_let_read(stalled, SIZE_MAX);
    talker_expect_goodbye(stalled, WIRE_CODE(TOO_SLOW), "events behind");
}

static void events_that_wait_are_sent_before_a_leave_and_before_the_room_closes(void **state)
{
    rig *server = *state;
    open_paused(server, SWINGING);
    talker *prompt = listener(server, 60);
    talker *leaver = listener(server, 1);
    talker *stayer = listener(server, 1);
    ask(prompt, "'resume': {}");
    rig_run_for(server, 300 * NS_PER_MS);
    assert_true(diary_of(prompt)->count == 2 && diary_of(leaver)->count == 0);
    ask(leaver, "'leave': {}");
    assert_true(diary_of(leaver)->count == 2 && diary_of(stayer)->count == 0);
    rig_run_for(server, 300 * NS_PER_MS);
    ask(leaver, "'close_room': {'room': 'room'}");
    assert_non_null(stayer->room_closed);
    assert_true(diary_of(stayer)->count == 4 && diary_of(leaver)->count == 2);
}

static void a_room_that_fails_sends_the_events_that_wait_and_no_states(void **state)
{
    static const wire_error failure = {.code = WIRE_CODE(ROOM_FAILED), .message = "failed"};
    rig_open_room(*state, "room", SWINGING);
    talker *client = listener(*state, 1);
    rig_run_for(*state, 300 * NS_PER_MS);
    hosted_room_end(link_of(client)->connection->room, &failure);
    rig_settle(*state);
    assert_true(client->room_closed && diary_of(client)->count == 2);
    assert_null(client->snapshot->plain);
}

static void events_need_snapshots(void **state)
{
    rig_open_room(*state, "room", RESTING_BALL);
    talker *client = rig_client(*state);
    expect_refusal(try_to(client, "'join': {'room': 'room', 'snapshot_rate': 0, 'events': true}"),
                   WIRE_CODE(INVALID), "events: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(every_listener_hears_the_same_whatever_its_rate_or_its_stalls),
        rig_test(a_landing_comes_with_its_ticks_snapshot_its_point_and_its_impulse),
        rig_test(a_late_joiner_is_told_what_touches_and_hears_it_end_in_a_parked_room),
        rig_test(a_client_too_far_behind_for_its_events_is_dismissed_and_a_slow_rate_is_not),
        rig_test(events_that_wait_are_sent_before_a_leave_and_before_the_room_closes),
        rig_test(a_room_that_fails_sends_the_events_that_wait_and_no_states),
        rig_test(events_need_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
