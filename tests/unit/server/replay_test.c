// Replays on a fake clock and a real folder: what they show, when, and what they read for it.
#include <inttypes.h>
#include <math.h>

#include "churn.h"
#undef GROUND
#include "company.h"
#include "prompt_store.h"
#include "room/frames.h"
#include "store/pieces.h"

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

static int set_up(void **state)
{
    memset(&seen, 0, sizeof seen);
    live_events = live_event_count = 0;
    prompt_store_open(&disk);
    const int status = rig_set_up(state);
    ((rig *)*state)->limits.max_command_burst = ((rig *)*state)->limits.max_command_rate = 100000;
    hub_use_store(rig_hub(*state), &disk.store, true);
    return status | fixture_set_up(NULL);
}

static int tear_down(void **state)
{
    const int status = rig_tear_down(state);
    prompt_store_close(&disk);
    return status | fixture_tear_down(NULL);
}

// Watching

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * FNV_PRIME;
    return hash;
}

static uint64_t hash_view(const view *of)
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

static uint64_t mix_events(uint64_t hash, const Orrery__V1__Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_events; i++) {
        const Orrery__V1__Event *event = snapshot->events[i];
        const uint64_t fields[] = {event->tick, event->kind, event->shape_a, event->shape_b};
        for (size_t f = 0; f < sizeof fields / sizeof *fields; f++)
            hash = (hash ^ fields[f]) * FNV_PRIME;
    }
    return hash;
}

static uint64_t frame_at(uint64_t tick)
{
    return tick - tick % FRAME_TICKS;
}

static void note_live(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    assert_true(snapshot->tick < MOST_TICKS);
    live_views[snapshot->tick] = hash_view(&client->view);
    live_events = mix_events(live_events, snapshot);
    live_event_count += snapshot->n_events;
}

static void note_replayed(talker *client, const Orrery__V1__Snapshot *snapshot)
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

static const Orrery__V1__Playback *shown(const talker *viewer)
{
    return viewer->snapshot->playback;
}

static void join(talker *client, const char *room, const char *role, const char *fields)
{
    ask(client, "'join': {'room': '%s', 'role': '%s', %s}", room, role, fields);
    rig_settle(link_of(client)->rig);
}

// Recording

static void note_recording(talker *admin)
{
    snprintf(recording, sizeof recording, "%s", rig_room_info(admin, "live")->recording);
}

static void run_to(rig *server, talker *admin, uint64_t tick)
{
    while (rig_room_info(admin, "live")->tick + RATE < tick)
        rig_run_for(server, NS_PER_S / 2);
    while (rig_room_info(admin, "live")->tick < tick)
        rig_run_for(server, TICK_NS / 2);
}

/// Returns a client that is in no room.
static talker *record_until(rig *server, const char *fields, uint64_t tick)
{
    rig_open_room(server, "live", fields);
    talker *admin = rig_client(server);
    note_recording(admin);
    run_to(server, admin, tick);
    return admin;
}

static talker *record(rig *server, const char *fields, uint64_t ticks)
{
    talker *admin = record_until(server, fields, ticks);
    ask(admin, "'close_room': {'room': 'live'}");
    return admin;
}

/// A room with some of everything, under random commands, and a compact spectator.
static talker *record_churn(rig *server, int kind, uint64_t ticks)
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
static talker *watch(talker *viewer)
{
    ask(viewer, CREATE, recording, "");
    viewer->on_snapshot = note_replayed;
    join(viewer, "room", "admin", WATCH ", 'encoding': 'compact'");
    return viewer;
}

static const reply *seek(talker *viewer, uint64_t tick)
{
    const uint64_t keyframes = viewer->view.keyframes, snapshots = viewer->view.snapshots;
    const reply *answer = ask(viewer, SEEK, tick);
    talker_await_snapshot(viewer, snapshots);
    while (viewer->view.keyframes == keyframes)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    assert_int_equal(seen.replies_at_keyframe, viewer->reply_count);
    return answer;
}

static void play_to_end(talker *viewer)
{
    ask(viewer, "'resume': {}");
    const uint64_t tick = viewer->view.tick;
    while (!viewer->view.paused || viewer->view.tick == tick)
        talker_await_snapshot(viewer, viewer->view.snapshots);
}

/// The drifting ball's place gives the tick, whatever the snapshot says.
static void expect_ball_at(const talker *viewer, uint64_t tick)
{
    assert_int_equal(shown(viewer)->tick, tick);
    assert_near(view_get(&viewer->view, 1)->position[0], (double)frame_at(tick) / RATE, 0.004);
}

static void show_what_was_seen_live(rig *server, int kind)
{
    enum {
        TICKS = 540
    };
    talker *viewer = record_churn(server, kind, TICKS);
    seen.compares = true;
    play_to_end(watch(viewer));
    assert_int_equal(shown(viewer)->tick, TICKS);
    assert_int_equal(viewer->view.tick, TICKS);
    assert_true(seen.compared > TICKS / FRAME_TICKS);
    assert_int_equal(viewer->view.keyframes, 1);
    assert_true(live_event_count > 0);
    assert_int_equal(seen.event_count, live_event_count);
    assert_int_equal(seen.events, live_events);

    uint64_t seed = 80;
    for (int round = 0; round < 24; round++) {
        const uint64_t tick = random_below(&seed, TICKS - 100);
        ask(viewer, random_below(&seed, 2) ? "'pause': {}" : "'resume': {}");
        rig_run_for(server, NS_PER_S / 10);
        seek(viewer, tick);
        assert_int_equal(shown(viewer)->tick, tick);
        ask(viewer, "'set_speed': {'speed': %g}", exp2(random_below(&seed, 801) / 100.0 - 4));
    }
}

static void a_rigid_room_is_shown_as_it_was_seen_live(void **state)
{
    show_what_was_seen_live(*state, CHURN_RIGID);
}

static void a_particle_room_is_shown_as_it_was_seen_live(void **state)
{
    show_what_was_seen_live(*state, CHURN_PARTICLES);
}

static void a_planar_room_is_shown_as_it_was_seen_live(void **state)
{
    show_what_was_seen_live(*state, CHURN_PLANAR);
}

static void no_event_is_lost_at_any_speed(void **state)
{
    talker *viewer = watch(record_churn(*state, CHURN_PLANAR, 300));
    seen.compares = true;
    static const double speeds[] = {16, 2.5, 0.3};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        ask(viewer, "'set_speed': {'speed': %g}", speeds[i]);
        seek(viewer, 0);
        seen.event_count = 0;
        const uint64_t start = viewer->view.tick;
        play_to_end(viewer);
        assert_int_equal(seen.event_count, live_event_count);
        assert_near((double)(viewer->view.tick - start), 300 / speeds[i], 1);
    }
}

static void anybody_may_join_late_at_any_rate_encoding_and_interest(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 5 * RATE));
    ask(viewer, "'resume': {}");
    rig_run_for(*state, NS_PER_S);
    talker *slow = rig_client(*state), *near = rig_client(*state);
    join(slow, "room", "spectator", "'snapshot_rate': 5");
    join(near, "room", "player", "'interest': {'point': [0, 0, 0], 'radius': 1.5}");
    assert_true(view_has(&near->view, 1));
    rig_run_for(*state, 3 * NS_PER_S);
    assert_in_range(slow->view.snapshots, 15, 16);
    expect_ball_at(slow, shown(slow)->tick);
    assert_false(view_has(&near->view, 1));
}

// Control

static void it_pauses_at_its_end_and_a_resume_there_starts_again(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 120));
    play_to_end(viewer);
    expect_ball_at(viewer, 120);
    const Orrery__V1__RoomInfo *info = rig_room_info(viewer, "room");
    assert_int_equal(info->state, ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED);
    assert_string_equal(info->recording, recording);
    assert_int_equal(info->playback->tick, 120);
    assert_int_equal(info->playback->last_tick, 120);
    expect_refusal(try_to(viewer, "'step': {}"), WIRE_CODE(WRONG_STATE), "its last tick");
    play_to_end(viewer);
    assert_int_equal(viewer->view.keyframes, 2);
    assert_in_range(viewer->view.tick, 240, 241);
}

static void steps_behind_a_seek_wait_for_it_and_cross_pieces(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 3 * PIECE_TICKS));
    server->chores_held = true;
    tell(viewer, SEEK, 2 * PIECE_TICKS - 10);
    uint64_t last = 0;
    for (int i = 0; i < 20; i++)
        last = tell(viewer, "'step': {}");
    rig_run_for(server, NS_PER_S);
    expect_ball_at(viewer, 0);
    server->chores_held = false;
    assert_int_equal(expect_success(talker_reply(viewer, last))->tick, 20);
    rig_settle(server);
    expect_ball_at(viewer, 2 * PIECE_TICKS + 10);
}

static void a_storm_of_seeks_is_gathered_and_ends_at_the_last(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 4 * PIECE_TICKS));
    const uint64_t readings = disk.readings;
    uint64_t seed = 1, tick = 0;
    for (int i = 0; i < 1000; i++) {
        tick = random_below(&seed, (uint32_t)(4 * PIECE_TICKS));
        tell(viewer, SEEK, tick);
        rig_run_for(server, NS_PER_MS);
    }
    rig_run_for(server, NS_PER_S);
    expect_ball_at(viewer, tick);
    assert_int_equal(viewer->reply_count, viewer->sequence);
    // Thirty a second, and for each one reading at it and one ahead.
    assert_in_range(viewer->view.keyframes, 28, 33);
    assert_true(disk.readings - readings <= 2 * viewer->view.keyframes);
}

static void send_any_control(talker *viewer, uint64_t *seed, uint32_t last_tick)
{
    static const char *const simple[] = {"'pause': {}", "'resume': {}", "'step': {}"};
    const uint32_t roll = random_below(seed, 6);
    if (roll < 3)
        tell(viewer, "%s", simple[roll]);
    else if (roll < 5)
        tell(viewer, SEEK, (uint64_t)random_below(seed, last_tick + 60));
    else
        tell(viewer, "'set_speed': {'speed': %g}", exp2(random_below(seed, 9) - 4.0));
}

static void any_requests_on_a_fitful_disk_show_only_what_was_seen_live(void **state)
{
    rig *server = *state;
    talker *viewer = record_churn(server, CHURN_PARTICLES, 540);
    seen.compares = true;
    watch(viewer);
    uint64_t seed = 3;
    for (int round = 0; round < 1500; round++) {
        send_any_control(viewer, &seed, 540);
        server->chores_held = random_below(&seed, 3) == 0;
        rig_run_for(server, random_below(&seed, 2) * random_below(&seed, 200) * NS_PER_MS);
    }
    server->chores_held = false;
    rig_run_for(server, NS_PER_S);
    assert_int_equal(viewer->reply_count, viewer->sequence);
    assert_true(viewer->view.keyframes > 200);
}

static void a_replay_refuses_what_would_change_it(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 12));
    static const char *const changes[] = {SPAWN, "'command': {'tick': 99, 'spawn': {" BALL "}}",
                                          "'game_message': {'type': 'hello'}",
                                          "'set_recording': {}"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        expect_refusal(try_to(viewer, "%s", changes[i]), WIRE_CODE(WRONG_STATE), "is a replay");
    expect_refusal(try_to(viewer, "'set_speed': {'speed': 17}"), WIRE_CODE(INVALID), "got 17");
    expect_refusal(try_to(viewer, "'set_speed': {'speed': 0}"), WIRE_CODE(INVALID), "0.0625");
    expect_refusal(try_to(viewer, "'seek': {}"), WIRE_CODE(INVALID), "seek.tick");
    talker *spectator = rig_member(*state, "room", "spectator", 0);
    expect_refusal(try_to(spectator, SEEK, UINT64_C(1)), WIRE_CODE(FORBIDDEN), "only watch");
    // The server records every room, but not this one.
    assert_int_equal(ask(viewer, "'list_recordings': {}")->recording_list->n_recordings, 1);
}

static void a_tick_outside_the_recording_goes_to_its_end_with_a_warning(void **state)
{
    talker *viewer = record(*state, DRIFTING_BALL, 12);
    const reply *made = ask(viewer, CREATE, recording, ", 'tick': 13");
    assert_string_equal(made->warnings[0],
                        "tick: the recording has ticks 0 to 12, so 12 stands in for 13");
    viewer->on_snapshot = note_replayed;
    join(viewer, "room", "admin", WATCH);
    expect_ball_at(viewer, 12);
    assert_int_equal(seek(viewer, 3)->n_warnings, 0);
    assert_int_equal(seek(viewer, UINT64_MAX >> 12)->n_warnings, 1);
    expect_ball_at(viewer, 12);
}

static void a_paused_replay_tells_of_a_new_speed(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 12));
    ask(viewer, "'set_speed': {'speed': 0.5}");
    rig_settle(*state);
    assert_near(shown(viewer)->speed, 0.5, 0);
}

static void it_closes_once_it_has_long_had_no_member(void **state)
{
    talker *admin = record(*state, DRIFTING_BALL, 12);
    expect_refusal(try_to(admin, CREATE, recording, ", 'close_when_empty': -1"), WIRE_CODE(INVALID),
                   "close_when_empty");
    ask(admin, CREATE, recording, ", 'close_when_empty': 5");
    talker *spectator = rig_member(*state, "room", "spectator", 0);
    rig_run_for(*state, 10 * NS_PER_S);
    ask(spectator, "'leave': {}");
    rig_run_for(*state, 5 * NS_PER_S - 1);
    assert_int_equal(ask(admin, "'list_rooms': {}")->room_list->n_rooms, 1);
    rig_run_for(*state, 1);
    assert_int_equal(ask(admin, "'list_rooms': {}")->room_list->n_rooms, 0);
}

// Time and the disk

static void a_sleep_takes_its_time_and_no_turns(void **state)
{
    rig *server = *state;
    talker *admin = record_until(server, RESTING_BALL, RATE);
    rig_run_for(server, 3599 * NS_PER_S);
    ask(admin, "'close_room': {'room': 'live'}");
    ask(admin, "'create_room': {'room': 'room', 'replay': {'recording': '%s'}}", recording);
    rig_run_for(server, 10 * NS_PER_S);
    const uint64_t turns = server->turns, readings = disk.readings;
    rig_run_for(server, 1790 * NS_PER_S);
    assert_int_equal(rig_room_info(admin, "room")->playback->tick, 1800 * RATE);
    assert_int_equal(rig_room_info(admin, "room")->tick, 1800 * RATE);
    rig_run_for(server, 1900 * NS_PER_S);
    assert_int_equal(rig_room_info(admin, "room")->playback->tick, 3600 * RATE);
    assert_int_equal(server->turns, turns + 1);
    assert_int_equal(disk.readings, readings);
}

static void it_reads_one_piece_ahead_and_waits_for_a_slow_disk(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 4 * PIECE_TICKS));
    rig_run_for(server, 10 * NS_PER_S);
    server->chores_held = true;
    ask(viewer, "'resume': {}");
    rig_run_for(server, 20 * NS_PER_S);
    const uint64_t reached = shown(viewer)->tick;
    assert_in_range(reached, PIECE_TICKS - FRAME_TICKS, PIECE_TICKS + FRAME_TICKS);
    assert_in_range(viewer->view.tick, 20 * RATE - 1, 20 * RATE);
    assert_int_equal(shown(rig_member(server, "room", "spectator", 30))->tick, reached);
    server->chores_held = false;
    rig_run_for(server, NS_PER_S);
    expect_ball_at(viewer, reached + RATE);
}

static void a_late_replay_slows_down_and_misses_no_frame(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 120));
    server->max_lateness_ns = NS_PER_S;
    play_to_end(viewer);
    server->max_lateness_ns = 0;
    expect_ball_at(viewer, 120);
    assert_int_equal(viewer->view.tick, 120);
    assert_true(viewer->view.snapshots > 120 / FRAME_TICKS);
    assert_true(rig_room_info(viewer, "room")->overruns > 0);
}

static void a_room_may_close_while_it_is_being_read_for(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record(server, DRIFTING_BALL, 3 * PIECE_TICKS));
    server->chores_held = true;
    ask(viewer, SEEK, 2 * PIECE_TICKS);
    talker *admin = rig_client(server);
    ask(admin, "'close_room': {'room': 'room'}");
    expect_error(viewer->room_closed->reason, WIRE_CODE(ROOM_CLOSED), "closed");
}

static void a_live_recording_is_played_as_it_grows(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record_until(server, DRIFTING_BALL, 2));
    assert_true(shown(viewer)->live);
    rig_run_for(server, 10 * NS_PER_S);
    assert_true(shown(viewer)->last_tick >= 8 * RATE);
    ask(viewer, "'set_speed': {'speed': 16}");
    ask(viewer, "'resume': {}");
    run_to(server, viewer, 18 * RATE);
    assert_false(viewer->view.paused);
    assert_true(shown(viewer)->tick >= 16 * RATE);
    expect_ball_at(viewer, shown(viewer)->last_tick);
    ask(viewer, "'close_room': {'room': 'live'}");
    rig_run_for(server, 2 * NS_PER_S);
    assert_true(viewer->view.paused && !shown(viewer)->live);
    expect_ball_at(viewer, 18 * RATE);
    assert_int_equal(viewer->view.keyframes, 1);
}

static void a_live_rooms_sleep_does_not_put_its_replay_further_behind(void **state)
{
    rig *server = *state;
    talker *viewer = watch(record_until(server, RESTING_BALL, 2));
    ask(viewer, "'resume': {}");
    rig_run_for(server, 60 * NS_PER_S);
    talker *player = rig_member(server, "live", "player", 0);
    const uint64_t woken = ask(player, SPAWN)->tick;
    rig_run_for(server, 11 * NS_PER_S);
    assert_in_range(shown(viewer)->tick, woken, woken + 4 * RATE);
    assert_int_equal(viewer->view.body_count, 3);
}

// Losses

#define FRAMES_AT(tick) " WHERE kind = 3 AND " #tick " BETWEEN first_tick AND last_tick"

static void expect_skipped(const talker *viewer, const char *words)
{
    const char *note = shown(viewer)->skipped;
    if (!note || !strstr(note, words))
        fail_msg("expected \"%s\", got \"%s\"", words, note ? note : "");
}

static void skip_the_second_piece(rig *server, const char *harm)
{
    talker *viewer = record(server, DRIFTING_BALL, 3 * PIECE_TICKS);
    const uint64_t next =
        database_number(&disk.db, "SELECT first_tick FROM pieces" FRAMES_AT(1200));
    assert_true(database_execute(&disk.db, harm));
    watch(viewer);
    ask(viewer, "'resume': {}");
    while (viewer->view.keyframes == 1)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    expect_ball_at(viewer, next);
    assert_true(viewer->view.tick <= PIECE_TICKS + FRAME_TICKS);
    expect_skipped(viewer, "damaged");
    assert_true(rig_logged(server, "the replay skips damage"));
    ask(viewer, "'pause': {}");
    seek(viewer, 10);
    assert_null(shown(viewer)->skipped);
    seek(viewer, 600);
    expect_ball_at(viewer, next);
    expect_skipped(viewer, "from 600 to");
}

static void a_damaged_piece_is_skipped(void **state)
{
    skip_the_second_piece(*state, "UPDATE pieces SET body = x'00'" FRAMES_AT(600));
}

static void a_piece_with_a_damaged_head_is_skipped(void **state)
{
    skip_the_second_piece(*state, "UPDATE pieces SET head_checksum = 1" FRAMES_AT(600));
}

static void damage_with_nothing_after_it_is_the_end(void **state)
{
    talker *viewer = record(*state, DRIFTING_BALL, 800);
    assert_true(database_execute(&disk.db, "UPDATE pieces SET body = x'00'" FRAMES_AT(600)));
    expect_refusal(try_to(viewer, CREATE, recording, ", 'tick': 600"), WIRE_CODE(STORAGE),
                   "is not sound");
    play_to_end(watch(viewer));
    assert_in_range(shown(viewer)->tick, PIECE_TICKS - FRAME_TICKS, PIECE_TICKS + FRAME_TICKS);
    expect_skipped(viewer, "on: the recording is damaged");
    seek(viewer, 20);
    seek(viewer, 600);
    expect_ball_at(viewer, 20);
    expect_skipped(viewer, "from 600 on");
}

static tape_row begin_editing(void)
{
    tape_id id;
    tape_row tape = {0};
    database_begin_writing(&disk.db);
    assert_true(tape_id_parse(recording, &id, &the.error) && tape_require(&disk.db, id, &tape));
    return tape;
}

static void frames_that_cannot_be_decoded_are_skipped(void **state)
{
    talker *viewer = record(*state, DRIFTING_BALL, 3 * PIECE_TICKS);
    tape_row tape = begin_editing();
    const uint64_t place = database_number(&disk.db, "SELECT place FROM pieces" FRAMES_AT(600));
    piece *cut = pieces_read_next(&disk.db, &tape, PIECE_ANY, place);
    cut->body.size--;
    QUERY(&disk.db, "DELETE FROM pieces WHERE place = ?", sql_number(place));
    tape.info.next_place = place;
    assert_true(pieces_add(&disk.db, &tape, cut, 0) && database_end(&disk.db));
    piece_destroy(cut);
    seek(watch(viewer), 600);
    rig_settle(*state);
    assert_true(shown(viewer)->tick > 800);
    expect_ball_at(viewer, shown(viewer)->tick);
    expect_skipped(viewer, "damaged");
}

static void what_retention_drops_meanwhile_is_skipped(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 5 * PIECE_TICKS));
    tape_row tape = begin_editing();
    pieces_drop_before(&disk.db, &tape,
                       database_number(&disk.db, "SELECT place FROM pieces" FRAMES_AT(2200)));
    assert_true(database_end(&disk.db));
    ask(viewer, "'resume': {}");
    while (viewer->view.keyframes == 1)
        talker_await_snapshot(viewer, viewer->view.snapshots);
    expect_ball_at(viewer, tape.info.first_tick);
    assert_int_equal(shown(viewer)->first_tick, tape.info.first_tick);
    expect_skipped(viewer, "retention");
}

static void a_replay_closes_when_it_finds_its_recording_deleted(void **state)
{
    talker *viewer = watch(record(*state, DRIFTING_BALL, 3 * PIECE_TICKS));
    ask(viewer, "'delete_recording': {'recording': '%s'}", recording);
    ask(viewer, "'resume': {}");
    rig_run_for(*state, 5 * NS_PER_S);
    expect_error(viewer->room_closed->reason, WIRE_CODE(ROOM_CLOSED), "has been deleted");
    expect_refusal(try_to(viewer, CREATE, recording, ""), WIRE_CODE(NO_SUCH_RECORDING), recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        replay_test(a_rigid_room_is_shown_as_it_was_seen_live),
        replay_test(a_particle_room_is_shown_as_it_was_seen_live),
        replay_test(a_planar_room_is_shown_as_it_was_seen_live),
        replay_test(no_event_is_lost_at_any_speed),
        replay_test(anybody_may_join_late_at_any_rate_encoding_and_interest),
        replay_test(it_pauses_at_its_end_and_a_resume_there_starts_again),
        replay_test(steps_behind_a_seek_wait_for_it_and_cross_pieces),
        replay_test(a_storm_of_seeks_is_gathered_and_ends_at_the_last),
        replay_test(any_requests_on_a_fitful_disk_show_only_what_was_seen_live),
        replay_test(a_replay_refuses_what_would_change_it),
        replay_test(a_tick_outside_the_recording_goes_to_its_end_with_a_warning),
        replay_test(a_paused_replay_tells_of_a_new_speed),
        replay_test(it_closes_once_it_has_long_had_no_member),
        replay_test(a_sleep_takes_its_time_and_no_turns),
        replay_test(it_reads_one_piece_ahead_and_waits_for_a_slow_disk),
        replay_test(a_late_replay_slows_down_and_misses_no_frame),
        replay_test(a_room_may_close_while_it_is_being_read_for),
        replay_test(a_live_recording_is_played_as_it_grows),
        replay_test(a_live_rooms_sleep_does_not_put_its_replay_further_behind),
        replay_test(a_damaged_piece_is_skipped),
        replay_test(a_piece_with_a_damaged_head_is_skipped),
        replay_test(damage_with_nothing_after_it_is_the_end),
        replay_test(frames_that_cannot_be_decoded_are_skipped),
        replay_test(what_retention_drops_meanwhile_is_skipped),
        replay_test(a_replay_closes_when_it_finds_its_recording_deleted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
