// The body of an answer, while it is written.
#ifndef ORRERY_NET_HTTP_DRAFT_H
#define ORRERY_NET_HTTP_DRAFT_H

#include <stdio.h>

#include "net/http/http.h"

/// All zeros is one that could not be written.
typedef struct http_draft {
    FILE *out;
    char *text;
    size_t size;
} http_draft;

/// From any thread. The draft must not move afterwards. Returns false if memory is out.
bool http_draft_open(http_draft *self);

/// Answers with the draft, or with 503 if memory ran out, and releases it.
void http_draft_send(http_draft *self, http_request *request, int status, const char *content_type);

#endif
