// Joins the pieces of a message from a transport that has frames of its own. Its length may not be
// known until its last fragment begins, so the limits apply to as much as is known.
#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"

void pieces_release(connection *self)
{
    free(self->input.joined);
    self->input.joined = NULL;
    self->input.joined_size = 0;
}

/// A message grows here only as far as the limit for one that holds no scene.
static bool join(connection_input *input, const message_piece *part)
{
    if (part->size == 0)
        return true;
    uint8_t *grown = realloc(input->joined, input->joined_size + part->size);
    if (!grown)
        return false;
    memcpy(grown + input->joined_size, part->bytes, part->size);
    input->joined = grown;
    input->joined_size += part->size;
    return true;
}

static void feed_upload(connection *self, const message_piece *part)
{
    connection_input *input = &self->input;
    wire_bytes earlier = {input->joined, input->joined_size};
    wire_bytes latest = {part->bytes, part->size};
    if (!input->upload)
        input_begin_large(self, part->known_length);
    if (input->upload)
        upload_extend(self, part->known_length, part->length_is_final);
    if (input->upload && self->phase == CONNECTION_OPEN && earlier.size > 0)
        upload_feed(self, &earlier);
    if (input->upload && self->phase == CONNECTION_OPEN)
        upload_feed(self, &latest);
    pieces_release(self);
}

static void take_piece(connection *self, const message_piece *part)
{
    connection_input *input = &self->input;
    const bool is_last = part->ends_fragment && part->length_is_final;
    input->within_message = !is_last;
    if (part->known_length > input->reader.limit_bytes) {
        feed_upload(self, part);
    } else if (is_last && !input->joined) {
        input_handle(self, (wire_bytes){part->bytes, part->size});
    } else if (!join(input, part)) {
        connection_drop(self);
    } else if (is_last) {
        input_handle(self, (wire_bytes){input->joined, input->joined_size});
        pieces_release(self);
    }
}

/// Frames that end no message would otherwise be a flood that nothing counts.
static void charge_for_frame(connection *self)
{
    hub *owner = self->hub;
    intake_charge(&self->intake, &owner->spare_intake, &owner->limits, 0, hub_now_ns(owner));
}

void pieces_receive(connection *self, wire_bytes *input)
{
    message_piece part;
    wire_error error;
    switch (self->transport->unframe(self->link, input, &part, &error)) {
    case UNFRAMED_NOTHING:
        break;
    case UNFRAMED_PIECE:
        if (part.ends_fragment && !part.length_is_final)
            charge_for_frame(self);
        take_piece(self, &part);
        break;
    case UNFRAMED_CONTROL:
        charge_for_frame(self);
        break;
    case UNFRAMED_END:
        connection_end(self, NULL);
        break;
    case UNFRAMED_FAULT:
        connection_dismiss(self, error.code, "%s", error.message);
        break;
    }
}
