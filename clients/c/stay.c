// A client's stay in a room: what it keeps beside the mirror, and what it needs to come back.
#include "stay.h"

#include "results.h"
#include "wire/decode.h"

static void take_packed(packed_request *to, pending_request *from)
{
    free(to->bytes);
    *to = from->packed;
    from->packed = (packed_request){0};
}

const Orrery__V1__Joined *stay_granted(const Orrery__V1__Reply *reply, wire_error *error)
{
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_JOINED && reply->joined->room &&
        reply->joined->room->tick_rate > 0)
        return reply->joined;
    wire_fail(error, WIRE_CODE(PROTOCOL), "the reply to a join describes no room");
    return NULL;
}

bool stay_enter(orr_client *client, const Orrery__V1__Joined *joined, wire_error *error)
{
    room_stay *stay = &client->stay;
    if (!mirror_enter(&client->mirror, joined, &client->def, error))
        return false;
    wire_arena_release(&stay->room_text);
    stay->room_text.limit_bytes = client->def.memory_limit_bytes;
    return (describe_room(&client->mirror.room, joined->room, &stay->room_text) &&
            replace_text(&stay->seat, joined->seat)) ||
           wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the room");
}

bool stay_resume(orr_client *client, const Orrery__V1__Joined *joined, wire_error *error)
{
    room_stay *stay = &client->stay;
    room_mirror *mirror = &client->mirror;
    mirror->clock.interrupted = true;
    if (!replace_text(&stay->node, joined->room->node))
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the room");
    mirror->room.node = stay->node;
    return !joined->seat || replace_text(&stay->seat, joined->seat) ||
           wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the room");
}

bool stay_begin(orr_client *client, pending_request *request, const Orrery__V1__Reply *reply,
                wire_error *error)
{
    const Orrery__V1__Joined *joined = stay_granted(reply, error);
    if (!joined)
        return false;
    stay_end(client);
    take_packed(&client->stay.join, request);
    client->stay.join_sequence = request->sequence;
    return stay_enter(client, joined, error) && roster_replace(client, joined, false, error);
}

void stay_keep_interest(orr_client *client, pending_request *request)
{
    take_packed(&client->stay.interest, request);
}

static Orrery__V1__ClientMessage *unpack(packed_request packed, wire_arena *arena)
{
    ProtobufCMessage *message;
    wire_error error;
    const bool ok = wire_decode(&orrery__v1__client_message__descriptor,
                                (wire_bytes){packed.bytes, packed.size}, WIRE_LENIENT, arena,
                                &message, &error) == WIRE_DECODED;
    return ok ? (Orrery__V1__ClientMessage *)message : NULL;
}

static bool send_rejoin(orr_client *client, wire_arena *arena)
{
    const room_stay *stay = &client->stay;
    Orrery__V1__ClientMessage *message = unpack(stay->join, arena);
    const Orrery__V1__ClientMessage *change =
        stay->interest.bytes ? unpack(stay->interest, arena) : NULL;
    if (!message || (stay->interest.bytes && !change))
        return false;
    Orrery__V1__Join *join = message->join;
    if (change)
        join->interest = change->set_interest;
    // It is this room or none: a template would make another.
    join->room = client->mirror.name;
    join->template_ = NULL;
    join->seat = stay->seat;
    message->has_sequence = true;
    message->sequence = stay->join_sequence;
    return client_send(client, message) && client_acknowledge(client, 0);
}

bool stay_rejoin(orr_client *client)
{
    wire_arena arena = {.limit_bytes = client->def.memory_limit_bytes};
    const bool sent = send_rejoin(client, &arena);
    wire_arena_release(&arena);
    return sent;
}

void stay_end(orr_client *client)
{
    room_stay *stay = &client->stay;
    mirror_clear(&client->mirror);
    free(stay->join.bytes);
    free(stay->interest.bytes);
    free(stay->seat);
    free(stay->node);
    wire_arena_release(&stay->room_text);
    roster_release(&stay->roster);
    game_state_release(&stay->game_state);
    queue_release(&stay->incidents.ledger);
    *stay = (room_stay){0};
}
