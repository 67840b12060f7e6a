// A store in a folder or a Redis of the test's own, and pieces whose bytes follow from their ticks.
#ifndef ORRERY_TESTS_STORE_FIXTURE_H
#define ORRERY_TESTS_STORE_FIXTURE_H

#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

#include "cluster/store.h"
#include "store/folder.h"
#include "store/transfer.h"
#include "support/redis_process.h"
#include "support/test.h"

#define DAY_MS UINT64_C(86400000)
/// 2026-12-31 03:04:05 UTC.
#define START_MS UINT64_C(1798686245000)
#define SEAT_KEY "the key to seat 1"

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
    } while (0)

/// Gives up after a minute.
#define WAIT_UNTIL(condition)                                                                      \
    for (int waited_ms = 0; !(condition); waited_ms++)                                             \
    pause_or_fail(waited_ms, #condition)

typedef struct path {
    char text[256];
} path;

typedef struct fixture {
    path root;
    /// `open_store` fills in the path and the functions.
    folder_settings settings;
    uint32_t timeout_ms;
    store *store;
    store_reader *reader;
    _Atomic uint64_t now_ms;
    atomic_int health_changes;
    char warning[1024];
    wire_error error;
} fixture;

extern fixture the;

/// While a group has it, `open_store` opens that and not a folder, and each test finds it empty.
extern redis_process *the_redis;
int start_redis(void **state);
int stop_redis(void **state);

#define RUN_ON_BOTH(tests)                                                                         \
    (cmocka_run_group_tests(tests, NULL, NULL) +                                                   \
     cmocka_run_group_tests_name(#tests " on Redis", tests, start_redis, stop_redis))

int set_up(void **state);
int tear_down(void **state);
void pause_or_fail(int waited_ms, const char *condition);

// Files, by their names within the test's folder

path path_of(const char *name);
size_t size_of(const char *name);
/// For the caller to free. Null if there is no such file.
uint8_t *contents_of(const char *name, size_t *size);
void write_file(const char *name, const void *data, size_t size);
void cut_file(const char *name, size_t size);
void flip_bit(const char *name, size_t offset, unsigned bit);
/// For the whole process. A test lifts it before it asserts, or its report might not be written.
void limit_files_to(rlim_t bytes);
/// Of a store's database and log.
uint64_t fingerprint_of(const char *folder);
/// Copies a store's three files, which is what killing its server would leave.
void copy_store(const char *from, const char *to);
/// Returns the first column of the last row.
int64_t run_sql(const char *name, const char *sql);

// The store

/// One more node's store, for the caller to close.
store *open_redis(const char *url);

bool try_to_open_store(const char *folder);
void open_store(const char *folder);
void close_store(void);

/// Waits for the outcome, and sets `the.error` if it failed.
bool try_to_commit(store_batch *batch);
void commit(store_batch *batch);

tape_head start_tape(const char *room, bool is_recording);
void end_tape(tape_head head);
void set_room(const char *name, tape_head head);
tape_info info_of(tape_head head);
bool exists(tape_head head);

// Pieces

/// Its body is `size` bytes that do not compress. All but frames have seats too.
piece *make_piece(piece_kind kind, uint64_t tick, size_t size);
piece *make_geometry(uint64_t seed, size_t size);
/// Returns `user`.
piece *naming(piece *user, const piece *geometry);
void assert_body_is_as_made(const piece *found);

bool try_to_append(tape_head *head, piece *pieces);
void append(tape_head *head, piece *pieces);
/// Each is a checkpoint, a journal and frames of `size` bytes, ten ticks after the one before.
void append_stretches(tape_head *head, int count, size_t size);

/// Reads the whole tape and checks each body. Returns how many, or -1 with `the.error` set.
int count_pieces(store_reader *reader, tape_id id);

int run_tape_tests(void);
int run_failure_tests(void);
int run_retention_tests(void);
int run_redis_tests(void);
int run_damage_tests(void);
int run_transfer_tests(void);

#endif
