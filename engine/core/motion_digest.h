// Stirs numbers into a body's part of `orr_system_motion_digest`, at a multiplication for 64 bits.
#ifndef ORRERY_CORE_MOTION_DIGEST_H
#define ORRERY_CORE_MOTION_DIGEST_H

#include <string.h>

#include "core/system.h"

static inline uint64_t stir(uint64_t digest, uint64_t bits)
{
    // The multiplier is 2^64 over the golden ratio. Turning brings the high bits back down.
    digest = (digest ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
    return digest << 31 | digest >> 33;
}

static inline uint64_t stir_double(uint64_t digest, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return stir(digest, bits);
}

static inline uint64_t stir_floats(uint64_t digest, float low, float high)
{
    uint32_t low_bits, high_bits;
    memcpy(&low_bits, &low, sizeof low_bits);
    memcpy(&high_bits, &high, sizeof high_bits);
    return stir(digest, (uint64_t)high_bits << 32 | low_bits);
}

static inline uint64_t stir_d3(uint64_t digest, orr_vec3 v)
{
    return stir_double(stir_double(stir_double(digest, v.x), v.y), v.z);
}

static inline uint64_t stir_v3s(uint64_t digest, vec3 a, vec3 b)
{
    return stir_floats(stir_floats(stir_floats(digest, a.x, a.y), b.x, b.y), a.z, b.z);
}

#endif
