// Keeps replies in a ring that grows to a bound, and their texts within a smaller one.
#include "room/reply_log.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 8
#define MAX_TEXT_BYTES (16 << 10)

static logged_reply *entry_at(const reply_log *self, uint32_t index)
{
    return &self->entries[(self->first + index) % self->capacity];
}

static void strip(reply_log *self, logged_reply *entry)
{
    self->text_bytes -= entry->text_size;
    free(entry->text);
    entry->text = NULL;
    entry->text_size = 0;
}

static void note_forgotten(reply_log *self, uint64_t sequence)
{
    if (sequence > self->forgotten_sequence)
        self->forgotten_sequence = sequence;
}

static void forget_oldest(reply_log *self)
{
    logged_reply *oldest = entry_at(self, 0);
    note_forgotten(self, oldest->sequence);
    strip(self, oldest);
    self->first = (self->first + 1) % self->capacity;
    self->count--;
    self->stripped_count -= self->stripped_count > 0;
}

static void try_to_grow(reply_log *self)
{
    const uint32_t capacity = self->capacity ? 2 * self->capacity : FIRST_CAPACITY;
    if (self->first != 0 || capacity > REPLY_LOG_KEPT)
        return;
    logged_reply *entries = realloc(self->entries, capacity * sizeof *entries);
    if (!entries)
        return;
    self->entries = entries;
    self->capacity = capacity;
}

/// Returns where the entry's text goes, or null if it is to have none.
static char *allocate_text(reply_log *self, logged_reply *entry, size_t size)
{
    if (size == 0 || size > MAX_TEXT_BYTES)
        return NULL;
    while (self->text_bytes + size > MAX_TEXT_BYTES)
        strip(self, entry_at(self, self->stripped_count++));
    entry->text = malloc(size);
    entry->text_size = entry->text ? (uint16_t)size : 0;
    self->text_bytes += entry->text_size;
    return entry->text;
}

static void keep_text(reply_log *self, logged_reply *entry, const char *const *lines, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(lines[i]) + 1;
    char *text = allocate_text(self, entry, size);
    for (size_t i = 0; text && i < count; i++) {
        const size_t line_size = strlen(lines[i]) + 1;
        memcpy(text, lines[i], line_size);
        text += line_size;
    }
}

/// Returns null if there is no memory for any.
static logged_reply *add_entry(reply_log *self, uint64_t sequence, uint64_t tick)
{
    if (self->count == self->capacity)
        try_to_grow(self);
    if (self->capacity == 0) {
        note_forgotten(self, sequence);
        return NULL;
    }
    if (self->count == self->capacity)
        forget_oldest(self);
    logged_reply *entry = entry_at(self, self->count++);
    *entry = (logged_reply){.sequence = sequence, .tick = tick};
    return entry;
}

void reply_log_add(reply_log *self, const room_request *answered)
{
    const Orrery__V1__Reply *reply = &answered->reply;
    logged_reply *entry = add_entry(self, reply->sequence, answered->tick);
    if (!entry)
        return;
    if (answered->refused) {
        const char *message = answered->error.message;
        entry->code = (uint16_t)answered->error.code;
        keep_text(self, entry, &message, 1);
        return;
    }
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_ID)
        entry->id = reply->id;
    keep_text(self, entry, (const char *const *)answered->warnings.lines, answered->warnings.count);
}

void reply_log_add_copy(reply_log *self, const logged_reply *original)
{
    logged_reply *entry = add_entry(self, original->sequence, original->tick);
    if (!entry)
        return;
    entry->id = original->id;
    entry->code = original->code;
    if (allocate_text(self, entry, original->text_size))
        memcpy(entry->text, original->text, original->text_size);
}

const logged_reply *reply_log_at(const reply_log *self, uint32_t index)
{
    return entry_at(self, index);
}

const logged_reply *reply_log_find(const reply_log *self, uint64_t sequence)
{
    for (uint32_t i = self->count; i-- > 0;)
        if (entry_at(self, i)->sequence == sequence)
            return entry_at(self, i);
    return NULL;
}

static void repeat_warnings(const logged_reply *reply, room_request *request)
{
    size_t count = 0;
    for (size_t i = 0; i < reply->text_size; i++)
        count += reply->text[i] == '\0';
    char **lines = wire_arena_allocate(&request->answer_arena, count, sizeof *lines);
    char *text = wire_arena_allocate(&request->answer_arena, reply->text_size, 1);
    if (!lines || !text)
        return;
    memcpy(text, reply->text, reply->text_size);
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        lines[i] = text;
    request->reply.warnings = lines;
    request->reply.n_warnings = count;
}

void reply_log_repeat(const logged_reply *reply, room_request *request)
{
    request->tick = reply->tick;
    request->refused = reply->code != 0;
    if (reply->id) {
        request->reply.result_case = ORRERY__V1__REPLY__RESULT_ID;
        request->reply.id = reply->id;
    }
    if (request->refused)
        wire_fail(&request->error, (Orrery__V1__ErrorCode)reply->code, "%s",
                  reply->text ? reply->text : "it was refused when it was first sent");
    else if (reply->text)
        repeat_warnings(reply, request);
}

void reply_log_release(reply_log *self)
{
    while (self->count > 0)
        forget_oldest(self);
    free(self->entries);
    *self = (reply_log){0};
}
