// JSON Web Tokens, signed with HS256, that name a user, a role and rooms. No error shows a token.
#ifndef ORRERY_TOKEN_TOKEN_H
#define ORRERY_TOKEN_TOKEN_H

#include "token/secret.h"

/// As for an OpenID Connect subject.
#define MAX_USER_BYTES 255
/// It bounds the stack that libjwt takes, whatever the limit on a handshake is.
#define MAX_TOKEN_BYTES 16384

typedef struct token_names {
    /// A list that is there but empty allows nothing.
    bool is_listed;
    size_t count;
    const char **names;
} token_names;

typedef struct token_claims {
    const char *user;
    Orrery__V1__Role role;
    token_names rooms, templates;
    /// Seconds since 1970. It is good until just before then.
    int64_t expires_s;
    /// What the text lives in, once verified.
    struct json_t *document;
} token_claims;

/// Returns a token for the caller to free, or null.
char *token_sign(const token_secret *secret, const token_claims *claims, wire_error *error);

/// Fails with UNAUTHENTICATED. Release the claims either way.
bool token_verify(const token_secret *secret, const char *token, int64_t now_s,
                  token_claims *claims, wire_error *error);

/// Fails with UNAUTHENTICATED.
bool token_check_expiry(const token_claims *claims, int64_t now_s, wire_error *error);

void token_claims_release(token_claims *claims);

bool token_names_include(const token_names *list, const char *name);

/// Returns ROLE_UNSPECIFIED unless it is "spectator", "player" or "admin".
Orrery__V1__Role token_read_role(const char *word);

/// Whether a user may have this name. It may be null.
bool token_check_user(const char *user, wire_error *error);

#endif
