// Keeping bodies to the axes that are not locked.
#include "rigid/locks.h"

#include "core/locks.h"

static uint32_t locks_of(const solver *work, uint32_t rank)
{
    return work->records[work->slots[rank]].locks;
}

static void lock_row(const solver *work, uint32_t rank, uint32_t locks)
{
    motion_row *kick = &work->kick[rank];
    sym3 *row = &work->inertia[rank].inverse_inertia;
    orr_vec3 spin = d3_widen(kick->angular);
    const dsym3 m = locked_inverse_inertia(
        locks, (dsym3){row->xx, row->yy, row->zz, row->xy, row->xz, row->yz}, &spin);
    *row = (sym3){(float)m.xx, (float)m.yy, (float)m.zz, (float)m.xy, (float)m.xz, (float)m.yz};
    kick->linear = v3_narrow(free_linear(locks, d3_widen(kick->linear)));
    kick->angular = v3_narrow(spin);
}

void lock_rows(const rigid_system *rigid, const solver *work)
{
    for (uint32_t rank = 1; rigid->base.locked_count && rank <= rigid->base.awake.count; rank++) {
        if (locks_of(work, rank)) {
            lock_row(work, rank, locks_of(work, rank));
        }
    }
}

// A body that can turn about two axes shows them a changing inertia. Its lock gives no torque about
// those two and does no work, so their momentum and the energy carry over. With one axis or none,
// the spin simply stays.
static orr_vec3 spin_after_turn(const rigid_body *body, uint32_t locks, vec3 turn, orr_vec3 spin)
{
    const orr_quat start = dquat_normalise(dquat_widen(body->rotation));
    const orr_quat end = dquat_normalise(dquat_mul(dquat_from_turn(d3_widen(turn)), start));
    const orr_vec3 inverse = d3_widen(body->inverse_moments);
    const orr_vec3 moments = {1 / inverse.x, 1 / inverse.y, 1 / inverse.z};
    const orr_vec3 momentum = dsym_apply(dsym_from_principal(start, moments), spin);
    const orr_vec3 after = dsym_apply(
        locked_inverse_inertia(locks, dsym_from_principal(end, inverse), NULL), momentum);
    const double energy = d3_dot(after, momentum);
    return energy > 0 ? d3_scale(after, sqrt(d3_dot(spin, momentum) / energy)) : spin;
}

static void lock_motion(const solver *work, uint32_t rank, uint32_t locks)
{
    motion_row *rows[2] = {&work->moved[rank], &work->velocity[rank]};
    for (int i = 0; i < 2; i++) {
        rows[i]->linear = v3_narrow(free_linear(locks, d3_widen(rows[i]->linear)));
        rows[i]->angular = v3_narrow(free_angular(locks, d3_widen(rows[i]->angular)));
    }
    const uint32_t about = locks & ANGULAR_LOCKS;
    if (about && (about & (about - 1)) == 0) {
        rows[1]->angular = v3_narrow(spin_after_turn(&work->bodies[work->slots[rank]], locks,
                                                     rows[0]->angular, d3_widen(rows[1]->angular)));
    }
}

void lock_motions(const rigid_system *rigid, const solver *work)
{
    for (uint32_t rank = 1; rigid->base.locked_count && rank <= rigid->base.awake.count; rank++) {
        if (locks_of(work, rank)) {
            lock_motion(work, rank, locks_of(work, rank));
        }
    }
}
