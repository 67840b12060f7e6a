// One live room: requests in, answers and snapshots out. It has no sockets, clock or files.
//
// Its host gives it turns, one thread at a time: `room_take_turn`, and then `room_end_turn`, which
// says when the next is due. A request is reason enough for a turn at any time.
#ifndef ORRERY_ROOM_ROOM_H
#define ORRERY_ROOM_ROOM_H

#include "room/mail.h"
#include "room/name_hash.h"
#include "room/reading_mail.h"
#include "room/tick_clock.h"
#include "store/store.h"
#include "world/world.h"

typedef struct room room;

/// What a replay starts from. Its world is the mirror of the piece that `first` has found.
typedef struct playback_plan {
    tape_id recording;
    /// Below 0 is never.
    double close_when_empty_s;
    /// An answered READ_AT_TICK. The room takes it, and sets this to null.
    reading_mail *first;
    /// For one that has moved here: its speed, or else 0, and its `room_handover`'s seats.
    double speed;
    piece_part seats;
} playback_plan;

/// The nearest tick within the span. If that is another, it sets `*warnings`, given the memory.
uint64_t playback_clamp(recording_span span, uint64_t tick, world_warnings *warnings);

typedef struct room_settings {
    /// Sets the phase of its ticks: number the rooms as they are made.
    uint64_t serial;
    bool paused;
    /// Such a room closes when it is empty, even if its scene does not say so.
    bool is_from_template;
    /// These two are only stored, for `recovered_room`. The name may be null, and is not copied.
    const char *template_name;
    bool is_pooled;
    /// Either needs `make_tape_id`. The room takes no notice of what its scene says of them.
    bool is_persistent, is_recorded;
    /// Whether it has come from another node, so that its players need time to follow.
    bool has_arrived;
    /// Null unless it is a replay, which is neither. Only `room_create` reads it.
    playback_plan *playback;
    /// Null unless it is a relay's, when this is what the origin said of it. The same holds.
    const Orrery__V1__RoomInfo *relayed;
    /// Null on a server without storage.
    tape_id (*make_tape_id)(void *user);
    /// For each player, unless the scene has a rate of its own.
    uint64_t max_command_rate, max_command_burst;
    /// The processor time that the calling thread has had. If it is null, queries are not timed.
    uint64_t (*thread_time_ns)(void);
    /// Hears what the operator should know, such as that the room cannot keep up.
    void (*warn)(void *user, const char *text);
    void *user;
} room_settings;

/// Fails with UNSUPPORTED if the scene is `persistent` or says `record`, and there is no storage.
bool room_check_scene(const world *simulated, bool has_storage, wire_error *error);

/// The room has the use of the world until it is destroyed. Returns null if memory is out.
room *room_create(world *simulated, const room_settings *settings, uint64_t now_ns);

/// Gives the world back. Every request must have come out, and every member have been evicted.
world *room_destroy(room *self);

/// Empties `inbox`, answers requests in order, and takes one step at most.
void room_take_turn(room *self, mail_queue *inbox, orr_workspace *workspace, uint64_t now_ns,
                    mail_queue *outbox);

/// Returns when the next turn is due, or UINT64_MAX if only a request can give it work.
uint64_t room_end_turn(room *self, uint64_t now_ns);

// Storage. Call these before a turn, and only for a room that has sent a `tape_mail`.

/// It stops gathering pieces and, if it is persistent, refuses what would have to be durable.
void room_lose_storage(room *self, const wire_error *cause);

/// If it had lost storage, its next turn sends a checkpoint that is `after_gap`.
void room_regain_storage(room *self);

/// For a replay: takes back the reading that it has sent. Call it before a turn.
void room_take_reading(room *self, reading_mail *answered);

// Moving to another node

/// What another node needs to go on from where a room has frozen.
typedef struct room_handover {
    /// The tape whose last checkpoint has the room with its seats, or the recording that it plays.
    tape_id tape;
    /// Of a replay. The host frees the seats.
    double close_when_empty_s;
    piece_part seats;
} room_handover;

/// Call it between the two halves of a turn. The room sends its checkpoint, and from then on takes
/// no step and answers nothing. Returns false, and goes on, if it cannot be stored.
bool room_freeze(room *self, room_handover *handover, mail_queue *outbox);

/// Before a turn: it goes on here after all.
void room_thaw(room *self, uint64_t now_ns);

// Ending

/// Ends the room, unless it has ended already. Give it one more turn, for its last pieces. With
/// MOVED, or if it is persistent and the code is not ROOM_CLOSED, it expects to be recovered.
void room_end(room *self, const wire_error *reason);

/// Null until the room is closed or fails. It then takes no more turns.
const wire_error *room_end_reason(const room *self);

/// Once it has ended: answers every request that it still holds, and then those in `inbox`.
void room_answer_leftovers(room *self, mail_queue *inbox, mail_queue *outbox);

/// Once it has ended: removes one member and returns its client, or null if there is none.
void *room_evict(room *self);

/// Whether a room that has ended has delayed spectators who have yet to see its end. While it has,
/// the two functions above leave them and their requests alone. Give it the turns below until it
/// has none, and then call those two again.
bool room_has_epilogue(const room *self);

/// Empties `inbox`, and returns when the next is due.
uint64_t room_take_epilogue_turn(room *self, mail_queue *inbox, uint64_t now_ns,
                                 mail_queue *outbox);

void room_cut_epilogue(room *self);

// Status

/// What a room's delayed spectators are being shown.
typedef struct delayed_status {
    /// 0 if they are not delayed.
    double delay_s;
    bool paused;
    uint32_t bodies, awake_bodies, players;
    uint64_t skipped_snapshots, tick, idle_until;
    tick_clock clock;
} delayed_status;

/// Where a replay was at one of its room's ticks, and how it goes on from there.
typedef struct playback_status {
    bool is_replay;
    recording_span span;
    double speed;
    uint64_t room_tick, tick, parts, ticks_to_stop;
} playback_status;

/// A copy of how a room stands, which stays true for as long as the room needs no turn.
typedef struct room_status {
    world_info world;
    bool has_rules;
    Orrery__V1__RoomState state;
    bool has_ended, is_persistent;
    /// Empty unless it is being recorded or is a replay.
    tape_id recording;
    /// A `capacity` of 0 is no limit.
    uint32_t players, capacity, spectators, step_time_us;
    /// 0 unless it hides things from its players.
    double view_radius;
    /// How many joins of players it has answered, and how often somebody has come or left.
    uint64_t player_joins, roster_revision;
    uint64_t overruns, skipped_snapshots;
    uint64_t tick, idle_until;
    tick_clock clock;
    delayed_status delayed;
    playback_status playback;
} room_status;

room_status room_get_status(const room *self);

/// As a member with that role may know it.
room_status room_status_for(room_status status, Orrery__V1__Role role);

/// Writes the `name_hash` of each of the status's `players`.
void room_hash_players(const room *self, uint64_t *hashes);

/// Fills in `tick_age_us`, if the room's clock runs, and returns the tick.
uint64_t room_status_time(const room_status *status, uint64_t now_ns, Orrery__V1__Pong *pong);

/// For a replay, at the tick of its `RoomInfo`.
Orrery__V1__Playback room_status_playback(const room_status *status, uint64_t room_tick);

/// Everything but the name, the template, the recording and the playback. A parked room's tick
/// comes from the time.
Orrery__V1__RoomInfo room_status_info(const room_status *status, uint64_t now_ns);

#endif
