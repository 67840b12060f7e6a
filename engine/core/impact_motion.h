// How the two sides of an impact contact move at the resolver's present time.
#ifndef ORRERY_CORE_IMPACT_MOTION_H
#define ORRERY_CORE_IMPACT_MOTION_H

#include "core/impacts.h"
#include "core/locks.h"

/// A link is a contact's index times two, plus the side that the body is on, plus one; 0 ends a
/// list.
static inline impact_contact *linked_contact(const impacts *resolver, uint32_t link)
{
    return &resolver->contacts[(link - 1) / 2];
}

static inline uint32_t next_link(const impacts *resolver, uint32_t link)
{
    return linked_contact(resolver, link)->next_link[(link - 1) % 2];
}

/// How an impulse changes the velocity of a body's centre.
static inline orr_vec3 linear_response(const impact_body *body, orr_vec3 impulse)
{
    return d3_scale(d3_is_zero(body->tether)
                        ? free_linear(body->locks, impulse)
                        : d3_scale(body->tether, d3_dot(body->tether, impulse)),
                    body->inverse_mass);
}

/// Of the second body's point relative to the first's, leaving out this step's acceleration.
static inline orr_vec3 relative_velocity(const impacts *resolver, const impact_contact *contact)
{
    const impact_body *a = &resolver->bodies[contact->bodies[0]];
    const impact_body *b = &resolver->bodies[contact->bodies[1]];
    return d3_sub(d3_at_arm(b->velocity, b->angular_velocity, contact->arms[1]),
                  d3_at_arm(a->velocity, a->angular_velocity, contact->arms[0]));
}

static inline orr_vec3 relative_acceleration(const impacts *resolver, const impact_contact *contact)
{
    return d3_sub(resolver->bodies[contact->bodies[1]].acceleration,
                  resolver->bodies[contact->bodies[0]].acceleration);
}

/// Along the normal; above 0 while the contact opens.
typedef struct opening {
    double rate, acceleration;
} opening;

static inline opening opening_now(const impacts *resolver, const impact_contact *contact)
{
    const double rate = d3_dot(contact->normal, relative_velocity(resolver, contact));
    const double acceleration = d3_dot(contact->normal, relative_acceleration(resolver, contact));
    return (opening){rate + acceleration * resolver->now_s, acceleration};
}

static inline double gap_now(const impacts *resolver, const impact_contact *contact, opening now)
{
    const double t = resolver->now_s;
    return contact->gap + impact_gap_shift(resolver, contact) +
           t * (now.rate - 0.5 * now.acceleration * t);
}

/// The one point that stands for all those at which the contact's two bodies touch, face to face.
/// An impulse there stops them all together, so a box that lands flat does not start to spin.
impact_contact centre_of_pressure(const impacts *resolver, const impact_contact *contact);

#endif
