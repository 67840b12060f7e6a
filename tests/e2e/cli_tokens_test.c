// `orrery token` and `--secret-file`, through the real programs.
#include <stdlib.h>
#include <string.h>

#include "cli_process.h"

#define KEY "0123456789abcdef0123456789abcdef"
#define PEA                                                                                        \
    "{\"name\": \"pea\", \"position\": [0, 2, 9], \"shapes\": [{\"sphere\": {\"radius\": 0.2}}]}"

typedef struct text {
    char text[512];
} text;

static text secret_path;

static text copy_of(const char *line)
{
    text copy;
    snprintf(copy.text, sizeof copy.text, "%.*s", (int)strcspn(line, "\n"), line);
    return copy;
}

static text save(const char *name, const char *contents)
{
    return copy_of(scratch_file(name, contents, strlen(contents)));
}

static void restart_with(const char *const *arguments)
{
    server_process_stop(&server);
    server_process_start(&server, arguments);
    setenv("ORRERY_SERVER", server.address, 1);
}

// The server's copy of the secret is as Notepad saves it, and the issuer's as openssl does.
static int start_with_secret(void **state)
{
    start_lab(state);
    secret_path = save("secret", KEY "\n");
    const text servers_copy = save("secret.txt", "\xef\xbb\xbf" KEY "\r\n");
    restart_with(ARGUMENTS("--secret-file", servers_copy.text));
    return 0;
}

#define MINT(...)                                                                                  \
    copy_of(ORRERY(0, "token", "--secret-file", secret_path.text, __VA_ARGS__)->output)
#define REFUSED(words, ...) assert_contains(ORRERY(1, __VA_ARGS__)->errors, words)

static void each_role_can_do_its_part_and_no_more(void **state)
{
    (void)state;
    const text fan = MINT("--user", "fan", "--role", "spectator");
    const text ann = MINT("--user", "ann", "--role", "player", "--room", "pool", "--room", "yard");
    const text bob = MINT("--user", "bob", "--role", "player");
    const text root = MINT("--user", "root", "--role", "admin");
    const text scene = save("empty.json", "{}");

    ORRERY(0, "--token", fan.text, "watch", "yard", "--json", "--count", "1");
    REFUSED("spectator", "--token", fan.text, "impulse", "yard", "crate", "1", "0", "0");
    REFUSED("spectator", "--token", fan.text, "spawn", "yard", PEA);

    ORRERY(0, "--token", ann.text, "impulse", "yard", "crate", "60", "80", "0");
    REFUSED("max_impulse", "--token", ann.text, "impulse", "yard", "crate", "10001", "0", "0");
    ORRERY(0, "--token", ann.text, "spawn", "yard", PEA);
    ORRERY(0, "--token", ann.text, "impulse", "yard", "pea", "1", "0", "0");
    REFUSED("own", "--token", bob.text, "impulse", "yard", "pea", "1", "0", "0");
    REFUSED("own", "--token", ann.text, "remove", "yard", "crate");
    REFUSED("admin", "--token", ann.text, "pause", "yard");
    REFUSED("admin", "--token", bob.text, "create", "new", scene.text);
    REFUSED("admin", "--token", ann.text, "close", "yard");
    REFUSED("does not allow the room", "--token", ann.text, "watch", "tower", "--count", "1");
    const char *listing = ORRERY(0, "--token", ann.text, "rooms")->output;
    assert_contains(listing, "pool");
    assert_null(strstr(listing, "tower"));

    ORRERY(0, "--token", root.text, "remove", "yard", "pea");
    ORRERY(0, "--token", root.text, "create", "new", scene.text);
    ORRERY(0, "--token", root.text, "close", "yard");
}

static void a_bad_token_is_refused_at_once_and_never_shown(void **state)
{
    (void)state;
    // PyJWT's, for an admin: with this secret and an expiry in 1970, and with no signature.
    static const char expired[] =
        "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJleHAiOjIwMDAsInJvbGUiOiJhZG1pbiIsInN1YiI6ImEifQ."
        "eXfBvx038PB1IVQivs_A2KbKieeQoCkSMl_5EOeuk2o";
    static const char not_signed[] =
        "eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0.eyJleHAiOjQwMDAwMDAwMDAuMCwicm9sZSI6ImFkbWluIiwic3Vi"
        "IjoiYSJ9.";
    const text other_secret = save("other", "short");
    const cli_process *minted =
        ORRERY(0, "token", "--secret-file", other_secret.text, "--user", "ann", "--role", "admin");
    assert_contains(minted->errors, "can be guessed");
    const text foreign = copy_of(minted->output);

    REFUSED("needs a token", "rooms");
    REFUSED("needs a token", "watch", "yard");
    const char *const tokens[] = {expired, not_signed, foreign.text};
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        const char *errors = ORRERY(1, "--token", tokens[i], "watch", "yard")->errors;
        assert_contains(errors, i == 0 ? "expired" : "signed");
        assert_null(strstr(errors, "eyJ"));
    }
    server_process_stop(&server);
    server.pid = 0;
    assert_contains(server.log, "expired");
    assert_null(strstr(server.log, "eyJ"));
    assert_null(strstr(server.log, KEY));
}

static void a_token_for_a_template_finds_the_built_in_game_and_no_room(void **state)
{
    (void)state;
    const text ann = MINT("--user", "ann", "--role", "player", "--template", "ball");
    const json_t *listing = parse_json(ORRERY(0, "--token", ann.text, "rooms", "--json")->output);
    assert_int_equal(json_array_size(json_object_get(listing, "rooms")), 0);
    assert_string_equal(json_string_value(json_array_get(json_object_get(listing, "templates"), 0)),
                        "ball");
    REFUSED("does not allow the room", "--token", ann.text, "watch", "yard", "--count", "1");
}

static void the_operator_s_templates_and_scripts_are_served(void **state)
{
    (void)state;
    const text script = save("quiet.lua", "");
    const text scene = save("duel.json", "{\"rules\": \"quiet.lua\"}");
    REFUSED("quiet.lua", "create", "early", scene.text);
    char template[600];
    snprintf(template, sizeof template, "duel=%s", save("plain.json", "{}").text);
    restart_with(ARGUMENTS("--rules", script.text, "--template", template));
    ORRERY(0, "create", "late", scene.text);
    assert_contains(ORRERY(0, "rooms")->output, "Templates: ball, duel");
}

static void a_secret_that_is_missing_or_blank_stops_both_programs(void **state)
{
    (void)state;
    const text blank = save("blank", "\n");
    const char *const paths[] = {blank.text, "no-such-secret"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        REFUSED(paths[i], "token", "--secret-file", paths[i], "--user", "a", "--role", "admin");
        server_process refused;
        assert_int_equal(
            server_process_run(&refused, ARGUMENTS("--port", "0", "--secret-file", paths[i])), 1);
        assert_contains(refused.log, paths[i]);
    }
    ORRERY(2, "token", "--secret-file", blank.text, "--user", "a");
    ORRERY(2, "token", "--secret-file", blank.text, "--user", "a", "--role", "root");
    ORRERY(2, "token", "--secret-file", blank.text, "--role", "admin");
    ORRERY(2, "token", "--user", "a", "--role", "admin");
}

#define SECRET_TEST(name) cmocka_unit_test_setup_teardown(name, start_with_secret, stop_lab)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SECRET_TEST(each_role_can_do_its_part_and_no_more),
        SECRET_TEST(a_bad_token_is_refused_at_once_and_never_shown),
        SECRET_TEST(a_token_for_a_template_finds_the_built_in_game_and_no_room),
        LAB_TEST(the_operator_s_templates_and_scripts_are_served),
        LAB_TEST(a_secret_that_is_missing_or_blank_stops_both_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
