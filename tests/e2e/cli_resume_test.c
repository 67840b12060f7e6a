// The library comes back to a real server after its connection is cut.
#include <orrery/client_uv.h>
#include <string.h>
#include <uv.h>

#include "cli_process.h"
#include "cutting_proxy.h"
#include "guest.h"

#define SPHERE "\"shapes\": [{\"sphere\": {\"radius\": 0.5}}]"

enum {
    REQUESTS = 150,
    IN_FLIGHT = 12,
    SPAWN_EVERY = 10
};

typedef struct pusher {
    /// By request number. The join is 1, and keep-alives take numbers too.
    int replies[4 * REQUESTS];
    int sent, answered, drops, returns, bodies;
    double impulse;
    uint64_t last_tick;
} pusher;

static void create(const char *room, const char *scene)
{
    ORRERY(0, "create", room, scratch_file("scene.json", scene, strlen(scene)));
}

// Each impulse has a size of its own, so that one lost and one doubled cannot cancel.
static void push_more(pusher *self, orr_client *client)
{
    for (; self->sent < REQUESTS && self->sent - self->answered < IN_FLIGHT; self->sent++) {
        const double linear[3] = {self->sent, 0, 0};
        if (self->sent % SPAWN_EVERY == 0) {
            assert_true(orr_client_spawn(
                client, "{\"motion\": \"static\", \"position\": [0, 9, 0], " SPHERE "}"));
            continue;
        }
        assert_true(orr_client_impulse(client, orr_client_by_name("puck"), linear, NULL, NULL));
        self->impulse += linear[0];
    }
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    pusher *self = user;
    self->drops += event->kind == ORR_CLIENT_EVENT_DROPPED;
    self->returns += event->kind == ORR_CLIENT_EVENT_RECONNECTED;
    self->bodies += (event->kind == ORR_CLIENT_EVENT_BODY_ADDED) -
                    (event->kind == ORR_CLIENT_EVENT_BODY_REMOVED);
    if (event->status != ORR_CLIENT_OK && event->kind != ORR_CLIENT_EVENT_DROPPED)
        fail_msg("event %d: %s", event->kind, event->message);
    if (event->kind == ORR_CLIENT_EVENT_REPLY) {
        assert_in_range(event->request, 1, 4 * REQUESTS - 1);
        assert_int_equal(++self->replies[event->request], 1);
        self->answered += event->request_kind == ORR_CLIENT_REQUEST_COMMAND;
        self->last_tick = event->tick > self->last_tick ? event->tick : self->last_tick;
        push_more(self, client);
    }
    if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT && self->answered == REQUESTS &&
        event->tick > self->last_tick) {
        assert_int_equal(orr_client_body_count(client), self->bodies);
        orr_client_destroy(client);
    }
}

static void each_request_applies_once_through_a_proxy_that_cuts_at_random_bytes(void **state)
{
    (void)state;
    create("void", "{\"gravity\": [0, 0, 0], \"sleep\": false, \"bodies\": [{\"name\": \"puck\","
                   " \"mass\": 1000, " SPHERE "}]}");
    cutting_proxy proxy;
    cutting_proxy_start(&proxy, server.port, 5000, 1);
    uv_loop_t loop;
    uv_loop_init(&loop);
    pusher self = {0};
    orr_client *client = orr_client_uv_connect(&loop, proxy.address, NULL, on_event, &self);
    const orr_client_join_def join = orr_default_client_join("void", ORR_CLIENT_ROLE_PLAYER);
    orr_client_join(client, &join);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    cutting_proxy_stop(&proxy);

    assert_true(self.drops >= 4);
    assert_int_equal(self.returns, self.drops);
    assert_int_equal(self.bodies, 1 + REQUESTS / SPAWN_EVERY);
    const json_t *line =
        parse_json(ORRERY(0, "watch", "void", "--json", "--count=1", "--encoding=plain")->output);
    assert_near(number_at(body_named(line, "puck"), "velocity.0"), self.impulse / 1000, 2e-4);
}

static void what_changed_during_a_drop_is_told_on_the_return(void **state)
{
    (void)state;
    ORRERY(0, "command", "lab", "{\"set_body\": {\"body\": \"ball\", \"contact_events\": true}}");
    ORRERY(0, "game", "lab", "round", "1");
    ORRERY(0, "game", "lab", "rain", "true");
    guest ann, bob, cy;
    guest_enter(&bob, "bob", "lab", ORR_CLIENT_ROLE_PLAYER);
    guest_enter(&ann, "ann", "lab", ORR_CLIENT_ROLE_PLAYER);
    guest_catch_up(&ann);
    assert_int_equal(ann.contacts, 1);
    const orr_client_body *crate = orr_client_find_body(ann.client, orr_client_by_name("crate"));
    ann.diary[0] = '\0';

    guest_cut(&ann);
    assert_string_equal(guest_await(&bob, ORR_CLIENT_EVENT_PLAYER_AWAY)->user, "ann");
    guest_reply(&bob, orr_client_remove(bob.client, orr_client_by_name("ball")), ORR_CLIENT_OK);
    guest_reply(&bob, orr_client_leave(bob.client), ORR_CLIENT_OK);
    guest_enter(&cy, "cy", "lab", ORR_CLIENT_ROLE_PLAYER);
    ORRERY(0, "game", "lab", "round", "2");
    ORRERY(0, "game", "lab", "rain", "null");
    guest_catch_up(&cy);

    ann.offline = false;
    guest_await(&ann, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_string_equal(ann.diary,
                        "dropped; left bob; joined cy; reconnected; state rain; state round 2");
    assert_int_equal(ann.contacts, 0);
    assert_int_equal(orr_client_body_count(ann.client), 2);
    assert_ptr_equal(orr_client_find_body(ann.client, orr_client_by_name("crate")), crate);
    assert_string_equal(guest_await(&cy, ORR_CLIENT_EVENT_PLAYER_BACK)->user, "ann");
    guest_close(&ann);
    guest_close(&bob);
    guest_close(&cy);
}

static void an_interest_outlasts_a_drop(void **state)
{
    (void)state;
    guest ann;
    guest_enter(&ann, "ann", "lab", ORR_CLIENT_ROLE_PLAYER);
    orr_client_interest_def near_ball = orr_default_client_interest();
    near_ball.body = orr_client_by_name("ball");
    near_ball.radius = 1;
    orr_client_set_interest(ann.client, &near_ball);
    assert_true(guest_await(&ann, ORR_CLIENT_EVENT_BODY_REMOVED)->left_view);
    guest_cut(&ann);
    ann.offline = false;
    guest_await(&ann, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_non_null(orr_client_find_body(ann.client, orr_client_by_name("ball")));
    assert_null(orr_client_find_body(ann.client, orr_client_by_name("crate")));
    guest_close(&ann);
}

static void a_lost_seat_is_reported_and_the_client_can_join_afresh(void **state)
{
    (void)state;
    create("hasty", "{\"players\": {\"grace\": 0.05}}");
    guest ann, bob;
    guest_enter(&ann, "ann", "hasty", ORR_CLIENT_ROLE_PLAYER);
    guest_enter(&bob, "bob", "hasty", ORR_CLIENT_ROLE_SPECTATOR);
    guest_cut(&ann);
    guest_await(&bob, ORR_CLIENT_EVENT_PLAYER_LEFT);
    ann.offline = false;
    assert_int_equal(guest_await(&ann, ORR_CLIENT_EVENT_ROOM_CLOSED)->status, ORR_CLIENT_SEAT_LOST);
    assert_null(orr_client_joined_room(ann.client));
    const orr_client_join_def join = orr_default_client_join("hasty", ORR_CLIENT_ROLE_PLAYER);
    guest_reply(&ann, orr_client_join(ann.client, &join), ORR_CLIENT_OK);

    guest_cut(&bob);
    ORRERY(0, "close", "hasty");
    bob.offline = false;
    assert_int_equal(guest_await(&bob, ORR_CLIENT_EVENT_ROOM_CLOSED)->status,
                     ORR_CLIENT_NO_SUCH_ROOM);
    guest_close(&ann);
    guest_close(&bob);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(each_request_applies_once_through_a_proxy_that_cuts_at_random_bytes),
        LAB_TEST(what_changed_during_a_drop_is_told_on_the_return),
        LAB_TEST(an_interest_outlasts_a_drop),
        LAB_TEST(a_lost_seat_is_reported_and_the_client_can_join_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
