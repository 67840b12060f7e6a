// The rows that list tapes and persistent rooms. All of these run within a transaction.
#ifndef ORRERY_STORE_CATALOGUE_H
#define ORRERY_STORE_CATALOGUE_H

#include "store/database.h"
#include "store/store.h"

typedef struct tape_row {
    /// What its pieces know it by. 0 until it is first saved.
    uint64_t number;
    tape_info info;
    /// When it ended or was imported.
    uint64_t end_time_ms;
    /// Its id is not in the row, so nothing finds it: an import is still filling it.
    bool is_hidden;
} tape_row;

/// Starts a query whose rows `tape_from_row` reads.
#define SELECT_TAPES "SELECT * FROM tapes "

/// Returns false if `row` is null or damaged.
bool tape_from_row(database *db, sqlite3_stmt *row, tape_row *tape);

/// Both return false if there is none, and the second refuses then.
bool tape_find(database *db, tape_id id, tape_row *tape);
bool tape_require(database *db, tape_id id, tape_row *tape);

bool tape_save(database *db, tape_row *tape);

/// Its pieces become litter.
void tape_remove(database *db, const tape_row *tape);

/// Removes it too, unless it is a recording with pieces or a room points at it.
void tape_end(database *db, tape_row *tape, uint64_t now_ms);

bool tape_has_room(database *db, const tape_row *tape);

bool room_find(database *db, const char *name, stored_room *room);
bool room_find_after(database *db, const char *name, stored_room *room);
void room_save(database *db, const char *name, tape_id tape);
void room_remove(database *db, const char *name);

/// Checks every row, and that each room has its tape.
bool catalogue_check(database *db);

/// Ends each tape that is live though no room points at it.
void catalogue_end_strays(database *db, uint64_t now_ms);

#endif
