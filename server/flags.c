// What each flag is called, takes and does.
#include "flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define GIB (UINT64_C(1) << 30)
#define MILLION 1000000
#define DAY_MS 86400000

const flag flags[FLAG_COUNT] = {
    [FLAG_BIND] = {"--bind", "ADDRESS", FLAG_IS_TEXT, FOR_LISTENING, "127.0.0.1", 0, 0,
                   "an IPv4 or IPv6 address, or localhost"},
    [FLAG_PORT] = {"--port", "N", FLAG_IS_NUMBER, FOR_LISTENING, "7400", 0, UINT16_MAX,
                   "the TCP port; 0 picks a free one"},
    [FLAG_HTTP_PORT] = {"--http-port", "N", FLAG_IS_NUMBER, FOR_LISTENING, "7401", 0, UINT16_MAX,
                        "the port for HTTP and WebSocket"},
    [FLAG_ALLOW_HOST] = {"--allow-host", "NAME", FLAG_IS_LIST, FOR_LISTENING, NULL, 0, 0,
                         "a name that HTTP answers to; may be repeated"},
    [FLAG_ALLOW_ORIGIN] = {"--allow-origin", "ORIGIN", FLAG_IS_LIST, FOR_LISTENING, NULL, 0, 0,
                           "a site whose pages may connect; may be repeated"},
    [FLAG_ROOM] = {"--room", "NAME=SCENE", FLAG_IS_LIST, FOR_SERVING, NULL, 0, 0,
                   "serve a scene file as a room; may be repeated"},
    [FLAG_TEMPLATE] = {"--template", "NAME=SCENE", FLAG_IS_LIST, FOR_SERVING, NULL, 0, 0,
                       "let joins make rooms of a scene; may be repeated"},
    [FLAG_RULES] = {"--rules", "FILE", FLAG_IS_LIST, FOR_SERVING, NULL, 0, 0,
                    "a script for clients' scenes; may be repeated"},
    [FLAG_SECRET_FILE] = {"--secret-file", "FILE", FLAG_IS_TEXT, FOR_LISTENING, NULL, 0, 0,
                          "admit only tokens signed with this secret"},
    [FLAG_INSECURE] = {"--insecure", "", FLAG_IS_SWITCH, FOR_LISTENING, NULL, 0, 1,
                       "allow any address with no --secret-file"},
    [FLAG_ORIGIN] = {"--origin", "HOST:PORT", FLAG_IS_TEXT, FOR_RELAYING, NULL, 0, 0,
                     "relay: the server whose rooms it shows"},
    [FLAG_ORIGIN_TOKEN_FILE] = {"--origin-token-file", "FILE", FLAG_IS_TEXT, FOR_RELAYING, NULL, 0,
                                0, "relay: its token there (made from the secret)"},
    [FLAG_DATA] = {"--data", "DIR", FLAG_IS_TEXT, FOR_STORAGE, NULL, 0, 0,
                   "keep persistent rooms and recordings here"},
    [FLAG_RECORD] = {"--record", "", FLAG_IS_SWITCH, FOR_SERVING, NULL, 0, 1, "record every room"},
    [FLAG_KEEP_RECORDINGS_DAYS] = {"--keep-recordings-days", "N", FLAG_IS_NUMBER, FOR_SERVING, "30",
                                   1, MILLION, "how long an ended recording is kept"},
    [FLAG_KEEP_RECORDINGS_BYTES] = {"--keep-recordings-bytes", "SIZE", FLAG_IS_SIZE, FOR_SERVING,
                                    "10GiB", 1024, MILLION *GIB, "all recordings together"},
    [FLAG_REDIS] = {"--redis", "URL", FLAG_IS_TEXT, FOR_STORAGE, NULL, 0, 0,
                    "be a node of the cluster on this Redis"},
    [FLAG_NODE] = {"--node", "NAME", FLAG_IS_TEXT, FOR_SERVING, NULL, 0, 0,
                   "this node's name (what it advertises)"},
    [FLAG_ADVERTISE] = {"--advertise", "HOST:PORT", FLAG_IS_TEXT, FOR_SERVING, NULL, 0, 0,
                        "where TCP clients find it (where it listens)"},
    [FLAG_ADVERTISE_URL] = {"--advertise-url", "URL", FLAG_IS_TEXT, FOR_SERVING, NULL, 0, 0,
                            "where browsers do: ws://, wss:// or a path"},
    [FLAG_LEASE_MS] = {"--lease-ms", "N", FLAG_IS_NUMBER, FOR_SERVING, "3000", 100, 600000,
                       "silence before a node loses its rooms"},
    [FLAG_THREADS] = {"--threads", "N", FLAG_IS_NUMBER, FOR_MIRRORS_TOO, NULL, 1, 1024,
                      "threads that step rooms (one for each core)"},
    [FLAG_TICKS] = {"--ticks", "N", FLAG_IS_NUMBER, FOR_SIMULATING, NULL, 0, INT64_MAX,
                    "simulate: how many steps to take"},
    [FLAG_EVERY] = {"--every", "K", FLAG_IS_NUMBER, FOR_SIMULATING, NULL, 1, INT64_MAX,
                    "simulate: also print tick 0 and each Kth"},
    [FLAG_EVENTS] = {"--events", "", FLAG_IS_SWITCH, FOR_SIMULATING, NULL, 0, 1,
                     "simulate: also print each event"},
    [FLAG_MAX_ROOMS] = {"--max-rooms", "N", FLAG_IS_NUMBER, FOR_LISTENING, "10000", 1, UINT32_MAX,
                        "rooms at one time"},
    [FLAG_MAX_CONNECTIONS] = {"--max-connections", "N", FLAG_IS_NUMBER, FOR_LISTENING, NULL, 1,
                              UINT32_MAX, "clients at one time (what ulimit -Hn allows)"},
    [FLAG_MAX_USER_CONNECTIONS] = {"--max-user-connections", "N", FLAG_IS_NUMBER, FOR_LISTENING,
                                   "64", 1, UINT32_MAX,
                                   "those with one user's token, but an admin's"},
    [FLAG_MAX_HANDSHAKE_BYTES] = {"--max-handshake-bytes", "SIZE", FLAG_IS_SIZE, FOR_LISTENING,
                                  "4KiB", 16, GIB, "a client's first message"},
    [FLAG_MAX_MESSAGE_BYTES] = {"--max-message-bytes", "SIZE", FLAG_IS_SIZE, FOR_LISTENING, "64KiB",
                                16, GIB, "any later one, unless it holds a scene"},
    [FLAG_MAX_SCENE_BYTES] = {"--max-scene-bytes", "SIZE", FLAG_IS_SIZE, FOR_SERVING, "64MiB", 16,
                              GIB, "a message that holds a scene"},
    [FLAG_MAX_QUEUE_BYTES] = {"--max-queue-bytes", "SIZE", FLAG_IS_SIZE, FOR_LISTENING, "256KiB",
                              1024, GIB, "waiting to be sent to one client"},
    [FLAG_MAX_COMMAND_RATE] = {"--max-command-rate", "N", FLAG_IS_NUMBER, FOR_LISTENING, "240", 1,
                               MILLION, "commands a second from one client"},
    [FLAG_MAX_COMMAND_BURST] = {"--max-command-burst", "N", FLAG_IS_NUMBER, FOR_LISTENING, "1000",
                                1, MILLION, "commands at once from one client"},
    [FLAG_HANDSHAKE_TIMEOUT_MS] = {"--handshake-timeout-ms", "N", FLAG_IS_NUMBER, FOR_LISTENING,
                                   "5000", 1, DAY_MS, "time for a client to say hello"},
    [FLAG_SILENCE_TIMEOUT_MS] = {"--silence-timeout-ms", "N", FLAG_IS_NUMBER, FOR_LISTENING,
                                 "30000", 1, DAY_MS, "silence before a client is dropped"},
    [FLAG_MAX_BODIES] = {"--max-bodies", "N", FLAG_IS_NUMBER, FOR_MIRRORS_TOO, "65536", 1,
                         INT32_MAX, "bodies in one room"},
    [FLAG_MAX_TRIANGLES] = {"--max-triangles", "N", FLAG_IS_NUMBER, FOR_MIRRORS_TOO, "2000000", 0,
                            INT32_MAX, "triangles in one room"},
    [FLAG_MAX_ROOM_BYTES] = {"--max-room-bytes", "SIZE", FLAG_IS_SIZE, FOR_MIRRORS_TOO, "1GiB",
                             1024, 1024 * GIB, "memory of one room"},
    [FLAG_MAX_TICK_RATE] = {"--max-tick-rate", "HZ", FLAG_IS_NUMBER, FOR_WORLDS, "240", 1, 240,
                            "a scene's tick_rate"},
    [FLAG_MAX_BOUNDS] = {"--max-bounds", "METRES", FLAG_IS_NUMBER, FOR_WORLDS, NULL, 1, UINT32_MAX,
                         "a scene's bounds, each way (the scene decides)"},
    [FLAG_MAX_SPEED] = {"--max-speed", "M/S", FLAG_IS_NUMBER, FOR_WORLDS, NULL, 1, UINT32_MAX,
                        "a scene's max_speed (the scene decides)"},
    [FLAG_MAX_RULES_INSTRUCTIONS] = {"--max-rules-instructions", "N", FLAG_IS_NUMBER, FOR_WORLDS,
                                     "2000000", 1000, INT32_MAX,
                                     "a script's work in one tick or request"},
    [FLAG_MAX_RULES_BYTES] = {"--max-rules-bytes", "SIZE", FLAG_IS_SIZE, FOR_WORLDS, "32MiB", 65536,
                              GIB, "a script's memory"},
};

variable_name flag_variable(const flag *self)
{
    variable_name name;
    snprintf(name.text, sizeof name.text, "ORRERY_%s", self->name + strlen("--"));
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    return name;
}

static bool read_switch(const char *text, uint64_t *value)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

static bool read_number(const flag *self, const char *text, uint64_t *value)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    char *unit = NULL;
    errno = 0;
    const uint64_t number = strtoull(text, &unit, 10);
    if (!isdigit((unsigned char)text[0]) || errno != 0)
        return false;
    const size_t unit_count = self->kind == FLAG_IS_SIZE ? sizeof units / sizeof *units : 1;
    for (size_t i = 0; i < unit_count; i++) {
        if (strcasecmp(unit, units[i]) == 0 && number <= self->max >> (10 * i)) {
            *value = number << (10 * i);
            return *value >= self->min;
        }
    }
    return false;
}

bool flag_read(const flag *self, const char *source, const char *text, uint64_t *value,
               wire_error *error)
{
    if (self->kind == FLAG_IS_SWITCH)
        return read_switch(text, value) ||
               wire_fail(error, WIRE_CODE(INVALID), "%s: must be true or false, got %s", source,
                         wire_quote(text).text);
    return read_number(self, text, value) ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "%s: must be a whole number from %" PRIu64 " to %" PRIu64 "%s, got %s", source,
                     self->min, self->max,
                     self->kind == FLAG_IS_SIZE ? " bytes, such as 4096 or 4KiB" : "",
                     wire_quote(text).text);
}

void flags_print_help(FILE *out)
{
    fputs("Usage: orrery-server [FLAG]...\n"
          "       orrery-server relay --origin HOST:PORT [FLAG]...\n"
          "       orrery-server simulate SCENE --ticks N [--every K] [--events]\n"
          "       orrery-server recordings --data DIR\n"
          "       orrery-server export --data DIR ID FILE\n"
          "       orrery-server import --data DIR FILE\n"
          "       orrery-server verify FILE | --data DIR ID\n"
          "       orrery-server backup --data DIR TO\n"
          "\n"
          "Serves physics rooms over TCP and WebSocket, with a viewer for browsers: the\n"
          "built-in rooms, unless --room is given.\n"
          "`relay` shows another server's rooms to spectators of its own.\n"
          "`simulate` runs one scene with no network, and prints its state as JSON.\n"
          "`recordings` lists recordings, `export` and `import` move one as a file, `verify`\n"
          "simulates one again and compares, and `backup` copies all storage to a new\n"
          "folder. These are safe while a server runs. For a cluster, `recordings`, `export`\n"
          "and `verify` take --redis URL in place of --data DIR.\n"
          "\n"
          "Flags (defaults in brackets):\n",
          out);
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        const flag *each = &flags[i];
        if (i == FLAG_MAX_ROOMS)
            fputs("\nLimits (a SIZE is in bytes, KiB, MiB or GiB):\n", out);
        const int width = 27 - (int)strlen(each->name);
        fprintf(out, "  %s %-*s %s", each->name, width, each->placeholder, each->help);
        if (each->default_text)
            fprintf(out, " (%s)", each->default_text);
        fputc('\n', out);
    }
    fputs("\n"
          "  -h, --help                   print this\n"
          "  --version                    print the release\n"
          "\n"
          "Each flag is also a variable, such as ORRERY_PORT; the flag wins. One that may be\n"
          "repeated is a list with commas. ORRERY_SIMD=scalar|sse2|avx2|neon chooses the\n"
          "solver's kernels.\n"
          "\n"
          "Examples:\n"
          "  orrery-server --room arena=arena.json --port 7500\n"
          "  orrery-server --bind 0.0.0.0 --secret-file secret --template duel=duel.json\n"
          "  orrery-server simulate arena.json --ticks 600 --every 60\n"
          "\n"
          "Exit status: 0 on success or a clean stop, 1 on failure, 2 for wrong usage.\n",
          out);
}
