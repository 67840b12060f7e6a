// What has happened in a run: its trace, the digest of that, the totals, and any broken promise.
#ifndef ORRERY_TESTS_SIMULATION_TRACE_H
#define ORRERY_TESTS_SIMULATION_TRACE_H

#include <inttypes.h>
#include <stdbool.h>

#include "wire/error.h"
#include "wire/frame.h"

/// Each kind of event, what the totals call it, and how many seeds must show it at least once.
#define EVENTS(X)                                                                                  \
    X(CONNECTION, "connections", 50)                                                               \
    X(SPLIT, "reads that were cut at a random byte", 50)                                           \
    X(STALL, "stalls of reading", 50)                                                              \
    X(RESET, "connections that were reset", 50)                                                    \
    X(SILENT_LOSS, "connections that were lost unnoticed", 50)                                     \
    X(HALF_CLOSE, "connections that were half closed", 50)                                         \
    X(REQUEST, "requests", 50)                                                                     \
    X(RESEND, "resends", 50)                                                                       \
    X(FLOOD, "floods", 1000)                                                                       \
    X(REPLY, "replies", 50)                                                                        \
    X(REPEATED_REPLY, "replies compared with the first", 50)                                       \
    X(DURABLE_REPLY, "replies that promised durability", 50)                                       \
    X(NOT_DURABLE, "replies of NOT_DURABLE", 50)                                                   \
    X(STORAGE, "replies of STORAGE", 50)                                                           \
    X(RATE_LIMITED, "replies of RATE_LIMITED", 50)                                                 \
    X(FORGOTTEN, "resends that came too late", 5000)                                               \
    X(UNSTORED_REFUSAL, "held commands whose refusal was not stored", 1000)                        \
    X(RESUME, "seats that were resumed", 50)                                                       \
    X(RESUME_AFTER_RESTART, "seats that were resumed after a restart", 50)                         \
    X(MESSAGE, "game messages heard", 50)                                                          \
    X(GOODBYE, "goodbyes", 50)                                                                     \
    X(TOO_SLOW, "goodbyes of TOO_SLOW", 1000)                                                      \
    X(TIMED_OUT, "goodbyes of TIMED_OUT", 1000)                                                    \
    X(COMMAND, "clients' commands applied", 50)                                                    \
    X(HELD_COMMAND, "commands held for their tick", 50)                                            \
    X(OWN_COMMAND, "rules' and leftovers' commands applied", 50)                                   \
    X(PLAIN_VIEW, "plain snapshots compared", 50)                                                  \
    X(COMPACT_VIEW, "compact snapshots compared", 50)                                              \
    X(AREA_VIEW, "snapshots of an area compared", 50)                                              \
    X(PARTIAL_VIEW, "snapshots under a budget compared", 50)                                       \
    X(DELAYED_VIEW, "delayed snapshots compared", 1000)                                            \
    X(REPLAYED_VIEW, "replayed snapshots compared", 1000)                                          \
    X(EVENT, "events compared", 50)                                                                \
    X(BACKLOG, "looks at a queue that was not empty", 50)                                          \
    X(RIGID_ROOM, "rigid rooms", 50)                                                               \
    X(PLANAR_ROOM, "planar rooms", 50)                                                             \
    X(PARTICLE_ROOM, "particle rooms", 50)                                                         \
    X(TEMPLATE_ROOM, "rooms made from a template", 50)                                             \
    X(FORK, "forks compared", 1000)                                                                \
    X(REPLAY, "replays", 1000)                                                                     \
    X(CLOSED_ROOM, "rooms that were closed", 50)                                                   \
    X(FAILED_ROOM, "rooms that failed", 1000)                                                      \
    X(TURN, "turns whose hash was compared", 50)                                                   \
    X(SLOW_TURN, "slow turns", 50)                                                                 \
    X(COMMIT, "commits", 50)                                                                       \
    X(FAILED_COMMIT, "commits that failed", 50)                                                    \
    X(UNCONFIRMED_COMMIT, "commits that landed but reported failure", 50)                          \
    X(OVERDUE_DISK, "times that the disk was overdue", 50)                                         \
    X(LOST_BATCH, "batches lost in a crash", 50)                                                   \
    X(CRASH, "crashes", 50)                                                                        \
    X(STOP, "clean stops", 50)                                                                     \
    X(RESTORED_ROOM, "rooms restored and compared", 50)                                            \
    X(ROLLED_BACK, "restored rooms that had lost their last moments", 50)                          \
    X(AUDITED_ROOM, "stored rooms compared with no restart", 50)                                   \
    X(VERIFIED, "recordings verified", 50)

typedef enum event {
#define AS_NAME(name, words, seeds) SAW_##name,
    EVENTS(AS_NAME)
#undef AS_NAME
    EVENT_COUNT
} event;

/// Of any number of runs.
typedef struct findings {
    uint64_t totals[EVENT_COUNT];
    char failed_check[16];
} findings;

void trace_start(findings *found, bool prints);

/// Of each event with its time, and of all that was folded in.
uint64_t trace_digest(void);

void trace_fold(const void *data, size_t size);

void tally(event kind);

/// A line of the trace.
WIRE_PRINTF(1) void say(const char *format, ...);

/// One that ends with a message, as JSON.
void say_message(const char *who, const char *verb, const ProtobufCMessage *message);

/// Prints the totals. Returns false if so many seeds should have shown an event that never came.
bool trace_report(const findings *found, uint64_t seed_count);

/// Ends the run unless the condition holds. The first argument names the check.
#define require(check, condition, ...) ((condition) ? (void)0 : violate(check, __VA_ARGS__))

WIRE_PRINTF(2) _Noreturn void violate(const char *check, const char *format, ...);

#endif
