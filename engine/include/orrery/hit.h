// Hits: the points of contact that a step resolves. What a ray or a cast hits is in query.h.
#ifndef ORRERY_HIT_H
#define ORRERY_HIT_H

#include <orrery/base.h>

typedef struct orr_hit {
    /// In a hit that you add, a null `b` is the world.
    orr_body_id a, b;
    /// In world space.
    orr_vec3 location;
    /// The direction in which `a` is pushed; `b` is pushed the other way.
    orr_vec3 normal;
    /// How far the two overlap. Below 0 it is a gap, and the hit acts only if the gap closes.
    double depth;
    double restitution, static_friction, dynamic_friction;
} orr_hit;

/// Writes up to `capacity` hits of awake bodies, in no stated order, and returns how many there
/// are. They are freshest between generate hits and advance.
ORR_API size_t orr_system_hits(const orr_system *system, orr_hit *hits, size_t capacity);

/// Between generate hits and advance, adds a hit for this step only, and wakes its bodies.
ORR_API orr_status orr_system_add_hit(orr_system *system, const orr_hit *hit);

#endif
