// Scenes, requests and checks for the tests of tapes.
#ifndef ORRERY_TESTS_UNIT_SERVER_TAPES_H
#define ORRERY_TESTS_UNIT_SERVER_TAPES_H

#include <stdio.h>
#include <string.h>

#include "rules/library.h"
#include "unit/server/checkpoints.h"
#include "unit/server/taped_room.h"

// clang-format off
/// Body 1 drifts along x at 1 m/s, and so keeps its room awake.
#define DRIFTING WEIGHTLESS, "bodies": [{"name": "ball", "mass": 1, "velocity": [1, 0, 0], ROUND}]
#define RESTING "bodies": [GROUND, {"name": "ball", "mass": 1, "position": [0, 0.5, 0], ROUND}]
#define KICK JSON({"command": {"impulse": {"body": "ball", "linear": [0, 1, 0]}}})
#define SPAWN JSON({"command": {"spawn": {"position": [0, 9, 0], ROUND}}})
#define SPAWN_AT_120 JSON({"command": {"tick": 120, "spawn": {"position": [0, 9, 0], ROUND}}})
#define RECORD JSON({"set_recording": {}})
#define STOP_RECORDING "{\"set_recording\": {\"on\": false}}"
// clang-format on

static const room_settings persistent = {.is_persistent = true};
static const room_settings recorded = {.is_recorded = true};
static const room_settings both = {.is_persistent = true, .is_recorded = true};
static const wire_error disk_full = {.code = WIRE_CODE(STORAGE), .message = "the disk is full"};

static inline taped_room *open_with_admin(const char *json, room_settings settings)
{
    taped_room *taped = taped_open(taped_scene(json), settings);
    taped_join(taped, ADMIN);
    taped_settle(taped);
    return taped;
}

static inline void use_script(rules_library *scripts, const char *text)
{
    assert_non_null(rules_library_add(scripts, "referee", text, strlen(text), &the.error));
    the.settings.scripts = scripts;
}

static inline uint32_t count_bodies(const taped_room *taped)
{
    return world_describe(taped->world).bodies;
}

static inline void assert_says(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

/// 0 if it is refused.
static inline uint64_t hash_of_fork(const memory_tape *tape, uint64_t tick)
{
    const tape_source source = taped_source(tape);
    tape_outcome outcome;
    world *fork = room_fork(&source, tick, &outcome, &the.error);
    if (!fork)
        return 0;
    assert_true(tick == TAPE_END || world_tick(fork) == tick);
    const uint64_t hash = world_hash(fork);
    world_destroy(fork);
    return hash;
}

static inline void assert_not_recovered(const memory_tape *tape, Orrery__V1__ErrorCode code,
                                        const char *words)
{
    const tape_source source = taped_source(tape);
    recovered_room recovered;
    assert_false(room_recover(&source, &recovered, &the.error));
    assert_int_equal(the.error.code, code);
    assert_says(the.error.message, words);
}

#endif
