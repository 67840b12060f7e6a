// Commands are arrays of counted strings, so no argument is ever read as anything but bytes.
#include "cluster/redis_command.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Enough for a mark, any count, a line's end and a terminator.
#define HEAD_BYTES ((size_t)24)

static bool reserve(redis_command *self, size_t more)
{
    if (self->size == 0)
        self->size = HEAD_BYTES;
    if (!self->is_incomplete && self->size + more > self->capacity) {
        const size_t capacity = 2 * self->size + more + 8 * HEAD_BYTES;
        char *bytes = realloc(self->bytes, capacity);
        self->is_incomplete = !bytes;
        if (bytes) {
            self->bytes = bytes;
            self->capacity = capacity;
        }
    }
    return !self->is_incomplete;
}

void command_add_bytes(redis_command *self, const void *data, size_t size)
{
    if (!reserve(self, HEAD_BYTES + size + 2))
        return;
    self->size += (size_t)snprintf(self->bytes + self->size, HEAD_BYTES, "$%zu\r\n", size);
    if (size > 0)
        memcpy(self->bytes + self->size, data, size);
    self->size += size;
    self->bytes[self->size++] = '\r';
    self->bytes[self->size++] = '\n';
    self->count++;
}

void command_add(redis_command *self, const char *text)
{
    command_add_bytes(self, text, text ? strlen(text) : 0);
}

void command_add_number(redis_command *self, uint64_t number)
{
    char text[HEAD_BYTES];
    snprintf(text, sizeof text, "%" PRIu64, number);
    command_add(self, text);
}

redis_command command_of(const char *const *texts)
{
    redis_command command = {0};
    for (; *texts; texts++)
        command_add(&command, *texts);
    return command;
}

size_t command_finish(redis_command *self)
{
    char head[HEAD_BYTES];
    const size_t size = (size_t)snprintf(head, sizeof head, "*%zu\r\n", self->count);
    memcpy(self->bytes + HEAD_BYTES - size, head, size);
    return HEAD_BYTES - size;
}

size_t reply_count(const redisReply *reply)
{
    return reply && reply->type == REDIS_REPLY_ARRAY ? reply->elements : 0;
}

const redisReply *reply_at(const redisReply *reply, size_t index)
{
    return index < reply_count(reply) ? reply->element[index] : NULL;
}

const char *reply_text(const redisReply *reply)
{
    return reply && reply->type == REDIS_REPLY_STRING ? reply->str : NULL;
}

uint64_t reply_number(const redisReply *reply)
{
    if (reply && reply->type == REDIS_REPLY_INTEGER)
        return (uint64_t)reply->integer;
    const char *text = reply_text(reply);
    return text ? strtoull(text, NULL, 10) : 0;
}

bool reply_is_error(const redisReply *reply, const char *code)
{
    const size_t length = strlen(code);
    return reply && reply->type == REDIS_REPLY_ERROR && strncmp(reply->str, code, length) == 0 &&
           (reply->str[length] == ' ' || reply->str[length] == '\0');
}
