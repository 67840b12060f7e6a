// Rays cast into the past, against formulas and against rays that were cast at the time.
#include <stdio.h>
#include <stdlib.h>

#include "world_fixture.h"

enum {
    WINDOW_TICKS = 15,
    RAYS_A_TICK = 6,
    TEXT_BYTES = 512,
};

#define NOW (-1.0)

typedef struct ray {
    double origin[3], direction[3];
    bool sensors, ignores_red;
    uint32_t ignore;
} ray;

// Null if it is refused. With no hit, the body is 0.
static const Orrery__V1__QueryHit *try_cast(world *room, ray line, double tick)
{
    static double nowhere[3];
    static const Orrery__V1__QueryHit miss = {.point = nowhere, .normal = nowhere};
    char *red = "red";
    Orrery__V1__Ref ignored = ORRERY__V1__REF__INIT;
    ignored.key_case = ORRERY__V1__REF__KEY_ID;
    ignored.id = line.ignore;
    Orrery__V1__QueryFilter filter = ORRERY__V1__QUERY_FILTER__INIT;
    filter.ignore = line.ignore ? &ignored : NULL;
    filter.has_sensors = filter.sensors = line.sensors;
    filter.ignores = &red;
    filter.n_ignores = line.ignores_red;
    Orrery__V1__CastRay cast = ORRERY__V1__CAST_RAY__INIT;
    cast.origin = line.origin;
    cast.direction = line.direction;
    cast.n_origin = cast.n_direction = 3;
    cast.filter = &filter;
    cast.has_tick = tick != NOW;
    cast.tick = tick;
    Orrery__V1__ClientMessage request = ORRERY__V1__CLIENT_MESSAGE__INIT;
    request.request_case = ORRERY__V1__CLIENT_MESSAGE__REQUEST_CAST_RAY;
    request.cast_ray = &cast;
    Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
    if (!world_query(room, &request, &the.arena, &reply, &the.error))
        return NULL;
    return reply.query_result->n_hits ? reply.query_result->hits[0] : &miss;
}

static Orrery__V1__QueryHit cast(world *room, ray line, double tick)
{
    const Orrery__V1__QueryHit *hit = try_cast(room, line, tick);
    if (hit)
        return *hit;
    fail_msg("%s", the.error.message);
    abort();
}

static const ray along_x = {.origin = {-10, 0, 0}, .direction = {3, 0, 0}};

static void between_ticks_a_body_moves_straight_and_turns_evenly(void **state)
{
    (void)state;
    // clang-format off
    world *room = make_world(JSON({WEIGHTLESS, "max_rewind": 0.5, "bodies": [
        {"motion": "kinematic", "velocity": [6, 0, 0], "angular_velocity": [0, 0, 1.2],
         "shapes": [{"box": {"half_extents": [0.5, 4, 4]}}]}]}));
    // clang-format on
    step(room, 40);
    for (int eighths = 80; eighths <= 320; eighths += 3) {
        const double tick = eighths / 8.0, angle = 1.2 * tick / 60;
        const Orrery__V1__QueryHit hit = cast(room, along_x, tick);
        assert_near(hit.distance, 10 + 6 * tick / 60 - 0.5 / cos(angle), 1e-4);
        assert_near(hit.point[0], hit.distance - 10, 1e-5);
        assert_near(hit.normal[1], -sin(angle), 1e-4);
    }
}

static void what_a_command_does_shows_from_the_tick_after_even_across_parked_ticks(void **state)
{
    (void)state;
    // clang-format off
    world *room = make_world(JSON({"max_rewind": 0.5, "bodies": [
        {"name": "post", "motion": "static", "shapes": [{"mesh": {
         "vertices": [0, -1, -1, 0, 2, -1, 0, -1, 2], "indices": [0, 2, 1]}}]}]}));
    step(room, 1);
    world_skip_to(room, 1000);
    apply(room, JSON({"set_state": {"body": "post", "position": [4, 0, 0]}}));
    step(room, 1);
    world_skip_to(room, 1010);
    apply(room, JSON({"remove": {"body": "post"}}));
    world_forget_before(room, world_revision(room));
    step(room, 1);
    world_skip_to(room, 1015);
    apply(room, JSON({"spawn": {"motion": "static", "position": [-5, 0, 0], ROUND}}));
    // clang-format on
    step(room, 1);
    world_skip_to(room, 1020);
    assert_int_equal(world_tick(room), 1020);
    const double ticks[] = {990, 1000, 1000.25, 1001, 1010, 1010.5, 1015, 1015.5, 1020};
    const double distances[] = {10, 10, 11, 14, 14, 0, 0, 4.5, 4.5};
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++)
        assert_near(cast(room, along_x, ticks[i]).distance, distances[i], 1e-5);
    const Orrery__V1__QueryHit gone = cast(room, along_x, 1005);
    assert_string_equal(gone.body_name, "post");
    assert_true(gone.has_triangle);
}

static void a_tick_that_is_not_kept_is_refused_with_the_reason(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "max_rewind: must be from 0 to 0.5", {"max_rewind" : 0.51});
    SCENE_REFUSED(INVALID, "max_rewind: must be from 0 to 0.5", {"max_rewind" : -1});
    assert_null(try_cast(make_world("{}"), along_x, 0));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "tick: this room keeps no past");

    world *room = make_world(JSON({"max_rewind" : 0.1}));
    assert_null(try_cast(room, along_x, -0.5));
    step(room, 20);
    assert_non_null(try_cast(room, along_x, 14));
    assert_null(try_cast(room, along_x, 13.9));
    assert_refusal(WIRE_CODE(LIMIT), "tick: 13.9 is too far back; the room keeps 14 to 20");
    assert_null(try_cast(room, along_x, 20.1));
    assert_refusal(WIRE_CODE(INVALID), "tick: 20.1 has not come");
    assert_null(try_cast(room, along_x, (double)NAN));
    assert_null(try_cast(room, (ray){0}, 15));
    assert_refusal(WIRE_CODE(INVALID), "direction: is all zeros");
}

static size_t memory_of(const world *room)
{
    return world_describe(room).memory_bytes;
}

static void the_past_counts_as_memory_until_it_is_out_of_reach(void **state)
{
    (void)state;
    world *rooms[2] = {make_world(JSON({"bodies" : [GROUND]})),
                       make_world(JSON({"max_rewind" : 0.5, "bodies" : [GROUND]}))};
    size_t extra[3];
    for (int stage = 0; stage < 3; stage++) {
        for (int i = 0; i < 2; i++) {
            if (stage < 2)
                apply(rooms[i], JSON({"spawn" : {"name" : "b", "position" : [ 0, 9, 0 ], ROUND}}));
            step(rooms[i], 5);
            if (stage == 0 || stage == 2)
                apply(rooms[i], JSON({"remove" : {"body" : "b"}}));
            step(rooms[i], 31);
        }
        extra[stage] = memory_of(rooms[1]) - memory_of(rooms[0]);
    }
    assert_true(extra[1] >= extra[0] + sizeof(float) * 7 * 31);
    assert_int_equal(extra[2], extra[0]);
}

static void a_player_cannot_find_a_hidden_body_in_the_past(void **state)
{
    (void)state;
    // clang-format off
    world *room = make_world(JSON({WEIGHTLESS, "max_rewind": 0.5, "players": {"view_radius": 5},
        "bodies": [{"owner": "ann", "position": [-10, 2, 0], ROUND},
                   {"velocity": [-30, 0, 0], "position": [5, 0, 0], ROUND}]}));
    // clang-format on
    step(room, 26);
    assert_int_equal(cast(room, along_x, 2).body, 2);
    world_look_as(room, "ann");
    assert_int_equal(cast(room, along_x, 2).body, 0);
    assert_int_equal(cast(room, along_x, 25).body, 2);
    world_look_as(room, NULL);
}

// The property test

typedef struct game {
    /// The second keeps no past.
    world *rooms[2];
    uint64_t seed;
    bool planar, particles;
} game;

static double coordinate(game *self, int axis)
{
    return axis == 2 && self->planar ? 0 : random_between(&self->seed, axis == 1 ? 0.5 : -3, 3);
}

static void write_shape(game *self, bool any, char *text)
{
    const double size = random_between(&self->seed, 0.3, 0.8);
    const uint32_t kind = any ? random_below(&self->seed, 3) : 0;
    if (kind == 0)
        sprintf(text, "\"%s\": {\"radius\": %g}", self->planar ? "circle" : "sphere", size);
    else if (kind == 1 || self->planar)
        sprintf(text, "\"position\": [0.4, 0, 0], \"box\": {\"half_extents\": [%g, 0.3%s]}", size,
                self->planar ? "" : ", 0.5");
    else
        sprintf(text, "\"hull\": {\"points\": [0,0,0, %g,0,0, 0,1,0, 0,0,1]}", size);
}

static void write_command(game *self, char *text)
{
    const Orrery__V1__Snapshot all = keyframe_of(self->rooms[1]);
    const uint32_t pick = random_below(&self->seed, (uint32_t)all.n_added_bodies);
    const Orrery__V1__AddedBody *body = all.added_bodies[pick];
    const bool fixed = random_below(&self->seed, 4) == 0;
    char place[80], shape[160];
    const double x = coordinate(self, 0), y = coordinate(self, 1), z = coordinate(self, 2);
    sprintf(place, "[%g, %g, %g]", x, y, z);
    write_shape(self, fixed || !self->particles, shape);
    switch (pick == 0 || all.n_added_bodies < 4 ? 0 : random_below(&self->seed, 6)) {
    case 0:
        sprintf(text,
                "{\"spawn\": {\"motion\": \"%s\", \"position\": %s, \"linear_damping\": 3, "
                "\"angular_damping\": 3, \"shapes\": [{%s%s}]}}",
                fixed ? "static" : "dynamic", place, shape,
                fixed && x > 0 ? ", \"sensor\": true" : "");
        break;
    case 1:
        sprintf(text, "{\"remove\": {\"body\": %u}}", body->id);
        break;
    case 2:
        sprintf(text, "{\"set_state\": {\"body\": %u, \"position\": %s}}", body->id, place);
        break;
    case 3:
        sprintf(text, "{\"set_state\": {\"body\": %u, \"velocity\": %s%s}}", body->id, place,
                self->particles ? "" : ", \"angular_velocity\": [0, 0, 9]");
        break;
    case 4:
        sprintf(text, "{\"set_shape\": {\"body\": %u, \"shape\": %u, \"to\": {%s}}}", body->id,
                body->first_shape_id, shape);
        break;
    default:
        sprintf(text, "{\"set_body\": {\"body\": %u, \"filter\": {\"layers\": [\"%s\"]}}}",
                body->id, fixed ? "blue" : "red");
    }
}

static ray aim(game *self, const world_changes *all)
{
    const orr_vec3 target =
        all->bodies[random_below(&self->seed, (uint32_t)all->body_count)].state.position;
    ray line = {.sensors = random_below(&self->seed, 2),
                .ignores_red = random_below(&self->seed, 3) == 0,
                .ignore = random_below(&self->seed, 2)};
    for (int axis = 0; axis < 3; axis++) {
        line.origin[axis] = 2 * coordinate(self, axis);
        line.direction[axis] = (double[]){target.x, target.y, target.z}[axis] - line.origin[axis] +
                               0.1 * coordinate(self, axis);
    }
    return line;
}

typedef struct shot {
    ray line;
    Orrery__V1__QueryHit hit;
} shot;

// Returns whether the present would have given another answer.
static bool check_again(world *room, const shot *first, uint64_t tick)
{
    const Orrery__V1__QueryHit again = cast(room, first->line, (double)tick);
    assert_int_equal(again.body, first->hit.body);
    assert_int_equal(again.shape, first->hit.shape);
    assert_near(again.distance, first->hit.distance, 1e-3);
    for (size_t axis = 0; axis < again.n_point; axis++) {
        assert_near(again.point[axis], first->hit.point[axis], 1e-3);
        assert_near(again.normal[axis], first->hit.normal[axis], 1e-2);
    }
    return fabs(cast(room, first->line, NOW).distance - again.distance) > 1e-2;
}

static void give_commands(game *self)
{
    while (random_below(&self->seed, 3) == 0) {
        char text[TEXT_BYTES];
        write_command(self, text);
        assert_int_equal(try_command(self->rooms[0], read_command(text)),
                         try_command(self->rooms[1], read_command(text)));
        world_forget_before(self->rooms[0], world_revision(self->rooms[0]));
    }
}

static void play(const char *system, uint64_t seed)
{
    game self = {.seed = seed, .planar = system[1] == 'l', .particles = system[1] == 'a'};
    for (int i = 0; i < 2; i++) {
        char scene[TEXT_BYTES];
        sprintf(scene,
                "{\"system\": \"%s\", \"max_rewind\": %g, \"layers\": [\"red\", \"blue\"], "
                "\"bodies\": [%s]}",
                system, i ? 0 : WINDOW_TICKS / 60.0, JSON(GROUND));
        self.rooms[i] = make_world(scene);
    }
    shot shots[WINDOW_TICKS + 1][RAYS_A_TICK];
    int telling = 0;
    for (uint64_t tick = 0; tick < 600; tick++) {
        const world_changes all = changes_since(self.rooms[1], WORLD_FROM_NOTHING);
        for (int i = 0; i < RAYS_A_TICK; i++) {
            shot *each = &shots[tick % (WINDOW_TICKS + 1)][i];
            each->line = aim(&self, &all);
            each->hit = cast(self.rooms[1], each->line, NOW);
        }
        // The lull lets bodies fall asleep.
        if (tick < 150 || tick > 450)
            give_commands(&self);
        for (int i = 0; i < RAYS_A_TICK && tick >= WINDOW_TICKS; i++) {
            const uint64_t past = tick - 1 - random_below(&self.seed, WINDOW_TICKS);
            telling += check_again(self.rooms[0], &shots[past % (WINDOW_TICKS + 1)][i], past);
        }
        step(self.rooms[0], 1);
        step(self.rooms[1], 1);
    }
    assert_true(telling > 300);
    assert_int_equal(world_hash(self.rooms[0]), world_hash(self.rooms[1]));
}

static void a_rewound_ray_finds_what_it_found_at_the_time_and_changes_no_hash(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        play("rigid", seed);
        play("planar", seed);
        play("particles", seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(between_ticks_a_body_moves_straight_and_turns_evenly),
        WORLD_TEST(what_a_command_does_shows_from_the_tick_after_even_across_parked_ticks),
        WORLD_TEST(a_tick_that_is_not_kept_is_refused_with_the_reason),
        WORLD_TEST(the_past_counts_as_memory_until_it_is_out_of_reach),
        WORLD_TEST(a_player_cannot_find_a_hidden_body_in_the_past),
        WORLD_TEST(a_rewound_ray_finds_what_it_found_at_the_time_and_changes_no_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
