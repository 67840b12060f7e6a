// A relay's life, what it refuses, and where its joins go.
#include "relay/relay_private.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

#define SWEEP_PERIOD_MS 1000

static bool refuse(const char *what, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(FORBIDDEN),
                     "this is a relay, which only shows rooms to spectators; to %s, connect to "
                     "the game's own server",
                     what);
}

static bool admits(const Orrery__V1__ClientMessage *request, wire_error *error)
{
    switch (request->request_case) {
    case REQUEST(_NOT_SET):
    case REQUEST(PING):
    case REQUEST(LIST_ROOMS):
    case REQUEST(LEAVE):
    case REQUEST(SET_INTEREST):
    case REQUEST(GET_GAME_STATE):
        return true;
    case REQUEST(JOIN):
        if (request->join->role > ROLE_SPECTATOR)
            return refuse("join as a player or an admin", error);
        return request->join->room || !request->join->template_ ||
               refuse("join by a template", error);
    case REQUEST(CREATE_ROOM):
    case REQUEST(CLOSE_ROOM):
        return refuse("create or close a room", error);
    case REQUEST(COMMAND):
    case REQUEST(GAME_MESSAGE):
        return refuse("send commands or messages", error);
    default:
        return refuse("query, control or record a room", error);
    }
}

// Joins

void relay_finish_join(room_request *join, hosted_room *found, const wire_error *failure)
{
    const connection *sender = join->client;
    wire_error forbidden;
    // A token's holder learns nothing of the rooms that it does not allow, but is told to try again
    // if nobody could have said.
    if ((found || failure->code != WIRE_CODE(UNAVAILABLE)) &&
        !access_check_room(&sender->identity, join->message->join->room,
                           found ? hosted_room_template(found) : NULL, &forbidden))
        joining_after_build(join, NULL, &forbidden);
    else
        joining_after_build(join, found, failure);
}

static bool place_join(upstream *base, room_request *join)
{
    relay *self = (relay *)base;
    const char *name = join->message->join->room;
    if (!hub_check_serving(self->hub, &join->error) || !directory_check_name(name, &join->error))
        return false;
    hosted_room *found = directory_find(&self->hub->rooms, name);
    if (!found)
        return subscription_await(self, join);
    relay_finish_join(join, found, NULL);
    return true;
}

static void forget_room(hosted_room *ended)
{
    subscription_destroy(ended->subscription);
}

// Its life

static void on_sweep(uv_timer_t *timer)
{
    relay *self = timer->data;
    const uint64_t now_ns = hub_now_ns(self->hub);
    wire_error error;
    const bool has_token = origin_read_token(self, &error);
    if (!has_token && !self->has_warned_of_token)
        log_line(self->hub->host.log, LOG_WARNING, "%s; the last token stays in use",
                 error.message);
    self->has_warned_of_token = !has_token;
    subscriptions_sweep(self, now_ns);
    if (now_ns >= self->listing.deadline_ns)
        relay_listing_give_up(self, &origin_is_silent);
}

static bool check_origin(const char *origin, wire_error *error)
{
    return client_is_address(origin) ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "--origin: must be HOST:PORT, such as 10.0.0.5:7400, got %s",
                     wire_quote(origin).text);
}

relay *relay_start(hub *owner, uv_loop_t *loop, const relay_settings *settings, wire_error *error)
{
    relay *self = malloc(sizeof *self);
    if (!self) {
        fail_for_memory(error);
        return NULL;
    }
    *self = (relay){.upstream = {.admits = admits,
                                 .place_join = place_join,
                                 .list_rooms = relay_listing_ask,
                                 .forget_room = forget_room},
                    .hub = owner,
                    .settings = *settings,
                    .listing.arena.limit_bytes = SIZE_MAX};
    STAILQ_INIT(&self->listing.waiters);
    if (!check_origin(settings->origin, error) || !origin_read_token(self, error)) {
        free(self);
        return NULL;
    }
    // Without it relays share names, and so only the origin's limit for one user.
    owner->host.fill_random(owner->host.user, &self->random_name, sizeof self->random_name);
    uv_timer_init(loop, &self->sweep);
    self->sweep.data = self;
    uv_timer_start(&self->sweep, on_sweep, SWEEP_PERIOD_MS, SWEEP_PERIOD_MS);
    owner->upstream = &self->upstream;
    log_line(owner->host.log, LOG_INFO, "relaying %s", wire_quote(settings->origin).text);
    return self;
}

void relay_stop(relay *self)
{
    wire_error reason;
    if (!self || uv_is_closing((uv_handle_t *)&self->sweep) ||
        hub_check_serving(self->hub, &reason))
        return;
    subscriptions_stop(self, &reason);
    relay_listing_give_up(self, &reason);
    uv_close((uv_handle_t *)&self->sweep, NULL);
}

void relay_destroy(relay *self)
{
    if (!self)
        return;
    wire_arena_release(&self->listing.arena);
    free(self->filed_token);
    free(self);
}
