// Lets players' messages through only as fast as a room's admins read them.
//
// An admin cannot skip them, and is closed if they fill half of its queue. So none is taken while a
// quarter is full, and those on their way never come to more than another quarter. But where
// rules are the referee, the game does not wait for an admin.
#include <string.h>

#include "net/connection/connection.h"

/// The most that a message gains in a room and in a queue, beside its sender's name.
#define STAMP_BYTES 96
/// While a player has more on its way it is not read, so that it cannot use up the others' share.
#define MAX_BYTES_PER_PLAYER 2048

static bool has_room_for(hosted_room *to, size_t bytes)
{
    for (connection *each = LIST_FIRST(&to->admins); each; each = LIST_NEXT(each, admin_link))
        if (each->phase == CONNECTION_OPEN && output_is_backed_up(each) &&
            !hosted_room_status(to).has_rules)
            return false;
    return to->talk_bytes == 0 || to->talk_bytes + bytes <= to->hub->limits.max_queue_bytes / 4;
}

bool talk_gate_send(connection *self, received *message, wire_error *error)
{
    hosted_room *to = self->room;
    if (self->role != ROLE_PLAYER || LIST_EMPTY(&to->admins))
        return posting_send(self, to, ROOM_GAME_MESSAGE, message) || fail_for_memory(error);
    // The room refuses a longer one, which must not keep others' out meanwhile.
    const size_t size =
        message->size < MAX_PLAYER_MESSAGE_BYTES ? message->size : MAX_PLAYER_MESSAGE_BYTES;
    const size_t bytes = size + strlen(self->identity.user) + STAMP_BYTES;
    if (!has_room_for(to, bytes))
        return wire_fail(error, WIRE_CODE(RATE_LIMITED),
                         "the room's admins have too many messages to read; try later");
    room_request *request = posting_prepare(self, ROOM_GAME_MESSAGE, message);
    if (!request)
        return fail_for_memory(error);
    request->dues.talk_bytes = bytes;
    to->talk_bytes += bytes;
    self->talk_bytes += bytes;
    hosted_room_post(to, request);
    return true;
}

void talk_gate_release(connection *self, const room_request *answered)
{
    self->room->talk_bytes -= answered->dues.talk_bytes;
    self->talk_bytes -= answered->dues.talk_bytes;
}

bool talk_gate_holds_up(const connection *self)
{
    return self->talk_bytes > MAX_BYTES_PER_PLAYER;
}
