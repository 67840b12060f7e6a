// The one interface to storage: batches go in without blocking, and readers block.
//
// A store holds tapes, and persistent rooms, each of which is a name that points at a tape. A tape
// is removed once it has ended, unless it is a recording, a room points at it, or it was set aside.
#ifndef ORRERY_STORE_STORE_H
#define ORRERY_STORE_STORE_H

#include "store/piece.h"
#include "wire/error.h"

#define STORE_MAX_NAME_BYTES 128

/// Such as "20261231-030405-7f3a9c": the time in UTC, and a number.
typedef struct tape_id {
    char text[23];
} tape_id;

/// `now_ms` is since 1970. The number counts up from a random start, so a process repeats none.
tape_id tape_id_make(uint64_t now_ms);

/// Fails with NO_SUCH_RECORDING for a text, or null, that is not an id.
bool tape_id_parse(const char *text, tape_id *id, wire_error *error);

typedef struct tape_info {
    tape_id id;
    char room[STORE_MAX_NAME_BYTES + 1];
    uint64_t start_time_ms;
    uint32_t tick_rate;
    bool is_recording;

    // The store keeps the rest.
    bool is_live;
    uint64_t first_tick, last_tick;
    /// Its pieces are those from the first place up to, but not at, the next.
    uint64_t first_place, next_place;
    /// As stored, with its geometries.
    uint64_t bytes;
} tape_info;

/// Where a tape's writer has got to. For a new tape `next_place` is 1; to go on with a stored one,
/// it is the `tape_info`'s.
typedef struct tape_head {
    tape_id id;
    uint64_t next_place;
} tape_head;

// Batches

typedef enum store_action {
    STORE_OPEN_TAPE,
    STORE_APPEND,
    STORE_PRUNE,
    STORE_END_TAPE,
    STORE_OFFER_TAPE,
    STORE_SET_ASIDE,
    STORE_DELETE_RECORDING,
    STORE_SET_ROOM,
    STORE_REMOVE_ROOM,
} store_action;

typedef struct store_step {
    struct store_step *next;
    store_action action;
    /// Only opening uses more than `id` and `room`.
    tape_info tape;
    piece *pieces;
} store_step;

typedef struct store_fence {
    /// Empty if there is no fence.
    char room[STORE_MAX_NAME_BYTES + 1];
    uint64_t epoch;
} store_fence;

/// Steps that commit in order, all or none. Start from all zeros and add them with the functions
/// below. If one of those runs out of memory, `store_submit` refuses the batch.
typedef struct store_batch {
    /// Whether to commit it at once. Others are gathered for up to a second.
    bool is_awaited;
    /// May be null. Called once, in order of submitting, on a thread of the store's, and must not
    /// block. `failure` is null if the batch is safe on disk, and so are all before it that did
    /// not fail. One that fails because the way to the store broke may have committed, once.
    void (*done)(void *user, const wire_error *failure);
    void *user;

    store_fence fence;
    store_step *first, *last;
    size_t memory_bytes;
    bool is_incomplete;
} store_batch;

/// In a store that nodes share, the batch commits only while this node has the room at that epoch,
/// even if it has no steps. Otherwise it fails alone, and the store stays well: with MOVED if the
/// room is another's by now, and with UNAVAILABLE if the directory lacks it or has gone back to an
/// earlier epoch. A folder takes no notice, and an epoch of 0 sets no fence.
void store_batch_fence(store_batch *self, const char *room, uint64_t epoch);

/// Makes the tape, or makes it live again if it is there. So after a failure, just open it again.
void store_batch_open_tape(store_batch *self, const tape_info *tape);

/// Takes the list, gives its pieces their places and advances `head`. The batch fails if an earlier
/// piece was lost, unless the first that has a place is `after_gap`: no tape has a hidden hole.
void store_batch_append(store_batch *self, tape_head *head, piece *pieces);

/// Drops what precedes the last two checkpoints. Does nothing to a recording.
void store_batch_prune(store_batch *self, tape_id tape);

/// Does nothing if the tape has ended or is not there, if another node was the last to write to it,
/// or if this node has offered it. So it needs no fence.
void store_batch_end_tape(store_batch *self, tape_id tape);

/// For a room that moves. A tape that no room points at ends with the node that wrote it; this one
/// instead ends in half a minute, unless some node opens it or appends to it first. A folder takes
/// no notice.
void store_batch_offer_tape(store_batch *self, tape_id tape);

/// Ends a tape that is no recording, takes it from its room, and keeps it whole until it is
/// deleted. Point the room at another in the same batch. Does nothing if the tape is not there.
void store_batch_set_aside(store_batch *self, tape_id tape);

/// For a recording, or a tape that was set aside. Fails with NO_SUCH_RECORDING, or with INVALID if
/// it is live or a room points at it.
void store_batch_delete_recording(store_batch *self, tape_id tape);

/// Points the persistent room at an open tape. Any other that it pointed at ends.
void store_batch_set_room(store_batch *self, const char *name, tape_id tape);

/// Its tape ends. Does nothing if there is no such room.
void store_batch_remove_room(store_batch *self, const char *name);

/// Only for a batch that is not submitted.
void store_batch_release(store_batch *self);

// Stores

typedef struct store store;
typedef struct store_reader store_reader;

/// A back end's own struct starts with this. Use the functions below.
struct store {
    bool (*submit)(store *self, store_batch *batch, wire_error *error);
    bool (*check)(store *self, wire_error *cause);
    store_reader *(*open_reader)(store *self, wire_error *error);
    void (*close)(store *self);
};

/// Any thread may call it, and it never waits for the disk. It empties `*batch` either way. It
/// returns false with STORAGE, and `done` is never called, if the queue is full, or if the batch
/// has pieces and the store is failing. Batches that were accepted earlier may still commit then.
static inline bool store_submit(store *self, store_batch *batch, wire_error *error)
{
    return self->submit(self, batch, error);
}

/// Returns false, with STORAGE and the cause, from a failed or overdue write until a probe
/// succeeds. Any thread may call it, and it never waits for the disk.
static inline bool store_check(store *self, wire_error *cause)
{
    return self->check(self, cause);
}

/// Any thread may call it. It blocks.
static inline store_reader *store_open_reader(store *self, wire_error *error)
{
    return self->open_reader(self, error);
}

/// Commits what is queued and calls each `done` first. Close its readers before. Accepts null.
static inline void store_close(store *self)
{
    if (self)
        self->close(self);
}

// Readers. Each blocks, serves one thread at a time, and holds nothing between calls. Damage is
// STORAGE, with its place in the message, and a store that cannot be reached, or read for lack of
// memory, is UNAVAILABLE.

typedef enum store_result {
    STORE_FAILED, ///< The error is set.
    STORE_NONE,
    STORE_FOUND,
} store_result;

typedef struct stored_room {
    char name[STORE_MAX_NAME_BYTES + 1];
    tape_id tape;
} stored_room;

struct store_reader {
    store_result (*next_room)(store_reader *self, const char *after, stored_room *room,
                              wire_error *error);
    store_result (*find_room)(store_reader *self, const char *name, stored_room *room,
                              wire_error *error);
    store_result (*next_recording)(store_reader *self, const char *room, const char *before,
                                   tape_info *tape, wire_error *error);
    bool (*get_tape)(store_reader *self, tape_id id, tape_info *tape, wire_error *error);
    store_result (*find_at_tick)(store_reader *self, tape_id tape, piece_kind kind, uint64_t tick,
                                 uint64_t *place, wire_error *error);
    store_result (*find_before)(store_reader *self, tape_id tape, piece_kind kind, uint64_t before,
                                uint64_t *place, wire_error *error);
    store_result (*read_piece)(store_reader *self, tape_id tape, unsigned kinds, uint64_t from,
                               piece **found, wire_error *error);
    piece *(*read_geometry)(store_reader *self, const uint8_t *digest, wire_error *error);
    void (*close)(store_reader *self);
};

/// The persistent room whose name is next after `after`, which is "" at first and may be
/// `room->name`.
static inline store_result store_next_room(store_reader *self, const char *after, stored_room *room,
                                           wire_error *error)
{
    return self->next_room(self, after, room, error);
}

static inline store_result store_find_room(store_reader *self, const char *name, stored_room *room,
                                           wire_error *error)
{
    return self->find_room(self, name, room, error);
}

/// The newest recording of `room` whose id is below `before`. Either may be null, for any, and
/// `before` may be `tape->id.text`.
static inline store_result store_next_recording(store_reader *self, const char *room,
                                                const char *before, tape_info *tape,
                                                wire_error *error)
{
    return self->next_recording(self, room, before, tape, error);
}

/// Any tape: see `is_recording`. This and the next three fail with NO_SUCH_RECORDING if it is gone.
static inline bool store_get_tape(store_reader *self, tape_id id, tape_info *tape,
                                  wire_error *error)
{
    return self->get_tape(self, id, tape, error);
}

/// The place of the piece of that kind that starts latest at or before `tick`; of several, the
/// last.
static inline store_result store_find_at_tick(store_reader *self, tape_id tape, piece_kind kind,
                                              uint64_t tick, uint64_t *place, wire_error *error)
{
    return self->find_at_tick(self, tape, kind, tick, place, error);
}

/// The last place below `before` that holds a piece of that kind. UINT64_MAX finds the last of all.
static inline store_result store_find_before(store_reader *self, tape_id tape, piece_kind kind,
                                             uint64_t before, uint64_t *place, wire_error *error)
{
    return self->find_before(self, tape, kind, before, place, error);
}

/// The first piece of one of `kinds` at or after the place `from`, for the caller to destroy. Start
/// at a place that was found, or at 0, and go on from `place + 1`. Fails with NO_SUCH_RECORDING if
/// retention has dropped the piece at `from`.
static inline store_result store_read_piece(store_reader *self, tape_id tape, unsigned kinds,
                                            uint64_t from, piece **found, wire_error *error)
{
    return self->read_piece(self, tape, kinds, from, found, error);
}

/// For the caller to destroy. Returns null if it is missing or damaged.
static inline piece *
store_read_geometry(store_reader *self, const uint8_t digest[PIECE_DIGEST_BYTES], wire_error *error)
{
    return self->read_geometry(self, digest, error);
}

/// Accepts null.
static inline void store_reader_close(store_reader *self)
{
    if (self)
        self->close(self);
}

#endif
