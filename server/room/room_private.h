// The inside of a room, for the files that make it up.
#ifndef ORRERY_ROOM_ROOM_PRIVATE_H
#define ORRERY_ROOM_ROOM_PRIVATE_H

#include "room/audience.h"
#include "room/delay.h"
#include "room/feed.h"
#include "room/playback.h"
#include "room/recorder.h"
#include "room/room.h"
#include "room/seating.h"
#include "rules/rules.h"
#include "world/players.h"

/// A command that waits for its tick.
typedef struct held_command {
    TAILQ_ENTRY(held_command) link, seat_link;
    seat *seat;
    uint64_t tick;
    /// The sequence of the seat's command before this one.
    uint64_t previous_command;
    size_t size;
    /// Whether the seat's present connection has sent it, and so expects the reply.
    bool is_awaited;
    /// It has the command, and carries the answer out.
    room_request *request;
} held_command;

struct room {
    world *world;
    const player_terms *terms;
    /// Null if it has none.
    rules *rules;
    room_settings settings;
    audience audience;
    /// Null unless its spectators are held behind. They are then not in `audience`.
    struct delay *delay;
    tick_clock clock;
    bool paused, is_frozen;
    mail_queue backlog, outbox;

    seating seating;
    uint64_t player_joins, roster_revision;
    /// When it will close for want of players, or UINT64_MAX.
    uint64_t closing_ns;
    /// In order of tick, and then of arrival.
    held_queue held;
    size_t held_bytes;
    recorder recorder;
    /// Null unless it is a replay.
    room_playback *playback;
    /// Null unless it is a relay's.
    room_feed *feed;

    // The present turn.
    orr_workspace *workspace;
    uint64_t turn_start_ns;
    bool stepped;

    uint64_t mean_step_ns, overruns;
    /// 0 unless it is overloaded.
    uint64_t overloaded_until_ns;
    bool has_warned_of_failed_solve;

    bool ended;
    wire_error end_reason;
    /// The request that closed it. Its answer waits until the room is gone.
    const room_request *closer;
};

static inline uint64_t room_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t room_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/// Whatever its scene says, a new room waits this long for its first members. One that has arrived
/// waits longer, since each of them has to connect anew.
static inline uint64_t room_first_wait_ns(const room *self)
{
    return self->settings.has_arrived ? 5 * NS_PER_S : NS_PER_S;
}

static inline bool room_has_failed(const room *self)
{
    return self->ended && self->end_reason.code == WIRE_CODE(ROOM_FAILED);
}

/// Whether it has ended, and its tape is to bring it back.
static inline bool room_will_be_recovered(const room *self)
{
    const Orrery__V1__ErrorCode code = self->end_reason.code;
    return self->ended && (code == WIRE_CODE(MOVED) ||
                           (self->settings.is_persistent && code != WIRE_CODE(ROOM_CLOSED)));
}

// room_checkpoint.c

/// Returns the checkpoint, after those of its geometries that are not in `*known`, which it then
/// replaces with its own digests. Returns null if memory is out.
piece *room_checkpoint_make(room *self, uint64_t next_journal, bool after_gap, piece_part *known);

// room.c: turns

/// The two halves of `room_create`. Between them, it can be given seats.
room *room_allocate(void);
void room_start(room *self, world *simulated, const room_settings *settings, uint64_t now_ns);

/// Ends the room if it fails.
bool room_step(room *self, wire_error *error);

/// Ends the room, and returns false.
bool room_fail_for_memory(room *self, wire_error *error);

// dispatch.c: requests

/// Answers a turn's worth of requests, in order.
void dispatch_backlog(room *self);

/// For an epilogue: answers them all.
void dispatch_for_spectators(room *self);

/// The world as the sender is shown it.
world *dispatch_world_for(room *self, const room_request *request);

/// Checks that the request is allowed as things stand, carries it out, and writes the answer on it.
/// `from` is null for a stranger.
void dispatch_now(room *self, seat *from, room_request *request);

// membership.c: comings and goings

/// For a connection whose seat another has taken.
extern const wire_error seat_taken;

void membership_start(room *self, uint64_t now_ns);

bool membership_join(room *self, room_request *request);

/// With no message, the connection has dropped.
void membership_leave(room *self, const room_request *request);

/// Gives up the seats whose grace has run out, and closes the room if it has long been empty.
void membership_keep_time(room *self);

/// When that next has something to do, or UINT64_MAX.
uint64_t membership_next_due_ns(const room *self);

// subscription.c: what a member is sent

/// Sets the join's member, and its result but for the room and the roster.
bool subscription_start(room *self, const char *user, room_request *request);

// leftovers.c

/// Does what the scene says with the bodies of a player who has left.
void leftovers_clear(room *self, const char *user);

// resend.c: requests that apply once

/// If the member's seat has had this request before, answers it and returns true.
bool resend_answer(room_request *request);

/// Takes the answer to such a request, once it has one.
void resend_remember(room *self, seat *from, const room_request *answered);

/// The same, for a stored reply. A checkpoint's are not new: its seats allow for them already.
void resend_restore(room *self, seat *of, const logged_reply *reply, bool is_new_command);

// held.c: commands for future ticks

/// Takes the request's message, if it succeeds.
bool held_add(room *self, seat *from, room_request *request);

/// The same for a stored one, which nobody awaits. It fails only if memory is out.
bool held_restore(room *self, seat *from, room_request *request, uint64_t previous_command);

/// Without an answer.
void held_discard(room *self, held_command *held);
void held_discard_all(room *self);

/// UINT64_MAX if there is none.
uint64_t held_next_tick(const room *self);

/// Returns whether there were any.
bool held_apply_due(room *self);

/// The seat's connection has gone, and with it the wait for these replies.
void held_stop_awaiting(seat *of);

void held_refuse_seat(room *self, seat *of, const wire_error *reason);

void held_refuse_all(room *self, const wire_error *reason);

// talk.c: game messages and roster events

bool talk_relay(room *self, seat *from, room_request *request);

/// For the user `to`, or else for every member.
void talk_send_as_referee(room *self, const Orrery__V1__GameMessage *message);

/// To every member but that of `cause`, which may be null.
void talk_announce(room *self, const room_user *user, Orrery__V1__RosterChange change,
                   const seat *cause);

#endif
