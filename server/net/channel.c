// Writes shared frames to a channel without copying them.
#include "net/channel.h"

#include <stdlib.h>

size_t channel_list_frame(const shared_frame *frame, size_t offset, uv_buf_t *buffers, size_t room)
{
    size_t count = 0;
    for (size_t i = 0; i < frame->piece_count && count < room; i++) {
        const wire_bytes piece = frame->pieces[i];
        const size_t skipped = offset < piece.size ? offset : piece.size;
        offset -= skipped;
        if (skipped < piece.size)
            buffers[count++] = channel_buffer(piece.data + skipped, piece.size - skipped);
    }
    return count;
}

bool channel_write_frame(channel *self, wire_bytes head, const shared_frame *frame, size_t offset)
{
    uv_buf_t *buffers = malloc((1 + frame->piece_count) * sizeof *buffers);
    if (!buffers)
        return false;
    size_t count = 0;
    if (head.size > 0)
        buffers[count++] = channel_buffer(head.data, head.size);
    count += channel_list_frame(frame, offset, buffers + count, frame->piece_count);
    const bool started = self->calls->write(self, buffers, count);
    free(buffers);
    return started;
}
