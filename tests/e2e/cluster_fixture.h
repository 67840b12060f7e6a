// A real cluster on loopback: a Redis, nodes named a, b and c, and clients that follow redirects.
#ifndef ORRERY_TESTS_E2E_CLUSTER_FIXTURE_H
#define ORRERY_TESTS_E2E_CLUSTER_FIXTURE_H

#include "data_folder.h"
#include "support/redis_process.h"
#include "support/test.h"

#define NODE_COUNT 3

// Pieces of scenes and requests.
#define BALL "'shapes': [{'sphere': {'radius': 0.5}}]"
#define SPAWN "'command': {'spawn': {" BALL "}}"
#define STILL "'gravity': [0, 0, 0], 'players': {'grace': 600, 'max_spawns': 1000}"
#define KEPT "'persistent': true, " STILL
/// For a node whose own clock a test waits for. Half of it, which is how long Redis may be silent,
/// is well above a busy machine's stalls. Any other's lease outlasts the slowest machine.
#define SHORT_LEASE "--lease-ms", "4000"

extern redis_process redis;
extern server_process nodes[NODE_COUNT];
extern server_process *const a, *const b, *const c;

/// It starts in a folder of its own, with a Redis that keeps a log and has settled. It ends by
/// closing every client and stopping every node.
#define cluster_test(name) cmocka_unit_test_setup_teardown(name, cluster_set_up, cluster_tear_down)

int cluster_set_up(void **state);
int cluster_tear_down(void **state);

/// `arguments` may be null. It serves no room of its own unless they say so, has the file
/// idle.json for that, and has joined when this returns.
void node_start(server_process *node, const char *const *arguments);

/// The same, but it does not wait.
void node_launch(server_process *node, const char *const *arguments);

/// SIGTERM.
void node_stop(server_process *node);

/// SIGSTOP. It has taken effect when this returns.
void node_pause(const server_process *node);

/// SIGKILL, and then `node_expire`.
void node_crash(server_process *node);

/// Ends its lease in Redis, so that the test need not wait for that, and hurries the others.
void node_expire(const server_process *node);

/// Has every node renew its lease now, and so clear up after those that have died.
void nodes_hurry(void);

/// For one that the test has sent SIGTERM.
void node_await_exit(server_process *node);

/// Fails the test if no node has that name.
server_process *node_named(const char *name);

/// A line of its /metrics, such as `orrery_cluster_leased`.
double node_metric(const server_process *node, const char *series);

/// A client that has said hello, with `token` if that is not null. The test need not close it.
talker *visit(const server_process *node, const char *user);
talker *visit_with_token(const server_process *node, const char *token);

/// Null if the listing lacks it.
const Orrery__V1__RoomInfo *listed_room(talker *client, const char *name);

/// Waits until the listing has it there.
void await_room_on(talker *client, const char *name, const server_process *node);

/// A member of a room, on whichever connection it has now.
typedef struct member {
    const char *user, *role;
    talker *talker;
    const server_process *node;
    const Orrery__V1__Joined *joined;
} member;

/// Sends a join with these fields and its role to its `node`, follows redirects, and tries again at
/// that node for as long as the room is unavailable. Returns the last reply. Sequences go on
/// rising.
WIRE_PRINTF(2) const reply *member_try_join(member *self, const char *format, ...);

/// A player who has joined that room, and has its keyframe.
member player_in(const server_process *node, const char *user, const char *room);

/// Takes its seat back by way of that node, and waits for the keyframe.
void member_rejoin(member *self, const server_process *node);

/// Reads on to its goodbye, which must be MOVED, and rejoins where that says.
void member_follow(member *self);

/// Sends a request again under the sequence that it had.
const reply *member_resend(member *self, uint64_t sequence, const char *request);

/// Between two looks at a condition.
void pause_briefly(void);

#endif
