// What the sample of stored format 1, in format1/, holds. The sample is never replaced.
//
// It is the data folder of a server that was killed, with a persistent and recorded room for each
// system, and an export of the first. Its first life ends at STOP_TICK with a clean stop. Its
// second is only in the journals.
#ifndef ORRERY_TESTS_E2E_SAMPLE_H
#define ORRERY_TESTS_E2E_SAMPLE_H

#include "data_folder.h"

#define SAMPLE_ROOM_COUNT 3
/// Named after their systems.
extern const char *const sample_rooms[SAMPLE_ROOM_COUNT];

/// The path of their rules.
extern const char sample_script[];

/// Of the engine that made it.
#define SAMPLE_REVISION 1
#define SAMPLE_TICK_RATE 60.0

/// Ids. The ground is a mesh, unless the room is planar, with its top at y = 0.
enum {
    SAMPLE_GROUND = 1,
    /// Kinematic. It leaves (0, 5) at 1 m/s along x, and from TURN_TICK goes up at 1 m/s instead.
    SAMPLE_DRIFTER,
    /// It swings on a rod of 1 m from (-3, 3).
    SAMPLE_BOB,
    /// Ann's, of radius 0.25. It drops to the ground at x = 3. She spawns it.
    SAMPLE_BALL,
    /// Hers too, but only in the rigid room: a character that walks from (0, 0.8, 2) at 1 m/s.
    SAMPLE_HERO,
};

enum {
    SAMPLE_TURN_TICK = 60,
    SAMPLE_STOP_TICK = 144,
    /// The rooms are paused here.
    SAMPLE_LAST_TICK = 150,
};

/// Ann's last request, and her second game message.
#define SAMPLE_MESSAGE "'game_message': {'type': 'hello'}"

/// A line of rooms.txt, which has one for each room.
typedef struct sample_entry {
    char recording[32], seat[40];
    /// Of her last request.
    unsigned sequence;
} sample_entry;

/// Writes a new sample into the present folder: data/, rigid.orrery and rooms.txt.
void sample_write(void);

#endif
