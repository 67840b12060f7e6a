// Following the contacts of bodies that report them through a slice, and noting those that touch.
#ifndef ORRERY_RIGID_TALLY_H
#define ORRERY_RIGID_TALLY_H

#include "rigid/impact_stage.h"
#include "rigid/runaways.h"

/// Before anything changes a velocity. Returns false if scratch memory ran out.
bool start_tally(rigid_system *rigid, scratch *arena, float dt_s);

/// Straight after the impacts have been resolved.
void tally_impacts(const rigid_system *rigid, const impact_stage *stage);

/// After each substep, of `h` seconds. While `tally.count` is above 0, each must keep its forces.
void tally_substep(const rigid_system *rigid, float h);

/// The forces on runaways are void, so those touch nothing in this slice.
void finish_tally(rigid_system *rigid, const runaway *runaways);

#endif
