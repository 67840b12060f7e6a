// Compresses pieces' parts with zstd, and says what their checksums cover.
#include "store/packing.h"

#include <string.h>
#include <zstd.h>

#include "store/checksum.h"
#include "wire/text.h"

/// The fastest that still codes entropy. Frames, which are most of the bytes, gain little from
/// more.
#define ZSTD_LEVEL 1

void packer_release(packer *self)
{
    ZSTD_freeCCtx(self->compressor);
    ZSTD_freeDCtx(self->decompressor);
    *self = (packer){0};
}

bool pack_part(packer *self, piece_part part, piece_part *packed)
{
    *packed = (piece_part){0};
    if (part.size == 0)
        return true;
    if (!self->compressor && !(self->compressor = ZSTD_createCCtx()))
        return false;
    const size_t capacity = ZSTD_compressBound(part.size);
    if (!(packed->data = malloc(capacity)))
        return false;
    const size_t size = ZSTD_compressCCtx(self->compressor, packed->data, capacity, part.data,
                                          part.size, ZSTD_LEVEL);
    packed->size = ZSTD_isError(size) ? 0 : size;
    return packed->size > 0;
}

/// Fills `part`, which is one of `owner`'s.
static unpack_result unpack(packer *self, piece_part packed, const piece *owner, piece_part *part)
{
    if (packed.size == 0)
        return UNPACKED;
    // Its codes for an unknown size and for an error are above the limit too.
    const unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size == 0 || size > MAX_PIECE_BYTES - piece_size(owner))
        return UNPACK_DAMAGED;
    *part = (piece_part){malloc(size), size};
    if (!part->data || (!self->decompressor && !(self->decompressor = ZSTD_createDCtx())))
        return UNPACK_NO_MEMORY;
    const size_t actual =
        ZSTD_decompressDCtx(self->decompressor, part->data, size, packed.data, packed.size);
    return actual == size ? UNPACKED : UNPACK_DAMAGED;
}

unpack_result unpack_parts(packer *self, const packed_parts *parts, piece *into)
{
    const piece_part digests = parts->digests;
    if (digests.size % PIECE_DIGEST_BYTES != 0 || digests.size > MAX_PIECE_BYTES)
        return UNPACK_DAMAGED;
    if (digests.size > 0) {
        into->digests = (piece_part){malloc(digests.size), digests.size};
        if (!into->digests.data)
            return UNPACK_NO_MEMORY;
        memcpy(into->digests.data, digests.data, digests.size);
    }
    const unpack_result result = unpack(self, parts->seats, into, &into->seats);
    return result == UNPACKED ? unpack(self, parts->body, into, &into->body) : result;
}

// Checksums

static sql_value blob_of(piece_part part)
{
    return sql_blob(part.data, part.size);
}

uint64_t checksum_of_head(const tape_id *tape, const piece *head)
{
    return CHECKSUM(0, sql_text(tape->text), sql_number(head->place), sql_number(head->kind),
                    sql_number(head->after_gap), sql_number(head->first_tick),
                    sql_number(head->last_tick));
}

uint64_t checksum_of_parts(uint64_t head_checksum, const packed_parts *parts)
{
    return CHECKSUM(head_checksum, blob_of(parts->digests), blob_of(parts->seats),
                    blob_of(parts->body));
}

uint64_t checksum_of_geometry(const uint8_t *digest, piece_part packed_body)
{
    return CHECKSUM(0, sql_blob(digest, PIECE_DIGEST_BYTES), blob_of(packed_body));
}

// Sense

bool piece_has_sound_head(const piece *head)
{
    return head->kind >= PIECE_CHECKPOINT && head->kind <= PIECE_FRAMES &&
           (!head->after_gap || head->kind == PIECE_CHECKPOINT) && head->place < INT64_MAX &&
           head->first_tick <= head->last_tick && head->last_tick <= INT64_MAX;
}

bool piece_check_form(const tape_id *tape, const piece *added, wire_error *error)
{
    if (piece_size(added) > MAX_PIECE_BYTES)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "tape %s: a piece may have %zu bytes at most, and one has %zu", tape->text,
                         MAX_PIECE_BYTES, piece_size(added));
    const bool is_sound =
        added->kind == PIECE_GEOMETRY
            ? added->digests.size == PIECE_DIGEST_BYTES
            : piece_has_sound_head(added) && added->digests.size % PIECE_DIGEST_BYTES == 0;
    return is_sound ||
           wire_fail(error, WIRE_CODE(INVALID), "tape %s: a piece is malformed", tape->text);
}

static bool is_printable(const char *text)
{
    uint32_t character = 0;
    for (size_t left = strlen(text), length; left > 0; left -= length, text += length)
        if ((length = wire_utf8_next(text, left, &character)) == 0 || wire_is_control(character))
            return false;
    return true;
}

bool tape_info_makes_sense(const tape_info *info)
{
    return info->room[0] && is_printable(info->room) && info->start_time_ms <= INT64_MAX &&
           info->tick_rate > 0 && info->first_tick <= info->last_tick &&
           info->last_tick <= INT64_MAX && info->first_place > 0 &&
           info->first_place <= info->next_place && info->next_place <= INT64_MAX;
}
