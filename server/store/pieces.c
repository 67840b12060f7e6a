// Stores pieces compressed and under checksums, and proves on reading that none is missing.
#include "store/pieces.h"

#include <inttypes.h>

/// A piece's head has a checksum of its own, so that it can be skipped without reading the rest.
#define SELECT_HEADS                                                                               \
    "SELECT place, kind, after_gap, first_tick, last_tick, head_checksum, rowid FROM pieces "

typedef struct piece_head {
    piece fields;
    uint64_t checksum, row_id;
} piece_head;

static sql_value blob_of(piece_part part)
{
    return sql_blob(part.data, part.size);
}

/// Only for reading, and only until the statement moves on.
static piece_part part_at(sqlite3_stmt *row, int column)
{
    uint8_t *data = (uint8_t *)sqlite3_column_blob(row, column);
    return (piece_part){data, data ? (size_t)sqlite3_column_bytes(row, column) : 0};
}

static sql_value digest_of(const uint8_t *digest)
{
    return sql_blob(digest, PIECE_DIGEST_BYTES);
}

// Compression

static piece_part pack(database *db, piece_part part)
{
    piece_part packed = {0};
    if (database_is_fine(db) && !pack_part(&db->packer, part, &packed))
        database_fail_for_memory(db);
    return packed;
}

static bool unpack(database *db, const packed_parts *parts, piece *into)
{
    const unpack_result result = unpack_parts(&db->packer, parts, into);
    return result == UNPACK_NO_MEMORY ? database_fail_for_memory(db) : result == UNPACKED;
}

// Geometries

/// Returns the row, with the body second, if it is there and sound.
static sqlite3_stmt *find_geometry(database *db, const uint8_t *digest)
{
    sqlite3_stmt *row =
        QUERY(db, "SELECT checksum, body FROM geometries WHERE digest = ?", digest_of(digest));
    return row && column_number(row, 0) == checksum_of_geometry(digest, part_at(row, 1)) ? row
                                                                                         : NULL;
}

/// Returns its size as stored.
static size_t keep_geometry(database *db, const piece *added)
{
    const sql_value digest = digest_of(added->digests.data);
    sqlite3_stmt *row = find_geometry(db, added->digests.data);
    if (row)
        return part_at(row, 1).size;
    const piece_part body = pack(db, added->body);
    QUERY(db, "REPLACE INTO geometries VALUES (?, ?, ?)", digest,
          sql_number(checksum_of_geometry(added->digests.data, body)), blob_of(body));
    free(body.data);
    return body.size;
}

/// Keeps it as long as the piece at `place`. Returns false if the tape does not have it.
static bool renew_use(database *db, const tape_row *tape, const uint8_t *digest, uint64_t place)
{
    QUERY(db, "UPDATE uses SET last_place = ? WHERE tape = ? AND digest = ? AND last_place >= ?",
          sql_number(place), sql_number(tape->number), digest_of(digest),
          sql_number(tape->info.first_place));
    return database_is_fine(db) && sqlite3_changes(db->handle) > 0;
}

static bool add_geometry(database *db, tape_row *tape, const piece *added)
{
    if (!renew_use(db, tape, added->digests.data, tape->info.next_place)) {
        const size_t bytes = keep_geometry(db, added);
        QUERY(db, "REPLACE INTO uses VALUES (?, ?, ?, ?)", sql_number(tape->number),
              digest_of(added->digests.data), sql_number(tape->info.next_place), sql_number(bytes));
        tape->info.bytes += bytes;
    }
    return database_is_fine(db);
}

bool pieces_have_geometry(database *db, const tape_row *tape, const uint8_t *digest)
{
    return QUERY(db, "SELECT 1 FROM uses WHERE tape = ? AND digest = ?", sql_number(tape->number),
                 digest_of(digest));
}

piece *pieces_read_geometry(database *db, const uint8_t *digest)
{
    sqlite3_stmt *row = find_geometry(db, digest);
    piece *found = piece_create(PIECE_GEOMETRY, 0, 0);
    if (!found)
        database_fail_for_memory(db);
    else if (row && unpack(db,
                           &(packed_parts){.digests = {(uint8_t *)digest, PIECE_DIGEST_BYTES},
                                           .body = part_at(row, 1)},
                           found))
        return found;
    database_damaged(db, "geometry %02x%02x%02x%02x is missing or not sound", digest[0], digest[1],
                     digest[2], digest[3]);
    piece_destroy(found);
    return NULL;
}

// Writing

static bool check_added(database *db, const tape_row *tape, const piece *added)
{
    const tape_info *info = &tape->info;
    wire_error error;
    if (!piece_check_form(&info->id, added, &error))
        return database_refuse(db, error.code, "%s", error.message);
    return added->kind == PIECE_GEOMETRY || added->place == info->next_place ||
           (added->place > info->next_place && added->after_gap) ||
           database_refuse(db, WIRE_CODE(STORAGE),
                           "tape %s: piece %" PRIu64 " cannot be stored, since %" PRIu64 " is next",
                           info->id.text, added->place, info->next_place);
}

/// Returns its size as stored.
static size_t insert(database *db, const tape_row *tape, const piece *added, uint64_t now_ms)
{
    const piece_part seats = pack(db, added->seats), body = pack(db, added->body);
    const uint64_t head = checksum_of_head(&tape->info.id, added);
    QUERY(db, "INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          sql_number(tape->number), sql_number(added->place), sql_number(added->kind),
          sql_number(added->after_gap), sql_number(added->first_tick), sql_number(added->last_tick),
          sql_number(head), sql_number(now_ms),
          sql_number(checksum_of_parts(head, &(packed_parts){added->digests, seats, body})),
          blob_of(added->digests), blob_of(seats), blob_of(body));
    free(seats.data);
    free(body.data);
    return added->digests.size + seats.size + body.size;
}

bool pieces_add(database *db, tape_row *tape, const piece *added, uint64_t now_ms)
{
    if (!check_added(db, tape, added))
        return false;
    if (added->kind == PIECE_GEOMETRY)
        return add_geometry(db, tape, added);
    tape_info *info = &tape->info;
    for (size_t at = 0; at < added->digests.size; at += PIECE_DIGEST_BYTES)
        if (!renew_use(db, tape, added->digests.data + at, added->place))
            return database_refuse(db, WIRE_CODE(STORAGE),
                                   "tape %s: piece %" PRIu64 " needs a geometry that is not on it",
                                   info->id.text, added->place);
    if (info->first_place == info->next_place) {
        // Geometries that came before it must not fall behind the first place.
        QUERY(db, "UPDATE uses SET last_place = ? WHERE tape = ?", sql_number(added->place),
              sql_number(tape->number));
        info->first_place = added->place;
        info->first_tick = added->first_tick;
    }
    info->bytes += insert(db, tape, added, now_ms);
    info->next_place = added->place + 1;
    if (added->last_tick > info->last_tick)
        info->last_tick = added->last_tick;
    return database_is_fine(db);
}

/// Where both the checkpoint at the first place and the frames after it can show the room.
static uint64_t first_tick_of(database *db, const tape_row *tape)
{
    static const piece_kind kinds[] = {PIECE_CHECKPOINT, PIECE_FRAMES};
    uint64_t tick = 0;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        sqlite3_stmt *row = QUERY(db,
                                  "SELECT first_tick FROM pieces INDEXED BY pieces_by_tick "
                                  "WHERE tape = ? AND kind = ? AND place >= ? ORDER BY first_tick",
                                  sql_number(tape->number), sql_number(kinds[i]),
                                  sql_number(tape->info.first_place));
        if (row && column_number(row, 0) > tick)
            tick = column_number(row, 0);
    }
    return tick;
}

void pieces_drop_before(database *db, tape_row *tape, uint64_t place)
{
    if (place <= tape->info.first_place)
        return;
    sqlite3_stmt *row =
        QUERY(db,
              "SELECT (SELECT total(length(digests) + length(seats) + length(body)) FROM pieces "
              "WHERE tape = ?1 AND place >= ?2 AND place < ?3) + (SELECT total(bytes) FROM uses "
              "WHERE tape = ?1 AND last_place >= ?2 AND last_place < ?3)",
              sql_number(tape->number), sql_number(tape->info.first_place), sql_number(place));
    const uint64_t bytes = row ? column_number(row, 0) : 0;
    tape->info.bytes -= bytes < tape->info.bytes ? bytes : tape->info.bytes;
    tape->info.first_place = place;
    tape->info.first_tick = first_tick_of(db, tape);
    tape_save(db, tape);
    QUERY(db, "INSERT OR IGNORE INTO litter VALUES (?)", sql_number(tape->number));
}

// Reading

static bool report_damage(database *db, const tape_row *tape, uint64_t place, const char *fault)
{
    return database_damaged(db, "piece %" PRIu64 " of tape %s %s", place, tape->info.id.text,
                            fault);
}

static bool head_from_row(database *db, const tape_row *tape, sqlite3_stmt *row, piece_head *head)
{
    if (!row)
        return false;
    *head = (piece_head){.fields = {.place = column_number(row, 0),
                                    .kind = (piece_kind)column_number(row, 1),
                                    .after_gap = column_number(row, 2),
                                    .first_tick = column_number(row, 3),
                                    .last_tick = column_number(row, 4)},
                         .checksum = column_number(row, 5),
                         .row_id = column_number(row, 6)};
    return (head->checksum == checksum_of_head(&tape->info.id, &head->fields) &&
            piece_has_sound_head(&head->fields) && head->fields.place < tape->info.next_place) ||
           report_damage(db, tape, head->fields.place, "is not sound");
}

static uint64_t within_range(uint64_t number)
{
    return number < INT64_MAX ? number : INT64_MAX;
}

uint64_t pieces_find_at_tick(database *db, const tape_row *tape, piece_kind kind, uint64_t tick)
{
    sqlite3_stmt *row =
        QUERY(db,
              SELECT_HEADS "INDEXED BY pieces_by_tick WHERE tape = ? AND kind = ? AND "
                           "first_tick <= ? AND place >= ? ORDER BY first_tick DESC, place DESC",
              sql_number(tape->number), sql_number(kind), sql_number(within_range(tick)),
              sql_number(tape->info.first_place));
    piece_head head;
    return head_from_row(db, tape, row, &head) ? head.fields.place : 0;
}

uint64_t pieces_find_before(database *db, const tape_row *tape, piece_kind kind, uint64_t before)
{
    sqlite3_stmt *row =
        QUERY(db,
              SELECT_HEADS "INDEXED BY pieces_by_place WHERE tape = ? AND place >= ? AND "
                           "place < ? AND kind = ? ORDER BY place DESC",
              sql_number(tape->number), sql_number(tape->info.first_place),
              sql_number(within_range(before)), sql_number(kind));
    piece_head head;
    return head_from_row(db, tape, row, &head) ? head.fields.place : 0;
}

static piece *load(database *db, const tape_row *tape, const piece_head *head)
{
    sqlite3_stmt *row =
        QUERY(db, "SELECT checksum, digests, seats, body FROM pieces WHERE rowid = ?",
              sql_number(head->row_id));
    piece *found = malloc(sizeof *found);
    if (!found) {
        database_fail_for_memory(db);
        return NULL;
    }
    *found = head->fields;
    if (row) {
        const packed_parts parts = {part_at(row, 1), part_at(row, 2), part_at(row, 3)};
        if (column_number(row, 0) == checksum_of_parts(head->checksum, &parts) &&
            unpack(db, &parts, found))
            return found;
    }
    report_damage(db, tape, found->place, "is not sound");
    piece_destroy(found);
    return NULL;
}

piece *pieces_read_next(database *db, const tape_row *tape, unsigned kinds, uint64_t from)
{
    uint64_t expected = from ? from : tape->info.first_place;
    if (expected < tape->info.first_place) {
        database_refuse(db, WIRE_CODE(NO_SUCH_RECORDING),
                        "recording %s no longer holds what came before tick %" PRIu64,
                        tape->info.id.text, tape->info.first_tick);
        return NULL;
    }
    piece_head head;
    for (sqlite3_stmt *row = QUERY(db, SELECT_HEADS "WHERE tape = ? AND place >= ? ORDER BY place",
                                   sql_number(tape->number), sql_number(within_range(expected)));
         head_from_row(db, tape, row, &head); row = database_next(db, row)) {
        if (head.fields.place < expected ||
            (head.fields.place > expected && !head.fields.after_gap))
            break;
        if (kinds & PIECE_BIT(head.fields.kind))
            return load(db, tape, &head);
        expected = head.fields.place + 1;
    }
    if (expected < tape->info.next_place)
        report_damage(db, tape, expected, "is missing");
    return NULL;
}
