// Fails each allocation in turn while a room is stored, recovered, replayed and forked, on a real
// folder. Whatever comes of that, the next server must find all that was answered, and no damage.
#include <string.h>

#include "lean_server.h"
#include "prompt_store.h"
#include "restore.h"
#include "room/verification.h"
#include "store/reader.h"

#define SAMPLED_POINTS SCARCITY_SAMPLE(9)
#define SPAWNS 3
#define TICK_NS (NS_PER_S / 20)

static prompt_store disk;

/// What clients were told.
static struct {
    bool is_created;
    /// Of each spawn, or 0 if it was not confirmed.
    uint32_t ids[SPAWNS];
    char recording[sizeof(tape_id)];
} told;

// Servers

static bool drop_batch(store *self, store_batch *batch, wire_error *error)
{
    (void)self;
    store_batch_release(batch);
    return wire_fail(error, WIRE_CODE(STORAGE), "the power is off");
}

static void crash(void)
{
    disk.store.submit = drop_batch;
    lean.is_exposed = false;
    lean_stop();
}

static void expect_no_flaw_logged(void)
{
    static const char *const flaws[] = {"is lost", "may differ", "set aside"};
    for (size_t i = 0; i < sizeof flaws / sizeof *flaws; i++)
        if (rig_logged(lean.rig, flaws[i]))
            fail_msg("%s", lean.rig->log_text);
}

static void restart(bool is_exposed)
{
    prompt_store_restart(&disk);
    lean_start(&disk.store);
    lean.is_exposed = is_exposed;
    stored_rooms rooms = {0};
    wire_error error;
    scarcity_expose(is_exposed);
    if (stored_rooms_claim(&rooms, lean.rig->hub, &error))
        stored_rooms_open(&rooms, lean.rig->hub, &(options){.threads = 1});
    stored_rooms_release(&rooms);
    lean_run_for(2 * TICK_NS);
    expect_no_flaw_logged();
}

/// `first_fields` go into the scene. The room is left paused.
static void play(const char *first_fields, bool is_exposed)
{
    memset(&told, 0, sizeof told);
    prompt_store_open(&disk);
    lean_start(&disk.store);
    lean.is_exposed = is_exposed;
    talker *admin = lean_client("boss");
    const uint64_t creation = lean_tell(
        admin, "'create_room': {'room': 'game', 'scene': {%s " LEAN_GAME "}}", first_fields);
    lean_tell(admin, "'join': {'room': 'game', 'role': 'admin', 'snapshot_rate': 0}");
    talker *player = lean_client("ada");
    lean_tell(player, "'join': {'room': 'game', 'role': 'player', 'snapshot_rate': 0}");
    uint64_t spawns[SPAWNS];
    spawns[0] = lean_tell(admin, "'command': {'spawn': {'position': [3, 0, 0], " LEAN_HULL "}}");
    lean_run_for(2 * TICK_NS);
    const uint64_t recording = lean_tell(admin, "'set_recording': {}");
    spawns[1] = lean_tell(admin, "'command': {'spawn': {'position': [6, 0, 0], " LEAN_HULL "}}");
    lean_tell(admin, "'command': {'set_game_state': {'key': 'round', 'json': '[2]'}}");
    lean_tell(player, "'command': {'impulse': {'body': 'ball', 'linear': [0, 9, 0]}}");
    lean_run_for(4 * TICK_NS);
    spawns[2] = lean_tell(admin, "'command': {'spawn': {'position': [9, 1, 0], " BALL "}}");
    lean_tell(admin, "'pause': {}");
    lean_run_for(TICK_NS);
    lean_check();

    told.is_created = is_success(lean_reply(admin, creation));
    for (size_t i = 0; i < SPAWNS; i++)
        if (is_success(lean_reply(admin, spawns[i])))
            told.ids[i] = lean_reply(admin, spawns[i])->id;
    if (is_success(lean_reply(admin, recording)))
        snprintf(told.recording, sizeof told.recording, "%s",
                 lean_reply(admin, recording)->recording);
}

// What the next server finds

static void expect_spawns(const talker *inspector)
{
    for (size_t i = 0; i < SPAWNS; i++)
        assert_true(told.ids[i] == 0 || view_has(&inspector->view, told.ids[i]));
}

static void ignore_progress(void *user, uint64_t tick)
{
    (void)user, (void)tick;
}

static void ignore_gap(void *user, const char *why)
{
    (void)user, (void)why;
}

static void expect_sound_recordings(void)
{
    wire_error error;
    tape_source source = {.reader = store_open_reader(&disk.store, &error),
                          .settings = &lean.rig->limits.world};
    assert_non_null(source.reader);
    bool has_the_promised = !*told.recording;
    tape_info tape;
    for (const char *before = NULL;
         store_next_recording(source.reader, NULL, before, &tape, &error) == STORE_FOUND;
         before = tape.id.text) {
        source.tape = tape.id;
        const verification found =
            verify_tape(&source, &(verification_listener){ignore_progress, ignore_gap, NULL});
        if (found.verdict == VERDICT_DIFFERS || found.verdict == VERDICT_FAILED)
            fail_msg("%s", found.cause.message);
        has_the_promised |= strcmp(tape.id.text, told.recording) == 0;
    }
    store_reader_close(source.reader);
    assert_true(has_the_promised);
}

static void expect_nothing_lost(void)
{
    restart(false);
    if (rig_logged(lean.rig, "cannot be restored"))
        fail_msg("%s", lean.rig->log_text);
    const talker *inspector = lean_inspect("game");
    assert_true(inspector || !told.is_created);
    if (inspector)
        expect_spawns(inspector);
    expect_sound_recordings();
    lean_stop();
    prompt_store_close(&disk);
}

// Scenarios

static void store_and_crash(void)
{
    play("'persistent': true,", true);
    crash();
    expect_nothing_lost();
}

static void recover_and_stop(void)
{
    play("'persistent': true,", false);
    crash();
    restart(true);
    lean_check();
    const talker *inspector = lean_inspect("game");
    assert_true(inspector || scarcity_has_struck());
    if (inspector)
        expect_spawns(inspector);
    lean.is_exposed = true;
    lean_stop();
    expect_nothing_lost();
}

static void replay_and_fork(void)
{
    play("", false);
    talker *admin = lean_inspect("game");
    ask(admin, "'set_recording': {'on': false}");
    lean.is_exposed = true;
    talker *fan = lean_client("fan");
    lean_tell(fan, "'list_recordings': {}");
    const uint64_t fork = lean_tell(
        fan, "'create_room': {'room': 'fork', 'paused': true, 'fork': {'recording': '%s'}}",
        told.recording);
    lean_tell(fan, "'create_room': {'room': 'replay', 'replay': {'recording': '%s'}}",
              told.recording);
    lean_tell(fan, "'join': {'room': 'replay', 'role': 'admin', 'events': true}");
    lean_run_for(2 * TICK_NS);
    lean_tell(fan, "'seek': {'tick': 4}");
    lean_run_for(4 * TICK_NS);
    const bool nobody_noticed = lean_check();
    if (nobody_noticed) {
        assert_null(fan->snapshot->playback->skipped);
        expect_spawns(fan);
    }
    if (is_success(lean_reply(fan, fork))) {
        assert_int_equal(lean_reply(fan, fork)->n_warnings, 0);
        const talker *inspector = lean_inspect("fork");
        if (inspector)
            expect_spawns(inspector);
    }
    expect_sound_recordings();
    lean_stop();
    prompt_store_close(&disk);
}

static void stored_room_loses_nothing_to_a_failed_allocation(void **state)
{
    (void)state;
    scarcity_sweep("storing", store_and_crash, SAMPLED_POINTS);
}

static void recovered_room_loses_nothing_to_a_failed_allocation(void **state)
{
    (void)state;
    scarcity_sweep("recovery", recover_and_stop, SAMPLED_POINTS);
}

static void replay_and_fork_are_whole_or_refused(void **state)
{
    (void)state;
    scarcity_sweep("replay and fork", replay_and_fork, SAMPLED_POINTS);
}

// The reader, with SQLite's allocations too

static sqlite3_mem_methods sqlite_own;
static _Thread_local bool exposes_sqlite;

static void *allocate_for_sqlite(int size)
{
    return exposes_sqlite && scarcity_strikes() ? NULL : sqlite_own.xMalloc(size);
}

static void *resize_for_sqlite(void *block, int size)
{
    return exposes_sqlite && scarcity_strikes() ? NULL : sqlite_own.xRealloc(block, size);
}

static int hook_sqlite(void **state)
{
    (void)state;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own);
    sqlite3_mem_methods hooked = sqlite_own;
    hooked.xMalloc = allocate_for_sqlite;
    hooked.xRealloc = resize_for_sqlite;
    return sqlite3_config(SQLITE_CONFIG_MALLOC, &hooked);
}

static void read_the_recording(void)
{
    wire_error error;
    tape_id tape;
    assert_true(tape_id_parse(told.recording, &tape, &error));
    char file[sizeof disk.path + 16];
    snprintf(file, sizeof file, "%s/orrery.db", disk.path);
    scarcity_expose(true);
    store_reader *reader = reader_open(file, FILE_IS_STORE, &error);
    piece *first = NULL;
    piece *geometry =
        reader && store_read_piece(reader, tape, PIECE_ANY, 0, &first, &error) == STORE_FOUND
            ? store_read_geometry(reader, first->digests.data, &error)
            : NULL;
    scarcity_expose(false);
    if (!geometry && !(scarcity_has_struck() && error.code == WIRE_CODE(UNAVAILABLE)))
        fail_msg("error %d: %s", error.code, error.message);
    piece_destroy(geometry);
    piece_destroy(first);
    store_reader_close(reader);
}

static void reader_takes_no_failed_allocation_for_damage(void **state)
{
    (void)state;
    play("", false);
    lean_stop();
    // Or its writer might still be freeing the last batch while blocks are counted.
    store_close(disk.folder);
    disk.folder = NULL;
    scarcity_sweep("reader", read_the_recording, SCARCITY_EVERY_POINT);
    exposes_sqlite = true;
    scarcity_sweep("reader and SQLite", read_the_recording, SCARCITY_SAMPLE(90));
    exposes_sqlite = false;
    prompt_store_close(&disk);
}

#define SWEEP(name) cmocka_unit_test_teardown(name, scarcity_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SWEEP(stored_room_loses_nothing_to_a_failed_allocation),
        SWEEP(recovered_room_loses_nothing_to_a_failed_allocation),
        SWEEP(reader_takes_no_failed_allocation_for_damage),
        SWEEP(replay_and_fork_are_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, hook_sqlite, NULL);
}
