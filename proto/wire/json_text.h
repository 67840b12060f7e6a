// Parses JSON as people save it. Private to the wire library.
#ifndef ORRERY_WIRE_JSON_TEXT_H
#define ORRERY_WIRE_JSON_TEXT_H

#include <jansson.h>

#include "wire/error.h"

/// Takes UTF-8 or UTF-16, any line endings, comments and trailing commas. Every number in the
/// result is a real. Returns null on failure, with the line and column as an editor shows them.
json_t *wire_parse_json(const unsigned char *bytes, size_t size, wire_error *error);

#endif
