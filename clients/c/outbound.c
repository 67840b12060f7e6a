// The bytes that wait to be sent, and the requests that wait for their replies.
#include "outbound.h"

#include "reconnect.h"
#include "requests.h"

// A sequence's tag and varint, and a length's varint.
#define MAX_HEADER_BYTES 21
// A seat remembers this many replies, so no more may be in doubt when a connection drops.
#define MAX_UNANSWERED 1024

size_t client_pending_count(const orr_client *client)
{
    return client->pending.size / sizeof(pending_request);
}

bool client_has_pending(const orr_client *client, orr_client_request_kind kind)
{
    const pending_request *requests = queue_front(&client->pending);
    for (size_t i = 0; i < client_pending_count(client); i++)
        if (requests[i].kind == kind)
            return true;
    return false;
}

static void tell_transport(orr_client *client)
{
    if (client->transport)
        client->transport->output_ready(client->transport);
}

static bool out_of_memory(orr_client *client)
{
    return wire_fail(&client->request_error, WIRE_CODE(LIMIT), "out of memory");
}

bool client_send(orr_client *client, const Orrery__V1__ClientMessage *message)
{
    uint8_t *space = queue_push(&client->output, wire_framed_size(&message->base));
    if (!space)
        return out_of_memory(client);
    wire_frame_pack(&message->base, space);
    return true;
}

bool client_acknowledge(orr_client *client, uint64_t tick)
{
    Orrery__V1__Acknowledge taken = ORRERY__V1__ACKNOWLEDGE__INIT;
    taken.has_tick = true;
    taken.tick = tick;
    return client_send(client, &MESSAGE(ACKNOWLEDGE, acknowledge, &taken));
}

void client_hold_requests(orr_client *client)
{
    queue_release(&client->output);
    client->sent_bytes = client->unsent_requests = 0;
    client->held_requests = client_pending_count(client);
    client->join.awaited = false;
}

bool client_greet(orr_client *client)
{
    client_hold_requests(client);
    client->phase = PHASE_GREETING;
    client_note_life(client);
    Orrery__V1__Hello hello = ORRERY__V1__HELLO__INIT;
    hello.has_version = true;
    hello.version = PROTOCOL_VERSION;
    hello.token = client->token;
    hello.user = client->user;
    return client_send(client, &MESSAGE(HELLO, hello, &hello));
}

static size_t put_varint(uint8_t *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size++] = (uint8_t)value;
    return size;
}

// A message is its fields one after another, so the sequence goes in front of the rest.
static bool release(orr_client *client, pending_request *request)
{
    if (request->sequence == 0)
        request->sequence = request->number + client->sequence_offset;
    uint8_t field[MAX_HEADER_BYTES] = {1 << 3}, header[MAX_HEADER_BYTES];
    const size_t field_size = 1 + put_varint(field + 1, request->sequence);
    size_t header_size = put_varint(header, field_size + request->packed.size);
    memcpy(header + header_size, field, field_size);
    header_size += field_size;

    uint8_t *space = queue_push(&client->output, header_size + request->packed.size);
    if (!space)
        return false;
    memcpy(space, header, header_size);
    memcpy(space + header_size, request->packed.bytes, request->packed.size);
    request->end_offset = client->sent_bytes + client->output.size;
    client->held_requests--;
    client->unsent_requests++;
    client->join.awaited = request->kind == ORR_CLIENT_REQUEST_JOIN;
    return !client->join.awaited || client_acknowledge(client, 0);
}

void client_release_requests(orr_client *client)
{
    pending_request *requests = queue_front(&client->pending);
    while (client->held_requests > 0 && client->phase == PHASE_OPEN && !client->join.awaited &&
           client->join.step == JOIN_FREE &&
           client_pending_count(client) - client->held_requests < MAX_UNANSWERED)
        if (!release(client, &requests[client_pending_count(client) - client->held_requests]))
            client_end(client, ORR_CLIENT_LIMIT, "out of memory for requests");
}

static bool may_request(orr_client *client, size_t size)
{
    wire_error *error = &client->request_error;
    // What is still unread may say that the room has moved.
    if (client->phase >= PHASE_ENDING ||
        (client->input_closed && client->input.size == 0 && !client_redials(client)))
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "the connection has ended");
    return client->packed_bytes + client->pending.size + size <= client->def.memory_limit_bytes ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "requests that wait would pass memory_limit_bytes, %zu",
                     client->def.memory_limit_bytes);
}

uint64_t client_request(orr_client *client, Orrery__V1__ClientMessage *message,
                        orr_client_request_kind kind, bool internal)
{
    const size_t size = protobuf_c_message_get_packed_size(&message->base);
    if (!may_request(client, size))
        return 0;
    uint8_t *bytes = malloc(size);
    pending_request *request = bytes ? queue_push(&client->pending, sizeof *request) : NULL;
    if (!request) {
        free(bytes);
        return out_of_memory(client);
    }
    protobuf_c_message_pack(&message->base, bytes);
    *request = (pending_request){.number = ++client->last_number,
                                 .packed = {bytes, size},
                                 .kind = kind,
                                 .internal = internal};
    client->packed_bytes += size;
    client->held_requests++;
    client_release_requests(client);
    tell_transport(client);
    return client->last_number;
}

static int compare_sequences(const void *a, const void *b)
{
    uint64_t left = ((const pending_request *)a)->sequence;
    uint64_t right = ((const pending_request *)b)->sequence;
    return (left > right) - (left < right);
}

pending_request *client_find_pending(orr_client *client, uint64_t sequence)
{
    const pending_request key = {.sequence = sequence};
    size_t sent = client_pending_count(client) - client->unsent_requests - client->held_requests;
    return sent > 0
               ? bsearch(&key, queue_front(&client->pending), sent, sizeof key, compare_sequences)
               : NULL;
}

pending_request client_take_pending(orr_client *client, pending_request *request)
{
    pending_request *oldest = queue_front(&client->pending), taken = *request;
    const size_t before = (size_t)(request - oldest);
    const size_t from_end = client_pending_count(client) - before;
    if (from_end <= client->held_requests)
        client->held_requests--;
    else if (from_end <= client->held_requests + client->unsent_requests)
        client->unsent_requests--;
    // Replies come nearly in order, so closing the gap from the front moves few.
    memmove(oldest + 1, oldest, before * sizeof taken);
    queue_pop(&client->pending, sizeof taken);
    client->packed_bytes -= taken.packed.size;
    return taken;
}

const void *orr_client_output(const orr_client *client, size_t *size)
{
    *size = client->input_closed ? 0 : client->output.size;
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
        client_note_life(client);

    pending_request *requests = queue_front(&client->pending);
    const size_t released = client_pending_count(client) - client->held_requests;
    for (; client->unsent_requests > 0; client->unsent_requests--) {
        pending_request *request = &requests[released - client->unsent_requests];
        if (request->end_offset > client->sent_bytes)
            break;
        request->sent_us = now_us;
        request->was_sent = true;
    }
}
