// A connection that comes back, with back-off, after it is lost.
#include "link.h"

#define FIRST_WAIT_MS 100
// The longest wait is 3.2 s.
#define MAX_DOUBLINGS 5

static void on_client_event(void *user, orr_client *client, const orr_client_event *event)
{
    (void)client;
    server_link *link = user;
    if (event->kind == ORR_CLIENT_EVENT_CONNECTED)
        link->connections++;
    if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT)
        link->failures_in_a_row = 0;
    if (event->kind != ORR_CLIENT_EVENT_REPLY || event->status != ORR_CLIENT_CONNECTION_LOST)
        link->on_event(link, event);
}

static void connect_now(uv_timer_t *timer)
{
    server_link *link = timer->data;
    orr_client_def def = orr_default_client();
    def.token = link->call->flags[FLAG_TOKEN].text;
    def.interpolation_delay_us = 0;
    link->client = orr_client_uv_connect(timer->loop, link->call->flags[FLAG_SERVER].text, &def,
                                         on_client_event, link);
    if (!link->client)
        link->on_event(link, &(orr_client_event){.kind = ORR_CLIENT_EVENT_DISCONNECTED,
                                                 .status = ORR_CLIENT_LIMIT,
                                                 .message = "out of memory"});
}

void link_open(server_link *link, uv_loop_t *loop)
{
    link->open = true;
    uv_timer_init(loop, &link->retry_timer);
    link->retry_timer.data = link;
    uv_timer_start(&link->retry_timer, connect_now, 0, 0);
}

void link_retry(server_link *link)
{
    orr_client_destroy(link->client);
    link->client = NULL;
    uint64_t wait_ms = (uint64_t)FIRST_WAIT_MS << link->failures_in_a_row;
    if (link->failures_in_a_row < MAX_DOUBLINGS)
        link->failures_in_a_row++;
    // The clock's low digits spread out clients that lost their server at the same moment.
    uv_timer_start(&link->retry_timer, connect_now, wait_ms - now_us() % (wait_ms / 2), 0);
}

void link_close(server_link *link)
{
    if (!link->open)
        return;
    link->open = false;
    orr_client_destroy(link->client);
    link->client = NULL;
    uv_close((uv_handle_t *)&link->retry_timer, NULL);
}

bool worth_retrying(const orr_client_event *event)
{
    return event->status == ORR_CLIENT_CONNECTION_LOST || event->status == ORR_CLIENT_TIMED_OUT ||
           event->status == ORR_CLIENT_SHUTTING_DOWN || event->status == ORR_CLIENT_TOO_SLOW ||
           event->status == ORR_CLIENT_RATE_LIMITED;
}
