// Keeps other sites' pages away from the server.
//
// A browser tells in Origin whose page is asking. A site that points its own name at this machine
// would be the server's own origin, and so Host must be a name that the operator has vouched for.
#ifndef ORRERY_NET_HTTP_GUARD_H
#define ORRERY_NET_HTTP_GUARD_H

#include <stddef.h>

#include "wire/error.h"

typedef struct text_list {
    const char **items;
    size_t count;
} text_list;

typedef struct http_guard {
    /// From --allow-host and --allow-origin. `*` stands for any.
    text_list hosts, origins;
    /// In a cluster, a page may be that of another node on the same host.
    bool admits_other_ports;
} http_guard;

/// Checks a value of --allow-host.
bool http_guard_read_host(const char *text, wire_error *error);

/// Checks a value of --allow-origin, and cuts it to how browsers write it.
bool http_guard_read_origin(char *text, wire_error *error);

/// Whether it is a name or an address, with or without a port.
bool http_guard_is_authority(const char *text);

/// `host` and `origin` are the headers' values, or null. Sets `*is_foreign` if the origin is
/// another site that is allowed, and so is to get CORS headers.
bool http_guard_admit(const http_guard *self, const char *host, const char *origin,
                      bool *is_foreign, wire_error *error);

#endif
