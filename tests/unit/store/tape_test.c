// What batches write is what readers find.
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "fixture.h"

static void an_id_is_the_time_and_a_number_that_does_not_repeat(void **state)
{
    (void)state;
    const tape_id first = tape_id_make(START_MS);
    assert_memory_equal(first.text, "20261231-030405-", 16);
    tape_id parsed;
    for (int i = 0; i < 10000; i++) {
        assert_true(tape_id_parse(tape_id_make(START_MS).text, &parsed, &the.error));
        assert_string_not_equal(parsed.text, first.text);
    }
    const char *wrong[] = {NULL, "", "20261231-030405-7F3A9C", "20261231-030405-7f3a9c ", "../x"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(tape_id_parse(wrong[i], &parsed, &the.error));
}

static void a_room_and_its_tape_outlast_the_store(void **state)
{
    (void)state;
    open_store("a/data");
    tape_head head = start_tape("it's; \xc3\xa9", false);
    set_room("it's; \xc3\xa9", head);
    append_stretches(&head, 2, 5000);
    open_store("a/data");

    stored_room room;
    assert_int_equal(store_next_room(the.reader, "", &room, &the.error), STORE_FOUND);
    assert_string_equal(room.name, "it's; \xc3\xa9");
    assert_string_equal(room.tape.text, head.id.text);
    assert_int_equal(store_next_room(the.reader, room.name, &room, &the.error), STORE_NONE);
    const tape_info tape = info_of(head);
    assert_true(tape.is_live);
    assert_int_equal(tape.last_tick, 19);
    assert_int_equal(tape.next_place, 7);
    assert_in_range(tape.bytes, 6 * 5000, 6 * 5100);
    assert_int_equal(count_pieces(the.reader, head.id), 6);
    piece *found = NULL;
    store_read_piece(the.reader, head.id, PIECE_BIT(PIECE_JOURNAL), 3, &found, &the.error);
    assert_int_equal(found->place, 5);
    assert_memory_equal(found->seats.data, SEAT_KEY, strlen(SEAT_KEY));
    piece_destroy(found);
    assert_int_equal(store_find_room(the.reader, "it's", &room, &the.error), STORE_NONE);
    assert_int_equal(store_find_room(the.reader, "it's; \xc3\xa9", &room, &the.error), STORE_FOUND);
    assert_string_equal(room.tape.text, head.id.text);
}

static void a_folder_and_its_files_are_private(void **state)
{
    (void)state;
    open_store("a/data");
    start_tape("a", false);
    const char *names[] = {"a/data", "a/data/orrery.db", "a/data/orrery.db-wal"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        struct stat status;
        assert_int_equal(stat(path_of(names[i]).text, &status), 0);
        assert_int_equal(status.st_mode & 077, 0);
    }
}

static void finding_agrees_with_a_search_of_a_list(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", true), other = start_tape("b", true);
    enum {
        COUNT = 200
    };
    piece_kind kinds[COUNT + 1];
    uint64_t ticks[COUNT + 1] = {5}, seed = 1;
    store_batch batch = {0};
    for (int place = 1; place <= COUNT; place++) {
        kinds[place] = (piece_kind)(1 + random_below(&seed, 3));
        ticks[place] = ticks[place - 1] + random_below(&seed, 3);
        store_batch_append(&batch, &head, make_piece(kinds[place], ticks[place], 10));
        store_batch_append(&batch, &other, make_piece(PIECE_FRAMES, (uint64_t)place, 10));
    }
    commit(&batch);
    for (int trial = 0; trial < 300; trial++) {
        const piece_kind kind = (piece_kind)(1 + random_below(&seed, 3));
        const uint64_t bound = trial < 9 ? UINT64_MAX : random_below(&seed, COUNT + 20);
        uint64_t by_tick = 0, by_place = 0, found = 0;
        for (uint64_t place = 1; place <= COUNT; place++) {
            by_tick = kinds[place] == kind && ticks[place] <= bound ? place : by_tick;
            by_place = kinds[place] == kind && place < bound ? place : by_place;
        }
        assert_int_equal(store_find_at_tick(the.reader, head.id, kind, bound, &found, &the.error),
                         by_tick ? STORE_FOUND : STORE_NONE);
        assert_int_equal(found, by_tick);
        store_find_before(the.reader, head.id, kind, bound, &found, &the.error);
        assert_int_equal(found, by_place);
    }
}

static void recordings_are_listed_newest_first_and_by_room(void **state)
{
    (void)state;
    open_store("data");
    const tape_head oldest = start_tape("a", true), middle = start_tape("b", true);
    start_tape("a", false);
    const tape_head newest = start_tape("a", true);
    tape_info tape;
    store_next_recording(the.reader, NULL, NULL, &tape, &the.error);
    assert_string_equal(tape.id.text, newest.id.text);
    store_next_recording(the.reader, NULL, tape.id.text, &tape, &the.error);
    assert_string_equal(tape.id.text, middle.id.text);
    store_next_recording(the.reader, "a", newest.id.text, &tape, &the.error);
    assert_string_equal(tape.id.text, oldest.id.text);
    assert_int_equal(store_next_recording(the.reader, "a", tape.id.text, &tape, &the.error),
                     STORE_NONE);
}

static void a_wrong_batch_is_undone_whole_and_spares_its_group(void **state)
{
    (void)state;
    open_store("data");
    tape_head good = start_tape("a", true), bad = start_tape("b", true);
    store_batch batch = {0};
    store_batch_append(&batch, &good, make_piece(PIECE_CHECKPOINT, 0, 10));
    assert_true(store_submit(the.store, &batch, &the.error));
    store_batch_append(&batch, &bad, make_piece(PIECE_CHECKPOINT, 0, 10));
    store_batch_set_room(&batch, "b", bad.id);
    store_batch_delete_recording(&batch, good.id);
    assert_false(try_to_commit(&batch));
    assert_contains(the.error.message, "stop the recording first");

    assert_true(store_check(the.store, &the.error));
    assert_int_equal(count_pieces(the.reader, good.id), 1);
    assert_int_equal(count_pieces(the.reader, bad.id), 0);
    assert_int_equal(store_next_room(the.reader, "", &(stored_room){0}, &the.error), STORE_NONE);
}

static void an_ended_tape_stays_only_as_a_recording_until_deleted(void **state)
{
    (void)state;
    open_store("data");
    tape_head plain = start_tape("a", false), recorded = start_tape("a", true);
    append_stretches(&plain, 1, 10);
    append_stretches(&recorded, 1, 10);
    set_room("a", plain);
    set_room("a", plain);
    assert_true(info_of(plain).is_live);
    set_room("a", recorded);
    assert_false(exists(plain));

    store_batch batch = {0};
    store_batch_remove_room(&batch, "a");
    commit(&batch);
    assert_false(info_of(recorded).is_live);
    assert_false(try_to_append(&recorded, make_piece(PIECE_JOURNAL, 10, 10)));
    store_batch_delete_recording(&batch, recorded.id);
    commit(&batch);
    assert_false(exists(recorded));
    store_batch_delete_recording(&batch, recorded.id);
    assert_false(try_to_commit(&batch));
    assert_int_equal(the.error.code, WIRE_CODE(NO_SUCH_RECORDING));
}

static void tapes_that_a_crash_left_open_end_unless_a_room_goes_on(void **state)
{
    (void)state;
    open_store("data");
    tape_head kept = start_tape("a", true), stray = start_tape("b", true);
    tape_head useless = start_tape("c", false);
    set_room("a", kept);
    append_stretches(&stray, 1, 10);
    append_stretches(&useless, 1, 10);
    copy_store("data", "crashed");
    open_store("crashed");
    assert_string_equal(the.warning, "");
    assert_true(info_of(kept).is_live);
    assert_false(info_of(stray).is_live);
    assert_false(exists(useless));
}

static void a_second_store_cannot_open_the_folder_but_a_reader_can(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", true);
    append_stretches(&head, 1, 10);
    const path same = path_of("data/../data/");
    assert_null(folder_open(&(folder_settings){.path = same.text}, &the.error));
    assert_contains(the.error.message, "in use by another server");
    store_reader *guest = folder_open_reader(same.text, &the.error);
    assert_int_equal(count_pieces(guest, head.id), 3);
    store_reader_close(guest);
    assert_null(folder_open_reader(the.root.text, &the.error));
    assert_contains(the.error.message, "holds no store");
}

enum {
    THREADS = 4,
    BATCHES = 100
};

typedef struct submitter {
    tape_head head;
    int committed;
} submitter;

static void count_commit(void *user, const wire_error *failure)
{
    ((submitter *)user)->committed += !failure;
}

static void *submit_many(void *user)
{
    submitter *self = user;
    wire_error error;
    for (uint64_t i = 0; i < BATCHES; i++) {
        store_batch batch = {.is_awaited = i % 16 == 0, .done = count_commit, .user = self};
        store_batch_append(&batch, &self->head, make_piece(PIECE_JOURNAL, 10 * i, 100));
        store_submit(the.store, &batch, &error);
    }
    return NULL;
}

static void batches_from_many_threads_all_commit_in_order_by_closing(void **state)
{
    (void)state;
    open_store("data");
    submitter each[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        each[i] = (submitter){.head = start_tape("a", true)};
        pthread_create(&threads[i], NULL, submit_many, &each[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_in_range(count_pieces(the.reader, each[i].head.id), 0, BATCHES);
        pthread_join(threads[i], NULL);
    }
    open_store("data");
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(each[i].committed, BATCHES);
        assert_int_equal(count_pieces(the.reader, each[i].head.id), BATCHES);
    }
}

int run_tape_tests(void)
{
    const struct CMUnitTest tapes[] = {
        TEST(a_room_and_its_tape_outlast_the_store),
        TEST(finding_agrees_with_a_search_of_a_list),
        TEST(recordings_are_listed_newest_first_and_by_room),
        TEST(a_wrong_batch_is_undone_whole_and_spares_its_group),
        TEST(an_ended_tape_stays_only_as_a_recording_until_deleted),
        TEST(batches_from_many_threads_all_commit_in_order_by_closing),
    };
    const struct CMUnitTest folders[] = {
        TEST(an_id_is_the_time_and_a_number_that_does_not_repeat),
        TEST(tapes_that_a_crash_left_open_end_unless_a_room_goes_on),
        TEST(a_second_store_cannot_open_the_folder_but_a_reader_can),
        TEST(a_folder_and_its_files_are_private),
    };
    return RUN_ON_BOTH(tapes) + cmocka_run_group_tests(folders, NULL, NULL);
}
