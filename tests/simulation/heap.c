// The linker sends the program's calls to the allocator here, so that a leak fails its own seed
// even in a build with no sanitizer. What shared libraries allocate for themselves is not seen.
#include "simulation/heap.h"

#include <stdlib.h>
#include <string.h>

#include "simulation/trace.h"
#include "simulation/wrapped.h"

#define FIRST_CAPACITY 8

static wire_arena arena = {.limit_bytes = SIZE_MAX};
static long block_count;

wire_arena *heap_arena(void)
{
    return &arena;
}

void *heap_allocate(size_t count, size_t item_size)
{
    void *items = wire_arena_allocate(&arena, count, item_size);
    if (!items)
        abort();
    return memset(items, 0, count * item_size);
}

void *heap_grow(void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return heap_allocate(FIRST_CAPACITY, item_size);
    const bool is_full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    return is_full ? memcpy(heap_allocate(2 * count, item_size), items, count * item_size) : items;
}

void heap_start_run(void)
{
    block_count = 0;
}

void heap_end_run(void)
{
    wire_arena_release(&arena);
    require("leaks", block_count == 0, "%ld blocks were never freed", block_count);
}

// The allocator

WRAPPED(malloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(aligned_alloc);
WRAPPED(strdup);
WRAPPED(strndup);
WRAPPED(free);

static void *counted(void *block)
{
    block_count += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size)
{
    return counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    return block ? __real_realloc(block, size) : __wrap_malloc(size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return counted(__real_aligned_alloc(alignment, size));
}

char *__wrap_strdup(const char *text)
{
    return counted(__real_strdup(text));
}

char *__wrap_strndup(const char *text, size_t size)
{
    return counted(__real_strndup(text, size));
}

void __wrap_free(void *block)
{
    block_count -= block != NULL;
    __real_free(block);
}
