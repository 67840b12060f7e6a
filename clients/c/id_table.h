// Things in order of id, changed in batches.
#ifndef ORRERY_CLIENT_ID_TABLE_H
#define ORRERY_CLIENT_ID_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct id_entry {
    uint32_t id;
    void *item;
} id_entry;

/// All zeros is empty. Append and take entries, then settle, which costs one pass for the batch.
typedef struct id_table {
    id_entry *entries;
    size_t count, capacity;
    /// The entries from here on are appended and not yet settled.
    size_t settled;
    bool has_gaps;
} id_table;

/// Searches the settled entries. `guess` is tried first, and is left just past what was found.
void *id_table_find_near(const id_table *table, uint32_t id, size_t *guess);
void *id_table_find(const id_table *table, uint32_t id);

/// Ids within a batch must ascend. Returns false if memory is out.
bool id_table_append(id_table *table, uint32_t id, void *item);

/// Removes a settled entry and returns its item, or null.
void *id_table_take(id_table *table, uint32_t id);

/// Gives a settled entry another item and returns the one before, or null if there is no entry.
void *id_table_replace(id_table *table, uint32_t id, void *item);

void id_table_settle(id_table *table);

#endif
