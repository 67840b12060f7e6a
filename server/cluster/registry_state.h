// What the parts of the registry on Redis share.
#ifndef ORRERY_CLUSTER_REGISTRY_STATE_H
#define ORRERY_CLUSTER_REGISTRY_STATE_H

#include <sys/queue.h>

#include "cluster/link.h"
#include "cluster/redis_registry.h"

/// A dead node's rooms that one node restores at a time.
#define MAX_ARRIVALS 32

typedef struct lease_state {
    uv_timer_t timer;
    /// Redis's id for its own run, or "" until this connection has learnt it.
    char run[41];
    /// Whether a renewal has succeeded on this connection.
    bool is_current;
    bool is_renewing, wants_renewal;
    uint64_t sent_ns;
    /// What the last renewal gives, and what counts: that, once the rooms have been entered again.
    uint64_t granted_until_ns, leased_until_ns;
    uint64_t era;
    bool is_entering, is_away, is_settled;
    registry_standing told;
    /// Why Redis is away.
    wire_error trouble;
    /// The flaws of Redis's settings that have been logged.
    unsigned flaws;
} lease_state;

typedef struct arrival {
    uint64_t epoch, deadline_ms;
} arrival;

TAILQ_HEAD(holding_queue, holding);

typedef struct holdings_state {
    uv_timer_t timer;
    /// A tree of <search.h>, by name.
    void *by_name;
    struct holding_queue all, urgent, leisurely;
    /// Those that Redis has not confirmed yet, sent or not.
    TAILQ_HEAD(, parting) partings;
    /// Holds that were overtaken, and have yet to be told so.
    STAILQ_HEAD(, hold_waiter) refused;
    size_t count, doubtful_count;
    uint64_t last_serial;
    arrival arrivals[MAX_ARRIVALS];
    size_t arrival_count;
    bool more_will_arrive;
} holdings_state;

typedef struct errands_state {
    uv_timer_t timer;
    TAILQ_HEAD(, sent_errand) sent;
    size_t count;
    uint64_t last_serial;
    bool is_reading, wants_reading;
} errands_state;

typedef struct redis_registry {
    registry base;
    registry_listener listener;
    redis_url url;
    char name[REGISTRY_MAX_ADDRESS_BYTES + 1], address[REGISTRY_MAX_ADDRESS_BYTES + 1],
        websocket_url[REGISTRY_MAX_ADDRESS_BYTES + 1], channel[32];
    uint32_t lease_ms, claim_ms, promise_ms;
    const logger *log;

    /// Errands have a link of their own, so that a large one does not hold up the lease.
    redis_link *link, *errand_link, *nudge_link;
    lease_state lease;
    holdings_state holdings;
    errands_state errands;
    LIST_HEAD(, inquiry) inquiries;
    /// When a refusal may next be logged.
    uint64_t next_complaint_ms;
    bool is_closed;
    /// Its links and timers.
    unsigned references;
} redis_registry;

// script.c

extern const char *const registry_script[];

redis_command script_command(const redis_registry *self, const redis_link *link,
                             const char *operation);

/// Puts one of the script's own refusals into words. Returns `failure` for any other, or for none.
const wire_error *script_explain(const redisReply *reply, const wire_error *failure,
                                 wire_error *words);

/// Logs it, unless another was logged just now.
void script_complain(redis_registry *self, const wire_error *failure);

/// Explains a failure to a client, who is told nothing of where Redis is: a refusal that is not the
/// script's goes to the log. With no reply, Redis is away. Returns false.
bool script_fail(redis_registry *self, const redisReply *reply, const wire_error *failure,
                 wire_error *error);

/// These two point into the reply, and the room to `node` too. They return null for nil.
const registry_node *script_read_node(const redis_registry *self, const redisReply *reply,
                                      registry_node *node);
const registry_room *script_read_room(const redis_registry *self, const redisReply *reply,
                                      registry_room *room, registry_node *node);

// fitness.c

/// Reads the reply to INFO, and sets `lease.run`. Warns of settings that could lose rooms, and
/// fails for a Redis that cannot serve at all.
bool fitness_check(redis_registry *self, const char *info, wire_error *error);

// lease.c

uint32_t lease_period_ms(const redis_registry *self);
void lease_link_up(void *user);
void lease_link_down(void *user, bool is_away, const wire_error *cause);
registry_standing lease_standing(const registry *base);
void lease_renew(registry *base);

/// Fails unless requests can be sent.
bool lease_check_current(redis_registry *self, wire_error *error);

/// Lets the last renewal count, if no room is in doubt.
void lease_take_effect(redis_registry *self);

// holdings.c

void holdings_init(redis_registry *self);

/// Has every room entered again.
void holdings_doubt_all(redis_registry *self);

/// Sends all that is urgent, so that a request sent next sees it.
void holdings_flush(redis_registry *self);

/// Sends the statuses whose turn it is.
void holdings_send_statuses(redis_registry *self);

void holdings_close(redis_registry *self);

// arrivals.c

/// Tells the listener of those that are new to it. `waiting` is how many Redis has in all.
void arrivals_take(redis_registry *self, const redisReply *rooms, uint64_t waiting);

/// The room with this epoch has been held or released.
void arrivals_settle(redis_registry *self, uint64_t epoch);

// inquiries.c

void inquiries_init(redis_registry *self);
void inquiries_close(redis_registry *self);

// errands.c

void errands_init(redis_registry *self);
void errands_read_inbox(redis_registry *self);

static inline bool registry_fail_for_memory(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
}

static inline bool registry_fail_for_closing(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(UNAVAILABLE), "this node is leaving the cluster");
}

#endif
