// Chooses where to connect: the address that the caller gave, or a node that a redirect named.
#ifndef ORRERY_CLIENT_ROUTE_H
#define ORRERY_CLIENT_ROUTE_H

#include "address.h"
#include "orrery/v1/protocol.pb-c.h"

/// How long a room may be sought among the nodes: twice what a failover takes.
#define SEARCH_US 10000000

/// Starts as all zeros, at the first address.
typedef struct client_route {
    /// From the last redirect, or empty. It has room for brackets.
    char node[sizeof(server_address) + 2];
    bool at_node;
    /// Redirects in a row.
    uint32_t hops;
} client_route;

typedef enum route_verdict {
    ROUTE_FOLLOWED,
    ROUTE_UNSETTLED, ///< It names no node, or is one hop too many: ask again later.
    ROUTE_UNUSABLE,  ///< It has no TCP address.
} route_verdict;

/// `redirect` may be null. Nothing changes unless it is followed.
route_verdict route_follow(client_route *route, const Orrery__V1__Redirect *redirect);

/// Makes a hop to the first address. Returns false if it is one too many.
bool route_start_over(client_route *route);

/// After a failure: changes to the other of the two addresses, if there are two.
void route_alternate(client_route *route);

/// Null for the first address.
const char *route_address(const client_route *route);

#endif
