// The checksum of a row: XXH3 over each value in turn, seeded with the result so far.
#ifndef ORRERY_STORE_CHECKSUM_H
#define ORRERY_STORE_CHECKSUM_H

#include "store/database.h"

uint64_t checksum_of(uint64_t seed, const sql_value *values, size_t count);

#define CHECKSUM(seed, ...)                                                                        \
    checksum_of(seed, (const sql_value[]){__VA_ARGS__},                                            \
                sizeof((const sql_value[]){__VA_ARGS__}) / sizeof(sql_value))

#endif
