// A piece as every back end keeps it: compressed, and under checksums.
#ifndef ORRERY_STORE_PACKING_H
#define ORRERY_STORE_PACKING_H

#include "store/store.h"

/// What zstd keeps between calls. Start from all zeros.
typedef struct packer {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
} packer;

void packer_release(packer *self);

/// A piece's parts as they are stored. It owns nothing.
typedef struct packed_parts {
    piece_part digests, seats, body;
} packed_parts;

/// `*packed` is for the caller to free, either way. Returns false if memory is out.
bool pack_part(packer *self, piece_part part, piece_part *packed);

typedef enum unpack_result {
    UNPACKED,
    UNPACK_DAMAGED,
    UNPACK_NO_MEMORY,
} unpack_result;

/// Fills the parts of `into`, which has none yet. The caller destroys it either way.
unpack_result unpack_parts(packer *self, const packed_parts *parts, piece *into);

uint64_t checksum_of_head(const tape_id *tape, const piece *head);
uint64_t checksum_of_parts(uint64_t head_checksum, const packed_parts *parts);
uint64_t checksum_of_geometry(const uint8_t *digest, piece_part packed_body);

// A checksum shows only that something is as its maker wrote it. These show that it makes sense.

bool piece_has_sound_head(const piece *head);

/// Fails with LIMIT or INVALID.
bool piece_check_form(const tape_id *tape, const piece *added, wire_error *error);

/// All but its id.
bool tape_info_makes_sense(const tape_info *info);

#endif
