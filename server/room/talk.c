// Sends what members have not asked for: game messages and roster events.
#include <string.h>

#include "room/allowance.h"
#include "room/room_private.h"
#include "world/game_state.h"

// What one player can make the room's admins read.
#define PLAYER_BYTES_PER_S (32 << 10)
#define PLAYER_BURST_BYTES (64 << 10)

/// All zeros is every member.
typedef struct listeners {
    /// Only this user, or only this role.
    const room_user *user;
    Orrery__V1__Role role;
    const seat *except;
} listeners;

static bool is_listener(const room_member *member, const void *user)
{
    const listeners *wanted = user;
    const seat *held = member->seat;
    return held && held != wanted->except && (!wanted->user || held->user == wanted->user) &&
           (!wanted->role || held->role == wanted->role);
}

static void post(room *self, listeners wanted, const Orrery__V1__ServerMessage *message)
{
    wire_error error;
    if (!audience_send(&self->audience, message, is_listener, &wanted, &self->outbox))
        room_fail_for_memory(self, &error);
    if (!wanted.role)
        delay_post(self, message);
}

void talk_announce(room *self, const room_user *user, Orrery__V1__RosterChange change,
                   const seat *cause)
{
    Orrery__V1__RosterEvent event = ORRERY__V1__ROSTER_EVENT__INIT;
    event.has_tick = event.has_change = true;
    event.tick = world_tick(self->world);
    event.change = change;
    event.user = (char *)user->name;
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_ROSTER_EVENT;
    message.roster_event = &event;
    post(self, (listeners){.except = cause}, &message);
}

// Game messages

/// A copy with only the known fields, and with the sender and the time as the room knows them.
static Orrery__V1__GameMessage stamp(const room *self, const Orrery__V1__GameMessage *said,
                                     const seat *from)
{
    Orrery__V1__GameMessage stamped = ORRERY__V1__GAME_MESSAGE__INIT;
    stamped.type = said->type;
    stamped.json = said->json;
    stamped.to = said->to;
    stamped.user = from->user->name;
    stamped.has_tick = true;
    stamped.tick = world_tick(self->world);
    return stamped;
}

static void post_game_message(room *self, listeners wanted, const Orrery__V1__GameMessage *said)
{
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_GAME_MESSAGE;
    message.game_message = (Orrery__V1__GameMessage *)said;
    post(self, wanted, &message);
}

void talk_send_as_referee(room *self, const Orrery__V1__GameMessage *message)
{
    const room_user *to = message->to ? seating_find_user(&self->seating, message->to) : NULL;
    if (to || !message->to)
        post_game_message(self, (listeners){.user = to}, message);
}

static bool is_connected(const room_user *user)
{
    const seat *each = user ? TAILQ_FIRST(&user->seats) : NULL;
    while (each && !each->member)
        each = TAILQ_NEXT(each, link);
    return each != NULL;
}

static bool relay_from_admin(room *self, const Orrery__V1__GameMessage *said, wire_error *error)
{
    const room_user *to = said->to ? seating_find_user(&self->seating, said->to) : NULL;
    if (said->to && !is_connected(to))
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "to: %s is not in the room, or is away",
                         wire_quote(said->to).text);
    post_game_message(self, (listeners){.user = to}, said);
    return true;
}

/// Whether an admin has dropped, and has left nobody to hear the players.
static bool referee_is_away(const room *self)
{
    const seat *kept = self->rules ? NULL : TAILQ_FIRST(&self->seating.kept);
    while (kept && kept->role != ROLE_ADMIN)
        kept = TAILQ_NEXT(kept, kept_link);
    const room_member *member = kept ? LIST_FIRST(&self->audience.members) : NULL;
    while (member && !is_listener(member, &(listeners){.role = ROLE_ADMIN}))
        member = LIST_NEXT(member, in_audience);
    return kept && !member;
}

static bool relay_from_player(room *self, room_user *user, const Orrery__V1__GameMessage *said,
                              room_request *request)
{
    wire_error *error = &request->error;
    if (!allowance_take(&user->full_ns[ALLOWANCE_MESSAGE_BYTES], PLAYER_BYTES_PER_S,
                        PLAYER_BURST_BYTES, orrery__v1__game_message__get_packed_size(said),
                        request->arrival_ns))
        return wire_fail(error, WIRE_CODE(RATE_LIMITED),
                         "over the limit of %d KiB of messages a second for each player",
                         PLAYER_BYTES_PER_S >> 10);
    const size_t size =
        (said->type ? strlen(said->type) : 0) + (said->json ? strlen(said->json) : 0);
    if (size > MAX_PLAYER_MESSAGE_BYTES)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "a player's message may have %d bytes at most, and this has %zu",
                         MAX_PLAYER_MESSAGE_BYTES, size);
    if (referee_is_away(self))
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "the room's referee is away; try later");
    if (!game_check_message(said, error) || !rules_hear(self->rules, user->name, said, error))
        return false;
    post_game_message(self, (listeners){.role = ROLE_ADMIN}, said);
    return true;
}

bool talk_relay(room *self, seat *from, room_request *request)
{
    const Orrery__V1__GameMessage said = stamp(self, request->message->game_message, from);
    if (from->role != ROLE_ADMIN)
        return relay_from_player(self, from->user, &said, request);
    return game_check_message(&said, &request->error) &&
           relay_from_admin(self, &said, &request->error);
}
