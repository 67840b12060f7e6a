// The one mapping between JSON and messages, driven by their descriptors. docs/scenes.md has its
// rules. Link `orrery_proto_json` for it.
#ifndef ORRERY_WIRE_JSON_H
#define ORRERY_WIRE_JSON_H

#include <stdio.h>

#include "wire/arena.h"
#include "wire/error.h"

/// For a program, before it starts a thread: makes reading safe from a failed allocation. It sets
/// jansson's allocator for the whole process, which a library must not do.
void wire_json_guard_allocator(void);

/// Reads JSON as people save it into a message that lives in `arena`. Returns null on failure, with
/// a message that starts with `source`: a file's name, or a word such as "BODY_JSON".
ProtobufCMessage *wire_json_read(const ProtobufCMessageDescriptor *descriptor, const char *source,
                                 const void *text, size_t size, wire_arena *arena,
                                 wire_error *error);

/// The same for a file or a pipe. One larger than the arena's cap is refused.
ProtobufCMessage *wire_json_read_file(const ProtobufCMessageDescriptor *descriptor,
                                      const char *path, wire_arena *arena, wire_error *error);

/// Roughly the memory that reading `text` takes for a moment, besides the arena's. The text's size
/// is a poor guide: the three bytes `{},` take some 240.
uint64_t wire_json_parsing_bytes(const void *text, size_t size);

/// Writes the fields that are set, as one line with its newline: snake_case names, lower-case enum
/// words without their prefix, and 64-bit integers as numbers. Lists of messages are written even
/// when empty, and maps are not. Returns false if the stream has failed.
bool wire_json_write(FILE *out, const ProtobufCMessage *message);

/// The same inside an object, as the value of its one `key`.
bool wire_json_write_as(FILE *out, const char *key, const ProtobufCMessage *message);

#endif
