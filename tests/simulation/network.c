// The server's transport, and the bad luck of each link.
#include "simulation/network.h"

#include <stdlib.h>
#include <string.h>

#include "simulation/fate.h"
#include "simulation/trace.h"

/// As the real transport reads.
#define MAX_READ_BYTES 65536

static wire *first;

wire *network_first(void)
{
    return first;
}

// To the client

/// Returns how many bytes the client has taken.
static size_t deliver(wire *self, const shared_frame *frame, size_t offset)
{
    const size_t window_bytes = self->window_bytes;
    for (size_t i = 0; i < frame->piece_count; i++) {
        wire_bytes rest = frame->pieces[i];
        if (offset >= rest.size) {
            offset -= rest.size;
            continue;
        }
        rest = (wire_bytes){rest.data + offset, rest.size - offset};
        offset = 0;
        if (rest.size > self->window_bytes)
            rest.size = self->window_bytes;
        self->window_bytes -= rest.size;
        trace_fold(rest.data, rest.size);
        if (!self->is_lost)
            self->receive(self, rest);
    }
    return window_bytes - self->window_bytes;
}

static size_t try_write(void *link, shared_frame *const *frames, size_t count)
{
    size_t written = 0;
    for (size_t i = 0; i < count; i++)
        written += deliver(link, frames[i], 0);
    return written;
}

static bool write_rest(void *link, shared_frame *frame, size_t offset)
{
    wire *self = link;
    self->partial = frame;
    self->partial_offset = offset;
    return true;
}

static void go_on_writing(wire *self)
{
    self->partial_offset += deliver(self, self->partial, self->partial_offset);
    if (self->partial_offset < self->partial->size)
        return;
    shared_frame_release(self->partial);
    self->partial = NULL;
    connection_on_written(self->connection);
}

static void set_reading(void *link, bool reading)
{
    ((wire *)link)->is_reading = reading;
}

static void stop_pacing(void *link)
{
    (void)link;
}

static void end_output(void *link)
{
    wire *self = link;
    if (!self->is_lost)
        self->finish(self);
    self->is_shut |= !self->is_lost;
    self->is_lost = true;
}

static void close_wire(void *link)
{
    wire *self = link;
    say("%s is closed", self->name);
    // Otherwise the server has given up on a client that did not read.
    if (!self->partial)
        end_output(self);
    self->is_lost = true;
    self->connection = NULL;
    shared_frame_release(self->partial);
    free(self->unread);
    wire **at = &first;
    while (*at != self)
        at = &(*at)->next;
    *at = self->next;
}

void network_connect(wire *self, hub *server)
{
    static const transport fake = {try_write,  write_rest, set_reading, stop_pacing,
                                   end_output, close_wire, NULL,        NULL};
    tally(SAW_CONNECTION);
    self->next = first;
    first = self;
    self->is_reading = true;
    self->window_bytes = SIZE_MAX;
    self->change_ns = within_ms(200);
    self->connection = connection_open(server, &fake, self, self->name);
}

// To the server

static uint64_t after_lag(void)
{
    return within_ms(strikes(FAULT_LAG, 16) ? 300 : 2);
}

void network_send(wire *self, const ProtobufCMessage *message)
{
    if (self->is_shut || self->is_lost)
        return;
    if (self->unread_size == 0)
        self->arrival_ns = after_lag();
    uint8_t *unread = realloc(self->unread, self->unread_size + wire_framed_size(message));
    if (!unread)
        abort();
    self->unread = unread;
    self->unread_size += wire_frame_pack(message, unread + self->unread_size);
}

static void let_server_read(wire *self)
{
    static uint8_t read[MAX_READ_BYTES];
    size_t size = self->unread_size < sizeof read ? self->unread_size : sizeof read;
    if (size > 1 && strikes(FAULT_SPLITS, 6)) {
        tally(SAW_SPLIT);
        size = 1 + below((uint32_t)size - 1);
        self->arrival_ns = after_lag();
    }
    memcpy(read, self->unread, size);
    self->unread_size -= size;
    memmove(self->unread, self->unread + size, self->unread_size);
    trace_fold(read, size);
    connection_on_bytes(self->connection, (wire_bytes){read, size});
}

// Luck

static void reset(wire *self)
{
    self->is_lost = true;
    connection_drop(self->connection);
}

void network_reset_all(void)
{
    while (first)
        reset(first);
}

static void disconnect(wire *self)
{
    const event kind = ONE_OF(event, SAW_RESET, SAW_SILENT_LOSS, SAW_HALF_CLOSE);
    tally(kind);
    say("%s is %s", self->name,
        kind == SAW_RESET        ? "reset"
        : kind == SAW_HALF_CLOSE ? "half closed"
                                 : "lost");
    if (kind == SAW_RESET) {
        reset(self);
    } else if (kind == SAW_HALF_CLOSE) {
        self->is_shut = true;
    } else {
        // What it has sent may arrive after it has come back on another link.
        self->is_lost = true;
        self->arrival_ns = within_ms(300);
        self->change_ns = within_ms(1500);
    }
}

static void change_luck(wire *self)
{
    self->change_ns = within_ms(200);
    self->window_bytes = SIZE_MAX;
    if (self->is_lost) {
        reset(self);
    } else if (!self->is_shut && strikes(FAULT_DISCONNECTS, 24)) {
        disconnect(self);
    } else if (strikes(FAULT_STALLS, 12)) {
        tally(SAW_STALL);
        self->window_bytes = below(400);
        if (one_in(3))
            self->change_ns = within_ms(2000);
        say("%s stalls", self->name);
    }
}

static bool act(wire *self)
{
    if (self->partial && self->window_bytes > 0) {
        go_on_writing(self);
    } else if (self->is_reading && self->unread_size > 0 && is_due(self->arrival_ns)) {
        let_server_read(self);
    } else if (self->is_reading && self->unread_size == 0 && self->is_shut &&
               !self->has_input_ended) {
        self->has_input_ended = true;
        connection_on_input_ended(self->connection);
    } else if (is_due(self->change_ns)) {
        change_luck(self);
    } else {
        return false;
    }
    return true;
}

bool network_act(void)
{
    wire *each = first;
    while (each && !act(each))
        each = each->next;
    return each != NULL;
}
