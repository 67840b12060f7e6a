// Export, import and backup, beside a store that is open.
#include <sys/stat.h>
#include <unistd.h>

#include "archive.h"
#include "fixture.h"

static tape_info moved;
static bool is_new;

static bool export_to(tape_head head, const char *name)
{
    return transfer_export(the.reader, head.id, path_of(name).text, &moved, &the.error);
}

static bool import_into(const char *folder, const char *name)
{
    return transfer_import(path_of(folder).text, path_of(name).text, &moved, &is_new, &the.error);
}

/// Ten pieces, of which the last names a geometry.
static tape_head record_with(piece *geometry, size_t piece_bytes)
{
    open_store("data");
    tape_head head = start_tape("arena", true);
    append_stretches(&head, 3, piece_bytes);
    geometry->next = naming(make_piece(PIECE_CHECKPOINT, 30, 10), geometry);
    append(&head, geometry);
    assert_true(export_to(head, "file"));
    return head;
}

static void an_export_has_all_but_the_seats_and_replaces_nothing(void **state)
{
    (void)state;
    const tape_head head = record_with(make_geometry(1, 1000), 100);
    tape_info tape;
    store_reader *file = export_open_reader(path_of("file").text, &tape, &the.error);
    assert_non_null(file);
    assert_string_equal(tape.id.text, head.id.text);
    assert_string_equal(tape.room, "arena");
    assert_int_equal(tape.last_tick, 30);
    assert_false(tape.is_live);
    assert_int_equal(count_pieces(file, tape.id), 10);
    store_reader_close(file);

    size_t size = 0;
    uint8_t *bytes = contents_of("data/orrery.db-wal", &size);
    assert_non_null(memmem(bytes, size, SEAT_KEY, strlen(SEAT_KEY)));
    free(bytes);
    bytes = contents_of("file", &size);
    assert_null(memmem(bytes, size, SEAT_KEY, strlen(SEAT_KEY)));
    free(bytes);

    write_file("mine", "mine", 4);
    assert_false(export_to(head, "mine"));
    assert_contains(the.error.message, "never replaced");
    assert_int_equal(size_of("mine"), 4);
    assert_false(export_to(start_tape("unrecorded", false), "other"));
}

static void importing_twice_adds_the_recording_once(void **state)
{
    (void)state;
    tape_head head = record_with(make_geometry(1, 1000), 150000);
    append(&head, make_piece(PIECE_JOURNAL, 30, 10));
    assert_true(export_to(head, "longer"));
    open_store("other");
    for (int i = 0; i < 2; i++) {
        assert_true(import_into("other", "file"));
        assert_int_equal(is_new, i == 0);
        assert_int_equal(count_pieces(the.reader, head.id), 10);
    }
    assert_int_equal(run_sql("other/orrery.db", "SELECT count(*) FROM pieces"), 10);
    assert_int_equal(run_sql("other/orrery.db", "SELECT count(*) FROM geometries"), 1);
    assert_false(import_into("other", "longer"));
    assert_contains(the.error.message, "the file has more");
}

static void assert_import_is_refused(const char *name, const char *cause)
{
    assert_false(import_into("new", name));
    assert_contains(the.error.message, cause);
    assert_int_not_equal(access(path_of("new").text, F_OK), 0);
}

static void a_file_that_was_tampered_with_is_refused_before_the_folder_is_made(void **state)
{
    (void)state;
    record_with(make_geometry(1, 1000), 100);
    size_t size = 0;
    uint8_t *bytes = contents_of("file", &size);
    const char *const cases[][2] = {
        {"PRAGMA user_version = 2", "has format 2"},
        {"DELETE FROM pieces WHERE place = 10", "is missing"},
        {"DELETE FROM geometries", "geometry"},
        {"DELETE FROM tapes", "just one recording"},
        {"UPDATE tapes SET room = char(27) || '[2J'", "not sound"},
        {"UPDATE pieces SET last_tick = 99 WHERE place = 5", "piece 5 "},
        {"CREATE TRIGGER t AFTER INSERT ON uses BEGIN SELECT 1; END", "tables are not"},
        {"DROP TABLE pieces; CREATE VIEW pieces AS WITH RECURSIVE n(place) AS "
         "(SELECT 1 UNION ALL SELECT place + 1 FROM n) SELECT * FROM n",
         "tables are not"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("bad", bytes, size);
        run_sql("bad", cases[i][0]);
        assert_import_is_refused("bad", cases[i][1]);
    }
    uint64_t seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        write_file("bad", bytes, random_below(&seed, (uint32_t)size));
        assert_import_is_refused("bad", "is cut off");
    }
    free(bytes);
    close_store();
    assert_import_is_refused("data/orrery.db", "is a store, not an exported recording");
    assert_import_is_refused("data", "not a regular file");
    assert_import_is_refused("absent", "No such file");
    assert_int_equal(mkfifo(path_of("pipe").text, 0600), 0);
    assert_import_is_refused("pipe", "not a regular file");
}

static void a_geometry_under_another_digest_is_refused(void **state)
{
    (void)state;
    piece *forged = make_geometry(1, 1000);
    forged->body.data[0] ^= 1;
    record_with(forged, 100);
    assert_import_is_refused("file", "does not match its digest");
}

static void an_import_that_fails_halfway_leaves_nothing(void **state)
{
    (void)state;
    const tape_head head = record_with(make_geometry(1, 1000), 300000);
    open_store("other");
    close_store();
    limit_files_to(2000000);
    const bool is_done = import_into("other", "file");
    limit_files_to(RLIM_INFINITY);
    assert_false(is_done);
    assert_contains(the.error.message, "File too large");
    open_store("other");
    assert_false(exists(head));
    WAIT_UNTIL(run_sql("other/orrery.db", "SELECT count(*) FROM pieces") == 0);
    assert_true(import_into("other", "file"));
}

static void a_backup_has_what_is_in_the_log_and_replaces_nothing(void **state)
{
    (void)state;
    const tape_head head = record_with(make_geometry(1, 1000), 100);
    set_room("arena", head);
    const path from = path_of("data"), to = path_of("backups/monday");
    tape_faults faults;
    assert_true(transfer_backup(from.text, to.text, &faults, &the.error));
    assert_int_equal(faults.count, 0);
    const uint64_t before = fingerprint_of("backups/monday");
    assert_false(transfer_backup(from.text, to.text, &faults, &the.error));
    assert_contains(the.error.message, "holds a store already");
    assert_int_equal(fingerprint_of("backups/monday"), before);
    open_store("backups/monday");
    assert_true(info_of(head).is_live);
    assert_int_equal(count_pieces(the.reader, head.id), 10);
}

/// Returns what it printed, on either stream.
static const char *run(program_mode mode, const char *folder, const char *id, const char *file,
                       int status)
{
    static char printed[1024];
    const path data = path_of(folder), other = path_of(file);
    const options wanted = {
        .mode = mode, .data_path = data.text, .recording = id, .file_path = other.text};
    FILE *out = fmemopen(printed, sizeof printed, "w");
    assert_int_equal(archive(&wanted, out, out), status);
    fclose(out);
    return printed;
}

static void the_commands_say_what_they_did_or_why_not(void **state)
{
    (void)state;
    tape_head head = record_with(make_geometry(1, 1000), 100);
    append(&head, make_piece(PIECE_FRAMES, 60 * 3723 - 9, 10));
    const char *id = head.id.text, *printed = run(MODE_RECORDINGS, "data", NULL, "", 0);
    assert_contains(printed, id);
    assert_contains(printed, " 223380    1:02:03 ");
    assert_contains(printed, " live   arena\n");
    printed = run(MODE_EXPORT, "data", id, "out", 0);
    assert_contains(printed, "room \"arena\", ticks 0 to 223380\n");
    printed = run(MODE_IMPORT, "other", NULL, "out", 0);
    assert_contains(printed, "imported 2026");
    printed = run(MODE_IMPORT, "other", NULL, "out", 0);
    assert_contains(printed, "already had 2026");
    run(MODE_BACKUP, "other", NULL, "copy", 0);
    printed = run(MODE_RECORDINGS, "copy", NULL, "", 0);
    assert_contains(printed, " ended  arena\n");
    printed = run(MODE_EXPORT, "data", "20000101-000000-000000", "none", 1);
    assert_contains(printed, "orrery-server: no recording has the id");
}

static void remove_store(const char *folder)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s/orrery.db%s", folder, endings[i]);
        unlink(path_of(name).text);
    }
}

static void a_backup_copies_damaged_tapes_and_says_so(void **state)
{
    (void)state;
    static const struct {
        const char *sql, *words;
    } faults[] = {
        {"UPDATE pieces SET body = zeroblob(9) WHERE place = 4",
         ": 2; the first is of room \"arena\""},
        {"UPDATE pieces SET seats = zeroblob(9) WHERE place = 10", "piece 10 of tape"},
        {"UPDATE pieces SET last_tick = 99 WHERE place = 9", "piece 9 of tape"},
        {"DELETE FROM pieces WHERE place = 8", "is missing"},
        {"UPDATE geometries SET body = zeroblob(9)", "is damaged: geometry"},
    };
    static const char stored_bytes[] = "SELECT sum(length(seats) + length(body)) + (SELECT "
                                       "sum(length(body)) FROM geometries) FROM pieces";
    record_with(make_geometry(1, 1000), 100);
    tape_head other = start_tape("yard", true);
    append_stretches(&other, 2, 100);
    assert_null(strstr(run(MODE_BACKUP, "data", NULL, "sound", 0), "damaged"));
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        run(MODE_BACKUP, "sound", NULL, "spoilt", 0);
        run_sql("spoilt/orrery.db", faults[i].sql);
        const char *printed = run(MODE_BACKUP, "spoilt", NULL, "copy", 0);
        assert_contains(printed, "warning: damaged tapes");
        assert_contains(printed, faults[i].words);
        assert_contains(printed, "backed up");
        assert_int_equal(run_sql("copy/orrery.db", stored_bytes),
                         run_sql("spoilt/orrery.db", stored_bytes));
        remove_store("spoilt");
        remove_store("copy");
    }
}

int run_transfer_tests(void)
{
    const struct CMUnitTest transfers[] = {
        TEST(an_export_has_all_but_the_seats_and_replaces_nothing),
        TEST(importing_twice_adds_the_recording_once),
        TEST(a_file_that_was_tampered_with_is_refused_before_the_folder_is_made),
        TEST(a_geometry_under_another_digest_is_refused),
        TEST(an_import_that_fails_halfway_leaves_nothing),
        TEST(a_backup_has_what_is_in_the_log_and_replaces_nothing),
        TEST(the_commands_say_what_they_did_or_why_not),
        TEST(a_backup_copies_damaged_tapes_and_says_so),
    };
    return cmocka_run_group_tests(transfers, NULL, NULL);
}
