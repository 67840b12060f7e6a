// Finds the key in a file as editors and shells save it.
#include "token/secret.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "wire/text.h"

static bool starts_with(const token_key *file, const char *mark)
{
    return file->size >= strlen(mark) && memcmp(file->bytes, mark, strlen(mark)) == 0;
}

// Only ASCII, which covers hex and base64, and which random bytes will not pass for.
static bool narrow_utf16(const token_key *file, size_t low_byte, token_key *text)
{
    for (size_t at = 2; at + 1 < file->size; at += 2) {
        if (file->bytes[at + 1 - low_byte] != 0)
            return false;
        text->bytes[text->size++] = file->bytes[at + low_byte];
    }
    return file->size % 2 == 0;
}

/// Returns false if the file is not text.
static bool read_text(const token_key *file, token_key *text)
{
    text->size = 0;
    if (starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")) {
        if (!narrow_utf16(file, file->bytes[0] == 0xfe, text))
            return false;
    } else {
        const size_t mark_size = starts_with(file, "\xef\xbb\xbf") ? 3 : 0;
        text->size = file->size - mark_size;
        memcpy(text->bytes, file->bytes + mark_size, text->size);
    }
    return !memchr(text->bytes, '\0', text->size) &&
           wire_is_utf8((const char *)text->bytes, text->size);
}

bool token_secret_parse(token_secret *self, const void *bytes, size_t size, wire_error *error)
{
    if (size > MAX_SECRET_BYTES)
        return wire_fail(error, WIRE_CODE(LIMIT), "is over the limit of %d bytes for a secret",
                         MAX_SECRET_BYTES);
    self->as_saved.size = size;
    memcpy(self->as_saved.bytes, bytes, size);
    token_key *key = &self->key;
    if (read_text(&self->as_saved, key)) {
        while (key->size > 0 && strchr(" \t\r\n", key->bytes[key->size - 1]))
            key->size--;
    } else {
        *key = self->as_saved;
    }
    return key->size > 0 || wire_fail(error, WIRE_CODE(INVALID),
                                      "holds no secret; make one with `openssl rand -hex 32`");
}

static bool read_file(token_secret *self, FILE *file, wire_error *error)
{
    uint8_t bytes[MAX_SECRET_BYTES + 1];
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    if (ferror(file))
        return wire_fail(error, WIRE_CODE(INVALID), "%s", strerror(errno));
    return token_secret_parse(self, bytes, size, error);
}

bool token_secret_load(token_secret *self, const char *path, wire_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        wire_fail(error, WIRE_CODE(INVALID), "%s", strerror(errno));
        return wire_error_in_source(error, path);
    }
    const bool loaded = read_file(self, file, error);
    fclose(file);
    return loaded || wire_error_in_source(error, path);
}
