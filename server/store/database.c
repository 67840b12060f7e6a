// Opens SQLite with care, keeps its prepared statements, and turns its errors into ours.
#include "store/database.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/// An import holds the write lock for a few milliseconds at a time. This long means it is stuck.
#define MAX_LOCK_WAIT_MS 5000
/// Far above our own statements. It bounds the schema that a hostile file has SQLite parse.
#define MAX_SQL_BYTES 4096

// Errors

static bool set_error(database *self, database_state state, const char *link, const char *format,
                      va_list arguments) __attribute__((format(printf, 4, 0)));

static bool set_error(database *self, database_state state, const char *link, const char *format,
                      va_list arguments)
{
    if (!database_is_fine(self))
        return false;
    self->state = state;
    self->has_shown_damage |= state == DATABASE_DAMAGED;
    wire_vfail(&self->error, WIRE_CODE(STORAGE), format, arguments);
    return wire_fail(&self->error, WIRE_CODE(STORAGE), "%s%s %s", self->name ? self->name : "store",
                     link, self->error.message);
}

bool database_refuse(database *self, Orrery__V1__ErrorCode code, const char *format, ...)
{
    if (!database_is_fine(self))
        return false;
    self->state = DATABASE_REFUSED;
    va_list arguments;
    va_start(arguments, format);
    wire_vfail(&self->error, code, format, arguments);
    va_end(arguments);
    return false;
}

bool database_fail(database *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(self, DATABASE_FAILED, ":", format, arguments);
    va_end(arguments);
    return false;
}

bool database_fail_for_memory(database *self)
{
    if (!database_is_fine(self))
        return false;
    database_fail(self, "out of memory");
    self->state = DATABASE_OUT_OF_MEMORY;
    return false;
}

bool database_damaged(database *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(self, DATABASE_DAMAGED, " is damaged:", format, arguments);
    va_end(arguments);
    return false;
}

bool database_accept(database *self, int status)
{
    // SQLite's own record of it is not set when a commit fails.
    const int cause = errno;
    switch (status & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return database_is_fine(self);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return database_damaged(self, "SQLite finds it malformed");
    case SQLITE_NOMEM:
        return database_fail_for_memory(self);
    case SQLITE_FULL:
        return database_fail(self, "the disk is full");
    case SQLITE_BUSY:
        return database_fail(self, "another program keeps it locked");
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return database_fail(self, "%s%s%s", sqlite3_errstr(status), cause ? ": " : "",
                             cause ? strerror(cause) : "");
    default:
        return database_fail(self, "%s", sqlite3_errstr(status));
    }
}

bool database_report(database *self, wire_error *error)
{
    if (database_is_fine(self))
        return true;
    *error = self->error;
    self->state = DATABASE_FINE;
    return false;
}

// Opening

/// SQLite gives some names a meaning, such as ":memory:". In this form each is just a path.
static char *uri_for(const char *path, database_access access)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, path[0] == '/' ? "file:" : "file:./");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        sqlite3_str_appendf(uri, isalnum(*at) ? "%c" : "%%%02x", *at);
    if (access == DATABASE_READ_FIXED)
        sqlite3_str_appendall(uri, "?immutable=1");
    return sqlite3_str_finish(uri);
}

/// SQLite's own handler backs off to 100 ms, and would miss the gaps that an import leaves.
static int wait_for_lock(void *user, int attempts)
{
    (void)user;
    sqlite3_sleep(1);
    return attempts < MAX_LOCK_WAIT_MS;
}

bool database_open(database *self, const char *path, const char *name, database_access access)
{
    *self = (database){.name = strdup(name)};
    char *uri = uri_for(path, access);
    const int flags = access == DATABASE_WRITE ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    errno = 0;
    database_accept(self, uri ? sqlite3_open_v2(uri, &self->handle,
                                                flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL)
                              : SQLITE_NOMEM);
    sqlite3_free(uri);
    if (!database_is_fine(self))
        return false;
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_limit(self->handle, SQLITE_LIMIT_SQL_LENGTH, MAX_SQL_BYTES);
    sqlite3_busy_handler(self->handle, wait_for_lock, NULL);
    return database_execute(self, "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
}

void database_fold_on_close(database *self)
{
    if (self->handle && !self->has_shown_damage)
        sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
}

void database_close(database *self)
{
    for (size_t i = 0; i < self->statement_count; i++)
        sqlite3_finalize(self->statements[i].prepared);
    sqlite3_close(self->handle);
    packer_release(&self->packer);
    free(self->name);
    *self = (database){0};
}

// Statements

static sqlite3_stmt *prepare(database *self, const char *sql)
{
    for (size_t i = 0; i < self->statement_count; i++) {
        if (self->statements[i].sql == sql) {
            sqlite3_reset(self->statements[i].prepared);
            return self->statements[i].prepared;
        }
    }
    sqlite3_stmt *prepared = NULL;
    errno = 0;
    if (!database_accept(self,
                         self->statement_count == MAX_STATEMENTS
                             ? SQLITE_INTERNAL
                             : sqlite3_prepare_v3(self->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                                  &prepared, NULL)))
        return NULL;
    self->statements[self->statement_count].sql = sql;
    self->statements[self->statement_count++].prepared = prepared;
    return prepared;
}

static int bind(sqlite3_stmt *statement, int index, sql_value value)
{
    switch (value.type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, (sqlite3_int64)value.number);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value.data, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value.data, value.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *database_query(database *self, const char *sql, const sql_value *values)
{
    sqlite3_stmt *statement = database_is_fine(self) ? prepare(self, sql) : NULL;
    if (!statement)
        return NULL;
    const int count = values ? sqlite3_bind_parameter_count(statement) : 0;
    for (int i = 0; i < count; i++)
        database_accept(self, bind(statement, i + 1, values[i]));
    return database_next(self, statement);
}

sqlite3_stmt *database_next(database *self, sqlite3_stmt *row)
{
    if (!database_is_fine(self))
        return NULL;
    errno = 0;
    const int status = sqlite3_step(row);
    return database_accept(self, status) && status == SQLITE_ROW ? row : NULL;
}

uint64_t database_number(database *self, const char *sql)
{
    sqlite3_stmt *row = database_query(self, sql, NULL);
    const uint64_t number = row ? column_number(row, 0) : 0;
    sqlite3_reset(row);
    return number;
}

bool database_execute(database *self, const char *sql)
{
    errno = 0;
    return database_is_fine(self) &&
           database_accept(self, sqlite3_exec(self->handle, sql, NULL, NULL, NULL));
}

bool column_text(sqlite3_stmt *row, int column, char *text, size_t capacity)
{
    const char *found = (const char *)sqlite3_column_text(row, column);
    const size_t size = (size_t)sqlite3_column_bytes(row, column);
    memset(text, 0, capacity);
    if (size >= capacity)
        return false;
    if (found)
        memcpy(text, found, size);
    return strlen(text) == size;
}

// Transactions

void database_begin_reading(database *self)
{
    database_query(self, "BEGIN", NULL);
}

void database_begin_writing(database *self)
{
    database_query(self, "BEGIN IMMEDIATE", NULL);
}

bool database_end(database *self)
{
    // One that is left at a row would keep its snapshot, and the log would grow.
    for (size_t i = 0; i < self->statement_count; i++)
        sqlite3_reset(self->statements[i].prepared);
    database_query(self, "COMMIT", NULL);
    if (self->handle && !sqlite3_get_autocommit(self->handle))
        sqlite3_exec(self->handle, "ROLLBACK", NULL, NULL, NULL);
    return database_is_fine(self);
}

bool database_fold_log(database *self)
{
    if (!database_is_fine(self))
        return false;
    errno = 0;
    const int status =
        sqlite3_wal_checkpoint_v2(self->handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    return status == SQLITE_BUSY || database_accept(self, status);
}
