// Checks a node's name and addresses.
#include "cluster/advertised.h"

#include <stdio.h>
#include <string.h>

#include "cluster/registry.h"
#include "cluster/url.h"

static bool is_word(const char *text, size_t max_bytes)
{
    size_t size = 0;
    while (text[size] > ' ' && text[size] <= '~')
        size++;
    return size > 0 && size <= max_bytes && text[size] == '\0';
}

static bool has_more_after(const char *text, const char *start)
{
    const size_t length = strlen(start);
    return strncmp(text, start, length) == 0 && text[length] && text[length] != '/';
}

bool advertised_check_name(const char *text, wire_error *error)
{
    return is_word(text, REGISTRY_MAX_NAME_BYTES) ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "must be 1 to %d printable ASCII characters with no space, got %s",
                     REGISTRY_MAX_NAME_BYTES, wire_quote(text).text);
}

bool advertised_check_address(const char *text, wire_error *error)
{
    // It is what follows the scheme of a URL that has a port and nothing else.
    char url[REGISTRY_MAX_ADDRESS_BYTES];
    snprintf(url, sizeof url, "redis://%s", text);
    redis_url parsed;
    return (redis_url_parse(url, &parsed, error) && strcmp(parsed.shown, text) == 0) ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "must be HOST:PORT, such as a.example.com:7400 or [::1]:7400, got %s",
                     wire_quote(text).text);
}

bool advertised_check_url(const char *text, wire_error *error)
{
    const bool has_form = has_more_after(text, "ws://") || has_more_after(text, "wss://") ||
                          has_more_after(text, "/");
    return (has_form && is_word(text, REGISTRY_MAX_ADDRESS_BYTES)) ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "must be a ws:// or wss:// URL, or a path such as /node/a/ws, got %s",
                     wire_quote(text).text);
}
