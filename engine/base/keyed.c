// Lists of work in scratch memory, sorted by key so that their order owes nothing to history.
#include "base/keyed.h"

#include <string.h>

void keyed_push(keyed_list *list, scratch *arena, uint64_t key, uint32_t value)
{
    if (list->count < list->capacity ||
        scratch_grow(arena, &list->items, list->count, &list->capacity, sizeof *list->items, 1)) {
        list->items[list->count++] = (keyed){key, value};
    }
}

// Shell's sort: the lists are short or nearly in order.
void keyed_sort(keyed *items, uint32_t count)
{
    for (uint32_t gap = count; gap > 1;) {
        gap = gap < 8 ? 1 : (gap / 11 * 4) | 3;
        for (uint32_t i = gap; i < count; i++) {
            const keyed item = items[i];
            uint32_t at = i;
            for (; at >= gap && items[at - gap].key > item.key; at -= gap) {
                items[at] = items[at - gap];
            }
            items[at] = item;
        }
    }
}

// A radix sort, which passes over the bytes that all keys share.
bool keyed_sort_long(keyed *items, uint32_t count, scratch *arena)
{
    if (count < 64) {
        keyed_sort(items, count);
        return true;
    }
    keyed *from = items;
    keyed *to = scratch_take(arena, keyed, count);
    if (!to) {
        return false;
    }
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
    }
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(varying >> shift & 255)) {
            continue;
        }
        uint32_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++) {
            starts[(from[i].key >> shift & 255) + 1]++;
        }
        for (int digit = 1; digit < 256; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (uint32_t i = 0; i < count; i++) {
            to[starts[from[i].key >> shift & 255]++] = from[i];
        }
        keyed *const sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) {
        memcpy(items, from, count * sizeof *items);
    }
    return true;
}
