// Extra work for the contacts through which a heavy body presses on far lighter ones.
//
// A contact is a spring that suits the lighter of its bodies, and each sweep hands on only as much
// load as that body's mass can. So these get stiffer springs and more sweeps, both in proportion.
#ifndef ORRERY_RIGID_BURDENS_H
#define ORRERY_RIGID_BURDENS_H

#include "rigid/solver.h"

typedef struct burdened_contact {
    /// Of its one lane, for the scalar kernels.
    span lane;
    uint32_t ranks[2];
    uint32_t extra_sweeps;
} burdened_contact;

/// All zeros is empty.
typedef struct burden_list {
    burdened_contact *items;
    uint32_t count, most_sweeps;
} burden_list;

/// Call it once the contacts are prepared. It stiffens those that it lists. Returns false if
/// scratch memory ran out.
bool find_burdens(const solver *work, const span_list *contacts, scratch *arena,
                  burden_list *found);

/// Comes before the same pass over all contacts.
void sweep_burdens(const solver *work, const burden_list *burdens, constraint_pass pass);

#endif
