// Tells the user what went wrong, on standard error, and picks the exit code.
#ifndef ORRERY_CLI_COMPLAIN_H
#define ORRERY_CLI_COMPLAIN_H

#include "cli.h"

/// One line, made safe for a terminal. Returns EXIT_FAILED.
WIRE_PRINTF(1) int fail(const char *format, ...);

/// The same, with a pointer to the help. Returns false.
WIRE_PRINTF(2) bool misuse(const invocation *call, const char *format, ...);

/// Explains an event that has a bad status, with a hint where there is one. `source` is the scene
/// that was sent, or null.
int fail_for_event(const invocation *call, const orr_client_event *event, const char *source);

/// Prints those of a reply. `source` is as above.
void print_warnings(const orr_client_event *reply, const char *source);

/// Explains why a connection ended before its handshake had.
int fail_to_connect(const invocation *call, const orr_client_event *event);

/// Flushes standard output. Returns false if it has failed, now or before.
bool flush_output(void);

/// A reader that has stopped reading, such as `head`, is no failure. Anything else is explained.
int output_exit_code(void);

#endif
