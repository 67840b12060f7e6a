// Turns untrusted bytes into a message, and checks what protobuf-c does not.
#ifndef ORRERY_WIRE_DECODE_H
#define ORRERY_WIRE_DECODE_H

#include "wire/arena.h"
#include "wire/error.h"
#include "wire/frame.h"

typedef enum wire_strictness {
    WIRE_STRICT,  ///< For a server: an enum value that the schema lacks is a bad value.
    WIRE_LENIENT, ///< For a client: a newer server's enum values stay in the message as numbers.
} wire_strictness;

typedef enum wire_verdict {
    WIRE_DECODED,
    /// A well-formed message with bad UTF-8, a NUL in a string, NaN, infinity or an unknown enum
    /// value. `*message` is set, so that its sequence number can be answered. The code is INVALID.
    WIRE_BAD_VALUE,
    /// `*message` is null. The code is PROTOCOL, or LIMIT if the arena's cap was reached.
    WIRE_NOT_A_MESSAGE,
} wire_verdict;

/// Decodes one frame. The message lives in `arena` and keeps no pointer into `bytes`; release the
/// arena whatever the verdict. Unknown fields are kept, and are no error.
wire_verdict wire_decode(const ProtobufCMessageDescriptor *descriptor, wire_bytes bytes,
                         wire_strictness strictness, wire_arena *arena, ProtobufCMessage **message,
                         wire_error *error);

/// Fails with UNSUPPORTED if the message, at any depth, has a field that the schema lacks. For
/// scenes and commands, where skipping a newer client's field would simulate something else.
bool wire_refuse_unknown_fields(const ProtobufCMessage *message, wire_error *error);

#endif
