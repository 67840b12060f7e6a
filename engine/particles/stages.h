// The parts of a particle system's step. Those that return false ran out of memory.
#ifndef ORRERY_PARTICLES_STAGES_H
#define ORRERY_PARTICLES_STAGES_H

#include "particles/kernels.h"
#include "particles/particles.h"

/// Wakes what moving bodies reach, and finds the contacts of the next `dt_s`.
bool find_contacts(particle_system *particles, orr_workspace *workspace, float dt_s);

/// Changes the velocities of particles that bounce. Each one's row, by rank, then starts shifted so
/// that it turns round at the right place.
bool resolve_bounces(particle_system *particles, scratch *arena, float dt_s, point_row *points);

orr_status advance_particles(particle_system *particles, orr_workspace *workspace, float dt_s);

/// How much of `travel` a particle can make, if that takes it where no contacts were looked for.
/// The bodies that are not dynamic must not have moved yet.
vec3 sweep_particle(const particle_system *particles, uint32_t body, vec3 travel, float dt_s);

// These are the operations of the same names in `system_ops`.
size_t particles_list_hits(const orr_system *system, orr_hit *hits, size_t capacity);
bool particles_add_hit(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit);
void particles_archive_state(orr_system *system, archive *file);
void particles_archive_caches(orr_system *system, archive *file);

/// Whether filters, sensors and joints let a shape act on a particle that has a sphere.
static inline bool shape_stops_particle(const particle_system *particles, uint32_t slot,
                                        uint32_t body)
{
    const particle_shape *shapes = particles->shapes.items;
    return shapes_may_collide(&shapes[slot].role,
                              &shapes[particles->bodies.items[body].first_shape].role) &&
           !joint_prevents_contact(&particles->base, body, shapes[slot].body);
}

/// For events, if either body reports them. The second body's centre was at `centre`.
void note_particle_contact(particle_system *particles, const particle_contact *contact,
                           orr_vec3 centre, double impulse);

#endif
