// Out of descriptors, libuv drops new clients and tells nobody. This keeps below that point.
#include "descriptors.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "net/hub/hub.h"

/// For the standard streams, the loop's own, the listeners, and clients who are being refused.
#define RESERVED_DESCRIPTORS (32 + MAX_REFUSED_CONNECTIONS)
/// For the store's own files, and for those of the chores that read it.
#define STORE_DESCRIPTORS 24U

/// HTTP gets one in this many descriptors, up to the most below, so that health checks and the page
/// are served when the rooms are full, and their connections take no player's place.
#define HTTP_SHARE 8
#define MAX_HTTP_SESSIONS 1024

size_t descriptors_share_out(const options *given, server_limits *limits, const logger *log)
{
    const uint64_t wanted = given->limits.max_connections;
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    const uint64_t share = limit.rlim_cur / HTTP_SHARE;
    const size_t http_sessions = share < MAX_HTTP_SESSIONS ? share : MAX_HTTP_SESSIONS;
    const bool has_store = given->data_path || given->cluster.redis;
    // Each of a relay's rooms has a connection to the origin, and those get a share like HTTP's.
    if (given->origin && limits->max_rooms > share)
        limits->max_rooms = share;
    const uint64_t reserved = RESERVED_DESCRIPTORS + (given->origin ? limits->max_rooms : 0) +
                              (has_store ? STORE_DESCRIPTORS : 0) + http_sessions;
    const uint64_t allowed = limit.rlim_cur > reserved ? limit.rlim_cur - reserved : 1;
    if (wanted > allowed)
        log_line(log, LOG_WARNING,
                 "--max-connections is lowered to %" PRIu64 " by the descriptor limit (ulimit -n)",
                 allowed);
    limits->max_connections = wanted == 0 || wanted > allowed ? allowed : wanted;
    return http_sessions;
}
