// Holds the server to the rules of a channel, and its frames to RFC 6455, section 5.2.
#include "fake_channel.h"

#include <stdlib.h>
#include <string.h>

#include "support/test.h"

static size_t carry(fake_channel *self, uv_buf_t buffer)
{
    const size_t size = buffer.len < self->window_bytes ? buffer.len : self->window_bytes;
    assert_true(self->received_size + size < FAKE_CHANNEL_BYTES);
    memcpy(self->received + self->received_size, buffer.base, size);
    self->received_size += size;
    self->received[self->received_size] = '\0';
    self->window_bytes -= size;
    return size;
}

static size_t try_write(channel *link, const uv_buf_t *buffers, size_t count)
{
    fake_channel *self = (fake_channel *)link;
    assert_false(self->output_ended);
    size_t written = 0;
    for (size_t i = 0; i < count && self->queued_count == 0; i++)
        written += carry(self, buffers[i]);
    return written;
}

static bool write_all(channel *link, const uv_buf_t *buffers, size_t count)
{
    fake_channel *self = (fake_channel *)link;
    assert_false(self->output_ended);
    assert_true(self->queued_count + count < FAKE_CHANNEL_BUFFERS);
    for (size_t i = 0; i <= count; i++)
        self->queued[self->queued_count++] = i < count ? buffers[i] : channel_buffer(NULL, 0);
    return true;
}

static void set_reading(channel *link, bool reading)
{
    ((fake_channel *)link)->reading = reading;
}

static void stop_pacing(channel *link)
{
    (void)link;
}

static void end_output(channel *link)
{
    fake_channel *self = (fake_channel *)link;
    assert_int_equal(self->queued_count, 0);
    self->output_ended = true;
}

static void close_link(channel *link)
{
    fake_channel *self = (fake_channel *)link;
    assert_false(self->closed);
    self->closed = self->output_ended = true;
    self->reading = false;
    self->queued_count = 0;
}

fake_channel *fake_channel_create(void)
{
    static const channel_calls calls = {try_write,   write_all,  set_reading,
                                        stop_pacing, end_output, close_link};
    fake_channel *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->channel.calls = &calls;
    self->reading = true;
    self->window_bytes = SIZE_MAX;
    return self;
}

void fake_channel_destroy(fake_channel *self)
{
    assert_true(self->closed);
    talker_release(&self->talker);
    free(self);
}

void fake_channel_let_read(fake_channel *self, size_t bytes)
{
    self->window_bytes = bytes;
    while (self->queued_count > 0) {
        const uv_buf_t first = self->queued[0];
        const size_t carried = first.base ? carry(self, first) : 0;
        if (carried < first.len) {
            self->queued[0] = channel_buffer(first.base + carried, first.len - carried);
            return;
        }
        memmove(self->queued, self->queued + 1, --self->queued_count * sizeof first);
        if (!first.base)
            self->channel.events->on_written(self->channel.user);
    }
}

void fake_channel_send(fake_channel *self, const void *bytes, size_t size)
{
    assert_true(self->reading);
    self->channel.events->on_bytes(self->channel.user, (wire_bytes){bytes, size});
}

// WebSocket frames

size_t write_client_frame(uint8_t *out, uint8_t first_byte, wire_bytes payload)
{
    assert_in_range(payload.size, 0, 125);
    const uint8_t header[] = {first_byte, (uint8_t)(0x80 | payload.size), 0x37, 0xfa, 0x21, 0x3d};
    memcpy(out, header, sizeof header);
    for (size_t i = 0; i < payload.size; i++)
        out[sizeof header + i] = payload.data[i] ^ header[2 + i % 4];
    return sizeof header + payload.size;
}

static void take_frame(fake_channel *self, uint8_t first_byte, wire_bytes payload)
{
    assert_int_equal(self->close_code, 0);
    if (first_byte == 0x88) {
        assert_int_equal(payload.size, 2);
        self->close_code = payload.data[0] * 256U + payload.data[1];
    } else if (first_byte == 0x8a) {
        assert_in_range(payload.size, 0, 125);
        memcpy(self->last_pong, payload.data, payload.size);
        self->last_pong[payload.size] = '\0';
        self->pong_count++;
    } else {
        assert_int_equal(first_byte, 0x82);
        // The talker wants a varint first.
        for (size_t left = payload.size; left > 0; left >>= 7) {
            const uint8_t byte = (uint8_t)(left % 128 + (left >= 128 ? 128 : 0));
            talker_receive(&self->talker, (wire_bytes){&byte, 1});
        }
        talker_receive(&self->talker, payload);
    }
}

void fake_channel_read_frames(fake_channel *self)
{
    const uint8_t *bytes = (const uint8_t *)self->received;
    while (self->received_size >= 2) {
        assert_in_range(bytes[1], 0, 127);
        const size_t header_size = bytes[1] == 127 ? 10 : bytes[1] == 126 ? 4 : 2;
        if (self->received_size < header_size)
            return;
        size_t size = header_size == 2 ? bytes[1] : 0;
        for (size_t i = 2; i < header_size; i++)
            size = size * 256 + bytes[i];
        assert_int_equal(header_size, size < 126 ? 2 : size < 65536 ? 4 : 10);
        if (self->received_size < header_size + size)
            return;
        take_frame(self, bytes[0], (wire_bytes){bytes + header_size, size});
        self->received_size -= header_size + size;
        memmove(self->received, bytes + header_size + size, self->received_size);
    }
}
