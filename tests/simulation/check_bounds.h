// The check of bounds: no connection's queues pass the limits in docs/server.md.
#ifndef ORRERY_TESTS_SIMULATION_CHECK_BOUNDS_H
#define ORRERY_TESTS_SIMULATION_CHECK_BOUNDS_H

#include "net/hub/server_limits.h"

/// The hub is flushed at least this often. A room learns only from it that a client is behind.
#define MAX_TURNS_PER_FLUSH 3

/// After a flush.
void check_bounds(const server_limits *limits);

#endif
