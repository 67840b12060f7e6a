// Stands for a name in eight bytes, where a collision would do no harm.
#ifndef ORRERY_ROOM_NAME_HASH_H
#define ORRERY_ROOM_NAME_HASH_H

#include <stdint.h>

/// FNV-1a.
static inline uint64_t name_hash(const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
