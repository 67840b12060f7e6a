// Parses JSON as people save it. Private to the wire library.
#ifndef ORRERY_WIRE_JSON_TEXT_H
#define ORRERY_WIRE_JSON_TEXT_H

#include "wire/error.h"
#include "wire/json_tree.h"

/// Takes UTF-8 or UTF-16, any line endings, comments and trailing commas. Every number in the
/// result is a real. An error has the line and column as an editor shows them. Release `*tree`
/// either way.
bool wire_parse_json(const unsigned char *bytes, size_t size, wire_json_tree *tree,
                     wire_error *error);

#endif
