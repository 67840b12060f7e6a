// Feeds the server's clock and the driver from the connection, and reports the time.
#include <stdlib.h>

#include "connection.h"
#include "driver.h"

#define PING_INTERVAL_US 250000
// The first few go quickly, so that the estimate is good within a second.
#define FIRST_PING_INTERVAL_US 50000
#define FIRST_PINGS 8
// Beyond it a double cannot count ticks, and no real room gets there.
#define LAST_TICK 0x1p53

void timing_release(client_timing *timing)
{
    free(timing->driver);
    timing->driver = NULL;
}

static void on_joined(client_timing *timing, const Orrery__V1__Joined *joined, clock_sample sample)
{
    sample.tick = joined->room->tick;
    sample.running = joined->room->state != ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED;
    timing_release(timing);
    *timing = (client_timing){.quantum = joined->precision ? joined->precision->position : 0};
    if (joined->n_gravity == 3)
        timing->gravity = vector_read(joined->gravity);
    server_clock_start(&timing->clock, joined->room->tick_rate, &sample);
}

void timing_on_reply(orr_client *client, const Orrery__V1__Reply *reply, uint64_t request,
                     uint64_t sent_us)
{
    client_timing *timing = &client->timing;
    clock_sample sample = {
        .sent_us = sent_us, .received_us = client->received_us, .tick = reply->tick};
    if (sample.received_us < sent_us)
        sample.sent_us = sample.received_us;
    if (!client->mirror.name)
        return;
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_JOINED && reply->joined->room) {
        on_joined(timing, reply->joined, sample);
    } else if (reply->result_case == ORRERY__V1__REPLY__RESULT_PONG && reply->has_tick) {
        sample.server_us = reply->pong->server_time_us;
        sample.running = reply->pong->has_tick_age_us;
        sample.tick_age_us = reply->pong->tick_age_us;
        server_clock_add(&timing->clock, &sample);
    } else if (timing->driver) {
        predictor_answer(&timing->driver->predictor, request, reply->tick,
                         reply->result_case != ORRERY__V1__REPLY__RESULT_ERROR);
    }
}

void timing_on_snapshot(orr_client *client, const Orrery__V1__Snapshot *snapshot)
{
    server_clock_observe(&client->timing.clock, snapshot->tick, snapshot->paused,
                         client->received_us);
    // One that was made since the rejoin rests on the old mirror, which a crash may have undone.
    if (!client->stay.streaming)
        timing_release(&client->timing);
    if (client->timing.driver)
        driver_on_snapshot(client, snapshot);
}

const orr_client_time *orr_client_sync(orr_client *client, uint64_t now_us)
{
    client_timing *timing = &client->timing;
    const server_clock *clock = &timing->clock;
    if (!client->mirror.name)
        return NULL;
    if (client->phase == PHASE_OPEN && now_us >= timing->ping_due_us) {
        timing->ping_due_us =
            now_us + (clock->count < FIRST_PINGS ? FIRST_PING_INTERVAL_US : PING_INTERVAL_US);
        client_keep_alive(client);
    }
    orr_client_time *time = &timing->time;
    time->tick = fmax(server_clock_tick(clock, now_us, 0), (double)client->mirror.tick);
    time->command_tick = (uint64_t)fmin(
        fmax(server_clock_tick(clock, now_us, clock->safe_delay_s), time->tick), LAST_TICK);
    time->pace = clock->pace;
    time->round_trip_us = (uint64_t)llround(clock->round_trip_s * 1e6);
    time->interpolation_delay_us = render_clock_delay_us(&client->mirror.clock);
    return time;
}
