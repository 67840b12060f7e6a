// Turns each request of the JSON API into one of the protocol's, and takes that to the lobby.
#include "net/http/api.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "net/cluster/remote_rooms.h"
#include "net/http/api_answer.h"
#include "net/http/http_text.h"
#include "net/storage/recordings.h"
#include "net/storage/stranded.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

#define ROOM_PATH "/api/rooms/"
#define RECORDINGS_PATH "/api/recordings"
/// Callers are spread over this many allowances, so that no number of them takes more memory.
#define ALLOWANCE_COUNT 4096

struct api {
    hub *hub;
    /// When each will be whole again.
    uint64_t allowance_full_ns[ALLOWANCE_COUNT];
};

api *api_create(hub *owner)
{
    api *self = calloc(1, sizeof *self);
    if (self)
        self->hub = owner;
    return self;
}

void api_destroy(api *self)
{
    free(self);
}

// Who asks, and whether they may

static char *bearer_token(const http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *credentials = http_header(request, "Authorization");
    if (!credentials || strncasecmp(credentials, scheme, strlen(scheme)) != 0)
        return NULL;
    credentials += strlen(scheme);
    return (char *)credentials + strspn(credentials, " ");
}

/// Release the identity either way.
static bool identify(const api *self, const http_request *request, identity *who, wire_error *error)
{
    Orrery__V1__Hello hello = ORRERY__V1__HELLO__INIT;
    hello.token = bearer_token(request);
    return identity_from_hello(who, &self->hub->limits.authority, &hello, 0, error);
}

/// By user, or else by address less the port, since each request may have a connection of its own.
static uint64_t *allowance_of(api *self, const http_request *request, const identity *who)
{
    char key[sizeof who->user];
    snprintf(key, sizeof key, "%s", who->authority ? who->user : request->peer);
    char *port = who->authority ? NULL : strrchr(key, ':');
    if (port)
        *port = '\0';
    return &self->allowance_full_ns[name_hash(key) % ALLOWANCE_COUNT];
}

static char *room_name(const http_request *request)
{
    return (char *)request->path + strlen(ROOM_PATH);
}

/// The protocol's request that an HTTP one stands for. It must not move once it is filled in.
typedef struct translation {
    Orrery__V1__ClientMessage message;
    Orrery__V1__ListRooms list;
    Orrery__V1__CreateRoom create;
    Orrery__V1__CloseRoom close;
    Orrery__V1__ListRecordings recordings;
} translation;

static void translate(const http_request *request, translation *made)
{
    *made = (translation){ORRERY__V1__CLIENT_MESSAGE__INIT, ORRERY__V1__LIST_ROOMS__INIT,
                          ORRERY__V1__CREATE_ROOM__INIT, ORRERY__V1__CLOSE_ROOM__INIT,
                          ORRERY__V1__LIST_RECORDINGS__INIT};
    Orrery__V1__ClientMessage *message = &made->message;
    if (strcmp(request->path, RECORDINGS_PATH) == 0) {
        message->request_case = REQUEST(LIST_RECORDINGS);
        message->list_recordings = &made->recordings;
    } else if (strcmp(request->method, "PUT") == 0) {
        made->create.room = room_name(request);
        message->request_case = REQUEST(CREATE_ROOM);
        message->create_room = &made->create;
    } else if (strcmp(request->method, "DELETE") == 0) {
        made->close.room = room_name(request);
        message->request_case = REQUEST(CLOSE_ROOM);
        message->close_room = &made->close;
    } else {
        message->request_case = REQUEST(LIST_ROOMS);
        message->list_rooms = &made->list;
    }
}

// What they ask for. Each of these either fails, or sees to it that the request gets its answer.

typedef struct call {
    api *api;
    http_request *request;
    identity who;
    translation asked;
    wire_error error;
} call;

/// For a call that is answered later: it takes the identity. Returns null if memory is out.
static call *keep(call *self)
{
    call *kept = malloc(sizeof *kept);
    if (!kept) {
        fail_for_memory(&self->error);
        return NULL;
    }
    *kept = (call){.api = self->api, .request = self->request, .who = self->who};
    self->who = (identity){0};
    return kept;
}

/// Accepts null, and returns false.
static bool forget(call *kept)
{
    if (kept)
        identity_release(&kept->who);
    free(kept);
    return false;
}

/// Null unless the request is about one room.
static const char *wanted_room(const http_request *request)
{
    return strncmp(request->path, ROOM_PATH, strlen(ROOM_PATH)) == 0 ? room_name(request) : NULL;
}

static void answer_from_list(void *client, const wire_error *refusal, Orrery__V1__RoomList *list)
{
    call *self = client;
    const char *name = wanted_room(self->request);
    const Orrery__V1__RoomInfo *found = NULL;
    for (size_t i = 0; list && name && i < list->n_rooms; i++)
        found = strcmp(list->rooms[i]->name, name) == 0 ? list->rooms[i] : found;
    if (name && access_check_room(&self->who, name, NULL, &self->error))
        wire_fail(&self->error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s", wire_quote(name).text);
    if (found)
        api_answer_message(self->request, &found->base);
    else if (list && !name)
        api_answer_list(self->api->hub, self->request, list);
    else
        api_refuse(self->request, refusal ? refusal : &self->error);
    forget(self);
}

/// On a relay, for one room or all.
static bool ask_origin(call *self)
{
    call *kept = keep(self);
    upstream *relay = self->api->hub->upstream;
    if (kept)
        relay->list_rooms(relay, &kept->who, answer_from_list, kept);
    return kept != NULL;
}

/// The same, in a cluster.
static bool ask_directory(call *self)
{
    call *kept = keep(self);
    return (kept && remote_list_rooms(self->api->hub, &kept->who, wanted_room(self->request),
                                      answer_from_list, kept, &self->error)) ||
           forget(kept);
}

static bool list_rooms(call *self)
{
    if (self->api->hub->cluster.registry)
        return ask_directory(self);
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    Orrery__V1__RoomList list;
    const bool listed = lobby_list_rooms(self->api->hub, &self->who, &arena, &list);
    if (listed)
        api_answer_list(self->api->hub, self->request, &list);
    wire_arena_release(&arena);
    return listed || fail_for_memory(&self->error);
}

static hosted_room *find_room(call *self)
{
    return lobby_find_room(self->api->hub, &self->who, room_name(self->request), &self->error);
}

static bool get_room(call *self)
{
    if (lobby_looks_elsewhere(self->api->hub, room_name(self->request)))
        return ask_directory(self);
    hosted_room *found = find_room(self);
    if (!found)
        return false;
    const Orrery__V1__RoomInfo info = hosted_room_info(found, hub_now_ns(self->api->hub));
    api_answer_message(self->request, &info.base);
    return true;
}

static bool wants_pause(const http_request *request)
{
    return strcmp(request->query, "paused=true") == 0;
}

static void on_scene_read(void *user, http_request *request)
{
    const api *self = user;
    const room_order order = {.name = room_name(request),
                              .paused = wants_pause(request),
                              .file = request->body,
                              .done = api_answer_creation,
                              .client = request};
    wire_error error;
    if (!lobby_create_room(self->hub, &order, &error))
        api_refuse(request, &error);
}

/// All that can be refused without the scene is refused before that is read.
static bool create_room(call *self)
{
    http_request *request = self->request;
    const hub *owner = self->api->hub;
    if (*request->query && !wants_pause(request) && strcmp(request->query, "paused=false") != 0)
        return wire_fail(&self->error, WIRE_CODE(INVALID),
                         "the query may be paused=true or paused=false, got %s",
                         wire_quote(request->query).text);
    if (!lobby_check_order(owner, room_name(request), &self->error))
        return false;
    http_read_body(request, owner->limits.max_scene_bytes, "--max-scene-bytes", on_scene_read);
    return true;
}

static void answer_closing(void *request, const wire_error *refusal)
{
    if (refusal)
        api_refuse(request, refusal);
    else
        http_respond(request, &(http_response){.status = 204});
}

static void answer_remote_closing(void *kept, const wire_error *refusal)
{
    answer_closing(((call *)kept)->request, refusal);
    forget(kept);
}

static bool close_room(call *self)
{
    hub *owner = self->api->hub;
    const char *name = room_name(self->request);
    if (lobby_finds_stranded(owner, &self->who, name))
        return stranded_close(owner, name, answer_closing, self->request, &self->error);
    if (lobby_looks_elsewhere(owner, name)) {
        call *kept = keep(self);
        return (kept && remote_close_room(owner, &kept->who, name, answer_remote_closing, kept,
                                          &self->error)) ||
               forget(kept);
    }
    hosted_room *closed = find_room(self);
    return closed && lobby_close_room(closed, answer_closing, self->request, &self->error);
}

/// What a list of recordings needs while the store is read.
typedef struct recordings_call {
    http_request *request;
    identity who;
    char query[];
} recordings_call;

/// `wanted` then points into `query`, which is changed.
static bool read_query(char *query, Orrery__V1__ListRecordings *wanted)
{
    char *rest = NULL;
    for (char *key = strtok_r(query, "&", &rest); key; key = strtok_r(NULL, "&", &rest)) {
        char *value = strchr(key, '=');
        if (!value)
            return false;
        *value++ = '\0';
        for (char *plus = strchr(value, '+'); plus; plus = strchr(plus, '+'))
            *plus = ' ';
        char **field = strcmp(key, "room") == 0 ? &wanted->room : &wanted->before;
        if (*field || (field == &wanted->before && strcmp(key, "before") != 0) ||
            !http_decode_escapes(value))
            return false;
        *field = value;
    }
    return true;
}

static void answer_recordings(void *client, const wire_error *refusal,
                              Orrery__V1__RecordingList *list)
{
    recordings_call *self = client;
    if (refusal)
        api_refuse(self->request, refusal);
    else
        api_answer_message(self->request, &list->base);
    identity_release(&self->who);
    free(self);
}

static bool list_recordings(call *self)
{
    const char *query = self->request->query;
    const size_t query_size = strlen(query) + 1;
    recordings_call *kept = malloc(sizeof *kept + query_size);
    if (!kept)
        return fail_for_memory(&self->error);
    *kept = (recordings_call){self->request, self->who};
    const bool is_taken =
        (read_query(memcpy(kept->query, query, query_size), &self->asked.recordings) ||
         wire_fail(&self->error, WIRE_CODE(INVALID),
                   "the query may have room=NAME and before=ID, got %s", wire_quote(query).text)) &&
        recordings_handle(self->api->hub, &kept->who, &self->asked.message, answer_recordings, kept,
                          &self->error);
    if (is_taken)
        self->who = (identity){0};
    else
        free(kept);
    return is_taken;
}

// Routes

static void serve(api *owner, http_request *request, bool (*carry_out)(call *self))
{
    call self = {.api = owner, .request = request};
    translate(request, &self.asked);
    const Orrery__V1__ClientMessage *message = &self.asked.message;
    // To see one room takes the right to list them, but not the price.
    const uint64_t cost = carry_out == get_room ? 1 : lobby_cost(owner->hub, message);
    const upstream *relay = owner->hub->upstream;
    const bool is_taken =
        hub_check_serving(owner->hub, &self.error) &&
        identify(owner, request, &self.who, &self.error) &&
        (!relay || relay->admits(message, &self.error)) &&
        access_check_request(&self.who, message, &self.error) &&
        hub_charge(owner->hub, allowance_of(owner, request, &self.who), cost, &self.error) &&
        (relay ? ask_origin(&self) : carry_out(&self));
    if (!is_taken)
        api_refuse(request, &self.error);
    identity_release(&self.who);
}

static void on_rooms(void *user, http_request *request)
{
    serve(user, request, list_rooms);
}

static void on_room(void *user, http_request *request)
{
    if (strcmp(request->method, "PUT") == 0)
        serve(user, request, create_room);
    else
        serve(user, request, strcmp(request->method, "DELETE") == 0 ? close_room : get_room);
}

static void on_recordings(void *user, http_request *request)
{
    serve(user, request, list_recordings);
}

bool api_add_routes(api *self, http_server *server)
{
    static const http_route routes[] = {
        {"/api/rooms", "GET, HEAD", on_rooms},
        {ROOM_PATH "*", "GET, HEAD, PUT, DELETE", on_room},
        {RECORDINGS_PATH, "GET, HEAD", on_recordings},
    };
    return http_add_routes(server, routes, sizeof routes / sizeof *routes, self);
}
