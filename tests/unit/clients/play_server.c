// Plays the server's part for a client's core, with messages written as JSON and a clock of its
// own.
#include "play_server.h"

#include <stdio.h>
#include <string.h>

#include "wire/decode.h"
#include "wire/json.h"

uint64_t clock_us;

static void swap_quotes(char *text, char from, char to)
{
    for (; *text; text++)
        if (*text == from)
            *text = to;
}

void append_message(wire_text *stream, const char *json)
{
    static char text[65536];
    assert_in_range(snprintf(text, sizeof text, "%s", json), 0, sizeof text - 1);
    swap_quotes(text, '\'', '"');
    wire_arena arena = {.limit_bytes = 1 << 24};
    wire_error error;
    const ProtobufCMessage *message = wire_json_read(&orrery__v1__server_message__descriptor,
                                                     "test", text, strlen(text), &arena, &error);
    if (!message)
        fail_msg("%s in %s", error.message, text);
    assert_true(stream->size + wire_framed_size(message) <= sizeof stream->bytes);
    stream->size += wire_frame_pack(message, stream->bytes + stream->size);
    wire_arena_release(&arena);
}

void say(orr_client *client, const char *format, ...)
{
    static char json[65536];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(json, sizeof json, format, arguments);
    va_end(arguments);
    static wire_text stream;
    stream.size = 0;
    append_message(&stream, json);
    orr_client_receive(client, stream.bytes, stream.size, clock_us);
}

const char *hear(orr_client *client)
{
    static char heard[65536];
    heard[0] = '\0';
    FILE *out = fmemopen(heard, sizeof heard, "w");
    wire_bytes input, frame;
    input.data = orr_client_output(client, &input.size);
    size_t size = input.size;
    wire_reader reader = {.limit_bytes = size};
    while (wire_reader_next(&reader, &input, &frame) == WIRE_READ_FRAME) {
        wire_arena arena = {.limit_bytes = 1 << 24};
        wire_error error;
        ProtobufCMessage *message;
        assert_int_equal(wire_decode(&orrery__v1__client_message__descriptor, frame, WIRE_STRICT,
                                     &arena, &message, &error),
                         WIRE_DECODED);
        assert_true(wire_json_write(out, message));
        wire_arena_release(&arena);
    }
    wire_reader_release(&reader);
    fclose(out);
    orr_client_sent(client, size, clock_us);
    swap_quotes(heard, '"', '\'');
    return heard;
}

const orr_client_event *expect_event(orr_client *client, orr_client_event_kind kind)
{
    const orr_client_event *event = orr_client_poll(client, clock_us);
    if (!event || event->kind != kind)
        fail_msg("expected event %d, got %d %s", kind, event ? event->kind : 0,
                 event ? event->message : "");
    return event;
}

orr_client_event_kind drain(orr_client *client)
{
    orr_client_event_kind last = 0;
    for (const orr_client_event *event; (event = orr_client_poll(client, clock_us));)
        last = event->kind;
    return last;
}

void expect_end(orr_client *client, orr_client_status status, const char *message_part)
{
    const orr_client_event *event;
    do
        event = orr_client_poll(client, clock_us);
    while (event && event->kind != ORR_CLIENT_EVENT_DISCONNECTED);
    if (!event || event->status != status || !strstr(event->message, message_part))
        fail_msg("expected an end with %d and '%s', got %d and '%s'", status, message_part,
                 event ? event->status : 0, event ? event->message : "no end");
    assert_null(orr_client_poll(client, clock_us));
    orr_client_destroy(client);
}

orr_client *connected_client(const orr_client_def *def)
{
    orr_client_def once = def ? *def : orr_default_client();
    once.reconnect_for_us = 0;
    if (!def)
        once.interpolation_delay_us = 100000;
    return welcomed_client(&once);
}

orr_client *welcomed_client(const orr_client_def *def)
{
    clock_us = 0;
    orr_client *client = orr_client_create(def);
    assert_non_null(client);
    hear(client);
    say(client, "{'welcome':{'version':1}}");
    expect_event(client, ORR_CLIENT_EVENT_CONNECTED);
    return client;
}

orr_client *joined_client(const orr_client_def *def)
{
    orr_client *client = connected_client(def);
    orr_client_join_def join = orr_default_client_join("yard", ORR_CLIENT_ROLE_PLAYER);
    assert_int_equal(orr_client_join(client, &join), 1);
    hear(client);
    say(client, "{'reply':{'sequence':1,'joined':{'room':{'name':'yard','tick_rate':60},"
                "'snapshot_rate':30}}}");
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_REPLY)->status, ORR_CLIENT_OK);
    return client;
}
