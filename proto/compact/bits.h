// Bits, most significant first, and the one code in which a frame writes numbers.
#ifndef ORRERY_COMPACT_BITS_H
#define ORRERY_COMPACT_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    /// Quotients up to this are unary, which suits rounding noise. Beyond, the code grows only with
    /// the logarithm, which suits impacts.
    CODE_UNARY = 2,
    CODE_MOST_BYTES = 9,
    BITS_AT_ONCE = 56,
};

static inline uint64_t bits_big_endian(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

/// `value` is above 0.
static inline uint32_t bits_log2(uint32_t value)
{
    return 31 ^ (uint32_t)__builtin_clz(value);
}

/// A number's code is `value`, with zeros in front to make up `length` bits.
typedef struct bit_code {
    uint64_t value;
    uint32_t length;
} bit_code;

/// `shift` low bits go as they are.
static inline bit_code code_of(uint32_t number, uint32_t shift)
{
    const uint32_t quotient = number >> shift;
    const uint32_t unary = quotient < CODE_UNARY ? quotient : CODE_UNARY;
    const uint64_t value = number + ((1 - (uint64_t)unary) << shift);
    const uint32_t top = 63 ^ (uint32_t)__builtin_clzll(value);
    return (bit_code){value, unary + 2 * top + 1 - shift};
}

/// Its owner sees to it that there is room.
typedef struct bit_writer {
    uint8_t *next;
    uint64_t pending;
    uint32_t pending_count;
} bit_writer;

/// Up to BITS_AT_ONCE. It stores a whole word, and so needs 8 bytes of room.
static inline void bits_put(bit_writer *self, uint64_t value, uint32_t length)
{
    self->pending = self->pending << length | value;
    self->pending_count += length;
    const uint64_t word = bits_big_endian(self->pending << (-self->pending_count % 64));
    memcpy(self->next, &word, sizeof word);
    self->next += self->pending_count / 8;
    self->pending_count %= 8;
}

static inline void bits_put_code(bit_writer *self, bit_code code)
{
    if (code.length > BITS_AT_ONCE) {
        bits_put(self, 0, 16);
        code.length -= 16;
    }
    bits_put(self, code.value, code.length);
}

static inline void bits_put_count(bit_writer *self, size_t count)
{
    bits_put_code(self, code_of((uint32_t)count, 0));
}

static inline uint8_t *bits_end(const bit_writer *self)
{
    return self->next + (self->pending_count > 0);
}

/// Reads zeros beyond the end, so that its owner need only ask `bits_failed` now and then.
typedef struct bit_reader {
    const uint8_t *data;
    size_t size;
    uint64_t position;
} bit_reader;

static inline bool bits_failed(const bit_reader *self)
{
    return self->position > 8 * (uint64_t)self->size;
}

static inline void bits_fail(bit_reader *self)
{
    self->position = 8 * (uint64_t)self->size + 1;
}

/// At least 57 bits, from the top.
static inline uint64_t bits_peek(const bit_reader *self)
{
    const uint64_t byte = self->position / 8;
    uint64_t word = 0;
    if (byte + sizeof word <= self->size)
        memcpy(&word, self->data + byte, sizeof word);
    else if (byte < self->size)
        memcpy(&word, self->data + byte, self->size - byte);
    return bits_big_endian(word) << self->position % 8;
}

/// Up to 32 bits.
static inline uint32_t bits_get(bit_reader *self, uint32_t length)
{
    const uint32_t value = (uint32_t)(bits_peek(self) >> 32 >> (32 - length));
    self->position += length;
    return value;
}

static inline uint32_t bits_get_code(bit_reader *self, uint32_t shift)
{
    const uint64_t ahead = bits_peek(self);
    const uint32_t zeros = (uint32_t)__builtin_clzll(ahead | 1);
    const uint32_t unary = zeros < CODE_UNARY ? zeros : CODE_UNARY;
    const uint32_t digits = zeros - unary + shift + 1;
    const uint32_t offset = (unary - 1) << shift;
    if (digits > 32) {
        bits_fail(self);
        return 0;
    }
    if (zeros + digits > BITS_AT_ONCE) {
        self->position += zeros;
        return bits_get(self, digits) + offset;
    }
    self->position += zeros + digits;
    return (uint32_t)(ahead >> (64 - zeros - digits)) + offset;
}

#endif
