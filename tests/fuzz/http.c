// Whatever comes to the HTTP port, in pieces of any size, the server stops cleanly and frees all.
// The first byte of the input is the size of the pieces.
#include "fuzz/small_server.h"
#include "net/http/api.h"
#include "net/http/health.h"
#include "net/hub/hub_state.h"
#include "net/transport/websocket.h"
#include "unit/server/fake_channel.h"

static int64_t read_wall_clock(void *user)
{
    (void)user;
    return 0;
}

static void settle(rig *server, fake_channel *client)
{
    rig_settle(server);
    client->received_size = 0;
    fake_channel_let_read(client, SIZE_MAX);
    rig_settle(server);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig *server = small_server_start();
    const http_settings settings = {.max_sessions = 1, .now_s = read_wall_clock};
    http_server *http = http_create(server->hub, &settings);
    api *routes = api_create(server->hub);
    require(http && routes && api_add_routes(routes, http) &&
            health_add_routes(server->hub, http) &&
            http_add_routes(http, &websocket_route, 1, NULL));
    fake_channel *client = fake_channel_create();
    http_accept(http, &client->channel, "fake");
    for (size_t at = 1, part = 0; at < size && client->reading && !client->closed; at += part) {
        part = size - at <= data[0] ? size - at : 1U + data[0];
        fake_channel_send(client, data + at, part);
        settle(server, client);
    }
    http_stop(http);
    for (int sweep = 0; sweep < 8 && !http_has_stopped(http); sweep++) {
        rig_run_for(server, HUB_SWEEP_PERIOD_MS * NS_PER_MS);
        http_sweep(http);
        settle(server, client);
    }
    require(http_has_stopped(http));
    http_destroy(http);
    small_server_stop(server);
    api_destroy(routes);
    fake_channel_destroy(client);
    return 0;
}
