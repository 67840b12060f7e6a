// Simulates a whole tape again, and compares every step and every checkpoint with it.
#ifndef ORRERY_ROOM_VERIFICATION_H
#define ORRERY_ROOM_VERIFICATION_H

#include "room/recovery.h"

typedef enum verdict {
    VERDICT_SAME,
    VERDICT_DIFFERS,
    /// Some of it could not be compared, and the rest, if any, is the same.
    VERDICT_INCOMPLETE,
    /// It is damaged, or cannot be read or run.
    VERDICT_FAILED,
} verdict;

typedef struct verification {
    verdict verdict;
    /// The first that differs; otherwise the last that it reached.
    uint64_t tick;
    /// How much it found the same.
    uint64_t steps, commands, checkpoints;
    /// How it differs, or why it failed.
    wire_error cause;
} verification;

typedef struct verification_listener {
    /// After each piece.
    void (*progress)(void *user, uint64_t tick);
    /// Why it cannot compare some ticks, in a line.
    void (*cannot_compare)(void *user, const char *why);
    void *user;
} verification_listener;

verification verify_tape(const tape_source *source, const verification_listener *listener);

#endif
