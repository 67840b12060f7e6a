// One walk over the state serves saving, restoring and hashing.
#include "base/archive.h"

#include <math.h>
#include <string.h>

// Each step is a bijection of the digest, so a change to one word always changes the result.
static uint64_t absorb(uint64_t digest, uint32_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U + 1;
    return digest ^ (digest >> 29);
}

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void put_word(uint8_t *bytes, uint32_t word)
{
    const uint8_t ordered[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                               (uint8_t)(word >> 24)};
    memcpy(bytes, ordered, sizeof ordered);
}

bool archive_require(archive *file, bool holds)
{
    if (!holds && file->status == ORR_OK) {
        file->status = ORR_BAD_SAVE;
    }
    return file->status == ORR_OK;
}

bool archive_allocated(archive *file, bool succeeded)
{
    if (!succeeded && file->status == ORR_OK) {
        file->status = ORR_OUT_OF_MEMORY;
    }
    return file->status == ORR_OK;
}

void archive_u32(archive *file, uint32_t *value)
{
    const bool fits = file->at + 4 <= file->size;
    if (file->mode == ARCHIVE_HASH) {
        file->digest = absorb(file->digest, *value);
    } else if (file->mode == ARCHIVE_READ) {
        *value = archive_require(file, fits) ? word_at(file->input + file->at) : 0;
    } else if (fits) {
        put_word(file->output + file->at, *value);
    }
    file->at += 4;
}

void archive_u64(archive *file, uint64_t *value)
{
    uint32_t low = (uint32_t)*value;
    uint32_t high = (uint32_t)(*value >> 32);
    archive_u32(file, &low);
    archive_u32(file, &high);
    if (archive_reading(file)) {
        *value = (uint64_t)high << 32 | low;
    }
}

void archive_bool(archive *file, bool *value)
{
    uint32_t word = *value;
    archive_index(file, &word, 2);
    if (archive_reading(file)) {
        *value = word != 0;
    }
}

// Most of a save is floats, so room is checked once for each run.
static void write_floats(archive *file, const char *values, size_t count)
{
    uint8_t *out = file->at + 4 * count <= file->size ? file->output + file->at : NULL;
    for (size_t at = 0; out && at < 4 * count; at += 4) {
        uint32_t bits;
        memcpy(&bits, values + at, sizeof bits);
        put_word(out + at, bits);
    }
    file->at += 4 * count;
}

void archive_floats(archive *file, void *values, size_t count)
{
    if (file->mode == ARCHIVE_WRITE) {
        write_floats(file, values, count);
        return;
    }
    for (char *at = values; count > 0; count--, at += sizeof(float)) {
        uint32_t bits;
        memcpy(&bits, at, sizeof bits);
        archive_u32(file, &bits);
        if (archive_reading(file)) {
            float value;
            memcpy(&value, &bits, sizeof value);
            archive_require(file, isfinite(value));
            memcpy(at, &value, sizeof value);
        }
    }
}

void archive_doubles(archive *file, void *values, size_t count)
{
    for (char *at = values; count > 0; count--, at += sizeof(double)) {
        uint64_t bits;
        memcpy(&bits, at, sizeof bits);
        archive_u64(file, &bits);
        if (archive_reading(file)) {
            double value;
            memcpy(&value, &bits, sizeof value);
            archive_require(file, isfinite(value));
            memcpy(at, &value, sizeof value);
        }
    }
}

void archive_index(archive *file, uint32_t *value, size_t limit)
{
    archive_u32(file, value);
    if (archive_reading(file) && !archive_require(file, *value < limit)) {
        *value = 0;
    }
}

void archive_count(archive *file, uint32_t *count)
{
    archive_index(file, count, file->at < file->size ? (file->size - file->at) / 4 : 0);
}

uint64_t archive_begin_member(archive *file)
{
    const uint64_t begun = file->digest;
    file->digest = 0;
    return begun;
}

void archive_end_member(archive *file, uint64_t begun)
{
    file->digest = begun + absorb(file->digest, 0);
}

uint64_t archive_checksum(const uint8_t *bytes, size_t size)
{
    uint64_t digest = size;
    for (size_t at = 0; at + 4 <= size; at += 4) {
        digest = absorb(digest, word_at(bytes + at));
    }
    return digest;
}
