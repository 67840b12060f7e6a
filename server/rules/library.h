// The scripts that the operator has loaded: the only ones that a scene can name.
#ifndef ORRERY_RULES_LIBRARY_H
#define ORRERY_RULES_LIBRARY_H

#include "wire/error.h"

typedef struct rules_script {
    struct rules_script *next;
    /// What a scene calls it. That is its name, unless another script had the name first.
    const char *key;
    /// What its errors call it.
    const char *name;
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

#endif
