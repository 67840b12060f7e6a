// A `store_reader` on a connection of its own.
#ifndef ORRERY_STORE_READER_H
#define ORRERY_STORE_READER_H

#include "store/schema.h"
#include "store/store.h"

/// For a file that `inspect_file` has passed.
store_reader *reader_open(const char *path, file_role role, wire_error *error);

#endif
