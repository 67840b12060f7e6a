// `orrery-server verify`: simulates a recording again, and says whether it comes out the same.
#ifndef ORRERY_VERIFY_H
#define ORRERY_VERIFY_H

#include <stdio.h>

#include "options.h"

// Exit statuses, beside 0 for the same, 1 for a recording that cannot be read, and 2 for usage.
#define EXIT_DIFFERS 3
#define EXIT_CANNOT_COMPARE 4

/// Prints the verdict to `out`, and progress and errors to `err`. Returns the exit status.
int verify(const options *wanted, orr_workspace *workspace, FILE *out, FILE *err);

#endif
