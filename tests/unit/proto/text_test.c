// Numbers, strings, error messages and the state line.
#define _POSIX_C_SOURCE 200809L
#include "wire/text.h"

#include <float.h>
#include <string.h>

#include <jansson.h>

#include "unit/proto/capture.h"
#include "wire/error.h"
#include "wire/state_line.h"

static void numbers_have_their_shortest_form(void **state)
{
    (void)state;
    // The digits are those of Python's repr.
    static const struct {
        double value;
        const char *text;
    } rows[] = {{0, "0"},
                {-0.0, "-0.0"},
                {1, "1"},
                {-120, "-120"},
                {0.1, "0.1"},
                {-9.81, "-9.81"},
                {0.1 + 0.2, "0.30000000000000004"},
                {0.1F, "0.10000000149011612"},
                {0.000001, "0.000001"},
                {1.5e-7, "1.5e-7"},
                {1e14, "100000000000000"},
                {1e23, "1e23"},
                {DBL_MAX, "1.7976931348623157e308"},
                {DBL_TRUE_MIN, "5e-324"},
                {NAN, "null"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_string_equal(wire_number(rows[i].value).text, rows[i].text);
}

static void numbers_read_back_to_the_same_bits(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        const uint64_t bits = random_bits(&seed);
        double value = random_between(&seed, -1, 1) * pow(10, round % 27 - 9.0);
        if (round % 2)
            memcpy(&value, &bits, sizeof value);
        if (!isfinite(value))
            continue;
        json_t *json = json_loads(wire_number(value).text, JSON_DECODE_ANY, NULL);
        const double read = json_number_value(json);
        assert_memory_equal(&read, &value, sizeof value);
        json_decref(json);
    }
}

// The edges of table 3-7 in the Unicode standard.
static void only_well_formed_utf8_passes(void **state)
{
    (void)state;
    static const char *const good[] = {"\x7f",         "\xc2\x80",         "\xe0\xa0\x80",
                                       "\xed\x9f\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"};
    static const char *const bad[] = {"\x80",
                                      "\xc1\xbf",
                                      "\xe0\x9f\xbf",
                                      "\xed\xa0\x80",
                                      "\xf0\x8f\xbf\xbf",
                                      "\xf4\x90\x80\x80",
                                      "\xe2\x82",
                                      "\xc2x",
                                      "\xff"};
    for (size_t i = 0; i < sizeof good / sizeof *good; i++)
        assert_true(wire_is_utf8(good[i], strlen(good[i])));
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(wire_is_utf8(bad[i], strlen(bad[i])));
}

static void a_quoted_name_cannot_drive_a_terminal(void **state)
{
    (void)state;
    assert_string_equal(wire_quote("é\x1b[2J\n\"\\\xc2\x9b\xff").text,
                        "\"é\\u001b[2J\\n\\\"\\\\\\u009b\\ufffd\"");
}

static void long_text_is_cut_between_characters_and_keeps_the_cause(void **state)
{
    (void)state;
    char name[3001] = "";
    for (size_t i = 0; i < 3000; i++)
        name[i] = "€"[i % 3];
    const wire_quoted quoted = wire_quote(name);
    assert_true(wire_is_utf8(quoted.text, strlen(quoted.text)));
    assert_non_null(strstr(quoted.text, "€...\""));

    wire_error error;
    wire_fail(&error, WIRE_CODE(INVALID), "x%s", name);
    assert_true(wire_is_utf8(error.message, strlen(error.message)));
    wire_fail(&error, WIRE_CODE(INVALID), "too small");
    wire_error_in_field(&error, "radius");
    wire_error_in_field(&error, "shapes[%d]", 2);
    wire_error_in_source(&error, name);
    assert_true(wire_is_utf8(error.message, strlen(error.message)));
    assert_non_null(strstr(error.message, "€: shapes[2].radius: too small"));
}

static void assert_state_line(const uint64_t *hash, bool velocities, const char *expected)
{
    capture out;
    state_line line = state_line_begin(capture_start(&out), UINT64_C(1) << 32, hash, velocities);
    state_line_add(&line, &(state_line_body){
                              2, "a\"b", {0, 1.5, 0}, {0, 0, 0, 1}, {1, 2, 3}, {4, 5, 6}, true});
    state_line_add(&line, &(state_line_body){.id = 3});
    assert_true(state_line_end(&line));
    assert_string_equal(capture_end(&out), expected);
    free(out.text);
}

static void a_state_line_has_the_documented_form(void **state)
{
    (void)state;
    assert_state_line(&(uint64_t){0x9f2c}, true,
                      "{\"tick\":4294967296,\"hash\":\"0000000000009f2c\",\"bodies\":["
                      "{\"id\":2,\"name\":\"a\\\"b\",\"position\":[0,1.5,0],\"rotation\":[0,0,0,1],"
                      "\"velocity\":[1,2,3],\"angular_velocity\":[4,5,6],\"awake\":true},"
                      "{\"id\":3,\"position\":[0,0,0],\"rotation\":[0,0,0,0],"
                      "\"velocity\":[0,0,0],\"angular_velocity\":[0,0,0],\"awake\":false}]}\n");
    assert_state_line(NULL, false,
                      "{\"tick\":4294967296,\"bodies\":["
                      "{\"id\":2,\"name\":\"a\\\"b\",\"position\":[0,1.5,0],\"rotation\":[0,0,0,1],"
                      "\"awake\":true},"
                      "{\"id\":3,\"position\":[0,0,0],\"rotation\":[0,0,0,0],\"awake\":false}]}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_their_shortest_form),
        cmocka_unit_test(numbers_read_back_to_the_same_bits),
        cmocka_unit_test(only_well_formed_utf8_passes),
        cmocka_unit_test(a_quoted_name_cannot_drive_a_terminal),
        cmocka_unit_test(long_text_is_cut_between_characters_and_keeps_the_cause),
        cmocka_unit_test(a_state_line_has_the_documented_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
