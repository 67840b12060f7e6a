// Plays the built-in ball game until it is interrupted, and prints each goal and result.
//
//     cc ball_bot.c $(pkg-config --cflags --libs orrery-client libuv jansson) -lm -o ball_bot
//     ./ball_bot 127.0.0.1:7400 ann & ./ball_bot 127.0.0.1:7400 bob
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <orrery/client_uv.h>
#include <uv.h>

#define FRAME_MS 33
#define RUN_SPEED 7.0
#define KICK_REACH 1.6
#define KICK_INTERVAL_US 400000

typedef struct bot {
    orr_client *client;
    uv_timer_t frame_timer;
    /// The id of its character, or 0.
    uint32_t body;
    /// The name of the goal that it attacks, or null.
    const char *target;
    /// Where its character was last predicted to be.
    double place[3];
    bool playing;
    uint64_t kicked_us;
} bot;

static void kick(bot *self, const double *ball, const double *goal, uint64_t now_us)
{
    char aim[96];
    snprintf(aim, sizeof aim, "[%.2f, 0, %.2f]", goal[0] - ball[0], goal[2] - ball[2]);
    orr_client_send_message(self->client, "kick", aim, NULL);
    self->kicked_us = now_us;
}

// It runs at the ball, and kicks at the goal. Its own place is predicted, so it does not overshoot
// by a round trip.
static void play(uv_timer_t *timer)
{
    bot *self = timer->data;
    const orr_client_body *me = orr_client_find_body(self->client, orr_client_by_id(self->body));
    const orr_client_body *ball = orr_client_find_body(self->client, orr_client_by_name("ball"));
    const orr_client_body *goal =
        orr_client_find_body(self->client, orr_client_by_name(self->target));
    if (!self->playing || !me || !ball || !goal)
        return;
    const double *to = ball->pose.position;
    const double dx = to[0] - self->place[0], dz = to[2] - self->place[2];
    const double distance = hypot(dx, dz), speed = distance > 1 ? RUN_SPEED / distance : 0;
    const uint64_t now_us = uv_hrtime() / 1000;
    const orr_client_prediction *predicted =
        orr_client_drive(self->client, orr_client_by_id(me->id),
                         (double[]){speed * dx, 0, speed * dz}, false, now_us);
    if (predicted)
        memcpy(self->place, predicted->pose.position, sizeof self->place);
    if (distance < KICK_REACH && now_us - self->kicked_us >= KICK_INTERVAL_US)
        kick(self, to, goal->pose.position, now_us);
}

static void on_game_state(bot *self, const orr_client_event *event)
{
    if (!event->json)
        return;
    if (strcmp(event->key, "teams") == 0) {
        json_t *teams = json_loads(event->json, 0, NULL);
        const char *team = json_string_value(json_object_get(teams, orr_client_user(self->client)));
        self->target = team && strcmp(team, "red") == 0 ? "blue_goal" : "red_goal";
        json_decref(teams);
    } else if (strcmp(event->key, "score") == 0) {
        printf("score %s\n", event->json);
    } else if (strcmp(event->key, "winner") == 0) {
        printf("match %s won by %s with %s\n", orr_client_find_game_state(self->client, "match"),
               event->json, orr_client_find_game_state(self->client, "score"));
    }
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    bot *self = user;
    if (event->kind == ORR_CLIENT_EVENT_BODY_ADDED && event->body->owner &&
        strcmp(event->body->owner, orr_client_user(client)) == 0) {
        self->body = event->body->id;
    } else if (event->kind == ORR_CLIENT_EVENT_GAME_STATE_CHANGED) {
        on_game_state(self, event);
    } else if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT) {
        self->playing = true;
    } else if (event->kind == ORR_CLIENT_EVENT_DROPPED) {
        // Whatever it sent now would wait, and arrive stale.
        self->playing = false;
        printf("dropped: %s\n", event->message);
    } else if (event->kind == ORR_CLIENT_EVENT_RECONNECTED) {
        puts("reconnected");
    } else if (event->status != ORR_CLIENT_OK) {
        fprintf(stderr, "%s\n", event->message);
        if (event->kind != ORR_CLIENT_EVENT_REPLY ||
            event->request_kind == ORR_CLIENT_REQUEST_JOIN) {
            orr_client_destroy(client);
            uv_close((uv_handle_t *)&self->frame_timer, NULL);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: [ORRERY_TOKEN=T] %s HOST:PORT USER\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    uv_loop_t *loop = uv_default_loop();
    orr_client_def def = orr_default_client();
    def.user = argv[2];
    def.token = getenv("ORRERY_TOKEN");
    bot self = {0};
    self.client = orr_client_uv_connect(loop, argv[1], &def, on_event, &self);
    if (!self.client)
        return 1;
    orr_client_join_def join = orr_default_client_join("ball", ORR_CLIENT_ROLE_PLAYER);
    orr_client_join(self.client, &join);

    uv_timer_init(loop, &self.frame_timer);
    self.frame_timer.data = &self;
    uv_timer_start(&self.frame_timer, play, 0, FRAME_MS);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return 1;
}
