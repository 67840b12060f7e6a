// The inside of the hub, for the files that make it up.
#ifndef ORRERY_NET_HUB_STATE_H
#define ORRERY_NET_HUB_STATE_H

#include "net/cluster/cluster.h"
#include "net/connection/intake.h"
#include "net/connection/user_tally.h"
#include "net/hub/directory.h"
#include "net/hub/hub.h"
#include "net/hub/meters.h"
#include "net/hub/upstream.h"
#include "net/storage/storage.h"
#include "room/mail.h"

struct hub {
    server_limits limits;
    hub_host host;
    bool stopping;

    directory rooms;
    uint64_t rooms_opened;
    /// In order of name.
    LIST_HEAD(, room_template) templates;
    LIST_HEAD(, room_build) builds;
    size_t template_count, build_count;

    LIST_HEAD(, connection) connections;
    /// Those that `hub_flush` has to see to.
    STAILQ_HEAD(, connection) touched;
    size_t admitted_count, refused_count;
    user_tally users;
    uint64_t guest_number;
    intake spare_intake;

    size_t chore_count;
    /// Rooms that have ended, and that delayed spectators still watch.
    size_t epilogue_count;
    /// Of large messages that are being received or decoded.
    size_t upload_bytes;

    /// Null unless the server is a relay.
    upstream *upstream;
    hub_storage storage;
    hub_cluster cluster;
    meters meters;

    /// All rooms share one outbox, so that one wake-up serves many.
    uv_mutex_t outbox_lock;
    mail_queue outbox;
};

static inline uint64_t hub_now_ns(const hub *self)
{
    return self->host.now_ns(self->host.user);
}

/// Takes from a client's allowance of commands, which will be whole again at `*full_ns`.
bool hub_charge(const hub *self, uint64_t *full_ns, uint64_t commands, wire_error *error);

void hub_start_chore(hub *self, chore *started);

/// Whether `upload_bytes` is within its limit.
bool hub_check_uploads(const hub *self, wire_error *error);

/// For a room that has ended: once no reply of its waits for storage, it sends the last ones, frees
/// the name and disposes of the room.
void hub_finish_room(hub *self, hosted_room *ended);

/// From any thread. It empties `sent`.
void hub_receive_mail(hub *self, mail_queue *sent);

/// Frees a world that did not become a room, as a chore. Accepts null.
void hub_discard_world(hub *self, world *unused);

#endif
