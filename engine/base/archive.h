// One walk over the state serves saving, restoring and hashing, so the three cannot disagree.
// Values are little-endian words. A failure is sticky, and is checked once.
#ifndef ORRERY_BASE_ARCHIVE_H
#define ORRERY_BASE_ARCHIVE_H

#include "base/memory.h"

typedef enum archive_mode {
    ARCHIVE_WRITE,
    ARCHIVE_READ,
    ARCHIVE_HASH,
} archive_mode;

typedef struct archive {
    archive_mode mode;
    /// Writing goes on counting past `size`, so a size of 0 measures.
    uint8_t *output;
    const uint8_t *input;
    size_t size, at;
    uint64_t digest;
    orr_status status;
    /// What several parts share is written once. Those met so far are kept here, in `memory`.
    memory *memory;
    struct geometry_table *geometries;
    /// The geometries that the caller keeps, which are only named.
    struct orr_geometry *const *shared;
    size_t shared_count;
} archive;

void archive_u32(archive *file, uint32_t *value);
void archive_u64(archive *file, uint64_t *value);
void archive_bool(archive *file, bool *value);

/// `values` is a run of `count` floats or doubles. Reading fails on one that is not finite.
void archive_floats(archive *file, void *values, size_t count);
void archive_doubles(archive *file, void *values, size_t count);

/// Reading fails, and gives 0, unless the value is below `limit`.
void archive_index(archive *file, uint32_t *value, size_t limit);

/// A count of items that take a word or more each, so that damage cannot ask for endless memory.
void archive_count(archive *file, uint32_t *count);

/// Marks the bytes as damaged unless `holds`. Returns whether all is well so far.
bool archive_require(archive *file, bool holds);

/// The same for an allocation.
bool archive_allocated(archive *file, bool succeeded);

/// Bracket each member of a set that has no fixed order, so that the hash does not depend on it.
uint64_t archive_begin_member(archive *file);
void archive_end_member(archive *file, uint64_t begun);

uint64_t archive_checksum(const uint8_t *bytes, size_t size);

static inline bool archive_reading(const archive *file)
{
    return file->mode == ARCHIVE_READ;
}

#endif
