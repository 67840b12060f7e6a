// The small pieces of syntax within a request's target and its headers' values.
#ifndef ORRERY_NET_HTTP_TEXT_H
#define ORRERY_NET_HTTP_TEXT_H

#include <stdbool.h>

/// Whether a list with commas, which may be null, has this item, in any case. Parameters after a
/// semicolon are ignored, except that an item with q=0 does not count.
bool http_list_has(const char *list, const char *item);

/// Replaces each %XX in place. Returns false for a bad escape, and for %00.
bool http_decode_escapes(char *text);

#endif
