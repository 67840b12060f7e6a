// Reads a redis:// URL. Any part of a mistyped one may be a password, so no error repeats any.
#include "cluster/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define refuse(error, ...) wire_fail(error, WIRE_CODE(INVALID), __VA_ARGS__)

#define SCHEME "redis://"
#define TLS_SCHEME "rediss://"
#define DEFAULT_PORT 6379
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

static bool decode(const char *part, const char *text, const char *end, char *out, size_t capacity,
                   wire_error *error)
{
    for (size_t size = 0; text < end; size++) {
        if (size + 1 == capacity)
            return refuse(error, "the %s must be at most %zu bytes", part, capacity - 1);
        out[size] = *text++;
        if (out[size] != '%')
            continue;
        if (end - text < 2 || !isxdigit((unsigned char)text[0]) ||
            !isxdigit((unsigned char)text[1]))
            return refuse(error, "a %% in the %s must be written %%25", part);
        out[size] = (char)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
        text += 2;
        if (out[size] == '\0')
            return refuse(error, "the %s must not hold %%00", part);
    }
    return true;
}

static bool read_login(const char *text, const char *end, redis_url *url, wire_error *error)
{
    const char *colon = memchr(text, ':', (size_t)(end - text));
    // Other clients disagree on whether a lone word is the user or the password.
    if (!colon)
        return refuse(error, "before the @ must come USER:PASSWORD, or :PASSWORD");
    return decode("user", text, colon, url->user, sizeof url->user, error) &&
           decode("password", colon + 1, end, url->password, sizeof url->password, error);
}

static bool read_host(const char **cursor, redis_url *url, wire_error *error)
{
    const bool is_ipv6 = **cursor == '[';
    const char *start = *cursor + is_ipv6;
    const size_t length = is_ipv6 ? strcspn(start, "]") : strspn(start, NAME_CHARACTERS);
    if (length == 0 || length >= sizeof url->host)
        return refuse(error, "the host must be a name, an IPv4 address or [an IPv6 address]");
    memcpy(url->host, start, length);
    struct in6_addr ignored;
    if (is_ipv6 && (start[length] != ']' || inet_pton(AF_INET6, url->host, &ignored) != 1))
        return refuse(error, "the host in brackets must be an IPv6 address");
    *cursor = start + length + is_ipv6;
    return true;
}

static bool read_number(const char **cursor, uint32_t max, uint32_t *number)
{
    const char *start = *cursor;
    uint64_t value = 0;
    while (isdigit((unsigned char)**cursor) && value <= max)
        value = 10 * value + (uint64_t)(*(*cursor)++ - '0');
    *number = (uint32_t)value;
    return *cursor > start && value <= max;
}

static bool read_place(const char *text, redis_url *url, wire_error *error)
{
    if (!read_host(&text, url, error))
        return false;
    uint32_t port = DEFAULT_PORT;
    if (*text == ':') {
        text++;
        if (!read_number(&text, UINT16_MAX, &port) || port == 0)
            return refuse(error, "the port must be a number from 1 to 65535");
    }
    url->port = (uint16_t)port;
    if (*text == '/') {
        text++;
        if (*text && !read_number(&text, INT32_MAX, &url->database))
            return refuse(error, "the database must be a number");
    }
    return !*text || refuse(error, "only :PORT and /DATABASE may follow the host");
}

bool redis_url_parse(const char *text, redis_url *url, wire_error *error)
{
    *url = (redis_url){0};
    if (strncasecmp(text, TLS_SCHEME, strlen(TLS_SCHEME)) == 0)
        return refuse(error, "TLS to Redis is not supported; use redis:// on a private network, "
                             "or through a local tunnel");
    if (strncasecmp(text, SCHEME, strlen(SCHEME)) != 0)
        return refuse(error, "must be redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
    text += strlen(SCHEME);
    // The last one, so that no part of a password with a bare @ or / is taken for the host.
    const char *at = strrchr(text, '@');
    if ((at && !read_login(text, at, url, error)) || !read_place(at ? at + 1 : text, url, error))
        return false;
    const bool is_ipv6 = strchr(url->host, ':');
    snprintf(url->shown, sizeof url->shown, "%s%s%s:%u", is_ipv6 ? "[" : "", url->host,
             is_ipv6 ? "]" : "", url->port);
    return true;
}

const char *redis_url_skip_user(const redis_url *url, const char *refusal)
{
    char user[sizeof url->user + 8];
    snprintf(user, sizeof user, "User %s ", url->user);
    const char *named = strstr(refusal, user);
    return named ? named + strlen(user) : refusal;
}
