// The server's logic: its rooms, its connections, and the mail between them.
//
// It has no sockets, threads, files or clock of its own. Those come from its host, its store and
// transports, so that tests run all of it on fake ones. Only the jobs that it adds, the `work` of
// its chores, its batches' `done` and `hub_has_mail` run on other threads than the one that made
// it.
#ifndef ORRERY_NET_HUB_H
#define ORRERY_NET_HUB_H

#include <uv.h>

#include "log.h"
#include "net/hub/server_limits.h"
#include "net/transport/transport.h"
#include "workers/schedule.h"

struct registry;
struct store;

/// How often `hub_sweep` is to be called, and so how late a timeout can be.
#define HUB_SWEEP_PERIOD_MS 250

/// Work that is too long for the hub's thread and for a worker, where it would hold up rooms.
typedef struct chore {
    /// For the host, so that starting a chore needs no memory.
    uv_work_t host_request;
    /// Runs on some other thread.
    void (*work)(struct chore *self);
    /// Then runs on the hub's, by way of `hub_finish_chore`.
    void (*done)(struct chore *self);
} chore;

typedef struct hub_host {
    /// Called from jobs too.
    uint64_t (*now_ns)(void *user);
    /// For `room_settings`. May be null.
    uint64_t (*thread_time_ns)(void);
    /// Since 1970. Called from jobs too. Only a hub with a store needs it, and the next.
    uint64_t (*wall_time_ms)(void *user);
    /// From the store's thread: there is something for `hub_flush`.
    void (*wake_hub)(void *user);
    bool (*add_job)(void *user, job *added);
    void (*wake_job)(void *user, job *woken);
    void (*start_chore)(void *user, chore *started);
    /// With bytes that nobody can guess. Returns false if it has none.
    bool (*fill_random)(void *user, void *bytes, size_t size);
    void *user;
    const logger *log;
} hub_host;

/// Returns null if memory is out.
hub *hub_create(const server_limits *limits, const hub_host *host);

/// Only once `hub_has_stopped`. Accepts null.
void hub_destroy(hub *self);

/// Before any room or template. The store must be open until `hub_has_stopped`.
void hub_use_store(hub *self, struct store *used, bool records_all);

/// Before any room. The registry must be open until `hub_has_stopped`. `threads` step its rooms.
void hub_join_cluster(hub *self, struct registry *joined, uint32_t threads, uint32_t lease_ms);

/// Once it has its store and its templates: starts the registry.
void hub_start_cluster(hub *self);

/// For a node of a cluster, before it starts: has a room made of the scene whenever the cluster
/// lacks it at the start, or loses it with its node. `source` names the scene, and must last.
bool hub_add_standing_room(hub *self, const char *name, const char *source,
                           const Orrery__V1__Scene *scene, wire_error *error);

/// Moves its rooms to other nodes, as far as it can, and calls `done`: at once if it has no
/// cluster. Stop it then.
void hub_leave_cluster(hub *self, void (*done)(void *user), void *user);

/// Whether it takes new work.
bool hub_check_serving(const hub *self, wire_error *error);

/// Whether clients should be sent here, for `/readyz`. The error says why not.
bool hub_check_ready(const hub *self, wire_error *error);

/// Whether a room of this name could be opened now.
bool hub_check_new_room(const hub *self, const char *name, wire_error *error);

/// Starts a room, which takes the world if this succeeds.
bool hub_open_room(hub *self, const char *name, world *simulated, bool paused, wire_error *error);

/// Lets joins make rooms from a copy of the scene. It builds one now, to check the scene, so call
/// it before serving.
bool hub_add_template(hub *self, const char *name, const Orrery__V1__Scene *scene,
                      wire_error *error);

/// Whether rooms have left something for `hub_flush`.
bool hub_has_mail(hub *self);

/// Delivers the rooms' mail, and makes one write to each connection that has something new. Call it
/// after any other call to the hub or a connection, before waiting.
void hub_flush(hub *self);

/// Enforces timeouts, and looks at the store's health.
void hub_sweep(hub *self);

void hub_finish_chore(hub *self, chore *finished);

/// Starts to end every room, and to say goodbye to every client.
void hub_stop(hub *self);

/// True once it has been told to stop, and no room, connection, chore or commit is left.
bool hub_has_stopped(const hub *self);

#endif
