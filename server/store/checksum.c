// Hashes values alike on every processor.
#include "store/checksum.h"

#include <endian.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_of(uint64_t seed, const sql_value *values, size_t count)
{
    for (const sql_value *value = values; value < values + count; value++) {
        const uint64_t number = htole64(value->number);
        if (value->type == SQLITE_INTEGER)
            seed = XXH3_64bits_withSeed(&number, sizeof number, seed);
        else if (value->type == SQLITE_TEXT)
            seed = XXH3_64bits_withSeed(value->data, strlen(value->data), seed);
        else
            seed = XXH3_64bits_withSeed(value->size ? value->data : "", value->size, seed);
    }
    return seed;
}
