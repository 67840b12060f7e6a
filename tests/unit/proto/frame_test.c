// Framing: prefixes, limits, and frames that arrive split or joined.
#include "wire/frame.h"

#include <string.h>

#include "orrery/v1/protocol.pb-c.h"
#include "support/test.h"

static wire_read_result feed(wire_reader *reader, const char *bytes, size_t size)
{
    wire_bytes input = {(const uint8_t *)bytes, size};
    wire_bytes frame;
    return wire_reader_next(reader, &input, &frame);
}

static size_t pack_hello(size_t token_size, uint8_t *out)
{
    char token[400] = "";
    memset(token, 'x', token_size);
    Orrery__V1__Hello hello = ORRERY__V1__HELLO__INIT;
    hello.token = token;
    const size_t size = wire_frame_pack(&hello.base, out);
    assert_int_equal(size, wire_framed_size(&hello.base));
    return size;
}

static void a_prefix_is_a_protobuf_varint(void **state)
{
    (void)state;
    uint8_t out[400];
    assert_int_equal(pack_hello(125, out), 1 + 127);
    assert_int_equal(out[0], 127);
    assert_int_equal(pack_hello(126, out), 2 + 128);
    assert_memory_equal(out, "\x80\x01", 2);
    // The example in protobuf's encoding guide: 150 is 96 01.
    assert_int_equal(pack_hello(147, out), 2 + 150);
    assert_memory_equal(out, "\x96\x01", 2);
}

enum {
    FRAME_COUNT = 40,
    LONGEST_FRAME = 300,
};

typedef struct stream {
    uint8_t bytes[FRAME_COUNT * (LONGEST_FRAME + 2)];
    size_t size;
    wire_bytes frames[FRAME_COUNT];
} stream;

static void make_stream(stream *out, uint64_t *seed)
{
    out->size = 0;
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        const size_t length = i % 7 == 0 ? 0 : random_below(seed, LONGEST_FRAME + 1);
        out->bytes[out->size++] = (uint8_t)(length < 128 ? length : length % 128 + 128);
        if (length >= 128)
            out->bytes[out->size++] = (uint8_t)(length / 128);
        out->frames[i] = (wire_bytes){out->bytes + out->size, length};
        for (size_t j = 0; j < length; j++)
            out->bytes[out->size++] = (uint8_t)random_bits(seed);
    }
}

static void frames_survive_reads_of_every_size(void **state)
{
    (void)state;
    uint64_t seed = 1;
    static stream sent;
    for (size_t piece = 1; piece < 700; piece++) {
        make_stream(&sent, &seed);
        wire_reader reader = {.limit_bytes = LONGEST_FRAME};
        size_t received = 0;
        for (size_t at = 0; at < sent.size; at += piece) {
            wire_bytes input = {sent.bytes + at, sent.size - at < piece ? sent.size - at : piece};
            wire_bytes frame;
            wire_read_result result;
            while ((result = wire_reader_next(&reader, &input, &frame)) == WIRE_READ_FRAME) {
                assert_int_equal(frame.size, sent.frames[received].size);
                assert_memory_equal(frame.data, sent.frames[received++].data, frame.size);
            }
            assert_int_equal(result, WIRE_READ_NEED_MORE);
            assert_int_equal(input.size, 0);
        }
        assert_int_equal(received, FRAME_COUNT);
        assert_null(reader.buffer);
    }
}

static void an_oversized_frame_is_refused_before_any_of_it_is_kept(void **state)
{
    (void)state;
    wire_reader reader = {.limit_bytes = 3};
    assert_int_equal(feed(&reader, "\003abc", 4), WIRE_READ_FRAME);
    assert_int_equal(feed(&reader, "\004ab", 3), WIRE_READ_TOO_LARGE);
    assert_int_equal(reader.length, 4);
    assert_null(reader.buffer);

    wire_reader_release(&reader);
    assert_int_equal(feed(&reader, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 10),
                     WIRE_READ_TOO_LARGE);
    assert_int_equal(reader.length, UINT64_MAX);
}

static void a_new_limit_applies_to_the_next_frame_of_the_same_read(void **state)
{
    (void)state;
    wire_reader reader = {.limit_bytes = 1};
    wire_bytes input = {(const uint8_t *)"\001a\003abc", 6};
    wire_bytes frame;
    assert_int_equal(wire_reader_next(&reader, &input, &frame), WIRE_READ_FRAME);
    reader.limit_bytes = 3;
    assert_int_equal(wire_reader_next(&reader, &input, &frame), WIRE_READ_FRAME);
    assert_int_equal(frame.size, 3);
}

static void a_prefix_beyond_64_bits_is_refused(void **state)
{
    (void)state;
    wire_reader reader = {.limit_bytes = SIZE_MAX};
    assert_int_equal(feed(&reader, "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80", 10),
                     WIRE_READ_BAD_PREFIX);
}

static void memory_follows_what_arrived_and_not_what_was_declared(void **state)
{
    (void)state;
    wire_reader reader = {.limit_bytes = 64 << 20};
    assert_int_equal(feed(&reader, "\x80\x80\x80\x20xyz", 7), WIRE_READ_NEED_MORE);
    assert_int_equal(reader.length, 64 << 20);
    assert_in_range(reader.capacity, 3, 6);
    wire_reader_release(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_is_a_protobuf_varint),
        cmocka_unit_test(frames_survive_reads_of_every_size),
        cmocka_unit_test(an_oversized_frame_is_refused_before_any_of_it_is_kept),
        cmocka_unit_test(a_new_limit_applies_to_the_next_frame_of_the_same_read),
        cmocka_unit_test(a_prefix_beyond_64_bits_is_refused),
        cmocka_unit_test(memory_follows_what_arrived_and_not_what_was_declared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
