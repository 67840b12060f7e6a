// What a load run measured, and its report.
#include "results.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *name;
    uint32_t per_mille;
} percentiles[] = {{"p50", 500}, {"p90", 900}, {"p99", 990}, {"p999", 999}, {"max", 1000}};
#define PERCENTILES (sizeof percentiles / sizeof *percentiles)

static void print_latency(const char *key, const char *label, const histogram *samples, bool json)
{
    if (json)
        printf(",\"%s\":{\"count\":%" PRIu64, key, samples->count);
    else
        printf("%-20s%10" PRIu64, label, samples->count);
    for (size_t i = 0; i < PERCENTILES; i++) {
        char ms[32];
        snprintf(ms, sizeof ms, "%.3f",
                 (double)histogram_percentile(samples, percentiles[i].per_mille) / 1e3);
        if (json)
            printf(",\"%s\":%s", percentiles[i].name, samples->count > 0 ? ms : "null");
        else
            printf("%10s", samples->count > 0 ? ms : "-");
    }
    putchar(json ? '}' : '\n');
}

static void print_totals_as_json(const load_results *r)
{
    printf("{\"seconds\":%.3f,\"rooms\":%" PRIu32 ",\"clients\":%" PRIu32 ",\"players\":%" PRIu32
           ",\"bodies\":%" PRIu64 ",\"awake_bodies\":%" PRIu64,
           r->seconds, r->rooms, r->clients, r->players, r->bodies, r->awake_bodies);
    printf(",\"tick_rate\":{\"target\":%g,\"mean\":%.2f,\"worst\":%.2f},\"overruns\":%" PRIu64
           ",\"step_time_us\":%.0f",
           r->target_tick_rate, r->mean_tick_rate, r->worst_tick_rate, r->overruns,
           r->mean_step_time_us);
    printf(",\"snapshots_per_second\":%.1f,\"bytes_per_second\":%.0f,\"pings\":%" PRIu64
           ",\"commands\":%" PRIu64 ",\"refused\":%" PRIu64 ",\"reconnects\":%" PRIu64,
           (double)r->snapshots / r->seconds, (double)r->snapshot_bytes / r->seconds, r->pings,
           r->commands, r->refused, r->reconnects);
    printf(",\"unanswered\":%" PRIu64 ",\"moves\":%" PRIu64 ",\"seats_lost\":%" PRIu64,
           r->unanswered, r->moves, r->seats_lost);
}

static void print_totals_as_text(const load_results *r)
{
    double snapshot_rate = (double)r->snapshots / r->seconds;
    printf("measured    %.1f s\n", r->seconds);
    printf("rooms       %" PRIu32 ", with %" PRIu64 " bodies, %" PRIu64 " awake\n", r->rooms,
           r->bodies, r->awake_bodies);
    printf("clients     %" PRIu32 ", of which %" PRIu32 " play; %" PRIu64 " reconnects, %" PRIu64
           " moves, %" PRIu64 " seats lost\n",
           r->clients, r->players, r->reconnects, r->moves, r->seats_lost);
    printf("tick rate   mean %.2f Hz, worst %.2f Hz, of %g Hz\n", r->mean_tick_rate,
           r->worst_tick_rate, r->target_tick_rate);
    printf("steps       %.3f ms each; %" PRIu64 " overruns\n", r->mean_step_time_us / 1e3,
           r->overruns);
    printf("snapshots   %.0f a second, %.1f for each client; %.3f MB a second\n", snapshot_rate,
           r->clients > 0 ? snapshot_rate / r->clients : 0,
           (double)r->snapshot_bytes / r->seconds / 1e6);
    printf("requests    %" PRIu64 " pings and %" PRIu64 " impulses; %" PRIu64 " refused, %" PRIu64
           " unanswered\n\n",
           r->pings, r->commands, r->refused, r->unanswered);
    printf("%-20s%10s%10s%10s%10s%10s%10s\n", "milliseconds", "samples", "50%", "90%", "99%",
           "99.9%", "max");
}

void print_results(const load_results *results, bool json)
{
    if (json)
        print_totals_as_json(results);
    else
        print_totals_as_text(results);
    print_latency("snapshot_gap_ms", "snapshot gap", &results->snapshot_gap, json);
    print_latency("ping_ms", "ping round trip", &results->ping, json);
    print_latency("command_to_reply_ms", "command to reply", &results->command_to_reply, json);
    print_latency("command_to_snapshot_ms", "command to snapshot", &results->command_to_snapshot,
                  json);
    if (json)
        puts("}");
}
