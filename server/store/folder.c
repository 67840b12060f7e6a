// The store on a folder, and its writer: one thread that commits groups of batches, does upkeep
// between them, and probes the disk while it fails.
#include "store/folder.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "store/catalogue.h"
#include "store/folder_files.h"
#include "store/inspect.h"
#include "store/queue.h"
#include "store/reader.h"
#include "store/steps.h"
#include "store/upkeep.h"

/// Seconds of the heaviest load, and little beside what rooms take.
#define DEFAULT_QUEUE_BYTES ((size_t)256 << 20)
#define CHORE_PERIOD_MS 1000
/// Probes start this soon after a failure, and slow down to the period of chores.
#define FIRST_PROBE_MS 25
/// A probe is as large as the write that failed, within these, so that a few free blocks do not
/// pass for recovery.
#define MIN_PROBE_BYTES ((size_t)256 << 10)
#define MAX_PROBE_BYTES ((size_t)16 << 20)

typedef struct folder {
    store base;
    folder_settings settings;
    file_path folder_path, path;
    int lock;
    batch_queue queue;
    pthread_t writer;

    // The writer's own.
    database db;
    upkeep upkeep;
    uint64_t next_chore_ms, probe_wait_ms;
    size_t probe_bytes;
    /// Set if a write came upon damage. Nothing is written after that.
    wire_error damage;
} folder;

static uint64_t wall_clock_ms(const folder *self)
{
    if (self->settings.now_ms)
        return self->settings.now_ms(self->settings.user);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

// The writer

/// Takes up the outcome of a transaction.
static bool settle(folder *self, wire_error *cause)
{
    if (self->db.state == DATABASE_DAMAGED)
        self->damage = self->db.error;
    if (database_report(&self->db, cause))
        return true;
    queue_fail(&self->queue, cause);
    return false;
}

/// Returns the bytes that it was given.
static size_t write_group(folder *self, queued_batch *group)
{
    database *db = &self->db;
    const uint64_t now_ms = wall_clock_ms(self);
    size_t bytes = 0;
    database_begin_writing(db);
    for (queued_batch *each = group; each; each = each->next) {
        bytes += each->batch.memory_bytes;
        wire_error refusal;
        if (steps_apply(db, &each->batch, now_ms, &refusal))
            continue;
        if ((each->refusal = malloc(sizeof refusal)))
            *each->refusal = refusal;
        else
            database_fail(db, "out of memory");
    }
    database_end(db);
    return bytes;
}

static void commit(folder *self, queued_batch *group)
{
    if (self->db.has_shown_damage) {
        queue_finish(&self->queue, group, &self->damage);
        return;
    }
    const size_t bytes = write_group(self, group);
    self->upkeep.bytes_bound += bytes;
    wire_error cause;
    const bool is_committed = settle(self, &cause);
    if (!is_committed && bytes > self->probe_bytes)
        self->probe_bytes = bytes < MAX_PROBE_BYTES ? bytes : MAX_PROBE_BYTES;
    queue_finish(&self->queue, group, is_committed ? NULL : &cause);
}

/// The filler must reach the database itself: the log alone can have room on a full disk.
static void probe(folder *self)
{
    database *db = &self->db;
    database_fold_log(db);
    database_execute(db, "DELETE FROM probe");
    QUERY(db, "INSERT INTO probe VALUES (zeroblob(?))", sql_number(self->probe_bytes));
    database_fold_log(db);
    database_execute(db, "DELETE FROM probe");
    wire_error cause;
    if (settle(self, &cause))
        queue_recover(&self->queue);
}

static void do_chores(folder *self)
{
    self->next_chore_ms = queue_now_ms() + CHORE_PERIOD_MS;
    if (self->db.has_shown_damage)
        return;
    wire_error cause;
    // Even while failing, since it may be what makes room.
    const bool has_more = upkeep_step(&self->upkeep, &self->db, wall_clock_ms(self));
    settle(self, &cause);
    if (queue_check(&self->queue, &cause)) {
        self->probe_wait_ms = FIRST_PROBE_MS;
        self->probe_bytes = MIN_PROBE_BYTES;
    } else if (!self->db.has_shown_damage) {
        probe(self);
        self->probe_wait_ms =
            2 * self->probe_wait_ms < CHORE_PERIOD_MS ? 2 * self->probe_wait_ms : CHORE_PERIOD_MS;
        self->next_chore_ms = queue_now_ms() + self->probe_wait_ms;
    }
    if (has_more)
        self->next_chore_ms = 0;
}

/// It never puts one off, however many failures come.
static void hasten_probe(folder *self)
{
    const uint64_t probe_ms = queue_now_ms() + self->probe_wait_ms;
    wire_error cause;
    if (probe_ms < self->next_chore_ms && !queue_check(&self->queue, &cause))
        self->next_chore_ms = probe_ms;
}

static void *run_writer(void *user)
{
    folder *self = user;
    for (queued_batch *group; queue_take(&self->queue, self->next_chore_ms, &group);) {
        if (group) {
            commit(self, group);
            hasten_probe(self);
        }
        if (queue_now_ms() >= self->next_chore_ms)
            do_chores(self);
    }
    return NULL;
}

// The interface

static bool submit(store *self, store_batch *batch, wire_error *error)
{
    return queue_submit(&((folder *)self)->queue, batch, error);
}

static bool check(store *self, wire_error *cause)
{
    return queue_check(&((folder *)self)->queue, cause);
}

static store_reader *open_reader(store *self, wire_error *error)
{
    return reader_open(((folder *)self)->path.text, FILE_IS_STORE, error);
}

static void destroy(folder *self)
{
    database_close(&self->db);
    queue_release(&self->queue);
    if (self->lock >= 0)
        close(self->lock);
    free(self);
}

static void close_store(store *base)
{
    folder *self = (folder *)base;
    queue_close(&self->queue);
    pthread_join(self->writer, NULL);
    database_fold_on_close(&self->db);
    destroy(self);
}

// Opening

static void tidy_after_crash(folder *self)
{
    wire_error ignored;
    const int import_lock = folder_lock_imports(self->settings.path, false, &ignored);
    database_begin_writing(&self->db);
    catalogue_end_strays(&self->db, wall_clock_ms(self));
    if (import_lock >= 0)
        upkeep_drop_hidden_tapes(&self->db);
    database_end(&self->db);
    if (import_lock >= 0)
        close(import_lock);
}

/// Signals are for the threads that expect them.
static bool start_writer(folder *self, wire_error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int status = pthread_create(&self->writer, NULL, run_writer, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 || wire_fail(error, WIRE_CODE(STORAGE),
                                    "cannot start the store's thread: %s", strerror(status));
}

static bool start(folder *self, wire_error *error)
{
    self->lock = folder_lock(self->settings.path, error);
    if (self->lock < 0 || !folder_prepare(&self->settings, self->path.text, error))
        return false;
    if (folder_open_for_writing(&self->db, self->path.text))
        tidy_after_crash(self);
    return database_report(&self->db, error) && start_writer(self, error);
}

store *folder_open(const folder_settings *settings, wire_error *error)
{
    file_path path;
    if (!folder_database_path(settings->path, &path, error))
        return NULL;
    folder *self = malloc(sizeof *self);
    if (!self) {
        wire_fail(error, WIRE_CODE(STORAGE), "%s: out of memory", settings->path);
        return NULL;
    }
    *self = (folder){.base = {submit, check, open_reader, close_store},
                     .settings = *settings,
                     .path = path,
                     .upkeep = {.keep_ms = settings->keep_ms,
                                .keep_bytes = settings->keep_bytes,
                                .is_reviewing = true},
                     .probe_wait_ms = FIRST_PROBE_MS,
                     .probe_bytes = MIN_PROBE_BYTES};
    memcpy(self->folder_path.text, settings->path, strlen(settings->path) + 1);
    self->settings.path = self->folder_path.text;
    if (settings->max_queue_bytes == 0)
        self->settings.max_queue_bytes = DEFAULT_QUEUE_BYTES;
    queue_init(&self->queue, &self->settings);
    if (start(self, error))
        return &self->base;
    destroy(self);
    return NULL;
}

store_reader *folder_open_reader(const char *path, wire_error *error)
{
    file_path file;
    if (!folder_database_path(path, &file, error) ||
        !folder_check_as_guest(path, file.text, false, error))
        return NULL;
    return reader_open(file.text, FILE_IS_STORE, error);
}

store_reader *export_open_reader(const char *path, tape_info *tape, wire_error *error)
{
    if (inspect_file(path, FILE_IS_EXPORT, error) != FILE_SOUND)
        return NULL;
    store_reader *reader = reader_open(path, FILE_IS_EXPORT, error);
    if (!reader)
        return NULL;
    tape_info other;
    store_result result = store_next_recording(reader, NULL, NULL, tape, error);
    if (result == STORE_FOUND) {
        result = store_next_recording(reader, NULL, tape->id.text, &other, error);
        if (result == STORE_NONE)
            return reader;
    }
    if (result != STORE_FAILED)
        wire_fail(error, WIRE_CODE(STORAGE), "%s is damaged: it must hold just one recording",
                  path);
    store_reader_close(reader);
    return NULL;
}
