// Puts a secret on the rig's server, and lets clients in with tokens.
#ifndef ORRERY_TESTS_SERVER_BADGE_H
#define ORRERY_TESTS_SERVER_BADGE_H

#include <stdlib.h>

#include "unit/server/rig.h"

#define TOKEN_LIFE_S 3600
#define NAMES(...)                                                                                 \
    {                                                                                              \
        true, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *), (const char *[])             \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static inline int64_t rig_wall_clock_s(void *user)
{
    return (int64_t)(((const rig *)user)->now_ns / NS_PER_S);
}

/// Before the first room or client.
static inline void rig_require_tokens(rig *self)
{
    static const token_secret secret = {.key = {6, "secret"}, .as_saved = {6, "secret"}};
    self->limits.authority = (authority){&secret, rig_wall_clock_s, self};
}

/// Sends the hello. Unless the claims say when, the token expires in TOKEN_LIFE_S.
static inline talker *rig_present(rig *self, token_claims claims)
{
    if (claims.expires_s == 0)
        claims.expires_s = rig_wall_clock_s(self) + TOKEN_LIFE_S;
    wire_error error;
    char *token = token_sign(self->limits.authority.secret, &claims, &error);
    talker *client = rig_connect(self);
    tell(client, "'hello': {'version': 1, 'user': 'not-this', 'token': '%s'}", token);
    free(token);
    return client;
}

/// The highest role follows the name, and then any more of the claims.
#define rig_bearer(self, name, ...)                                                                \
    rig_present(self, (token_claims){.user = name, .role = __VA_ARGS__})

#endif
