// A blocking connection to Redis, on which the store's scripts run.
#ifndef ORRERY_CLUSTER_STORE_LINK_H
#define ORRERY_CLUSTER_STORE_LINK_H

#include <hiredis/hiredis.h>

#include "cluster/url.h"
#include "store/piece.h"

typedef enum store_script {
    SCRIPT_READ,
    /// Redis refuses it before it starts if it is out of memory, and never after.
    SCRIPT_COMMIT,
    /// The same for batches with no pieces, which may be what makes room.
    SCRIPT_COMMIT_ANYWAY,
    SCRIPT_UPKEEP,
    SCRIPT_COUNT,
} store_script;

/// Start from all zeros. Running out of memory sticks, and `link_run` reports it.
typedef struct script_arguments {
    char *data;
    size_t size, capacity, count;
    bool is_incomplete;
} script_arguments;

void arguments_add(script_arguments *self, piece_part bytes);
void arguments_add_text(script_arguments *self, const char *text);

/// Every 64-bit number has this many digits here, so that scripts can compare them as texts.
#define NUMBER_DIGITS 20
void arguments_add_number(script_arguments *self, uint64_t number);

typedef struct store_link {
    redis_url url;
    /// Such as "Redis at db:6379".
    char name[sizeof((redis_url){0}).shown + 16];
    uint32_t timeout_ms;
    /// Null while it is not connected.
    redisContext *context;
    /// Each script's SHA-1 in hexadecimal, once it has been needed.
    char hashes[SCRIPT_COUNT][41];
} store_link;

/// A timeout of 0 is the default.
void link_init(store_link *self, const redis_url *url, uint32_t timeout_ms);
bool link_connect(store_link *self, wire_error *error);
void link_disconnect(store_link *self);

/// It must be connected. Returns the reply, for the caller to free, or null with STORAGE. Any
/// failure but a want of memory disconnects it, and the script may then have run.
redisReply *link_run(store_link *self, store_script script, const script_arguments *arguments,
                     wire_error *error);

/// Whether it is an array of exactly so many strings.
bool reply_has_texts(const redisReply *reply, size_t count);

/// Takes up a script's {code, message}.
void link_read_refusal(const store_link *self, const redisReply *reply, wire_error *error);

#endif
