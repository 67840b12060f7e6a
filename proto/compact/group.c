// The encoder's inner loops. Whether a body turns, or was in the last frame, is close to random, so
// they choose by masks where a branch would be plainer.
#include "compact/group.h"

// So that each loop is compiled for its number of channels, and for each instruction set.
#define KERNEL static inline __attribute__((always_inline))

typedef float float_lanes __attribute__((vector_size(16)));

enum {
    FLOAT_FRACTION_BITS = 23,
    FLOAT_BIAS = 127,
    REFORM_FLAG = 1 << FORM_BITS
};

typedef struct miss {
    compact_lanes size, noise;
} miss;

typedef struct code_lanes {
    compact_lanes value, length;
} code_lanes;

typedef struct draft {
    miss misses[GROUP_SIZE][COMPACT_VECTORS];
    code_lanes codes[GROUP_SIZE][COMPACT_VECTORS];
    /// REFORM_FLAG plus the new form, or 0.
    uint32_t reforms[GROUP_SIZE];
    /// All ones in each column that has a miss.
    compact_lanes columns[COMPACT_VECTORS];
    /// Whether a float can hold every miss's code, without which `codes` are wrong.
    bool is_small;
    bool has_reforms;
    uint64_t gap_sum;
} draft;

KERNEL void predict(const compact_update *updates, size_t count, uint32_t tick, unsigned channels,
                    draft *out)
{
    compact_lanes missed[COMPACT_VECTORS] = {0};
    out->has_reforms = false;
    out->gap_sum = 0;
    for (size_t i = 0; i < count; i++) {
        compact_track *track = updates[i].track;
        const compact_state *state = &updates[i].state;
        out->gap_sum += updates[i].gap;
        out->reforms[i] = 0;
        if (__builtin_expect(track->form != state->form, false)) {
            compact_track_reform(track, state->form);
            out->reforms[i] = REFORM_FLAG | state->form;
            out->has_reforms = true;
        }
        const uint32_t pace = track_advance(track, tick);
#pragma GCC unroll 4
        for (unsigned c = 0; c < channels; c++) {
            compact_channel *channel = &track->channels[c];
            const compact_lanes value = lanes_load(state->vectors[c]);
            const compact_lanes size = lanes_fold(value - channel_predict(channel, pace));
            out->misses[i][c] = (miss){size, channel->noise};
            missed[c] |= size;
            channel_learn(channel, value, size);
        }
    }
    out->is_small = true;
    for (unsigned c = 0; c < channels; c++) {
        out->columns[c] = (compact_lanes)(missed[c] != 0);
        out->is_small &= lanes_are_zero(missed[c] >> FLOAT_FRACTION_BITS);
    }
}

// The exponent of a float is a logarithm that vector registers can take. Exact below 2^24.
KERNEL compact_lanes biased_log2(compact_lanes lanes)
{
    const float_lanes converted = __builtin_convertvector((signed_lanes)lanes, float_lanes);
    return (compact_lanes)converted >> FLOAT_FRACTION_BITS;
}

// `code_of` for each of these columns, and no bits for the others.
KERNEL code_lanes codes_of(const miss *of, compact_lanes columns)
{
    _Static_assert(CODE_UNARY == 2, "there is a comparison below for each unary quotient");
    const compact_lanes shift = biased_log2(of->noise >> NOISE_FRACTION_BITS | 1);
    const float_lanes power = (float_lanes)(shift << FLOAT_FRACTION_BITS);
    const compact_lanes unit = (compact_lanes) __builtin_convertvector(power, signed_lanes);
    const compact_lanes under_one = lanes_exceed(unit, of->size);
    const compact_lanes under_two = lanes_exceed(unit, of->size >> 1);
    const compact_lanes value = of->size + (unit & under_one) - (unit & ~under_two);
    const compact_lanes unary = CODE_UNARY + under_one + under_two;
    const compact_lanes length = unary + 2 * biased_log2(value) + 1 - shift - FLOAT_BIAS;
    return (code_lanes){value & columns, length & columns};
}

// Right only if the result is at most 64 bits long.
KERNEL bit_code join(bit_code first, uint32_t value, uint32_t length)
{
    return (bit_code){first.value << length % 64 | value, first.length + length};
}

static void write_slowly(bit_writer *out, bit_code head, const miss *misses,
                         const compact_lanes *columns)
{
    bits_put_code(out, head);
    for (int c = 0; c < 2; c++)
        for (int i = 0; i < VECTOR_COLUMNS; i++)
            if (columns[c][i])
                bits_put_code(out, code_of(misses[c].size[i], noise_shift(misses[c].noise[i])));
}

// Writes `head` and then two channels of an update, which nearly always fit one word.
KERNEL void write_pair(bit_writer *out, bit_code head, const draft *group, size_t update,
                       unsigned first)
{
    bit_code all = head;
#pragma GCC unroll 6
    for (unsigned i = 0; i < 2 * VECTOR_COLUMNS; i++) {
        const code_lanes *codes = &group->codes[update][first + i / VECTOR_COLUMNS];
        all = join(all, codes->value[i % VECTOR_COLUMNS], codes->length[i % VECTOR_COLUMNS]);
    }
    if (__builtin_expect(group->is_small && all.length <= BITS_AT_ONCE, true)) {
        bits_put(out, all.value, all.length);
        return;
    }
    // Through a copy, so that the caller's can stay in registers.
    bit_writer slow = *out;
    write_slowly(&slow, head, &group->misses[update][first], &group->columns[first]);
    *out = slow;
}

KERNEL void write_group(bit_writer *writer, const compact_update *updates, size_t count,
                        uint32_t tick, unsigned channels)
{
    draft group;
    predict(updates, count, tick, channels, &group);
    uint32_t flags = group.has_reforms;
    for (unsigned c = 0; c < channels; c++) {
        for (size_t i = 0; i < count; i++)
            group.codes[i][c] = codes_of(&group.misses[i][c], group.columns[c]);
        for (int i = 0; i < VECTOR_COLUMNS; i++)
            flags = flags << 1 | (group.columns[c][i] & 1);
    }
    bit_writer out = *writer;
    const uint32_t gap_shift = bits_log2((uint32_t)(group.gap_sum / count) | 1);
    bits_put_count(&out, group.gap_sum > 0 ? gap_shift + 1 : 0);
    bits_put(&out, flags, 1 + VECTOR_COLUMNS * channels);

    for (size_t i = 0; i < count; i++) {
        bit_code head = group.gap_sum > 0 ? code_of(updates[i].gap, gap_shift) : (bit_code){0};
        if (group.has_reforms)
            head = join(head, group.reforms[i], group.reforms[i] ? 1 + FORM_BITS : 1);
        write_pair(&out, head, &group, i, COMPACT_POSITION);
        if (channels == COMPACT_VECTORS)
            write_pair(&out, (bit_code){0}, &group, i, COMPACT_VELOCITY);
    }
    *writer = out;
}

KERNEL void write_any_group(bit_writer *writer, const compact_table *table,
                            const compact_update *updates, size_t count)
{
    if (table->velocities)
        write_group(writer, updates, count, table->tick, COMPACT_VECTORS);
    else
        write_group(writer, updates, count, table->tick, COMPACT_VELOCITY);
}

#ifdef __x86_64__
// The same bits, in a fifth fewer instructions.
__attribute__((target("avx2,bmi2"))) static void write_with_avx2(bit_writer *writer,
                                                                 const compact_table *table,
                                                                 const compact_update *updates,
                                                                 size_t count)
{
    write_any_group(writer, table, updates, count);
}
#endif

void compact_write_group(bit_writer *writer, const compact_table *table,
                         const compact_update *updates, size_t count)
{
    bits_put(writer, count == GROUP_SIZE, 1);
    if (count < GROUP_SIZE)
        bits_put_count(writer, count);
    if (count == 0)
        return;
#ifdef __x86_64__
    // Smaller groups take the other way, which keeps that tested everywhere.
    if (count == GROUP_SIZE && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        write_with_avx2(writer, table, updates, count);
        return;
    }
#endif
    write_any_group(writer, table, updates, count);
}
