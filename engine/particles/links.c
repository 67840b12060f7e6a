// Rods and cables: entering, leaving, and where their ends are.
#include "particles/links.h"

#include "collision/manifold.h"
#include "particles/bodies.h"

// Bodies that are meant to touch may overlap by this share of a particle's radius.
static const float touching_share = 0.01F;

void measure_link(particle_system *particles, uint32_t joint)
{
    const joint_record *record = &particles->base.joints.items[joint];
    particle_link *link = &particles->links.items[joint];
    const float excess =
        v3_length(link_span(particles, joint, record->bodies[0], record->bodies[1])) - link->length;
    link->excess = record->kind == ORR_JOINT_ROD ? excess : max_float(excess, 0);
    particles->may_be_reeling = true;
}

void measure_links_of(particle_system *particles, uint32_t body)
{
    for (uint32_t joint = particles->base.bodies.items[body].first_joint; joint;
         joint = next_joint(&particles->base, joint, body)) {
        measure_link(particles, joint);
    }
}

static bool overlaps(const particle_system *particles, const particle_body *particle,
                     const particle_body *other)
{
    const particle_shape *shapes = particles->shapes.items;
    const pose at = {v3_narrow(d3_sub(particle->position, other->position)), QUAT_IDENTITY};
    for (uint32_t slot = other->first_shape; slot && particle->first_shape;
         slot = shapes[slot].next_in_body) {
        vec3 normal;
        if (separation_between(&shapes[slot].solid, shape_about_body(other, &shapes[slot]),
                               &shapes[particle->first_shape].solid, at,
                               &normal) < -touching_share * particle->radius) {
            return true;
        }
    }
    return false;
}

bool particles_enter_joint(orr_system *system, uint32_t joint, const joint_record *record,
                           const orr_joint_def *def)
{
    particle_system *particles = as_particles(system);
    if (!array_reserve(&system->memory, &particles->links, (size_t)joint + 1)) {
        return false;
    }
    const particle_body *a = &particles->bodies.items[record->bodies[0]];
    const particle_body *b = &particles->bodies.items[record->bodies[1]];
    const vec3 span = v3_narrow(d3_sub(def->anchor, a->position));
    particle_link *link = &particles->links.items[joint];
    *link = (particle_link){
        .anchor = dquat_unrotate(dquat_widen(b->rotation), d3_sub(def->anchor, b->position)),
        .heading = v3_length_squared(span) > 1e-30F ? v3_normalise(span) : V3_ZERO,
        .length = (float)def->length,
        .restitution = (float)def->restitution};
    measure_link(particles, joint);
    if (record->collide &&
        (a->inverse_mass > 0 ? overlaps(particles, a, b) : overlaps(particles, b, a))) {
        system->joints.items[joint].collide = false;
    }
    particles->bouncy_cables += link->restitution > 0;
    particles->strands.is_stale = true;
    return true;
}

void particles_leave_joint(orr_system *system, uint32_t joint)
{
    particle_system *particles = as_particles(system);
    particles->bouncy_cables -= particles->links.items[joint].restitution > 0;
    particles->strands.is_stale = true;
}

void particles_read_joint(const orr_system *system, uint32_t joint, orr_joint_def *def,
                          orr_joint_state *state)
{
    (void)state;
    const particle_system *particles = as_const_particles(system);
    const uint32_t *ends = system->joints.items[joint].bodies;
    def->anchor_a = particles->bodies.items[ends[0]].position;
    def->anchor =
        d3_add(particles->bodies.items[ends[1]].position, link_arm(particles, joint, ends[1]));
    def->length = particles->links.items[joint].length;
    def->restitution = particles->links.items[joint].restitution;
}
