// The files of the viewer. The build generates their table.
#ifndef ORRERY_NET_PAGE_FILES_H
#define ORRERY_NET_PAGE_FILES_H

#include <stddef.h>

typedef struct page_file {
    /// Such as "/index.html", and its Content-Type.
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
    /// Null if it has no compressed form.
    const unsigned char *gzip_bytes;
    size_t gzip_size;
} page_file;

/// Ends with an entry whose path is null. Without Node.js, that is the only one.
extern const page_file page_files[];

#endif
