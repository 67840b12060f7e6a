// The rows that hold pieces and geometries. All of these run within a transaction.
#ifndef ORRERY_STORE_PIECES_H
#define ORRERY_STORE_PIECES_H

#include "store/catalogue.h"

/// Adds one piece of any kind and brings `*tape` up to date, for the caller to save.
bool pieces_add(database *db, tape_row *tape, const piece *added, uint64_t now_ms);

bool pieces_have_geometry(database *db, const tape_row *tape, const uint8_t *digest);

/// Makes litter of all before the checkpoint at `place`, and saves the tape.
void pieces_drop_before(database *db, tape_row *tape, uint64_t place);

// As in store.h. Each returns 0 or null if there is none.

uint64_t pieces_find_at_tick(database *db, const tape_row *tape, piece_kind kind, uint64_t tick);
uint64_t pieces_find_before(database *db, const tape_row *tape, piece_kind kind, uint64_t before);
piece *pieces_read_next(database *db, const tape_row *tape, unsigned kinds, uint64_t from);
piece *pieces_read_geometry(database *db, const uint8_t *digest);

#endif
