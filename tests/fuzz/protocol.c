// Whatever one client sends, a spectator of another room is served on, and the server stops
// cleanly. The client has joined a room as its admin. Each line of the input that is a
// `ClientMessage` in JSON is sent as one, and any other as it is.
#include <string.h>

#include "fuzz/small_server.h"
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
    rig *server = small_server_start();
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
    talker_await_tick(bystander, bystander->view.tick + 1);
    small_server_stop(server);
    return 0;
}
