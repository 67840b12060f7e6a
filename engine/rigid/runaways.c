// Halting the bodies for which the solver diverged.
#include "rigid/runaways.h"

#include "core/sleep.h"
#include "rigid/bodies.h"
#include "rigid/joint_frames.h"
#include "rigid/pairs.h"

static void link_if_dynamic(islands *found, const uint32_t bodies[2])
{
    if (body_is_dynamic(found->system, bodies[0]) && body_is_dynamic(found->system, bodies[1])) {
        islands_link(found, bodies[0], bodies[1]);
    }
}

static void link_constraints(islands *found, const graph *store)
{
    graph_cursor cursor = graph_walk(store);
    for (const float *in; (in = graph_next(&cursor));) {
        const constraint_head head = lane_head(in);
        link_if_dynamic(found, head.bodies);
    }
}

static void forget_results(rigid_system *rigid, uint32_t joint)
{
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    ball.force = V3_ZERO;
    graph_write(&rigid->joints, &ball);
    if (!ball.framed) {
        return;
    }
    framed_joint *framed = framed_part(rigid, &ball);
    framed->torque = framed->friction_torque = V3_ZERO;
    framed->twist = framed->turns = framed->has_broken = framed->is_driving = 0;
    for (uint32_t i = 0; i < ORR_FREEDOM_COUNT; i++) {
        framed->locked_force[i] = 0;
    }
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        joint_gauge *gauge = &framed->gauges[i];
        gauge->limit_force = gauge->motor_force = gauge->spring_force = 0;
    }
}

static runaway halt(rigid_system *rigid, const solver *work, uint32_t rank)
{
    const uint32_t slot = work->slots[rank];
    work->moved[rank] = work->velocity[rank] = (motion_row){0};
    work->bodies[slot].travel = 0;
    for (uint32_t joint = work->records[slot].first_joint; joint;
         joint = next_joint(&rigid->base, joint, slot)) {
        forget_results(rigid, joint);
    }
    return (runaway){true, work->bodies[slot].rotation};
}

const runaway *halt_runaways(rigid_system *rigid, const solver *work, scratch *arena)
{
    orr_system *system = &rigid->base;
    const uint32_t end = system->awake.count + 1;
    islands found = {system, scratch_take(arena, uint32_t, end)};
    runaway *runaways = scratch_take_zeroed(arena, runaway, end);
    if (arena->exhausted) {
        return NULL;
    }
    for (uint32_t rank = 0; rank < end; rank++) {
        found.parents[rank] = has_diverged(work, rank) ? 0 : rank;
    }
    link_constraints(&found, &rigid->contacts);
    link_constraints(&found, &rigid->joints);
    for (uint32_t force = 1; force < system->force_slots.entries.count; force++) {
        link_if_dynamic(&found, system->forces.items[force].bodies);
    }
    for (uint32_t rank = 1; rank < end; rank++) {
        if (islands_root(&found, rank) == 0) {
            runaways[rank] = halt(rigid, work, rank);
        }
    }
    return runaways;
}

// Joints and springs have turned their bodies by themselves.
bool restart_runaways(rigid_system *rigid, const solver *work, const runaway *runaways)
{
    bool is_finite = true;
    for (uint32_t rank = 1; runaways && rank < work->row_count && work->slots[rank]; rank++) {
        if (runaways[rank].is_halted) {
            rigid_body *body = &work->bodies[work->slots[rank]];
            body->rotation = runaways[rank].rotation;
            body->velocity = body->angular_velocity = V3_ZERO;
            destroy_pairs_of(rigid, work->slots[rank]);
            rigid_set_newly_placed(rigid, work->slots[rank], true);
            is_finite &=
                isfinite(v3_length_squared(body->position) + quat_length_squared(body->rotation));
        }
    }
    return is_finite;
}
