// A channel that takes only as many bytes as a test lets it, with a WebSocket client at its end.
#ifndef ORRERY_TESTS_SERVER_FAKE_CHANNEL_H
#define ORRERY_TESTS_SERVER_FAKE_CHANNEL_H

#include "net/transport/channel.h"
#include "support/talker.h"

#define FAKE_CHANNEL_BYTES (1 << 18)
#define FAKE_CHANNEL_BUFFERS 16

typedef struct fake_channel {
    channel channel;
    bool reading, output_ended, closed;
    /// How many more bytes it will take. Use `fake_channel_let_read` to raise it.
    size_t window_bytes;
    /// Of the writes under way, uncopied, as in libuv. One with no base marks a write's end.
    uv_buf_t queued[FAKE_CHANNEL_BUFFERS];
    size_t queued_count;
    /// What the client has received and not yet used. A NUL follows.
    char received[FAKE_CHANNEL_BYTES];
    size_t received_size;

    // What `fake_channel_read_frames` has found.
    talker talker;
    size_t pong_count;
    char last_pong[126];
    unsigned close_code;
} fake_channel;

/// The caller frees it with `fake_channel_destroy`.
fake_channel *fake_channel_create(void);

void fake_channel_destroy(fake_channel *self);

/// Lets the client take this many more bytes: 0 to stall it, or SIZE_MAX for no end.
void fake_channel_let_read(fake_channel *self, size_t bytes);

/// The server must be reading.
void fake_channel_send(fake_channel *self, const void *bytes, size_t size);

/// Writes a masked frame of up to 125 bytes, and returns its size.
size_t write_client_frame(uint8_t *out, uint8_t first_byte, wire_bytes payload);

/// Uses up the whole frames that have been received. Messages go to the talker.
void fake_channel_read_frames(fake_channel *self);

#endif
