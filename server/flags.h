// The table of orrery-server's flags, and how their values are written.
#ifndef ORRERY_FLAGS_H
#define ORRERY_FLAGS_H

#include <stdio.h>

#include "wire/error.h"

typedef enum flag_id {
    FLAG_BIND,
    FLAG_PORT,
    FLAG_HTTP_PORT,
    FLAG_ALLOW_HOST,
    FLAG_ALLOW_ORIGIN,
    FLAG_ROOM,
    FLAG_TEMPLATE,
    FLAG_RULES,
    FLAG_SECRET_FILE,
    FLAG_INSECURE,
    FLAG_ORIGIN,
    FLAG_ORIGIN_TOKEN_FILE,
    FLAG_DATA,
    FLAG_RECORD,
    FLAG_KEEP_RECORDINGS_DAYS,
    FLAG_KEEP_RECORDINGS_BYTES,
    FLAG_REDIS,
    FLAG_NODE,
    FLAG_ADVERTISE,
    FLAG_ADVERTISE_URL,
    FLAG_LEASE_MS,
    FLAG_THREADS,
    FLAG_TICKS,
    FLAG_EVERY,
    FLAG_EVENTS,
    FLAG_MAX_ROOMS,
    FLAG_MAX_CONNECTIONS,
    FLAG_MAX_USER_CONNECTIONS,
    FLAG_MAX_HANDSHAKE_BYTES,
    FLAG_MAX_MESSAGE_BYTES,
    FLAG_MAX_SCENE_BYTES,
    FLAG_MAX_QUEUE_BYTES,
    FLAG_MAX_COMMAND_RATE,
    FLAG_MAX_COMMAND_BURST,
    FLAG_HANDSHAKE_TIMEOUT_MS,
    FLAG_SILENCE_TIMEOUT_MS,
    FLAG_MAX_BODIES,
    FLAG_MAX_TRIANGLES,
    FLAG_MAX_ROOM_BYTES,
    FLAG_MAX_TICK_RATE,
    FLAG_MAX_BOUNDS,
    FLAG_MAX_SPEED,
    FLAG_MAX_RULES_INSTRUCTIONS,
    FLAG_MAX_RULES_BYTES,
    FLAG_COUNT,
} flag_id;

typedef enum flag_kind {
    FLAG_IS_TEXT,
    FLAG_IS_LIST, ///< A text that may be given many times.
    FLAG_IS_SWITCH,
    FLAG_IS_NUMBER,
    FLAG_IS_SIZE, ///< A number that may end in KiB, MiB or GiB.
} flag_kind;

typedef enum flag_use {
    FOR_SERVING = 1,
    FOR_SIMULATING = 2,
    FOR_VERIFYING = 4,
    FOR_ARCHIVING = 8, ///< The other commands on storage.
    FOR_RELAYING = 16,
    FOR_LISTENING = FOR_SERVING | FOR_RELAYING,
    FOR_WORLDS = FOR_SERVING | FOR_SIMULATING | FOR_VERIFYING,
    FOR_MIRRORS_TOO = FOR_WORLDS | FOR_RELAYING,
    FOR_STORAGE = FOR_SERVING | FOR_VERIFYING | FOR_ARCHIVING,
} flag_use;

typedef struct flag {
    /// With its dashes.
    const char *name;
    const char *placeholder;
    flag_kind kind;
    flag_use use;
    /// Null if the program works it out.
    const char *default_text;
    uint64_t min, max;
    const char *help;
} flag;

extern const flag flags[FLAG_COUNT];

typedef struct variable_name {
    char text[48];
} variable_name;

/// ORRERY_MAX_ROOMS for --max-rooms.
variable_name flag_variable(const flag *self);

/// Reads the value of a switch or a number. The error starts with `source`: its name or variable.
bool flag_read(const flag *self, const char *source, const char *text, uint64_t *value,
               wire_error *error);

void flags_print_help(FILE *out);

#endif
