// Writes shared frames to a channel without copying them.
#include "net/transport/channel.h"

#include <stdlib.h>

size_t channel_list_frame(const shared_frame *frame, size_t offset, uv_buf_t *buffers, size_t room)
{
    size_t count = 0;
    for (size_t i = 0; i < frame->piece_count && count < room; i++) {
        const wire_bytes part = frame->pieces[i];
        const size_t skipped = offset < part.size ? offset : part.size;
        offset -= skipped;
        if (skipped < part.size)
            buffers[count++] = channel_buffer(part.data + skipped, part.size - skipped);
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
