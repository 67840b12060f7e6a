// Where Redis is, and how to log in to it.
#ifndef ORRERY_CLUSTER_URL_H
#define ORRERY_CLUSTER_URL_H

#include "wire/error.h"

typedef struct redis_url {
    /// A name or an address, without brackets.
    char host[256];
    uint16_t port;
    uint32_t database;
    /// Both are secret. With no user it is Redis's default one, and with neither there is no AUTH.
    char user[256], password[1024];
    /// HOST:PORT: all of it that a log or an error may show.
    char shown[272];
} redis_url;

/// Reads redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. The error quotes none of the text.
bool redis_url_parse(const char *text, redis_url *url, wire_error *error);

/// Some releases name the user in a refusal. Returns what follows that name, or all if it has none.
const char *redis_url_skip_user(const redis_url *url, const char *refusal);

#endif
