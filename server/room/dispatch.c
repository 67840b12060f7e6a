// The way of a request through a room: is it new, within the rate, due, and allowed?
#include <inttypes.h>

#include "room/allowance.h"
#include "room/query_toll.h"
#include "room/room_private.h"
#include "room/world_request.h"

/// A turn answers no more than this many ordinary requests, so that a flood cannot hold a worker.
#define MAX_WORK_PER_TURN 1024

/// Null unless it is a player's seat: only a player is bound by the rules and by what it sees.
static const char *player_in(const seat *from)
{
    return from && from->role == ROLE_PLAYER ? from->user->name : NULL;
}

world *dispatch_world_for(room *self, const room_request *request)
{
    if (request->action == ROOM_JOIN)
        return delay_audience_for(self, request->message->join->role)->world;
    return request->member ? request->member->audience->world : self->world;
}

static bool is_allowed(room *self, const seat *from, room_request *request)
{
    if (from) {
        request->actor.user = from->user->name;
        request->actor.role = from->role;
    }
    world_look_as(self->world, player_in(from));
    const bool allowed = access_check_in_room(&request->actor, self->world, request->message,
                                              &request->arena, &request->error);
    world_look_as(self->world, NULL);
    return allowed;
}

static bool apply_command(room *self, const seat *from, room_request *request)
{
    Orrery__V1__Command *sent = request->message->command;
    sent->has_tick = false;
    const char *player = player_in(from);
    const Orrery__V1__Command *command =
        player ? rules_judge(self->rules, player, sent, &request->error) : sent;
    if (!command)
        return false;
    // What the rules put in its place is not bound by what the player can see.
    world_look_as(self->world, command == sent ? player : NULL);
    const bool applied = world_request_apply(self->world, command, request);
    world_look_as(self->world, NULL);
    return applied;
}

static bool ask_world(room *self, const seat *from, room_request *request)
{
    world_look_as(self->world, player_in(from));
    const bool answered = world_request_answer(dispatch_world_for(self, request), request);
    world_look_as(self->world, NULL);
    return answered;
}

static bool ask_world_in_time(room *self, const seat *from, room_request *request)
{
    uint64_t (*read_clock)(void) = self->settings.thread_time_ns;
    if (!read_clock || !from || from->role == ROLE_ADMIN)
        return ask_world(self, from, request);
    uint64_t *full_ns = &from->user->full_ns[ALLOWANCE_QUERY_TIME];
    if (!query_toll_admit(*full_ns, self->turn_start_ns, &request->error))
        return false;
    const uint64_t start_ns = read_clock();
    const bool answered = ask_world(self, from, request);
    query_toll_charge(full_ns, read_clock() - start_ns, self->turn_start_ns);
    return answered;
}

static bool carry_out(room *self, seat *from, room_request *request)
{
    wire_error *error = &request->error;
    if (self->playback && playback_is_control(request->action))
        return playback_control(self, request);
    switch (request->action) {
    case ROOM_JOIN:
        return membership_join(self, request);
    case ROOM_LEAVE:
        membership_leave(self, request);
        break;
    case ROOM_COMMAND:
        return apply_command(self, from, request);
    case ROOM_LIST_MATERIALS:
    case ROOM_QUERY:
    case ROOM_GET_GAME_STATE:
        return ask_world_in_time(self, from, request);
    case ROOM_SET_INTEREST:
        return audience_set_interest(request->member->audience, request->member,
                                     request->message->set_interest, error);
    case ROOM_GAME_MESSAGE:
        return talk_relay(self, from, request);
    case ROOM_SET_RECORDING:
        return recorder_set_recording(self, request);
    case ROOM_SEEK:
    case ROOM_SET_SPEED:
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "the room is not a replay");
    case ROOM_FEED:
        feed_take(self, (const feed_item *)request);
        break;
    case ROOM_PAUSE:
        self->paused = true;
        break;
    case ROOM_RESUME:
        if (self->paused)
            tick_clock_start(&self->clock, world_tick(self->world), self->turn_start_ns);
        self->paused = false;
        break;
    case ROOM_STEP:
        if (!self->paused)
            return wire_fail(error, WIRE_CODE(WRONG_STATE), "the room is running; pause it first");
        return room_step(self, error);
    case ROOM_CLOSE:
        wire_fail(error, WIRE_CODE(ROOM_CLOSED), "the room was closed");
        room_end(self, error);
        self->closer = request;
        break;
    }
    return true;
}

void dispatch_now(room *self, seat *from, room_request *request)
{
    const world *shown = dispatch_world_for(self, request);
    // The server itself asks for a leave, and a client that has lost its seat must still get out.
    const bool allowed = request->action == ROOM_LEAVE || request->action == ROOM_FEED ||
                         (playback_admits(self, request->action, &request->error) &&
                          is_allowed(self, from, request));
    request->refused = !allowed || !recorder_admits(self, request->action, &request->error) ||
                       !carry_out(self, from, request);
    request->tick = world_tick(shown);
    if (request->refused && request->error.code == WIRE_CODE(ROOM_FAILED))
        room_end(self, &request->error);
}

/// By the user, so that more connections, or new ones, buy nothing. The scene's rate is for what
/// acts on the room, and the server's for everything.
static bool charge_player(const room *self, const seat *from, room_request *request)
{
    if (!from || from->role != ROLE_PLAYER || request->action == ROOM_LEAVE)
        return true;
    const room_settings *settings = &self->settings;
    const uint32_t rate = self->terms->max_command_rate;
    if (rate && room_action_applies_once(request->action) &&
        !allowance_take(&from->user->full_ns[ALLOWANCE_COMMANDS], rate, rate, 1,
                        request->arrival_ns))
        return wire_fail(&request->error, WIRE_CODE(RATE_LIMITED),
                         "over the limit of %" PRIu32
                         " commands and messages a second (players.max_command_rate)",
                         rate);
    return allowance_take(&from->user->full_ns[ALLOWANCE_REQUESTS], settings->max_command_rate,
                          settings->max_command_burst, 1, request->arrival_ns) ||
           wire_fail(&request->error, WIRE_CODE(RATE_LIMITED),
                     "over the limit of %" PRIu64
                     " commands a second (--max-command-rate), on all of this user's connections",
                     settings->max_command_rate);
}

static void dispatch_once(room *self, seat *from, room_request *request)
{
    const bool is_command = request->action == ROOM_COMMAND;
    from->last_sequence = request->reply.sequence;
    if (!charge_player(self, from, request))
        request->refused = true;
    else if (is_command && !self->playback &&
             request->message->command->tick > world_tick(self->world))
        request->refused = !recorder_admits(self, request->action, &request->error) ||
                           !held_add(self, from, request);
    else
        dispatch_now(self, from, request);
    if (is_command)
        from->last_command = request->reply.sequence;
    if (!request->is_held)
        resend_remember(self, from, request);
}

static void dispatch(room *self, room_request *request)
{
    seat *from = request->member ? request->member->seat : NULL;
    request->tick = world_tick(self->world);
    // The limits on materials, hits, players and the game's state bound it.
    request->answer_arena.limit_bytes = SIZE_MAX;
    if (request->action == ROOM_JOIN)
        self->player_joins += request->message->join->role == ROLE_PLAYER;

    if (request->member && !from && request->action != ROOM_LEAVE) {
        request->refused = true;
        request->error = seat_taken;
    } else if (from && from->role != ROLE_SPECTATOR && room_action_applies_once(request->action)) {
        if (!resend_answer(request))
            dispatch_once(self, from, request);
        recorder_await(self, request);
    } else if (charge_player(self, from, request)) {
        dispatch_now(self, from, request);
    } else {
        request->refused = true;
    }
}

void dispatch_for_spectators(room *self)
{
    for (mail *each = mail_pop(&self->backlog); each; each = mail_pop(&self->backlog)) {
        dispatch(self, (room_request *)each);
        STAILQ_INSERT_TAIL(&self->outbox, each, link);
    }
}

void dispatch_backlog(room *self)
{
    rules_take_work(self->rules);
    for (uint64_t work = 0; work < MAX_WORK_PER_TURN && !self->stepped && !self->ended &&
                            !self->recorder.is_switching && !playback_holds_up(self);) {
        room_request *request = (room_request *)mail_pop(&self->backlog);
        if (!request)
            return;
        // A reply comes before all that its request has caused, unless it is a member's last.
        const bool is_last = request->action == ROOM_LEAVE || request->action == ROOM_CLOSE;
        if (!is_last)
            STAILQ_INSERT_TAIL(&self->outbox, &request->mail, link);
        work += world_request_work(request);
        dispatch(self, request);
        work += rules_take_work(self->rules);
        if (request == self->closer)
            STAILQ_INSERT_HEAD(&self->backlog, &request->mail, link);
        else if (is_last)
            STAILQ_INSERT_TAIL(&self->outbox, &request->mail, link);
    }
}
