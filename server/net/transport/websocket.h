// WebSocket (RFC 6455), the second transport: one message to a binary frame.
#ifndef ORRERY_NET_WEBSOCKET_H
#define ORRERY_NET_WEBSOCKET_H

#include "net/http/http.h"

/// The route `/ws`, which answers the opening handshake.
extern const http_route websocket_route;

/// Makes a connection of a channel whose handshake is over. `early` has been read from it already.
void websocket_open(hub *owner, channel *carrier, const char *peer, wire_bytes early);

#endif
