// Who a client is, from its hello.
#ifndef ORRERY_ROOM_IDENTITY_H
#define ORRERY_ROOM_IDENTITY_H

#include "token/token.h"

#define ROLE_SPECTATOR ORRERY__V1__ROLE__ROLE_SPECTATOR
#define ROLE_PLAYER ORRERY__V1__ROLE__ROLE_PLAYER
#define ROLE_ADMIN ORRERY__V1__ROLE__ROLE_ADMIN
/// Of somebody who has not joined.
#define ROLE_STRANGER ORRERY__V1__ROLE__ROLE_UNSPECIFIED

/// What a server checks tokens with. All zeros is a server without authentication.
typedef struct authority {
    const token_secret *secret;
    /// Seconds since 1970.
    int64_t (*now_s)(void *user);
    void *user;
} authority;

/// All zeros is nobody, who may do nothing.
typedef struct identity {
    char user[MAX_USER_BYTES + 1];
    /// The highest that it may take.
    Orrery__V1__Role role;
    /// What vouched for it; null on a server without authentication.
    const authority *authority;
    token_claims claims;
} identity;

/// `guest_number` names a client who gives no name. Release the identity either way.
bool identity_from_hello(identity *self, const authority *checker, const Orrery__V1__Hello *hello,
                         uint64_t guest_number, wire_error *error);

/// Fails with UNAUTHENTICATED once its token has expired.
bool identity_check_expiry(const identity *self, wire_error *error);

void identity_release(identity *self);

#endif
