// A room's seats as they are stored: a run of changes, in a journal and in a checkpoint alike.
//
// Whether a seat has a connection is not stored, since none has after a restart.
#ifndef ORRERY_ROOM_STORED_SEATS_H
#define ORRERY_ROOM_STORED_SEATS_H

#include "room/journal.h"
#include "room/room.h"
#include "room/seating.h"

// Each of these adds to a run of `SeatJournal`, and does nothing if that is null. They leave out
// spectators' seats.

void stored_seats_note_taken(message_run *run, const seat *taken);
void stored_seats_note_given_up(message_run *run, const seat *left);
void stored_seats_note_held(message_run *run, const struct held_command *held);
void stored_seats_note_failure(message_run *run);

/// For the reply that the seat has just logged.
void stored_seats_note_reply(message_run *run, const seat *of, bool is_command);

/// All of them, from none.
void stored_seats_save(message_run *run, const room *saved);

/// Makes the changes in a room that has not started, where every seat is kept. It runs no hook.
/// Fails with STORAGE if they make no sense, and may then have made some.
bool stored_seats_apply(room *restored, piece_part changes, wire_error *error);

#endif
