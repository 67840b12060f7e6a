// Kills the real server at random moments while clients send commands and resume their seats.
//
// What is stored in the end must equal, bit for bit, what `simulate` makes of the commands at the
// ticks that their replies named. ORRERY_TEST_CRASHES sets how many kills there are.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "data_folder.h"
#include "options.h"
#include "room/recovery.h"
#include "store/folder.h"
#include "support/test.h"

#define DEFAULT_CRASHES 8
/// Then a new room starts, since each life adds bodies.
#define CRASHES_PER_ROOM 4
#define PLAYER_COUNT 3
#define MOST_BURSTS 12
#define MOST_PER_BURST 4
#define MOST_COMMANDS (CRASHES_PER_ROOM * MOST_BURSTS * MOST_PER_BURST)
/// Between bursts and before a kill: a few ticks, or a commit on a slow disk.
#define LONGEST_PAUSE_US 12000
/// The join is 1 and a command that makes the seat durable is 2.
#define FIRST_SEQUENCE 3

#define SCENE                                                                                      \
    "'tick_rate': 240, 'bodies': [{'motion': 'static', 'shapes': [{'plane': {}}]}, "               \
    "{'name': 'log', 'position': [0, 3, 0], 'shapes': [{'capsule': {'radius': 0.4, "               \
    "'half_height': 1}}]}]"
#define SCENE_BODIES 2

typedef struct command {
    char text[200];
    bool is_answered;
    uint64_t tick;
    /// Of a spawn.
    uint32_t id;
} command;

typedef struct player {
    char name[8], seat[64];
    talker *client;
    command commands[MOST_COMMANDS];
    size_t count;
    /// The body that it has last been told that it spawned, or 0.
    uint32_t body;
} player;

static server_process server;
static player players[PLAYER_COUNT];
static uint64_t seed;
/// Of all the commands, and of those that had no reply when the server was killed.
static size_t sent_count, resent_count;

// Clients

static void note_reply(talker *client, const Orrery__V1__ServerMessage *message)
{
    if (message->event_case != ORRERY__V1__SERVER_MESSAGE__EVENT_REPLY ||
        message->reply->sequence < FIRST_SEQUENCE)
        return;
    player *self = players;
    while (self->client != client)
        self++;
    const reply *answer = expect_success(message->reply);
    command *answered = &self->commands[answer->sequence - FIRST_SEQUENCE];
    assert_false(answered->is_answered);
    answered->is_answered = true;
    answered->tick = answer->tick;
    if (answer->result_case == ORRERY__V1__REPLY__RESULT_ID)
        self->body = answered->id = answer->id;
}

static void read_what_has_come(const player *self)
{
    uint8_t bytes[4096];
    const int descriptor = socket_of(self->client)->descriptor;
    for (ssize_t size; (size = recv(descriptor, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;)
        talker_receive(self->client, (wire_bytes){bytes, (size_t)size});
}

static void send_command(player *self, size_t index)
{
    self->client->sequence = FIRST_SEQUENCE + index - 1;
    tell(self->client, "'command': {%s}", self->commands[index].text);
}

/// Only its own bodies are pushed, so the order among players shows in the ids alone.
static void send_new_command(player *self)
{
    command *made = &self->commands[self->count];
    const double x = random_between(&seed, -2, 2);
    const double z = random_between(&seed, -2, 2);
    if (self->body && random_below(&seed, 3) > 0)
        snprintf(made->text, sizeof made->text,
                 "'impulse': {'body': %u, 'linear': [%.3f, -4, %.3f]}", self->body, x, z);
    else
        snprintf(made->text, sizeof made->text,
                 "'spawn': {'owner': '%.7s', 'mass': 1, 'position': [%.3f, 0.4, %.3f], "
                 "'shapes': [{'box': {'half_extents': [0.3, 0.3, 0.3]}}]}",
                 self->name, x, z);
    send_command(self, self->count++);
    sent_count++;
}

static void take_seat(player *self)
{
    self->client = client_named(&server, self->name);
    self->client->on_message = note_reply;
    if (*self->seat) {
        ask(self->client,
            "'join': {'room': 'yard', 'role': 'player', 'snapshot_rate': 0, 'seat': '%s'}",
            self->seat);
    } else {
        const reply *joined =
            ask(self->client, "'join': {'room': 'yard', 'role': 'player', 'snapshot_rate': 0}");
        snprintf(self->seat, sizeof self->seat, "%s", joined->joined->seat);
        ask(self->client, "'resume': {}");
    }
    for (size_t i = 0; i < self->count; i++) {
        if (!self->commands[i].is_answered) {
            send_command(self, i);
            resent_count++;
        }
    }
}

// Lives of the server

static void start(void)
{
    server_process_start(&server,
                         ARGUMENTS("--data", "data", "--room", "yard=yard.json", "--threads", "2"));
    for (size_t i = 0; i < PLAYER_COUNT; i++)
        take_seat(&players[i]);
}

static void crash(void)
{
    server_crash(&server);
    for (size_t i = 0; i < PLAYER_COUNT; i++) {
        // Otherwise they are lost on the way, though the server has sent them.
        if (random_below(&seed, 4) > 0)
            read_what_has_come(&players[i]);
        client_close(players[i].client);
        players[i].client = NULL;
    }
}

static void load(void)
{
    for (uint32_t bursts = 1 + random_below(&seed, MOST_BURSTS); bursts > 0; bursts--) {
        for (size_t i = 0; i < PLAYER_COUNT; i++) {
            read_what_has_come(&players[i]);
            for (uint32_t count = random_below(&seed, MOST_PER_BURST + 1); count > 0; count--)
                send_new_command(&players[i]);
        }
        usleep(random_below(&seed, LONGEST_PAUSE_US) >> random_below(&seed, 6));
    }
}

/// Has every command answered, and returns the tick at which the room then stays.
static uint64_t settle(void)
{
    for (player *each = players; each < players + PLAYER_COUNT; each++)
        for (size_t i = 0; i < each->count; i++)
            if (!each->commands[i].is_answered)
                talker_reply(each->client, FIRST_SEQUENCE + i);
    talker *admin = client_join(&server, "yard", "admin");
    ask(admin, "'pause': {}");
    const uint64_t tick = ask(admin, "'step': {}")->tick;
    client_close(admin);
    return tick;
}

// The verdict

static void write_entry(FILE *file, const command *written)
{
    fprintf(file, "{'tick': %" PRIu64 ", %s},\n", written->tick, written->text);
}

static const command *find_spawn(uint32_t id)
{
    for (const player *each = players; each < players + PLAYER_COUNT; each++)
        for (size_t i = 0; i < each->count; i++)
            if (each->commands[i].id == id)
                return &each->commands[i];
    return NULL;
}

/// Returns how many bodies the scene comes to have.
static uint32_t write_timeline(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    fputs("{" SCENE ", 'timeline': [\n", file);
    uint32_t bodies = SCENE_BODIES;
    for (const player *each = players; each < players + PLAYER_COUNT; each++)
        for (size_t i = 0; i < each->count; i++)
            bodies += each->commands[i].id != 0;
    for (uint32_t id = SCENE_BODIES + 1; id <= bodies; id++) {
        assert_non_null(find_spawn(id));
        write_entry(file, find_spawn(id));
    }
    for (const player *each = players; each < players + PLAYER_COUNT; each++)
        for (size_t i = 0; i < each->count; i++)
            if (!each->commands[i].id)
                write_entry(file, &each->commands[i]);
    fputs("]}", file);
    fclose(file);
    folder_write("uninterrupted.json", text);
    free(text);
    return bodies;
}

static void expect_simulated_hash(uint64_t tick, uint64_t hash)
{
    char ticks[24], wanted[48];
    snprintf(ticks, sizeof ticks, "%" PRIu64, tick);
    snprintf(wanted, sizeof wanted, "\"hash\":\"%016" PRIx64 "\"", hash);
    assert_int_equal(
        server_process_run(&server, ARGUMENTS("simulate", "uninterrupted.json", "--ticks", ticks)),
        0);
    assert_string_equal(server.log, "");
    if (!strstr(server.output, wanted))
        fail_msg("recovered %s, but simulated %.80s", wanted, server.output);
}

static void check_folder(uint64_t tick, bool is_recorded)
{
    char *const nothing[] = {NULL};
    options defaults;
    wire_error error;
    assert_true(options_parse(&defaults, 0, nothing, nothing, &error));
    store_reader *reader = folder_open_reader("data", &error);
    assert_non_null(reader);
    stored_room stored;
    assert_int_equal(store_next_room(reader, "", &stored, &error), STORE_FOUND);
    const tape_source source = {reader, stored.tape, &defaults.limits.world, NULL};
    recovered_room recovered;
    if (!room_recover(&source, &recovered, &error))
        fail_msg("%s", error.message);

    assert_true(recovered.outcome.is_exact && !recovered.outcome.is_damaged);
    assert_int_equal(world_tick(recovered.world), tick);
    assert_int_equal(world_describe(recovered.world).bodies, write_timeline());
    expect_simulated_hash(tick, world_hash(recovered.world));
    if (is_recorded &&
        server_process_run(&server, ARGUMENTS("verify", "--data", "data", stored.tape.text)) != 0)
        fail_msg("%s%s", server.output, server.log);
    recovered_room_release(&recovered);
    store_reader_close(reader);
    options_release(&defaults);
}

static void try_room(uint64_t number)
{
    seed = number;
    const bool is_recorded = number % 2 == 1;
    folder_write("yard.json", is_recorded ? "{'persistent': true, 'record': true, " SCENE "}"
                                          : "{'persistent': true, " SCENE "}");
    memset(players, 0, sizeof players);
    for (size_t i = 0; i < PLAYER_COUNT; i++)
        snprintf(players[i].name, sizeof players[i].name, "p%zu", i);
    for (int i = 0; i < CRASHES_PER_ROOM; i++) {
        start();
        load();
        crash();
    }
    start();
    const uint64_t tick = settle();
    crash();
    check_folder(tick, is_recorded);
}

static void every_acknowledged_command_outlives_a_kill_and_applies_once(void **state)
{
    const char *asked = getenv("ORRERY_TEST_CRASHES");
    const uint64_t crashes = asked ? strtoull(asked, NULL, 10) : DEFAULT_CRASHES;
    for (uint64_t number = 0; number * CRASHES_PER_ROOM < crashes; number++) {
        assert_int_equal(folder_enter(state), 0);
        try_room(number);
        assert_int_equal(folder_remove(state), 0);
    }
    print_message("%" PRIu64 " kills, %zu commands, %zu resends\n", crashes, sent_count,
                  resent_count);
    assert_true(sent_count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_acknowledged_command_outlives_a_kill_and_applies_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
