// A client's life, and the bytes that go in and out of it.
#ifndef ORRERY_CLIENT_CORE_H
#define ORRERY_CLIENT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ORR_CLIENT_LINKAGE extern "C"
#else
#define ORR_CLIENT_LINKAGE extern
#endif

#ifdef __GNUC__
#define ORR_CLIENT_API ORR_CLIENT_LINKAGE __attribute__((visibility("default")))
#else
#define ORR_CLIENT_API ORR_CLIENT_LINKAGE
#endif

/// A conversation with a server, which outlasts dropped connections. One thread may use it at a
/// time. Every `now_us` is in microseconds on one clock of your choice that never goes back.
typedef struct orr_client orr_client;

/// Names a body or a joint: by `name` if that is not null, and otherwise by `id`.
typedef struct orr_client_ref {
    uint32_t id;
    const char *name;
} orr_client_ref;

static inline orr_client_ref orr_client_by_id(uint32_t id)
{
    orr_client_ref ref = {id, NULL};
    return ref;
}

static inline orr_client_ref orr_client_by_name(const char *name)
{
    orr_client_ref ref = {0, name};
    return ref;
}

/// This struct never grows.
typedef struct orr_client_entry {
    const char *key, *value;
} orr_client_entry;

typedef enum orr_client_role {
    ORR_CLIENT_ROLE_SPECTATOR = 1,
    ORR_CLIENT_ROLE_PLAYER = 2,
    ORR_CLIENT_ROLE_ADMIN = 3,
} orr_client_role;

#define ORR_CLIENT_ADAPTIVE_DELAY UINT64_MAX

typedef struct orr_client_def {
    size_t size;
    /// Proof of identity, or null. It is copied.
    const char *token;
    /// How far the render tick stays behind the snapshots. ORR_CLIENT_ADAPTIVE_DELAY keeps it as
    /// short as the link allows. With 0 no past poses are kept, and interpolation gives the newest.
    uint64_t interpolation_delay_us;
    /// How long the server may leave the handshake or a keep-alive unanswered, or put off a join; 0
    /// is for ever.
    uint64_t timeout_us;
    /// Caps each of: one message, its decoded form, the mirror, and output that is not yet sent.
    size_t memory_limit_bytes;
    /// What to be called on a server without authentication, or null for a guest. It is copied.
    const char *user;
    /// How long to go on trying after a connection drops; 0 is not at all. The first connection is
    /// tried once. A room that moves to another node is followed in any case.
    uint64_t reconnect_for_us;
} orr_client_def;

static inline orr_client_def orr_default_client(void)
{
    orr_client_def def = {sizeof def, NULL,    ORR_CLIENT_ADAPTIVE_DELAY, 15000000, (size_t)1 << 30,
                          NULL,       60000000};
    return def;
}

/// Makes a client, with the handshake waiting in its output. A null `def` means the defaults.
/// Returns null if memory is out, or if `def->size` is none that this release knows.
ORR_CLIENT_API orr_client *orr_client_create(const orr_client_def *def);

/// Frees the client, and closes its socket if it has one. No event follows. Accepts null.
ORR_CLIENT_API void orr_client_destroy(orr_client *client);

/// Copies in bytes from the server, split anywhere. `orr_client_poll` reads them.
ORR_CLIENT_API void orr_client_receive(orr_client *client, const void *bytes, size_t size,
                                       uint64_t now_us);

/// The bytes that wait to be sent, valid until the next call that changes the client. Look after
/// polling and after making requests; `*size` is 0 if there are none.
ORR_CLIENT_API const void *orr_client_output(const orr_client *client, size_t *size);

/// Says that the first `size` bytes of the output have been sent.
ORR_CLIENT_API void orr_client_sent(orr_client *client, size_t size, uint64_t now_us);

/// Says that the connection has ended, or could not be made. What was received is still delivered.
/// `reason` may be null; one that the server gave takes its place.
ORR_CLIENT_API void orr_client_connection_lost(orr_client *client, const char *reason);

/// Replaces the token that later connections present. Returns false if memory is out.
ORR_CLIENT_API bool orr_client_set_token(orr_client *client, const char *token);

/// Who the server takes the client for, and the highest role that it may join with. They are null
/// and 0 before the handshake ends. The name is valid until the next poll.
ORR_CLIENT_API const char *orr_client_user(const orr_client *client);
ORR_CLIENT_API orr_client_role orr_client_highest_role(const orr_client *client);

/// The smoothed round trip of the handshake and of pings, which the client sends by itself every
/// few seconds. It is 0 before the handshake ends.
ORR_CLIENT_API uint64_t orr_client_round_trip_us(const orr_client *client);

/// The library's release, such as "0.1.0".
ORR_CLIENT_API const char *orr_client_version(void);

#endif
