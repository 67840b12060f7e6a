// Writes the tape of a room that is persistent or recorded. For any other room it does nothing.
//
// Pieces are cut only between turns, so whatever a turn did is stored whole or not at all.
#ifndef ORRERY_ROOM_RECORDER_H
#define ORRERY_ROOM_RECORDER_H

#include "room/frames.h"
#include "room/journal.h"
#include "room/recovery.h"

typedef enum recorder_state {
    RECORDER_OFF,
    RECORDER_STARTING, ///< The tape's first checkpoint is due.
    RECORDER_GATHERING,
    RECORDER_LOST,    ///< Storage has failed.
    RECORDER_MENDING, ///< A checkpoint is due, after a gap.
    RECORDER_ENDED,   ///< With its room.
} recorder_state;

/// All zeros is off.
typedef struct recorder {
    recorder_state state;
    tape_id tape;
    bool is_recording;
    /// Why it is lost.
    wire_error cause;

    journal journal;
    /// The number of the journal that it gathers, the tick that this starts at, and when it is to
    /// be sent, or 0 while it is empty.
    uint64_t number, first_tick, due_ns;
    /// As the tape has it.
    bool paused;
    /// Of recovery from the last checkpoint: an estimate, and how long it may get.
    uint64_t redo_ns, max_redo_ns;
    /// The digests of the last checkpoint.
    piece_part known_geometries;
    /// Null unless it gathers a recording.
    frames_writer *frames;

    // The present turn.
    journal_mark turn_start;
    uint64_t turn_start_tick;
    bool is_in_step, is_awaited, is_out_of_memory;
    /// Whether the turn ends by starting or stopping a recording, and the tape that follows.
    bool is_switching;
    tape_id next_tape;
    /// The pieces for its next mail, newest last.
    piece *pieces;
} recorder;

/// For a new room, as its settings say.
void recorder_start(room *self);

/// For a recovered one.
void recorder_resume(room *self, const recovered_room *recovered);

void recorder_release(room *self);

void recorder_begin_turn(room *self);

/// Sends the turn's tape mail to `outbox`, which the turn's own mail has yet to follow.
void recorder_end_turn(room *self, mail_queue *outbox);

/// For a room that freezes: sends a checkpoint, on a tape made for that if it has none. Returns
/// false if it has lost storage or memory is out.
bool recorder_hand_over(room *self, tape_id *used, mail_queue *outbox);

/// When it needs a turn, or UINT64_MAX.
uint64_t recorder_due_ns(const room *self);

/// Call these after each step, and after its hooks.
void recorder_note_step(room *self, bool has_changed);
void recorder_note_hooks_done(room *self);

/// Where to note changes to the seats, or null.
message_run *recorder_seats(room *self);

// recorder_requests.c

/// Fails with STORAGE if the action would have to be durable, and cannot be.
bool recorder_admits(const room *self, room_action action, wire_error *error);

/// For a request that applies once: makes its reply wait, if it has one and the room is persistent.
void recorder_await(room *self, room_request *answered);

/// For a turn that has failed, and so is not stored: its waiting replies become NOT_DURABLE.
void recorder_take_back_replies(room *self);

/// It takes effect when the turn ends, which must do no more.
bool recorder_set_recording(room *self, room_request *request);

#endif
