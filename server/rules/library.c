// Keeps each script once, as UTF-8 with no byte order mark. Lua itself takes any line ending.
#include "rules/library.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MAX_SCRIPT_BYTES = 1 << 20,
    /// For a number after a name.
    KEY_SUFFIX_BYTES = 24,
};

void rules_library_release(rules_library *self)
{
    while (self->first) {
        rules_script *next = self->first->next;
        free(self->first);
        self->first = next;
    }
    self->count = 0;
}

// Without a mark, the zero byte of the first character tells, since Lua starts with ASCII.
static const char *utf16_encoding(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] != 0 && bytes[1] == 0))
        return "UTF-16LE";
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0 && bytes[1] != 0))
        return "UTF-16BE";
    return NULL;
}

// The script has room for twice `size`.
static bool convert(const char *encoding, const void *text, size_t size, rules_script *script)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return false;
    char *in = (char *)text;
    char *out = script->text;
    size_t room = 2 * size;
    const bool converted = iconv(converter, &in, &size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    script->size = (size_t)(out - script->text);
    return converted;
}

static bool decode(const void *text, size_t size, rules_script *script)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *encoding = utf16_encoding(text, size);
    script->size = size;
    if (!encoding)
        memcpy(script->text, text, size);
    else if (!convert(encoding, text, size, script))
        return false;
    if (script->size >= strlen(mark) && memcmp(script->text, mark, strlen(mark)) == 0) {
        script->size -= strlen(mark);
        memmove(script->text, script->text + strlen(mark), script->size);
    }
    // As the `lua` program does, pass over a first line that starts with #.
    if (script->size >= 2 && script->text[0] == '#')
        script->text[0] = script->text[1] = '-';
    return true;
}

// Returns the library's own copy, and frees `script` if that is another. `key` has room for one.
static const rules_script *keep(rules_library *self, rules_script *script, char *key)
{
    for (rules_script *each = self->first; each; each = each->next) {
        if (strcmp(each->name, script->name) != 0)
            continue;
        if (each->size != script->size || memcmp(each->text, script->text, each->size) != 0) {
            each->mark.has_namesake = script->mark.has_namesake = true;
        } else if (each->mark.path_hash == script->mark.path_hash) {
            free(script);
            return each;
        }
        snprintf(key, strlen(script->name) + KEY_SUFFIX_BYTES, "%s#%zu", script->name, self->count);
        script->key = key;
    }
    script->next = self->first;
    self->count++;
    return self->first = script;
}

static const rules_script *add(rules_library *self, const char *name, const char *path,
                               const void *text, size_t size, wire_error *error)
{
    if (size > MAX_SCRIPT_BYTES) {
        wire_fail(error, WIRE_CODE(LIMIT), "is larger than the limit of %d bytes",
                  MAX_SCRIPT_BYTES);
        return NULL;
    }
    const size_t name_size = strlen(name) + 1;
    rules_script *script = malloc(sizeof *script + 2 * size + 2 * name_size + KEY_SUFFIX_BYTES);
    if (!script || !decode(text, size, script)) {
        wire_fail(error, WIRE_CODE(INVALID), "cannot be read as text: %s", strerror(errno));
        free(script);
        return NULL;
    }
    char *own_name = memcpy(script->text + script->size, name, name_size);
    script->key = script->name = own_name;
    script->mark = (script_mark){.name_hash = XXH3_64bits(name, strlen(name)),
                                 .path_hash = XXH3_64bits(path, strlen(path)),
                                 .text_hash = XXH3_64bits(script->text, script->size)};
    return keep(self, script, own_name + name_size);
}

const rules_script *rules_library_add(rules_library *self, const char *name, const void *text,
                                      size_t size, wire_error *error)
{
    return add(self, name, "", text, size, error);
}

const rules_script *rules_library_add_file(rules_library *self, const char *name, const char *path,
                                           wire_error *error)
{
    const char *last_slash = strrchr(path, '/');
    if (!name)
        name = last_slash ? last_slash + 1 : path;
    // One byte past the limit is enough to know.
    char *text = malloc(MAX_SCRIPT_BYTES + 1);
    FILE *file = text ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(text, 1, MAX_SCRIPT_BYTES + 1, file) : 0;
    const rules_script *script = NULL;
    if (file && !ferror(file))
        script = add(self, name, path, text, size, error);
    else
        wire_fail(error, WIRE_CODE(INVALID), "cannot be read: %s", strerror(errno));
    if (file)
        fclose(file);
    free(text);
    if (!script)
        wire_error_in_source(error, path);
    return script;
}

static const rules_script *refuse_as_missing(const char *key, wire_error *error)
{
    wire_fail(error, WIRE_CODE(INVALID),
              "the server has no script called %s; its operator can load one with --rules",
              wire_quote(key).text);
    return NULL;
}

const rules_script *rules_library_find(const rules_library *self, const char *key,
                                       wire_error *error)
{
    for (const rules_script *each = self ? self->first : NULL; each; each = each->next)
        if (strcmp(each->key, key) == 0)
            return each;
    return refuse_as_missing(key, error);
}

const rules_script *rules_library_match(const rules_library *self, const script_mark *mark,
                                        const char *key, wire_error *error)
{
    const rules_script *by_name = NULL, *by_text = NULL;
    for (const rules_script *each = self ? self->first : NULL; each; each = each->next) {
        if (each->mark.name_hash != mark->name_hash)
            continue;
        if (each->mark.path_hash == mark->path_hash)
            return each;
        by_name = each;
        if (each->mark.text_hash == mark->text_hash)
            by_text = each;
    }
    if (by_text)
        return by_text;
    if (!by_name)
        return refuse_as_missing(key, error);
    if (!mark->has_namesake && !by_name->mark.has_namesake)
        return by_name;
    wire_fail(error, WIRE_CODE(INVALID),
              "several scripts have been called %s, and none that is loaded has the path or the "
              "text of this room's",
              wire_quote(by_name->name).text);
    return NULL;
}
