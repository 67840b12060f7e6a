// Encodes a test's requests, and files what the server sends back.
#include "support/talker.h"

#include <stdlib.h>
#include <string.h>

#include "support/test.h"
#include "wire/decode.h"
#include "wire/json.h"

#define EVENT(name) ORRERY__V1__SERVER_MESSAGE__EVENT_##name

static void *resize(void *block, size_t size)
{
    block = realloc(block, size);
    if (!block)
        abort();
    return block;
}

// Receiving

static void file_reply(talker *self, const reply *answer)
{
    assert_in_range(answer->sequence, 1, self->sequence);
    if (self->sequence >= self->reply_capacity) {
        const size_t capacity = 2 * self->sequence;
        self->replies = resize(self->replies, capacity * sizeof *self->replies);
        self->reply_to = resize(self->reply_to, capacity * sizeof *self->reply_to);
        while (self->reply_capacity < capacity)
            self->reply_to[self->reply_capacity++] = NULL;
    }
    assert_null(self->reply_to[answer->sequence]);
    if (answer->result_case == ORRERY__V1__REPLY__RESULT_JOINED && answer->joined->precision)
        view_expect_compact(&self->view, answer->joined->precision);
    self->reply_to[answer->sequence] = self->replies[self->reply_count++] = answer;
}

static const Orrery__V1__ServerMessage *decode(wire_bytes frame, wire_arena *arena)
{
    ProtobufCMessage *message = NULL;
    wire_error error;
    arena->limit_bytes = SIZE_MAX;
    if (wire_decode(&orrery__v1__server_message__descriptor, frame, WIRE_STRICT, arena, &message,
                    &error) != WIRE_DECODED)
        fail_msg("the server sent a bad message: %s", error.message);
    return (const Orrery__V1__ServerMessage *)message;
}

static void file_message(talker *self, wire_bytes frame)
{
    assert_null(self->goodbye);
    // Snapshots are many, so only the last is kept. A frame's first byte has its field's number.
    if (frame.size > 0 && frame.data[0] >> 3 == EVENT(SNAPSHOT)) {
        wire_arena_release(&self->snapshot_arena);
        const Orrery__V1__ServerMessage *message = decode(frame, &self->snapshot_arena);
        if (self->on_message)
            self->on_message(self, message);
        self->snapshot = message->snapshot;
        view_apply(&self->view, self->snapshot);
        if (self->on_snapshot)
            self->on_snapshot(self, self->snapshot);
        return;
    }
    const Orrery__V1__ServerMessage *message = decode(frame, &self->kept);
    if (self->on_message)
        self->on_message(self, message);
    switch (message->event_case) {
    case EVENT(WELCOME):
        self->welcome = message->welcome;
        break;
    case EVENT(REPLY):
        file_reply(self, message->reply);
        break;
    case EVENT(ROOM_CLOSED):
        self->room_closed = message->room_closed;
        break;
    case EVENT(PROBE):
        self->probes++;
        break;
    case EVENT(APPLIED):
        self->applied = message->applied;
        break;
    case EVENT(ROSTER_EVENT):
    case EVENT(GAME_MESSAGE):
        break;
    default:
        assert_int_equal(message->event_case, EVENT(GOODBYE));
        self->goodbye = message->goodbye->reason;
    }
}

void talker_receive(talker *self, wire_bytes bytes)
{
    self->reader.limit_bytes = SIZE_MAX;
    wire_bytes frame;
    wire_read_result result;
    while ((result = wire_reader_next(&self->reader, &bytes, &frame)) == WIRE_READ_FRAME)
        file_message(self, frame);
    assert_int_equal(result, WIRE_READ_NEED_MORE);
}

void talker_release(talker *self)
{
    wire_reader_release(&self->reader);
    wire_arena_release(&self->kept);
    wire_arena_release(&self->snapshot_arena);
    view_release(&self->view);
    free(self->replies);
    free(self->reply_to);
}

// Sending

ProtobufCMessage *read_test_json(const ProtobufCMessageDescriptor *descriptor, const char *text,
                                 wire_arena *arena)
{
    const size_t size = strlen(text);
    char *json = resize(NULL, size + 1);
    for (size_t i = 0; i <= size; i++)
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    wire_error error;
    arena->limit_bytes = SIZE_MAX;
    ProtobufCMessage *message = wire_json_read(descriptor, "test", json, size, arena, &error);
    free(json);
    if (!message)
        fail_msg("%s", error.message);
    return message;
}

__attribute__((format(printf, 2, 0))) static Orrery__V1__ClientMessage *
compose(talker *self, const char *format, va_list arguments)
{
    char text[4096] = "{";
    const int size = vsnprintf(text + 1, sizeof text - 2, format, arguments);
    assert_in_range(size, 0, sizeof text - 3);
    text[size + 1] = '}';
    return (Orrery__V1__ClientMessage *)read_test_json(&orrery__v1__client_message__descriptor,
                                                       text, &self->kept);
}

Orrery__V1__ClientMessage *talker_compose(talker *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Orrery__V1__ClientMessage *message = compose(self, format, arguments);
    va_end(arguments);
    return message;
}

uint64_t talker_tell(talker *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Orrery__V1__ClientMessage *message = compose(self, format, arguments);
    va_end(arguments);
    return talker_send(self, message);
}

const reply *talker_try(talker *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Orrery__V1__ClientMessage *message = compose(self, format, arguments);
    va_end(arguments);
    return talker_reply(self, talker_send(self, message));
}

wire_bytes talker_frame(talker *self, Orrery__V1__ClientMessage *message)
{
    Orrery__V1__ClientMessage numbered = *message;
    if (!message->has_sequence &&
        message->request_case != ORRERY__V1__CLIENT_MESSAGE__REQUEST_HELLO &&
        message->request_case != ORRERY__V1__CLIENT_MESSAGE__REQUEST_ACKNOWLEDGE) {
        numbered.has_sequence = true;
        numbered.sequence = ++self->sequence;
    }
    uint8_t *data = resize(NULL, wire_framed_size(&numbered.base));
    return (wire_bytes){data, wire_frame_pack(&numbered.base, data)};
}

uint64_t talker_send(talker *self, Orrery__V1__ClientMessage *message)
{
    const wire_bytes frame = talker_frame(self, message);
    self->send(self, frame);
    free((void *)frame.data);
    return self->sequence;
}

// Waiting and checking

static void wait_for_more(talker *self, const char *awaited)
{
    if (!self->wait(self))
        fail_msg("%s never came; goodbye: %s", awaited,
                 self->goodbye ? self->goodbye->message : "none");
}

const reply *talker_reply(talker *self, uint64_t sequence)
{
    while (sequence >= self->reply_capacity || !self->reply_to[sequence])
        wait_for_more(self, "the reply");
    return self->reply_to[sequence];
}

const reply *expect_success(const reply *answer)
{
    if (answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR)
        fail_msg("refused: %s", answer->error->message);
    return answer;
}

void expect_error(const Orrery__V1__Error *error, Orrery__V1__ErrorCode code, const char *words)
{
    if (!error)
        fail_msg("expected error %d with \"%s\", got none", code, words);
    else if (error->code != code || !strstr(error->message, words))
        fail_msg("expected error %d with \"%s\", got %d: %s", code, words, error->code,
                 error->message);
}

void expect_refusal(const reply *answer, Orrery__V1__ErrorCode code, const char *words)
{
    const bool refused = answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR;
    expect_error(refused ? answer->error : NULL, code, words);
}

void talker_greet(talker *self)
{
    tell(self, "'hello': {'version': 1}");
    while (!self->welcome)
        wait_for_more(self, "the welcome");
}

void talker_await_snapshot(talker *self, uint64_t count)
{
    while (self->view.snapshots <= count)
        wait_for_more(self, "the snapshot");
}

void talker_await_tick(talker *self, uint64_t tick)
{
    while (self->view.snapshots == 0 || self->view.tick < tick)
        wait_for_more(self, "the tick");
}

void talker_expect_goodbye(talker *self, Orrery__V1__ErrorCode code, const char *words)
{
    while (self->wait(self))
        continue;
    expect_error(self->goodbye, code, words);
}
