// Gives each command a little more of --max-room-bytes until it applies.
#include <string.h>

#include "unit/server/checkpoints.h"
#include "unit/server/repertoire.h"

enum {
    /// Less than the least that the engine takes.
    LEAST_STRIDE_BYTES = 48,
    AMPLE_BYTES = 1 << 20,
    CHURNED_COMMANDS = 60,
};

static size_t charged;
static uint64_t refusals;

static void leave_free(world *room, size_t bytes)
{
    assert_true(world_charge(room, &charged, 0, &the.error));
    const size_t free_bytes = world_memory_limit(room) - world_describe(room).memory_bytes;
    assert_true(world_charge(room, &charged, free_bytes - bytes, &the.error));
}

/// `twin` is never short of memory. Returns whether the command applied.
static bool squeeze(world *room, world *twin, const Orrery__V1__Command *command)
{
    const wire_bytes before = save(room);
    const bool applies = try_command(twin, command);
    for (size_t bytes = 0;; bytes += LEAST_STRIDE_BYTES + bytes / 8) {
        assert_true(bytes < AMPLE_BYTES);
        leave_free(room, bytes);
        if (try_command(room, command))
            break;
        const wire_bytes after = save(room);
        assert_int_equal(after.size, before.size);
        assert_true(memcmp(after.data, before.data, before.size) == 0);
        if (!strstr(the.error.message, "(--max-room-bytes)")) {
            if (applies)
                fail_msg("%s", the.error.message);
            break;
        }
        refusals++;
    }
    leave_free(room, AMPLE_BYTES);
    assert_int_equal(world_hash(room), world_hash(twin));
    return applies;
}

static world *open_world(int kind)
{
    Orrery__V1__Scene *scene = churn_scene(kind);
    // The past follows a command that has applied, and fails the room if it cannot.
    scene->max_rewind = 0;
    world *room = the.worlds[the.world_count++] = world_create(scene, &the.settings, &the.error);
    assert_non_null(room);
    step(room, 2);
    return room;
}

static void command_refused_at_the_cap_changes_nothing(void **state)
{
    (void)state;
    for (int kind = 0; kind < CHURN_KINDS; kind++) {
        world *room = open_world(kind);
        world *twin = open_world(kind);
        charged = refusals = 0;
        const Orrery__V1__ClientMessage *request = NULL;
        for (size_t i = 0; (request = repertoire_request(kind, i)); i++)
            if (request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_COMMAND)
                assert_true(squeeze(room, twin, request->command));
        uint64_t seed = (uint64_t)kind;
        for (uint64_t i = 0; i < rounds(CHURNED_COMMANDS); i++) {
            squeeze(room, twin, churn_command(room, &seed));
            step(room, 1);
            step(twin, 1);
            wire_arena_release(&the.arena);
        }
        print_message("%s: %llu refusals\n", churn_names[kind], (unsigned long long)refusals);
        assert_true(refusals > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(command_refused_at_the_cap_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
