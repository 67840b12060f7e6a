// What only the store in Redis does: fences, tapes that change hands, and a Redis that fails.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

#define ASK(...) redis_process_ask(the_redis, __VA_ARGS__)
#define SECOND_MS UINT64_C(1000)

static bool is_well(void)
{
    return store_check(the.store, &the.error);
}

/// The next store becomes `the.store`, and the one that was is returned.
static store *switch_to(store *next)
{
    store *previous = the.store;
    the.store = next;
    return previous;
}

/// As a room does when storage works again.
static void mend(tape_head *head, const tape_info *tape, uint64_t tick)
{
    piece *geometry = make_geometry(1, 100);
    geometry->next = naming(make_piece(PIECE_CHECKPOINT, tick, 10), geometry);
    geometry->next->after_gap = true;
    store_batch batch = {0};
    store_batch_open_tape(&batch, tape);
    store_batch_append(&batch, head, geometry);
    store_batch_set_room(&batch, tape->room, head->id);
    commit(&batch);
}

// Sharing

static void keep_code(void *user, const wire_error *failure)
{
    *(int *)user = failure ? (int)failure->code : 0;
}

static void a_fenced_batch_fails_alone_and_says_whether_the_room_has_moved(void **state)
{
    (void)state;
    open_store("");
    ASK("HSET orrery:room:a epoch 7");
    const struct {
        const char *room;
        uint64_t epoch;
        int code;
    } cases[] = {{"a", 6, WIRE_CODE(MOVED)},
                 {"a", 7, 0},
                 {"a", 8, WIRE_CODE(UNAVAILABLE)},
                 {"b", 7, WIRE_CODE(UNAVAILABLE)},
                 {"b", 0, 0}};
    enum {
        COUNT = sizeof cases / sizeof *cases
    };
    tape_head heads[COUNT];
    int codes[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        heads[i] = start_tape("a", true);
    for (size_t i = 0; i < COUNT; i++) {
        store_batch batch = {.done = keep_code, .user = &codes[i]};
        store_batch_fence(&batch, cases[i].room, cases[i].epoch);
        store_batch_append(&batch, &heads[i], make_piece(PIECE_CHECKPOINT, 0, 10));
        assert_true(store_submit(the.store, &batch, &the.error));
    }
    store_batch empty = {0};
    store_batch_fence(&empty, "a", 6);
    assert_false(try_to_commit(&empty));
    assert_int_equal(the.error.code, WIRE_CODE(MOVED));
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(codes[i], cases[i].code);
        assert_int_equal(count_pieces(the.reader, heads[i].id), cases[i].code == 0);
    }
    assert_true(is_well());
    assert_int_equal(the.health_changes, 0);
}

static void the_batch_that_first_stores_a_room_marks_its_claim_as_persistent(void **state)
{
    (void)state;
    open_store("");
    ASK("HSET orrery:room:a epoch 7");
    tape_head head = start_tape("a", false);
    const tape_info tape = info_of(head);
    assert_string_equal(ASK("HGET orrery:room:a persistent"), "");
    mend(&head, &tape, 0);
    assert_string_equal(ASK("HGET orrery:room:a persistent"), "1");
}

static tape_head start_offered_tape(const char *room, bool is_recording)
{
    tape_head head = start_tape(room, is_recording);
    store_batch batch = {0};
    store_batch_append(&batch, &head, make_piece(PIECE_CHECKPOINT, 0, 10));
    store_batch_offer_tape(&batch, head.id);
    commit(&batch);
    return head;
}

/// A store does its upkeep as soon as it opens.
static void let_time_pass(uint64_t ms)
{
    the.now_ms += ms;
    store *visitor = open_redis(the_redis->url);
    WAIT_UNTIL(strtoull(ASK("GET orrery:store:tended"), NULL, 10) == the.now_ms);
    store_close(visitor);
}

static void an_offered_tape_outlasts_its_node_and_expires_unless_it_is_adopted(void **state)
{
    (void)state;
    open_store("");
    tape_head adopted = start_offered_tape("a", true), read = start_offered_tape("b", false);
    const tape_head forgotten = start_offered_tape("c", false), kept = start_tape("d", false);
    end_tape(forgotten);
    open_store("");
    assert_false(exists(kept));
    append(&adopted, make_piece(PIECE_JOURNAL, 0, 10));
    end_tape(read);
    assert_false(exists(read));

    let_time_pass(14 * SECOND_MS);
    let_time_pass(14 * SECOND_MS);
    assert_int_equal(count_pieces(the.reader, forgotten.id), 1);
    // This node's own upkeep is up to a second away.
    store_batch batch = {0};
    store_batch_set_room(&batch, "a", adopted.id);
    commit(&batch);
    let_time_pass(2 * SECOND_MS);
    assert_false(exists(forgotten));
    assert_true(info_of(adopted).is_live);
}

static void a_node_cannot_end_a_tape_that_another_has_taken_over(void **state)
{
    (void)state;
    open_store("");
    tape_head head = start_tape("a", true);
    store *first = switch_to(open_redis(the_redis->url));
    append_stretches(&head, 1, 10);
    store *second = switch_to(first);
    end_tape(head);
    open_store("");
    const bool is_live = info_of(head).is_live;
    store_close(second);
    assert_true(is_live);
    assert_false(info_of(head).is_live);
}

/// Its store cannot say that it leaves, as if the node had been killed.
static void die(void)
{
    ASK("CONFIG SET min-replicas-to-write 1");
    close_store();
    ASK("CONFIG SET min-replicas-to-write 0");
}

static void a_dead_nodes_tapes_end_but_not_for_time_in_which_redis_was_away(void **state)
{
    (void)state;
    open_store("");
    tape_head kept = start_tape("a", true), stray = start_tape("b", true);
    tape_head useless = start_tape("c", false);
    set_room("a", kept);
    append_stretches(&stray, 1, 10);
    append_stretches(&useless, 1, 10);
    let_time_pass(1);
    die();
    let_time_pass(DAY_MS);
    let_time_pass(14 * SECOND_MS);
    let_time_pass(14 * SECOND_MS);
    assert_string_equal(ASK("ZCARD orrery:store:loose"), "2");
    let_time_pass(3 * SECOND_MS);
    open_store("");
    assert_true(info_of(kept).is_live);
    assert_false(info_of(stray).is_live);
    assert_false(exists(useless));
}

// Failure

static void a_restart_fails_the_store_until_that_is_seen_and_rooms_are_written_anew(void **state)
{
    (void)state;
    open_store("");
    tape_head head = start_tape("a", false);
    const tape_info tape = info_of(head);
    set_room("a", head);
    append_stretches(&head, 1, 10);
    ASK("SAVE");
    append_stretches(&head, 1, 10);

    redis_process_restart(the_redis);
    assert_false(try_to_append(&head, make_piece(PIECE_JOURNAL, 20, 10)));
    // It has reconnected once a batch with no pieces commits.
    WAIT_UNTIL(try_to_commit(&(store_batch){0}));
    assert_false(is_well());
    assert_contains(the.error.message, "Redis at 127.0.0.1:");
    WAIT_UNTIL(is_well());
    assert_false(try_to_append(&head, make_piece(PIECE_JOURNAL, 20, 10)));
    assert_contains(the.error.message, "since 4 is next");
    mend(&head, &tape, 30);
    assert_int_equal(count_pieces(the.reader, head.id), 4);

    ASK("FLUSHALL");
    assert_false(try_to_commit(&(store_batch){0}));
    assert_contains(the.error.message, "lost its data");
    WAIT_UNTIL(the.health_changes == 3 && !is_well());
    WAIT_UNTIL(is_well());
    mend(&head, &tape, 40);
    assert_int_equal(count_pieces(the.reader, head.id), 1);
    assert_int_equal(store_find_room(the.reader, "a", &(stored_room){0}, &the.error), STORE_FOUND);
    assert_string_equal(ASK("HLEN orrery:store:geometries"), "1");
}

static void a_store_that_opens_while_redis_is_away_fails_until_it_is_back(void **state)
{
    (void)state;
    redis_process_crash(the_redis);
    open_store("");
    const bool was_well = is_well();
    const wire_error cause = the.error;
    const store_result result = store_next_room(the.reader, "", &(stored_room){0}, &the.error);
    redis_process_restart(the_redis);
    assert_false(was_well);
    assert_contains(cause.message, "Connection refused");
    assert_int_equal(result, STORE_FAILED);
    WAIT_UNTIL(is_well());
    assert_true(exists(start_tape("a", true)));
}

static void a_batch_sent_to_a_hung_redis_fails_and_applies_once_at_most(void **state)
{
    (void)state;
    the.timeout_ms = 400;
    open_store("");
    WAIT_UNTIL(is_well());
    tape_head head = start_tape("a", true);
    const tape_info tape = info_of(head);
    assert_int_equal(kill(the_redis->pid, SIGSTOP), 0);
    const bool is_committed = try_to_append(&head, make_piece(PIECE_CHECKPOINT, 0, 10));
    assert_int_equal(kill(the_redis->pid, SIGCONT), 0);
    assert_false(is_committed);
    assert_contains(the.error.message, "no answer for 400 ms");
    WAIT_UNTIL(is_well());
    const int count = count_pieces(the.reader, head.id);
    assert_in_range(count, 0, 1);
    mend(&head, &tape, 10);
    assert_int_equal(count_pieces(the.reader, head.id), count + 1);
}

static void a_batch_from_an_earlier_connection_than_the_latest_is_refused(void **state)
{
    (void)state;
    open_store("");
    tape_head head = start_tape("a", true);
    ASK("EVAL %s 0", "local key = 'orrery:store:sessions' "
                     "redis.call('HSET', key, redis.call('HKEYS', key)[1], 2)");
    assert_false(try_to_append(&head, make_piece(PIECE_CHECKPOINT, 0, 10)));
    assert_int_equal(count_pieces(the.reader, head.id), 0);
    WAIT_UNTIL(is_well());
}

static void a_full_redis_takes_no_part_of_a_batch_and_lets_recordings_be_deleted(void **state)
{
    (void)state;
    open_store("");
    tape_head old = start_tape("a", true), head = start_tape("b", true);
    append_stretches(&old, 1, 1000000);
    end_tape(old);
    ASK("CONFIG SET maxmemory 7000000");
    int committed = 0;
    for (bool is_taken = true; is_taken && committed < 100; committed += is_taken) {
        piece *pair = make_piece(PIECE_JOURNAL, 0, 100000);
        pair->next = make_piece(PIECE_FRAMES, 0, 100000);
        is_taken = try_to_append(&head, pair);
    }
    const wire_error failure = the.error;
    const bool was_well = is_well();
    store_batch batch = {0};
    store_batch_delete_recording(&batch, old.id);
    const bool is_deleted = try_to_commit(&batch);
    if (is_deleted)
        WAIT_UNTIL(is_well());
    ASK("CONFIG SET maxmemory 0");
    assert_true(is_deleted);
    assert_false(was_well);
    assert_contains(failure.message, "maxmemory");
    assert_in_range(committed, 1, 20);
    assert_int_equal(count_pieces(the.reader, head.id), 2 * committed);
}

static wire_error cause_with_login(const char *login)
{
    char url[128];
    snprintf(url, sizeof url, "redis://%s@127.0.0.1:%u/2", login, the_redis->port);
    store *opened = open_redis(url);
    wire_error cause = {0};
    store_check(opened, &cause);
    store_close(opened);
    return cause;
}

static void a_user_needs_its_password_and_every_command_and_no_error_names_it(void **state)
{
    (void)state;
    ASK("ACL SETUSER keeper on >sesame ~orrery:* +select +eval +evalsha +exists +get +set +time "
        "+incrby +unlink +@hash +@sortedset");
    assert_string_equal(cause_with_login("keeper:sesame").message, "");
    const wire_error wrong = cause_with_login("keeper:sesamo");
    assert_contains(wrong.message, "refuses the user or the password");
    assert_null(strstr(wrong.message, "sesam"));
    ASK("ACL SETUSER keeper -hdel");
    const wire_error denied = cause_with_login("keeper:sesame");
    assert_contains(denied.message, "may not run HDEL");
    assert_null(strstr(denied.message, "keeper"));
}

// What is stored

static void a_changed_or_missing_piece_or_geometry_is_reported_by_its_place(void **state)
{
    (void)state;
    open_store("");
    tape_head head = start_tape("a", true);
    const tape_info tape = info_of(head);
    mend(&head, &tape, 0);
    append_stretches(&head, 1, 100);
    const char *id = head.id.text;
    const char *flip = "local value = redis.call('HGET', KEYS[1], ARGV[1]) "
                       "local at = tonumber(ARGV[2]) "
                       "redis.call('HSET', KEYS[1], ARGV[1], value:sub(1, at - 1) .. "
                       "string.char(bit.bxor(value:byte(at), 1)) .. value:sub(at + 1))";
    ASK("EVAL %s 1 orrery:store:pieces:%s 4d 50", flip, id);
    assert_int_equal(count_pieces(the.reader, head.id), -1);
    assert_contains(the.error.message, "is damaged: piece 4 of tape");
    ASK("EVAL %s 1 orrery:store:pieces:%s 3 45", flip, id);
    assert_int_equal(count_pieces(the.reader, head.id), -1);
    assert_contains(the.error.message, "is damaged: piece 3 of tape");
    ASK("HDEL orrery:store:pieces:%s 2", id);
    assert_int_equal(count_pieces(the.reader, head.id), -1);
    assert_contains(the.error.message, "is missing");

    piece *geometry = make_geometry(1, 100);
    const uint8_t *digest = geometry->digests.data;
    ASK("EVAL %s 1 orrery:store:geometries %b 50", flip, digest, (size_t)PIECE_DIGEST_BYTES);
    assert_null(store_read_geometry(the.reader, digest, &the.error));
    assert_contains(the.error.message, "is damaged: geometry");
    piece_destroy(geometry);
}

static void nothing_of_a_tape_is_left_once_it_is_gone(void **state)
{
    (void)state;
    open_store("");
    tape_head recorded = start_tape("a", true), plain = start_tape("b", false);
    const tape_info tapes[] = {info_of(recorded), info_of(plain)};
    for (uint64_t tick = 0; tick < 4; tick++) {
        mend(&recorded, &tapes[0], tick);
        mend(&plain, &tapes[1], tick);
    }
    store_batch batch = {0};
    store_batch_prune(&batch, plain.id);
    store_batch_remove_room(&batch, "a");
    store_batch_remove_room(&batch, "b");
    store_batch_delete_recording(&batch, recorded.id);
    commit(&batch);
    close_store();
    assert_string_equal(ASK("GET orrery:store:bytes"), "0");
    ASK("DEL orrery:store:format orrery:store:bytes orrery:store:tended");
    assert_string_equal(ASK("RANDOMKEY"), "");
}

static void a_newer_format_is_neither_written_nor_read(void **state)
{
    (void)state;
    redis_url url;
    assert_true(redis_url_parse(the_redis->url, &url, &the.error));
    assert_null(redis_store_open_reader(&url, &the.error));
    assert_contains(the.error.message, "holds no store");
    ASK("SET orrery:store:format 2");
    assert_null(redis_store_open_reader(&url, &the.error));
    assert_contains(the.error.message, "has format 2");
    open_store("");
    assert_false(is_well());
    assert_contains(the.error.message, "has format 2");
    close_store();
    assert_string_equal(ASK("DBSIZE"), "1");
}

int run_redis_tests(void)
{
    const struct CMUnitTest redis[] = {
        TEST(a_fenced_batch_fails_alone_and_says_whether_the_room_has_moved),
        TEST(the_batch_that_first_stores_a_room_marks_its_claim_as_persistent),
        TEST(an_offered_tape_outlasts_its_node_and_expires_unless_it_is_adopted),
        TEST(a_node_cannot_end_a_tape_that_another_has_taken_over),
        TEST(a_dead_nodes_tapes_end_but_not_for_time_in_which_redis_was_away),
        TEST(a_restart_fails_the_store_until_that_is_seen_and_rooms_are_written_anew),
        TEST(a_store_that_opens_while_redis_is_away_fails_until_it_is_back),
        TEST(a_batch_sent_to_a_hung_redis_fails_and_applies_once_at_most),
        TEST(a_batch_from_an_earlier_connection_than_the_latest_is_refused),
        TEST(a_full_redis_takes_no_part_of_a_batch_and_lets_recordings_be_deleted),
        TEST(a_user_needs_its_password_and_every_command_and_no_error_names_it),
        TEST(a_changed_or_missing_piece_or_geometry_is_reported_by_its_place),
        TEST(nothing_of_a_tape_is_left_once_it_is_gone),
        TEST(a_newer_format_is_neither_written_nor_read),
    };
    return cmocka_run_group_tests(redis, start_redis, stop_redis);
}
