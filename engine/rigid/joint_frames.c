// From a joint as the caller describes it, to its frames and gauges.
#include "rigid/joint_frames.h"

#include "core/joint_check.h"
#include "rigid/bodies.h"

bool is_plain_ball(const orr_joint_def *def)
{
    return def->kind == ORR_JOINT_BALL && def->axis.x == ORR_AUTO && !limit_is_set(&def->cone) &&
           !limit_is_set(&def->twist) && def->friction == 0 && def->break_force == ORR_UNLIMITED &&
           def->break_torque == ORR_UNLIMITED;
}

// The least turn that takes x to a unit vector.
static orr_quat frame_along(orr_vec3 axis)
{
    const double across = axis.y * axis.y + axis.z * axis.z;
    if (axis.x < 0 && across < 1e-24) {
        return (orr_quat){0, 0, 1, 0};
    }
    const double w = axis.x < 0 ? across / (1 - axis.x) : 1 + axis.x;
    return dquat_normalise((orr_quat){0, -axis.z, axis.y, w});
}

// Towards a's centre; if the anchor is there, away from b's.
static orr_vec3 default_ball_axis(const rigid_system *rigid, const uint32_t bodies[2],
                                  orr_vec3 anchor)
{
    for (int side = 0; side < 2 && bodies[side] != WORLD_BODY; side++) {
        const orr_vec3 arm = d3_sub(d3_widen(rigid->bodies.items[bodies[side]].position), anchor);
        if (d3_length(arm) > 1e-4 * rigid->metre) {
            return d3_normalise(side ? d3_neg(arm) : arm);
        }
    }
    return (orr_vec3){0, 1, 0};
}

void place_frames(const rigid_system *rigid, const uint32_t bodies[2], const orr_joint_def *def,
                  framed_joint *framed)
{
    orr_quat frame = DQUAT_IDENTITY;
    if (def->kind == ORR_JOINT_SIX_DOF) {
        frame = def->rotation;
    } else if (def->kind == ORR_JOINT_BALL && def->axis.x == ORR_AUTO) {
        frame = frame_along(default_ball_axis(rigid, bodies, def->anchor));
    } else if (!joint_is_link(def->kind) && def->kind != ORR_JOINT_FIXED) {
        frame = frame_along(def->axis);
    }
    const orr_quat a = rigid_get_inertia(&rigid->base, bodies[0]).frame;
    const orr_quat b = rigid_get_inertia(&rigid->base, bodies[1]).frame;
    framed->frame_a = quat_narrow(
        dquat_mul(dquat_inverse(a), def->kind == ORR_JOINT_SIX_DOF ? def->rotation_a : frame));
    framed->frame_b = quat_narrow(dquat_mul(dquat_inverse(b), frame));
}

static float bounded(double value)
{
    return (float)clamp_double(value, -UNBOUNDED, UNBOUNDED);
}

// Every kind is a six_dof. These are its freedoms, and then its distance and its cone.
static void list_freedoms(const orr_joint_def *def, orr_freedom freedoms[GAUGE_COUNT])
{
    const bool is_six_dof = def->kind == ORR_JOINT_SIX_DOF;
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        freedoms[i] = orr_default_freedom();
        if (i < ORR_FREEDOM_COUNT && is_six_dof) {
            freedoms[i] = def->freedoms[i];
        } else if (i < (def->kind == ORR_JOINT_BALL ? ORR_ABOUT_X : ORR_FREEDOM_COUNT) &&
                   !joint_is_link(def->kind)) {
            freedoms[i].limit.min = freedoms[i].limit.max = 0;
        }
    }
    if (is_six_dof) {
        freedoms[GAUGE_DISTANCE].limit = def->distance;
        freedoms[GAUGE_CONE].limit = def->cone;
    } else if (def->kind == ORR_JOINT_BALL) {
        freedoms[ORR_ABOUT_X].limit = def->twist;
        freedoms[GAUGE_CONE].limit = def->cone;
    } else if (joint_is_link(def->kind)) {
        freedoms[GAUGE_DISTANCE].limit.min =
            def->kind == ORR_JOINT_ROD ? def->length : -ORR_UNLIMITED;
        freedoms[GAUGE_DISTANCE].limit.max = def->length;
    } else if (def->kind != ORR_JOINT_FIXED) {
        freedoms[def->kind == ORR_JOINT_HINGE ? ORR_ABOUT_X : ORR_ALONG_X] = def->freedom;
    }
}

// The axis with the widest range, if that is more than a swing can have and no cone names x.
static uint32_t choose_spin_axis(const orr_freedom freedoms[GAUGE_COUNT])
{
    double reaches[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const orr_limit *limit = &freedoms[ORR_ABOUT_X + axis].limit;
        reaches[axis] = max_double(fabs(limit->min), fabs(limit->max));
    }
    const uint32_t wider = reaches[2] > reaches[1] ? 2 : 1;
    const bool stands_out =
        reaches[wider] > max_double(max_double(reaches[0], reaches[3 - wider]), 3);
    return stands_out && !limit_is_set(&freedoms[GAUGE_CONE].limit) ? wider : 0;
}

static void tune_gauge(const orr_freedom *freedom, joint_gauge *gauge)
{
    const orr_limit *limit = &freedom->limit;
    const orr_joint_spring *spring = &freedom->spring;
    gauge->limit = (gauge_limit){bounded(limit->min), bounded(limit->max),
                                 bounded(limit->stiffness), bounded(limit->damping)};
    gauge->motor = (gauge_motor){bounded(freedom->motor.speed), bounded(freedom->motor.max_force)};
    gauge->spring = (gauge_spring){bounded(spring->stiffness), bounded(spring->damping),
                                   bounded(spring->target),    bounded(spring->speed),
                                   bounded(spring->max_force), spring->per_mass};
}

static void forget_unused_forces(framed_joint *framed)
{
    const joint_layout *layout = &framed->layout;
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        joint_gauge *gauge = &framed->gauges[i];
        gauge->limit_force = layout->limits >> i & 1 ? gauge->limit_force : 0;
        gauge->motor_force = layout->motors >> i & 1 ? gauge->motor_force : 0;
        gauge->spring_force = layout->springs >> i & 1 ? gauge->spring_force : 0;
        if (i < ORR_FREEDOM_COUNT && !(layout->locks >> i & 1)) {
            framed->locked_force[i] = 0;
        }
    }
    framed->friction_torque =
        layout->extras & JOINT_HAS_FRICTION ? framed->friction_torque : V3_ZERO;
}

void tune_joint(const orr_joint_def *def, framed_joint *framed)
{
    orr_freedom freedoms[GAUGE_COUNT];
    list_freedoms(def, freedoms);
    const uint32_t spin_axis = choose_spin_axis(freedoms);
    if (spin_axis != framed->spin_axis) {
        const uint32_t shift = 3 + spin_axis - framed->spin_axis;
        *framed = (framed_joint){.frame_a = shifted_frame(framed->frame_a, shift),
                                 .frame_b = shifted_frame(framed->frame_b, shift),
                                 .joint = framed->joint,
                                 .spin_axis = spin_axis};
    }
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        tune_gauge(&freedoms[i < ORR_FREEDOM_COUNT ? freedom_of_gauge(i, spin_axis) : i],
                   &framed->gauges[i]);
    }
    framed->friction = def->kind == ORR_JOINT_BALL ? bounded(def->friction) : 0;
    framed->restitution = def->kind == ORR_JOINT_CABLE ? (float)def->restitution : 0;
    framed->break_force = bounded(def->break_force);
    framed->break_torque = bounded(def->break_torque);
    lay_out_joint(def->kind, framed);
    forget_unused_forces(framed);
}

static bool has_ends(const gauge_limit *limit)
{
    return limit->min > -UNBOUNDED || limit->max < UNBOUNDED;
}

static void lock(joint_layout *layout, uint32_t freedom, float at)
{
    layout->locks |= 1U << freedom;
    layout->is_locked[freedom] = 1;
    layout->locked_at[freedom] = at;
}

// A distance or a cone of 0 has no direction to push in, so it locks what it is measured over.
static void find_locks(const framed_joint *framed, joint_layout *layout)
{
    for (uint32_t i = 0; i < ORR_FREEDOM_COUNT; i++) {
        const gauge_limit *limit = &framed->gauges[i].limit;
        const gauge_limit *radial = &framed->gauges[i < 3 ? GAUGE_DISTANCE : GAUGE_CONE].limit;
        const bool is_radial = i < 3 ? !has_ends(limit) : i != ORR_ABOUT_X;
        if (limit_is_hard(limit) && limit->min == limit->max) {
            lock(layout, i, limit->min);
        } else if (is_radial && limit_is_hard(radial) && radial->max == 0) {
            lock(layout, i, 0);
        } else if (is_radial && i < 3) {
            layout->is_radial[i] = 1;
        }
    }
}

void lay_out_joint(orr_joint_kind kind, framed_joint *framed)
{
    const joint_gauge *gauges = framed->gauges;
    joint_layout *layout = &framed->layout;
    *layout = (joint_layout){0};
    find_locks(framed, layout);
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        const gauge_spring *spring = &gauges[i].spring;
        const uint32_t bit = ~layout->locks & 1U << i;
        layout->limits |= has_ends(&gauges[i].limit) ? bit : 0;
        layout->motors |= gauges[i].motor.max_force > 0 ? bit : 0;
        layout->springs |= spring->stiffness > 0 || spring->damping > 0 ? bit : 0;
    }
    const uint32_t travels = (1U << ORR_ABOUT_X) - 1;
    const uint32_t used = layout->locks | layout->limits | layout->motors | layout->springs;
    const bool is_pinned = (layout->locks & travels) == travels && layout->locked_at[0] == 0 &&
                           layout->locked_at[1] == 0 && layout->locked_at[2] == 0;
    layout->is_rail = (used & travels) && !is_pinned;
    // Past the pole where the x axes oppose, the twist may gain a turn that it never made.
    layout->counts_turns =
        kind != ORR_JOINT_BALL &&
        (gauges[GAUGE_CONE].limit.max < 3 ||
         (has_ends(&gauges[ORR_ABOUT_Y].limit) && has_ends(&gauges[ORR_ABOUT_Z].limit)));
    const bool can_break = framed->break_force < UNBOUNDED || framed->break_torque < UNBOUNDED;
    const bool has_friction = framed->friction > 0;
    layout->extras = (has_friction ? JOINT_HAS_FRICTION : 0U) | (can_break ? JOINT_CAN_BREAK : 0U);
}

uint32_t class_of_framed(const framed_joint *framed)
{
    const uint32_t swings = 1U << ORR_ABOUT_Y | 1U << ORR_ABOUT_Z;
    return (framed->layout.locks & swings) == swings ? AXIAL_JOINTS : SWIVEL_JOINTS;
}
