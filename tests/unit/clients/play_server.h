// Plays the server's part for a client's core, with messages written as JSON and a clock of its
// own.
#ifndef ORRERY_TESTS_CLIENTS_PLAY_SERVER_H
#define ORRERY_TESTS_CLIENTS_PLAY_SERVER_H

#include <orrery/client.h>

#include "support/test.h"
#include "wire/error.h"

/// Passed to every call that takes a time. Tests set it.
extern uint64_t clock_us;

typedef struct wire_text {
    uint8_t bytes[32768];
    size_t size;
} wire_text;

/// Appends a framed `ServerMessage`. In these functions, ' stands for " so that JSON is readable.
void append_message(wire_text *stream, const char *json);

/// Gives the client one `ServerMessage`.
WIRE_PRINTF(2) void say(orr_client *client, const char *format, ...);

/// Takes all of the client's output, as one line of JSON for each message.
const char *hear(orr_client *client);

/// Fails unless the next event is of this kind.
const orr_client_event *expect_event(orr_client *client, orr_client_event_kind kind);

/// Polls until there are no events, and returns the kind of the last, or 0.
orr_client_event_kind drain(orr_client *client);

/// Polls to the DISCONNECTED event, checks its status and part of its message, and frees the
/// client.
void expect_end(orr_client *client, orr_client_status status, const char *message_part);

/// These set the clock to 0. `def` may be null.
orr_client *welcomed_client(const orr_client_def *def);

/// The same, but it does not reconnect, and with a null `def` it draws 100 ms behind.
orr_client *connected_client(const orr_client_def *def);

/// In a room of 60 Hz with 30 snapshots a second, before the first. Its next request is number 2.
orr_client *joined_client(const orr_client_def *def);

#endif
