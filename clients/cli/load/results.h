// What a load run measured, and its report.
#ifndef ORRERY_CLI_LOAD_RESULTS_H
#define ORRERY_CLI_LOAD_RESULTS_H

#include <stdbool.h>

#include "histogram.h"

typedef struct load_results {
    double seconds;
    uint32_t rooms, clients, players;
    /// Ticks a second: what the scene asks for, and what the rooms achieved.
    double target_tick_rate, mean_tick_rate, worst_tick_rate;
    uint64_t overruns;
    /// Over all rooms, at the end.
    uint64_t bodies, awake_bodies;
    double mean_step_time_us;
    uint64_t snapshots, snapshot_bytes;
    uint64_t pings, commands, refused;
    /// Commands that have had no reply, or one that does not say whether they applied.
    uint64_t unanswered;
    /// Each counts once for each client that it befell.
    uint64_t reconnects, moves, seats_lost;
    /// In microseconds.
    histogram snapshot_gap, ping, command_to_reply, command_to_snapshot;
} load_results;

void print_results(const load_results *results, bool json);

#endif
