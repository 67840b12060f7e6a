// The encoder's inner loops. Whether a body turns, or was in the last frame, is close to random, so
// they choose by masks where a branch would be plainer.
#include "compact/group.h"

typedef float float_lanes __attribute__((vector_size(16)));

enum {
    FLOAT_FRACTION_BITS = 23,
    FLOAT_BIAS = 127
};

typedef struct miss {
    compact_lanes size, noise;
} miss;

typedef struct draft {
    miss misses[GROUP_SIZE][COMPACT_VECTORS];
    /// REFORM_FLAG plus the new form, or 0.
    uint32_t reforms[GROUP_SIZE];
    /// All ones in each column that has a miss.
    compact_lanes columns[COMPACT_VECTORS];
    /// Whether a float can hold the code of every miss.
    bool is_small;
    bool has_reforms;
    uint64_t gap_sum;
} draft;

enum {
    REFORM_FLAG = 1 << FORM_BITS
};

static inline __attribute__((always_inline)) void
predict(const compact_update *updates, size_t count, uint32_t tick, unsigned channels, draft *out)
{
    compact_lanes missed[COMPACT_VECTORS] = {0};
    out->has_reforms = false;
    out->gap_sum = 0;
    for (size_t i = 0; i < count; i++) {
        compact_track *track = updates[i].track;
        const compact_state *state = updates[i].state;
        out->gap_sum += updates[i].gap;
        out->reforms[i] = 0;
        if (track->form != state->form) {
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
static inline compact_lanes biased_log2(compact_lanes lanes)
{
    return (compact_lanes) __builtin_convertvector((signed_lanes)lanes, float_lanes) >>
           FLOAT_FRACTION_BITS;
}

// `code_of` for three numbers at once. Returns false if they are too long to write as one.
static inline bool join_codes(const miss *of, compact_lanes columns, bit_code *joined)
{
    _Static_assert(CODE_UNARY == 2, "there is a comparison below for each unary quotient");
    const compact_lanes shift = biased_log2(of->noise >> NOISE_FRACTION_BITS | 1);
    const compact_lanes unit = (compact_lanes) __builtin_convertvector(
        (float_lanes)(shift << FLOAT_FRACTION_BITS), signed_lanes);
    const compact_lanes under_one = lanes_exceed(unit, of->size);
    const compact_lanes under_two = lanes_exceed(unit, of->size >> 1);
    const compact_lanes value = (of->size + (unit & under_one) - (unit & ~under_two)) & columns;
    const compact_lanes unary = CODE_UNARY + under_one + under_two;
    const compact_lanes length =
        (unary + 2 * biased_log2(value) + 1 - shift - FLOAT_BIAS) & columns;
    joined->length = length[0] + length[1] + length[2];
    if (joined->length > BITS_AT_ONCE)
        return false;
    joined->value = ((uint64_t)value[0] << length[1] | value[1]) << length[2] | value[2];
    return true;
}

static inline void write_miss(bit_writer *out, const miss *of, compact_lanes columns, bool is_small)
{
    bit_code joined;
    if (__builtin_expect(is_small && join_codes(of, columns, &joined), true)) {
        bits_put(out, joined.value, joined.length);
        return;
    }
    for (int i = 0; i < VECTOR_COLUMNS; i++)
        if (columns[i])
            bits_put_code(out, code_of(of->size[i], noise_shift(of->noise[i])));
}

static inline __attribute__((always_inline)) void write_group(bit_writer *writer,
                                                              const compact_update *updates,
                                                              size_t count, uint32_t tick,
                                                              unsigned channels)
{
    draft group;
    predict(updates, count, tick, channels, &group);
    // A copy, which the compiler can tell is not among the bytes that it writes.
    bit_writer out = *writer;
    const uint32_t gap_shift = bits_log2((uint32_t)(group.gap_sum / count) | 1);
    bits_put_count(&out, group.gap_sum > 0 ? gap_shift + 1 : 0);
    uint32_t flags = group.has_reforms;
    for (unsigned c = 0; c < channels; c++)
        for (int i = 0; i < VECTOR_COLUMNS; i++)
            flags = flags << 1 | (group.columns[c][i] & 1);
    bits_put(&out, flags, 1 + VECTOR_COLUMNS * channels);

    for (size_t i = 0; i < count; i++) {
        if (group.gap_sum > 0)
            bits_put_code(&out, code_of(updates[i].gap, gap_shift));
        if (group.has_reforms)
            bits_put(&out, group.reforms[i], group.reforms[i] ? 1 + FORM_BITS : 1);
#pragma GCC unroll 4
        for (unsigned c = 0; c < channels; c++)
            write_miss(&out, &group.misses[i][c], group.columns[c], group.is_small);
    }
    *writer = out;
}

void compact_write_group(bit_writer *writer, const compact_table *table,
                         const compact_update *updates, size_t count)
{
    bits_put(writer, count == GROUP_SIZE, 1);
    if (count < GROUP_SIZE)
        bits_put_count(writer, count);
    if (count == 0)
        return;
    // Compiled once for each number of channels.
    if (table->velocities)
        write_group(writer, updates, count, table->tick, COMPACT_VECTORS);
    else
        write_group(writer, updates, count, table->tick, COMPACT_VELOCITY);
}
