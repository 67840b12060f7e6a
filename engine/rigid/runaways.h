// Halting the bodies for which the solver diverged, so that the rest of the system goes on.
//
// Sweeps in float have no answer to some legal demands: a hinge that a body's locks forbid it to
// obey while something presses on it, or a spring that is stretched by a million kilometres. Their
// impulses then grow until they overflow. All the dynamic bodies that those could have reached lose
// the slice and their velocities, and their contacts and joints start afresh. Nothing that was
// solved for them is kept, since how an overflow spreads differs between instruction sets.
#ifndef ORRERY_RIGID_RUNAWAYS_H
#define ORRERY_RIGID_RUNAWAYS_H

#include "rigid/solver.h"

typedef struct runaway {
    bool is_halted;
    quat rotation; ///< As the slice began.
} runaway;

static inline bool has_diverged(const solver *work, uint32_t rank)
{
    const motion_row *moved = &work->moved[rank];
    const motion_row *velocity = &work->velocity[rank];
    return !isfinite(v3_length_squared(v3_add(moved->linear, moved->angular)) +
                     v3_length_squared(velocity->linear) + v3_length_squared(velocity->angular));
}

/// Makes their rows those of bodies at rest, before the sweeps read them. Returns an entry for each
/// rank, or null if scratch memory ran out.
const runaway *halt_runaways(rigid_system *rigid, const solver *work, scratch *arena);

/// `runaways` is null in a slice that has none.
static inline bool is_halted(const rigid_system *rigid, const runaway *runaways, uint32_t body)
{
    return runaways && runaways[rigid->base.bodies.items[body].rank].is_halted;
}

/// Call it once the bodies and joints are stored. Accepts null. Returns false if a body's very
/// pose is not finite, which nothing can mend.
bool restart_runaways(rigid_system *rigid, const solver *work, const runaway *runaways);

#endif
