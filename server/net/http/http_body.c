// Collects a request's body. Its memory follows what has arrived, and counts among the uploads.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "net/http/http_session.h"
#include "net/hub/hub_state.h"

static void refuse_as_too_large(http_session *self)
{
    session_refuse(self, 413, WIRE_CODE(LIMIT),
                   "the body is over the limit of %" PRIu64 " bytes (%s)",
                   self->exchange.limit_bytes, self->exchange.limit_flag);
}

/// Returns null if the body is the file itself.
static const char *wrapping_of(const http_request *request)
{
    static const char form[] = "multipart/";
    const char *coding = http_header(request, "Content-Encoding");
    const char *type = http_header(request, "Content-Type");
    if (coding && *coding && strcasecmp(coding, "identity") != 0)
        return "has a Content-Encoding";
    return type && strncasecmp(type, form, strlen(form)) == 0 ? "is a form" : NULL;
}

void http_read_body(http_request *request, uint64_t limit_bytes, const char *limit_flag,
                    http_handler *then)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    http_session *self = (http_session *)request;
    http_exchange *exchange = &self->exchange;
    exchange->after_body = then;
    exchange->limit_bytes = limit_bytes;
    exchange->limit_flag = limit_flag;
    const char *wrapping = wrapping_of(request);
    if (!exchange->body_is_unread) {
        then(exchange->route_user, request);
    } else if (wrapping) {
        session_refuse(self, 415, WIRE_CODE(UNSUPPORTED),
                       "the body %s; send the file as it is, as with curl -T", wrapping);
    } else if (exchange->head.declared_bytes > limit_bytes) {
        refuse_as_too_large(self);
    } else {
        session_enter(self, SESSION_READING_BODY);
        const uv_buf_t buffer = channel_buffer(go_on, strlen(go_on));
        if (exchange->head.expects_continue)
            session_write(self, &buffer, 1);
    }
}

static bool reserve(http_exchange *exchange, size_t size)
{
    if (size <= exchange->body_capacity)
        return true;
    const uint64_t declared = exchange->head.declared_bytes;
    const uint64_t most = declared ? declared : exchange->limit_bytes;
    const size_t capacity = 2 * size < most ? 2 * size : most;
    uint8_t *grown = realloc(exchange->body, capacity);
    if (!grown)
        return false;
    exchange->body = grown;
    exchange->body_capacity = capacity;
    return true;
}

void body_append(http_session *self, wire_bytes part)
{
    http_exchange *exchange = &self->exchange;
    hub *owner = self->server->hub;
    const size_t size = exchange->body_size + part.size;
    wire_error error;
    if (size > exchange->limit_bytes) {
        refuse_as_too_large(self);
    } else if (!reserve(exchange, size)) {
        session_refuse(self, 503, WIRE_CODE(LIMIT), "the server is out of memory");
    } else {
        memcpy(exchange->body + exchange->body_size, part.data, part.size);
        exchange->body_size = size;
        owner->upload_bytes += part.size;
        if (hub_check_uploads(owner, &error))
            session_enter(self, SESSION_READING_BODY);
        else
            session_refuse(self, 503, error.code, "%s", error.message);
    }
}

void body_release(http_session *self)
{
    http_exchange *exchange = &self->exchange;
    self->server->hub->upload_bytes -= exchange->body_size;
    free(exchange->body);
    exchange->body = NULL;
    exchange->body_size = exchange->body_capacity = 0;
}
