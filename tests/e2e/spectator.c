// Follows a room of the test's server with the library. A bad status fails the test.
#include "spectator.h"

#include <stdlib.h>

#include "support/test.h"

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    (void)client;
    spectator *self = user;
    assert_int_equal(event->status, ORR_CLIENT_OK);
    self->snapshots += event->kind == ORR_CLIENT_EVENT_SNAPSHOT;
    self->changed_shapes += event->kind == ORR_CLIENT_EVENT_SHAPE_CHANGED;
    self->changed_bodies += event->kind == ORR_CLIENT_EVENT_BODY_CHANGED;
    if (event->kind == ORR_CLIENT_EVENT_REPLY) {
        self->answered = event->request;
        self->first_hit = event->hit_count > 0 ? event->hits[0]->body : 0;
    }
}

void start_watching(spectator *self, const char *room)
{
    *self = (spectator){0};
    uv_loop_init(&self->loop);
    self->client =
        orr_client_uv_connect(&self->loop, getenv("ORRERY_SERVER"), NULL, on_event, self);
    const orr_client_join_def join = orr_default_client_join(room, ORR_CLIENT_ROLE_PLAYER);
    orr_client_join(self->client, &join);
    WAIT_UNTIL(self, self->snapshots > 0);
}

void stop_watching(spectator *self)
{
    orr_client_destroy(self->client);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&self->loop), 0);
}

const orr_client_body *body_of(const spectator *self, const char *name)
{
    const orr_client_body *body = orr_client_find_body(self->client, orr_client_by_name(name));
    assert_non_null(body);
    return body;
}

void await_reply(spectator *self, uint64_t request)
{
    assert_true(request > 0);
    WAIT_UNTIL(self, self->answered == request);
}
