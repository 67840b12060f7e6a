// Measuring a joint as its bodies stand, and describing it to the caller.
#include "core/joint_check.h"
#include "rigid/joint_angles.h"
#include "rigid/joint_frames.h"

// Outside the kernels a lane is one float.
static lane_quat as_lane(quat q)
{
    return (lane_quat){q.x, q.y, q.z, q.w};
}

static vec3 from_frame(quat frame, lane3 v)
{
    return quat_rotate(frame, (vec3){v.x, v.y, v.z});
}

static void measure_angles(const framed_joint *framed, joint_stance *stance)
{
    const quat frame = stance->frames[1];
    const joint_angles angles = angles_between(as_lane(stance->frames[0]), as_lane(frame));
    const float turns =
        turns_after(framed->turns, framed->twist, angles.twist) * framed->layout.counts_turns;
    stance->positions[ORR_ABOUT_X] = angles.twist + turns * (float)(2 * PI);
    stance->positions[ORR_ABOUT_Y] = angles.cone * angles.cone_axis.y;
    stance->positions[ORR_ABOUT_Z] = angles.cone * angles.cone_axis.z;
    stance->positions[GAUGE_CONE] = angles.cone;
    stance->directions[GAUGE_CONE] = from_frame(frame, angles.cone_axis);
    for (int axis = 0; axis < 3; axis++) {
        stance->directions[ORR_ABOUT_X + axis] = from_frame(frame, angles.rates[axis]);
    }
}

joint_stance stance_of(const rigid_system *rigid, const ball_joint *ball,
                       const framed_joint *framed)
{
    const rigid_body *a = &rigid->bodies.items[ball->head.bodies[0]];
    const rigid_body *b = &rigid->bodies.items[ball->head.bodies[1]];
    joint_stance stance = {.arms = {quat_rotate(a->rotation, ball->anchor_a),
                                    quat_rotate(b->rotation, ball->anchor_b)}};
    stance.gap = v3_add(v3_sub(a->position, b->position), v3_sub(stance.arms[0], stance.arms[1]));
    if (!framed) {
        return stance;
    }
    stance.frames[0] = quat_mul(a->rotation, framed->frame_a);
    stance.frames[1] = quat_mul(b->rotation, framed->frame_b);
    quat_axes(stance.frames[1], stance.directions);
    vec3 radius = V3_ZERO;
    for (int axis = 0; axis < 3; axis++) {
        stance.positions[axis] = v3_dot(stance.directions[axis], stance.gap);
        radius = v3_add_scaled(radius, stance.directions[axis],
                               stance.positions[axis] * framed->layout.is_radial[axis]);
    }
    stance.positions[GAUGE_DISTANCE] = v3_length(radius);
    stance.directions[GAUGE_DISTANCE] = v3_scale(radius, lane_inverse_or_zero(v3_length(radius)));
    measure_angles(framed, &stance);
    return stance;
}

static double unbounded(float value)
{
    return fabsf(value) >= UNBOUNDED ? sign_float(value) * ORR_UNLIMITED : value;
}

static orr_freedom freedom_of(const joint_gauge *gauge)
{
    const gauge_limit *limit = &gauge->limit;
    const gauge_spring *spring = &gauge->spring;
    return (orr_freedom){
        {unbounded(limit->min), unbounded(limit->max), unbounded(limit->stiffness), limit->damping},
        {gauge->motor.speed, unbounded(gauge->motor.max_force)},
        {spring->stiffness, spring->damping, spring->target, spring->speed,
         unbounded(spring->max_force), spring->per_mass > 0}};
}

static void describe_six_dof(const framed_joint *framed, const joint_stance *stance,
                             orr_joint_def *def)
{
    def->rotation_a = dquat_widen(shifted_frame(stance->frames[0], 3 - framed->spin_axis));
    def->rotation = dquat_widen(shifted_frame(stance->frames[1], 3 - framed->spin_axis));
    for (uint32_t i = 0; i < ORR_FREEDOM_COUNT; i++) {
        def->freedoms[freedom_of_gauge(i, framed->spin_axis)] = freedom_of(&framed->gauges[i]);
    }
    def->distance = freedom_of(&framed->gauges[GAUGE_DISTANCE]).limit;
    def->cone = freedom_of(&framed->gauges[GAUGE_CONE]).limit;
}

static void describe(const framed_joint *framed, const joint_stance *stance, orr_joint_def *def)
{
    def->break_force = unbounded(framed->break_force);
    def->break_torque = unbounded(framed->break_torque);
    if (joint_is_link(def->kind)) {
        def->length = framed->gauges[GAUGE_DISTANCE].limit.max;
        def->restitution = framed->restitution;
    } else if (def->kind == ORR_JOINT_SIX_DOF) {
        describe_six_dof(framed, stance, def);
    } else if (def->kind == ORR_JOINT_BALL) {
        def->axis = d3_widen(stance->directions[ORR_ALONG_X]);
        def->cone = freedom_of(&framed->gauges[GAUGE_CONE]).limit;
        def->twist = freedom_of(&framed->gauges[ORR_ABOUT_X]).limit;
        def->friction = framed->friction;
    } else if (def->kind != ORR_JOINT_FIXED) {
        const uint32_t gauge = def->kind == ORR_JOINT_HINGE ? ORR_ABOUT_X : ORR_ALONG_X;
        def->axis = d3_widen(stance->directions[ORR_ALONG_X]);
        def->freedom = freedom_of(&framed->gauges[gauge]);
    }
}

void rigid_read_joint(const orr_system *system, uint32_t joint, orr_joint_def *def,
                      orr_joint_state *state)
{
    const rigid_system *rigid = as_const_rigid(system);
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    const framed_joint *framed = framed_part(rigid, &ball);
    const joint_stance stance = stance_of(rigid, &ball, framed);
    const rigid_body *a = &rigid->bodies.items[ball.head.bodies[0]];
    const rigid_body *b = &rigid->bodies.items[ball.head.bodies[1]];
    def->anchor_a = d3_add(d3_widen(a->position), d3_widen(stance.arms[0]));
    def->anchor = d3_add(d3_widen(b->position), d3_widen(stance.arms[1]));
    state->force = d3_sub(D3_ZERO, d3_widen(ball.force));
    if (!framed) {
        return;
    }
    state->torque = d3_widen(framed->torque);
    for (uint32_t i = 0; i < ORR_FREEDOM_COUNT; i++) {
        state->positions[freedom_of_gauge(i, framed->spin_axis)] = stance.positions[i];
    }
    describe(framed, &stance, def);
}
