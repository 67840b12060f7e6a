// The commands about rooms and clocks: rooms, create, close, drain, pause, resume, step and ping.
#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "errand.h"
#include "flags.h"
#include "safe_text.h"
#include "scene_file.h"
#include "wire/text.h"

static wire_word state_word(const orr_client_room *room)
{
    return wire_enum_word(&orrery__v1__room_state__descriptor, (int)room->state);
}

static wire_word system_word(const orr_client_room *room)
{
    return wire_enum_word(&orrery__v1__system__descriptor, (int)room->system);
}

static void print_terms_as_json(const orr_client_room *room)
{
    if (room->capacity > 0)
        printf(",\"capacity\":%" PRIu32, room->capacity);
    fputs(",\"metadata\":{", stdout);
    for (size_t i = 0; i < room->metadata_count; i++) {
        fputs(i > 0 ? "," : "", stdout);
        wire_write_string(stdout, room->metadata[i].key);
        putchar(':');
        wire_write_string(stdout, room->metadata[i].value);
    }
    putchar('}');
    if (room->template_name) {
        fputs(",\"template\":", stdout);
        wire_write_string(stdout, room->template_name);
    }
    if (room->node) {
        fputs(",\"node\":", stdout);
        wire_write_string(stdout, room->node);
    }
}

static void print_storage_as_json(const orr_client_room *room)
{
    printf(",\"persistent\":%s,\"spectator_delay\":%s", room->persistent ? "true" : "false",
           wire_number(room->spectator_delay_s).text);
    if (room->recording) {
        fputs(",\"recording\":", stdout);
        wire_write_string(stdout, room->recording);
    }
    const orr_client_playback *playback = room->playback;
    if (playback)
        printf(",\"playback\":{\"tick\":%" PRIu64 ",\"first_tick\":%" PRIu64
               ",\"last_tick\":%" PRIu64 ",\"speed\":%s,\"live\":%s}",
               playback->tick, playback->first_tick, playback->last_tick,
               wire_number(playback->speed).text, playback->live ? "true" : "false");
}

static void print_rooms_as_json(const errand *job, const orr_client_event *reply)
{
    (void)job;
    fputs("{\"rooms\":[", stdout);
    for (size_t i = 0; i < reply->room_count; i++) {
        const orr_client_room *room = reply->rooms[i];
        printf("%s{\"name\":", i > 0 ? "," : "");
        wire_write_string(stdout, room->name);
        printf(",\"system\":\"%s\",\"tick_rate\":%" PRIu32 ",\"units_per_metre\":%s"
               ",\"state\":\"%s\",\"tick\":%" PRIu64 ",\"bodies\":%" PRIu32
               ",\"awake_bodies\":%" PRIu32 ",\"players\":%" PRIu32 ",\"spectators\":%" PRIu32
               ",\"step_time_us\":%" PRIu32 ",\"overruns\":%" PRIu64 ",\"impact_impulses\":%" PRIu64
               ",\"impact_truncations\":%" PRIu64,
               system_word(room).text, room->tick_rate, wire_number(room->units_per_metre).text,
               state_word(room).text, room->tick, room->bodies, room->awake_bodies, room->players,
               room->spectators, room->step_time_us, room->overruns, room->impact_impulses,
               room->impact_truncations);
        printf(",\"collapses\":%" PRIu64 ",\"failed_solves\":%" PRIu64 ",\"large_islands\":%" PRIu64
               ",\"deep_overlaps\":%" PRIu64,
               room->collapses, room->failed_solves, room->large_islands, room->deep_overlaps);
        print_terms_as_json(room);
        print_storage_as_json(room);
        putchar('}');
    }
    fputs("],\"templates\":[", stdout);
    for (size_t i = 0; i < reply->template_count; i++) {
        fputs(i > 0 ? "," : "", stdout);
        wire_write_string(stdout, reply->templates[i]);
    }
    puts("]}");
}

static wire_word players_word(const orr_client_room *room)
{
    wire_word word;
    const int size = snprintf(word.text, sizeof word.text, "%" PRIu32, room->players);
    if (room->capacity > 0)
        snprintf(word.text + size, sizeof word.text - (size_t)size, "/%" PRIu32, room->capacity);
    return word;
}

static void print_storage_notes(const orr_client_room *room)
{
    if (room->persistent)
        fputs("  persistent", stdout);
    if (room->recording) {
        fputs(room->playback ? "  replay of " : "  recording ", stdout);
        write_safe_text(stdout, room->recording);
    }
    if (room->playback)
        printf(" at tick %" PRIu64 ", %gx", room->playback->tick, room->playback->speed);
    if (room->spectator_delay_s > 0)
        printf("  spectators %g s behind", room->spectator_delay_s);
}

static void print_notes(const orr_client_room *room)
{
    print_storage_notes(room);
    if (room->template_name)
        printf("  from %s", wire_quote(room->template_name).text);
    for (size_t i = 0; i < room->metadata_count; i++) {
        fputs("  ", stdout);
        write_safe_text(stdout, room->metadata[i].key);
        printf("=%s", wire_quote(room->metadata[i].value).text);
    }
    putchar('\n');
}

// 0 if the rooms are not in a cluster.
static int node_column_width(const orr_client_event *list)
{
    int widest = 0;
    for (size_t i = 0; i < list->room_count; i++) {
        int width = list->rooms[i]->node ? safe_text_width(list->rooms[i]->node) : 0;
        widest = width > widest ? width : widest;
    }
    const int heading = safe_text_width("NODE");
    return widest > 0 && widest < heading ? heading : widest;
}

static void print_node_cell(const char *node, int width)
{
    if (width == 0)
        return;
    fputs("  ", stdout);
    write_safe_cell(stdout, node ? node : "-", width);
}

static void print_rooms_as_table(const errand *job, const orr_client_event *reply)
{
    (void)job;
    int name_width = safe_text_width("ROOM");
    for (size_t i = 0; i < reply->room_count; i++) {
        int width = safe_text_width(reply->rooms[i]->name);
        name_width = width > name_width ? width : name_width;
    }
    const int node_width = node_column_width(reply);
    write_safe_cell(stdout, "ROOM", name_width);
    print_node_cell("NODE", node_width);
    puts("  SYSTEM     STATE        HZ       TICK  BODIES  AWAKE  PLAYERS  SPECTATORS  STEP_MS"
         "  OVERRUNS");
    for (size_t i = 0; i < reply->room_count; i++) {
        const orr_client_room *room = reply->rooms[i];
        write_safe_cell(stdout, room->name, name_width);
        print_node_cell(room->node, node_width);
        printf("  %-10s %-10s %4" PRIu32 " %10" PRIu64 " %7" PRIu32 " %6" PRIu32 " %8s"
               " %11" PRIu32 " %8.3f %9" PRIu64,
               system_word(room).text, state_word(room).text, room->tick_rate, room->tick,
               room->bodies, room->awake_bodies, players_word(room).text, room->spectators,
               room->step_time_us / 1e3, room->overruns);
        print_notes(room);
    }
    for (size_t i = 0; i < reply->template_count; i++) {
        fputs(i == 0 ? "\nTemplates: " : ", ", stdout);
        write_safe_text(stdout, reply->templates[i]);
    }
    fputs(reply->template_count > 0 ? "\n" : "", stdout);
}

static uint64_t request_rooms(const errand *job, orr_client *client)
{
    (void)job;
    return orr_client_list_rooms(client);
}

int run_rooms(const invocation *call, uv_loop_t *loop)
{
    bool json = call->flags[FLAG_JSON].given;
    errand job = {call, .request = request_rooms,
                  .print = json ? print_rooms_as_json : print_rooms_as_table};
    return run_errand(&job, loop);
}

static uint64_t request_create(const errand *job, orr_client *client)
{
    return orr_client_create_room(client, job->room);
}

int run_create(const invocation *call, uv_loop_t *loop)
{
    orr_client_room_def room = orr_default_client_room(call->operands[0], NULL);
    room.paused = call->flags[FLAG_PAUSED].given;
    char *scene = read_scene_file(call->operands[1], &room);
    if (!scene)
        return EXIT_FAILED;
    int exit_code = run_errand(&(errand){call, .request = request_create, .room = &room}, loop);
    free(scene);
    return exit_code;
}

static uint64_t request_close(const errand *job, orr_client *client)
{
    return orr_client_close_room(client, job->call->operands[0]);
}

int run_close(const invocation *call, uv_loop_t *loop)
{
    return run_errand(&(errand){call, .request = request_close}, loop);
}

static uint64_t request_drain(const errand *job, orr_client *client)
{
    return orr_client_drain(client, job->call->operand_count > 0 ? job->call->operands[0] : NULL);
}

int run_drain(const invocation *call, uv_loop_t *loop)
{
    return run_errand(&(errand){call, .request = request_drain}, loop);
}

static void print_last_tick(const errand *job, const orr_client_event *reply)
{
    if (job->repeats == 0)
        printf("%" PRIu64 "\n", reply->tick);
}

static uint32_t repeats(const invocation *call)
{
    return call->flags[FLAG_COUNT].given ? flag_whole(call, FLAG_COUNT) - 1 : 0;
}

static uint64_t request_pause(const errand *job, orr_client *client)
{
    (void)job;
    return orr_client_pause(client);
}

int run_pause(const invocation *call, uv_loop_t *loop)
{
    errand job = {call, IN_ROOM, request_pause, .print = print_last_tick};
    return run_errand(&job, loop);
}

static uint64_t request_resume(const errand *job, orr_client *client)
{
    (void)job;
    return orr_client_resume(client);
}

int run_resume(const invocation *call, uv_loop_t *loop)
{
    return run_errand(&(errand){call, IN_ROOM, .request = request_resume}, loop);
}

static uint64_t request_step(const errand *job, orr_client *client)
{
    (void)job;
    return orr_client_step(client);
}

int run_step(const invocation *call, uv_loop_t *loop)
{
    errand job = {call, IN_ROOM, request_step, print_last_tick, .repeats = repeats(call)};
    return run_errand(&job, loop);
}

static uint64_t request_ping(const errand *job, orr_client *client)
{
    (void)job;
    return orr_client_ping(client);
}

static void print_pong(const errand *job, const orr_client_event *reply)
{
    bool json = job->call->flags[FLAG_JSON].given;
    double round_trip_ms = (double)reply->round_trip_us / 1e3;
    if (json)
        printf("{\"round_trip_ms\":%.3f,\"server_time_us\":%" PRIu64, round_trip_ms,
               reply->server_time_us);
    else
        printf("round trip %.3f ms, server time %.6f s", round_trip_ms,
               (double)reply->server_time_us / 1e6);
    if (job->place == IN_ROOM)
        printf("%s%" PRIu64, json ? ",\"tick\":" : ", tick ", reply->tick);
    puts(json ? "}" : "");
}

int run_ping(const invocation *call, uv_loop_t *loop)
{
    errand job = {call, call->operand_count > 0 ? IN_ROOM : IN_LOBBY, request_ping, print_pong,
                  .repeats = repeats(call)};
    return run_errand(&job, loop);
}
