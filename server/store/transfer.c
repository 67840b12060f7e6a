// Export, import and backup.
#include "store/transfer.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "store/audit.h"
#include "store/draft.h"
#include "store/folder_files.h"
#include "store/inspect.h"
#include "store/pieces.h"
#include "store/schema.h"
#include "store/upkeep.h"

/// An import commits after this much, and pauses for long enough that a server gets the lock.
#define STINT_BYTES ((size_t)1 << 20)
#define PAUSE_MS 3
/// What a row costs beside its bytes, so that a stint of tiny pieces ends too.
#define ROW_BYTES 512

typedef struct tape_copy {
    store_reader *from;
    const tape_info *source;
    database *db;
    tape_row tape;
    uint64_t now_ms;
    /// Whether a server may be waiting to write.
    bool takes_turns;
    size_t stint_bytes;
} tape_copy;

static void pass_on(database *db, const wire_error *error)
{
    database_refuse(db, error->code, "%s", error->message);
}

static void take_turns(database *db)
{
    if (database_end(db))
        sqlite3_sleep(PAUSE_MS);
    database_begin_writing(db);
}

static void add(tape_copy *copy, const piece *added)
{
    pieces_add(copy->db, &copy->tape, added, copy->now_ms);
    copy->stint_bytes += ROW_BYTES + piece_size(added);
    if (copy->takes_turns && copy->stint_bytes >= STINT_BYTES) {
        copy->stint_bytes = 0;
        take_turns(copy->db);
    }
}

static void add_geometries_of(tape_copy *copy, const piece *user)
{
    for (size_t at = 0; at < user->digests.size && database_is_fine(copy->db);
         at += PIECE_DIGEST_BYTES) {
        if (pieces_have_geometry(copy->db, &copy->tape, user->digests.data + at))
            continue;
        wire_error error;
        piece *geometry = store_read_geometry(copy->from, user->digests.data + at, &error);
        if (geometry)
            add(copy, geometry);
        else
            pass_on(copy->db, &error);
        piece_destroy(geometry);
    }
}

/// Within a transaction. The copy is hidden until all of it is there.
static void copy_tape(tape_copy *copy)
{
    const tape_info *source = copy->source;
    tape_info *info = &copy->tape.info;
    copy->tape = (tape_row){.info = *source, .end_time_ms = copy->now_ms, .is_hidden = true};
    info->is_live = false;
    info->first_tick = info->last_tick = info->bytes = 0;
    info->next_place = info->first_place;
    tape_save(copy->db, &copy->tape);
    while (info->next_place < source->next_place && database_is_fine(copy->db)) {
        piece *next = NULL;
        wire_error error;
        wire_fail(&error, WIRE_CODE(STORAGE), "recording %s changed while it was read",
                  source->id.text);
        if (store_read_piece(copy->from, source->id, PIECE_ANY, info->next_place, &next, &error) !=
            STORE_FOUND) {
            pass_on(copy->db, &error);
            return;
        }
        next->seats.size = 0;
        add_geometries_of(copy, next);
        add(copy, next);
        piece_destroy(next);
    }
    if (source->first_tick > info->first_tick && source->first_tick <= info->last_tick)
        info->first_tick = source->first_tick;
    copy->tape.is_hidden = false;
    tape_save(copy->db, &copy->tape);
    QUERY(copy->db, "UPDATE tapes SET id = ? WHERE number = ?", sql_text(info->id.text),
          sql_number(copy->tape.number));
}

// Export

bool transfer_export(store_reader *from, tape_id id, const char *path, tape_info *written,
                     wire_error *error)
{
    tape_info source;
    if (!store_get_tape(from, id, &source, error))
        return false;
    if (!source.is_recording || source.first_place == source.next_place)
        return wire_fail(error, WIRE_CODE(NO_SUCH_RECORDING), "tape %s has recorded nothing",
                         id.text);
    draft file;
    if (!draft_start(&file, path, error))
        return false;
    database db;
    tape_copy copy = {.from = from, .source = &source, .db = &db};
    // It only appends, so a larger cache would hold nothing that is read again.
    if (database_open(&db, file.path, path, DATABASE_WRITE) && schema_create(&db, FILE_IS_EXPORT) &&
        database_execute(&db, "PRAGMA cache_size = -256")) {
        database_begin_writing(&db);
        copy_tape(&copy);
        database_end(&db);
    }
    *written = copy.tape.info;
    const bool is_complete = database_report(&db, error);
    database_close(&db);
    return draft_finish(&file, is_complete, error);
}

// Import

/// Reads each geometry once for each run of pieces that name the same ones.
static bool check_geometries(store_reader *from, const piece *user, piece_part *checked,
                             wire_error *error)
{
    const piece_part digests = user->digests;
    if (digests.size == 0 ||
        (digests.size == checked->size && memcmp(digests.data, checked->data, digests.size) == 0))
        return true;
    for (size_t at = 0; at < digests.size; at += PIECE_DIGEST_BYTES) {
        piece *geometry = store_read_geometry(from, digests.data + at, error);
        if (!geometry)
            return false;
        piece_destroy(geometry);
    }
    return true;
}

static bool check_file(store_reader *from, const char *path, const tape_info *source,
                       wire_error *error)
{
    piece_part checked[PIECE_FRAMES + 1] = {0};
    piece *next = NULL;
    store_result result = STORE_FOUND;
    for (uint64_t place = 0; result == STORE_FOUND; piece_destroy(next)) {
        result = store_read_piece(from, source->id, PIECE_ANY, place, &next, error);
        if (result != STORE_FOUND)
            break;
        if (!check_geometries(from, next, &checked[next->kind], error))
            result = STORE_FAILED;
        free(checked[next->kind].data);
        checked[next->kind] = next->digests;
        next->digests = (piece_part){0};
        place = next->place + 1;
    }
    const bool has_checkpoint =
        result == STORE_NONE && store_find_before(from, source->id, PIECE_CHECKPOINT, UINT64_MAX,
                                                  &(uint64_t){0}, error) == STORE_FOUND;
    for (size_t i = 0; i <= PIECE_FRAMES; i++)
        free(checked[i].data);
    return has_checkpoint ||
           (result == STORE_NONE &&
            wire_fail(error, WIRE_CODE(STORAGE), "%s is damaged: it has no checkpoint", path));
}

static void accept_if_same(database *db, const tape_info *stored, const tape_info *source)
{
    if (!stored->is_recording || strcmp(stored->room, source->room) != 0 ||
        stored->start_time_ms != source->start_time_ms)
        database_refuse(db, WIRE_CODE(INVALID), "the store has another recording with the id %s",
                        source->id.text);
    else if (stored->first_place > source->first_place || stored->next_place < source->next_place)
        database_refuse(db, WIRE_CODE(INVALID),
                        "the store has ticks %" PRIu64 " to %" PRIu64
                        " of recording %s, and the file has more; delete the stored one first",
                        stored->first_tick, stored->last_tick, source->id.text);
}

/// What this import, or a dead one, has left.
static void clear_up(database *db)
{
    database_begin_writing(db);
    upkeep_drop_hidden_tapes(db);
    while (upkeep_sweep(db))
        take_turns(db);
    database_end(db);
}

static bool add_to_store(tape_copy *copy, bool *is_new, wire_error *error)
{
    database *db = copy->db;
    clear_up(db);
    database_begin_writing(db);
    *is_new = !tape_find(db, copy->source->id, &copy->tape);
    if (*is_new)
        copy_tape(copy);
    else
        accept_if_same(db, &copy->tape.info, copy->source);
    database_end(db);
    const bool is_added = database_report(db, error);
    if (!is_added && !db->has_shown_damage)
        clear_up(db);
    database_fold_on_close(db);
    return is_added;
}

static bool import_checked(tape_copy *copy, const char *folder, bool *is_new, wire_error *error)
{
    file_path path;
    if (!folder_database_path(folder, &path, error) || !make_folder(folder, error))
        return false;
    const int lock = folder_lock_imports(folder, true, error);
    if (lock < 0)
        return false;
    bool is_added = false;
    if (folder_check_as_guest(folder, path.text, true, error)) {
        folder_open_for_writing(copy->db, path.text);
        is_added = database_report(copy->db, error) && add_to_store(copy, is_new, error);
        database_close(copy->db);
    }
    close(lock);
    return is_added;
}

bool transfer_import(const char *folder, const char *path, tape_info *added, bool *is_new,
                     wire_error *error)
{
    tape_info source;
    database db;
    tape_copy copy = {.from = export_open_reader(path, &source, error),
                      .source = &source,
                      .db = &db,
                      .now_ms = (uint64_t)time(NULL) * 1000,
                      .takes_turns = true};
    const bool is_added = copy.from && check_file(copy.from, path, &source, error) &&
                          import_checked(&copy, folder, is_new, error);
    store_reader_close(copy.from);
    *added = copy.tape.info;
    return is_added;
}

// Backup

/// In one step, which reads one snapshot. In several, it would start over at each commit.
static void copy_pages(database *from, database *to)
{
    if (!database_execute(to, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY"))
        return;
    sqlite3_backup *backup = sqlite3_backup_init(to->handle, "main", from->handle, "main");
    errno = 0;
    database_accept(to, backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM);
    sqlite3_backup_finish(backup);
}

static bool write_backup(database *from, const char *target, tape_faults *faults, wire_error *error)
{
    draft file;
    if (!draft_start(&file, target, error))
        return false;
    database to;
    if (database_open(&to, file.path, target, DATABASE_WRITE))
        copy_pages(from, &to);
    bool is_complete = database_report(&to, error);
    database_fold_on_close(&to);
    database_close(&to);
    if (is_complete) {
        // A backup that cannot be started on is worse than none. Its faults are the source's.
        if (database_open(&to, file.path, from->name, DATABASE_READ_FIXED) &&
            schema_check_all_pages(&to) && catalogue_check(&to))
            audit_tapes(&to, faults);
        is_complete = database_report(&to, error);
        database_close(&to);
    }
    return draft_finish(&file, is_complete, error);
}

bool transfer_backup(const char *folder, const char *to, tape_faults *faults, wire_error *error)
{
    *faults = (tape_faults){0};
    file_path source, target;
    if (!folder_database_path(folder, &source, error) ||
        !folder_database_path(to, &target, error) ||
        !folder_check_as_guest(folder, source.text, false, error))
        return false;
    database from;
    if (database_open(&from, source.text, source.text, DATABASE_READ))
        schema_check(&from, FILE_IS_STORE);
    const int lock = database_report(&from, error) ? folder_lock(to, error) : -1;
    bool is_done = false;
    if (lock >= 0) {
        // A log that was left there would be taken for the copy's.
        is_done = (inspect_file(target.text, FILE_IS_STORE, error) == FILE_ABSENT ||
                   wire_fail(error, WIRE_CODE(STORAGE),
                             "%s holds a store already, which is never replaced", to)) &&
                  write_backup(&from, target.text, faults, error);
        close(lock);
    }
    database_close(&from);
    return is_done;
}
