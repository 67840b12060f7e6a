// Collects what is written to a stream, for tests to compare. Needs _POSIX_C_SOURCE 200809L.
#ifndef ORRERY_TESTS_UNIT_PROTO_CAPTURE_H
#define ORRERY_TESTS_UNIT_PROTO_CAPTURE_H

#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

typedef struct capture {
    FILE *file;
    char *text;
    size_t size;
} capture;

static inline FILE *capture_start(capture *self)
{
    self->file = open_memstream(&self->text, &self->size);
    assert_non_null(self->file);
    return self->file;
}

/// The caller frees the result.
static inline char *capture_end(capture *self)
{
    assert_int_equal(fclose(self->file), 0);
    return self->text;
}

#endif
