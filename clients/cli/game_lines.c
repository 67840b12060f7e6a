// Prints a game's roster, state and messages, on standard output.
#include "game_lines.h"

#include <inttypes.h>
#include <string.h>

#include "wire/text.h"

#define REPLACEMENT_CHARACTER 0xfffd

void print_json_text(const char *json)
{
    bool in_string = false, escaped = false;
    for (size_t left = strlen(json), size; left > 0; json += size, left -= size) {
        uint32_t c;
        size = wire_utf8_next(json, left, &c);
        if (size == 0 || (in_string && wire_is_control(c)))
            printf("\\u%04" PRIx32, size == 0 ? REPLACEMENT_CHARACTER : c);
        else if (in_string || (c != ' ' && !wire_is_control(c)))
            fwrite(json, 1, size, stdout);
        size = size > 0 ? size : 1;
        in_string ^= *json == '"' && !escaped;
        escaped = *json == '\\' && !escaped;
    }
}

static void print_json_string(const char *name, const char *text)
{
    if (!text)
        return;
    printf(",\"%s\":", name);
    wire_write_string(stdout, text);
}

static void print_roster_line(uint64_t tick, const char *change, const char *user, bool json)
{
    if (!json) {
        printf("tick %" PRIu64 ": player %s %s\n", tick, wire_quote(user).text, change);
        return;
    }
    printf("{\"roster\":{\"tick\":%" PRIu64 ",\"change\":\"%s\"", tick, change);
    print_json_string("user", user);
    puts("}}");
}

static void print_roster(const orr_client *client, uint64_t tick, bool json)
{
    for (size_t i = 0; i < orr_client_player_count(client); i++) {
        const orr_client_player *player = orr_client_player_at(client, i);
        print_roster_line(tick, "joined", player->user, json);
        if (player->away)
            print_roster_line(tick, "away", player->user, json);
    }
}

// For a change of state, which has a key, or a message, which has a type.
static void print_value_line(const orr_client_event *event, bool json)
{
    const char *kind = event->key ? "game_state" : "message";
    if (json) {
        printf("{\"%s\":{\"tick\":%" PRIu64, kind, event->tick);
        print_json_string("key", event->key);
        print_json_string("type", event->type);
        print_json_string("user", event->user);
        fputs(",\"value\":", stdout);
    } else {
        printf("tick %" PRIu64 ": %s %s", event->tick, kind,
               wire_quote(event->key ? event->key : event->type).text);
        if (event->user)
            printf(" from %s", wire_quote(event->user).text);
        fputs(": ", stdout);
    }
    print_json_text(event->json ? event->json : "null");
    puts(json ? "}}" : "");
}

void print_game_event(const orr_client *client, const orr_client_event *event, bool json)
{
    static const char *const changes[] = {[ORR_CLIENT_EVENT_PLAYER_JOINED] = "joined",
                                          [ORR_CLIENT_EVENT_PLAYER_LEFT] = "left",
                                          [ORR_CLIENT_EVENT_PLAYER_AWAY] = "away",
                                          [ORR_CLIENT_EVENT_PLAYER_BACK] = "back"};
    if (event->request_kind == ORR_CLIENT_REQUEST_JOIN)
        print_roster(client, event->tick, json);
    else if (event->json || event->key)
        print_value_line(event, json);
    else if (event->user)
        print_roster_line(event->tick, changes[event->kind], event->user, json);
}
