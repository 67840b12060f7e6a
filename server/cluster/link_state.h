// The inside of a link, for link.c and link_dial.c.
#ifndef ORRERY_CLUSTER_LINK_STATE_H
#define ORRERY_CLUSTER_LINK_STATE_H

#include <sys/queue.h>

#include "cluster/link.h"

/// The timeout is counted in ticks of a timer, so that a pause of this process is only one.
#define TICKS_PER_TIMEOUT 4
#define READ_BYTES 65536

typedef enum link_state {
    LINK_RESTING,
    LINK_RESOLVING,
    LINK_GREETING,
    LINK_UP,
    LINK_ENDED,
} link_state;

/// It outlives the link's interest in it, until libuv has closed it.
typedef struct link_socket {
    uv_tcp_t tcp;
    uv_connect_t connecting;
    redis_link *link;
    redisReader *reader;
} link_socket;

typedef struct awaited {
    STAILQ_ENTRY(awaited) next;
    link_done *done;
    void *user;
} awaited;

STAILQ_HEAD(awaited_list, awaited);

struct redis_link {
    link_settings settings;
    uv_timer_t timer;
    uv_getaddrinfo_t resolving;
    link_state state;
    bool is_closing, is_resolving;
    /// The timer, the lookup and each socket.
    unsigned references;

    /// What the name stands for, and the next of those to try.
    struct addrinfo *addresses, *next_address;
    link_socket *socket;
    struct awaited_list awaited;
    size_t awaited_count, unsent_bytes;
    unsigned quiet_ticks, failures;
    char script_digest[41];
    char buffer[READ_BYTES];
};

/// Starts an attempt to connect. This and the next are for the link's timer.
void link_dial(uv_timer_t *timer);

/// Fails the link if Redis has been silent for too long.
void link_watch(uv_timer_t *timer);

/// Returns libuv's status.
int link_start_reading(link_socket *socket);

/// As `link_send`, for a link that is not up yet too.
bool link_write_command(redis_link *self, redis_command *command, link_done *done, void *user);

/// "Redis at ADDRESS `what`: `detail`", which may be null.
wire_error link_describe(const redis_link *self, const char *what, const char *detail);

/// Drops the connection, for a cause that may be passing.
void link_break_off(redis_link *self, const char *what, const char *detail);

void link_close_socket(redis_link *self);

/// The last frees the link.
void link_unreference(redis_link *self);

#endif
