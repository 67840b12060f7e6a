// Whatever a room and its clients do, each snapshot leaves a client within half a step of the
// truth.
#include <stdlib.h>
#include <string.h>

#include "rig.h"

enum {
    TICKS = 400,
    TICK_RATE = 50,
    CLIENTS = 20,
    MOST_IDS = 256,
    RADIUS = 6
};

// Of the default precision. A quaternion's three smallest components span the root of 2.
#define POSITION_STEP (1.0 / 512)
#define VELOCITY_STEP (1.0 / 64)
#define ROTATION_STEP (1.41421357 / 510)

// The room as the engine has it, indexed by id.
typedef struct truth {
    bool present[MOST_IDS], is_static[MOST_IDS];
    orr_body_state states[MOST_IDS];
} truth;

typedef struct watcher {
    talker *client;
    bool is_compact, velocities, is_stalled;
    /// Where its interest is along x, before and after each tick's requests. NaN for no interest.
    double centres[TICKS + 1][2];
} watcher;

typedef struct trial {
    rig *server;
    world *room;
    talker *admin;
    uint64_t seed;
    uint32_t last_id, sleepers;
    /// Before and after each tick's requests.
    truth truths[TICKS + 1][2];
    watcher watchers[CLIENTS];
    size_t watcher_count;
} trial;

static trial *running;

/// The first call in a tick records how it began, and each later one how it stands.
static void record(trial *self)
{
    truth *both = self->truths[world_tick(self->room)];
    truth *now = &both[both->present[1]];
    memset(now->present, 0, sizeof now->present);
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes all;
    assert_true(world_changes_since(self->room, WORLD_FROM_NOTHING, &arena, &all));
    for (size_t i = 0; i < all.body_count; i++) {
        const uint32_t id = all.bodies[i].id;
        now->present[id] = true;
        now->is_static[id] =
            all.snapshot.added_bodies[i]->body->motion == ORRERY__V1__MOTION__MOTION_STATIC;
        now->states[id] = all.bodies[i].state;
        self->sleepers += !now->is_static[id] && !now->states[id].awake;
    }
    wire_arena_release(&arena);
}

// Comparing

static bool is_near(double seen, double real, double step)
{
    return fabs(seen - real) <= step / 2 + 2e-7 * (1 + fabs(real));
}

static bool vector_is_near(const float seen[3], orr_vec3 real, double step)
{
    return is_near(seen[0], real.x, step) && is_near(seen[1], real.y, step) &&
           is_near(seen[2], real.z, step);
}

/// The fourth component follows from the others, and so may have the errors of all three.
static bool rotation_is_near(const float seen[4], orr_quat q, double step)
{
    const double real[] = {q.x, q.y, q.z, q.w};
    const double sign = copysign(1, seen[0] * q.x + seen[1] * q.y + seen[2] * q.z + seen[3] * q.w);
    int near = 0, roughly = 0;
    for (int i = 0; i < 4; i++) {
        near += is_near(sign * seen[i], real[i], step);
        roughly += is_near(sign * seen[i], real[i], 3.1 * step);
    }
    return near >= 3 && roughly == 4;
}

static bool body_is_near(const watcher *by, const truth *real, uint32_t id)
{
    const view_body *seen = view_get(&by->client->view, id);
    const orr_body_state *state = &real->states[id];
    const double coarse = by->is_compact && !real->is_static[id];
    return seen->awake == state->awake &&
           vector_is_near(seen->position, state->position, coarse * POSITION_STEP) &&
           rotation_is_near(seen->rotation, state->rotation, coarse * ROTATION_STEP) &&
           (!by->velocities ||
            (vector_is_near(seen->velocity, state->velocity, coarse * VELOCITY_STEP) &&
             vector_is_near(seen->angular_velocity, state->angular_velocity,
                            coarse * VELOCITY_STEP)));
}

/// Returns the id of a body that is wrong, or 0. Near the edge of an interest, either will do.
static uint32_t find_wrong_body(const watcher *by, int half)
{
    const view *seen = &by->client->view;
    const truth *real = &running->truths[seen->tick][half];
    const double centre = by->centres[seen->tick][half];
    for (uint32_t id = 1; id < MOST_IDS; id++) {
        const orr_vec3 at = real->states[id].position;
        const double distance = isnan(centre) ? 0 : hypot(hypot(at.x - centre, at.y), at.z);
        const bool must = real->present[id] && distance < RADIUS;
        const bool may = real->present[id] && (real->is_static[id] || distance < 2 * RADIUS);
        if (view_has(seen, id) ? !may || !body_is_near(by, real, id) : must)
            return id;
    }
    return 0;
}

static void check_view(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    watcher *by = running->watchers;
    while (by->client != client)
        by++;
    assert_int_equal(client->view.keyframes, 1);
    // It may have been made in the turn that has just ended.
    if (snapshot->tick == world_tick(running->room))
        record(running);
    const uint32_t wrong = find_wrong_body(by, 0);
    if (wrong && find_wrong_body(by, 1))
        fail_msg("client %d has body %u wrong at tick %d", (int)(by - running->watchers), wrong,
                 (int)snapshot->tick);
}

// What happens

static double anywhere(trial *self)
{
    return random_between(&self->seed, -12, 12);
}

static void spawn(trial *self)
{
    static const char *const motions[] = {"dynamic", "dynamic", "dynamic", "static", "kinematic"};
    const double x = anywhere(self);
    const double z = anywhere(self) / 3;
    const char *motion = motions[random_below(&self->seed, 5)];
    tell(self->admin,
         "'command': {'spawn': {'motion': '%s', 'position': [%f, 0.6, %f], "
         "'rotation': [0, %f, 0, 1], " CUBE "}}",
         motion, x, z, x / 4);
    self->last_id++;
}

static void change_the_room(trial *self)
{
    const uint32_t choice = random_below(&self->seed, 16);
    if (choice < 3)
        spawn(self);
    const uint32_t id = choice == 0 ? self->last_id : 3 + random_below(&self->seed, self->last_id);
    const double x = anywhere(self);
    if (choice == 0 || choice == 3)
        tell(self->admin, "'command': {'remove': {'body': %u}}", id);
    else if (choice == 4)
        tell(self->admin, "'command': {'set_state': {'body': %u, 'position': [%f, 1, 0]}}", id, x);
    else if (choice == 5)
        tell(self->admin,
             "'command': {'set_state': {'body': %u, 'velocity': [%f, 3, 0], "
             "'angular_velocity': [1, %f, 5]}}",
             id, x / 2, x);
}

static void move_interest(watcher *of, uint64_t tick, double centre)
{
    tell(of->client, "'set_interest': {'point': [%f, 0, 0], 'radius': %d}", centre, RADIUS);
    for (uint64_t at = 2 * tick + 1; at < 2 * (uint64_t)(TICKS + 1); at++)
        of->centres[at / 2][at % 2] = centre;
}

static void join(trial *self)
{
    static const unsigned rates[] = {50, 25, 25, 3};
    const size_t number = self->watcher_count++;
    watcher *added = &self->watchers[number];
    added->client = rig_client(self->server);
    added->client->on_snapshot = check_view;
    added->is_compact = number % 3 > 0;
    added->velocities = number % 2;
    for (size_t tick = 0; tick <= TICKS; tick++)
        added->centres[tick][0] = added->centres[tick][1] = NAN;
    ask(added->client,
        "'join': {'room': 'room', 'snapshot_rate': %u, 'encoding': '%s', 'velocities': %s}",
        rates[random_below(&self->seed, 4)], added->is_compact ? "compact" : "plain",
        added->velocities ? "true" : "false");
}

static void vary_the_clients(trial *self, uint64_t tick)
{
    for (size_t i = 0; i < self->watcher_count; i++) {
        watcher *each = &self->watchers[i];
        if (i % 4 > 0 && random_below(&self->seed, each->is_stalled ? 12 : 90) == 0)
            each->is_stalled = !each->is_stalled;
        rig_let_read(each->client, each->is_stalled ? random_below(&self->seed, 40) : SIZE_MAX);
        if (i % 5 == 4 && random_below(&self->seed, 15) == 0)
            move_interest(each, tick, anywhere(self));
    }
}

static void run_trial(rig *server, uint64_t seed)
{
    trial *self = running = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->server = server;
    self->seed = seed;
    self->last_id = 2;
    // The second body keeps the room from parking, so that there is a truth for each tick.
    self->room = rig_open_room(server, "room",
                               "'tick_rate': 50, 'bodies': [" GROUND
                               ", {'motion': 'kinematic', 'position': [0, 5, 0], "
                               "'angular_velocity': [1, 2, 3], " BALL "}]");
    self->admin = rig_member(server, "room", "player", 0);
    record(self);
    for (uint64_t tick = 0; tick < TICKS; tick++) {
        assert_int_equal(world_tick(self->room), tick);
        vary_the_clients(self, tick);
        change_the_room(self);
        rig_settle(server);
        record(self);
        if (tick == 0 || (self->watcher_count < CLIENTS && random_below(&self->seed, 10) == 0))
            join(self);
        rig_run_for(server, NS_PER_S / TICK_RATE);
        record(self);
    }
    assert_true(self->sleepers > TICKS && self->watcher_count == CLIENTS);
    for (size_t i = 0; i < CLIENTS; i++) {
        talker *client = self->watchers[i].client;
        assert_true(!client->goodbye && client->view.tick > TICKS - 2 * TICK_RATE);
        client->on_snapshot = NULL;
    }
    free(self);
}

static void every_snapshot_leaves_each_client_within_half_a_step_of_the_room(void **state)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        run_trial(*state, seed);
        rig_tear_down(state);
        rig_set_up(state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(every_snapshot_leaves_each_client_within_half_a_step_of_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
