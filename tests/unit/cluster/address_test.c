// The URL of Redis, and what a node advertises.
#include <stdio.h>
#include <string.h>

#include "cluster/advertised.h"
#include "cluster/registry.h"
#include "cluster/url.h"
#include "support/test.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void a_url_gives_its_login_its_place_and_its_database(void **state)
{
    (void)state;
    static const struct {
        const char *text, *user, *password, *shown;
        uint32_t database;
    } cases[] = {
        {"redis://localhost", "", "", "localhost:6379", 0},
        {"REDIS://a-b_c.example:1/", "", "", "a-b_c.example:1", 0},
        {"redis://:pw@10.0.0.1:65535/15", "", "pw", "10.0.0.1:65535", 15},
        {"redis://a%3Ab:p%40%2f%25@[::1]:7000/2", "a:b", "p@/%", "[::1]:7000", 2},
        {"redis://ann:p@/s:s@host", "ann", "p@/s:s", "host:6379", 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        redis_url url;
        wire_error error;
        assert_true(redis_url_parse(cases[i].text, &url, &error));
        assert_string_equal(url.user, cases[i].user);
        assert_string_equal(url.password, cases[i].password);
        assert_string_equal(url.shown, cases[i].shown);
        assert_int_equal(url.database, cases[i].database);
    }
}

static void expect_bad_url(const char *text, const char *words)
{
    redis_url url;
    wire_error error;
    assert_false(redis_url_parse(text, &url, &error));
    if (!strstr(error.message, words) || strstr(error.message, "sesame"))
        fail_msg("%s: %s", text, error.message);
}

static void a_bad_url_is_refused_and_never_quoted(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "must be redis://"},
        {"http://:sesame@host", "must be redis://"},
        {"rediss://:sesame@host", "TLS"},
        {"redis://sesame@host", "USER:PASSWORD"},
        {"redis://:sesame%@host", "%25"},
        {"redis://:sesame%4@host", "%25"},
        {"redis://:sesame%00@host", "%00"},
        {"redis://:sesame@", "the host"},
        {"redis://[::1", "in brackets"},
        {"redis://[sesame]", "in brackets"},
        {"redis://ann:sesame", "the port"},
        {"redis://host:0", "the port"},
        {"redis://host:65536", "the port"},
        {"redis://host:18446744073709551617", "the port"},
        {"redis://host/sesame", "the database"},
        {"redis://host/2147483648", "the database"},
        {"redis://host?password=sesame", "may follow the host"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_bad_url(cases[i][0], cases[i][1]);
    char text[2048];
    snprintf(text, sizeof text, "redis://:%01024d@host", 0);
    expect_bad_url(text, "at most 1023 bytes");
    snprintf(text, sizeof text, "redis://%0256d", 0);
    expect_bad_url(text, "the host");
}

static void a_refusal_is_told_without_the_users_name(void **state)
{
    (void)state;
    const redis_url url = {.user = "pilot"};
    assert_string_equal(redis_url_skip_user(&url, "NOPERM User pilot has no permissions"),
                        "has no permissions");
    assert_string_equal(redis_url_skip_user(&url, "OOM not allowed"), "OOM not allowed");
}

static void only_what_a_client_could_follow_is_advertised(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool is_name, is_address, is_url;
    } cases[] = {
        {"", false, false, false},
        {"a", true, false, false},
        {"a b", false, false, false},
        {"é", false, false, false},
        {"a.example:7400", true, true, false},
        {"[::1]:7400", true, true, false},
        {"::1:7400", true, false, false},
        {"a:0", true, false, false},
        {"a:7400/1", true, false, false},
        {"ann:pw@a:7400", true, false, false},
        {"ws://a:7401/ws", true, false, true},
        {"wss://a", true, false, true},
        {"/nodes/0/ws", true, false, true},
        {"/", true, false, false},
        {"//elsewhere/ws", true, false, false},
        {"ws://", true, false, false},
        {"http://a/ws", true, false, false},
        {"/ws\r\n", false, false, false},
    };
    wire_error error;
    for (size_t i = 0; i < COUNT(cases); i++)
        if (advertised_check_name(cases[i].text, &error) != cases[i].is_name ||
            advertised_check_address(cases[i].text, &error) != cases[i].is_address ||
            advertised_check_url(cases[i].text, &error) != cases[i].is_url)
            fail_msg("\"%s\" is misjudged", cases[i].text);

    char text[2 * REGISTRY_MAX_ADDRESS_BYTES];
    for (int excess = 0; excess <= 1; excess++) {
        snprintf(text, sizeof text, "%0*d", REGISTRY_MAX_NAME_BYTES + excess, 0);
        assert_int_equal(advertised_check_name(text, &error), !excess);
        snprintf(text, sizeof text, "/%0*d", REGISTRY_MAX_ADDRESS_BYTES - 1 + excess, 0);
        assert_int_equal(advertised_check_url(text, &error), !excess);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_gives_its_login_its_place_and_its_database),
        cmocka_unit_test(a_bad_url_is_refused_and_never_quoted),
        cmocka_unit_test(a_refusal_is_told_without_the_users_name),
        cmocka_unit_test(only_what_a_client_could_follow_is_advertised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
