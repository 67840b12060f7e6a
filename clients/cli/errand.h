// A command that connects, perhaps joins a room, makes a request, and ends with the reply.
#ifndef ORRERY_CLI_ERRAND_H
#define ORRERY_CLI_ERRAND_H

#include "cli.h"

typedef enum errand_place {
    IN_LOBBY,
    IN_ROOM ///< The one that the first operand names, with --role or else the highest allowed.
} errand_place;

typedef struct errand {
    const invocation *call;
    errand_place place;
    uint64_t (*request)(const struct errand *job, orr_client *client);
    /// May be null.
    void (*print)(const struct errand *job, const orr_client_event *reply);
    /// How many more times to make the request, each after the reply to the one before.
    uint32_t repeats;

    /// Its operands leave out Z, which is a mistake unless the room is planar.
    bool is_flat;

    // For `request`.
    /// A body or a joint. If none has its id, the request is made again with `body_text` as a name.
    orr_client_ref body;
    const char *body_text;
    const double *vector;
    const orr_client_room_def *room;
    const orr_client_query_def *query;
    /// Anything else that `request` and `print` need.
    void *state;
} errand;

/// If so, the request is made again.
static inline bool has_next_page(const orr_client_event *reply)
{
    return reply->truncated && reply->recording_count > 0;
}

/// Returns the exit code.
int run_errand(const errand *job, uv_loop_t *loop);

#endif
