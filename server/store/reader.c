// Answers each of a reader's questions in a short transaction, so that none holds back the log.
#include "store/reader.h"

#include <openssl/sha.h>
#include <string.h>

#include "store/pieces.h"

typedef struct reader {
    store_reader base;
    database db;
    file_role role;
} reader;

static database *begin(store_reader *self)
{
    database *db = &((reader *)self)->db;
    database_begin_reading(db);
    return db;
}

/// STORAGE would be taken for damage, and a room would go back to an earlier state.
static bool report(database *db, wire_error *error)
{
    if (db->state == DATABASE_OUT_OF_MEMORY)
        db->error.code = WIRE_CODE(UNAVAILABLE);
    return database_report(db, error);
}

static store_result end(database *db, bool is_found, wire_error *error)
{
    database_end(db);
    if (!report(db, error))
        return STORE_FAILED;
    return is_found ? STORE_FOUND : STORE_NONE;
}

static store_result next_room(store_reader *self, const char *after, stored_room *room,
                              wire_error *error)
{
    database *db = begin(self);
    return end(db, room_find_after(db, after, room), error);
}

static store_result find_room(store_reader *self, const char *name, stored_room *room,
                              wire_error *error)
{
    database *db = begin(self);
    return end(db, room_find(db, name, room), error);
}

static store_result next_recording(store_reader *self, const char *room, const char *before,
                                   tape_info *info, wire_error *error)
{
    database *db = begin(self);
    const char *bound = before ? before : "~"; // Above any id.
    sqlite3_stmt *row =
        room ? QUERY(db, SELECT_TAPES "WHERE room = ? AND id < ? AND is_recording ORDER BY id DESC",
                     sql_text(room), sql_text(bound))
             : QUERY(db, SELECT_TAPES "WHERE id < ? AND is_recording ORDER BY id DESC",
                     sql_text(bound));
    tape_row tape;
    const bool is_found = tape_from_row(db, row, &tape);
    if (is_found && strcmp(tape.info.id.text, bound) >= 0)
        database_damaged(db, "its tapes are out of order");
    else if (is_found)
        *info = tape.info;
    return end(db, is_found, error);
}

static bool get_tape(store_reader *self, tape_id id, tape_info *info, wire_error *error)
{
    database *db = begin(self);
    tape_row tape;
    if (tape_require(db, id, &tape))
        *info = tape.info;
    return end(db, true, error) == STORE_FOUND;
}

static store_result find_at_tick(store_reader *self, tape_id id, piece_kind kind, uint64_t tick,
                                 uint64_t *place, wire_error *error)
{
    database *db = begin(self);
    tape_row tape;
    *place = tape_require(db, id, &tape) ? pieces_find_at_tick(db, &tape, kind, tick) : 0;
    return end(db, *place != 0, error);
}

static store_result find_before(store_reader *self, tape_id id, piece_kind kind, uint64_t before,
                                uint64_t *place, wire_error *error)
{
    database *db = begin(self);
    tape_row tape;
    *place = tape_require(db, id, &tape) ? pieces_find_before(db, &tape, kind, before) : 0;
    return end(db, *place != 0, error);
}

static store_result end_with_piece(database *db, piece **found, wire_error *error)
{
    const store_result result = end(db, *found, error);
    if (result != STORE_FOUND) {
        piece_destroy(*found);
        *found = NULL;
    }
    return result;
}

static store_result read_piece(store_reader *self, tape_id id, unsigned kinds, uint64_t from,
                               piece **found, wire_error *error)
{
    database *db = begin(self);
    tape_row tape;
    *found = tape_require(db, id, &tape) ? pieces_read_next(db, &tape, kinds, from) : NULL;
    return end_with_piece(db, found, error);
}

static piece *read_geometry(store_reader *self, const uint8_t *digest, wire_error *error)
{
    database *db = begin(self);
    piece *found = pieces_read_geometry(db, digest);
    // Tapes share geometries, so a forged one would get into other rooms.
    uint8_t actual[SHA256_DIGEST_LENGTH];
    if (found && ((reader *)self)->role == FILE_IS_EXPORT &&
        (!SHA256(found->body.data, found->body.size, actual) ||
         memcmp(actual, digest, sizeof actual) != 0))
        database_damaged(db, "a geometry does not match its digest");
    end_with_piece(db, &found, error);
    return found;
}

static void close_reader(store_reader *self)
{
    database_close(&((reader *)self)->db);
    free(self);
}

store_reader *reader_open(const char *path, file_role role, wire_error *error)
{
    reader *self = malloc(sizeof *self);
    if (!self) {
        wire_fail(error, WIRE_CODE(UNAVAILABLE), "%s: out of memory", path);
        return NULL;
    }
    self->base = (store_reader){next_room,   find_room,  next_recording, get_tape,    find_at_tick,
                                find_before, read_piece, read_geometry,  close_reader};
    self->role = role;
    database *db = &self->db;
    database_open(db, path, path, role == FILE_IS_EXPORT ? DATABASE_READ_FIXED : DATABASE_READ);
    // Pieces are read once, so a cache need hold only the upper levels of the trees.
    if (schema_check(db, role) && database_execute(db, "PRAGMA cache_size = -256") &&
        role == FILE_IS_EXPORT)
        schema_check_all_pages(db);
    if (report(db, error))
        return &self->base;
    close_reader(&self->base);
    return NULL;
}
