// libjwt signs and checks signatures. It takes any algorithm and reads no claim: that is done here.
#include "token/token.h"

#include <inttypes.h>
#include <jansson.h>
#include <jwt.h>
#include <stdlib.h>
#include <string.h>

#include "wire/text.h"

#define refuse(error, ...) wire_fail(error, WIRE_CODE(UNAUTHENTICATED), __VA_ARGS__)

/// An issuer whose clock is a little ahead makes tokens that seem to come from the future.
#define CLOCK_SKEW_S 60
/// Times are held to within this, so that no sum overflows.
#define FURTHEST_TIME_S 1e15

static const char audience[] = "orrery";

// Names

static const char *const role_words[] = {[ORRERY__V1__ROLE__ROLE_SPECTATOR] = "spectator",
                                         [ORRERY__V1__ROLE__ROLE_PLAYER] = "player",
                                         [ORRERY__V1__ROLE__ROLE_ADMIN] = "admin"};

Orrery__V1__Role token_read_role(const char *word)
{
    for (size_t role = 0; word && role < sizeof role_words / sizeof *role_words; role++)
        if (role_words[role] && strcmp(word, role_words[role]) == 0)
            return (Orrery__V1__Role)role;
    return ORRERY__V1__ROLE__ROLE_UNSPECIFIED;
}

bool token_check_user(const char *user, wire_error *error)
{
    const size_t size = user ? strlen(user) : 0;
    if (size == 0 || size > MAX_USER_BYTES)
        return wire_fail(error, WIRE_CODE(INVALID), "must be a name of 1 to %d bytes",
                         MAX_USER_BYTES);
    for (size_t at = 0; at < size;) {
        uint32_t character = 0;
        const size_t length = wire_utf8_next(user + at, size - at, &character);
        if (length == 0 || wire_is_control(character))
            return wire_fail(error, WIRE_CODE(INVALID), "must be UTF-8 with no control characters");
        at += length;
    }
    return true;
}

bool token_names_include(const token_names *list, const char *name)
{
    for (size_t i = 0; name && i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

// Signing

static bool write_names(json_t *document, const char *claim, const token_names *list)
{
    if (!list->is_listed)
        return true;
    json_t *array = json_array();
    bool written = json_object_set_new(document, claim, array) == 0;
    for (size_t i = 0; written && i < list->count; i++)
        written = json_array_append_new(array, json_string(list->names[i])) == 0;
    return written;
}

static char *write_claims(const token_claims *claims)
{
    json_t *document = json_pack("{s:s, s:s, s:I}", "sub", claims->user, "role",
                                 role_words[claims->role], "exp", (json_int_t)claims->expires_s);
    const bool written = document && write_names(document, "rooms", &claims->rooms) &&
                         write_names(document, "templates", &claims->templates);
    char *text = written ? json_dumps(document, JSON_COMPACT) : NULL;
    json_decref(document);
    return text;
}

char *token_sign(const token_secret *secret, const token_claims *claims, wire_error *error)
{
    char *text = write_claims(claims);
    jwt_t *jwt = NULL;
    char *token = NULL;
    if (text && jwt_new(&jwt) == 0 && jwt_add_grants_json(jwt, text) == 0 &&
        jwt_set_alg(jwt, JWT_ALG_HS256, secret->key.bytes, (int)secret->key.size) == 0)
        token = jwt_encode_str(jwt);
    jwt_free(jwt);
    free(text);
    if (!token)
        wire_fail(error, WIRE_CODE(INVALID), "cannot make a token: its names must be UTF-8");
    return token;
}

// The signature

// libjwt's decoder passes over characters that are not base64.
static bool is_well_formed(const char *token)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (int part = 0; part < 2; part++) {
        const size_t length = strspn(token, alphabet);
        if (length == 0 || token[length] != '.')
            return false;
        token += length + 1;
    }
    return token[strspn(token, alphabet)] == '\0';
}

/// Returns the claims if `key` signed them with HS256, and otherwise null.
static json_t *open_with(const token_key *key, const char *token)
{
    jwt_t *jwt = NULL;
    if (jwt_decode(&jwt, token, key->bytes, (int)key->size) != 0)
        return NULL;
    // A header's `crit` names extensions that a reader must understand, and this knows none.
    char *extensions = jwt_get_headers_json(jwt, "crit");
    const bool is_plain = jwt_get_alg(jwt) == JWT_ALG_HS256 && !extensions;
    char *text = is_plain ? jwt_get_grants_json(jwt, NULL) : NULL;
    free(extensions);
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    jwt_free(jwt);
    return document;
}

static json_t *open_token(const token_secret *secret, const char *token)
{
    json_t *document = open_with(&secret->key, token);
    if (!document && secret->as_saved.size != secret->key.size)
        document = open_with(&secret->as_saved, token);
    return document;
}

// The claims

static bool read_time(const json_t *document, const char *claim, int64_t *time_s, wire_error *error)
{
    const json_t *value = json_object_get(document, claim);
    const double seconds = json_number_value(value);
    if (!json_is_number(value) || seconds < -FURTHEST_TIME_S || seconds > FURTHEST_TIME_S)
        return refuse(error, "the token's `%s` must be a number of seconds since 1970", claim);
    *time_s = (int64_t)seconds;
    return true;
}

bool token_check_expiry(const token_claims *claims, int64_t now_s, wire_error *error)
{
    return now_s < claims->expires_s ||
           refuse(error, "the token expired %" PRId64 " s ago", now_s - claims->expires_s);
}

static bool read_times(token_claims *claims, int64_t now_s, wire_error *error)
{
    if (!json_object_get(claims->document, "exp"))
        return refuse(error, "the token has no expiry; it needs an `exp`");
    int64_t start_s = now_s;
    if (!read_time(claims->document, "exp", &claims->expires_s, error) ||
        (json_object_get(claims->document, "nbf") &&
         !read_time(claims->document, "nbf", &start_s, error)))
        return false;
    if (start_s > now_s + CLOCK_SKEW_S)
        return refuse(error, "the token is not valid for another %" PRId64 " s", start_s - now_s);
    return token_check_expiry(claims, now_s, error);
}

static bool is_our_audience(const json_t *value)
{
    return json_is_string(value) && strcmp(json_string_value(value), audience) == 0;
}

// A token that was made for another service with the same secret is not for us: RFC 7519, 4.1.3.
static bool check_audience(const json_t *document, wire_error *error)
{
    const json_t *value = json_object_get(document, "aud");
    bool is_for_us = !value || is_our_audience(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        is_for_us |= is_our_audience(json_array_get(value, i));
    return is_for_us ||
           refuse(error, "the token's `aud` must include \"%s\", or be left out", audience);
}

static bool read_names(const json_t *document, const char *claim, token_names *list,
                       wire_error *error)
{
    const json_t *array = json_object_get(document, claim);
    if (!array)
        return true;
    list->is_listed = true;
    list->names = calloc(json_array_size(array) + 1, sizeof *list->names);
    if (!list->names)
        return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
    for (; json_is_string(json_array_get(array, list->count)); list->count++)
        list->names[list->count] = json_string_value(json_array_get(array, list->count));
    return (json_is_array(array) && list->count == json_array_size(array)) ||
           refuse(error, "the token's `%s` must be a list of names", claim);
}

static bool read_claims(token_claims *claims, int64_t now_s, wire_error *error)
{
    const json_t *document = claims->document;
    if (!read_times(claims, now_s, error) || !check_audience(document, error))
        return false;
    claims->user = json_string_value(json_object_get(document, "sub"));
    if (!token_check_user(claims->user, error))
        return refuse(error, "the token's `sub` %s", error->message);
    claims->role = token_read_role(json_string_value(json_object_get(document, "role")));
    if (claims->role == ORRERY__V1__ROLE__ROLE_UNSPECIFIED)
        return refuse(error, "the token's `role` must be spectator, player or admin");
    return read_names(document, "rooms", &claims->rooms, error) &&
           read_names(document, "templates", &claims->templates, error);
}

bool token_verify(const token_secret *secret, const char *token, int64_t now_s,
                  token_claims *claims, wire_error *error)
{
    *claims = (token_claims){0};
    if (!token || !*token)
        return refuse(error, "this server needs a token");
    if (strlen(token) > MAX_TOKEN_BYTES)
        return refuse(error, "the token is over the limit of %d bytes", MAX_TOKEN_BYTES);
    if (!is_well_formed(token))
        return refuse(error, "the token is not a JWT: three parts in base64url, with dots between");
    claims->document = open_token(secret, token);
    if (!claims->document)
        return refuse(error, "the token is not a JWT signed with this server's secret by HS256");
    return read_claims(claims, now_s, error);
}

void token_claims_release(token_claims *claims)
{
    free(claims->rooms.names);
    free(claims->templates.names);
    json_decref(claims->document);
    *claims = (token_claims){0};
}
