// A command that connects, perhaps joins a room, makes a request, and ends with the reply.
#include "errand.h"

#include "complain.h"
#include "flags.h"
#include "link.h"

// The wait before asking again, when our own repeats have run into the server's rate limit.
#define RETRY_MS 100

typedef struct runner {
    errand job;
    orr_client *client;
    uv_timer_t retry_timer;
    bool connected, answered, leaving;
    int exit_code;
} runner;

static void hang_up(runner *self)
{
    orr_client_destroy(self->client);
    uv_close((uv_handle_t *)&self->retry_timer, NULL);
}

// A seat that is not given up is kept for the room's grace, and may shut another player out.
static void finish(runner *self, int exit_code)
{
    self->exit_code = exit_code;
    uv_timer_stop(&self->retry_timer);
    self->leaving = orr_client_joined_room(self->client) && orr_client_leave(self->client) != 0;
    if (!self->leaving)
        hang_up(self);
}

static void make_request(runner *self)
{
    if (self->job.request(&self->job, self->client) == 0)
        finish(self, fail("%s", orr_client_error(self->client)));
}

static void on_retry(uv_timer_t *timer)
{
    make_request(timer->data);
}

static void retry_by_name(runner *self)
{
    self->job.body = orr_client_by_name(self->job.body_text);
    make_request(self);
}

static void begin(runner *self)
{
    self->connected = true;
    if (self->job.place == IN_LOBBY) {
        make_request(self);
        return;
    }
    const orr_client_role role = flag_role(self->job.call);
    orr_client_join_def join = orr_default_client_join(
        self->job.call->operands[0], role ? role : orr_client_highest_role(self->client));
    join.snapshot_rate = 0;
    if (orr_client_join(self->client, &join) == 0)
        finish(self, fail("%s", orr_client_error(self->client)));
}

static void on_joined(runner *self)
{
    const invocation *call = self->job.call;
    bool is_flat = self->job.is_flat;
    for (flag_id id = 0; id < FLAG_IDS; id++)
        is_flat = is_flat || call->flags[id].is_flat;
    if (!is_flat || orr_client_joined_room(self->client)->system == ORR_CLIENT_SYSTEM_PLANAR) {
        make_request(self);
        return;
    }
    misuse(call, "room %s is not planar, so each vector needs X Y Z",
           wire_quote(call->operands[0]).text);
    finish(self, EXIT_USAGE);
}

static void on_success(runner *self, const orr_client_event *reply)
{
    self->answered = true;
    print_warnings(reply, self->job.room ? self->job.room->source : NULL);
    if (self->job.print)
        self->job.print(&self->job, reply);
    self->job.repeats += has_next_page(reply);
    if (self->job.repeats == 0 || !flush_output()) {
        finish(self, EXIT_DONE);
        return;
    }
    self->job.repeats--;
    make_request(self);
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    (void)client;
    runner *self = user;
    const errand *job = &self->job;
    if (self->leaving) {
        if (event->request_kind == ORR_CLIENT_REQUEST_LEAVE)
            hang_up(self);
        return;
    }
    if (event->kind == ORR_CLIENT_EVENT_CONNECTED)
        begin(self);
    else if (!self->connected)
        finish(self, fail_to_connect(job->call, event));
    else if (event->status == ORR_CLIENT_RATE_LIMITED && event->request && self->answered)
        uv_timer_start(&self->retry_timer, on_retry, RETRY_MS, 0);
    else if ((event->status == ORR_CLIENT_NO_SUCH_BODY ||
              event->status == ORR_CLIENT_NO_SUCH_JOINT) &&
             job->body.id != 0)
        retry_by_name(self);
    else if (event->status != ORR_CLIENT_OK)
        finish(self, fail_for_event(job->call, event, job->room ? job->room->source : NULL));
    else if (event->request_kind == ORR_CLIENT_REQUEST_JOIN)
        on_joined(self);
    else if (event->kind == ORR_CLIENT_EVENT_REPLY)
        on_success(self, event);
}

int run_errand(const errand *job, uv_loop_t *loop)
{
    runner self = {.job = *job};
    self.client = link_open(job->call, loop, LINK_ONCE, on_event, &self);
    if (!self.client)
        return fail("out of memory");
    uv_timer_init(loop, &self.retry_timer);
    self.retry_timer.data = &self;
    uv_run(loop, UV_RUN_DEFAULT);
    return self.exit_code;
}
