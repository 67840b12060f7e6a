// What pruning and retention drop, and what they must not. Retention is reviewed on opening.
#include "fixture.h"

/// A stretch of three pieces, then, takes a little over 30,000 bytes.
#define PIECE_BYTES 10000

static tape_head record(const char *room, int stretches)
{
    tape_head head = start_tape(room, true);
    append_stretches(&head, stretches, PIECE_BYTES);
    end_tape(head);
    return head;
}

static bool has_geometry(uint64_t seed)
{
    piece *made = make_geometry(seed, 1000);
    piece *found = store_read_geometry(the.reader, made->digests.data, &the.error);
    const bool is_found = found;
    if (found)
        assert_memory_equal(found->body.data, made->body.data, 1000);
    piece_destroy(made);
    piece_destroy(found);
    return is_found;
}

static void append_checkpoint_with(tape_head *head, uint64_t tick, uint64_t seed)
{
    piece *geometry = make_geometry(seed, 1000);
    geometry->next = naming(make_piece(PIECE_CHECKPOINT, tick, 10), geometry);
    geometry->next->next = make_piece(PIECE_JOURNAL, tick, 10);
    store_batch batch = {0};
    store_batch_append(&batch, head, geometry);
    store_batch_prune(&batch, head->id);
    commit(&batch);
}

static void pruning_keeps_two_checkpoints_and_the_geometries_that_any_tape_needs(void **state)
{
    (void)state;
    open_store("data");
    tape_head head = start_tape("a", false), recorded = start_tape("b", true);
    set_room("a", head);
    for (uint64_t i = 0; i < 4; i++) {
        append_checkpoint_with(&head, 10 * i, i);
        append_checkpoint_with(&recorded, 10 * i, 1);
    }
    assert_int_equal(info_of(head).first_tick, 20);
    assert_in_range(info_of(head).bytes, 2000, 2400);
    piece *found = NULL;
    assert_int_equal(store_read_piece(the.reader, head.id, PIECE_ANY, 4, &found, &the.error),
                     STORE_FAILED);
    assert_int_equal(the.error.code, WIRE_CODE(NO_SUCH_RECORDING));

    open_store("data");
    WAIT_UNTIL(!has_geometry(0));
    assert_true(has_geometry(1) && has_geometry(2) && has_geometry(3));
    assert_int_equal(count_pieces(the.reader, head.id), 4);
    assert_int_equal(count_pieces(the.reader, recorded.id), 8);
    if (the_redis)
        assert_string_equal(
            redis_process_ask(the_redis, "HLEN orrery:store:pieces:%s", head.id.text), "8");
    else
        assert_int_equal(run_sql("data/orrery.db", "SELECT count(*) FROM pieces"), 12);
}

static void recordings_go_at_their_age_and_a_persistent_room_does_not(void **state)
{
    (void)state;
    the.settings.keep_ms = 30 * DAY_MS;
    open_store("data");
    const tape_head old = record("a", 1);
    tape_head plain = start_tape("p", false), live = start_tape("l", true);
    set_room("p", plain);
    set_room("l", live);
    append_stretches(&plain, 5, 10);
    append_stretches(&live, 3, 10);
    the.now_ms += 2 * DAY_MS;
    const tape_head young = record("b", 1);
    append_stretches(&live, 3, 10);

    the.now_ms += 29 * DAY_MS;
    open_store("data");
    WAIT_UNTIL(!exists(old));
    assert_true(exists(young));
    assert_int_equal(count_pieces(the.reader, plain.id), 15);
    assert_int_equal(info_of(live).first_tick, 20);

    the.now_ms += 1000 * DAY_MS;
    open_store("data");
    WAIT_UNTIL(!exists(young));
    assert_int_equal(count_pieces(the.reader, live.id), 6);
}

static size_t space_taken(void)
{
    if (!the_redis)
        return size_of("data/orrery.db");
    const char *sum = "local sum = 0 for _, key in ipairs(redis.call('KEYS', '*')) do "
                      "sum = sum + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0) end return sum";
    return strtoull(redis_process_ask(the_redis, "EVAL %s 0", sum), NULL, 10);
}

static void the_oldest_go_first_and_their_space_returns(void **state)
{
    (void)state;
    open_store("data");
    const tape_head first = record("a", 150), second = record("a", 5), third = record("a", 5);
    const tape_head fourth = record("a", 5);
    close_store();
    assert_true(space_taken() > 4900000);
    the.settings.keep_bytes = 400000;
    open_store("data");
    WAIT_UNTIL(space_taken() < 1600000);
    assert_false(exists(first) || exists(second));
    assert_int_equal(count_pieces(the.reader, third.id), 15);
    assert_int_equal(count_pieces(the.reader, fourth.id), 15);
}

static void a_live_recording_that_outgrows_the_limit_loses_its_start(void **state)
{
    (void)state;
    the.settings.keep_bytes = 100000;
    open_store("data");
    tape_head head = start_tape("a", true);
    append_stretches(&head, 10, PIECE_BYTES);
    WAIT_UNTIL(info_of(head).bytes <= 100000);
    assert_int_equal(info_of(head).first_tick, 70);
    assert_int_equal(count_pieces(the.reader, head.id), 9);
    uint64_t place = 0;
    assert_int_equal(store_find_at_tick(the.reader, head.id, PIECE_FRAMES, 69, &place, &the.error),
                     STORE_NONE);
    append_stretches(&head, 1, 10);
}

int run_retention_tests(void)
{
    const struct CMUnitTest retention[] = {
        TEST(pruning_keeps_two_checkpoints_and_the_geometries_that_any_tape_needs),
        TEST(recordings_go_at_their_age_and_a_persistent_room_does_not),
        TEST(the_oldest_go_first_and_their_space_returns),
        TEST(a_live_recording_that_outgrows_the_limit_loses_its_start),
    };
    return RUN_ON_BOTH(retention);
}
