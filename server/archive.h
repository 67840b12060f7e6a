// The commands `recordings`, `export`, `import` and `backup`.
#ifndef ORRERY_ARCHIVE_H
#define ORRERY_ARCHIVE_H

#include <stdio.h>

#include "options.h"

/// Runs the one that `wanted->mode` names, and returns the exit status.
int archive(const options *wanted, FILE *out, FILE *errors);

#endif
