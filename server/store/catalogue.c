// Reads and writes the tables `tapes` and `rooms`, each row under a checksum.
#include "store/catalogue.h"

#include <string.h>

#include "store/checksum.h"

/// As the table has them.
enum tape_column {
    NUMBER,
    ID,
    ROOM,
    START_TIME,
    TICK_RATE,
    IS_RECORDING,
    IS_LIVE,
    END_TIME,
    FIRST_TICK,
    LAST_TICK,
    FIRST_PLACE,
    NEXT_PLACE,
    BYTES,
    TAPE_CHECKSUM,
    TAPE_COLUMNS,
};

// Tapes

static void list_values(const tape_row *tape, sql_value values[TAPE_COLUMNS])
{
    const tape_info *info = &tape->info;
    values[NUMBER] = sql_number(tape->number);
    values[ID] = sql_text(tape->is_hidden ? NULL : info->id.text);
    values[ROOM] = sql_text(info->room);
    values[START_TIME] = sql_number(info->start_time_ms);
    values[TICK_RATE] = sql_number(info->tick_rate);
    values[IS_RECORDING] = sql_number(info->is_recording);
    values[IS_LIVE] = sql_number(info->is_live);
    values[END_TIME] = sql_number(tape->end_time_ms);
    values[FIRST_TICK] = sql_number(info->first_tick);
    values[LAST_TICK] = sql_number(info->last_tick);
    values[FIRST_PLACE] = sql_number(info->first_place);
    values[NEXT_PLACE] = sql_number(info->next_place);
    values[BYTES] = sql_number(info->bytes);
    values[TAPE_CHECKSUM] = sql_number(checksum_of(0, values, TAPE_CHECKSUM));
}

static bool makes_sense(const tape_row *tape)
{
    const tape_info *info = &tape->info;
    tape_id id;
    wire_error ignored;
    return (tape->is_hidden || tape_id_parse(info->id.text, &id, &ignored)) &&
           tape_info_makes_sense(info);
}

bool tape_from_row(database *db, sqlite3_stmt *row, tape_row *tape)
{
    if (!row)
        return false;
    *tape = (tape_row){.number = column_number(row, NUMBER),
                       .info = {.start_time_ms = column_number(row, START_TIME),
                                .tick_rate = (uint32_t)column_number(row, TICK_RATE),
                                .is_recording = column_number(row, IS_RECORDING),
                                .is_live = column_number(row, IS_LIVE),
                                .first_tick = column_number(row, FIRST_TICK),
                                .last_tick = column_number(row, LAST_TICK),
                                .first_place = column_number(row, FIRST_PLACE),
                                .next_place = column_number(row, NEXT_PLACE),
                                .bytes = column_number(row, BYTES)},
                       .end_time_ms = column_number(row, END_TIME),
                       .is_hidden = sqlite3_column_type(row, ID) == SQLITE_NULL};
    const bool has_texts = column_text(row, ID, tape->info.id.text, sizeof tape->info.id.text) &&
                           column_text(row, ROOM, tape->info.room, sizeof tape->info.room);
    sql_value values[TAPE_COLUMNS];
    list_values(tape, values);
    return (has_texts && values[TAPE_CHECKSUM].number == column_number(row, TAPE_CHECKSUM) &&
            makes_sense(tape)) ||
           database_damaged(db, "the entry of tape %s is not sound",
                            wire_quote(tape->info.id.text).text);
}

bool tape_find(database *db, tape_id id, tape_row *tape)
{
    return tape_from_row(db, QUERY(db, SELECT_TAPES "WHERE id = ?", sql_text(id.text)), tape);
}

bool tape_require(database *db, tape_id id, tape_row *tape)
{
    if (tape_find(db, id, tape))
        return true;
    database_refuse(db, WIRE_CODE(NO_SUCH_RECORDING), "no recording has the id %s",
                    wire_quote(id.text).text);
    return false;
}

bool tape_save(database *db, tape_row *tape)
{
    if (!makes_sense(tape))
        return database_refuse(db, WIRE_CODE(INVALID),
                               "tape %s needs an id, a room's name and a tick rate",
                               wire_quote(tape->info.id.text).text);
    const bool is_new = tape->number == 0;
    if (is_new)
        tape->number = database_number(db, "SELECT seq FROM sqlite_sequence") + 1;
    sql_value values[TAPE_COLUMNS];
    list_values(tape, values);
    // An update leaves out the indexed columns, which would cost two more pages in each commit.
    database_query(db,
                   is_new ? "INSERT INTO tapes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                          : "UPDATE tapes SET is_live = ?7, end_time_ms = ?8, first_tick = ?9, "
                            "last_tick = ?10, first_place = ?11, next_place = ?12, bytes = ?13, "
                            "checksum = ?14 WHERE number = ?1",
                   values);
    return database_is_fine(db);
}

void tape_remove(database *db, const tape_row *tape)
{
    QUERY(db, "DELETE FROM tapes WHERE number = ?", sql_number(tape->number));
    QUERY(db, "INSERT OR IGNORE INTO litter VALUES (?)", sql_number(tape->number));
}

bool tape_has_room(database *db, const tape_row *tape)
{
    return QUERY(db, "SELECT 1 FROM rooms WHERE tape = ?", sql_text(tape->info.id.text));
}

void tape_end(database *db, tape_row *tape, uint64_t now_ms)
{
    const bool is_worth_keeping =
        tape->info.is_recording && tape->info.next_place > tape->info.first_place;
    if (!is_worth_keeping && !tape_has_room(db, tape)) {
        tape_remove(db, tape);
    } else if (tape->info.is_live) {
        tape->info.is_live = false;
        tape->end_time_ms = now_ms;
        tape_save(db, tape);
    }
}

// Rooms

static bool room_from_row(database *db, sqlite3_stmt *row, stored_room *room)
{
    if (!row)
        return false;
    return (column_text(row, 0, room->name, sizeof room->name) &&
            column_text(row, 1, room->tape.text, sizeof room->tape.text) &&
            column_number(row, 2) ==
                CHECKSUM(0, sql_text(room->name), sql_text(room->tape.text))) ||
           database_damaged(db, "the entry of room %s is not sound", wire_quote(room->name).text);
}

bool room_find(database *db, const char *name, stored_room *room)
{
    return room_from_row(db, QUERY(db, "SELECT * FROM rooms WHERE name = ?", sql_text(name)), room);
}

bool room_find_after(database *db, const char *name, stored_room *room)
{
    stored_room next;
    if (!room_from_row(
            db, QUERY(db, "SELECT * FROM rooms WHERE name > ? ORDER BY name", sql_text(name)),
            &next))
        return false;
    if (strcmp(next.name, name) <= 0)
        return database_damaged(db, "its rooms are out of order");
    *room = next;
    return true;
}

void room_save(database *db, const char *name, tape_id tape)
{
    QUERY(db, "REPLACE INTO rooms VALUES (?, ?, ?)", sql_text(name), sql_text(tape.text),
          sql_number(CHECKSUM(0, sql_text(name), sql_text(tape.text))));
}

void room_remove(database *db, const char *name)
{
    QUERY(db, "DELETE FROM rooms WHERE name = ?", sql_text(name));
}

// At the start

bool catalogue_check(database *db)
{
    tape_row tape;
    sqlite3_stmt *row = database_query(db, SELECT_TAPES, NULL);
    while (tape_from_row(db, row, &tape))
        row = database_next(db, row);
    for (stored_room room = {0}; room_find_after(db, room.name, &room);)
        if (!tape_find(db, room.tape, &tape))
            database_damaged(db, "room %s has lost its tape", wire_quote(room.name).text);
    return database_is_fine(db);
}

void catalogue_end_strays(database *db, uint64_t now_ms)
{
    static const char next_live[] = SELECT_TAPES "WHERE number > ? AND is_live ORDER BY number";
    for (tape_row tape = {0};
         tape_from_row(db, QUERY(db, next_live, sql_number(tape.number)), &tape);)
        if (!tape_has_room(db, &tape))
            tape_end(db, &tape, now_ms);
}
