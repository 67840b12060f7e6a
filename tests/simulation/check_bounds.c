// Adds up what each connection holds, and does not trust the server's own tallies.
#include "simulation/check_bounds.h"

#include "net/connection/connection.h"
#include "simulation/network.h"
#include "simulation/trace.h"

#define CHECK "bounds"
/// The 4 MiB of docs/storage.md, and the answers to held commands, which come unasked.
#define MAX_IN_FLIGHT_BYTES (5 << 20)
#define MAX_HELD_INPUT_BYTES 65536

static void check_output(const char *name, const connection_output *output, uint64_t half_bytes)
{
    size_t bytes[2] = {0}, largest[2] = {0};
    for (size_t i = 0; i < output->count; i++) {
        const shared_frame *frame = output->queue[i];
        bytes[frame->is_snapshot] += frame->size;
        if (frame->size > largest[frame->is_snapshot])
            largest[frame->is_snapshot] = frame->size;
    }
    tally(SAW_BACKLOG);
    require(CHECK, bytes[false] <= half_bytes + largest[false], "%zu bytes of replies wait for %s",
            bytes[false], name);
    require(CHECK, bytes[true] <= half_bytes + (MAX_TURNS_PER_FLUSH + 1) * largest[true],
            "%zu bytes of snapshots wait for %s", bytes[true], name);
}

void check_bounds(const server_limits *limits)
{
    for (const wire *each = network_first(); each; each = each->next) {
        const connection *held = each->connection;
        require(CHECK, held->in_flight_bytes <= MAX_IN_FLIGHT_BYTES,
                "the requests of %s take %zu bytes", each->name, held->in_flight_bytes);
        require(CHECK, held->input.held_size <= MAX_HELD_INPUT_BYTES,
                "%zu bytes from %s wait to be read", held->input.held_size, each->name);
        // One that is ending still gets the replies to the requests that it has in flight.
        if (held->phase == CONNECTION_OPEN && held->output.count > 0)
            check_output(each->name, &held->output, limits->max_queue_bytes / 2);
    }
}
