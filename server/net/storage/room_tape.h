// One room's way to the store, and the gate at which replies wait until they are durable.
//
// All of it is for the hub's thread. A room has one if the server has storage, and each function
// accepts null for a room that has none.
#ifndef ORRERY_NET_ROOM_TAPE_H
#define ORRERY_NET_ROOM_TAPE_H

#include "net/storage/storage.h"
#include "room/recovery.h"
#include "room/tape_mail.h"

typedef struct room_tape room_tape;

/// `recovered` may be null. Returns null if memory is out.
room_tape *room_tape_create(hosted_room *owner, bool is_persistent,
                            const recovered_room *recovered);

/// Once nothing waits. What it has submitted still commits.
void room_tape_destroy(room_tape *self);

/// Whether it is of a persistent room that has not been closed.
bool room_tape_wants_name(const room_tape *self);

/// Whether no mail has been lost, of all whose commits have finished.
bool room_tape_is_whole(const room_tape *self);

/// For a new persistent room, before its first mail: `done` hears whether that is safe.
void room_tape_await_start(room_tape *self, commit_done *done, void *user);

/// Submits the mail, and frees it.
void room_tape_write(room_tape *self, tape_mail *sent);

/// Returns true if it has taken the request, to give it to `hosted_room_answer` later. Otherwise
/// the request may be answered now, and has NOT_DURABLE if it should.
bool room_tape_holds_back(room_tape *self, room_request *answered);

bool room_tape_has_waiting(const room_tape *self);

/// Tells the room if it has lost storage, or may have it again.
void room_tape_review(room_tape *self);

/// Once the room has ended: ends its tape or, if it is persistent and was closed, removes it.
void room_tape_end(room_tape *self, const wire_error *reason);

#endif
