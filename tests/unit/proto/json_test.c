// The JSON mapping: what it accepts, what it says when it refuses, and what it writes.
#define _POSIX_C_SOURCE 200809L
#include "wire/json.h"

#include <string.h>
#include <uchar.h>

#include "unit/proto/capture.h"
#include "wire/field.h"

#define JSON(...) #__VA_ARGS__

static wire_arena arena = {.limit_bytes = 1 << 24};
static wire_error error;

static const ProtobufCMessage *read_scene(const void *text, size_t size)
{
    return wire_json_read(&orrery__v1__scene__descriptor, "a.json", text, size, &arena, &error);
}

static char *written(const ProtobufCMessage *message)
{
    if (!message)
        fail_msg("%s", error.message);
    capture out;
    assert_true(wire_json_write(capture_start(&out), message));
    return capture_end(&out);
}

static void assert_bytes_read_as(const void *text, size_t size, const char *clean)
{
    char *actual = written(read_scene(text, size));
    char *expected = written(read_scene(clean, strlen(clean)));
    assert_string_equal(actual, expected);
    free(actual);
    free(expected);
}

static void assert_reads_as(const char *text, const char *clean)
{
    assert_bytes_read_as(text, strlen(text), clean);
}

static void assert_refused(const char *text, const char *message)
{
    assert_null(read_scene(text, strlen(text)));
    assert_memory_equal(error.message, "a.json: ", 8);
    assert_string_equal(error.message + 8, message);
}

// clang-format off
static void values_land_in_their_fields(void **state)
{
    (void)state;
    const char *text = JSON({"tick_rate": 30, "sleep": false, "gravity": [0, -1.5, -0],
                             "bodies": [{"name": "å", "motion": "static", "mass": 0}],
                             "joints": [{"a": "x", "b": 7}]});
    const Orrery__V1__Scene *scene = (const Orrery__V1__Scene *)read_scene(text, strlen(text));
    assert_int_equal(scene->tick_rate, 30);
    assert_false(scene->sleep);
    assert_true(scene->gravity[1] == -1.5 && signbit(scene->gravity[2]));
    assert_true(!scene->has_units_per_metre && scene->units_per_metre == 1);
    assert_string_equal(scene->bodies[0]->name, "å");
    assert_int_equal(scene->bodies[0]->motion, ORRERY__V1__MOTION__MOTION_STATIC);
    assert_true(scene->bodies[0]->has_mass);
    assert_string_equal(scene->joints[0]->a->name, "x");
    assert_int_equal(scene->joints[0]->b->id, 7);
}

static void a_map_is_an_object(void **state)
{
    (void)state;
    const char *text = JSON({"metadata":{"mode":"2 v 2","a\"å":"","":"x"}});
    const Orrery__V1__Scene *scene = (const Orrery__V1__Scene *)read_scene(text, strlen(text));
    assert_int_equal(scene->n_metadata, 3);
    assert_string_equal(scene->metadata[0]->key, "mode");
    assert_string_equal(scene->metadata[0]->value, "2 v 2");
    char *json = written(&scene->base);
    assert_non_null(strstr(json, JSON("metadata":{"mode":"2 v 2","a\"å":"","":"x"})));
    free(json);
    assert_refused(JSON({"metadata": []}), "metadata: must be an object, got a list");
    assert_refused(JSON({"metadata": {"a": 1}}), "metadata[\"a\"]: must be a string, got 1");
    text = JSON({"metadata": {"a": "1", "a": "2"}});
    assert_null(read_scene(text, strlen(text)));
    text = JSON({"metadata": {"a\u0000b": "1"}});
    assert_null(read_scene(text, strlen(text)));
}

static void other_spellings_read_the_same(void **state)
{
    (void)state;
    assert_reads_as(JSON({"tickRate": 30.0}), JSON({"tick_rate": 30}));
    assert_reads_as(JSON({"tick_rate": 3e1, "unitsPerMetre": 100000000000000000000}),
                    JSON({"units_per_metre": 1e20, "tick_rate": 30}));
    assert_reads_as(JSON({"system": "RiGiD", "max_speed": null}), JSON({"system": "rigid"}));
    // As protobuf's own libraries write it.
    assert_reads_as(
        JSON({"system": "SYSTEM_RIGID", "timeline": [{"tick": "9", "remove": {"body": {"id": 2}}}]}),
        JSON({"system": "rigid", "timeline": [{"tick": 9, "remove": {"body": 2}}]}));
}

static void a_wrong_value_is_refused_with_its_path(void **state)
{
    (void)state;
    assert_refused(JSON([]), "must be an object, got a list");
    assert_refused(JSON({"bodies": {}}), "bodies: must be a list, got an object");
    assert_refused(JSON({"bodies": [{}, {"position": [0, "1", 0]}]}),
                   "bodies[1].position[1]: must be a number, got the string \"1\"");
    assert_refused(JSON({"gravity": [null]}), "gravity[0]: must be a number, got null");
    assert_refused(JSON({"sleep": 1}), "sleep: must be true or false, got 1");
    assert_refused(JSON({"tick_rate": 59.94}),
                   "tick_rate: must be a whole number from 0 to 4294967295, got 59.94");
    assert_refused(JSON({"tick_rate": 4294967296}),
                   "tick_rate: must be a whole number from 0 to 4294967295, got 4294967296");
    assert_refused(JSON({"timeline": [{"tick": -1}]}),
                   "timeline[0].tick: must be a whole number from 0 to 9007199254740991, got -1");
    assert_refused(JSON({"joints": [{"a": true}]}), "joints[0].a: must be a name or an id, got true");
    assert_refused("{\"bodies\": [{\"name\": \"a\\u0000\"}]}",
                   "bodies[0].name: must not contain a NUL character");
}

static void a_misspelt_name_gets_the_nearest_or_the_choices(void **state)
{
    (void)state;
    assert_refused(JSON({"bodies": [{"shapes": [{"sphere": {"raduis": 1}}]}]}),
                   "bodies[0].shapes[0].sphere: unknown field \"raduis\"; did you mean \"radius\"?");
    assert_refused(JSON({"Tick-Rate": 1}), "unknown field \"Tick-Rate\"; did you mean \"tick_rate\"?");
    assert_refused(JSON({"bodies": [{"pos": []}]}),
                   "bodies[0]: unknown field \"pos\"; did you mean \"position\"?");
    assert_refused(JSON({"bounds": {"top": []}}),
                   "bounds: unknown field \"top\"; expected one of: min, max");
    assert_refused(JSON({"bodies": [{"motion": "statik"}]}),
                   "bodies[0].motion: unknown word \"statik\"; did you mean \"static\"?");
    assert_refused(JSON({"bodies": [{"motion": "unspecified"}]}),
                   "bodies[0].motion: unknown word \"unspecified\"; "
                   "expected one of: dynamic, static, kinematic");
}

static void saying_a_thing_twice_is_refused(void **state)
{
    (void)state;
    assert_refused(JSON({"sleep": true, "sleep": true}),
                   "line 1, column 23: duplicate object key near \"sleep\"");
    assert_refused(JSON({"tickRate": 1, "tick_rate": 1}),
                   "has both \"tick_rate\" and \"tickRate\", which are one field");
    assert_refused(JSON({"bodies": [{"shapes": [{"plane": {}, "box": {}}]}]}),
                   "bodies[0].shapes[0]: has both \"plane\" and \"box\"; keep one");
}
// clang-format on

static const char clean[] = "{\"bodies\": [{\"name\": \"箱🎱 /*x*/ \\\" ,] //\"}], \"sleep\": true}";

static void comments_commas_and_line_endings_change_nothing(void **state)
{
    (void)state;
    assert_reads_as("\xef\xbb\xbf// it's \"odd\r\n{\"bodies\": /* caf\xe9 * / **/ [\r"
                    "{\"name\":\xc2\xa0\"箱🎱 /*x*/ \\\" ,] //\",}, // last\n],\r\n"
                    "\t\"sleep\": true, /**/ } // end",
                    clean);
}

static void utf16_reads_in_either_order_with_or_without_a_mark(void **state)
{
    (void)state;
    static const char16_t units[] =
        u"\ufeff{\"bodies\": [{\"name\": \"箱🎱 /*x*/ \\\" ,] //\"}],\r\n\"sleep\": true}";
    const size_t size = sizeof units - 2;
    for (size_t big = 0; big < 2; big++) {
        uint8_t bytes[sizeof units];
        for (size_t i = 0; i < size / 2; i++) {
            bytes[2 * i + big] = (uint8_t)units[i];
            bytes[2 * i + 1 - big] = (uint8_t)(units[i] >> 8);
        }
        assert_bytes_read_as(bytes, size, clean);
        assert_bytes_read_as(bytes + 2, size - 2, clean);
    }
}

static void a_syntax_error_has_the_originals_line_and_column(void **state)
{
    (void)state;
    assert_refused("\xef\xbb\xbf{/* é\r\n é */\r\n/*é*/\"sleep\": ?}",
                   "line 3, column 15: invalid token near \"?\"");
    assert_refused("{\"gravity\": [1 2]}", "line 1, column 16: ',' or ']' expected near \"2\"");
    assert_refused("{\"gravity\": [,]}", "line 1, column 14: unexpected token near \",\"");
    assert_refused("{\"sleep\": \x1b}", "line 1, column 11: invalid token near \"\\u001b\"");
    assert_refused("{\"gravity\": [NaN]}",
                   "line 1, column 16: numbers must be finite, not NaN or Infinity");
    assert_refused("```json\n{}",
                   "line 1, column 1: this is a Markdown fence, not JSON; remove it");
    assert_refused("{\n /* open", "line 2, column 2: this comment is never closed");
    assert_refused("{\"sleep: true\n}",
                   "line 1, column 14: the line ends inside a string; is a \" missing?");
    assert_refused("{“sleep”: true}", "line 1, column 2: strings take straight double quotes: \"");
    assert_refused("{\"caf\xe9\": 1}",
                   "line 1, column 6: this is not UTF-8 or UTF-16 text; save it as UTF-8");
}

static void an_empty_file_says_so(void **state)
{
    (void)state;
    assert_refused("", "is empty; expected a JSON object");
    assert_refused("\xef\xbb\xbf \r\n// nothing\n", "is empty; expected a JSON object");
}

static void a_file_whose_lines_were_joined_points_at_its_comment(void **state)
{
    (void)state;
#define HIDES "this comment hides all the rest; were the line breaks lost, as with curl -d?"
    assert_refused("// A yard.{\"sleep\": true}", "line 1, column 1: " HIDES);
    assert_refused("{  // Why.  \"sleep\": true}", "line 1, column 4: " HIDES);
    assert_reads_as("{\"sleep\": true} // was {}", "{\"sleep\": true}");
}

static void a_file_cut_at_any_byte_says_so(void **state)
{
    (void)state;
    static const char text[] = "{\"bodies\": [{\"name\": \"箱\\u00e5\", \"mass\": -1.5e+3}],\n"
                               "\"sleep\": false}";
    for (size_t size = 1; size < strlen(text); size++) {
        assert_null(read_scene(text, size));
        if (!strstr(error.message, "cut off"))
            fail_msg("at %zu: %s", size, error.message);
    }
}

static void damaged_text_is_read_or_refused_in_one_line(void **state)
{
    (void)state;
    uint64_t seed = 4;
    static const char hazards[] = "\"\\/*,]}[{\n\r\0\xff\xf0";
    for (int round = 0; round < 10000; round++) {
        char text[sizeof clean];
        memcpy(text, clean, sizeof clean);
        for (int i = 0; i < 3; i++)
            text[random_below(&seed, sizeof text)] = hazards[random_below(&seed, sizeof hazards)];
        if (!read_scene(text, random_below(&seed, sizeof text))) {
            assert_memory_equal(error.message, "a.json: ", 8);
            assert_null(strchr(error.message, '\n'));
        }
    }
}

static void a_file_that_cannot_be_read_is_named(void **state)
{
    (void)state;
    const ProtobufCMessageDescriptor *scene = &orrery__v1__scene__descriptor;
    assert_null(wire_json_read_file(scene, "no/such.json", &arena, &error));
    assert_string_equal(error.message, "no/such.json: cannot be read: No such file or directory");
    assert_null(wire_json_read_file(scene, ".", &arena, &error));
    assert_string_equal(error.message, ".: cannot be read: Is a directory");
    assert_null(
        wire_json_read_file(scene, "/dev/zero", &(wire_arena){.limit_bytes = 50000}, &error));
    assert_string_equal(error.message, "/dev/zero: is larger than the limit of 50000 bytes");
}

static void a_message_is_written_as_people_would_type_it(void **state)
{
    (void)state;
    Orrery__V1__RoomInfo room = ORRERY__V1__ROOM_INFO__INIT;
    room.name = "y\tard";
    room.has_system = room.has_state = room.has_tick = room.has_units_per_metre = true;
    room.system = 9;
    room.units_per_metre = 0.1;
    room.state = ORRERY__V1__ROOM_STATE__ROOM_STATE_PARKED;
    room.tick = UINT64_MAX;
    char *text = written(&room.base);
    assert_string_equal(text, "{\"name\":\"y\\tard\",\"system\":\"9\",\"units_per_metre\":0.1,"
                              "\"state\":\"parked\",\"tick\":18446744073709551615}\n");
    free(text);
    text = written(&((Orrery__V1__RoomList)ORRERY__V1__ROOM_LIST__INIT).base);
    assert_string_equal(text, "{\"rooms\":[]}\n");
    free(text);
}

// The examples are RFC 4648's.
static void bytes_are_base64(void **state)
{
    (void)state;
    static const char *const codes[] = {
        "", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy", "Zg", "Z===", "Zg=v"};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        char text[64];
        snprintf(text, sizeof text, "{\"compact\":\"%s\"}", codes[i]);
        const Orrery__V1__Snapshot *snapshot = (const Orrery__V1__Snapshot *)wire_json_read(
            &orrery__v1__snapshot__descriptor, "", text, strlen(text), &arena, &error);
        assert_int_equal(snapshot != NULL, i <= strlen("foobar"));
        if (!snapshot)
            continue;
        assert_int_equal(snapshot->compact.len, i);
        assert_memory_equal(snapshot->compact.data, "foobar", i);
        char *again = written(&snapshot->base);
        text[strlen(text) - 1] = '\0';
        assert_non_null(strstr(again, text + 1));
        free(again);
    }
}

static const char *sample_of(const ProtobufCFieldDescriptor *field, char word[64])
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return wire_is_string_map(field) ? "{\"k\":\"v\"}" : "{}";
    case PROTOBUF_C_TYPE_STRING:
        return "\"x\"";
    case PROTOBUF_C_TYPE_BYTES:
        return "\"Zg==\"";
    case PROTOBUF_C_TYPE_BOOL:
        return "true";
    case PROTOBUF_C_TYPE_ENUM:
        snprintf(word, 64, "\"%s\"",
                 ((const ProtobufCEnumDescriptor *)field->descriptor)->values[1].name);
        return word;
    default:
        return "3";
    }
}

static void assert_field_round_trips(const ProtobufCMessageDescriptor *descriptor,
                                     const ProtobufCFieldDescriptor *field)
{
    const bool list = field->label == PROTOBUF_C_LABEL_REPEATED && !wire_is_string_map(field);
    char word[64];
    char text[160];
    snprintf(text, sizeof text, "{\"%s\":%s%s%s}", field->name, list ? "[" : "",
             sample_of(field, word), list ? "]" : "");
    const ProtobufCMessage *first =
        wire_json_read(descriptor, "", text, strlen(text), &arena, &error);
    char *again = written(first);
    const ProtobufCMessage *second =
        wire_json_read(descriptor, "", again, strlen(again), &arena, &error);
    free(again);
    assert_non_null(second);
    assert_int_equal(wire_field_values(second, field).count, 1);

    uint8_t packed[2][32];
    const size_t size = protobuf_c_message_pack(first, packed[0]);
    assert_int_equal(protobuf_c_message_pack(second, packed[1]), size);
    assert_memory_equal(packed[0], packed[1], size);
}

static void assert_fields_round_trip(const ProtobufCMessageDescriptor *descriptor)
{
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        assert_field_round_trips(descriptor, &descriptor->fields[i]);
        if (descriptor->fields[i].type == PROTOBUF_C_TYPE_MESSAGE)
            assert_fields_round_trip(descriptor->fields[i].descriptor);
    }
}

// Fails when the schema gains a type of field that the mapping lacks.
static void every_field_of_the_schema_has_a_json_form(void **state)
{
    (void)state;
    assert_fields_round_trip(&orrery__v1__client_message__descriptor);
    assert_fields_round_trip(&orrery__v1__server_message__descriptor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_land_in_their_fields),
        cmocka_unit_test(a_map_is_an_object),
        cmocka_unit_test(other_spellings_read_the_same),
        cmocka_unit_test(a_wrong_value_is_refused_with_its_path),
        cmocka_unit_test(a_misspelt_name_gets_the_nearest_or_the_choices),
        cmocka_unit_test(saying_a_thing_twice_is_refused),
        cmocka_unit_test(comments_commas_and_line_endings_change_nothing),
        cmocka_unit_test(utf16_reads_in_either_order_with_or_without_a_mark),
        cmocka_unit_test(a_syntax_error_has_the_originals_line_and_column),
        cmocka_unit_test(an_empty_file_says_so),
        cmocka_unit_test(a_file_whose_lines_were_joined_points_at_its_comment),
        cmocka_unit_test(a_file_cut_at_any_byte_says_so),
        cmocka_unit_test(damaged_text_is_read_or_refused_in_one_line),
        cmocka_unit_test(a_file_that_cannot_be_read_is_named),
        cmocka_unit_test(a_message_is_written_as_people_would_type_it),
        cmocka_unit_test(bytes_are_base64),
        cmocka_unit_test(every_field_of_the_schema_has_a_json_form),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    wire_arena_release(&arena);
    return failed;
}
