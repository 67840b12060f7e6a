// For libFuzzer: changes that leave JSON well formed, and so get past its parser.
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "support/random.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
// NOLINTEND(readability-identifier-naming)

typedef struct text {
    uint8_t *data;
    size_t size, max_size;
} text;

static const char *const numbers[] = {
    "0",    "-0.0", "1",   "-1",  "2",    "3",    "0.5",   "0.001", "1e-7", "1e-30",      "5e-324",
    "3.15", "64",   "255", "999", "-999", "3999", "65536", "1e9",   "1e30", "4294967295", "1e308",
};

static void replace(text *self, size_t start, size_t end, const void *with, size_t length)
{
    if (self->size - (end - start) + length > self->max_size)
        return;
    memmove(self->data + start + length, self->data + end, self->size - end);
    memmove(self->data + start, with, length);
    self->size += length - (end - start);
}

static bool is_in_number(uint8_t byte)
{
    return isdigit(byte) || byte == '-' || byte == '.' || byte == 'e';
}

static void change_next_number(text *self, size_t start, const char *number)
{
    while (start < self->size && !isdigit(self->data[start]))
        start++;
    size_t end = start;
    while (end < self->size && is_in_number(self->data[end]))
        end++;
    while (start > 0 && is_in_number(self->data[start - 1]))
        start--;
    replace(self, start, end, number, strlen(number));
}

static size_t line_start(const text *self, size_t at)
{
    while (at > 0 && self->data[at - 1] != '\n')
        at--;
    return at;
}

/// Removes the line at `at`, or else copies it to the line at `to`.
static void change_line(text *self, size_t at, size_t to, bool removes)
{
    uint8_t line[1024];
    const size_t start = line_start(self, at);
    const uint8_t *last = memchr(self->data + start, '\n', self->size - start);
    const size_t length = last ? (size_t)(last - self->data) + 1 - start : 0;
    if (length > sizeof line)
        return;
    memcpy(line, self->data + start, length);
    if (removes)
        replace(self, start, start + length, line, 0);
    else
        replace(self, line_start(self, to), line_start(self, to), line, length);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    const uint32_t choice = random_below(&state, 8);
    if (size == 0 || size > max_size || choice < 2)
        return LLVMFuzzerMutate(data, size, max_size);
    text changed = {data, size, max_size};
    const size_t at = random_below(&state, (uint32_t)size);
    if (choice < 6)
        change_next_number(&changed, at,
                           numbers[random_below(&state, sizeof numbers / sizeof *numbers)]);
    else
        change_line(&changed, at, random_below(&state, (uint32_t)size), choice == 6);
    return changed.size;
}
