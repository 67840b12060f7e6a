// Frames and mirrors: what is shown again is what was shown live, and any bytes are safe.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "room/tap.h"
#include "unit/server/checkpoints.h"
#include "unit/server/churn.h"
#include "unit/server/screening.h"
#include "wire/decode.h"
#include "wire/json.h"

// clang-format off
#define COMPACT "{\"encoding\": \"compact\", \"velocities\": true, \"events\": true, \"snapshot_rate\": 15}"
#define PLAIN "{\"velocities\": true, \"events\": true, \"snapshot_rate\": 15}"
#define NEARBY "{\"events\": true, \"snapshot_rate\": 60, \"interest\": {\"point\": [2, 1, 0], \"radius\": 3}}"
#define DRIFTING JSON({WEIGHTLESS, "bodies": [{"velocity": [1, 0, 0], ROUND}]})
#define BOX_ON_TERRAIN JSON({"bodies": [                                                           \
    {"motion": "static", "shapes": [{"heightfield": {"heights": [0, 0, 0, 0], "spacing": [9, 9]}}]}, \
    {"position": [0, 0.5, 0], CUBIC}]})
#define KEYFRAME(...) "{\"keyframe\": true, " #__VA_ARGS__ "}"
#define ONE_BODY KEYFRAME("added_bodies": [{"id": 1, "body": {}}])
#define UNSOUND_BODY KEYFRAME(                                                                     \
    "added_bodies": [{"id": 7, "first_shape_id": 9, "body": {"mass": -1, "shapes": [               \
        {"sphere": {"radius": -1}, "material": "gone"}, {"hull": {"points": [0, 0, 0]}}]}}],       \
    "plain": {"ids": [7], "positions": [1, 2, 3], "rotations": [0, 0, 0, 1]})
// clang-format on

enum {
    TICKS = 120,
    TICKS_PER_PIECE = 24,
    TICKS_PER_FRAME = 4,
};

// Comparing

static void assert_same_message(const ProtobufCMessage *a, const ProtobufCMessage *b)
{
    const wire_bytes packed[] = {pack(a), pack(b)};
    assert_int_equal(packed[0].size, packed[1].size);
    assert_memory_equal(packed[0].data, packed[1].data, packed[0].size);
}

static int by_bytes(const void *left, const void *right)
{
    const wire_bytes a = pack(*(const ProtobufCMessage *const *)left);
    const wire_bytes b = pack(*(const ProtobufCMessage *const *)right);
    return a.size == b.size ? memcmp(a.data, b.data, a.size) : a.size > b.size ? 1 : -1;
}

static void sort_messages(void *list, size_t count)
{
    if (count > 1)
        qsort(list, count, sizeof(void *), by_bytes);
}

/// Less what the schema leaves open: the order of some lists, repeats of static bodies' states, and
/// the removal of keys that a client never had. `whole_room` covers the last two.
static Orrery__V1__Snapshot essentials(Orrery__V1__Snapshot snapshot)
{
    sort_messages(snapshot.changed_shapes, snapshot.n_changed_shapes);
    sort_messages(snapshot.changed_bodies, snapshot.n_changed_bodies);
    sort_messages(snapshot.changed_joints, snapshot.n_changed_joints);
    sort_messages(snapshot.touching, snapshot.n_touching);
    snapshot.plain = NULL;
    Orrery__V1__GameStateEntry **set =
        wire_arena_allocate(&the.arena, snapshot.n_game_state, sizeof *set);
    size_t count = 0;
    for (size_t i = 0; i < snapshot.n_game_state; i++)
        if (snapshot.game_state[i]->json)
            set[count++] = snapshot.game_state[i];
    snapshot.game_state = set;
    snapshot.n_game_state = count;
    return snapshot;
}

/// As a newcomer to a compact stream would be told it, but for the tick.
static wire_bytes whole_room(world *room)
{
    world_changes all = changes_since(room, WORLD_FROM_NOTHING);
    all.snapshot.tick = 0;
    state_baseline baseline = states_start(true, true);
    assert_true(states_add(&baseline, NULL, room, &all, &the.arena) &&
                world_list_touching(room, &the.arena, &all.snapshot));
    states_release(&baseline);
    sort_messages(all.snapshot.touching, all.snapshot.n_touching);
    return pack(&all.snapshot.base);
}

static void assert_room_is(world *room, wire_bytes expected)
{
    const wire_bytes actual = whole_room(room);
    assert_int_equal(actual.size, expected.size);
    assert_memory_equal(actual.data, expected.data, expected.size);
}

// A busy room of each system

typedef struct take {
    stage *live;
    viewer *compact, *plain;
    reel reel;
    /// For each frame.
    wire_bytes rooms[TICKS / TICKS_PER_FRAME + 1];
} take;

static take record_churn(int kind, uint64_t seed)
{
    take made = {.live = stage_record(world_create(churn_scene(kind), &the.settings, &the.error))};
    world *room = made.live->audience.world;
    made.compact = stage_admit(made.live, COMPACT);
    made.plain = stage_admit(made.live, PLAIN);
    stage_publish(made.live);
    made.rooms[0] = whole_room(room);
    for (uint64_t tick = 1; tick <= TICKS; tick++) {
        for (uint32_t left = random_below(&seed, 5); left > 0; left--) {
            uint32_t id = 0;
            world_apply(room, churn_command(room, &seed), &id, &the.error);
        }
        stage_step(made.live, &made.reel);
        if (tick % TICKS_PER_FRAME == 0)
            made.rooms[tick / TICKS_PER_FRAME] = whole_room(room);
        if (tick % TICKS_PER_PIECE == 0)
            reel_add(&made.reel, frames_writer_flush(made.live->writer, false));
    }
    return made;
}

static void finish(take *made, stage *shown)
{
    stage_close(shown);
    stage_close(made->live);
    reel_release(&made->reel);
    wire_arena_release(&the.arena);
}

static void assert_within_precision(const view *seen, const view *truth)
{
    assert_int_equal(seen->body_count, truth->body_count);
    for (uint32_t id = 0; id < truth->capacity; id++) {
        if (!view_has(truth, id))
            continue;
        const view_body *a = view_get(seen, id);
        const view_body *b = view_get(truth, id);
        assert_int_equal(a->awake, b->awake);
        double cosine = 0;
        for (size_t i = 0; i < 4; i++)
            cosine += (double)a->rotation[i] * (double)b->rotation[i];
        assert_near(fabs(cosine), 1, 1e-4);
        for (size_t i = 0; i < 3; i++) {
            assert_near((double)a->position[i], (double)b->position[i], 0.501 / 512);
            assert_near((double)a->velocity[i], (double)b->velocity[i], 0.51 / 64);
        }
    }
}

static void expect_same_showing(int kind, uint64_t seed)
{
    take made = record_churn(kind, seed);
    stage *shown = stage_mirror(&made.reel);
    const viewer *compact = stage_admit(shown, COMPACT);
    const viewer *plain = stage_admit(shown, PLAIN);
    view truth = {0};
    size_t frame = 0;
    for (size_t i = 0; i < made.reel.count; i++) {
        stage_open(shown, &made.reel, i);
        for (; frames_reader_next_tick(shown->reader) != UINT64_MAX; frame++) {
            stage_show(shown);
            stage_publish(shown);
            assert_room_is(shown->audience.world, made.rooms[frame]);
            assert_int_equal(compact->count, frame + 1);
            const Orrery__V1__Snapshot again = essentials(*compact->snapshots[frame]);
            const Orrery__V1__Snapshot first = essentials(*made.compact->snapshots[frame]);
            assert_same_message(&again.base, &first.base);
            view_apply(&truth, made.plain->snapshots[frame]);
            assert_within_precision(&plain->view, &truth);
        }
    }
    assert_int_equal(frame, made.compact->count);
    assert_int_equal(made.reel.count, TICKS / TICKS_PER_PIECE);
    assert_int_equal(compact->view.keyframes, 1);
    view_release(&truth);
    finish(&made, shown);
}

static void clients_of_a_mirror_are_sent_what_clients_of_the_original_were(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= rounds(6); seed++)
        expect_same_showing((int)(seed % CHURN_KINDS), seed);
}

static void assert_holds_what_is_near(const view *nearby, const view *all)
{
    for (uint32_t id = 0; id < all->capacity; id++) {
        if (!view_has(all, id))
            continue;
        const float *p = view_get(all, id)->position;
        if (hypot(hypot((double)p[0] - 2, (double)p[1] - 1), (double)p[2]) < 2.9 ||
            view_has(nearby, id))
            assert_memory_equal(view_get(nearby, id)->position, p, 3 * sizeof *p);
    }
    assert_true(nearby->body_count < all->body_count);
}

static void seek_gives_each_client_one_keyframe_of_the_room_as_it_was(void **state)
{
    (void)state;
    for (uint64_t trial = 1; trial <= rounds(3); trial++) {
        take made = record_churn((int)(trial % CHURN_KINDS), trial);
        stage *shown = stage_mirror(&made.reel);
        const viewer *all = stage_admit(shown, PLAIN);
        const viewer *nearby = stage_admit(shown, NEARBY);
        uint64_t seed = trial;
        for (uint64_t seeks = 1; seeks <= 12; seeks++) {
            const size_t index = random_below(&seed, (uint32_t)made.reel.count);
            const piece *sought = made.reel.pieces[index];
            // Never to the piece's end, after which the next would need no keyframe.
            const uint64_t tick =
                sought->first_tick + random_below(&seed, TICKS_PER_PIECE - 2 * TICKS_PER_FRAME);
            stage_open(shown, &made.reel, index);
            while (frames_reader_next_tick(shown->reader) <= tick)
                stage_show(shown);
            world_skip_to(shown->audience.world, world_tick(shown->audience.world) + 1);
            stage_publish(shown);
            assert_room_is(shown->audience.world, made.rooms[tick / TICKS_PER_FRAME]);
            assert_int_equal(all->view.keyframes, seeks);
            assert_int_equal(nearby->view.keyframes, seeks);
            assert_int_equal(all->snapshots[seeks - 1]->n_events, 0);
            assert_int_equal(nearby->snapshots[seeks - 1]->n_events, 0);
            assert_holds_what_is_near(&nearby->view, &all->view);
        }
        finish(&made, shown);
    }
}

static void mirror_follows_a_stream_from_the_network_in_either_encoding(void **state)
{
    (void)state;
    take made = record_churn(CHURN_RIGID, 7);
    stage *shown = stage_mirror(&made.reel);
    world *mirror = shown->audience.world;
    for (size_t i = 0; i < made.compact->count; i++) {
        assert_true(mirror_feed(mirror, &(mirror_input){.snapshot = made.compact->snapshots[i]},
                                &the.error));
        assert_room_is(mirror, made.rooms[i]);
    }
    const viewer *plain = stage_admit(shown, PLAIN);
    for (size_t i = 0; i < made.plain->count; i++) {
        world_skip_to(mirror, made.plain->snapshots[i]->tick);
        assert_true(audience_feed(
            &shown->audience, &(mirror_input){.snapshot = made.plain->snapshots[i]}, &the.error));
        stage_publish(shown);
    }
    assert_int_equal(plain->view.body_count, made.plain->view.body_count);
    for (uint32_t id = 0; id < made.plain->view.capacity; id++)
        if (view_has(&made.plain->view, id))
            assert_memory_equal(view_get(&plain->view, id)->position,
                                view_get(&made.plain->view, id)->position, 13 * sizeof(float));
    finish(&made, shown);
}

// At a right angle two components are equal, and which is left out turns on the rounding.
static void rotations_near_a_tie_keep_their_integers(void **state)
{
    (void)state;
    static const unsigned bit_counts[] = {4, 9, 16};
    uint64_t seed = 1;
    for (size_t b = 0; b < 3; b++) {
        char json[512];
        snprintf(json, sizeof json, "{\"precision\": {\"rotation_bits\": %u}, \"bodies\": [%s]}",
                 bit_counts[b], JSON({ROUND}));
        world *live = make_world(json);
        world *mirror =
            mirror_create(mirror_describe_original(live, &the.arena), &the.settings, &the.error);
        for (int trial = 0; trial < 300; trial++) {
            double q[4];
            for (size_t i = 0; i < 4; i++)
                q[i] = (i < 2 ? 1 : (double)random_below(&seed, 3) - 1) +
                       random_between(&seed, -3, 3) / (1 << bit_counts[b]);
            snprintf(json, sizeof json,
                     "{\"set_state\": {\"body\": 1, \"rotation\": [%.9f, %.9f, %.9f, %.9f]}}", q[0],
                     q[2], q[1], q[3]);
            apply(live, json);
            const wire_bytes room = whole_room(live);
            ProtobufCMessage *keyframe = NULL;
            wire_decode(&orrery__v1__snapshot__descriptor, room, WIRE_STRICT, &the.arena, &keyframe,
                        &the.error);
            assert_true(
                mirror_feed(mirror, &(mirror_input){.snapshot = (void *)keyframe}, &the.error));
            assert_room_is(mirror, room);
        }
        world_destroy(mirror);
    }
}

// Pieces

static stage *record(const char *scene)
{
    const Orrery__V1__Scene *read = (const Orrery__V1__Scene *)wire_json_read(
        &orrery__v1__scene__descriptor, "scene", scene, strlen(scene), &the.arena, &the.error);
    return stage_record(read ? world_create(read, &the.settings, &the.error) : NULL);
}

static size_t count_frames(stage *shown, const reel *from, size_t index)
{
    size_t count = 0;
    for (stage_open(shown, from, index); frames_reader_next_tick(shown->reader) != UINT64_MAX;
         count++)
        stage_show(shown);
    return count;
}

static void piece_holds_eight_seconds_at_fifteen_frames_a_second(void **state)
{
    (void)state;
    reel recorded = {0};
    stage *live = record(DRIFTING);
    for (int tick = 0; tick < 17 * 60; tick++)
        stage_step(live, &recorded);
    assert_int_equal(recorded.count, 2);
    assert_int_equal(recorded.pieces[1]->first_tick, recorded.pieces[0]->last_tick + 4);
    assert_int_equal(recorded.pieces[1]->last_tick - recorded.pieces[1]->first_tick, 8 * 60);
    stage *shown = stage_mirror(&recorded);
    assert_int_equal(count_frames(shown, &recorded, 1), 8 * 15 + 1);
    stage_close(shown);
    stage_close(live);
    reel_release(&recorded);
}

static void sleeping_room_writes_nothing_and_its_geometry_is_written_once(void **state)
{
    (void)state;
    reel recorded = {0};
    stage *live = record(BOX_ON_TERRAIN);
    world *room = live->audience.world;
    for (int wakings = 1; wakings <= 2; wakings++) {
        for (int tick = 0; tick < 12 * 60; tick++)
            stage_step(live, &recorded);
        assert_int_equal(recorded.count, wakings);
        assert_int_equal(frames_writer_due_ns(live->writer), UINT64_MAX);
        assert_int_equal(audience_next_tick(&live->audience), UINT64_MAX);
        apply(room, JSON({"impulse" : {"body" : 2, "linear" : [ 0, 1, 0 ]}}));
        assert_int_equal(audience_next_tick(&live->audience), world_tick(room) + TICKS_PER_FRAME);
    }
    assert_int_equal(recorded.geometry_count, 1);
    assert_int_equal(recorded.pieces[1]->digests.size, PIECE_DIGEST_BYTES);

    stage *shown = stage_mirror(&recorded);
    const viewer *watcher = stage_admit(shown, PLAIN);
    for (size_t i = 0; i < recorded.count; i++) {
        count_frames(shown, &recorded, i);
        stage_publish(shown);
    }
    assert_int_equal(watcher->view.keyframes, 1);
    assert_int_equal(
        watcher->snapshots[0]->added_bodies[0]->body->shapes[0]->heightfield->n_heights, 4);
    assert_false(view_get(&watcher->view, 2)->awake);
    stage_close(shown);
    stage_close(live);
    reel_release(&recorded);
}

static void piece_after_a_lost_one_starts_with_a_keyframe(void **state)
{
    (void)state;
    take made = record_churn(CHURN_PARTICLES, 1);
    stage *shown = stage_mirror(&made.reel);
    const viewer *watcher = stage_admit(shown, COMPACT);
    for (size_t i = 0; i <= 2; i += 2) {
        count_frames(shown, &made.reel, i);
        stage_publish(shown);
    }
    assert_int_equal(watcher->view.keyframes, 2);
    assert_room_is(shown->audience.world, made.rooms[3 * TICKS_PER_PIECE / TICKS_PER_FRAME]);
    finish(&made, shown);
}

// What a mirror takes and refuses

static bool feed_json(world *mirror, const char *json)
{
    const ProtobufCMessage *snapshot = wire_json_read(&orrery__v1__snapshot__descriptor, "snapshot",
                                                      json, strlen(json), &the.arena, &the.error);
    assert_non_null(snapshot);
    return mirror_feed(mirror, &(mirror_input){.snapshot = (const void *)snapshot}, &the.error);
}

static world *empty_mirror(void)
{
    world *made = mirror_create(mirror_describe_original(make_world("{}"), &the.arena),
                                &the.settings, &the.error);
    assert_non_null(made);
    return the.worlds[the.world_count++] = made;
}

static void mirror_shows_what_the_engine_would_refuse_and_simulates_nothing(void **state)
{
    (void)state;
    world *mirror = empty_mirror();
    assert_true(feed_json(mirror, UNSOUND_BODY));
    step(mirror, 10);
    assert_near(state_of(mirror, 7).position.y, 2, 0);
    assert_int_equal(world_tick(mirror), 10);
    assert_int_equal(world_describe(mirror).awake_bodies, 1);
    COMMAND_REFUSED(mirror, WRONG_STATE, "a command needs a live room", {"remove" : {"body" : 7}});
    uint64_t seed = 1;
    Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
    assert_false(world_query(mirror, churn_query(mirror, &seed), &the.arena, &reply, &the.error));
    assert_refusal(WIRE_CODE(WRONG_STATE), "a query needs a live room");
}

static void snapshot_that_does_not_fit_empties_the_mirror_and_names_the_place(void **state)
{
    (void)state;
    // clang-format off
    static const char *const cases[][2] = {
        {JSON({"added_bodies": [{"id": 1, "body": {}}]}), "added_bodies[0].id: must be above 1"},
        {JSON({"removed_bodies": [{"id": 2}]}), "removed_bodies[0].id: no such body: 2"},
        {JSON({"added_joints": [{"id": 1, "joint": {"a": 5}}]}), "added_joints[0].a: no such"},
        {JSON({"changed_shapes": [{"id": 4, "body": 1, "shape": {}}]}), "changed_shapes[0]: is no"},
        {JSON({"plain": {"ids": [1]}}), "plain: has columns of different lengths"},
        {JSON({"game_state": [{"key": "k", "json": "{"}]}), "game_state[0].json"},
    };
    // clang-format on
    world *mirror = empty_mirror();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(feed_json(mirror, "{}"));
        assert_refusal(WIRE_CODE(INVALID), "must be a keyframe");
        assert_true(feed_json(mirror, ONE_BODY));
        assert_false(feed_json(mirror, cases[i][0]));
        assert_refusal(WIRE_CODE(INVALID), cases[i][1]);
        assert_int_equal(world_describe(mirror).bodies, 0);
    }
}

static void frames_of_a_newer_format_or_over_a_limit_are_refused(void **state)
{
    (void)state;
    take made = record_churn(CHURN_RIGID, 1);
    the.settings.max_bodies = 2;
    stage *shown = stage_mirror(&made.reel);
    stage_open(shown, &made.reel, 0);
    assert_false(frames_reader_show(shown->reader, &the.error));
    assert_refusal(WIRE_CODE(LIMIT), "the frames at tick 0: over the limit of 2 bodies");

    assert_true(frames_reader_open(shown->reader, made.reel.pieces[0], NULL, &the.error));
    assert_false(frames_reader_show(shown->reader, &the.error));
    assert_refusal(WIRE_CODE(INVALID), "the frames at tick 0: geometries[0]: is missing");

    // The version is the first field.
    made.reel.pieces[0]->body.data[1] = FRAMES_FORMAT_VERSION + 1;
    assert_null(frames_create_mirror(made.reel.pieces[0], &the.settings, &the.error));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "the frames at tick 0: are in format 2");
    finish(&made, shown);
}

/// Returns whether it was shown to its end.
static bool try_piece(stage *shown, const piece *tried, geometry_store *store)
{
    bool is_sound = frames_reader_open(shown->reader, tried, store, &the.error);
    while (is_sound && frames_reader_next_tick(shown->reader) != UINT64_MAX) {
        is_sound = frames_reader_show(shown->reader, &the.error);
        world_skip_to(shown->audience.world, world_tick(shown->audience.world) + 1);
        stage_publish(shown);
    }
    for (size_t i = 0; i < shown->viewer_count; i++)
        shown->viewers[i].count = 0;
    return is_sound;
}

// The viewers check that whatever they are sent keeps the protocol's rules.
static void damaged_pieces_are_refused_or_shown_and_a_sound_one_still_plays(void **state)
{
    (void)state;
    size_t refused = 0, trials = 0;
    for (uint64_t round = 1; round <= rounds(3); round++) {
        take made = record_churn((int)(round % CHURN_KINDS), round);
        stage *shown = stage_mirror(&made.reel);
        stage_admit(shown, COMPACT);
        stage_admit(shown, NEARBY);
        uint64_t seed = round;
        for (int left = 100; left > 0; left--, trials++) {
            piece damaged = *made.reel.pieces[random_below(&seed, (uint32_t)made.reel.count)];
            const uint32_t size = (uint32_t)damaged.body.size;
            damaged.body.data =
                memcpy(wire_arena_allocate(&the.arena, size, 1), damaged.body.data, size);
            damaged.body.data[random_below(&seed, size)] ^= (uint8_t)(1 << random_below(&seed, 7));
            damaged.body.size = left % 10 ? size : random_below(&seed, size);
            refused += !try_piece(shown, &damaged, made.reel.store);
        }
        assert_true(try_piece(shown, made.reel.pieces[0], made.reel.store));
        assert_room_is(shown->audience.world, made.rooms[TICKS_PER_PIECE / TICKS_PER_FRAME]);
        finish(&made, shown);
    }
    assert_in_range(refused, trials / 10, trials - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(clients_of_a_mirror_are_sent_what_clients_of_the_original_were),
        WORLD_TEST(seek_gives_each_client_one_keyframe_of_the_room_as_it_was),
        WORLD_TEST(mirror_follows_a_stream_from_the_network_in_either_encoding),
        WORLD_TEST(rotations_near_a_tie_keep_their_integers),
        WORLD_TEST(piece_holds_eight_seconds_at_fifteen_frames_a_second),
        WORLD_TEST(sleeping_room_writes_nothing_and_its_geometry_is_written_once),
        WORLD_TEST(piece_after_a_lost_one_starts_with_a_keyframe),
        WORLD_TEST(mirror_shows_what_the_engine_would_refuse_and_simulates_nothing),
        WORLD_TEST(snapshot_that_does_not_fit_empties_the_mirror_and_names_the_place),
        WORLD_TEST(frames_of_a_newer_format_or_over_a_limit_are_refused),
        WORLD_TEST(damaged_pieces_are_refused_or_shown_and_a_sound_one_still_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
