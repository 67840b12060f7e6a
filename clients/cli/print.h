// Prints what queries and events report, on standard output.
#ifndef ORRERY_CLI_PRINT_H
#define ORRERY_CLI_PRINT_H

#include "cli.h"

// These two go on with a line: `, point 1 2 3`, or `,"point":[1,2,3]`.
void print_vector(const char *name, const double v[3]);
void print_json_vector(const char *name, const double v[3]);

/// `body 2 "crate"`. The name may be null.
void print_body(uint32_t id, const char *name);

/// A line for an event that has an incident. The JSON is as from `orrery-server simulate --events`.
void print_incident(const orr_client *client, const orr_client_event *event, bool json);

#endif
