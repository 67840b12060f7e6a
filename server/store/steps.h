// What each step of a batch does to the tables.
#ifndef ORRERY_STORE_STEPS_H
#define ORRERY_STORE_STEPS_H

#include "store/database.h"
#include "store/store.h"

/// Within a transaction. Returns false with `refusal` set if the batch is wrong: it is undone then,
/// and the transaction goes on. If storage fails instead, the error stays in `db`.
bool steps_apply(database *db, const store_batch *batch, uint64_t now_ms, wire_error *refusal);

#endif
