// See fixture.h.
#include "fixture.h"

#include <ftw.h>
#include <openssl/sha.h>
#include <semaphore.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

fixture the;
redis_process *the_redis;

int start_redis(void **state)
{
    (void)state;
    static redis_process process;
    // As the server does.
    signal(SIGPIPE, SIG_IGN);
    redis_process_start(&process, NULL);
    the_redis = &process;
    return 0;
}

int stop_redis(void **state)
{
    (void)state;
    redis_process_stop(the_redis);
    the_redis = NULL;
    return 0;
}

int set_up(void **state)
{
    (void)state;
    the = (fixture){.now_ms = START_MS};
    if (the_redis)
        assert_string_equal(redis_process_ask(the_redis, "FLUSHALL"), "OK");
    const char *temporary = getenv("TMPDIR");
    // The odd characters are those that mean something in SQLite's URIs.
    snprintf(the.root.text, sizeof the.root.text, "%s/orrery store?#%%41-XXXXXX",
             temporary ? temporary : "/tmp");
    return mkdtemp(the.root.text) ? 0 : -1;
}

static int remove_entry(const char *name, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(name);
}

int tear_down(void **state)
{
    (void)state;
    close_store();
    return nftw(the.root.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void pause_or_fail(int waited_ms, const char *condition)
{
    if (waited_ms > 60000)
        fail_msg("waited in vain for %s", condition);
    usleep(1000);
}

// Files

path path_of(const char *name)
{
    path whole;
    assert_true(snprintf(whole.text, sizeof whole.text, "%s/%s", the.root.text, name) <
                (int)sizeof whole.text);
    return whole;
}

size_t size_of(const char *name)
{
    struct stat status;
    assert_int_equal(stat(path_of(name).text, &status), 0);
    return (size_t)status.st_size;
}

uint8_t *contents_of(const char *name, size_t *size)
{
    *size = 0;
    FILE *file = fopen(path_of(name).text, "rb");
    if (!file)
        return NULL;
    *size = size_of(name);
    uint8_t *data = malloc(*size + 1);
    assert_int_equal(fread(data, 1, *size, file), *size);
    fclose(file);
    return data;
}

void write_file(const char *name, const void *data, size_t size)
{
    FILE *file = fopen(path_of(name).text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void cut_file(const char *name, size_t size)
{
    assert_int_equal(truncate(path_of(name).text, (off_t)size), 0);
}

void flip_bit(const char *name, size_t offset, unsigned bit)
{
    FILE *file = fopen(path_of(name).text, "r+b");
    assert_non_null(file);
    fseek(file, (long)offset, SEEK_SET);
    const int byte = fgetc(file);
    assert_int_not_equal(byte, EOF);
    fseek(file, (long)offset, SEEK_SET);
    fputc(byte ^ (1 << bit), file);
    assert_int_equal(fclose(file), 0);
}

void limit_files_to(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static path file_in(const char *folder, int index)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    path name;
    snprintf(name.text, sizeof name.text, "%s/orrery.db%s", folder, suffixes[index]);
    return name;
}

uint64_t fingerprint_of(const char *folder)
{
    uint64_t print = 0;
    for (int i = 0; i < 2; i++) {
        size_t size = 0;
        uint8_t *data = contents_of(file_in(folder, i).text, &size);
        uint64_t digest[SHA256_DIGEST_LENGTH / 8];
        SHA256(data, size, (uint8_t *)digest);
        print = 3 * print + digest[0];
        free(data);
    }
    return print;
}

void copy_store(const char *from, const char *to)
{
    mkdir(path_of(to).text, 0700);
    for (int i = 0; i < 3; i++) {
        size_t size = 0;
        uint8_t *data = contents_of(file_in(from, i).text, &size);
        remove(path_of(file_in(to, i).text).text);
        if (data)
            write_file(file_in(to, i).text, data, size);
        free(data);
    }
}

static int keep_number(void *user, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(int64_t *)user = values[0] ? strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t run_sql(const char *name, const char *sql)
{
    sqlite3 *db = NULL;
    int64_t number = 0;
    assert_int_equal(sqlite3_open(path_of(name).text, &db), SQLITE_OK);
    sqlite3_busy_timeout(db, 60000);
    if (sqlite3_exec(db, sql, keep_number, &number, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return number;
}

// The store

static void count_change(void *user)
{
    (void)user;
    the.health_changes++;
}

static void keep_warning(void *user, const char *text)
{
    (void)user;
    snprintf(the.warning, sizeof the.warning, "%s", text);
}

static uint64_t read_clock(void *user)
{
    (void)user;
    return the.now_ms;
}

store *open_redis(const char *url)
{
    redis_url parsed;
    assert_true(redis_url_parse(url, &parsed, &the.error));
    const redis_store_settings settings = {.url = &parsed,
                                           .keep_ms = the.settings.keep_ms,
                                           .keep_bytes = the.settings.keep_bytes,
                                           .timeout_ms = the.timeout_ms,
                                           .health_changed = count_change,
                                           .now_ms = read_clock};
    return redis_store_open(&settings, &the.error);
}

bool try_to_open_store(const char *folder)
{
    close_store();
    const path whole = path_of(folder);
    folder_settings settings = the.settings;
    settings.path = whole.text;
    settings.health_changed = count_change;
    settings.warn = keep_warning;
    settings.now_ms = read_clock;
    the.warning[0] = '\0';
    the.store = the_redis ? open_redis(the_redis->url) : folder_open(&settings, &the.error);
    if (the.store)
        assert_non_null(the.reader = store_open_reader(the.store, &the.error));
    return the.store;
}

void open_store(const char *folder)
{
    if (!try_to_open_store(folder))
        fail_msg("%s", the.error.message);
}

void close_store(void)
{
    store_reader_close(the.reader);
    store_close(the.store);
    the.reader = NULL;
    the.store = NULL;
}

typedef struct outcome {
    sem_t known;
    bool is_committed;
} outcome;

static void keep_outcome(void *user, const wire_error *failure)
{
    outcome *awaited = user;
    awaited->is_committed = !failure;
    if (failure)
        the.error = *failure;
    sem_post(&awaited->known);
}

bool try_to_commit(store_batch *batch)
{
    outcome awaited = {0};
    sem_init(&awaited.known, 0, 0);
    batch->is_awaited = true;
    batch->done = keep_outcome;
    batch->user = &awaited;
    if (store_submit(the.store, batch, &the.error))
        sem_wait(&awaited.known);
    sem_destroy(&awaited.known);
    return awaited.is_committed;
}

void commit(store_batch *batch)
{
    if (!try_to_commit(batch))
        fail_msg("%s", the.error.message);
}

tape_head start_tape(const char *room, bool is_recording)
{
    the.now_ms += 1000;
    tape_info tape = {.id = tape_id_make(the.now_ms),
                      .start_time_ms = the.now_ms,
                      .tick_rate = 60,
                      .is_recording = is_recording};
    snprintf(tape.room, sizeof tape.room, "%s", room);
    store_batch batch = {0};
    store_batch_open_tape(&batch, &tape);
    commit(&batch);
    return (tape_head){tape.id, 1};
}

void end_tape(tape_head head)
{
    store_batch batch = {0};
    store_batch_end_tape(&batch, head.id);
    commit(&batch);
}

void set_room(const char *name, tape_head head)
{
    store_batch batch = {0};
    store_batch_set_room(&batch, name, head.id);
    commit(&batch);
}

tape_info info_of(tape_head head)
{
    tape_info tape;
    if (!store_get_tape(the.reader, head.id, &tape, &the.error))
        fail_msg("%s", the.error.message);
    return tape;
}

bool exists(tape_head head)
{
    tape_info tape;
    if (store_get_tape(the.reader, head.id, &tape, &the.error))
        return true;
    assert_int_equal(the.error.code, WIRE_CODE(NO_SUCH_RECORDING));
    return false;
}

// Pieces

static piece_part noise(uint64_t seed, size_t size)
{
    uint64_t *words = malloc(size + sizeof *words);
    for (size_t i = 0; i <= size / sizeof *words; i++)
        words[i] = random_bits(&seed);
    return (piece_part){(uint8_t *)words, size};
}

piece *make_piece(piece_kind kind, uint64_t tick, size_t size)
{
    piece *made = piece_create(kind, tick, kind == PIECE_CHECKPOINT ? tick : tick + 9);
    made->body = noise(4 * tick + kind, size);
    if (kind != PIECE_FRAMES)
        made->seats = (piece_part){(uint8_t *)strdup(SEAT_KEY), strlen(SEAT_KEY)};
    return made;
}

piece *make_geometry(uint64_t seed, size_t size)
{
    piece *made = piece_create(PIECE_GEOMETRY, 0, 0);
    made->body = noise(~seed, size);
    made->digests = (piece_part){malloc(PIECE_DIGEST_BYTES), PIECE_DIGEST_BYTES};
    SHA256(made->body.data, size, made->digests.data);
    return made;
}

piece *naming(piece *user, const piece *geometry)
{
    user->digests = (piece_part){malloc(PIECE_DIGEST_BYTES), PIECE_DIGEST_BYTES};
    memcpy(user->digests.data, geometry->digests.data, PIECE_DIGEST_BYTES);
    return user;
}

void assert_body_is_as_made(const piece *found)
{
    piece *made = make_piece(found->kind, found->first_tick, found->body.size);
    assert_int_equal(found->last_tick, made->last_tick);
    assert_true(found->body.data && made->body.data &&
                memcmp(found->body.data, made->body.data, found->body.size) == 0);
    piece_destroy(made);
}

bool try_to_append(tape_head *head, piece *pieces)
{
    store_batch batch = {0};
    store_batch_append(&batch, head, pieces);
    return try_to_commit(&batch);
}

void append(tape_head *head, piece *pieces)
{
    if (!try_to_append(head, pieces))
        fail_msg("%s", the.error.message);
}

void append_stretches(tape_head *head, int count, size_t size)
{
    store_batch batch = {0};
    for (int i = 0; i < count; i++) {
        const uint64_t tick = head->next_place / 3 * 10;
        for (piece_kind kind = PIECE_CHECKPOINT; kind <= PIECE_FRAMES; kind++)
            store_batch_append(&batch, head, make_piece(kind, tick, size));
    }
    commit(&batch);
}

int count_pieces(store_reader *reader, tape_id id)
{
    uint64_t from = 0;
    for (int count = 0;; count++) {
        piece *found = NULL;
        const store_result result =
            store_read_piece(reader, id, PIECE_ANY, from, &found, &the.error);
        if (result != STORE_FOUND)
            return result == STORE_NONE ? count : -1;
        assert_body_is_as_made(found);
        from = found->place + 1;
        piece_destroy(found);
    }
}
