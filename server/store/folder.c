// The store on a folder: how it opens, commits, does upkeep and probes the disk.
#include "store/folder.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "store/catalogue.h"
#include "store/folder_files.h"
#include "store/inspect.h"
#include "store/reader.h"
#include "store/steps.h"
#include "store/upkeep.h"
#include "store/writer.h"

typedef struct folder {
    store_writer writer;
    folder_settings settings;
    file_path folder_path, path;
    int lock;

    // The writer's own.
    database db;
    upkeep upkeep;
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
    return database_report(&self->db, cause);
}

static bool check_undamaged(const folder *self, wire_error *cause)
{
    if (self->db.has_shown_damage)
        *cause = self->damage;
    return !self->db.has_shown_damage;
}

static bool commit(store_writer *writer, queued_batch *group, wire_error *cause)
{
    folder *self = (folder *)writer;
    if (!check_undamaged(self, cause))
        return false;
    database *db = &self->db;
    const uint64_t now_ms = wall_clock_ms(self);
    database_begin_writing(db);
    for (queued_batch *each = group; each; each = each->next) {
        self->upkeep.bytes_bound += each->batch.memory_bytes;
        wire_error refusal;
        if (!steps_apply(db, &each->batch, now_ms, &refusal) && !queue_refuse(each, &refusal))
            database_fail_for_memory(db);
    }
    database_end(db);
    return settle(self, cause);
}

static bool tend(store_writer *writer, bool *has_more, wire_error *cause)
{
    folder *self = (folder *)writer;
    if (!check_undamaged(self, cause))
        return false;
    *has_more = upkeep_step(&self->upkeep, &self->db, wall_clock_ms(self));
    return settle(self, cause);
}

/// The filler must reach the database itself: the log alone can have room on a full disk.
static bool probe(store_writer *writer, size_t bytes, wire_error *cause)
{
    folder *self = (folder *)writer;
    if (!check_undamaged(self, cause))
        return false;
    database *db = &self->db;
    database_fold_log(db);
    database_execute(db, "DELETE FROM probe");
    QUERY(db, "INSERT INTO probe VALUES (zeroblob(?))", sql_number(bytes));
    database_fold_log(db);
    database_execute(db, "DELETE FROM probe");
    return settle(self, cause);
}

// The interface

static store_reader *open_reader(store *self, wire_error *error)
{
    return reader_open(((folder *)self)->path.text, FILE_IS_STORE, error);
}

static void destroy(folder *self)
{
    database_close(&self->db);
    writer_release(&self->writer);
    if (self->lock >= 0)
        close(self->lock);
    free(self);
}

static void close_store(store *base)
{
    folder *self = (folder *)base;
    writer_stop(&self->writer);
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

/// No listing has them, so this is how an operator learns that they are still there.
static void warn_of_tapes_set_aside(folder *self)
{
    static const char sql[] = SELECT_TAPES "WHERE NOT is_recording AND NOT is_live AND id NOT NULL "
                                           "AND id NOT IN (SELECT tape FROM rooms)";
    database *db = &self->db;
    tape_row tape;
    for (sqlite3_stmt *row = database_query(db, sql, NULL); tape_from_row(db, row, &tape);
         row = database_next(db, row)) {
        char text[sizeof(wire_quoted) + 128];
        snprintf(
            text, sizeof text,
            "tape %s of room %s was set aside, and stays until it is deleted as a recording is",
            tape.info.id.text, wire_quote(tape.info.room).text);
        self->settings.warn(self->settings.user, text);
    }
}

static bool start(folder *self, wire_error *error)
{
    self->lock = folder_lock(self->settings.path, error);
    if (self->lock < 0 || !folder_prepare(&self->settings, self->path.text, error))
        return false;
    if (folder_open_for_writing(&self->db, self->path.text))
        tidy_after_crash(self);
    if (self->settings.warn)
        warn_of_tapes_set_aside(self);
    return database_report(&self->db, error) && writer_start(&self->writer, error);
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
    *self = (folder){.settings = *settings,
                     .path = path,
                     .upkeep = {.keep_ms = settings->keep_ms,
                                .keep_bytes = settings->keep_bytes,
                                .is_reviewing = true}};
    memcpy(self->folder_path.text, settings->path, strlen(settings->path) + 1);
    self->settings.path = self->folder_path.text;
    static const writer_jobs jobs = {commit, tend, probe};
    writer_init(&self->writer, &jobs,
                &(queue_settings){.name = self->settings.path,
                                  .medium = "the disk",
                                  .max_bytes = settings->max_queue_bytes,
                                  .health_changed = settings->health_changed,
                                  .user = settings->user});
    self->writer.base.open_reader = open_reader;
    self->writer.base.close = close_store;
    if (start(self, error))
        return &self->writer.base;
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
