// A program that uses the library with a socket of its own, and writes down what it is told.
#ifndef ORRERY_TESTS_E2E_GUEST_H
#define ORRERY_TESTS_E2E_GUEST_H

#include <orrery/client.h>

typedef struct guest {
    orr_client *client;
    /// -1 if there is none.
    int socket;
    /// While this is set, its attempts to connect fail.
    bool offline;
    /// A line for each event of the roster, the game and the connection.
    char diary[4096];
    /// Beginnings less ends.
    int contacts;
} guest;

/// Connects to the test's server. `token` may be null.
void guest_connect(guest *self, const char *user, const char *token);

/// Connects, joins with the defaults and events, and waits for the first snapshot.
void guest_enter(guest *self, const char *user, const char *room, orr_client_role role);

/// Runs it until an event of this kind, which it returns.
const orr_client_event *guest_await(guest *self, orr_client_event_kind kind);

/// Runs it until this request's reply, and fails unless that has this status.
const orr_client_event *guest_reply(guest *self, uint64_t request, orr_client_status status);

/// Runs it until the mirror shows all that the room has done so far.
void guest_catch_up(guest *self);

/// Closes its socket, and keeps it offline.
void guest_cut(guest *self);

void guest_close(guest *self);

#endif
