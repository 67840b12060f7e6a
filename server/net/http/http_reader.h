// Reads one HTTP request, however its bytes are cut.
#ifndef ORRERY_NET_HTTP_READER_H
#define ORRERY_NET_HTTP_READER_H

#include "wire/error.h"
#include "wire/frame.h"

/// The least that RFC 9112 recommends is 8,000.
#define HTTP_MAX_TARGET_BYTES 8192
/// The request line and the headers. Browsers send localhost the cookies of all its ports.
#define HTTP_MAX_HEAD_BYTES 16384

typedef struct http_reader http_reader;

typedef struct http_head {
    const char *method, *path, *query;
    /// A valid authority, or null from an HTTP/1.0 client that sent none.
    const char *host;
    /// 0 for a chunked body.
    uint64_t declared_bytes;
    bool has_body, keeps_alive, expects_continue, may_switch;
} http_head;

typedef enum http_event {
    HTTP_NEED_MORE, ///< The input is used up.
    HTTP_HEAD_READ, ///< `head` is set. Unless it `has_body`, that was the whole request.
    HTTP_BODY_PIECE,
    HTTP_BODY_READ,
    HTTP_FAULT,
} http_event;

typedef struct http_reading {
    http_head head;
    /// Points into the input.
    wire_bytes piece;
    /// For a fault.
    int status;
    wire_error error;
} http_reading;

/// Returns null if memory is out.
http_reader *http_reader_create(void);

/// Accepts null.
void http_reader_destroy(http_reader *self);

/// Takes from the front of `*input`, and advances it, never beyond the request's end. The head's
/// text lives as long as the reader.
http_event http_reader_next(http_reader *self, wire_bytes *input, http_reading *out);

/// The value of the first header of this name, in any case, or null.
const char *http_reader_header(const http_reader *self, const char *name);

/// False for HEAD, even if the rest of the request is at fault or never comes.
bool http_reader_wants_body(const http_reader *self);

/// Such as "Not Found".
const char *http_status_phrase(int status);

#endif
