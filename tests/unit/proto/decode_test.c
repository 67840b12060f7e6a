// Decoding untrusted bytes. The bytes here are written by hand from protobuf's encoding guide.
#include "wire/decode.h"

#include <string.h>

#include "support/test.h"
#include "wire/text.h"

#define BYTES(literal) ((wire_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static wire_arena arena = {.limit_bytes = 1 << 20};
static wire_error error;
static Orrery__V1__ClientMessage *request;

static wire_verdict decode(wire_bytes bytes, wire_strictness strictness)
{
    wire_arena_release(&arena);
    ProtobufCMessage *message = NULL;
    const wire_verdict verdict = wire_decode(&orrery__v1__client_message__descriptor, bytes,
                                             strictness, &arena, &message, &error);
    request = (Orrery__V1__ClientMessage *)message;
    return verdict;
}

static void assert_bad_value(wire_bytes bytes, const char *message)
{
    assert_int_equal(decode(bytes, WIRE_STRICT), WIRE_BAD_VALUE);
    assert_int_equal(request->sequence, 7);
    assert_int_equal(error.code, WIRE_CODE(INVALID));
    assert_string_equal(error.message, message);
}

static void a_field_numbered_zero_is_refused_however_it_is_spelled(void **state)
{
    (void)state;
    assert_int_equal(decode(BYTES("\x08\x07\x02\x00"), WIRE_STRICT), WIRE_NOT_A_MESSAGE);
    assert_bad_value(BYTES("\x08\x07\x82\x00\x00"), "has a field numbered 0");
}

static void a_good_request_decodes(void **state)
{
    (void)state;
    assert_int_equal(decode(BYTES("\x08\x07\x4a\x07\x0a\x03\xc3\xa5r\x10\x02"), WIRE_STRICT),
                     WIRE_DECODED);
    assert_string_equal(request->join->room, "år");
    assert_int_equal(request->join->role, ORRERY__V1__ROLE__ROLE_PLAYER);
}

static void a_bad_string_is_named_and_the_sequence_survives(void **state)
{
    (void)state;
    assert_bad_value(BYTES("\x08\x07\x4a\x05\x0a\x03x\0y"),
                     "join.room: must not contain a NUL character");
    assert_bad_value(BYTES("\x08\x07\x4a\x04\x0a\x02x\0"),
                     "join.room: must not contain a NUL character");
    assert_bad_value(BYTES("\x08\x07\x4a\x04\x0a\x02x\xe5"), "join.room: must be UTF-8");
}

static void nan_and_infinity_are_named_by_their_index(void **state)
{
    (void)state;
    assert_bad_value(BYTES("\x08\x07\x1a\x14\x22\x12\x12\x10"
                           "\0\0\0\0\0\0\0\0"
                           "\0\0\0\0\0\0\xf8\x7f"),
                     "command.impulse.linear[1]: must be finite, got NaN");
    assert_bad_value(BYTES("\x08\x07\x1a\x0b\x12\x09\x39\0\0\0\0\0\0\xf0\xff"),
                     "command.spawn.mass: must be finite, got infinity");
}

static void an_unknown_enum_value_is_bad_only_when_strict(void **state)
{
    (void)state;
    const wire_bytes join = BYTES("\x08\x07\x4a\x02\x10\x09");
    assert_bad_value(join, "join.role: 9 is no Role that this release knows");
    assert_int_equal(decode(join, WIRE_LENIENT), WIRE_DECODED);
    assert_int_equal(request->join->role, 9);
}

static void an_unknown_field_decodes_and_can_then_be_refused(void **state)
{
    (void)state;
    assert_int_equal(decode(BYTES("\x1a\x07\x12\x05\x5a\x03\x98\x06\x01"), WIRE_STRICT),
                     WIRE_DECODED);
    assert_false(wire_refuse_unknown_fields(&request->base, &error));
    assert_int_equal(error.code, WIRE_CODE(UNSUPPORTED));
    assert_string_equal(error.message,
                        "command.spawn.shapes[0]: Shape has no field 99 in this release");
}

static void cut_off_bytes_are_not_a_message(void **state)
{
    (void)state;
    assert_int_equal(decode(BYTES("\x08\x07\x4a\x05\x0a\x03x"), WIRE_STRICT), WIRE_NOT_A_MESSAGE);
    assert_null(request);
    assert_int_equal(error.code, WIRE_CODE(PROTOCOL));
}

static void many_empty_submessages_stop_at_the_arenas_cap(void **state)
{
    (void)state;
    // A spawn with 32,768 empty shapes, inside prefixes of 65,540 and 65,536.
    static uint8_t bytes[8 + 65536] = {0x1a, 0x84, 0x80, 0x04, 0x12, 0x80, 0x80, 0x04};
    for (size_t i = 8; i < sizeof bytes; i += 2)
        bytes[i] = 0x5a;
    assert_int_equal(decode((wire_bytes){bytes, sizeof bytes}, WIRE_STRICT), WIRE_NOT_A_MESSAGE);
    assert_int_equal(error.code, WIRE_CODE(LIMIT));
    assert_true(arena.held_bytes <= arena.limit_bytes);
}

static void an_arena_gives_all_of_its_cap_and_no_more(void **state)
{
    (void)state;
    wire_arena small = {.limit_bytes = 4096};
    assert_non_null(wire_arena_allocate(&small, 0, 8));
    for (size_t i = 0; i < 4096 / 8; i++)
        assert_non_null(wire_arena_allocate(&small, 1, 8));
    assert_false(small.exhausted);
    assert_null(wire_arena_allocate(&small, 1, 1));
    assert_true(small.exhausted);
    wire_arena_release(&small);
    assert_null(wire_arena_allocate(&small, SIZE_MAX / 2 + 2, 2));
}

static void damaged_requests_get_a_verdict_and_a_readable_reason(void **state)
{
    (void)state;
    // A spawn with a name and a sphere, twice, so that protobuf-c merges as well.
    const wire_bytes good = BYTES("\x08\x07\x1a\x15\x12\x13\x0a\x03xyz\x5a\x0c\x82\x01\x09\x09"
                                  "\0\0\0\0\0\0\xf0\x3f"
                                  "\x1a\x09\x12\x07\x0a\x03uvw\x10\x02");
    assert_int_equal(decode(good, WIRE_STRICT), WIRE_DECODED);
    uint64_t seed = 2;
    size_t verdicts[3] = {0};
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[64];
        memcpy(bytes, good.data, good.size);
        for (uint32_t flips = 1 + random_below(&seed, 3); flips > 0; flips--)
            bytes[random_below(&seed, (uint32_t)good.size)] = (uint8_t)random_bits(&seed);
        const wire_verdict verdict = decode((wire_bytes){bytes, good.size}, WIRE_STRICT);
        verdicts[verdict]++;
        assert_int_equal(request == NULL, verdict == WIRE_NOT_A_MESSAGE);
        assert_true(wire_is_utf8(error.message, strlen(error.message)));
    }
    for (size_t i = 0; i < 3; i++)
        assert_true(verdicts[i] > 100);
}

static void assert_depth_within(const ProtobufCMessageDescriptor *descriptor, int depth)
{
    assert_true(depth > 0);
    for (unsigned i = 0; i < descriptor->n_fields; i++)
        if (descriptor->fields[i].type == PROTOBUF_C_TYPE_MESSAGE)
            assert_depth_within(descriptor->fields[i].descriptor, depth - 1);
}

// protobuf-c has no depth limit of its own, so such a message would let a client overflow the
// stack.
static void no_message_contains_itself(void **state)
{
    (void)state;
    assert_depth_within(&orrery__v1__client_message__descriptor, 16);
    assert_depth_within(&orrery__v1__server_message__descriptor, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_good_request_decodes),
        cmocka_unit_test(a_field_numbered_zero_is_refused_however_it_is_spelled),
        cmocka_unit_test(a_bad_string_is_named_and_the_sequence_survives),
        cmocka_unit_test(nan_and_infinity_are_named_by_their_index),
        cmocka_unit_test(an_unknown_enum_value_is_bad_only_when_strict),
        cmocka_unit_test(an_unknown_field_decodes_and_can_then_be_refused),
        cmocka_unit_test(cut_off_bytes_are_not_a_message),
        cmocka_unit_test(many_empty_submessages_stop_at_the_arenas_cap),
        cmocka_unit_test(an_arena_gives_all_of_its_cap_and_no_more),
        cmocka_unit_test(damaged_requests_get_a_verdict_and_a_readable_reason),
        cmocka_unit_test(no_message_contains_itself),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    wire_arena_release(&arena);
    return failed;
}
