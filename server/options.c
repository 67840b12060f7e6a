// Turns the flags' values into options, and checks that they go together.
#include "options.h"

#include <strings.h>

#include "arguments.h"
#include "cluster/advertised.h"
#include "cores.h"
#include "store/store.h"

#define DAY_MS 86400000

static bool read_simd(arguments *self)
{
    static const char *const names[] = {[ORR_SIMD_SCALAR] = "scalar",
                                        [ORR_SIMD_SSE2] = "sse2",
                                        [ORR_SIMD_AVX2] = "avx2",
                                        [ORR_SIMD_NEON] = "neon"};
    const char *text = arguments_variable(self, "ORRERY_SIMD");
    if (!text)
        return true;
    orr_workspace_def def = orr_default_workspace();
    for (orr_simd simd = ORR_SIMD_SCALAR; simd <= ORR_SIMD_NEON; simd++)
        if (strcasecmp(text, names[simd]) == 0)
            def.simd = simd;
    if (def.simd == ORR_SIMD_AUTO)
        return usage_error(self->error, "ORRERY_SIMD: must be scalar, sse2, avx2 or neon, got %s",
                           wire_quote(text).text);
    orr_workspace *trial = NULL;
    const orr_status status = orr_workspace_create(&def, &trial, NULL);
    orr_workspace_destroy(trial);
    self->options->simd = def.simd;
    return status != ORR_INVALID ||
           usage_error(self->error, "ORRERY_SIMD: %s is not available on this processor", text);
}

static server_limits limits_from(const uint64_t *numbers)
{
    return (server_limits){
        .max_handshake_bytes = numbers[FLAG_MAX_HANDSHAKE_BYTES],
        .max_message_bytes = numbers[FLAG_MAX_MESSAGE_BYTES],
        .max_scene_bytes = numbers[FLAG_MAX_SCENE_BYTES],
        .handshake_timeout_ms = numbers[FLAG_HANDSHAKE_TIMEOUT_MS],
        .silence_timeout_ms = numbers[FLAG_SILENCE_TIMEOUT_MS],
        .max_command_rate = numbers[FLAG_MAX_COMMAND_RATE],
        .max_command_burst = numbers[FLAG_MAX_COMMAND_BURST],
        .max_queue_bytes = numbers[FLAG_MAX_QUEUE_BYTES],
        .max_rooms = numbers[FLAG_MAX_ROOMS],
        .max_connections = numbers[FLAG_MAX_CONNECTIONS],
        .max_user_connections = numbers[FLAG_MAX_USER_CONNECTIONS],
        .world = {.max_bodies = (uint32_t)numbers[FLAG_MAX_BODIES],
                  .max_triangles = numbers[FLAG_MAX_TRIANGLES],
                  .max_memory_bytes = numbers[FLAG_MAX_ROOM_BYTES],
                  .max_tick_rate = (uint32_t)numbers[FLAG_MAX_TICK_RATE],
                  .max_bounds_m = (double)numbers[FLAG_MAX_BOUNDS],
                  .max_speed_m_s = (double)numbers[FLAG_MAX_SPEED],
                  .max_rules_instructions = numbers[FLAG_MAX_RULES_INSTRUCTIONS],
                  .max_rules_bytes = numbers[FLAG_MAX_RULES_BYTES]},
    };
}

/// Whoever leaves one port to the system, as tests do, wants no fixed one beside it.
static bool read_http_address(arguments *self)
{
    options *wanted = self->options;
    wanted->http_port_is_default =
        self->texts[FLAG_HTTP_PORT] == flags[FLAG_HTTP_PORT].default_text;
    const uint64_t port = self->numbers[FLAG_PORT], http_port = self->numbers[FLAG_HTTP_PORT];
    wanted->http_address = wanted->address;
    address_set_port(&wanted->http_address,
                     wanted->http_port_is_default && port == 0 ? 0 : (uint16_t)http_port);
    return wanted->http_port_is_default || port == 0 || port != http_port ||
           usage_error(self->error, "--port and --http-port must differ");
}

static bool read_address(arguments *self)
{
    const char *host = self->texts[FLAG_BIND];
    address *where = &self->options->address;
    if (!address_parse(host, (uint16_t)self->numbers[FLAG_PORT], where))
        return usage_error(self->error,
                           "--bind: must be an IPv4 or IPv6 address, or localhost, got %s",
                           wire_quote(host).text);
    if (!address_is_loopback(where) && !self->numbers[FLAG_INSECURE] &&
        !self->texts[FLAG_SECRET_FILE])
        return usage_error(
            self->error,
            "--bind: other machines could reach %s, and with no authentication "
            "they could %s every room; add --secret-file, or --insecure to allow that",
            wire_quote(host).text, self->options->origin ? "watch" : "control");
    return true;
}

static bool read_origin(arguments *self)
{
    options *wanted = self->options;
    wanted->origin = self->texts[FLAG_ORIGIN];
    wanted->origin_token_path = self->texts[FLAG_ORIGIN_TOKEN_FILE];
    return self->command->use != FOR_RELAYING || wanted->origin ||
           usage_error(self->error, "relay needs --origin HOST:PORT");
}

static bool read_redis(arguments *self)
{
    if (!self->texts[FLAG_REDIS])
        return true;
    redis_url *url = wire_arena_allocate(&self->options->arena, 1, sizeof *url);
    if (!url)
        return usage_error(self->error, "out of memory");
    self->options->cluster.redis = url;
    return redis_url_parse(self->texts[FLAG_REDIS], url, self->error) ||
           wire_error_in_source(self->error, flags[FLAG_REDIS].name);
}

static bool read_storage(arguments *self)
{
    options *wanted = self->options;
    wanted->data_path = self->texts[FLAG_DATA];
    wanted->record = self->numbers[FLAG_RECORD];
    wanted->keep_recordings_ms = self->numbers[FLAG_KEEP_RECORDINGS_DAYS] * DAY_MS;
    wanted->keep_recordings_bytes = self->numbers[FLAG_KEEP_RECORDINGS_BYTES];
    if (!read_redis(self))
        return false;
    if (wanted->data_path)
        return wanted->data_path[0] || usage_error(self->error, "--data needs a value: DIR");
    if (wanted->mode == MODE_IMPORT || wanted->mode == MODE_BACKUP)
        return usage_error(self->error, "%s needs --data DIR", self->command->name);
    const bool archives = self->command->use == FOR_ARCHIVING;
    return wanted->cluster.redis || !(archives || wanted->record) ||
           usage_error(self->error, "%s needs --data DIR or --redis URL",
                       archives ? self->command->name : "--record");
}

static bool check_node_flag(arguments *self, flag_id id, bool (*check)(const char *, wire_error *))
{
    if (!self->texts[id])
        return true;
    if (!self->texts[FLAG_REDIS])
        return usage_error(self->error, "%s needs --redis URL", flags[id].name);
    return check(self->texts[id], self->error) || wire_error_in_source(self->error, flags[id].name);
}

static bool read_cluster(arguments *self)
{
    cluster_options *node = &self->options->cluster;
    node->node = self->texts[FLAG_NODE];
    node->advertised_address = self->texts[FLAG_ADVERTISE];
    node->advertised_url = self->texts[FLAG_ADVERTISE_URL];
    node->lease_ms = (uint32_t)self->numbers[FLAG_LEASE_MS];
    return check_node_flag(self, FLAG_NODE, advertised_check_name) &&
           check_node_flag(self, FLAG_ADVERTISE, advertised_check_address) &&
           check_node_flag(self, FLAG_ADVERTISE_URL, advertised_check_url);
}

static bool read_operands(arguments *self)
{
    options *wanted = self->options;
    if (self->operand_count < self->command->operand_count)
        return usage_error(self->error, "%s needs %s", self->command->name,
                           self->command->operands);
    const char *first = self->operands[0];
    tape_id id;
    wire_error ignored;
    if (wanted->mode == MODE_SIMULATE) {
        wanted->scene_path = first;
    } else if (wanted->mode == MODE_EXPORT) {
        wanted->recording = first;
        wanted->file_path = self->operands[1];
    } else if (wanted->mode == MODE_VERIFY && (wanted->data_path || wanted->cluster.redis) &&
               tape_id_parse(first, &id, &ignored)) {
        // By its form, since ORRERY_DATA may be set by one who verifies a file.
        wanted->recording = first;
    } else {
        wanted->file_path = first;
    }
    return true;
}

bool options_parse(options *self, int argc, char *const *argv, char *const *environment,
                   wire_error *error)
{
    *self = (options){.arena = {.limit_bytes = SIZE_MAX}};
    arguments reading = {.options = self, .error = error, .environment = environment};
    if (!arguments_gather(&reading, argc, argv))
        return false;
    if (self->mode == MODE_HELP || self->mode == MODE_VERSION)
        return true;
    if (!read_simd(&reading))
        return false;

    const uint64_t *numbers = reading.numbers;
    self->threads = numbers[FLAG_THREADS] ? (uint32_t)numbers[FLAG_THREADS]
                                          : cores_within_quota(uv_available_parallelism(), "");
    self->limits = limits_from(numbers);
    self->secret_path = reading.texts[FLAG_SECRET_FILE];
    self->ticks = numbers[FLAG_TICKS];
    self->every = numbers[FLAG_EVERY];
    self->events = numbers[FLAG_EVENTS];
    if (!read_storage(&reading) || !read_operands(&reading) || !read_origin(&reading))
        return false;
    if (self->mode == MODE_SERVE)
        return read_address(&reading) && read_http_address(&reading) && read_cluster(&reading);
    return self->mode != MODE_SIMULATE || reading.texts[FLAG_TICKS] ||
           usage_error(error, "simulate needs --ticks N");
}

void options_release(options *self)
{
    wire_arena_release(&self->arena);
}
