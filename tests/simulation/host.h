// The server's process: it starts, runs the real hub and rooms on one thread, stops and crashes.
#ifndef ORRERY_TESTS_SIMULATION_HOST_H
#define ORRERY_TESTS_SIMULATION_HOST_H

#include "net/hub/hub.h"

/// Picks the server's flags. `meanwhile` does one thing that need not wait for a room's turn to
/// end, or returns false.
void host_create(bool (*meanwhile)(void));
void host_destroy(void);

void host_start(void);

/// As SIGTERM does.
void host_stop(void);

/// Clients and the disk see a power cut. The hub is then stopped out of their sight, to free it.
void host_crash(void);

/// Null unless it takes connections.
hub *host_hub(void);

bool host_is_down(void);

const server_limits *host_limits(void);

/// After a call to the hub or a connection.
void host_need_flush(void);

// Each of these returns false if it had nothing to do.

bool host_flush(void);
bool host_sweep(void);
bool host_run_chore(void);
bool host_take_turn(void);
bool host_exit(void);

#endif
