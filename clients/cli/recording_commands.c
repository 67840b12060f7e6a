// The commands about recordings: recordings, record, delete-recording, replay, fork, seek and
// speed.
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "commands.h"
#include "complain.h"
#include "errand.h"
#include "flags.h"
#include "safe_text.h"
#include "wire/text.h"

// As wide as 20261231-030405-7f3a9c.
#define ID_WIDTH 22

typedef struct listing {
    /// The id of the last that was printed, from which the next page goes on.
    char before[256];
    size_t count;
} listing;

static void print_recording_as_json(const orr_client_recording *recording)
{
    fputs("{\"id\":", stdout);
    wire_write_string(stdout, recording->id);
    fputs(",\"room\":", stdout);
    wire_write_string(stdout, recording->room);
    printf(",\"start_time_ms\":%" PRIu64 ",\"tick_rate\":%" PRIu32 ",\"first_tick\":%" PRIu64
           ",\"last_tick\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"live\":%s}",
           recording->start_time_ms, recording->tick_rate, recording->first_tick,
           recording->last_tick, recording->size_bytes, recording->live ? "true" : "false");
}

static wire_word start_word(const orr_client_recording *recording)
{
    const time_t start = (time_t)(recording->start_time_ms / 1000);
    struct tm parts;
    wire_word word;
    if (!gmtime_r(&start, &parts) || !strftime(word.text, sizeof word.text, "%F %T", &parts))
        return (wire_word){"?"};
    return word;
}

static void print_recording_as_row(const orr_client_recording *recording)
{
    const uint64_t ticks = recording->last_tick - recording->first_tick;
    write_safe_cell(stdout, recording->id, ID_WIDTH);
    printf("  %-19s %10.1f %11" PRIu64 " %10" PRIu64 " %12" PRIu64 "  %-5s  ",
           start_word(recording).text, (double)ticks / fmax(recording->tick_rate, 1),
           recording->first_tick, recording->last_tick, recording->size_bytes,
           recording->live ? "live" : "ended");
    write_safe_text(stdout, recording->room);
    putchar('\n');
}

static void print_page(const errand *job, const orr_client_event *reply)
{
    listing *so_far = job->state;
    const bool json = job->call->flags[FLAG_JSON].given;
    if (so_far->count == 0 && json)
        fputs("{\"recordings\":[", stdout);
    else if (so_far->count == 0)
        printf("%-*s  STARTED_UTC            SECONDS  FIRST_TICK  LAST_TICK        BYTES  STATE"
               "  ROOM\n",
               ID_WIDTH, "ID");
    for (size_t i = 0; i < reply->recording_count; i++, so_far->count++) {
        fputs(json && so_far->count > 0 ? "," : "", stdout);
        (json ? print_recording_as_json : print_recording_as_row)(reply->recordings[i]);
        snprintf(so_far->before, sizeof so_far->before, "%s", reply->recordings[i]->id);
    }
    if (json && !has_next_page(reply))
        puts("]}");
}

static uint64_t request_page(const errand *job, orr_client *client)
{
    const listing *so_far = job->state;
    return orr_client_list_recordings(client, job->call->operands[0],
                                      so_far->count > 0 ? so_far->before : NULL);
}

int run_recordings(const invocation *call, uv_loop_t *loop)
{
    listing so_far = {0};
    return run_errand(&(errand){call, IN_LOBBY, request_page, print_page, .state = &so_far}, loop);
}

static uint64_t request_record(const errand *job, orr_client *client)
{
    return orr_client_set_recording(client, !job->call->flags[FLAG_STOP].given);
}

static void print_recording_id(const errand *job, const orr_client_event *reply)
{
    if (!reply->recording) {
        fail("warning: room %s was not being recorded", wire_quote(job->call->operands[0]).text);
        return;
    }
    write_safe_text(stdout, reply->recording);
    putchar('\n');
}

int run_record(const invocation *call, uv_loop_t *loop)
{
    return run_errand(&(errand){call, IN_ROOM, request_record, .print = print_recording_id}, loop);
}

static uint64_t request_deletion(const errand *job, orr_client *client)
{
    return orr_client_delete_recording(client, job->call->operands[0]);
}

int run_delete_recording(const invocation *call, uv_loop_t *loop)
{
    return run_errand(&(errand){call, .request = request_deletion}, loop);
}

static int create_from_recording(const invocation *call, uv_loop_t *loop,
                                 uint64_t (*request)(const errand *, orr_client *))
{
    orr_client_recorded_room_def room =
        orr_default_client_recorded_room(call->operands[1], call->operands[0]);
    const flag_value *tick = &call->flags[FLAG_TICK];
    if (tick->given && !read_tick(call, "--tick", tick->text, &room.tick))
        return EXIT_USAGE;
    room.paused = call->flags[FLAG_PAUSED].given;
    room.persistent = call->flags[FLAG_PERSISTENT].given;
    return run_errand(&(errand){call, .request = request, .state = &room}, loop);
}

static uint64_t request_replay(const errand *job, orr_client *client)
{
    return orr_client_create_replay(client, job->state);
}

int run_replay(const invocation *call, uv_loop_t *loop)
{
    return create_from_recording(call, loop, request_replay);
}

static uint64_t request_fork(const errand *job, orr_client *client)
{
    return orr_client_create_fork(client, job->state);
}

int run_fork(const invocation *call, uv_loop_t *loop)
{
    return create_from_recording(call, loop, request_fork);
}

static uint64_t request_seek(const errand *job, orr_client *client)
{
    const int64_t *tick = job->state;
    return orr_client_seek(client, (uint64_t)*tick);
}

int run_seek(const invocation *call, uv_loop_t *loop)
{
    int64_t tick;
    if (!read_tick(call, "TICK", call->operands[1], &tick))
        return EXIT_USAGE;
    return run_errand(&(errand){call, IN_ROOM, request_seek, .state = &tick}, loop);
}

static uint64_t request_speed(const errand *job, orr_client *client)
{
    return orr_client_set_speed(client, job->vector[0]);
}

int run_speed(const invocation *call, uv_loop_t *loop)
{
    double speed[3];
    if (!read_vector_operands(call, 1, 1, speed))
        return EXIT_USAGE;
    return run_errand(&(errand){call, IN_ROOM, request_speed, .vector = speed}, loop);
}
