// The scripts that the operator has loaded: the only ones that a scene can name.
#ifndef ORRERY_RULES_LIBRARY_H
#define ORRERY_RULES_LIBRARY_H

#include "wire/error.h"

/// What a stored room knows of its script, since keys depend on the order of loading.
typedef struct script_mark {
    uint64_t name_hash, path_hash, text_hash;
    /// Whether the library has another text under that name.
    bool has_namesake;
} script_mark;

typedef struct rules_script {
    struct rules_script *next;
    /// What a scene calls it. That is its name, unless another script had the name first.
    const char *key;
    /// What its errors call it.
    const char *name;
    script_mark mark;
    size_t size;
    char text[];
} rules_script;

/// All zeros is empty. Fill it on one thread; after that any may read it.
typedef struct rules_library {
    rules_script *first;
    size_t count;
} rules_library;

void rules_library_release(rules_library *self);

/// Takes a copy of the text, in UTF-8 or UTF-16, unless it has that script already. Returns null if
/// it is refused.
const rules_script *rules_library_add(rules_library *self, const char *name, const void *text,
                                      size_t size, wire_error *error);

/// The same for a file. With a null `name`, it is called by the last part of its path. An error
/// starts with the path.
const rules_script *rules_library_add_file(rules_library *self, const char *name, const char *path,
                                           wire_error *error);

/// Accepts a null library. Returns null if it has no such script.
const rules_script *rules_library_find(const rules_library *self, const char *key,
                                       wire_error *error);

/// The script of the mark's name that has its path, or else its text, or else is the only one now
/// and was then. `key` is for the error. Accepts a null library.
const rules_script *rules_library_match(const rules_library *self, const script_mark *mark,
                                        const char *key, wire_error *error);

#endif
