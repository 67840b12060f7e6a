// Which bodies are awake, and putting them to sleep and waking them by whole islands.
//
// Islands are not kept while their bodies are awake. They are found a few times a second, and only
// if some body has been calm for long enough, so a busy system pays nothing for them.
#ifndef ORRERY_CORE_SLEEP_H
#define ORRERY_CORE_SLEEP_H

#include "base/scratch.h"
#include "core/system.h"

/// The awake bodies in order of slot. It brings each body's `rank` up to date, and stays as it is
/// until the next call.
const index_array *awake_list(orr_system *system);

/// There must be one.
uint32_t next_awake_body(const orr_system *system, uint32_t after);

/// For one body that is in no sleeping island.
void set_awake(orr_system *system, uint32_t body, bool awake);

/// Tells the kind that an awake body has constraints which are not being solved yet.
void note_parked_constraints(orr_system *system, uint32_t body);

/// Does nothing unless the body is dynamic and asleep.
void wake_island(orr_system *system, uint32_t body);

/// Wakes a dynamic body's island and starts its wait for sleep afresh.
void disturb(orr_system *system, uint32_t body);

/// The same for a body of any motion, and for all that touch it or are joined or tied to it.
void disturb_with_neighbours(orr_system *system, uint32_t body);

/// Takes in an awake body's v.v / u^2 + w.w at the end of a step. `is_held` says whether any
/// contact or joint acts on it. Returns whether the body is ready to sleep.
bool track_motion(orr_system *system, uint32_t body, float motion, bool is_held);

/// Call it once a step. Returns whether to look for islands in this one.
bool sleep_check_is_due(orr_system *system, bool any_body_is_ready);

/// A union-find over the ranks of awake bodies. Rank 0 gathers those that must stay awake.
typedef struct islands {
    orr_system *system;
    uint32_t *parents;
} islands;

/// Starts with the joints and springs linked. Returns false if scratch memory ran out.
bool islands_start(islands *found, orr_system *system, scratch *arena);

/// The least rank in an island so far, or 0.
uint32_t islands_root(islands *found, uint32_t rank);

/// Notes a contact between two bodies of any motion.
void islands_link(islands *found, uint32_t a, uint32_t b);

/// Once everything is linked: whether this awake body's island is ready to sleep.
bool islands_will_sleep(islands *found, uint32_t body);
bool islands_any_will_sleep(const islands *found);

/// Adds an event for each body that it puts to sleep. Returns false, having changed nothing, if
/// there is no memory for them.
bool islands_put_to_sleep(islands *found);

/// Marks a body as asleep in the island of `leader`: itself, or a body already so marked.
void island_add_member(orr_system *system, uint32_t leader, uint32_t body);

#endif
