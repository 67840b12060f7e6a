// Keeps a failed allocation from jansson's parser, which would take it for bad syntax, or drop a
// character of a long token and go on. The parse is left by a jump, so its memory is an arena's.
#include "wire/json_tree.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

#include "wire/json.h"

typedef struct parse {
    wire_arena *arena;
    jmp_buf way_out;
} parse;

// jansson's hooks take no argument of ours.
static _Thread_local parse *under_way;

static void *allocate(size_t size)
{
    if (!under_way)
        return malloc(size);
    void *block = wire_arena_allocate(under_way->arena, 1, size);
    if (!block)
        longjmp(under_way->way_out, 1);
    return block;
}

static void release(void *block)
{
    if (!under_way)
        free(block);
}

void wire_json_guard_allocator(void)
{
    json_set_alloc_funcs(allocate, release);
}

bool wire_json_tree_load(wire_json_tree *self, const char *text, size_t size, size_t flags,
                         json_error_t *failure)
{
    wire_json_tree_release(self);
    self->arena.limit_bytes = SIZE_MAX;
    parse started = {.arena = &self->arena};
    under_way = &started;
    if (setjmp(started.way_out) == 0)
        self->root = json_loadb(text, size, flags, failure);
    under_way = NULL;
    return self->root != NULL;
}

void wire_json_tree_release(wire_json_tree *self)
{
    if (self->arena.held_bytes == 0)
        json_decref(self->root);
    self->root = NULL;
    wire_arena_release(&self->arena);
}
