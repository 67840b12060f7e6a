// Joins a room, pushes a body, and prints where a game would draw it for the next second.
//
//     cc push_crate.c $(pkg-config --cflags --libs orrery-client libuv) -o push_crate
//     ./push_crate 127.0.0.1:7400 yard crate
#include <stdio.h>

#include <orrery/client_uv.h>
#include <uv.h>

enum {
    FRAMES = 20,
    FRAME_MS = 50
};

typedef struct game {
    orr_client *client;
    orr_client_ref crate;
    uv_timer_t frame_timer;
    int frames_drawn;
} game;

static void quit(game *self)
{
    orr_client_leave(self->client);
    orr_client_destroy(self->client);
    uv_close((uv_handle_t *)&self->frame_timer, NULL);
}

static void draw(uv_timer_t *timer)
{
    game *self = timer->data;
    const orr_client_body *crate = orr_client_find_body(self->client, self->crate);
    if (!crate)
        return;
    double tick = orr_client_render_tick(self->client, uv_hrtime() / 1000);
    orr_client_pose pose = orr_client_interpolate(crate, tick);
    printf("tick %.2f: %.3f %.3f %.3f\n", tick, pose.position[0], pose.position[1],
           pose.position[2]);
    if (++self->frames_drawn == FRAMES)
        quit(self);
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    game *self = user;
    if (event->status != ORR_CLIENT_OK) {
        fprintf(stderr, "%s\n", event->message);
        quit(self);
    } else if (event->request_kind == ORR_CLIENT_REQUEST_JOIN) {
        orr_client_impulse(client, self->crate, (const double[]){60, 80, 0}, NULL, NULL);
    } else if (event->request_kind == ORR_CLIENT_REQUEST_COMMAND) {
        uv_timer_start(&self->frame_timer, draw, 0, FRAME_MS);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s HOST:PORT ROOM BODY\n", argv[0]);
        return 2;
    }
    uv_loop_t *loop = uv_default_loop();
    game self = {.crate = orr_client_by_name(argv[3])};
    self.client = orr_client_uv_connect(loop, argv[1], NULL, on_event, &self);
    if (!self.client)
        return 1;
    uv_timer_init(loop, &self.frame_timer);
    self.frame_timer.data = &self;

    orr_client_join_def join = orr_default_client_join(argv[2], ORR_CLIENT_ROLE_PLAYER);
    orr_client_join(self.client, &join);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return self.frames_drawn == FRAMES ? 0 : 1;
}
