// The check of durability: what a client was told is safe survives every crash and restart.
#ifndef ORRERY_TESTS_SIMULATION_CHECK_DURABILITY_H
#define ORRERY_TESTS_SIMULATION_CHECK_DURABILITY_H

#include "room/recovery.h"
#include "simulation/history.h"

/// Notes what the success of this request promises.
void durability_note_success(sent_request *answered);

/// Notes that a clean stop on a sound disk loses nothing.
void durability_note_clean_stop(void);

/// Finds the room's history, checks that it has come back to a state that it was in and that no
/// promise is broken, and forgets all that followed.
history *check_restored_room(const char *name, const recovered_room *recovered);

/// Once a server has restored its rooms: checks that none is missing.
void check_restart(void);

/// Checks what a crash at this moment would leave, without the crash.
void check_stored_rooms(void);

/// For a resume that has been told that its seat or its room is gone.
void check_lost_seat(const sent_request *join);

/// Checks that each recording simulates again to what it holds.
void check_recordings(const world_settings *settings);

#endif
