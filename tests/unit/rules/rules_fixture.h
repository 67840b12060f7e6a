// Runs a script on a world, as a room would. Each call fails the test if it cannot do its job.
#ifndef ORRERY_TESTS_UNIT_RULES_RULES_FIXTURE_H
#define ORRERY_TESTS_UNIT_RULES_RULES_FIXTURE_H

#include "rules/library.h"
#include "rules/rules.h"
#include "unit/server/world_fixture.h"

/// What the scripts of the present test have said, a line each.
typedef struct transcript {
    rules_library scripts;
    /// The key of the last script.
    const char *script;
    /// "TO TYPE JSON", with * for everyone.
    char sent[4096];
    char printed[8192];
} transcript;

extern transcript heard;

int rules_set_up(void **state);
int rules_tear_down(void **state);

#define RULES_TEST(name) cmocka_unit_test_setup_teardown(name, rules_set_up, rules_tear_down)

/// Body 1 is the ground, and body 2 a 2 kg ball at rest on it.
#define RESTING_BALL                                                                               \
    JSON({"bodies" : [ GROUND, {"name" : "ball", "position" : [ 0, 0.5, 0 ], "mass" : 2, ROUND} ]})

/// The script is called game.lua. Returns null if it is refused.
world *try_game(const char *scene, const char *script);
world *make_game(const char *scene, const char *script);

/// Destroys the world that was made last.
void discard_game(void);

/// Has the world's rules speak into `heard`.
void listen_to(world *game);

bool try_play(world *game, uint64_t ticks);
void play(world *game, uint64_t ticks);
void join(world *game, const char *user);
bool try_say(world *game, const char *user, const char *type, const char *json);

/// "null" if the key is not there.
const char *public_json(world *game, const char *key);
const char *private_json(world *game, const char *key);

/// Checks that the last error has `words` in it.
void assert_error_says(const char *words);

/// Checks that a script whose tick hook is `body`, on line 3 below `file`, stops with `words`.
void assert_tick_fails(const char *file, const char *body, const char *words);

#endif
