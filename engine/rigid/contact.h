// Making a contact from two shapes.
#ifndef ORRERY_RIGID_CONTACT_H
#define ORRERY_RIGID_CONTACT_H

#include "rigid/curved_contact.h"

/// Finds a pair's contact for a step of `dt_s`, with the forces of `before` if that is not null.
/// If it has no points, nothing else is set, and the return value is the pair's clearance.
float find_contact(const rigid_system *rigid, uint32_t pair, const contact *before, float dt_s,
                   contact *found);

/// How a pair's shapes stand and move in a step, in the frame of a's body.
typedef struct encounter {
    const rigid_system *rigid;
    uint32_t pair;
    const rigid_shape *a, *b;
    float dt_s;
    pose b_in_a; ///< Of b's body.
    vec3 travel;
} encounter;

MATH_INLINE encounter encounter_of(const rigid_system *rigid, uint32_t pair, float dt_s)
{
    const uint32_t *slots = rigid->pairs.items[pair].shapes;
    const rigid_shape *a = &rigid->shapes.items[slots[0]];
    const rigid_shape *b = &rigid->shapes.items[slots[1]];
    const rigid_body *body_a = &rigid->bodies.items[a->body];
    const rigid_body *body_b = &rigid->bodies.items[b->body];
    const vec3 travel = v3_scale(v3_sub(body_b->velocity, body_a->velocity), dt_s);
    return (encounter){rigid,
                       pair,
                       a,
                       b,
                       dt_s,
                       pose_within(body_pose(body_a), body_pose(body_b)),
                       quat_unrotate(body_a->rotation, travel)};
}

/// How far turning may move a body's surface in a step.
MATH_INLINE float turning_reach(const rigid_body *body, float dt_s)
{
    return min_float(v3_length(body->angular_velocity) * dt_s, 2) * body->turning_radius;
}

/// An overlap this shallow is taken for none, so that a body which rests a hair deep in one floor
/// tile does not strike the side of the next. `size` is the thickness of the thinner shape.
MATH_INLINE float seam_depth(const rigid_system *rigid, float size)
{
    const float seam_depth_m = 0.002F;
    return min_float(seam_depth_m * rigid->metre, 0.05F * size);
}

/// Takes a manifold that was found in the frame of shape a, at `share` of the travel, to its
/// body's.
MATH_INLINE void place_manifold(const encounter *met, float share, placed_manifold *placed)
{
    manifold *touch = &placed->touch;
    if (!met->a->is_centred) {
        touch->normal = quat_rotate(met->a->local.rotation, touch->normal);
        for (int i = 0; i < touch->count; i++) {
            touch->points[i].position = pose_apply(met->a->local, touch->points[i].position);
        }
    }
    placed->b_in_a =
        (pose){v3_add_scaled(met->b_in_a.position, met->travel, share), met->b_in_a.rotation};
    placed->closed = share * max_float(-v3_dot(touch->normal, met->travel), 0);
}

/// Makes the contact of a manifold that has points. `before` may be null.
void make_contact(const encounter *met, const placed_manifold *placed, bool is_reusable,
                  const contact *before, contact *made);

/// Whether the pair's contact has the surface that its materials now give.
bool contact_has_current_surface(const rigid_system *rigid, uint32_t pair);

/// Sets the anchors and what reuse compares with. `anchor` is b's, in a's frame, with b at
/// `b_in_a`.
void contact_set_anchors(contact *made, pose b_in_a, vec3 anchor, float distance);

#endif
