// Saved bytes that a test may tamper with.
#ifndef ORRERY_TESTS_UNIT_ENGINE_SAVED_H
#define ORRERY_TESTS_UNIT_ENGINE_SAVED_H

#include "base/archive.h"

typedef struct saved {
    uint8_t bytes[1 << 15];
    size_t size;
} saved;

/// Makes the checksum fit the bytes again.
static inline void seal(saved *file)
{
    const uint64_t checksum = archive_checksum(file->bytes, file->size - 8);
    for (size_t i = 0; i < 8; i++) {
        file->bytes[file->size - 8 + i] = (uint8_t)(checksum >> (8 * i));
    }
}

#endif
