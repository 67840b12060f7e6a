// Links between clients and the server, which lag, cut bytes apart, stall and break.
#ifndef ORRERY_TESTS_SIMULATION_NETWORK_H
#define ORRERY_TESTS_SIMULATION_NETWORK_H

#include "net/transport/transport.h"

/// One connection's. Its client reads what the server writes at once, unless it is stalled.
typedef struct wire {
    struct wire *next;
    void (*receive)(struct wire *self, wire_bytes bytes);
    /// The server has said all that it will.
    void (*finish)(struct wire *self);
    char name[24];
    /// Null once the server has closed it.
    connection *connection;
    /// Once set, its client has gone and hears nothing, though the server may still read it.
    bool is_lost;
    /// Whether the client has shut its sending side, and whether the server has noticed.
    bool is_shut, has_input_ended;
    bool is_reading;

    /// What the server has not read, and when it next can.
    uint8_t *unread;
    size_t unread_size;
    uint64_t arrival_ns;

    /// How many more bytes the client will take, until its luck next changes.
    size_t window_bytes;
    uint64_t change_ns;
    /// The frame that the server is in the middle of.
    shared_frame *partial;
    size_t partial_offset;
} wire;

/// `self` has its name and its two functions, and lasts as long as the run.
void network_connect(wire *self, hub *server);

void network_send(wire *self, const ProtobufCMessage *message);

/// Those that the server has not closed. Follow `next`.
wire *network_first(void);

void network_reset_all(void);

/// Returns false if it had nothing to do.
bool network_act(void);

#endif
