// Brings a client back after a drop, and tries a join again when it is told to.
#include "reconnect.h"

#include "results.h"

// Waits double from the first up to 3.2 s, and each is cut by up to a half at random.
#define FIRST_WAIT_US 100000
#define MAX_DOUBLINGS 5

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

// Clients that lose a server together must not come back together. Their addresses and clocks
// differ, and a multiplication by the golden ratio spreads that over the high bits.
static void wait_longer(const orr_client *client, back_off *tries)
{
    if (tries->failures == 0)
        tries->first_failure_us = client->now_us;
    const uint32_t doublings = tries->failures < MAX_DOUBLINGS ? tries->failures : MAX_DOUBLINGS;
    const uint64_t wait_us = (uint64_t)FIRST_WAIT_US << doublings;
    const uint64_t chance = ((uintptr_t)client + client->now_us) * 0x9e3779b97f4a7c15U >> 32;
    tries->due_us = client->now_us + wait_us - chance % (wait_us / 2);
    tries->failures++;
}

static bool may_pass(orr_client_status status)
{
    return status == ORR_CLIENT_CONNECTION_LOST || status == ORR_CLIENT_TIMED_OUT ||
           status == ORR_CLIENT_SHUTTING_DOWN || status == ORR_CLIENT_TOO_SLOW ||
           status == ORR_CLIENT_RATE_LIMITED;
}

// Whether a request that may have applied can go out again with no risk of applying twice.
static bool may_resend(const orr_client *client, const pending_request *request)
{
    switch (request->kind) {
    case ORR_CLIENT_REQUEST_CREATE_ROOM:
    case ORR_CLIENT_REQUEST_CLOSE_ROOM:
    case ORR_CLIENT_REQUEST_DELETE_RECORDING:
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

static void wait_to_redial(orr_client *client, orr_client_status status, const char *reason)
{
    wire_error copy;
    wire_fail(&copy, WIRE_CODE(UNSPECIFIED), "%s", reason);
    client->end_reason = copy;
    client->end_status = status;
    client->phase = PHASE_WAITING;
    client->input_closed = client->stay.streaming = false;
    client->token_refused = status == ORR_CLIENT_UNAUTHENTICATED;
    client_hold_requests(client);

    orr_client_event event = {ORR_CLIENT_EVENT_DROPPED, status, client->end_reason.message,
                              .tick = client->mirror.tick};
    if (client->redial.failures == 0)
        client_queue_event(client, event);
    event.kind = ORR_CLIENT_EVENT_TOKEN_NEEDED;
    if (client->token_refused)
        client_queue_event(client, event);
    sift_requests(client, client->end_reason.message);
    wait_longer(client, &client->redial);
}

void client_drop(orr_client *client, orr_client_status status, const char *reason)
{
    if (client->phase >= PHASE_WAITING)
        return;
    const bool server_is_full = status == ORR_CLIENT_LIMIT && client->phase == PHASE_GREETING;
    if (client_reconnects(client) &&
        (may_pass(status) || server_is_full || status == ORR_CLIENT_UNAUTHENTICATED))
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
        client_queue_event(client, (orr_client_event){.kind = ORR_CLIENT_EVENT_DIAL});
    else
        client_end(client, ORR_CLIENT_LIMIT, "out of memory");
}

// The server reads nothing while it builds a client's scene, and may make a join wait its turn.
static bool expects_prompt_answer(const orr_client *client)
{
    const pending_request *requests = queue_front(&client->pending);
    if (client->phase != PHASE_OPEN)
        return client->phase == PHASE_GREETING;
    for (size_t i = 0; i < client_pending_count(client); i++)
        if (requests[i].kind == ORR_CLIENT_REQUEST_CREATE_ROOM ||
            requests[i].kind == ORR_CLIENT_REQUEST_JOIN)
            return false;
    return true;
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

void reconnect_run_timers(orr_client *client)
{
    const uint64_t now_us = client->now_us, step_us = now_us - client->quiet_counted_us;
    client->quiet_counted_us = now_us;
    if (client->join.put_off && now_us >= client->join.retry.due_us) {
        client->join.put_off = false;
        client_release_requests(client);
    }
    if (client->phase < PHASE_WAITING && client_reconnects(client))
        watch_for_silence(client, step_us);
    if (client->phase != PHASE_WAITING)
        return;
    if (now_us - client->redial.first_failure_us >= client->def.reconnect_for_us)
        client_end(client, client->end_status, "%s", client->end_reason.message);
    else if (now_us >= client->redial.due_us && !client->token_refused)
        dial(client);
}

uint64_t reconnect_due_us(const orr_client *client)
{
    if (client->phase == PHASE_WAITING && !client->token_refused)
        return client->redial.due_us;
    return client->phase == PHASE_OPEN && client->join.put_off ? client->join.retry.due_us
                                                               : UINT64_MAX;
}

static void resume_requests(orr_client *client)
{
    if (client->phase >= PHASE_ENDING)
        return;
    client->phase = PHASE_OPEN;
    client->redial = (back_off){0};
    client_queue_event(client, (orr_client_event){.kind = ORR_CLIENT_EVENT_RECONNECTED});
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
    // The join's number can be used only once on a connection, so another try needs another.
    if (may_pass(event.status)) {
        wait_to_redial(client, event.status, event.message);
        return;
    }
    stay_end(client);
    sift_requests(client, event.message);
    client_queue_event(client, event);
    resume_requests(client);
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
    if (client->stay.seat) {
        resume_requests(client);
        return !reply->joined->seat || replace_text(&client->stay.seat, reply->joined->seat) ||
               wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    }
    // With no seat, nothing says that this is the same room and that its ids mean the same.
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

bool reconnect_retry_join(orr_client *client)
{
    join_gate *gate = &client->join;
    wait_longer(client, &gate->retry);
    if (client->def.timeout_us > 0 &&
        gate->retry.due_us - gate->retry.first_failure_us > client->def.timeout_us)
        return false;
    // Nothing follows a join out, so it is the last that is not held.
    pending_request *join = (pending_request *)queue_front(&client->pending) +
                            client_pending_count(client) - ++client->held_requests;
    join->sequence = 0;
    client->sequence_offset++;
    gate->awaited = false;
    gate->put_off = true;
    return true;
}
