// Judges the Host and Origin headers.
#include "net/http/http_guard.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "net/transport/address.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
/// Of a name in the DNS, with a dot at its end.
#define MAX_NAME_LENGTH 254

/// Of the name, or the bracketed address, that `text` starts with. 0 if there is none.
static size_t name_length(const char *text)
{
    if (text[0] != '[')
        return strspn(text, LETTERS DIGITS "-._");
    const size_t length = 1 + strspn(text + 1, DIGITS "abcdefABCDEF:.");
    return text[length] == ']' ? length + 1 : 0;
}

bool http_guard_is_authority(const char *text)
{
    const size_t length = name_length(text);
    const char *rest = text + length;
    if (*rest == ':')
        rest += 1 + strspn(rest + 1, DIGITS);
    return length > 0 && length <= MAX_NAME_LENGTH && *rest == '\0';
}

/// Returns what follows the scheme, or null if that is no authority.
static const char *authority_of(const char *origin)
{
    const size_t length = strspn(origin, LETTERS DIGITS "+-.");
    if (length == 0 || strncmp(origin + length, "://", strlen("://")) != 0)
        return NULL;
    const char *authority = origin + length + strlen("://");
    return http_guard_is_authority(authority) ? authority : NULL;
}

/// Returns ":80" or ":443", or null unless the origin is a web site.
static const char *default_port_of(const char *origin)
{
    if (strncasecmp(origin, "https:", strlen("https:")) == 0)
        return ":443";
    return strncasecmp(origin, "http:", strlen("http:")) == 0 ? ":80" : NULL;
}

// The flags

bool http_guard_read_host(const char *text, wire_error *error)
{
    return strcmp(text, "*") == 0 ||
           (http_guard_is_authority(text) && text[name_length(text)] == '\0') ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "must be a name with no scheme or port, such as play.example.com, got %s",
                     wire_quote(text).text);
}

bool http_guard_read_origin(char *text, wire_error *error)
{
    if (strcmp(text, "*") == 0 || strcmp(text, "null") == 0)
        return true;
    const size_t length = strlen(text);
    if (length > 0 && text[length - 1] == '/')
        text[length - 1] = '\0';
    const char *authority = authority_of(text);
    if (!authority)
        return wire_fail(error, WIRE_CODE(INVALID),
                         "must be a scheme, a name and perhaps a port, such as "
                         "http://localhost:5173, got %s",
                         wire_quote(text).text);
    char *port = text + (authority - text) + name_length(authority);
    const char *default_port = default_port_of(text);
    if (default_port && strcmp(port, default_port) == 0)
        *port = '\0';
    return true;
}

// Requests

static bool is_listed(const text_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], "*") == 0 || strcasecmp(list->items[i], text) == 0)
            return true;
    return false;
}

static bool admit_host(const http_guard *self, const char *host, wire_error *error)
{
    char name[MAX_NAME_LENGTH + 1];
    snprintf(name, sizeof name, "%.*s", (int)name_length(host), host);
    address literal;
    return address_parse(name, 0, &literal) || is_listed(&self->hosts, name) ||
           wire_fail(error, WIRE_CODE(FORBIDDEN),
                     "the server does not answer to the name %s; add it with --allow-host",
                     wire_quote(name).text);
}

/// Either scheme will do, since a proxy may have taken TLS off.
static bool is_own_origin(const char *origin, const char *host)
{
    const char *authority = authority_of(origin);
    const char *default_port = default_port_of(origin);
    if (!authority || !default_port || !host)
        return false;
    const size_t length = strlen(authority);
    return strncasecmp(host, authority, length) == 0 &&
           (host[length] == '\0' || strcmp(host + length, default_port) == 0);
}

static bool is_on_same_host(const char *origin, const char *host)
{
    const char *authority = authority_of(origin);
    return authority && default_port_of(origin) && host &&
           name_length(host) == name_length(authority) &&
           strncasecmp(host, authority, name_length(host)) == 0;
}

bool http_guard_admit(const http_guard *self, const char *host, const char *origin,
                      bool *is_foreign, wire_error *error)
{
    *is_foreign = false;
    if (host && !admit_host(self, host, error))
        return false;
    if (!origin || is_own_origin(origin, host))
        return true;
    *is_foreign = is_listed(&self->origins, origin);
    return *is_foreign || (self->admits_other_ports && is_on_same_host(origin, host)) ||
           wire_fail(error, WIRE_CODE(FORBIDDEN),
                     "pages from %s may not use the server; add that with --allow-origin",
                     wire_quote(origin).text);
}
