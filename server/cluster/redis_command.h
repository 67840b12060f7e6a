// Writes a command for Redis, and reads replies without trusting their shape.
#ifndef ORRERY_CLUSTER_REDIS_COMMAND_H
#define ORRERY_CLUSTER_REDIS_COMMAND_H

#include <hiredis.h>

#include "wire/error.h"

/// Start from all zeros. If memory runs out, the link refuses the command.
typedef struct redis_command {
    /// The arguments as they are sent, after room for the count that goes before them.
    char *bytes;
    size_t size, capacity, count;
    bool is_incomplete;
} redis_command;

void command_add_bytes(redis_command *self, const void *data, size_t size);

/// Null is the empty text.
void command_add(redis_command *self, const char *text);

void command_add_number(redis_command *self, uint64_t number);

/// From a list that ends in null.
redis_command command_of(const char *const *texts);
#define COMMAND_OF(...) command_of((const char *const[]){__VA_ARGS__, NULL})

/// Returns where in `bytes` the finished command starts.
size_t command_finish(redis_command *self);

// Each of these accepts null, and gives null or 0 for what is missing or of another type.

size_t reply_count(const redisReply *reply);
const redisReply *reply_at(const redisReply *reply, size_t index);
const char *reply_text(const redisReply *reply);

/// From a number or its text.
uint64_t reply_number(const redisReply *reply);

/// Whether it is an error whose first word is `code`.
bool reply_is_error(const redisReply *reply, const char *code);

#endif
