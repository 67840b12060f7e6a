// Shorthand for joints, and the assemblies that several tests share.
#include "physics/joint_lab.h"

lab restless_lab(double gravity)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.gravity = VEC(0, -gravity, 0);
    def.sleep = false;
    return lab_from(def);
}

orr_body_id add_weighing(lab *place, orr_body_def def, orr_shape_def shape, double mass)
{
    def.mass = mass;
    return add(place, def, shape);
}

orr_joint_def joint_at(orr_joint_kind kind, orr_body_id a, orr_body_id b, orr_vec3 anchor)
{
    orr_joint_def def = orr_default_joint(kind);
    def.a = a;
    def.b = b;
    def.anchor = anchor;
    return def;
}

orr_joint_def hinge_at(orr_body_id a, orr_body_id b, orr_vec3 anchor, orr_vec3 axis)
{
    orr_joint_def def = joint_at(ORR_JOINT_HINGE, a, b, anchor);
    def.axis = axis;
    return def;
}

orr_joint_def slider_along(orr_body_id a, orr_body_id b, orr_vec3 axis)
{
    orr_joint_def def = joint_at(ORR_JOINT_SLIDER, a, b, VEC(ORR_AUTO, 0, 0));
    def.axis = axis;
    return def;
}

orr_limit between(double min, double max)
{
    return (orr_limit){min, max, ORR_UNLIMITED, 0};
}

orr_joint_id join(lab *place, orr_joint_def def)
{
    orr_joint_id joint = {0};
    if (orr_joint_enter(place->system, &def, &joint) != ORR_OK) {
        fail_msg("%s", orr_system_error(place->system));
    }
    return joint;
}

orr_joint_def def_of_joint(const lab *place, orr_joint_id joint)
{
    orr_joint_def def = orr_default_joint(ORR_JOINT_BALL);
    assert_ok(orr_joint_get(place->system, joint, &def));
    return def;
}

orr_joint_state state_of_joint(const lab *place, orr_joint_id joint)
{
    orr_joint_state state;
    assert_ok(orr_joint_get_state(place->system, joint, &state));
    return state;
}

double joint_gap(const lab *place, orr_joint_id joint)
{
    const orr_joint_def def = def_of_joint(place, joint);
    return d3_length(d3_sub(def.anchor, def.anchor_a));
}

// An upright capsule, joined at its top or, above the hips, at its bottom.
typedef struct limb {
    int parent;
    double x, y, radius, half_height, mass;
    double joint_y;
    double cone; ///< Or, for a hinge, less its range.
} limb;

static const limb limbs[RAGDOLL_BODIES] = {
    {0, 0, 1.02, 0.12, 0.02, 12, 0, 0},
    {0, 0, 1.32, 0.13, 0.06, 22, 1.14, 0.5},
    {1, 0, 1.66, 0.1, 0.02, 5, 1.53, 0.7},
    {0, 0.1, 0.7, 0.07, 0.15, 8, 0.92, 1.2},
    {3, 0.1, 0.25, 0.05, 0.18, 4, 0.48, -2.4},
    {0, -0.1, 0.7, 0.07, 0.15, 8, 0.92, 1.2},
    {5, -0.1, 0.25, 0.05, 0.18, 4, 0.48, -2.4},
    {1, 0.21, 1.3, 0.045, 0.11, 2, 1.45, 2},
    {7, 0.21, 0.98, 0.04, 0.12, 1.5, 1.14, -2.4},
    {1, -0.21, 1.3, 0.045, 0.11, 2, 1.45, 2},
    {9, -0.21, 0.98, 0.04, 0.12, 1.5, 1.14, -2.4},
};

ragdoll add_ragdoll(lab *place, orr_vec3 feet, orr_quat rotation, double friction)
{
    ragdoll made;
    for (int i = 0; i < RAGDOLL_BODIES; i++) {
        const limb *part = &limbs[i];
        orr_body_def body =
            dynamic_at(d3_add(feet, dquat_rotate(rotation, VEC(part->x, part->y, 0))));
        const orr_shape_def shape = capsule(part->radius, part->half_height);
        body.rotation = rotation;
        made.bodies[i] = add_weighing(place, body, shape, part->mass);
        if (i == 0) {
            continue;
        }
        orr_joint_def joint =
            joint_at(part->cone < 0 ? ORR_JOINT_HINGE : ORR_JOINT_BALL, made.bodies[i],
                     made.bodies[part->parent],
                     d3_add(feet, dquat_rotate(rotation, VEC(part->x, part->joint_y, 0))));
        if (part->cone < 0) {
            joint.axis = dquat_rotate(rotation, ALONG_X);
            joint.freedom.limit = between(0, -part->cone);
            joint.freedom.motor.max_force = friction;
        } else {
            joint.cone.max = part->cone;
            joint.twist = between(-0.5, 0.5);
            joint.friction = friction;
        }
        made.joints[i - 1] = join(place, joint);
    }
    return made;
}
