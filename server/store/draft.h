// A new file that appears whole or not at all, never in place of another, and for this user alone.
#ifndef ORRERY_STORE_DRAFT_H
#define ORRERY_STORE_DRAFT_H

#include <limits.h>

#include "wire/error.h"

typedef struct draft {
    const char *target;
    /// An empty file beside the target, to be filled and closed.
    char path[PATH_MAX];
} draft;

/// Fails if the target exists.
bool draft_start(draft *self, const char *target, wire_error *error);

/// If `is_complete`, syncs it and puts it in place. Otherwise, or if that fails, removes it.
bool draft_finish(draft *self, bool is_complete, wire_error *error);

/// Makes the folder and those above it, for this user alone, unless they exist.
bool make_folder(const char *path, wire_error *error);

#endif
