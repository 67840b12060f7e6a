// Connects and joins as the flags say.
#ifndef ORRERY_CLI_LINK_H
#define ORRERY_CLI_LINK_H

#include "cli.h"

typedef enum link_patience {
    LINK_ONCE,
    LINK_FOR_EVER ///< A lost connection is made again, however long that takes.
} link_patience;

/// Returns null if memory is out.
orr_client *link_open(const invocation *call, uv_loop_t *loop, link_patience patience,
                      orr_client_event_fn *on_event, void *user);

/// Gives up any seat, without waiting for the reply. Accepts null.
void link_close(orr_client *client);

orr_client_interest_def link_interest(const invocation *call);

/// A join with the flags' rate, encoding and interest, which is kept in `interest`.
orr_client_join_def link_stream(const invocation *call, const char *room, orr_client_role role,
                                orr_client_interest_def *interest);

#endif
