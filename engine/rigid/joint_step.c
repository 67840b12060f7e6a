// What joints do to their bodies before the substeps, and after.
#include <string.h>

#include "core/locks.h"
#include "math/lanes.h"
#include "rigid/joints.h"

static float length_squared_at(const float *column)
{
    return v3_length_squared(
        (vec3){column[0], column[BATCH_LANES], column[(size_t)2 * BATCH_LANES]});
}

static inline void steady_body(const rigid_system *rigid, const solver *work, uint32_t slot,
                               float torque_squared)
{
    const rigid_body *body = &work->bodies[slot];
    const vec3 inverse = body->inverse_moments;
    const float scale = work->h * work->h * (float)rigid->joints.bodies.items[slot].degree;
    const float give = scale * max_float(inverse.x, max_float(inverse.y, inverse.z));
    if (torque_squared * give * give <= 1) {
        return;
    }
    inertia_row *row = &work->inertia[work->records[slot].rank];
    // The square of a great torque overflows, and an endless moment would leave no inertia at all.
    row->least_moment =
        max_float(row->least_moment, scale * sqrtf(min_float(torque_squared, FLT_MAX)));
    row->inverse_inertia =
        sym_from_principal(body->rotation, v3_min(inverse, v3_all(1 / row->least_moment)));
}

void steady_taut_bodies(const rigid_system *rigid, const solver *work)
{
    graph_cursor cursor = graph_walk(&rigid->joints);
    for (const float *in; (in = graph_next(&cursor));) {
        const constraint_head head = lane_head(in);
        const float force_squared = length_squared_at(COLUMN(in, ball_joint, force));
        steady_body(rigid, work, head.bodies[0],
                    force_squared * length_squared_at(COLUMN(in, ball_joint, anchor_a)));
        steady_body(rigid, work, head.bodies[1],
                    force_squared * length_squared_at(COLUMN(in, ball_joint, anchor_b)));
    }
}

// The moments that its inertia row stands for, or 0 if turning the body leaves the row as it is.
static vec3 turning_moments(const solver *work, uint32_t rank)
{
    const inertia_row *row = &work->inertia[rank];
    const uint32_t slot = work->slots[rank];
    vec3 i = work->bodies[slot].inverse_moments;
    if (row->least_moment > 0) {
        i = v3_min(i, v3_all(1 / row->least_moment));
    }
    if ((i.x == i.y && i.y == i.z) || work->records[slot].locks & ANGULAR_LOCKS) {
        return V3_ZERO;
    }
    const sym3 *given = &row->inverse_inertia;
    return v3_scale(i, (given->xx + given->yy + given->zz) / (i.x + i.y + i.z));
}

static float *turner_lane(const solver *work, uint32_t index)
{
    return work->turners + (size_t)(index / BATCH_LANES) * WORDS_IN(turner) * BATCH_LANES +
           index % BATCH_LANES;
}

static void add_turner(const rigid_system *rigid, solver *work, uint32_t rank)
{
    const quat start = work->bodies[work->slots[rank]].rotation;
    const spring_tie *tie = rank ? tie_of(&rigid->forces, rank) : NULL;
    const turner added = {rank,   start, start, turning_moments(work, rank), !tie || !tie->turns,
                          V3_ZERO};
    lane_write(turner_lane(work, work->turner_count++), &added, WORDS_IN(turner));
    work->turned[rank] = (turned_row){V3_ZERO, 1, QUAT_IDENTITY};
}

bool list_turners(const rigid_system *rigid, solver *work, scratch *arena)
{
    if (rigid->framed_joints.count <= 1) {
        return true;
    }
    work->framed = rigid->framed_joints.items;
    work->turned = scratch_take(arena, turned_row, work->row_count);
    work->turners = scratch_take(arena, float, work->row_count *WORDS_IN(turner));
    if (arena->exhausted) {
        return false;
    }
    memset(work->turned, 0, work->row_count * sizeof *work->turned);
    work->turned[0] = (turned_row){V3_ZERO, 1, QUAT_IDENTITY};
    graph_cursor cursor = graph_walk(&rigid->joints);
    for (const float *in; (in = graph_next(&cursor));) {
        const constraint_head head = lane_head(in);
        for (int side = 0; side < 2 && cursor.bucket % JOINT_CLASSES != BALL_JOINTS; side++) {
            const uint32_t rank = work->records[head.bodies[side]].rank;
            if (work->turned[rank].is_turner == 0) {
                add_turner(rigid, work, rank);
            }
        }
    }
    while (work->turner_count % BATCH_LANES) {
        add_turner(rigid, work, 0);
    }
    return true;
}

// Impacts and sweeps may have changed how far a body turns, since the substeps ended.
static void store_turner(const solver *work, const turner *each)
{
    rigid_body *body = &work->bodies[work->slots[each->rank]];
    // The limit on spin may have, too, and by any amount.
    const vec3 more = v3_no_longer_than(v3_sub(work->moved[each->rank].angular, each->turn),
                                        (float)GREATEST_TURN);
    const quat q = v3_length_squared(more) > 0
                       ? quat_normalise(quat_mul(quat_from_turn(more), each->rotation))
                       : each->rotation;
    body->rotation = (quat){lane_flush(q.x), lane_flush(q.y), lane_flush(q.z), lane_flush(q.w)};
    if (each->is_untied > 0) {
        const float most = (float)MAX_ANGULAR_SPEED;
        const vec3 solved = work->velocity[each->rank].angular;
        const vec3 spin = v3_scale(solved, most / max_float(v3_length(solved), most));
        body->angular_velocity = (vec3){lane_flush(spin.x), lane_flush(spin.y), lane_flush(spin.z)};
    }
}

// In order of slot, which a restore keeps.
static bool remove_broken_joints(rigid_system *rigid)
{
    orr_system *system = &rigid->base;
    for (uint32_t joint = 1; joint < system->joint_slots.entries.count; joint++) {
        ball_joint ball = {0};
        if (slots_in_use(&system->joint_slots, joint)) {
            graph_read(&rigid->joints, joint, &ball);
        }
        if (ball.framed && framed_part(rigid, &ball)->has_broken > 0) {
            if (!note_joint_broke(system, joint)) {
                return false;
            }
            joint_remove(system, joint);
        }
    }
    return true;
}

bool settle_joints(rigid_system *rigid, const solver *work)
{
    orr_system *system = &rigid->base;
    for (uint32_t i = 0; i < work->turner_count; i++) {
        turner each;
        lane_read(turner_lane(work, i), &each, WORDS_IN(turner));
        if (body_is_dynamic(system, work->slots[each.rank])) {
            store_turner(work, &each);
        }
    }
    bool any_has_broken = false;
    for (uint32_t i = 1; i < rigid->framed_joints.count && work->turner_count; i++) {
        framed_joint *framed = &rigid->framed_joints.items[i];
        any_has_broken |= framed->has_broken > 0;
        for (int side = 0; side < 2 && framed->is_driving > 0; side++) {
            // This step, which has yet to be counted, is not calm either.
            body_record *body =
                &system->bodies.items[system->joints.items[framed->joint].bodies[side]];
            body->calm_s = body->awake ? -(float)system->dt_s : body->calm_s;
        }
        framed->is_driving = 0;
        framed->leeway = 0;
    }
    return !any_has_broken || remove_broken_joints(rigid);
}
