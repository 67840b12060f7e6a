// Drives a world from JSON, for the world's tests. Each call fails the test if it cannot do its
// job.
#ifndef ORRERY_TESTS_UNIT_SERVER_WORLD_FIXTURE_H
#define ORRERY_TESTS_UNIT_SERVER_WORLD_FIXTURE_H

#include "support/test.h"
#include "world/world.h"

/// JSON without escaped quotes. Macros inside it are expanded first, `true` and `false` too.
#define JSON(...) JSON_TEXT(__VA_ARGS__)
#define JSON_TEXT(...) #__VA_ARGS__

// clang-format off
#define GROUND {"name": "ground", "motion": "static", "shapes": [{"plane": {}}]}
#define ROUND "shapes": [{"sphere": {"radius": 0.5}}]
#define CUBIC "shapes": [{"box": {"half_extents": [0.5, 0.5, 0.5]}}]
#define WEIGHTLESS "gravity": [0, 0, 0]
#define PARTICLES "system": "particles"
#define PLANAR "system": "planar"
#define DISC "shapes": [{"circle": {"radius": 0.5}}]
// clang-format on

/// Made before each test, and freed after it with the worlds and messages that the test made.
typedef struct fixture {
    world_settings settings;
    orr_workspace *workspace;
    wire_arena arena;
    /// The last refusal, or the last timeline command that was skipped.
    wire_error error;
    size_t skipped;
    world *worlds[16];
    size_t world_count;
} fixture;

extern fixture the;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

/// Returns null if the scene is refused, as JSON or by the world.
world *try_world(const char *json);
world *make_world(const char *json);
world *load_builtin(const char *name);

Orrery__V1__Command *read_command(const char *json);

/// Whether the command applied. If it did not, checks that it changed nothing.
bool try_command(world *self, const Orrery__V1__Command *command);

/// Returns the id of what the command added.
uint32_t apply(world *self, const char *json);

/// Checks the last refusal's code, and that its message starts with `start`.
void assert_refusal(Orrery__V1__ErrorCode code, const char *start);

#define SCENE_REFUSED(code, start, ...)                                                            \
    (assert_null(try_world(JSON(__VA_ARGS__))), assert_refusal(WIRE_CODE(code), start))
#define COMMAND_REFUSED(room, code, start, ...)                                                    \
    (assert_false(try_command(room, read_command(JSON(__VA_ARGS__)))),                             \
     assert_refusal(WIRE_CODE(code), start))

void step(world *self, uint64_t ticks);
void step_until_asleep(world *self);

world_changes changes_since(world *self, uint64_t revision);
Orrery__V1__Snapshot keyframe_of(world *self);
orr_body_state state_of(world *self, uint32_t id);
orr_body_state state_named(world *self, const char *name);

#endif
