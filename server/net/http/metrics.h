// `/metrics`: the server's meters, for Prometheus.
#ifndef ORRERY_NET_METRICS_H
#define ORRERY_NET_METRICS_H

#include "net/http/http.h"
#include "net/transport/tcp.h"

/// Where the figures come from.
typedef struct metrics {
    const hub *hub;
    /// Of the two ports.
    const tcp_traffic *tcp, *http;
    /// Seconds since 1970.
    int64_t start_time_s;
} metrics;

/// `self` must outlive the server. Returns false if memory is out.
bool metrics_add_route(metrics *self, http_server *server);

#endif
