// What the writer does between batches: retention, sweeping up litter, and giving space back. Each
// step is one small transaction, so that batches wait little and the log stays short.
#ifndef ORRERY_STORE_UPKEEP_H
#define ORRERY_STORE_UPKEEP_H

#include "store/database.h"

typedef struct upkeep {
    /// 0 is no limit.
    uint64_t keep_ms, keep_bytes;
    /// At least what recordings take, but for imports since the last review.
    uint64_t bytes_bound;
    uint64_t reviewed_ms;
    bool is_reviewing;
    bool has_shrunk;
} upkeep;

/// Returns whether there is more to do at once. An error stays in `db`.
bool upkeep_step(upkeep *self, database *db, uint64_t now_ms);

/// Within a transaction, deletes some litter. Returns whether any may be left.
bool upkeep_sweep(database *db);

/// Within a transaction, for one who holds the import lock: drops what dead imports left.
void upkeep_drop_hidden_tapes(database *db);

#endif
