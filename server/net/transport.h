// What lies between the logic of a connection and whatever carries its bytes.
//
// A transport never calls its connection from within one of the connection's calls to it.
#ifndef ORRERY_NET_TRANSPORT_H
#define ORRERY_NET_TRANSPORT_H

#include "room/shared_frame.h"
#include "wire/frame.h"

typedef struct hub hub;
typedef struct connection connection;

/// The most frames that one `try_write` is given.
#define TRANSPORT_MAX_FRAMES 256
/// Clients beyond the limit who may be in the middle of being told so.
#define MAX_REFUSED_CONNECTIONS 16

typedef struct transport {
    /// Writes as much as it can without waiting, and returns how many bytes that was.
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
} transport;

/// `peer` is for the log. Returns null if memory is out.
connection *connection_open(hub *owner, const transport *carrier, void *link, const char *peer);

void connection_on_bytes(connection *self, wire_bytes input);

void connection_on_written(connection *self);

/// The peer will send no more, but may still be reading.
void connection_on_input_ended(connection *self);

/// Closes the link at once, with no goodbye: it is broken, or memory is out.
void connection_drop(connection *self);

#endif
