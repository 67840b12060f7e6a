// Reads a scene file's bytes, for the library to make sense of.
#include "scene_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "complain.h"

// Far above what a server takes, yet it stops an endless pipe from using up memory.
#define MAX_SCENE_MIB 512

// Returns 0 or an errno. The text gets a final NUL, which `size` does not count.
static int read_all(FILE *file, char **text, size_t *size)
{
    for (size_t capacity = 65536; capacity <= (size_t)MAX_SCENE_MIB << 20; capacity *= 2) {
        char *grown = realloc(*text, capacity + 1);
        if (!grown)
            return ENOMEM;
        *text = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        grown[*size] = '\0';
        if (*size < capacity)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

char *read_scene_file(const char *path, orr_client_room_def *def)
{
    bool piped = strcmp(path, "-") == 0;
    def->source = piped ? "standard input" : path;
    def->scene_bytes = 0;
    char *text = NULL;
    FILE *file = piped ? stdin : fopen(path, "rb");
    int error = file ? read_all(file, &text, &def->scene_bytes) : errno;
    if (file && !piped)
        fclose(file);
    if (error == 0) {
        def->scene = text;
        return text;
    }
    if (error == EFBIG)
        fail("%s: a scene file must be under %d MiB", def->source, MAX_SCENE_MIB);
    else
        fail("%s: %s", def->source, strerror(error));
    free(text);
    return NULL;
}
