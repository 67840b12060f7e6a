// Saving, restoring and hashing the joints of a rigid system.
#include "core/shape_archive.h"
#include "rigid/joints.h"

// Reading fails unless each is from `least` to UNBOUNDED.
static void archive_bounded(archive *file, void *values, size_t count, float least)
{
    archive_floats(file, values, count);
    for (size_t i = 0; i < count && archive_reading(file); i++) {
        const float value = ((const float *)values)[i];
        archive_require(file, value >= least && value <= UNBOUNDED);
    }
}

static void archive_gauge(archive *file, joint_gauge *gauge)
{
    archive_bounded(file, &gauge->limit.min, 2, -UNBOUNDED);
    archive_bounded(file, &gauge->limit.stiffness, 2, 0);
    archive_bounded(file, &gauge->motor.speed, 1, -UNBOUNDED);
    archive_bounded(file, &gauge->motor.max_force, 1, 0);
    archive_bounded(file, &gauge->spring.stiffness, 2, 0);
    archive_bounded(file, &gauge->spring.target, 2, -UNBOUNDED);
    archive_bounded(file, &gauge->spring.max_force, 2, 0);
    archive_require(file, gauge->limit.min <= gauge->limit.max);
}

static void archive_framed(archive *file, framed_joint *framed)
{
    archive_rotation(file, &framed->frame_a);
    archive_rotation(file, &framed->frame_b);
    archive_index(file, &framed->spin_axis, 3);
    archive_bounded(file, &framed->friction, 1, 0);
    archive_bounded(file, &framed->break_force, 1, 0);
    archive_bounded(file, &framed->break_torque, 1, 0);
    archive_bounded(file, &framed->restitution, 1, 0);
    archive_require(file, framed->restitution <= 1);
    archive_floats(file, &framed->twist, 1);
    archive_floats(file, &framed->turns, 1);
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        archive_gauge(file, &framed->gauges[i]);
    }
}

void rigid_archive_joint(orr_system *system, archive *file, uint32_t joint)
{
    rigid_system *rigid = as_rigid(system);
    const orr_joint_kind kind = rigid->base.joints.items[joint].kind;
    ball_joint ball = {0};
    if (!archive_reading(file)) {
        graph_read(&rigid->joints, joint, &ball);
    }
    archive_floats(file, &ball.anchor_a, 3);
    archive_floats(file, &ball.anchor_b, 3);
    bool is_framed = ball.framed;
    archive_bool(file, &is_framed);
    if (!archive_reading(file)) {
        if (is_framed) {
            archive_framed(file, framed_part(rigid, &ball));
        }
        return;
    }
    framed_joint framed = {0};
    if (is_framed) {
        archive_framed(file, &framed);
        lay_out_joint(kind, &framed);
    }
    if (archive_require(file, is_framed || kind == ORR_JOINT_BALL)) {
        archive_allocated(file, rigid_add_joint(rigid, joint, ball, is_framed ? &framed : NULL));
    }
}

static void archive_forces(archive *file, framed_joint *framed)
{
    archive_floats(file, framed->locked_force, ORR_FREEDOM_COUNT);
    archive_floats(file, &framed->friction_torque, 3);
    archive_floats(file, &framed->torque, 3);
    for (uint32_t i = 0; i < GAUGE_COUNT; i++) {
        archive_floats(file, &framed->gauges[i].limit_force, 1);
        archive_floats(file, &framed->gauges[i].motor_force, 1);
        archive_floats(file, &framed->gauges[i].spring_force, 1);
    }
}

void rigid_archive_joint_cache(rigid_system *rigid, archive *file, uint32_t joint)
{
    const uint32_t class_index = graph_class_of(&rigid->joints, joint);
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    if (archive_reading(file)) {
        graph_remove(&rigid->joints, joint);
    }
    archive_floats(file, &ball.force, 3);
    if (ball.framed) {
        archive_forces(file, framed_part(rigid, &ball));
    }
    graph_archive_group(&rigid->joints, file, &ball, class_index);
}
