// Edits a message that belongs to someone else, by way of a copy.
#ifndef ORRERY_WIRE_REWRITE_H
#define ORRERY_WIRE_REWRITE_H

#include "wire/arena.h"
#include "wire/error.h"

/// Changes the fields of one copied message. Its strings and lists of numbers are still the
/// original's: replace them, and do not write into them.
typedef bool wire_edit_fn(ProtobufCMessage *copy, wire_arena *arena, wire_error *error);

/// Copies `message` and all the messages within it into `arena`, and edits each. Returns null if an
/// edit fails, with its place put before the error, or if the arena is exhausted.
void *wire_rewrite(const ProtobufCMessage *message, wire_edit_fn *edit, wire_arena *arena,
                   wire_error *error);

/// Whether the field is an angular velocity, a torque or an angular impulse. In a planar room those
/// are one number.
bool wire_is_spin(const ProtobufCFieldDescriptor *field);

/// Sets the error for a message that `arena` has just had no room for, and returns false.
bool wire_fail_for_arena(const wire_arena *arena, wire_error *error);

#endif
