// The keys that a cluster keeps in Redis, as far as they matter outside the registry's scripts.
// scripts/common.lua lists them all.
#ifndef ORRERY_CLUSTER_KEYS_H
#define ORRERY_CLUSTER_KEYS_H

/// Of all keys, the store's too. A node refuses a Redis that holds a newer one.
#define CLUSTER_FORMAT 1

/// Before a room's name, a hash. Its field `epoch`, in decimal, is the fence: a write for the room
/// may go ahead only if that is the writer's epoch, which no other owner ever has. Its field `node`
/// is the owner's id, and the store sets `persistent` as it first keeps the room. If Redis has lost
/// the key, it is missing until the owner enters it again.
#define KEY_ROOM "orrery:room:"

/// A sorted set of nodes' ids. Each score is when that lease ends, in milliseconds by TIME.
#define KEY_LEASES "orrery:leases"

/// The registry leaves all keys that start with this to the store.
#define KEY_STORE "orrery:store:"

#endif
