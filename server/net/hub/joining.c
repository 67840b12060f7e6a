// Finds the room for a join: by its name, by a free seat, or by having one built.
//
// Only a room can give a seat. The hub counts the joins that are on their way to each room and
// each build, so that it sends no more than will fit, and places again any that lose a race.
#include <stdio.h>
#include <string.h>

#include "net/cluster/redirect.h"
#include "net/connection/connection.h"
#include "net/hub/lobby.h"

/// Each new attempt means that a room filled or closed within a turn, so two are already rare.
#define MAX_ATTEMPTS 16
/// A join with snapshots counts as one more command for each so many bodies in its keyframe.
#define BODIES_PER_COMMAND 64

static void send_to(hosted_room *found, room_request *request)
{
    connection *sender = request->client;
    sender->joining = found;
    found->player_joins += request->message->join->role == ROLE_PLAYER;
    if (request->message->join->snapshot_rate > 0)
        requests_add_debt(sender, hosted_room_status(found).world.bodies / BODIES_PER_COMMAND);
    hosted_room_post(found, request);
}

/// The user's own room if it has one, or else the oldest with a free seat.
static hosted_room *find_in_pool(const room_template *source, const room_request *request)
{
    const bool needs_seat = request->message->join->role == ROLE_PLAYER;
    const uint64_t user = name_hash(request->actor.user);
    hosted_room *oldest = NULL;
    for (hosted_room *each = TAILQ_FIRST(&source->pool); each; each = TAILQ_NEXT(each, pool_link)) {
        const room_vacancy vacancy = hosted_room_vacancy(each, user);
        if (vacancy == VACANCY_OWN_SEAT && request->dues.attempts == 0)
            return each;
        if (!oldest && (vacancy == VACANCY_FREE_SEAT || (vacancy != VACANCY_ENDED && !needs_seat)))
            oldest = each;
    }
    return oldest;
}

static room_build *find_build(const hub *owner, const room_template *source, const char *name,
                              Orrery__V1__Role role)
{
    for (room_build *each = LIST_FIRST(&owner->builds); each; each = LIST_NEXT(each, link)) {
        const bool has_seat =
            role != ROLE_PLAYER || source->capacity == 0 || each->player_count < source->capacity;
        if (each->origin.source == source &&
            (name ? strcmp(each->name, name) == 0 : each->origin.is_pooled && has_seat))
            return each;
    }
    return NULL;
}

room_build *joining_await_build(room_request *request, room_template *source, const char *name)
{
    connection *sender = request->client;
    const Orrery__V1__Role role = request->message->join->role;
    room_build *build = find_build(sender->hub, source, name, role);
    if (!build) {
        const access_actor maker = access_actor_for(&sender->identity, role);
        build = templates_start_build(sender->hub, source, name, &maker, &request->error);
        if (!build)
            return NULL;
        requests_add_debt(sender, COMMANDS_PER_BUILD);
    }
    build->player_count += role == ROLE_PLAYER;
    STAILQ_INSERT_TAIL(&build->joins, &request->mail, link);
    return build;
}

static bool place(room_request *request)
{
    connection *sender = request->client;
    const Orrery__V1__Join *wanted = request->message->join;
    wire_error *error = &request->error;
    if (sender->hub->upstream)
        return sender->hub->upstream->place_join(sender->hub->upstream, request);
    if (lobby_looks_elsewhere(sender->hub, wanted->room))
        return redirect_look_up(request);
    if (!joining_may_make_room(wanted)) {
        hosted_room *found = lobby_find_room(sender->hub, &sender->identity, wanted->room, error);
        if (found)
            send_to(found, request);
        return found != NULL;
    }
    room_template *source = templates_find(sender->hub, wanted->template_, error);
    if (!source)
        return false;
    hosted_room *found = wanted->room ? directory_find(&sender->hub->rooms, wanted->room)
                                      : find_in_pool(source, request);
    if (!found)
        return joining_await_build(request, source, wanted->room) != NULL;
    if (!access_check_room(&sender->identity, found->name, hosted_room_template(found), error))
        return false;
    send_to(found, request);
    return true;
}

static void place_or_refuse(room_request *request)
{
    ((connection *)request->client)->joining = NULL;
    request->refused = false;
    if (place(request))
        return;
    request->refused = true;
    posting_reply(request);
}

static bool draw_key(const hub *owner, seat_key *key)
{
    uint8_t bytes[SEAT_KEY_LENGTH / 2];
    if (!owner->host.fill_random(owner->host.user, bytes, sizeof bytes))
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(&key->text[2 * i], 3, "%02x", bytes[i]);
    return true;
}

bool joining_start(connection *self, received *message, wire_error *error)
{
    const Orrery__V1__Join *wanted = message->message->join;
    if (self->room)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "already in room %s; leave it first",
                         wire_quote(self->room->name).text);
    if (wanted->role == ROLE_STRANGER)
        return wire_fail(error, WIRE_CODE(INVALID), "role: must be spectator, player or admin");
    if (wanted->seat && !wanted->room)
        return wire_fail(error, WIRE_CODE(INVALID), "seat: needs the name of its `room`");
    seat_key key = {{0}};
    if (wanted->role != ROLE_SPECTATOR && !draw_key(self->hub, &key))
        return wire_fail(error, WIRE_CODE(LIMIT), "the server can get no random bytes for a seat");
    room_request *request = posting_prepare(self, ROOM_JOIN, message);
    if (!request)
        return fail_for_memory(error);
    request->key = key;
    place_or_refuse(request);
    return true;
}

void joining_start_over(room_request *request)
{
    if (++request->dues.attempts < MAX_ATTEMPTS) {
        place_or_refuse(request);
        return;
    }
    request->refused = true;
    wire_fail(&request->error, WIRE_CODE(UNAVAILABLE), "the room keeps changing nodes; try again");
    posting_reply(request);
}

bool joining_try_again(room_request *answered)
{
    const Orrery__V1__Join *wanted = answered->message->join;
    if (answered->refused && answered->error.code == WIRE_CODE(MOVED) &&
        !answered->error.redirect) {
        joining_start_over(answered);
        return true;
    }
    // A relay may just have let go of a room that its origin still has.
    const bool may_open = ((connection *)answered->client)->hub->upstream
                              ? answered->error.code == WIRE_CODE(ROOM_CLOSED)
                              : joining_may_make_room(wanted);
    if (!answered->refused || !may_open)
        return false;
    const Orrery__V1__ErrorCode code = answered->error.code;
    const bool lost_race = code == WIRE_CODE(ROOM_CLOSED) || code == WIRE_CODE(ROOM_FAILED) ||
                           (code == WIRE_CODE(ROOM_FULL) && !wanted->room);
    if (!lost_race || ++answered->dues.attempts >= MAX_ATTEMPTS)
        return false;
    // A cluster would send it there again, until it knows that the room is full.
    if (code == WIRE_CODE(ROOM_FULL))
        cluster_report_room(((connection *)answered->client)->joining);
    place_or_refuse(answered);
    return true;
}

void joining_after_build(room_request *request, hosted_room *opened, const wire_error *error)
{
    if (opened) {
        send_to(opened, request);
    } else if (error->code == WIRE_CODE(NAME_TAKEN) && ++request->dues.attempts < MAX_ATTEMPTS) {
        place_or_refuse(request);
    } else {
        request->refused = true;
        request->error = *error;
        posting_reply(request);
    }
}
