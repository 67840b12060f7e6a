// One connection to SQLite. Its first error sticks and makes later statements do nothing, so a run
// of them is checked once, when its transaction ends.
#ifndef ORRERY_STORE_DATABASE_H
#define ORRERY_STORE_DATABASE_H

#include <sqlite3.h>

#include "store/packing.h"

/// Above the number of statements in the store's source.
#define MAX_STATEMENTS 64

typedef enum database_state {
    DATABASE_FINE,
    DATABASE_REFUSED, ///< What was asked is wrong, and storage is well.
    DATABASE_FAILED,
    DATABASE_OUT_OF_MEMORY,
    DATABASE_DAMAGED,
} database_state;

typedef enum database_access {
    DATABASE_READ,
    DATABASE_READ_FIXED, ///< A file that nothing writes: no locks, and no files beside it.
    DATABASE_WRITE,
} database_access;

typedef struct database {
    sqlite3 *handle;
    /// What messages call it.
    char *name;
    database_state state;
    wire_error error;
    /// Once set, the log is not folded into the file on closing.
    bool has_shown_damage;
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[MAX_STATEMENTS];
    size_t statement_count;
    packer packer;
} database;

/// The file must exist. Close the database either way.
bool database_open(database *self, const char *path, const char *name, database_access access);

/// Leaves the file and its log as they are, unless `database_fold_on_close` was called.
void database_close(database *self);

void database_fold_on_close(database *self);

// These four set the error, unless one is set, and return false.

WIRE_PRINTF(3)
bool database_refuse(database *self, Orrery__V1__ErrorCode code, const char *format, ...);
WIRE_PRINTF(2) bool database_fail(database *self, const char *format, ...);
bool database_fail_for_memory(database *self);
WIRE_PRINTF(2) bool database_damaged(database *self, const char *format, ...);

/// Takes up the outcome of a call to SQLite that was made with `errno` at 0.
bool database_accept(database *self, int status);

static inline bool database_is_fine(const database *self)
{
    return self->state == DATABASE_FINE;
}

/// Hands over the error, if there is one, and clears it.
bool database_report(database *self, wire_error *error);

// Statements

typedef struct sql_value {
    int type;
    uint64_t number;
    const void *data;
    size_t size;
} sql_value;

static inline sql_value sql_number(uint64_t number)
{
    return (sql_value){.type = SQLITE_INTEGER, .number = number};
}

static inline sql_value sql_text(const char *text)
{
    return (sql_value){.type = text ? SQLITE_TEXT : SQLITE_NULL, .data = text};
}

static inline sql_value sql_blob(const void *data, size_t size)
{
    return (sql_value){.type = SQLITE_BLOB, .data = size ? data : "", .size = size};
}

/// `sql` is a constant, and `values` has one for each of its parameters. Returns the statement at
/// its first row, or null if there is none or it failed.
sqlite3_stmt *database_query(database *self, const char *sql, const sql_value *values);

#define QUERY(self, sql, ...) database_query(self, sql, (const sql_value[]){__VA_ARGS__})

/// Returns the statement at its next row, or null.
sqlite3_stmt *database_next(database *self, sqlite3_stmt *row);

/// The first column of the first row, or 0.
uint64_t database_number(database *self, const char *sql);

/// Runs any number of statements, and keeps none of them.
bool database_execute(database *self, const char *sql);

static inline uint64_t column_number(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

/// Returns false for a text that does not fit or holds a zero. Null is "".
bool column_text(sqlite3_stmt *row, int column, char *text, size_t capacity);

// Transactions

void database_begin_reading(database *self);
void database_begin_writing(database *self);

/// Commits, or rolls back if an error is set. The error stays set.
bool database_end(database *self);

/// Copies the log into the file, as far as it can without waiting for readers.
bool database_fold_log(database *self);

#endif
