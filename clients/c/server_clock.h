// Estimates the server's clock, and from that the room's tick, out of pings.
#ifndef ORRERY_CLIENT_SERVER_CLOCK_H
#define ORRERY_CLIENT_SERVER_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum {
    /// Eight seconds of them.
    SERVER_CLOCK_SAMPLES = 32
};

/// One ping and its answer.
typedef struct clock_sample {
    uint64_t sent_us, server_us, received_us;
    uint64_t tick;
    /// Whether the room's clock ran, and if so how long ago `tick` was due.
    bool running;
    uint32_t tick_age_us;
} clock_sample;

typedef struct server_clock {
    uint32_t tick_rate, count;
    /// Newest first.
    clock_sample samples[SERVER_CLOCK_SAMPLES];
    /// The room was at `anchor_tick` at `anchor_us` on our clock, and goes on at `pace`.
    double anchor_tick, pace;
    uint64_t anchor_us;
    double round_trip_s;
    /// How long a message may take to reach the server, as nearly all do.
    double safe_delay_s;
} server_clock;

/// Makes a first guess from the reply to a join, which has no server's time and no age.
void server_clock_start(server_clock *clock, uint32_t tick_rate, const clock_sample *join);

void server_clock_add(server_clock *clock, const clock_sample *pong);

/// A snapshot tells of a pause, a step or a resumption sooner than a ping.
void server_clock_observe(server_clock *clock, uint64_t tick, bool paused, uint64_t arrival_us);

/// The room's tick `later_s` after `now_us`.
double server_clock_tick(const server_clock *clock, uint64_t now_us, double later_s);

#endif
