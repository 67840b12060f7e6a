// Gathers what a room does, already packed, until that is taken as a piece.
//
// Adding cannot fail: if memory is out, the journal `is_broken`, which is checked once.
#ifndef ORRERY_ROOM_JOURNAL_H
#define ORRERY_ROOM_JOURNAL_H

#include "orrery/storage/v1/journal.pb-c.h"
#include "orrery/v1/protocol.pb-c.h"
#include "store/piece.h"

/// `STORED(Journal)` is that message's type.
#define STORED(name) Orrery__Storage__V1__##name

/// Packed messages of one type, end to end, which protobuf reads as one. All zeros is empty.
typedef struct message_run {
    uint8_t *data;
    size_t size, capacity;
    bool is_broken;
} message_run;

void message_run_add(message_run *self, const ProtobufCMessage *message);

/// Gives its bytes away, and is empty again. Returns false, with no bytes, if it was broken.
bool message_run_take(message_run *self, piece_part *part);

/// Steps in a row that have no entry yet.
typedef struct step_run {
    uint64_t tick;
    uint32_t count;
} step_run;

/// All zeros is empty.
typedef struct journal {
    /// Of `Journal` and of `SeatJournal`.
    message_run entries, seats;
    /// Of `uint32_t`s, not of messages.
    message_run digests;
    step_run steps;
} journal;

void journal_add_command(journal *self, uint64_t tick, const Orrery__V1__Command *command,
                         bool is_reaction);

/// `tick` is the one that it stepped from.
void journal_add_step(journal *self, uint64_t tick, uint32_t digest);

void journal_add_pause(journal *self, uint64_t tick, bool paused);
void journal_add_hash(journal *self, uint64_t tick, uint64_t hash);

static inline size_t journal_size(const journal *self)
{
    return self->entries.size + self->seats.size + self->digests.size;
}

static inline bool journal_is_broken(const journal *self)
{
    return self->entries.is_broken || self->seats.is_broken || self->digests.is_broken;
}

/// How far a journal had got. Taking a piece spoils it.
typedef struct journal_mark {
    size_t entries, seats, digests;
    step_run steps;
} journal_mark;

journal_mark journal_get_mark(const journal *self);

/// Forgets what was added since.
void journal_go_back(journal *self, const journal_mark *mark);

/// Leaves it empty, holding no memory. Returns null if it was broken or memory is out.
piece *journal_take(journal *self, uint64_t number, uint64_t first_tick, uint64_t last_tick);

void journal_release(journal *self);

#endif
