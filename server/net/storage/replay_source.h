// Answers a replay's readings from the store. It blocks, so it is for chores.
#ifndef ORRERY_NET_REPLAY_SOURCE_H
#define ORRERY_NET_REPLAY_SOURCE_H

#include "room/reading_mail.h"
#include "store/store.h"

/// Set the first three fields and leave the rest zero. It serves one thread at a time.
typedef struct replay_source {
    tape_id tape;
    /// Its own, since what it keeps is not built.
    geometry_store *geometries;
    /// For the geometries of one piece.
    size_t max_memory_bytes;
    /// Of the newest piece of frames that it has seen, so that a poll need not read that again.
    uint64_t newest_place, newest_tick;
} replay_source;

void replay_source_read(replay_source *self, store_reader *reader, reading_mail *order);

#endif
