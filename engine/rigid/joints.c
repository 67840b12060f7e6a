// Joints entering, changing and leaving the rigid system.
#include "rigid/joints.h"

#include "core/sleep.h"
#include "rigid/bodies.h"
#include "rigid/pairs.h"

// Makes room for one more, and returns its place; or 0 if there is no memory.
static uint32_t reserve_framed(rigid_system *rigid)
{
    const uint32_t place = rigid->framed_joints.count ? rigid->framed_joints.count : 1;
    return array_reserve(&rigid->base.memory, &rigid->framed_joints, (size_t)place + 1) ? place : 0;
}

static void put_framed(rigid_system *rigid, const ball_joint *ball, const framed_joint *framed)
{
    rigid->framed_joints.items[ball->framed] = *framed;
    rigid->framed_joints.items[ball->framed].joint = ball->head.owner;
    if (ball->framed >= rigid->framed_joints.count) {
        rigid->framed_joints.count = ball->framed + 1;
    }
    rigid->has_had_bouncy_contact |= framed->restitution > 0;
}

bool rigid_add_joint(rigid_system *rigid, uint32_t joint, ball_joint ball,
                     const framed_joint *framed)
{
    const uint32_t *bodies = rigid->base.joints.items[joint].bodies;
    ball.head = (constraint_head){{bodies[0], bodies[1]}, joint, {0, joint}};
    ball.force = V3_ZERO;
    ball.framed = framed ? reserve_framed(rigid) : 0;
    if ((framed && !ball.framed) || !graph_reserve(&rigid->joints, 0, (size_t)joint + 1) ||
        !graph_add(&rigid->joints, &ball, framed ? class_of_framed(framed) : BALL_JOINTS,
                   GROUP_PARKED)) {
        return false;
    }
    if (framed) {
        put_framed(rigid, &ball, framed);
    }
    return true;
}

void rigid_move_anchors(rigid_system *rigid, uint32_t body, pose old_frame)
{
    for (uint32_t joint = rigid->base.bodies.items[body].first_joint; joint;
         joint = next_joint(&rigid->base, joint, body)) {
        ball_joint ball;
        graph_read(&rigid->joints, joint, &ball);
        const bool is_a = ball.head.bodies[0] == body;
        vec3 *anchor = is_a ? &ball.anchor_a : &ball.anchor_b;
        *anchor = pose_apply(old_frame, *anchor);
        graph_write(&rigid->joints, &ball);
        framed_joint *framed = framed_part(rigid, &ball);
        if (framed) {
            quat *frame = is_a ? &framed->frame_a : &framed->frame_b;
            *frame = quat_normalise(quat_mul(old_frame.rotation, *frame));
        }
    }
}

static vec3 point_in_body(const rigid_system *rigid, uint32_t body, orr_vec3 point)
{
    const body_inertia frame = rigid_get_inertia(&rigid->base, body);
    return v3_narrow(dquat_unrotate(frame.frame, d3_sub(point, frame.centre)));
}

// Of the two ends, one that is dynamic: the other may be the ground, with thousands of pairs.
static int dynamic_side(const orr_system *system, const joint_record *record)
{
    return body_is_dynamic(system, record->bodies[0]) ? 0 : 1;
}

static void part_bodies(rigid_system *rigid, const joint_record *record)
{
    const int side = dynamic_side(&rigid->base, record);
    edge_cursor edges = walk_edges(rigid, record->bodies[side]);
    for (uint32_t edge; (edge = take_edge(&edges));) {
        if (body_across(rigid, edge) == record->bodies[1 - side]) {
            pair_destroy(rigid, edge / 2);
        }
    }
}

static void let_bodies_meet(rigid_system *rigid, const joint_record *record)
{
    rigid_set_newly_placed(rigid, record->bodies[dynamic_side(&rigid->base, record)], true);
}

bool rigid_enter_joint(orr_system *system, uint32_t joint, const joint_record *record,
                       const orr_joint_def *def)
{
    rigid_system *rigid = as_rigid(system);
    const ball_joint ball = {.anchor_a = point_in_body(rigid, record->bodies[0], def->anchor_a),
                             .anchor_b = point_in_body(rigid, record->bodies[1], def->anchor)};
    const bool is_framed = !is_plain_ball(def);
    framed_joint framed = {0};
    if (is_framed) {
        place_frames(rigid, record->bodies, def, &framed);
        tune_joint(def, &framed);
    }
    if (!rigid_add_joint(rigid, joint, ball, is_framed ? &framed : NULL)) {
        return false;
    }
    if (!record->collide) {
        part_bodies(rigid, record);
    }
    return true;
}

bool rigid_change_joint(orr_system *system, uint32_t joint, const orr_joint_def *def)
{
    rigid_system *rigid = as_rigid(system);
    const joint_record *record = &system->joints.items[joint];
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    if (!is_plain_ball(def)) {
        framed_joint framed = {0};
        if (ball.framed) {
            framed = *framed_part(rigid, &ball);
        } else {
            place_frames(rigid, record->bodies, def, &framed);
            ball.framed = reserve_framed(rigid);
        }
        tune_joint(def, &framed);
        if (!ball.framed || !graph_set_class(&rigid->joints, joint, class_of_framed(&framed))) {
            return false;
        }
        graph_write(&rigid->joints, &ball);
        put_framed(rigid, &ball, &framed);
    }
    if (def->collide && !record->collide) {
        let_bodies_meet(rigid, record);
    } else if (record->collide && !def->collide) {
        part_bodies(rigid, record);
    }
    return true;
}

void rigid_leave_joint(orr_system *system, uint32_t joint)
{
    rigid_system *rigid = as_rigid(system);
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    if (ball.framed) {
        const uint32_t place = ball.framed;
        rigid->framed_joints.items[place] =
            rigid->framed_joints.items[--rigid->framed_joints.count];
        graph_read(&rigid->joints, rigid->framed_joints.items[place].joint, &ball);
        ball.framed = place;
        graph_write(&rigid->joints, &ball);
    }
    graph_remove(&rigid->joints, joint);
    if (!system->joints.items[joint].collide) {
        let_bodies_meet(rigid, &system->joints.items[joint]);
    }
}

void rigid_release_joints(rigid_system *rigid)
{
    graph_release(&rigid->joints);
    array_release(&rigid->base.memory, &rigid->framed_joints);
}
