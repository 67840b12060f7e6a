// `/healthz` and `/readyz`: whether the server is alive, and whether clients should be sent to it.
#ifndef ORRERY_NET_HEALTH_H
#define ORRERY_NET_HEALTH_H

#include "net/http/http.h"

/// Returns false if memory is out.
bool health_add_routes(hub *checked, http_server *server);

/// The same for a server that is starting: it is alive, and every other path gets 503.
bool health_add_starting_routes(http_server *server);

#endif
