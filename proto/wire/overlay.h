// Lays one message's fields over another's.
#ifndef ORRERY_WIRE_OVERLAY_H
#define ORRERY_WIRE_OVERLAY_H

#include <protobuf-c/protobuf-c.h>

/// Gives `message` each field that is set in `changes`, a message of the same type, and points into
/// it from then on. A list replaces the old one; an inner message that both have is overlaid in
/// turn.
void wire_overlay(ProtobufCMessage *message, const ProtobufCMessage *changes);

#endif
