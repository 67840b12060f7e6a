// Checks what a node tells others of itself. Each is printable ASCII of a bounded length.
#ifndef ORRERY_CLUSTER_ADVERTISED_H
#define ORRERY_CLUSTER_ADVERTISED_H

#include "wire/error.h"

bool advertised_check_name(const char *text, wire_error *error);

/// HOST:PORT, with an IPv6 address in brackets.
bool advertised_check_address(const char *text, wire_error *error);

/// A ws:// or wss:// URL, or a path.
bool advertised_check_url(const char *text, wire_error *error);

#endif
