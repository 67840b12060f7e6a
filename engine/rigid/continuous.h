// Continuous collision: stopping a body that the step would carry through something.
//
// Contacts look ahead along the velocity that a body starts with, so this is the net beneath them,
// for a body that spins fast or that was struck during the step, and for what such a body meets.
#ifndef ORRERY_RIGID_CONTINUOUS_H
#define ORRERY_RIGID_CONTINUOUS_H

#include "base/keyed.h"
#include "rigid/impact_stage.h"
#include "rigid/solver.h"

/// In radians a step. Contacts take a turn for a straight line, and over this a kinematic paddle
/// would get round them.
#define FAST_KINEMATIC_TURN 0.2F

/// For an awake body whose `travel` is that of `moved`.
static inline bool needs_sweep(const rigid_system *rigid, uint32_t slot, const motion_row *moved,
                               float dt_s, const impact_body *struck)
{
    const rigid_body *body = &rigid->bodies.items[slot];
    if (body->travel <= 0.5F * body->thickness) {
        // One that stops short is in the way of those that followed it.
        if (!struck) {
            return body->reach > body->thickness && body->inverse_mass > 0;
        }
        return body->inverse_mass > 0 &&
               (body->travel > max_float(rigid->margin / 2, 0.1F * body->thickness) ||
                struck->fastest_approach * dt_s > body->thickness);
    }
    if (body->inverse_mass == 0) {
        return v3_length(moved->angular) > FAST_KINEMATIC_TURN;
    }
    // The narrow phase found nothing along the line that the body was on.
    const float strayed = v3_length(v3_sub_scaled(moved->linear, body->velocity, dt_s)) +
                          v3_length(moved->angular) * body->turning_radius;
    return rigid->contacts.bodies.items[slot].degree > 0 || strayed > rigid->margin / 2;
}

/// Cuts short the `moved` of each row in `fast`, and of what it would run into. Velocities stay as
/// they are, for the next step's contact, so momentum is kept.
/// Returns false if scratch memory ran out.
bool sweep_fast_bodies(const rigid_system *rigid, orr_workspace *workspace, const solver *work,
                       const impact_stage *stage, const keyed_list *fast);

#endif
