// What the files that build requests share.
#ifndef ORRERY_CLIENT_REQUESTS_H
#define ORRERY_CLIENT_REQUESTS_H

#include "connection.h"

/// Sends `payload` as the message's `field`, whose upper-case spelling is `KIND`.
#define REQUEST(client, KIND, field, payload)                                                      \
    client_request((client), &MESSAGE(KIND, field, payload), ORR_CLIENT_REQUEST_##KIND, false)

#define MESSAGE(KIND, field, payload)                                                              \
    ((Orrery__V1__ClientMessage){                                                                  \
        .base = PROTOBUF_C_MESSAGE_INIT(&orrery__v1__client_message__descriptor),                  \
        .request_case = ORRERY__V1__CLIENT_MESSAGE__REQUEST_##KIND,                                \
        .field = (payload)})

/// Points a repeated field at the caller's numbers, which are only read, if there are any.
#define SET_NUMBERS(message, field, count)                                                         \
    ((message).field = (double *)(field), (message).n_##field = (field) ? (count) : 0)

/// Copies a caller's definition, which may be an older and shorter one, over the defaults.
bool complete_def(orr_client *client, void *whole, size_t whole_size, size_t oldest_size,
                  const void *given);

/// With `size` 0, `text` is a C string. Returns null with `request_error` set.
void *read_json(orr_client *client, const ProtobufCMessageDescriptor *descriptor,
                const char *source, const char *text, size_t size, wire_arena *arena);

/// The name still belongs to `from`.
Orrery__V1__Ref make_ref(orr_client_ref from);

#endif
