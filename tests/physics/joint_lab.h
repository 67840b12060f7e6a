// Shorthand for joints, and the assemblies that several tests share.
#ifndef ORRERY_TESTS_PHYSICS_JOINT_LAB_H
#define ORRERY_TESTS_PHYSICS_JOINT_LAB_H

#include "physics/lab.h"

#define WORLD ((orr_body_id){0})
#define ALONG_X VEC(1, 0, 0)
#define ALONG_Y VEC(0, 1, 0)
#define ALONG_Z VEC(0, 0, 1)

/// With sleep turned off.
lab restless_lab(double gravity);

orr_body_id add_weighing(lab *place, orr_body_def def, orr_shape_def shape, double mass);

orr_joint_def joint_at(orr_joint_kind kind, orr_body_id a, orr_body_id b, orr_vec3 anchor);
orr_joint_def hinge_at(orr_body_id a, orr_body_id b, orr_vec3 anchor, orr_vec3 axis);
orr_joint_def slider_along(orr_body_id a, orr_body_id b, orr_vec3 axis);
orr_limit between(double min, double max);
orr_joint_id join(lab *place, orr_joint_def def);

orr_joint_def def_of_joint(const lab *place, orr_joint_id joint);
orr_joint_state state_of_joint(const lab *place, orr_joint_id joint);

/// How far apart its two anchors are.
double joint_gap(const lab *place, orr_joint_id joint);

enum {
    RAGDOLL_BODIES = 11
};

/// A figure of 70 kg that stands on `feet`, with a hinge at each knee and elbow. Joint `i` holds
/// body `i + 1`.
typedef struct ragdoll {
    orr_body_id bodies[RAGDOLL_BODIES];
    orr_joint_id joints[RAGDOLL_BODIES - 1];
} ragdoll;

ragdoll add_ragdoll(lab *place, orr_vec3 feet, orr_quat rotation, double friction);

#endif
