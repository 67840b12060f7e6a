// Brings a client back after a drop, and after its room has moved to another node.
#ifndef ORRERY_CLIENT_RECONNECT_H
#define ORRERY_CLIENT_RECONNECT_H

#include "connection.h"

/// Whether it comes back after a drop.
bool client_reconnects(const orr_client *client);

/// Whether the loss of this connection would lead to another.
bool client_redials(const orr_client *client);

/// Gives up this connection. The client ends, unless another might do better.
void client_drop(orr_client *client, orr_client_status status, const char *reason);
void client_time_out(orr_client *client, uint64_t waited_us);

/// Takes in a MOVED reply to a join. Returns false if it cannot be followed: `refusal` then says
/// why, and is UNAVAILABLE if a later try may do better.
bool reconnect_take_redirect(orr_client *client, const Orrery__V1__Error *moved,
                             orr_client_event *refusal);

/// Gives up this connection for one to the route's address, with no wait.
void reconnect_at_once(orr_client *client, const char *reason);

/// For a goodbye with MOVED. `redirect` may be null.
void reconnect_on_move(orr_client *client, const Orrery__V1__Redirect *redirect,
                       const char *reason);

/// Notices a silent link, and makes the tries that are due.
void reconnect_run_timers(orr_client *client);

/// When the next try is due, or UINT64_MAX.
uint64_t reconnect_due_us(const orr_client *client);

void reconnect_on_welcome(orr_client *client);
bool reconnect_on_rejoin(orr_client *client, const Orrery__V1__Reply *reply, wire_error *error);

/// Enters `stay.next_room`.
void reconnect_finish(orr_client *client);

#endif
