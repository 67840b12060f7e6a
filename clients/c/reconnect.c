// Brings a client back after a drop, and after its room has moved to another node.
#include "reconnect.h"

#include "results.h"

// A move that still fails after this long is told as a drop, so that the caller holds its input.
#define UNTOLD_MOVE_US 1000000

// After this long with nothing heard the client pings, and after that long it gives the link up.
// The difference covers three losses of one packet in a row, at TCP's usual time-outs.
#define QUIET_PING_US 1000000
#define QUIET_DROP_US 3500000
// A longer gap between polls is the caller's stall, in which it may not have read its socket.
#define MAX_QUIET_STEP_US 500000

bool client_reconnects(const orr_client *client)
{
    return client->ever_connected && client->def.reconnect_for_us > 0;
}

// To follow a room is not to reconnect, so a client does it whatever its `reconnect_for_us`.
bool client_redials(const orr_client *client)
{
    return client_reconnects(client) || client->outage.is_move || client->join.searching;
}

static bool may_pass(orr_client_status status)
{
    return status == ORR_CLIENT_CONNECTION_LOST || status == ORR_CLIENT_TIMED_OUT ||
           status == ORR_CLIENT_SHUTTING_DOWN || status == ORR_CLIENT_TOO_SLOW ||
           status == ORR_CLIENT_RATE_LIMITED || status == ORR_CLIENT_UNAVAILABLE;
}

// Whether a request that may have applied can go out again with no risk of applying twice.
static bool may_resend(const orr_client *client, const pending_request *request)
{
    switch (request->kind) {
    case ORR_CLIENT_REQUEST_CREATE_ROOM:
    case ORR_CLIENT_REQUEST_CLOSE_ROOM:
    case ORR_CLIENT_REQUEST_DELETE_RECORDING:
    case ORR_CLIENT_REQUEST_DRAIN:
        return false;
    case ORR_CLIENT_REQUEST_COMMAND:
    case ORR_CLIENT_REQUEST_GAME_MESSAGE:
    case ORR_CLIENT_REQUEST_PAUSE:
    case ORR_CLIENT_REQUEST_RESUME:
    case ORR_CLIENT_REQUEST_STEP:
        return client->stay.seat != NULL;
    default:
        return true;
    }
}

// Answers, or forgets, the requests that the next connection cannot take.
static void sift_requests(orr_client *client, const char *reason)
{
    pending_request *requests = queue_front(&client->pending);
    for (size_t i = 0, count = client_pending_count(client); i < count; i++) {
        pending_request *request = &requests[i];
        // Numbers must rise from that of the join, which goes first.
        const bool before_join =
            request->sequence > 0 && request->sequence < client->stay.join_sequence;
        const bool has_left =
            request->kind == ORR_CLIENT_REQUEST_LEAVE && request->was_sent && !client->mirror.name;
        if (!request->internal && !before_join && !has_left &&
            (!request->was_sent || may_resend(client, request)))
            continue;
        const orr_client_event reply = {
            ORR_CLIENT_EVENT_REPLY, has_left ? ORR_CLIENT_OK : ORR_CLIENT_CONNECTION_LOST,
            has_left ? NULL : reason, .request = request->number, .request_kind = request->kind};
        if (request->internal || client_queue_event(client, reply))
            free(client_take_pending(client, request).packed.bytes);
    }
    client->keep_alive_pending = false;
}

// `node` is the address at which it went wrong, unless that is the first.
static void hang_up(orr_client *client, orr_client_status status, const char *node,
                    const char *reason)
{
    wire_error copy;
    wire_fail(&copy, WIRE_CODE(UNSPECIFIED), "%s%s%s%s", node ? "node " : "", node ? node : "",
              node ? ": " : "", reason);
    client->end_reason = copy;
    client->end_status = status;
    client->phase = PHASE_WAITING;
    client->input_closed = client->stay.streaming = false;
    client->token_refused = status == ORR_CLIENT_UNAUTHENTICATED;
    client->join.step = JOIN_FREE;
    client_hold_requests(client);
    if (!client->outage.under_way)
        client->outage.since_us = client->now_us;
    client->outage.under_way = true;
}

static void tell_of_drop(orr_client *client)
{
    client_outage *outage = &client->outage;
    const bool is_hidden = client->join.searching ||
                           (outage->is_move && client->now_us - outage->since_us < UNTOLD_MOVE_US);
    orr_client_event event = {ORR_CLIENT_EVENT_DROPPED, client->end_status,
                              client->end_reason.message, .tick = client->mirror.tick};
    if (!outage->is_told && client_reconnects(client) && (!is_hidden || client->token_refused))
        outage->is_told = client_queue_event(client, event);
    event.kind = ORR_CLIENT_EVENT_TOKEN_NEEDED;
    if (client->token_refused)
        client_queue_event(client, event);
}

static void wait_to_redial(orr_client *client, orr_client_status status, const char *reason)
{
    // A link that merely broke says nothing against its node.
    const bool same_node = !client->outage.under_way && !client->join.searching &&
                           status != ORR_CLIENT_TIMED_OUT && status != ORR_CLIENT_SHUTTING_DOWN &&
                           status != ORR_CLIENT_UNAVAILABLE;
    const bool cluster_answers = status == ORR_CLIENT_UNAVAILABLE || client->route.hops > 0;
    hang_up(client, status, route_address(&client->route), reason);
    join_gate_expire(client, client->end_reason.message);
    tell_of_drop(client);
    sift_requests(client, client->end_reason.message);
    if (!same_node)
        route_alternate(&client->route);
    // A search outlasts the connections that it makes.
    back_off *tries = client->join.searching ? &client->join.tries : &client->outage.tries;
    client->outage.dial_due_us =
        (cluster_answers ? back_off_briefly : back_off_far)(tries, client->now_us);
}

void reconnect_at_once(orr_client *client, const char *reason)
{
    hang_up(client, ORR_CLIENT_UNAVAILABLE, NULL, reason);
    sift_requests(client, client->end_reason.message);
    client->outage.dial_due_us = client->now_us;
}

void reconnect_on_move(orr_client *client, const Orrery__V1__Redirect *redirect, const char *reason)
{
    client->outage.is_move = true;
    if (route_follow(&client->route, redirect) == ROUTE_FOLLOWED ||
        route_start_over(&client->route))
        reconnect_at_once(client, reason);
    else
        wait_to_redial(client, ORR_CLIENT_UNAVAILABLE, reason);
}

bool reconnect_take_redirect(orr_client *client, const Orrery__V1__Error *moved,
                             orr_client_event *refusal)
{
    const route_verdict verdict = route_follow(&client->route, moved->redirect);
    if (verdict == ROUTE_UNSETTLED) {
        refusal->status = ORR_CLIENT_UNAVAILABLE;
        refusal->message = "the cluster's nodes do not agree on where the room is";
    } else if (verdict == ROUTE_UNUSABLE) {
        refusal->message = "the room is on another node, for which the server gave no TCP address";
    }
    return verdict == ROUTE_FOLLOWED;
}

void client_drop(orr_client *client, orr_client_status status, const char *reason)
{
    if (client->phase >= PHASE_WAITING)
        return;
    const bool server_is_full = status == ORR_CLIENT_LIMIT && client->phase == PHASE_GREETING;
    if (client->join.step == JOIN_REDIRECTED && may_pass(status))
        reconnect_at_once(client, reason);
    else if ((client_redials(client) && (may_pass(status) || server_is_full)) ||
             (client_reconnects(client) && status == ORR_CLIENT_UNAUTHENTICATED))
        wait_to_redial(client, status, reason);
    else
        client_end(client, status, "%s", reason);
}

void client_time_out(orr_client *client, uint64_t waited_us)
{
    wire_error reason;
    wire_fail(&reason, WIRE_CODE(UNSPECIFIED), "the server has not answered for %g s",
              (double)waited_us / 1e6);
    client_drop(client, ORR_CLIENT_TIMED_OUT, reason.message);
}

bool orr_client_set_token(orr_client *client, const char *token)
{
    if (!replace_text(&client->token, token))
        return false;
    client->token_refused = false;
    return true;
}

static void dial(orr_client *client)
{
    queue_release(&client->input);
    wire_reader_release(&client->reader);
    if (client_greet(client) && (!client->mirror.name || stay_rejoin(client)))
        client_queue_event(client, (orr_client_event){.kind = ORR_CLIENT_EVENT_DIAL,
                                                      .address = route_address(&client->route)});
    else
        client_end(client, ORR_CLIENT_LIMIT, "out of memory");
}

// The server reads nothing while it builds a client's scene, and may make a join wait its turn.
static bool expects_prompt_answer(const orr_client *client)
{
    if (client->phase != PHASE_OPEN)
        return client->phase == PHASE_GREETING;
    return !client_has_pending(client, ORR_CLIENT_REQUEST_CREATE_ROOM) &&
           !client_has_pending(client, ORR_CLIENT_REQUEST_JOIN) &&
           !client_has_pending(client, ORR_CLIENT_REQUEST_DRAIN);
}

static void watch_for_silence(orr_client *client, uint64_t step_us)
{
    client->quiet_us += step_us < MAX_QUIET_STEP_US ? step_us : MAX_QUIET_STEP_US;
    if (client->quiet_us < QUIET_PING_US)
        return;
    if (!expects_prompt_answer(client))
        client->quiet_us = 0;
    else if (client->quiet_us >= QUIET_DROP_US + 2 * client->round_trip_us)
        client_time_out(client, QUIET_DROP_US);
    else if (client->phase == PHASE_OPEN)
        client_keep_alive(client);
}

// A search for a room to join has a limit of its own.
static bool has_given_up(const orr_client *client)
{
    const uint64_t lasted_us = client->now_us - client->outage.since_us;
    const bool searches = client->join.searching && !client->token_refused;
    return !searches && lasted_us >= client->def.reconnect_for_us &&
           (!client->outage.is_move || lasted_us >= SEARCH_US);
}

void reconnect_run_timers(orr_client *client)
{
    const uint64_t now_us = client->now_us, step_us = now_us - client->quiet_counted_us;
    client->quiet_counted_us = now_us;
    join_gate_run_timers(client);
    if (client->phase < PHASE_WAITING && client_redials(client))
        watch_for_silence(client, step_us);
    // The new hello must not be in the output while the caller may still write to the old socket.
    if (client->phase != PHASE_WAITING || client->queued_events.size > 0)
        return;
    if (has_given_up(client))
        client_end(client, client->end_status, "%s", client->end_reason.message);
    else if (now_us >= client->outage.dial_due_us && !client->token_refused)
        dial(client);
}

uint64_t reconnect_due_us(const orr_client *client)
{
    if (client->phase == PHASE_WAITING && !client->token_refused)
        return client->outage.dial_due_us;
    return client->phase == PHASE_OPEN && client->join.step == JOIN_PUT_OFF ? client->join.due_us
                                                                            : UINT64_MAX;
}

static void resume_requests(orr_client *client)
{
    if (client->phase >= PHASE_ENDING)
        return;
    client->phase = PHASE_OPEN;
    if (client->outage.is_move && client->mirror.name)
        client_queue_event(client, (orr_client_event){.kind = ORR_CLIENT_EVENT_MOVED});
    if (client->outage.is_told)
        client_queue_event(client, (orr_client_event){.kind = ORR_CLIENT_EVENT_RECONNECTED});
    client->outage = (client_outage){0};
    client_release_requests(client);
}

void reconnect_on_welcome(orr_client *client)
{
    client->phase = PHASE_REJOINING;
    if (!client->mirror.name)
        resume_requests(client);
}

static void on_rejoin_refused(orr_client *client, const Orrery__V1__Error *refusal)
{
    orr_client_event event = {.kind = ORR_CLIENT_EVENT_ROOM_CLOSED};
    describe_error(&event, refusal);
    if (event.status == ORR_CLIENT_MOVED && reconnect_take_redirect(client, refusal, &event)) {
        reconnect_at_once(client, event.message);
        return;
    }
    // The join's number can be used only once on a connection, so another try needs another.
    if (may_pass(event.status)) {
        wait_to_redial(client, event.status, event.message);
        return;
    }
    client->route.hops = 0;
    stay_end(client);
    sift_requests(client, event.message);
    client_queue_event(client, event);
    resume_requests(client);
}

// With no seat, only a prompt move says that this is the same room, whose ids mean the same.
static bool is_same_room(const orr_client *client, const Orrery__V1__Joined *joined)
{
    return client->stay.seat || (client->outage.is_move && !client->outage.is_told &&
                                 joined->room->tick_rate == client->mirror.room.tick_rate);
}

bool reconnect_on_rejoin(orr_client *client, const Orrery__V1__Reply *reply, wire_error *error)
{
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_ERROR) {
        on_rejoin_refused(client, reply->error);
        return true;
    }
    if (!stay_granted(reply, error) || !roster_replace(client, reply->joined, true, error))
        return false;
    timing_on_reply(client, reply, 0, client->hello_sent_us);
    client->route.hops = 0;
    if (is_same_room(client, reply->joined)) {
        resume_requests(client);
        return stay_resume(client, reply->joined, error);
    }
    Orrery__V1__Snapshot nothing = ORRERY__V1__SNAPSHOT__INIT;
    nothing.keyframe = true;
    nothing.tick = client->mirror.tick;
    client->stay.next_room = reply->joined;
    return mirror_apply(&client->mirror, &nothing, client->received_us, error) &&
           incidents_begin(client, &nothing, error);
}

void reconnect_finish(orr_client *client)
{
    const Orrery__V1__Joined *joined = client->stay.next_room;
    client->stay.next_room = NULL;
    wire_error error;
    if (stay_enter(client, joined, &error))
        resume_requests(client);
    else
        client_end(client, (orr_client_status)error.code, "%s", error.message);
}
