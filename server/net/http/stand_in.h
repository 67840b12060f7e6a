// Answers on the HTTP port, from a thread and a loop of its own, while the server loads its rooms.
//
// Otherwise a long start would look like a hang, and a supervisor would start it all over again.
#ifndef ORRERY_NET_STAND_IN_H
#define ORRERY_NET_STAND_IN_H

#include "net/http/http.h"
#include "net/transport/tcp.h"

typedef struct stand_in stand_in;

/// It copies the hub's limits, clock and log, and shares nothing else with it. The listener's loop
/// must not run until `stand_in_stop`. Returns 0 or a libuv error.
int stand_in_start(stand_in **started, const hub *busy, const http_settings *settings,
                   const tcp_listener *absent);

/// Waits for its clients to have their answers, and frees it.
void stand_in_stop(stand_in *self);

#endif
