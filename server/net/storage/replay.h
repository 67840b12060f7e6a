// The hub's end of a replay: it does the room's readings as chores.
#ifndef ORRERY_NET_REPLAY_H
#define ORRERY_NET_REPLAY_H

#include "net/hub/hosted_room.h"

/// It blocks, so it is for a chore. Fills in the plan's `world` and `replay`, or fails.
bool replay_prepare(hub *owner, const identity *who, const Orrery__V1__Replay *wanted,
                    room_plan *plan, world_warnings *warnings, wire_error *error);

/// For `room_settings`. Accepts null, and then returns it.
playback_plan *replay_playback(hosted_replay *self);

/// The room gets it back by `hosted_room_return_reading`.
void replay_read(hosted_room *asker, reading_mail *order);

/// Once its room takes no more turns. A reading that is under way is dropped. Accepts null.
void replay_close(hosted_replay *self);

#endif
