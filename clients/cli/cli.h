// What every command is given, and how it ends.
#ifndef ORRERY_CLI_CLI_H
#define ORRERY_CLI_CLI_H

#include <orrery/client_uv.h>
#include <uv.h>

#include "wire/error.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

typedef enum flag_id {
    FLAG_SERVER,
    FLAG_TOKEN,
    FLAG_USER,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_ROOMS,
    FLAG_BODIES,
    FLAG_SCENE,
    FLAG_CLIENTS,
    FLAG_PLAYERS,
    FLAG_COUNT,
    FLAG_RATE,
    FLAG_VELOCITIES,
    FLAG_ENCODING,
    FLAG_FOLLOW,
    FLAG_AT,
    FLAG_RADIUS,
    FLAG_BUDGET,
    FLAG_IMPULSE_RATE,
    FLAG_IMPULSE_SIZE,
    FLAG_PING_RATE,
    FLAG_SECONDS,
    FLAG_PAUSED,
    FLAG_PERSISTENT,
    FLAG_STOP,
    FLAG_POINT,
    FLAG_ANGULAR,
    FLAG_TORQUE,
    FLAG_POSITION,
    FLAG_ROTATION,
    FLAG_ANGLE,
    FLAG_VELOCITY,
    FLAG_ANGULAR_VELOCITY,
    FLAG_MAX_DISTANCE,
    FLAG_TICK,
    FLAG_IGNORE,
    FLAG_LAYERS,
    FLAG_SENSORS,
    FLAG_JUMP,
    FLAG_MAX_FORCE,
    FLAG_EVENTS,
    FLAG_GAME,
    FLAG_HIDDEN,
    FLAG_TO,
    FLAG_SECRET_FILE,
    FLAG_ROLE,
    FLAG_ROOM,
    FLAG_TEMPLATE,
    FLAG_EXPIRES_IN,
    FLAG_JSON,
    FLAG_IDS,
} flag_id;

#define FLAG_BIT(id) (UINT64_C(1) << (id))
#define MAX_OPERANDS 8
#define MAX_REPEATS 64

/// Holds the default if the flag was not given.
typedef struct flag_value {
    bool given;
    /// Whether it had fewer numbers than three, as for a planar room.
    bool is_flat;
    const char *text;
    double numbers[4];
    /// Of a flag that may be repeated.
    const char *list[MAX_REPEATS];
    size_t list_count;
} flag_value;

/// A command line, read and checked against its command.
typedef struct invocation {
    const struct command *command;
    const char *operands[MAX_OPERANDS];
    int operand_count;
    flag_value flags[FLAG_IDS];
} invocation;

typedef struct command {
    const char *name, *operands, *summary, *details;
    /// Bit n is set if it takes n operands.
    unsigned operand_counts;
    /// FLAG_BITs, beyond those that every command takes.
    uint64_t flags;
    /// Returns the exit code.
    int (*run)(const invocation *call, uv_loop_t *loop);
} command;

static inline uint64_t now_us(void)
{
    return uv_hrtime() / 1000;
}

#endif
