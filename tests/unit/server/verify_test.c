// `orrery-server verify` on a real folder and an exported file: its words and its exit statuses.
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "archive.h"
#include "store/folder.h"
#include "unit/server/taped_room.h"
#include "verify.h"

#define ID "20260101-000000-000001"

static char folder[64], data_path[96], file_path[96];

typedef struct printed {
    int status;
    char out[512], err[512];
} printed;

static int set_up(void **state)
{
    strcpy(folder, "/tmp/orrery-verify-XXXXXX");
    if (!mkdtemp(folder))
        return -1;
    snprintf(data_path, sizeof data_path, "%s/data", folder);
    snprintf(file_path, sizeof file_path, "%s/match.orrery", folder);
    return fixture_set_up(state);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS) | fixture_tear_down(state);
}

/// A ball is kicked at tick 10, and the recording ends at 30.
static taped_room *record(bool has_gap)
{
    taped_room *taped =
        taped_open(taped_scene(JSON(
                       {WEIGHTLESS, "bodies" : [ {"mass" : 1, "velocity" : [ 1, 0, 0 ], ROUND} ]})),
                   (room_settings){.is_persistent = true, .is_recorded = true});
    taped_join(taped, ADMIN);
    taped_settle(taped);
    taped_run_to_tick(taped, 10);
    taped_ask(taped, ADMIN, JSON({"command" : {"impulse" : {"body" : 1, "linear" : [ 0, 1, 0 ]}}}));
    if (has_gap)
        room_lose_storage(taped->room, &(wire_error){.code = WIRE_CODE(STORAGE)});
    taped_run_to_tick(taped, 20);
    room_regain_storage(taped->room);
    taped_settle(taped);
    taped_run_to_tick(taped, 30);
    taped_end(taped, WIRE_CODE(ROOM_CLOSED));
    return taped;
}

/// Closes the room too.
static void save_tape(taped_room *taped)
{
    memory_tape *tape = taped->tape;
    store *opened = folder_open(&(folder_settings){.path = data_path}, &the.error);
    assert_non_null(opened);
    store_batch batch = {0};
    store_batch_open_tape(
        &batch,
        &(tape_info){.id = tape->id, .room = "pitch", .tick_rate = 60, .is_recording = true});
    tape_head head = {tape->id, 1};
    for (uint64_t place = 1; place < tape->next_place; place++)
        store_batch_append(&batch, &head, tape->pieces[place]);
    tape->next_place = 1;
    store_batch_end_tape(&batch, tape->id);
    assert_true(store_submit(opened, &batch, &the.error));
    store_close(opened);
    taped_close(taped);
}

static printed run(const char *recording, const char *path)
{
    const options wanted = {.limits.world = the.settings,
                            .data_path = data_path,
                            .recording = recording,
                            .file_path = path};
    printed result = {0};
    FILE *out = fmemopen(result.out, sizeof result.out, "w");
    FILE *err = fmemopen(result.err, sizeof result.err, "w");
    assert_true(out && err);
    result.status = verify(&wanted, the.workspace, out, err);
    fclose(out);
    fclose(err);
    return result;
}

static void a_recording_is_the_same_in_its_folder_and_exported(void **state)
{
    (void)state;
    save_tape(record(false));
    const options export = {
        .mode = MODE_EXPORT, .data_path = data_path, .recording = ID, .file_path = file_path};
    assert_int_equal(archive(&export, stdout, stderr), 0);
    const printed results[] = {run(ID, NULL), run(NULL, file_path)};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(results[i].status, 0);
        assert_string_equal(results[i].out, ID ": the same from tick 0 to 30 "
                                               "(steps: 30, commands: 1, checkpoints: 1)\n");
    }
    assert_int_equal(truncate(file_path, 1000), 0);
    const printed cut_off = run(NULL, file_path);
    assert_int_equal(cut_off.status, 1);
    assert_non_null(strstr(cut_off.err, file_path));
    assert_int_equal(run("20260101-000000-000002", NULL).status, 1);
    assert_int_equal(run("yesterday", NULL).status, 1);
}

static void a_forged_command_gives_status_3_and_its_tick(void **state)
{
    (void)state;
    taped_room *taped = record(false);
    replace_command(memory_tape_last(taped->tape, PIECE_JOURNAL, 1),
                    JSON({"impulse" : {"body" : 1, "linear" : [ 0, 2, 0 ]}}));
    save_tape(taped);
    const printed result = run(ID, NULL);
    assert_int_equal(result.status, 3);
    assert_string_equal(result.out,
                        ID ": first differs at tick 11: the bodies' motion is not as recorded\n");
}

static void a_gap_gives_status_4_and_the_rest_is_compared(void **state)
{
    (void)state;
    save_tape(record(true));
    const printed result = run(ID, NULL);
    assert_int_equal(result.status, 4);
    assert_string_equal(result.out,
                        ID ": cannot compare: the recording has a gap after tick 10, and goes on "
                           "from a checkpoint at tick 20\n" ID
                           ": the rest is the same (steps: 20, commands: 1, checkpoints: 2)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_recording_is_the_same_in_its_folder_and_exported, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_forged_command_gives_status_3_and_its_tick, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_gap_gives_status_4_and_the_rest_is_compared, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
