// Answers for the viewer's files: compressed if it can, and not at all if the browser has them.
#include "net/http/http_page.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "net/http/http_text.h"

#define INDEX_PATH "/index.html"

/// The page may ask nothing of any other site, and no other site may frame it.
#define POLICY_HEADERS                                                                             \
    "Content-Security-Policy: default-src 'self'; %simg-src 'self' data: blob:; "                  \
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'; "   \
    "frame-ancestors 'self'\r\n"                                                                   \
    "X-Frame-Options: SAMEORIGIN\r\n"                                                              \
    "Referrer-Policy: same-origin\r\n"

/// But a cluster's redirects may lead anywhere.
#define FOLLOWING_POLICY "connect-src 'self' ws: wss:; "

static const unsigned char apology[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Orrery</title>\n"
    "<h1>This build has no viewer</h1>\n"
    "<p>The server is running, but it was built without Node.js, which makes the viewer. Install "
    "Node.js and npm and build it again, as <code>./dev run</code> does.</p>\n"
    "<p>Clients can connect all the same, over TCP or at <code>/ws</code>.</p>\n</html>\n";

static const page_file no_viewer[] = {
    {INDEX_PATH, "text/html; charset=utf-8", apology, sizeof apology - 1, NULL, 0}, {0}};

typedef struct served_file {
    const page_file *file;
    uint64_t hash;
    bool follows_redirects;
    /// Its own path, and `/` for the index.
    http_route routes[2];
} served_file;

struct http_page {
    size_t count;
    served_file files[];
};

static bool is_cached(const http_request *request, const char *tag)
{
    const char *known = http_header(request, "If-None-Match");
    // A tag has its quotes, so this finds it in a list, and also if a proxy has made it weak.
    return known && (strcmp(known, "*") == 0 || strstr(known, tag));
}

static void serve_file(void *user, http_request *request)
{
    const served_file *self = user;
    const page_file *file = self->file;
    const bool zips =
        file->gzip_bytes && http_list_has(http_header(request, "Accept-Encoding"), "gzip");
    char tag[32], headers[sizeof POLICY_HEADERS FOLLOWING_POLICY + 128];
    snprintf(tag, sizeof tag, "\"%016" PRIx64 "%s\"", self->hash, zips ? "-gzip" : "");
    const bool is_known = is_cached(request, tag);
    snprintf(headers, sizeof headers, POLICY_HEADERS "ETag: %s\r\nVary: Accept-Encoding\r\n%s",
             self->follows_redirects ? FOLLOWING_POLICY : "", tag,
             zips && !is_known ? "Content-Encoding: gzip\r\n" : "");
    http_response response = {.status = 304, .headers = headers, .body_is_static = true};
    if (!is_known) {
        response.status = 200;
        response.content_type = file->type;
        response.body = zips ? (wire_bytes){file->gzip_bytes, file->gzip_size}
                             : (wire_bytes){file->bytes, file->size};
    }
    http_respond(request, &response);
}

http_page *http_page_create(const page_file *files, bool follows_redirects)
{
    if (!files[0].path)
        files = no_viewer;
    size_t count = 0;
    while (files[count].path)
        count++;
    http_page *self = malloc(sizeof *self + count * sizeof(served_file));
    if (!self)
        return NULL;
    self->count = count;
    for (size_t i = 0; i < count; i++)
        self->files[i] = (served_file){
            &files[i],
            XXH3_64bits(files[i].bytes, files[i].size),
            follows_redirects,
            {{files[i].path, "GET, HEAD", serve_file}, {"/", "GET, HEAD", serve_file}}};
    return self;
}

bool http_page_add_routes(http_page *self, http_server *server)
{
    for (served_file *each = self->files; each < self->files + self->count; each++) {
        const size_t route_count = strcmp(each->file->path, INDEX_PATH) == 0 ? 2 : 1;
        if (!http_add_routes(server, each->routes, route_count, each))
            return false;
    }
    return true;
}

void http_page_destroy(http_page *self)
{
    free(self);
}
