// Copies joints field by field; one that is left out keeps the engine's default.
#include "world/definitions.h"

#define KIND(name) ORRERY__V1__JOINT__KIND_##name
#define READ_IF_GIVEN(message, field, out) ((message)->has_##field ? *(out) = (message)->field : 0)

/// Hinges, sliders and freedoms spell these alike.
#define DEFINE_FREEDOM(message)                                                                    \
    define_freedom((message)->limit, (message)->motor, (message)->spring)

static orr_limit define_limit(const Orrery__V1__Limit *limit)
{
    orr_limit def = orr_default_freedom().limit;
    if (limit) {
        READ_IF_GIVEN(limit, min, &def.min);
        READ_IF_GIVEN(limit, max, &def.max);
        READ_IF_GIVEN(limit, stiffness, &def.stiffness);
        def.damping = limit->damping;
    }
    return def;
}

static orr_freedom define_freedom(const Orrery__V1__Limit *limit, const Orrery__V1__Motor *motor,
                                  const Orrery__V1__JointSpring *spring)
{
    orr_freedom def = orr_default_freedom();
    def.limit = define_limit(limit);
    if (motor) {
        def.motor = (orr_motor){motor->speed, ORR_UNLIMITED};
        READ_IF_GIVEN(motor, max_force, &def.motor.max_force);
    }
    if (spring) {
        def.spring = (orr_joint_spring){spring->stiffness, spring->damping, spring->target,
                                        spring->speed,     ORR_UNLIMITED,   spring->per_mass};
        READ_IF_GIVEN(spring, max_force, &def.spring.max_force);
    }
    return def;
}

static bool define_ball(const Orrery__V1__BallJoint *ball, orr_joint_def *def, wire_error *error)
{
    *def = orr_default_joint(ORR_JOINT_BALL);
    READ_IF_GIVEN(ball, cone, &def->cone.max);
    def->twist = define_limit(ball->twist);
    def->friction = ball->friction;
    return READ_NEEDED_VECTOR(ball, anchor, &def->anchor, error) &&
           READ_VECTOR(ball, axis, &def->axis, error);
}

static bool define_six_dof(const Orrery__V1__SixDofJoint *six, orr_joint_def *def,
                           wire_error *error)
{
    *def = orr_default_joint(ORR_JOINT_SIX_DOF);
    const Orrery__V1__Freedom *const freedoms[ORR_FREEDOM_COUNT] = {
        six->x, six->y, six->z, six->about_x, six->about_y, six->about_z};
    for (size_t i = 0; i < ORR_FREEDOM_COUNT; i++)
        if (freedoms[i])
            def->freedoms[i] = DEFINE_FREEDOM(freedoms[i]);
    def->distance = define_limit(six->distance);
    def->cone = define_limit(six->cone);
    return READ_VECTOR(six, anchor, &def->anchor, error) &&
           READ_VECTOR(six, anchor_a, &def->anchor_a, error) &&
           READ_QUATERNION(six, rotation, &def->rotation, error) &&
           READ_QUATERNION(six, rotation_a, &def->rotation_a, error);
}

static bool define_kind(const Orrery__V1__Joint *joint, orr_joint_def *def, wire_error *error)
{
    switch (joint->kind_case) {
    case KIND(BALL):
        return define_ball(joint->ball, def, error);
    case KIND(ROD):
        *def = orr_default_joint(ORR_JOINT_ROD);
        def->length = OR_AUTO(joint->rod, length);
        return READ_VECTOR(joint->rod, anchor, &def->anchor, error) &&
               READ_VECTOR(joint->rod, anchor_a, &def->anchor_a, error);
    case KIND(CABLE):
        *def = orr_default_joint(ORR_JOINT_CABLE);
        def->length = OR_AUTO(joint->cable, length);
        def->restitution = joint->cable->restitution;
        return READ_VECTOR(joint->cable, anchor, &def->anchor, error) &&
               READ_VECTOR(joint->cable, anchor_a, &def->anchor_a, error);
    case KIND(HINGE):
        *def = orr_default_joint(ORR_JOINT_HINGE);
        def->freedom = DEFINE_FREEDOM(joint->hinge);
        return READ_NEEDED_VECTOR(joint->hinge, anchor, &def->anchor, error) &&
               READ_VECTOR(joint->hinge, axis, &def->axis, error);
    case KIND(SLIDER):
        *def = orr_default_joint(ORR_JOINT_SLIDER);
        def->freedom = DEFINE_FREEDOM(joint->slider);
        return READ_NEEDED_VECTOR(joint->slider, axis, &def->axis, error);
    case KIND(FIXED):
        *def = orr_default_joint(ORR_JOINT_FIXED);
        return READ_VECTOR(joint->fixed, anchor, &def->anchor, error);
    case KIND(SIX_DOF):
        return define_six_dof(joint->six_dof, def, error);
    default:
        return world_missing_choice(&joint->base, error);
    }
}

bool world_define_joint(const Orrery__V1__Joint *joint, orr_joint_def *def, wire_error *error)
{
    if (!define_kind(joint, def, error))
        return world_error_in_choice(&joint->base, joint->kind_case, error);
    if (joint->has_collide)
        def->collide = joint->collide;
    READ_IF_GIVEN(joint, break_force, &def->break_force);
    READ_IF_GIVEN(joint, break_torque, &def->break_torque);
    return true;
}
