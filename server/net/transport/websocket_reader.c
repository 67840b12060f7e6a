// The only user of wslay, which parses each frame's header.
//
// A wslay context has a 4 KiB buffer, reads beyond its frame, and tells nothing of a header until
// some payload has come. So none is kept: each header gets its own, and a made-up byte of payload.
// An idle client then costs no buffer, and a frame that is too large is refused on its header.
#include "net/transport/websocket_reader.h"

#include <string.h>

#include <wslay/wslay.h>

#include "wire/text.h"

enum {
    MASK_BYTES = 4,
    // The second byte of a header.
    MASKED = 0x80,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
};

static size_t take(wire_bytes *input, uint8_t *out, uint64_t wanted)
{
    const size_t size = wanted < input->size ? (size_t)wanted : input->size;
    if (size == 0)
        return 0;
    memcpy(out, input->data, size);
    input->data += size;
    input->size -= size;
    return size;
}

static bool fail(websocket_reader *self, close_code code, const char *cause, wire_error *error)
{
    self->close_code = (uint16_t)code;
    return wire_fail(error, WIRE_CODE(PROTOCOL), "%s", cause);
}

// Headers

static size_t whole_header_size(const websocket_reader *self)
{
    if (self->header_size < 2)
        return 2;
    const unsigned length = self->header[1] % MASKED;
    const size_t length_bytes = length == LENGTH_IN_8_BYTES   ? 8
                                : length == LENGTH_IN_2_BYTES ? 2
                                                              : 0;
    return 2 + length_bytes + (self->header[1] & MASKED ? MASK_BYTES : 0);
}

static ssize_t lend_header(uint8_t *buffer, size_t room, int flags, void *user)
{
    (void)room, (void)flags;
    const websocket_reader *self = user;
    memcpy(buffer, self->header, self->header_size);
    buffer[self->header_size] = 0;
    return self->header_size + 1;
}

static bool parse_header(websocket_reader *self, struct wslay_frame_iocb *frame, wire_error *error)
{
    const struct wslay_frame_callbacks callbacks = {.recv_callback = lend_header};
    wslay_frame_context_ptr context = NULL;
    if (wslay_frame_context_init(&context, &callbacks, self) != 0) {
        self->close_code = CLOSE_INTERNAL_ERROR;
        return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
    }
    const ssize_t result = wslay_frame_recv(context, frame);
    wslay_frame_context_free(context);
    return result >= 0 || fail(self, CLOSE_PROTOCOL_ERROR,
                               "a WebSocket frame's length is malformed, or it is a control frame "
                               "that is fragmented or has over 125 bytes",
                               error);
}

/// Returns null if the frame may come now.
static const char *find_fault(const websocket_reader *self, const struct wslay_frame_iocb *frame)
{
    if (!frame->mask)
        return "a WebSocket frame from a client must be masked";
    if (frame->rsv != WSLAY_RSV_NONE)
        return "a WebSocket frame has a reserved bit set";
    switch (frame->opcode) {
    case WSLAY_CONTINUATION_FRAME:
        return self->in_message ? NULL : "a WebSocket frame continues no message";
    case WSLAY_TEXT_FRAME:
    case WSLAY_BINARY_FRAME:
        return self->in_message ? "a WebSocket message began before the last had ended" : NULL;
    case WSLAY_CONNECTION_CLOSE:
    case WSLAY_PING:
    case WSLAY_PONG:
        return NULL;
    default:
        return "a WebSocket frame has a reserved opcode";
    }
}

static bool begin_frame(websocket_reader *self, wire_error *error)
{
    struct wslay_frame_iocb frame = {0};
    if (!parse_header(self, &frame, error))
        return false;
    const char *fault = find_fault(self, &frame);
    if (fault)
        return fail(self, CLOSE_PROTOCOL_ERROR, fault, error);
    if (frame.opcode == WSLAY_TEXT_FRAME)
        return fail(self, CLOSE_UNSUPPORTED_DATA,
                    "a WebSocket message must be binary, and hold one ClientMessage; got text",
                    error);
    self->in_payload = true;
    self->opcode = frame.opcode;
    self->is_final = frame.fin;
    self->payload_size = frame.payload_length;
    self->payload_read = 0;
    if (!wslay_is_ctrl_frame(frame.opcode)) {
        // It cannot overflow: the earlier fragments have arrived, and a length has 63 bits.
        self->message_size = (self->in_message ? self->message_size : 0) + frame.payload_length;
        self->in_message = !frame.fin;
    }
    return true;
}

// Payloads

static size_t read_payload(websocket_reader *self, wire_bytes *input, uint8_t *out, size_t room)
{
    const uint64_t left = self->payload_size - self->payload_read;
    const size_t size = take(input, out, left < room ? left : room);
    uint8_t mask[MASK_BYTES];
    for (size_t i = 0; i < MASK_BYTES; i++)
        mask[i] =
            self->header[self->header_size - MASK_BYTES + (self->payload_read + i) % MASK_BYTES];
    for (size_t i = 0; i < size; i++)
        out[i] ^= mask[i % MASK_BYTES];
    self->payload_read += size;
    if (size == left) {
        self->in_payload = false;
        self->header_size = 0;
    }
    return size;
}

static bool may_be_sent(unsigned code)
{
    enum {
        LAST_REGISTERED = 1014,
        FIRST_OF_APPLICATIONS = 3000,
        LAST_OF_APPLICATIONS = 4999
    };
    return (code >= CLOSE_NORMAL && code <= CLOSE_UNSUPPORTED_DATA) ||
           (code >= CLOSE_BAD_TEXT && code <= LAST_REGISTERED) ||
           (code >= FIRST_OF_APPLICATIONS && code <= LAST_OF_APPLICATIONS);
}

static bool read_close(websocket_reader *self, wire_error *error)
{
    self->close_code = CLOSE_NO_STATUS;
    if (self->control_size == 0)
        return true;
    self->close_code = (uint16_t)(self->control[0] << 8 | self->control[1]);
    if (self->control_size == 1 || !may_be_sent(self->close_code))
        return fail(self, CLOSE_PROTOCOL_ERROR, "a WebSocket close frame has a bad code", error);
    return wire_is_utf8((const char *)self->control + 2, self->control_size - 2U) ||
           fail(self, CLOSE_BAD_TEXT, "a WebSocket close frame's reason is not UTF-8", error);
}

static websocket_event read_control(websocket_reader *self, wire_bytes *input, wire_error *error)
{
    const size_t read = (size_t)self->payload_read;
    read_payload(self, input, self->control + read, sizeof self->control - read);
    if (self->in_payload)
        return WEBSOCKET_NEED_MORE;
    self->control_size = (uint8_t)self->payload_size;
    if (self->opcode == WSLAY_CONNECTION_CLOSE)
        return read_close(self, error) ? WEBSOCKET_CLOSE : WEBSOCKET_FAULT;
    return self->opcode == WSLAY_PING ? WEBSOCKET_PING : WEBSOCKET_PONG;
}

websocket_event websocket_reader_next(websocket_reader *self, wire_bytes *input,
                                      message_piece *piece, wire_error *error)
{
    while (!self->in_payload) {
        const size_t missing = whole_header_size(self) - self->header_size;
        if (missing == 0 && !begin_frame(self, error))
            return WEBSOCKET_FAULT;
        if (missing > 0 && input->size == 0)
            return WEBSOCKET_NEED_MORE;
        self->header_size += (uint8_t)take(input, self->header + self->header_size, missing);
    }
    if (wslay_is_ctrl_frame(self->opcode))
        return read_control(self, input, error);
    piece->size = read_payload(self, input, piece->bytes, sizeof piece->bytes);
    piece->known_length = self->message_size;
    piece->length_is_final = self->is_final;
    piece->ends_fragment = !self->in_payload;
    return WEBSOCKET_PIECE;
}
