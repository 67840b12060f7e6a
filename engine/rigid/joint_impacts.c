// Joints as the impact resolver sees them.
#include "rigid/joint_impacts.h"

#include "core/locks.h"
#include "rigid/joints.h"

// A limit this near has been reached.
static const float reached_m = 1e-3F;
static const float reached_radians = 2e-3F;

enum {
    TRAVELS = (1 << ORR_ABOUT_X) - 1,
    ANGLES = TRAVELS << ORR_ABOUT_X,
    SLIDING = 1 << ORR_ALONG_Y | 1 << ORR_ALONG_Z | ANGLES,
};

static void hang_from_pivot(impact_body *body, orr_vec3 arm)
{
    // The parallel axis theorem: a unit mass at an arm has the inertia that it answers with.
    const dsym3 offset = dsym_point_response(0, (dsym3){1, 1, 1, 0, 0, 0}, arm);
    body->inverse_inertia = dsym_inverse(
        dsym_add(dsym_inverse(body->inverse_inertia), dsym_scale(offset, 1 / body->inverse_mass)));
    body->velocity = d3_at_arm(body->velocity, body->angular_velocity, arm);
}

static void forbid_turning(impact_body *body, orr_vec3 axis)
{
    const orr_vec3 spin = dsym_apply(body->inverse_inertia, axis);
    const double response = d3_dot(axis, spin);
    if (response > 0) {
        body->inverse_inertia =
            dsym_add(body->inverse_inertia, dsym_scale(dsym_outer(spin), -1 / response));
    }
}

// A joint that can break must feel the blow, so it is no mount.
static bool is_mount(const framed_joint *framed)
{
    const joint_layout *layout = &framed->layout;
    const bool is_pinned = (layout->locks & TRAVELS) == TRAVELS && layout->is_rail == 0;
    return !(layout->extras & JOINT_CAN_BREAK) && (is_pinned || layout->locks == SLIDING);
}

// Finds the mount of the lowest slot.
static bool find_mount(const rigid_system *rigid, uint32_t slot, ball_joint *found)
{
    const orr_system *system = &rigid->base;
    bool has_mount = false;
    for (uint32_t joint = system->bodies.items[slot].first_joint; joint;
         joint = next_joint(system, joint, slot)) {
        const uint32_t *ends = system->joints.items[joint].bodies;
        if (!system->bodies.items[ends[ends[0] == slot]].awake) {
            ball_joint ball;
            graph_read(&rigid->joints, joint, &ball);
            if (!ball.framed || is_mount(framed_part(rigid, &ball))) {
                *found = ball;
                has_mount = true;
            }
        }
    }
    return has_mount;
}

orr_vec3 mount_body(const rigid_system *rigid, impact_body *body)
{
    ball_joint ball;
    if (body->inverse_mass == 0 || body->locks || !find_mount(rigid, body->owner, &ball)) {
        return D3_ZERO;
    }
    const framed_joint *framed = framed_part(rigid, &ball);
    const joint_stance stance = stance_of(rigid, &ball, framed);
    const orr_vec3 arm = d3_widen(stance.arms[ball.head.bodies[1] == body->owner]);
    if (!framed) {
        if (d3_length(arm) <= 0.01F * rigid->bodies.items[body->owner].thickness) {
            return D3_ZERO;
        }
        hang_from_pivot(body, arm);
        body->tether = d3_normalise(arm);
        return arm;
    }
    const uint32_t locks = framed->layout.locks;
    if (locks == SLIDING) {
        body->tether = d3_normalise(d3_widen(stance.directions[ORR_ALONG_X]));
        body->inverse_inertia = (dsym3){0};
        return D3_ZERO;
    }
    hang_from_pivot(body, arm);
    body->locks = LINEAR_LOCKS;
    for (uint32_t i = ORR_ABOUT_X; i < ORR_FREEDOM_COUNT; i++) {
        if (locks >> i & 1) {
            forbid_turning(body, d3_widen(stance.directions[i]));
        }
    }
    if ((locks & ANGLES) == ANGLES) {
        body->inverse_inertia = (dsym3){0};
    }
    return arm;
}

bool is_untethered(const rigid_system *rigid, uint32_t body)
{
    const orr_system *system = &rigid->base;
    for (uint32_t joint = system->bodies.items[body].first_joint; joint;
         joint = next_joint(system, joint, body)) {
        if (system->joints.items[joint].kind != ORR_JOINT_CABLE) {
            return false;
        }
        ball_joint ball;
        graph_read(&rigid->joints, joint, &ball);
        if (v3_length_squared(ball.force) > 0) {
            return false;
        }
    }
    return true;
}

// Of a's anchor against b's.
static vec3 parting_velocity(const rigid_system *rigid, const ball_joint *ball,
                             const joint_stance *stance)
{
    const rigid_body *a = &rigid->bodies.items[ball->head.bodies[0]];
    const rigid_body *b = &rigid->bodies.items[ball->head.bodies[1]];
    return v3_sub(v3_at_arm(a->velocity, a->angular_velocity, stance->arms[0]),
                  v3_at_arm(b->velocity, b->angular_velocity, stance->arms[1]));
}

static float slack_of(const framed_joint *cable, const joint_stance *stance)
{
    return cable->gauges[GAUGE_DISTANCE].limit.max - stance->positions[GAUGE_DISTANCE];
}

bool cable_may_bounce(const rigid_system *rigid, const framed_joint *framed, float dt_s)
{
    if (framed->restitution == 0 || graph_is_parked(&rigid->joints, framed->joint)) {
        return false;
    }
    ball_joint ball;
    graph_read(&rigid->joints, framed->joint, &ball);
    const joint_stance stance = stance_of(rigid, &ball, framed);
    const float speed =
        v3_dot(stance.directions[GAUGE_DISTANCE], parting_velocity(rigid, &ball, &stance));
    return speed > LEAST_BOUNCE_SPEED_M_S * rigid->metre &&
           slack_of(framed, &stance) < 2 * speed * dt_s + rigid->margin;
}

static void describe_cable(const rigid_system *rigid, const ball_joint *ball,
                           const joint_stance *stance, int first, float dt_s, impact_contact *made)
{
    const framed_joint *cable = framed_part(rigid, ball);
    const vec3 outwards = stance->directions[GAUGE_DISTANCE];
    const vec3 swing = v3_cross(parting_velocity(rigid, ball, stance), outwards);
    const float inverse_mass = rigid->bodies.items[ball->head.bodies[0]].inverse_mass +
                               rigid->bodies.items[ball->head.bodies[1]].inverse_mass;
    const double least = made->resting_speed;
    made->kind = IMPACT_CONTACT;
    made->normal = d3_normalise(d3_widen(first ? v3_neg(outwards) : outwards));
    made->gap = slack_of(cable, stance);
    made->restitution = cable->restitution;
    made->resting_speed += dt_s * (fabs(d3_dot(rigid->base.settings.gravity, made->normal)) +
                                   v3_length_squared(swing) / stance->positions[GAUGE_DISTANCE]);
    made->loaded_speed =
        max_double(made->resting_speed, least + v3_length(ball->force) * dt_s * inverse_mass);
}

static void list_rows(const rigid_system *rigid, const framed_joint *framed,
                      const joint_stance *stance, int first, impact_joint *joint)
{
    joint->count = 0;
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        const gauge_limit *limit = &framed->gauges[i].limit;
        const float reached = gauge_is_linear(i) ? reached_m * rigid->metre : reached_radians;
        const bool is_limited = (framed->layout.limits >> i & 1) && limit_is_hard(limit);
        const bool at_min = is_limited && stance->positions[i] < limit->min + reached;
        const bool at_max = is_limited && stance->positions[i] > limit->max - reached;
        if ((framed->layout.locks >> i & 1) || at_min || at_max) {
            // The gauge grows as a moves along its direction, and a is the second side if `first`.
            const vec3 allowed =
                at_min == (first == 1) ? stance->directions[i] : v3_neg(stance->directions[i]);
            joint->rows[joint->count++] =
                (impact_row){d3_widen(allowed), !gauge_is_linear(i), at_min != at_max};
        }
    }
}

void describe_joint(const rigid_system *rigid, uint32_t joint, int first, float dt_s,
                    impact_joint *rows, impact_contact *made)
{
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    const framed_joint *framed = framed_part(rigid, &ball);
    joint_stance stance = stance_of(rigid, &ball, framed);
    made->kind = IMPACT_PIN;
    made->resting_speed = LEAST_BOUNCE_SPEED_M_S * rigid->metre;
    if (framed && framed->restitution > 0 && stance.positions[GAUGE_DISTANCE] > 0) {
        describe_cable(rigid, &ball, &stance, first, dt_s, made);
    } else if (framed) {
        const float substep_s = dt_s / (float)rigid->forces.substeps;
        const rigid_body *second = &rigid->bodies.items[ball.head.bodies[1 - first]];
        const vec3 i = second->inverse_moments;
        list_rows(rigid, framed, &stance, first, rows);
        // Its radius of gyration.
        rows->lever = sqrtf(second->inverse_mass / v3_least(i));
        rows->max_impulse = framed->break_force * substep_s;
        rows->max_angular_impulse = framed->break_torque * substep_s;
        stance.arms[1] = v3_add_scaled(stance.arms[1], stance.gap, framed->layout.is_rail);
        made->kind = IMPACT_JOINT;
        made->joint = rows;
    }
    made->arms[0] = d3_widen(stance.arms[first]);
    made->arms[1] = d3_widen(stance.arms[1 - first]);
}
