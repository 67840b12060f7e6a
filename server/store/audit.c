// Reads each tape as a recovery or a replay would, and counts those that cannot be read.
#include "store/audit.h"

#include "store/pieces.h"

static void read_pieces(database *db, const tape_row *tape)
{
    uint64_t place = 0;
    for (piece *each; (each = pieces_read_next(db, tape, PIECE_ANY, place)); piece_destroy(each))
        place = each->place + 1;
}

static void read_geometries(database *db, const tape_row *tape)
{
    for (sqlite3_stmt *row = QUERY(db, "SELECT digest FROM uses WHERE tape = ? AND last_place >= ?",
                                   sql_number(tape->number), sql_number(tape->info.first_place));
         row; row = database_next(db, row)) {
        const uint8_t *digest = sqlite3_column_blob(row, 0);
        if (digest && sqlite3_column_bytes(row, 0) == PIECE_DIGEST_BYTES)
            piece_destroy(pieces_read_geometry(db, digest));
        else
            database_damaged(db, "tape %s has a geometry with no digest", tape->info.id.text);
    }
}

void audit_tapes(database *db, tape_faults *faults)
{
    tape_row tape;
    for (sqlite3_stmt *row = database_query(db, SELECT_TAPES "ORDER BY number", NULL);
         tape_from_row(db, row, &tape); row = database_next(db, row)) {
        if (tape.is_hidden)
            continue;
        read_pieces(db, &tape);
        read_geometries(db, &tape);
        wire_error fault;
        if (db->state == DATABASE_DAMAGED && !database_report(db, &fault) && faults->count++ == 0)
            wire_fail(&faults->first, fault.code, "room %s: %s", wire_quote(tape.info.room).text,
                      fault.message);
    }
}
