// Parses, classifies and prints socket addresses.
#include "net/transport/address.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool address_parse(const char *host, uint16_t port, address *parsed)
{
    if (strcasecmp(host, "localhost") == 0)
        host = "127.0.0.1";
    if (uv_ip4_addr(host, port, &parsed->v4) == 0)
        return true;
    char bare[INET6_ADDRSTRLEN + UV_IF_NAMESIZE];
    const size_t length = strlen(host);
    if (length > 2 && length < sizeof bare && host[0] == '[' && host[length - 1] == ']') {
        snprintf(bare, sizeof bare, "%.*s", (int)length - 2, host + 1);
        host = bare;
    }
    return uv_ip6_addr(host, port, &parsed->v6) == 0;
}

bool address_is_loopback(const address *self)
{
    if (self->any.sa_family == AF_INET)
        return ntohl(self->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    const struct in6_addr *v6 = &self->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

void address_set_port(address *self, uint16_t port)
{
    *(self->any.sa_family == AF_INET ? &self->v4.sin_port : &self->v6.sin6_port) = htons(port);
}

address address_to_visit(const address *self)
{
    address visited = *self;
    if (self->any.sa_family == AF_INET && self->v4.sin_addr.s_addr == htonl(INADDR_ANY))
        visited.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    else if (self->any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&self->v6.sin6_addr))
        visited.v6.sin6_addr = in6addr_loopback;
    return visited;
}

address_text address_format(const address *self)
{
    char host[INET6_ADDRSTRLEN] = "?";
    address_text formatted;
    if (self->any.sa_family == AF_INET) {
        uv_ip4_name(&self->v4, host, sizeof host);
        snprintf(formatted.text, sizeof formatted.text, "%s:%u", host, ntohs(self->v4.sin_port));
    } else {
        uv_ip6_name(&self->v6, host, sizeof host);
        snprintf(formatted.text, sizeof formatted.text, "[%s]:%u", host, ntohs(self->v6.sin6_port));
    }
    return formatted;
}
