// Writes that fail for real, and a disk that falls behind.
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

static piece *checkpoint_after_gap(uint64_t tick)
{
    piece *made = make_piece(PIECE_CHECKPOINT, tick, 10);
    made->after_gap = true;
    return made;
}

static void a_failed_write_is_reported_and_the_tape_goes_on_after_a_gap(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", true), idle = start_tape("b", true);
    limit_files_to(300000);
    int committed = 0;
    while (committed < 100 && try_to_append(&head, make_piece(PIECE_JOURNAL, 0, 20000)))
        committed++;
    const wire_error failure = the.error;
    wire_error cause;
    const bool is_well = store_check(the.store, &cause);
    const bool is_taken = try_to_append(&head, checkpoint_after_gap(10));
    const int readable = count_pieces(the.reader, head.id);
    limit_files_to(RLIM_INFINITY);

    assert_in_range(committed, 1, 15);
    assert_int_equal(failure.code, WIRE_CODE(STORAGE));
    assert_contains(failure.message, "File too large");
    assert_false(is_well);
    assert_contains(cause.message, "File too large");
    assert_false(is_taken);
    assert_int_equal(readable, committed);

    WAIT_UNTIL(the.health_changes == 2);
    assert_true(store_check(the.store, &cause));
    assert_false(try_to_append(&head, make_piece(PIECE_JOURNAL, 10, 10)));
    append(&head, checkpoint_after_gap(20));
    append(&head, make_piece(PIECE_JOURNAL, 20, 10));
    append(&idle, make_piece(PIECE_CHECKPOINT, 0, 10));
    open_store("data");
    assert_int_equal(count_pieces(the.reader, head.id), committed + 2);
}

static void a_tape_whose_opening_was_lost_starts_at_its_gap(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", true);
    head.next_place = 40;
    piece *geometry = make_geometry(1, 100);
    geometry->next = naming(checkpoint_after_gap(500), geometry);
    append(&head, geometry);
    assert_int_equal(info_of(head).first_tick, 500);
    assert_int_equal(count_pieces(the.reader, head.id), 1);

    geometry = make_geometry(2, 100);
    assert_false(try_to_append(&head, naming(checkpoint_after_gap(510), geometry)));
    assert_contains(the.error.message, "needs a geometry");
    piece_destroy(geometry);
}

static void a_stalled_disk_fills_the_queue_and_then_fails_without_blocking(void **state)
{
    (void)state;
    the.settings.max_queue_bytes = 100000;
    open_store("data");
    tape_head head = start_tape("a", true);
    sqlite3 *blocker = NULL;
    sqlite3_open(path_of("data/orrery.db").text, &blocker);
    sqlite3_busy_timeout(blocker, 60000);
    assert_int_equal(sqlite3_exec(blocker, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    int accepted = 0;
    for (; accepted < 100; accepted++) {
        store_batch batch = {0};
        store_batch_append(&batch, &head, make_piece(PIECE_JOURNAL, 0, 10000));
        if (!store_submit(the.store, &batch, &the.error))
            break;
    }
    const bool is_well = store_check(the.store, &the.error);
    sqlite3_close(blocker);
    assert_int_equal(accepted, 10);
    assert_false(is_well);
    assert_contains(the.error.message, "too slow");

    WAIT_UNTIL(store_check(the.store, &the.error));
    append(&head, checkpoint_after_gap(10));
    assert_int_equal(count_pieces(the.reader, head.id), 11);
}

static void an_export_that_cannot_be_written_leaves_no_file(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", true);
    append_stretches(&head, 5, 20000);
    mkdir(path_of("out").text, 0700);
    limit_files_to(200000);
    const bool is_done =
        transfer_export(the.reader, head.id, path_of("out/a").text, &(tape_info){0}, &the.error);
    limit_files_to(RLIM_INFINITY);
    assert_false(is_done);
    assert_contains(the.error.message, "out/a: disk I/O error: File too large");
    assert_int_equal(rmdir(path_of("out").text), 0);
}

int run_failure_tests(void)
{
    const struct CMUnitTest failures[] = {
        TEST(a_failed_write_is_reported_and_the_tape_goes_on_after_a_gap),
        TEST(a_stalled_disk_fills_the_queue_and_then_fails_without_blocking),
        TEST(an_export_that_cannot_be_written_leaves_no_file),
    };
    const struct CMUnitTest gaps[] = {TEST(a_tape_whose_opening_was_lost_starts_at_its_gap)};
    return cmocka_run_group_tests(failures, NULL, NULL) + RUN_ON_BOTH(gaps);
}
