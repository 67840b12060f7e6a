// Tokens and secret files. The fixed tokens are PyJWT 2.6's, and the example of RFC 7515, A.1.
#include <jwt.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"
#include "token/token.h"

#define KEY "0123456789abcdef0123456789abcdef"
#define NOW_S 1000
#define NOT_SIGNED "not a JWT signed with this server's secret"

/// {"exp": 2000, "role": "player", "rooms": ["a", "b"], "sub": "ann"}
static const char anns_token[] =
    "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJleHAiOjIwMDAsInJvbGUiOiJwbGF5ZXIiLCJyb29tcyI6WyJ"
    "hIiwiYiJdLCJzdWIiOiJhbm4ifQ.5SU5DjhC9_NUun2e-TqknGZyeAVR-Z9DngRIbRKTznQ";

static token_secret secret;
static token_claims claims;
static wire_error error;

static void use_secret(const void *bytes, size_t size)
{
    assert_true(token_secret_parse(&secret, bytes, size, &error));
}

#define USE_SECRET(literal) use_secret(literal, sizeof(literal) - 1)

static int set_up(void **state)
{
    (void)state;
    USE_SECRET(KEY);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    token_claims_release(&claims);
    return 0;
}

static bool verify(const char *token, int64_t now_s)
{
    token_claims_release(&claims);
    return token_verify(&secret, token, now_s, &claims, &error);
}

static void expect_refusal(const char *token, int64_t now_s, const char *words)
{
    assert_false(verify(token, now_s));
    assert_int_equal(error.code, WIRE_CODE(UNAUTHENTICATED));
    if (!strstr(error.message, words))
        fail_msg("%s", error.message);
    assert_null(strstr(error.message, "eyJ"));
}

/// `json` has ' for ". Free the result.
static char *sign_claims(const char *json, const char *key)
{
    char *text = strdup(json);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    jwt_t *jwt = NULL;
    assert_int_equal(jwt_new(&jwt), 0);
    assert_int_equal(jwt_add_grants_json(jwt, text), 0);
    assert_int_equal(jwt_set_alg(jwt, JWT_ALG_HS256, (const uint8_t *)key, (int)strlen(key)), 0);
    char *token = jwt_encode_str(jwt);
    jwt_free(jwt);
    free(text);
    return token;
}

static void another_library_s_token_is_read_until_it_expires(void **state)
{
    (void)state;
    assert_true(verify(anns_token, 1999));
    assert_string_equal(claims.user, "ann");
    assert_int_equal(claims.role, ORRERY__V1__ROLE__ROLE_PLAYER);
    assert_true(token_names_include(&claims.rooms, "b"));
    assert_false(token_names_include(&claims.rooms, "ab"));
    assert_false(claims.templates.is_listed);
    expect_refusal(anns_token, 2000, "expired");
}

static void a_signed_token_is_the_same_as_that_library_s(void **state)
{
    (void)state;
    const token_claims wanted = {.user = "ann",
                                 .role = ORRERY__V1__ROLE__ROLE_PLAYER,
                                 .rooms = {true, 2, (const char *[]){"a", "b"}},
                                 .expires_s = 2000};
    char *token = token_sign(&secret, &wanted, &error);
    assert_string_equal(token, anns_token);
    free(token);
}

static void the_rfc_s_signature_is_accepted_with_its_binary_key(void **state)
{
    (void)state;
    static const char example[] =
        "eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9.eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQo"
        "gImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOE"
        "jXk";
    expect_refusal(example, NOW_S, NOT_SIGNED);
    static const uint8_t key[] = {3,   35,  53,  75,  43,  15,  165, 188, 131, 126, 6,   101, 119,
                                  123, 166, 143, 90,  179, 40,  230, 240, 84,  201, 40,  169, 15,
                                  132, 178, 210, 80,  46,  191, 211, 251, 90,  146, 210, 6,   71,
                                  239, 150, 138, 180, 195, 119, 98,  61,  34,  61,  46,  33,  114,
                                  5,   46,  79,  8,   192, 205, 154, 245, 103, 208, 128, 163};
    use_secret(key, sizeof key);
    expect_refusal(example, NOW_S, "`sub`");
    expect_refusal(example, 1300819381, "expired 1 s ago");
}

static void a_token_with_any_character_changed_added_or_cut_off_is_refused(void **state)
{
    (void)state;
    for (size_t at = 0; at < sizeof anns_token; at++) {
        for (const char *other = "AB.= "; *other; other++) {
            char token[sizeof anns_token + 1] = {0};
            memcpy(token, anns_token, sizeof anns_token);
            token[at] = *other;
            if (*other != anns_token[at])
                expect_refusal(token, NOW_S, "token");
            token[at] = '\0';
            if (anns_token[at])
                expect_refusal(token, NOW_S, "token");
        }
    }
    expect_refusal(NULL, NOW_S, "needs a token");
}

static void only_plain_hs256_is_accepted(void **state)
{
    (void)state;
    // Each is an admin's, and good but for its header.
    static const char none[] =
        "eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0.eyJleHAiOjIwMDAsInJvbGUiOiJhZG1pbiIsInN1YiI6ImEifQ.";
    static const char hs384[] =
        "eyJhbGciOiJIUzM4NCIsInR5cCI6IkpXVCJ9.eyJleHAiOjIwMDAsInJvbGUiOiJhZG1pbiIsInN1YiI6ImEifQ."
        "sgIPg0Zi8IYLCbMD-hZJ1CmY_e5MmyKE4Oc9IxIB0AkrqYoOvAu00f9LPItUIpy4";
    static const char hs512[] =
        "eyJhbGciOiJIUzUxMiIsInR5cCI6IkpXVCJ9.eyJleHAiOjIwMDAsInJvbGUiOiJhZG1pbiIsInN1YiI6ImEifQ."
        "EUVF2VAkmIIwsiH0Y1AzEhseJiZ1UlPuMSb-lQOooD0WjAEFU-lPGn243DP_pj5cZpquwR1LMqgxJ0JJ4_VgWw";
    static const char with_crit[] =
        "eyJhbGciOiJIUzI1NiIsImNyaXQiOlsieCJdLCJ0eXAiOiJKV1QiLCJ4IjoxfQ.eyJleHAiOjIwMDAsInJvbGUiO"
        "iJhZG1pbiIsInN1YiI6ImEifQ.2UKjcEQwN9uXvtXBKX8Isce0UkW38wJPZ5PBzOecvQ4";
    expect_refusal(none, NOW_S, NOT_SIGNED);
    expect_refusal(hs384, NOW_S, NOT_SIGNED);
    expect_refusal(hs512, NOW_S, NOT_SIGNED);
    expect_refusal(with_crit, NOW_S, NOT_SIGNED);
}

#define GOOD "'sub': 'ann', 'role': 'player', 'exp': 2000"

static void each_claim_must_have_its_type_and_range(void **state)
{
    (void)state;
    static const struct {
        const char *json, *refusal;
    } cases[] = {
        {"{'sub': 'ann', 'role': 'player'}", "no expiry"},
        {"{'sub': 'ann', 'role': 'player', 'exp': '2000'}", "`exp` must be a number"},
        {"{'sub': 'ann', 'role': 'player', 'exp': null}", "`exp` must be a number"},
        {"{'sub': 'ann', 'role': 'player', 'exp': 1e300}", "`exp` must be a number"},
        {"{'sub': 'ann', 'role': 'player', 'exp': 0}", "expired"},
        {"{'sub': 'ann', 'role': 'player', 'exp': -1}", "expired"},
        {"{'sub': 'ann', 'role': 'player', 'exp': 1001.5}", NULL},
        {"{'role': 'player', 'exp': 2000}", "`sub`"},
        {"{'sub': 7, 'role': 'player', 'exp': 2000}", "`sub`"},
        {"{'sub': '', 'role': 'player', 'exp': 2000}", "`sub`"},
        {"{'sub': 'a\\u001b', 'role': 'player', 'exp': 2000}", "control"},
        {"{'sub': 'ann', 'exp': 2000}", "`role`"},
        {"{'sub': 'ann', 'role': 3, 'exp': 2000}", "`role`"},
        {"{'sub': 'ann', 'role': 'root', 'exp': 2000}", "`role`"},
        {"{" GOOD ", 'rooms': 'a'}", "`rooms` must be a list"},
        {"{" GOOD ", 'rooms': null}", "`rooms` must be a list"},
        {"{" GOOD ", 'templates': ['a', 1]}", "`templates` must be a list"},
        {"{" GOOD ", 'nbf': 1061}", "not valid for another 61 s"},
        {"{" GOOD ", 'nbf': 1060}", NULL},
        {"{" GOOD ", 'nbf': 'now'}", "`nbf`"},
        {"{" GOOD ", 'aud': 'billing'}", "`aud`"},
        {"{" GOOD ", 'aud': ['billing', 'orrery']}", NULL},
        {"{" GOOD ", 'iss': 'studio', 'iat': 999, 'level': {'n': 1}}", NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *token = sign_claims(cases[i].json, KEY);
        if (cases[i].refusal)
            expect_refusal(token, NOW_S, cases[i].refusal);
        else
            assert_true(verify(token, NOW_S));
        free(token);
    }
}

static void a_secret_is_the_same_however_its_text_was_saved(void **state)
{
    (void)state;
    static const char *const files[] = {KEY "\n", KEY "\r\n", "\xef\xbb\xbf" KEY "\r\n",
                                        KEY " \n\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        use_secret(files[i], strlen(files[i]));
        assert_true(verify(anns_token, NOW_S));
    }
    static const char line[] = KEY "\r\n";
    for (size_t low_byte = 0; low_byte < 2; low_byte++) {
        uint8_t utf16[2 * sizeof line] = {0};
        utf16[low_byte] = 0xff;
        utf16[1 - low_byte] = 0xfe;
        for (size_t i = 0; line[i]; i++)
            utf16[2 + 2 * i + low_byte] = (uint8_t)line[i];
        use_secret(utf16, sizeof utf16);
        assert_true(verify(anns_token, NOW_S));
    }
}

static void an_issuer_may_sign_with_the_untrimmed_file(void **state)
{
    (void)state;
    char *token = sign_claims("{" GOOD "}", KEY "\n");
    expect_refusal(token, NOW_S, NOT_SIGNED);
    USE_SECRET(KEY "\n");
    assert_true(verify(token, NOW_S));
    free(token);
}

static void a_binary_secret_is_kept_whole_and_a_blank_one_refused(void **state)
{
    (void)state;
    USE_SECRET("\x80\x01\n");
    assert_int_equal(secret.key.size, 3);
    static const char *const blanks[] = {"", "\n", "\xef\xbb\xbf\r\n", "\xff\xfe"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
        assert_false(token_secret_parse(&secret, blanks[i], strlen(blanks[i]), &error));
    static const char huge[MAX_SECRET_BYTES + 1] = "x";
    assert_false(token_secret_parse(&secret, huge, sizeof huge, &error));
}

#define token_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        token_test(another_library_s_token_is_read_until_it_expires),
        token_test(a_signed_token_is_the_same_as_that_library_s),
        token_test(the_rfc_s_signature_is_accepted_with_its_binary_key),
        token_test(a_token_with_any_character_changed_added_or_cut_off_is_refused),
        token_test(only_plain_hs256_is_accepted),
        token_test(each_claim_must_have_its_type_and_range),
        token_test(a_secret_is_the_same_however_its_text_was_saved),
        token_test(an_issuer_may_sign_with_the_untrimmed_file),
        token_test(a_binary_secret_is_kept_whole_and_a_blank_one_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
