// What a replay asks its host to read. It goes out as mail, and comes back by `room_take_reading`.
// A room has one out at a time.
#ifndef ORRERY_ROOM_READING_MAIL_H
#define ORRERY_ROOM_READING_MAIL_H

#include "room/mail.h"
#include "store/piece.h"
#include "world/geometry_store.h"

/// A piece of frames, and a hold on each geometry that it names.
typedef struct frames_reel {
    piece *piece;
    geometry_store *store;
    size_t geometry_count;
    stored_geometry *geometries[];
} frames_reel;

/// Accepts null.
static inline void reel_destroy(frames_reel *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->geometry_count; i++)
        stored_geometry_drop(self->geometries[i]);
    piece_destroy(self->piece);
    free(self);
}

/// The ticks that can be shown.
typedef struct recording_span {
    uint64_t first_tick, last_tick;
    bool is_live;
} recording_span;

typedef enum reading_goal {
    READ_SPAN,       ///< The span alone.
    READ_AT_TICK,    ///< The last piece that starts at or before the tick.
    READ_FROM_PLACE, ///< The first piece at or after the place.
} reading_goal;

/// Why a reading has a later piece than was asked for, or none.
typedef enum reading_loss {
    LOSS_NONE,
    LOSS_TO_DAMAGE,
    LOSS_TO_RETENTION,
} reading_loss;

typedef struct reading_mail {
    mail mail;
    reading_goal goal;
    /// A tick or a place.
    uint64_t where;

    // The answer.
    /// Nothing more can be read. NO_SUCH_RECORDING is for one that is gone.
    bool has_failed;
    recording_span span;
    /// Null if there is none. Set it to null to keep it.
    frames_reel *found;
    reading_loss loss;
    /// Of the failure, or of the damage.
    wire_error error;
} reading_mail;

/// Returns null if memory is out.
static inline reading_mail *reading_create(reading_goal goal, uint64_t where)
{
    reading_mail *self = malloc(sizeof *self);
    if (self)
        *self = (reading_mail){.mail.kind = MAIL_READING, .goal = goal, .where = where};
    return self;
}

/// Accepts null.
static inline void reading_destroy(reading_mail *self)
{
    if (self)
        reel_destroy(self->found);
    free(self);
}

#endif
