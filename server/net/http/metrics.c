// Writes the meters in Prometheus's text format. No label holds anything that a client chose.
#include "net/http/metrics.h"

#include <inttypes.h>

#include "net/http/http_draft.h"
#include "net/hub/hub_state.h"
#include "room/tick_clock.h"
#include "wire/text.h"

// The format

typedef struct family {
    FILE *out;
    const char *name;
} family;

static family begin(FILE *out, const char *type, const char *name, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (family){out, name};
}

static family counter(FILE *out, const char *name, const char *help)
{
    return begin(out, "counter", name, help);
}

static family gauge(FILE *out, const char *name, const char *help)
{
    return begin(out, "gauge", name, help);
}

static void put(family to, uint64_t value)
{
    fprintf(to.out, "%s %" PRIu64 "\n", to.name, value);
}

static void put_labelled(family to, const char *label, const char *word, uint64_t value)
{
    fprintf(to.out, "%s{%s=\"%s\"} %" PRIu64 "\n", to.name, label, word, value);
}

static double seconds(uint64_t duration_ns)
{
    return (double)duration_ns / (double)NS_PER_S;
}

static void put_histogram(FILE *out, const char *name, const char *help, const histogram *counted)
{
    begin(out, "histogram", name, help);
    uint64_t count = 0;
    for (size_t i = 0; i < HISTOGRAM_BOUND_COUNT; i++) {
        count += counted->buckets[i];
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, seconds(histogram_bounds_ns[i]),
                count);
    }
    count += counted->buckets[HISTOGRAM_BOUND_COUNT];
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    fprintf(out, "%s_sum %.9f\n", name, seconds(counted->sum_ns));
    fprintf(out, "%s_count %" PRIu64 "\n", name, count);
}

/// Zeros too, since a rate misses the first event of a series that was not there before it.
static void put_codes(family to, const code_counts *counts)
{
    const ProtobufCEnumDescriptor *codes = &orrery__v1__error_code__descriptor;
    for (int code = 1; code < METERED_CODE_COUNT; code++)
        if (protobuf_c_enum_descriptor_get_value(codes, code))
            put_labelled(to, "code", wire_enum_word(codes, code).text, counts->of[code]);
}

// The figures

static void write_rooms(FILE *out, const hub *owner)
{
    const room_meters *rooms = &owner->meters.rooms;
    const ProtobufCEnumDescriptor *states = &orrery__v1__room_state__descriptor;
    const family by_state = gauge(out, "orrery_rooms", "Open rooms.");
    for (int state = 1; state < METERED_STATE_COUNT; state++)
        if (protobuf_c_enum_descriptor_get_value(states, state))
            put_labelled(by_state, "state", wire_enum_word(states, state).text,
                         rooms->by_state[state]);
    put(gauge(out, "orrery_max_rooms", "The limit on rooms."), owner->limits.max_rooms);
    put(counter(out, "orrery_rooms_opened_total", "Rooms that have opened."), owner->rooms_opened);
    put(counter(out, "orrery_rooms_failed_total", "Rooms that could not go on."),
        owner->meters.failed_rooms);
    put(gauge(out, "orrery_players", "Players in all rooms."), rooms->players);
    put(gauge(out, "orrery_spectators", "Spectators in all rooms."), rooms->spectators);
    put(gauge(out, "orrery_bodies", "Bodies in all rooms."), rooms->bodies);
    put(gauge(out, "orrery_awake_bodies", "Bodies that are awake."), rooms->awake_bodies);
}

static void write_ticks(FILE *out, const meters *all)
{
    put_histogram(out, "orrery_step_duration_seconds",
                  "How long a running room took over a tick, with its commands and snapshots.",
                  &all->rooms.step_time);
    put_histogram(out, "orrery_tick_lateness_seconds",
                  "How long after it was due a running room began a tick.",
                  &all->rooms.tick_lateness);
    put(counter(out, "orrery_tick_overruns_total", "Ticks that ended after the next was due."),
        all->rooms.overruns);
    put(counter(out, "orrery_snapshots_sent_total", "Snapshots, once for each receiver."),
        all->sent_snapshots);
    put(counter(out, "orrery_snapshots_skipped_total",
                "Snapshots that were left out for a client who was behind."),
        all->rooms.skipped_snapshots);
}

static void write_storage(FILE *out, const hub *owner)
{
    const meters *all = &owner->meters;
    put_histogram(out, "orrery_storage_commit_seconds",
                  "How long a write that something waited for took to be safe.", &all->commit_time);
    put(counter(out, "orrery_storage_written_bytes_total",
                "Bytes that rooms have stored, before compression."),
        all->stored_bytes);
    put(counter(out, "orrery_storage_failures_total", "Writes that failed or were refused."),
        all->failed_commits);
    put(gauge(out, "orrery_storage_failing", "1 while nothing can be written."),
        owner->storage.is_failing);
    put(gauge(out, "orrery_stranded_rooms", "Stored rooms that cannot run."),
        owner->storage.stranded.count);
}

static void write_relay(FILE *out, const upstream *relay)
{
    if (!relay)
        return;
    put(gauge(out, "orrery_relay_unlinked_rooms", "Rooms that wait for the origin."),
        relay->unlinked_rooms);
    put(counter(out, "orrery_relay_drops_total", "Links to the origin that were lost or moved."),
        relay->drops);
    put(counter(out, "orrery_relay_snapshot_bytes_total", "Bytes of the origin's snapshots."),
        relay->snapshot_bytes);
}

static void write_cluster(FILE *out, const hub_cluster *node)
{
    if (!node->registry)
        return;
    const registry_standing standing = node->registry->standing(node->registry);
    put(gauge(out, "orrery_cluster_leased", "1 while this node's lease holds."),
        standing.is_leased);
    put(gauge(out, "orrery_cluster_redis_up", "1 while Redis answers."), !standing.is_away);
    put(gauge(out, "orrery_cluster_draining", "1 while this node takes no rooms."),
        node->drain.is_on);
    const family spare =
        gauge(out, "orrery_cluster_spare_cores", "Tick time that it offers to new rooms.");
    fprintf(out, "%s %.6f\n", spare.name,
            node->drain.is_on ? 0 : seconds(node->load.spare_us * NS_PER_US));
    const family rooms = counter(out, "orrery_cluster_rooms_total", "Rooms that changed nodes.");
    put_labelled(rooms, "event", "moved_out", node->meters.moved_out);
    put_labelled(rooms, "event", "moved_in", node->meters.moved_in);
    put_labelled(rooms, "event", "taken_over", node->meters.taken_over);
    put_labelled(rooms, "event", "lost", node->meters.lost);
    put(counter(out, "orrery_cluster_failed_moves_total", "Moves after which a room stayed here."),
        node->meters.failed_moves);
}

static void put_by_port(family to, uint64_t tcp, uint64_t http)
{
    put_labelled(to, "listener", "tcp", tcp);
    put_labelled(to, "listener", "http", http);
}

static void write_traffic(FILE *out, const metrics *self)
{
    const meters *all = &self->hub->meters;
    const family open = gauge(out, "orrery_connections", "Connections that speak the protocol.");
    put_labelled(open, "transport", "tcp", all->tcp_connections);
    put_labelled(open, "transport", "websocket", all->websocket_connections);
    put(gauge(out, "orrery_max_connections", "The limit on those connections."),
        self->hub->limits.max_connections);
    put_by_port(counter(out, "orrery_sockets_accepted_total", "Sockets that were accepted."),
                self->tcp->accepted, self->http->accepted);
    put_by_port(counter(out, "orrery_received_bytes_total", "Bytes read from sockets."),
                self->tcp->received_bytes, self->http->received_bytes);
    put_by_port(counter(out, "orrery_sent_bytes_total", "Bytes handed to sockets."),
                self->tcp->sent_bytes, self->http->sent_bytes);
}

static void write_refusals(FILE *out, const meters *all)
{
    put_codes(counter(out, "orrery_refusals_total", "Requests of the protocol that were refused."),
              &all->refusals);
    put_codes(counter(out, "orrery_http_refusals_total", "HTTP requests that were refused."),
              &all->http_refusals);
    put_codes(counter(out, "orrery_goodbyes_total", "Connections that the server ended."),
              &all->goodbyes);
}

static void write_process(FILE *out, const metrics *self)
{
    put_labelled(gauge(out, "orrery_build_info", "Always 1."), "version", ORRERY_VERSION, 1);
    put(gauge(out, "process_start_time_seconds", "When the server started, since 1970."),
        (uint64_t)self->start_time_s);
    size_t resident_bytes = 0;
    if (uv_resident_set_memory(&resident_bytes) == 0)
        put(gauge(out, "process_resident_memory_bytes", "Memory in use."), resident_bytes);
    uv_rusage_t used;
    if (uv_getrusage(&used) != 0)
        return;
    const family spent = counter(out, "process_cpu_seconds_total", "User and system time.");
    fprintf(out, "%s %.6f\n", spent.name,
            (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                seconds((uint64_t)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * NS_PER_US));
}

static void on_scrape(void *user, http_request *request)
{
    const metrics *self = user;
    http_draft draft;
    if (http_draft_open(&draft)) {
        write_rooms(draft.out, self->hub);
        write_ticks(draft.out, &self->hub->meters);
        write_storage(draft.out, self->hub);
        write_relay(draft.out, self->hub->upstream);
        write_cluster(draft.out, &self->hub->cluster);
        write_traffic(draft.out, self);
        write_refusals(draft.out, &self->hub->meters);
        write_process(draft.out, self);
    }
    http_draft_send(&draft, request, 200, "text/plain; version=0.0.4; charset=utf-8");
}

bool metrics_add_route(metrics *self, http_server *server)
{
    static const http_route route = {"/metrics", "GET, HEAD", on_scrape};
    return http_add_routes(server, &route, 1, self);
}
