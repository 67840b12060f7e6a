// Writes answers, with the headers that they all have.
#include <stdlib.h>
#include <time.h>

#include "net/connection/output.h"
#include "net/http/http_session.h"
#include "net/hub/hub_state.h"
#include "wire/json.h"

static void write_date(FILE *out, const http_session *self)
{
    const time_t now = (time_t)self->server->settings.now_s(NULL);
    struct tm parts;
    char text[48];
    // The server never leaves the C locale, whose names are HTTP's.
    if (gmtime_r(&now, &parts) && strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", &parts))
        fprintf(out, "Date: %s\r\n", text);
}

static void write_head(FILE *out, const http_session *self, const http_response *response)
{
    const int status = response->status;
    fprintf(out, "HTTP/1.1 %d %s\r\n%s", status, http_status_phrase(status),
            response->headers ? response->headers : "");
    if (status == 101)
        return;
    write_date(out, self);
    if (response->content_type)
        fprintf(out, "Content-Type: %s\r\n", response->content_type);
    if (status != 204 && status != 304)
        fprintf(out, "Content-Length: %zu\r\n", response->body.size);
    fprintf(out, "Cache-Control: %s\r\n", response->body_is_static ? "no-cache" : "no-store");
    fputs("X-Content-Type-Options: nosniff\r\nVary: Origin\r\n", out);
    if (self->exchange.is_foreign)
        fprintf(out, "Access-Control-Allow-Origin: %s\r\n", http_header(&self->request, "Origin"));
    if (self->exchange.is_last)
        fputs("Connection: close\r\n", out);
}

void http_respond(http_request *request, const http_response *response)
{
    http_session *self = (http_session *)request;
    http_exchange *exchange = &self->exchange;
    exchange->is_last |=
        !exchange->head.keeps_alive || exchange->body_is_unread || self->server->stopping;
    const bool wants_body = !exchange->reader || http_reader_wants_body(exchange->reader);
    const wire_bytes body = wants_body ? response->body : (wire_bytes){NULL, 0};

    size_t size = 0;
    FILE *out = open_memstream(&exchange->answer, &size);
    if (out) {
        write_head(out, self, response);
        fputs("\r\n", out);
        if (response->body_is_static)
            exchange->unwritten[1] = body;
        else if (body.size > 0)
            fwrite(body.data, 1, body.size, out);
    }
    const bool is_whole = out && !ferror(out);
    if ((out && fclose(out) != 0) || !is_whole)
        session_abandon(self);
    exchange->unwritten[0] = (wire_bytes){(uint8_t *)exchange->answer, is_whole ? size : 0};
    body_release(self);
    session_send_answer(self);
}

void http_refuse(http_request *request, int status, const char *headers, const wire_error *error)
{
    meters_count_code(&((http_session *)request)->server->hub->meters.http_refusals, error->code);
    const Orrery__V1__Error message = output_error(error);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_whole = out && wire_json_write(out, &message.base);
    is_whole = out && fclose(out) == 0 && is_whole;
    http_respond(request, &(http_response){.status = status,
                                           .content_type = "application/json",
                                           .headers = headers,
                                           .body = {(uint8_t *)text, is_whole ? size : 0}});
    free(text);
}

void session_refuse(http_session *self, int status, Orrery__V1__ErrorCode code, const char *format,
                    ...)
{
    wire_error error;
    va_list arguments;
    va_start(arguments, format);
    wire_vfail(&error, code, format, arguments);
    va_end(arguments);
    self->exchange.is_last = true;
    http_refuse(&self->request, status, NULL, &error);
}

void http_switch_protocols(http_request *request, const char *headers, http_successor *take)
{
    ((http_session *)request)->exchange.successor = take;
    http_respond(request, &(http_response){.status = 101, .headers = headers});
}
