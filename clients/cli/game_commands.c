// The commands about a room's game: game and send.
#include <string.h>

#include "commands.h"
#include "errand.h"
#include "game_lines.h"
#include "wire/text.h"

// The operands are ROOM [KEY [JSON]], or ROOM TYPE [JSON]. Those that are left out are null.
enum {
    NAME_OPERAND = 1,
    JSON_OPERAND = 2
};

static uint64_t request_game(const errand *job, orr_client *client)
{
    const char *const *operands = job->call->operands;
    const bool hidden = job->call->flags[FLAG_HIDDEN].given;
    return operands[JSON_OPERAND] ? orr_client_set_game_state(client, operands[NAME_OPERAND],
                                                              operands[JSON_OPERAND], hidden)
                                  : orr_client_get_game_state(client, hidden);
}

static void print_whole_state(const errand *job, const orr_client_event *reply)
{
    (void)job;
    putchar('{');
    for (size_t i = 0; i < reply->entry_count; i++) {
        fputs(i > 0 ? "," : "", stdout);
        wire_write_string(stdout, reply->entries[i].key);
        putchar(':');
        print_json_text(reply->entries[i].value);
    }
    puts("}");
}

static void print_one_key(const errand *job, const orr_client_event *reply)
{
    const char *json = "null";
    for (size_t i = 0; i < reply->entry_count; i++)
        if (strcmp(reply->entries[i].key, job->call->operands[NAME_OPERAND]) == 0)
            json = reply->entries[i].value;
    print_json_text(json);
    putchar('\n');
}

int run_game(const invocation *call, uv_loop_t *loop)
{
    errand job = {call, IN_ROOM, .request = request_game};
    if (!call->operands[JSON_OPERAND])
        job.print = call->operands[NAME_OPERAND] ? print_one_key : print_whole_state;
    return run_errand(&job, loop);
}

static uint64_t request_send(const errand *job, orr_client *client)
{
    const invocation *call = job->call;
    return orr_client_send_message(client, call->operands[NAME_OPERAND],
                                   call->operands[JSON_OPERAND], call->flags[FLAG_TO].text);
}

int run_send(const invocation *call, uv_loop_t *loop)
{
    return run_errand(&(errand){call, IN_ROOM, .request = request_send}, loop);
}
