// Socket addresses as people type and read them.
#ifndef ORRERY_NET_ADDRESS_H
#define ORRERY_NET_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

#include <uv.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

typedef struct address_text {
    char text[56];
} address_text;

/// Reads an IPv4 address, an IPv6 address with or without brackets, or "localhost". It looks up no
/// names, so what is checked is what is bound.
bool address_parse(const char *host, uint16_t port, address *parsed);

/// Whether only this machine can reach it.
bool address_is_loopback(const address *self);

void address_set_port(address *self, uint16_t port);

/// Itself, or loopback in place of 0.0.0.0 or ::, to which no browser connects.
address address_to_visit(const address *self);

/// As "127.0.0.1:7400" or "[::1]:7400".
address_text address_format(const address *self);

#endif
