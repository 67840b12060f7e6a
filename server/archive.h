// The commands `recordings`, `export`, `import` and `backup`.
#ifndef ORRERY_ARCHIVE_H
#define ORRERY_ARCHIVE_H

#include <stdio.h>

#include "options.h"
#include "store/store.h"

/// Of --data or, without that, of --redis.
store_reader *archive_open_reader(const options *wanted, wire_error *error);

/// Runs the one that `wanted->mode` names, and returns the exit status.
int archive(const options *wanted, FILE *out, FILE *errors);

#endif
