// Looks at a database's bytes before SQLite does, which would take an empty file for a new one, and
// would drop the commits behind a fault in its log without a word, then write over them.
#ifndef ORRERY_STORE_INSPECT_H
#define ORRERY_STORE_INSPECT_H

#include "store/schema.h"

typedef enum file_verdict {
    FILE_REFUSED, ///< The error is set.
    FILE_ABSENT,  ///< Only for a store, and there is no log either.
    FILE_SOUND,
    /// The end of its log is cut off or torn, but the commits before that can be read. The error
    /// says so.
    FILE_CUT_SHORT,
} file_verdict;

/// This process must not have the file open: closing a descriptor drops all its POSIX locks.
file_verdict inspect_file(const char *path, file_role role, wire_error *error);

#endif
