// Records a world into pieces of frames and shows them again, with viewers at both ends.
#ifndef ORRERY_TESTS_UNIT_SERVER_SCREENING_H
#define ORRERY_TESTS_UNIT_SERVER_SCREENING_H

#include "room/frames.h"
#include "support/view.h"
#include "unit/server/world_fixture.h"

#define MOST_SNAPSHOTS 512
#define MOST_PIECES 64
#define MOST_VIEWERS 3

typedef struct viewer {
    stream_gate gate;
    room_member *member;
    view view;
    /// All that it was sent, in the fixture's arena.
    Orrery__V1__Snapshot *snapshots[MOST_SNAPSHOTS];
    size_t count;
} viewer;

/// A world or a mirror, and those who watch it.
typedef struct stage {
    audience audience;
    viewer viewers[MOST_VIEWERS];
    size_t viewer_count;
    frames_writer *writer;
    frames_reader *reader;
} stage;

typedef struct reel {
    piece *pieces[MOST_PIECES];
    size_t count, geometry_count;
    /// It has those of the geometry pieces, for as long as the reel lasts.
    geometry_store *store;
    stored_geometry *geometries[MOST_PIECES];
} reel;

/// These are in the fixture's arena. Both stages own their worlds.
stage *stage_record(world *live);
stage *stage_mirror(const reel *recorded);
void stage_close(stage *self);

/// `join` is JSON for a `Join`.
viewer *stage_admit(stage *self, const char *join);

void stage_publish(stage *self);

/// Steps and publishes, and puts what is complete on the reel. Time passes as the ticks do.
void stage_step(stage *self, reel *onto);

/// Takes pieces, and checks that each comes after the geometries that it names.
void reel_add(reel *self, piece *first);
void reel_release(reel *self);

void stage_open(stage *self, const reel *from, size_t index);

/// Shows the open piece's next frame at its own tick, or at the mirror's if that is later.
void stage_show(stage *self);

#endif
