// Whatever one client sends, a spectator of another room is served on, and the server stops
// cleanly. The client has joined a room as its admin. Each line of the input that is a
// `ClientMessage` in JSON is sent as one, and any other as it is.
#include <string.h>

#include "fuzz/fuzz.h"
#include "unit/server/rig.h"
#include "wire/json.h"

static void discard(talker *client, wire_bytes bytes)
{
    (void)client, (void)bytes;
}

static void send_line(talker *client, wire_bytes line)
{
    wire_arena arena = {.limit_bytes = 1 << 20};
    wire_error error;
    ProtobufCMessage *message = wire_json_read(&orrery__v1__client_message__descriptor, "line",
                                               line.data, line.size, &arena, &error);
    if (message)
        talker_send(client, (Orrery__V1__ClientMessage *)message);
    else
        client->send(client, line);
    wire_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *state = NULL;
    require(rig_set_up(&state) == 0);
    rig *server = state;
    server->limits.world.max_bodies = 256;
    server->limits.world.max_memory_bytes = 32 << 20;
    rig_open_room(server, "lab", RESTING_BALL);
    rig_open_room(server, "other", DRIFTING_BALL);
    talker *bystander = rig_member(server, "other", "spectator", 60);
    talker *client = rig_member(server, "lab", "admin", 60);
    link_of(client)->divert = discard;
    for (size_t at = 0; at < size;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        const size_t length = end ? (size_t)(end - data) - at + 1 : size - at;
        send_line(client, (wire_bytes){data + at, length});
        rig_run_for(server, 10 * NS_PER_MS);
        at += length;
    }
    ask(bystander, "'ping': {}");
    return rig_tear_down(&state);
}
