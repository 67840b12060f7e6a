// Splits a server's address into its host and port.
#ifndef ORRERY_CLIENT_ADDRESS_H
#define ORRERY_CLIENT_ADDRESS_H

#include <stdbool.h>

typedef struct server_address {
    char host[256];
    char port[6];
} server_address;

/// Reads "host", "host:port", "[v6]", "[v6]:port" or a bare IPv6 address.
bool server_address_parse(const char *text, server_address *address);

#endif
