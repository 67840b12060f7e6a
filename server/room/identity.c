// Takes a client's name from its token or, without authentication, at its word.
#include "room/identity.h"

#include <inttypes.h>
#include <stdio.h>

static bool take_on_trust(identity *self, const char *user, uint64_t guest_number,
                          wire_error *error)
{
    if (!user || !*user)
        snprintf(self->user, sizeof self->user, "guest-%" PRIu64, guest_number);
    else if (token_check_user(user, error))
        snprintf(self->user, sizeof self->user, "%s", user);
    else
        return wire_error_in_field(error, "hello.user");
    self->role = ROLE_ADMIN;
    return true;
}

bool identity_from_hello(identity *self, const authority *checker, const Orrery__V1__Hello *hello,
                         uint64_t guest_number, wire_error *error)
{
    *self = (identity){0};
    if (!checker->secret)
        return take_on_trust(self, hello->user, guest_number, error);
    if (!token_verify(checker->secret, hello->token, checker->now_s(checker->user), &self->claims,
                      error))
        return false;
    snprintf(self->user, sizeof self->user, "%s", self->claims.user);
    self->role = self->claims.role;
    self->authority = checker;
    return true;
}

bool identity_check_expiry(const identity *self, wire_error *error)
{
    const authority *checker = self->authority;
    return !checker || token_check_expiry(&self->claims, checker->now_s(checker->user), error);
}

void identity_release(identity *self)
{
    token_claims_release(&self->claims);
    *self = (identity){0};
}
