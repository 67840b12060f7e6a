// Applies a batch, whole or not at all.
#include "store/steps.h"

#include <string.h>

#include "store/pieces.h"

static void open_tape(database *db, const tape_info *wanted)
{
    tape_row tape;
    if (!tape_find(db, wanted->id, &tape)) {
        tape = (tape_row){.info = *wanted};
        tape.info.first_tick = tape.info.last_tick = tape.info.bytes = 0;
        tape.info.first_place = tape.info.next_place = 1;
    } else if (strcmp(tape.info.room, wanted->room) != 0 ||
               tape.info.is_recording != wanted->is_recording) {
        database_refuse(db, WIRE_CODE(STORAGE), "another tape has the id %s", wanted->id.text);
    }
    tape.info.is_live = true;
    tape.end_time_ms = 0;
    tape_save(db, &tape);
}

static bool require_live(database *db, tape_id id, tape_row *tape)
{
    if (tape_find(db, id, tape) && tape->info.is_live)
        return true;
    database_refuse(db, WIRE_CODE(STORAGE), "tape %s is not open", id.text);
    return false;
}

static void append(database *db, const store_step *step, uint64_t now_ms)
{
    tape_row tape;
    if (!require_live(db, step->tape.id, &tape))
        return;
    for (const piece *each = step->pieces; each; each = each->next)
        if (!pieces_add(db, &tape, each, now_ms))
            return;
    tape_save(db, &tape);
}

static void prune(database *db, tape_id id)
{
    tape_row tape;
    if (!tape_find(db, id, &tape) || tape.info.is_recording)
        return;
    const uint64_t last = pieces_find_before(db, &tape, PIECE_CHECKPOINT, UINT64_MAX);
    pieces_drop_before(db, &tape, pieces_find_before(db, &tape, PIECE_CHECKPOINT, last));
}

static void end_tape(database *db, tape_id id, uint64_t now_ms)
{
    tape_row tape;
    if (tape_find(db, id, &tape))
        tape_end(db, &tape, now_ms);
}

static void set_aside(database *db, tape_id id, uint64_t now_ms)
{
    tape_row tape;
    if (!tape_find(db, id, &tape))
        return;
    if (tape_has_room(db, &tape))
        room_remove(db, tape.info.room);
    tape.info.is_live = false;
    tape.end_time_ms = now_ms;
    tape_save(db, &tape);
}

static void delete_recording(database *db, tape_id id)
{
    tape_row tape;
    if (!tape_require(db, id, &tape))
        return;
    if (!tape.info.is_recording && tape.info.is_live)
        database_refuse(db, WIRE_CODE(NO_SUCH_RECORDING), "no recording has the id %s",
                        wire_quote(id.text).text);
    else if (tape.info.is_live || tape_has_room(db, &tape))
        database_refuse(db, WIRE_CODE(INVALID),
                        "room %s is still using recording %s; stop the recording first",
                        wire_quote(tape.info.room).text, id.text);
    else
        tape_remove(db, &tape);
}

static void remove_room(database *db, const char *name, uint64_t now_ms)
{
    stored_room room;
    if (room_find(db, name, &room)) {
        room_remove(db, name);
        end_tape(db, room.tape, now_ms);
    }
}

static void set_room(database *db, const char *name, tape_id id, uint64_t now_ms)
{
    tape_row tape;
    stored_room room;
    if (!require_live(db, id, &tape) ||
        (room_find(db, name, &room) && strcmp(room.tape.text, id.text) == 0))
        return;
    if (tape_has_room(db, &tape))
        database_refuse(db, WIRE_CODE(INVALID), "tape %s is another room's", id.text);
    remove_room(db, name, now_ms);
    room_save(db, name, id);
}

static void apply_step(database *db, const store_step *step, uint64_t now_ms)
{
    switch (step->action) {
    case STORE_OPEN_TAPE:
        open_tape(db, &step->tape);
        break;
    case STORE_APPEND:
        append(db, step, now_ms);
        break;
    case STORE_PRUNE:
        prune(db, step->tape.id);
        break;
    case STORE_END_TAPE:
        end_tape(db, step->tape.id, now_ms);
        break;
    case STORE_OFFER_TAPE:
        break;
    case STORE_SET_ASIDE:
        set_aside(db, step->tape.id, now_ms);
        break;
    case STORE_DELETE_RECORDING:
        delete_recording(db, step->tape.id);
        break;
    case STORE_SET_ROOM:
        set_room(db, step->tape.room, step->tape.id, now_ms);
        break;
    case STORE_REMOVE_ROOM:
        remove_room(db, step->tape.room, now_ms);
        break;
    }
}

bool steps_apply(database *db, const store_batch *batch, uint64_t now_ms, wire_error *refusal)
{
    database_query(db, "SAVEPOINT batch", NULL);
    for (const store_step *step = batch->first; step && database_is_fine(db); step = step->next)
        apply_step(db, step, now_ms);
    const bool is_refused = db->state == DATABASE_REFUSED;
    if (is_refused) {
        database_report(db, refusal);
        database_query(db, "ROLLBACK TO batch", NULL);
    }
    database_query(db, "RELEASE batch", NULL);
    return !is_refused;
}
