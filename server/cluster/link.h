// One connection to Redis on a libuv loop, which logs in, times out and connects again by itself.
#ifndef ORRERY_CLUSTER_LINK_H
#define ORRERY_CLUSTER_LINK_H

#include <uv.h>

#include "cluster/redis_command.h"
#include "cluster/url.h"

typedef struct redis_link redis_link;

typedef struct link_settings {
    /// These three must last until `closed`. One of the last two is null: each time, a link either
    /// loads a script, given as pieces that end in null, or subscribes to a channel.
    const redis_url *url;
    const char *const *script;
    const char *channel;
    /// How long Redis may be silent while it owes a reply. A pause of this process does not count.
    uint32_t timeout_ms;
    uint32_t max_backoff_ms;

    void (*up)(void *user);
    /// May be null. It is not `is_away` if a link that was well has merely been cut, since then
    /// the next attempt is made at once. Each `done` that was due is called after this.
    void (*down)(void *user, bool is_away, const wire_error *cause);
    void (*message)(void *user, const char *text);
    void (*closed)(void *user);
    void *user;
} link_settings;

/// With a `failure`, `reply` is Redis's error, or null if none came.
typedef void link_done(void *user, const redisReply *reply, const wire_error *failure);

/// Returns null if memory is out.
redis_link *link_create(uv_loop_t *loop, const link_settings *settings);

void link_start(redis_link *self);

bool link_is_up(const redis_link *self);

/// The start of a command that runs the script.
redis_command link_script_command(const redis_link *self);

/// Empties the command either way. `done` may be null; it is called once, later and in order,
/// unless this fails: the link is down, or has too much waiting.
bool link_send(redis_link *self, redis_command *command, link_done *done, void *user,
               wire_error *error);

/// Says that the link has proved useful, which resets its back-off.
void link_mark_well(redis_link *self);

/// Drops the connection, and counts Redis as away.
void link_fail(redis_link *self, const wire_error *cause);

/// Waits for the replies that are due, or for the timeout. Then it calls `closed` and is freed.
void link_close(redis_link *self);

#endif
