// The only user of http-parser. It adds the checks of RFC 9112 that the library leaves out.
#include "net/http/http_reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <http_parser.h>

#include "net/http/http_guard.h"
#include "net/http/http_text.h"

/// More than a name and a port can have.
#define MAX_AUTHORITY_BYTES 300

typedef enum head_part {
    IN_TARGET,
    IN_NAME,
    IN_VALUE,
    IN_BODY
} head_part;

struct http_reader {
    http_parser parser;
    head_part part;
    bool has_given_head;
    /// What a callback has paused the parser for.
    http_event event;
    wire_bytes piece;
    /// The rest of a line's end, which must come next.
    const char *due;
    size_t head_bytes, target_size, text_size;
    /// The target, and then each header's name and value. A NUL follows each, in the place of a
    /// separator that was counted in `head_bytes`.
    char text[HTTP_MAX_HEAD_BYTES + 1];
    char host[MAX_AUTHORITY_BYTES + 1];
};

#define refuse(out, code, kind, ...)                                                               \
    ((out)->status = (code), wire_fail(&(out)->error, WIRE_CODE(kind), __VA_ARGS__))

// The parser's callbacks

static void begin_part(http_reader *self, head_part part)
{
    if (part == self->part)
        return;
    while (self->part == IN_VALUE &&
           (self->text[self->text_size - 1] == ' ' || self->text[self->text_size - 1] == '\t'))
        self->text_size--;
    self->text[self->text_size++] = '\0';
    self->part = part;
}

static int append(http_parser *parser, head_part part, const char *bytes, size_t size)
{
    http_reader *self = parser->data;
    // Trailers are ignored.
    if (self->part == IN_BODY)
        return 0;
    for (size_t i = 0; i < size; i++)
        if (iscntrl((unsigned char)bytes[i]) && bytes[i] != '\t')
            return -1;
    begin_part(self, part);
    memcpy(self->text + self->text_size, bytes, size);
    self->text_size += size;
    if (part == IN_TARGET)
        self->target_size = self->text_size;
    return 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t size)
{
    return append(parser, IN_TARGET, bytes, size);
}

static int on_name(http_parser *parser, const char *bytes, size_t size)
{
    // A proxy might read "Content-Length : 5" otherwise than the library does.
    return memchr(bytes, ' ', size) ? -1 : append(parser, IN_NAME, bytes, size);
}

static int on_value(http_parser *parser, const char *bytes, size_t size)
{
    return append(parser, IN_VALUE, bytes, size);
}

static int pause_for(http_parser *parser, http_event event)
{
    ((http_reader *)parser->data)->event = event;
    http_parser_pause(parser, true);
    return 0;
}

static uint64_t declared_bytes(const http_parser *parser)
{
    return parser->flags & F_CONTENTLENGTH ? parser->content_length : 0;
}

static bool has_body(const http_parser *parser)
{
    return parser->uses_transfer_encoding || declared_bytes(parser) > 0;
}

static int on_head(http_parser *parser)
{
    http_reader *self = parser->data;
    if (self->part == IN_NAME)
        return -1;
    begin_part(self, IN_BODY);
    return has_body(parser) ? pause_for(parser, HTTP_HEAD_READ) : 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    ((http_reader *)parser->data)->piece = (wire_bytes){(const uint8_t *)bytes, size};
    return pause_for(parser, HTTP_BODY_PIECE);
}

static int on_end(http_parser *parser)
{
    const http_reader *self = parser->data;
    return pause_for(parser, self->has_given_head ? HTTP_BODY_READ : HTTP_HEAD_READ);
}

// Headers

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

/// Looks from the name at `from` on.
static const char *find_header(const http_reader *self, const char *from, const char *name)
{
    for (; from < self->text + self->text_size; from = after(after(from)))
        if (strcasecmp(from, name) == 0)
            return after(from);
    return NULL;
}

const char *http_reader_header(const http_reader *self, const char *name)
{
    return find_header(self, self->text + self->target_size + 1, name);
}

bool http_reader_wants_body(const http_reader *self)
{
    // Until the target has begun, the method is the parser's guess.
    return self->target_size == 0 || self->parser.method != HTTP_HEAD;
}

static bool check_repeats(const http_reader *self, http_reading *out)
{
    static const char *const singles[] = {"Host",
                                          "Origin",
                                          "Authorization",
                                          "Transfer-Encoding",
                                          "Sec-WebSocket-Key",
                                          "Sec-WebSocket-Version"};
    for (size_t i = 0; i < sizeof singles / sizeof *singles; i++) {
        const char *first = http_reader_header(self, singles[i]);
        if (first && find_header(self, after(first), singles[i]))
            return refuse(out, 400, PROTOCOL, "the request has two %s headers", singles[i]);
    }
    return true;
}

static bool check_body_headers(const http_reader *self, http_reading *out)
{
    const char *coding = http_reader_header(self, "Transfer-Encoding");
    if (coding && (!(self->parser.flags & F_CHUNKED) || self->parser.http_minor == 0))
        return refuse(out, 400, PROTOCOL, "the body's length cannot be told from its headers");
    if (coding && strcasecmp(coding, "chunked") != 0)
        return refuse(out, 501, UNSUPPORTED, "Transfer-Encoding may only be chunked, got %s",
                      wire_quote(coding).text);
    const char *expected = http_reader_header(self, "Expect");
    if (expected && strcasecmp(expected, "100-continue") != 0)
        return refuse(out, 417, UNSUPPORTED, "Expect may only be 100-continue, got %s",
                      wire_quote(expected).text);
    out->head.expects_continue = expected && self->parser.http_minor > 0;
    return true;
}

// The head

/// Ends the part with a NUL, in the place of its separator.
static char *cut_part(char *target, const struct http_parser_url *url, unsigned part)
{
    if (!(url->field_set & 1U << part))
        return NULL;
    target[url->field_data[part].off + url->field_data[part].len] = '\0';
    return target + url->field_data[part].off;
}

static bool read_target(http_reader *self, http_reading *out)
{
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (http_parser_parse_url(self->text, self->target_size, false, &url) != 0 ||
        url.field_set & 1U << UF_USERINFO)
        return refuse(out, 400, PROTOCOL, "the request's target is not a path");
    if (url.field_set & 1U << UF_HOST) {
        // A whole URL outranks the Host header.
        const char *authority = strstr(self->text, "//") + strlen("//");
        snprintf(self->host, sizeof self->host, "%.*s", (int)strcspn(authority, "/?#"), authority);
        out->head.host = self->host;
    }
    const char *query = cut_part(self->text, &url, UF_QUERY);
    char *path = cut_part(self->text, &url, UF_PATH);
    out->head.query = query ? query : "";
    out->head.path = path ? path : "/";
    return !path || http_decode_escapes(path) ||
           refuse(out, 400, PROTOCOL, "the path has a %% that starts no escape, or %%00");
}

static bool read_head(http_reader *self, http_reading *out)
{
    const http_parser *parser = &self->parser;
    if (parser->http_major != 1)
        return refuse(out, 505, UNSUPPORTED, "the server speaks HTTP/1.1, and not HTTP/%u.%u",
                      parser->http_major, parser->http_minor);
    const bool is_recent = parser->http_minor > 0;
    out->head = (http_head){
        .method = http_method_str(parser->method),
        .host = http_reader_header(self, "Host"),
        .declared_bytes = declared_bytes(parser),
        .has_body = has_body(parser),
        .keeps_alive = is_recent && !(parser->flags & F_CONNECTION_CLOSE),
        .may_switch =
            is_recent && parser->upgrade && parser->method == HTTP_GET && !has_body(parser),
    };
    if (is_recent && !out->head.host)
        return refuse(out, 400, PROTOCOL, "the request has no Host header");
    if (!check_repeats(self, out) || !check_body_headers(self, out) || !read_target(self, out))
        return false;
    return !out->head.host || http_guard_is_authority(out->head.host) ||
           refuse(out, 400, PROTOCOL, "Host must be a name or an address, got %s",
                  wire_quote(out->head.host).text);
}

// Progress

static bool has_good_line_ends(http_reader *self, const uint8_t *from, const uint8_t *to)
{
    for (; from < to; from++) {
        if (*self->due ? *from != (uint8_t)*self->due : *from == '\n')
            return false;
        self->due = *self->due ? self->due + 1 : *from == '\r' ? "\n" : "";
    }
    return true;
}

/// The library takes any byte after a CR for LF, and any two after a chunk for CR LF. A proxy that
/// does not would see the request end elsewhere. `from` and `to` bound what has just been parsed.
static bool check_line_ends(http_reader *self, const uint8_t *from, const uint8_t *to,
                            http_reading *out)
{
    const bool is_chunked = self->parser.flags & F_CHUNKED;
    bool is_good = true;
    if (self->event == HTTP_BODY_PIECE) {
        is_good = has_good_line_ends(self, from, self->piece.data);
        from = self->piece.data + self->piece.size;
        if (is_chunked && self->parser.content_length == 0)
            self->due = "\r\n";
    }
    const bool has_lines_left = is_chunked || self->piece.size == 0;
    return (is_good && (!has_lines_left || has_good_line_ends(self, from, to))) ||
           refuse(out, 400, PROTOCOL, "each line and each chunk must end in CR LF");
}

/// `rest` starts where the parser has stopped.
static bool check_progress(const http_reader *self, wire_bytes rest, http_reading *out)
{
    const enum http_errno status = HTTP_PARSER_ERRNO(&self->parser);
    if (self->target_size > HTTP_MAX_TARGET_BYTES)
        return refuse(out, 414, LIMIT, "the request's target is over the limit of %d bytes",
                      HTTP_MAX_TARGET_BYTES);
    if (status == HPE_HEADER_OVERFLOW ||
        (self->part != IN_BODY && self->head_bytes == HTTP_MAX_HEAD_BYTES))
        return refuse(out, 431, LIMIT, "the request's headers are over the limit of %d bytes",
                      HTTP_MAX_HEAD_BYTES);
    if (status == HPE_OK || status == HPE_PAUSED)
        return true;
    if (status == HPE_INVALID_METHOD && rest.size > 0 && isupper(rest.data[0]))
        return refuse(out, 501, UNSUPPORTED, "the server does not know the request's method");
    const bool is_ours = status >= HPE_CB_message_begin && status <= HPE_CB_chunk_complete;
    return refuse(out, 400, PROTOCOL, "the request is not HTTP: %s",
                  is_ours ? "malformed header" : http_errno_description(status));
}

http_event http_reader_next(http_reader *self, wire_bytes *input, http_reading *out)
{
    static const http_parser_settings callbacks = {.on_url = on_target,
                                                   .on_header_field = on_name,
                                                   .on_header_value = on_value,
                                                   .on_headers_complete = on_head,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_end};
    // To the parser, no bytes would mean the end of the stream.
    if (input->size == 0)
        return HTTP_NEED_MORE;
    const size_t room = self->part == IN_BODY ? SIZE_MAX : HTTP_MAX_HEAD_BYTES - self->head_bytes;
    self->event = HTTP_NEED_MORE;
    http_parser_pause(&self->parser, false);
    const size_t used = http_parser_execute(&self->parser, &callbacks, (const char *)input->data,
                                            input->size < room ? input->size : room);
    const uint8_t *start = input->data;
    input->data += used;
    input->size -= used;
    self->head_bytes += used;
    if (!check_progress(self, *input, out) || !check_line_ends(self, start, input->data, out) ||
        (self->event == HTTP_HEAD_READ && !read_head(self, out)))
        return HTTP_FAULT;
    self->has_given_head |= self->event == HTTP_HEAD_READ;
    out->piece = self->piece;
    return self->event;
}

http_reader *http_reader_create(void)
{
    http_reader *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    http_parser_init(&self->parser, HTTP_REQUEST);
    self->parser.data = self;
    self->due = "";
    return self;
}

void http_reader_destroy(http_reader *self)
{
    free(self);
}

const char *http_status_phrase(int status)
{
    return http_status_str((enum http_status)status);
}
