// Looks layers up by name, and suggests the nearest to one that is misspelt.
#include "world/layers.h"

#include <string.h>

#include "wire/guess.h"

enum {
    // One for each bit of a filter, less "default".
    MOST_NAMED_LAYERS = 31,
    LONGEST_NAME_BYTES = 255,
};

static const char default_name[] = "default";

// Returns 0 if no layer has that name.
static uint32_t bit_of(const world_layers *self, const char *name)
{
    if (strcmp(name, default_name) == 0)
        return 1;
    uint32_t bit = 2;
    for (size_t at = 0; at < self->size; at += strlen(self->names + at) + 1, bit <<= 1)
        if (strcmp(self->names + at, name) == 0)
            return bit;
    return 0;
}

static bool check_new_name(char *const *names, size_t index, wire_error *error)
{
    if (names[index][0] == '\0' || strlen(names[index]) > LONGEST_NAME_BYTES)
        return wire_fail(error, WIRE_CODE(INVALID), "must have from 1 to %d bytes",
                         LONGEST_NAME_BYTES);
    for (size_t i = 0; i < index; i++)
        if (strcmp(names[i], names[index]) == 0)
            return wire_fail(error, WIRE_CODE(NAME_TAKEN), "%s is already layers[%zu]",
                             wire_quote(names[i]).text, i);
    return true;
}

bool world_layers_load(world_layers *self, const Orrery__V1__Scene *scene, world_memory *memory,
                       wire_error *error)
{
    char names[MOST_NAMED_LAYERS * (LONGEST_NAME_BYTES + 1)];
    size_t size = 0;
    for (size_t i = 0, count = 0; i < scene->n_layers; i++) {
        const char *name = scene->layers[i];
        if (!check_new_name(scene->layers, i, error))
            return wire_error_in_field(error, "layers[%zu]", i);
        if (strcmp(name, default_name) == 0)
            continue;
        if (++count > MOST_NAMED_LAYERS) {
            wire_fail(error, WIRE_CODE(LIMIT), "is over the limit of %d layers beside \"%s\"",
                      MOST_NAMED_LAYERS, default_name);
            return wire_error_in_field(error, "layers[%zu]", i);
        }
        memcpy(names + size, name, strlen(name) + 1);
        size += strlen(name) + 1;
    }
    if (size == 0)
        return true;
    self->names = world_allocate(memory, size, error);
    self->size = size;
    return self->names && memcpy(self->names, names, size);
}

void world_layers_release(world_layers *self, world_memory *memory)
{
    world_release(memory, self->names, self->size);
}

static bool refuse_name(const world_layers *self, const char *name, wire_error *error)
{
    wire_guess guess = {.typed = name};
    wire_guess_consider(&guess, default_name);
    for (size_t at = 0; at < self->size; at += strlen(self->names + at) + 1)
        wire_guess_consider(&guess, self->names + at);
    wire_guess_refuse(&guess, WIRE_CODE(NO_SUCH_LAYER), "layer", error);
    if (self->size == 0)
        wire_fail(error, error->code, "%s (name the others in the scene's `layers`)",
                  error->message);
    return false;
}

bool world_read_layers(const world_layers *self, const char *field, char *const *names,
                       size_t count, uint32_t *bits, wire_error *error)
{
    if (count > 0)
        *bits = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bit = bit_of(self, names[i]);
        if (bit == 0)
            return refuse_name(self, names[i], error) ||
                   wire_error_in_field(error, "%s[%zu]", field, i);
        *bits |= bit;
    }
    return true;
}

bool world_read_filter(const world_layers *self, const Orrery__V1__Filter *filter, orr_filter *out,
                       wire_error *error)
{
    if (!filter)
        return true;
    *out = orr_default_body().filter;
    return world_read_layers(self, "filter.layers", filter->layers, filter->n_layers, &out->layers,
                             error) &&
           world_read_layers(self, "filter.ignores", filter->ignores, filter->n_ignores,
                             &out->ignores, error);
}
