// What lies between the logic of a connection and whatever carries its bytes.
//
// A transport never calls its connection from within one of the connection's calls to it.
#ifndef ORRERY_NET_TRANSPORT_H
#define ORRERY_NET_TRANSPORT_H

#include "room/shared_frame.h"
#include "wire/error.h"
#include "wire/frame.h"

typedef struct hub hub;
typedef struct connection connection;

/// The most frames that one `try_write` is given.
#define TRANSPORT_MAX_FRAMES 256
/// Clients beyond the limit who may be in the middle of being told so.
#define MAX_REFUSED_CONNECTIONS 16

/// The next bytes of a message, which may be none.
typedef struct message_piece {
    /// The message's length, as far as its fragments have declared it, and whether that is all.
    uint64_t known_length;
    bool length_is_final;
    bool ends_fragment;
    size_t size;
    uint8_t bytes[4096];
} message_piece;

typedef enum unframed {
    UNFRAMED_NOTHING, ///< The input is used up.
    UNFRAMED_PIECE,
    UNFRAMED_CONTROL, ///< A frame that was for the transport itself.
    UNFRAMED_END,     ///< The client has asked to close.
    UNFRAMED_FAULT,   ///< The error says what the client did wrong.
} unframed;

typedef struct transport {
    /// Writes as much as it can of one or more frames without waiting, and returns how many bytes
    /// that was.
    size_t (*try_write)(void *link, shared_frame *const *frames, size_t count);
    /// Takes over a reference to a frame, writes it from `offset` as room allows, and then calls
    /// `connection_on_written`. Returns false if the link is broken.
    bool (*write_rest)(void *link, shared_frame *frame, size_t offset);
    void (*set_reading)(void *link, bool reading);
    /// Only last words are left to write: buffer all that can be buffered.
    void (*stop_pacing)(void *link);
    /// Tells the peer that no more will come. Reading goes on.
    void (*end_output)(void *link);
    /// The last call in either direction.
    void (*close)(void *link);

    // A transport with frames of its own has these two. Otherwise messages have length prefixes.

    /// Takes from the front of what the transport gave to `connection_on_bytes`, when the
    /// connection is ready for it.
    unframed (*unframe)(void *link, wire_bytes *input, message_piece *part, wire_error *error);
    /// The connection will end with a goodbye for this reason.
    void (*note_goodbye)(void *link, Orrery__V1__ErrorCode reason);
} transport;

/// `peer` is for the log. Returns null if memory is out. A server that is full or stopping may
/// `close` the link before this returns.
connection *connection_open(hub *owner, const transport *carrier, void *link, const char *peer);

void connection_on_bytes(connection *self, wire_bytes input);

void connection_on_written(connection *self);

/// The peer will send no more, but may still be reading.
void connection_on_input_ended(connection *self);

/// Closes the link at once, with no goodbye: it is broken, or memory is out.
void connection_drop(connection *self);

#endif
