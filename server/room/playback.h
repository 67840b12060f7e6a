// What makes a room a replay: its world is a mirror, and a recording's frames stand in for steps.
// These are for the room's own files.
#ifndef ORRERY_ROOM_PLAYBACK_H
#define ORRERY_ROOM_PLAYBACK_H

#include "room/room.h"

typedef struct room_playback room_playback;

/// Takes the plan's reading if it succeeds. Returns false if memory is out.
bool playback_start(room *self, playback_plan *plan, uint64_t now_ns);

/// Returns false if memory is out.
bool playback_hand_over(const room *self, room_handover *handover);

/// Accepts a room that is no replay.
void playback_release(room *self);

/// In place of all of a live room's turn between taking the inbox and giving out the outbox.
void playback_take_turn(room *self);

uint64_t playback_end_turn(room *self, uint64_t now_ns);

/// Whether the first request of the backlog has to wait for a reading. False in a live room.
bool playback_holds_up(const room *self);

/// Fails for what a replay never does. True in a live room.
bool playback_admits(const room *self, room_action action, wire_error *error);

/// Pause, resume, step, seek and set_speed.
bool playback_is_control(room_action action);

bool playback_control(room *self, room_request *request);

/// Puts right what differs from a live room's.
void playback_mend_status(const room *self, room_status *status);

#endif
