// Parts an array into its lowest items and the rest, in linear time: Hoare's selection. It is
// inline so that each use is compiled for its own size of item.
#ifndef ORRERY_WORLD_RANK_H
#define ORRERY_WORLD_RANK_H

#include <stdint.h>
#include <string.h>

#define RANK_LARGEST_ITEM_BYTES 32

static inline float rank_key(const char *keys, size_t size, size_t index)
{
    float key = 0;
    memcpy(&key, keys + index * size, sizeof key);
    return key;
}

static inline void rank_swap(char *items, size_t size, size_t a, size_t b)
{
    char spare[RANK_LARGEST_ITEM_BYTES];
    memcpy(spare, items + a * size, size);
    memmove(items + a * size, items + b * size, size);
    memcpy(items + b * size, spare, size);
}

/// Puts first the `wanted` items with the lowest keys: floats at `key_offset`, none of them NaN.
static inline void rank_lowest_first(void *items, size_t count, size_t size, size_t key_offset,
                                     size_t wanted)
{
    const char *keys = (const char *)items + key_offset;
    // Pivots are scattered by an address, so that a client cannot arrange the worst case.
    uint64_t dice = (uintptr_t)items;
    for (size_t first = 0, end = count; first < wanted && wanted < end;) {
        dice = dice * UINT64_C(6364136223846793005) + 1;
        rank_swap(items, size, first, first + (size_t)(((dice >> 32) * (end - first)) >> 32));
        const float pivot = rank_key(keys, size, first);
        size_t up = first;
        size_t down = end - 1;
        for (;; up++, down--) {
            while (rank_key(keys, size, up) < pivot)
                up++;
            while (rank_key(keys, size, down) > pivot)
                down--;
            if (up >= down)
                break;
            rank_swap(items, size, up, down);
        }
        if (wanted <= down)
            end = down + 1;
        else
            first = down + 1;
    }
}

#endif
