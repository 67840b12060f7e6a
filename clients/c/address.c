// Splits a server's address into its host and port.
#include "address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal/orrery/client_raw.h"

#define DEFAULT_PORT "7400"

static bool is_port(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits > 5 || text[digits] != '\0')
        return false;
    long port = strtol(text, NULL, 10);
    return port >= 1 && port <= 65535;
}

bool server_address_parse(const char *text, server_address *address)
{
    const char *host = text, *rest;
    size_t host_length;
    if (text[0] == '[') {
        host_length = strcspn(++host, "]");
        if (host[host_length] != ']')
            return false;
        rest = host + host_length + 1;
    } else {
        bool one_colon = strchr(text, ':') == strrchr(text, ':');
        host_length = one_colon ? strcspn(text, ":") : strlen(text);
        rest = host + host_length;
    }
    if (host_length == 0 || host_length >= sizeof address->host || strpbrk(text, "/ ") ||
        (*rest && (*rest != ':' || !is_port(rest + 1))))
        return false;
    snprintf(address->host, sizeof address->host, "%.*s", (int)host_length, host);
    snprintf(address->port, sizeof address->port, "%.5s", *rest ? rest + 1 : DEFAULT_PORT);
    return true;
}

bool client_is_address(const char *text)
{
    server_address unused;
    return server_address_parse(text, &unused);
}
