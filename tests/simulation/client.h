// Clients that do random things, and resume and resend as docs/rooms.md says.
#ifndef ORRERY_TESTS_SIMULATION_CLIENT_H
#define ORRERY_TESTS_SIMULATION_CLIENT_H

#include "room/mail.h"
#include "simulation/scenes.h"
#include "simulation/session.h"

typedef struct client {
    char user[8];
    uint32_t pace_ms;
    bool acknowledges;
    uint64_t due_ns;
    /// Its latest. That may be null or lost.
    session *session;
    uint32_t session_count;

    /// From when it is sent until it is refused, the client has left, or the room has ended.
    sent_request *join;
    /// From the reply to that. The seat is empty for a spectator.
    char room[STORE_MAX_NAME_BYTES + 1];
    seat_key seat;
    outlook known;
    /// Whether it waits for the reply to its resume before it resends.
    bool owes_resends;
    /// A room that it has found missing, or null.
    const char *wanted_room;
    /// The last that it has heard of, or empty.
    tape_id recording;
    /// Once the faults have stopped: a command, and whether the server has been able to take one.
    sent_request *trial;
    bool has_passed_trial;
} client;

// client.c

void clients_start(void);
void clients_release(void);

/// `server` is null unless one is taking connections. Returns false if none had anything to do.
bool clients_act(hub *server);

/// Once the faults have stopped: returns what some client still waits for, or null.
const char *clients_unsettled(void);

/// `json` is as for `ledger_add`.
sent_request *client_ask(client *self, const char *json);

// whims.c

/// For a client with no `join`.
void client_enter_a_room(client *self);

/// For one that has.
void client_do_something(client *self);

sent_request *client_command(client *self);

#endif
