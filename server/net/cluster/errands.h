// Requests from one node to another, as messages of orrery/storage/v1/errand.proto.
#ifndef ORRERY_NET_ERRANDS_H
#define ORRERY_NET_ERRANDS_H

#include "net/hub/lobby.h"
#include "orrery/storage/v1/errand.pb-c.h"
#include "room/journal.h"

#define ERRAND_TASK(name) ORRERY__STORAGE__V1__ERRAND__TASK_##name

/// Its `name` is null, and it lasts only for the call. Unless it `was_answered`, the other node may
/// have done the errand, or may yet.
typedef void errand_done(void *user, const room_outcome *outcome, bool was_answered);

/// Packs it, on any thread. Free the result's data, which is null if memory is out.
piece_part errand_pack(const ProtobufCMessage *message);

/// If this succeeds, `done` is called later.
bool errand_send(hub *self, node_id to, const STORED(Errand) * errand, uint32_t timeout_ms,
                 errand_done *done, void *user, wire_error *error);

/// Whom to answer, for a callback. Each of these two frees it.
typedef struct errand_debt errand_debt;

/// `failure` may be null.
void errand_answer(void *debt, const wire_error *failure);
void errand_answer_creation(void *debt, const room_outcome *outcome);

/// For the registry's `errand`.
void errand_receive(hub *self, errand_ticket ticket, registry_bytes request);

#endif
