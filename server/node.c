// Works out what a node tells others of itself.
#include "node.h"

#include <stdio.h>
#include <string.h>

#include "cluster/redis_registry.h"

typedef struct advertised_text {
    char text[REGISTRY_MAX_ADDRESS_BYTES + 1];
} advertised_text;

/// Where it listens or, if that is everywhere, the machine's name with that port.
static advertised_text default_address(const address *listening)
{
    const address_text bound = address_format(listening);
    const address visited = address_to_visit(listening);
    char host[UV_MAXHOSTNAMESIZE];
    size_t size = sizeof host;
    advertised_text made;
    if (strcmp(address_format(&visited).text, bound.text) != 0 &&
        uv_os_gethostname(host, &size) == 0)
        snprintf(made.text, sizeof made.text, "%s%s", host, strrchr(bound.text, ':'));
    else
        snprintf(made.text, sizeof made.text, "%s", bound.text);
    return made;
}

/// On the host of `advertised`, which is HOST:PORT.
static advertised_text default_url(const char *advertised, const address *http)
{
    advertised_text made;
    snprintf(made.text, sizeof made.text, "ws://%.*s%s/ws",
             (int)(strrchr(advertised, ':') - advertised), advertised,
             strrchr(address_format(http).text, ':'));
    return made;
}

registry *node_create_registry(uv_loop_t *loop, const cluster_options *wanted, const address *tcp,
                               const address *http, const logger *log, wire_error *error)
{
    const advertised_text own = default_address(tcp);
    const char *advertised = wanted->advertised_address ? wanted->advertised_address : own.text;
    const advertised_text url = default_url(advertised, http);
    char name[REGISTRY_MAX_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%.*s", REGISTRY_MAX_NAME_BYTES,
             wanted->node ? wanted->node : own.text);
    const redis_registry_settings settings = {
        .url = wanted->redis,
        .name = name,
        .advertised_address = advertised,
        .advertised_url = wanted->advertised_url ? wanted->advertised_url : url.text,
        .lease_ms = wanted->lease_ms,
        .log = log};
    return redis_registry_create(loop, &settings, error);
}
