// The state of a load run, which its three parts share: the phases, the rooms and the bots.
#ifndef ORRERY_CLI_LOAD_RUN_H
#define ORRERY_CLI_LOAD_RUN_H

#include "link.h"
#include "results.h"
#include "signals.h"

typedef enum load_phase {
    LOAD_CREATING,   ///< The rooms are being made.
    LOAD_CONNECTING, ///< The bots are joining them.
    LOAD_STARTING,   ///< The rooms' first ticks are being read.
    LOAD_MEASURING,
    LOAD_STOPPING, ///< The rooms' last ticks are being read.
    LOAD_SETTLING, ///< The last commands are being answered.
    LOAD_CLOSING,  ///< The rooms that we made are being closed.
    LOAD_DONE,
} load_phase;

/// A command that has its reply, and awaits the snapshot that shows it.
typedef struct unseen_command {
    uint64_t tick, sent_us;
} unseen_command;

typedef struct bot {
    struct load_run *run;
    orr_client *client;
    /// Whether it has had a snapshot on this connection, and on any.
    bool streaming, arrived;
    /// Whether it waits to join its room anew, and to pick a body to follow.
    bool roomless, wants_centre;
    uint64_t snapshot_tick, snapshot_us;
    unseen_command *unseen;
    size_t unseen_count, unseen_capacity;
} bot;

/// Spreads one kind of request evenly over time and over the players.
typedef struct pacer {
    double per_second;
    uint64_t sent, due_us;
} pacer;

typedef struct room_start {
    uint64_t tick, overruns;
} room_start;

typedef struct load_run {
    const invocation *call;
    load_phase phase;
    /// Whether `results` is whole.
    bool measured;
    int exit_code;
    load_results results;
    uint64_t started_us, random_state;
    /// Ends the measurement, or a phase in which nothing is happening.
    uv_timer_t deadline;
    signal_set signals;

    /// The connection that makes, reads and closes the rooms, one request at a time.
    orr_client *control;
    /// The request whose reply moves the run on.
    uint64_t control_request;
    uint32_t control_connections;
    uv_timer_t control_retry;
    bool control_up, control_busy;
    /// Whether a request to make a room may have applied without its reply saying so.
    bool may_have_made;
    /// Its scene is null if the room is the user's.
    orr_client_room_def room_def;
    char room_prefix[32];
    /// The rooms below `rooms_owned` may exist; those below `rooms_made` do on this connection.
    uint32_t rooms_owned, rooms_made;
    room_start *room_starts;
    /// On the server's clock: the last pong, and when `room_starts` was read, or 0 if it must be.
    uint64_t server_time_us, room_starts_us;

    bot *bots;
    uint32_t bots_opened, bots_arrived;
    pacer pings, impulses;
    uint64_t commands_out;
    uv_timer_t pace_timer, rejoin_timer;
} load_run;

// load.c

void load_enter(load_run *run, load_phase phase);

/// Says that setting up or closing is getting somewhere, which puts off giving up.
void load_note_progress(load_run *run);

/// Goes on to close the rooms, and then ends with this code.
void load_abort(load_run *run, int exit_code);

// rooms.c

typedef struct room_name {
    char text[48];
} room_name;

/// Returns the user's room, or one of ours written into `space`.
const char *load_room_name(const load_run *run, uint32_t index, room_name *space);

/// Returns false if memory is out.
bool rooms_open_control(load_run *run, uv_loop_t *loop);

/// Makes the control connection's next request, if it is free and the phase has one.
void rooms_advance(load_run *run);

// bots.c

/// Connects the bots, a batch at a time.
void bots_connect(load_run *run);
void bots_start_playing(load_run *run);
void bots_stop_playing(load_run *run);
void bots_close(load_run *run);

#endif
