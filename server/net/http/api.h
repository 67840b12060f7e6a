// The JSON API: rooms listed, made and closed over HTTP, on the same terms as in the protocol.
#ifndef ORRERY_NET_API_H
#define ORRERY_NET_API_H

#include "net/http/http.h"

typedef struct api api;

/// Returns null if memory is out.
api *api_create(hub *owner);

/// Only once the HTTP server has stopped. Accepts null.
void api_destroy(api *self);

/// Returns false if memory is out.
bool api_add_routes(api *self, http_server *server);

#endif
