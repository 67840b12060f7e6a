// Brings a client back after a drop, and tries a join again when it is told to.
#ifndef ORRERY_CLIENT_RECONNECT_H
#define ORRERY_CLIENT_RECONNECT_H

#include "connection.h"

/// Whether the loss of the connection would lead to another.
bool client_reconnects(const orr_client *client);

/// Gives up this connection. The client ends, unless another might do better.
void client_drop(orr_client *client, orr_client_status status, const char *reason);
void client_time_out(orr_client *client, uint64_t waited_us);

/// Notices a silent link, and makes the tries that are due.
void reconnect_run_timers(orr_client *client);

/// When the next try is due, or UINT64_MAX.
uint64_t reconnect_due_us(const orr_client *client);

void reconnect_on_welcome(orr_client *client);
bool reconnect_on_rejoin(orr_client *client, const Orrery__V1__Reply *reply, wire_error *error);

/// Enters `stay.next_room`.
void reconnect_finish(orr_client *client);

/// Holds back the join that has just been refused. Returns false if it has had its time.
bool reconnect_retry_join(orr_client *client);

#endif
