// Records a room on the rig and a real folder, and watches its replay.
#ifndef ORRERY_TESTS_UNIT_SERVER_REPLAYS_H
#define ORRERY_TESTS_UNIT_SERVER_REPLAYS_H

#include <inttypes.h>
#include <math.h>

#include "churn.h"
#undef GROUND
#include "company.h"
#include "prompt_store.h"
#include "room/frames.h"

#define replay_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define RATE UINT64_C(60)
#define TICK_NS (NS_PER_S / RATE + 1)
#define MOST_TICKS 1024
#define FNV_PRIME UINT64_C(0x100000001b3)
#define FRAME_TICKS (RATE / FRAMES_RATE)
/// A piece of frames is closed after 8 s, and takes in the frame of that moment. The first has only
/// the first tick.
#define PIECE_TICKS (8 * RATE + FRAME_TICKS)
#define WATCH "'snapshot_rate': 60, 'velocities': true, 'events': true"
#define SEEK "'seek': {'tick': %" PRIu64 "}"

static prompt_store disk;
static char recording[sizeof(tape_id)];

/// What the live spectator saw at each tick, and all its events.
static uint64_t live_views[MOST_TICKS], live_events, live_event_count;

/// What the replay's viewer has seen.
static struct {
    bool compares;
    uint64_t compared, last_tick, events, event_count;
    /// How many replies it had had when its last keyframe came.
    size_t replies_at_keyframe;
} seen;

static inline int set_up(void **state)
{
    memset(&seen, 0, sizeof seen);
    live_events = live_event_count = 0;
    prompt_store_open(&disk);
    const int status = rig_set_up(state);
    ((rig *)*state)->limits.max_command_burst = ((rig *)*state)->limits.max_command_rate = 100000;
    hub_use_store(rig_hub(*state), &disk.store, true);
    return status | fixture_set_up(NULL);
}

static inline int tear_down(void **state)
{
    const int status = rig_tear_down(state);
    prompt_store_close(&disk);
    return status | fixture_tear_down(NULL);
}

// Watching

static inline uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * FNV_PRIME;
    return hash;
}

static inline uint64_t hash_view(const view *of)
{
    uint64_t hash = 1;
    for (uint32_t id = 0; id < of->capacity; id++) {
        const view_body *body = &of->bodies[id];
        if (!body->present)
            continue;
        hash = mix(mix(hash, &id, sizeof id), &body->awake, sizeof body->awake);
        hash = mix(hash, body->position, sizeof body->position);
        hash = mix(hash, body->rotation, sizeof body->rotation);
        hash = mix(hash, body->velocity, sizeof body->velocity);
        hash = mix(hash, body->angular_velocity, sizeof body->angular_velocity);
    }
    return hash;
}

static inline uint64_t mix_events(uint64_t hash, const Orrery__V1__Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_events; i++) {
        const Orrery__V1__Event *event = snapshot->events[i];
        const uint64_t fields[] = {event->tick, event->kind, event->shape_a, event->shape_b};
        for (size_t f = 0; f < sizeof fields / sizeof *fields; f++)
            hash = (hash ^ fields[f]) * FNV_PRIME;
    }
    return hash;
}

static inline uint64_t frame_at(uint64_t tick)
{
    return tick - tick % FRAME_TICKS;
}

static inline void note_live(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    assert_true(snapshot->tick < MOST_TICKS);
    live_views[snapshot->tick] = hash_view(&client->view);
    live_events = mix_events(live_events, snapshot);
    live_event_count += snapshot->n_events;
}

static inline void note_replayed(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    const Orrery__V1__Playback *shown = snapshot->playback;
    assert_non_null(shown);
    assert_true(snapshot->tick >= seen.last_tick);
    for (size_t i = 0; i < snapshot->n_events; i++)
        assert_in_range(snapshot->events[i]->tick, seen.last_tick, snapshot->tick);
    seen.last_tick = snapshot->tick;
    seen.events = mix_events(seen.events, snapshot);
    seen.event_count += snapshot->n_events;
    if (snapshot->keyframe)
        seen.replies_at_keyframe = client->reply_count;
    if (seen.compares && hash_view(&client->view) != live_views[frame_at(shown->tick)])
        fail_msg("tick %" PRIu64 " is not as it was seen live", shown->tick);
    seen.compared += seen.compares;
}

static inline const Orrery__V1__Playback *shown(const talker *viewer)
{
    return viewer->snapshot->playback;
}

static inline void join(talker *client, const char *room, const char *role, const char *fields)
{
    ask(client, "'join': {'room': '%s', 'role': '%s', %s}", room, role, fields);
    rig_settle(link_of(client)->rig);
}

// Recording

static inline void note_recording(talker *admin)
{
    snprintf(recording, sizeof recording, "%s", rig_room_info(admin, "live")->recording);
}

static inline void run_to(rig *server, talker *admin, uint64_t tick)
{
    while (rig_room_info(admin, "live")->tick + RATE < tick)
        rig_run_for(server, NS_PER_S / 2);
    while (rig_room_info(admin, "live")->tick < tick)
        rig_run_for(server, TICK_NS / 2);
}

/// Returns a client that is in no room.
static inline talker *record_until(rig *server, const char *fields, uint64_t tick)
{
    rig_open_room(server, "live", fields);
    talker *admin = rig_client(server);
    note_recording(admin);
    run_to(server, admin, tick);
    return admin;
}

static inline talker *record(rig *server, const char *fields, uint64_t ticks)
{
    talker *admin = record_until(server, fields, ticks);
    ask(admin, "'close_room': {'room': 'live'}");
    return admin;
}

/// A room with some of everything, under random commands, and a compact spectator.
static inline talker *record_churn(rig *server, int kind, uint64_t ticks)
{
    uint64_t seed = 8 + (uint64_t)kind;
    world *room = world_create(churn_scene(kind), &server->limits.world, &the.error);
    assert_true(room && hub_open_room(server->hub, "live", room, true, &the.error));
    talker *spectator = rig_client(server), *admin = rig_client(server);
    spectator->on_snapshot = note_live;
    join(spectator, "live", "spectator", WATCH ", 'encoding': 'compact'");
    join(admin, "live", "admin", "'snapshot_rate': 0");
    note_recording(admin);
    ask(admin, "'resume': {}");
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        talker_await_tick(spectator, tick);
        if (tick == ticks || random_below(&seed, 4) > 0)
            continue;
        Orrery__V1__ClientMessage *message = talker_compose(admin, "'command': {}");
        message->command = churn_command(room, &seed);
        talker_reply(admin, talker_send(admin, message));
    }
    ask(admin, "'close_room': {'room': 'live'}");
    return rig_client(server);
}

// Replaying

#define CREATE "'create_room': {'room': 'room', 'paused': true, 'replay': {'recording': '%s'%s}}"

/// Leaves the viewer in a paused replay, with its keyframe.
static inline talker *watch(talker *viewer)
{
    ask(viewer, CREATE, recording, "");
    viewer->on_snapshot = note_replayed;
    join(viewer, "room", "admin", WATCH ", 'encoding': 'compact'");
    return viewer;
}

static inline const reply *seek(talker *viewer, uint64_t tick)
{
    const uint64_t keyframes = viewer->view.keyframes, snapshots = viewer->view.snapshots;
    const reply *answer = ask(viewer, SEEK, tick);
    talker_await_snapshot(viewer, snapshots);
    while (viewer->view.keyframes == keyframes)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    assert_int_equal(seen.replies_at_keyframe, viewer->reply_count);
    return answer;
}

static inline void play_to_end(talker *viewer)
{
    ask(viewer, "'resume': {}");
    const uint64_t tick = viewer->view.tick;
    while (!viewer->view.paused || viewer->view.tick == tick)
        talker_await_snapshot(viewer, viewer->view.snapshots);
}

/// The drifting ball's place gives the tick, whatever the snapshot says.
static inline void expect_ball_at(const talker *viewer, uint64_t tick)
{
    assert_int_equal(shown(viewer)->tick, tick);
    assert_near(view_get(&viewer->view, 1)->position[0], (double)frame_at(tick) / RATE, 0.004);
}

#endif
