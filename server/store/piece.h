// The piece, of which a room's tape is a run. There is no I/O here, so that rooms may include it.
#ifndef ORRERY_STORE_PIECE_H
#define ORRERY_STORE_PIECE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/// These numbers are stored.
typedef enum piece_kind {
    /// Kept once under its SHA-256, for all tapes. It has no ticks and takes no place.
    PIECE_GEOMETRY = 0,
    PIECE_CHECKPOINT = 1,
    PIECE_JOURNAL = 2,
    /// Starts with a keyframe.
    PIECE_FRAMES = 3,
} piece_kind;

/// A set of kinds is these, or-ed.
#define PIECE_BIT(kind) (1U << (kind))
#define PIECE_ANY (PIECE_BIT(PIECE_CHECKPOINT) | PIECE_BIT(PIECE_JOURNAL) | PIECE_BIT(PIECE_FRAMES))

/// For all its parts together. It keeps a piece within one value of SQLite's or of Redis's.
#define MAX_PIECE_BYTES ((size_t)500 << 20)

#define PIECE_DIGEST_BYTES 32

/// From `malloc`, and owned by the piece. All zeros is empty.
typedef struct piece_part {
    uint8_t *data;
    size_t size;
} piece_part;

typedef struct piece {
    struct piece *next;
    piece_kind kind;
    /// A checkpoint before which pieces may have been lost. Nothing else may follow a loss.
    bool after_gap;
    /// At most INT64_MAX.
    uint64_t first_tick, last_tick;
    /// Counts from 1 along a tape. `store_batch_append` sets it.
    uint64_t place;
    piece_part body;
    /// What must not leave the server, such as seats' keys. An export leaves it out.
    piece_part seats;
    /// SHA-256 digests, end to end. A geometry has its own. Another piece has those of the
    /// geometries that it needs, each of which lasts as long as some piece names it. So put a
    /// geometry on the tape first unless the last piece of the same kind named it too.
    piece_part digests;
} piece;

/// It has no parts yet. Returns null if memory is out.
static inline piece *piece_create(piece_kind kind, uint64_t first_tick, uint64_t last_tick)
{
    piece *self = malloc(sizeof *self);
    if (self)
        *self = (piece){.kind = kind, .first_tick = first_tick, .last_tick = last_tick};
    return self;
}

static inline size_t piece_size(const piece *self)
{
    return self->body.size + self->seats.size + self->digests.size;
}

/// Frees those that follow it through `next` too. Accepts null.
static inline void piece_destroy(piece *self)
{
    while (self) {
        piece *next = self->next;
        free(self->body.data);
        free(self->seats.data);
        free(self->digests.data);
        free(self);
        self = next;
    }
}

#endif
