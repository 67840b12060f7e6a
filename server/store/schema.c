// Makes and checks the tables. A file's must match these to the letter, so they never change.
#include "store/schema.h"

#include <stdio.h>
#include <string.h>

static const char *const definitions[] = {
    ("CREATE TABLE tapes (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, room TEXT, "
     "start_time_ms INT, tick_rate INT, is_recording INT, is_live INT, end_time_ms INT, "
     "first_tick INT, last_tick INT, first_place INT, next_place INT, bytes INT, checksum INT) "
     "STRICT"),
    "CREATE UNIQUE INDEX tapes_by_id ON tapes (id)",
    "CREATE INDEX tapes_by_room ON tapes (room, id)",
    "CREATE TABLE rooms (name TEXT PRIMARY KEY, tape TEXT, checksum INT) STRICT, WITHOUT ROWID",
    "CREATE UNIQUE INDEX rooms_by_tape ON rooms (tape)",
    ("CREATE TABLE pieces (tape INT, place INT, kind INT, after_gap INT, first_tick INT, "
     "last_tick INT, head_checksum INT, time_ms INT, checksum INT, digests BLOB, seats BLOB, "
     "body BLOB) STRICT"),
    "CREATE UNIQUE INDEX pieces_by_place ON pieces (tape, place)",
    "CREATE INDEX pieces_by_tick ON pieces (tape, kind, first_tick, place)",
    "CREATE TABLE geometries (digest BLOB, checksum INT, body BLOB) STRICT",
    "CREATE UNIQUE INDEX geometries_by_digest ON geometries (digest)",
    ("CREATE TABLE uses (tape INT, digest BLOB, last_place INT, bytes INT, "
     "PRIMARY KEY (tape, digest)) STRICT, WITHOUT ROWID"),
    "CREATE INDEX uses_by_digest ON uses (digest)",
    "CREATE TABLE litter (tape INTEGER PRIMARY KEY) STRICT",
    "CREATE TABLE probe (filler BLOB) STRICT",
};

#define DEFINITION_COUNT (sizeof definitions / sizeof *definitions)

/// SQLite adds this for AUTOINCREMENT.
static const char sequence_definition[] = "CREATE TABLE sqlite_sequence(name,seq)";

bool schema_create(database *db, file_role role)
{
    char marks[256];
    snprintf(marks, sizeof marks,
             "PRAGMA page_size = %d; PRAGMA auto_vacuum = %s; PRAGMA synchronous = OFF;"
             "PRAGMA journal_mode = MEMORY; PRAGMA application_id = %d; PRAGMA user_version = %d",
             STORE_PAGE_BYTES, role == FILE_IS_STORE ? "INCREMENTAL" : "NONE", (int)role,
             STORE_FORMAT_VERSION);
    database_execute(db, marks);
    for (size_t i = 0; i < DEFINITION_COUNT; i++)
        database_execute(db, definitions[i]);
    if (role == FILE_IS_STORE)
        database_execute(db, "PRAGMA journal_mode = WAL");
    return database_is_fine(db);
}

bool schema_check_marks(const char *name, file_role role, uint32_t application_id, uint32_t version,
                        wire_error *error)
{
    if (application_id == FILE_IS_EXPORT && role == FILE_IS_STORE)
        return wire_fail(error, WIRE_CODE(STORAGE),
                         "%s is an exported recording, not a store; import it into one", name);
    if (application_id == FILE_IS_STORE && role == FILE_IS_EXPORT)
        return wire_fail(error, WIRE_CODE(STORAGE),
                         "%s is a store, not an exported recording; give its folder to --data",
                         name);
    if (application_id != role || version == 0)
        return wire_fail(error, WIRE_CODE(STORAGE), "%s is not a file of Orrery's", name);
    return version <= STORE_FORMAT_VERSION ||
           wire_fail(error, WIRE_CODE(UNSUPPORTED),
                     "%s has format %u, and this release reads up to %d; use a newer release", name,
                     version, STORE_FORMAT_VERSION);
}

/// `DEFINITION_COUNT` for the sequence's, and above that for a stranger.
static size_t index_of(const char *definition)
{
    for (size_t i = 0; definition && i <= DEFINITION_COUNT; i++)
        if (strcmp(definition, i < DEFINITION_COUNT ? definitions[i] : sequence_definition) == 0)
            return i;
    return DEFINITION_COUNT + 1;
}

bool schema_check(database *db, file_role role)
{
    const uint32_t application_id = (uint32_t)database_number(db, "PRAGMA application_id");
    const uint32_t version = (uint32_t)database_number(db, "PRAGMA user_version");
    wire_error error;
    if (!schema_check_marks(db->name, role, application_id, version, &error))
        return database_refuse(db, error.code, "%s", error.message);
    uint32_t found = 0;
    for (sqlite3_stmt *row = database_query(db, "SELECT sql FROM sqlite_schema", NULL); row;
         row = database_next(db, row))
        found |= 1U << index_of((const char *)sqlite3_column_text(row, 0));
    if (found != (2U << DEFINITION_COUNT) - 1)
        database_damaged(db, "its tables are not those of format %d", STORE_FORMAT_VERSION);
    return database_is_fine(db);
}

static bool check_pages(database *db, const char *sql)
{
    sqlite3_stmt *row = database_query(db, sql, NULL);
    const char *verdict = row ? (const char *)sqlite3_column_text(row, 0) : NULL;
    if (!verdict || strcmp(verdict, "ok") != 0) {
        const char *last_line = verdict ? strrchr(verdict, '\n') : NULL;
        database_damaged(db, "SQLite reports %s",
                         wire_quote(last_line ? last_line + 1
                                    : verdict ? verdict
                                              : "")
                             .text);
    }
    sqlite3_reset(row);
    return database_is_fine(db);
}

bool schema_check_catalogue_pages(database *db)
{
    // The first takes in the list of free pages.
    return check_pages(db, "PRAGMA integrity_check(sqlite_schema)") &&
           check_pages(db, "PRAGMA integrity_check(tapes)") &&
           check_pages(db, "PRAGMA integrity_check(rooms)") &&
           check_pages(db, "PRAGMA integrity_check(uses)") &&
           check_pages(db, "PRAGMA integrity_check(litter)");
}

bool schema_check_all_pages(database *db)
{
    return check_pages(db, "PRAGMA integrity_check(1)");
}
