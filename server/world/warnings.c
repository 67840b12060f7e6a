// Collects what a world has to say about a scene or a command that it has accepted.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world/world_private.h"

enum {
    // A level may have the same fault a thousand times. The last line counts the rest.
    MOST_LINES = 16,
    LINE_BYTES = 192,
};

typedef struct warning_block {
    char *lines[MOST_LINES];
    char texts[MOST_LINES][LINE_BYTES];
    size_t total;
} warning_block;

// With no memory for it a warning is lost, which changes nothing else.
static void warn(world *self, const char *field, const char *cause)
{
    world_warnings *list = &self->warnings;
    // The block starts with its lines.
    warning_block *block = list->lines ? (warning_block *)list->lines : calloc(1, sizeof *block);
    if (!block)
        return;
    list->lines = block->lines;
    if (++block->total > MOST_LINES) {
        snprintf(block->texts[MOST_LINES - 1], LINE_BYTES, "and %zu more warnings",
                 block->total - (MOST_LINES - 1));
        return;
    }
    char *text = block->lines[list->count] = block->texts[list->count];
    list->count++;
    const world_place *at = &self->place;
    const int used = at->list ? snprintf(text, LINE_BYTES, "%s[%zu].", at->list, at->index) : 0;
    snprintf(text + used, LINE_BYTES - (size_t)used, "%s%s%s: %s", at->action ? at->action : "",
             at->action ? "." : "", field, cause);
}

void world_warn_of_shape(world *self, const Orrery__V1__Body *body, const stored_geometry *geometry,
                         const char *field)
{
    if (!geometry || geometry->field != ORRERY__V1__SHAPE__GEOMETRY_MESH ||
        body->motion != ORRERY__V1__MOTION__MOTION_DYNAMIC)
        return;
    char path[LINE_BYTES / 4];
    snprintf(path, sizeof path, "%s.mesh", field);
    warn(self, path, "the body is dynamic, so the mesh's convex hull is used");
}

world_warnings world_take_warnings(world *self)
{
    const world_warnings taken = self->warnings;
    self->warnings = (world_warnings){0};
    return taken;
}

void world_warnings_release(world_warnings *self)
{
    free(self->lines);
    *self = (world_warnings){0};
}

void world_restore_warnings(world *self, world_warnings warnings)
{
    world_warnings_release(&self->warnings);
    self->warnings = warnings;
}
