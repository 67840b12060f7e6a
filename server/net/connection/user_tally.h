// Counts each user's connections, so that one token cannot take all that the server has.
#ifndef ORRERY_NET_USER_TALLY_H
#define ORRERY_NET_USER_TALLY_H

#include "wire/error.h"

/// All zeros is empty. It holds no memory once all that was added has been removed.
typedef struct user_tally {
    void *tree;
} user_tally;

typedef struct user_count user_count;

/// Returns null if the user has `most` already, or memory is out.
user_count *user_tally_add(user_tally *self, const char *user, uint64_t most, wire_error *error);

/// Undoes one addition. Accepts null.
void user_tally_remove(user_tally *self, user_count *counted);

#endif
