// The bytes that wait to be sent, and the requests that wait for their replies.
#include <stdlib.h>
#include <string.h>

#include "connection.h"

static size_t pending_count(const orr_client *client)
{
    return client->pending.size / sizeof(pending_request);
}

static bool queue_message(orr_client *client, const Orrery__V1__ClientMessage *message)
{
    wire_error *error = &client->request_error;
    if (client->input_closed)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "the connection has ended");
    size_t size = wire_framed_size(&message->base);
    if (client->output.size + client->pending.size + size > client->def.memory_limit_bytes)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "requests that wait would pass memory_limit_bytes, %zu",
                         client->def.memory_limit_bytes);
    uint8_t *space = queue_push(&client->output, size);
    if (!space)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    wire_frame_pack(&message->base, space);
    return true;
}

static void tell_transport(orr_client *client)
{
    if (client->transport)
        client->transport->output_ready(client->transport);
}

bool client_send(orr_client *client, const Orrery__V1__ClientMessage *message)
{
    if (!queue_message(client, message))
        return false;
    tell_transport(client);
    return true;
}

uint64_t client_request(orr_client *client, Orrery__V1__ClientMessage *message,
                        orr_client_request_kind kind, bool internal)
{
    message->has_sequence = true;
    message->sequence = client->last_sequence + 1;
    if (!queue_message(client, message))
        return 0;
    pending_request *request = queue_push(&client->pending, sizeof *request);
    if (!request) {
        client->output.size -= wire_framed_size(&message->base);
        wire_fail(&client->request_error, WIRE_CODE(LIMIT), "out of memory");
        return 0;
    }
    *request = (pending_request){.sequence = ++client->last_sequence,
                                 .end_offset = client->sent_bytes + client->output.size,
                                 .kind = kind,
                                 .internal = internal};
    client->unsent_requests++;
    tell_transport(client);
    return message->sequence;
}

static int compare_sequences(const void *a, const void *b)
{
    uint64_t left = ((const pending_request *)a)->sequence;
    uint64_t right = ((const pending_request *)b)->sequence;
    return (left > right) - (left < right);
}

bool client_take_pending(orr_client *client, uint64_t sequence, pending_request *request)
{
    pending_request *oldest = queue_front(&client->pending), key = {.sequence = sequence};
    size_t sent = pending_count(client) - client->unsent_requests;
    pending_request *found =
        sent > 0 ? bsearch(&key, oldest, sent, sizeof key, compare_sequences) : NULL;
    if (!found)
        return false;
    *request = *found;
    // Replies come nearly in order, so closing the gap from the front moves few.
    memmove(oldest + 1, oldest, (size_t)(found - oldest) * sizeof key);
    queue_pop(&client->pending, sizeof key);
    return true;
}

const void *orr_client_output(const orr_client *client, size_t *size)
{
    if (client->input_closed)
        *size = 0;
    else if (client->phase == PHASE_GREETING)
        *size = (size_t)(client->hello_bytes - client->sent_bytes);
    else
        *size = client->output.size;
    return queue_front(&client->output);
}

void orr_client_sent(orr_client *client, size_t size, uint64_t now_us)
{
    size_t offered;
    orr_client_output(client, &offered);
    size = size < offered ? size : offered;
    if (size == 0)
        return;
    queue_pop(&client->output, size);
    client->sent_bytes += size;
    if (client->phase == PHASE_GREETING)
        client->hello_sent_us = now_us;
    // A keep-alive may be stuck behind a large scene; while that moves, the server is there.
    else if (client->output.size > 0)
        client->awaiting = false;

    pending_request *requests = queue_front(&client->pending);
    for (; client->unsent_requests > 0; client->unsent_requests--) {
        pending_request *request = &requests[pending_count(client) - client->unsent_requests];
        if (request->end_offset > client->sent_bytes)
            break;
        request->sent_us = now_us;
    }
}
