// Takes a client's WebSocket frames apart, however its bytes are cut. It keeps no message.
#ifndef ORRERY_NET_WEBSOCKET_READER_H
#define ORRERY_NET_WEBSOCKET_READER_H

#include "net/transport/transport.h"

#define WEBSOCKET_MAX_HEADER_BYTES 14
#define WEBSOCKET_MAX_CONTROL_BYTES 125

/// RFC 6455, section 7.4.1, and IANA's registry.
typedef enum close_code {
    CLOSE_NORMAL = 1000,
    CLOSE_GOING_AWAY = 1001,
    CLOSE_PROTOCOL_ERROR = 1002,
    CLOSE_UNSUPPORTED_DATA = 1003,
    /// Never sent: it stands for a close frame with no code.
    CLOSE_NO_STATUS = 1005,
    CLOSE_BAD_TEXT = 1007,
    CLOSE_POLICY_VIOLATION = 1008,
    CLOSE_TOO_BIG = 1009,
    CLOSE_INTERNAL_ERROR = 1011,
    CLOSE_TRY_AGAIN_LATER = 1013,
} close_code;

/// Starts as all zeros.
typedef struct websocket_reader {
    /// The payload of the last control frame.
    uint8_t control[WEBSOCKET_MAX_CONTROL_BYTES];
    uint8_t control_size;
    /// After WEBSOCKET_CLOSE or WEBSOCKET_FAULT: the code to answer with.
    uint16_t close_code;
    // The rest is private.
    uint8_t header[WEBSOCKET_MAX_HEADER_BYTES];
    uint8_t header_size, opcode;
    bool in_payload, is_final, in_message;
    uint64_t payload_size, payload_read, message_size;
} websocket_reader;

typedef enum websocket_event {
    WEBSOCKET_NEED_MORE, ///< The input is used up.
    WEBSOCKET_PIECE,     ///< `*piece` is the next of a binary message.
    WEBSOCKET_PING,
    WEBSOCKET_PONG,
    // After these the stream cannot be read further.
    WEBSOCKET_CLOSE,
    WEBSOCKET_FAULT, ///< `*error` says what the client did wrong.
} websocket_event;

/// Takes from the front of `*input`, and advances it.
websocket_event websocket_reader_next(websocket_reader *self, wire_bytes *input,
                                      message_piece *piece, wire_error *error);

#endif
