// The real C client, at the far end of a slow link to the rig's server, with a clock of its own.
#ifndef ORRERY_TESTS_SERVER_FAR_PLAYER_H
#define ORRERY_TESTS_SERVER_FAR_PLAYER_H

#include <sys/queue.h>

#include <orrery/client.h>

#include "rig.h"

/// As TCP does, it keeps bytes in order: what is late holds up all that follows.
typedef struct far_link {
    /// Each way. Jitter is even, from 0 up to this.
    uint64_t delay_ms, jitter_ms;
    /// The share of writes that take `resend_ms` more.
    double loss;
    uint64_t resend_ms;
    /// By how much the client's clock runs fast.
    double drift;
} far_link;

typedef STAILQ_HEAD(packet_queue, packet) packet_queue;

typedef struct far_player {
    rig *rig;
    world *world;
    orr_client *client;
    far_link link;
    uint64_t seed;
    /// Null while it is cut off.
    connection *connection;
    packet_queue up, down;
    /// When the room was first seen at `tick`.
    uint64_t tick, tick_seen_ns;
    /// Of the last reply.
    uint64_t replied, reply_tick;
    orr_client_status status;
    uint32_t hit_body;
    uint64_t refusals;
} far_player;

/// Opens the room "far" from `fields`, joins it as the player "ann", and waits for a snapshot.
/// `join` may be null.
void far_start(far_player *self, rig *server, const char *fields, far_link link,
               const orr_client_join_def *join);

void far_stop(far_player *self);

void far_run_ms(far_player *self, uint64_t duration_ms);

/// Waits for its reply.
void far_await(far_player *self, uint64_t request);

/// Breaks the connection. The client makes a new one when it is ready to.
void far_cut(far_player *self);

uint64_t far_now_us(const far_player *self);

/// With a fraction, from when the room was seen to step: so up to a millisecond behind.
double far_true_tick(const far_player *self);

orr_vec3 far_true_position(const far_player *self, uint32_t id);

#endif
