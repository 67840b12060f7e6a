// Puts the lobby's results and refusals into JSON and status codes.
#include "net/http/api_answer.h"

#include "net/http/http_draft.h"
#include "wire/json.h"
#include "wire/text.h"

#define JSON_TYPE "application/json"
/// A longer list is written as a chore.
#define MOST_ROOMS_WRITTEN_AT_ONCE 64

static int status_for(Orrery__V1__ErrorCode code)
{
    switch (code) {
    case WIRE_CODE(UNAUTHENTICATED):
        return 401;
    case WIRE_CODE(FORBIDDEN):
        return 403;
    case WIRE_CODE(NO_SUCH_ROOM):
    case WIRE_CODE(NO_SUCH_RECORDING):
    case WIRE_CODE(ROOM_CLOSED):
    case WIRE_CODE(ROOM_FAILED):
        return 404;
    case WIRE_CODE(NAME_TAKEN):
        return 409;
    case WIRE_CODE(RATE_LIMITED):
        return 429;
    case WIRE_CODE(LIMIT):
    case WIRE_CODE(SHUTTING_DOWN):
    case WIRE_CODE(STORAGE):
    case WIRE_CODE(UNAVAILABLE):
    case WIRE_CODE(NOT_DURABLE):
        return 503;
    default:
        return 400;
    }
}

static const char *headers_for(const http_request *request, int status)
{
    if (status == 429)
        return "Retry-After: 1\r\n";
    if (status != 401)
        return NULL;
    return http_header(request, "Authorization")
               ? "WWW-Authenticate: Bearer realm=\"orrery\", error=\"invalid_token\"\r\n"
               : "WWW-Authenticate: Bearer realm=\"orrery\"\r\n";
}

void api_refuse(http_request *request, const wire_error *error)
{
    const int status = status_for(error->code);
    http_refuse(request, status, headers_for(request, status), error);
}

void api_answer_message(http_request *request, const ProtobufCMessage *message)
{
    http_draft draft;
    if (http_draft_open(&draft))
        wire_json_write(draft.out, message);
    http_draft_send(&draft, request, 200, JSON_TYPE);
}

// Lists

typedef struct listing {
    chore chore;
    http_request *request;
    http_draft draft;
    /// The list in binary, which is quick to write and outlasts the rooms.
    size_t size;
    uint8_t packed[];
} listing;

static void write_listing(chore *writing)
{
    listing *self = (listing *)writing;
    Orrery__V1__RoomList *list = orrery__v1__room_list__unpack(NULL, self->size, self->packed);
    if (list && http_draft_open(&self->draft))
        wire_json_write(self->draft.out, &list->base);
    orrery__v1__room_list__free_unpacked(list, NULL);
}

static void send_listing(chore *written)
{
    listing *self = (listing *)written;
    http_draft_send(&self->draft, self->request, 200, JSON_TYPE);
    free(self);
}

void api_answer_list(hub *owner, http_request *request, const Orrery__V1__RoomList *list)
{
    if (list->n_rooms <= MOST_ROOMS_WRITTEN_AT_ONCE) {
        api_answer_message(request, &list->base);
        return;
    }
    listing *self = malloc(sizeof *self + orrery__v1__room_list__get_packed_size(list));
    if (!self) {
        http_draft_send(&(http_draft){0}, request, 200, JSON_TYPE);
        return;
    }
    *self = (listing){.chore = {.work = write_listing, .done = send_listing}, .request = request};
    self->size = orrery__v1__room_list__pack(list, self->packed);
    hub_start_chore(owner, &self->chore);
}

// New rooms

static void write_creation(FILE *out, const room_outcome *outcome)
{
    fputs("{\"room\":", out);
    wire_write_string(out, outcome->name);
    fputs(",\"warnings\":[", out);
    for (size_t i = 0; i < outcome->warnings.count; i++) {
        fputs(i > 0 ? "," : "", out);
        wire_write_string(out, outcome->warnings.lines[i]);
    }
    fputs("]}\n", out);
}

void api_answer_creation(void *request, const room_outcome *outcome)
{
    // A scene's codes are about what is in it: its NAME_TAKEN is two bodies of one name.
    if (outcome->scene_is_at_fault) {
        http_refuse(request, 422, NULL, outcome->refusal);
    } else if (outcome->refusal) {
        api_refuse(request, outcome->refusal);
    } else {
        http_draft draft;
        if (http_draft_open(&draft))
            write_creation(draft.out, outcome);
        http_draft_send(&draft, request, 201, JSON_TYPE);
    }
}
