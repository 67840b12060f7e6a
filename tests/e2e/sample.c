// Makes the sample of a stored format, through the real server.
#include "sample.h"

#include <inttypes.h>

#include "support/test.h"

#define SERVE ARGUMENTS("--data", "live", "--rules", sample_script)
#define MESH                                                                                       \
    "'mesh': {'vertices': [-9, 0, -9, -9, 0, 9, 9, 0, 9, 9, 0, -9], 'indices': [0, 1, 2, 0, 2, "   \
    "3]}"
#define HERO                                                                                       \
    "'name': 'hero', 'owner': 'ann', 'position': [0, 0.8, 2], 'character': {}, "                   \
    "'shapes': [{'capsule': {'radius': 0.3, 'half_height': 0.5}}]"

const char *const sample_rooms[SAMPLE_ROOM_COUNT] = {"rigid", "particles", "planar"};
const char sample_script[] = SAMPLE_DIR "/tally.lua";

static const char *const grounds[SAMPLE_ROOM_COUNT] = {MESH, MESH, "'plane': {}"};
static const char *const rounds[SAMPLE_ROOM_COUNT] = {"sphere", "sphere", "circle"};

static server_process server;

static void create_room(size_t index)
{
    talker *admin = client_greet(&server);
    ask(admin,
        "'create_room': {'room': '%s', 'paused': true, 'scene': {'system': '%s', "
        "'persistent': true, 'record': true, 'rules': 'tally.lua', 'bodies': ["
        "{'name': 'ground', 'motion': 'static', 'shapes': [{%s}]}, "
        "{'name': 'drifter', 'motion': 'kinematic', 'position': [0, 5, 0], 'velocity': [1, 0, 0], "
        "'shapes': [{'%s': {'radius': 0.25}}]}, "
        "{'name': 'bob', 'mass': 1, 'position': [-2.4, 2.2, 0], "
        "'shapes': [{'%s': {'radius': 0.1}}]}], "
        "'joints': [{'name': 'rod', 'a': 'bob', 'rod': {'anchor': [-3, 3, 0]}}]}}",
        sample_rooms[index], sample_rooms[index], grounds[index], rounds[index], rounds[index]);
    client_close(admin);
}

static void step_to(talker *client, uint64_t from, uint64_t tick)
{
    assert_true(from <= tick);
    for (; from < tick; from++)
        ask(client, "'step': {}");
}

/// Returns Ann, who must stay connected to keep her seat as it is.
static talker *live_first_life(size_t index, sample_entry *entry)
{
    create_room(index);
    talker *ann = client_named(&server, "ann");
    const Orrery__V1__Joined *joined =
        ask(ann, "'join': {'room': '%s', 'role': 'player'}", sample_rooms[index])->joined;
    snprintf(entry->seat, sizeof entry->seat, "%s", joined->seat);
    snprintf(entry->recording, sizeof entry->recording, "%s", joined->room->recording);
    ask(ann,
        "'command': {'spawn': {'name': 'ball', 'mass': 1, 'position': [3, 1, 0], "
        "'shapes': [{'%s': {'radius': 0.25}, 'restitution': 0}]}}",
        rounds[index]);
    ask(ann, SAMPLE_MESSAGE);

    talker *admin = client_join(&server, sample_rooms[index], "admin");
    if (index == 0) {
        ask(admin, "'command': {'spawn': {" HERO "}}");
        ask(admin, "'command': {'steer': {'body': 'hero', 'velocity': [1, 0, 0]}}");
    }
    tell(admin, "'command': {'tick': %d, 'set_state': {'body': 'drifter', 'velocity': [0, 1, 0]}}",
         SAMPLE_TURN_TICK);
    ask(admin, "'resume': {}");
    talker_await_tick(admin, SAMPLE_STOP_TICK - 12);
    step_to(admin, ask(admin, "'pause': {}")->tick, SAMPLE_STOP_TICK);
    client_close(admin);
    entry->sequence = (unsigned)ann->sequence;
    return ann;
}

static talker *live_second_life(size_t index, sample_entry *entry)
{
    talker *admin = client_join(&server, sample_rooms[index], "admin");
    step_to(admin, SAMPLE_STOP_TICK, SAMPLE_LAST_TICK);
    client_close(admin);
    talker *ann = client_named(&server, "ann");
    ask(ann, "'join': {'room': '%s', 'role': 'player', 'seat': '%s'}", sample_rooms[index],
        entry->seat);
    ann->sequence = entry->sequence++;
    ask(ann, SAMPLE_MESSAGE);
    return ann;
}

static void live(talker *(*life)(size_t, sample_entry *), void (*end)(server_process *),
                 sample_entry *entries)
{
    talker *players[SAMPLE_ROOM_COUNT];
    server_process_start(&server, SERVE);
    for (size_t i = 0; i < SAMPLE_ROOM_COUNT; i++)
        players[i] = life(i, &entries[i]);
    end(&server);
    for (size_t i = 0; i < SAMPLE_ROOM_COUNT; i++)
        client_close(players[i]);
}

void sample_write(void)
{
    sample_entry entries[SAMPLE_ROOM_COUNT];
    live(live_first_life, server_process_stop, entries);
    live(live_second_life, server_crash, entries);
    // The backup folds the log into one file.
    assert_int_equal(server_process_run(&server, ARGUMENTS("backup", "--data", "live", "data")), 0);
    assert_int_equal(server_process_run(&server, ARGUMENTS("export", "--data", "data",
                                                           entries[0].recording, "rigid.orrery")),
                     0);
    FILE *list = fopen("rooms.txt", "w");
    assert_non_null(list);
    for (size_t i = 0; i < SAMPLE_ROOM_COUNT; i++)
        fprintf(list, "%s %s %u\n", entries[i].recording, entries[i].seat, entries[i].sequence);
    assert_int_equal(fclose(list), 0);
}
