// Contacts as the caller's hits, and the caller's hits as contacts.
#include "particles/stages.h"

static bool is_current(const particle_system *particles, const particle_contact *contact)
{
    const particle_body *bodies = particles->bodies.items;
    return particles->base.bodies.items[contact->bodies[1]].awake &&
           bodies[contact->bodies[0]].placed_in != particles->search &&
           bodies[contact->bodies[1]].placed_in != particles->search;
}

static orr_hit hit_of(const particle_system *particles, const particle_contact *contact)
{
    const orr_vec3 origin = particles->bodies.items[contact->bodies[0]].position;
    return (orr_hit){.a = body_handle(&particles->base, contact->bodies[1]),
                     .b = body_handle(&particles->base, contact->bodies[0]),
                     .location = d3_add(origin, d3_widen(contact->arm)),
                     .normal = d3_widen(contact->normal),
                     .depth = -contact->gap,
                     .restitution = contact->surface.restitution,
                     .static_friction = contact->surface.static_friction,
                     .dynamic_friction = contact->surface.dynamic_friction};
}

size_t particles_list_hits(const orr_system *system, orr_hit *hits, size_t capacity)
{
    const particle_system *particles = as_const_particles(system);
    const uint32_t found = particles->contacts.count;
    size_t count = 0;
    for (uint32_t i = 0; i < found + particles->added_hits.count; i++) {
        const particle_contact *contact = i < found
                                              ? &particles->contacts.items[i]
                                              : &particles->added_hits.items[i - found].contact;
        if ((i >= found || is_current(particles, contact)) && count++ < capacity) {
            hits[count - 1] = hit_of(particles, contact);
        }
    }
    return count;
}

bool particles_add_hit(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit)
{
    particle_system *particles = as_particles(system);
    if (!array_reserve(&system->memory, &particles->added_hits,
                       (size_t)particles->added_hits.count + 1)) {
        return false;
    }
    const bool a_is_first = first_side(system, (const uint32_t[]){b, a}) == 1;
    const uint32_t first = a_is_first ? a : b;
    const uint32_t second = a_is_first ? b : a;
    const orr_vec3 origin = particles->bodies.items[first].position;
    particles->added_hits.items[particles->added_hits.count++] =
        (added_hit){{.bodies = {first, second},
                     .normal = v3_narrow(a_is_first ? d3_neg(hit->normal) : hit->normal),
                     .gap = (float)-hit->depth,
                     .arm = v3_narrow(d3_sub(hit->location, origin)),
                     .surface = {(float)hit->static_friction, (float)hit->dynamic_friction,
                                 (float)hit->restitution}},
                    d3_sub(particles->bodies.items[second].position, origin)};
    return true;
}

void note_particle_contact(particle_system *particles, const particle_contact *contact,
                           orr_vec3 centre, double impulse)
{
    const uint32_t *bodies = contact->bodies;
    if (contact->shape && contact_is_reported(&particles->base, bodies[0], bodies[1])) {
        const particle_body *particle = &particles->bodies.items[bodies[1]];
        const orr_vec3 normal = d3_widen(contact->normal);
        note_contact(&particles->base,
                     (shape_name){bodies[0], contact->shape,
                                  particles->shapes.items[contact->shape].role.index},
                     (shape_name){bodies[1], particle->first_shape, 0},
                     d3_sub_scaled(centre, normal, particle->radius), normal, impulse);
    }
}
