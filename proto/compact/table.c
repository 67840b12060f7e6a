// Keeps tracks side by side in order of id, so that a frame can name one by its rank.
#include "compact/table.h"

#include <stdlib.h>
#include <string.h>

// No track's form, and so the mark of one that is about to be dropped.
#define DROPPED UINT32_MAX

size_t compact_table_seek(const compact_table *table, size_t from, uint32_t id)
{
    // In doubling strides first, since the answer is usually near.
    size_t end = from;
    for (size_t stride = 1; end < table->count && compact_track_at(table, end)->id < id;
         stride *= 2) {
        from = end + 1;
        end += stride;
    }
    end = end < table->count ? end : table->count;
    while (from < end) {
        const size_t middle = from + (end - from) / 2;
        if (compact_track_at(table, middle)->id < id)
            from = middle + 1;
        else
            end = middle;
    }
    return from;
}

compact_track *compact_table_find(const compact_table *table, uint32_t id)
{
    const size_t rank = compact_table_seek(table, 0, id);
    compact_track *track = rank < table->count ? compact_track_at(table, rank) : NULL;
    return track && track->id == id ? track : NULL;
}

static void drop_marked(compact_table *table)
{
    size_t kept = 0;
    for (size_t rank = 0; rank < table->count; rank++) {
        const compact_track *track = compact_track_at(table, rank);
        if (track->form == DROPPED)
            continue;
        if (kept < rank)
            memcpy(compact_track_at(table, kept), track, compact_track_bytes(table));
        kept++;
    }
    table->count = kept;
}

void compact_table_begin(compact_table *table, const Orrery__V1__Snapshot *snapshot)
{
    table->tick = (uint32_t)snapshot->tick;
    if (snapshot->keyframe)
        table->count = 0;
    bool any = false;
    for (size_t i = 0; i < snapshot->n_removed_bodies; i++) {
        compact_track *track = compact_table_find(table, snapshot->removed_bodies[i]->id);
        if (track) {
            track->form = DROPPED;
            any = true;
        }
    }
    if (any)
        drop_marked(table);
}

bool compact_table_reserve(compact_table *table, size_t count)
{
    if (count <= table->capacity)
        return true;
    const size_t roomy = table->capacity + table->capacity / 2 + 4;
    const size_t capacity = count > roomy ? count : roomy;
    if (capacity > SIZE_MAX / compact_track_bytes(table))
        return false;
    unsigned char *tracks = realloc(table->tracks, capacity * compact_track_bytes(table));
    if (!tracks)
        return false;
    table->tracks = tracks;
    table->capacity = capacity;
    return true;
}

bool compact_table_merge(compact_table *table, const compact_table *added)
{
    if (!compact_table_reserve(table, table->count + added->count))
        return false;
    size_t old = table->count;
    for (size_t left = added->count; left > 0;) {
        compact_track *to = compact_track_at(table, old + left - 1);
        const compact_track *from = compact_track_at(added, left - 1);
        if (old > 0 && compact_track_at(table, old - 1)->id > from->id)
            from = compact_track_at(table, --old);
        else
            left--;
        memcpy(to, from, compact_track_bytes(table));
    }
    table->count += added->count;
    return true;
}

void compact_table_release(compact_table *table)
{
    free(table->tracks);
    table->tracks = NULL;
    table->count = table->capacity = 0;
}
