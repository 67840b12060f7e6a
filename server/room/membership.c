// Comings and goings: joining, dropping, resuming, leaving, and closing when all have left.
#include <string.h>

#include "room/allowance.h"
#include "room/room_private.h"
#include "room/stored_seats.h"

#define CHANGE(name) ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_##name

/// For a room that was made from a template, and whose scene does not say.
#define DEFAULT_CLOSE_WHEN_EMPTY_S 10.0
/// A longer time is as good as never, and would not fit in nanoseconds.
#define LONGEST_WAIT_S 1e9
// Each member is told when a player comes or goes, so one player must not do so without end.
#define JOINS_PER_S 20
#define JOIN_BURST 256
/// The events carry the name, so a long one counts as more joins.
#define NAME_BYTES_PER_JOIN 48

const wire_error seat_taken = {.code = WIRE_CODE(SEAT_LOST),
                               .message = "another connection has taken the seat"};

// An empty room

static uint64_t time_after(uint64_t now_ns, double wait_s)
{
    return wait_s < 0 || wait_s > LONGEST_WAIT_S ? UINT64_MAX
                                                 : now_ns + (uint64_t)(wait_s * (double)NS_PER_S);
}

static double close_when_empty_s(const room *self)
{
    const double stated_s = self->terms->close_when_empty_s;
    return stated_s < 0 && self->settings.is_from_template ? DEFAULT_CLOSE_WHEN_EMPTY_S : stated_s;
}

void membership_start(room *self, uint64_t now_ns)
{
    const uint64_t soonest_ns = now_ns + room_first_wait_ns(self);
    self->closing_ns = room_max(time_after(now_ns, close_when_empty_s(self)), soonest_ns);
    // Only a recovered room has seats already.
    if (self->seating.player_count > 0)
        self->closing_ns = UINT64_MAX;
    self->roster_revision = self->seating.player_count;
    for (seat *each = TAILQ_FIRST(&self->seating.kept); each; each = TAILQ_NEXT(each, kept_link))
        each->expiry_ns = room_max(time_after(now_ns, self->terms->grace_s),
                                   self->settings.has_arrived ? soonest_ns : 1);
}

// The roster

static void follow_roster_change(room *self, const room_user *user, Orrery__V1__RosterChange change,
                                 const seat *cause)
{
    if (change == CHANGE(UNSPECIFIED) || self->ended)
        return;
    talk_announce(self, user, change, cause);
    if (change != CHANGE(JOINED) && change != CHANGE(LEFT))
        return;
    self->roster_revision++;
    self->closing_ns = self->seating.player_count > 0
                           ? UINT64_MAX
                           : time_after(self->turn_start_ns, close_when_empty_s(self));
    wire_error error;
    const bool hook_ran = change == CHANGE(JOINED) ? rules_join(self->rules, user->name, &error)
                                                   : rules_leave(self->rules, user->name, &error);
    if (!hook_ran)
        room_end(self, &error);
    else if (change == CHANGE(LEFT))
        leftovers_clear(self, user->name);
}

// Leaving

static void give_up(room *self, seat *left)
{
    static const wire_error reason = {.code = WIRE_CODE(WRONG_STATE),
                                      .message = "the client left the room before that tick"};
    room_user *user = left->user;
    held_refuse_seat(self, left, &reason);
    stored_seats_note_given_up(recorder_seats(self), left);
    seating_remove(&self->seating, left);
    follow_roster_change(self, user, seating_update_roster(&self->seating, user), NULL);
}

static void keep(room *self, seat *dropped)
{
    room_user *user = dropped->user;
    dropped->trail = audience_trail(dropped->member);
    seating_keep(&self->seating, dropped, time_after(self->turn_start_ns, self->terms->grace_s));
    follow_roster_change(self, user, seating_update_roster(&self->seating, user), NULL);
    seat *surplus = seating_surplus(&self->seating, user);
    if (surplus)
        give_up(self, surplus);
}

void membership_leave(room *self, const room_request *request)
{
    seat *left = request->member->seat;
    const bool has_dropped = !request->message;
    audience *watched = request->member->audience;
    const bool paused = watched == &self->audience ? self->paused : delay_get_status(self).paused;
    audience_send_last_events(watched, request->member, paused, &self->outbox);
    if (left && has_dropped)
        held_stop_awaiting(left);
    if (left && has_dropped && left->role != ROLE_SPECTATOR && self->terms->grace_s > 0)
        keep(self, left);
    else if (left)
        give_up(self, left);
    audience_remove(watched, request->member);
}

void membership_keep_time(room *self)
{
    const uint64_t now_ns = self->turn_start_ns;
    // The rules would not hear of one who left a room that has ended, and it may be recovered.
    for (seat *each = TAILQ_FIRST(&self->seating.kept);
         each && each->expiry_ns <= now_ns && !self->ended; each = TAILQ_FIRST(&self->seating.kept))
        give_up(self, each);
    if (self->closing_ns <= now_ns) {
        static const wire_error reason = {.code = WIRE_CODE(ROOM_CLOSED),
                                          .message = "the room was closed, as it had no player"};
        room_end(self, &reason);
    }
}

uint64_t membership_next_due_ns(const room *self)
{
    const seat *first = TAILQ_FIRST(&self->seating.kept);
    return first ? room_min(first->expiry_ns, self->closing_ns) : self->closing_ns;
}

// Joining

/// Another user's key gets the same answer as one that was never given out.
static seat *find_seat(const room *self, room_request *request)
{
    const Orrery__V1__Join *wanted = request->message->join;
    seat *found = seating_find_key(&self->seating, request->actor.user, wanted->seat);
    if (!found) {
        wire_fail(&request->error, WIRE_CODE(SEAT_LOST),
                  "seat: the room has no such seat for %s; its grace may have run out",
                  wire_quote(request->actor.user).text);
        return NULL;
    }
    if (found->role == wanted->role)
        return found;
    wire_fail(&request->error, WIRE_CODE(INVALID), "role: must be that of the seat, which is %s",
              found->role == ROLE_ADMIN ? "admin" : "player");
    return NULL;
}

static bool check_player(const room *self, room_user *user, room_request *request)
{
    const uint32_t capacity = self->terms->capacity;
    if (user->presence == USER_ABSENT && capacity && self->seating.player_count >= capacity)
        return wire_fail(&request->error, WIRE_CODE(ROOM_FULL),
                         "the room has all of its %u players (players.capacity)", capacity);
    return user->presence == USER_PLAYING ||
           allowance_take(&user->full_ns[ALLOWANCE_JOINS], JOINS_PER_S, JOIN_BURST,
                          1 + strlen(user->name) / NAME_BYTES_PER_JOIN, request->arrival_ns) ||
           wire_fail(&request->error, WIRE_CODE(RATE_LIMITED),
                     "over the limit of %d joins a second for each player", JOINS_PER_S);
}

/// Returns false, having changed nothing, if memory is out.
static bool take_seat(room *self, seat *taken, room_request *request)
{
    room_member *member = request->member;
    if (taken->member) {
        const interest_trail trail = audience_trail(taken->member);
        if (!audience_dismiss(&self->audience, taken->member, &seat_taken, &self->outbox))
            return false;
        held_stop_awaiting(taken);
        taken->trail = trail;
    }
    seating_hand_over(&self->seating, taken, member);
    audience_resume_trail(member, taken->trail);
    audience_note_applied(member, taken->applied_sequence, taken->applied_tick);
    request->key = taken->key;
    request->resumed_sequence = taken->last_sequence;
    return true;
}

static bool list_roster(const room *self, room_request *join)
{
    if (self->feed)
        return feed_list_roster(self, &join->answer_arena, join->reply.joined);
    return join->member->audience == &self->audience
               ? seating_list_roster(&self->seating, &join->answer_arena, join->reply.joined)
               : delay_list_roster(self, &join->answer_arena, join->reply.joined);
}

bool membership_join(room *self, room_request *request)
{
    const Orrery__V1__Join *wanted = request->message->join;
    wire_error *error = &request->error;
    seat *taken = wanted->seat ? find_seat(self, request) : NULL;
    if (wanted->seat && !taken)
        return false;
    room_user *user =
        taken ? taken->user
              : seating_admit_user(&self->seating, request->actor.user, self->turn_start_ns);
    if (!user)
        return fail_for_memory(error);
    if ((wanted->role == ROLE_PLAYER && !check_player(self, user, request)) ||
        !subscription_start(self, user->name, request))
        return false;
    if (!taken && (taken = seating_add(&self->seating, user, wanted->role, &request->key)))
        stored_seats_note_taken(recorder_seats(self), taken);
    if (!taken || !take_seat(self, taken, request)) {
        audience_remove(request->member->audience, request->member);
        return fail_for_memory(error);
    }
    const Orrery__V1__RosterChange change = seating_update_roster(&self->seating, user);
    if (!list_roster(self, request))
        room_fail_for_memory(self, error);
    follow_roster_change(self, user, change, taken);
    return true;
}
