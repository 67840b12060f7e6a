// `orrery-server`: serves rooms until a signal says to stop.
#ifndef ORRERY_SERVE_H
#define ORRERY_SERVE_H

#include "options.h"

/// Returns the exit status: 0 after a clean stop, and 1 if the server could not start.
int serve(const options *wanted);

#endif
