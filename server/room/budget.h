// Spends a client's bytes a second on the states that matter most to it.
#ifndef ORRERY_ROOM_BUDGET_H
#define ORRERY_ROOM_BUDGET_H

#include "world/view.h"

/// Set the first three fields and leave the rest zero.
typedef struct budget {
    /// 0 is no limit.
    uint32_t bytes_per_second;
    uint32_t tick_rate;
    double units_per_metre;
    /// Below 0 if states took more than was foreseen.
    double credit_bytes;
    /// What a state has lately cost; 0 before the first.
    double state_bytes;
    /// Of the last snapshot: its tick, the states that count, and all of them.
    uint64_t tick;
    size_t counted, sent;
    /// Whether any had to wait.
    bool held_back;
} budget;

/// Clears `owed` for each body that must wait. An urgent one never does, and is free. Returns false
/// if the arena ran out.
bool budget_choose(budget *self, uint64_t tick, bool velocities, world_view *view,
                   wire_arena *arena);

/// Takes the size of all of that snapshot's states.
void budget_charge(budget *self, size_t bytes);

#endif
