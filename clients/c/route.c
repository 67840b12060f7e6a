// Chooses where to connect: the address that the caller gave, or a node that a redirect named.
#include "route.h"

#include <stdio.h>

// Nodes that disagree on a room's owner would pass a client around as fast as it can connect.
#define MAX_HOPS 8

route_verdict route_follow(client_route *route, const Orrery__V1__Redirect *redirect)
{
    server_address unused;
    if (!redirect || route->hops >= MAX_HOPS)
        return ROUTE_UNSETTLED;
    if (!redirect->address || !server_address_parse(redirect->address, &unused))
        return ROUTE_UNUSABLE;
    snprintf(route->node, sizeof route->node, "%s", redirect->address);
    route->at_node = true;
    route->hops++;
    return ROUTE_FOLLOWED;
}

bool route_start_over(client_route *route)
{
    if (route->hops >= MAX_HOPS)
        return false;
    route->at_node = false;
    route->hops++;
    return true;
}

void route_alternate(client_route *route)
{
    route->at_node = !route->at_node && route->node[0] != '\0';
    route->hops = 0;
}

const char *route_address(const client_route *route)
{
    return route->at_node ? route->node : NULL;
}
