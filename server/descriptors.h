// Shares the process's file descriptors among clients, HTTP, storage and a relay's links.
#ifndef ORRERY_DESCRIPTORS_H
#define ORRERY_DESCRIPTORS_H

#include "log.h"
#include "options.h"

/// Raises the limit as far as it goes, and lowers `max_connections`, and a relay's `max_rooms`, to
/// what it allows. Returns how many HTTP sessions there may be.
size_t descriptors_share_out(const options *given, server_limits *limits, const logger *log);

#endif
