// What streams are told: all that changed since their revision, and little else.
#include <stdio.h>

#include "unit/server/world_fixture.h"

// clang-format off
static const char pendulum[] = JSON({
    "bodies": [GROUND,
               {"name": "arm", "position": [1, 5, 0], "rotation": [0, 0, 1, 1], "mass": 3,
                "shapes": [{"sphere": {"radius": 0.1}}, {"name": "tip", "sphere": {"radius": 0.2}}]},
               {"name": "bob", "position": [3, 5, 0], ROUND}],
    "joints": [{"a": "arm", "ball": {"anchor": [0, 5, 0]}},
               {"name": "wrist", "a": "arm", "b": "bob", "ball": {"anchor": [2, 5, 0]}}]});

static void a_keyframe_describes_every_body_and_joint(void **state)
{
    (void)state;
    const Orrery__V1__Snapshot all = changes_since(make_world(pendulum), WORLD_FROM_NOTHING).snapshot;
    assert_true(all.keyframe);
    assert_int_equal(all.n_added_bodies, 3);
    const Orrery__V1__Body *arm = all.added_bodies[1]->body;
    assert_string_equal(arm->shapes[1]->name, "tip");
    assert_true(arm->mass == 3 && arm->n_position == 0 && arm->n_rotation == 0);
    assert_int_equal(all.added_bodies[2]->id, 3);
    assert_int_equal(all.added_bodies[2]->first_shape_id, 4);

    assert_int_equal(all.n_added_joints, 2);
    assert_null(all.added_joints[0]->joint->b);
    assert_near(all.added_joints[0]->local_anchor_b[1], 5, 1e-6);
    const Orrery__V1__AddedJoint *wrist = all.added_joints[1];
    assert_true(wrist->id == 2 && wrist->joint->a->id == 2 && wrist->joint->b->id == 3);
    // The arm is turned a quarter about z, so the world's +x is its -y.
    assert_near(wrist->local_anchor_a[0], 0, 1e-6);
    assert_near(wrist->local_anchor_a[1], -1, 1e-6);
    assert_near(wrist->local_anchor_b[0], -1, 1e-6);
}

static void a_removed_body_takes_its_joints_with_it(void **state)
{
    (void)state;
    world *room = make_world(pendulum);
    const uint64_t start = world_revision(room);
    apply(room, JSON({"remove": {"body": "bob"}}));
    const Orrery__V1__Snapshot first = changes_since(room, start).snapshot;
    assert_true(first.n_removed_joints == 1 && first.removed_joints[0] == 2);
    assert_int_equal(changes_since(room, WORLD_FROM_NOTHING).snapshot.n_added_joints, 1);

    apply(room, JSON({"remove": {"body": "arm"}}));
    const Orrery__V1__Snapshot both = changes_since(room, start).snapshot;
    assert_int_equal(both.n_removed_joints, 2);
    assert_true(both.removed_bodies[0]->id == 3 && both.removed_bodies[1]->id == 2);
    assert_int_equal(both.removed_bodies[0]->cause, ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_COMMAND);
}

static void a_body_that_falls_out_between_snapshots_is_both_added_and_removed(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bounds": {"min": [-1, -1, -1]}}));
    const uint64_t start = world_revision(room);
    apply(room, JSON({"spawn": {"name": "stone", ROUND}}));
    step(room, 60);
    const world_changes changes = changes_since(room, start);
    assert_string_equal(changes.snapshot.added_bodies[0]->body->name, "stone");
    assert_int_equal(changes.snapshot.removed_bodies[0]->cause,
                     ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_LEFT_BOUNDS);
    assert_int_equal(changes.body_count, 0);
    assert_int_equal(apply(room, JSON({"spawn": {"name": "stone", ROUND}})), 2);
}

static void sleeping_bodies_are_left_out(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND, {"position": [0, 0.5, 0], CUBIC},
                                              {"position": [5, 0.5, 0], CUBIC}]}));
    step_until_asleep(room);
    const uint64_t asleep = world_revision(room);
    step(room, 10);
    assert_int_equal(world_revision(room), asleep);

    apply(room, JSON({"set_state": {"body": 3, "velocity": [1, 0, 0]}}));
    step_until_asleep(room);
    const world_changes changes = changes_since(room, asleep);
    assert_true(changes.body_count == 1 && changes.bodies[0].id == 3);
    assert_false(changes.bodies[0].state.awake || changes.snapshot.keyframe);
}

static void a_sleeping_cube_is_seen_to_fall_when_its_platform_goes(void **state)
{
    (void)state;
    const char *const commands[] = {JSON({"remove": {"body": 1}}),
                                    JSON({"set_state": {"body": 1, "position": [50, 0, 0]}})};
    for (size_t i = 0; i < 2; i++) {
        world *room = make_world(JSON({"bodies": [{"motion": "static", CUBIC},
                                                  {"position": [0, 1, 0], CUBIC}]}));
        step_until_asleep(room);
        const uint64_t asleep = world_revision(room);
        apply(room, commands[i]);
        step(room, 30);
        const world_changes changes = changes_since(room, asleep);
        assert_int_equal(changes.body_count, 1 + i);
        assert_near(changes.bodies[i].state.position.y, 1 - 9.81 * 0.5 * 0.5 / 2, 0.06);
    }
}

static void a_forgotten_revision_gets_a_keyframe(void **state)
{
    (void)state;
    world *room = make_world(pendulum);
    const uint64_t start = world_revision(room);
    apply(room, JSON({"remove": {"body": "bob"}}));
    world_forget_before(room, start);
    assert_int_equal(changes_since(room, start).snapshot.n_removed_bodies, 1);
    world_forget_before(room, world_revision(room));
    const Orrery__V1__Snapshot late = changes_since(room, start).snapshot;
    assert_true(late.keyframe && late.n_added_bodies == 2 && late.n_removed_bodies == 0);
}

static void apply_random_command(world *room, uint32_t last_id, uint64_t *seed)
{
    const unsigned id = last_id - random_below(seed, last_id < 12 ? last_id - 1 : 11);
    const double x = random_between(seed, -7, 7);
    static const char *const motions[] = {"dynamic", "dynamic", "static", "kinematic"};
    char json[200];
    switch (random_below(seed, 7)) {
    case 0:
        snprintf(json, sizeof json, JSON({"remove": {"body": %u}}), id);
        break;
    case 1:
        snprintf(json, sizeof json, JSON({"impulse": {"body": %u, "linear": [%f, 0, 0]}}), id, x);
        break;
    case 2:
        snprintf(json, sizeof json, JSON({"set_state": {"body": %u, "position": [%f, 1, 0]}}), id, x);
        break;
    case 3:
    case 4:
        snprintf(json, sizeof json, JSON({"set_state": {"body": %u, "velocity": [%d, 0, 0]}}), id,
                 x > 0 ? 3 : 0);
        break;
    default:
        snprintf(json, sizeof json,
                 JSON({"spawn": {"motion": "%s", "position": [%f, 0.6, %u], "mass": 1, CUBIC}}),
                 motions[random_below(seed, 4)], x, 2 * random_below(seed, 3));
    }
    try_command(room, read_command(json));
}

static const char small_field[] = JSON({"bounds": {"min": [-8, -8, -8], "max": [8, 8, 8]},
                                        "bodies": [GROUND, {"position": [0, 1, 0], CUBIC}]});
// clang-format on

enum {
    MOST_IDS = 256,
};

// What a client would know.
typedef struct mirror {
    uint64_t revision;
    uint32_t last_id;
    bool present[MOST_IDS];
    orr_body_state states[MOST_IDS];
} mirror;

static void catch_up(mirror *self, world *room)
{
    const world_changes changes = changes_since(room, self->revision);
    assert_int_equal(changes.snapshot.keyframe, self->revision == WORLD_FROM_NOTHING);
    self->revision = world_revision(room);
    for (size_t i = 0; i < changes.snapshot.n_added_bodies; i++) {
        assert_in_range(changes.snapshot.added_bodies[i]->id, self->last_id + 1, MOST_IDS - 1);
        self->last_id = changes.snapshot.added_bodies[i]->id;
        self->present[self->last_id] = true;
    }
    for (size_t i = 0; i < changes.snapshot.n_removed_bodies; i++) {
        assert_true(self->present[changes.snapshot.removed_bodies[i]->id]);
        self->present[changes.snapshot.removed_bodies[i]->id] = false;
    }
    for (size_t i = 0; i < changes.body_count; i++) {
        assert_true(self->present[changes.bodies[i].id]);
        assert_true(i == 0 || changes.bodies[i - 1].id < changes.bodies[i].id);
        self->states[changes.bodies[i].id] = changes.bodies[i].state;
    }
}

static void assert_mirrors(const mirror *self, world *room)
{
    static mirror fresh;
    fresh = (mirror){0};
    catch_up(&fresh, room);
    assert_memory_equal(self->present, fresh.present, sizeof fresh.present);
    for (size_t id = 0; id < MOST_IDS; id++) {
        if (!fresh.present[id])
            continue;
        assert_memory_equal(&self->states[id], &fresh.states[id],
                            offsetof(orr_body_state, current_motion));
        assert_int_equal(self->states[id].awake, fresh.states[id].awake);
    }
}

static void streams_at_any_rate_mirror_a_room_under_random_commands(void **state)
{
    (void)state;
    static mirror streams[3];
    static const uint64_t periods[] = {1, 7, 90};
    uint64_t seed = 5;
    world *room = make_world(small_field);
    for (uint64_t tick = 0; tick < 2000; tick++) {
        for (size_t i = 0; i < 3; i++) {
            if (tick % periods[i] == 0) {
                catch_up(&streams[i], room);
                assert_mirrors(&streams[i], room);
            }
        }
        const uint64_t a = streams[1].revision;
        const uint64_t b = streams[2].revision;
        world_forget_before(room, a < b ? a : b);
        while (random_below(&seed, 12) == 0)
            apply_random_command(room, streams[0].last_id, &seed);
        step(room, 1);
        wire_arena_release(&the.arena);
    }
    assert_true(streams[2].last_id > 20 && world_describe(room).bodies < streams[2].last_id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_keyframe_describes_every_body_and_joint),
        WORLD_TEST(a_removed_body_takes_its_joints_with_it),
        WORLD_TEST(a_body_that_falls_out_between_snapshots_is_both_added_and_removed),
        WORLD_TEST(sleeping_bodies_are_left_out),
        WORLD_TEST(a_sleeping_cube_is_seen_to_fall_when_its_platform_goes),
        WORLD_TEST(a_forgotten_revision_gets_a_keyframe),
        WORLD_TEST(streams_at_any_rate_mirror_a_room_under_random_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
