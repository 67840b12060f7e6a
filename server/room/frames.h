// Turns a live room into pieces of frames, and shows those to the audience of a mirror.
#ifndef ORRERY_ROOM_FRAMES_H
#define ORRERY_ROOM_FRAMES_H

#include "room/audience.h"
#include "store/piece.h"

#define FRAMES_FORMAT_VERSION 1
/// Frames a second, unless the room has fewer ticks. They are most of what recording costs. Clients
/// draw straight lines between them, from which a falling body then strays by under 6 mm.
#define FRAMES_RATE 15

// Writing

typedef struct frames_writer frames_writer;

/// Writes the room as it is now, and from then on each `audience_publish` writes what is due.
/// `audience_next_tick` allows for that. Returns null if memory is out.
///
/// After a loss of pieces, or for another tape, make a new one.
frames_writer *frames_writer_create(audience *live);

/// Do so before the audience's world goes. Accepts null.
void frames_writer_destroy(frames_writer *self);

/// Call it at the end of each turn. Returns the pieces that are complete, if any, linked in order,
/// and each after the geometries that the last did not name.
piece *frames_writer_take(frames_writer *self, uint64_t now_ns);

/// When `frames_writer_take` will have a piece though nothing more happens, or UINT64_MAX.
uint64_t frames_writer_due_ns(const frames_writer *self);

/// Returns all that has not been taken, up to the present unless the world has `failed` or memory
/// is out. The writer can go on afterwards.
piece *frames_writer_flush(frames_writer *self, bool failed);

// Reading. Any bytes are safe. Errors are INVALID, UNSUPPORTED for a newer format, or LIMIT.

/// Returns an empty mirror of the room that the piece is from, or null. See `mirror_create`.
world *frames_create_mirror(const piece *any, const world_settings *settings, wire_error *error);

typedef struct frames_reader frames_reader;

/// The audience's world is a mirror. Returns null if memory is out.
frames_reader *frames_reader_create(audience *shown_to);

/// Accepts null.
void frames_reader_destroy(frames_reader *self);

/// Turns to a piece, and keeps no pointer into it. If it goes on from the last frame shown, the
/// audience sees no seam; otherwise its first frame gives them all a keyframe. So to seek, open the
/// last piece that starts at or before the tick, and show its frames up to that tick.
///
/// While its frames are shown, `geometries` has to have those in its `digests`: see
/// `geometry_store_keep`. It may be null if there are none.
bool frames_reader_open(frames_reader *self, const piece *next, geometry_store *geometries,
                        wire_error *error);

/// The next piece that is opened starts with its keyframe, whatever it follows.
void frames_reader_start_afresh(frames_reader *self);

/// The recorded tick of the piece's next frame, or UINT64_MAX if it has no more. Ticks may repeat.
uint64_t frames_reader_next_tick(const frames_reader *self);

/// Feeds that frame to the mirror, at the mirror's own tick, and gives the audience its events.
/// After a failure the piece has no more frames, and another can be opened.
bool frames_reader_show(frames_reader *self, wire_error *error);

#endif
