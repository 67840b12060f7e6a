// The flags, and the reading of a command line.
#include "flags.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "complain.h"

const flag flags[FLAG_IDS] = {
    [FLAG_SERVER] = {"server", TEXT, "HOST:PORT", "the server", .fallback = "127.0.0.1:7400",
                     .variable = "ORRERY_SERVER"},
    [FLAG_TOKEN] = {"token", TEXT, "T", "proof of identity", .variable = "ORRERY_TOKEN"},
    [FLAG_USER] = {"user", TEXT, "NAME", "who to be, where no token says",
                   .variable = "ORRERY_USER"},
    [FLAG_HELP] = {"help", SWITCH, .help = "explain the program, or one command"},
    [FLAG_VERSION] = {"version", SWITCH, .help = "print the release"},
    [FLAG_ROOMS] = {"rooms", WHOLE, "N", "rooms to create", "1", 1, 1e5, NULL},
    [FLAG_BODIES] = {"bodies", WHOLE, "N", "moving cubes in each", "64", 1, 65535, NULL},
    [FLAG_SCENE] = {"scene", TEXT, "FILE", .help = "make the rooms from this scene instead"},
    [FLAG_CLIENTS] = {"clients", WHOLE, "N", "connections, spread over the rooms", "10", 0, 1e5,
                      NULL},
    [FLAG_PLAYERS] = {"players", WHOLE, "N", "how many of those play (default: one a room)",
                      .max = 1e5},
    [FLAG_COUNT] = {"count", WHOLE, "N", "stop after N", .min = 1, .max = UINT32_MAX},
    [FLAG_RATE] = {"rate", WHOLE, "HZ", "snapshots a second, up to the tick rate", "30", 1, 1e6,
                   NULL},
    [FLAG_VELOCITIES] = {"velocities", SWITCH, .help = "stream velocities as well as poses"},
    [FLAG_ENCODING] = {"encoding", TEXT, "plain|compact", "how snapshots travel",
                       .fallback = "compact"},
    [FLAG_FOLLOW] = {"follow", TEXT, "BODY", .help = "centre the area of interest on a body"},
    [FLAG_AT] = {"at", VECTOR, "X Y [Z]", .help = "or on a point"},
    [FLAG_RADIUS] = {"radius", NUMBER, "R", "be sent only the bodies this near", .min = 1e-6,
                     .max = 1e15},
    [FLAG_BUDGET] = {"budget", WHOLE, "BYTES", "the most a second for bodies' states", .min = 1,
                     .max = UINT32_MAX},
    [FLAG_IMPULSE_RATE] = {"impulse-rate", NUMBER, "HZ", "impulses a second from each player", "2",
                           0, 1e4, NULL},
    [FLAG_IMPULSE_SIZE] = {"impulse-size", NUMBER, "NS", "each one's size in N s", "1", 0, 1e9,
                           NULL},
    [FLAG_PING_RATE] = {"ping-rate", NUMBER, "HZ", "pings a second from each player", "2", 0, 1e4,
                        NULL},
    [FLAG_SECONDS] = {"seconds", NUMBER, "S", "how long to measure", "10", 0.1, 86400, NULL},
    [FLAG_PAUSED] = {"paused", SWITCH, .help = "hold the room at its first tick"},
    [FLAG_PERSISTENT] = {"persistent", SWITCH, .help = "the room outlives the server"},
    [FLAG_STOP] = {"stop", SWITCH, .help = "end the recording"},
    [FLAG_POINT] = {"point", VECTOR, "X Y [Z]",
                    .help = "where it strikes, in world space (default: the centre of mass)"},
    [FLAG_ANGULAR] = {"angular", SPIN, "[X Y] Z", .help = "an angular impulse, in N m s"},
    [FLAG_TORQUE] = {"torque", SPIN, "[X Y] Z", .help = "a torque, in N m"},
    [FLAG_POSITION] = {"position", VECTOR, "X Y [Z]", .help = "of its origin"},
    [FLAG_ROTATION] = {"rotation", QUATERNION, "X Y Z W", .help = "as a quaternion"},
    [FLAG_ANGLE] = {"angle", NUMBER, "RADIANS", "instead of a rotation: about z, anticlockwise",
                    .min = -1e6, .max = 1e6},
    [FLAG_VELOCITY] = {"velocity", VECTOR, "X Y [Z]", .help = "of its centre of mass"},
    [FLAG_ANGULAR_VELOCITY] = {"angular-velocity", SPIN, "[X Y] Z",
                               .help = "radians a second, in world space"},
    [FLAG_MAX_DISTANCE] = {"max-distance", NUMBER, "D", "how far it reaches (default: no limit)",
                           .max = 1e15},
    [FLAG_TICK] = {"tick", NUMBER, "T", "as the room stood at this tick", .max = 1e15},
    [FLAG_IGNORE] = {"ignore", TEXT, "BODY", .help = "a body that it passes through"},
    [FLAG_LAYERS] = {"layers", TEXT, "A,B", .help = "the only layers that it sees"},
    [FLAG_SENSORS] = {"sensors", SWITCH, .help = "see sensors too"},
    [FLAG_JUMP] = {"jump", SWITCH, .help = "jump once, if it stands on something"},
    [FLAG_MAX_FORCE] = {"max-force", NUMBER, "F", "the most torque or force; 0 turns it off",
                        .max = 1e15},
    [FLAG_EVENTS] = {"events", SWITCH, .help = "print contacts, sensors and broken joints"},
    [FLAG_GAME] = {"game", SWITCH, .help = "print the roster, the game's state and its messages"},
    [FLAG_HIDDEN] = {"hidden", SWITCH, .help = "the private state, for an admin"},
    [FLAG_TO] = {"to", TEXT, "USER", .help = "from an admin: who gets it (default: everyone)"},
    [FLAG_SECRET_FILE] = {"secret-file", TEXT, "FILE", "the server's secret",
                          .variable = "ORRERY_SECRET_FILE"},
    [FLAG_ROLE] = {"role", TEXT, "ROLE", .help = "spectator, player or admin"},
    [FLAG_ROOM] = {"room", LIST, "ROOM", .help = "a room that it allows; may be repeated"},
    [FLAG_TEMPLATE] = {"template", LIST, "NAME",
                       .help = "a template that it allows; may be repeated"},
    [FLAG_EXPIRES_IN] = {"expires-in", WHOLE, "S", "seconds for which it is good", "3600", 1, 1e9,
                         NULL},
    [FLAG_JSON] = {"json", SWITCH, .help = "print JSON, for programs"},
};

// NaN and infinity count: which values a room accepts is for the server to say.
static bool read_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0';
}

static bool is_flag(const char *word)
{
    double number;
    return word[0] == '-' && word[1] != '\0' && !isdigit((unsigned char)word[1]) &&
           !read_number(word, &number);
}

static int value_count(flag_type type)
{
    static const int counts[] = {[TEXT] = 1,   [LIST] = 1, [WHOLE] = 1,     [NUMBER] = 1,
                                 [VECTOR] = 3, [SPIN] = 3, [QUATERNION] = 4};
    return counts[type];
}

static bool store_value(invocation *call, flag_id id, int index, const char *text)
{
    const flag *spec = &flags[id];
    double *number = &call->flags[id].numbers[index];
    call->flags[id].text = text;
    if (spec->type == TEXT)
        return true;
    if (spec->type == LIST) {
        if (call->flags[id].list_count == MAX_REPEATS)
            return misuse(call, "--%s may be given at most %d times", spec->name, MAX_REPEATS);
        call->flags[id].list[call->flags[id].list_count++] = text;
        return true;
    }
    bool valid = read_number(text, number);
    if (value_count(spec->type) > 1)
        return valid || misuse(call, "--%s takes the numbers %s, got %s", spec->name,
                               spec->value_name, wire_quote(text).text);
    valid = valid && *number >= spec->min && *number <= spec->max &&
            (spec->type == NUMBER || *number == floor(*number));
    return valid ||
           misuse(call, "--%s takes a %snumber from %.10g to %.10g, got %s", spec->name,
                  spec->type == WHOLE ? "whole " : "", spec->min, spec->max, wire_quote(text).text);
}

static flag_id find_flag(const char *word, size_t length)
{
    if (strcmp(word, "-h") == 0)
        return FLAG_HELP;
    for (flag_id id = 0; id < FLAG_IDS; id++)
        if (word[1] == '-' && strlen(flags[id].name) == length - 2 &&
            strncmp(word + 2, flags[id].name, length - 2) == 0)
            return id;
    return FLAG_IDS;
}

// Whether a flag that has had `count` numbers is complete in its form for a planar room.
static bool ends_flat(flag_type type, int count, const char *next_word)
{
    double number;
    return ((type == VECTOR && count == 2) || (type == SPIN && count == 1)) &&
           !(next_word && read_number(next_word, &number));
}

// Reads the flag at `*cursor` with its values, and leaves the cursor on the last word used.
static bool read_flag(invocation *call, char ***cursor)
{
    const char *word = **cursor;
    size_t length = strcspn(word, "=");
    flag_id id = find_flag(word, length);
    if (id == FLAG_IDS) {
        // Its value is left out, since it may be a token.
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)length, word);
        return misuse(call, "there is no flag %s", wire_quote(name).text);
    }

    const flag *spec = &flags[id];
    const char *attached = word[length] ? word + length + 1 : NULL;
    if (attached && spec->type == SWITCH)
        return misuse(call, "--%s takes no value", spec->name);
    flag_value *read = &call->flags[id];
    read->given = true;
    read->is_flat = false;
    for (int i = 0; i < value_count(spec->type); i++) {
        if (ends_flat(spec->type, i, (*cursor)[1])) {
            read->is_flat = true;
            read->numbers[2] = spec->type == SPIN ? read->numbers[0] : 0;
            if (spec->type == SPIN)
                read->numbers[0] = read->numbers[1] = 0;
            break;
        }
        const char *value = i == 0 && attached ? attached : *++*cursor;
        if (!value)
            return misuse(call, "--%s needs %s", spec->name, spec->value_name);
        if (!store_value(call, id, i, value))
            return false;
    }
    return true;
}

static bool read_word(invocation *call, const char *word)
{
    if (call->command) {
        if (call->operand_count == MAX_OPERANDS)
            return misuse(call, "too many arguments, from %s on", wire_quote(word).text);
        call->operands[call->operand_count++] = word;
    } else if (strcmp(word, "help") == 0) {
        call->flags[FLAG_HELP].given = true;
    } else {
        for (const command *known = commands; known->name; known++)
            if (strcmp(word, known->name) == 0)
                call->command = known;
        if (!call->command)
            return misuse(call, "there is no command %s", wire_quote(word).text);
    }
    return true;
}

orr_client_role flag_role(const invocation *call)
{
    static const char *const words[] = {[ORR_CLIENT_ROLE_SPECTATOR] = "spectator",
                                        [ORR_CLIENT_ROLE_PLAYER] = "player",
                                        [ORR_CLIENT_ROLE_ADMIN] = "admin"};
    const char *given = call->flags[FLAG_ROLE].text;
    for (orr_client_role role = ORR_CLIENT_ROLE_SPECTATOR; given && role <= ORR_CLIENT_ROLE_ADMIN;
         role++)
        if (strcmp(given, words[role]) == 0)
            return role;
    return 0;
}

static bool values_agree(const invocation *call)
{
    const flag_value *given = call->flags;
    if (given[FLAG_ROLE].given && !flag_role(call))
        return misuse(call, "--role must be spectator, player or admin, got %s",
                      wire_quote(given[FLAG_ROLE].text).text);
    if (given[FLAG_FOLLOW].given && given[FLAG_AT].given)
        return misuse(call, "give either --follow or --at");
    const char *encoding = given[FLAG_ENCODING].text;
    return strcmp(encoding, "plain") == 0 || strcmp(encoding, "compact") == 0 ||
           misuse(call, "--encoding must be plain or compact, got %s", wire_quote(encoding).text);
}

static bool fits_command(const invocation *call)
{
    const command *chosen = call->command;
    if (!chosen)
        return misuse(call, "a command is needed, such as rooms or watch");
    for (flag_id id = 0; id < FLAG_IDS; id++)
        if (call->flags[id].given && !((chosen->flags | COMMON_FLAGS) & FLAG_BIT(id)))
            return misuse(call, "%s has no flag --%s", chosen->name, flags[id].name);
    if (!(chosen->operand_counts & 1U << call->operand_count))
        return misuse(call, "%s takes %s, got %d argument%s", chosen->name,
                      *chosen->operands ? chosen->operands : "only flags", call->operand_count,
                      call->operand_count == 1 ? "" : "s");
    return values_agree(call);
}

bool read_command_line(int argc, char **argv, invocation *call)
{
    *call = (invocation){0};
    for (flag_id id = 0; id < FLAG_IDS; id++) {
        const char *variable = flags[id].variable ? getenv(flags[id].variable) : NULL;
        const char *preset = variable && *variable ? variable : flags[id].fallback;
        if (preset && !store_value(call, id, 0, preset))
            return false;
    }
    bool flags_ended = false;
    for (char **cursor = argv + 1; cursor < argv + argc; cursor++) {
        if (!flags_ended && strcmp(*cursor, "--") == 0)
            flags_ended = true;
        else if (!(!flags_ended && is_flag(*cursor) ? read_flag(call, &cursor)
                                                    : read_word(call, *cursor)))
            return false;
    }
    return call->flags[FLAG_HELP].given || call->flags[FLAG_VERSION].given || fits_command(call);
}

bool read_vector_operands(const invocation *call, int first, int count, double vector[3])
{
    vector[2] = 0;
    for (int i = 0; i < count; i++) {
        const char axis[] = {(char)('X' + i), '\0'};
        if (!read_number(call->operands[first + i], &vector[i]))
            return misuse(call, "%s must be a number, got %s", count == 1 ? "SPEED" : axis,
                          wire_quote(call->operands[first + i]).text);
    }
    return true;
}

bool read_tick(const invocation *call, const char *what, const char *text, int64_t *tick)
{
    double number;
    if (!read_number(text, &number) || !(number >= 0 && number <= flags[FLAG_TICK].max) ||
        number != floor(number))
        return misuse(call, "%s must be a whole number from 0 to %.10g, got %s", what,
                      flags[FLAG_TICK].max, wire_quote(text).text);
    *tick = (int64_t)number;
    return true;
}

const double *flag_vector(const invocation *call, flag_id id)
{
    return call->flags[id].given ? call->flags[id].numbers : NULL;
}

double flag_number(const invocation *call, flag_id id)
{
    return call->flags[id].numbers[0];
}

uint32_t flag_whole(const invocation *call, flag_id id)
{
    return (uint32_t)flag_number(call, id);
}

orr_client_ref body_operand(const char *text)
{
    bool digits = *text >= '1' && text[strspn(text, "0123456789")] == '\0';
    unsigned long long id = strtoull(text, NULL, 10);
    return digits && id <= UINT32_MAX ? orr_client_by_id((uint32_t)id) : orr_client_by_name(text);
}
