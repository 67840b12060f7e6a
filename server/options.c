// Gathers each flag's value from the command line, the environment or its default.
#include "options.h"

#include <string.h>
#include <strings.h>

#include "cluster/advertised.h"
#include "cores.h"
#include "flags.h"
#include "net/hub/directory.h"
#include "store/store.h"

#define usage_error(error, ...) wire_fail(error, WIRE_CODE(INVALID), __VA_ARGS__)

#define DAY_MS 86400000
#define MAX_OPERANDS 2

typedef struct command {
    const char *name;
    program_mode mode;
    flag_use use;
    size_t operand_count;
    const char *operands;
} command;

static const command serving = {"serving", MODE_SERVE, FOR_SERVING, 0, NULL};

static const command commands[] = {
    {"relay", MODE_SERVE, FOR_RELAYING, 0, NULL},
    {"simulate", MODE_SIMULATE, FOR_SIMULATING, 1, "a scene file"},
    {"recordings", MODE_RECORDINGS, FOR_ARCHIVING, 0, NULL},
    {"export", MODE_EXPORT, FOR_ARCHIVING, 2, "a recording's id and a file to write"},
    {"import", MODE_IMPORT, FOR_ARCHIVING, 1, "an exported file"},
    {"verify", MODE_VERIFY, FOR_VERIFYING, 1, "an exported file, or --data DIR and an id"},
    {"backup", MODE_BACKUP, FOR_ARCHIVING, 1, "a new folder to write"},
};

typedef struct parser {
    const command *command;
    const char *operands[MAX_OPERANDS];
    size_t operand_count;
    options *options;
    wire_error *error;
    char *const *environment;
    /// Null for a flag that has no value.
    const char *texts[FLAG_COUNT];
    uint64_t numbers[FLAG_COUNT];
} parser;

/// An empty variable counts as unset.
static const char *find_variable(const parser *self, const char *name)
{
    const size_t length = strlen(name);
    for (char *const *each = self->environment; *each; each++)
        if (strncmp(*each, name, length) == 0 && (*each)[length] == '=' && (*each)[length + 1])
            return *each + length + 1;
    return NULL;
}

static bool is_in_use(const parser *self, flag_id id)
{
    return flags[id].use & self->command->use;
}

// Lists

static file_options *list_for(options *wanted, flag_id id)
{
    if (id == FLAG_ROOM)
        return &wanted->rooms;
    return id == FLAG_TEMPLATE ? &wanted->templates : &wanted->scripts;
}

static bool make_room_in(file_options *list, wire_arena *arena)
{
    if (list->count < list->capacity)
        return true;
    list->capacity = 2 * list->capacity + 4;
    file_option *items = wire_arena_allocate(arena, list->capacity, sizeof *items);
    for (size_t i = 0; items && i < list->count; i++)
        items[i] = list->items[i];
    list->items = items;
    return items;
}

/// Cuts `text` at its equals sign.
static bool add_named_scene(file_options *list, const char *kind, char *text, wire_error *error)
{
    char *equals = strchr(text, '=');
    if (!equals || equals[1] == '\0')
        return usage_error(error, "must be NAME=SCENE, such as arena=arena.json, got %s",
                           wire_quote(text).text);
    *equals = '\0';
    if (!directory_check_name(text, error))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, text) == 0)
            return usage_error(error, "two %s are named %s", kind, wire_quote(text).text);
    list->items[list->count++] = (file_option){text, equals + 1};
    return true;
}

static bool add_to_guard(parser *self, flag_id id, const char *source, char *text)
{
    http_guard *guard = &self->options->guard;
    text_list *list = id == FLAG_ALLOW_HOST ? &guard->hosts : &guard->origins;
    if (!(id == FLAG_ALLOW_HOST ? http_guard_read_host(text, self->error)
                                : http_guard_read_origin(text, self->error)))
        return wire_error_in_source(self->error, source);
    const char **items = wire_arena_allocate(&self->options->arena, list->count + 1, sizeof *items);
    if (!items)
        return usage_error(self->error, "out of memory");
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count++] = text;
    list->items = items;
    return true;
}

static bool add_to_list(parser *self, flag_id id, const char *source, const char *text,
                        size_t length)
{
    char *copy = wire_arena_allocate(&self->options->arena, length + 1, 1);
    if (!copy)
        return usage_error(self->error, "out of memory");
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (id == FLAG_ALLOW_HOST || id == FLAG_ALLOW_ORIGIN)
        return add_to_guard(self, id, source, copy);
    file_options *list = list_for(self->options, id);
    if (!make_room_in(list, &self->options->arena))
        return usage_error(self->error, "out of memory");
    if (id != FLAG_RULES)
        return add_named_scene(list, id == FLAG_ROOM ? "rooms" : "templates", copy, self->error) ||
               wire_error_in_source(self->error, source);
    list->items[list->count++] = (file_option){.path = copy};
    return true;
}

static bool add_each_to_list(parser *self, flag_id id, const char *source, const char *list)
{
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (!add_to_list(self, id, source, list, length))
            return false;
    }
    return true;
}

// The command line

/// A URL that has gone astray may hold a password.
static wire_quoted quote_argument(const char *argument)
{
    const char *scheme_end = strstr(argument, "://");
    if (!scheme_end || !strchr(scheme_end, '@'))
        return wire_quote(argument);
    char start[sizeof(wire_quoted)];
    snprintf(start, sizeof start, "%.*s://...", (int)(scheme_end - argument), argument);
    return wire_quote(start);
}

static bool set_flag(parser *self, flag_id id, const char *source, const char *text)
{
    self->texts[id] = text;
    return flags[id].kind == FLAG_IS_TEXT || flags[id].kind == FLAG_IS_LIST ||
           flag_read(&flags[id], source, text, &self->numbers[id], self->error);
}

/// `next` is the following argument, or null. Sets `*took_next` if that was the flag's value.
static bool read_flag(parser *self, const char *argument, const char *next, bool *took_next)
{
    const size_t length = strcspn(argument, "=");
    flag_id id = 0;
    while (id < FLAG_COUNT &&
           (strncmp(flags[id].name, argument, length) != 0 || flags[id].name[length] != '\0'))
        id++;
    if (id == FLAG_COUNT)
        return usage_error(self->error, "unknown flag %s", quote_argument(argument).text);
    const char *name = flags[id].name;
    if (!is_in_use(self, id) && flags[id].use == FOR_RELAYING)
        return usage_error(self->error, "%s is only for relay", name);
    if (!is_in_use(self, id))
        return flags[id].use == FOR_SIMULATING
                   ? usage_error(self->error, "%s is only for simulate", name)
                   : usage_error(self->error, "%s is not for %s", name, self->command->name);

    const char *text = "true";
    if (argument[length] == '=') {
        text = argument + length + 1;
    } else if (flags[id].kind != FLAG_IS_SWITCH) {
        if (!next)
            return usage_error(self->error, "%s needs a value: %s", name, flags[id].placeholder);
        text = next;
        *took_next = true;
    }
    if (flags[id].kind == FLAG_IS_LIST && !add_to_list(self, id, name, text, strlen(text)))
        return false;
    return set_flag(self, id, name, text);
}

static const command *find_command(const char *name)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return &serving;
}

static bool read_arguments(parser *self, int argc, char *const *argv)
{
    options *wanted = self->options;
    self->command = find_command(argc > 1 ? argv[1] : "");
    wanted->mode = self->command->mode;
    const bool is_serving = self->command == &serving;
    for (int i = is_serving ? 1 : 2; i < argc; i++) {
        const char *argument = argv[i];
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            wanted->mode = MODE_HELP;
            return true;
        }
        if (strcmp(argument, "--version") == 0) {
            wanted->mode = MODE_VERSION;
            return true;
        }
        if (argument[0] == '-') {
            bool took_next = false;
            if (!read_flag(self, argument, i + 1 < argc ? argv[i + 1] : NULL, &took_next))
                return false;
            i += took_next;
        } else if (self->operand_count < self->command->operand_count) {
            self->operands[self->operand_count++] = argument;
        } else if (is_serving && find_command(argument) != &serving) {
            return usage_error(self->error, "%s must come before any flag", argument);
        } else {
            return usage_error(self->error, "unexpected argument %s%s",
                               quote_argument(argument).text,
                               is_serving ? "; to serve a scene, use --room NAME=SCENE" : "");
        }
    }
    return true;
}

// The environment and the defaults

static bool fill_in_flag(parser *self, flag_id id)
{
    const variable_name variable = flag_variable(&flags[id]);
    const char *text = is_in_use(self, id) ? find_variable(self, variable.text) : NULL;
    if (text && flags[id].kind == FLAG_IS_LIST)
        return add_each_to_list(self, id, variable.text, text);
    if (!text)
        text = flags[id].default_text;
    return !text || set_flag(self, id, variable.text, text);
}

static bool read_simd(parser *self)
{
    static const char *const names[] = {[ORR_SIMD_SCALAR] = "scalar",
                                        [ORR_SIMD_SSE2] = "sse2",
                                        [ORR_SIMD_AVX2] = "avx2",
                                        [ORR_SIMD_NEON] = "neon"};
    const char *text = find_variable(self, "ORRERY_SIMD");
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

// The result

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
static bool read_http_address(parser *self)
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

static bool read_address(parser *self)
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

static bool read_origin(parser *self)
{
    options *wanted = self->options;
    wanted->origin = self->texts[FLAG_ORIGIN];
    wanted->origin_token_path = self->texts[FLAG_ORIGIN_TOKEN_FILE];
    return self->command->use != FOR_RELAYING || wanted->origin ||
           usage_error(self->error, "relay needs --origin HOST:PORT");
}

static bool read_redis(parser *self)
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

static bool read_storage(parser *self)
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

static bool check_node_flag(parser *self, flag_id id, bool (*check)(const char *, wire_error *))
{
    if (!self->texts[id])
        return true;
    if (!self->texts[FLAG_REDIS])
        return usage_error(self->error, "%s needs --redis URL", flags[id].name);
    return check(self->texts[id], self->error) || wire_error_in_source(self->error, flags[id].name);
}

static bool read_cluster(parser *self)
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

static bool read_operands(parser *self)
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
    parser reading = {.options = self, .error = error, .environment = environment};
    if (!read_arguments(&reading, argc, argv))
        return false;
    if (self->mode == MODE_HELP || self->mode == MODE_VERSION)
        return true;
    for (flag_id id = 0; id < FLAG_COUNT; id++)
        if (!reading.texts[id] && !fill_in_flag(&reading, id))
            return false;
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
