// Foreign, newer, damaged and cut-off files: an error or the last good state, and never a guess.
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

#define DATABASE "bad/orrery.db"
#define LOG "bad/orrery.db-wal"
#define INDEX "bad/orrery.db-shm"

enum {
    COMMITS = 6,
    FRAME_BYTES = 4096 + 24
};

/// Set STORE_TRIALS for a longer search.
static int trials(void)
{
    const char *text = getenv("STORE_TRIALS");
    return text ? (int)strtol(text, NULL, 10) : 16;
}

/// Leaves "closed" as a clean stop does, and "crashed" with all its commits in the log.
static tape_head make_stores(void)
{
    open_store("closed");
    tape_head head = start_tape("a", true);
    set_room("a", head);
    for (int i = 0; i < COMMITS; i++)
        append_stretches(&head, 1, 2000);
    copy_store("closed", "crashed");
    close_store();
    return head;
}

static void assert_refused_untouched(const char *cause)
{
    const uint64_t before = fingerprint_of("bad");
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_false(try_to_open_store("bad"));
        assert_contains(the.error.message, "bad/orrery.db");
        assert_contains(the.error.message, cause);
    }
    assert_int_equal(fingerprint_of("bad"), before);
}

static void newer_and_foreign_files_are_refused_untouched(void **state)
{
    (void)state;
    make_stores();
    copy_store("closed", "bad");
    run_sql(DATABASE, "PRAGMA user_version = 2");
    assert_refused_untouched("has format 2, and this release reads up to 1");
    assert_null(folder_open_reader(path_of("bad").text, &the.error));
    assert_int_equal(the.error.code, WIRE_CODE(UNSUPPORTED));

    // A newer release that was killed has left its mark only in the log.
    open_store("closed");
    run_sql("closed/orrery.db", "PRAGMA user_version = 3");
    copy_store("closed", "bad");
    assert_refused_untouched("has format 3");

    copy_store("nothing", "bad");
    run_sql(DATABASE, "CREATE TABLE recipes (name)");
    assert_refused_untouched("not a file of Orrery's");
    write_file(DATABASE, "a list of things to buy", 23);
    assert_refused_untouched("not a file of Orrery's");
}

static void an_empty_or_missing_database_is_not_a_new_one(void **state)
{
    (void)state;
    make_stores();
    copy_store("crashed", "bad");
    cut_file(DATABASE, 0);
    assert_refused_untouched("is cut off: it has 0 bytes");
    remove(path_of(DATABASE).text);
    assert_refused_untouched("is missing, though its log is there");
    assert_int_not_equal(access(path_of(DATABASE).text, F_OK), 0);
}

static void a_database_that_is_cut_anywhere_is_refused_untouched(void **state)
{
    (void)state;
    make_stores();
    const uint32_t size = (uint32_t)size_of("closed/orrery.db");
    uint64_t seed = 1;
    for (int trial = 0; trial < trials(); trial++) {
        copy_store("closed", "bad");
        cut_file(DATABASE, trial == 0 ? size - 1 : random_below(&seed, size));
        assert_refused_untouched("is cut off");
    }
}

static void assert_log_was_kept(const uint8_t *log, size_t size)
{
    const char *name = strstr(the.warning, "bad/orrery.db-wal.");
    assert_non_null(name);
    size_t kept_size = 0;
    uint8_t *kept = contents_of(name, &kept_size);
    assert_int_equal(kept_size, size);
    assert_int_equal(memcmp(kept, log, size), 0);
    free(kept);
}

static void a_log_that_is_cut_anywhere_gives_whole_commits_and_says_so(void **state)
{
    (void)state;
    const tape_head head = make_stores();
    size_t size = 0;
    uint8_t *log = contents_of("crashed/orrery.db-wal", &size);
    uint64_t seed = 2;
    for (int trial = 0; trial < trials() / 2; trial++) {
        const size_t cut = trial < 2 ? size - 1 : random_below(&seed, (uint32_t)size);
        copy_store("crashed", "bad");
        cut_file(LOG, cut);
        if (trial % 2)
            remove(path_of(INDEX).text);
        // With no index, a log that ends at a commit looks just like a whole one.
        if (trial % 2 && cut % FRAME_BYTES == 32)
            continue;
        assert_null(folder_open_reader(path_of("bad").text, &the.error));
        assert_contains(the.error.message, "start a server on it first");
        open_store("bad");
        assert_contains(the.warning, trial % 2 ? "commits may be lost" : "commits are lost");
        assert_contains(the.warning, "last good state");
        assert_log_was_kept(log, cut);
        const int count = exists(head) ? count_pieces(the.reader, head.id) : 0;
        assert_int_equal(count % 3, 0);
        assert_in_range(count, trial < 2 ? 3 * (COMMITS - 1) : 0, 3 * (COMMITS - 1));
        close_store();
    }
    free(log);
}

static void a_write_that_a_crash_broke_off_is_no_damage(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", true);
    append_stretches(&head, 1, 2000);
    copy_store("data", "bad");
    append_stretches(&head, 1, 2000);
    size_t size = 0;
    uint8_t *log = contents_of("data/orrery.db-wal", &size);
    write_file(LOG, log, size - 100);
    free(log);
    open_store("bad");
    assert_string_equal(the.warning, "");
    assert_int_equal(count_pieces(the.reader, head.id), 3);
}

static void a_fault_amid_the_log_or_a_log_behind_its_database_is_refused(void **state)
{
    (void)state;
    make_stores();
    uint64_t seed = 3;
    for (int trial = 0; trial < trials(); trial++) {
        copy_store("crashed", "bad");
        flip_bit(LOG, random_below(&seed, trial < 2 ? 32 : (uint32_t)size_of(LOG) / 2), 0);
        if (trial % 2)
            remove(path_of(INDEX).text);
        assert_refused_untouched("-wal is damaged");
    }
    open_store("crashed");
    run_sql("crashed/orrery.db", "PRAGMA wal_checkpoint");
    copy_store("crashed", "bad");
    cut_file(LOG, size_of(LOG) / 2);
    assert_refused_untouched("no longer fits the database");
}

static void a_flipped_bit_is_reported_or_harmless_and_never_misread(void **state)
{
    (void)state;
    const tape_head head = make_stores();
    const uint32_t pages = (uint32_t)size_of("closed/orrery.db") / 4096;
    uint64_t seed = 4;
    int reported = 0;
    for (int trial = 0; trial < 3 * trials(); trial++) {
        copy_store("closed", "bad");
        // Most of a page can be blank, but its two ends are in use.
        const uint32_t within = (4096 - 80 + random_below(&seed, 96)) % 4096;
        flip_bit(DATABASE, random_below(&seed, pages) * 4096 + within, random_below(&seed, 8));
        const uint64_t before = fingerprint_of("bad");
        const int count = try_to_open_store("bad") ? count_pieces(the.reader, head.id) : -1;
        close_store();
        if (count < 0) {
            reported++;
            assert_contains(the.error.message, "bad/orrery.db");
            assert_int_equal(fingerprint_of("bad"), before);
        } else {
            assert_int_equal(count, 3 * COMMITS);
        }
    }
    assert_true(reported > trials() / 2);
}

static void a_bad_or_missing_piece_is_named_and_the_others_still_read(void **state)
{
    (void)state;
    const tape_head head = make_stores();
    run_sql("closed/orrery.db", "UPDATE pieces SET body = zeroblob(9) WHERE place = 4;"
                                "DELETE FROM pieces WHERE place IN (8, 18);"
                                "UPDATE pieces SET kind = 3 WHERE place = 14");
    open_store("closed");
    const struct {
        uint64_t from;
        piece_kind kind;
        const char *cause;
    } cases[] = {{2, PIECE_CHECKPOINT, "piece 4 "}, {3, PIECE_JOURNAL, NULL},
                 {6, PIECE_JOURNAL, "piece 8 "},    {12, PIECE_JOURNAL, "piece 14 "},
                 {15, PIECE_JOURNAL, NULL},         {18, PIECE_JOURNAL, "piece 18 "}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        piece *found = NULL;
        assert_int_equal(store_read_piece(the.reader, head.id, PIECE_BIT(cases[i].kind),
                                          cases[i].from, &found, &the.error),
                         cases[i].cause ? STORE_FAILED : STORE_FOUND);
        if (cases[i].cause)
            assert_contains(the.error.message, cases[i].cause);
        piece_destroy(found);
    }
}

static void nothing_is_written_once_a_write_has_met_damage(void **state)
{
    (void)state;
    tape_head head = make_stores();
    const int64_t page = run_sql(
        "closed/orrery.db", "SELECT rootpage FROM sqlite_schema WHERE name = 'pieces_by_tick'");
    flip_bit("closed/orrery.db", (size_t)(page - 1) * 4096, 6);
    const uint64_t before = fingerprint_of("closed");
    open_store("closed");
    assert_false(try_to_append(&head, make_piece(PIECE_JOURNAL, 100, 10)));
    store_batch batch = {0};
    store_batch_remove_room(&batch, "a");
    assert_false(try_to_commit(&batch));
    assert_false(store_check(the.store, &the.error));
    assert_contains(the.error.message, "is damaged");
    close_store();
    assert_int_equal(fingerprint_of("closed"), before);
}

int run_damage_tests(void)
{
    const struct CMUnitTest damage[] = {
        TEST(newer_and_foreign_files_are_refused_untouched),
        TEST(an_empty_or_missing_database_is_not_a_new_one),
        TEST(a_database_that_is_cut_anywhere_is_refused_untouched),
        TEST(a_log_that_is_cut_anywhere_gives_whole_commits_and_says_so),
        TEST(a_write_that_a_crash_broke_off_is_no_damage),
        TEST(a_fault_amid_the_log_or_a_log_behind_its_database_is_refused),
        TEST(a_flipped_bit_is_reported_or_harmless_and_never_misread),
        TEST(a_bad_or_missing_piece_is_named_and_the_others_still_read),
        TEST(nothing_is_written_once_a_write_has_met_damage),
    };
    return cmocka_run_group_tests(damage, NULL, NULL);
}
