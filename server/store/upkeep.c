// Chooses what retention drops, and turns what is dropped into free space.
#include "store/upkeep.h"

#include "store/pieces.h"

/// How late an age limit, or an import's bytes, may be noticed.
#define REVIEW_PERIOD_MS 60000
/// Tapes that one step may remove or shorten.
#define MAX_DROPS 64
/// These two make a step of sweeping a few milliseconds.
#define MAX_SWEPT_BYTES (4 << 20)
#define SWEPT_ROW_BYTES 2048
/// Free pages that are kept for new pieces: this many, and this share of the file.
#define SPARE_PAGES 256
#define SPARE_SHARE 32

/// Recordings that may go whole.
#define ENDED                                                                                      \
    "WHERE is_recording AND NOT is_live AND id NOT NULL AND id NOT IN (SELECT tape FROM rooms) "

// Retention

/// Drops the stretch up to the second checkpoint, if that was written before `written_before_ms`
/// and two remain, as recovery may need.
static bool shorten(database *db, tape_row *tape, uint64_t written_before_ms)
{
    sqlite3_stmt *row = QUERY(db,
                              "SELECT place, time_ms FROM pieces INDEXED BY pieces_by_place "
                              "WHERE tape = ? AND place > ? AND kind = ? ORDER BY place",
                              sql_number(tape->number), sql_number(tape->info.first_place),
                              sql_number(PIECE_CHECKPOINT));
    if (!row || column_number(row, 1) >= written_before_ms)
        return false;
    const uint64_t place = column_number(row, 0);
    if (!database_next(db, row))
        return false;
    pieces_drop_before(db, tape, place);
    return database_is_fine(db);
}

/// These three spend `*drops`, and stop when it is 0.
static void drop_old(database *db, uint64_t oldest_ms, int *drops)
{
    static const char next_old[] =
        SELECT_TAPES "WHERE number > ?1 AND is_recording AND id NOT NULL AND "
                     "iif(is_live, start_time_ms, end_time_ms) < ?2 ORDER BY number";
    tape_row tape = {0};
    while (*drops > 0 &&
           tape_from_row(db, QUERY(db, next_old, sql_number(tape.number), sql_number(oldest_ms)),
                         &tape)) {
        if (!tape.info.is_live && !tape_has_room(db, &tape)) {
            tape_remove(db, &tape);
            --*drops;
            continue;
        }
        while (*drops > 0 && shorten(db, &tape, oldest_ms))
            --*drops;
    }
}

static void remove_oldest(upkeep *self, database *db, int *drops)
{
    tape_row tape;
    // The last one left is shortened instead, so that a little too much does not cost it all.
    while (*drops > 0 && self->bytes_bound > self->keep_bytes &&
           tape_from_row(
               db, database_query(db, SELECT_TAPES ENDED "ORDER BY end_time_ms, id LIMIT 1", NULL),
               &tape) &&
           tape.info.bytes < self->bytes_bound) {
        tape_remove(db, &tape);
        self->bytes_bound -= tape.info.bytes;
        --*drops;
    }
}

static void shorten_largest(upkeep *self, database *db, int *drops)
{
    static const char next_largest[] =
        SELECT_TAPES "WHERE is_recording AND id NOT NULL AND (bytes, number) < (?, ?) "
                     "ORDER BY bytes DESC, number DESC LIMIT 1";
    uint64_t bytes = INT64_MAX, number = 0;
    tape_row tape;
    while (
        *drops > 0 && self->bytes_bound > self->keep_bytes &&
        tape_from_row(db, QUERY(db, next_largest, sql_number(bytes), sql_number(number)), &tape)) {
        bytes = tape.info.bytes;
        number = tape.number;
        if (shorten(db, &tape, UINT64_MAX)) {
            self->bytes_bound -= bytes - tape.info.bytes;
            --*drops;
        }
    }
}

static void review(upkeep *self, database *db, uint64_t now_ms)
{
    int drops = MAX_DROPS;
    if (self->keep_ms && now_ms > self->keep_ms)
        drop_old(db, now_ms - self->keep_ms, &drops);
    self->bytes_bound =
        database_number(db, "SELECT total(bytes) FROM tapes WHERE is_recording AND id NOT NULL");
    if (self->keep_bytes) {
        remove_oldest(self, db, &drops);
        shorten_largest(self, db, &drops);
    }
    self->reviewed_ms = now_ms;
    self->is_reviewing = drops == 0;
}

void upkeep_drop_hidden_tapes(database *db)
{
    tape_row tape;
    while (tape_from_row(db, database_query(db, SELECT_TAPES "WHERE id IS NULL", NULL), &tape))
        tape_remove(db, &tape);
}

// Sweeping

/// These two spend `*bytes`, and stop when it is used up.
static void sweep_pieces(database *db, uint64_t tape, uint64_t before, int64_t *bytes)
{
    uint64_t last = 0;
    for (sqlite3_stmt *row = QUERY(db,
                                   "SELECT place, length(seats) + length(body) FROM pieces "
                                   "WHERE tape = ? AND place < ? ORDER BY place",
                                   sql_number(tape), sql_number(before));
         row && *bytes > 0; row = database_next(db, row)) {
        last = column_number(row, 0);
        *bytes -= SWEPT_ROW_BYTES + sqlite3_column_int64(row, 1);
    }
    QUERY(db, "DELETE FROM pieces WHERE tape = ? AND place <= ? AND place < ?", sql_number(tape),
          sql_number(last), sql_number(before));
}

static void sweep_geometries(database *db, uint64_t tape, uint64_t before, int64_t *bytes)
{
    while (*bytes > 0) {
        sqlite3_stmt *row =
            QUERY(db,
                  "DELETE FROM uses WHERE tape = ?1 AND digest = (SELECT digest FROM uses "
                  "WHERE tape = ?1 AND last_place < ?2) RETURNING digest, bytes",
                  sql_number(tape), sql_number(before));
        if (!row)
            return;
        const void *digest = sqlite3_column_blob(row, 0);
        QUERY(db,
              "DELETE FROM geometries WHERE digest = ?1 AND "
              "NOT EXISTS (SELECT 1 FROM uses WHERE digest = ?1)",
              sql_blob(digest, (size_t)sqlite3_column_bytes(row, 0)));
        *bytes -= SWEPT_ROW_BYTES + sqlite3_column_int64(row, 1);
        database_next(db, row);
    }
}

bool upkeep_sweep(database *db)
{
    int64_t bytes = MAX_SWEPT_BYTES;
    for (sqlite3_stmt *row; (row = database_query(db, "SELECT tape FROM litter", NULL));) {
        // The tape's own row says what is litter, since that has a checksum.
        const uint64_t number = column_number(row, 0);
        tape_row tape;
        const uint64_t before =
            tape_from_row(db, QUERY(db, SELECT_TAPES "WHERE number = ?", sql_number(number)), &tape)
                ? tape.info.first_place
                : INT64_MAX;
        sweep_pieces(db, number, before, &bytes);
        sweep_geometries(db, number, before, &bytes);
        if (bytes <= 0)
            return true;
        QUERY(db, "DELETE FROM litter WHERE tape = ?", sql_number(number));
    }
    return false;
}

// Steps

static bool has_too_many_free_pages(database *db)
{
    return database_number(db, "PRAGMA freelist_count") >
           SPARE_PAGES + database_number(db, "PRAGMA page_count") / SPARE_SHARE;
}

static bool is_review_due(const upkeep *self, uint64_t now_ms)
{
    // A clock that was set back wraps this difference, and so counts too.
    return self->is_reviewing || now_ms - self->reviewed_ms >= REVIEW_PERIOD_MS ||
           (self->keep_bytes && self->bytes_bound > self->keep_bytes);
}

bool upkeep_step(upkeep *self, database *db, uint64_t now_ms)
{
    database_begin_writing(db);
    bool has_more = true;
    // Shrinking comes first: SQLite searches the list of free pages for each that it gives back.
    if (has_too_many_free_pages(db)) {
        database_execute(db, "PRAGMA incremental_vacuum(256)");
        self->has_shrunk = true;
    } else if (!upkeep_sweep(db)) {
        if (is_review_due(self, now_ms))
            review(self, db, now_ms);
        has_more = self->is_reviewing || database_number(db, "SELECT count(*) FROM litter") > 0 ||
                   has_too_many_free_pages(db);
    }
    if (!database_end(db))
        return false;
    // The file is cut only when the log is folded into it.
    if (!has_more && self->has_shrunk)
        self->has_shrunk = !database_fold_log(db);
    return has_more;
}
