// Overlays by descriptor. Protobuf's own merge will not do: it appends one vector to the other.
#include "wire/overlay.h"

#include <string.h>

#include "wire/field.h"

static void copy_member(ProtobufCMessage *to, const ProtobufCMessage *from, unsigned offset,
                        size_t size)
{
    memcpy((char *)to + offset, (const char *)from + offset, size);
}

static void overlay_field(ProtobufCMessage *message, const ProtobufCMessage *changes,
                          const ProtobufCFieldDescriptor *field)
{
    const wire_values old = wire_field_values(message, field);
    const wire_values given = wire_field_values(changes, field);
    if (given.count == 0)
        return;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        copy_member(message, changes, field->offset, sizeof(void *));
        copy_member(message, changes, field->quantifier_offset, sizeof(size_t));
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE && old.count > 0) {
        wire_overlay(*(ProtobufCMessage *const *)wire_value_at(old, 0),
                     *(const ProtobufCMessage *const *)wire_value_at(given, 0));
    } else {
        copy_member(message, changes, field->offset, given.item_size);
        if (field->quantifier_offset != 0) // A `has_` flag, or a oneof's case.
            copy_member(message, changes, field->quantifier_offset, sizeof(uint32_t));
    }
}

void wire_overlay(ProtobufCMessage *message, const ProtobufCMessage *changes)
{
    for (unsigned f = 0; f < message->descriptor->n_fields; f++)
        overlay_field(message, changes, &message->descriptor->fields[f]);
}
