// Receives a message that only a scene may make so large, and decodes it off the hub's thread.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"

/// All uploads together may hold as much as this many of the largest.
#define MAX_LARGEST_UPLOADS 8

// The first bytes of ClientMessage's fields: the number, and the wire type in the low three bits.
#define SEQUENCE_TAG (1 << 3 | PROTOBUF_C_WIRE_TYPE_VARINT)
#define CREATE_ROOM_TAG (7 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
#define VARINT_MORE 0x80
#define MAX_VARINT_BYTES 10

typedef struct upload {
    chore chore;
    hub *hub;
    connection *sender;
    uint8_t *bytes;
    size_t size, capacity, length;
    /// Whether more fragments may follow, so that `length` is not yet all.
    bool is_open_ended;
    received message;
} upload;

/// Judges by the first bytes, so that any other request is refused before it is buffered.
static bool may_be_a_scene(const upload *self)
{
    size_t at = 0;
    if (self->bytes[0] == SEQUENCE_TAG) {
        at = 1;
        while (at < self->size && at < MAX_VARINT_BYTES && self->bytes[at] >= VARINT_MORE)
            at++;
        at++;
    }
    return at >= self->size || self->bytes[at] == CREATE_ROOM_TAG;
}

static void refuse_as_no_scene(connection *sender, uint64_t length)
{
    connection_dismiss(sender, WIRE_CODE(LIMIT),
                       "a message has %" PRIu64 " bytes, over the limit of %" PRIu64
                       " (--max-message-bytes)",
                       length, sender->hub->limits.max_message_bytes);
}

// Decoding

static void free_upload(chore *finished)
{
    upload *self = (upload *)finished;
    self->hub->upload_bytes -= self->size;
    free(self->bytes);
    free(self);
}

static void release_message(chore *release)
{
    wire_arena_release(&((upload *)release)->message.arena);
}

static void decode(chore *decoding)
{
    upload *self = (upload *)decoding;
    input_decode((wire_bytes){self->bytes, self->size}, &self->hub->limits, &self->message);
    free(self->bytes);
    self->bytes = NULL;
}

static void handle_decoded(chore *decoding)
{
    upload *self = (upload *)decoding;
    connection *sender = self->sender;
    sender->awaiting_answer = false;
    sender->in_flight_bytes -= sizeof *self;
    connection_touch(sender);

    const Orrery__V1__ClientMessage *message = self->message.message;
    if (message && message->request_case != ORRERY__V1__CLIENT_MESSAGE__REQUEST_CREATE_ROOM)
        refuse_as_no_scene(sender, self->length);
    if (sender->phase == CONNECTION_OPEN)
        requests_handle(sender, &self->message);

    // If the scene was refused, even freeing it takes too long for this thread.
    self->chore = (chore){.work = release_message, .done = free_upload};
    hub_start_chore(self->hub, &self->chore);
}

// Receiving

bool hub_check_uploads(const hub *self, wire_error *error)
{
    return self->upload_bytes <= MAX_LARGEST_UPLOADS * self->limits.max_scene_bytes ||
           wire_fail(error, WIRE_CODE(RATE_LIMITED),
                     "the scenes now arriving exceed %d times --max-scene-bytes; try again",
                     MAX_LARGEST_UPLOADS);
}

static bool check_length(connection *self, uint64_t length)
{
    const server_limits *limits = &self->hub->limits;
    if (length > limits->max_scene_bytes) {
        connection_dismiss(self, WIRE_CODE(LIMIT),
                           "a message has %" PRIu64 " bytes, over the limits of %" PRIu64
                           " for a scene (--max-scene-bytes) and %" PRIu64
                           " for any other (--max-message-bytes)",
                           length, limits->max_scene_bytes, limits->max_message_bytes);
        return false;
    }
    return true;
}

void upload_begin(connection *self, uint64_t length)
{
    // Nobody else may make a room, and uploads share their memory.
    if (self->identity.role != ROLE_ADMIN) {
        refuse_as_no_scene(self, length);
        return;
    }
    if (!check_length(self, length))
        return;
    self->input.upload = malloc(sizeof(upload));
    if (self->input.upload)
        *self->input.upload = (upload){.hub = self->hub, .sender = self, .length = length};
    else
        connection_drop(self);
}

void upload_extend(connection *self, uint64_t length, bool is_final)
{
    if (!check_length(self, length))
        return;
    self->input.upload->length = length;
    self->input.upload->is_open_ended = !is_final;
}

/// Memory follows what has arrived, and not what was declared.
static bool append(upload *self, wire_bytes bytes)
{
    const size_t size = self->size + bytes.size;
    if (size > self->capacity) {
        const size_t most = self->is_open_ended ? self->hub->limits.max_scene_bytes : self->length;
        const size_t capacity = 2 * size < most ? 2 * size : most;
        uint8_t *grown = realloc(self->bytes, capacity);
        if (!grown)
            return false;
        self->bytes = grown;
        self->capacity = capacity;
    }
    memcpy(self->bytes + self->size, bytes.data, bytes.size);
    self->size = size;
    self->hub->upload_bytes += bytes.size;
    return true;
}

void upload_feed(connection *self, wire_bytes *input)
{
    upload *fed = self->input.upload;
    const size_t missing = fed->length - fed->size;
    const wire_bytes taken = {input->data, input->size < missing ? input->size : missing};
    input->data += taken.size;
    input->size -= taken.size;
    if (fed->size + taken.size == 0)
        return;

    wire_error error;
    if (!append(fed, taken)) {
        connection_drop(self);
    } else if (!may_be_a_scene(fed)) {
        refuse_as_no_scene(self, fed->length);
    } else if (!hub_check_uploads(self->hub, &error)) {
        connection_dismiss(self, error.code, "%s", error.message);
    } else if (fed->size == fed->length && !fed->is_open_ended) {
        self->input.upload = NULL;
        self->awaiting_answer = true;
        self->in_flight_bytes += sizeof *fed;
        fed->chore = (chore){.work = decode, .done = handle_decoded};
        hub_start_chore(self->hub, &fed->chore);
    }
}

void upload_abandon(connection *self)
{
    free_upload(&self->input.upload->chore);
    self->input.upload = NULL;
}
