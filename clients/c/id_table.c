// Things in order of id, changed in batches.
#include "id_table.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b)
{
    uint32_t left = ((const id_entry *)a)->id, right = ((const id_entry *)b)->id;
    return (left > right) - (left < right);
}

static id_entry *search(const id_table *table, uint32_t id)
{
    id_entry key = {.id = id};
    if (table->settled == 0)
        return NULL;
    return bsearch(&key, table->entries, table->settled, sizeof key, compare_ids);
}

void *id_table_find_near(const id_table *table, uint32_t id, size_t *guess)
{
    bool right = *guess < table->settled && table->entries[*guess].id == id;
    const id_entry *entry = right ? &table->entries[*guess] : search(table, id);
    if (!entry)
        return NULL;
    *guess = (size_t)(entry - table->entries) + 1;
    return entry->item;
}

void *id_table_find(const id_table *table, uint32_t id)
{
    size_t guess = 0;
    return id_table_find_near(table, id, &guess);
}

bool id_table_append(id_table *table, uint32_t id, void *item)
{
    if (table->count == table->capacity) {
        size_t capacity = table->capacity ? 2 * table->capacity : 16;
        id_entry *entries = realloc(table->entries, capacity * sizeof *entries);
        if (!entries)
            return false;
        table->entries = entries;
        table->capacity = capacity;
    }
    table->entries[table->count++] = (id_entry){id, item};
    return true;
}

void *id_table_take(id_table *table, uint32_t id)
{
    id_entry *entry = search(table, id);
    if (!entry)
        return NULL;
    void *item = entry->item;
    entry->item = NULL;
    table->has_gaps = true;
    return item;
}

void *id_table_replace(id_table *table, uint32_t id, void *item)
{
    size_t past = 0;
    void *old = id_table_find_near(table, id, &past);
    if (old)
        table->entries[past - 1].item = item;
    return old;
}

void id_table_settle(id_table *table)
{
    size_t first_new = table->settled;
    bool interleaved = first_new > 0 && first_new < table->count &&
                       table->entries[first_new].id < table->entries[first_new - 1].id;
    if (table->has_gaps) {
        size_t kept = 0;
        for (size_t i = 0; i < table->count; i++)
            if (table->entries[i].item)
                table->entries[kept++] = table->entries[i];
        table->count = kept;
        table->has_gaps = false;
    }
    if (interleaved)
        qsort(table->entries, table->count, sizeof *table->entries, compare_ids);
    table->settled = table->count;
}
