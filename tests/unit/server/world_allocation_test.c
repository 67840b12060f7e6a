// Fails each allocation of a world's life in turn. What is refused must change nothing, and all
// that follows must be as in the run with no failure.
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/scarcity.h"
#include "support/talker.h"
#include "unit/server/checkpoints.h"
#include "unit/server/repertoire.h"
#include "wire/json.h"

enum {
    MOST_ACTS = 256,
    /// Past the timeline's spawn, and long enough for something to fall asleep.
    TICKS = 60,
    SAMPLED_POINTS = SCARCITY_SAMPLE(36),
};

typedef struct act act;

/// Returns false, with `the.error`, if the world refuses.
typedef bool act_fn(const act *self);

struct act {
    act_fn *perform;
    const Orrery__V1__ClientMessage *request;
    /// From the run with no failure: of what it gave, and of the world afterwards.
    uint64_t result, hash, checkpoint;
};

static struct {
    const char *scene;
    size_t scene_size;
    act acts[MOST_ACTS];
    size_t count;
} plan;

static struct {
    world *room;
    orr_workspace *workspace;
    world_checkpoint saved;
    wire_arena arena;
    uint64_t result, events, sleepers;
} now;

static bool note_bytes(const void *bytes, size_t size)
{
    now.result = XXH3_64bits_withSeed(bytes, size, now.result);
    return true;
}

static bool note_message(const ProtobufCMessage *message)
{
    static uint8_t bytes[1 << 16];
    assert_true(protobuf_c_message_get_packed_size(message) <= sizeof bytes);
    return note_bytes(bytes, protobuf_c_message_pack(message, bytes));
}

static bool out_of_memory(void)
{
    return wire_fail(&the.error, WIRE_CODE(LIMIT), "out of memory");
}

// Acts

static bool create(const act *self)
{
    (void)self;
    const orr_workspace_def def = orr_default_workspace();
    if (!now.workspace && orr_workspace_create(&def, &now.workspace, NULL) != ORR_OK)
        return out_of_memory();
    const void *scene = wire_json_read(&orrery__v1__scene__descriptor, "scene", plan.scene,
                                       plan.scene_size, &now.arena, &the.error);
    now.room = scene ? world_create(scene, &the.settings, &the.error) : NULL;
    return now.room != NULL;
}

static bool command(const act *self)
{
    uint32_t id = 0;
    return world_apply(now.room, self->request->command, &id, &the.error) &&
           note_bytes(&id, sizeof id);
}

static bool query(const act *self)
{
    reply answer = ORRERY__V1__REPLY__INIT;
    return world_query(now.room, self->request, &now.arena, &answer, &the.error) &&
           note_message(&answer.base);
}

static bool query_as_player(const act *self)
{
    world_look_as(now.room, "ada");
    const bool answered = query(self);
    world_look_as(now.room, NULL);
    return answered;
}

static bool tick(const act *self)
{
    (void)self;
    if (!world_step(now.room, now.workspace, NULL, NULL, &the.error))
        return false;
    size_t count = 0;
    const world_event *events = world_events(now.room, &count);
    now.events += count;
    for (size_t i = 0; i < count; i++) {
        note_bytes(&events[i].kind, sizeof events[i].kind);
        note_bytes(events[i].shapes, sizeof events[i].shapes);
        note_bytes(&events[i].impulse, sizeof events[i].impulse);
    }
    return true;
}

static bool describe(const act *self)
{
    (void)self;
    world_changes all;
    Orrery__V1__MaterialList materials;
    if (!world_changes_since(now.room, WORLD_FROM_NOTHING, &now.arena, &all) ||
        !world_list_touching(now.room, &now.arena, &all.snapshot) ||
        !world_list_materials(now.room, &now.arena, &materials))
        return out_of_memory();
    for (size_t i = 0; i < all.body_count; i++)
        now.sleepers += !all.bodies[i].state.awake && all.snapshot.added_bodies[i]->body->motion ==
                                                          ORRERY__V1__MOTION__MOTION_DYNAMIC;
    world_forget_before(now.room, world_revision(now.room));
    const uint64_t hash = world_hash(now.room);
    return note_message(&all.snapshot.base) && note_message(&materials.base) &&
           note_bytes(&hash, sizeof hash);
}

static bool take_checkpoint(const act *self)
{
    (void)self;
    world_checkpoint_release(&now.saved);
    return world_save(now.room, WORLD_GEOMETRY_INSIDE, &now.saved, &the.error) &&
           note_bytes(now.saved.data, now.saved.size);
}

static bool restore(const act *self)
{
    (void)self;
    bool is_exact = false;
    world *restored = world_restore((wire_bytes){now.saved.data, now.saved.size}, NULL,
                                    &the.settings, &is_exact, &the.error);
    if (!restored)
        return false;
    world_destroy(now.room);
    now.room = restored;
    return note_bytes(&is_exact, sizeof is_exact);
}

// Playing

static bool try_act(const act *self)
{
    now.result = 0;
    scarcity_expose(true);
    const bool is_done = self->perform(self);
    scarcity_expose(false);
    wire_arena_release(&now.arena);
    return is_done;
}

static uint64_t digest_checkpoint(void)
{
    world_checkpoint saved;
    assert_true(world_save(now.room, WORLD_GEOMETRY_APART, &saved, &the.error));
    const uint64_t digest = XXH3_64bits(saved.data, saved.size);
    world_checkpoint_release(&saved);
    return digest;
}

static void expect_world_as_after(const act *done)
{
    assert_int_equal(world_hash(now.room), done->hash);
    assert_int_equal(digest_checkpoint(), done->checkpoint);
}

static void rehearse(act *self)
{
    if (!try_act(self))
        fail_msg("act %td: %s", self - plan.acts, the.error.message);
    *self =
        (act){self->perform, self->request, now.result, world_hash(now.room), digest_checkpoint()};
}

static bool casts_into_past(const act *self)
{
    return self->request &&
           self->request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_CAST_RAY &&
           self->request->cast_ray->has_tick;
}

/// Returns false if the room has failed, as it may in a step.
static bool perform_and_check(const act *self)
{
    const bool is_done = try_act(self);
    const bool was_struck = scarcity_relent();
    // A command applies even if the past that rays are cast into has no memory to follow it. Such
    // rays are then refused, and the next step fails.
    if (!is_done && !was_struck && scarcity_has_struck() && casts_into_past(self)) {
        assert_int_equal(the.error.code, WIRE_CODE(LIMIT));
        assert_false(tick(self));
        return false;
    }
    if (!is_done) {
        if (self->perform == tick && scarcity_has_struck() &&
            the.error.code == WIRE_CODE(ROOM_FAILED))
            return false;
        if (!was_struck || the.error.code != WIRE_CODE(LIMIT) ||
            !strstr(the.error.message, "out of memory"))
            fail_msg("act %td: error %d: %s", self - plan.acts, the.error.code, the.error.message);
        if (self > plan.acts)
            expect_world_as_after(self - 1);
        assert_true(try_act(self));
    }
    if (now.result != self->result)
        fail_msg("act %td has another result", self - plan.acts);
    if (was_struck || self == &plan.acts[plan.count - 1])
        expect_world_as_after(self);
    return true;
}

static void live(void)
{
    for (act *each = plan.acts; each < plan.acts + plan.count; each++) {
        if (scarcity_is_rehearsal())
            rehearse(each);
        else if (!perform_and_check(each))
            break;
    }
    scarcity_expose(true);
    world_checkpoint_release(&now.saved);
    world_destroy(now.room);
    orr_workspace_destroy(now.workspace);
    scarcity_expose(false);
    now.room = NULL;
    now.workspace = NULL;
}

// Planning

static void add(act_fn *perform, const Orrery__V1__ClientMessage *request, size_t times)
{
    assert_true(plan.count + times <= MOST_ACTS);
    while (times-- > 0)
        plan.acts[plan.count++] = (act){.perform = perform, .request = request};
}

static void begin_plan(const char *scene)
{
    memset(&now, 0, sizeof now);
    now.arena.limit_bytes = SIZE_MAX;
    plan.count = 0;
    plan.scene = scene;
    plan.scene_size = strlen(scene);
    add(create, NULL, 1);
}

static const char *as_json(const ProtobufCMessage *message)
{
    static char text[1 << 14];
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_true(wire_json_write(stream, message));
    assert_int_equal(fclose(stream), 0);
    return text;
}

static void sweep_whole_life(int kind)
{
    begin_plan(as_json(&churn_scene(kind)->base));
    add(tick, NULL, 2);
    const Orrery__V1__ClientMessage *request = NULL;
    for (size_t i = 0; (request = repertoire_request(kind, i)); i++) {
        const bool is_command =
            request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_COMMAND;
        const bool names_nothing =
            request->request_case != ORRERY__V1__CLIENT_MESSAGE__REQUEST_GET_JOINT &&
            request->request_case != ORRERY__V1__CLIENT_MESSAGE__REQUEST_GET_GROUND;
        add(is_command ? command : query, request, 1);
        add(query_as_player, request, !is_command && names_nothing);
    }
    add(describe, NULL, 1);
    add(tick, NULL, TICKS / 2);
    add(take_checkpoint, NULL, 1);
    add(restore, NULL, 1);
    add(tick, NULL, TICKS / 2);
    add(describe, NULL, 1);
    scarcity_sweep(churn_names[kind], live, SAMPLED_POINTS);
    assert_true(now.events > 0);
    assert_true(now.sleepers > 0);
}

static void rigid_world_survives_each_failed_allocation(void **state)
{
    (void)state;
    sweep_whole_life(CHURN_RIGID);
}

static void particle_world_survives_each_failed_allocation(void **state)
{
    (void)state;
    sweep_whole_life(CHURN_PARTICLES);
}

static void planar_world_survives_each_failed_allocation(void **state)
{
    (void)state;
    sweep_whole_life(CHURN_PLANAR);
}

// Small worlds, in which every allocation fails in every run of the tests

static void add_request(act_fn *perform, const char *json)
{
    add(perform, (void *)read_test_json(&orrery__v1__client_message__descriptor, json, &the.arena),
        1);
}

static void net_that_finds_no_memory_leaves_no_trace(void **state)
{
    (void)state;
    begin_plan(JSON({PARTICLES, "bodies" : [GROUND]}));
    add_request(command, "{'command': {'add_net': {'corners': [0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, "
                         "1], 'links': [2, 1]}}}");
    add(tick, NULL, 1);
    scarcity_sweep("net", live, SCARCITY_EVERY_POINT);
}

static void timeline_command_that_finds_no_memory_is_not_skipped(void **state)
{
    (void)state;
    begin_plan(JSON({"timeline" : [ {"tick" : 0, "spawn" : {ROUND}} ]}));
    add(tick, NULL, 1);
    scarcity_sweep("timeline", live, SCARCITY_EVERY_POINT);
}

// jansson's buffer grows for the 16th character of a token, which here is the last.
static void json_that_finds_no_memory_is_neither_misread_nor_called_bad(void **state)
{
    (void)state;
    begin_plan(JSON({"gravity" : [ 0, -9.000000000e-10, 0 ]}));
    add_request(command,
                "{'command': {'set_game_state': {'key': 'k', 'json': '[\\'fourteen-bytes\\']'}}}");
    add(take_checkpoint, NULL, 1);
    add(restore, NULL, 1);
    scarcity_sweep("json", live, SCARCITY_EVERY_POINT);
}

static void player_sees_no_more_and_no_less_for_lack_of_memory(void **state)
{
    (void)state;
    begin_plan(JSON({
        "players" : {"view_radius" : 5},
        "bodies" : [
            GROUND, {"owner" : "ada", ROUND}, {
                "position" : [ 20, 1, 0 ],
                "shapes" : [ {"sphere" : {"radius" : 1}}, {"sphere" : {"radius" : 2}} ]
            }
        ]
    }));
    add_request(query_as_player, "{'cast_ray': {'origin': [9, 1, 0], 'direction': [1, 0, 0]}}");
    add_request(query_as_player, "{'cast_ray': {'origin': [2, 1, 0], 'direction': [0, -1, 0]}}");
    scarcity_sweep("sight", live, SCARCITY_EVERY_POINT);
}

static int tear_down(void **state)
{
    return scarcity_tear_down(state) | fixture_tear_down(state);
}

#define SWEEP(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SWEEP(rigid_world_survives_each_failed_allocation),
        SWEEP(particle_world_survives_each_failed_allocation),
        SWEEP(planar_world_survives_each_failed_allocation),
        SWEEP(net_that_finds_no_memory_leaves_no_trace),
        SWEEP(timeline_command_that_finds_no_memory_is_not_skipped),
        SWEEP(json_that_finds_no_memory_is_neither_misread_nor_called_bad),
        SWEEP(player_sees_no_more_and_no_less_for_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
