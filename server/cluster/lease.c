// Keeps this node's lease, and knows by its own clock whether it still holds.
#include <string.h>

#include "cluster/keys.h"
#include "cluster/registry_state.h"

#define RENEWALS_PER_LEASE 6
/// This node counts on a hundredth less, which is far more than two clocks' rates differ by.
#define SAFE_NS_PER_LEASE_MS 990000
/// A new room is reckoned to cost what the node's others do, but no less than a thousandth of a
/// core, so that a burst spreads, and no more than a fiftieth, so that one giant skews little.
#define MIN_ROOM_COST_US 1000
#define MAX_ROOM_COST_US 20000
/// Between renewals that come early, to get on with clearing or with arrivals.
#define HURRIED_PERIOD_MS 2

static void renew(uv_timer_t *timer);

uint32_t lease_period_ms(const redis_registry *self)
{
    return self->lease_ms / RENEWALS_PER_LEASE;
}

registry_standing lease_standing(const registry *base)
{
    const lease_state *lease = &((const redis_registry *)base)->lease;
    return (registry_standing){.is_leased = uv_hrtime() < lease->leased_until_ns,
                               .is_away = lease->is_away,
                               .is_settled = lease->is_settled,
                               .trouble = lease->is_away ? &lease->trouble : NULL};
}

bool lease_check_current(redis_registry *self, wire_error *error)
{
    if (self->is_closed)
        return registry_fail_for_closing(error);
    return self->lease.is_current || script_fail(self, NULL, NULL, error);
}

static void tell_of_change(redis_registry *self)
{
    const registry_standing now = lease_standing(&self->base), told = self->lease.told;
    self->lease.told = now;
    if (self->listener.changed && (now.is_leased != told.is_leased || now.is_away != told.is_away ||
                                   now.is_settled != told.is_settled))
        self->listener.changed(self->listener.user);
}

void lease_take_effect(redis_registry *self)
{
    lease_state *lease = &self->lease;
    if (self->is_closed || !lease->is_current || self->holdings.doubtful_count > 0)
        return;
    if (lease->is_away || lease->leased_until_ns == 0)
        log_line(self->log, LOG_INFO, "node %s has its lease from Redis at %s", self->name,
                 self->url.shown);
    // The listener may have seen it lapse.
    lease->told.is_leased &= uv_hrtime() < lease->leased_until_ns;
    lease->leased_until_ns = lease->granted_until_ns;
    lease->is_away = lease->is_entering = false;
    link_mark_well(self->link);
    tell_of_change(self);
}

// Renewing

static void schedule(redis_registry *self, bool is_hurried, uint64_t unsettled_ms)
{
    uint64_t wait_ms = is_hurried ? HURRIED_PERIOD_MS : lease_period_ms(self);
    if (unsettled_ms > 0 && unsettled_ms < wait_ms)
        wait_ms = unsettled_ms;
    uv_timer_start(&self->lease.timer, renew, wait_ms, 0);
}

/// A renewal whose reply was lost may have said that rooms were in doubt, so a new link doubts too.
static void note_renewal(redis_registry *self, uint64_t era, bool is_in_doubt)
{
    lease_state *lease = &self->lease;
    const bool has_restarted = lease->era != 0 && era != lease->era;
    if (has_restarted)
        log_line(self->log, LOG_WARNING, "Redis at %s has restarted or been emptied",
                 self->url.shown);
    else if (is_in_doubt)
        lease->leased_until_ns = 0;
    if (has_restarted || is_in_doubt || !lease->is_current) {
        lease->is_entering = true;
        holdings_doubt_all(self);
    }
    lease->era = era;
    lease->is_current = true;
    lease->granted_until_ns = lease->sent_ns + (uint64_t)self->lease_ms * SAFE_NS_PER_LEASE_MS;
}

static void after_renewal(void *user, const redisReply *reply, const wire_error *failure)
{
    enum {
        ERA,
        IN_DOUBT,
        UNSETTLED_MS,
        WORK_REMAINS,
        HAS_MAIL,
        ARRIVAL_COUNT,
        ARRIVALS
    };
    redis_registry *self = user;
    lease_state *lease = &self->lease;
    lease->is_renewing = false;
    if (self->is_closed)
        return;
    if (failure) {
        wire_error words;
        link_fail(self->link, script_explain(reply, failure, &words));
        return;
    }
    const uint64_t unsettled_ms = reply_number(reply_at(reply, UNSETTLED_MS));
    lease->is_settled = unsettled_ms == 0;
    const bool was_leased = lease_standing(&self->base).is_leased;
    note_renewal(self, reply_number(reply_at(reply, ERA)), reply_number(reply_at(reply, IN_DOUBT)));
    lease->told.is_leased &= was_leased && lease->leased_until_ns != 0;
    schedule(self, lease->wants_renewal || reply_number(reply_at(reply, WORK_REMAINS)),
             unsettled_ms);
    holdings_flush(self);
    holdings_send_statuses(self);
    if (reply_number(reply_at(reply, HAS_MAIL)))
        errands_read_inbox(self);
    lease_take_effect(self);
    // The listener must first hear that it has lost a room that now comes back to it.
    if (!lease->is_entering)
        arrivals_take(self, reply_at(reply, ARRIVALS),
                      reply_number(reply_at(reply, ARRIVAL_COUNT)));
}

static uint64_t room_cost_us(const redis_registry *self, const registry_load *load)
{
    const uint64_t mean_us = self->holdings.count ? load->busy_us / self->holdings.count : 0;
    if (mean_us > MAX_ROOM_COST_US)
        return MAX_ROOM_COST_US;
    return mean_us < MIN_ROOM_COST_US ? MIN_ROOM_COST_US : mean_us;
}

static void add_text_field(redis_command *command, const char *name, const char *text)
{
    command_add(command, name);
    command_add(command, text);
}

static void add_number_field(redis_command *command, const char *name, uint64_t number)
{
    command_add(command, name);
    command_add_number(command, number);
}

static redis_command write_renewal(redis_registry *self)
{
    const registry_load load = self->listener.measure(self->listener.user);
    self->base.node.is_draining = load.is_draining;
    redis_command command = script_command(self, self->link, "renew");
    command_add_number(&command, CLUSTER_FORMAT);
    command_add(&command, self->lease.run);
    command_add_number(&command, self->lease_ms);
    command_add_number(&command, self->claim_ms);
    command_add_number(&command, self->holdings.arrival_count < MAX_ARRIVALS ? MAX_ARRIVALS : 0);
    add_text_field(&command, "name", self->name);
    add_text_field(&command, "address", self->address);
    add_text_field(&command, "url", self->websocket_url);
    add_number_field(&command, "draining", load.is_draining);
    add_number_field(&command, "max_rooms", load.max_rooms);
    add_number_field(&command, "spare", load.spare_us);
    add_number_field(&command, "cost", room_cost_us(self, &load));
    return command;
}

/// Nothing else shows that the other two links have been cut, or keeps them from seeming idle.
static void ping(redis_link *link)
{
    redis_command command = COMMAND_OF("PING");
    wire_error ignored;
    link_send(link, &command, NULL, NULL, &ignored);
}

static void renew(uv_timer_t *timer)
{
    redis_registry *self = timer->data;
    lease_state *lease = &self->lease;
    if (!lease->run[0] || lease->is_renewing)
        return;
    redis_command command = write_renewal(self);
    lease->sent_ns = uv_hrtime();
    lease->wants_renewal = false;
    wire_error error;
    lease->is_renewing = link_send(self->link, &command, after_renewal, self, &error);
    if (!lease->is_renewing) {
        link_fail(self->link, &error);
        return;
    }
    ping(self->errand_link);
    ping(self->nudge_link);
}

void lease_renew(registry *base)
{
    redis_registry *self = (redis_registry *)base;
    self->lease.wants_renewal = true;
    if (!self->is_closed && !self->lease.is_renewing)
        uv_timer_start(&self->lease.timer, renew, 0, 0);
}

// The link

static void after_info(void *user, const redisReply *reply, const wire_error *failure)
{
    redis_registry *self = user;
    wire_error error;
    if (self->is_closed)
        return;
    if (failure)
        link_fail(self->link, failure);
    else if (!fitness_check(self, reply_text(reply) ? reply_text(reply) : "", &error))
        link_fail(self->link, &error);
    else
        renew(&self->lease.timer);
}

void lease_link_up(void *user)
{
    redis_registry *self = user;
    redis_command command = COMMAND_OF("INFO");
    wire_error error;
    if (!link_send(self->link, &command, after_info, self, &error))
        link_fail(self->link, &error);
}

void lease_link_down(void *user, bool is_away, const wire_error *cause)
{
    redis_registry *self = user;
    lease_state *lease = &self->lease;
    lease->is_current = false;
    lease->run[0] = '\0';
    if (!is_away)
        return;
    if (!lease->is_away || strcmp(lease->trouble.message, cause->message) != 0)
        log_line(self->log, LOG_ERROR, "%s", cause->message);
    lease->is_away = true;
    lease->trouble = *cause;
    tell_of_change(self);
}
