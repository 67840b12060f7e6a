// Finding, listing and deleting recordings, for the protocol and the JSON API alike.
#ifndef ORRERY_NET_RECORDINGS_H
#define ORRERY_NET_RECORDINGS_H

#include "net/hub/hub_state.h"

/// It blocks, so it is for a chore: see `storage_start_reading`. `id` may be any text, or null.
/// Fails with NO_SUCH_RECORDING for one of a room that the token does not allow, too.
bool recordings_find(store_reader *reader, const identity *who, const char *id, tape_info *found,
                     wire_error *error);

/// `refusal` is null on success, and `list` is null but for a list that has succeeded.
typedef void recordings_done(void *client, const wire_error *refusal,
                             Orrery__V1__RecordingList *list);

/// Takes a `list_recordings` or a `delete_recording`. If this succeeds, `done` will be called, and
/// `who` must last until then.
bool recordings_handle(hub *owner, const identity *who, const Orrery__V1__ClientMessage *request,
                       recordings_done *done, void *client, wire_error *error);

#endif
