// A seeded property: whatever happens, a view built from snapshots equals the room at that tick.
#include "rig.h"

#define CLIENT_COUNT 8
#define TICKS 300
#define SEEDS 6

static void expect_same_vector(const float seen[3], orr_vec3 truth)
{
    assert_true(seen[0] == (float)truth.x && seen[1] == (float)truth.y &&
                seen[2] == (float)truth.z);
}

static void expect_view_of(world *room, const view *seen, bool velocities)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes all;
    assert_true(world_changes_since(room, WORLD_FROM_NOTHING, &arena, &all));
    assert_int_equal(seen->body_count, all.body_count);
    for (size_t i = 0; i < all.body_count; i++) {
        const orr_body_state *truth = &all.bodies[i].state;
        const view_body *body = view_get(seen, all.bodies[i].id);
        const orr_quat q = truth->rotation;
        assert_int_equal(body->awake, truth->awake);
        expect_same_vector(body->position, truth->position);
        expect_same_vector(body->rotation, (orr_vec3){q.x, q.y, q.z});
        assert_true(body->rotation[3] == (float)q.w);
        if (velocities) {
            expect_same_vector(body->velocity, truth->velocity);
            expect_same_vector(body->angular_velocity, truth->angular_velocity);
        }
    }
    wire_arena_release(&arena);
}

/// Some are refused, since their body has gone.
static void send_random_command(talker *player, uint64_t *seed, uint32_t *spawns)
{
    const uint32_t id = 2 + random_below(seed, *spawns + 1);
    const double x = random_between(seed, -8, 8);
    switch (random_below(seed, 6)) {
    case 0:
    case 1:
        ++*spawns;
        tell(player, "'command': {'spawn': {'position': [%f, 0.6, %u], " CUBE "}}", x, id % 8);
        break;
    case 2:
        tell(player, "'command': {'remove': {'body': %u}}", id);
        break;
    case 3:
        // Hard enough, at times, to leave the bounds.
        tell(player, "'command': {'impulse': {'body': %u, 'linear': [%f, 0, 0]}}", id, 2000 * x);
        break;
    case 4:
        tell(player, "'command': {'set_state': {'body': %u, 'position': [%d, 0.5, 9]}}", id, x > 0);
        break;
    default:
        tell(player, "'%s': {}", (const char *[]){"pause", "step", "resume", "resume"}[id % 4]);
    }
}

static void disturb_client(talker *client, size_t index, uint64_t *seed)
{
    static const uint32_t rates[] = {60, 20, 20, 7};
    const uint32_t roll = random_below(seed, 60);
    if (roll == 0 || client->sequence == 0) {
        tell(client, "'leave': {}");
        tell(client, "'join': {'room': 'room', 'snapshot_rate': %u, 'velocities': %s}",
             rates[random_below(seed, 4)], index % 2 ? "true" : "false");
    } else if (roll == 1) {
        rig_let_read(client, random_below(seed, 300));
    } else if (roll < 6) {
        rig_let_read(client, SIZE_MAX);
    }
}

static void play(rig *server, uint64_t seed)
{
    server->limits.max_queue_bytes = 2048;
    world *room = rig_open_room(
        server, "room", "'bounds': {'min': [-12, -5, -12], 'max': [12, 20, 12]}, " RESTING_BALL);
    talker *player = rig_member(server, "room", "player", 0);
    talker *clients[CLIENT_COUNT];
    for (size_t i = 0; i < CLIENT_COUNT; i++)
        clients[i] = rig_client(server);

    uint32_t spawns = 0;
    uint64_t comparisons = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        // Quiet spells let bodies sleep and the room park.
        while (tick % 150 < 60 && random_below(&seed, 2) == 0)
            send_random_command(player, &seed, &spawns);
        if (tick % 150 == 60)
            tell(player, "'resume': {}");
        for (size_t i = 0; i < CLIENT_COUNT; i++)
            disturb_client(clients[i], i, &seed);
        rig_settle(server);

        uint64_t before[CLIENT_COUNT];
        for (size_t i = 0; i < CLIENT_COUNT; i++)
            before[i] = clients[i]->view.snapshots;
        rig_run_for(server, NS_PER_S / 60);
        const bool paused =
            rig_room_info(player, "room")->state == ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED;
        for (size_t i = 0; i < CLIENT_COUNT; i++) {
            const rig_link *link = link_of(clients[i]);
            const bool fresh = paused || clients[i]->view.snapshots > before[i];
            if (fresh && !link->partial && !link->output_ended) {
                assert_int_equal(clients[i]->view.tick, world_tick(room));
                expect_view_of(room, &clients[i]->view, i % 2);
                comparisons++;
            }
        }
    }
    assert_true(comparisons > TICKS);
}

static void every_view_equals_the_room_through_commands_stalls_and_late_joins(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        void *server = NULL;
        assert_int_equal(rig_set_up(&server), 0);
        play(server, seed);
        rig_tear_down(&server);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_equals_the_room_through_commands_stalls_and_late_joins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
