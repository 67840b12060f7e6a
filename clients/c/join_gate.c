// Sees the caller's join through redirects and refusals that may pass.
#include "join_gate.h"

#include "reconnect.h"

static bool has_time_until(const orr_client *client, uint64_t time_us)
{
    const join_gate *gate = &client->join;
    uint64_t patience_us = client->def.timeout_us > 0 ? client->def.timeout_us : UINT64_MAX;
    if (gate->searching && patience_us > SEARCH_US)
        patience_us = SEARCH_US;
    return time_us - gate->first_refusal_us <= patience_us;
}

// The next try takes a new sequence, since one can be used only once on a connection.
static bool hold(orr_client *client, join_step step)
{
    // Nothing follows a join out, so it is the last that is not held.
    pending_request *join = (pending_request *)queue_front(&client->pending) +
                            client_pending_count(client) - ++client->held_requests;
    join->sequence = 0;
    client->sequence_offset++;
    client->join.awaited = false;
    client->join.step = step;
    return true;
}

static bool put_off(orr_client *client, uint64_t due_us)
{
    client->join.due_us = due_us;
    return has_time_until(client, due_us) && hold(client, JOIN_PUT_OFF);
}

// A node that cannot say where the room is may be the one that is cut off, so ask elsewhere.
static bool search_later(orr_client *client)
{
    if (client->route.at_node)
        return has_time_until(client, client->now_us) && hold(client, JOIN_TURNED_BACK);
    client->route.hops = 0;
    return put_off(client, back_off_briefly(&client->join.tries, client->now_us));
}

bool join_gate_retry(orr_client *client, const Orrery__V1__Error *refusal, orr_client_event *reply)
{
    join_gate *gate = &client->join;
    if (!gate->was_refused)
        gate->first_refusal_us = client->now_us;
    gate->was_refused = true;
    if (reply->status == ORR_CLIENT_RATE_LIMITED)
        return put_off(client, back_off_far(&gate->tries, client->now_us));
    if (reply->status != ORR_CLIENT_MOVED && reply->status != ORR_CLIENT_UNAVAILABLE)
        return false;
    gate->searching = true;
    if (reply->status == ORR_CLIENT_MOVED && reconnect_take_redirect(client, refusal, reply))
        return hold(client, JOIN_REDIRECTED);
    return reply->status == ORR_CLIENT_UNAVAILABLE && search_later(client);
}

void join_gate_run_timers(orr_client *client)
{
    join_gate *gate = &client->join;
    if (gate->step == JOIN_PUT_OFF && client->now_us >= gate->due_us) {
        gate->step = JOIN_FREE;
        client_release_requests(client);
    }
    // To hang up any sooner would leave a request such as `create_room` in doubt.
    if (client->phase != PHASE_OPEN || client->held_requests < client_pending_count(client))
        return;
    if (gate->step == JOIN_REDIRECTED)
        reconnect_at_once(client, "the room is on another node");
    else if (gate->step == JOIN_TURNED_BACK)
        client_drop(client, ORR_CLIENT_UNAVAILABLE, "the room is between nodes");
}

void join_gate_expire(orr_client *client, const char *reason)
{
    if (!client->join.searching || has_time_until(client, client->now_us))
        return;
    pending_request *join = queue_front(&client->pending);
    while (join->kind != ORR_CLIENT_REQUEST_JOIN)
        join++;
    const orr_client_event reply = {ORR_CLIENT_EVENT_REPLY, ORR_CLIENT_UNAVAILABLE, reason,
                                    .request = join->number, .request_kind = join->kind};
    if (client_queue_event(client, reply))
        free(client_take_pending(client, join).packed.bytes);
    client->join = (join_gate){0};
}
