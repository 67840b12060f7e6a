// Flags and variables. No test here opens a socket.
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "options.h"
#include "rules/rules.h"
#include "support/test.h"

#define LIST(...) ((char *const[]){__VA_ARGS__, NULL})
#define COMMAND(...) LIST("orrery-server", __VA_ARGS__)
#define NO_VARIABLES LIST("HOME=/")

static bool parse(options *wanted, char *const *argv, char *const *environment, wire_error *error)
{
    int argc = 0;
    while (argv[argc])
        argc++;
    return options_parse(wanted, argc, argv, environment, error);
}

static options accepted(char *const *argv, char *const *environment)
{
    options wanted;
    wire_error error;
    if (!parse(&wanted, argv, environment, &error))
        fail_msg("%s", error.message);
    return wanted;
}

static void expect_wrong_usage(char *const *argv, char *const *environment, const char *words)
{
    options wanted;
    wire_error error;
    assert_false(parse(&wanted, argv, environment, &error));
    options_release(&wanted);
    if (!strstr(error.message, words))
        fail_msg("expected \"%s\" in: %s", words, error.message);
}

static void the_defaults_are_those_of_the_manual(void **state)
{
    (void)state;
    const options wanted = accepted(LIST("orrery-server"), NO_VARIABLES);
    const server_limits *limits = &wanted.limits;
    assert_string_equal(address_format(&wanted.address).text, "127.0.0.1:7400");
    assert_int_equal(wanted.rooms.count, 0);
    assert_int_equal(limits->max_handshake_bytes, 4096);
    assert_int_equal(limits->max_message_bytes, 65536);
    assert_int_equal(limits->max_scene_bytes, 64 << 20);
    assert_int_equal(limits->max_queue_bytes, 256 << 10);
    assert_int_equal(limits->handshake_timeout_ms, 5000);
    assert_int_equal(limits->silence_timeout_ms, 30000);
    assert_int_equal(limits->max_command_rate, 240);
    assert_int_equal(limits->max_command_burst, 1000);
    assert_int_equal(limits->max_rooms, 10000);
    const world_settings standard = world_default_settings();
    assert_int_equal(limits->world.max_bodies, standard.max_bodies);
    assert_int_equal(limits->world.max_memory_bytes, standard.max_memory_bytes);
    assert_int_equal(limits->world.max_tick_rate, standard.max_tick_rate);
    assert_int_equal(limits->world.max_rules_instructions, RULES_DEFAULT_INSTRUCTIONS);
    assert_int_equal(limits->world.max_rules_bytes, RULES_DEFAULT_BYTES);
}

static void the_manual_has_every_flag(void **state)
{
    (void)state;
    static char manual[65536];
    FILE *file = fopen(SERVER_MANUAL, "r");
    assert_non_null(file);
    assert_true(fread(manual, 1, sizeof manual - 1, file) > 0);
    fclose(file);
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (!strstr(manual, flags[i].name))
            fail_msg("%s is not in the manual", flags[i].name);
}

static void a_variable_stands_in_for_a_flag_and_the_flag_wins(void **state)
{
    (void)state;
    options wanted = accepted(COMMAND("--port=81", "--threads", "3"),
                              LIST("ORRERY_PORT=nonsense", "ORRERY_MAX_SCENE_BYTES=2MiB",
                                   "ORRERY_BIND=", "ORRERY_ROOM=a=x.json,\xc3\xa9=y=z.json",
                                   "ORRERY_SIMD=scalar", "ORRERY_TICKS=not for serving"));
    assert_string_equal(address_format(&wanted.address).text, "127.0.0.1:81");
    assert_int_equal(wanted.threads, 3);
    assert_int_equal(wanted.simd, ORR_SIMD_SCALAR);
    assert_int_equal(wanted.limits.max_scene_bytes, 2 << 20);
    assert_int_equal(wanted.rooms.count, 2);
    assert_string_equal(wanted.rooms.items[1].name, "\xc3\xa9");
    assert_string_equal(wanted.rooms.items[1].path, "y=z.json");
    options_release(&wanted);
}

static void only_loopback_is_allowed_without_a_secret_or_insecure(void **state)
{
    (void)state;
    char *loopback[] = {"127.0.0.1", "127.8.9.1", "::1", "[::1]", "localhost", "::ffff:127.0.0.1"};
    for (size_t i = 0; i < sizeof loopback / sizeof *loopback; i++)
        accepted(COMMAND("--bind", loopback[i]), NO_VARIABLES);
    // The addresses that are set aside for documentation. They are only parsed.
    char *others[] = {"0.0.0.0", "::", "192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        expect_wrong_usage(COMMAND("--bind", others[i]), NO_VARIABLES, "--insecure");
        expect_wrong_usage(COMMAND("--bind", others[i]), LIST("ORRERY_INSECURE=0"), "--insecure");
        accepted(COMMAND("--secret-file", "s", "--bind", others[i]), NO_VARIABLES);
        expect_wrong_usage(COMMAND("--bind", others[i]), LIST("ORRERY_SECRET_FILE="),
                           "--secret-file");
        accepted(COMMAND("--insecure", "--bind", others[i]), NO_VARIABLES);
        accepted(COMMAND("--bind", others[i]), LIST("ORRERY_INSECURE=true"));
    }
}

static void wrong_usage_names_the_flag_and_the_cause(void **state)
{
    (void)state;
    const struct {
        char *const *argv;
        const char *words;
    } cases[] = {
        {COMMAND("--port", "65536"), "--port: must be a whole number from 0 to 65535"},
        {COMMAND("--port", "-1"), "got \"-1\""},
        {COMMAND("--port", "1KiB"), "--port"},
        {COMMAND("--port"), "--port needs a value"},
        {COMMAND("--por", "1"), "unknown flag \"--por\""},
        {COMMAND("--threads", "0"), "from 1"},
        {COMMAND("--max-scene-bytes", "18014398509481985KiB"), "--max-scene-bytes"},
        {COMMAND("--bind", "not an address"), "--bind: must be an IPv4"},
        {COMMAND("--room", "yard"), "NAME=SCENE"},
        {COMMAND("--room", "=x.json"), "needs a name"},
        {COMMAND("--room", "a\x1b=x.json"), "\"a\\u001b\""},
        {COMMAND("--room", "a=x", "--room", "a=y"), "two rooms are named \"a\""},
        {COMMAND("--template", "a=x", "--template", "a=y"), "--template: two templates are named"},
        {COMMAND("--ticks", "1"), "only for simulate"},
        {COMMAND("scene.json"), "unexpected argument \"scene.json\"; to serve a scene, use --room"},
        {COMMAND("--threads", "2", "simulate"), "simulate must come before"},
        {COMMAND("simulate", "--ticks", "1"), "needs a scene"},
        {COMMAND("simulate", "x.json"), "needs --ticks"},
        {COMMAND("simulate", "x.json", "--ticks", "1", "--port", "1"), "not for simulate"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_wrong_usage(cases[i].argv, NO_VARIABLES, cases[i].words);
    expect_wrong_usage(COMMAND("--port", "0"), LIST("ORRERY_MAX_ROOMS=many"), "ORRERY_MAX_ROOMS");
    expect_wrong_usage(COMMAND("--port", "0"), LIST("ORRERY_SIMD=mmx"), "scalar, sse2, avx2");
#ifdef __aarch64__
    expect_wrong_usage(COMMAND("--port", "0"), LIST("ORRERY_SIMD=avx2"), "not available");
#else
    expect_wrong_usage(COMMAND("--port", "0"), LIST("ORRERY_SIMD=neon"), "not available");
#endif
}

static void the_commands_on_storage_take_a_folder_and_their_operands(void **state)
{
    (void)state;
    char id[] = "20261231-030405-7f3a9c";
    options wanted = accepted(COMMAND("--record"), LIST("ORRERY_DATA=d"));
    assert_true(wanted.record);
    assert_int_equal(wanted.keep_recordings_ms, UINT64_C(30) * 24 * 3600 * 1000);
    assert_int_equal(wanted.keep_recordings_bytes, UINT64_C(10) << 30);
    wanted = accepted(COMMAND("export", id, "--data", "d", "out"), NO_VARIABLES);
    assert_int_equal(wanted.mode, MODE_EXPORT);
    assert_string_equal(wanted.recording, id);
    assert_string_equal(wanted.file_path, "out");
    assert_string_equal(accepted(COMMAND("verify", id), LIST("ORRERY_DATA=d")).recording, id);
    assert_string_equal(accepted(COMMAND("verify", "a"), LIST("ORRERY_DATA=d")).file_path, "a");

    expect_wrong_usage(COMMAND("--record"), NO_VARIABLES, "--record needs --data");
    expect_wrong_usage(COMMAND("--data="), NO_VARIABLES, "--data needs a value");
    expect_wrong_usage(COMMAND("recordings"), NO_VARIABLES, "recordings needs --data");
    expect_wrong_usage(COMMAND("export", "--data=d", id), NO_VARIABLES, "a file to write");
    expect_wrong_usage(COMMAND("import", "--data=d", "a", "b"), NO_VARIABLES, "unexpected");
    expect_wrong_usage(COMMAND("backup", "--port=1"), NO_VARIABLES, "--port is not for backup");
    expect_wrong_usage(COMMAND("--data=d", "backup"), NO_VARIABLES, "must come before any flag");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_those_of_the_manual),
        cmocka_unit_test(the_manual_has_every_flag),
        cmocka_unit_test(a_variable_stands_in_for_a_flag_and_the_flag_wins),
        cmocka_unit_test(only_loopback_is_allowed_without_a_secret_or_insecure),
        cmocka_unit_test(wrong_usage_names_the_flag_and_the_cause),
        cmocka_unit_test(the_commands_on_storage_take_a_folder_and_their_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
