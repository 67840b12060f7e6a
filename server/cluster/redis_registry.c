// Puts the registry on Redis together, and takes it apart.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/registry_state.h"

/// Time to build the largest scene on a busy node.
#define DEFAULT_CLAIM_MS 60000
/// Time for a client to follow a redirect over a poor network.
#define DEFAULT_PROMISE_MS 5000
/// Even with a short lease, a Redis that is silent for less than this is only busy.
#define MIN_TIMEOUT_MS 500
#define CHANNEL_NUDGE "orrery:nudge:"

static void unreference(void *user)
{
    redis_registry *self = user;
    if (--self->references == 0)
        free(self);
}

static void unreference_timer(uv_handle_t *timer)
{
    unreference(timer->data);
}

static void errand_link_up(void *user)
{
    link_mark_well(((redis_registry *)user)->errand_link);
}

static void nudge_link_up(void *user)
{
    link_mark_well(((redis_registry *)user)->nudge_link);
    errands_read_inbox(user);
}

/// All else works without it, only late, so nothing else would show that it is refused.
static void nudge_link_down(void *user, bool is_away, const wire_error *cause)
{
    redis_registry *self = user;
    if (is_away && strstr(cause->message, "permission"))
        script_complain(self, cause);
}

static void take_nudge(void *user, const char *text)
{
    if (strcmp(text, "renew") == 0)
        lease_renew(user);
    else
        errands_read_inbox(user);
}

static void start(registry *base, const registry_listener *listener)
{
    redis_registry *self = (redis_registry *)base;
    self->listener = *listener;
    link_start(self->nudge_link);
    link_start(self->errand_link);
    link_start(self->link);
}

static void close_registry(registry *base)
{
    redis_registry *self = (redis_registry *)base;
    self->listener = (registry_listener){0};
    self->lease.leased_until_ns = 0;
    if (self->lease.is_current) {
        holdings_flush(self);
        redis_command command = script_command(self, self->link, "leave");
        wire_error ignored;
        link_send(self->link, &command, NULL, NULL, &ignored);
    }
    self->is_closed = true;
    holdings_close(self);
    inquiries_close(self);
    base->abandon_errands(base);
    redis_link *const links[] = {self->link, self->errand_link, self->nudge_link};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        if (links[i])
            link_close(links[i]);
    uv_close((uv_handle_t *)&self->lease.timer, unreference_timer);
    uv_close((uv_handle_t *)&self->holdings.timer, unreference_timer);
    uv_close((uv_handle_t *)&self->errands.timer, unreference_timer);
}

static void add_timer(redis_registry *self, uv_loop_t *loop, uv_timer_t *timer)
{
    uv_timer_init(loop, timer);
    timer->data = self;
    self->references++;
}

/// Nodes try again well within a lease, so that all are back before a restarted Redis has settled.
static redis_link *add_link(redis_registry *self, uv_loop_t *loop, link_settings settings)
{
    settings.url = &self->url;
    settings.timeout_ms = self->lease_ms / 2 < MIN_TIMEOUT_MS ? MIN_TIMEOUT_MS : self->lease_ms / 2;
    settings.max_backoff_ms = lease_period_ms(self);
    settings.closed = unreference;
    settings.user = self;
    redis_link *link = link_create(loop, &settings);
    self->references += link != NULL;
    return link;
}

static bool add_links(redis_registry *self, uv_loop_t *loop)
{
    self->link = add_link(
        self, loop,
        (link_settings){.script = registry_script, .up = lease_link_up, .down = lease_link_down});
    self->errand_link =
        add_link(self, loop, (link_settings){.script = registry_script, .up = errand_link_up});
    self->nudge_link = add_link(self, loop,
                                (link_settings){.channel = self->channel,
                                                .up = nudge_link_up,
                                                .down = nudge_link_down,
                                                .message = take_nudge});
    return self->link && self->errand_link && self->nudge_link;
}

static void copy_settings(redis_registry *self, const redis_registry_settings *settings,
                          uint64_t id)
{
    self->url = *settings->url;
    self->log = settings->log;
    self->lease_ms = settings->lease_ms;
    self->claim_ms = settings->claim_ms ? settings->claim_ms : DEFAULT_CLAIM_MS;
    self->promise_ms = settings->promise_ms ? settings->promise_ms : DEFAULT_PROMISE_MS;
    snprintf(self->name, sizeof self->name, "%s", settings->name);
    snprintf(self->address, sizeof self->address, "%s", settings->advertised_address);
    snprintf(self->websocket_url, sizeof self->websocket_url, "%s",
             settings->advertised_url ? settings->advertised_url : "");
    self->base.node = (registry_node){
        .name = self->name, .address = self->address, .url = self->websocket_url, .is_self = true};
    snprintf(self->base.node.id.text, sizeof self->base.node.id.text, "%016" PRIx64, id);
    snprintf(self->channel, sizeof self->channel, CHANNEL_NUDGE "%016" PRIx64, id);
}

registry *redis_registry_create(uv_loop_t *loop, const redis_registry_settings *settings,
                                wire_error *error)
{
    uint64_t id = 0;
    if (uv_random(NULL, NULL, &id, sizeof id, 0, NULL) != 0) {
        wire_fail(error, WIRE_CODE(LIMIT), "the server can get no random bytes for its id");
        return NULL;
    }
    redis_registry *self = calloc(1, sizeof *self);
    if (!self) {
        registry_fail_for_memory(error);
        return NULL;
    }
    self->base = (registry){
        .start = start, .standing = lease_standing, .renew = lease_renew, .close = close_registry};
    copy_settings(self, settings, id);
    add_timer(self, loop, &self->lease.timer);
    add_timer(self, loop, &self->holdings.timer);
    add_timer(self, loop, &self->errands.timer);
    holdings_init(self);
    inquiries_init(self);
    errands_init(self);
    if (add_links(self, loop))
        return &self->base;
    close_registry(&self->base);
    registry_fail_for_memory(error);
    return NULL;
}
