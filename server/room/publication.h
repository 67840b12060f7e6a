// One round of snapshots, for the files that make it up.
#ifndef ORRERY_ROOM_PUBLICATION_H
#define ORRERY_ROOM_PUBLICATION_H

#include "room/stream.h"

typedef struct publication {
    audience *audience;
    mail_queue *outbox;
    uint64_t tick;
    bool paused;
    /// Whether removed things have to be forgotten soon.
    bool history_is_heavy;
} publication;

static inline room_member *first_member(const stream *of)
{
    return LIST_FIRST(&of->members);
}

/// A running room looks again at the stream's next tick, but a paused one has to be woken.
static inline bool is_ready(const publication *now, const room_member *member)
{
    return stream_gate_is_open(member->gate, now->paused);
}

// debts.c: the budgets of the streams that follow

void debts_pay(const publication *now);
bool debts_allow(const publication *now, const stream *candidate);
void debts_charge(audience *self, const stream *served, bool is_keyframe, stream_cost cost);

/// Puts off those for whom this keyframe's batch has no room, the latest to come first. Returns
/// false if memory is out.
bool debts_limit_batch(const publication *now, stream *newcomers, size_t keyframe_bytes);

// arrears.c: what the room keeps for those who have yet to be told. False means that memory is out.

void arrears_forget(audience *self);
bool arrears_dismiss_for_events(const publication *now);
bool arrears_dismiss_for_history(const publication *now);

#endif
