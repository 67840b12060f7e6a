// liborrery-client from C++: joins a room. Usage: PROGRAM HOST:PORT ROOM
#include <cstdio>

#include <orrery/client_uv.h>
#include <uv.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    bool has_joined = false;
    const auto on_event = [](void *user, orr_client *client, const orr_client_event *event) {
        if (event->status == ORR_CLIENT_OK && event->request_kind != ORR_CLIENT_REQUEST_JOIN)
            return;
        *static_cast<bool *>(user) = event->status == ORR_CLIENT_OK;
        std::puts(event->status == ORR_CLIENT_OK ? "joined" : event->message);
        orr_client_destroy(client);
    };
    uv_loop_t *loop = uv_default_loop();
    orr_client *client = orr_client_uv_connect(loop, argv[1], nullptr, on_event, &has_joined);
    if (client == nullptr)
        return 1;
    const orr_client_join_def join = orr_default_client_join(argv[2], ORR_CLIENT_ROLE_SPECTATOR);
    orr_client_join(client, &join);
    uv_run(loop, UV_RUN_DEFAULT);
    return has_joined ? 0 : 1;
}
