// Serves the files of the viewer, which are built into the program.
#ifndef ORRERY_NET_HTTP_PAGE_H
#define ORRERY_NET_HTTP_PAGE_H

#include "net/http/http.h"
#include "net/http/page_files.h"

typedef struct http_page http_page;

/// `files` is as `page_files`. If it is empty, a short page says why. Returns null if memory is
/// out.
http_page *http_page_create(const page_file *files, bool follows_redirects);

/// Adds a route for each file, and `/` for "/index.html". The page must outlive the server.
bool http_page_add_routes(http_page *self, http_server *server);

/// Accepts null.
void http_page_destroy(http_page *self);

#endif
