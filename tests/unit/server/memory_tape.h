// A tape in memory, with a reader for it. A test may change its pieces.
#ifndef ORRERY_TESTS_UNIT_SERVER_MEMORY_TAPE_H
#define ORRERY_TESTS_UNIT_SERVER_MEMORY_TAPE_H

#include "room/tape_mail.h"

#define MEMORY_TAPE_PIECES 4096

typedef struct memory_tape {
    store_reader reader;
    tape_id id;
    bool is_recording, has_ended;
    /// Each is at its place, so there is none at 0.
    piece *pieces[MEMORY_TAPE_PIECES];
    uint64_t next_place;
    piece *geometries;
    size_t geometries_sent;
} memory_tape;

memory_tape *memory_tape_create(const tape_mail *first);
void memory_tape_destroy(memory_tape *self);

/// Takes its pieces. Fails the test if one names a geometry that was never sent.
void memory_tape_append(memory_tape *self, tape_mail *sent);

size_t memory_tape_count(const memory_tape *self, piece_kind kind);

/// The last but `back` of that kind.
piece *memory_tape_last(const memory_tape *self, piece_kind kind, size_t back);

/// Gives a piece another body.
void piece_set_body(piece *changed, const ProtobufCMessage *body);

#endif
